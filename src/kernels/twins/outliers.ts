// Outlier rejection. Each segment has an estimate and a gate around it. A sample outside the gate is held out, and the
// time for which that goes on (the doubt) widens the gate. The estimate may itself be the outlier, so rejected samples
// that agree with each other form a rival, which wins once it has lasted: from any state, the filter comes back.
import { clamp, smoothstep } from "../../math/scalar.ts";
import { BODY_ORIENTATIONS, BODY_STRIDE, HAND_LEFT, HAND_RIGHT, TRACKED } from "../body-layout.ts";
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import * as T from "../tuning.ts";
import { dot, inverseLength, max, min, storeLane } from "./arithmetic.ts";
import { copyHead, segmentAt } from "./segments.ts";

const { GROUP_COUNT, GROUP_WEIGHT, OUTLIER_DOUBT, OUTLIER_LOST, OUTLIER_STEP, OUTLIER_STRIDE, POINTS, ROW_CLOCK } = L;
const { SAMPLE_STRIDE, SEGMENT_FROM, SEGMENT_GATE, SEGMENT_GATE_RATE, SEGMENT_STRIDE, SEGMENT_TO } = L;
const { STATE_OUTLIERS, THUMBS, TRANSFORM_LEVEL, TRANSFORM_POINTS, TRANSFORM_STRIDE } = L;
const { DOUBT_DRAIN, DOUBT_EASE, FRAME_SECONDS, INFERRED_WEIGHT, LOST_GONE, LOST_HOLD, LOST_RETURN, MAX_DOUBT } = T;
const { OUTLIER_NEEDED, OUTLIER_RIVAL, OUTLIER_SUPPORT, SEGMENT_CONFIRM, SEGMENT_MAX_SQUARED } = L;
const { CONFIRMED_DOUBT, INFERRED_CONFIRM, MIN_WEIGHT, OVERLONG_CONFIRM, RIVAL_GATES, WEIGHT_SLOPE } = T;

/** Writes the body's segments to a sample, in neutral space and metres, with their confidences as weights. */
function measureSegments({ bodies, transforms, samples, segments }: Buffers, row: number, sample: number): void {
  const body = row * BODY_STRIDE, level = row * TRANSFORM_STRIDE + TRANSFORM_LEVEL;
  const axisX = transforms[level], axisY = transforms[level + 1], axisZ = transforms[level + 2];
  for (let group = 0; group < POINTS; group++) {
    for (let lane = 0; lane < 4; lane++) {
      const entry = group * SEGMENT_STRIDE + lane, at = segmentAt(sample, group, lane);
      const from = body + 4 * (segments[entry + SEGMENT_FROM] | 0);
      const to = body + 4 * (segments[entry + SEGMENT_TO] | 0);
      let x = bodies[to] - bodies[from], y = bodies[to + 1] - bodies[from + 1], z = bodies[to + 2] - bodies[from + 2];
      let confidence = min(bodies[from + 3], bodies[to + 3]);

      if (group === THUMBS && lane < 2) {
        // The thumb side is a unit vector: the hand's +Z or, if the hand has no quaternion, the way to the thumb joint.
        const hand = body + BODY_ORIENTATIONS + 4 * (lane === 0 ? HAND_LEFT : HAND_RIGHT);
        const qx = bodies[hand], qy = bodies[hand + 1], qz = bodies[hand + 2], qw = bodies[hand + 3];
        if (qx !== 0 || qy !== 0 || qz !== 0 || qw !== 0) {
          x = 2 * (qx * qz + qw * qy), y = 2 * (qy * qz - qw * qx), z = 1 - 2 * (qx * qx + qy * qy);
          confidence = bodies[from + 3];
        } else {
          const k = inverseLength(x, y, z);
          x *= k, y *= k, z *= k;
        }
      }
      // Camera space to neutral space is a rotation by 180° about the axis.
      const k = 2 * dot(x, y, z, axisX, axisY, axisZ);
      storeLane(samples, at, k * axisX - x, k * axisY - y, k * axisZ - z);
      samples[at + GROUP_WEIGHT] = confidence;
    }
  }
}

/** Writes the root transform's points to a sample, in neutral space and legs, with their confidences as weights. */
function measurePoints({ transforms, samples }: Buffers, row: number, sample: number): void {
  for (let lane = 0; lane < 4; lane++) {
    const point = row * TRANSFORM_STRIDE + TRANSFORM_POINTS + 4 * lane, at = segmentAt(sample, POINTS, lane);
    storeLane(samples, at, transforms[point], transforms[point + 1], transforms[point + 2]);
    samples[at + GROUP_WEIGHT] = transforms[point + 3];
  }
}

const squaredLength = (values: Float32Array, at: number): number =>
  values[at] * values[at] + values[at + 4] * values[at + 4] + values[at + 8] * values[at + 8];

