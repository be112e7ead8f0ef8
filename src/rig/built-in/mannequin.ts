// A 1.75 m adult in the neutral humanoid's own rest pose, with the node names of Unity's HumanBodyBones.

import type { Vec3 } from "../../math/vec3.ts";
import { type Finger, fingerBones, FINGERS, type HumanBone, type Side, SIDES } from "../../pose/humanoid.ts";
import type { Rig } from "../rig.ts";
import { buildRig, capitalize, digitPoints, type JointChain, type RestNode } from "./builder.ts";

const ARM_HEIGHT = 1.43;

/** The left hand: each digit's first joint, and the lengths of its three segments. */
const DIGITS: Record<Finger, readonly [start: Vec3, lengths: readonly number[]]> = {
  Thumb: [[0.745, ARM_HEIGHT - 0.012, 0.022], [0.042, 0.033, 0.028]],
  Index: [[0.812, ARM_HEIGHT, 0.028], [0.042, 0.025, 0.022]],
  Middle: [[0.815, ARM_HEIGHT, 0], [0.046, 0.029, 0.023]],
  Ring: [[0.811, ARM_HEIGHT, -0.021], [0.042, 0.027, 0.022]],
  Little: [[0.803, ARM_HEIGHT, -0.04], [0.033, 0.02, 0.02]],
};

/** Unity calls the thumb's bones what it calls any finger's. */
const UNITY_DIGIT_PARTS = ["Proximal", "Intermediate", "Distal", "Tip"];

const joint = (bone: HumanBone, position: Vec3): RestNode => ({ name: capitalize(bone), bone, position });

function limbs(side: Side): JointChain[] {
  const at = (x: number, y: number, z: number): Vec3 => [side === "left" ? x : -x, y, z];
  const prefix = capitalize(side);
  const digits = FINGERS.map((finger): JointChain => {
    const [start, lengths] = DIGITS[finger], bones = fingerBones(side, finger);
    const points = digitPoints(at(...start), at(1, 0, finger === "Thumb" ? 1 : 0), lengths);
    return {
      from: `${prefix}Hand`,
      joints: points.map((position, i) => ({ name: prefix + finger + UNITY_DIGIT_PARTS[i], bone: bones[i], position })),
    };
  });
  return [
    {
      from: "UpperChest",
      joints: [
        joint(`${side}Shoulder`, at(0.03, ARM_HEIGHT, 0)),
        joint(`${side}UpperArm`, at(0.18, ARM_HEIGHT, 0)),
        joint(`${side}LowerArm`, at(0.465, ARM_HEIGHT, 0)),
        joint(`${side}Hand`, at(0.72, ARM_HEIGHT, 0)),
      ],
    },
    ...digits,
    {
      from: "Hips",
      joints: [
        joint(`${side}UpperLeg`, at(0.09, 0.92, 0)),
        joint(`${side}LowerLeg`, at(0.09, 0.5, 0)),
        joint(`${side}Foot`, at(0.09, 0.08, 0)),
        joint(`${side}Toes`, at(0.09, 0.02, 0.13)),
        { name: `${prefix}ToesTip`, position: at(0.09, 0, 0.2) },
      ],
    },
  ];
}

export function mannequin(): Rig {
  const trunk = [
    joint("hips", [0, 0.95, 0]),
    joint("spine", [0, 1.05, 0]),
    joint("chest", [0, 1.18, 0]),
    joint("upperChest", [0, 1.31, 0]),
    joint("neck", [0, 1.48, 0]),
    joint("head", [0, 1.58, 0]),
    { name: "HeadTop", position: [0, 1.75, 0] } satisfies RestNode,
  ];
  return buildRig("mannequin", [{ joints: trunk }, ...SIDES.flatMap(limbs)]);
}
