import { clamp } from "../../math/scalar.ts";
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import * as T from "../tuning.ts";

/** A foot is down while its ankle is low and hardly moves. */
export function findContacts({ smoothed, poses, state }: Buffers, first: number, count: number): void {
  for (let row = first; row < first + count; row++) {
    const sample = row * L.SAMPLE_STRIDE, points = sample + L.SAMPLE_GROUPS + L.POINTS * L.GROUP_STRIDE;
    const dt = smoothed[sample + L.ROW_CLOCK], fresh = smoothed[sample + L.ROW_CLOCK + 1] > 0;
    for (let lane = 2; lane < 4; lane++) {
      const wasDown = !fresh && state[L.STATE_DOWN + lane] > 0;
      const down = smoothed[points + 4 + lane] < (wasDown ? T.RELEASE_HEIGHT : T.LOCK_HEIGHT) &&
        smoothed[points + L.GROUP_WEIGHT + lane] < (wasDown ? T.RELEASE_DRIFT : T.LOCK_DRIFT);
      const change = (fresh ? 1 : dt) / (down ? T.LOCK_SECONDS : -T.RELEASE_SECONDS);
      const contact = clamp(state[L.STATE_CONTACT + lane] + change, 0, 1);
      state[L.STATE_DOWN + lane] = down ? 1 : 0;
      state[L.STATE_CONTACT + lane] = poses[row * L.POSE_STRIDE + L.POSE_CONTACTS + lane] = contact;
    }
  }
}
