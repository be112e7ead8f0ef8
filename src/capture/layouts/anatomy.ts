// Whether a row of numbers is a human body, and in what unit and quaternion order.
import { BODY_ORIENTATIONS, BODY_POSITIONS } from "../../kernels/body-layout.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { isSeen, positionIn } from "../body-row.ts";
import { Joint, JOINT_NAMES, JOINT_PARENTS } from "../joints.ts";
import { areOffsetsAlongBones, arePixels, type NotPositions } from "./not-positions.ts";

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

interface BodyMeasures {
  /** Against a usual adult in metres: about 1, or 1,000 for millimetres. */
  readonly size: number;
  /** The share of its bones that have their usual proportions. */
  readonly fit: number;
  readonly isHuman: boolean;
}

/** Undefined for a body with too few bones to judge. */
export function measureBody(row: Float32Array): BodyMeasures | undefined {
  const ratios = BONES.map(({ joint, usual }) => jointDistance(row, joint, row, JOINT_PARENTS[joint]) / usual)
    .filter((ratio) => ratio >= 0).sort((a, b) => a - b);
  if (ratios.length < MIN_BONES) return undefined;
  const size = ratios[ratios.length >> 1];
  const fitting = ratios.filter((ratio) => ratio > size / BONE_TOLERANCE && ratio < size * BONE_TOLERANCE);
  return { size, fit: fitting.length / ratios.length, isHuman: fitting.length >= FITTING_SHARE * ratios.length };
}

/** The sum of the vectors between these pairs of joints, leaving out any with an end that is not seen. */
function span(row: Float32Array, ...pairs: (readonly [from: number, to: number])[]): Vec3 {
  return pairs.filter((pair) => pair.every((joint) => isSeen(row, joint)))
    .reduce<Vec3>((sum, [from, to]) => vec3.add(sum, vec3.sub(positionIn(row, to), positionIn(row, from))), [0, 0, 0]);
}

/** Up the trunk, by whichever of its joints the sensor has. */
const trunkOf = (row: Float32Array): Vec3 =>
  span(
    row,
    [Joint.spineMid, Joint.spineShoulder],
    [Joint.hipLeft, Joint.shoulderLeft],
    [Joint.hipRight, Joint.shoulderRight],
  );

/** The cosine between the trunk and `up`, which is of unit length. NaN where there is no trunk. */
export function uprightness(row: Float32Array, up: readonly number[] = [0, 1, 0]): number {
  const trunk = trunkOf(row);
  return vec3.dot(trunk, vec3.read(up)) / vec3.length(trunk);
}

/** The cosine between +Y and the line from the ankles up the trunk, which stays steep in a squat or a bow. */
export function overallUprightness(row: Float32Array): number {
  const legs = span(row, [Joint.ankleLeft, Joint.hipLeft], [Joint.ankleRight, Joint.hipRight]);
  const line = vec3.add(trunkOf(row), legs);
  return line[1] / vec3.length(line);
}

/** Whether a body of this `size` is 0.3 to 12 m ahead of the sensor. */
export function isInRange(row: Float32Array, size: number): boolean {
  const joint = [Joint.spineShoulder, Joint.shoulderLeft].find((joint) => isSeen(row, joint));
  const depth = joint === undefined ? 1 : positionIn(row, joint)[2] / size;
  return depth > 0.3 && depth < 12;
}

/** Whether a body of this `size` is as the sensor usually sees one: head up, and in range. */
export const isInCameraSpace = (row: Float32Array, size: number, up?: readonly number[]): boolean =>
  !(uprightness(row, up) <= 0.5) && isInRange(row, size);

/** Whether left and right are as in a mirror. The toes show the front; without them the body faces the sensor. */
export function isMirrorImage(row: Float32Array): boolean {
  const left = span(row, [Joint.shoulderRight, Joint.shoulderLeft], [Joint.hipRight, Joint.hipLeft]);
  const toes = span(row, [Joint.ankleLeft, Joint.footLeft], [Joint.ankleRight, Joint.footRight]);
  const front = vec3.cross(left, trunkOf(row)),
    cosine = vec3.dot(front, toes) / (vec3.length(front) * vec3.length(toes));
  return Math.abs(cosine) > 0.3 ? cosine < 0 : front[2] > 0;
}

/** What a row holds in place of positions, if that can be told. */
export function kindOfBody(row: Float32Array): NotPositions | undefined {
  const joints = JOINT_NAMES.map((_, joint) => joint).filter((joint) => isSeen(row, joint));
  const points = joints.map((joint) => positionIn(row, joint)), measures = measureBody(row);
  if (!measures) return undefined;
  // A person in millimetres with +Y down may lie wholly to one side of the sensor's axes, as pixels do.
  const isInMillimetres = measures.isHuman && measures.size > 500 && isInRange(row, measures.size);
  if (arePixels(points) && uprightness(row) < 0 && !isInMillimetres) return "pixels";
  if (measures.isHuman) return undefined;
  const summed = row.slice();
  const sum = (joint: number): Vec3 =>
    joint < 0 ? [0, 0, 0] : vec3.add(sum(JOINT_PARENTS[joint]), positionIn(row, joint));
  for (const joint of joints) summed.set(sum(joint), BODY_POSITIONS + 4 * joint);
  if (measureBody(summed)?.isHuman || areOffsetsAlongBones(points)) return "offsets";
  // Three parts of a unit quaternion are never longer than 1, and seldom much shorter.
  const lengths = points.map(vec3.length), long = lengths.filter((length) => length > 0.6);
  return lengths.every((length) => length <= 1.001) && long.length > 0.6 * lengths.length ? "orientations" : undefined;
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
