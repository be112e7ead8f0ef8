// A glTF file's skins, as evidence of where its joints were when its meshes were bound.
import type { GltfFile } from "../../gltf/file.ts";
import { MeshReader, readPrimitives } from "../../gltf/meshes.ts";
import { boundsOf } from "../../math/bounds.ts";
import * as mat4 from "../../math/mat4.ts";
import type { Mat4 } from "../../math/mat4.ts";
import * as vec3 from "../../math/vec3.ts";
import type { RigNode } from "../rig.ts";
import { MAX_VERTICES } from "../skin.ts";

/** The nodes as the file has them. */
export interface SavedPose {
  readonly nodes: readonly RigNode[];
  readonly world: readonly Mat4[];
}

interface BoundJoint {
  /** From the mesh's space to the world, as saved. All of a skin's are alike if it was saved as it was bound. */
  readonly skinning: Mat4;
  readonly unskinning: Mat4;
  /** Its inverse bind matrix is the identity, which exporters also write for want of one. */
  readonly isBlank: boolean;
}

interface BoundSkin {
  /** The file's own list, by which a primitive refers to it. */
  readonly fileJoints: readonly number[];
  /** The rig's node for each of those. */
  readonly nodes: readonly number[];
  /** By node, parents first. Those with a singular matrix are left out. */
  readonly joints: ReadonlyMap<number, BoundJoint>;
  /** The diagonal of its joints' bounds as saved, in world units. */
  readonly size: number;
}

export interface WeightedSkin extends BoundSkin {
  /** The joints that move a vertex. In a file with no skinned mesh, all of them. */
  readonly weighted: ReadonlySet<number>;
  /** A node that shows one of its meshes. */
  readonly meshNode: number | undefined;
  /** Its meshes' vertices, in their own space: x, y, z for each. */
  readonly meshes: readonly Float32Array[];
}

/** Summed over the skins, each of which may list a whole skeleton. */
const MAX_JOINTS = 20_000;

export function savedPoseOf(nodes: readonly RigNode[]): SavedPose {
  const world: Mat4[] = [];
  for (const node of nodes) world.push(mat4.multiply(world[node.parent] ?? mat4.IDENTITY, mat4.compose(node)));
  return { nodes, world };
}

function boundJoint(world: Mat4, inverseBind: Mat4): BoundJoint | undefined {
  const skinning = mat4.multiply(world, inverseBind), unskinning = mat4.invert(skinning);
  if (!unskinning.every(Number.isFinite)) return undefined;
  return { skinning, unskinning, isBlank: inverseBind.every((value, i) => value === mat4.IDENTITY[i]) };
}

/** The skins that have inverse bind matrices. Reads no mesh. Refuses with `invalid-rig` or `missing-buffer`. */
export function readBoundSkins(file: GltfFile, { nodes, world }: SavedPose): BoundSkin[] {
  const { skins = [] } = file.part("meshes", "invalid-rig"), { accessors } = new MeshReader(file);
  const indexOf = new Map(nodes.map(({ node }, i) => [node, i]));
  let count = 0;
  return skins.flatMap(({ joints: fileJoints, inverseBindMatrices }, s) => {
    if (inverseBindMatrices === undefined || (count += fileJoints.length) > MAX_JOINTS) return [];
    const floats = accessors.floats(inverseBindMatrices, 16, `skins.${s}.inverseBindMatrices`);
    const own = fileJoints.map((joint) => indexOf.get(joint)!);
    const joints = own.flatMap((node, i): [number, BoundJoint][] => {
      const joint = boundJoint(world[node], [...floats.subarray(16 * i, 16 * i + 16)]);
      return joint ? [[node, joint]] : [];
    }).sort(([a], [b]) => a - b);
    if (joints.every(([, { isBlank }]) => isBlank)) return [];
    const size = vec3.length(boundsOf(own.map((node) => mat4.originOf(world[node]))).extent);
    return [{ fileJoints, nodes: own, joints: new Map(joints), size }];
  });
}

/** Adds what the meshes say, and drops the skins that none uses. Refuses as `readBoundSkins` does. */
export function weighSkins(file: GltfFile, { nodes }: SavedPose, skins: readonly BoundSkin[]): WeightedSkin[] {
  const found = new Map(skins.map((skin) => [
    skin.fileJoints,
    { ...skin, weighted: new Set<number>(), meshNode: undefined as number | undefined, meshes: [] as Float32Array[] },
  ]));
  let vertices = 0;
  for (const { node, positions, skin } of readPrimitives(file, (_, joints) => found.has(joints!))) {
    if (!skin || positions.length === 0) continue;
    const entry = found.get(skin.joints)!;
    if (positions === entry.meshes.at(-1)) continue;
    entry.meshNode ??= nodes.findIndex((each) => each.node === node);
    entry.meshes.push(positions);
    for (const { joints, weights } of skin.influences) {
      for (let i = 0; i < weights.length; i++) {
        if (weights[i] > 0 && joints[i] in entry.nodes) entry.weighted.add(entry.nodes[joints[i]]);
      }
    }
    if ((vertices += positions.length / 3) > MAX_VERTICES) break;
  }
  const used = [...found.values()].filter(({ weighted }) => weighted.size > 0);
  return used.length > 0 ? used : [...found.values()].map((skin) => ({ ...skin, weighted: new Set(skin.nodes) }));
}
