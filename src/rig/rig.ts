import type { WarningLists } from "../errors.ts";
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { HumanBone } from "../pose/humanoid.ts";
import type { BodyVolumes } from "./volumes.ts";

/** A node at rest, exactly as its file has it: local to its parent, in the file's own units. */
export interface RigNode {
  readonly name: string;
  /** An earlier node, or −1. */
  readonly parent: number;
  readonly translation: Vec3;
  readonly rotation: Quat;
  readonly scale: Vec3;
  /** Its index among a glTF file's nodes, whose names may be absent or repeated. */
  readonly node?: number;
}

export type RigFormat = "built-in" | "gltf" | "vrm0" | "vrm1" | "bvh" | "json";

/** Indices into a rig's nodes. */
export type BoneMap = Readonly<Partial<Record<HumanBone, number>>>;

/** A character's skeleton with its humanoid bones found. It has every required bone, each below its humanoid parent. */
export interface Rig extends WarningLists {
  readonly name: string;
  readonly format: RigFormat;
  /** Parents first. Includes leaves such as toe tips, which show where the soles are. */
  readonly nodes: readonly RigNode[];
  readonly bones: BoneMap;
  /** Where it has none, `volumesOf` makes them from its proportions. */
  readonly volumes?: BodyVolumes;
}

/** Whether the rig's file is glTF or VRM, and so holds a model that a GLB export can include. */
export const hasModel = ({ format }: Rig): boolean => format === "gltf" || format === "vrm0" || format === "vrm1";

export interface WorldTransform {
  readonly position: Vec3;
  readonly rotation: Quat;
  readonly scale: Vec3;
}

const ORIGIN: WorldTransform = { position: vec3.ZERO, rotation: quat.IDENTITY, scale: [1, 1, 1] };
const stretch = (a: Vec3, b: Vec3): Vec3 => [a[0] * b[0], a[1] * b[1], a[2] * b[2]];

/** Each node's transform in the file's space. Exact where scales are uniform; shear is not modelled. */
export function worldTransforms(nodes: readonly RigNode[]): WorldTransform[] {
  const world: WorldTransform[] = [];
  for (const node of nodes) {
    const above = world[node.parent] ?? ORIGIN;
    world.push({
      position: vec3.add(above.position, quat.rotate(above.rotation, stretch(above.scale, node.translation))),
      rotation: quat.normalize(quat.multiply(above.rotation, node.rotation)),
      scale: stretch(above.scale, node.scale),
    });
  }
  return world;
}
