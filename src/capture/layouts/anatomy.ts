// Whether a row of numbers is a human body, and in what unit and quaternion order.
import { BODY_ORIENTATIONS, BODY_POSITIONS } from "../../kernels/body-layout.ts";
import { Joint, JOINT_NAMES, JOINT_PARENTS } from "../joints.ts";

/** Metres, for an adult as the sensor sees one, by the joint that ends the bone. Hands and feet vary too much. */
const USUAL_LENGTHS = {
  spineMid: 0.29,
  spineShoulder: 0.22,
  neck: 0.075,
  head: 0.14,
  shoulder: 0.18,
  elbow: 0.26,
  wrist: 0.24,
  hip: 0.085,
  knee: 0.38,
  ankle: 0.38,
} as Readonly<Record<string, number>>;
const BONES = JOINT_NAMES.map((name, joint) => ({ joint, usual: USUAL_LENGTHS[name.replace(/Left|Right/, "")] }))
  .filter((bone) => bone.usual);
const MIN_BONES = 6;
/** A bone fits if it is within this factor of its share of the body, and a body if this share of its bones do. */
const BONE_TOLERANCE = 1.7;
const FITTING_SHARE = 0.74;

// deno-fmt-ignore
const LIMB_ENDS = [
  Joint.elbowLeft, Joint.wristLeft, Joint.elbowRight, Joint.wristRight,
  Joint.kneeLeft, Joint.ankleLeft, Joint.kneeRight, Joint.ankleRight,
];
/** 30°. The sensor's own quaternions agree with its positions to 0.01°. */
const AGREEING_COSINE = 0.866;

/** In the row's own unit. NaN unless both joints are there. */
export function jointDistance(a: Float32Array, jointA: number, b: Float32Array, jointB: number): number {
  const p = BODY_POSITIONS + 4 * jointA, q = BODY_POSITIONS + 4 * jointB;
  const x = a[p] - b[q], y = a[p + 1] - b[q + 1], z = a[p + 2] - b[q + 2];
  return a[p + 3] > 0 && b[q + 3] > 0 ? Math.sqrt(x * x + y * y + z * z) : NaN;
}

export interface BodyMeasures {
  /** Against a usual adult in metres: about 1, or 1,000 for millimetres. */
  readonly size: number;
  readonly isHuman: boolean;
}

/** Undefined for a body with too few bones to judge. */
export function measureBody(row: Float32Array): BodyMeasures | undefined {
  const ratios = BONES.map(({ joint, usual }) => jointDistance(row, joint, row, JOINT_PARENTS[joint]) / usual)
    .filter((ratio) => ratio >= 0).sort((a, b) => a - b);
  if (ratios.length < MIN_BONES) return undefined;
  const size = ratios[ratios.length >> 1];
  const fitting = ratios.filter((ratio) => ratio > size / BONE_TOLERANCE && ratio < size * BONE_TOLERANCE);
  return { size, isHuman: fitting.length >= FITTING_SHARE * ratios.length };
}

/** Whether a body of this `size` is as the sensor usually sees one: head up, and 0.3 to 12 m ahead. */
export function isInCameraSpace(row: Float32Array, size: number): boolean {
  const top = BODY_POSITIONS + 4 * Joint.spineShoulder, mid = BODY_POSITIONS + 4 * Joint.spineMid;
  const length = jointDistance(row, Joint.spineShoulder, row, Joint.spineMid), depth = row[top + 2] / size;
  return Number.isNaN(length) || (row[top + 1] - row[mid + 1] > 0.5 * length && depth > 0.3 && depth < 12);
}

/** Of eight limbs, how many have a quaternion that fails to take +Y along the bone; undefined if none has one. */
export function disagreeingLimbs(row: Float32Array, wFirst = false): number | undefined {
  let disagreeing: number | undefined;
  const offset = Number(wFirst);
  for (const joint of LIMB_ENDS) {
    const end = BODY_POSITIONS + 4 * joint, start = BODY_POSITIONS + 4 * JOINT_PARENTS[joint];
    const q = BODY_ORIENTATIONS + 4 * joint;
    const x = row[q + offset], y = row[q + 1 + offset], z = row[q + 2 + offset], w = row[wFirst ? q : q + 3];
    if (row[start + 3] === 0 || (x === 0 && y === 0 && z === 0 && w === 0)) continue;
    const dx = row[end] - row[start], dy = row[end + 1] - row[start + 1], dz = row[end + 2] - row[start + 2];
    const along = 2 * (x * y - w * z) * dx + (1 - 2 * (x * x + z * z)) * dy + 2 * (y * z + w * x) * dz;
    disagreeing = (disagreeing ?? 0) + Number(along < AGREEING_COSINE * Math.sqrt(dx * dx + dy * dy + dz * dz));
  }
  return disagreeing;
}
