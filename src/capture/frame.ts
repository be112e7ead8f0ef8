// A frame in the two forms it has before it joins a chunk: as the `kinect2` package shapes it, and as we read it.

import type { Warn } from "../errors.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { SensorName } from "./sensors/sensor.ts";

/** A Kinect v2's frame rate in hertz, and the rate assumed for frames without times. */
export const SENSOR_RATE = 30;
/** The most people that a Kinect v2 tracks at once, and so that a frame may hold. */
export const BODY_SLOTS = 6;
/** Begins the id of a body that came without one. The slot number follows. */
export const SLOT_ID_PREFIX = "slot-";
/** The name that a frame gives its source is cut to this many characters. */
export const MAX_SOURCE_LENGTH = 128;

export interface Kinect2Joint {
  /** Metres, camera space. */
  cameraX: number;
  cameraY: number;
  cameraZ: number;
  /** The bone that ends at this joint, in camera space; all zero where the sensor gives none. */
  orientationX: number;
  orientationY: number;
  orientationZ: number;
  orientationW: number;
  /** Shares of the depth and colour pictures' width and height. Posewire does not read them. */
  depthX?: number;
  depthY?: number;
  colorX?: number;
  colorY?: number;
  jointType: number;
  /** 0 not tracked, 1 inferred, 2 tracked. A sensor with continuous confidence has fractions. */
  trackingState: number;
}

export interface Kinect2TrackedBody {
  bodyIndex: number;
  tracked: true;
  trackingId: string;
  leftHandState: number;
  rightHandState: number;
  joints: Kinect2Joint[];
}

export type Kinect2Body = Kinect2TrackedBody | { bodyIndex: number; tracked: false };

/** The `kinect2` package's body frame, with a time. */
export interface Kinect2Frame {
  /** Seconds. */
  time: number;
  bodies: Kinect2Body[];
  /** What the bodies came from, if not a Kinect v2. They have its 25 joints all the same. */
  sensor?: SensorName;
  floorClipPlane?: { x: number; y: number; z: number; w: number };
}

/** A time as its source wrote it. */
export interface Stamp {
  readonly value: number;
  /** Units of `value` in a second; undefined where the field's name does not say. */
  readonly perSecond: number | undefined;
  /** Written as hours, minutes and seconds, so no option can change its unit. */
  readonly isClock?: boolean;
  /** Written by Posewire, so its unit is right whatever rate that gives. */
  readonly isCertain?: boolean;
}

/** What places a body in camera space, where its sensor sees no depth and gives it relative to its hips. */
export interface Unplaced {
  /** Per joint, if known: shares of the picture's width from the left and of its height from the top. */
  readonly picture: readonly (Vec3 | undefined)[];
  /** The picture's width over its height. */
  readonly aspect: number | undefined;
}

/** A body with the solver's 25 joints, whatever sensor and layout it came from. */
export interface SensedBody {
  readonly id: string;
  readonly slot: number;
  /** Laid out as `kernels/body-layout.ts` says. */
  readonly row: Float32Array;
  /** A bit for each joint that the file leaves out or gives no position. */
  readonly missing?: number;
  /** Where the row was made from another sensor's own joints. */
  readonly sensor?: SensorName;
  readonly unplaced?: Unplaced;
}

/** `kinectron` is kinect2's bodies with no frames around them. A `bare-table` has no header. */
export type Layout =
  | "kinect2"
  | "kinectron"
  | "csharp"
  | "json"
  | "table"
  | "bare-table"
  | "ntu"
  | "msr"
  | "k2"
  | "k4b"
  | "binary";

/** What every file layout is read into, in the file's own units. */
export interface SensedFrame {
  readonly stamp: Stamp | undefined;
  /** The floor plane x, y, z, w in camera space. */
  readonly floor: readonly number[] | undefined;
  readonly bodies: readonly SensedBody[];
  /** What the frame says that it is from. */
  readonly sensor?: SensorName;
  readonly sequence?: number;
  readonly source?: string;
}

/** Reports something doubtful. Only the first message of each `code` reaches the user. */
export type WarnOnce = Warn;
