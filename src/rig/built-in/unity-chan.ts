// A stand-in for Unity-chan: her bone names, hierarchy and axis conventions, on proportions of our own. Local
// rotations computed for it can be assigned by name to the real model, so each bone's axes must stay near hers.

import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type Finger, fingerBones, FINGERS, type HumanBone, type Side, SIDES } from "../../pose/humanoid.ts";
import type { Rig } from "../rig.ts";
import { buildRig, capitalize, digitPoints, type JointChain, type RestNode } from "./builder.ts";

const PREFIX = "Character1_";
const ARM_HEIGHT = 1.22;
const DOWN: Vec3 = [0, -1, 0];

/** The left hand: each digit's first joint, its direction, roughly its local +Y, and its three segments' lengths. */
const DIGITS: Record<Finger, readonly [start: Vec3, along: Vec3, yHint: Vec3, lengths: readonly number[]]> = {
  Thumb: [[0.555, ARM_HEIGHT - 0.01, 0.018], [5, -2, 3], [0, -2, -1], [0.03, 0.025, 0.02]],
  Index: [[0.605, ARM_HEIGHT, 0.02], vec3.X, vec3.Z, [0.032, 0.02, 0.018]],
  Middle: [[0.608, ARM_HEIGHT, 0], vec3.X, vec3.Z, [0.035, 0.022, 0.018]],
  Ring: [[0.605, ARM_HEIGHT, -0.016], [5, -1, -1], [0, 1, 3], [0.032, 0.02, 0.018]],
  Little: [[0.598, ARM_HEIGHT, -0.03], [3, -1, -1], [0, 1, 3], [0.025, 0.016, 0.015]],
};

/**
 * In Unity her bones point along their local −X. Negating X to reach glTF's space makes that +X, and leaves local Y
 * as it is.
 */
function axes(along: Vec3, yHint: Vec3): Quat {
  const x = vec3.normalize(along), y = vec3.normalize(vec3.reject(yHint, x));
  return quat.fromAxes(x, y, vec3.cross(x, y));
}

function joint(name: string, bone: HumanBone | undefined, position: Vec3, rotation: Quat): RestNode {
  return { name: PREFIX + name, bone, position, rotation };
}

function limbs(side: Side): JointChain[] {
  const sign = side === "left" ? 1 : -1, prefix = capitalize(side);
  const at = (x: number, y: number, z: number): Vec3 => [sign * x, y, z];
  const arm = axes(at(1, 0, 0), vec3.Z), leg = axes(DOWN, vec3.Z);
  const digits = FINGERS.map((finger): JointChain => {
    const [start, direction, yHint, lengths] = DIGITS[finger], bones = fingerBones(side, finger);
    const along = at(...direction);
    // Unlike her arms, the digits of her right hand are rolled half a turn from those of her left.
    const rotation = axes(along, vec3.scale(yHint, sign));
    const name = `${prefix}Hand${finger === "Little" ? "Pinky" : finger}`;
    return {
      from: `${PREFIX}${prefix}Hand`,
      joints: digitPoints(at(...start), along, lengths).map((p, i) => joint(name + (i + 1), bones[i], p, rotation)),
    };
  });
  // Her foot bone points down and forward, more steeply than the line to her toes.
  const foot = axes([0, -0.887, 0.461], vec3.Z);
  return [
    {
      from: `${PREFIX}Spine2`,
      joints: [
        joint(`${prefix}Shoulder`, `${side}Shoulder`, at(0.03, ARM_HEIGHT, 0), arm),
        joint(`${prefix}Arm`, `${side}UpperArm`, at(0.12, ARM_HEIGHT, 0), arm),
        joint(`${prefix}ForeArm`, `${side}LowerArm`, at(0.34, ARM_HEIGHT, 0), arm),
        joint(`${prefix}Hand`, `${side}Hand`, at(0.53, ARM_HEIGHT, 0), arm),
      ],
    },
    ...digits,
    {
      from: `${PREFIX}Hips`,
      joints: [
        joint(`${prefix}UpLeg`, `${side}UpperLeg`, at(0.075, 0.82, 0), leg),
        joint(`${prefix}Leg`, `${side}LowerLeg`, at(0.075, 0.45, 0), leg),
        joint(`${prefix}Foot`, `${side}Foot`, at(0.075, 0.07, 0), foot),
        joint(`${prefix}ToeBase`, `${side}Toes`, at(0.075, 0.02, 0.09), axes(vec3.Z, vec3.Y)),
      ],
    },
  ];
}

export function unityChan(): Rig {
  const upright = axes(vec3.Y, vec3.Z);
  const trunk = [
    { name: "unitychan", position: vec3.ZERO },
    joint("Reference", undefined, vec3.ZERO, quat.IDENTITY),
    joint("Hips", "hips", [0, 0.85, 0], upright),
    // No pose turns this bone, so it must lean as hers does, by 5°: all above it would be off by the difference.
    joint("Spine", undefined, [0, 0.88, 0], quat.multiply(quat.fromAxisAngle(vec3.X, 5 * DEGREE), upright)),
    joint("Spine1", "spine", [0, 0.96, 0], upright),
    joint("Spine2", "chest", [0, 1.08, 0], upright),
    joint("Neck", "neck", [0, 1.26, 0], upright),
    joint("Head", "head", [0, 1.33, 0], upright),
  ];
  return buildRig("unity-chan", [{ joints: trunk }, ...SIDES.flatMap(limbs)]);
}
