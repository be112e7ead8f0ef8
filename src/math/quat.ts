import * as vec3 from "./vec3.ts";
import type { Vec3 } from "./vec3.ts";

/** Immutable quaternions for set-up code. Per-frame work belongs in the kernels. */
export type Quat = readonly [x: number, y: number, z: number, w: number];

export const IDENTITY: Quat = [0, 0, 0, 1];
export const HALF_TURN_Y: Quat = [0, 1, 0, 0];

function product(a: Quat, b: Quat): Quat {
  return [
    a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
    a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
    a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0],
    a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
  ];
}

/** The Hamilton product: the last factor acts first. */
export const multiply = (...factors: Quat[]): Quat => factors.reduce(product);

/** The inverse of a unit quaternion. */
export const invert = (q: Quat): Quat => [-q[0], -q[1], -q[2], q[3]];

export const dot = (a: Quat, b: Quat): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];

/** The zero quaternion becomes the identity. */
export function normalize(q: Quat): Quat {
  const size = Math.sqrt(dot(q, q));
  return size > 0 ? [q[0] / size, q[1] / size, q[2] / size, q[3] / size] : IDENTITY;
}

export function rotate(q: Quat, v: Vec3): Vec3 {
  // v + w t + axis × t, where t = 2 axis × v.
  const x = q[0], y = q[1], z = q[2], w = q[3];
  const tx = 2 * (y * v[2] - z * v[1]), ty = 2 * (z * v[0] - x * v[2]), tz = 2 * (x * v[1] - y * v[0]);
  return [v[0] + tx * w + (y * tz - z * ty), v[1] + ty * w + (z * tx - x * tz), v[2] + tz * w + (x * ty - y * tx)];
}

export function fromAxisAngle(unitAxis: Vec3, radians: number): Quat {
  const sin = Math.sin(radians / 2);
  return [unitAxis[0] * sin, unitAxis[1] * sin, unitAxis[2] * sin, Math.cos(radians / 2)];
}

/** The shortest rotation between two directions. Zero input gives the identity; opposites turn about a normal. */
export function fromTo(from: Vec3, to: Vec3): Quat {
  const a = vec3.normalize(from), b = vec3.normalize(to);
  const w = 1 + vec3.dot(a, b);
  if (w > 1e-12) return normalize([...vec3.cross(a, b), w]);
  return [...vec3.normalize(vec3.reject(Math.abs(a[1]) < 0.9 ? vec3.Y : vec3.Z, a)), 0];
}

/** The rotation that takes +X, +Y and +Z to a right-handed set of unit axes. */
export function fromAxes(x: Vec3, y: Vec3, z: Vec3): Quat {
  const candidates: Quat[] = [
    [1 + x[0] - y[1] - z[2], y[0] + x[1], z[0] + x[2], y[2] - z[1]],
    [y[0] + x[1], 1 - x[0] + y[1] - z[2], z[1] + y[2], z[0] - x[2]],
    [z[0] + x[2], z[1] + y[2], 1 - x[0] - y[1] + z[2], x[1] - y[0]],
    [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]],
  ];
  // All four are multiples of the answer; the longest has lost the least precision.
  return normalize(candidates.reduce((best, q) => dot(q, q) > dot(best, best) ? q : best));
}

/** The rotation that takes +Y along `y`, and +Z as near to `zHint` as that allows. */
export function fromYZ(y: Vec3, zHint: Vec3): Quat {
  const up = vec3.normalize(y), x = vec3.normalize(vec3.cross(up, zHint));
  return vec3.length(x) > 0 ? fromAxes(x, up, vec3.cross(x, up)) : fromTo(vec3.Y, up);
}

/** Radians between two orientations, 0 to π; q and −q are the same. */
export function angle(a: Quat, b: Quat): number {
  const step = product(invert(a), b);
  return 2 * Math.atan2(vec3.length(vec3.read(step)), Math.abs(step[3]));
}

/** Spherical interpolation the short way round. */
export function slerp(a: Quat, b: Quat, t: number): Quat {
  const step = product(invert(a), b);
  const axis = vec3.scale(vec3.normalize(vec3.read(step)), step[3] < 0 ? -1 : 1);
  return product(a, fromAxisAngle(axis, angle(a, b) * t));
}

/** The middle of one rotation or more that are near each other. */
export function mean(rotations: readonly Quat[]): Quat {
  return normalize(rotations.reduce((sum, q) => {
    const sign = dot(sum, q) < 0 ? -1 : 1;
    return [sum[0] + sign * q[0], sum[1] + sign * q[1], sum[2] + sign * q[2], sum[3] + sign * q[3]];
  }));
}

export const read = (from: ArrayLike<number>, at = 0): Quat => [from[at], from[at + 1], from[at + 2], from[at + 3]];

/** The axis times the angle, the short way round. */
export function toRotationVector(q: Quat): Vec3 {
  return vec3.scale(vec3.normalize(vec3.read(q)), (q[3] < 0 ? -1 : 1) * angle(IDENTITY, q));
}

export const fromRotationVector = (v: Vec3): Quat => fromAxisAngle(vec3.normalize(v), vec3.length(v));
