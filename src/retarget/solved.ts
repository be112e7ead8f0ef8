import type { Pose, PoseFrame } from "./document.ts";

/** A pose as the pipeline hands it to encoders: a stretch of floats that is never written to again. */
export interface SolvedPose {
  readonly id: string;
  /** The rig's name, where it is not the default rig. */
  readonly rig: string | undefined;
  /** From `at`: the hips' x, y, z, one float of padding, then a quaternion for each of `bones` animated bones. */
  readonly values: Float32Array;
  readonly at: number;
  readonly bones: number;
}

export interface SolvedFrame {
  readonly time: number;
  readonly poses: readonly SolvedPose[];
}

/** Six decimals hold all that a float32 quaternion does, in half the characters. */
const tidy = (value: number): number => Math.round(value * 1e6) / 1e6 + 0;

function numbers(values: Float32Array, at: number, count: number): number[] {
  const list: number[] = [];
  for (let i = 0; i < count; i++) list.push(tidy(values[at + i]));
  return list;
}

function toPose({ id, rig, values, at, bones }: SolvedPose): Pose {
  const hips = numbers(values, at, 3), rotations = numbers(values, at + 4, 4 * bones);
  return rig === undefined ? { id, hips, rotations } : { id, rig, hips, rotations };
}

/** The frame as the pose document holds it. */
export function toPoseFrame(frame: SolvedFrame): PoseFrame {
  return { time: tidy(frame.time), poses: frame.poses.map(toPose) };
}
