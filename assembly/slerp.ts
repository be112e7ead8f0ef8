// Slerp for one pose's local rotations, in its three steps: relate, raise to a power, compose. One group's arithmetic is
// a long chain in which each result waits for the last, so each short stretch of it runs over all the `chosen` groups,
// a bit for each, before the next. The processor then works on several at once.
import * as B from "../src/kernels/blend-layout";
import * as L from "../src/kernels/layout";
import { add, div, flipIfNegative, mul, mulAdd, neg, read, splat, sqrt, sub, write } from "./lanes";
import { Quat, TINY } from "./registers";

/** A vector for each group. `AMOUNTS` is the caller's to fill. */
export const AMOUNTS = memory.data(16 * B.ALL_GROUPS, 16);
const SINES = memory.data(16 * B.ALL_GROUPS, 16), ANGLES = memory.data(16 * B.ALL_GROUPS, 16);
/** Added to a series' square, so that its fourth power is never subnormal, which processors are slow with. */
const MIN_SQUARE = 1e-9;

export function groupOf(rotations: usize, group: i32): Quat {
  return Quat.at(rotations, group * B.QUATS_STRIDE);
}

/** For −1 to 1, within 2e-8: Abramowitz and Stegun, 4.4.49. */
function arctangent(x: v128): v128 {
  const x2 = mulAdd(x, x, splat(MIN_SQUARE)), x4 = mul(x2, x2);
  const low = mulAdd(
    mulAdd(splat(-0.1420889944), x2, splat(0.1999355085)),
    x4,
    mulAdd(splat(-0.3333314528), x2, splat(1)),
  );
  const middle = mulAdd(splat(-0.07528964), x2, splat(0.1065626393));
  const high = mulAdd(splat(0.0028662257), x4, mulAdd(splat(-0.0161657367), x2, splat(0.0429096138)));
  return mul(x, mulAdd(mulAdd(high, x4, middle), mul(x4, x4), low));
}

/** For −π/2 to π/2: sin(x) / x, and the cosine. */
function sinc(x2: v128, x4: v128): v128 {
  const high = mulAdd(splat(-2.39e-8), x2, splat(2.7526e-6)),
    middle = mulAdd(splat(-1.98409e-4), x2, splat(8.3333315e-3));
  return mulAdd(mulAdd(high, x4, middle), x4, mulAdd(splat(-0.1666666664), x2, splat(1)));
}

function cosine(x2: v128, x4: v128): v128 {
  const high = mulAdd(splat(-2.605e-7), x2, splat(2.47609e-5));
  const middle = mulAdd(splat(-1.3888397e-3), x2, splat(4.16666418e-2));
  return mulAdd(mulAdd(high, x4, middle), x4, mulAdd(splat(-0.4999999963), x2, splat(1)));
}

/** Each of `rotations` becomes the step that leads to it from its counterpart in `from`. */
export function relate(from: usize, rotations: usize, chosen: i32): void {
  const inverse = Quat.at(L.LOCAL + memory.data(64, 16));
  for (let left = chosen; left != 0; left &= left - 1) {
    const start = groupOf(from, ctz(left)), q = groupOf(rotations, ctz(left));
    q.multiply(inverse.set(neg(start.x), neg(start.y), neg(start.z), start.w), q);
  }
}

/** Each of `steps` is taken the short way round, and its angle multiplied by its amount. */
export function power(steps: usize, chosen: i32): void {
  for (let left = chosen; left != 0; left &= left - 1) {
    const q = groupOf(steps, ctz(left)), sine = sqrt(add(q.xyz.dot(q.xyz), splat(TINY)));
    write(SINES, 4 * ctz(left), sine);
    write(ANGLES, 4 * ctz(left), flipIfNegative(div(sine, add(splat(1), f32x4.abs(q.w))), q.w));
  }
  for (let left = chosen; left != 0; left &= left - 1) {
    const at = 4 * ctz(left), amount = read(AMOUNTS, at);
    write(ANGLES, at, mul(add(amount, amount), arctangent(read(ANGLES, at))));
  }
  for (let left = chosen; left != 0; left &= left - 1) {
    // Whole half turns of the half angle only negate the quaternion, so the series need reach no further.
    const q = groupOf(steps, ctz(left)), angle = read(ANGLES, 4 * ctz(left));
    const x = sub(angle, mul(f32x4.nearest(mul(angle, splat(1 / Math.PI))), splat(Math.PI)));
    const x2 = mulAdd(x, x, splat(MIN_SQUARE)), x4 = mul(x2, x2);
    q.xyz.scale(mul(div(x, read(SINES, 4 * ctz(left))), sinc(x2, x4)));
    q.w = cosine(x2, x4);
  }
}

/** The inverse of `relate`. */
export function compose(from: usize, steps: usize, chosen: i32): void {
  for (let left = chosen; left != 0; left &= left - 1) {
    const q = groupOf(steps, ctz(left));
    q.multiply(groupOf(from, ctz(left)), q);
  }
}
