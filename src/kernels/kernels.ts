import { BODY_STRIDE } from "./body-layout.ts";
import * as L from "./layout.ts";

/** What the kernels work on, in floats. layout.ts describes each. */
export const BUFFER_LENGTHS = {
  bodies: L.BLOCK_ROWS * BODY_STRIDE,
  transforms: L.BLOCK_ROWS * L.TRANSFORM_STRIDE,
  samples: L.WINDOW_ROWS * L.SAMPLE_STRIDE,
  smoothed: L.WINDOW_ROWS * L.SAMPLE_STRIDE,
  poses: L.WINDOW_ROWS * L.POSE_STRIDE,
  fitted: L.WINDOW_ROWS * L.MAX_FITTED_STRIDE,
  state: L.STATE_LENGTH,
  plan: L.PLAN_LENGTH,
  segments: L.GROUP_COUNT * L.SEGMENT_STRIDE,
  sensor: L.BONE_COUNT * L.SENSOR_STRIDE,
} as const;

export type Buffers = Readonly<Record<keyof typeof BUFFER_LENGTHS, Float32Array>>;

/**
 * The per-frame work, from either backend. Each kernel handles `count` consecutive rows of one person, from row `first`
 * of `samples`, `smoothed` and `poses`. `bodies`, `transforms` and `fitted` always start at their row 0.
 */
export interface Kernels {
  readonly backend: "wasm-simd" | "js";
  /** Scratch space shared by all callers. Ask again for each job. */
  buffers(): Buffers;
  /** Bodies and root transforms to poses, from the sensor's quaternions. */
  solveOrientations(first: number, count: number): void;
  /** Bodies and root transforms to samples: levelled, with outliers rejected (unless `raw`) and dropouts bridged. */
  rejectOutliers(first: number, count: number, raw: boolean): void;
  /** Samples to smoothed, looking only backward. */
  smoothLive(first: number, count: number, smoothing: number): void;
  /** Samples to smoothed, looking both ways among the `total` rows that `samples` holds. */
  smoothAhead(first: number, count: number, total: number, smoothing: number): void;
  /** Smoothed (with `raw`, samples) to poses, from directions. */
  solve(first: number, count: number, raw: boolean): void;
  /** Swings the poses of `solveOrientations` onto the smoothed directions, keeping the sensor's roll. */
  aim(first: number, count: number): void;
  /** Smoothed to the poses' contact weights. */
  findContacts(first: number, count: number): void;
  mirror(first: number, count: number): void;
  /** Keeps the planned rig's planted feet in place and its limbs above the floor. */
  plant(first: number, count: number): void;
  /** Poses to the planned rig's local transforms. */
  fit(first: number, count: number): void;
}
