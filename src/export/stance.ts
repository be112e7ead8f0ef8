import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import { DEGREE } from "../math/scalar.ts";
import { HUMAN_BONES, type HumanBone, SIDES } from "../pose/humanoid.ts";
import type { Rig } from "../rig/rig.ts";
import type { TPose } from "../rig/t-pose.ts";

/** The rest pose of an exported skeleton. */
export type Stance = Pick<TPose, "rotation" | "parentRotation" | "ankleHeight">;

/** A rig with a bone further than this from the strict T-pose was modelled in another. A VRM claims not to be. */
const NEARLY = 12 * DEGREE;
const NEARLY_FOR_VRM = 30 * DEGREE;

/**
 * The T-pose. A rig that rests in one keeps its own, slight bends and all: apps add rotations to a model's rest, so only
 * then does the animation play on that model exactly as it was solved.
 */
export function stanceOf({ format, nodes, bones }: Rig, pose: TPose): Stance {
  const unface = quat.invert(pose.facing);
  const resting = (node: number): Quat => quat.multiply(unface, pose.rest[node]?.rotation ?? quat.IDENTITY);
  const own: Stance = {
    rotation: (bone) => resting(bones[bone]!),
    parentRotation: (bone) => resting(nodes[bones[bone]!].parent),
    ankleHeight: SIDES.reduce((sum, side) => sum + pose.rest[bones[`${side}Foot`]!].position[1] / 2, 0),
  };
  const nearly = format === "vrm0" || format === "vrm1" ? NEARLY_FOR_VRM : NEARLY;
  const isNear = (bone: HumanBone): boolean => quat.angle(own.rotation(bone), pose.rotation(bone)) < nearly;
  const stands = Math.abs(own.ankleHeight - pose.ankleHeight) < 0.02 * pose.legLength;
  return stands && HUMAN_BONES.filter((bone) => pose.has(bone)).every(isNear) ? own : pose;
}
