// Motion on the neutral humanoid, so that any clip plays on any rig. Keys are evenly spaced: sampling is an index and
// a normalised lerp.
import { KEY_GROUPS, KEY_ROOT, QUATS_STRIDE } from "../../kernels/blend-layout.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { clamp } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { PoseChunk } from "../../pose/chunk.ts";
import { BODY_BONES, BONE_PARENTS, HUMAN_BONES, type HumanBone, type Side } from "../../pose/humanoid.ts";

/** Floats in a key, as kernels/blend-layout.ts lays it out. */
export const keyStride = (boneCount: number): number => KEY_GROUPS + Math.ceil(boneCount / 4) * QUATS_STRIDE;
/** Where in a key a bone's x is. Its y, z and w follow, each four floats on. */
export const rotationAt = (bone: number): number => KEY_GROUPS + (bone >> 2) * QUATS_STRIDE + (bone & 3);
export const boneCountOf = (keyedBones: Uint8Array): number =>
  keyedBones.includes(1, BODY_BONES.length) ? HUMAN_BONES.length : BODY_BONES.length;

export function readRotation(keys: Float32Array, key: number, bone: number): Quat {
  const at = key + rotationAt(bone);
  return [keys[at], keys[at + 4], keys[at + 8], keys[at + 12]];
}

/** Of q and −q, it writes the one that is nearer to the key before, if there is one. */
export function writeRotation(keys: Float32Array, key: number, stride: number, bone: number, q: Quat): void {
  const sign = quat.dot(q, key >= stride ? readRotation(keys, key - stride, bone) : quat.IDENTITY) < 0 ? -1 : 1;
  for (let c = 0; c < 4; c++) keys[key + rotationAt(bone) + 4 * c] = sign * q[c];
}

/** Where the root (midway between the hip joints) is in the T-pose: one leg above the ankles. */
export const STANDING_ROOT: Vec3 = [0, 1, 0];

export const MAX_CLIP_SECONDS = 1200;
/** In one clip, and in all the clips of one file. */
export const MAX_KEYS = 150_000;
export const MAX_VALUES = 128;

/** Where a clip's hand is to meet, palm to palm, that of a partner who plays the same clip. Times are seconds. */
interface Meeting {
  readonly hand: Side;
  readonly time: number;
  /** Over these spans the hand takes aim at its partner's, and gives that up. */
  readonly reach: readonly [from: number, to: number];
  readonly release: readonly [from: number, to: number];
  /** Metres between the two mannequins that it was made for. */
  readonly distance: number;
}

export interface Clip {
  readonly name: string;
  /** Seconds. A clip of one key lasts 0 s. */
  readonly duration: number;
  /** At least 1. The first key is at 0 s and the last at `duration`; a seamless loop's last key repeats its first. */
  readonly keyCount: number;
  /** The first 22 of `HUMAN_BONES`, or all 52 if a finger is keyed. */
  readonly boneCount: number;
  /**
   * `keyCount` × `keyStride(boneCount)` floats. The root is an offset from `STANDING_ROOT` in neutral space, in legs.
   * Rotations are local to `BONE_PARENTS`, the identity in the T-pose, and on the same side as the key before, so
   * neighbours need no sign test. What is not keyed holds the source's rest pose.
   */
  readonly keys: Float32Array;
  /** 1 or 0 for each of the 52 `HUMAN_BONES`. A track leaves a bone that is not keyed to the tracks below it. */
  readonly keyedBones: Uint8Array;
  readonly keysRoot: boolean;
  /** Named values, such as VRM expressions: `keyCount` floats each. */
  readonly values: ReadonlyMap<string, Float32Array>;
  /** For locomotion in place: the ground speed, in legs a second, at which its planted feet stand still. */
  readonly speed?: number;
  readonly meeting?: Meeting;
  /**
   * For height correction: a float for each of the 22 body bones. At alpha α a bone is 1 + α × this as long, which
   * scales the offsets of the bones that hang from it. It does not change over time.
   */
  readonly proportions?: Float32Array;
  /**
   * For a recording: the poses that its keys were made from. Their contacts are sensed, so the keys have none, nor any
   * fingers: a scene plants the poses on each rig and makes keys of those.
   */
  readonly capture?: PoseChunk;
}

/** One moment of a clip, for set-up code. What is absent is not keyed. */
export interface ClipPose {
  readonly root?: Vec3;
  readonly rotations: Readonly<Partial<Record<HumanBone, Quat>>>;
  readonly values?: ReadonlyMap<string, number>;
}

/** The short way from `a` to `b`, as the kernels go. */
export function nlerp(a: Quat, b: Quat, t: number): Quat {
  const s = 1 - t, u = quat.dot(a, b) < 0 ? -t : t;
  return quat.normalize([a[0] * s + b[0] * u, a[1] * s + b[1] * u, a[2] * s + b[2] * u, a[3] * s + b[3] * u]);
}

/** The clip at `time` seconds. It holds its first and last keys beyond its ends. */
export function sampleClip(clip: Clip, time: number): ClipPose {
  const { keys, keyCount, duration } = clip, stride = keyStride(clip.boneCount);
  const place = duration > 0 ? clamp(time / duration, 0, 1) * (keyCount - 1) : 0;
  const key = Math.floor(place), next = Math.min(key + 1, keyCount - 1), t = place - key;
  const rotations: Partial<Record<HumanBone, Quat>> = {};
  HUMAN_BONES.forEach((bone, i) => {
    if (!clip.keyedBones[i]) return;
    rotations[bone] = nlerp(readRotation(keys, key * stride, i), readRotation(keys, next * stride, i), t);
  });
  const root = vec3.lerp(vec3.read(keys, key * stride + KEY_ROOT), vec3.read(keys, next * stride + KEY_ROOT), t);
  const values = new Map([...clip.values].map(([name, row]) => [name, row[key] + (row[next] - row[key]) * t]));
  return { ...clip.keysRoot ? { root } : {}, rotations, values };
}

/** Every bone's rotation in neutral space. A bone that is not keyed turns with its parent. */
export function worldRotations({ rotations }: ClipPose): Record<HumanBone, Quat> {
  const world = {} as Record<HumanBone, Quat>;
  for (const bone of HUMAN_BONES) {
    const parent = BONE_PARENTS[bone];
    world[bone] = quat.multiply(parent ? world[parent] : quat.IDENTITY, rotations[bone] ?? quat.IDENTITY);
  }
  return world;
}

/** The reverse, for any set of bones: each becomes local to the nearest bone above it that is in the set. */
export function localRotations(world: ClipPose["rotations"]): Partial<Record<HumanBone, Quat>> {
  const local: Partial<Record<HumanBone, Quat>> = {};
  for (const bone of HUMAN_BONES) {
    const rotation = world[bone];
    if (!rotation) continue;
    let parent = BONE_PARENTS[bone];
    while (parent && !world[parent]) parent = BONE_PARENTS[parent];
    local[bone] = parent ? quat.multiply(quat.invert(world[parent]!), rotation) : rotation;
  }
  return local;
}
