// Positions and rotations as one kind of curve, for closing a cycle and for bridging a gap.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { smoothstep } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";

/** `add(from, step(from, to))` is `to`. */
interface CurveSpace<Value> {
  step(from: Value, to: Value): Vec3;
  add(value: Value, step: Vec3): Value;
}

export const POSITIONS: CurveSpace<Vec3> = { step: (from, to) => vec3.sub(to, from), add: vec3.add };

/** Steps are about the parent's axes. */
export const ROTATIONS: CurveSpace<Quat> = {
  step: (from, to) => quat.toRotationVector(quat.multiply(to, quat.invert(from))),
  add: (value, step) => quat.multiply(quat.fromRotationVector(step), value),
};

/** Leaves 0 with a slope of 1, and is back there, level, after `width`. */
const kick = (elapsed: number, width: number): number => elapsed * Math.max(1 - elapsed / width, 0) ** 2;

/** Seconds either side of a seam over which the speeds are made to meet. */
const SEAM_SECONDS = 0.25;

/** Spreads the gap between a curve's ends evenly over its time, which changes its speed by the same everywhere. */
export function closeGap<Value>(space: CurveSpace<Value>, curve: readonly Value[], times: readonly number[]): Value[] {
  const gap = space.step(curve.at(-1)!, curve[0]), duration = times.at(-1)! - times[0];
  return curve.map((value, i) => space.add(value, vec3.scale(gap, (times[i] - times[0]) / duration - 0.5)));
}

/** Makes a closed curve arrive as fast as it leaves. Keys whose `freedom` is 0 stay where they are. */
export function matchSpeeds<Value>(
  space: CurveSpace<Value>,
  curve: readonly Value[],
  times: readonly number[],
  freedom?: readonly number[],
): Value[] {
  const last = curve.length - 1, start = times[0], end = times[last];
  const first = times[1] - start, final = end - times[last - 1];
  const width = Math.min(Math.max(SEAM_SECONDS, 3 * first, 3 * final), (end - start) / 2);
  const pull = (freedom?.[1] ?? 1) * kick(first, width) / first +
    (freedom?.[last - 1] ?? 1) * kick(final, width) / final;
  if (!(pull > 0)) return [...curve];
  const leaving = vec3.scale(space.step(curve[0], curve[1]), 1 / first);
  const arriving = vec3.scale(space.step(curve[last - 1], curve[last]), 1 / final);
  const change = vec3.scale(vec3.sub(arriving, leaving), 1 / Math.max(pull, 0.5));
  return curve.map((value, i) => {
    const size = (freedom?.[i] ?? 1) * (kick(times[i] - start, width) + kick(end - times[i], width));
    return size === 0 ? value : space.add(value, vec3.scale(change, size));
  });
}

/** A value for each of the two keys before a gap and the two after it. At either end the two may be the same key. */
export type Edges<Value> = readonly [Value, Value, Value, Value];

/**
 * A curve across a gap that meets both sides in value and in speed. A speed lasts for `coasting` seconds at most, and
 * the change is made between the two shares of the gap in `during`. Without either, it is the cubic Hermite spline.
 */
export function across<Value>(
  space: CurveSpace<Value>,
  [before, from, to, after]: Edges<Value>,
  times: Edges<number>,
  coasting = Infinity,
  during: readonly [number, number] = [0, 1],
): (time: number) => Value {
  const length = times[2] - times[1], width = Math.min(length, coasting), change = space.step(from, to);
  const leaving = vec3.scale(space.step(before, from), 1 / (times[1] - times[0] || Infinity));
  const arriving = vec3.scale(space.step(to, after), 1 / (times[3] - times[2] || Infinity));
  return (time) => {
    const eased = space.add(from, vec3.scale(change, smoothstep(...during, (time - times[1]) / length)));
    const out = vec3.scale(leaving, kick(time - times[1], width));
    return space.add(eased, vec3.sub(out, vec3.scale(arriving, kick(times[2] - time, width))));
  };
}
