import type { RigDescription, SkeletonNode, Space } from "../rig/skeleton.ts";

export type { RigDescription, SkeletonNode };

export const POSE_DOCUMENT_VERSION = 1;

export interface Pose {
  readonly id: string;
  /** A key of the document's `rigs`, where this pose is not for the default rig. */
  readonly rig?: string;
  /** The hips' local translation. It replaces the node's own. */
  readonly hips: readonly number[];
  /** A local quaternion x, y, z, w per animated bone. Each replaces the node's own. */
  readonly rotations: readonly number[];
}

export interface PoseFrame {
  /** Seconds. */
  readonly time: number;
  /** One per person; none if nobody is in view. */
  readonly poses: readonly Pose[];
}

/** The part of a pose document that is known before the first frame. */
export interface PoseHeader extends RigDescription {
  readonly version: typeof POSE_DOCUMENT_VERSION;
  readonly rig: string;
  readonly space: Space;
  readonly backend: "wasm-simd" | "js";
  /** Rigs other than the default, by name. */
  readonly rigs?: Readonly<Record<string, RigDescription>>;
}

export interface FloorReport {
  /** `sensor`: its own plane. `estimated`: worked out from the body. `none`: nothing to go by yet. */
  readonly source: "sensor" | "estimated" | "none";
  /** The unit normal in camera space, and the sensor's height in metres. */
  readonly plane: readonly [x: number, y: number, z: number, w: number];
}

/** The part of a pose document that is known after the last frame. */
export interface PoseSummary {
  readonly floor: FloorReport;
  readonly warnings: readonly string[];
}

export interface PoseDocument extends PoseHeader, PoseSummary {
  readonly frames: readonly PoseFrame[];
}
