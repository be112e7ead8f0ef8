/** Immutable vectors for set-up code. Per-frame work belongs in the kernels. */
export type Vec3 = readonly [x: number, y: number, z: number];

export const ZERO: Vec3 = [0, 0, 0];
export const X: Vec3 = [1, 0, 0];
export const Y: Vec3 = [0, 1, 0];
export const Z: Vec3 = [0, 0, 1];

export const add = (a: Vec3, b: Vec3): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const sub = (a: Vec3, b: Vec3): Vec3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const scale = (a: Vec3, k: number): Vec3 => [a[0] * k, a[1] * k, a[2] * k];
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const length = (a: Vec3): number => Math.sqrt(dot(a, a));

export function distance(a: Vec3, b: Vec3): number {
  const x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
  return Math.sqrt(x * x + y * y + z * z);
}

export function lerp(a: Vec3, b: Vec3, t: number): Vec3 {
  return [a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t, a[2] + (b[2] - a[2]) * t];
}

export function cross(a: Vec3, b: Vec3): Vec3 {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** The zero vector stays zero. */
export const normalize = (a: Vec3): Vec3 => scale(a, 1 / (length(a) || 1));

/** The part of `a` at right angles to the unit vector `axis`. */
export const reject = (a: Vec3, axis: Vec3): Vec3 => sub(a, scale(axis, dot(a, axis)));

/** Radians, 0 to π. Neither vector need be unit. */
export const angle = (a: Vec3, b: Vec3): number => Math.atan2(length(cross(a, b)), dot(a, b));

/** The unit vector along `direction`, or the axis that is `within` so many radians of it. */
export function snapToAxis(direction: Vec3, within: number): Vec3 {
  const axes = [X, Y, Z].flatMap((axis) => [axis, scale(axis, -1)]);
  return axes.find((axis) => angle(axis, direction) < within) ?? normalize(direction);
}

/** Whichever of ±X, ±Y and ±Z is nearest to a direction. */
export function nearestAxis(a: Vec3): Vec3 {
  const sizes = a.map(Math.abs), axis = sizes.indexOf(Math.max(...sizes));
  return read(ZERO.with(axis, a[axis] < 0 ? -1 : 1));
}

export const read = (from: ArrayLike<number>, at = 0): Vec3 => [from[at], from[at + 1], from[at + 2]];
