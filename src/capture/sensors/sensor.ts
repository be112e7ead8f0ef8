// A sensor is a table. The solver has one set of joints, which are the Kinect v2's (joints.ts), and a table says how a
// sensor's own make them.
import type { Vec3 } from "../../math/vec3.ts";
import type { JointName } from "../joints.ts";

export const SENSOR_NAMES = ["kinect2", "kinect1", "azure", "mediapipe"] as const;
export type SensorName = typeof SENSOR_NAMES[number];

/** A weighted sum of a sensor's joints. The weights add up to 1 for a point, and to 0 for a direction. */
export type Blend = Readonly<Partial<Record<string, number>>>;

/** A sensor's joint whose quaternion orients a bone, and the axes of that joint that are the solver's +Y and +Z. */
type BoneAxes = readonly [joint: string, y: Vec3, z: Vec3];

export interface Sensor {
  readonly name: SensorName;
  readonly title: string;
  /** In the sensor's order. */
  readonly joints: readonly string[];
  /** The signs that take its axes to camera space: +X to its left, +Y up, +Z ahead. */
  readonly axes: Vec3;
  readonly units: "m" | "mm";
  /** The top of its scale of confidence, and what a value on that scale is worth from 0 to 1. */
  readonly maxConfidence: number;
  confidence(value: number): number;
  /** The solver's joints that differ from the sensor's of the same name. */
  readonly blends?: Readonly<Partial<Record<JointName, Blend>>>;
  /** By the solver's joint at which a bone ends. */
  readonly bones?: Readonly<Partial<Record<JointName, BoneAxes>>>;
  /** The directions that show how the head is turned. They replace the head joint. */
  readonly face?: { readonly left: Blend; readonly ahead: Blend };
  /** Whether it tells a back from a front. One that does not has everybody face it. */
  readonly seesBacks: boolean;
  /** Without depth, it gives a body around its hips, and only the picture says where that is. */
  readonly seesDepth: boolean;
}

const SIDES = ["Left", "Right"] as const;

/** Joint names for these parts: all of the left side's, then all of the right's. */
export const leftThenRight = (...parts: string[]): string[] =>
  SIDES.flatMap((side) => parts.map((part) => part + side));

/** Joint names for these parts: the left and the right of each in turn. */
export const inPairs = (...parts: string[]): string[] => parts.flatMap((part) => leftThenRight(part));

/** The entries of a table for both sides. */
export const bothSides = <T extends object>(entries: (side: typeof SIDES[number]) => T): T =>
  Object.assign({}, ...SIDES.map(entries));
