import type { WarningLists } from "../errors.ts";
import type { Quat } from "../math/quat.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { Part } from "../motion/parts.ts";
import type { RigDescription, SkeletonNode } from "../rig/skeleton.ts";
import type { Space } from "../rig/space.ts";

export type { RigDescription, SkeletonNode };

export const POSE_DOCUMENT_VERSION = 1;

/**
 * Where a whole model stands, outside its skeleton. Double precision: it may be kilometres from the origin. It applies
 * to the model as its file has it, so for one that rests facing −Z it includes the half turn.
 */
export interface Root {
  readonly position: Vec3;
  readonly rotation: Quat;
}

/** What a scene adds to a pose. Some rigs need `translations` or `scales` outside a scene too. */
export interface SceneFields {
  /** Always in the world, an attached item's too. Absent, the model stands at the origin. */
  readonly root?: Root;
  /** On an item: its holder's pose, and the humanoid bone that `root` follows, if any. */
  readonly attachedTo?: { readonly id: string; readonly bone?: string };
  /** Local translations that replace the nodes' own, by index into the skeleton. Nodes not listed are at rest. */
  readonly translations?: Readonly<Record<number, Vec3>>;
  /** Local scales, in the same way. */
  readonly scales?: Readonly<Record<number, Vec3>>;
  /** Named values, such as VRM 1.0 expressions. Names not listed are 0. */
  readonly values?: Readonly<Record<string, number>>;
  readonly parts?: readonly Part[];
}

/** Something that happened in a scene. */
export interface SceneEvent {
  /** Seconds on the scene's clock: the moment itself, which may lie between two frames. */
  readonly time: number;
  readonly type: "appear" | "remove" | "start" | "complete" | "end" | "waypoint" | "loop";
  /** The pose that it happened to. A crowd's tracks go by the crowd's own id. */
  readonly id: string;
  /** With `start` and `end`, and with a clip's `complete`. Without them, `complete` ends a path or route. */
  readonly track?: number;
  readonly clip?: string;
  /** With `waypoint`: the point's index, and its name if it has one. */
  readonly waypoint?: number;
  readonly name?: string;
}

export interface Pose extends SceneFields {
  readonly id: string;
  /** A key of the document's `rigs`, where this pose is not for the default rig. */
  readonly rig?: string;
  /** The hips' local translation (an item's: its first node's). It replaces the node's own. */
  readonly hips: readonly number[];
  /** A local quaternion x, y, z, w per animated node. Each replaces the node's own. */
  readonly rotations: readonly number[];
}

export interface PoseFrame {
  /** Seconds. */
  readonly time: number;
  /** One per person; none if nobody is in view. */
  readonly poses: readonly Pose[];
  /** What happened since the last frame, in order. */
  readonly events?: readonly SceneEvent[];
  /** The director's camera, as `cameraSchema` in motion/orbit-camera.ts describes it. */
  readonly camera?: object;
}

/** The part of a pose document that is known before the first frame. */
export interface PoseHeader extends RigDescription {
  readonly version: typeof POSE_DOCUMENT_VERSION;
  readonly rig: string;
  readonly space: Space;
  readonly backend: "wasm-simd" | "js";
  /** With root motion: each pose's `root` has its travel and heading, in the model's own space and with no half turn. */
  readonly rootMotion?: true;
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
export interface PoseSummary extends WarningLists {
  readonly floor: FloorReport;
}

export interface PoseDocument extends PoseHeader, PoseSummary {
  readonly frames: readonly PoseFrame[];
}
