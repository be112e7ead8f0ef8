import { PosewireError, quote, type Warning } from "../../errors.ts";
import type { GltfFile } from "../../gltf/file.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import type { BoneMap, RigFormat, RigNode } from "../rig.ts";
import type { Skin } from "../skin.ts";

/** Far above any character, and low enough that matching stays quick. */
export const MAX_NODES = 10_000;

/** What a reader makes of a file, before any bone is matched. The sets hold indices into `nodes`. */
export interface RigSource {
  readonly format: RigFormat;
  /** Parents first. */
  readonly nodes: readonly RigNode[];
  /** The bones that the file itself names. */
  readonly declared?: BoneMap;
  /** Nodes that move a skin. */
  readonly joints?: ReadonlySet<number>;
  /** Nodes that hold a mesh or a camera. */
  readonly props?: ReadonlySet<number>;
  /** Leaves that only mark where a bone ends. */
  readonly tips?: ReadonlySet<number>;
  /** What the nodes move, if the file's meshes can be read. */
  readonly skin?: Skin;
  /** The glTF file that it came from. */
  readonly file?: GltfFile;
  /** For a BVH: the nodes in up to `most` of its frames, evenly spread from the first on. */
  readonly frames?: (most: number) => readonly (readonly RigNode[])[];
  readonly warnings?: readonly Warning[];
}

export const invalidRig = (message: string): PosewireError => new PosewireError("invalid-rig", message);

/** The number by which a user picks the node: its place in the file. */
export const fileIndex = (nodes: readonly RigNode[], i: number): number => nodes[i].node ?? i;

/** A node as messages name it. */
export const nodeLabel = (nodes: readonly RigNode[], i: number): string =>
  `${quote(nodes[i].name)} (node ${fileIndex(nodes, i)})`;

/** A rotation is kept digit for digit, unless it is further from unit length than float32 rounding explains. */
export function unitRotation(rotation: Quat, owner: string): Quat {
  const size = Math.hypot(...rotation);
  if (!(size > 1e-6 && size < 1e6)) {
    throw invalidRig(`The rotation of ${owner} is ${quote(rotation)}: give a unit quaternion, such as [0,0,0,1].`);
  }
  return Math.abs(size - 1) < 1e-5 ? rotation : quat.normalize(rotation);
}
