// A body as rounded boxes on its bones: what hands rest on, and what arms stay out of.
import { clamp } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { type BodyBone, type HumanBone, type Side, SIDES } from "../pose/humanoid.ts";
import type { Rig } from "./rig.ts";
import { TPose } from "./t-pose.ts";

/** A rounded box on a bone, along the T-pose's axes (+X left, +Y up, +Z forward), in the rig's world units. */
export interface Volume {
  /** From the bone's joint. */
  readonly centre: Vec3;
  /** Half its extent along each axis, rounding included. */
  readonly half: Vec3;
  /** Of its edges and corners. At most the least of `half`. */
  readonly radius: number;
}

export interface BodyVolumes {
  readonly source: "mesh" | "proportions";
  /** For the trunk bones that the rig has, the head, and each arm, hand and leg. A hand's has its fingers stretched. */
  readonly parts: Partial<Record<BodyBone, Volume>>;
}

export const TRUNK_BONES = ["hips", "spine", "chest", "upperChest"] as const;

/** The measures, in metres, of the adult whose flesh the numbers below describe. It is the mannequin. */
const ADULT = { trunk: 0.51, shoulder: 0.18, arm: 0.54, leg: 0.84 };
/** From the hip joints (0) to the shoulder joints (1): how far the trunk reaches sideways, forward and back. */
const TRUNK_SECTIONS = [
  [0, 0.152, 0.09, 0.116],
  [0.2, 0.148, 0.092, 0.098],
  [0.4, 0.122, 0.096, 0.082],
  [0.6, 0.136, 0.11, 0.094],
  [0.8, 0.152, 0.12, 0.11],
  [1, 0.158, 0.1, 0.108],
];
/** Where the trunk ends, on the same scale. */
const CROTCH = -0.17, NAPE = 1.13;

/** The box between two corners. `roundness` is its radius as a share of the most that it could be. */
export function boxBetween(low: Vec3, high: Vec3, roundness: number): Volume {
  const half = vec3.scale(vec3.sub(high, low), 0.5);
  return { centre: vec3.lerp(low, high, 0.5), half, radius: roundness * Math.min(...half) };
}

/** From a point, measured as `centre` is, to the surface. Below 0 inside. */
export function distanceToVolume({ centre, half, radius }: Volume, point: Vec3): number {
  const [x, y, z] = point.map((value, axis) => Math.abs(value - centre[axis]) - half[axis] + radius);
  return Math.hypot(Math.max(x, 0), Math.max(y, 0), Math.max(z, 0)) + Math.min(Math.max(x, y, z), 0) - radius;
}

/** From the hips bone to a bone's joint, in the T-pose. */
export function jointOf(pose: TPose, bone: HumanBone): Vec3 {
  const parent = pose.humanoidParent(bone);
  return parent ? vec3.add(jointOf(pose, parent), pose.offset(bone)) : vec3.ZERO;
}

/** From the hips bone to midway between the hip joints or the shoulder joints. */
export const midwayBetween = (pose: TPose, part: "UpperLeg" | "UpperArm"): Vec3 =>
  vec3.lerp(jointOf(pose, `left${part}`), jointOf(pose, `right${part}`), 0.5);

function trunkSection(level: number): Vec3 {
  const steps = TRUNK_SECTIONS.length - 1, at = clamp(level, 0, 1) * steps, row = Math.min(Math.floor(at), steps - 1);
  return vec3.lerp(vec3.read(TRUNK_SECTIONS[row], 1), vec3.read(TRUNK_SECTIONS[row + 1], 1), at - row);
}

function trunkAndHead(pose: TPose): BodyVolumes["parts"] {
  const pelvis = midwayBetween(pose, "UpperLeg"), shoulders = midwayBetween(pose, "UpperArm");
  const length = Math.max(shoulders[1] - pelvis[1], 0.1 * pose.legLength), tall = length / ADULT.trunk;
  const broad = Math.abs(jointOf(pose, "leftUpperArm")[0] - shoulders[0]) / ADULT.shoulder;
  const wide = clamp(broad, 0.6 * tall, 2 * tall), deep = Math.sqrt(wide * tall);
  const bones = TRUNK_BONES.filter((bone) => pose.has(bone));
  const levels = [CROTCH, ...bones.slice(1).map((bone) => clamp((jointOf(pose, bone)[1] - pelvis[1]) / length, 0, 1))];

  const parts: BodyVolumes["parts"] = {};
  bones.forEach((bone, i) => {
    const from = levels[i], to = Math.max(levels[i + 1] ?? NAPE, from), middle = (from + to) / 2;
    const [side, front, back] = trunkSection(middle), [x, , z] = vec3.lerp(pelvis, shoulders, clamp(middle, 0, 1));
    // Each reaches into its neighbours by most of its rounding, so that no groove runs round the body between them.
    const overlap = 0.06 * Math.min(wide, deep) / length;
    const bottom = pelvis[1] + length * Math.max(from - overlap, CROTCH);
    const top = pelvis[1] + length * Math.min(to + overlap, NAPE);
    const low: Vec3 = [x - side * wide, bottom, z - back * deep], high: Vec3 = [x + side * wide, top, z + front * deep];
    parts[bone] = boxBetween(vec3.sub(low, jointOf(pose, bone)), vec3.sub(high, jointOf(pose, bone)), 0.8);
  });
  parts.head = boxBetween(vec3.scale([-0.08, -0.052, -0.092], tall), vec3.scale([0.08, 0.17, 0.108], tall), 0.9);
  return parts;
}

function limbs(pose: TPose, side: Side): BodyVolumes["parts"] {
  const [upperArm, forearm, thigh, shin] = (["LowerArm", "Hand", "LowerLeg", "Foot"] as const)
    .map((end) => vec3.length(pose.offset(`${side}${end}`)));
  const arm = (upperArm + forearm) / ADULT.arm, leg = (thigh + shin) / ADULT.leg;
  const alongArm = (from: number, to: number, thick: number, wide: number): Volume => {
    const [low, high] = side === "left" ? [from, to] : [-to, -from];
    return boxBetween([low, -thick * arm, -wide * arm], [high, thick * arm, wide * arm], 1);
  };
  const alongLeg = (length: number, wide: number, front: number, back: number): Volume =>
    boxBetween([-wide * leg, -length - 0.04 * leg, -back * leg], [wide * leg, wide * leg, front * leg], 0.95);
  return {
    [`${side}UpperArm`]: alongArm(-0.05 * arm, upperArm + 0.03 * arm, 0.046, 0.049),
    [`${side}LowerArm`]: alongArm(-0.03 * arm, forearm + 0.015 * arm, 0.034, 0.038),
    [`${side}Hand`]: alongArm(0, 0.193 * arm, 0.016, 0.044),
    [`${side}UpperLeg`]: alongLeg(thigh, 0.076, 0.084, 0.078),
    [`${side}LowerLeg`]: alongLeg(shin, 0.051, 0.048, 0.062),
  };
}

/** The volumes of an ordinary adult who has the rig's bone lengths. */
export function volumesFromProportions(pose: TPose): BodyVolumes {
  return { source: "proportions", parts: Object.assign(trunkAndHead(pose), ...SIDES.map((side) => limbs(pose, side))) };
}

/** Those that were fitted when the rig was loaded, or else those of its proportions. */
export const volumesOf = (rig: Rig, pose?: TPose): BodyVolumes =>
  rig.volumes ?? volumesFromProportions(pose ?? new TPose(rig));
