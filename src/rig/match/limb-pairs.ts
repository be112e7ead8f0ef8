// A left and a right limb that are alike, and hang from one place.
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { LimbKind } from "../anatomy.ts";
import { cheapest, type Costed, ratioCost, totalCost } from "./costs.ts";
import { lastNodeOf } from "./limb-chains.ts";
import type { LimbCandidate } from "./limbs.ts";
import type { Tree } from "./tree.ts";

export interface LimbPair extends Costed {
  readonly left: LimbCandidate;
  readonly right: LimbCandidate;
  /** The node that both hang from, or −1. */
  readonly fork: number;
  /** The mean length of the two. */
  readonly length: number;
  /** Midway between their roots, and the unit vector from the right one to the left. */
  readonly centre: Vec3;
  readonly across: Vec3;
}

/** The gap between the pair over a limb's length, and how widely that varies. */
const TYPICAL_GAP = { arm: { gap: 0.7, spread: 0.5 }, leg: { gap: 0.26, spread: 0.7 } };
const KEPT_PER_BRANCHES = 5, KEPT_PAIRS = 120, KEPT_MARGIN = 10;

/** One side of a pair, with what the two are compared by. That is worked out once for all the pairs it is tried in. */
interface Half {
  readonly limb: LimbCandidate;
  readonly total: number;
  readonly logUpper: number;
  readonly logLower: number;
  /** Of its last node. */
  readonly depth: number;
  readonly middle: Attachment;
  readonly end: Attachment;
}

type Attachment = "absent" | "joined" | "loose";

function halfOf(tree: Tree, limb: LimbCandidate): Half {
  const [root, middle, end] = limb.chain;
  const attachmentOf = (node: number | undefined): Attachment =>
    node === undefined ? "absent" : tree.isBelow(node, root) ? "joined" : "loose";
  return {
    limb,
    total: totalCost(limb),
    logUpper: Math.log(limb.upper),
    logLower: Math.log(limb.lower),
    depth: tree.depth(lastNodeOf(limb.chain)),
    middle: attachmentOf(middle),
    end: attachmentOf(end),
  };
}

/** For differing in their lengths and in their nodes. */
function mismatchCost(a: Half, b: Half): number {
  const unlike = Math.abs(a.logUpper - b.logUpper) + Math.abs(a.logLower - b.logLower);
  const otherAttachments = (a.middle === b.middle ? 0 : 1) + (a.end === b.end ? 0 : 1);
  return Math.min(3, 1.5 * Math.abs(a.depth - b.depth)) + 2 * otherAttachments + 8 * unlike;
}

/** Nothing if the two cannot be a pair, or would cost more than `limit`. */
function pairOf(
  tree: Tree,
  kind: LimbKind,
  left: LimbCandidate,
  right: LimbCandidate,
  mismatch: number,
  limit: number,
): LimbPair | undefined {
  const a = left.chain[0], b = right.chain[0], fork = tree.commonAncestor(a, b);
  if (fork === a || fork === b || tree.coincide(a, b)) return;
  const length = (left.upper + left.lower + right.upper + right.lower) / 2, { gap, spread } = TYPICAL_GAP[kind];
  const lopsided = fork < 0 ? 0 : Math.abs(tree.distance(fork, a) - tree.distance(fork, b)) / length;
  const cost = (left.cost + right.cost) / 2 + Math.min(left.overhangCost, right.overhangCost) + mismatch +
    Math.min(6, 8 * lopsided) + ratioCost(tree.distance(a, b) / length, gap, spread);
  // Of skeletons that stand in one place, both limbs come from the same.
  const handicap = (left.handicap + right.handicap) / 2 + 0.05 * Math.min(tree.depth(a) - tree.depth(fork), 10);
  if (cost + handicap > limit || left.chain.some((node) => node !== undefined && right.chain.includes(node))) return;
  const centre = vec3.lerp(left.joints[0], right.joints[0], 0.5), across = vec3.normalize(tree.span(b, a));
  return { left, right, fork, length, centre, across, cost, handicap };
}

/** Likely pairs, cheapest first, as both lists must be. With nothing known of the sides, each comes both ways round. */
export function limbPairs(
  tree: Tree,
  kind: LimbKind,
  lefts: readonly LimbCandidate[],
  rights: readonly LimbCandidate[],
): LimbPair[] {
  const pairs: LimbPair[] = [], others = rights.map((limb) => halfOf(tree, limb));
  let limit = Infinity;
  for (const left of lefts.map((limb) => halfOf(tree, limb))) {
    for (const right of others) {
      const mean = (left.total + right.total) / 2;
      if (mean > limit) break;
      const mismatch = mismatchCost(left, right);
      const pair = mean + mismatch > limit ? undefined : pairOf(tree, kind, left.limb, right.limb, mismatch, limit);
      if (!pair) continue;
      pairs.push(pair);
      limit = Math.min(limit, totalCost(pair) + KEPT_MARGIN);
    }
  }
  // Without this, the many ways to cut up one pair of long plaits would crowd out the arms.
  const branches = ({ left, right, fork }: LimbPair): number =>
    tree.keyOf(tree.childToward(fork, left.chain[0]), tree.childToward(fork, right.chain[0]));
  return cheapest(pairs, KEPT_PER_BRANCHES, branches).slice(0, KEPT_PAIRS);
}
