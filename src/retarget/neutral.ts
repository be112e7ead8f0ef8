// An adapted pose outside the kernels: its row, and then a local quaternion for each finger bone.
import { FINGERS_STRIDE, FIRST_FINGER_GROUP, QUATS_STRIDE } from "../kernels/blend-layout.ts";
import type { Buffers } from "../kernels/kernels.ts";
import { BONE_COUNT, POSE_ROTATIONS, POSE_STRIDE, ROW_CURLS } from "../kernels/layout.ts";
import type { PoseRows } from "../pose/chunk.ts";
import { HUMAN_BONES, type HumanBone } from "../pose/humanoid.ts";
import type { FingerRange } from "../rig/fingers.ts";

const AT_REST = new Float32Array(POSE_ROTATIONS + 4 * HUMAN_BONES.length).map((_, i) => +(i % 4 === 3));
const INDICES = new Map<HumanBone, number>(HUMAN_BONES.map((bone, i) => [bone, i]));

/** Where a finger bone's x is in the kernels' buffer. Its y, z and w follow, each four floats on. */
const fingerAt = (row: number, bone: number): number =>
  row * FINGERS_STRIDE + ((bone >> 2) - FIRST_FINGER_GROUP) * QUATS_STRIDE + (bone & 3);

/** Copies of poses that have just been fitted to a rig with these `fingers`. */
export function copyNeutral(poses: PoseRows, buffers: Buffers, fingers: readonly FingerRange[]): Float32Array[] {
  const { length } = AT_REST, slab = new Float32Array(poses.count * length);
  return Array.from({ length: poses.count }, (_, i) => {
    const neutral = slab.subarray(i * length, (i + 1) * length), row = poses.first + i;
    neutral.set(AT_REST);
    neutral.set(poses.rows.subarray(row * POSE_STRIDE, (row + 1) * POSE_STRIDE));
    for (const { bone, curl, open, closed } of fingers) {
      const index = INDICES.get(bone)!, at = POSE_ROTATIONS + 4 * index, share = neutral[ROW_CURLS + curl];
      let size = 0;
      for (let c = 0; c < 4; c++) {
        const part = poses.fingers === "curls"
          ? open[c] + (closed[c] - open[c]) * share
          : buffers.fingers[fingerAt(row, index) + 4 * c];
        size += (neutral[at + c] = part) ** 2;
      }
      for (let c = 0; c < 4; c++) neutral[at + c] /= Math.sqrt(size);
    }
    return neutral;
  });
}

export function loadNeutral(neutral: Float32Array, { poses, fingers }: Buffers, row: number): void {
  poses.set(neutral.subarray(0, POSE_STRIDE), row * POSE_STRIDE);
  for (let bone = BONE_COUNT; bone < HUMAN_BONES.length; bone++) {
    for (let c = 0; c < 4; c++) fingers[fingerAt(row, bone) + 4 * c] = neutral[POSE_ROTATIONS + 4 * bone + c];
  }
}
