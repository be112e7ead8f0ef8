// The library's options, spelled out so that its declarations stand alone and editors can show their meanings. The
// schemas check them and hold the defaults; the last lines here fail to compile if the two ever differ.
import type { InputOptions as SchemaInput } from "../capture/options.ts";
import type { SimulatorOptions as SchemaSimulate } from "../capture/simulator/simulator.ts";
import type { ExportOptions as SchemaExport } from "../export/formats.ts";
import type { CurveRequest as SchemaPath } from "../motion/paths/path.ts";
import type { ClipOptions, TakeInput as SchemaRetarget } from "../retarget/options.ts";
import type { RoomOptions as SchemaRoom } from "../solve/room/options.ts";
import type { LoadedRig } from "./rigs.ts";

export interface LiveOptions {
  /** `"mannequin"` (the default), `"unity-chan"`, or what `loadRig` returned. */
  rig?: string | LoadedRig;
  /** Move like a reflection: sides, turns and travel are swapped. */
  mirror?: boolean;
  /** `stable` works from joint positions and steadies roll. `orientation` copies the sensor's quaternions. */
  solver?: "stable" | "orientation";
  /** Turn off filtering and foot planting. */
  raw?: boolean;
  /** Hands keep what they touch, and arms stay outside the body. `false`, or `raw`, leaves the arms as sensed. */
  contacts?: boolean;
  /** Scales the smoothing times, from 0 (none) to 4. */
  smoothing?: number;
  /** `upper` rests the hips and legs, for someone at a desk. */
  body?: "full" | "upper";
  /** The origin is where the performance starts, or under the sensor. `in-place` takes the travel out. */
  root?: "start" | "sensor" | "in-place";
  /** Whom to pose: `all`, `nearest`, `first` or a person's id. */
  follow?: string;
  /** Pose only people inside it: metres on the floor, along the sensor's axes. */
  zone?: [minX: number, maxX: number, minZ: number, maxZ: number];
  /** `unity` gives values that a Unity script assigns as they are. `univrm` does so for a GLB that UniVRM imported. */
  space?: "gltf" | "unity" | "univrm";
  /** Run the SIMD kernels or their TypeScript twins. */
  backend?: "wasm" | "js";
}

export interface RetargetOptions extends Omit<LiveOptions, "root"> {
  /** As when live, or `motion`, which puts travel and heading on a root bone, or in each pose's `root`. */
  root?: "start" | "sensor" | "in-place" | "motion";
  /** Start at the origin, facing forward, as root motion always does. */
  recenter?: boolean;
  /** Keep only the best cycle between `from` and `to`, and close it. */
  loop?: boolean;
  /** Spans of seconds to replace with a blend of their two sides, such as `2.1-2.6,8-8.5`. */
  bridge?: string;
  /** Degrees about X, Y and Z to add to bones in every frame, such as `head=-10:0:0`. */
  offset?: string;
  /** Leave out the frames before this many seconds. */
  from?: number;
  /** Leave out the frames after this many seconds. */
  to?: number;
  /** Never look ahead: each pose depends on earlier frames alone. */
  live?: boolean;
  /** Resample to this many frames a second. Without it, a frame in is a frame out. */
  fps?: number;
  /** A table's leading columns, then each joint's, such as `time,id:x,y,z,state`. */
  columns?: string;
  /** Which sensor's frames to read, by its id, where a recording holds those of several. */
  device?: string;
  /** The unit of the recording's positions, where its content leaves doubt. */
  units?: "m" | "cm" | "mm";
  /** The unit of its times. A tick is 100 ns. */
  timeUnit?: "s" | "ms" | "us" | "ticks" | "ns";
  /** Its frames a second, in place of any times it has. */
  inputRate?: number;
  /** What made it, where its joints leave doubt. */
  sensor?: "kinect2" | "kinect1" | "azure" | "mediapipe";
  /** The order of its quaternions. `none` drops them. */
  quaternions?: "xyzw" | "wxyz" | "none";
  /** Which of a glTF's animations to retarget. Without it, `convert` to GLB, FBX or MD3 takes them all. */
  animation?: string;
  /** Corrections to the bones of a clip's own skeleton, such as `hips=Pelvis,neck=`. */
  clipBones?: string;
  /** The bytes of a buffer that a .gltf input keeps in another file. */
  readFile?: (uri: string) => Uint8Array | undefined;
}

