// A limb with no elbow or knee points where the whole limb does. A leg that cannot fold is then too long for a crouch,
// so the body rises until its lower foot is as high as it was.
import * as L from "../kernels/layout.ts";
import { copyQuat, swing, TINY } from "../kernels/twins/arithmetic.ts";
import { LIMB_END, LIMB_ROOT, LIMB_STRIDE, LIMB_UPPER, locateLimbs } from "../kernels/twins/limbs.ts";
import { boneAt } from "../kernels/twins/segments.ts";
import type { PoseRows } from "../pose/chunk.ts";
import type { Proportions } from "../rig/proportions.ts";

const { LOWER, POSE_ROOT, POSE_STRIDE, SIZE_LOWER, SIZE_UPPER, UPPER } = L;

/** `isStiff` is by limb lane. */
export function straightenLimbs(poses: PoseRows, { floats: body }: Proportions, isStiff: readonly boolean[]): void {
  const { rows, first, count } = poses, limbs = new Float64Array(4 * LIMB_STRIDE);
  for (let pose = first * POSE_STRIDE; pose < (first + count) * POSE_STRIDE; pose += POSE_STRIDE) {
    locateLimbs(rows, pose, body, limbs);
    let lowestBefore = Infinity, lowestAfter = Infinity;
    for (let lane = 0; lane < 4; lane++) {
      const root = lane * LIMB_STRIDE + LIMB_ROOT, end = lane * LIMB_STRIDE + LIMB_END;
      let height = limbs[end + 1];
      if (isStiff[lane]) {
        const x = limbs[end] - limbs[root], y = height - limbs[root + 1], z = limbs[end + 2] - limbs[root + 2];
        const k = 1 / Math.sqrt(x * x + y * y + z * z + TINY), from = lane * LIMB_STRIDE + LIMB_UPPER;
        const upper = boneAt(pose, UPPER, lane);
        swing(rows, upper, limbs[from], limbs[from + 1], limbs[from + 2], k * x, k * y, k * z, 0);
        copyQuat(rows, upper, boneAt(pose, LOWER, lane));
        height = limbs[root + 1] + k * y * (body[SIZE_UPPER + lane] + body[SIZE_LOWER + lane]);
      }
      if (lane < 2) continue;
      lowestBefore = Math.min(lowestBefore, limbs[end + 1]);
      lowestAfter = Math.min(lowestAfter, height);
    }
    rows[pose + POSE_ROOT + 1] += Math.max(lowestBefore - lowestAfter, 0);
  }
}
