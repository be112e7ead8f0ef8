// The humanoid as a paper cut-out, seen from the front. Sizes are the mannequin's.
import type { Vec3 } from "../math/vec3.ts";
import { type HumanBone, type Side, SIDES } from "../pose/humanoid.ts";
import type { Cutout, Slot } from "./parts.ts";

const SKIN = "#f2c6a0", HAIR = "#4a3428", SHIRT = "#2f8fcf", SHORTS = "#27405e", SHOE = "#f4f1ea", INK = "#2b2320";

function capsule(name: string, bone: HumanBone, from: Vec3, to: Vec3, radius: number, color: string): Slot {
  return { name, bone, shape: { kind: "capsule", from, to, radius }, color };
}

function leg(side: Side): Slot[] {
  return [
    capsule(`${side}_shin`, `${side}LowerLeg`, [0, 0, 0], [0, -0.41, 0], 0.048, SKIN),
    capsule(`${side}_foot`, `${side}Foot`, [0, -0.035, -0.02], [0, -0.035, 0.16], 0.045, SHOE),
    capsule(`${side}_thigh`, `${side}UpperLeg`, [0, 0, 0], [0, -0.42, 0], 0.06, SKIN),
    capsule(`${side}_shorts`, `${side}UpperLeg`, [0, 0, 0], [0, -0.18, 0], 0.076, SHORTS),
  ];
}

function arm(side: Side): Slot[] {
  const out = (metres: number): Vec3 => [side === "left" ? metres : -metres, 0, 0];
  return [
    capsule(`${side}_upper_arm`, `${side}UpperArm`, out(0), out(0.285), 0.04, SKIN),
    capsule(`${side}_sleeve`, `${side}UpperArm`, out(0), out(0.1), 0.052, SHIRT),
    capsule(`${side}_forearm`, `${side}LowerArm`, out(0), out(0.255), 0.034, SKIN),
    capsule(`${side}_hand`, `${side}Hand`, out(0.04), out(0.11), 0.04, SKIN),
  ];
}

/** Three parts, of orders 0, 5 and 10: what is behind anything worn, the body, and the arms that hold things. */
export const HUMANOID_CUTOUT: Cutout = {
  baseOrder: 0,
  separators: ["split_back", "split_have"],
  slots: [
    capsule("back_hair", "head", [0, 0.07, -0.02], [0, 0.02, -0.03], 0.112, HAIR),
    { name: "split_back", bone: "hips" },
    ...SIDES.flatMap(leg),
    capsule("pelvis", "hips", [-0.065, 0, 0], [0.065, 0, 0], 0.1, SHORTS),
    capsule("neck", "neck", [0, 0, 0], [0, 0.1, 0], 0.04, SKIN),
    capsule("belly", "spine", [0, 0.04, 0], [0, 0.13, 0], 0.135, SHIRT),
    capsule("chest", "chest", [0, 0.03, 0], [0, 0.15, 0], 0.145, SHIRT),
    capsule("shoulders", "upperChest", [-0.14, 0.11, 0], [0.14, 0.11, 0], 0.06, SHIRT),
    capsule("face", "head", [0, 0.06, 0.01], [0, 0.03, 0.015], 0.092, SKIN),
    capsule("fringe", "head", [-0.04, 0.135, 0.04], [0.04, 0.135, 0.04], 0.04, HAIR),
    capsule("left_eye", "head", [0.035, 0.06, 0.085], [0.035, 0.05, 0.085], 0.009, INK),
    capsule("right_eye", "head", [-0.035, 0.06, 0.085], [-0.035, 0.05, 0.085], 0.009, INK),
    capsule("mouth", "head", [-0.015, -0.005, 0.09], [0.015, -0.005, 0.09], 0.006, "#a8453c"),
    { name: "split_have", bone: "hips" },
    ...SIDES.flatMap(arm),
  ],
};
