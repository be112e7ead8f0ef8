// Which nodes could make a limb together, and where its joints then are. Nothing here is ruled out by being unlikely.
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { LimbKind } from "../anatomy.ts";
import type { MatchContext } from "./context.ts";
import { maxBy } from "./costs.ts";
import type { Tree } from "./tree.ts";

/** The nodes at the shoulder, elbow and wrist, or hip, knee and ankle. A limb may lack either of the last two. */
export type LimbChain = readonly [root: number, middle: number | undefined, end: number | undefined];

export const lastNodeOf = (chain: LimbChain): number => chain[2] ?? chain[1] ?? chain[0];

/** The most twist or helper joints within one segment, and the most nodes that a limb's last bone may carry. */
const MAX_SKIPPED = 3, MAX_CARRIED = 40;
/** Without names, no segment is taken to be this many times as long as the next, or to end this far short of it. */
const MAX_TAPER = 2.5, MAX_GAP = 0.4;
/** Nodes near the top of the hierarchy that are tried as a loose hand or foot. */
const MAX_LOOSE_ENDS = 48;
/** The wrist or ankle, as a share of a mesh that includes the hand or foot: a lower bone's, and a whole limb's. */
const END_IN_PART = { arm: [0.65, 0.8], leg: [0.85, 0.9] };

/** Each node's nearest ancestors, counting nodes at one place once, as the topmost of them. */
function placesAbove(tree: Tree): { places: number[]; above: number[][] } {
  const isPlace: boolean[] = [], above: number[][] = [];
  tree.nodes.forEach(({ parent }, node) => {
    isPlace[node] = !tree.coincide(node, parent);
    above[node] = parent < 0 ? [] : isPlace[parent] ? [parent, ...above[parent].slice(0, MAX_SKIPPED)] : above[parent];
  });
  return { places: [...tree.nodes.keys()].filter((node) => isPlace[node] && tree.keeps(node)), above };
}

/** Of nodes at one place, each below the last: the first that has weight of its own, such as a foot under its control. */
function weightedAt({ tree, influence }: MatchContext, place: number): number {
  for (let node = place, steps = 0; steps <= MAX_SKIPPED; steps++) {
    if (influence.weight(node) > 0) return node;
    const moving = tree.children[node].filter((child) => influence.moves(child));
    if (moving.length !== 1 || !tree.coincide(node, moving[0])) break;
    node = moving[0];
  }
  return place;
}

/** The chains that the hierarchy suggests, with their last node hanging from the one before or loose. */
export function chainsByShape(context: MatchContext, ends: BoneEnds): LimbChain[] {
  const { tree, influence } = context, { places, above } = placesAbove(tree), chains: LimbChain[] = [];
  const level = (node: number): number => above[node].length + tree.depth(node) / 1e5;
  const looseEnds = places.filter((node) => influence.moves(node) && tree.size[node] <= MAX_CARRIED)
    .sort((a, b) => level(a) - level(b)).slice(0, MAX_LOOSE_ENDS);
  const areAlike = (a: number, b: number): boolean => a < MAX_TAPER * b && b < MAX_TAPER * a;
  for (const last of places) {
    const mayEndLimb = tree.size[last] <= MAX_CARRIED;
    if (mayEndLimb) chains.push([last, undefined, undefined]);
    for (const second of above[last]) {
      const length = tree.distance(second, last);
      for (const first of above[second]) {
        if (areAlike(tree.distance(first, second), length)) chains.push([first, second, last]);
      }
      if (!mayEndLimb) continue;
      chains.push([second, last, undefined], [second, undefined, last]);
      if (tree.height[last] > MAX_SKIPPED) continue;
      for (const end of looseEnds) {
        if (!areAlike(tree.distance(last, end), length) || tree.isBelow(end, second)) continue;
        if ((ends.gap(last, end) ?? 0) < MAX_GAP) chains.push([second, last, end]);
      }
    }
  }
  const nodes = tree.nodes.map((_, node) => weightedAt(context, node));
  const weighted = (node: number | undefined): number | undefined => node === undefined ? node : nodes[node];
  return chains.map((chain) => [nodes[chain[0]], weighted(chain[1]), weighted(chain[2])]);
}

