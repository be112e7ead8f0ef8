// The meshes that a model shows.
import type { Warn } from "../../errors.ts";
import { MeshReader, type Primitive } from "../../gltf/meshes.ts";
import { groupBy } from "../../math/group.ts";
import * as mat4 from "../../math/mat4.ts";
import type { Mat4 } from "../../math/mat4.ts";
import { type AnimatedModel, DAMAGED, type ModelNode } from "./animated-model.ts";
import { Materials } from "./materials.ts";
import { type MeshSurface, readMeshSurface } from "./surface.ts";

export interface SkinJoint {
  readonly node: ModelNode;
  /** From the mesh to the joint. */
  readonly inverseBind: Mat4;
}

export interface Mesh {
  readonly node: ModelNode;
  /** Never empty. Several people's meshes share them. */
  readonly surfaces: readonly MeshSurface[];
  /** Without them, it moves with its node. */
  readonly joints: readonly SkinJoint[] | undefined;
  /** Its morph targets, and their weights at rest. */
  readonly morphs: readonly { readonly name: string; readonly weight: number }[];
}

/** Exporters keep them in the extras of the mesh, or of each primitive. */
function targetName(owners: readonly (Record<string, unknown> | undefined)[], target: number): string {
  const names = owners.map((owner) => (owner?.extras as { targetNames?: unknown[] } | null)?.targetNames?.[target]);
  return names.find((name): name is string => typeof name === "string" && name !== "") ?? `target_${target}`;
}

/** `format` is the name that messages give. Points and lines are left out. */
export function meshesOf({ file, nodes }: AnimatedModel, format: string, warn: Warn): Mesh[] {
  const reader = new MeshReader(file), { accessors } = reader, json = file.part("looks", DAMAGED);
  const materials = new Materials(file, accessors, format, warn), known = new Map<string, MeshSurface>();
  const surfaceOf = (primitive: Primitive): MeshSurface => {
    const { place: [mesh, i], skin } = primitive, key = `${mesh} ${i} ${skin?.joints.length}`;
    const { material, targets = [] } = json.meshes![mesh].primitives![i];
    const morphs = targets.map(({ POSITION }) => POSITION);
    if (!known.has(key)) known.set(key, readMeshSurface(primitive, materials.at(material), morphs, accessors));
    return known.get(key)!;
  };
  const jointsOf = ({ node, skin }: Primitive): SkinJoint[] | undefined =>
    skin?.joints.map((joint, i) => {
      if (!nodes.has(joint)) throw accessors.damaged(`nodes.${node}.skin`, `has the joint ${joint}, which is no node`);
      const inverseBind = skin.inverseBinds ? [...skin.inverseBinds.subarray(16 * i, 16 * i + 16)] : mat4.IDENTITY;
      return { node: nodes.get(joint)!, inverseBind };
    });

  const primitives = reader.primitives((node) => nodes.get(node)?.isShown ?? false);
  return [...groupBy(primitives, ({ node, skin }) => `${node} ${Boolean(skin)}`).values()].flatMap((group) => {
    const [{ node, place: [index] }] = group, mesh = json.meshes![index], [first] = mesh.primitives!;
    const surfaces = group.map(surfaceOf).filter(({ triangles }) => triangles.length > 0);
    const weights = json.nodes![node].weights ?? mesh.weights;
    const morphs = first.targets?.map((_, i) => ({ name: targetName([mesh, first], i), weight: weights?.[i] ?? 0 }));
    if (surfaces.length === 0) return [];
    return [{ node: nodes.get(node)!, surfaces, joints: jointsOf(group[0]), morphs: morphs ?? [] }];
  });
}
