// One property's keys at any times, with glTF's three ways between them. Items play these as they are; humanoid clips
// are resampled from them.
import { type EaseName, EASES } from "../ease.ts";

export interface Keys {
  /** Seconds, never decreasing. At least one. */
  readonly times: ArrayLike<number>;
  /** Floats in one value. A value of 4 is a quaternion. */
  readonly size: number;
  /** A value per key; for `CUBICSPLINE` three: the tangent in, the value and the tangent out. */
  readonly values: ArrayLike<number>;
  readonly interpolation: "LINEAR" | "STEP" | "CUBICSPLINE";
  /** For `LINEAR`: per key, how progress runs from it to the next. */
  readonly eases?: readonly (EaseName | "step")[];
}

export type NodePath = "translation" | "rotation" | "scale";

/** Keys that take the place of one property of a node. */
export interface Channel extends Keys {
  /** An index into the rig's nodes. */
  readonly node: number;
  readonly path: NodePath;
}

/** A time this near a key is on it: files keep theirs as float32, or to a few decimals. */
const ON_KEY_SECONDS = 2e-5;

/** The last key at or before `time`, or the first key. */
export function keyAt(times: ArrayLike<number>, time: number): number {
  let low = 0, high = times.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** How far `time` is from `key` to the next, 0 to 1. The first and last keys hold beyond the ends. */
const progressAt = (times: ArrayLike<number>, key: number, time: number): number =>
  key === times.length - 1 || time <= times[key] ? 0 : (time - times[key]) / (times[key + 1] - times[key]);

type Floats = { [index: number]: number };

/** A zero quaternion becomes the identity. */
function normalizeAt(out: Floats, at: number): void {
  const size = Math.sqrt(out[at] ** 2 + out[at + 1] ** 2 + out[at + 2] ** 2 + out[at + 3] ** 2);
  for (let c = 0; c < 4; c++) out[at + c] = size > 0 ? out[at + c] / size : +(c === 3);
}

/** `t` of the short way from the quaternion at `from` to the next, at an even pace. None of the three need be unit. */
function writeSlerp(values: ArrayLike<number>, from: number, t: number, out: Floats, at: number): void {
  let dot = 0, fromSquare = 1e-30, toSquare = 1e-30;
  for (let i = from; i < from + 4; i++) {
    dot += values[i] * values[i + 4], fromSquare += values[i] * values[i], toSquare += values[i + 4] * values[i + 4];
  }
  const cos = Math.abs(dot) / Math.sqrt(fromSquare * toSquare), angle = cos < 0.99999 ? Math.acos(cos) : 0;
  const a = (angle ? Math.sin((1 - t) * angle) : 1 - t) / Math.sqrt(fromSquare);
  const b = (angle ? Math.sin(t * angle) : t) / Math.sqrt(toSquare) * (dot < 0 ? -1 : 1);
  for (let c = 0; c < 4; c++) out[at + c] = a * values[from + c] + b * values[from + 4 + c];
}

/** Writes the value `t` of the way from `key` to the next. */
function writeValue(
  { times, size, values, interpolation, eases }: Keys,
  key: number,
  t: number,
  out: Floats,
  at: number,
): void {
  const cubic = interpolation === "CUBICSPLINE", from = (cubic ? 3 * key + 1 : key) * size;
  if (t === 0 || interpolation === "STEP") {
    for (let c = 0; c < size; c++) out[at + c] = values[from + c];
  } else if (cubic) {
    const span = times[key + 1] - times[key], s = 1 - t;
    for (let c = 0, i = from; c < size; c++, i++) {
      const start = values[i], leaving = values[i + size], arriving = values[i + 2 * size], end = values[i + 3 * size];
      out[at + c] = s * s * ((1 + 2 * t) * start + t * span * leaving) +
        t * t * ((1 + 2 * s) * end - s * span * arriving);
    }
  } else {
    const ease = eases?.[key], progress = !ease ? t : ease === "step" ? 0 : EASES[ease](t);
    if (size === 4) {
      writeSlerp(values, from, progress, out, at);
    } else {
      for (let c = 0, i = from; c < size; c++, i++) out[at + c] = values[i] + (values[i + size] - values[i]) * progress;
    }
  }
  if (size === 4) normalizeAt(out, at);
}

export function sampleKeys(keys: Keys, time: number): readonly number[] {
  const key = keyAt(keys.times, time), value: number[] = [];
  writeValue(keys, key, progressAt(keys.times, key, time), value, 0);
  return value;
}

/** Samples many channels at the same times. Those that share their key times, as most do, share the search. */
export class KeyCursor {
  readonly #keys: Int32Array;
  readonly #progress: Float64Array;
  #found: { keyTimes: ArrayLike<number>; times: Float64Array; onEveryKey: boolean } | undefined;

  /** `length` is the most times that it is given at once. */
  constructor(length: number) {
    this.#keys = new Int32Array(length);
    this.#progress = new Float64Array(length);
  }

  /** Writes a value for each of `times`, from `at` on. Quaternions may be of any length. */
  write(keys: Keys, times: Float64Array, out: Float32Array, at: number): void {
    if (this.#found?.keyTimes !== keys.times || this.#found.times !== times) this.#find(keys.times, times);
    const { size, values } = keys, first = this.#keys[0];
    if (this.#found!.onEveryKey && keys.interpolation !== "CUBICSPLINE" && values instanceof Float32Array) {
      return out.set(values.subarray(first * size, (first + times.length) * size), at);
    }
    for (let i = 0; i < times.length; i++) writeValue(keys, this.#keys[i], this.#progress[i], out, at + i * size);
  }

  #find(keyTimes: ArrayLike<number>, times: Float64Array): void {
    let onEveryKey = true;
    for (let i = 0, key = -1; i < times.length; i++) {
      const latest = times[i] + ON_KEY_SECONDS, isNext = keyTimes[key + 1] <= latest && !(keyTimes[key + 2] <= latest);
      key = this.#keys[i] = isNext ? key + 1 : keyAt(keyTimes, latest);
      this.#progress[i] = times[i] - keyTimes[key] < ON_KEY_SECONDS ? 0 : progressAt(keyTimes, key, times[i]);
      onEveryKey &&= this.#progress[i] === 0 && key === this.#keys[0] + i;
    }
    this.#found = { keyTimes, times, onEveryKey };
  }
}

export const lastTime = (all: readonly Keys[]): number =>
  all.reduce((latest, { times }) => Math.max(latest, times[times.length - 1]), 0);

/** Every time at which any of them has a key, in order. */
export function timesOf(all: readonly Pick<Keys, "times">[]): Float64Array {
  const lists = [...new Set(all.map((keys) => keys.times))];
  const times = new Float64Array(lists.reduce((sum, list) => sum + list.length, 0));
  lists.reduce((at, list) => (times.set(list, at), at + list.length), 0);
  if (lists.length > 1) times.sort();
  let count = 0;
  for (let i = 0; i < times.length; i++) if (i === 0 || times[i] !== times[count - 1]) times[count++] = times[i];
  return times.subarray(0, count);
}

/** Named values at `time`, from keys of size 1. */
export const sampleValues = (values: ReadonlyMap<string, Keys>, time: number): Map<string, number> =>
  new Map([...values].map(([name, keys]) => [name, sampleKeys(keys, time)[0]]));
