// A sensor is a table. The solver has one set of joints, which are the Kinect v2's (joints.ts), and a table says how a
// sensor's own make them.
import type { Vec3 } from "../../math/vec3.ts";
import type { JointName } from "../joints.ts";

export const SENSOR_NAMES = ["kinect2", "kinect1", "azure", "mediapipe"] as const;
export type SensorName = typeof SENSOR_NAMES[number];

/** A weighted sum of a sensor's joints. The weights add up to 1 for a point, and to 0 for a direction. */
export type Blend<Own extends string = string> = Readonly<Partial<Record<Own, number>>>;

/** A sensor's joint whose quaternion orients a bone, and the axes of that joint that are the solver's +Y and +Z. */
export type BoneAxes<Own extends string = string> = readonly [joint: Own, y: Vec3, z: Vec3];

export interface Sensor<Own extends string = string> {
  readonly name: SensorName;
  readonly title: string;
  /** In the sensor's order. */
  readonly joints: readonly Own[];
  /** The signs that take its axes to camera space: +X to its left, +Y up, +Z ahead. */
  readonly axes: Vec3;
  readonly units: "m" | "mm";
  /** The top of its scale of confidence, and what a value on that scale is worth from 0 to 1. */
  readonly maxConfidence: number;
  confidence(value: number): number;
  /** The solver's joints that differ from the sensor's of the same name. */
  readonly blends?: Readonly<Partial<Record<JointName, Blend<Own>>>>;
  /** By the solver's joint at which a bone ends. */
  readonly bones?: Readonly<Partial<Record<JointName, BoneAxes<Own>>>>;
  /** The directions that show how the head is turned. They replace the head joint. */
  readonly face?: { readonly left: Blend<Own>; readonly ahead: Blend<Own> };
  /** Whether it tells a back from a front. One that does not has everybody face it. */
  readonly seesBacks: boolean;
  /** Without depth, it gives a body around its hips, and only the picture says where that is. */
  readonly seesDepth: boolean;
}

const SIDES = ["Left", "Right"] as const;

/** The entries of a table for both sides. */
export const bothSides = <T extends object>(entries: (side: typeof SIDES[number]) => T): T =>
  Object.assign({}, ...SIDES.map(entries));
