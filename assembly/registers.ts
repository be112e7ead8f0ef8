// Four vectors or quaternions side by side, one to a SIMD lane. A `Vec` or `Quat` is a view of an address: scratch at
// LOCAL, or a lane vector in a row, which is then read and written in place. Each method writes its result to `this`,
// which may be one of its arguments.
import {
  add,
  address,
  div,
  less,
  max,
  mix,
  mul,
  mulAdd,
  neg,
  oneMinus,
  pick,
  splat,
  sqrt,
  sub,
  zipHigh,
  zipLow,
} from "./lanes";

/** Keeps a zero length from dividing by zero, and is too small to change any other. */
export const TINY = 1e-20;
/** Gives the rotation between exactly opposite vectors an axis. */
const OPPOSITE_NUDGE = 1e-7;

/** a·b − c·d. */
function det(a: v128, b: v128, c: v128, d: v128): v128 {
  return sub(mul(a, b), mul(c, d));
}

/** a·b + c·d. */
function sum(a: v128, b: v128, c: v128, d: v128): v128 {
  return add(mul(a, b), mul(c, d));
}

function twice(a: v128): v128 {
  return add(a, a);
}

@unmanaged
export class Vec {
  x: v128;
  y: v128;
  z: v128;

  @inline
  static at(base: usize, floats: i32 = 0): Vec {
    return changetype<Vec>(address(base, floats));
  }

  @inline
  set(x: v128, y: v128, z: v128): Vec {
    this.x = x;
    this.y = y;
    this.z = z;
    return this;
  }

  @inline
  fill(x: f64, y: f64, z: f64): Vec {
    return this.set(splat(x), splat(y), splat(z));
  }

  @inline
  copy(a: Vec): Vec {
    return this.set(a.x, a.y, a.z);
  }

  /** Becomes `a` in the lanes where the mask holds. */
  @inline
  take(mask: v128, a: Vec): Vec {
    return this.set(pick(mask, a.x, this.x), pick(mask, a.y, this.y), pick(mask, a.z, this.z));
  }

  @inline
  sub(a: Vec, b: Vec): Vec {
    return this.set(sub(a.x, b.x), sub(a.y, b.y), sub(a.z, b.z));
  }

  @inline
  scale(k: v128): Vec {
    return this.set(mul(this.x, k), mul(this.y, k), mul(this.z, k));
  }

  @inline
  addScaled(a: Vec, k: v128): Vec {
    return this.set(mulAdd(a.x, k, this.x), mulAdd(a.y, k, this.y), mulAdd(a.z, k, this.z));
  }

  @inline
  lerp(a: Vec, t: v128): Vec {
    return this.set(mix(this.x, a.x, t), mix(this.y, a.y, t), mix(this.z, a.z, t));
  }

  @inline
  cross(a: Vec, b: Vec): Vec {
    return this.set(det(a.y, b.z, a.z, b.y), det(a.z, b.x, a.x, b.z), det(a.x, b.y, a.y, b.x));
  }

  @inline
  dot(a: Vec): v128 {
    return mulAdd(this.z, a.z, sum(this.x, a.x, this.y, a.y));
  }

  @inline
  length(): v128 {
    return sqrt(this.dot(this));
  }

  @inline
  normalize(): Vec {
    return this.scale(div(splat(1), sqrt(add(this.dot(this), splat(TINY)))));
  }

  /** Becomes the nearest unit vector at right angles to the unit vector `axis`. */
  @inline
  orthonormalize(axis: Vec): Vec {
    return this.addScaled(axis, neg(this.dot(axis))).normalize();
  }

  @inline
  rotate(q: Quat): Vec {
    const x = this.x, y = this.y, z = this.z, qx = q.x, qy = q.y, qz = q.z, qw = q.w;
    const tx = twice(det(qy, z, qz, y)), ty = twice(det(qz, x, qx, z)), tz = twice(det(qx, y, qy, x));
    return this.set(
      add(mulAdd(qw, tx, x), det(qy, tz, qz, ty)),
      add(mulAdd(qw, ty, y), det(qz, tx, qx, tz)),
      add(mulAdd(qw, tz, z), det(qx, ty, qy, tx)),
    );
  }

