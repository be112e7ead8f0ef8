// Arithmetic for the twins. A vector is three numbers, and a quaternion is four floats in an array.
//
// A twin is the benchmark's JavaScript, so a slow one overstates WASM's lead. V8 boxes a double that crosses a call which
// it has not inlined, and inlines up to 460 bytes of bytecode a function and about 920 a caller (--trace-turbo-inlining).
// So functions that take doubles are short, and steps exchange arrays and integers. It checks an imported binding at every
// use but folds a module's own constant, so each twin destructures its layout at the top.

/** Keeps a zero length from dividing by zero, and is too small to change any other. */
export const TINY = 1e-20;
/** Gives the rotation between exactly opposite vectors an axis. */
const OPPOSITE_NUDGE = 1e-7;

/** `Math.min` and `Math.max` also order NaN and −0, which takes several branches. */
export const min = (a: number, b: number): number => a < b ? a : b;
export const max = (a: number, b: number): number => a > b ? a : b;

export const lerp = (a: number, b: number, t: number): number => a + (b - a) * t;

export const dot = (ax: number, ay: number, az: number, bx: number, by: number, bz: number): number =>
  ax * bx + ay * by + az * bz;

/** The factor that normalises a vector. The zero vector stays zero. */
export const inverseLength = (x: number, y: number, z: number): number => 1 / Math.sqrt(x * x + y * y + z * z + TINY);

/** Writes one lane of a lane vector. */
export function storeLane(out: Float32Array, at: number, x: number, y: number, z: number): void {
  out[at] = x;
  out[at + 4] = y;
  out[at + 8] = z;
}

export function storeQuat(out: Float32Array, at: number, x: number, y: number, z: number, w: number): void {
  out[at] = x;
  out[at + 1] = y;
  out[at + 2] = z;
  out[at + 3] = w;
}

export function copyQuat(poses: Float32Array, from: number, to: number): void {
  storeQuat(poses, to, poses[from], poses[from + 1], poses[from + 2], poses[from + 3]);
}

/** Follows the rotation at `at` with the rotation (x, y, z, w). */
export function premultiply(poses: Float32Array, at: number, x: number, y: number, z: number, w: number): void {
  const qx = poses[at], qy = poses[at + 1], qz = poses[at + 2], qw = poses[at + 3];
  poses[at] = w * qx + x * qw + y * qz - z * qy;
  poses[at + 1] = w * qy + y * qw + z * qx - x * qz;
  poses[at + 2] = w * qz + z * qw + x * qy - y * qx;
  poses[at + 3] = w * qw - x * qx - y * qy - z * qz;
}

/**
 * Follows the rotation at `at` with the shortest swing from the unit vector a to the unit vector b, by an angle of at
 * most 2·acos(`minW`). If either vector is zero, there is no swing.
 */
// deno-fmt-ignore
export function swing(
  poses: Float32Array, at: number,
  ax: number, ay: number, az: number,
  bx: number, by: number, bz: number,
  minW: number,
): void {
  // (a × b, 1 + a · b) is a multiple of the swing's quaternion.
  const x = ay * bz - az * by, y = az * bx - ax * bz + OPPOSITE_NUDGE, z = ax * by - ay * bx;
  const axisSquared = dot(x, y, z, x, y, z);
  let w = max(1 + dot(ax, ay, az, bx, by, bz), 0), k = 1 / Math.sqrt(axisSquared + w * w + TINY);
  w *= k;
  if (w < minW) k = Math.sqrt((1 - minW * minW) / axisSquared), w = minW;
  premultiply(poses, at, x * k, y * k, z * k, w);
}

/** Writes to `to` the rotation at `from`, twisted about its own +X. `sin` and `cos` are of half the angle. */
export function twist(poses: Float32Array, from: number, to: number, sin: number, cos: number): void {
  const x = poses[from], y = poses[from + 1], z = poses[from + 2], w = poses[from + 3];
  storeQuat(poses, to, x * cos + w * sin, y * cos + z * sin, z * cos - y * sin, w * cos - x * sin);
}

/** Writes the rotation that takes +X and +Y to the unit vectors at `xAt` and `yAt` in `axes`, each times its sign. */
// deno-fmt-ignore
export function storeFromAxes(
  out: Float32Array, at: number,
  axes: Float32Array, xAt: number, xSign: number, yAt: number, ySign: number,
): void {
  const xx = xSign * axes[xAt], xy = xSign * axes[xAt + 4], xz = xSign * axes[xAt + 8];
  const yx = ySign * axes[yAt], yy = ySign * axes[yAt + 4], yz = ySign * axes[yAt + 8];
  const zx = xy * yz - xz * yy, zy = xz * yx - xx * yz, zz = xx * yy - xy * yx;
  // Each line is a multiple of the answer; the tests pick one that is far from zero.
  let x: number, y: number, z: number, w: number;
  if (zz < 0 && xx > yy) x = 1 + xx - yy - zz, y = yx + xy, z = zx + xz, w = yz - zy;
  else if (zz < 0) x = yx + xy, y = 1 - xx + yy - zz, z = zy + yz, w = zx - xz;
  else if (xx < -yy) x = zx + xz, y = zy + yz, z = 1 - xx - yy + zz, w = xy - yx;
  else x = yz - zy, y = zx - xz, z = xy - yx, w = 1 + xx + yy + zz;
  const k = 1 / Math.sqrt(x * x + y * y + z * z + w * w + TINY);
  storeQuat(out, at, x * k, y * k, z * k, w * k);
}
