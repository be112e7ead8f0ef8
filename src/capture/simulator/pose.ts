// A body in a known pose: the ground truth that the virtual sensor looks at. All in glTF space, metres.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { clamp, DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type Side, SIDES } from "../../pose/humanoid.ts";
import { HandState, Joint, JOINT_NAMES, JOINT_PARENTS, type JointName } from "../joints.ts";

type Limb = "Shoulder" | "UpperArm" | "LowerArm" | "Hand" | "UpperLeg" | "LowerLeg" | "Foot";
export type PoseBone = "hips" | "spine" | "chest" | "neck" | "head" | `${Side}${Limb}`;

/** Each joint's offset from its parent in the T-pose. */
export type Build = Readonly<Record<JointName, Vec3>>;

export interface BodyPose {
  /** Where spineBase is. */
  readonly hips: Vec3;
  /** World rotations. Identities make a T-pose facing +Z, palms down; elbows fold toward +Z and knees toward −Z. */
  readonly rotations: Readonly<Record<PoseBone, Quat>>;
  /** The left and right hand states, as the sensor numbers them. */
  readonly hands: readonly [left: number, right: number];
  readonly build: Build;
}

export const jointOn = (side: Side, name: string): JointName =>
  name + (side === "left" ? "Left" : "Right") as JointName;
/** The same offset or position on the given side, from the left side's. */
export const onSide = (side: Side, [x, y, z]: Vec3): Vec3 => [side === "left" ? x : -x, y, z];

/** Each joint of the left side, the bone that moves it, and its offset as measured on real recordings. */
const LIMB_JOINTS: readonly (readonly [string, Limb | "hips", Vec3])[] = [
  ["shoulder", "Shoulder", [0.18, -0.06, 0]],
  ["elbow", "UpperArm", [0.27, 0, 0]],
  ["wrist", "LowerArm", [0.24, 0, 0]],
  ["hand", "Hand", [0.075, 0, 0]],
  ["handTip", "Hand", [0.075, 0, 0]],
  ["thumb", "Hand", [0.01, 0, 0.05]],
  ["hip", "hips", [0.07, 0, 0.035]],
  ["knee", "UpperLeg", [0, -0.4, 0]],
  ["ankle", "LowerLeg", [0, -0.38, 0]],
  ["foot", "Foot", [0, -0.05, 0.12]],
];

/** Parents first. */
const SKELETON: readonly (readonly [JointName, PoseBone, Vec3])[] = [
  ["spineBase", "hips", vec3.ZERO],
  ["spineMid", "spine", [0, 0.31, 0]],
  ["spineShoulder", "chest", [0, 0.225, 0]],
  ["neck", "neck", [0, 0.073, 0]],
  ["head", "head", [0, 0.14, 0]],
  ...SIDES.flatMap((side) =>
    LIMB_JOINTS.map(([name, bone, offset]) =>
      [jointOn(side, name), bone === "hips" ? bone : `${side}${bone}` as const, onSide(side, offset)] as const
    )
  ),
];

export const ADULT_BUILD = Object.fromEntries(SKELETON.map(([joint, , offset]) => [joint, offset])) as Build;
/** Metres above the floor, standing with straight legs. */
export const ANKLE_HEIGHT = 0.1;
export const HIPS_HEIGHT = ANKLE_HEIGHT - ADULT_BUILD.kneeLeft[1] - ADULT_BUILD.ankleLeft[1];

/** The bone that moves each joint, in the sensor's order. */
export const JOINT_BONES: readonly PoseBone[] = JOINT_NAMES.map((name) => SKELETON.find(([of]) => of === name)![1]);

/** Parents first, each with the bone that it hangs from. */
const BONE_PARENTS = new Map<PoseBone, PoseBone>([["hips", "hips"], ["spine", "hips"]]);
for (const [joint, bone] of SKELETON) {
  if (!BONE_PARENTS.has(bone)) BONE_PARENTS.set(bone, JOINT_BONES[JOINT_PARENTS[Joint[joint]]]);
}
export const POSE_BONES: readonly PoseBone[] = [...BONE_PARENTS.keys()];

export const rotationX = (degrees: number): Quat => quat.fromAxisAngle(vec3.X, degrees * DEGREE);
export const rotationY = (degrees: number): Quat => quat.fromAxisAngle(vec3.Y, degrees * DEGREE);
export const rotationZ = (degrees: number): Quat => quat.fromAxisAngle(vec3.Z, degrees * DEGREE);

/** The T-pose at the origin, but for the given world rotations. A bone without one turns with its parent. */
export function tPose(
  given: Partial<Record<PoseBone, Quat>> = {},
  rest: Partial<Omit<BodyPose, "rotations">> = {},
): BodyPose {
  const rotations = {} as Record<PoseBone, Quat>;
  for (const [bone, parent] of BONE_PARENTS) rotations[bone] = given[bone] ?? rotations[parent] ?? quat.IDENTITY;
  return { hips: [0, HIPS_HEIGHT, 0], hands: [HandState.open, HandState.open], build: ADULT_BUILD, ...rest, rotations };
}

/** Where the 25 joints are, in the sensor's order. */
export function jointPositions({ hips, rotations, build }: BodyPose): Vec3[] {
  const positions = new Array<Vec3>(JOINT_NAMES.length);
  for (const [name, bone] of SKELETON) {
    const parent = positions[JOINT_PARENTS[Joint[name]]] ?? hips;
    positions[Joint[name]] = vec3.add(parent, quat.rotate(rotations[bone], build[name]));
  }
  return positions;
}

/** The pose turned about the vertical through the origin, then moved. */
export function movePose(pose: BodyPose, offset: Vec3, yawDegrees = 0): BodyPose {
  const rotation = rotationY(yawDegrees), rotations = { ...pose.rotations };
  for (const bone of POSE_BONES) rotations[bone] = quat.multiply(rotation, rotations[bone]);
  return { ...pose, hips: vec3.add(quat.rotate(rotation, pose.hips), offset), rotations };
}

/** The pose with one leg bent so that its ankle is at `ankle`, or as near as it reaches. The knee follows the toes. */
export function placeLeg(pose: BodyPose, side: Side, ankle: Vec3, foot: Quat = quat.IDENTITY): BodyPose {
  const { build } = pose;
  const hip = vec3.add(pose.hips, quat.rotate(pose.rotations.hips, build[jointOn(side, "hip")]));
  const thigh = vec3.length(build[jointOn(side, "knee")]), shin = vec3.length(build[jointOn(side, "ankle")]);
  const reach = clamp(vec3.distance(hip, ankle), Math.abs(thigh - shin) + 1e-6, thigh + shin);
  const cornerAngle = (beside: number, opposite: number): number =>
    Math.acos(clamp((beside * beside + reach * reach - opposite * opposite) / (2 * beside * reach), -1, 1)) / DEGREE;

  const up = vec3.sub(hip, ankle),
    hinge = vec3.add(quat.rotate(foot, vec3.X), quat.rotate(pose.rotations.hips, vec3.X));
  const straight = quat.fromYZ(up, vec3.cross(hinge, up));
  const rotations = {
    ...pose.rotations,
    [`${side}UpperLeg`]: quat.multiply(straight, rotationX(-cornerAngle(thigh, shin))),
    [`${side}LowerLeg`]: quat.multiply(straight, rotationX(cornerAngle(shin, thigh))),
    [`${side}Foot`]: foot,
  };
  return { ...pose, rotations };
}
