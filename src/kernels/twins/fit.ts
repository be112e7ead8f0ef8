// Poses to a skeleton's local transforms. A bone's local rotation is linear in its rotation against its humanoid
// parent, so each has one 4 × 4 matrix, which holds the skeleton's rest pose, bone axes and space.
import * as B from "../blend-layout.ts";
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";

const { FITTED_ROTATIONS, PLAN_BONES, PLAN_BONE_STRIDE, PLAN_COUNTS, PLAN_FINGERS, PLAN_FINGER_STRIDE } = L;
const { PLAN_HIPS, POSE_ROOT, POSE_ROTATIONS, POSE_STRIDE, ROW_CURLS, SIZE_PELVIS, SIZE_SCALE } = L;
const { FINGERS_STRIDE, FINGER_GROUPS, HAND_MATRIX, HAND_SLOTS, HAND_STRIDE, QUATS_STRIDE } = B;

const fittedStride = (plan: Float32Array): number =>
  FITTED_ROTATIONS + 4 * ((plan[PLAN_COUNTS] + plan[PLAN_COUNTS + 1]) | 0);

/** The root is between the hip joints, so an `adapted` pelvis tilts about them, wherever the rig has its hips bone. */
function fitHips({ poses, plan, proportions, fitted }: Buffers, pose: number, out: number, adapted: boolean): void {
  let px = poses[pose + POSE_ROOT], py = poses[pose + POSE_ROOT + 1], pz = poses[pose + POSE_ROOT + 2];
  if (adapted) {
    for (let bone = 0; bone < 4; bone++) {
      const at = SIZE_PELVIS + bone, vx = proportions[at], vy = proportions[at + 4], vz = proportions[at + 8];
      if (vx === 0 && vy === 0 && vz === 0) continue;
      const q = pose + POSE_ROTATIONS + 4 * bone, x = poses[q], y = poses[q + 1], z = poses[q + 2], w = poses[q + 3];
      const tx = 2 * (y * vz - z * vy), ty = 2 * (z * vx - x * vz), tz = 2 * (x * vy - y * vx);
      px -= vx + w * tx + y * tz - z * ty;
      py -= vy + w * ty + z * tx - x * tz;
      pz -= vz + w * tz + x * ty - y * tx;
    }
    const scale = proportions[SIZE_SCALE];
    px *= scale, py = py * scale - plan[PLAN_COUNTS + 2], pz *= scale;
  }
  for (let i = 0, m = PLAN_HIPS; i < 4; i++, m++) {
    fitted[out + i] = plan[m] * px + plan[m + 4] * py + plan[m + 8] * pz + plan[m + 12];
  }
}

export function fit(buffers: Buffers, first: number, count: number, adapted: boolean): void {
  const { poses, plan, fitted } = buffers, stride = fittedStride(plan);
  const bones = plan[PLAN_COUNTS] | 0, fingers = plan[PLAN_COUNTS + 1] | 0;

  for (let row = 0; row < count; row++) {
    const pose = (first + row) * POSE_STRIDE, rotations = pose + POSE_ROTATIONS;
    const slots = row * stride + FITTED_ROTATIONS;
    fitHips(buffers, pose, row * stride, adapted);

    for (let bone = 0; bone < bones; bone++) {
      const entry = PLAN_BONES + bone * PLAN_BONE_STRIDE, parent = plan[entry + 2] | 0;
      const at = rotations + 4 * (plan[entry + 1] | 0);
      let x = poses[at], y = poses[at + 1], z = poses[at + 2], w = poses[at + 3];
      if (parent >= 0) {
        // parent⁻¹ · bone.
        const above = rotations + 4 * parent, bx = x, by = y, bz = z;
        const ax = poses[above], ay = poses[above + 1], az = poses[above + 2], aw = poses[above + 3];
        x = aw * bx - ax * w - ay * bz + az * by;
        y = aw * by - ay * w - az * bx + ax * bz;
        z = aw * bz - az * w - ax * by + ay * bx;
        w = aw * w + ax * bx + ay * by + az * bz;
      }
      // No joint turns half-way round, so this keeps each bone's sign steady from frame to frame.
      const sign = w < 0 ? -1 : 1, out = slots + 4 * (plan[entry] | 0), m = entry + 4;
      fitted[out] = sign * (plan[m] * x + plan[m + 4] * y + plan[m + 8] * z + plan[m + 12] * w);
      fitted[out + 1] = sign * (plan[m + 1] * x + plan[m + 5] * y + plan[m + 9] * z + plan[m + 13] * w);
      fitted[out + 2] = sign * (plan[m + 2] * x + plan[m + 6] * y + plan[m + 10] * z + plan[m + 14] * w);
      fitted[out + 3] = sign * (plan[m + 3] * x + plan[m + 7] * y + plan[m + 11] * z + plan[m + 15] * w);
    }

    for (let finger = 0; finger < fingers; finger++) {
      const entry = PLAN_FINGERS + finger * PLAN_FINGER_STRIDE, open = entry + 4, closed = entry + 8;
      const curl = poses[pose + ROW_CURLS + (plan[entry + 1] | 0)], out = slots + 4 * (plan[entry] | 0);
      const x = plan[open] + (plan[closed] - plan[open]) * curl;
      const y = plan[open + 1] + (plan[closed + 1] - plan[open + 1]) * curl;
      const z = plan[open + 2] + (plan[closed + 2] - plan[open + 2]) * curl;
      const w = plan[open + 3] + (plan[closed + 3] - plan[open + 3]) * curl;
      const k = 1 / Math.sqrt(x * x + y * y + z * z + w * w);
      fitted[out] = x * k;
      fitted[out + 1] = y * k;
      fitted[out + 2] = z * k;
      fitted[out + 3] = w * k;
    }
  }
}

export function fitFingers({ fingers, hands, plan, fitted }: Buffers, first: number, count: number): void {
  const stride = fittedStride(plan);
  for (let row = 0; row < count; row++) {
    for (let i = 0; i < 4 * FINGER_GROUPS; i++) {
      const entry = (i >> 2) * HAND_STRIDE + (i & 3), slot = hands[entry + HAND_SLOTS] | 0;
      if (slot < 0) continue;
      const at = (first + row) * FINGERS_STRIDE + (i >> 2) * QUATS_STRIDE + (i & 3);
      const x = fingers[at], y = fingers[at + 4], z = fingers[at + 8], w = fingers[at + 12], sign = w < 0 ? -1 : 1;
      const out = row * stride + FITTED_ROTATIONS + 4 * slot;
      for (let c = 0, m = entry + HAND_MATRIX; c < 4; c++, m += 4) {
        fitted[out + c] = sign * (hands[m] * x + hands[m + 16] * y + hands[m + 32] * z + hands[m + 48] * w);
      }
    }
  }
}
