// Affine transforms as 16 numbers, column by column, as both FBX and glTF store them.
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";

export type Matrix = readonly number[];

export interface Transform {
  readonly translation: Vec3;
  readonly rotation: Quat;
  readonly scale: Vec3;
}

const fromColumns = (x: Vec3, y: Vec3, z: Vec3, origin: Vec3): Matrix => [...x, 0, ...y, 0, ...z, 0, ...origin, 1];
const columnsOf = (m: ArrayLike<number>): [Vec3, Vec3, Vec3] => [vec3.read(m, 0), vec3.read(m, 4), vec3.read(m, 8)];

export const translation = (by: Vec3): Matrix => fromColumns(vec3.X, vec3.Y, vec3.Z, by);
export const scaling = ([x, y, z]: Vec3): Matrix => fromColumns([x, 0, 0], [0, y, 0], [0, 0, z], vec3.ZERO);
export const IDENTITY = translation(vec3.ZERO);

export const applyToVector = (m: Matrix, [x, y, z]: Vec3): Vec3 => [
  m[0] * x + m[4] * y + m[8] * z,
  m[1] * x + m[5] * y + m[9] * z,
  m[2] * x + m[6] * y + m[10] * z,
];

export const applyToPoint = (m: Matrix, point: Vec3): Vec3 => vec3.add(applyToVector(m, point), vec3.read(m, 12));

/** The last factor acts first. */
export const multiply = (...factors: Matrix[]): Matrix =>
  factors.reduce((a, b) => {
    const [x, y, z] = columnsOf(b).map((column) => applyToVector(a, column));
    return fromColumns(x, y, z, applyToPoint(a, vec3.read(b, 12)));
  });

export function determinant(m: Matrix): number {
  const [x, y, z] = columnsOf(m);
  return vec3.dot(vec3.cross(x, y), z);
}

/** The inverse transpose, which keeps normals at right angles to a surface. */
export function forNormals(m: Matrix): Matrix {
  const [x, y, z] = columnsOf(m), share = 1 / (determinant(m) || 1);
  const across = (a: Vec3, b: Vec3): Vec3 => vec3.scale(vec3.cross(a, b), share);
  return fromColumns(across(y, z), across(z, x), across(x, y), vec3.ZERO);
}

export function invert(m: Matrix): Matrix {
  const n = forNormals(m), row = (i: number): Vec3 => [n[i], n[4 + i], n[8 + i]];
  return multiply(fromColumns(row(0), row(1), row(2), vec3.ZERO), translation(vec3.scale(vec3.read(m, 12), -1)));
}

export function compose({ translation, rotation, scale }: Transform): Matrix {
  const [x, y, z] = [vec3.X, vec3.Y, vec3.Z].map((axis, i) => vec3.scale(quat.rotate(rotation, axis), scale[i]));
  return fromColumns(x, y, z, translation);
}

/** A reflection becomes a negative X scale, and shear is lost. */
export function decompose(m: Matrix): Transform {
  const columns = columnsOf(m), sign = Math.sign(determinant(m));
  const scale = vec3.read(columns.map((column, axis) => vec3.length(column) * (axis === 0 ? sign : 1)));
  const [x, y, z] = columns.map((column, axis) => vec3.scale(column, 1 / (scale[axis] || 1)));
  return { translation: vec3.read(m, 12), rotation: quat.fromAxes(x, y, z), scale };
}

/** Undefined unless the numbers are a matrix that can be inverted. */
export function read(numbers: ArrayLike<number>): Matrix | undefined {
  const m = fromColumns(...columnsOf(numbers), vec3.read(numbers, 12));
  return numbers.length === 16 && m.every(Number.isFinite) && determinant(m) !== 0 ? m : undefined;
}

/** Whether two agree within a thousandth of their size. */
export function isNear(a: Matrix, b: Matrix): boolean {
  const size = Math.max(...columnsOf(a).map(vec3.length)), reach = Math.max(size, vec3.length(vec3.read(a, 12)));
  return a.every((value, i) => Math.abs(value - b[i]) <= 1e-3 * (i < 12 ? size : reach));
}
