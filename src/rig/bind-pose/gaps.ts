// Where the nodes that have no bind matrix of their own were, as far as the joints round them show.
import { groupBy } from "../../math/group.ts";
import * as mat4 from "../../math/mat4.ts";
import type { Mat4 } from "../../math/mat4.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type BoundSkeleton, RIGID_TOLERANCE } from "./skeletons.ts";
import type { SavedPose } from "./skins.ts";

/** A node at the top with children further away than this share of the size is a root on the floor, and no pelvis. */
const PELVIS_REACH = 0.25;

interface Landmark {
  readonly saved: Vec3;
  readonly bound: Vec3;
}

/** The rigid motion through the landmarks, if there is one. Two in a line leave the roll as `guess` has it. */
function through([first, ...others]: readonly Landmark[], guess: Mat4, within: number): Mat4 | undefined {
  const arms = others.map(({ saved, bound }) => (
    { saved: vec3.sub(saved, first.saved), bound: vec3.sub(bound, first.bound) }
  ));
  const main = arms.find(({ saved }) => vec3.length(saved) > within);
  if (!main) return undefined;
  const side = arms.find(({ saved }) => vec3.length(vec3.reject(saved, vec3.normalize(main.saved))) > 2 * within);
  const usual = mat4.decompose(guess).rotation;
  const rotation = side
    ? quat.multiply(quat.fromYZ(main.bound, side.bound), quat.invert(quat.fromYZ(main.saved, side.saved)))
    : quat.multiply(quat.fromTo(quat.rotate(usual, main.saved), main.bound), usual);
  const fits = arms.every(({ saved, bound }) => vec3.distance(quat.rotate(rotation, saved), bound) <= within);
  return fits ? mat4.rigid(rotation, first.saved, first.bound) : undefined;
}

/** Adds to the skeleton each node whose own joint and whose children's joints settle how it lay. */
export function fillGaps({ nodes, world }: SavedPose, { unposing, skin: { size } }: BoundSkeleton): void {
  const landmark = (node: number, carrier: number): Landmark => {
    const saved = mat4.originOf(world[node]);
    return { saved, bound: mat4.transformPoint(unposing.get(carrier)!, saved) };
  };
  for (const [node, children] of groupBy([...unposing.keys()], (child) => nodes[child].parent)) {
    if (node < 0 || unposing.has(node)) continue;
    const { parent } = nodes[node], below = children.map((child) => landmark(child, child));
    const isNear = ({ saved }: Landmark): boolean =>
      vec3.distance(saved, mat4.originOf(world[node])) < PELVIS_REACH * size;
    const found = unposing.has(parent)
      ? through([landmark(node, parent), ...below], unposing.get(parent)!, RIGID_TOLERANCE * size)
      : below.length > 2 && below.every(isNear) && through(below, unposing.get(children[0])!, RIGID_TOLERANCE * size);
    if (found) unposing.set(node, found);
  }
}
