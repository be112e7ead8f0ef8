// A rig as a body: what hangs from what, whatever the hierarchy of its nodes says.
import { BONE_PARENTS, CORE_BONES, HUMAN_BONES, type HumanBone, type Side } from "../pose/humanoid.ts";
import type { Rig } from "./rig.ts";

export const LIMB_PARTS = {
  arm: ["UpperArm", "LowerArm", "Hand"],
  leg: ["UpperLeg", "LowerLeg", "Foot"],
} as const;
export type LimbKind = keyof typeof LIMB_PARTS;

/** A limb's three bones, from the trunk outward. */
export const limbBones = (kind: LimbKind, side: Side): HumanBone[] =>
  LIMB_PARTS[kind].map((part): HumanBone => `${side}${part}`);

/** Biped hangs thighs from the spine and collarbones from the neck, and a body can move that way. */
const LIMB_ROOT = /Shoulder|UpperArm|UpperLeg/;
const BACKBONE: readonly HumanBone[] = ["hips", "spine", "chest", "upperChest", "neck"];

/** As much of a rig as says where its bones are. */
export type Skeletal = Pick<Rig, "nodes" | "bones" | "impliedJoints" | "followers">;

export class Anatomy {
  /** The core bones that have no node. Each is a rigid part of the bone before it. */
  readonly implied: readonly HumanBone[];
  /** By node: the bone that it is, or follows. */
  readonly anchors: ReadonlyMap<number, HumanBone>;
  /** By node: the nearest of the `anchors` above it in the hierarchy, or −1. */
  readonly anchorAbove: readonly number[];
  readonly #bones: Rig["bones"];

  constructor({ nodes, bones, followers = [] }: Skeletal) {
    this.#bones = bones;
    this.implied = CORE_BONES.filter((bone) => !this.has(bone));
    const anchors = this.anchors = new Map([
      ...followers.map(({ node, bone }) => [node, this.owner(bone)] as const),
      ...HUMAN_BONES.filter((bone) => this.has(bone)).map((bone) => [bones[bone]!, bone] as const),
    ]);
    const above: number[] = this.anchorAbove = [];
    for (const { parent } of nodes) above.push(anchors.has(parent) ? parent : above[parent] ?? -1);
  }

  /** Whether the bone has a node. */
  has(bone: HumanBone): boolean {
    return this.#bones[bone] !== undefined;
  }

  /** Whether the bone has a node or is implied. */
  hasJoint(bone: HumanBone): boolean {
    return this.has(bone) || this.implied.includes(bone);
  }

  /** The node of a bone's `owner`. */
  nodeOf(bone: HumanBone): number {
    return this.#bones[this.owner(bone)]!;
  }

  /** The bone itself if it has a node, or else the nearest before it that has. */
  owner(bone: HumanBone): HumanBone {
    return this.has(bone) ? bone : this.owner(BONE_PARENTS[bone]!);
  }

  /** The nearest bone before this one in the humanoid's own hierarchy that has a node or is implied. */
  standardParent(bone: HumanBone): HumanBone | undefined {
    const parent = BONE_PARENTS[bone];
    return !parent || this.hasJoint(parent) ? parent : this.standardParent(parent);
  }

  /** The bone that carries this one's joint. It may be implied. */
  parent(bone: HumanBone): HumanBone | undefined {
    const standard = this.standardParent(bone);
    if (!standard || !LIMB_ROOT.test(bone)) return standard;
    const node = this.anchorAbove[this.#bones[bone]!], actual = this.anchors.get(node);
    const level = BACKBONE.indexOf(standard);
    return actual && this.#bones[actual] === node && level >= 0 && BACKBONE.indexOf(actual) > level ? actual : standard;
  }

  /** The bone that a node moves with, if any does. */
  boneOf(node: number): HumanBone | undefined {
    return this.anchors.get(node) ?? this.anchors.get(this.anchorAbove[node]);
  }

  isFollower(node: number): boolean {
    return this.anchors.has(node) && this.#bones[this.anchors.get(node)!] !== node;
  }

  /** The anchor that a node moves with, which is the one above it unless it is loose. For the hips, −1. */
  carrierOf(node: number): number {
    const bone = this.anchors.get(node);
    if (!bone) return this.anchorAbove[node];
    const carrier = this.isFollower(node) ? bone : this.parent(bone);
    return carrier ? this.nodeOf(carrier) : -1;
  }

  /** Whether the hierarchy would leave the node behind, or take it elsewhere. */
  isLoose(node: number): boolean {
    return this.carrierOf(node) !== this.anchorAbove[node];
  }
}
