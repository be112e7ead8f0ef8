import { jsKernels } from "./js-backend.ts";
import { BUFFER_LENGTHS, type Buffers, type Kernels } from "./kernels.ts";
import { writeSegmentTable, writeSensorTable } from "./tables.ts";
import { type WasmMachine, wasmMachine } from "./wasm.ts";

export function wasmKernels(machine: WasmMachine): Kernels {
  let buffers: Buffers = machine.view(BUFFER_LENGTHS);
  writeSegmentTable(buffers.segments);
  writeSensorTable(buffers.sensor);
  return {
    ...machine.kernels as unknown as Kernels,
    backend: "wasm-simd",
    buffers: () => buffers.state.length > 0 ? buffers : buffers = machine.view(BUFFER_LENGTHS),
  };
}

let wasm: Kernels | undefined, js: Kernels | undefined;

/** The kernels asked for, or the twins where the runtime has no WASM SIMD. */
export function kernelsFor(backend: "wasm" | "js"): Kernels {
  const machine = backend === "wasm" && wasmMachine();
  return machine ? wasm ??= wasmKernels(machine) : js ??= jsKernels();
}
