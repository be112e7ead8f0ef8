import * as quat from "./quat.ts";
import type { Quat } from "./quat.ts";
import * as vec3 from "./vec3.ts";
import type { Vec3 } from "./vec3.ts";

/** Immutable affine matrices for set-up code, column-major as in glTF. The bottom row is taken to be 0, 0, 0, 1. */
export type Mat4 = readonly number[];

export interface Trs {
  readonly translation: Vec3;
  readonly rotation: Quat;
  readonly scale: Vec3;
}

const fromColumns = ([x, y, z]: readonly Vec3[], origin: Vec3): Mat4 => [...x, 0, ...y, 0, ...z, 0, ...origin, 1];
const columnsOf = (m: Mat4): Vec3[] => [vec3.read(m, 0), vec3.read(m, 4), vec3.read(m, 8)];

export const IDENTITY: Mat4 = fromColumns([vec3.X, vec3.Y, vec3.Z], vec3.ZERO);

export const originOf = (m: Mat4): Vec3 => vec3.read(m, 12);

export function transformVector(m: Mat4, [x, y, z]: Vec3): Vec3 {
  return [m[0] * x + m[4] * y + m[8] * z, m[1] * x + m[5] * y + m[9] * z, m[2] * x + m[6] * y + m[10] * z];
}

export const transformPoint = (m: Mat4, point: Vec3): Vec3 => vec3.add(transformVector(m, point), originOf(m));

function product(a: Mat4, b: Mat4): Mat4 {
  return fromColumns(columnsOf(b).map((column) => transformVector(a, column)), transformPoint(a, originOf(b)));
}

/** The last factor acts first. */
export const multiply = (...factors: Mat4[]): Mat4 => factors.reduce(product);

export const determinant = (m: Mat4): number => vec3.dot(vec3.cross(vec3.read(m, 0), vec3.read(m, 4)), vec3.read(m, 8));

/** Not finite for a singular matrix. */
export function invert(m: Mat4): Mat4 {
  const [x, y, z] = columnsOf(m), factor = 1 / determinant(m);
  const rows = [vec3.cross(y, z), vec3.cross(z, x), vec3.cross(x, y)].map((row) => vec3.scale(row, factor));
  const columns = [0, 1, 2].map((i) => vec3.read(rows.map((row) => row[i])));
  return fromColumns(columns, vec3.read(rows.map((row) => -vec3.dot(row, originOf(m)))));
}

export function compose({ translation, rotation, scale }: Trs): Mat4 {
  const axes = [vec3.X, vec3.Y, vec3.Z].map((axis, i) => vec3.scale(quat.rotate(rotation, axis), scale[i]));
  return fromColumns(axes, translation);
}

/** A reflection becomes a negative X scale, as in three.js. */
export function decompose(m: Mat4): Trs {
  const columns = columnsOf(m), sign = determinant(m) < 0 ? -1 : 1;
  const scale = vec3.read(columns.map((column, axis) => vec3.length(column) * (axis === 0 ? sign : 1)));
  const [x, y, z] = columns.map((column, axis) => vec3.scale(column, 1 / (scale[axis] || 1)));
  return { translation: originOf(m), rotation: quat.fromAxes(x, y, z), scale };
}

/** Rotates about the point `from`, and then moves that point to `to`. */
export function rigid(rotation: Quat, from: Vec3, to: Vec3): Mat4 {
  return compose({ translation: vec3.sub(to, quat.rotate(rotation, from)), rotation, scale: [1, 1, 1] });
}

/** Radians, 0 to π, by which it rotates. */
export const angleOf = (m: Mat4): number => quat.angle(quat.IDENTITY, decompose(m).rotation);

export const scaling = (scale: Vec3): Mat4 => compose({ translation: vec3.ZERO, rotation: quat.IDENTITY, scale });
