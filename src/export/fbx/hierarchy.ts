// The model's nodes as FBX has them: in centimetres, facing +Z, and with no scale on a bone. Blender's bones cannot rest
// with a scale, and engines' physics minds one, so it goes into the lengths below it and into the vertices.
import { quote, type Warn } from "../../errors.ts";
import { groupBy } from "../../math/group.ts";
import * as mat4 from "../../math/mat4.ts";
import type { Mat4, Trs } from "../../math/mat4.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { AnimatedModel, ModelNode } from "../model/animated-model.ts";
import type { Mesh } from "../model/meshes.ts";
import { bindPose } from "./binding.ts";

const CENTIMETRES = 100, ONE: Vec3 = [1, 1, 1];
/** A scale within `ROUNDING` of 1 is 1, and one whose parts differ by less than the share `UNEVEN` is uniform. */
const ROUNDING = 1e-5, UNEVEN = 1e-3;
/** Centimetres. Blender joins a bone that is bound right on its parent's Y axis to it, and then ignores its travel. */
const OFF_AXIS = 0.002;

const product = (a: Vec3, b: Vec3): Vec3 => [a[0] * b[0], a[1] * b[1], a[2] * b[2]];
const inverse = (a: Vec3): Vec3 => [1 / a[0], 1 / a[1], 1 / a[2]];
const signsOf = (a: Vec3): Vec3 => vec3.read(a.map((part) => part < 0 ? -1 : 1));

/** How a glTF node becomes an FBX one. */
export interface NodeConversion {
  readonly isBone: boolean;
  /** Takes a point from the glTF node's space to this one's. */
  readonly stretch: Vec3;
  /** What each part of the glTF node's local transform is multiplied by. */
  readonly factors: Trs;
  /** Local. */
  readonly rest: Trs;
  /** In the world, in the bind pose. */
  readonly bound: Mat4;
}

/** `above` is the parent's stretch. A mirrored axis makes the other two turn the other way. */
function localOf(node: ModelNode, above: Vec3, stretch: Vec3): Pick<NodeConversion, "factors" | "rest"> {
  const [x, y, z] = signsOf(above);
  const factors: Trs = {
    translation: above,
    rotation: [y * z, z * x, x * y, 1],
    scale: product(above, inverse(stretch)),
  };
  const rest = {
    translation: product(above, node.translation),
    rotation: quat.read(node.rotation.map((part, i) => part * factors.rotation[i])),
    scale: vec3.read(product(factors.scale, node.scale).map((part) => Math.abs(part - 1) < ROUNDING ? 1 : part)),
  };
  return { factors, rest };
}

/**
 * The joints and the keyed nodes, with all that is above them. Blender makes an armature of each plain node that has
 * bones for children, and a skin cannot span two, so only a node above a whole skeleton may stay plain.
 */
function skeletonOf({ nodes, clips }: AnimatedModel, meshes: readonly Mesh[]): Map<ModelNode, "bone" | "plain"> {
  const keyed = new Set(clips.flatMap(({ tracks }) => [...tracks.keys()])), members = new Set<ModelNode>();
  for (const node of [...nodes.values()].reverse()) {
    if (node.isJoint || keyed.has(node) || members.has(node)) members.add(node).add(node.parent ?? node);
  }
  const topOf = (node: ModelNode): ModelNode => {
    while (node.parent) node = node.parent;
    return node;
  };
  const isSpanned = meshes.some(({ joints = [] }) => new Set(joints.map(({ node }) => topOf(node))).size > 1);
  const siblings = groupBy(members, ({ parent }) => parent), kinds = new Map<ModelNode, "bone" | "plain">();
  for (const node of nodes.values()) {
    if (!members.has(node)) continue;
    const { parent, isJoint } = node, isAlone = siblings.get(parent)!.length === 1;
    // Several people each have a node above them, which is keyed to hide and to place them.
    const isAbove = isAlone ? !keyed.has(node) && kinds.get(parent!) !== "bone" : !parent && !isSpanned;
    kinds.set(node, isAbove && !isJoint && siblings.has(node) ? "plain" : "bone");
  }
  return kinds;
}

function offAxis(parent: Mat4, bound: Mat4): Mat4 {
  const [x, , z] = mat4.transformPoint(mat4.invert(parent), mat4.originOf(bound));
  if (!(Math.hypot(x, z) < OFF_AXIS / 2)) return bound;
  const origin = vec3.add(mat4.originOf(bound), mat4.transformVector(parent, [OFF_AXIS, 0, OFF_AXIS]));
  return [...bound.slice(0, 12), ...origin, 1];
}

/** Parents first. */
export function convertNodes(
  model: AnimatedModel,
  meshes: readonly Mesh[],
  warn: Warn,
): Map<ModelNode, NodeConversion> {
  const { nodes, clips, facesBack } = model, kinds = skeletonOf(model, meshes), bind = bindPose(nodes, meshes);
  const toFile = vec3.scale(facesBack ? [-1, 1, -1] : ONE, CENTIMETRES),
    conversions = new Map<ModelNode, NodeConversion>();
  let sheared: ModelNode | undefined;
  for (const node of nodes.values()) {
    const parent = conversions.get(node.parent!), above = parent?.stretch ?? toFile;
    const world = mat4.multiply(mat4.scaling(toFile), bind.get(node)!);
    const sizes = vec3.read([0, 4, 8].map((column) => vec3.length(vec3.read(world, column))));
    const losesScale = kinds.has(node) && sizes.every((size) => size > 0);
    const stretch = losesScale ? product(sizes, signsOf(product(above, node.scale))) : above;
    const local = localOf(node, above, stretch), isBone = kinds.get(node) === "bone";
    const parentBound = parent?.bound ?? mat4.IDENTITY;
    const bound = losesScale
      ? mat4.compose({ ...mat4.decompose(mat4.multiply(world, mat4.scaling(inverse(stretch)))), scale: ONE })
      : mat4.multiply(parentBound, mat4.compose(local.rest));
    const travels = parent?.isBone && clips.some(({ tracks }) => tracks.get(node)?.translation);
    conversions.set(node, { isBone, stretch, ...local, bound: travels ? offAxis(parentBound, bound) : bound });
    if (isBone && above.some((part) => Math.abs(Math.abs(part / above[0]) - 1) > UNEVEN)) {
      sheared ??= node.parent;
    }
  }
  if (sheared) {
    warn(
      "uneven-scale",
      `The node ${quote(sheared.name)} is scaled unevenly, which shears the bones below it. The FBX has them without ` +
        "the shear, so they move differently: apply the scale in the model, or write GLB.",
    );
  }
  return conversions;
}
