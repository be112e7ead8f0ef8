// Poses between frames, so that a 30 Hz sensor looks smooth at any display's rate.
import { clamp } from "../math/scalar.ts";
import * as quat from "../math/quat.ts";
import type { Pose, PoseFrame } from "../retarget/document.ts";
import type { SensedSkeleton } from "../stage/protocol.ts";

/** What there is to draw at one instant. */
export interface Moment {
  readonly poses: readonly Pose[];
  readonly skeletons?: readonly SensedSkeleton[];
}

export const NOBODY: Moment = { poses: [] };

const lerp = (a: number, b: number, t: number): number => a + (b - a) * t;

function blendPose(from: Pose | undefined, to: Pose, t: number): Pose {
  if (!from || from.rig !== to.rig || from.rotations.length !== to.rotations.length) return to;
  const rotations: number[] = [];
  for (let at = 0; at < to.rotations.length; at += 4) {
    rotations.push(...quat.slerp(quat.read(from.rotations, at), quat.read(to.rotations, at), t));
  }
  return { ...to, hips: to.hips.map((value, i) => lerp(from.hips[i], value, t)), rotations };
}

function blendSkeleton(from: SensedSkeleton | undefined, to: SensedSkeleton, t: number): SensedSkeleton {
  if (!from) return to;
  // Every fourth number is a confidence, which has no values in between. A joint with none had no place to come from.
  const joints = to.joints.map((value, i) =>
    i % 4 === 3 || from.joints[i | 3] === 0 ? value : lerp(from.joints[i], value, t)
  );
  return { id: to.id, joints };
}

/** Matches people by id. Those in `to` are the ones present. */
export function blend(from: Moment, to: Moment, t: number): Moment {
  if (t >= 1) return to;
  return {
    poses: to.poses.map((pose) => blendPose(from.poses.find(({ id }) => id === pose.id), pose, t)),
    skeletons: to.skeletons?.map((next) => blendSkeleton(from.skeletons?.find(({ id }) => id === next.id), next, t)),
  };
}

/** A recording at `time` seconds. It holds its first and last frames. */
export function momentAt(frames: readonly PoseFrame[], time: number): Moment {
  let low = 0, high = frames.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (frames[middle].time <= time) low = middle;
    else high = middle - 1;
  }
  const before = frames[low], after = frames[low + 1];
  if (!after || time <= before.time) return before ?? NOBODY;
  return blend(before, after, (time - before.time) / (after.time - before.time));
}

/** A glide lasts a little longer than the usual gap between frames, so that a late frame causes no stop. */
const GLIDE_PER_GAP = 1.25;
/** A longer gap is a pause, and says nothing about the rate. */
const LONGEST_GAP_MS = 250;

/** Glides from whatever is on show to the newest frame. It queues nothing, so it cannot fall behind. */
export class LiveBlend {
  #from = NOBODY;
  #to = NOBODY;
  #arrivedMs = -Infinity;
  #gapMs = 1000 / 30;

  push(moment: Moment, nowMs: number): void {
    this.#from = this.at(nowMs);
    this.#to = moment;
    const gap = nowMs - this.#arrivedMs;
    if (gap < LONGEST_GAP_MS) this.#gapMs = lerp(this.#gapMs, gap, 0.1);
    this.#arrivedMs = nowMs;
  }

  at(nowMs: number): Moment {
    return blend(this.#from, this.#to, clamp((nowMs - this.#arrivedMs) / (GLIDE_PER_GAP * this.#gapMs + 1), 0, 1));
  }

  clear(): void {
    this.#from = this.#to = NOBODY;
  }
}
