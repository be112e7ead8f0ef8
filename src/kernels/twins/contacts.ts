import { clamp } from "../../math/scalar.ts";
import * as F from "../feet-layout.ts";
import * as T from "../feet-tuning.ts";
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";

const { GROUP_STRIDE, GROUP_WEIGHT, POINTS, POSE_CONTACTS, POSE_STRIDE, ROW_CLOCK, SAMPLE_GROUPS, SAMPLE_STRIDE } = L;
const { STANCE_CONTACT, STANCE_DOWN } = F;
const { LOCK_DRIFT, LOCK_HEIGHT, LOCK_SECONDS, RELEASE_DRIFT, RELEASE_HEIGHT, RELEASE_SECONDS } = T;

/**
 * A foot is down while its ankle is low and hardly drifts, by thresholds that are looser once it is down.
 * Its contact weight ramps toward 1 while it is down, and toward 0 while it is not.
 */
export function findContacts({ smoothed, poses, stance }: Buffers, first: number, count: number): void {
  for (let row = first; row < first + count; row++) {
    const sample = row * SAMPLE_STRIDE, points = sample + SAMPLE_GROUPS + POINTS * GROUP_STRIDE;
    const dt = smoothed[sample + ROW_CLOCK], fresh = smoothed[sample + ROW_CLOCK + 1] > 0;
    for (let lane = 2; lane < 4; lane++) {
      const wasDown = !fresh && stance[STANCE_DOWN + lane] > 0;
      const height = smoothed[points + 4 + lane], drift = smoothed[points + GROUP_WEIGHT + lane];
      const down = wasDown
        ? height < RELEASE_HEIGHT && drift < RELEASE_DRIFT
        : height < LOCK_HEIGHT && drift < LOCK_DRIFT;
      const change = (fresh ? 1 : dt) / (down ? LOCK_SECONDS : -RELEASE_SECONDS);
      const contact = clamp(stance[STANCE_CONTACT + lane] + change, 0, 1);
      stance[STANCE_DOWN + lane] = down ? 1 : 0;
      stance[STANCE_CONTACT + lane] = poses[row * POSE_STRIDE + POSE_CONTACTS + lane] = contact;
    }
  }
}