  /** Rotates by 180° about a unit axis, as a quaternion with w = 0 does. */
  @inline
  halfTurn(axis: Vec): Vec {
    const k = twice(this.dot(axis));
    return this.set(sub(mul(axis.x, k), this.x), sub(mul(axis.y, k), this.y), sub(mul(axis.z, k), this.z));
  }

  /** Becomes +X rotated by `q`. `axisY` and `axisZ` do the same for +Y and +Z. */
  @inline
  axisX(q: Quat): Vec {
    const x = q.x, y = q.y, z = q.z, w = q.w;
    return this.set(oneMinus(twice(sum(y, y, z, z))), twice(sum(x, y, w, z)), twice(det(x, z, w, y)));
  }

  @inline
  axisY(q: Quat): Vec {
    const x = q.x, y = q.y, z = q.z, w = q.w;
    return this.set(twice(det(x, y, w, z)), oneMinus(twice(sum(x, x, z, z))), twice(sum(y, z, w, x)));
  }

  @inline
  axisZ(q: Quat): Vec {
    const x = q.x, y = q.y, z = q.z, w = q.w;
    return this.set(twice(sum(x, z, w, y)), twice(det(y, z, w, x)), oneMinus(twice(sum(x, x, y, y))));
  }
}

@unmanaged
export class Quat {
  x: v128;
  y: v128;
  z: v128;
  w: v128;

  @inline
  static at(base: usize, floats: i32 = 0): Quat {
    return changetype<Quat>(address(base, floats));
  }

  /** The x, y and z, for when the register holds points with a confidence in w. */
  @inline
  get xyz(): Vec {
    return changetype<Vec>(this);
  }

  @inline
  set(x: v128, y: v128, z: v128, w: v128): Quat {
    this.x = x;
    this.y = y;
    this.z = z;
    this.w = w;
    return this;
  }

  @inline
  copy(a: Quat): Quat {
    return this.set(a.x, a.y, a.z, a.w);
  }

  @inline
  take(mask: v128, a: Quat): Quat {
    this.w = pick(mask, a.w, this.w);
    this.xyz.take(mask, a.xyz);
    return this;
  }

  /** Puts the x, y, z, w at each of four addresses into a lane. */
  @inline
  gather(a: usize, b: usize, c: usize, d: usize): Quat {
    const first = v128.load(a), second = v128.load(b), third = v128.load(c), fourth = v128.load(d);
    const xyEven = zipLow(first, third), xyOdd = zipLow(second, fourth);
    const zwEven = zipHigh(first, third), zwOdd = zipHigh(second, fourth);
    return this.set(zipLow(xyEven, xyOdd), zipHigh(xyEven, xyOdd), zipLow(zwEven, zwOdd), zipHigh(zwEven, zwOdd));
  }

  @inline
  scatter(a: usize, b: usize, c: usize, d: usize): void {
    const xzLow = zipLow(this.x, this.z), ywLow = zipLow(this.y, this.w);
    const xzHigh = zipHigh(this.x, this.z), ywHigh = zipHigh(this.y, this.w);
    v128.store(a, zipLow(xzLow, ywLow));
    v128.store(b, zipHigh(xzLow, ywLow));
    v128.store(c, zipLow(xzHigh, ywHigh));
    v128.store(d, zipHigh(xzHigh, ywHigh));
  }

  /** Four consecutive quaternions, one to a lane. */
  @inline
  load(from: usize): Quat {
    return this.gather(from, from + 16, from + 32, from + 48);
  }

  @inline
  store(to: usize): void {
    this.scatter(to, to + 16, to + 32, to + 48);
  }

  /** One quaternion in every lane. */
  @inline
  loadSplat(from: usize): Quat {
    const x = v128.load32_splat(from), y = v128.load32_splat(from, 4);
    return this.set(x, y, v128.load32_splat(from, 8), v128.load32_splat(from, 12));
  }

  @inline
  dot(a: Quat): v128 {
    return add(sum(this.x, a.x, this.y, a.y), sum(this.z, a.z, this.w, a.w));
  }

