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
/** In a relaxed stance, the sensor's collarbones slope down by 17°, and its feet by 20° from ankle to toe. */
const collarbone = (side: number): Vec3 => [side * Math.cos(17 * DEGREE), -Math.sin(17 * DEGREE), 0];
const FOOT: Vec3 = [0, -Math.sin(20 * DEGREE), Math.cos(20 * DEGREE)];

/** How one kind of segment is filtered and limited. */
interface SegmentTuning {
  /** Outlier rejection: the residual that is accepted at once, in metres (legs for points), and its growth a second. */
  readonly gate: number;
  readonly gateRate: number;
  /** Seconds for which rejected samples must agree with each other to be believed. */
  readonly confirm?: number;
  /** One Euro: the cutoff at rest in Hz, and the Hz added per unit of speed (radians, or for points legs, a second). */
  readonly minCutoff: number;
  readonly beta: number;
  /** Look-ahead smoothing: the deviation that is as likely to be noise as motion, in radians (legs for points). */
  readonly noise: number;
  /** The furthest swing from the T-pose, relative to the parent bone, in degrees. */
  readonly limit?: number;
}

const SPINE: SegmentTuning = { gate: 0.05, gateRate: 1, minCutoff: 2.65258, beta: 2.65258, noise: 0.02 };
const ACROSS: SegmentTuning = { gate: 0.05, gateRate: 1, minCutoff: 2.27364, beta: 1.13682, noise: 0.04 };
const COLLAR: SegmentTuning = { gate: 0.04, gateRate: 1, minCutoff: 1.32629, beta: 0.663146, noise: 0.08, limit: 30 };
const NECKS: SegmentTuning = { gate: 0.04, gateRate: 1, minCutoff: 1.59155, beta: 1.06103, noise: 0.05, limit: 55 };
const ARM: SegmentTuning = { gate: 0.05, gateRate: 2.4, minCutoff: 2.9, beta: 1.75, noise: 0.018 };
const LEG: SegmentTuning = { gate: 0.05, gateRate: 1.5, minCutoff: 2.27364, beta: 1.13682, noise: 0.025 };
const HAND: SegmentTuning = { gate: 0.03, gateRate: 0.8, minCutoff: 1.32629, beta: 0.265258, noise: 0.2, limit: 70 };
const FEET: SegmentTuning = { gate: 0.11, gateRate: 0.6, minCutoff: 1.06103, beta: 0.176839, noise: 0.3, limit: 45 };
const THUMB: SegmentTuning = {
  gate: 0.6,
  gateRate: 0.9,
  confirm: 0.22,
  minCutoff: 0.994718,
  beta: 0.165786,
  noise: 0.4,
};
const ROOT: SegmentTuning = { gate: 0.1, gateRate: 5, minCutoff: 3.97887, beta: 7.95775, noise: 0.004 };
const FACE: SegmentTuning = { gate: 0.3, gateRate: 6, minCutoff: 1.59155, beta: 1.06103, noise: 0.07 };
const ANKLE: SegmentTuning = { gate: 0.04, gateRate: 2.5, minCutoff: 5.30516, beta: 5.30516, noise: 0.01 };

/** Three of the sensor's frames. */
const CONFIRM = 0.09;
/** Per group and lane: the longest that a segment is on any body, in metres. Thumb sides and points have no length. */
const MAX_LENGTHS = [
  [0.5, 0.45, 0.45, 0.6],
  [0.35, 0.35, 0.4, 0.3],
  [0.45, 0.45, 0.65, 0.65],
  [0.42, 0.42, 0.65, 0.65],
  [0.2, 0.2, 0.28, 0.28],
].flat();

type Segment = readonly [from: number, to: number, rest: Vec3, tuning: SegmentTuning];
const SPARE: Segment = [BASE, BASE, ZERO, ROOT];

/** One line per group, with its four lanes. */
// deno-fmt-ignore
const SEGMENTS: readonly Segment[] = [
  [BASE, MID, Y, SPINE], [MID, TOP, Y, SPINE], [HIP_R, HIP_L, X, ACROSS], [SHOULDER_R, SHOULDER_L, X, ACROSS],
  [TOP, SHOULDER_L, collarbone(1), COLLAR], [TOP, SHOULDER_R, collarbone(-1), COLLAR], [TOP, HEAD, Y, NECKS], [NECK, HEAD, Y, NECKS],
  [SHOULDER_L, ELBOW_L, X, ARM], [SHOULDER_R, ELBOW_R, RIGHT, ARM], [HIP_L, KNEE_L, DOWN, LEG], [HIP_R, KNEE_R, DOWN, LEG],
  [ELBOW_L, WRIST_L, X, { ...ARM, limit: 160 }], [ELBOW_R, WRIST_R, RIGHT, { ...ARM, limit: 160 }],
    [KNEE_L, ANKLE_L, DOWN, { ...LEG, limit: 160 }], [KNEE_R, ANKLE_R, DOWN, { ...LEG, limit: 160 }],
  [WRIST_L, HAND_L, X, HAND], [WRIST_R, HAND_R, RIGHT, HAND], [ANKLE_L, FOOT_L, FOOT, FEET], [ANKLE_R, FOOT_R, FOOT, FEET],
  [HAND_L, THUMB_L, Z, THUMB], [HAND_R, THUMB_R, Z, THUMB], SPARE, SPARE,
  [BASE, BASE, ZERO, ROOT], [BASE, BASE, ZERO, FACE], [BASE, BASE, ZERO, ANKLE], [BASE, BASE, ZERO, ANKLE],
];

export function writeSegmentTable(table: Float32Array): void {
  SEGMENTS.forEach(
    ([from, to, rest, { gate, gateRate, minCutoff, beta, noise, limit = 180, confirm = CONFIRM }], i) => {
      const minW = Math.max(Math.cos(limit * DEGREE / 2), 0);
      const fields = [
        from,
        to,
        gate,
        gateRate,
        minCutoff,
        beta,
        noise,
        ...rest,
        minW,
        (MAX_LENGTHS[i] ?? Infinity) ** 2,
        confirm,
      ];
      fields.forEach((value, field) => table[(i >> 2) * L.SEGMENT_STRIDE + 4 * field + (i & 3)] = value);
    },
  );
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
