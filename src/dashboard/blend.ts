// Poses between frames, so that a 30 Hz sensor looks smooth at any display's rate.
import { Quaternion } from "three";
import * as quat from "../math/quat.ts";
import { clamp } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Pose, PoseFrame, Root } from "../retarget/document.ts";
import type { SensedSkeleton, StageFrame } from "../stage/protocol.ts";

/** What there is to draw at one instant. */
export interface PoseSnapshot {
  readonly poses: readonly Pose[];
  readonly skeletons?: readonly SensedSkeleton[];
  readonly scene?: StageFrame["scene"];
}

const EMPTY_SNAPSHOT: PoseSnapshot = { poses: [] };

const lerp = (a: number, b: number, t: number): number => a + (b - a) * t;

/** Metres. A root that goes further between two frames has teleported, as when its route starts again. */
const TELEPORT_DISTANCE = 8;

function blendRoot(from: Root | undefined, to: Root | undefined, t: number): Root | undefined {
  if (!from || !to || vec3.distance(from.position, to.position) > TELEPORT_DISTANCE) return to;
  return { position: vec3.lerp(from.position, to.position, t), rotation: quat.slerp(from.rotation, to.rotation, t) };
}

function blendValues(from: Pose["values"], to: Pose["values"], t: number): Pose["values"] {
  if (!from && !to) return undefined;
  const names = Object.keys({ ...from, ...to });
  return Object.fromEntries(names.map((name) => [name, lerp(from?.[name] ?? 0, to?.[name] ?? 0, t)]));
}

/** The bones' lengths go with the hips' height, or the feet would leave the floor while a height changes. */
function blendOffsets(from: Pose["translations"], to: Pose["translations"], t: number): Pose["translations"] {
  if (!from || !to) return to;
  const blended = { ...to };
  for (const entry in to) if (from[entry]) blended[entry] = vec3.lerp(from[entry], to[entry], t);
  return blended;
}

function blendPose(from: Pose | undefined, to: Pose, t: number): Pose {
  if (!from || from.rig !== to.rig || from.rotations.length !== to.rotations.length) return to;
  const rotations = [...from.rotations];
  for (let at = 0; at < rotations.length; at += 4) {
    Quaternion.slerpFlat(rotations, at, rotations, at, to.rotations as number[], at, t);
  }
  return {
    ...to,
    hips: to.hips.map((value, i) => lerp(from.hips[i], value, t)),
    rotations,
    root: blendRoot(from.root, to.root, t),
    translations: blendOffsets(from.translations, to.translations, t),
    scales: blendOffsets(from.scales, to.scales, t),
    values: blendValues(from.values, to.values, t),
  };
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
function interpolateSnapshots(from: PoseSnapshot, to: PoseSnapshot, t: number): PoseSnapshot {
  if (t >= 1) return to;
  const earlier = new Map(from.poses.map((pose) => [pose.id, pose]));
  return {
    scene: to.scene,
    poses: to.poses.map((pose) => blendPose(earlier.get(pose.id), pose, t)),
    skeletons: to.skeletons?.map((next) => blendSkeleton(from.skeletons?.find(({ id }) => id === next.id), next, t)),
  };
}

/** The index of the last frame that is no later than `time`, or else of the first. */
export function frameAt(frames: readonly PoseFrame[], time: number): number {
  let low = 0, high = frames.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (frames[middle].time <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** A recording at `time` seconds. It holds its first and last frames. */
export function snapshotAt(frames: readonly PoseFrame[], time: number): PoseSnapshot {
  const at = frameAt(frames, time), before = frames[at], after = frames[at + 1];
  if (!after || time <= before.time) return before ?? EMPTY_SNAPSHOT;
  return interpolateSnapshots(before, after, (time - before.time) / (after.time - before.time));
}

/** A blend lasts a little longer than the usual gap between frames, so that a late frame causes no stop. */
const BLEND_PER_GAP = 1.25;
/** A longer gap is a pause, and says nothing about the rate. */
const MAX_GAP_MS = 250;
/** The same for a scene, which sends a large crowd less often. */
const MAX_SCENE_GAP_MS = 3000;

/** Seconds by which a scene's clock may gain on the page's between two frames. */
const MAX_CLOCK_GAIN = 0.5;

/** Whether a scene's clock went back, or further on than `seconds` account for: a loop or a seek. */
function isCut({ scene: from }: PoseSnapshot, { scene: to }: PoseSnapshot, seconds: number): boolean {
  if (!from || !to) return Boolean(from) !== Boolean(to);
  return to.time < from.time || to.time - from.time > seconds + MAX_CLOCK_GAIN;
}

/** Blends from the snapshot being drawn to the newest frame. It queues nothing, so it cannot fall behind. */
export class LiveBlend {
  #from = EMPTY_SNAPSHOT;
  #to = EMPTY_SNAPSHOT;
  #arrivedMs = -Infinity;
  #gapMs = 1000 / 30;

  push(snapshot: PoseSnapshot, nowMs: number): void {
    const gap = nowMs - this.#arrivedMs;
    this.#from = isCut(this.#to, snapshot, gap / 1000) ? snapshot : this.at(nowMs);
    this.#to = snapshot;
    if (gap < (snapshot.scene ? MAX_SCENE_GAP_MS : MAX_GAP_MS)) this.#gapMs = lerp(this.#gapMs, gap, 0.1);
    this.#arrivedMs = nowMs;
  }

  at(nowMs: number): PoseSnapshot {
    return interpolateSnapshots(
      this.#from,
      this.#to,
      clamp((nowMs - this.#arrivedMs) / (BLEND_PER_GAP * this.#gapMs + 1), 0, 1),
    );
  }

  clear(): void {
    this.#from = this.#to = EMPTY_SNAPSHOT;
  }
}
