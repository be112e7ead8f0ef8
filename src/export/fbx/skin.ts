// A skin, which FBX holds bone by bone: a cluster has the vertices that one bone moves, and the matrices of the binding.
import * as mat4 from "../../math/mat4.ts";
import type { Mat4 } from "../../math/mat4.ts";
import * as vec3 from "../../math/vec3.ts";
import type { ModelNode } from "../model/animated-model.ts";
import type { SkinJoint } from "../model/meshes.ts";
import { int, type OutputRecord } from "./binary.ts";
import type { GeometryPart } from "./geometry.ts";
import type { AddedNode } from "./nodes.ts";
import { type FbxObjects, version } from "./objects.ts";

const matrixRecord = (objects: FbxObjects, name: string, matrix: Mat4): OutputRecord => [name, [
  objects.array(Float64Array.from(matrix)),
]];

/** Centimetres by which two joints of one vertex disagree at most on where it was bound. `matrices` are as its parts'. */
export function disagreement(parts: readonly GeometryPart[], matrices: readonly Mat4[]): number {
  const blended = new Float64Array(3);
  let worst = 0;
  for (const { surface: { positions, joints, weights }, count, matrix } of parts) {
    const each = weights.length / count;
    for (let vertex = 0; vertex < count; vertex++) {
      matrix.blend(vertex).transform(positions, 3 * vertex, 1, blended, 0);
      for (let at = each * vertex; at < each * (vertex + 1); at++) {
        if (weights[at] === 0) continue;
        const alone = mat4.transformPoint(matrices[joints[at]], vec3.read(positions, 3 * vertex));
        worst = Math.max(worst, weights[at] * vec3.distance(alone, vec3.read(blended)));
      }
    }
  }
  return worst;
}

/** The geometry is in the world's space, in the bind pose. */
export function addSkin(
  objects: FbxObjects,
  name: string,
  geometry: bigint,
  parts: readonly GeometryPart[],
  joints: readonly SkinJoint[],
  nodes: ReadonlyMap<ModelNode, AddedNode>,
): void {
  const clusters = new Map(joints.map(({ node }) => [node, { points: [] as number[], weights: [] as number[] }]));
  for (const { surface, first, count } of parts) {
    const each = surface.weights.length / count;
    surface.weights.forEach((weight, at) => {
      if (weight === 0) return;
      const { points, weights } = clusters.get(joints[surface.joints[at]].node)!, point = first + Math.floor(at / each);
      // A vertex may name a joint twice.
      if (points.at(-1) === point) weights[weights.length - 1] += weight;
      else points.push(point), weights.push(weight);
    });
  }
  const skin = objects.add("Deformer", name, "Skin", [version(101), ["Link_DeformAcuracy", [50]]]);
  objects.connect(skin, geometry);
  for (const [node, { points, weights }] of clusters) {
    const { id, name, conversion: { bound } } = nodes.get(node)!;
    let armature = node.parent;
    while (armature && nodes.get(armature)!.conversion.isBone) armature = armature.parent;
    const influence: OutputRecord[] = [
      ["Indexes", [objects.array(Int32Array.from(points))]],
      ["Weights", [objects.array(Float64Array.from(weights))]],
    ];
    const cluster = objects.add("Deformer", name, "Cluster", [
      version(100),
      ["UserData", ["", ""]],
      ...points.length > 0 ? influence : [],
      matrixRecord(objects, "Transform", mat4.invert(bound)),
      matrixRecord(objects, "TransformLink", bound),
      // Blender takes its armature's place in the bind pose from this.
      matrixRecord(objects, "TransformAssociateModel", nodes.get(armature!)?.conversion.bound ?? mat4.IDENTITY),
    ]);
    objects.connect(cluster, skin);
    objects.connect(id, cluster);
  }
}

/** `bound` has world matrices by id. */
export function addBindPose(objects: FbxObjects, bound: ReadonlyMap<bigint, Mat4>): void {
  const entries = [...bound]
    .map(([id, matrix]): OutputRecord => ["PoseNode", [], [["Node", [id]], matrixRecord(objects, "Matrix", matrix)]]);
  objects.add("Pose", "BindPose", "BindPose", [
    ["Type", ["BindPose"]],
    version(100),
    ["NbPoseNodes", [int(entries.length)]],
    ...entries,
  ]);
}
