// What a skeleton at rest says about how to put its model on the stage.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { HUMAN_BONES, type HumanBone } from "../../pose/humanoid.ts";
import type { Anatomy } from "../../rig/anatomy.ts";
import { describedRig, type RigDescription } from "../../rig/skeleton.ts";
import { TPose } from "../../rig/t-pose.ts";

/** Metres: the mannequin's, which stand for any performer's. */
export const ADULT = { height: 1.75, leg: 0.84, headJoint: 1.58, ankle: 0.08 };

export interface RigSize {
  /** Its nodes are the entries of the skeleton. */
  readonly anatomy: Anatomy;
  /** Makes the posed rig face +Z: a half turn for one that rests facing −Z, as VRM 0.x does. */
  readonly facing: Quat;
  /** Makes the rig at rest stand up and face +Z. It differs from `facing` if the rig rests on its back or side-on. */
  readonly upright: Quat;
  /** Metres in one of the file's units. */
  readonly unit: number;
  /** The rest are metres, once upright. The joints include implied ones. */
  readonly joints: Partial<Record<HumanBone, Vec3>>;
  readonly leg: number;
  /** The height of the soles at rest. */
  readonly floor: number;
  /** From soles to crown, guessing that the head is in proportion. */
  readonly height: number;
}

/** Files do not state their unit. Metres and centimetres are believed; anything else is shown at an adult's size. */
function guessUnit(leg: number): number {
  if (leg > 0.05 && leg < 3) return 1;
  return leg > 45 && leg < 130 ? 0.01 : ADULT.leg / leg;
}

export function measureRig(rig: RigDescription): RigSize {
  const pose = new TPose(describedRig(rig)), { anatomy } = pose;
  const upright = quat.multiply(pose.rotation("hips"), quat.invert(pose.restOf("hips").rotation));
  const unit = guessUnit(pose.legLength);

  const joints: RigSize["joints"] = {};
  for (const bone of HUMAN_BONES.filter((bone) => anatomy.hasJoint(bone))) {
    joints[bone] = vec3.scale(quat.rotate(upright, pose.restOf(bone).position), unit);
  }
  const floor = Math.min(joints.leftFoot![1], joints.rightFoot![1]) - pose.ankleHeight * unit;
  const height = (joints.head![1] - floor) * ADULT.height / ADULT.headJoint;
  return {
    anatomy,
    facing: quat.invert(pose.facing),
    upright,
    unit,
    joints,
    leg: pose.legLength * unit,
    floor,
    height,
  };
}