/** Every way to take one node, or none, from each list, however they hang. */
export function chainsAmong(
  roots: readonly number[],
  middles: readonly number[],
  ends: readonly number[],
): LimbChain[] {
  return roots.flatMap((root) =>
    [...middles, undefined].flatMap((middle) => [...ends, undefined].map((end): LimbChain => [root, middle, end]))
  );
}

/** Finds where the bones end that have no node to mark it. */
export class BoneEnds {
  readonly #context: MatchContext;
  /** With the end markers that the tree leaves out. */
  readonly #children: number[][];
  readonly #extents = new Map<number, Vec3 | undefined>();
  /** By node: the places where its bone may end. */
  readonly #tips = new Map<number, Vec3[]>();

  constructor(context: MatchContext) {
    const { nodes, props } = context.source;
    this.#context = context;
    this.#children = nodes.map(() => []);
    nodes.forEach(({ parent }, node) => props?.has(node) || this.#children[parent]?.push(node));
  }

  /** From the node to the far end of the mesh that it carries. */
  extent(node: number): Vec3 | undefined {
    const { tree, influence } = this.#context;
    if (!this.#extents.has(node) && tree.size[node] <= MAX_CARRIED) {
      this.#extents.set(node, influence.extent(tree.positions[node], tree.subtree(node)));
    }
    return this.#extents.get(node);
  }

  /**
   * How far a loose node is from where the bone `from` ends, over its distance from that bone's joint. Undefined if
   * neither a mesh nor a node shows where that is.
   */
  gap(from: number, loose: number): number | undefined {
    const { tree } = this.#context;
    let gap = Infinity;
    for (const tip of this.#tipsOf(from)) gap = Math.min(gap, vec3.distance(tip, tree.positions[loose]));
    const share = gap / tree.distance(from, loose);
    // A node below the bone may be a twist joint, so only a mesh can speak against the loose one.
    return share < 0.1 || this.extent(from) ? share : undefined;
  }

  /** Where the wrist or ankle is, if `node` is the last bone of a limb: at its farthest child, or by its mesh. */
  of(node: number, kind: LimbKind, isWholeLimb: boolean): Vec3 | undefined {
    const { tree } = this.#context, extent = this.extent(node), length = extent && vec3.length(extent);
    const children = this.#children[node].filter((each) => !tree.coincide(node, each));
    const child = maxBy(children, (each) => tree.distance(node, each));
    const share = child === undefined ? 0 : length ? tree.distance(node, child) / length : 1;
    if (share > 0.6 && share < 1.3) return tree.positions[child!];
    return length ? vec3.add(tree.positions[node], vec3.scale(extent, END_IN_PART[kind][+isWholeLimb])) : undefined;
  }

  /** The chain's three joints, with those that have no node put where they would be. */
  joints(chain: LimbChain, kind: LimbKind): [Vec3, Vec3, Vec3] | undefined {
    const root = chain[0], middle = chain[1], end = chain[2];
    const { positions } = this.#context.tree, start = positions[root];
    if (middle !== undefined) {
      const beyond = end === undefined ? this.of(middle, kind, false) : positions[end];
      return [start, positions[middle], beyond ?? vec3.lerp(start, positions[middle], 2)];
    }
    const last = end === undefined ? this.of(root, kind, true) : positions[end];
    return last && [start, vec3.lerp(start, last, 0.5), last];
  }

  #tipsOf(node: number): Vec3[] {
    if (!this.#tips.has(node)) {
      const { positions } = this.#context.tree, extent = this.extent(node);
      const tips = this.#children[node].slice(0, MAX_CARRIED)
        .flatMap((child) => [child, ...this.#children[child]].slice(0, MAX_SKIPPED)).map((tip) => positions[tip]);
      this.#tips.set(node, extent ? [...tips, vec3.add(positions[node], extent)] : tips);
    }
    return this.#tips.get(node)!;
  }
}
