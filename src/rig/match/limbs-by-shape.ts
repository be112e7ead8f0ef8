// Finds the four limbs from the skeleton alone: the pair of arms and pair of legs that together make the likeliest body.
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { SIDES } from "../../pose/humanoid.ts";
import { limbBones } from "./assignment.ts";
import type { MatchContext } from "./context.ts";
import { LENGTH_REWARD, type Limb, type LimbPair, limbPairs, ratioCost } from "./limb-candidates.ts";
import type { Tree } from "./tree.ts";

/** A body that costs more than this is no humanoid. */
const MAX_COST = 14;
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

/** What the hierarchy alone says against these arms and legs being one body's. */
function hierarchyCost(tree: Tree, arms: LimbPair, legs: LimbPair): number {
  const hips = tree.commonAncestor(arms.fork, legs.fork);
  const isAncestor = (pair: LimbPair, other: LimbPair): boolean =>
    SIDES.some((side) => tree.commonAncestor(pair[side].joints[0], other.fork) === pair[side].joints[0]);
  if (hips < 0 || hips === arms.fork || isAncestor(legs, arms) || isAncestor(arms, legs)) return Infinity;
  const above = tree.parent(arms.fork);
  const hasNeck = tree.children[arms.fork].length > 2 || (above !== hips && tree.children[above].length > 1);
  // Where a marker follows the toes, the last node of an arm is a marker too, and not the hand.
  const endsAtMarker = tree.height[legs.left.joints[2]] > 1 && tree.height[arms.left.joints[2]] === 0;
  return (hasNeck ? 0 : 3) + (endsAtMarker ? 1.5 : 0);
}

/** What sizes and directions say against them, whichever way the body faces. */
function geometryCost(tree: Tree, arms: LimbPair, legs: LimbPair): number {
  const rise = vec3.sub(centre(tree, arms), centre(tree, legs)), trunk = vec3.length(rise), up = vec3.normalize(rise);
  const shoulderLine = across(tree, arms), hipLine = across(tree, legs), alignment = vec3.dot(shoulderLine, hipLine);
  if (!(trunk > 0 && alignment > 0)) return Infinity;
  const toFork = (pair: LimbPair): Vec3 =>
    vec3.scale(vec3.sub(tree.positions[pair.fork], centre(tree, pair)), 1 / trunk);
  const lift = (leg: Limb): number => 1 + vec3.dot(vec3.normalize(tree.span(leg.joints[0], leg.joints[2])), up);

  // The limbs' costs reward length in world units. This takes the unit back out, by the body's own size.
  const size = 2 * LENGTH_REWARD * Math.log((arms.length + legs.length + trunk) / 3);
  const proportions = ratioCost(legs.length / trunk, 1.6, 0.45) + ratioCost(arms.length / trunk, 1.1, 0.4) +
    ratioCost(tree.distance(arms.left.joints[0], arms.right.joints[0]) / trunk, 0.68, 0.45);
  const askew = 6 * (1 - alignment + Math.abs(vec3.dot(shoulderLine, up)) + Math.abs(vec3.dot(hipLine, up)));
  const farFromForks = 3 *
    (Math.max(0, vec3.length(toFork(arms)) - 0.5) + Math.max(0, vec3.length(toFork(legs)) - 0.4));
  // Arms come from level with the shoulders or below. A length of plait hangs from joints well above it.
  const shoulder = arms.left.joints[0], sources = [arms.fork, tree.childToward(arms.fork, shoulder)];
  const hanging = 20 * Math.max(0, ...sources.map((node) => vec3.dot(tree.span(shoulder, node), up) / trunk - 0.12));
  return size + proportions + askew + farFromForks + hanging + 2 * (lift(legs.left) + lift(legs.right));
}

interface Body {
  readonly arms: LimbPair;
  readonly legs: LimbPair;
  readonly cost: number;
  readonly facing: number;
}

function likeliestBody(context: MatchContext): Body | undefined {
  const { tree } = context, armPairs = limbPairs(context, "arm");
  let best: Body | undefined;
  for (const legs of limbPairs(context, "leg")) {
    for (const arms of armPairs) {
      const shape = arms.cost + legs.cost + hierarchyCost(tree, arms, legs) + geometryCost(tree, arms, legs);
      if (!(shape < (best?.cost ?? MAX_COST))) continue;
      const up = vec3.sub(centre(tree, arms), centre(tree, legs));
      const facing = facingEvidence(tree, legs.left.joints, legs.right.joints, up);
      // With no sign either way, glTF's own convention decides: a character's left is +X.
      const cost = shape + (facing + CLEAR_FACING / 4 * across(tree, legs)[0] > 0 ? 0 : 1);
      if (cost < (best?.cost ?? MAX_COST)) best = { arms, legs, cost, facing };
    }
  }
  return best;
}

/** Fills in the limb bones that are still open, around those already found. */
export function matchLimbsByShape(context: MatchContext): void {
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
