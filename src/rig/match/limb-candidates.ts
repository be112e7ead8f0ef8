// Runs of three joints that could be an arm or a leg, and pairs of them. Only lengths and the hierarchy count here, so
// the rest pose, the unit and the axes do not. A cost is how surprising a candidate is, in nats: 0 is a typical body.
import { clamp } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Side } from "../../pose/humanoid.ts";
import { limbBones, type LimbKind } from "./assignment.ts";
import type { MatchContext } from "./context.ts";
import { LIMB_PARTS } from "./limbs-by-name.ts";
import type { Tree } from "./tree.ts";

export interface Limb {
  /** Shoulder, elbow and wrist, or hip, knee and ankle. */
  readonly joints: readonly [number, number, number];
  readonly upper: number;
  readonly lower: number;
  readonly cost: number;
}

export interface LimbPair {
  readonly left: Limb;
  readonly right: Limb;
  /** The node that both hang from. */
  readonly fork: number;
  /** The mean length of the two. */
  readonly length: number;
  readonly cost: number;
}

/** Lower over upper segment; what lies beyond the limb, and the gap between the pair, over the limb's length. */
const TYPICAL = {
  arm: { taper: 0.93, beyond: 0.45, gap: 0.7, gapSpread: 0.5 },
  leg: { taper: 1, beyond: 0.4, gap: 0.26, gapSpread: 0.7 },
};
/** A limb that is longer by a factor of e costs this much less, so that arms win over fingers. */
export const LENGTH_REWARD = 1.5;
/** The most twist or helper joints within one segment. */
const MAX_SKIPPED = 3;
const KEPT_PER_JOINT = 3, KEPT_LIMBS = 400, KEPT_PER_BRANCHES = 4, KEPT_PAIRS = 120;

/** The cost of a ratio that is log-normal about `typical`, with tails heavy enough for cartoon proportions. */
export function ratioCost(ratio: number, typical: number, spread: number): number {
  return 2.5 * Math.log1p((Math.log(Math.max(ratio, 1e-3) / typical) / spread) ** 2 / 4);
}

/** Each node's nearest ancestors, counting nodes at one place once, as the topmost of them. */
function placesAbove(tree: Tree): { isPlace: boolean[]; above: number[][] } {
  const isPlace: boolean[] = [], above: number[][] = [];
  tree.nodes.forEach(({ parent }, node) => {
    isPlace[node] = !tree.coincide(node, parent);
    above[node] = parent < 0 ? [] : isPlace[parent] ? [parent, ...above[parent].slice(0, MAX_SKIPPED)] : above[parent];
  });
  return { isPlace, above };
}

/** Twist joints lie on the line of their segment and divide it evenly. Any other joint costs more to pass over. */
function skipCost(tree: Tree, from: number, to: number, skipped: readonly number[]): number {
  const length = tree.distance(from, to), along = vec3.normalize(tree.span(from, to));
  return skipped.reduce((sum, node) => {
    const offset = tree.span(from, node), share = vec3.dot(offset, along) / length;
    const astray = vec3.length(vec3.reject(offset, along)) / length + Math.max(0, -share, share - 1);
    const isEven = [1 / 3, 1 / 2, 2 / 3].some((even) => Math.abs(share - even) < 0.01);
    const placing = isEven ? 0 : share > 0.3 && share < 0.7 ? 0.5 : 1;
    return sum + placing + Math.min(4, 20 * astray) + (tree.fan[node] >= 3 ? 3 : 0);
  }, 0);
}

function limbCost({ tree, names, tips }: MatchContext, kind: LimbKind, joints: Limb["joints"], skips: number): Limb {
  const [root, middle, end] = joints, upper = tree.distance(root, middle), lower = tree.distance(middle, end);

  const beyond = Math.min(1.5, tree.reach[end] / (upper + lower));
  const cost = skips + ratioCost(lower / upper, TYPICAL[kind].taper, 0.22) +
    5 * Math.max(0, beyond - TYPICAL[kind].beyond) - LENGTH_REWARD * Math.log(upper + lower) +
    (kind === "arm" ? -clamp(tree.fan[end] - 1, 0, 2) : 0) + (tree.fan[middle] >= 4 ? 2 : 0) +
    joints.filter((node) => tips.has(node) || names.isHelper(node)).length * 2;
  return { joints, upper, lower, cost };
}

