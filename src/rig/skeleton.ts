// A rig as the pose document shows it to clients.
import type { Quat } from "../math/quat.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { HumanBone } from "../pose/humanoid.ts";
import type { Rig } from "./rig.ts";

export type Space = "gltf" | "unity";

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

/** From a rig's file to `space`. Unity's importers negate Z for VRM 0.x and X for the rest. */
export function spaceOf(rig: Pick<Rig, "format">, space: Space): SpaceMap {
  return space === "gltf" ? UNCHANGED : rig.format === "vrm0" ? Z_NEGATED : X_NEGATED;
}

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
