// A mesh's skin. FBX has a cluster for each bone, with the control points that it moves and the matrices of the binding.
import { quote } from "../errors.ts";
import * as mat4 from "../math/mat4.ts";
import type { Mat4 } from "../math/mat4.ts";
import type { BindPose } from "./bind-pose.ts";
import type { FbxDocument, FbxObject } from "./document.ts";
import { invalidFbx, isUsableNumber } from "./limits.ts";
import * as matrix from "./matrix.ts";
import { type FbxNode, type FbxNodes, toPivot } from "./nodes.ts";
import type { Numbers } from "./record.ts";

/** Two of glTF's sets of four. A viewer that reads only the first gets the heaviest. */
export const MAX_INFLUENCES = 8;
const JOINT_COST = 600;

/** Matrices are in the file's unit and axes. */
export interface FbxSkin {
  /** From the mesh's node to the world, when it was bound. */
  readonly meshWorld: Mat4;
  /** Each joint's world matrix at that time. Undefined stands for the root. */
  readonly bound: ReadonlyMap<FbxNode | undefined, Mat4>;
  /** `MAX_INFLUENCES` for each control point, heaviest first: places in `bound`, and weights that add up to 1. */
  readonly joints: Uint16Array;
  readonly weights: Float32Array;
  /** By control point: 1 if no bone moves it, so that it is given to the mesh's parent. */
  readonly isUnweighted: Uint8Array;
}

interface Cluster {
  readonly bone: FbxNode;
  readonly points: Numbers;
  readonly weights: Numbers;
  readonly boneWorld: Mat4;
  readonly meshToBone: Mat4;
}

function readClusters(document: FbxDocument, nodes: FbxNodes, mesh: FbxNode, geometry: FbxObject): Cluster[] {
  const objects = document.inputs(geometry, "Deformer", "Skin")
    .flatMap((skin) => document.inputs(skin, "Deformer", "Cluster"));
  const clusters = objects.flatMap((object): Cluster[] => {
    document.budget.spend(JOINT_COST, `the skin of ${quote(mesh.object.name)}`);
    const bone = nodes.get(document.inputs(object, "Model")[0]), fields = document.fields(object);
    if (!bone) return [];
    const boneWorld = matrix.read(fields.numbers("TransformLink")) ?? mat4.multiply(bone.world, toPivot(bone));
    const meshToBone = matrix.read(fields.numbers("Transform")) ??
      mat4.multiply(mat4.invert(boneWorld), mesh.world, toPivot(mesh));
    return [{ bone, points: fields.numbers("Indexes"), weights: fields.numbers("Weights"), boneWorld, meshToBone }];
  });
  // Some writers store what the SDK's interface gives under that name: the mesh's world matrix, the same for every bone.
  const isShared = (key: "boneWorld" | "meshToBone"): boolean =>
    clusters.every((cluster) => matrix.isNear(cluster[key], clusters[0][key]));
  if (!isShared("meshToBone") || isShared("boneWorld")) return clusters;
  return clusters.map((cluster) => ({
    ...cluster,
    meshToBone: mat4.multiply(mat4.invert(cluster.boneWorld), cluster.meshToBone),
  }));
}

/** Keeps a control point's influences in order, and drops the lightest when there are too many. */
function addInfluence(joints: Uint16Array, weights: Float32Array, first: number, joint: number, weight: number): void {
  let at = first;
  while (at < first + MAX_INFLUENCES - 1 && weights[at] > 0 && joints[at] !== joint) at++;
  if (joints[at] === joint) weight += weights[at];
  if (weight <= weights[at]) return;
  for (; at > first && weights[at - 1] < weight; at--) {
    joints[at] = joints[at - 1];
    weights[at] = weights[at - 1];
  }
  joints[at] = joint;
  weights[at] = weight;
}

/** The heaviest takes up the rounding. */
function normalize(weights: Float32Array, first: number): void {
  let sum = 0, rest = 1;
  for (let at = first; at < first + MAX_INFLUENCES; at++) sum += weights[at];
  for (let at = first + 1; at < first + MAX_INFLUENCES && weights[at] > 0; at++) rest -= weights[at] /= sum;
  weights[first] = rest;
}

/** Bones above the clusters' own, from a bind pose that agrees with the clusters. A stale one does not. */
function addUnweightedBones(bound: Map<FbxNode | undefined, Mat4>, poses: readonly BindPose[]): void {
  const bones = [...bound.keys()] as FbxNode[];
  const pose = poses.find((pose) =>
    bones.every((bone) => pose.has(bone) && matrix.isNear(pose.get(bone)!, bound.get(bone)!))
  );
  for (const bone of bones) {
    for (let node = bone.parent; node?.object.subtype === "LimbNode" && pose?.has(node); node = node.parent) {
      if (bound.has(node)) break;
      bound.set(node, pose.get(node)!);
    }
  }
}

/** Undefined if no bone moves the mesh. */
export function readFbxSkin(
  { document, nodes, poses }: { document: FbxDocument; nodes: FbxNodes; poses: readonly BindPose[] },
  mesh: FbxNode,
  geometry: FbxObject,
  pointCount: number,
): FbxSkin | undefined {
  const clusters = readClusters(document, nodes, mesh, geometry), place = `the skin of ${quote(mesh.object.name)}`;
  const weighted = clusters.filter(({ points, weights }) => points.length > 0 && weights.some((weight) => weight > 0));
  if (weighted.length === 0) return undefined;
  document.budget.spend(6 * MAX_INFLUENCES * pointCount + 16 * poses.length * clusters.length, place);

  const meshWorld = mat4.multiply(weighted[0].boneWorld, weighted[0].meshToBone);
  const bound = new Map<FbxNode | undefined, Mat4>();
  for (const { bone, meshToBone } of [...weighted, ...clusters]) {
    if (bound.has(bone)) continue;
    bound.set(bone, mat4.multiply(meshWorld, mat4.invert(mat4.multiply(toPivot(bone), meshToBone))));
  }
  addUnweightedBones(bound, poses);
  document.budget.spend(JOINT_COST * bound.size, place);

  const places = new Map([...bound.keys()].map((node, i) => [node, i]));
  const joints = new Uint16Array(MAX_INFLUENCES * pointCount), weights = new Float32Array(joints.length);
  for (const cluster of weighted) {
    const joint = places.get(cluster.bone)!;
    cluster.points.forEach((point, i) => {
      const weight = cluster.weights[i];
      if (!isUsableNumber(weight)) throw invalidFbx(`has the weight ${weight} in ${place}`);
      // An editor leaves the weights of points that were deleted.
      if (point >= 0 && point < pointCount) addInfluence(joints, weights, MAX_INFLUENCES * point, joint, weight);
    });
  }
  const isUnweighted = new Uint8Array(pointCount);
  for (let first = 0; first < weights.length; first += MAX_INFLUENCES) {
    if (weights[first] === 0) {
      isUnweighted[first / MAX_INFLUENCES] = 1;
      joints[first] = places.get(mesh.parent) ?? places.size;
    }
    normalize(weights, first);
  }
  if (isUnweighted.includes(1) && !bound.has(mesh.parent)) {
    bound.set(mesh.parent, mesh.parent?.world ?? mat4.IDENTITY);
  }
  return { meshWorld, bound, joints, weights, isUnweighted };
}
