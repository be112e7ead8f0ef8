// Reads a skeleton from glTF's JSON alone. Buffers, images and URIs are never touched.
import { quote } from "../../errors.ts";
import type { GltfFile } from "../../gltf/file.ts";
import type { GltfPart } from "../../gltf/schema.ts";
import * as mat4 from "../../math/mat4.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { RigNode } from "../rig.ts";
import { invalidRig, type RigSource, unitRotation } from "./source.ts";
import { readVrmHumanoid } from "./vrm.ts";

type FileNode = NonNullable<GltfPart<"skeleton">["nodes"]>[number];

function transformOf(node: FileNode, owner: string): mat4.Trs {
  if (node.matrix) return mat4.decompose(node.matrix);
  return {
    translation: vec3.read(node.translation ?? vec3.ZERO),
    rotation: unitRotation(quat.read(node.rotation ?? quat.IDENTITY), owner),
    scale: vec3.read(node.scale ?? [1, 1, 1]),
  };
}

function parentsOf(nodes: readonly FileNode[]): number[] {
  const parents = nodes.map(() => -1);
  nodes.forEach(({ children = [] }, parent) => {
    for (const child of children) {
      if (child >= nodes.length) {
        throw invalidRig(
          `glTF node ${parent} has child ${child}, but the last node is ${nodes.length - 1}: export it again.`,
        );
      }
      if (parents[child] >= 0) {
        throw invalidRig(
          `glTF node ${child} is a child of both node ${parents[child]} and node ${parent}: give it one parent.`,
        );
      }
      parents[child] = parent;
    }
  });
  return parents;
}

/** The file's node indices, depth first, each mapped to its index in that order. */
function parentsFirst(nodes: readonly FileNode[], parents: readonly number[]): Map<number, number> {
  const indices = new Map<number, number>();
  const stack = parents.flatMap((parent, node) => parent < 0 ? [node] : []).reverse();
  while (stack.length > 0) {
    const node = stack.pop()!;
    indices.set(node, indices.size);
    for (const child of nodes[node].children?.toReversed() ?? []) stack.push(child);
  }
  let stray = parents.findIndex((_, node) => !indices.has(node));
  if (stray < 0) return indices;
  // A node that no root reaches is in a cycle or below one. Climbing as many steps as there are nodes ends inside it.
  for (let step = 0; step < nodes.length; step++) stray = parents[stray];
  throw invalidRig(`glTF node ${stray} is its own ancestor: break the cycle in the nodes' "children".`);
}

/** Refuses with `invalid-rig`. */
export function readGltfRig(file: GltfFile): RigSource {
  const { nodes: fileNodes = [], skins = [], extensions = {} } = file.part("skeleton", "invalid-rig");
  const parents = parentsOf(fileNodes), indices = parentsFirst(fileNodes, parents);
  const nodes = [...indices.keys()].map((node): RigNode => {
    const name = fileNodes[node].name || `node_${node}`;
    const transform = transformOf(fileNodes[node], `${quote(name)} (node ${node})`);
    return { name, parent: indices.get(parents[node]) ?? -1, ...transform, node };
  });
  const indexOf = (node: number, referrer: string): number => {
    if (indices.has(node)) return indices.get(node)!;
    throw invalidRig(`${referrer} refers to node ${node}, but the last node is ${nodes.length - 1}: export it again.`);
  };
  const joints = skins.flatMap(({ joints = [] }, i) => joints.map((joint) => indexOf(joint, `glTF skin ${i}`)));
  const props = fileNodes.flatMap(({ mesh, camera }, node) =>
    (mesh ?? camera) === undefined ? [] : [indices.get(node)!]
  );
  const vrm = readVrmHumanoid(extensions, indices);
  return { format: "gltf", nodes, joints: new Set(joints), props: new Set(props), file, ...vrm };
}
