import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";

const { BONE_COUNT, POSE_CONTACTS, POSE_ROOT, POSE_ROTATIONS, POSE_STRIDE, ROW_CURLS } = L;

/** Swaps left and right among four floats that alternate between them. */
function swapSides(poses: Float32Array, at: number): void {
  const first = poses[at], third = poses[at + 2];
  poses[at] = poses[at + 1];
  poses[at + 1] = first;
  poses[at + 2] = poses[at + 3];
  poses[at + 3] = third;
}

/** Reflects the rotation of a bone that has no side. */
function reflectMidline(poses: Float32Array, at: number): void {
  poses[at + 1] = -poses[at + 1];
  poses[at + 2] = -poses[at + 2];
}

/** Reflects the rotations of a left bone and the right one after it, and swaps them. */
function reflectPair(poses: Float32Array, at: number): void {
  const x = poses[at], y = poses[at + 1], z = poses[at + 2], w = poses[at + 3];
  poses[at] = poses[at + 4];
  poses[at + 1] = -poses[at + 5];
  poses[at + 2] = -poses[at + 6];
  poses[at + 3] = poses[at + 7];
  poses[at + 4] = x;
  poses[at + 5] = -y;
  poses[at + 6] = -z;
  poses[at + 7] = w;
}

/** Reflects poses in the plane x = 0 of neutral space: travel and rotations reverse, and left and right swap. */
export function mirror({ poses }: Buffers, first: number, count: number): void {
  for (let row = first; row < first + count; row++) {
    const pose = row * POSE_STRIDE, rotations = pose + POSE_ROTATIONS;
    poses[pose + POSE_ROOT] = -poses[pose + POSE_ROOT];
    swapSides(poses, pose + ROW_CURLS);
    swapSides(poses, pose + POSE_CONTACTS);
    // The trunk, the collarbones, the neck and head, then the limbs.
    for (let bone = 0; bone < 4; bone++) reflectMidline(poses, rotations + 4 * bone);
    reflectPair(poses, rotations + 4 * 4);
    for (let bone = 6; bone < 8; bone++) reflectMidline(poses, rotations + 4 * bone);
    for (let bone = 8; bone < BONE_COUNT; bone += 2) reflectPair(poses, rotations + 4 * bone);
  }
}
