// A file's nodes, as glTF's.
import type { GltfNode } from "../gltf/schema.ts";
import type { Trs } from "../math/mat4.ts";
import type { AnimatedScene } from "./animations.ts";
import { localTransformsIn } from "./bind-pose.ts";
import type { BlendShape } from "./blend-shapes.ts";
import type { AddedMesh, MeshContext } from "./meshes.ts";
import type { FbxNode } from "./nodes.ts";

function nodeOf(name: string, { translation, rotation, scale }: Trs): GltfNode {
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
 * otherwise a new one is added. Added nodes come after the file's own.
 */
export function addFbxNodes(context: MeshContext, meshes: ReadonlyMap<FbxNode, AddedMesh>): AnimatedScene {
  const { gltf, document, space, nodes, poses } = context, all = [...nodes.values()];
  const joints = gltf.json.skins?.flatMap(({ joints }) => joints) ?? [];
  const needed = new Set([...joints, ...all.map(({ parent }) => parent?.index)]);
  // With a skin, the inverse bind matrices say how the character rests. Without one, only the nodes can.
  const bound = localTransformsIn(joints.length > 0 ? [] : poses, nodes);
  const written = new Map<FbxNode, Trs>(), inverseScales = new Map<FbxNode, number>();
  const shapes = new Map<number, readonly BlendShape[]>();

  gltf.addRoot(nodeOf("RootNode", { translation: [0, 0, 0], rotation: space.rotation, scale: [1, 1, 1] }));
  for (const node of all) {
    const { name } = node.object;
    if (meshes.get(node)?.skin !== undefined && !needed.has(node.index)) gltf.addRoot({ name });
    else {
      written.set(node, space.convert(bound.get(node) ?? node.transform.rest));
      gltf.add("nodes", nodeOf(name, written.get(node)!));
    }
  }
  for (const node of written.keys()) {
    const { index, parent, transform } = node;
    if (transform.hasInverseScale) {
      const inverseScale = nodeOf("InverseScale", transform.inverseScale(parent!.transform.saved.scale));
      inverseScales.set(node, gltf.add("nodes", { ...inverseScale, children: [index] }));
    }
    (gltf.json.nodes![parent?.index ?? 0].children ??= []).push(inverseScales.get(node) ?? index);
  }
  for (const [node, { mesh, skin, shapes: targets }] of meshes) {
    const index = skin !== undefined && written.has(node)
      ? gltf.addRoot({ name: `${node.object.name}_mesh` })
      : node.index;
    Object.assign(gltf.json.nodes![index], { mesh, skin });
    if (targets.length > 0) shapes.set(index, targets);
  }
  return { document, space, written, inverseScales, shapes };
}
