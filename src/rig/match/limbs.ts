// What speaks for and against a chain being an arm or a leg: its lengths, its hierarchy, its skin and its names. The
// rest pose, the unit and the axes do not count.
import { clamp } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { Side } from "../../pose/humanoid.ts";
import { LIMB_PARTS, limbBones, type LimbKind } from "../anatomy.ts";
import { type MatchContext, nodesNamedLike } from "./context.ts";
import { cheapest, type Costed, ratioCost, totalCost } from "./costs.ts";
import { BoneEnds, chainsAmong, chainsByShape, type LimbChain } from "./limb-chains.ts";
import type { Tree } from "./tree.ts";

export interface LimbCandidate extends Costed {
  readonly chain: LimbChain;
  /** Where its three joints are, with or without nodes. */
  readonly joints: readonly [Vec3, Vec3, Vec3];
  /** The lengths of its two segments, in world units. */
  readonly upper: number;
  readonly lower: number;
  /** For what reaches far beyond its end. It counts only if the other limb has it too, since a hand may hold a sword. */
  readonly overhangCost: number;
}

/** Lower over upper segment, and what lies beyond the limb over its length. */
const TYPICAL = { arm: { taper: 0.93, beyond: 0.45 }, leg: { taper: 1, beyond: 0.4 } };
/** A limb that is longer by a factor of e costs this much less, so that arms win over fingers. */
export const LENGTH_REWARD = 1.5;
const COSTS = {
  noEnd: 3,
  noMiddle: 4,
  oneBone: 5.5,
  /** For lacking a hand or foot although one more bone follows. */
  endsEarly: 5,
  /** For a last bone whose length neither a mesh nor a node shows. */
  endsUnseen: 1.5,
  finger: 7,
  /** A bone that does not hang from the one before: anywhere, where that one ends, and there with nothing to carry it. */
  loose: 3.5,
  adjoining: 2,
  orphan: -1,
  /** For taking a loose bone where a line of joints does hang from the one before. */
  passedOver: 2,
  movesNothing: 4,
  /** For each level that the hierarchy has to be climbed from a given bone to the limb. */
  perLevelAway: 3,
  given: -5,
};
const MAX_NAMED = 8, KEPT_PER_JOINT = 4, KEPT_LIMBS = 300, KEPT_MARGIN = 12;
/** Of the cost of lacking bones, the share that only ranks a limb whose mesh is known. */
const EXCUSED_SHARE = 0.8;
/** In arms: how near to the wrist a palm bone starts that holds the fingers in the hand's place. */
const PALM_OFFSET = 0.1;
/** The children of a wrist that are tried as such a bone. */
const MAX_PALMS = 5;

/** Twist joints lie on the line of their segment and divide it evenly. Any other joint costs more to pass over. */
function skipCost(tree: Tree, from: number, to: number): number {
  const length = tree.distance(from, to), along = vec3.normalize(tree.span(from, to));
  const line = tree.depth(to) - tree.depth(from) > 30 ? [] : tree.distinct([from, ...tree.path(from, to)]);
  return line.slice(1, -1).reduce((sum, node) => {
    const offset = tree.span(from, node), share = vec3.dot(offset, along) / length;
    const astray = vec3.length(vec3.reject(offset, along)) / length + Math.max(0, -share, share - 1);
    const isEven = [1 / 3, 1 / 2, 2 / 3].some((even) => Math.abs(share - even) < 0.01);
    const placing = isEven ? 0 : share > 0.3 && share < 0.7 ? 0.5 : 1;
    return sum + placing + Math.min(4, 20 * astray) + (tree.fan[node] >= 2 ? 3 : 0);
  }, 0);
}

function lackCost(middle: number | undefined, end: number | undefined): number {
  if (middle === undefined) return end === undefined ? COSTS.oneBone : COSTS.noMiddle;
  return end === undefined ? COSTS.noEnd : 0;
}

export class LimbSearch {
  readonly #context: MatchContext;
  readonly #ends: BoneEnds;
  readonly #byShape: Readonly<Record<LimbKind, readonly LimbCandidate[]>>;
  /** Some of the nodes that the user or the file gives, which say which skeleton is meant. */
  readonly #chosen: readonly number[];
  /** Thousands of chains share a few hundred links and nodes, so what those cost is worked out once. */
  readonly #linkCosts = new Map<number, number>();
  readonly #fingerLike: readonly boolean[];

