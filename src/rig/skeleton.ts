// A rig as the pose document shows it to clients.
import type { Quat } from "../math/quat.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { HumanBone } from "../pose/humanoid.ts";
import { Anatomy, type Skeletal } from "./anatomy.ts";
import { type Rig, withAncestors } from "./rig.ts";
import { type Space, type SpaceMap, spaceOf } from "./space.ts";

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
  /** The animated nodes and all their ancestors, parents first, at rest. */
  readonly skeleton: readonly SkeletonNode[];
  /** The entries of `skeleton` that a pose turns: the humanoid bones, and then any others. */
  readonly animated: readonly number[];
  /** For each core bone that has no node: where its joint would be at rest, in the model's space. */
  readonly impliedJoints?: Rig["impliedJoints"];
  /** Entries that move as if they hung from a humanoid bone, although they do not. */
  readonly followers?: readonly { readonly entry: number; readonly bone: HumanBone }[];
}

/** A rig's humanoid bones in the order of a pose's rotations, which is that of its nodes. */
export const animatedBones = ({ bones }: Rig): HumanBone[] =>
  (Object.keys(bones) as HumanBone[]).sort((a, b) => bones[a]! - bones[b]!);

/** The nodes that a pose has to put at rest, since their file has them elsewhere and they move with the body. */
function restoredNodes(rig: Rig): number[] {
  const saved = [...rig.nodes.keys()].filter((node) => rig.nodes[node].saved);
  if (saved.length === 0) return [];
  const anatomy = new Anatomy(rig), isAbove = new Set(lineageOf(rig, anatomy.anchors.keys()));
  return saved.filter((node) => isAbove.has(node) || anatomy.boneOf(node));
}

/** The nodes that a pose turns, in the order of its rotations. */
export function animatedNodes(rig: Rig): number[] {
  const others = [...rig.followers ?? [], ...rig.twists ?? []].map(({ node }) => node).concat(restoredNodes(rig));
  return [...new Set([...animatedBones(rig).map((bone) => rig.bones[bone]!), ...others.sort((a, b) => a - b)])];
}

/** These nodes and all above them, parents first. */
export const lineageOf = ({ nodes }: Rig, below: Iterable<number>): number[] =>
  withAncestors(nodes, below).flatMap((isKept, node) => isKept ? node : []);

/** For each entry of a rig's skeleton, its index among the rig's nodes. */
export const skeletonNodes = (rig: Rig): number[] => lineageOf(rig, animatedNodes(rig));

/** A description with its transforms in another space. */
export function descriptionIn(map: SpaceMap, description: RigDescription): RigDescription {
  const { skeleton, impliedJoints } = description;
  const joints = Object.entries(impliedJoints ?? {}).map(([bone, joint]) => [bone, map.position(joint)]);
  return descriptionOf({
    ...description,
    skeleton: skeleton.map((node) => (
      { ...node, translation: map.position(node.translation), rotation: map.rotation(node.rotation) }
    )),
    impliedJoints: joints.length > 0 ? Object.fromEntries(joints) : undefined,
  });
}

/** The description alone, out of a header or a plan. */
export function descriptionOf({ skeleton, animated, impliedJoints, followers }: RigDescription): RigDescription {
  return { skeleton, animated, ...impliedJoints && { impliedJoints }, ...followers?.length ? { followers } : {} };
}

export function describeRig(rig: Rig, space: Space): RigDescription {
  const humanoid = new Map(Object.entries(rig.bones).map(([bone, node]) => [node, bone as HumanBone]));
  const kept = skeletonNodes(rig), entryOf = new Map(kept.map((node, entry) => [node, entry]));
  const skeleton = kept.map((index): SkeletonNode => {
    const { name, parent, translation, rotation, scale, node } = rig.nodes[index];
    return {
      name,
      humanoid: humanoid.get(index) ?? null,
      parent: entryOf.get(parent) ?? -1,
      translation,
      rotation,
      scale,
      ...(node === undefined ? {} : { node }),
    };
  });
  return descriptionIn(spaceOf(rig, space), {
    skeleton,
    animated: animatedNodes(rig).map((node) => entryOf.get(node)!),
    impliedJoints: rig.impliedJoints,
    followers: rig.followers?.map(({ node, bone }) => ({ entry: entryOf.get(node)!, bone })),
  });
}

/** The rig that a description shows, whose nodes are its entries. */
export function describedRig({ skeleton, impliedJoints, followers }: RigDescription): Skeletal {
  return {
    nodes: skeleton,
    bones: Object.fromEntries(skeleton.flatMap(({ humanoid }, entry) => humanoid ? [[humanoid, entry]] : [])),
    impliedJoints,
    followers: followers?.map(({ entry, bone }) => ({ node: entry, bone })),
  };
}
