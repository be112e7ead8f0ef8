// Reads a skeleton from glTF's JSON alone. Buffers, images and URIs are never touched.
import { z } from "zod";
import { parseOrRefuse, quote } from "../../errors.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { RigNode } from "../rig.ts";
import { invalidRig, type RigSource, unitRotation } from "./source.ts";
import { readVrmHumanoid } from "./vrm.ts";

const index = z.int().min(0);
const numbers = (count: number): z.ZodOptional<z.ZodArray<z.ZodNumber>> => z.array(z.number()).length(count).optional();

const nodeSchema = z.object({
  name: z.string().nullish(),
  children: z.array(index).default([]),
  translation: numbers(3),
  rotation: numbers(4),
  scale: numbers(3),
  matrix: numbers(16),
  mesh: z.unknown().optional(),
  camera: z.unknown().optional(),
});

const gltfSchema = z.object({
  asset: z.object({ version: z.string().regex(/^2(\.|$)/, "export the model as glTF 2.0") }).optional(),
  nodes: z.array(nodeSchema).default([]),
  skins: z.array(z.object({ joints: z.array(index).default([]) })).default([]),
  extensions: z.record(z.string(), z.unknown()).default({}),
});

type GltfNode = z.output<typeof nodeSchema>;
type Transform = Pick<RigNode, "translation" | "rotation" | "scale">;

/** A reflection becomes a negative X scale, as in three.js. */
function decompose(matrix: readonly number[]): Transform {
  const columns = [0, 4, 8].map((at) => vec3.read(matrix, at));
  const sign = vec3.dot(vec3.cross(columns[0], columns[1]), columns[2]) < 0 ? -1 : 1;
  const scale = vec3.read(columns.map((column, axis) => vec3.length(column) * (axis === 0 ? sign : 1)));
  const [x, y, z] = columns.map((column, axis) => vec3.scale(column, 1 / (scale[axis] || 1)));
  return { translation: vec3.read(matrix, 12), rotation: quat.fromAxes(x, y, z), scale };
}

function transformOf(node: GltfNode, owner: string): Transform {
  if (node.matrix) return decompose(node.matrix);
  return {
    translation: vec3.read(node.translation ?? vec3.ZERO),
    rotation: unitRotation(quat.read(node.rotation ?? quat.IDENTITY), owner),
    scale: vec3.read(node.scale ?? [1, 1, 1]),
  };
}

function parentsOf(nodes: readonly GltfNode[]): number[] {
  const parents = nodes.map(() => -1);
  nodes.forEach(({ children }, parent) => {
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

/** The file's node indices, depth first, each mapped to its place in that order. */
function parentsFirst(nodes: readonly GltfNode[], parents: readonly number[]): Map<number, number> {
  const places = new Map<number, number>();
  const waiting = parents.flatMap((parent, node) => parent < 0 ? [node] : []).reverse();
  while (waiting.length > 0) {
    const node = waiting.pop()!;
    places.set(node, places.size);
    for (const child of nodes[node].children.toReversed()) waiting.push(child);
  }
  let stray = parents.findIndex((_, node) => !places.has(node));
  if (stray < 0) return places;
  // A node that no root reaches is in a cycle or below one. Climbing as many steps as there are nodes ends inside it.
  for (let step = 0; step < nodes.length; step++) stray = parents[stray];
  throw invalidRig(`glTF node ${stray} is its own ancestor: break the cycle in the nodes' "children".`);
}

/** `json` is the parsed text of a .gltf file, or of the JSON chunk of a .glb or .vrm. */
export function readGltf(json: unknown): RigSource {
  const gltf = parseOrRefuse(gltfSchema, json, "invalid-rig", "glTF field");
  const parents = parentsOf(gltf.nodes), places = parentsFirst(gltf.nodes, parents);
  const nodes = [...places.keys()].map((node): RigNode => {
    const name = gltf.nodes[node].name || `node_${node}`;
    const transform = transformOf(gltf.nodes[node], `${quote(name)} (node ${node})`);
    return { name, parent: places.get(parents[node]) ?? -1, ...transform, node };
  });
  const placeOf = (node: number, user: string): number => {
    if (places.has(node)) return places.get(node)!;
    throw invalidRig(`${user} refers to node ${node}, but the last node is ${nodes.length - 1}: export it again.`);
  };
  const joints = gltf.skins.flatMap((skin, i) => skin.joints.map((joint) => placeOf(joint, `glTF skin ${i}`)));
  const props = gltf.nodes.flatMap(({ mesh, camera }, node) =>
    (mesh ?? camera) === undefined ? [] : [places.get(node)!]
  );
  const vrm = readVrmHumanoid(gltf.extensions, places);
  return { format: "gltf", nodes, joints: new Set(joints), props: new Set(props), ...vrm };
}