  constructor(context: MatchContext) {
    this.#context = context;
    this.#ends = new BoneEnds(context);
    this.#chosen = Object.values(context.found.bones).slice(0, 4);
    this.#fingerLike = context.tree.nodes.map((_, node) => this.#isOneOfFingers(node));
    const chains = chainsByShape(context, this.#ends);
    const measured = (kind: LimbKind): LimbCandidate[] =>
      chains.map((chain) => this.#measure(chain, kind)).filter((limb) => limb !== undefined);
    this.#byShape = { arm: measured("arm"), leg: measured("leg") };
  }

  /** The likely limbs that have the bones that are already given, cheapest first. */
  candidates(kind: LimbKind, side: Side): LimbCandidate[] {
    const { tree, names, found } = this.#context, bones = limbBones(kind, side);
    const given = bones.map((bone) => found.node(bone));
    const [roots, middles, ends] = LIMB_PARTS[kind].map((part, i) =>
      given[i] !== undefined ? [given[i]] : nodesNamedLike(this.#context, part, side).slice(0, MAX_NAMED)
    );
    const isGiven = (node: number | undefined, i: number): boolean =>
      given[i] === undefined || (node !== undefined && tree.coincide(node, given[i]));
    const nameCosts = LIMB_PARTS[kind].map((part, i) =>
      tree.nodes.map((_, node) => node === given[i] ? COSTS.given : names.cost(node, part, side))
    );
    const nameCost = (chain: LimbChain, i: number): number => chain[i] === undefined ? 0 : nameCosts[i][chain[i]];
    const limbs = new Map<number, LimbCandidate>();
    let least = Infinity;
    const add = (limb: LimbCandidate | undefined): void => {
      if (!limb) return;
      const { chain, joints, upper, lower, overhangCost, handicap } = limb;
      const cost = limb.cost + nameCost(chain, 0) + nameCost(chain, 1) + nameCost(chain, 2);
      least = Math.min(least, cost + handicap);
      if (cost + handicap >= least + KEPT_MARGIN) return;
      // A chain may be suggested several times.
      const key = tree.keyOf(tree.keyOf(chain[0], chain[1] ?? -1), chain[2] ?? -1);
      limbs.set(key, { chain, joints, upper, lower, overhangCost, cost, handicap });
    };
    for (const chain of chainsAmong(roots, middles, ends)) if (chain.every(isGiven)) add(this.#measure(chain, kind));
    const isFree = given.every((node) => node === undefined);
    for (const limb of this.#byShape[kind]) {
      const { chain } = limb;
      if (isFree || given.every((node, i) => node === undefined || node === chain[i])) add(limb);
      else if (chain.every(isGiven)) {
        add(this.#measure([given[0] ?? chain[0], given[1] ?? chain[1], given[2] ?? chain[2]], kind));
      }
    }
    const likely = [...limbs.values()].filter((limb) => totalCost(limb) < least + KEPT_MARGIN);
    return cheapest(likely, KEPT_PER_JOINT, ({ chain }) => chain[0]).slice(0, KEPT_LIMBS)
      .filter(({ chain }) => chain.every((node, i) => node === undefined || found.fits(bones[i], node)));
  }

  /** Costed without its names, and so for either side. */
  #measure(chain: LimbChain, kind: LimbKind): LimbCandidate | undefined {
    const root = chain[0], middle = chain[1], end = chain[2], beforeEnd = middle ?? root;
    const isInOrder = this.#mayFollow(root, middle) && this.#mayFollow(root, end) && this.#mayFollow(beforeEnd, end);
    const joints = isInOrder ? this.#ends.joints(chain, kind) : undefined;
    if (!joints) return;
    const upper = vec3.distance(joints[0], joints[1]), lower = vec3.distance(joints[1], joints[2]);
    const overhangCost = end === undefined ? 0 : this.#overhangCost(end, kind, upper + lower);
    const shape = ratioCost(lower / upper, TYPICAL[kind].taper, 0.22) - LENGTH_REWARD * Math.log(upper + lower) +
      (this.#linkCost(root, middle) + this.#linkCost(beforeEnd, end)) +
      (end === undefined ? this.#earlyEndCost(beforeEnd, kind) : this.#endCost(beforeEnd, end, kind, upper + lower));
    if (!Number.isFinite(shape)) return;
    // Where the mesh shows a whole limb, having few bones in it says little against its being one.
    const lack = lackCost(middle, end), excused = this.#context.influence.isMeasured ? EXCUSED_SHARE * lack : 0;
    const cost = shape + lack - excused, handicap = this.#handicap(chain) + excused;
    return { chain, joints, upper, lower, overhangCost, cost, handicap };
  }

  #mayFollow(before: number, node: number | undefined): boolean {
    const { tree } = this.#context;
    return node === undefined || (!tree.coincide(before, node) && !tree.isBelow(before, node));
  }

  #linkCost(from: number, to: number | undefined): number {
    if (to === undefined) return 0;
    const { tree } = this.#context, key = tree.keyOf(from, to);
    let cost = this.#linkCosts.get(key);
    if (cost === undefined) {
      cost = tree.isBelow(to, from) ? Math.min(6, skipCost(tree, from, to)) : this.#looseCost(from, to);
      this.#linkCosts.set(key, cost);
    }
    return cost;
  }

  /** A loose bone starts where the one before it ends, and in the same armature. */
  #looseCost(from: number, to: number): number {
    const { tree, influence } = this.#context;
    const gap = this.#ends.gap(from, to), isPassedOver = !influence.isMeasured && tree.height[from] > 1;
    const elsewhere = 0.1 * Math.min(tree.stepsUpTo(to, from), 10) + (isPassedOver ? COSTS.passedOver : 0);
    if (gap === undefined) return COSTS.loose + elsewhere;
    // A piece of mesh that nothing else would carry is a sign in itself.
    const isOrphan = influence.isMeasured && influence.moves(to) && !influence.isCarried(to);
    return (isOrphan ? COSTS.orphan : COSTS.adjoining) + Math.min(5, 12 * Math.max(0, gap - 0.15)) + elsewhere;
  }

  /** Fingers may hang from a forearm, and an end marker from anything. A single bone is the rest of the limb. */
  #earlyEndCost(last: number, kind: LimbKind): number {
    const { tree, names, influence } = this.#context;
    const isBone = (node: number): boolean =>
      influence.moves(node) && !names.isHelper(node) && (influence.isMeasured || tree.height[node] > 0);
    if (tree.children[last].filter(isBone).length === 1) return COSTS.endsEarly;
    return this.#ends.of(last, kind, false) ? 0 : COSTS.endsUnseen;
  }

  /** A hand has fingers, and is not part of one. */
  #endCost(before: number, end: number, kind: LimbKind, length: number): number {
    const { tree } = this.#context, first = tree.isBelow(end, before) ? tree.childToward(before, end) : end;
    const fingerLike = this.#fingerLike, isArm = kind === "arm", children = tree.children[end];
    let fan = isArm ? tree.fan[end] : 0;
    for (let i = 0; isArm && i < Math.min(children.length, MAX_PALMS); i++) {
      if (tree.distance(end, children[i]) < PALM_OFFSET * length) fan = Math.max(fan, tree.fan[children[i]]);
    }
    const isInFinger = fingerLike[end] || fingerLike[first] || (isArm && fingerLike[before]);
    return (isInFinger ? COSTS.finger : 0) - clamp(fan - 1, 0, 2);
  }

  #overhangCost(end: number, kind: LimbKind, length: number): number {
    const extent = this.#ends.extent(end);
    const beyond = Math.max(this.#context.tree.reach[end], extent ? 0.8 * vec3.length(extent) : 0);
    return 5 * Math.max(0, Math.min(1.5, beyond / length) - TYPICAL[kind].beyond);
  }

  /** On a rig without hand bones, the fingers hang side by side from the forearm. */
  #isOneOfFingers(node: number): boolean {
    const { tree, influence } = this.#context, parent = tree.parent(node);
    if (parent < 0 || tree.fan[node] > 1 || tree.children[parent].length > 12) return false;
    const isBeside = (other: number): boolean =>
      tree.height[other] > 0 && influence.moves(other) &&
      tree.distance(node, other) < 0.5 * tree.distance(parent, node);
    return tree.children[parent].filter(isBeside).length > 2;
  }

  #handicap(chain: LimbChain): number {
    const root = chain[0], middle = chain[1], end = chain[2], { tree } = this.#context, chosen = this.#chosen;
    const still = +this.#isStill(root, middle ?? end) + +this.#isStill(middle, end) + +this.#isStill(end, undefined);
    let away = 0;
    for (const node of chosen) away += tree.stepsUpTo(node, root) / chosen.length;
    return COSTS.movesNothing * still + COSTS.perLevelAway * Math.min(away, 12);
  }

  /** Whether a node of a chain moves nothing, apart from what the next one does. */
  #isStill(node: number | undefined, next: number | undefined): boolean {
    const { tree, influence } = this.#context;
    return node !== undefined &&
      !influence.moves(node, next !== undefined && tree.isBelow(next, node) ? next : undefined);
  }
}
