// The measures of a body that the fitter adapts poses to, as kernels/layout.ts lays them out.
import * as L from "../kernels/layout.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { BODY_BONES, type BodyBone, type HumanBone, SIDES } from "../pose/humanoid.ts";
import type { TPose } from "./t-pose.ts";
import { TRUNK_BONES } from "./volumes.ts";

/** The three measures that say where a body's ankle belongs for a footprint, in its legs. */
export interface FootMeasures {
  /** A hip joint's distance from the midline. */
  readonly hipWidth: number;
  /** From the ankle to the ball of the foot, which it rolls on. */
  readonly ballAhead: number;
  readonly ballBelow: number;
}

/** How many times as long as in the rig a bone is. */
export type Stretch = (bone: HumanBone) => number;

export interface Proportions extends FootMeasures {
  readonly floats: Float32Array;
  /** Thigh plus shin, in the rig's world units. */
  readonly legLength: number;
  /** From the hips bone to midway between the hip joints in the T-pose, in legs. */
  readonly pelvis: Vec3;
  readonly stretch: Stretch;
}

/** A hand's length as a share of the forearm's. A wrist stays this far over the floor, whichever way the hand points. */
const HAND_SHARE = 0.6;
/** In legs: how far behind a planted foot may be left, where a hip joint is no further than this from the midline. */
const USUAL_STRAIN = 0.3, USUAL_HIP = 0.13;
/** In legs: how far ahead of the ankle a foot without toes is taken to bend. */
const USUAL_BALL = 0.15;

/** The neutral bone that turns a rig's bone. The top spine bone holds the arms, so it turns as the shoulders do. */
export function neutralBoneOf(pose: TPose, bone: HumanBone): number {
  const top = TRUNK_BONES.findLast((trunkBone) => pose.has(trunkBone));
  const owner = pose.anatomy.owner(bone);
  return owner === top ? L.CHEST_BONE : BODY_BONES.indexOf(owner as BodyBone);
}

/** From the hips bone to a limb's root, in five parts: one turned by each trunk bone, and one by the collarbone. */
export function limbRootParts(pose: TPose, upper: HumanBone, offsetOf: (bone: HumanBone) => Vec3): Vec3[] {
  const parts: Vec3[] = Array(5).fill(vec3.ZERO);
  for (let bone = upper; bone !== "hips"; bone = pose.humanoidParent(bone)!) {
    const parent = pose.humanoidParent(bone)!;
    // Collarbones that hang from the neck, as Biped's do, count as hanging from the chest.
    const part = parent.endsWith("Shoulder") ? 4 : Math.min(neutralBoneOf(pose, parent), L.CHEST_BONE);
    parts[part] = vec3.add(parts[part], offsetOf(bone));
  }
  return parts;
}

export function proportionsOf(pose: TPose, stretch: Stretch = () => 1): Proportions {
  const stretched = (bone: HumanBone): Vec3 => vec3.scale(pose.offset(bone), stretch(pose.humanoidParent(bone)!));
  const legLength = SIDES.reduce(
    (sum, side) => sum + (vec3.length(stretched(`${side}LowerLeg`)) + vec3.length(stretched(`${side}Foot`))) / 2,
    0,
  );
  const inLegs = (bone: HumanBone): Vec3 => vec3.scale(stretched(bone), 1 / legLength);
  const floats = new Float32Array(L.SIZE_LENGTH);
  const writeLane = (at: number, vector: Vec3): void => vector.forEach((value, axis) => floats[at + 4 * axis] = value);

  const roots = [0, 1, 2, 3].map((lane) => limbRootParts(pose, BODY_BONES[4 * L.UPPER + lane], inLegs));
  const pelvisParts = roots[2].map((left, part) => vec3.lerp(left, roots[3][part], 0.5));
  pelvisParts.slice(0, 4).forEach((vector, part) => writeLane(L.SIZE_PELVIS + part, vector));
  const sideways = roots.map((parts) => parts.reduce(vec3.add)[0]);
  roots.forEach((parts, lane) => {
    parts.forEach((vector, part) =>
      writeLane(L.SIZE_LIMB_ROOTS + 12 * part + lane, vec3.sub(vector, pelvisParts[part]))
    );
    floats[L.SIZE_UPPER + lane] = vec3.length(inLegs(BODY_BONES[4 * L.LOWER + lane]));
    floats[L.SIZE_LOWER + lane] = vec3.length(inLegs(BODY_BONES[4 * L.END + lane]));
  });

  const balls = SIDES.map((side, arm): Vec3 => {
    const leg = arm + 2, size = stretch(`${side}Foot`);
    const reach = size * pose.footPoints(side).reduce((furthest, point) => Math.max(furthest, point[2]), 0);
    floats[L.SIZE_FLOOR + arm] = HAND_SHARE * floats[L.SIZE_LOWER + arm] - pose.ankleHeight / legLength;
    // Wide hips swing a short leg much further than the performer's did, and that alone is no reason to step.
    floats[L.SIZE_STRAIN + leg] = USUAL_STRAIN + Math.max(Math.abs(sideways[leg]) - USUAL_HIP, 0);
    floats[L.SIZE_FOOT + leg] = Math.max(1.2 * reach / legLength, 0.22);
    if (pose.has(`${side}Toes`)) return inLegs(`${side}Toes`);
    return vec3.scale([0, -pose.ankleHeight, USUAL_BALL * pose.legLength], size / legLength);
  });
  const ball = vec3.lerp(balls[0], balls[1], 0.5), hipWidth = (sideways[2] - sideways[3]) / 2;
  floats[L.SIZE_HIP_WIDTH] = hipWidth;
  floats[L.SIZE_BALL_AHEAD] = ball[2];
  floats[L.SIZE_BALL_BELOW] = -ball[1];
  floats[L.SIZE_SCALE] = legLength / pose.legLength;
  return {
    floats,
    legLength,
    stretch,
    pelvis: pelvisParts.reduce(vec3.add),
    hipWidth,
    ballAhead: ball[2],
    ballBelow: -ball[1],
  };
}
