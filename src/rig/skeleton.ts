// A rig as the pose document shows it to clients.
import { HALF_TURN_Y, IDENTITY, type Quat } from "../math/quat.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { HumanBone } from "../pose/humanoid.ts";
import type { Rig } from "./rig.ts";

/** `unity` and `univrm` are both Unity's space. They differ in the axis that the model's importer negated. */
export const SPACES = ["gltf", "unity", "univrm"] as const;
export type Space = typeof SPACES[number];

export interface SkeletonNode {
  readonly name: string;
  readonly humanoid: HumanBone | null;
  /** An earlier entry of the skeleton, or −1. */
  readonly parent: number;
  readonly translation: Vec3;
  readonly rotation: Quat;
  readonly scale: Vec3;
  /** Its index among the nodes of the rig's glTF file, if it has one. */
  readonly node?: number;
}

/** What a client needs in order to apply poses to a rig. */
export interface RigDescription {
  /** The humanoid bones and all their ancestors, parents first, at rest as in the rig's file. */
  readonly skeleton: readonly SkeletonNode[];
  /** The entries of `skeleton` that a pose turns. */
  readonly animated: readonly number[];
}

export interface SpaceMap {
  position(p: Vec3): Vec3;
  rotation(q: Quat): Quat;
}

const UNCHANGED: SpaceMap = { position: (p) => p, rotation: (q) => q };
const X_NEGATED: SpaceMap = {
  position: ([x, y, z]) => [0 - x, y, z],
  rotation: ([x, y, z, w]) => [x, 0 - y, 0 - z, w],
};
const Z_NEGATED: SpaceMap = {
  position: ([x, y, z]) => [x, y, 0 - z],
  rotation: ([x, y, z, w]) => [0 - x, 0 - y, z, w],
};

/** From a model's file to `space`. VRM 0.x has Z negated and VRM 1.0 has X. The rest have X, or Z under UniVRM. */
export function spaceOf({ format }: Pick<Rig, "format">, space: Space): SpaceMap {
  if (space === "gltf") return UNCHANGED;
  return format === "vrm0" || (space === "univrm" && format !== "vrm1") ? Z_NEGATED : X_NEGATED;
}

/** From a scene's world to `space`. Every model shares it, whichever axis its importer negated. */
export const worldSpaceOf = (space: Space): SpaceMap => space === "gltf" ? UNCHANGED : X_NEGATED;

/** Negating Z in a world that has X negated turns a model round, which a scene's root must allow for. */
export const importRotation = (model: Pick<Rig, "format">, space: Space): Quat =>
  spaceOf(model, space) === Z_NEGATED ? HALF_TURN_Y : IDENTITY;

/** A rig's humanoid bones in the order of a pose's rotations, which is that of its nodes. */
export const animatedBones = ({ bones }: Rig): HumanBone[] =>
  (Object.keys(bones) as HumanBone[]).sort((a, b) => bones[a]! - bones[b]!);

export function describeRig(rig: Rig, space: Space): RigDescription {
  const humanoid = new Map(Object.entries(rig.bones).map(([bone, node]) => [node, bone as HumanBone]));
  const needed = new Set<number>();
  for (let node of humanoid.keys()) {
    for (; node >= 0 && !needed.has(node); node = rig.nodes[node].parent) needed.add(node);
  }
  const kept = [...needed].sort((a, b) => a - b), entryOf = new Map(kept.map((node, entry) => [node, entry]));
  const map = spaceOf(rig, space);
  const skeleton = kept.map((index): SkeletonNode => {
    const { name, parent, translation, rotation, scale, node } = rig.nodes[index];
    return {
      name,
      humanoid: humanoid.get(index) ?? null,
      parent: entryOf.get(parent) ?? -1,
      translation: map.position(translation),
      rotation: map.rotation(rotation),
      scale,
      ...(node === undefined ? {} : { node }),
    };
  });
  return { skeleton, animated: skeleton.flatMap((node, entry) => node.humanoid ? [entry] : []) };
}
