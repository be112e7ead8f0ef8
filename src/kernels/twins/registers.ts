// Mutable vectors and quaternions for the twins, made once per module. Each method writes its result to `this`, which
// may be one of its arguments. assembly/registers.ts has the same methods, four lanes wide.

/** Keeps a zero length from dividing by zero, and is too small to change any other. */
export const TINY = 1e-20;

export class Vec {
  // Fractions from the start, so that the engine keeps the fields as unboxed doubles.
  x = 0.5;
  y = 0.5;
  z = 0.5;

  set(x: number, y: number, z: number): this {
    this.x = x;
    this.y = y;
    this.z = z;
    return this;
  }

  copy(a: Vec): this {
    return this.set(a.x, a.y, a.z);
  }

  /** Reads one lane of a lane vector. */
  load(from: Float32Array, at: number): this {
    return this.set(from[at], from[at + 4], from[at + 8]);
  }

  store(to: Float32Array, at: number): void {
    to[at] = this.x;
    to[at + 4] = this.y;
    to[at + 8] = this.z;
  }

  sub(a: Vec, b: Vec): this {
    return this.set(a.x - b.x, a.y - b.y, a.z - b.z);
  }

  scale(k: number): this {
    return this.set(this.x * k, this.y * k, this.z * k);
  }

  addScaled(a: Vec, k: number): this {
    return this.set(this.x + a.x * k, this.y + a.y * k, this.z + a.z * k);
  }

  /** Moves the share `t` of the way to `a`. */
  lerp(a: Vec, t: number): this {
    return this.set(this.x + (a.x - this.x) * t, this.y + (a.y - this.y) * t, this.z + (a.z - this.z) * t);
  }

  cross(a: Vec, b: Vec): this {
    return this.set(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
  }

  dot(a: Vec): number {
    return this.x * a.x + this.y * a.y + this.z * a.z;
  }

  length(): number {
    return Math.sqrt(this.dot(this));
  }

  /** The zero vector stays zero. */
  normalize(): this {
    return this.scale(1 / Math.sqrt(this.dot(this) + TINY));
  }

  /** Becomes the nearest unit vector at right angles to the unit vector `axis`. */
  orthonormalize(axis: Vec): this {
    return this.addScaled(axis, -this.dot(axis)).normalize();
  }

  rotate(q: Quat): this {
    const { x, y, z } = this;
    const tx = 2 * (q.y * z - q.z * y), ty = 2 * (q.z * x - q.x * z), tz = 2 * (q.x * y - q.y * x);
    return this.set(
      x + q.w * tx + q.y * tz - q.z * ty,
      y + q.w * ty + q.z * tx - q.x * tz,
      z + q.w * tz + q.x * ty - q.y * tx,
    );
  }

  /** Becomes what `q` makes of +X. */
  axisX(q: Quat): this {
    return this.set(1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.w * q.z), 2 * (q.x * q.z - q.w * q.y));
  }

  /** Becomes what `q` makes of +Y. */
  axisY(q: Quat): this {
    return this.set(2 * (q.x * q.y - q.w * q.z), 1 - 2 * (q.x * q.x + q.z * q.z), 2 * (q.y * q.z + q.w * q.x));
  }

  /** Becomes what `q` makes of +Z. */
  axisZ(q: Quat): this {
    return this.set(2 * (q.x * q.z + q.w * q.y), 2 * (q.y * q.z - q.w * q.x), 1 - 2 * (q.x * q.x + q.y * q.y));
  }
}

/** Gives exact opposites an axis to turn about. */
const OPPOSITE_NUDGE = 1e-7;

export class Quat {
  x = 0.5;
  y = 0.5;
  z = 0.5;
  w = 0.5;

  set(x: number, y: number, z: number, w: number): this {
    this.x = x;
    this.y = y;
    this.z = z;
    this.w = w;
    return this;
  }

  load(from: Float32Array, at: number): this {
    return this.set(from[at], from[at + 1], from[at + 2], from[at + 3]);
  }

  store(to: Float32Array, at: number): void {
    to[at] = this.x;
    to[at + 1] = this.y;
    to[at + 2] = this.z;
    to[at + 3] = this.w;
  }

  dot(a: Quat): number {
    return this.x * a.x + this.y * a.y + this.z * a.z + this.w * a.w;
  }

  normalize(): this {
    const k = 1 / Math.sqrt(this.dot(this) + TINY);
    return this.set(this.x * k, this.y * k, this.z * k, this.w * k);
  }

  /** `b` acts first. */
  multiply(a: Quat, b: Quat): this {
    return this.set(
      a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
      a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
      a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x,
      a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
    );
  }

  /** The shortest rotation between unit vectors, or the identity if either is zero. */
  fromTo(a: Vec, b: Vec): this {
    const w = Math.max(1 + a.dot(b), 0);
    return this.set(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z + OPPOSITE_NUDGE, a.x * b.y - a.y * b.x, w)
      .normalize();
  }

  /** Shortens an arc to the angle whose half has the cosine `minW`. */
  limit(minW: number): this {
    if (this.w >= minW) return this;
    const k = Math.sqrt((1 - minW * minW) / (1 - this.w * this.w));
    return this.set(this.x * k, this.y * k, this.z * k, minW);
  }

  /** The rotation that takes +X and +Y to two unit vectors at right angles. */
  fromAxes(x: Vec, y: Vec): this {
    const zx = x.y * y.z - x.z * y.y, zy = x.z * y.x - x.x * y.z, zz = x.x * y.y - x.y * y.x;
    // Four multiples of the answer; these tests pick one that is far from zero.
    if (zz < 0) {
      if (x.x > y.y) this.set(1 + x.x - y.y - zz, y.x + x.y, zx + x.z, y.z - zy);
      else this.set(y.x + x.y, 1 - x.x + y.y - zz, zy + y.z, zx - x.z);
    } else if (x.x < -y.y) this.set(zx + x.z, zy + y.z, 1 - x.x - y.y + zz, x.y - y.x);
    else this.set(y.z - zy, zx - x.z, x.y - y.x, 1 + x.x + y.y + zz);
    return this.normalize();
  }
}
