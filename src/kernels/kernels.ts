import { CORRECTIONS_LENGTH, SHAPE_LENGTH } from "./arms-layout.ts";
import { FINGERS_STRIDE, HANDS_LENGTH } from "./blend-layout.ts";
import { BODY_STRIDE } from "./body-layout.ts";
import { LOCK_LENGTH, STANCE_LENGTH } from "./feet-layout.ts";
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
  goals: L.BLOCK_ROWS * L.GOAL_STRIDE,
  fingers: L.BLOCK_ROWS * FINGERS_STRIDE,
  stance: STANCE_LENGTH,
  locks: LOCK_LENGTH,
  proportions: L.SIZE_LENGTH,
  reference: L.SIZE_LENGTH,
  corrections: CORRECTIONS_LENGTH,
  shape: SHAPE_LENGTH,
  referenceShape: SHAPE_LENGTH,
  plan: L.PLAN_LENGTH,
  hands: HANDS_LENGTH,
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
  /** Locks the feet that a sensor saw standing, on a body of `proportions`, and keeps its limbs above the floor. */
  plant(first: number, count: number): void;
  /** Brings that body's feet to their `goals`; with `keepHands`, its wrists too, to where the `reference` body has them. */
  reachGoals(first: number, count: number, keepHands: boolean): void;
  /**
   * Keeps its arms outside its `shape`, and gives its hands the contacts that they have on the `reference` body. If
   * `isSensed`, it carries on from `corrections`.
   */
  keepContacts(first: number, count: number, isSensed: boolean): void;
  /** Poses to local transforms, by the `plan`. If `adapted`, the pelvis tilts about the hip joints of `proportions`. */
  fit(first: number, count: number, adapted?: boolean): void;
  /** After `fit`: `fingers` to local rotations, by the table `hands`, in place of those that the curls gave. */
  fitFingers(first: number, count: number): void;
}
