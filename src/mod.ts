/**
 * Body frames and clips in, poses for any humanoid character out. Runs in Deno, Node 20 and later, and browsers.
 *
 * ```ts
 * import { retarget, simulate } from "posewire";
 *
 * const { skeleton, animated, frames } = await retarget(simulate({ action: "wave" }), { rig: "unity-chan" });
 * ```
 *
 * @module
 */
export { PosewireError } from "./errors.ts";
export { PoseReader, posesFromBinary } from "./export/pose-binary-read.ts";
export { LiveRetargeter } from "./library/live.ts";
export { convert, retarget } from "./library/recordings.ts";
export { loadRig } from "./library/rigs.ts";
export { LiveRoom, trackPeople } from "./library/room.ts";
export { bakeScene } from "./library/scenes.ts";
export { framesToBinary, samplePath, simulate } from "./library/tools.ts";
export { MissingBonesError } from "./rig/load.ts";

export type { Kinect2Frame } from "./capture/frame.ts";
export type { Recording } from "./library/input.ts";
export type {
  BakeOptions,
  ConvertOptions,
  LiveOptions,
  LiveRoomOptions,
  PathRequest,
  RetargetOptions,
  SensorPlacement,
  SimulateOptions,
  TrackPeopleOptions,
} from "./library/options.ts";
export type { Converted, ConvertedFile } from "./library/recordings.ts";
export type { LoadedRig, LoadRigOptions } from "./library/rigs.ts";
export type { LiveRoomFrame, PeopleDocument } from "./library/room.ts";
export type { PathSamples } from "./motion/paths/path.ts";
export type { Pose, PoseDocument, PoseFrame, PoseHeader, PoseSummary, SceneEvent } from "./retarget/document.ts";
export type { HumanBone } from "./pose/humanoid.ts";
export type { RigReport } from "./rig/report.ts";
export type { RigDescription, SkeletonNode } from "./rig/skeleton.ts";
export type { PeopleFrame, RoomEvent, RoomPerson } from "./solve/room/document.ts";