export interface ConvertOptions extends RetargetOptions {
  /** `json`, `jsonl` and `pwp` (binary) hold the pose document; `csv` joint angles; `joints` and `trc` their positions. */
  format?: "json" | "jsonl" | "pwp" | "glb" | "fbx" | "md3" | "vrma" | "bvh" | "csv" | "joints" | "trc";
  /** Drop keys while no joint moves further than this many millimetres, or 5 for `true`. */
  reduce?: boolean | number;
  /** What the clip is called. */
  name?: string;
  /** False writes only the model's skeleton and the new clips. */
  mesh?: boolean;
}

/** Where a sensor is in a room of your own. */
export interface SensorPlacement {
  /** Metres. A y of 0 leaves the sensor's height to be measured, and so puts the floor at 0. */
  position?: [x: number, y: number, z: number];
  /** Degrees by which it is turned from +Z toward +X. */
  yaw?: number;
  /** The floor's plane in camera space, in place of the sensor's own or an estimate. */
  floor?: [x: number, y: number, z: number, w: number];
}

export interface LiveRoomOptions extends Pick<LiveOptions, "raw" | "smoothing" | "follow" | "zone"> {
  sensor?: SensorPlacement;
  /** Named rectangles on the room's floor, in metres. */
  zones?: Record<string, [minX: number, maxX: number, minZ: number, maxZ: number]>;
}

export interface TrackPeopleOptions
  extends
    Omit<LiveRoomOptions, "sensor">,
    Pick<RetargetOptions, "live" | "columns" | "device" | "units" | "timeUnit" | "inputRate" | "quaternions"> {
  /** Where the sensor is, or else what it is, where the recording's joints leave doubt. */
  sensor?: SensorPlacement | RetargetOptions["sensor"];
}

export interface BakeOptions extends Pick<LiveOptions, "contacts" | "space" | "backend"> {
  /** For the characters who have none from the scene. */
  rig?: string | LoadedRig;
  /** Frames a second. Without it, the scene's own rate. */
  fps?: number;
  /** Seconds. Without it, the scene's own. */
  duration?: number;
  /** The bytes of a file that the scene names, by its path from the scene's folder, or undefined if there is none. */
  readFile?: (path: string) => Uint8Array | undefined;
}

export interface PathRequest extends Pick<LiveOptions, "space" | "backend"> {
  /** The points to pass through, in metres. */
  points: [x: number, y: number, z: number][];
  /** How many samples to take, both ends included. */
  samples: number;
  /** The default, `centripetal`, makes no loops or kinks between unevenly spaced points. */
  curve?: "linear" | "centripetal" | "dotween" | "hermite" | "rounded" | "smooth" | "timed";
  /** Return to the first point. */
  closed?: boolean;
  /** For `hermite`: one a point, in metres per leg. */
  tangents?: [x: number, y: number, z: number][];
  /** For `timed`: the second at which each point is reached. */
  times?: number[];
  /** Move along `rounded`, `smooth` or `timed` at constant speed, not by the curve's own timing. */
  constantSpeed?: boolean;
  /** `path`, the default, keeps +X level. `roll` rolls with the path, as through a vertical loop. */
  facing?: "path" | "roll";
}

export interface SimulateOptions {
  /** `all` waves, walks, squats and jumps in a loop of 24 s. */
  action?: "all" | "stand" | "wave" | "walk" | "squat" | "jump";
  /** How many perform, up to six. */
  people?: number;
  /** Frames a second. */
  rate?: number;
  /** Seconds, or Infinity. */
  duration?: number;
  /** 0 is a perfect sensor, 1 is like real recordings. */
  noise?: number;
  /** The same seed gives the same noise. */
  seed?: number;
  /** The share of time for which each limb is not tracked. */
  occlusion?: number;
  /** Degrees by which the sensor looks down. */
  pitch?: number;
  /** Degrees by which the sensor's left side is raised. */
  roll?: number;
  /** Metres from the floor to the sensor. */
  height?: number;
  /** Metres along +Z from the origin to the sensor. */
  distance?: number;
  /** Report the floor plane. */
  plane?: boolean;
  /** Report joint quaternions. */
  orientations?: boolean;
}

type Same<A, B> = [Required<A>, Required<B>] extends [Required<B>, Required<A>] ? true : false;
type AllTrue<Checks extends true[]> = Checks;
type _MatchTheSchemas = AllTrue<[
  Same<Omit<ConvertOptions, "rig" | "readFile">, ClipOptions & SchemaRetarget & SchemaInput & SchemaExport>,
  Same<Pick<LiveRoomOptions, "sensor" | "zones">, SchemaRoom>,
  Same<PathRequest, SchemaPath>,
  Same<SimulateOptions, SchemaSimulate>,
]>;
