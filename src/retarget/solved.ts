import { FITTED_ROTATIONS } from "../kernels/layout.ts";
import { rounded } from "../math/scalar.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { Normalization } from "../rig/normalized.ts";
import type { Stretch } from "../rig/proportions.ts";
import type { Pose, PoseFrame, SceneEvent, SceneFields } from "./document.ts";

/** What a writer may ask to have with each pose. */
export interface PoseExtras {
  readonly withSource?: boolean;
  readonly normalization?: Normalization;
  readonly withNeutral?: boolean;
}

/** A pose as the pipeline hands it to encoders: a stretch of floats that is never written to again. */
export interface SolvedPose {
  readonly id: string;
  /** The rig's name, where it is not the default rig. */
  readonly rig: string | undefined;
  /** From `at`: the hips' x, y, z, one float of padding, then a quaternion for each of `bones` animated nodes. */
  readonly values: Float32Array;
  readonly at: number;
  readonly bones: number;
  /** Only on request: the pose on a normalized skeleton, in glTF's space, laid out as `values` and from the same `at`. */
  readonly normalized?: Float32Array;
  /** In scenes, and for a rig that needs translations. Poses may share its members. */
  readonly scene?: SceneFields;
  /** Only under height correction: what its translations do to the bones' lengths. */
  readonly stretch?: Stretch;
  /** Only on request: the sensor's own skeleton, laid out as source-tap.ts says. */
  readonly source?: Float32Array;
  /** Only on request: the adapted pose that it was fitted from, laid out as neutral.ts says. */
  readonly neutral?: Float32Array;
}

export interface SolvedFrame {
  readonly time: number;
  readonly poses: readonly SolvedPose[];
  readonly events?: readonly SceneEvent[];
  readonly camera?: object;
}

/** Six decimals hold all that a float32 quaternion does, in half the characters. */
export const tidy = (value: number): number => rounded(value, 1e6);

function numbers(values: Float32Array, at: number, count: number): number[] {
  const list: number[] = [];
  for (let i = 0; i < count; i++) list.push(tidy(values[at + i]));
  return list;
}

/** The hips are in their parent node's units, which may be huge. A small translation gets more decimals. */
export function hipsOf({ values, at }: SolvedPose): number[] {
  const largest = Math.max(Math.abs(values[at]), Math.abs(values[at + 1]), Math.abs(values[at + 2]));
  const scale = largest >= 0.1 ? 1e6 : largest >= 1e-4 ? 1e9 : 1e12;
  return [0, 1, 2].map((axis) => rounded(values[at + axis], scale));
}

const tidyAll = <List extends readonly number[]>(list: List): List => list.map(tidy) as unknown as List;

/** Like the hips, other nodes may have a parent whose units are huge. */
function tidyTranslation(translation: Vec3): Vec3 {
  const x = translation[0], y = translation[1], z = translation[2];
  const largest = Math.max(Math.abs(x), Math.abs(y), Math.abs(z));
  const scale = largest >= 0.005 ? 1e6 : largest >= 5e-6 ? 1e9 : 1e12;
  return [rounded(x, scale), rounded(y, scale), rounded(z, scale)];
}

function mapValues<T>(record: Readonly<Record<string, T>>, change: (value: T) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

/** The fields as the pose document holds them. */
export function toSceneFields({ root, attachedTo, translations, scales, values, parts }: SceneFields): SceneFields {
  return {
    ...(root && { root: { position: tidyAll(root.position), rotation: tidyAll(root.rotation) } }),
    ...(attachedTo && { attachedTo }),
    ...(translations && { translations: mapValues(translations, tidyTranslation) }),
    ...(scales && { scales: mapValues(scales, tidyAll) }),
    ...(values && { values: mapValues(values, tidy) }),
    ...(parts && { parts }),
  };
}

function toPose(solved: SolvedPose): Pose {
  const { id, rig, values, at, bones, scene } = solved;
  const hips = hipsOf(solved), rotations = numbers(values, at + FITTED_ROTATIONS, 4 * bones);
  const pose = rig === undefined ? { id, hips, rotations } : { id, rig, hips, rotations };
  return scene ? Object.assign(pose, toSceneFields(scene)) : pose;
}

/** The frame as the pose document holds it. */
export function toPoseFrame({ time, poses, events, camera }: SolvedFrame): PoseFrame {
  return {
    time: tidy(time),
    poses: poses.map(toPose),
    ...(events?.length ? { events: events.map((event) => ({ ...event, time: tidy(event.time) })) } : undefined),
    ...(camera && { camera }),
  };
}
