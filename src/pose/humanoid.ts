// The neutral humanoid: VRM 1.0 bone names, a T-pose facing +Z, identity rest rotations.

export const SIDES = ["left", "right"] as const;
export const FINGERS = ["Thumb", "Index", "Middle", "Ring", "Little"] as const;
export type Side = typeof SIDES[number];
export type Finger = typeof FINGERS[number];

export const otherSide = (side: Side): Side => side === "left" ? "right" : "left";

/** The bones of a neutral pose, parents first, in the kernels' order: groups of four that fill SIMD lanes. */
// deno-fmt-ignore
export const BODY_BONES = [
  "hips", "spine", "chest", "upperChest",
  "leftShoulder", "rightShoulder", "neck", "head",
  "leftUpperArm", "rightUpperArm", "leftUpperLeg", "rightUpperLeg",
  "leftLowerArm", "rightLowerArm", "leftLowerLeg", "rightLowerLeg",
  "leftHand", "rightHand", "leftFoot", "rightFoot",
  "leftToes", "rightToes",
] as const;

export type BodyBone = typeof BODY_BONES[number];
export type FingerBone =
  | `${Side}Thumb${"Metacarpal" | "Proximal" | "Distal"}`
  | `${Side}${Exclude<Finger, "Thumb">}${"Proximal" | "Intermediate" | "Distal"}`;
export type HumanBone = BodyBone | FingerBone;

/** A finger's three bones, from the hand outward. */
export function fingerBones(side: Side, finger: Finger): FingerBone[] {
  const parts = finger === "Thumb" ? ["Metacarpal", "Proximal", "Distal"] : ["Proximal", "Intermediate", "Distal"];
  return parts.map((part) => `${side}${finger}${part}` as FingerBone);
}

/** Every bone that Posewire drives, parents first. */
export const HUMAN_BONES: readonly HumanBone[] = [
  ...BODY_BONES,
  ...SIDES.flatMap((side) => FINGERS.flatMap((finger) => fingerBones(side, finger))),
];

/** The 15 bones that VRM requires, and whose joints every body has here, with or without a node. */
export const CORE_BONES: readonly BodyBone[] = BODY_BONES.filter((bone) =>
  /^(hips|spine|head)$|Arm|Hand|Leg|Foot/.test(bone)
);

const CHAINS: readonly (readonly HumanBone[])[] = [
  ["hips", "spine", "chest", "upperChest", "neck", "head"],
  ...SIDES.flatMap((side): HumanBone[][] => [
    ["upperChest", `${side}Shoulder`, `${side}UpperArm`, `${side}LowerArm`, `${side}Hand`],
    ["hips", `${side}UpperLeg`, `${side}LowerLeg`, `${side}Foot`, `${side}Toes`],
    ...FINGERS.map((finger): HumanBone[] => [`${side}Hand`, ...fingerBones(side, finger)]),
  ]),
];

/** Each bone's parent in a rig that has every bone. The hips have none. */
export const BONE_PARENTS: Readonly<Partial<Record<HumanBone, HumanBone>>> = Object.fromEntries(
  CHAINS.flatMap((chain) => chain.slice(1).map((bone, i) => [bone, chain[i]])),
);

export function isAnatomicallyBelow(bone: HumanBone, ancestor: HumanBone): boolean {
  for (let above = BONE_PARENTS[bone]; above; above = BONE_PARENTS[above]) if (above === ancestor) return true;
  return false;
}

/** The limbs' long bones, each with the bone at its far end. */
export const FAR_ENDS: ReadonlyMap<HumanBone, HumanBone> = new Map(
  BODY_BONES.flatMap((bone) => /(Lower(Arm|Leg)|Hand|Foot)$/.test(bone) ? [[BONE_PARENTS[bone]!, bone]] : []),
);
