// Turns an FBX file into a GLB, so that everything after it sees one model format.
import { PosewireError, type Warning } from "../errors.ts";
import { GltfBuilder } from "../gltf/builder.ts";
import type { GltfNode } from "../gltf/schema.ts";
import type { UriResolver } from "../gltf/uri.ts";
import { joinBytes } from "../text/decode.ts";
import { addAnimation, type AnimatedScene, bakeTakes } from "./animations.ts";
import { localTransformsIn, readBindPoses } from "./bind-pose.ts";
import type { BlendShape } from "./blend-shapes.ts";
import { FbxDocument } from "./document.ts";
import { Materials } from "./materials.ts";
import type { Transform } from "./matrix.ts";
import { type AddedMesh, addMesh, type MeshContext } from "./meshes.ts";
import { type FbxNode, readNodes } from "./nodes.ts";
import { FileSpace } from "./space.ts";
import { Textures } from "./textures.ts";

/**
 * What is wanted of a file. Nodes have the same indices in all three.
 * - `rig`: the nodes, and the meshes' shapes and skins.
 * - `clips`: those and the takes.
 * - `model`: those, and all that it takes to draw the meshes.
 */
export type FbxUse = "rig" | "clips" | "model";

export interface ConvertedFbx {
  readonly glb: Uint8Array;
  readonly warnings: readonly Warning[];
}

/** Hidden meshes are left out, unless all are hidden. */
function addMeshes(context: MeshContext): Map<FbxNode, AddedMesh> {
  const all = [...context.nodes.values()].flatMap((node) =>
    context.document.inputs(node.object, "Geometry", "Mesh").slice(0, 1).map((geometry) => ({ node, geometry }))
  );
  const shown = all.filter(({ node }) => !node.isHidden);
  return new Map((shown.length > 0 ? shown : all).flatMap(({ node, geometry }) => {
    const added = addMesh(context, node, geometry);
    return added ? [[node, added]] : [];
  }));
}

function nodeOf(name: string, { translation, rotation, scale }: Transform): GltfNode {
  const unless = (values: readonly number[], usual: readonly number[]): number[] | undefined =>
    values.every((value, i) => value === usual[i]) ? undefined : [...values];
  return {
    name,
    translation: unless(translation, [0, 0, 0]),
    rotation: unless(rotation, [0, 0, 0, 1]),
    scale: unless(scale, [1, 1, 1]),
  };
}

/**
 * glTF wants a skinned mesh at the top of the scene. Its node moves there if nothing depends on where it is, and
 * otherwise a new one is added.
 */
function addNodes(context: MeshContext, meshes: ReadonlyMap<FbxNode, AddedMesh>): AnimatedScene {
  const { gltf, document, space, nodes, poses } = context, all = [...nodes.values()];
  const joints = gltf.json.skins?.flatMap(({ joints }) => joints) ?? [];
  const needed = new Set([...joints, ...all.map(({ parent }) => parent?.index)]);
  // With a skin, the inverse bind matrices say how the character rests. Without one, only the nodes can.
  const bound = localTransformsIn(joints.length > 0 ? [] : poses, nodes);
  const written = new Map<FbxNode, Transform>(), shapes = new Map<number, readonly BlendShape[]>();

  gltf.addRoot(nodeOf("RootNode", { translation: [0, 0, 0], rotation: space.rotation, scale: [1, 1, 1] }));
  for (const node of all) {
    const { name } = node.object;
    if (meshes.get(node)?.skin !== undefined && !needed.has(node.index)) gltf.addRoot({ name });
    else {
      written.set(node, space.convert(bound.get(node) ?? node.local));
      (gltf.json.nodes![node.parent?.index ?? 0].children ??= []).push(
        gltf.add("nodes", nodeOf(name, written.get(node)!)),
      );
    }
  }
  for (const [node, { mesh, skin, shapes: targets }] of meshes) {
    const index = skin !== undefined && written.has(node)
      ? gltf.addRoot({ name: `${node.object.name}_mesh` })
      : node.index;
    Object.assign(gltf.json.nodes![index], { mesh, skin });
    if (targets.length > 0) shapes.set(index, targets);
  }
  return { document, space, written, shapes };
}

/** A model can do without its own takes. */
function addTakes(gltf: GltfBuilder, scene: AnimatedScene, use: FbxUse): Warning[] {
  try {
    for (const take of use === "rig" ? [] : bakeTakes(scene, use === "clips")) addAnimation(gltf, take);
    return [];
  } catch (error) {
    if (use === "clips" || !(error instanceof PosewireError)) throw error;
    return [{ code: "takes-left-out", message: `The model's own takes are left out. ${error.message}` }];
  }
}

/**
 * In metres, with +Y up and +Z forward. Textures that the file does not embed come only from `resolve`, which is given
 * relative URIs that never lead upward. Refuses with `invalid-fbx` or `fbx-too-large`.
 */
export function fbxToGlb(bytes: Uint8Array, use: FbxUse, resolve?: UriResolver): ConvertedFbx {
  const document = new FbxDocument(bytes), space = new FileSpace(document.settings), nodes = readNodes(document);
  const gltf = new GltfBuilder(), warnings: Warning[] = [], isDrawn = use === "model";
  const textures = isDrawn ? new Textures(gltf, document, resolve) : undefined;
  const materials = new Materials(gltf, document, textures, warnings), poses = readBindPoses(document, nodes);
  const context = { gltf, document, space, nodes, poses, materials, isDrawn, warnings };
  const scene = addNodes(context, addMeshes(context));
  warnings.push(...textures?.warnings ?? [], ...addTakes(gltf, scene, use));
  // A buffer may not be empty.
  if (gltf.count("bufferViews") === 0) gltf.append(new Uint8Array(4));
  return { glb: joinBytes([...gltf.toGlb()]), warnings };
}
