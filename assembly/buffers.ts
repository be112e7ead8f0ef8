// The kernels' buffers, at fixed addresses. src/kernels/kernels.ts says what they hold.
import { CORRECTIONS_LENGTH, SHAPE_LENGTH } from "../src/kernels/arms-layout";
import { FINGERS_STRIDE, HANDS_LENGTH } from "../src/kernels/blend-layout";
import { BODY_STRIDE } from "../src/kernels/body-layout";
import { LOCK_LENGTH, STANCE_LENGTH } from "../src/kernels/feet-layout";
import * as L from "../src/kernels/layout";
import { address } from "./lanes";

export const bodies = memory.data(4 * L.BLOCK_ROWS * BODY_STRIDE, 16);
export const transforms = memory.data(4 * L.BLOCK_ROWS * L.TRANSFORM_STRIDE, 16);
export const samples = memory.data(4 * L.WINDOW_ROWS * L.SAMPLE_STRIDE, 16);
export const smoothed = memory.data(4 * L.WINDOW_ROWS * L.SAMPLE_STRIDE, 16);
export const poses = memory.data(4 * L.WINDOW_ROWS * L.POSE_STRIDE, 16);
export const fitted = memory.data(4 * L.WINDOW_ROWS * L.MAX_FITTED_STRIDE, 16);
export const state = memory.data(4 * L.STATE_LENGTH, 16);
export const goals = memory.data(4 * L.BLOCK_ROWS * L.GOAL_STRIDE, 16);
export const fingers = memory.data(4 * L.BLOCK_ROWS * FINGERS_STRIDE, 16);
export const stance = memory.data(4 * STANCE_LENGTH, 16);
export const locks = memory.data(4 * LOCK_LENGTH, 16);
export const proportions = memory.data(4 * L.SIZE_LENGTH, 16);
export const reference = memory.data(4 * L.SIZE_LENGTH, 16);
export const corrections = memory.data(4 * CORRECTIONS_LENGTH, 16);
export const shape = memory.data(4 * SHAPE_LENGTH, 16);
export const referenceShape = memory.data(4 * SHAPE_LENGTH, 16);
export const plan = memory.data(4 * L.PLAN_LENGTH, 16);
export const hands = memory.data(4 * HANDS_LENGTH, 16);
export const segments = memory.data(4 * L.GROUP_COUNT * L.SEGMENT_STRIDE, 16);
export const sensor = memory.data(4 * L.BONE_COUNT * L.SENSOR_STRIDE, 16);

/** Takes what a lane without a bone would store. */
export const NOWHERE = memory.data(16, 16);

export function poseAt(row: i32): usize {
  return address(poses, row * L.POSE_STRIDE);
}

/** `rows` is `samples` or `smoothed`. */
export function sampleAt(rows: usize, row: i32): usize {
  return address(rows, row * L.SAMPLE_STRIDE);
}

export function groupAt(sample: usize, group: i32): usize {
  return address(sample, L.SAMPLE_GROUPS + group * L.GROUP_STRIDE);
}

export function boneAt(pose: usize, bone: i32): usize {
  return address(pose, L.POSE_ROTATIONS + 4 * bone);
}

export function entryOf(group: i32): usize {
  return address(segments, group * L.SEGMENT_STRIDE);
}

/** Copies the clock and the curls, with which every kind of row starts. */
export function copyHead(from: usize, to: usize): void {
  v128.store(to, v128.load(from));
  v128.store(to, v128.load(from, 16), 16);
}

export function isFresh(row: usize): bool {
  return load<f32>(address(row, L.ROW_CLOCK + 1)) > 0;
}

/** The sensor does not see toes. */
export function toesFollowFeet(pose: usize): void {
  copyHead(boneAt(pose, L.TOES_BONE - 2), boneAt(pose, L.TOES_BONE));
}
