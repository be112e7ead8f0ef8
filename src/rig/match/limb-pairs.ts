// A left and a right limb that are alike, and hang from one place.
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { cheapest, type Costed, ratioCost, totalCost } from "./costs.ts";
import type { LimbKind } from "./limb-chains.ts";
import type { Limb } from "./limbs.ts";
import type { Tree } from "./tree.ts";

export interface LimbPair extends Costed {
  readonly left: Limb;
  readonly right: Limb;
  /** The node that both hang from, or −1. */
  readonly fork: number;
  /** The mean length of the two. */
  readonly length: number;
  /** Midway between their roots, and the unit vector from the right one to the left. */
  readonly centre: Vec3;
  readonly across: Vec3;
}

/** The gap between the pair over a limb's length, and how widely that varies. */
const TYPICAL_GAP = { arm: [0.7, 0.5], leg: [0.26, 0.7] } as const;
const KEPT_PER_BRANCHES = 5, KEPT_PAIRS = 120, KEPT_MARGIN = 10;

const lastNode = ({ chain }: Limb): number => chain.findLast((node) => node !== undefined)!;

function formOf(tree: Tree, { chain }: Limb, i: number): "absent" | "joined" | "loose" {
  const node = chain[i];
  return node === undefined ? "absent" : tree.isBelow(node, chain[0]) ? "joined" : "loose";
}

/** Nothing if the two cannot be a pair, or would cost more than `limit`. */
function pairOf(tree: Tree, kind: LimbKind, left: Limb, right: Limb, limit: number): LimbPair | undefined {
  const unlike = Math.abs(Math.log(left.upper / right.upper)) + Math.abs(Math.log(left.lower / right.lower));
  const length = (left.upper + left.lower + right.upper + right.lower) / 2, [a, b] = [left.chain[0], right.chain[0]];
  if ((totalCost(left) + totalCost(right)) / 2 + 8 * unlike > limit || tree.coincide(a, b)) return;
  const fork = tree.commonAncestor(a, b);
  if (fork === a || fork === b || left.chain.some((node) => node !== undefined && right.chain.includes(node))) return;
  const lopsided = fork < 0 ? 0 : Math.abs(tree.distance(fork, a) - tree.distance(fork, b)) / length;
  const extraJoints = Math.abs(tree.depth(lastNode(left)) - tree.depth(lastNode(right)));
  const otherForms = [1, 2].filter((i) => formOf(tree, left, i) !== formOf(tree, right, i)).length;
  const [gap, spread] = TYPICAL_GAP[kind];
  return {
    left,
    right,
    fork,
    length,
    centre: vec3.lerp(left.joints[0], right.joints[0], 0.5),
    across: vec3.normalize(tree.span(b, a)),
    cost: (left.cost + right.cost) / 2 + Math.min(left.overhangCost, right.overhangCost) +
      Math.min(3, 1.5 * extraJoints) + 2 * otherForms + 8 * unlike +
      Math.min(6, 8 * lopsided) + ratioCost(tree.distance(a, b) / length, gap, spread),
    // Of skeletons that stand in one place, both limbs come from the same.
    handicap: (left.handicap + right.handicap) / 2 + 0.05 * Math.min(tree.stepsUpTo(a, b), 10),
  };
}

/** Likely pairs, cheapest first. With nothing known of the sides, each comes both ways round. */
export function limbPairs(tree: Tree, kind: LimbKind, lefts: readonly Limb[], rights: readonly Limb[]): LimbPair[] {
  const pairs: LimbPair[] = [];
  let limit = Infinity;
  for (const left of lefts) {
    for (const right of rights) {
      const pair = pairOf(tree, kind, left, right, limit);
      if (!pair || totalCost(pair) > limit) continue;
      pairs.push(pair);
      limit = Math.min(limit, totalCost(pair) + KEPT_MARGIN);
    }
  }
  // Without this, the many ways to cut up one pair of long plaits would crowd out the arms.
  const branches = ({ left, right, fork }: LimbPair): string =>
    [left, right].map((limb) => tree.childToward(fork, limb.chain[0])).join();
  return cheapest(pairs, KEPT_PER_BRANCHES, branches).slice(0, KEPT_PAIRS);
}
