// Turns an FBX file into a GLB, so that everything after it sees one model format.
//
// three.js's FBXLoader is not used for this. It plays cubic keys as straight lines, turns an animated node about its
// origin rather than its pivot, plays only a take's first layer, and unpacks whatever a file claims, so that no upload
// could be bounded. tests/fbx/three.test.ts has each case.
import { PosewireError, type Warning } from "../errors.ts";
import { GltfBuilder } from "../gltf/builder.ts";
import type { UriResolver } from "../gltf/uri.ts";
import type { Quat } from "../math/quat.ts";
import { joinBytes } from "../text/bytes.ts";
import { addAnimation, type AnimatedScene, type BakedTake, bakeTakes } from "./animations.ts";
import { readBindPoses } from "./bind-pose.ts";
import { FbxDocument } from "./document.ts";
import { addFbxNodes } from "./hierarchy.ts";
import { MaterialConverter } from "./materials.ts";
import { type AddedMesh, addMesh, type MeshContext } from "./meshes.ts";
import { type FbxNode, readNodes } from "./nodes.ts";
import { FileSpace } from "./space.ts";
import { TextureConverter } from "./textures.ts";

/**
 * What is wanted of a file. Nodes have the same indices in all three.
 * - `rig`: the nodes, and the meshes' shapes and skins.
 * - `clips`: those and the takes.
 * - `model`: those, and all that it takes to draw the meshes.
 */
type FbxUse = "rig" | "clips" | "model";

export interface ConvertedFbx {
  readonly glb: Uint8Array;
  readonly warnings: readonly Warning[];
  /**
   * Present if no skin or bind pose says how the skeleton rests, so that the nodes are as they were saved, perhaps in
   * the middle of a take. For each node that every take turns: its rotation with "Lcl Rotation" at zero.
   */
  readonly orients?: ReadonlyMap<number, Quat>;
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

/** A model can do without its own takes. */
function takesOf(scene: AnimatedScene, use: FbxUse, warnings: Warning[]): BakedTake[] {
  try {
    return use === "rig" ? [] : bakeTakes(scene, use === "clips");
  } catch (error) {
    if (use === "clips" || !(error instanceof PosewireError)) throw error;
    warnings.push({ code: "takes-left-out", message: `The model's own takes are left out. ${error.message}` });
    return [];
  }
}

function orientsOf({ written, space }: AnimatedScene, takes: readonly BakedTake[]): Map<number, Quat> {
  const turned = takes.map(({ channels }) =>
    new Set(channels.flatMap(({ node, path }) => path === "rotation" ? node : []))
  );
  const nodes = [...written.keys()].filter(({ index }) => turned.every((nodes) => nodes.has(index)));
  return new Map(nodes.map(({ index, transform }) => [index, space.convertRotation(transform.orient)]));
}

/**
 * In metres, with +Y up and +Z forward. Textures that the file does not embed come only from `resolve`, which is given
 * relative URIs that never lead upward. Refuses with `invalid-fbx` or `fbx-too-large`.
 */
export function fbxToGlb(bytes: Uint8Array, use: FbxUse, resolve?: UriResolver): ConvertedFbx {
  const document = new FbxDocument(bytes), space = new FileSpace(document.settings), nodes = readNodes(document);
  const gltf = new GltfBuilder(), warnings: Warning[] = [], isDrawn = use === "model";
  const textures = isDrawn ? new TextureConverter(gltf, document, resolve) : undefined;
  const materials = new MaterialConverter(gltf, document, textures, warnings), poses = readBindPoses(document, nodes);
  const context = { gltf, document, space, nodes, poses, materials, isDrawn, warnings };
  const scene = addFbxNodes(context, addMeshes(context));
  warnings.push(...textures?.warnings ?? []);
  const takes = takesOf(scene, use, warnings);
  for (const take of takes) addAnimation(gltf, take);
  // A buffer may not be empty.
  if (gltf.count("bufferViews") === 0) gltf.append(new Uint8Array(4));
  const glb = joinBytes([...gltf.toGlb()]);
  const hasRestPose = gltf.count("skins") > 0 || poses.some(({ size }) => size > 1);
  return { glb, warnings, orients: hasRestPose ? undefined : orientsOf(scene, takes) };
}
