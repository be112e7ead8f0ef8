import type { Pose, PoseFrame, SceneEvent, SceneFields } from "./document.ts";

/** A pose as the pipeline hands it to encoders: a stretch of floats that is never written to again. */
export interface SolvedPose {
  readonly id: string;
  /** The rig's name, where it is not the default rig. */
  readonly rig: string | undefined;
  /** From `at`: the hips' x, y, z, one float of padding, then a quaternion for each of `bones` animated bones. */
  readonly values: Float32Array;
  readonly at: number;
  readonly bones: number;
  /** Only in scenes. Poses may share its members, so an encoder can cache by their identity. */
  readonly scene?: SceneFields;
  /** Only on request: the sensor's own skeleton, laid out as source-tap.ts says. */
  readonly source?: Float32Array;
}

export interface SolvedFrame {
  readonly time: number;
  readonly poses: readonly SolvedPose[];
  readonly events?: readonly SceneEvent[];
  readonly camera?: object;
}

/** Six decimals hold all that a float32 quaternion does, in half the characters. */
const tidy = (value: number): number => Math.round(value * 1e6) / 1e6 + 0;

function numbers(values: Float32Array, at: number, count: number): number[] {
  const list: number[] = [];
  for (let i = 0; i < count; i++) list.push(tidy(values[at + i]));
  return list;
}

const tidyAll = <List extends readonly number[]>(list: List): List => list.map(tidy) as unknown as List;

function mapValues<T>(record: Readonly<Record<string, T>>, change: (value: T) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

/** The fields as the pose document holds them. */
export function toSceneFields({ root, attachedTo, translations, values, parts }: SceneFields): SceneFields {
  return {
    ...(root && { root: { position: tidyAll(root.position), rotation: tidyAll(root.rotation) } }),
    ...(attachedTo && { attachedTo }),
    ...(translations && { translations: mapValues(translations, tidyAll) }),
    ...(values && { values: mapValues(values, tidy) }),
    ...(parts && { parts }),
  };
}

function toPose({ id, rig, values, at, bones, scene }: SolvedPose): Pose {
  const hips = numbers(values, at, 3), rotations = numbers(values, at + 4, 4 * bones);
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
