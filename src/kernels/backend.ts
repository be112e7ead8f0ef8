import { jsKernels } from "./js-backend.ts";
import { BUFFER_LENGTHS, type Buffers, type Kernels } from "./kernels.ts";
import { writeSegmentTable, writeSensorTable } from "./tables.ts";
import { type WasmMachine, wasmMachine } from "./wasm.ts";

export function wasmKernels(machine: WasmMachine): Kernels {
  // The tables are written with each new view, since a reset is one of the things that empty the last.
  const view = (): Buffers => {
    const fresh = machine.view(BUFFER_LENGTHS);
    writeSegmentTable(fresh.segments);
    writeSensorTable(fresh.sensor);
    return fresh;
  };
  let buffers = view();
  return {
    ...machine.kernels as unknown as Kernels,
    backend: "wasm-simd",
    buffers: () => buffers.state.length > 0 ? buffers : buffers = view(),
  };
}

let wasm: Kernels | undefined, js: Kernels | undefined;

/** The kernels asked for, or the twins where the runtime has no WASM SIMD. */
export function kernelsFor(backend: "wasm" | "js"): Kernels {
  const machine = backend === "wasm" && wasmMachine();
  return machine ? wasm ??= wasmKernels(machine) : js ??= jsKernels();
}
