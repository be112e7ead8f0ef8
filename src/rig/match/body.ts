// Finds the four limbs: the pair of arms and pair of legs that together make the likeliest body.
import { clamp } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { SIDES } from "../../pose/humanoid.ts";
import type { MatchContext } from "./context.ts";
import { type Costed, ratioCost, totalCost } from "./costs.ts";
import { CLEAR_FACING, facingOf } from "./facing.ts";
import { type LimbPair, limbPairs } from "./limb-pairs.ts";
import { LENGTH_REWARD, type LimbCandidate, LimbSearch } from "./limbs.ts";
import { Torso } from "./torso.ts";
import type { Tree } from "./tree.ts";

export interface BodyCandidate extends Costed {
  readonly arms: LimbPair;
  readonly legs: LimbPair;
  readonly torso: Torso;
}

/** A body that costs more than this is no humanoid, unless the user or the file says where its limbs are. */
const MAX_COST = 14;
/** For a pair of limbs that does not hang from the trunk. */
const LOOSE_COST = 2;

/** Collarbones and the halves of a pelvis start on the midline too, but what they move lies to one side. */
export function hasMeshAside({ influence }: MatchContext, { torso }: BodyCandidate, node: number): boolean {
  const centre = influence.centre(node);
  return centre !== undefined && Math.abs(torso.aside(centre)) > 0.1;
}

const nodesOf = (pair: LimbPair): number[] =>
  SIDES.flatMap((side) => pair[side].chain).filter((node) => node !== undefined);

function overlap(tree: Tree, arms: LimbPair, legs: LimbPair): boolean {
  const holds = (pair: LimbPair, other: LimbPair): boolean =>
    SIDES.some((side) => nodesOf(other).some((node) => tree.contains(pair[side].chain[0], node)));
  return holds(arms, legs) || holds(legs, arms) || nodesOf(arms).some((node) => nodesOf(legs).includes(node));
}

/** What the hierarchy says against these arms and legs being one body's. */
function hierarchyCost({ tree, influence }: MatchContext, arms: LimbPair, legs: LimbPair, torso: Torso): number {
  const farFromFork = ({ fork, centre }: LimbPair, allowed: number): number => {
    const distance = fork < 0 ? Infinity : vec3.distance(tree.positions[fork], centre) / torso.length;
    return Math.min(LOOSE_COST, 3 * Math.max(0, distance - allowed));
  };
  const loose = farFromFork(arms, 0.5) + farFromFork(legs, 0.4);
  // Where a marker follows the toes, the last node of an arm is a marker too, and not the hand.
  const endsAtMarker = !influence.isKnown &&
    SIDES.every((side) => tree.height[legs[side].chain[2] ?? -1] > 1 && tree.height[arms[side].chain[2] ?? -1] === 0);
  if (arms.fork < 0) return loose + (endsAtMarker ? 1.5 : 0);

  const hips = tree.commonAncestor(arms.fork, legs.fork), above = tree.parent(arms.fork);
  const hasNeck = tree.children[arms.fork].length > 2 || (above !== hips && tree.children[above]?.length > 1);
  // Arms come from level with the shoulders or below. A length of plait hangs from joints well above it.
  const sources = [arms.fork, tree.childToward(arms.fork, arms.left.chain[0])];
  const hanging = 20 * Math.max(0, ...sources.map((node) => torso.height(tree.positions[node]) - 1.12));
  return loose + (hasNeck ? 0 : 2) + (hips === arms.fork && loose < LOOSE_COST ? 2 : 0) + (endsAtMarker ? 1.5 : 0) +
    Math.min(hanging, 10);
}

/** The limbs' costs reward length in world units. This takes the unit back out, by the body's own size. */
const sizeCost = (arms: LimbPair, legs: LimbPair, trunk: number): number =>
  2 * LENGTH_REWARD * Math.log((arms.length + legs.length + trunk) / 3);

