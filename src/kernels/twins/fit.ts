import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";

export function fit({ poses, plan, fitted }: Buffers, first: number, count: number): void {
  const bones = plan[L.PLAN_COUNTS] | 0, fingers = plan[L.PLAN_COUNTS + 1] | 0;
  const stride = L.FITTED_ROTATIONS + 4 * (bones + fingers);

  for (let row = 0; row < count; row++) {
    const pose = (first + row) * L.POSE_STRIDE, rotations = pose + L.POSE_ROTATIONS;
    const root = pose + L.POSE_ROOT, slots = row * stride + L.FITTED_ROTATIONS;
    for (let i = 0, m = L.PLAN_HIPS; i < 4; i++, m++) {
      fitted[row * stride + i] = plan[m] * poses[root] + plan[m + 4] * poses[root + 1] + plan[m + 8] * poses[root + 2] +
        plan[m + 12];
    }

    for (let bone = 0; bone < bones; bone++) {
      const entry = L.PLAN_BONES + bone * L.PLAN_BONE_STRIDE, carrier = plan[entry + 2] | 0;
      const at = rotations + 4 * (plan[entry + 1] | 0);
      let x = poses[at], y = poses[at + 1], z = poses[at + 2], w = poses[at + 3];
      if (carrier >= 0) {
        // carrier⁻¹ · bone.
        const above = rotations + 4 * carrier, bx = x, by = y, bz = z;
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
      const entry = L.PLAN_FINGERS + finger * L.PLAN_FINGER_STRIDE, open = entry + 4, closed = entry + 8;
      const curl = poses[pose + L.ROW_CURLS + (plan[entry + 1] | 0)], out = slots + 4 * (plan[entry] | 0);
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
