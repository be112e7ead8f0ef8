// Runs assembly/spline.ts on the caller's arrays. It has a machine of its own, in which splines' tables stay from one
// call to the next.
import type { Spline, SplineKernel, SplinesKernel } from "./twins/spline.ts";
import { asIntegers, type WasmMachine, wasmMachine } from "./wasm.ts";

/** Up to this many points, a loop copies sooner than a call of `set`. */
const FEW = 8;

/** Splines in WASM memory, with room for `count` points. */
class Resident {
  readonly splines: readonly Spline[];
  readonly count: number;
  readonly #kernels: WasmMachine["kernels"];
  readonly #distances: Float32Array;
  readonly #positions: Float32Array;
  readonly #tangents: Float32Array;
  /** Byte addresses: of the first spline's table, of the list of every table's, and of the three arrays above. */
  readonly #at: Readonly<Record<"table" | "list" | "distances" | "positions" | "tangents", number>>;

  constructor(machine: WasmMachine, splines: readonly Spline[], count: number) {
    // The kernel works in whole groups of four, and its last store runs one float past the group.
    const room = 12 * Math.ceil(count / 4) + 1, words = splines.reduce((sum, { table }) => sum + table.length, 0);
    const arrays = machine.layOut({ words, list: splines.length, distances: count, positions: room, tangents: room });
    const list = asIntegers(arrays.list);
    for (let i = 0, at = 0; i < splines.length; at += splines[i++].table.length) {
      arrays.words.set(splines[i].table, at);
      list[i] = arrays.words.byteOffset + at * arrays.words.BYTES_PER_ELEMENT;
    }
    this.splines = [...splines];
    this.count = count;
    this.#kernels = machine.kernels;
    this.#distances = arrays.distances;
    this.#positions = arrays.positions.subarray(0, 3 * count);
    this.#tangents = arrays.tangents.subarray(0, 3 * count);
    this.#at = {
      table: arrays.words.byteOffset,
      list: list.byteOffset,
      distances: arrays.distances.byteOffset,
      positions: arrays.positions.byteOffset,
      tangents: arrays.tangents.byteOffset,
    };
  }

  evaluate(distances: Float32Array, positions: Float32Array, tangents: Float32Array): void {
    const { count } = this, at = this.#at, kernels = this.#kernels;
    const given = this.#distances;
    if (count > FEW) given.set(distances);
    else for (let i = 0; i < count; i++) given[i] = distances[i];
    if (this.splines.length === count) kernels.evaluateSplines(at.list, at.distances, count, at.positions, at.tangents);
    else kernels.evaluateSpline(at.table, at.distances, count, at.positions, at.tangents);
    const found = this.#positions, along = this.#tangents;
    if (count > FEW) positions.set(found), tangents.set(along);
    else for (let i = 0; i < 3 * count; i++) positions[i] = found[i], tangents[i] = along[i];
  }
}

let own: WasmMachine | undefined, resident: Resident | undefined;

const evaluateSpline: SplineKernel = (spline, distances, positions, tangents): void => {
  if (resident?.count !== distances.length || resident.splines.length > 1 || resident.splines[0] !== spline) {
    resident = new Resident(own!, [spline], distances.length);
  }
  resident.evaluate(distances, positions, tangents);
};

const evaluateSplines: SplinesKernel = (splines, distances, positions, tangents): void => {
  if (resident?.count !== splines.length || splines.some((spline, i) => spline !== resident!.splines[i])) {
    resident = new Resident(own!, splines, splines.length);
  }
  resident.evaluate(distances, positions, tangents);
};

/** The SIMD spline kernels, or null where the runtime has none. They copy tables only when a spline changes. */
export function wasmSplineKernels(): { evaluateSpline: SplineKernel; evaluateSplines: SplinesKernel } | null {
  own ??= wasmMachine()?.fork();
  return own ? { evaluateSpline, evaluateSplines } : null;
}