/** What proportions and directions say against them, whichever way the body faces. */
function geometryCost(arms: LimbPair, legs: LimbPair, { length: trunk, up }: Torso): number {
  const alignment = vec3.dot(arms.across, legs.across);
  const lift = ({ joints }: LimbCandidate): number => 1 + vec3.dot(vec3.normalize(vec3.sub(joints[2], joints[0])), up);
  const tilt = (line: Vec3): number => Math.abs(vec3.dot(line, up));

  const proportions = ratioCost(legs.length / trunk, 1.6, 0.45) + ratioCost(arms.length / trunk, 1.1, 0.4) +
    ratioCost(vec3.distance(arms.left.joints[0], arms.right.joints[0]) / trunk, 0.68, 0.45);
  const askew = 6 * (1 - alignment + tilt(arms.across) + tilt(legs.across));
  return proportions + askew + 2 * (lift(legs.left) + lift(legs.right));
}

/** What the other joints say: a head rises between the shoulders, and little reaches further down than the feet. */
function surroundingsCost(others: readonly Vec3[], legs: LimbPair, torso: Torso): number {
  const hasHead = others.some((at) =>
    torso.height(at) > 0.95 && Math.abs(torso.aside(at)) < 0.1 && torso.fromAxis(at) < 1
  );
  const lowest = others.reduce((least, at) => torso.fromAxis(at) < 1 ? Math.min(least, torso.height(at)) : least, 0);
  return (hasHead ? 0 : 3) + clamp(8 * (-lowest * torso.length / legs.length - 1.3), 0, 5);
}

/** Hips that are already given have to be this body's. */
function awayFromHips({ tree, found }: MatchContext, legs: LimbPair, torso: Torso): number {
  const hips = found.node("hips");
  return hips === undefined ? 0 : Math.min(10, 4 * vec3.distance(tree.positions[hips], legs.centre) / torso.length);
}

/** The likeliest body that has the bones found so far, if any is like a humanoid's. */
export function findBody(context: MatchContext): BodyCandidate | undefined {
  const { tree, found } = context, limbs = new LimbSearch(context);
  const [armPairs, legPairs] = (["arm", "leg"] as const).map((kind) =>
    limbPairs(tree, kind, limbs.candidates(kind, "left"), limbs.candidates(kind, "right"))
  );
  const others = tree.positions.filter((_, node) =>
    tree.parent(node) >= 0 && tree.keeps(node) && context.influence.weight(node) > 0
  );
  let best: BodyCandidate | undefined;
  const isGiven = SIDES.every((side) =>
    found.node(`${side}UpperArm`) !== undefined && found.node(`${side}UpperLeg`) !== undefined
  );
  const beatsBest = (cost: number, handicap: number): boolean =>
    (isGiven || cost < MAX_COST) && (!best || cost + handicap < totalCost(best));
  for (const legs of legPairs) {
    for (const arms of armPairs) {
      if (vec3.dot(arms.across, legs.across) <= 0) continue;
      // Every other cost only adds to these, so most bodies go no further.
      const least = arms.cost + legs.cost + sizeCost(arms, legs, vec3.distance(arms.centre, legs.centre));
      if (!beatsBest(least, arms.handicap + legs.handicap)) continue;
      const torso = new Torso(arms, legs);
      const apart = 0.05 * Math.min(tree.stepsUpTo(legs.left.chain[0], arms.left.chain[0]), 10);
      const handicap = arms.handicap + legs.handicap + apart + awayFromHips(context, legs, torso);
      const shape = least + geometryCost(arms, legs, torso) + hierarchyCost(context, arms, legs, torso);
      if (!beatsBest(shape, handicap) || overlap(tree, arms, legs)) continue;
      // With no sign either way, glTF's own convention decides: a character's left is +X.
      const { feet, knees } = facingOf(context, legs, torso);
      const facing = feet + knees + CLEAR_FACING / 4 * legs.across[0] > 0 ? 0 : 1;
      const cost = shape + facing + surroundingsCost(others, legs, torso);
      if (beatsBest(cost, handicap)) best = { arms, legs, torso, cost, handicap };
    }
  }
  return best;
}
