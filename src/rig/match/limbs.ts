// What speaks for and against a chain being an arm or a leg: its lengths, its hierarchy, its skin and its names. The
// rest pose, the unit and the axes do not count.
import { clamp } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { HumanBone, Side } from "../../pose/humanoid.ts";
import { type MatchContext, nodesNamedLike } from "./context.ts";
import { cheapest, type Costed, ratioCost, totalCost } from "./costs.ts";
import { BoneEnds, type Chain, chainsAmong, chainsByShape, type LimbKind } from "./limb-chains.ts";
import type { Tree } from "./tree.ts";

export interface Limb extends Costed {
  readonly chain: Chain;
  /** Where its three joints are, with or without nodes. */
  readonly joints: readonly [Vec3, Vec3, Vec3];
  readonly upper: number;
  readonly lower: number;
  /** For what reaches far beyond its end. It counts only if the other limb has it too, since a hand may hold a sword. */
  readonly overhangCost: number;
}

export const LIMB_PARTS = {
  arm: ["UpperArm", "LowerArm", "Hand"],
  leg: ["UpperLeg", "LowerLeg", "Foot"],
} as const;

/** A limb's three bones, from the trunk outward. */
export const limbBones = (kind: LimbKind, side: Side): HumanBone[] =>
  LIMB_PARTS[kind].map((part): HumanBone => `${side}${part}`);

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
const EXCUSED_SHARE = 0.8;
/** In arms: how near to the wrist a palm bone starts that holds the fingers in the hand's place. */
const PALM_OFFSET = 0.1;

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

function lackCost([, middle, end]: Chain): number {
  if (middle === undefined) return end === undefined ? COSTS.oneBone : COSTS.noMiddle;
  return end === undefined ? COSTS.noEnd : 0;
}

export class Limbs {
  readonly #context: MatchContext;
  readonly #ends: BoneEnds;
  readonly #byShape: Readonly<Record<LimbKind, readonly Limb[]>>;
  /** Some of the nodes that the user or the file gives, which say which skeleton is meant. */
  readonly #chosen: readonly number[];

  constructor(context: MatchContext) {
    this.#context = context;
    this.#ends = new BoneEnds(context);
    this.#chosen = Object.values(context.found.bones).slice(0, 4);
    const chains = chainsByShape(context, this.#ends);
    const measured = (kind: LimbKind): Limb[] => chains.flatMap((chain) => this.#measure(chain, kind) ?? []);
    this.#byShape = { arm: measured("arm"), leg: measured("leg") };
  }

  /** The likely limbs that have the bones that are already given, cheapest first. */
  candidates(kind: LimbKind, side: Side): Limb[] {
    const { tree, names, found } = this.#context, bones = limbBones(kind, side);
    const given = bones.map((bone) => found.node(bone));
    const [roots, middles, ends] = LIMB_PARTS[kind].map((part, i) =>
      given[i] !== undefined ? [given[i]] : nodesNamedLike(this.#context, part, side).slice(0, MAX_NAMED)
    );
    const isGiven = (node: number | undefined, i: number): boolean =>
      given[i] === undefined || (node !== undefined && tree.coincide(node, given[i]));
    const limbs: Limb[] = [],
      nameCosts = LIMB_PARTS[kind].map((part, i) =>
        tree.nodes.map((_, node) => node === given[i] ? COSTS.given : names.cost(node, part, side))
      );
    const add = (limb: Limb | undefined): void => {
      if (!limb) return;
      limbs.push({
        ...limb,
        cost: limb.chain.reduce((sum: number, node, i) => sum + (nameCosts[i][node!] ?? 0), limb.cost),
      });
    };
    for (const chain of chainsAmong(roots, middles, ends)) if (chain.every(isGiven)) add(this.#measure(chain, kind));
    for (const limb of this.#byShape[kind]) {
      const { chain } = limb;
      if (given.every((node, i) => node === undefined || node === chain[i])) add(limb);
      else if (chain.every(isGiven)) {
        add(this.#measure([given[0] ?? chain[0], given[1] ?? chain[1], given[2] ?? chain[2]], kind));
      }
    }
    const least = limbs.reduce((cost, limb) => Math.min(cost, totalCost(limb)), Infinity);
    const likely = cheapest(
      limbs.filter((limb) => totalCost(limb) < least + KEPT_MARGIN),
      1,
      ({ chain }) => chain.join(),
    );
    return cheapest(likely, KEPT_PER_JOINT, ({ chain }) => chain[0]).slice(0, KEPT_LIMBS)
      .filter(({ chain }) => chain.every((node, i) => node === undefined || found.fits(bones[i], node)));
  }

  /** Costed without its names, and so for either side. */
  #measure(chain: Chain, kind: LimbKind): Limb | undefined {
    const { tree, influence } = this.#context, nodes = chain.filter((node) => node !== undefined);
    const isInOrder = (node: number, i: number): boolean =>
      nodes.slice(0, i).every((before) => !tree.coincide(before, node) && !tree.isBelow(before, node));
    const joints = nodes.every(isInOrder) ? this.#ends.joints(chain, kind) : undefined;
    if (!joints) return;
    const upper = vec3.distance(joints[0], joints[1]), lower = vec3.distance(joints[1], joints[2]);
    const end = chain[2], last = nodes.at(-1)!;
    const overhangCost = end === undefined ? 0 : this.#overhangCost(end, kind, upper + lower);
    const shape = ratioCost(lower / upper, TYPICAL[kind].taper, 0.22) - LENGTH_REWARD * Math.log(upper + lower) +
      nodes.slice(1).reduce((sum, node, i) => sum + this.#linkCost(nodes[i], node), 0) +
      (end === undefined ? this.#earlyEndCost(last, kind) : this.#endCost(nodes.at(-2)!, end, kind, upper + lower));
    if (!Number.isFinite(shape)) return;
    // Where the mesh shows a whole limb, having few bones in it says little against its being one.
    const lack = lackCost(chain), excused = influence.isMeasured ? EXCUSED_SHARE * lack : 0;
    const cost = shape + lack - excused, handicap = this.#handicap(nodes) + excused;
    return { chain, joints, upper, lower, overhangCost, cost, handicap };
  }

  #linkCost(from: number, to: number): number {
    const { tree, influence } = this.#context;
    if (tree.isBelow(to, from)) return Math.min(6, skipCost(tree, from, to));
    // A loose bone starts where the one before it ends, and in the same armature.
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
    const palms = tree.children[end].slice(0, 5).filter((child) => tree.distance(end, child) < PALM_OFFSET * length);
    const fan = kind === "arm" ? Math.max(...[end, ...palms].map((node) => tree.fan[node])) : 0;
    const isInFinger = [end, first, ...kind === "arm" ? [before] : []].some((node) => this.#isOneOfFingers(node));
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

  #handicap(nodes: readonly number[]): number {
    const { tree, influence } = this.#context, chosen = this.#chosen;
    const still = nodes.filter((node, i) => {
      const next = nodes[i + 1];
      return !influence.moves(node, next !== undefined && tree.isBelow(next, node) ? next : undefined);
    });
    const away = chosen.reduce((sum, node) => sum + tree.stepsUpTo(node, nodes[0]) / chosen.length, 0);
    return COSTS.movesNothing * still.length + COSTS.perLevelAway * Math.min(away, 12);
  }
}
