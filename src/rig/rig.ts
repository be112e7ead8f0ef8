import type { WarningLists } from "../errors.ts";
import type { Trs } from "../math/mat4.ts";
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { HumanBone } from "../pose/humanoid.ts";
import type { BodyVolumes } from "./volumes.ts";

/** A node at rest: local to its parent, in its file's own units. */
export interface RigNode extends Trs {
  readonly name: string;
  /** An earlier node, or −1. */
  readonly parent: number;
  /** Where the file has the node, if that is not at rest. Whoever loads the file finds it so, until a pose moves it. */
  readonly saved?: Trs;
  /** Its index among a glTF file's nodes, whose names may be absent or repeated. */
  readonly node?: number;
}

export type RigFormat = "built-in" | "gltf" | "vrm0" | "vrm1" | "fbx" | "bvh" | "json";

/** Indices into a rig's nodes. */
export type BoneMap = Readonly<Partial<Record<HumanBone, number>>>;

/** A node that moves as if it hung from a humanoid bone, although it does not. */
export interface Follower {
  readonly node: number;
  readonly bone: HumanBone;
}

/**
 * A node on a limb's bone that takes part of its roll, or that bone itself. Against the bone as solved, it rolls by
 * `near` times the bone's roll at its own joint, plus `far` times the next bone's.
 */
export interface Twist {
  readonly node: number;
  readonly near: number;
  readonly far: number;
}

/**
 * A character's skeleton with its humanoid bones found. It has the hips and the four limbs' upper bones, at least. A
 * bone may be loose: not below its humanoid parent, as a foot that hangs from the root is.
 */
export interface Rig extends WarningLists {
  readonly name: string;
  readonly format: RigFormat;
  /** Parents first. Includes leaves such as toe tips, which show where the soles are. */
  readonly nodes: readonly RigNode[];
  readonly bones: BoneMap;
  /** For each core bone that has no node: where its joint would be at rest, in the file's space. */
  readonly impliedJoints?: Readonly<Partial<Record<HumanBone, Vec3>>>;
  readonly followers?: readonly Follower[];
  readonly twists?: readonly Twist[];
  /** Where it has none, `volumesOf` makes them from its proportions. */
  readonly volumes?: BodyVolumes;
}

/** Whether the rig's file is glTF, VRM or FBX, and so holds a model that a GLB export can include. */
export const hasModel = ({ format }: Pick<Rig, "format">): boolean => ["gltf", "vrm0", "vrm1", "fbx"].includes(format);

export interface WorldTransform {
  readonly position: Vec3;
  readonly rotation: Quat;
  readonly scale: Vec3;
}

export const IDENTITY_TRANSFORM: WorldTransform = { position: vec3.ZERO, rotation: quat.IDENTITY, scale: [1, 1, 1] };
const stretch = (a: Vec3, b: Vec3): Vec3 => [a[0] * b[0], a[1] * b[1], a[2] * b[2]];

/** Each node's transform in the file's space. Exact where scales are uniform; shear is not modelled. */
export function worldTransforms(nodes: readonly RigNode[]): WorldTransform[] {
  const world: WorldTransform[] = [];
  for (const node of nodes) {
    const above = world[node.parent] ?? IDENTITY_TRANSFORM;
    world.push({
      position: vec3.add(above.position, quat.rotate(above.rotation, stretch(above.scale, node.translation))),
      rotation: quat.normalize(quat.multiply(above.rotation, node.rotation)),
      scale: stretch(above.scale, node.scale),
    });
  }
  return world;
}

/** Per node: whether it is one of `below` or an ancestor of one. */
export function withAncestors(nodes: readonly RigNode[], below: Iterable<number>): boolean[] {
  const marked = nodes.map(() => false);
  for (let node of below) for (; node >= 0 && !marked[node]; node = nodes[node].parent) marked[node] = true;
  return marked;
}
