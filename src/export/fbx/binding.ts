// glTF gives each skin its own inverse bind matrices. FBX's readers keep one bind pose for each bone.
import * as mat4 from "../../math/mat4.ts";
import type { Mat4 } from "../../math/mat4.ts";
import { type AnimatedModel, type ModelNode, worldMatrices } from "../model/animated-model.ts";
import type { Mesh, SkinJoint } from "../model/meshes.ts";

const isInvertible = (matrix: Mat4): boolean => mat4.invert(matrix).every(Number.isFinite);

/** Those that move a vertex. The matrices of the others may be anything. */
function weightedJoints({ surfaces, joints = [] }: Mesh): SkinJoint[] {
  const isUsed = new Uint8Array(joints.length);
  for (const surface of surfaces) surface.weights.forEach((weight, i) => weight > 0 && (isUsed[surface.joints[i]] = 1));
  return joints.filter((_, i) => isUsed[i]);
}

/**
 * Each node's world matrix in a pose that all the skins were bound in, if there is one. A skin's matrices give that pose
 * but for where its mesh was, so it is hung from a joint of an earlier skin, or from its top joint at rest.
 */
export function bindPose(nodes: AnimatedModel["nodes"], meshes: readonly Mesh[]): Map<ModelNode, Mat4> {
  const bound = new Map<ModelNode, Mat4>(), rest = worldMatrices(nodes);
  const order = new Map([...nodes.values()].map((node, i) => [node, i]));
  const skins = meshes.map((mesh) =>
    weightedJoints(mesh).filter(({ inverseBind }) => isInvertible(inverseBind))
      .sort((a, b) => order.get(a.node)! - order.get(b.node)!)
  ).filter(({ length }) => length > 0).sort((a, b) => b.length - a.length);
  const sharedOf = (joints: readonly SkinJoint[]): SkinJoint | undefined => joints.find(({ node }) => bound.has(node));
  while (skins.length > 0) {
    const [joints] = skins.splice(Math.max(skins.findIndex(sharedOf), 0), 1);
    const anchor = sharedOf(joints) ?? joints[0];
    const meshWorld = mat4.multiply(bound.get(anchor.node) ?? rest.get(anchor.node)!, anchor.inverseBind);
    for (const { node, inverseBind } of joints) {
      if (!bound.has(node)) bound.set(node, mat4.multiply(meshWorld, mat4.invert(inverseBind)));
    }
  }
  return worldMatrices(nodes, { given: bound });
}