/** Keeps the `maxPerGroup` cheapest items of each group, cheapest first. */
function cheapest<T extends { cost: number }>(items: T[], maxPerGroup: number, groupOf: (item: T) => unknown): T[] {
  const counts = new Map<unknown, number>();
  return items.sort((a, b) => a.cost - b.cost).filter((item) => {
    const group = groupOf(item);
    return counts.set(group, (counts.get(group) ?? 0) + 1).get(group)! <= maxPerGroup;
  });
}

/** The limbs that agree with the bones found so far and with the nodes' names. */
function limbCandidates(context: MatchContext, kind: LimbKind, side: Side): Limb[] {
  const { tree, names, found } = context, bones = limbBones(kind, side);
  const known = bones.map((bone) => found.node(bone));
  if (known.every((node) => node !== undefined)) return [limbCost(context, kind, [known[0]!, known[1]!, known[2]!], 0)];

  const { isPlace, above } = placesAbove(tree);
  /** The node to use for joint `i` at this place, if any will do. */
  const jointAt = (i: number, place: number): number | undefined => {
    if (known[i] !== undefined) return tree.coincide(known[i], place) ? known[i] : undefined;
    return names.contradicts(place, LIMB_PARTS[kind][i], side) ? undefined : place;
  };
  const limbs: Limb[] = [];
  for (const last of tree.nodes.keys()) {
    const end = tree.keeps(last) && isPlace[last] ? jointAt(2, last) : undefined;
    if (end === undefined) continue;
    above[last].forEach((second, skippedBelow) => {
      const middle = jointAt(1, second);
      if (middle === undefined || tree.coincide(middle, end)) return;
      const lowerSkips = skipCost(tree, middle, end, above[last].slice(0, skippedBelow));
      above[second].forEach((first, skippedAbove) => {
        const root = jointAt(0, first);
        if (root === undefined || tree.coincide(root, middle)) return;
        const skips = lowerSkips + skipCost(tree, root, middle, above[second].slice(0, skippedAbove));
        if (skips < 4) limbs.push(limbCost(context, kind, [root, middle, end], skips));
      });
    });
  }
  return cheapest(limbs, KEPT_PER_JOINT, (limb) => limb.joints[0]).slice(0, KEPT_LIMBS)
    .filter((limb) => limb.joints.every((node, i) => found.fits(bones[i], node)));
}

/** Likely pairs, cheapest first. With nothing known of the sides, each comes both ways round. */
export function limbPairs(context: MatchContext, kind: LimbKind): LimbPair[] {
  const { tree } = context, { gap, gapSpread } = TYPICAL[kind], rights = limbCandidates(context, kind, "right");
  const pairs: LimbPair[] = [];
  for (const left of limbCandidates(context, kind, "left")) {
    for (const right of rights) {
      const unlike = Math.abs(Math.log(left.upper / right.upper)) + Math.abs(Math.log(left.lower / right.lower));
      if (unlike > 0.5) continue;
      const [a, b] = [left.joints[0], right.joints[0]], fork = tree.commonAncestor(a, b);
      if (fork < 0 || fork === a || fork === b) continue;
      const length = (left.upper + left.lower + right.upper + right.lower) / 2;
      const lopsided = Math.abs(tree.distance(fork, a) - tree.distance(fork, b)) / length;
      const extraJoints = Math.abs(tree.depth(left.joints[2]) - tree.depth(right.joints[2]));
      const cost = (left.cost + right.cost) / 2 + Math.min(3, 1.5 * extraJoints) + 8 * unlike + 8 * lopsided +
        ratioCost(tree.distance(a, b) / length, gap, gapSpread);
      pairs.push({ left, right, fork, length, cost });
    }
  }
  // Without this, the many ways to cut up one pair of long plaits would crowd out the arms.
  const branches = ({ left, right, fork }: LimbPair): string =>
    [left, right].map((limb) => tree.childToward(fork, limb.joints[0])).join();
  return cheapest(pairs, KEPT_PER_BRANCHES, branches).slice(0, KEPT_PAIRS);
}
