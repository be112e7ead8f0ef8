// The hierarchy of a file's nodes, which FBX calls models.
import { quote } from "../errors.ts";
import { groupBy } from "../math/group.ts";
import * as mat4 from "../math/mat4.ts";
import type { Mat4 } from "../math/mat4.ts";
import * as vec3 from "../math/vec3.ts";
import type { FbxDocument, FbxObject } from "./document.ts";
import { fbxTooLarge, invalidFbx } from "./limits.ts";
import * as matrix from "./matrix.ts";
import { NodeTransform } from "./transform.ts";

/** With the root that is added, as many as a rig may have. */
const MAX_NODES = 9_999;

export interface FbxNode {
  readonly object: FbxObject;
  /** Its index in the glTF document, whose node 0 is the root. */
  readonly index: number;
  readonly parent: FbxNode | undefined;
  readonly transform: NodeTransform;
  /** As the file was saved, in its unit and axes, with the origin at the pivot. */
  readonly world: Mat4;
  /** By its own setting, or as a lesser level of detail. */
  readonly isHidden: boolean;
}

/** By object, parents first. */
export type FbxNodes = ReadonlyMap<FbxObject, FbxNode>;

/** The matrix that takes a node's space as the file has it to the one whose origin is the pivot. */
export const toPivot = ({ transform }: FbxNode): Mat4 => matrix.translation(vec3.scale(transform.pivot, -1));

/** At rest, what comes between a node and its parent. */
export const inverseScaleOf = ({ parent, transform }: Pick<FbxNode, "parent" | "transform">): Mat4 =>
  transform.hasInverseScale ? mat4.compose(transform.inverseScale(parent!.transform.saved.scale)) : mat4.IDENTITY;

/** A node that is connected to several keeps the first. A connection to a property, such as a target, is no parent. */
function parentsOf(models: readonly FbxObject[]): Map<FbxObject, FbxObject> {
  const parents = new Map<FbxObject, FbxObject>();
  for (const model of models) {
    for (const { source, property } of model.inputs) {
      if (source.type === "Model" && property === "" && !parents.has(source)) parents.set(source, model);
    }
  }
  return parents;
}

export function readNodes(document: FbxDocument): FbxNodes {
  const models = document.objects("Model");
  if (models.length === 0) throw invalidFbx("has no nodes", "export it with its skeleton");
  if (models.length > MAX_NODES) throw fbxTooLarge(`has ${models.length} nodes, and the most is ${MAX_NODES}`);
  const parents = parentsOf(models), children = groupBy(parents.keys(), (model) => parents.get(model));
  const nodes = new Map<FbxObject, FbxNode>(), lesser = new Set<FbxNode | undefined>();
  const stack = models.filter((model) => !parents.has(model)).reverse();
  for (let object; (object = stack.pop());) {
    const parent = nodes.get(parents.get(object)!), properties = document.properties(object);
    const transform = new NodeTransform(properties, parent?.transform);
    const above = mat4.multiply(parent?.world ?? mat4.IDENTITY, inverseScaleOf({ parent, transform }));
    const world = mat4.multiply(above, mat4.compose(transform.rest));
    const isLesser = lesser.has(parent) ||
      (parent?.object.subtype === "LodGroup" && children.get(parent.object)![0] !== object);
    const isHidden = isLesser || properties.number("Visibility", 1) === 0;
    const node = { object, index: nodes.size + 1, parent, transform, world, isHidden };
    nodes.set(object, node);
    if (isLesser) lesser.add(node);
    stack.push(...children.get(object)?.toReversed() ?? []);
  }
  let stray = models.find((model) => !nodes.has(model));
  if (!stray) return nodes;
  // A node that no root reaches is in a cycle or below one. Climbing as many steps as there are nodes ends inside it.
  for (let step = 0; step < models.length; step++) stray = parents.get(stray)!;
  throw invalidFbx(`has a node, ${quote(stray.name)}, that is its own ancestor`);
}
