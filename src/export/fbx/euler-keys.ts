// A rotation's keys as Euler angles. Blender and three.js make quaternions of the keys and blend those, as glTF does,
// but Autodesk's SDK blends the angles, which follows another path. So a span whose angles would stray becomes a cubic with
// the slopes of the arc, and only where that strays too, near gimbal lock, are keys added.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { EulerCurve, type EulerOrder } from "../euler.ts";

/** FBX's usual order, in which X acts first. */
export const XYZ: EulerOrder = [2, 1, 0];
/** Seconds. Editors merge keys that are much nearer. */
const MIN_SPAN = 0.001;
/** The shares of a span at which a cubic is compared with the arc. */
const SHARES = [0.5, 0.25, 0.75];

export interface EulerKeys {
  readonly times: Float64Array;
  /** Degrees about X, Y and Z. */
  readonly angles: readonly Float32Array[];
  /** The first key of each span that is no straight line. */
  readonly cubics: Int32Array;
  /** Six for each of those, in degrees a second: three out of that key, and three into the next. */
  readonly slopes: Float32Array;
}

/** A growing list outside the heap, where an hour's keys would wait long for the collector. */
class List<Numbers extends Float64Array | Float32Array | Int32Array> {
  length = 0;
  #numbers: Numbers;

  constructor(private readonly type: new (length: number) => Numbers, room: number) {
    this.#numbers = new type(room + 64);
  }

  get all(): Numbers {
    return this.#numbers.subarray(0, this.length) as Numbers;
  }

  push(value: number): void {
    const old = this.#numbers;
    if (this.length === old.length) (this.#numbers = new this.type(2 * old.length)).set(old);
    this.#numbers[this.length++] = value;
  }
}

interface Key {
  readonly time: number;
  readonly rotation: Quat;
  readonly angles: Vec3;
}

function fromAngles([x, y, z]: Vec3): Quat {
  return quat.multiply(quat.fromAxisAngle(vec3.Z, z), quat.fromAxisAngle(vec3.Y, y), quat.fromAxisAngle(vec3.X, x));
}

/** How fast the angles change as the node spins about its own axes. Not finite at gimbal lock. */
function ratesAt([x, y]: Vec3, spin: Vec3): Vec3 {
  const across = spin[1] * Math.sin(x) + spin[2] * Math.cos(x);
  return [spin[0] + across * Math.tan(y), spin[1] * Math.cos(x) - spin[2] * Math.sin(x), across / Math.cos(y)];
}

/** A line bends away from the arc by the products of the angles' changes, an eighth of their sum at most. */
function isStraight(a: Vec3, b: Vec3, tolerance: number): boolean {
  const x = Math.abs(b[0] - a[0]), y = Math.abs(b[1] - a[1]), z = Math.abs(b[2] - a[2]);
  return x * y + y * z + z * x < 8 * tolerance && x + y + z < Math.PI / 2;
}

/** Undefined if the cubic with these slopes strays. */
function slopesOf(a: Key, b: Key, tolerance: number): [Vec3, Vec3] | undefined {
  const span = b.time - a.time, step = quat.multiply(quat.invert(a.rotation), b.rotation);
  const spin = vec3.scale(quat.toRotationVector(step), 1 / span);
  const out = ratesAt(a.angles, spin), into = ratesAt(b.angles, spin);
  const fits = SHARES.every((t) => {
    const s = 1 - t;
    const angleAt = (c: number): number =>
      s * s * ((1 + 2 * t) * a.angles[c] + t * span * out[c]) +
      t * t * ((1 + 2 * s) * b.angles[c] - s * span * into[c]);
    const arc = quat.slerp(a.rotation, b.rotation, t);
    return quat.angle(fromAngles([angleAt(0), angleAt(1), angleAt(2)]), arc) < tolerance;
  });
  return fits ? [out, into] : undefined;
}

/** `rotationAt` gives each key's, of unit length. Between keys, the angles stay within `tolerance` radians of the arc. */
export function eulerKeys(times: ArrayLike<number>, rotationAt: (key: number) => Quat, tolerance: number): EulerKeys {
  const room = Math.ceil(1.1 * times.length), curve = new EulerCurve(XYZ);
  const seconds = new List(Float64Array, room), angles = XYZ.map(() => new List(Float32Array, room));
  const cubics = new List(Int32Array, 0), slopes = new List(Float32Array, 0);
  let last: Key | undefined;
  const reach = (time: number, rotation: Quat): void => {
    for (let c = 0; last && c < 3; c++) curve.angles[c] = last.angles[2 - c];
    curve.advance(rotation);
    const key: Key = { time, rotation, angles: [curve.angles[2], curve.angles[1], curve.angles[0]] };
    if (last && !isStraight(last.angles, key.angles, tolerance)) {
      const ends = slopesOf(last, key, tolerance);
      if (ends) {
        cubics.push(seconds.length - 1);
        for (const end of ends) for (const slope of end) slopes.push(slope / DEGREE);
      } else if (time - last.time > 2 * MIN_SPAN) {
        reach((last.time + time) / 2, quat.slerp(last.rotation, rotation, 0.5));
        return reach(time, rotation);
      }
    }
    seconds.push(time);
    for (let c = 0; c < 3; c++) angles[c].push(key.angles[c] / DEGREE);
    last = key;
  };
  for (let key = 0; key < times.length; key++) reach(times[key], rotationAt(key));
  return { times: seconds.all, angles: angles.map(({ all }) => all), cubics: cubics.all, slopes: slopes.all };
}
