// Moves vertices by their joints' matrices, blended by weight.
import type { Mat4 } from "../../math/mat4.ts";
import type { MeshSurface } from "./surface.ts";

type Floats = Float32Array | Float64Array;

/** One vertex's blend of the matrices. A surface without a skin takes the first. */
export class VertexMatrix {
  readonly #m = new Float64Array(16);
  readonly #surface: MeshSurface;
  readonly #matrices: Float64Array;
  /** Influences for each vertex. */
  readonly #count: number;

  /** `matrices` has one for each of the skin's joints. */
  constructor(surface: MeshSurface, matrices: readonly Mat4[]) {
    this.#surface = surface;
    this.#matrices = new Float64Array(16 * matrices.length);
    matrices.forEach((matrix, i) => this.#matrices.set(matrix, 16 * i));
    this.#count = 3 * surface.weights.length / surface.positions.length;
    this.#m.set(matrices[0]);
  }

  /** Whether it turns triangles inside out. */
  get mirrors(): boolean {
    const m = this.#m;
    return m[0] * (m[5] * m[10] - m[6] * m[9]) + m[1] * (m[6] * m[8] - m[4] * m[10]) +
        m[2] * (m[4] * m[9] - m[5] * m[8]) < 0;
  }

  blend(vertex: number): this {
    const m = this.#m, all = this.#matrices, count = this.#count, { joints, weights } = this.#surface;
    for (let i = 0, at = count * vertex; i < count; i++, at++) {
      const weight = weights[at], from = 16 * joints[at];
      if (i === 0) { for (let c = 0; c < 15; c++) m[c] = weight > 0 ? weight * all[from + c] : 0; }
      else if (weight > 0) { for (let c = 0; c < 15; c++) m[c] += weight * all[from + c]; }
    }
    return this;
  }

  /** Transforms the vector at `from[at]` into `out[to]`. `w` is 1 for a point, and 0 for an offset. */
  transform(from: Floats, at: number, w: number, out: Floats, to: number): void {
    const m = this.#m, x = from[at], y = from[at + 1], z = from[at + 2];
    for (let c = 0; c < 3; c++) out[to + c] = m[c] * x + m[4 + c] * y + m[8 + c] * z + m[12 + c] * w;
  }

  /** As `transform`, for a normal: by the cofactors, and to unit length. One with no direction points along +Y. */
  transformNormal(from: Floats, at: number, out: Floats, to: number): void {
    const m = this.#m, x = from[at], y = from[at + 1], z = from[at + 2];
    let square = 0;
    for (let c = 0; c < 3; c++) {
      const i = (c + 1) % 3, j = (c + 2) % 3;
      const part = x * (m[4 + i] * m[8 + j] - m[4 + j] * m[8 + i]) + y * (m[8 + i] * m[j] - m[8 + j] * m[i]) +
        z * (m[i] * m[4 + j] - m[j] * m[4 + i]);
      out[to + c] = part;
      square += part * part;
    }
    const factor = (this.mirrors ? -1 : 1) / Math.sqrt(square);
    for (let c = 0; c < 3; c++) out[to + c] = square > 0 ? factor * out[to + c] : +(c === 1);
  }
}