  @inline
  normalize(): Quat {
    const k = div(splat(1), sqrt(add(this.dot(this), splat(TINY))));
    return this.set(mul(this.x, k), mul(this.y, k), mul(this.z, k), mul(this.w, k));
  }

  /** The product a · b, in which `b` acts first. */
  @inline
  multiply(a: Quat, b: Quat): Quat {
    const ax = a.x, ay = a.y, az = a.z, aw = a.w, bx = b.x, by = b.y, bz = b.z, bw = b.w;
    return this.set(
      add(sum(aw, bx, ax, bw), det(ay, bz, az, by)),
      add(sum(aw, by, ay, bw), det(az, bx, ax, bz)),
      add(sum(aw, bz, az, bw), det(ax, by, ay, bx)),
      sub(det(aw, bw, ax, bx), sum(ay, by, az, bz)),
    );
  }

  /** Becomes this · (`sin`, 0, 0, `cos`): it first turns about +X, by twice that angle. */
  @inline
  twist(sin: v128, cos: v128): Quat {
    const x = this.x, y = this.y, z = this.z, w = this.w;
    return this.set(sum(x, cos, w, sin), sum(y, cos, z, sin), det(z, cos, y, sin), det(w, cos, x, sin));
  }

  /** Becomes (axis, 0) · this. */
  @inline
  halfTurn(axis: Vec): Quat {
    const ax = axis.x, ay = axis.y, az = axis.z, x = this.x, y = this.y, z = this.z, w = this.w;
    return this.set(
      mulAdd(ax, w, det(ay, z, az, y)),
      mulAdd(ay, w, det(az, x, ax, z)),
      mulAdd(az, w, det(ax, y, ay, x)),
      neg(mulAdd(az, z, sum(ax, x, ay, y))),
    );
  }

  /** The shortest rotation between unit vectors, or the identity if either is zero. */
  @inline
  fromTo(a: Vec, b: Vec): Quat {
    return this.scaledFromTo(a, b, splat(1)).normalize();
  }

  /** As `fromTo`, for a `b` of that `length`, and not normalised. */
  @inline
  scaledFromTo(a: Vec, b: Vec, length: v128): Quat {
    const y = mulAdd(length, splat(OPPOSITE_NUDGE), det(a.z, b.x, a.x, b.z)), w = max(add(length, a.dot(b)), splat(0));
    return this.set(det(a.y, b.z, a.z, b.y), y, det(a.x, b.y, a.y, b.x), w);
  }

  /** Clamps the rotation's angle to 2·acos(`minW`), keeping its axis. */
  @inline
  limit(minW: v128): Quat {
    const w = this.w, over = less(w, minW);
    if (!v128.any_true(over)) return this;
    this.xyz.scale(pick(over, sqrt(div(oneMinus(mul(minW, minW)), oneMinus(mul(w, w)))), splat(1)));
    this.w = max(w, minW);
    return this;
  }

  /** The rotation that takes +X and +Y to two unit vectors at right angles. */
  @inline
  fromAxes(x: Vec, y: Vec): Quat {
    const zx = det(x.y, y.z, x.z, y.y), zy = det(x.z, y.x, x.x, y.z), zz = det(x.x, y.y, x.y, y.x);
    const xy = add(y.x, x.y), xz = add(zx, x.z), yz = add(zy, y.z);
    const wx = sub(y.z, zy), wy = sub(zx, x.z), wz = sub(x.y, y.x);
    const back = less(zz, splat(0)), alongX = less(y.y, x.x), alongZ = less(x.x, neg(y.y));
    const low = oneMinus(zz), high = add(splat(1), zz), apart = sub(x.x, y.y), together = add(x.x, y.y);
    return this.set(
      pick(back, pick(alongX, add(low, apart), xy), pick(alongZ, xz, wx)),
      pick(back, pick(alongX, xy, sub(low, apart)), pick(alongZ, yz, wy)),
      pick(back, pick(alongX, xz, yz), pick(alongZ, sub(high, together), wz)),
      pick(back, pick(alongX, wx, wy), pick(alongZ, wz, add(high, together))),
    ).normalize();
  }
}
