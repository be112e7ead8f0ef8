// The bone that carries a character over the floor: the model's own, or one that is added above its skeleton.
import { AccessorReader } from "../../gltf/accessors.ts";
import { GltfBuilder } from "../../gltf/builder.ts";
import { MeshDecoders } from "../../gltf/decoders.ts";
import { GltfFile } from "../../gltf/file.ts";
import { alignedLength } from "../../gltf/glb.ts";
import type { Model } from "../../gltf/model.ts";
import * as mat4 from "../../math/mat4.ts";
import type { Mat4 } from "../../math/mat4.ts";
import { IDENTITY } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import { worldTransforms } from "../../rig/rig.ts";
import { describedRig, type RigDescription, type SkeletonNode } from "../../rig/skeleton.ts";
import { TPose } from "../../rig/t-pose.ts";
import { joinBytes } from "../../text/bytes.ts";
import type { RigModel } from "./rig-model.ts";
import { freeName } from "../../text/free-name.ts";

/** In legs: how far above the origin and beside it a root bone may rest. A Biped's top bone is at its hips, and is none. */
const MAX_HEIGHT = 0.1, MAX_ASIDE = 0.3;
/** `RootNode` is what FBX calls its whole scene. */
const ROOT_NAME = /^(?!RootNode$|.*Scene_?Root$).*(root|reference)$/i;

interface RootBone {
  readonly model: Model;
  /** Every entry has its `node` in that model. */
  readonly skeleton: readonly SkeletonNode[];
  /** The root bone's. */
  readonly entry: number;
  /** The entries from here on have moved up by one, to make room for it. Infinity if the model had it already. */
  readonly addedAt: number;
}

/** The entries above all that a pose moves, from the top down, for as long as a turn under them would not shear. */
function trunkOf(description: RigDescription): number[] {
  const { skeleton, followers = [] } = description, trunk: number[] = [], world = worldTransforms(skeleton);
  const above = (entry: number): number[] => entry < 0 ? [] : [...above(skeleton[entry].parent), entry];
  const moved = [...[...skeleton.keys()].filter((entry) => skeleton[entry].humanoid), ...followers.map((f) => f.entry)];
  const lines = moved.map((entry) => above(skeleton[entry].parent));
  for (const entry of lines[0]) {
    const { scale } = world[entry], isEven = scale.every((part) => Math.abs(part - scale[0]) < 1e-3 * scale[0]);
    if (!isEven || !lines.every((line) => line.includes(entry))) break;
    trunk.push(entry);
  }
  return trunk;
}

function freeRootName({ json }: GltfBuilder): string {
  const taken = new Set(json.nodes!.map(({ name }) => name?.toLowerCase()));
  return freeName("Root", (name) => taken.has(name.toLowerCase()), "");
}

/** Puts a node with no transform of its own between `parent`, or the scene, and `children`. */
function insertNode(gltf: GltfBuilder, parent: number | undefined, children: number[]): number {
  const node = gltf.add("nodes", { name: freeRootName(gltf), children }), { nodes, scenes = [] } = gltf.json;
  const adopt = (list: number[]): number[] => [...new Set(list.map((each) => children.includes(each) ? node : each))];
  if (parent !== undefined) nodes![parent].children = adopt(nodes![parent].children!);
  else for (const scene of scenes) scene.nodes &&= adopt(scene.nodes);
  return node;
}

/** Adds the root bone to the skins below it, since importers make bones of joints alone. It comes last, so indices hold. */
function addToSkins(gltf: GltfBuilder, model: Model, skeleton: readonly SkeletonNode[], entry: number): void {
  const root = skeleton[entry].node!, matrices: Mat4[] = [], isBelow: boolean[] = [];
  skeleton.forEach((node) => {
    matrices.push(mat4.multiply(matrices[node.parent] ?? mat4.IDENTITY, mat4.compose(node)));
    isBelow.push(node.parent === entry || (isBelow[node.parent] ?? false));
  });
  let reader: AccessorReader | undefined;
  for (const [i, skin] of (gltf.json.skins ?? []).entries()) {
    const top = skeleton.findIndex(({ node }, i) => isBelow[i] && skin.joints.includes(node!));
    if (top < 0 || skin.joints.includes(root)) continue;
    if (skin.inverseBindMatrices !== undefined) {
      reader ??= readerOf(model);
      const all = reader.floats(skin.inverseBindMatrices, 16, `skins.${i}.inverseBindMatrices`);
      const at = 16 * skin.joints.indexOf(skeleton[top].node!);
      // Bound in the same space as the bone below it.
      const own = mat4.multiply(mat4.invert(matrices[entry]), matrices[top], [...all.subarray(at, at + 16)]);
      skin.inverseBindMatrices = gltf.addArray(
        Float32Array.of(...all.subarray(0, 16 * skin.joints.length), ...own),
        16,
      );
    }
    skin.joints.push(root);
    if (!skeleton.some(({ node }, i) => node === skin.skeleton && i < entry && !isBelow[i])) delete skin.skeleton;
  }
}

function readerOf({ json, binary }: Model): AccessorReader {
  const chunk = joinBytes(
    binary.flatMap((piece) => [piece, new Uint8Array(alignedLength(piece.length) - piece.length)]),
  );
  const [first, ...others] = json.buffers ?? [], buffers = [{ ...first, byteLength: chunk.length }, ...others];
  return new AccessorReader(new GltfFile({ ...json, buffers }, chunk), "invalid-rig", new MeshDecoders());
}

export function withRootBone({ model, nodes }: RigModel, description: RigDescription): RootBone {
  const gltf = new GltfBuilder(model), { legLength, rest } = new TPose(describedRig(description));
  const joints = new Set(model.json.skins?.flatMap(({ joints }) => joints));
  let skeleton = description.skeleton.map((node, entry) => ({ ...node, node: nodes[entry] }));
  const trunk = trunkOf(description), isJoint = (entry: number): boolean => joints.has(nodes[entry]);
  const grounded = trunk.filter((entry) => {
    const [x, y, z] = rest[entry].position;
    return Math.abs(y) < MAX_HEIGHT * legLength && Math.hypot(x, z) < MAX_ASIDE * legLength;
  });
  const named = grounded.filter((entry) => ROOT_NAME.test(skeleton[entry].name));
  // A node that is no joint is an armature or a scene, whatever it is called, if a joint below it could serve.
  let entry = named.find(isJoint) ?? grounded.find(isJoint) ?? named.at(-1), addedAt = Infinity;
  if (entry === undefined) {
    const parent = grounded.findLast((entry) => !trunk.some((other) => other <= entry && isJoint(other))) ?? -1;
    const children = skeleton.filter((node) => node.parent === parent).map(({ node }) => node);
    const node = insertNode(gltf, nodes[parent], children), name = gltf.json.nodes![node].name!;
    entry = addedAt = parent + 1;
    skeleton = skeleton.map((each) => ({
      ...each,
      parent: each.parent === parent ? parent + 1 : each.parent + Number(each.parent > parent),
    })).toSpliced(
      entry,
      0,
      { name, humanoid: null, parent, translation: vec3.ZERO, rotation: IDENTITY, scale: [1, 1, 1], node },
    );
  }
  addToSkins(gltf, model, skeleton, entry);
  return { model: { ...gltf.toModel(), warnings: model.warnings }, skeleton, entry, addedAt };
}