/** Makes a rejected sample the rival, and returns whether that has now lasted long enough to be believed. */
function backRival({ samples, segments, state }: Buffers, sample: number, group: number, lane: number): boolean {
  const at = segmentAt(sample, group, lane), entry = group * SEGMENT_STRIDE + lane, dt = samples[sample + ROW_CLOCK];
  const kept = STATE_OUTLIERS + group * OUTLIER_STRIDE + lane, rival = kept + OUTLIER_RIVAL;
  const x = samples[at], y = samples[at + 4], z = samples[at + 8];
  const dx = x - state[rival], dy = y - state[rival + 4], dz = z - state[rival + 8];
  const gate = RIVAL_GATES *
    (segments[entry + SEGMENT_GATE] + segments[entry + SEGMENT_GATE_RATE] * max(dt, FRAME_SECONDS));
  const agrees = state[kept + OUTLIER_SUPPORT] > 0 && dot(dx, dy, dz, dx, dy, dz) < gate * gate;

  // Inferred samples that bear out a tracked one count as tracked. However slow the frames, one alone is not enough.
  const maxSquared = segments[entry + SEGMENT_MAX_SQUARED], overlong = dot(x, y, z, x, y, z) > maxSquared;
  const inferred = samples[at + GROUP_WEIGHT] < TRACKED;
  const own = overlong ? OVERLONG_CONFIRM : inferred ? INFERRED_CONFIRM : segments[entry + SEGMENT_CONFIRM];
  const needed = agrees ? min(own, state[kept + OUTLIER_NEEDED]) : own;
  const support = agrees ? state[kept + OUTLIER_SUPPORT] + dt : FRAME_SECONDS;
  storeLane(state, rival, x, y, z);
  state[kept + OUTLIER_SUPPORT] = support;
  state[kept + OUTLIER_NEEDED] = needed;
  return support > needed || (!overlong && squaredLength(state, kept) > maxSquared);
}

/** Moves one group's estimates toward its measurements, and replaces those with the estimates and their weights. */
function gateGroup(buffers: Buffers, sample: number, group: number, raw: boolean): void {
  const { samples, segments, state } = buffers;
  const dt = samples[sample + ROW_CLOCK], fresh = samples[sample + ROW_CLOCK + 1] > 0;
  for (let lane = 0; lane < 4; lane++) {
    const at = segmentAt(sample, group, lane), entry = group * SEGMENT_STRIDE + lane;
    const kept = STATE_OUTLIERS + group * OUTLIER_STRIDE + lane, step = kept + OUTLIER_STEP;
    const confidence = samples[at + GROUP_WEIGHT], present = confidence > 0;
    let x = samples[at], y = samples[at + 4], z = samples[at + 8];
    let doubt = state[kept + OUTLIER_DOUBT], lost = state[kept + OUTLIER_LOST], gain = 1;

    if (fresh || lost >= LOST_GONE - 1e-4 || (raw && present)) {
      // The measurement becomes the estimate, unchecked.
      storeLane(state, step, 0, 0, 0);
      doubt = state[kept + OUTLIER_SUPPORT] = 0;
      if (fresh || raw) lost = present ? 0 : LOST_GONE;
    } else {
      // The residual is from the nearer of two predictions: standing still, and repeating the last step.
      const lastX = state[kept], lastY = state[kept + 4], lastZ = state[kept + 8];
      const dx = x - lastX, dy = y - lastY, dz = z - lastZ;
      const ex = dx - state[step], ey = dy - state[step + 4], ez = dz - state[step + 8];
      const still = dot(dx, dy, dz, dx, dy, dz), moving = dot(ex, ey, ez, ex, ey, ez);
      const overlong = dot(x, y, z, x, y, z) > segments[entry + SEGMENT_MAX_SQUARED];
      const seconds = max(dt, FRAME_SECONDS) + (overlong ? 0 : doubt);
      const gate = confidence * (segments[entry + SEGMENT_GATE] + segments[entry + SEGMENT_GATE_RATE] * seconds);
      // All of a sample is accepted within the gate, and none of it beyond twice the gate.
      let accepted = present ? 1 : 0;
      if (present && moving > gate * gate && still > gate * gate) {
        accepted = max(2 - Math.sqrt(min(still, moving)) / gate, 0);
        if (backRival(buffers, sample, group, lane)) accepted = 1, doubt = min(doubt, CONFIRMED_DOUBT);
      } else if (present) state[kept + OUTLIER_SUPPORT] = 0;
      doubt = clamp(doubt + dt * (1 - (1 + DOUBT_DRAIN) * accepted), 0, MAX_DOUBT);
      gain = accepted * dt / (dt + DOUBT_EASE * doubt);
      storeLane(state, step, gain * dx, gain * dy, gain * dz);
      x = lastX + gain * dx, y = lastY + gain * dy, z = lastZ + gain * dz;
    }
    lost = clamp(lost + dt * (present ? -LOST_RETURN : 1), 0, LOST_GONE);
    storeLane(state, kept, x, y, z);
    state[kept + OUTLIER_DOUBT] = doubt;
    state[kept + OUTLIER_LOST] = lost;

    // A lost direction fades to zero. A lost ankle is lifted out of contact.
    const presence = smoothstep(LOST_GONE, LOST_HOLD, lost);
    if (group === POINTS) storeLane(samples, at, x, y + (1 - presence), z);
    else {
      const k = presence * inverseLength(x, y, z);
      storeLane(samples, at, x * k, y * k, z * k);
    }
    samples[at + GROUP_WEIGHT] = max(
      gain * max(1 - (TRACKED - confidence) * WEIGHT_SLOPE, INFERRED_WEIGHT),
      MIN_WEIGHT,
    );
  }
}

export function rejectOutliers(buffers: Buffers, first: number, count: number, raw: boolean): void {
  for (let row = 0; row < count; row++) {
    const sample = (first + row) * SAMPLE_STRIDE;
    copyHead(buffers.transforms, row * TRANSFORM_STRIDE, buffers.samples, sample);
    measureSegments(buffers, row, sample);
    measurePoints(buffers, row, sample);
    for (let group = 0; group < GROUP_COUNT; group++) gateGroup(buffers, sample, group, raw);
  }
}
