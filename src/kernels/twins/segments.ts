// What the solvers share: reading a sample's segments, and swinging bones along them.
import * as L from "../layout.ts";
import * as T from "../tuning.ts";
import { Quat, Vec } from "./registers.ts";

const pointing = new Vec(), wanted = new Vec(), swing = new Quat();

export const segmentAt = (sample: number, group: number, lane: number): number =>
  sample + L.SAMPLE_GROUPS + group * L.GROUP_STRIDE + lane;

export const boneAt = (pose: number, group: number, lane: number): number =>
  pose + L.POSE_ROTATIONS + 16 * group + 4 * lane;

/** Makes a sensed direction unit. As far as it has been given up for lost, `atEase` takes its place. */
export function complete(direction: Vec, atEase: Vec): Vec {
  return direction.addScaled(atEase, Math.max(1 - direction.length() / T.FULL_PRESENCE, 0)).normalize();
}

/** Swings `turn` the short way until its bone lies along the segment at `at`, or until the table's limit. */
export function swingAlong(
  turn: Quat,
  rows: Float32Array,
  at: number,
  segments: Float32Array,
  entry: number,
  limited: boolean,
): Quat {
  pointing.load(segments, entry + L.SEGMENT_REST).rotate(turn);
  swing.fromTo(pointing, complete(wanted.load(rows, at), pointing));
  if (limited) swing.limit(segments[entry + L.SEGMENT_LIMIT]);
  return turn.multiply(swing, turn);
}

/** Gives a pose its sample's clock, curls and root, and no contacts. */
export function startPose(rows: Float32Array, sample: number, poses: Float32Array, pose: number): void {
  for (let i = 0; i < L.POSE_ROOT; i++) poses[pose + i] = rows[sample + i];
  for (let i = 0; i < 4; i++) {
    poses[pose + L.POSE_ROOT + i] = i < 3 ? rows[segmentAt(sample, L.POINTS, 0) + 4 * i] : 0;
    poses[pose + L.POSE_CONTACTS + i] = 0;
  }
}
