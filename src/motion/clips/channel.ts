// One property's keys at any times, with glTF's three ways between them. Items play these as they are; humanoid clips
// are resampled from them.
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { RigNode } from "../../rig/rig.ts";

export interface Keys {
  /** Seconds, never decreasing. At least one. */
  readonly times: ArrayLike<number>;
  /** Floats in one value. A value of 4 is a quaternion. */
  readonly size: number;
  /** A value per key; for `CUBICSPLINE` three: the tangent in, the value and the tangent out. */
  readonly values: ArrayLike<number>;
  readonly interpolation: "LINEAR" | "STEP" | "CUBICSPLINE";
  /** For `LINEAR`: per key, how progress runs from it to the next. */
  readonly eases?: readonly ((progress: number) => number)[];
}

export type NodePath = "translation" | "rotation" | "scale";

/** Keys that take the place of one property of a node. */
export interface Channel extends Keys {
  /** An index into the rig's nodes. */
  readonly node: number;
  readonly path: NodePath;
}

/** The last key at or before `time`, or the first key. */
function keyAt(times: ArrayLike<number>, time: number): number {
  let low = 0, high = times.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The value at `time`. The first and last keys hold beyond the ends. */
export function sampleKeys({ times, size, values, interpolation, eases }: Keys, time: number): readonly number[] {
  const cubic = interpolation === "CUBICSPLINE", key = keyAt(times, time);
  const read = (entry: number): number[] => {
    const value: number[] = [];
    for (let i = 0; i < size; i++) value.push(values[entry * size + i]);
    return value;
  };
  const unit = (value: number[]): readonly number[] => size === 4 ? quat.normalize(quat.read(value)) : value;
  const from = unit(read(cubic ? 3 * key + 1 : key));
  if (interpolation === "STEP" || key === times.length - 1 || time <= times[key]) return from;

  const span = times[key + 1] - times[key], t = (time - times[key]) / span;
  if (cubic) {
    const [start, leaving, arriving, end] = [1, 2, 3, 4].map((entry) => read(3 * key + entry)), s = 1 - t;
    return unit(
      start.map((value, i) =>
        s * s * ((1 + 2 * t) * value + t * span * leaving[i]) + t * t * ((1 + 2 * s) * end[i] - s * span * arriving[i])
      ),
    );
  }
  const to = unit(read(key + 1)), progress = eases ? eases[key](t) : t;
  if (size === 4) return quat.slerp(quat.read(from), quat.read(to), progress);
  return from.map((value, i) => value + (to[i] - value) * progress);
}

export const lastTime = (all: readonly Keys[]): number =>
  all.reduce((latest, { times }) => Math.max(latest, times[times.length - 1]), 0);

/** Every time at which any of them has a key. */
export function timesOf(all: readonly Keys[]): number[] {
  const found = new Set<number>();
  for (const times of new Set(all.map((keys) => keys.times))) {
    for (let i = 0; i < times.length; i++) found.add(times[i]);
  }
  return [...found];
}

/** Named values at `time`, from keys of size 1. */
export const sampleValues = (values: ReadonlyMap<string, Keys>, time: number): Map<string, number> =>
  new Map([...values].map(([name, keys]) => [name, sampleKeys(keys, time)[0]]));

/** The nodes at `time`. What no channel keys stays as it is in `nodes`. */
export function poseNodes(nodes: readonly RigNode[], channels: readonly Channel[], time: number): RigNode[] {
  const posed = nodes.map((node) => ({ ...node }));
  for (const channel of channels) {
    const value = sampleKeys(channel, time), node = posed[channel.node];
    if (channel.path === "rotation") node.rotation = quat.read(value);
    else node[channel.path] = vec3.read(value);
  }
  return posed;
}
