// Finds the four limbs from the skeleton alone: the pair of arms and pair of legs that together make the likeliest body.
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { SIDES } from "../humanoid.ts";
import { limbBones } from "./assignment.ts";
import type { Context } from "./context.ts";
import { type Limb, type LimbPair, limbPairs, surprise } from "./limb-candidates.ts";
import type { Tree } from "./tree.ts";

/** A body that costs more than this is no humanoid. Real characters, cartoons among them, cost under 8. */
const MOST_COST = 14;
/** Below this share of a leg's length, toes and knees do not show which way the body faces. */
const CLEAR_FACING = 0.01;

const centre = (tree: Tree, pair: LimbPair): Vec3 =>
  vec3.lerp(tree.positions[pair.left.joints[0]], tree.positions[pair.right.joints[0]], 0.5);
const across = (tree: Tree, pair: LimbPair): Vec3 =>
  vec3.normalize(tree.span(pair.right.joints[0], pair.left.joints[0]));

/** How far a limb's middle joint sticks out from the line between its ends. */
function bulge(tree: Tree, [root, middle, end]: readonly number[]): Vec3 {
  return vec3.reject(tree.span(root, middle), vec3.normalize(tree.span(root, end)));
}

/** Toes and knees point forward. Positive if these legs, each hip, knee and ankle, have their sides the right way round. */
export function facingEvidence(tree: Tree, left: readonly number[], right: readonly number[], up: Vec3): number {
  const forward = vec3.normalize(vec3.cross(tree.span(right[0], left[0]), up));
  return [left, right].reduce((sum, leg) => {
    const foot = tree.span(leg[2], tree.mainLine(leg[2]).at(-1)!);
    const length = tree.distance(leg[0], leg[1]) + tree.distance(leg[1], leg[2]);
    return sum + vec3.dot(vec3.add(foot, vec3.scale(bulge(tree, leg), 0.5)), forward) / length / 2;
  }, 0);
}

/** The cost of hanging these arms and legs on one trunk, whichever way it faces. */
function bodyCost(tree: Tree, arms: LimbPair, legs: LimbPair): number {
  const hips = tree.fork(arms.fork, legs.fork);
  const carries = (pair: LimbPair, other: LimbPair): boolean =>
    SIDES.some((side) => tree.fork(pair[side].joints[0], other.fork) === pair[side].joints[0]);
  if (hips < 0 || hips === arms.fork || carries(legs, arms) || carries(arms, legs)) return Infinity;

  const rise = vec3.sub(centre(tree, arms), centre(tree, legs)), trunk = vec3.length(rise), up = vec3.normalize(rise);
  const alignment = vec3.dot(across(tree, arms), across(tree, legs));
  if (!(trunk > 0 && alignment > 0)) return Infinity;
  const stance = (leg: Limb): number => 1 + vec3.dot(vec3.normalize(tree.span(leg.joints[0], leg.joints[2])), up);
  const offCentre = (pair: LimbPair): number => vec3.distance(tree.positions[pair.fork], centre(tree, pair)) / trunk;
  const hasNeck = [arms.fork, tree.parent(arms.fork)].some((node) =>
    node !== hips && tree.children[node].length > 1 + +(node === arms.fork)
  );
  // The limbs' costs reward length in world units; this takes the unit back out, by the body's own size.
  const size = 3 * Math.log((arms.length + legs.length + trunk) / 3);
  return arms.cost + legs.cost + size +
    surprise(legs.length / trunk, 1.6, 0.45) + surprise(arms.length / trunk, 1.1, 0.4) +
    surprise(tree.distance(arms.left.joints[0], arms.right.joints[0]) / trunk, 0.68, 0.45) +
    6 * (1 - alignment) + 6 * Math.abs(vec3.dot(across(tree, arms), up)) +
    6 * Math.abs(vec3.dot(across(tree, legs), up)) +
    2 * (stance(legs.left) + stance(legs.right)) +
    3 * Math.max(0, offCentre(arms) - 0.5) + 3 * Math.max(0, offCentre(legs) - 0.4) + (hasNeck ? 0 : 3);
}

interface Body {
  readonly arms: LimbPair;
  readonly legs: LimbPair;
  readonly cost: number;
  readonly facing: number;
}

function likeliestBody(context: Context): Body | undefined {
  const { tree } = context, armPairs = limbPairs(context, "arm");
  let best: Body | undefined;
  for (const legs of limbPairs(context, "leg")) {
    for (const arms of armPairs) {
      const shape = bodyCost(tree, arms, legs);
      if (!(shape < (best?.cost ?? MOST_COST))) continue;
      const up = vec3.sub(centre(tree, arms), centre(tree, legs));
      const facing = facingEvidence(tree, legs.left.joints, legs.right.joints, up);
      // With no sign either way, glTF's own convention decides: a character's left is +X.
      const cost = shape + (facing + CLEAR_FACING / 4 * across(tree, legs)[0] > 0 ? 0 : 1);
      if (cost < (best?.cost ?? MOST_COST)) best = { arms, legs, cost, facing };
    }
  }
  return best;
}

/** Fills in the limb bones that are still open, around those already found. */
export function matchLimbsByShape(context: Context): void {
  const { found } = context;
  const bones = SIDES.flatMap((side) => [...limbBones("arm", side), ...limbBones("leg", side)]);
  const open = bones.filter((bone) => found.isOpen(bone)), body = open.length > 0 ? likeliestBody(context) : undefined;
  if (!body) return;
  for (const side of SIDES) {
    limbBones("arm", side).forEach((bone, i) => found.offer(bone, body.arms[side].joints[i], "shape"));
    limbBones("leg", side).forEach((bone, i) => found.offer(bone, body.legs[side].joints[i], "shape"));
  }
  if (open.length === bones.length && body.facing < CLEAR_FACING) {
    found.doubt(
      "leftUpperLeg",
      "No toes or bent knees show which way the rig faces, so left and right may be swapped.",
    );
  }
}
