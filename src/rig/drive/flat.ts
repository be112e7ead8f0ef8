// Quaternions and vectors that are changed in place, for work on every frame.

/** a · b. `out` may be either. */
export function multiplyInto(out: Float64Array, a: Float64Array, b: Float64Array): void {
  const ax = a[0], ay = a[1], az = a[2], aw = a[3], bx = b[0], by = b[1], bz = b[2], bw = b[3];
  out[0] = aw * bx + ax * bw + ay * bz - az * by;
  out[1] = aw * by + ay * bw + az * bx - ax * bz;
  out[2] = aw * bz + az * bw + ax * by - ay * bx;
  out[3] = aw * bw - ax * bx - ay * by - az * bz;
}

export function invertInto(out: Float64Array, q: Float64Array): void {
  out[0] = -q[0], out[1] = -q[1], out[2] = -q[2], out[3] = q[3];
}

/** `out` may be `v`. */
export function rotateInto(out: Float64Array, q: Float64Array, v: Float64Array): void {
  const x = q[0], y = q[1], z = q[2], w = q[3], vx = v[0], vy = v[1], vz = v[2];
  const tx = 2 * (y * vz - z * vy), ty = 2 * (z * vx - x * vz), tz = 2 * (x * vy - y * vx);
  out[0] = vx + w * tx + y * tz - z * ty;
  out[1] = vy + w * ty + z * tx - x * tz;
  out[2] = vz + w * tz + x * ty - y * tx;
}

export const flat = (values: readonly number[]): Float64Array => Float64Array.from(values);
export const newQuat = (): Float64Array => Float64Array.of(0, 0, 0, 1);
