import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type RigNode, worldTransforms } from "../rig.ts";
import { maxBy } from "./costs.ts";

/** Two joints are at one place if they are nearer than this share of the skeleton's typical long bone. */
const SAME_PLACE = 2e-3;

/** Each node's subtree as a range of places in a depth-first order. Parents must come first. */
function depthFirstRanges(parents: Int32Array): [starts: Int32Array, ends: Int32Array] {
  const sizes = new Int32Array(parents.length).fill(1), starts = sizes.slice(), ends = sizes.slice();
  for (let node = parents.length - 1; node >= 0; node--) if (parents[node] >= 0) sizes[parents[node]] += sizes[node];
  let nextRoot = 0;
  parents.forEach((parent, node) => {
    starts[node] = (parent < 0 ? nextRoot += sizes[node] : ends[parent] += sizes[node]) - sizes[node];
    ends[node] = starts[node] + 1;
  });
  return [starts, ends];
}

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

  /** x, y, z per node. */
  readonly #coordinates: Float64Array;
  readonly #parents: Int32Array;
  readonly #depths: Int32Array;
  /** Skew-binary jump pointers (Myers 1983), which reach any ancestor in logarithmic time. */
  readonly #jumps: Int32Array;
  /** Per node: its place in a depth-first order, and the place after its last descendant. */
  readonly #starts: Int32Array;
  readonly #ends: Int32Array;
  readonly #tolerance: number;

  /** `wanted` narrows the tree to those nodes and their ancestors. The others keep their indices but are nobody's child. */
  constructor(readonly nodes: readonly RigNode[], wanted: (node: number) => boolean) {
    this.positions = worldTransforms(nodes).map(({ position }) => position);
    this.#coordinates = new Float64Array(this.positions.flat());
    this.#parents = new Int32Array(nodes.map(({ parent }) => parent));
    this.#depths = new Int32Array(nodes.length);
    this.#jumps = new Int32Array(nodes.length);
    [this.#starts, this.#ends] = depthFirstRanges(this.#parents);
    nodes.forEach(({ parent }, node) => {
      const hop = this.#hop(parent), further = this.#hop(hop);
      this.#depths[node] = this.depth(parent) + 1;
      this.#jumps[node] = this.depth(parent) - this.depth(hop) === this.depth(hop) - this.depth(further)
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

  /** One number for two nodes in order, to key a map. Either may be −1. */
  keyOf(a: number, b: number): number {
    return (a + 1) * (this.nodes.length + 1) + b + 1;
  }

  keeps(node: number): boolean {
    return this.size[node] > 0;
  }

  parent(node: number): number {
    return this.#parents[node];
  }

  depth(node: number): number {
    return node < 0 ? 0 : this.#depths[node];
  }

  span(from: number, to: number): Vec3 {
    return vec3.sub(this.positions[to], this.positions[from]);
  }

  distance(a: number, b: number): number {
    const at = this.#coordinates;
    const x = at[3 * b] - at[3 * a], y = at[3 * b + 1] - at[3 * a + 1], z = at[3 * b + 2] - at[3 * a + 2];
    return Math.sqrt(x * x + y * y + z * z);
  }

  coincide(a: number, b: number): boolean {
    return a >= 0 && b >= 0 && this.distance(a, b) <= this.#tolerance;
  }

  /** Whether `node` is a descendant of `ancestor`, and not that node itself. */
  isBelow(node: number, ancestor: number): boolean {
    return node !== ancestor && this.contains(ancestor, node);
  }

  /** Whether `node` is `top` or a descendant of it. */
  contains(top: number, node: number): boolean {
    return top < 0 || (node >= 0 && this.#starts[top] <= this.#starts[node] && this.#starts[node] < this.#ends[top]);
  }

  /** The lowest node that contains both. */
  commonAncestor(a: number, b: number): number {
    while (!this.contains(a, b)) a = this.contains(this.#hop(a), b) ? this.parent(a) : this.#hop(a);
    return a;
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
    const depth = this.depth(ancestor) + 1;
    while (this.depth(node) > depth) node = this.depth(this.#hop(node)) >= depth ? this.#hop(node) : this.parent(node);
    return node;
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
    return node < 0 ? -1 : this.#jumps[node];
  }
}
