// Compiles a skeleton into the indices and floats that the `fit` kernels run on.
import * as B from "../kernels/blend-layout.ts";
import * as L from "../kernels/layout.ts";
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { BODY_BONES, HUMAN_BONES, type HumanBone } from "../pose/humanoid.ts";
import { fingerRanges } from "./fingers.ts";
import { neutralBoneOf, proportionsOf } from "./proportions.ts";
import type { TPose } from "./t-pose.ts";

/** A skeleton that poses are fitted to: a rig's own, or its normalized one. */
export interface TargetSkeleton {
  /** In the order of a fitted pose's rotations. */
  readonly bones: readonly HumanBone[];
  parent(bone: HumanBone): HumanBone | undefined;
  /** A bone's local rotation, from its neutral rotation against its parent's. It must be linear in that. */
  rotation(bone: HumanBone, neutral: Quat): Quat;
  /** The hips' local translation, from their place in neutral space in the rig's world units. It must be affine. */
  hips(neutral: Vec3): Vec3;
}

export interface Binding {
  /** The kernels' `plan` and `hands`. */
  readonly floats: Float32Array;
  readonly hands: Float32Array;
}

const UNIT_QUATERNIONS: readonly Quat[] = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]];

export function bind(pose: TPose, target: TargetSkeleton): Binding {
  const floats = new Float32Array(L.PLAN_LENGTH), hands = new Float32Array(B.HANDS_LENGTH).fill(-1);
  const matrixOf = (bone: HumanBone): number[] => UNIT_QUATERNIONS.flatMap((unit) => target.rotation(bone, unit));

  const bones = BODY_BONES.filter((bone) => pose.has(bone));
  bones.forEach((bone, i) => {
    const parent = target.parent(bone);
    const head = [target.bones.indexOf(bone), neutralBoneOf(pose, bone), parent ? neutralBoneOf(pose, parent) : -1, 0];
    floats.set([...head, ...matrixOf(bone)], L.PLAN_BONES + i * L.PLAN_BONE_STRIDE);
  });

  const fingers = fingerRanges(pose);
  fingers.forEach(({ bone, curl, open, closed }, i) => {
    const slot = target.bones.indexOf(bone), index = HUMAN_BONES.indexOf(bone);
    const ends = [open, closed].flatMap((rotation) => quat.normalize(target.rotation(bone, rotation)));
    floats.set([slot, curl, 0, 0, ...ends], L.PLAN_FINGERS + i * L.PLAN_FINGER_STRIDE);
    const entry = ((index >> 2) - B.FIRST_FINGER_GROUP) * B.HAND_STRIDE + (index & 3);
    hands[entry + B.HAND_SLOTS] = slot;
    matrixOf(bone).forEach((value, k) => hands[entry + B.HAND_MATRIX + 4 * k] = value);
  });

  const hipsHeight = -proportionsOf(pose).pelvis[1];
  floats.set([bones.length, fingers.length, hipsHeight], L.PLAN_COUNTS);
  [vec3.X, vec3.Y, vec3.Z].forEach((axis, column) => {
    floats.set(
      vec3.sub(target.hips(vec3.scale(axis, pose.legLength)), target.hips(vec3.ZERO)),
      L.PLAN_HIPS + 4 * column,
    );
  });
  floats.set(target.hips([0, pose.ankleHeight + hipsHeight * pose.legLength, 0]), L.PLAN_HIPS + 12);
  return { floats, hands };
}
