// What reading FBX needs of matrices besides the usual. FBX stores them as glTF does.
import * as mat4 from "../math/mat4.ts";
import type { Mat4 } from "../math/mat4.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";

export const translation = (by: Vec3): Mat4 => [...mat4.IDENTITY.slice(0, 12), ...by, 1];

/** The inverse transpose, which keeps normals at right angles to a surface. Only for vectors. */
export const forNormals = (m: Mat4): Mat4 => mat4.invert(m).map((_, i, inverse) => inverse[4 * (i % 4) + (i >> 2)]);

/** Undefined unless the numbers are a matrix that can be inverted. */
export function read(numbers: ArrayLike<number>): Mat4 | undefined {
  const m = mat4.IDENTITY.map((usual, i) => i % 4 === 3 ? usual : numbers[i]);
  return numbers.length === 16 && m.every(Number.isFinite) && mat4.determinant(m) !== 0 ? m : undefined;
}

/** Whether two agree within a thousandth of their size. */
export function isNear(a: Mat4, b: Mat4): boolean {
  const size = Math.max(...[0, 4, 8].map((column) => vec3.length(vec3.read(a, column))));
  const reach = Math.max(size, vec3.length(mat4.originOf(a)));
  return a.every((value, i) => Math.abs(value - b[i]) <= 1e-3 * (i < 12 ? size : reach));
}
