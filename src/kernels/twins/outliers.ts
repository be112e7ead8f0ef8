// Decides how much of each segment to believe. A sample that strays from the segment's course is held out, and the
// doubt that builds up meanwhile widens the gate, so a spike never gets through and a real move always does.
import { clamp, smoothstep } from "../../math/scalar.ts";
import { BODY_ORIENTATIONS, BODY_STRIDE, HAND_LEFT, HAND_RIGHT, TRACKED } from "../body-layout.ts";
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import * as T from "../tuning.ts";
import { Quat, Vec } from "./registers.ts";

const level = new Quat(), hand = new Quat();
const seen = new Vec(), believed = new Vec(), step = new Vec(), off = new Vec();

/** Puts one segment, in neutral space, into `seen`, and returns its confidence. */
function measure({ bodies, transforms, segments }: Buffers, row: number, group: number, lane: number): number {
  if (group === L.POINTS) {
    const point = row * L.TRANSFORM_STRIDE + L.TRANSFORM_POINTS + 4 * lane;
    seen.set(transforms[point], transforms[point + 1], transforms[point + 2]);
    return transforms[point + 3];
  }
  const body = row * BODY_STRIDE, entry = group * L.SEGMENT_STRIDE + lane;
  const from = body + 4 * (segments[entry + L.SEGMENT_FROM] | 0), to = body + 4 * (segments[entry + L.SEGMENT_TO] | 0);
  seen.set(bodies[to] - bodies[from], bodies[to + 1] - bodies[from + 1], bodies[to + 2] - bodies[from + 2]);
  let confidence = Math.min(bodies[from + 3], bodies[to + 3]);
  if (group === L.THUMBS && lane < 2) {
    // The hand's +Z is its thumb side, already square to the hand. Without quaternions the thumb joint stands in.
    hand.load(bodies, body + BODY_ORIENTATIONS + 4 * (lane === 0 ? HAND_LEFT : HAND_RIGHT));
    if (hand.dot(hand) > 0) {
      seen.axisZ(hand);
      confidence = bodies[from + 3];
    } else seen.normalize();
  }
  seen.rotate(level);
  return confidence;
}

export function rejectOutliers(buffers: Buffers, first: number, count: number, raw: boolean): void {
  const { transforms, samples, segments, state } = buffers;
  for (let row = 0; row < count; row++) {
    const transform = row * L.TRANSFORM_STRIDE, sample = (first + row) * L.SAMPLE_STRIDE;
    for (let i = 0; i < L.SAMPLE_GROUPS; i++) samples[sample + i] = transforms[transform + i];
    const dt = transforms[transform + L.ROW_CLOCK], fresh = transforms[transform + L.ROW_CLOCK + 1] > 0;
    level.load(transforms, transform + L.TRANSFORM_LEVEL);

    for (let group = 0; group < L.GROUP_COUNT; group++) {
      for (let lane = 0; lane < 4; lane++) {
        const entry = group * L.SEGMENT_STRIDE + lane, at = L.STATE_OUTLIERS + group * L.OUTLIER_STRIDE + lane;
        const confidence = measure(buffers, row, group, lane), present = confidence > 0;
        let doubt = state[at + L.OUTLIER_DOUBT], lost = state[at + L.OUTLIER_LOST], gain = 1;

        if (fresh || lost >= T.LOST_GONE - 1e-4 || (raw && present)) {
          believed.copy(seen);
          step.set(0, 0, 0);
          doubt = 0;
          if (fresh || raw) lost = present ? 0 : T.LOST_GONE;
        } else {
          off.sub(seen, believed.load(state, at));
          step.sub(off, step.load(state, at + L.OUTLIER_STEP));
          const stray = Math.sqrt(Math.min(off.dot(off), step.dot(step)));
          const slack = segments[entry + L.SEGMENT_GATE] +
            segments[entry + L.SEGMENT_GATE_RATE] * (Math.max(dt, T.FRAME_SECONDS) + doubt);
          const pass = present ? clamp(2 - stray / (slack * confidence), 0, 1) : 0;
          doubt = clamp(doubt + dt * (1 - (1 + T.DOUBT_DRAIN) * pass), 0, T.MAX_DOUBT);
          gain = pass * dt / (dt + T.DOUBT_EASE * doubt);
          believed.addScaled(step.copy(off).scale(gain), 1);
        }
        lost = clamp(lost + dt * (present ? -T.LOST_RETURN : 1), 0, T.LOST_GONE);
        believed.store(state, at);
        step.store(state, at + L.OUTLIER_STEP);
        state[at + L.OUTLIER_DOUBT] = doubt;
        state[at + L.OUTLIER_LOST] = lost;

        const presence = smoothstep(T.LOST_GONE, T.LOST_HOLD, lost);
        // A lost ankle is lifted out of contact.
        if (group === L.POINTS) believed.y += 1 - presence;
        else believed.normalize().scale(presence);
        const out = sample + L.SAMPLE_GROUPS + group * L.GROUP_STRIDE + lane;
        believed.store(samples, out);
        samples[out + L.GROUP_WEIGHT] = Math.max(gain * (confidence < TRACKED ? T.INFERRED_WEIGHT : 1), T.MIN_WEIGHT);
      }
    }
  }
}
