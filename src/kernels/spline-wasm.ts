// Runs assembly/spline.ts on the caller's arrays. It has a machine of its own, in which a spline's table stays.
import type { Spline, SplineKernel } from "./twins/spline.ts";
import { type WasmMachine, wasmMachine } from "./wasm.ts";

type Scratch = Record<"table" | "distances" | "positions" | "tangents", Float32Array>;

/** Up to this many points, a loop copies sooner than a call of `set`. */
const FEW = 8;

function layOut(machine: WasmMachine, table: Float32Array, count: number): Scratch {
  // The kernel works in whole groups of four, and its last store runs one float past the group.
  const room = 12 * Math.ceil(count / 4) + 1;
  const arrays = machine.layOut({ table: table.length, distances: count, positions: room, tangents: room });
  const [positions, tangents] = [arrays.positions.subarray(0, 3 * count), arrays.tangents.subarray(0, 3 * count)];
  arrays.table.set(table);
  return { ...arrays, positions, tangents };
}

/** The kernel for one spline and one number of points. */
function bind(machine: WasmMachine, { table, cells, length, cellsPerMetre }: Spline, count: number): SplineKernel {
  const scratch = layOut(machine, table, count), { evaluateSpline } = machine.kernels;
  const [tableAt, distancesAt, positionsAt, tangentsAt] = Object.values(scratch).map(({ byteOffset }) => byteOffset);
  const cellsAt = tableAt + cells.byteOffset, { distances: given, positions: found, tangents: along } = scratch;
  return (_spline, distances, positions, tangents): void => {
    if (count > FEW) given.set(distances);
    else for (let i = 0; i < count; i++) given[i] = distances[i];
    evaluateSpline(tableAt, cellsAt, length, cellsPerMetre, distancesAt, count, positionsAt, tangentsAt);
    if (count > FEW) positions.set(found), tangents.set(along);
    else for (let i = 0; i < 3 * count; i++) positions[i] = found[i], tangents[i] = along[i];
  };
}

let own: WasmMachine | undefined, bound: { spline: Spline; count: number; run: SplineKernel } | undefined;

const evaluate: SplineKernel = (spline, distances, positions, tangents): void => {
  const count = distances.length;
  if (bound?.spline !== spline || bound.count !== count) bound = { spline, count, run: bind(own!, spline, count) };
  bound.run(spline, distances, positions, tangents);
};

/** The SIMD spline kernel, or null where the runtime has none. It copies a table only when the spline changes. */
export function wasmSplineKernel(): SplineKernel | null {
  own ??= wasmMachine()?.fork();
  return own ? evaluate : null;
}
