// Models for rigs that came without one: the mannequin's own, or a bare skeleton. Node `i` is the list's node `i`.
import { GltfBuilder } from "../../gltf/builder.ts";
import type { Model } from "../../gltf/model.ts";
import { groupBy } from "../../math/group.ts";
import { mannequinMesh } from "../../rig/mannequin-mesh/mesh.ts";
import { type RigNode, worldTransforms } from "../../rig/rig.ts";

/** glTF's ARRAY_BUFFER and ELEMENT_ARRAY_BUFFER. */
const VERTICES = { target: 34962 }, INDICES = { target: 34963 };

function withNodes(nodes: readonly RigNode[]): GltfBuilder {
  const gltf = new GltfBuilder();
  gltf.addTree(nodes.map(({ name, parent, translation, rotation, scale }) => ({
    parent,
    node: { name, translation: [...translation], rotation: [...rotation], scale: [...scale] },
  })));
  return gltf;
}

/** The skin binds no mesh. It tells importers that the nodes are bones. */
export function skeletonModel(nodes: readonly RigNode[]): Model {
  const gltf = withNodes(nodes), rootOf: number[] = [];
  nodes.forEach(({ parent }, node) => rootOf[node] = parent < 0 ? node : rootOf[parent]);
  // A skin's joints must share a root.
  for (const joints of groupBy(nodes.keys(), (node) => rootOf[node]).values()) gltf.add("skins", { joints });
  return gltf.toModel();
}

/** A model without its meshes: the nodes that are `kept`, parents first, at rest and in the skins that it had. */
export function bareModel({ json }: Model, nodes: readonly RigNode[], kept: readonly number[]): Model {
  const own = kept.map((node) => ({ ...nodes[node], parent: kept.indexOf(nodes[node].parent) }));
  if (!json.skins?.length) return withNodes(own).toModel();
  const gltf = withNodes(own), indexOf = new Map(own.map(({ node }, i) => [node, i]));
  for (const { name, joints } of json.skins) {
    const found = joints.flatMap((joint) => indexOf.get(joint) ?? []);
    if (found.length > 0) gltf.add("skins", { name, joints: found });
  }
  return gltf.toModel();
}

export function mannequinModel(nodes: readonly RigNode[]): Model {
  const gltf = withNodes(nodes), { positions, normals, joints, weights, indices, groups } = mannequinMesh();
  const min = [Infinity, Infinity, Infinity], max = [-Infinity, -Infinity, -Infinity];
  for (let i = 0; i < positions.length; i++) {
    min[i % 3] = Math.min(min[i % 3], positions[i]);
    max[i % 3] = Math.max(max[i % 3], positions[i]);
  }
  const attributes = {
    POSITION: gltf.addArray(positions, 3, { ...VERTICES, min, max }),
    NORMAL: gltf.addArray(normals, 3, VERTICES),
    JOINTS_0: gltf.addArray(joints, 4, VERTICES),
    WEIGHTS_0: gltf.addArray(weights, 4, VERTICES),
  };
  const primitives = groups.map(({ start, count, material: { name, color, emissive, roughness, metalness } }) => ({
    attributes: { ...attributes },
    indices: gltf.addArray(indices.subarray(start, start + count), 1, INDICES),
    material: gltf.add("materials", {
      name,
      pbrMetallicRoughness: { baseColorFactor: [...color, 1], roughnessFactor: roughness, metallicFactor: metalness },
      emissiveFactor: emissive,
    }),
  }));
  // The mannequin rests with no rotation or scale on any node.
  const inverseBinds = worldTransforms(nodes)
    .flatMap(({ position: [x, y, z] }) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1]);
  const inverseBindMatrices = gltf.addArray(Float32Array.from(inverseBinds), 16);
  gltf.addRoot({
    name: "Mannequin",
    mesh: gltf.add("meshes", { name: "Mannequin", primitives }),
    skin: gltf.add("skins", { name: "Mannequin", joints: [...nodes.keys()], skeleton: 0, inverseBindMatrices }),
  });
  return gltf.toModel();
}
