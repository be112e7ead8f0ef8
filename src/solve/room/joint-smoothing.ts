// Smoothing for joint positions: One Euro where there are only earlier frames, and a local fit where there are later ones.
import { JOINT_COUNT } from "../../kernels/body-layout.ts";
import { DERIVATIVE_CUTOFF, FRAME_SECONDS, INFERRED_WEIGHT, MIN_WEIGHT } from "../../kernels/tuning.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { JointSample } from "./joint-gate.ts";

/** A sample's weight, by its `JointState`. */
const WEIGHTS = [MIN_WEIGHT, MIN_WEIGHT / 4, INFERRED_WEIGHT, 1];
/** One Euro: the cutoff at rest in Hz, and the Hz added per metre a second. */
const MIN_CUTOFF = 2;
const BETA = 35;
const VELOCITY_LAG = 1 / (2 * Math.PI * DERIVATIVE_CUTOFF);
/** Seconds on either side of a frame that the local fit reads. It halves the power of a movement at 5 Hz. */
export const FIT_REACH = 0.18;
/** The same for a velocity. Live, there is only the earlier side. */
export const VELOCITY_REACH = 0.15;

/** The One Euro filter (Casiez, Roussel and Vogel, 2012), on every joint. */
export class LiveSmoother {
  #last: JointSample | undefined;
  readonly #velocities = new Float32Array(4 * JOINT_COUNT);

  next(sample: JointSample, smoothing: number): Float32Array {
    const last = this.#last ?? sample, joints = sample.joints.slice(), velocities = this.#velocities;
    const dt = Math.max(sample.time - last.time, FRAME_SECONDS / 8), was = last.joints;
    for (let joint = 0, at = 0; joint < JOINT_COUNT; joint++, at += 4) {
      let squared = 0;
      for (let k = at; k < at + 3; k++) {
        squared += (velocities[k] = (velocities[k] * VELOCITY_LAG + joints[k] - was[k]) / (VELOCITY_LAG + dt)) ** 2;
      }
      const weight = Math.max(WEIGHTS[sample.states[joint]], INFERRED_WEIGHT);
      const cycles = dt * weight * (MIN_CUTOFF + BETA * Math.sqrt(squared));
      const alpha = cycles / (cycles + smoothing / (2 * Math.PI));
      for (let k = at; k < at + 3; k++) joints[k] = was[k] + alpha * (joints[k] - was[k]);
    }
    this.#last = { ...sample, joints };
    return joints;
  }
}

/**
 * The joints of `sample`, from a weighted parabola through each over `reach` seconds on either side: a Savitzky-Golay
 * filter for uneven times. It has no lag, and keeps the height of a peak.
 */
export function fitAround(sample: JointSample, history: readonly JointSample[], reach: number): Float32Array {
  const fitted = sample.joints.slice(), near = history.filter(({ time }) => Math.abs(time - sample.time) < reach);
  for (let joint = 0, at = 0; joint < JOINT_COUNT; joint++, at += 4) {
    // Sums of weight times powers of time. The last two start above 0, so that one or two samples give their own value.
    let s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 1e-7;
    for (const { time, states } of near) {
      const u = (time - sample.time) / reach, w = (1 - u * u) ** 2 * WEIGHTS[states[joint]];
      s0 += w, s1 += w * u, s2 += w * u * u, s3 += w * u * u * u, s4 += w * u * u * u * u;
    }
    const slope = s2 + 1e-7, a = slope * s4 - s3 * s3, b = s2 * s3 - s1 * s4, c = s1 * s3 - slope * s2;
    const scale = 1 / (a * s0 + b * s1 + c * s2);
    let x = 0, y = 0, z = 0;
    for (const { time, states, joints } of near) {
      const u = (time - sample.time) / reach, w = (1 - u * u) ** 2 * WEIGHTS[states[joint]] * (a + u * (b + u * c));
      x += w * joints[at], y += w * joints[at + 1], z += w * joints[at + 2];
    }
    fitted[at] = x * scale, fitted[at + 1] = y * scale, fitted[at + 2] = z * scale;
  }
  return fitted;
}

/** The root's velocity: the slope of a line through its samples around this one, which include its neighbours. */
export function velocityAt(sample: JointSample, history: readonly JointSample[]): Vec3 {
  const index = history.lastIndexOf(sample);
  const near = history.filter(({ time }, i) =>
    Math.abs(i - index) < 2 || Math.abs(time - sample.time) < VELOCITY_REACH
  );
  const mean = near.reduce((sum, { time }) => sum + time, 0) / near.length;
  // Frames of one instant have no slope.
  let spread = 1e-7, x = 0, y = 0, z = 0;
  for (const { time, joints } of near) {
    const t = time - mean;
    spread += t * t, x += t * joints[0], y += t * joints[1], z += t * joints[2];
  }
  return [x / spread, y / spread, z / spread];
}
