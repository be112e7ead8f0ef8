// The Kinect's skeleton as the kernels see it. layout.ts says what each field means.
import * as quat from "../math/quat.ts";
import { DEGREE } from "../math/scalar.ts";
import { type Vec3, X, Y, Z, ZERO } from "../math/vec3.ts";
import * as L from "./layout.ts";

// deno-fmt-ignore
const [
  BASE, MID, NECK, HEAD, SHOULDER_L, ELBOW_L, WRIST_L, HAND_L, SHOULDER_R, ELBOW_R, WRIST_R, HAND_R,
  HIP_L, KNEE_L, ANKLE_L, FOOT_L, HIP_R, KNEE_R, ANKLE_R, FOOT_R, TOP, , THUMB_L, , THUMB_R,
] = Array.from({ length: 25 }, (_, joint) => joint);

const RIGHT: Vec3 = [-1, 0, 0], DOWN: Vec3 = [0, -1, 0];
/** At ease, the sensor's collarbones slope down by 17°, and its feet by 20° from ankle to toe. */
const collarbone = (side: number): Vec3 => [side * Math.cos(17 * DEGREE), -Math.sin(17 * DEGREE), 0];
const FOOT: Vec3 = [0, -Math.sin(20 * DEGREE), Math.cos(20 * DEGREE)];

interface Character {
  readonly slack: number;
  readonly speed: number;
  readonly lag: number;
  readonly brisk: number;
  readonly noise: number;
  /** Degrees. */
  readonly limit?: number;
}

const SPINE: Character = { slack: 0.05, speed: 1, lag: 0.06, brisk: 1, noise: 0.02 };
const GIRTH: Character = { slack: 0.05, speed: 1, lag: 0.07, brisk: 2, noise: 0.04 };
const COLLAR: Character = { slack: 0.04, speed: 1, lag: 0.12, brisk: 2, noise: 0.08, limit: 30 };
const NECKS: Character = { slack: 0.04, speed: 1, lag: 0.1, brisk: 1.5, noise: 0.05, limit: 55 };
const ARM: Character = { slack: 0.05, speed: 1.8, lag: 0.04, brisk: 4, noise: 0.018 };
const LEG: Character = { slack: 0.05, speed: 1.5, lag: 0.07, brisk: 2, noise: 0.025 };
const HAND: Character = { slack: 0.03, speed: 0.8, lag: 0.12, brisk: 5, noise: 0.2, limit: 70 };
const FEET: Character = { slack: 0.11, speed: 0.6, lag: 0.15, brisk: 6, noise: 0.3, limit: 45 };
const THUMB: Character = { slack: 0.6, speed: 0.9, lag: 0.16, brisk: 6, noise: 0.4 };
const ROOT: Character = { slack: 0.1, speed: 5, lag: 0.04, brisk: 0.5, noise: 0.004 };
const ANKLE: Character = { slack: 0.04, speed: 2.5, lag: 0.03, brisk: 1, noise: 0.01 };

type Segment = readonly [from: number, to: number, rest: Vec3, character: Character];
const SPARE: Segment = [BASE, BASE, ZERO, ROOT];

/** Four lanes a line, a line a group. */
// deno-fmt-ignore
const SEGMENTS: readonly Segment[] = [
  [BASE, MID, Y, SPINE], [MID, TOP, Y, SPINE], [HIP_R, HIP_L, X, GIRTH], [SHOULDER_R, SHOULDER_L, X, GIRTH],
  [TOP, SHOULDER_L, collarbone(1), COLLAR], [TOP, SHOULDER_R, collarbone(-1), COLLAR], [TOP, HEAD, Y, NECKS], [NECK, HEAD, Y, NECKS],
  [SHOULDER_L, ELBOW_L, X, ARM], [SHOULDER_R, ELBOW_R, RIGHT, ARM], [HIP_L, KNEE_L, DOWN, LEG], [HIP_R, KNEE_R, DOWN, LEG],
  [ELBOW_L, WRIST_L, X, { ...ARM, limit: 160 }], [ELBOW_R, WRIST_R, RIGHT, { ...ARM, limit: 160 }],
    [KNEE_L, ANKLE_L, DOWN, { ...LEG, limit: 160 }], [KNEE_R, ANKLE_R, DOWN, { ...LEG, limit: 160 }],
  [WRIST_L, HAND_L, X, HAND], [WRIST_R, HAND_R, RIGHT, HAND], [ANKLE_L, FOOT_L, FOOT, FEET], [ANKLE_R, FOOT_R, FOOT, FEET],
  [HAND_L, THUMB_L, Z, THUMB], [HAND_R, THUMB_R, Z, THUMB], SPARE, SPARE,
  [BASE, BASE, ZERO, ROOT], SPARE, [BASE, BASE, ZERO, ANKLE], [BASE, BASE, ZERO, ANKLE],
];

export function writeSegmentTable(table: Float32Array): void {
  SEGMENTS.forEach(([from, to, rest, { slack, speed, lag, brisk, noise, limit = 180 }], i) => {
    const fields = [from, to, slack, speed, lag, brisk, noise, ...rest, Math.max(Math.cos(limit * DEGREE / 2), 0)];
    fields.forEach((value, field) => table[(i >> 2) * L.SEGMENT_STRIDE + 4 * field + (i & 3)] = value);
  });
}

/**
 * A joint's quaternion describes the bone that ends there, with +Y along it. `zAxis` is where its +Z points in the
 * T-pose; a bone without one has no quaternion.
 */
type SensedBone = readonly [parent: number, from: number, to: number, rest: Vec3, zAxis?: Vec3];

/** In the order of the neutral pose's bones. */
// deno-fmt-ignore
const SENSED_BONES: readonly SensedBone[] = [
  [-1, BASE, MID, Y, Z], [0, BASE, MID, Y, Z], [1, MID, TOP, Y, Z], [2, MID, TOP, Y, Z],
  [3, TOP, SHOULDER_L, collarbone(1), Z], [3, TOP, SHOULDER_R, collarbone(-1), Z], [3, TOP, NECK, Y, Z], [6, NECK, HEAD, Y],
  [3, SHOULDER_L, ELBOW_L, X, Y], [3, SHOULDER_R, ELBOW_R, RIGHT, Y], [0, HIP_L, KNEE_L, DOWN, X], [0, HIP_R, KNEE_R, DOWN, RIGHT],
  [8, ELBOW_L, WRIST_L, X, Z], [9, ELBOW_R, WRIST_R, RIGHT, Z], [10, KNEE_L, ANKLE_L, DOWN, X], [11, KNEE_R, ANKLE_R, DOWN, RIGHT],
  [12, WRIST_L, HAND_L, X, Z], [13, WRIST_R, HAND_R, RIGHT, Z], [14, ANKLE_L, FOOT_L, FOOT], [15, ANKLE_R, FOOT_R, FOOT],
];

export function writeSensorTable(table: Float32Array): void {
  SENSED_BONES.forEach(([parent, from, to, rest, zAxis], bone) => {
    // The hips are the exception: the root joint ends no bone, and its quaternion is theirs.
    const joint = !zAxis ? -1 : parent < 0 ? from : to;
    const offset = zAxis ? quat.invert(quat.fromYZ(rest, zAxis)) : [0, 0, 0, 0];
    table.set([joint, from, to, parent, ...offset, ...rest], bone * L.SENSOR_STRIDE);
  });
}
