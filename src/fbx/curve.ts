// One animation curve: keys that are each joined to the next by a step, a line or a cubic.
import { clamp } from "../math/scalar.ts";
import type { FbxDocument, FbxObject } from "./document.ts";
import { invalidFbx, isUsableNumber } from "./limits.ts";
import type { Numbers } from "./record.ts";

/** Bits of a key's flags. Those for tangents have another meaning on a step. */
const STEP = 0x2, CUBIC = 0x8, STEP_TO_NEXT = 0x100;
const AUTO = 0x100, TCB = 0x200, USER = 0x400, CLAMPED = 0x1000, CHORD = 0x2000, NO_OVERSHOOT = 0x4000;
const WEIGHTED_OUT = 0x1000000, WEIGHTED_IN = 0x2000000;
/** A tangent's weight is the share of the span that its handle reaches across, stored in 9999ths. */
const USUAL_WEIGHT = 1 / 3, WEIGHT_UNIT = 9999;
/** Seconds within which a time counts as a key's own. */
export const SAME_TIME = 1e-5;

const bezier = (a: number, b: number, c: number, d: number, u: number): number =>
  (1 - u) ** 2 * ((1 - u) * a + 3 * u * b) + u * u * (3 * (1 - u) * c + u * d);

/** ASCII writes these floats' bits as integers, except in its oldest versions. */
function floatBits(numbers: Numbers): Float32Array {
  if (numbers instanceof Float32Array) return numbers;
  return numbers.every(Number.isInteger)
    ? new Float32Array(Int32Array.from(numbers).buffer)
    : Float32Array.from(numbers);
}

export class FbxCurve {
  /** Seconds, in order. */
  readonly times: Float64Array;
  readonly isConstant: boolean;
  readonly #values: Numbers;
  /** Runs of keys share their attributes. This is each key's place among those. */
  readonly #attributes: Uint32Array;
  readonly #flags: Numbers;
  /** Four for each: the slope out of the key, the slope into the next, their two weights, and velocities. */
  readonly #data: Float32Array;
  readonly #weights: Uint16Array;

  /** `place` names what it moves. */
  constructor(document: FbxDocument, object: FbxObject, place: string) {
    const fields = document.fields(object), ticks = fields.numbers("KeyTime");
    const values = this.#values = fields.numbers("KeyValueFloat");
    document.budget.spend(4 * ticks.length, place);
    const times = this.times = ticks instanceof Float64Array ? ticks : Float64Array.from(ticks);
    if (values.length !== times.length) {
      throw invalidFbx(`has ${times.length} times for ${values.length} values in ${place}`);
    }
    for (let key = 0; key < times.length; key++) {
      times[key] /= document.ticksPerSecond;
      if (!(isUsableNumber(values[key]) && Number.isFinite(times[key]))) {
        throw invalidFbx(`has the key ${values[key]} at ${times[key]} s in ${place}`);
      }
      if (times[key] < times[key - 1]) throw invalidFbx(`has keys out of order at ${times[key]} s in ${place}`);
    }
    this.#flags = fields.numbers("KeyAttrFlags");
    this.#data = floatBits(fields.numbers("KeyAttrDataFloat"));
    this.#weights = new Uint16Array(this.#data.buffer);
    this.#attributes = new Uint32Array(times.length);
    let first = 0;
    fields.numbers("KeyAttrRefCount").forEach((count, i) => {
      if (count > 0) this.#attributes.fill(i, first, first += count);
    });
    this.isConstant = values.every((value, key) =>
      value === values[0] && (key === times.length - 1 || this.at((2 * times[key] + times[key + 1]) / 3) === value)
    );
  }

  /** Holds its first and last values outside its keys, of which it must have one. */
  at(time: number): number {
    const { times } = this, values = this.#values;
    let key = 0;
    for (let last = times.length - 1; key < last;) {
      const middle = (key + last + 1) >> 1;
      if (times[middle] <= time + SAME_TIME) key = middle;
      else last = middle - 1;
    }
    if (key === times.length - 1 || time <= times[key] + SAME_TIME) return values[key];
    const flags = this.#flagsOf(key), share = (time - times[key]) / (times[key + 1] - times[key]);
    if (flags & STEP) return values[flags & STEP_TO_NEXT ? key + 1 : key];
    return flags & CUBIC ? this.#cubic(key, share) : values[key] + (values[key + 1] - values[key]) * share;
  }

  #flagsOf(key: number): number {
    return this.#flags[this.#attributes[key]] ?? 0;
  }

  #cubic(key: number, share: number): number {
    const flags = this.#flagsOf(key), at = 8 * this.#attributes[key] + 4, span = this.times[key + 1] - this.times[key];
    const weight = (bit: number, stored = 0): number => flags & bit ? clamp(stored / WEIGHT_UNIT, 0, 1) : USUAL_WEIGHT;
    const out = weight(WEIGHTED_OUT, this.#weights[at]), into = weight(WEIGHTED_IN, this.#weights[at + 1]);
    let u = share;
    if (flags & (WEIGHTED_OUT | WEIGHTED_IN)) {
      u = 0.5;
      for (let step = 0.25; step > 1e-7; step /= 2) u += bezier(0, out, 1 - into, 1, u) < share ? step : -step;
    }
    const from = this.#values[key], to = this.#values[key + 1];
    const rise = span * out * this.#slope(key, key), fall = span * into * this.#slope(key + 1, key);
    return from + bezier(0, rise, to - from - fall, to - from, u);
  }

  /**
   * At one end of the span that starts at `start`, in units a second. The format has no specification: these are the
   * slopes that Autodesk's SDK plays.
   */
  #slope(key: number, start: number): number {
    const { times } = this, values = this.#values, isOut = key === start;
    const secant = (from: number, to: number): number => (values[to] - values[from]) / (times[to] - times[from]) || 0;
    const before = secant(key - 1, key), after = secant(key, key + 1), isEnd = key === 0 || key === times.length - 1;
    const own = this.#flagsOf(key), previous = this.#flagsOf(start), flags = own & CUBIC ? own : previous;
    // A TCB key has no room for the slope into the next.
    if (previous & TCB && !(own & TCB)) return own & CUBIC ? this.#slope(key, key) : own & STEP ? 0 : after;
    const stored = this.#data[4 * this.#attributes[start] + key - start] || 0;
    if (flags & USER) return stored;
    if (!(flags & (AUTO | TCB))) return 0;
    if (flags & TCB) {
      const [tension = 0, continuity = 0, bias = 0] = this.#data.subarray(4 * this.#attributes[key]);
      const corner = isOut ? continuity : -continuity;
      const sum = (1 + corner) * (1 + bias) * before + (1 - corner) * (1 - bias) * after;
      return (1 - tension) * sum / (isEnd ? 1 : 2);
    }
    if (flags & CLAMPED && !isEnd && before * after === 0) return 0;
    const chord = secant(key - 1, key + 1);
    if (flags & NO_OVERSHOOT) {
      const steepest = 3 * Math.min(Math.abs(before), Math.abs(after));
      return before * after > 0 ? clamp(chord, -steepest, steepest) : 0;
    }
    if (isEnd) return before + after;
    if (flags & CHORD && stored === 0) return chord;
    // What an automatic tangent stores is how far it leans to its own side's secant, in percent.
    return (before + after) / 2 + (isOut ? after - before : before - after) * stored / 200;
  }
}
