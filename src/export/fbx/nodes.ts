// Nodes, which FBX calls models.
import type { Trs } from "../../math/mat4.ts";
import { DEGREE } from "../../math/scalar.ts";
import { EulerCurve } from "../euler.ts";
import { int, type OutputRecord, TRUE } from "./binary.ts";
import { XYZ } from "./euler-keys.ts";
import type { NodeConversion } from "./hierarchy.ts";
import { type FbxObjects, properties, version } from "./objects.ts";

/** A child takes its parent's whole matrix, as in glTF. */
const INHERITS_MATRIX = 1;

type NodeType = "LimbNode" | "Null" | "Mesh";

export interface AddedNode {
  readonly id: bigint;
  readonly name: string;
  readonly conversion: NodeConversion;
}

/** The rotation at rest is the node's pre-rotation, as a joint's is in Maya, so its keyed angles start from zero. */
export function addNode(objects: FbxObjects, name: string, type: NodeType, rest: Trs, parent: bigint): bigint {
  const curve = new EulerCurve(XYZ);
  curve.advance(rest.rotation);
  const id = objects.add("Model", name, type, [
    version(232),
    properties(
      ["PreRotation", "vector", ...curve.angles.toReversed().map((angle) => angle / DEGREE)],
      ["RotationActive", "bool", 1],
      ["InheritType", "enum", INHERITS_MATRIX],
      ["DefaultAttributeIndex", "int", 0],
      ["Lcl Translation", "own", ...rest.translation],
      ["Lcl Rotation", "own", 0, 0, 0],
      ["Lcl Scaling", "own", ...rest.scale],
    ),
    ["MultiLayer", [int(0)]],
    ["MultiTake", [int(0)]],
    ["Shading", [TRUE]],
    ["Culling", ["CullingOff"]],
  ]);
  objects.connect(id, parent);
  if (type === "Mesh") return id;
  const flags: OutputRecord = ["TypeFlags", [type === "Null" ? "Null" : "Skeleton"]];
  objects.connect(objects.add("NodeAttribute", name, type, [flags]), id);
  return id;
}
