// The neutral pose as a value. Sensors, clips and track mixes produce it, and the fitter adapts it to a body.
import type { Kernels } from "../kernels/kernels.ts";
import { BLOCK_ROWS, POSE_STRIDE } from "../kernels/layout.ts";

/**
 * What is known of the feet. `sensed`: when each stands, but not where, so the fitter has to lock it from frame to
 * frame. `goals`: also where, for any body. `none`: nothing, and the legs stay as they are. `raw`: nothing, and the
 * pose is not to be adapted at all.
 */
export type Contacts = "sensed" | "goals" | "none" | "raw";

/** Consecutive poses of the neutral humanoid. */
export interface PoseRows {
  /**
   * Laid out as kernels/layout.ts says. Between kernels this is their own buffer `poses`, which the next job overwrites.
   * Foot goals and finger rotations are only ever in the kernels' buffers, at the same rows.
   */
  readonly rows: Float32Array;
  readonly first: number;
  readonly count: number;
  readonly contacts: Contacts;
  /** Fingers are a sensor's four curls, or a rotation for each bone. */
  readonly fingers: "curls" | "rotations";
}

/** One person's poses over time. */
export interface PoseChunk extends PoseRows {
  readonly id: string;
  /** Seconds, one for each pose. */
  readonly times: ArrayLike<number>;
}

export const poseFloats = ({ rows, first, count }: PoseRows): Float32Array =>
  rows.subarray(first * POSE_STRIDE, (first + count) * POSE_STRIDE);

/** A copy that is the caller's to keep and change. */
export const copyPoses = <Poses extends PoseRows>(poses: Poses): Poses => (
  { ...poses, rows: poseFloats(poses).slice(), first: 0 }
);

/** Runs `work` on the poses in the kernels' buffer. Those kept elsewhere go in, and come back, a block at a time. */
export function inKernels(kernels: Kernels, poses: PoseRows, work: (first: number, count: number) => void): void {
  const buffer = kernels.buffers().poses;
  if (poses.rows === buffer) return work(poses.first, poses.count);
  const floats = poseFloats(poses);
  for (let at = 0; at < floats.length; at += BLOCK_ROWS * POSE_STRIDE) {
    const block = floats.subarray(at, at + BLOCK_ROWS * POSE_STRIDE);
    buffer.set(block);
    work(0, block.length / POSE_STRIDE);
    block.set(buffer.subarray(0, block.length));
  }
}
