// Runs assembly/spline.ts on the caller's arrays.
import type { SplineKernel } from "./twins/spline.ts";
import { type WasmMachine, wasmMachine } from "./wasm.ts";

type Scratch = Record<"table" | "distances" | "positions" | "tangents", Float32Array>;

function layOut(machine: WasmMachine, tableLength: number, count: number): Scratch {
  // The kernel works in whole groups of four, and its last store runs one float past the group.
  const room = 12 * Math.ceil(count / 4) + 1;
  const arrays = machine.layOut({ table: tableLength, distances: count, positions: room, tangents: room });
  const [positions, tangents] = [arrays.positions.subarray(0, 3 * count), arrays.tangents.subarray(0, 3 * count)];
  return { ...arrays, positions, tangents };
}

/** The SIMD spline kernel, or null where the runtime has none. It allocates only when the sizes change. */
export function wasmSplineKernel(): SplineKernel | null {
  const machine = wasmMachine();
  if (!machine) return null;
  let scratch: Scratch | undefined;
  return ({ table, cells, length, cellsPerMetre }, distances, positions, tangents): void => {
    if (scratch?.table.length !== table.length || scratch.distances.length !== distances.length) {
      scratch = layOut(machine, table.length, distances.length);
    }
    scratch.table.set(table);
    scratch.distances.set(distances);
    machine.kernels.evaluateSpline(
      scratch.table.byteOffset,
      scratch.table.byteOffset + cells.byteOffset,
      length,
      cellsPerMetre,
      scratch.distances.byteOffset,
      distances.length,
      scratch.positions.byteOffset,
      scratch.tangents.byteOffset,
    );
    positions.set(scratch.positions);
    tangents.set(scratch.tangents);
  };
}
