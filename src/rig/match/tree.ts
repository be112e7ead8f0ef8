import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type RigNode, worldTransforms } from "../rig.ts";

/** Two joints are at one place if they are nearer than this share of the skeleton's typical long bone. */
const SAME_PLACE = 2e-3;

/**
 * A hierarchy at rest, with quick answers about ancestry and size. Node −1 stands for the scene, above every root.
 * Nothing here recurses: a file may nest as deeply as it likes.
 */
export class Tree {
  readonly positions: readonly Vec3[];
  /** Per node, counting only the nodes that the tree keeps. */
  readonly children: readonly (readonly number[])[];
  /** Per node: the nodes in its subtree, itself included. */
  readonly size: readonly number[];
  /** Per node: the most steps down to a leaf, and the longest way there in world units. */
  readonly height: readonly number[];
  readonly reach: readonly number[];
  /** Per node: how many lines of two or more joints spread from it, as fingers do from a wrist. */
  readonly fan: readonly number[];

  readonly #depth: number[] = [];
  /** Skew-binary jump pointers (Myers 1983), which reach any ancestor in logarithmic time. */
  readonly #jump: number[] = [];
  readonly #tolerance: number;

  /** `wanted` narrows the tree to those nodes and their ancestors. The others keep their indices but are nobody's child. */
  constructor(readonly nodes: readonly RigNode[], wanted: (node: number) => boolean = () => true) {
    this.positions = worldTransforms(nodes).map(({ position }) => position);
    nodes.forEach(({ parent }, node) => {
      const hop = this.#hop(parent), further = this.#hop(hop);
      this.#depth[node] = this.depth(parent) + 1;
      this.#jump[node] = this.depth(parent) - this.depth(hop) === this.depth(hop) - this.depth(further)
        ? further
        : parent;
    });

    const children = nodes.map((): number[] => []), lengths: number[] = [];
    const [size, height, reach, fan] = [0, 0, 0, 0].map((zero) => nodes.map(() => zero));
    for (let node = nodes.length - 1; node >= 0; node--) {
      if (children[node].length === 0 && !wanted(node)) continue;
      const parent = this.parent(node);
      children[node].reverse();
      size[node]++;
      if (parent < 0) continue;
      const length = this.distance(parent, node);
      children[parent].push(node);
      size[parent] += size[node];
      height[parent] = Math.max(height[parent], height[node] + 1);
      reach[parent] = Math.max(reach[parent], reach[node] + length);
      if (height[node] > 0) fan[parent]++;
      if (length > 0 && height[node] > 0) lengths.push(length);
    }
    [this.children, this.size, this.height, this.reach, this.fan] = [children, size, height, reach, fan];
    this.#tolerance = SAME_PLACE * (lengths.sort((a, b) => a - b)[Math.floor(0.8 * lengths.length)] ?? 0);
  }

  keeps(node: number): boolean {
    return this.size[node] > 0;
  }

  parent(node: number): number {
    return this.nodes[node].parent;
  }

  depth(node: number): number {
    return node < 0 ? 0 : this.#depth[node];
  }

  span(from: number, to: number): Vec3 {
    return vec3.sub(this.positions[to], this.positions[from]);
  }

  distance(a: number, b: number): number {
    return vec3.length(this.span(a, b));
  }

  coincide(a: number, b: number): boolean {
    return a >= 0 && b >= 0 && this.distance(a, b) <= this.#tolerance;
  }

  /** Whether `node` is a descendant of `ancestor`, and not that node itself. */
  isBelow(node: number, ancestor: number): boolean {
    return this.depth(node) > this.depth(ancestor) && this.#ancestorAt(node, this.depth(ancestor)) === ancestor;
  }

  /** The lowest node that has all of these at or below it. */
  commonAncestor(first: number, ...others: number[]): number {
    return others.reduce((a, b) => {
      const depth = Math.min(this.depth(a), this.depth(b));
      [a, b] = [this.#ancestorAt(a, depth), this.#ancestorAt(b, depth)];
      while (a !== b) {
        [a, b] = this.#hop(a) === this.#hop(b) ? [this.parent(a), this.parent(b)] : [this.#hop(a), this.#hop(b)];
      }
      return a;
    }, first);
  }

  /** How many steps `node` has to climb until it has `other` at or below it. */
  stepsUpTo(node: number, other: number): number {
    return this.depth(node) - this.depth(this.commonAncestor(node, other));
  }

  /** `node` and all that the tree keeps below it. */
  subtree(node: number): number[] {
    const nodes = [node];
    for (const each of nodes) for (const child of this.children[each]) nodes.push(child);
    return nodes;
  }

  /** The child of `ancestor` that leads to `node`. */
  childToward(ancestor: number, node: number): number {
    return this.#ancestorAt(node, this.depth(ancestor) + 1);
  }

  /** The nodes after `ancestor`, down to and including `node`. Empty unless `node` is below it. */
  path(ancestor: number, node: number): number[] {
    const path: number[] = [];
    if (this.isBelow(node, ancestor)) { for (let at = node; at !== ancestor; at = this.parent(at)) path.push(at); }
    return path.reverse();
  }

  /** `node`, then at each step the child with the most steps below it. */
  mainLine(node: number): number[] {
    const line = [node];
    while (this.height[node] > 0) line.push(node = maxBy(this.children[node], (child) => this.height[child])!);
    return line;
  }

  /** A line of nodes without those that lie where the one before does. */
  distinct(line: readonly number[]): number[] {
    return line.filter((node, i) => i === 0 || !this.coincide(node, line[i - 1]));
  }

  #hop(node: number): number {
    return node < 0 ? -1 : this.#jump[node];
  }

  #ancestorAt(node: number, depth: number): number {
    while (this.depth(node) > depth) node = this.depth(this.#hop(node)) >= depth ? this.#hop(node) : this.parent(node);
    return node;
  }
}

/** The first item with the highest score. */
export function maxBy<T>(items: readonly T[], score: (item: T) => number): T | undefined {
  let best: T | undefined, highest = -Infinity;
  for (const item of items) {
    const value = score(item);
    if (value > highest) [best, highest] = [item, value];
  }
  return best;
}
