// What each node does to the model's meshes: whether it moves any of them, and where its part ends.
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { RigSource } from "../read/source.ts";

/** A node with less than this share of all the weight only has a few stray vertices. */
const STRAY_SHARE = 1e-5;
/** Fewer joints than this may be a cape's, and say nothing of the body. */
const MIN_JOINTS = 5;
/** The share of a part's length, at either end, whose middle shows where its axis runs. */
const END_SHARE = 0.25;

const mean = (points: readonly Vec3[]): Vec3 => vec3.scale(points.reduce(vec3.add), 1 / points.length);

/** Per node: whether it is a mesh that only hangs on the skeleton, and is no bone. */
function attachmentsOf({ nodes, joints, props, skin }: RigSource): boolean[] {
  const isLeaf = nodes.map(() => true), meshesBelow = nodes.map(() => 0);
  nodes.forEach(({ parent }, node) => {
    if (parent < 0) return;
    isLeaf[parent] = false;
    if (props?.has(node)) meshesBelow[parent]++;
  });
  return nodes.map(({ parent }, node) => {
    if (!props?.has(node) || joints?.has(node) || !isLeaf[node]) return false;
    const isSkinned = skin?.weights[node] === 0;
    return isSkinned || !!joints?.has(parent) || (meshesBelow[parent] === 1 && !props.has(parent));
  });
}

export class Influence {
  /** False for a bare skeleton, all of whose nodes count as moving something. */
  readonly isKnown: boolean;
  /** Whether that is known from the meshes themselves. */
  readonly isMeasured: boolean;
  readonly isAttachment: readonly boolean[];
  /** Per node: the weight that it has itself, with that of the meshes that hang on it. */
  readonly #own: readonly number[];
  /** Per node: how many nodes at or below it have any. */
  readonly #weightedBelow: number[];
  readonly #isCarried: boolean[] = [];
  readonly #points: Vec3[][];
  readonly #centres: (Vec3 | undefined)[] = [];

  /** Where the meshes cannot be read, being a skin's joint counts as having weight. Untrusted, all is a bare skeleton. */
  constructor(source: RigSource, isTrusted: boolean = true) {
    const { nodes, joints = new Set(), skin } = source;
    this.isAttachment = attachmentsOf(source);
    const holder = (node: number): number => this.isAttachment[node] ? Math.max(nodes[node].parent, 0) : node;
    const weights = nodes.map(() => 0);
    nodes.forEach((_, node) => weights[holder(node)] += skin ? skin.weights[node] : +joints.has(node));
    const stray = STRAY_SHARE * weights.reduce((sum, weight) => sum + weight);
    this.isKnown = isTrusted && weights.filter((weight) => weight > stray).length >= MIN_JOINTS;
    this.isMeasured = this.isKnown && skin !== undefined;
    this.#own = weights.map((weight) => !this.isKnown ? 1 : weight > stray ? weight : 0);
    this.#weightedBelow = this.#own.map((weight) => +(weight > 0));
    for (let node = nodes.length - 1; node >= 0; node--) {
      if (nodes[node].parent >= 0) this.#weightedBelow[nodes[node].parent] += this.#weightedBelow[node];
    }
    nodes.forEach(({ parent }, node) => this.#isCarried[node] = this.#isCarried[parent] || this.#own[parent] > 0);
    skin?.centres.forEach((centre, node) => {
      if (!centre) return;
      const share = vec3.scale(centre, skin.weights[node] / weights[holder(node)]);
      this.#centres[holder(node)] = vec3.add(this.#centres[holder(node)] ?? vec3.ZERO, share);
    });
    this.#points = nodes.map(() => []);
    for (const corners of skin?.triangles ?? []) {
      for (const { position, influences } of corners) this.#points[holder(influences[0].node)].push(position);
    }
  }

  weight(node: number): number {
    return this.#own[node];
  }

  /** The middle of what it has weight on. */
  centre(node: number): Vec3 | undefined {
    return this.#centres[node];
  }

  /** Whether turning the node moves anything, apart from what hangs from `except`, a node below it. */
  moves(node: number, except?: number): boolean {
    return this.#weightedBelow[node] > (except === undefined ? 0 : this.#weightedBelow[except]);
  }

  /** Whether a node above it has weight. */
  isCarried(node: number): boolean {
    return this.#isCarried[node];
  }

  /** Some of the vertices that these nodes move most. */
  points(nodes: readonly number[]): Vec3[] {
    return ([] as Vec3[]).concat(...nodes.map((node) => this.#points[node]));
  }

  /** From `joint` to the far end of what these nodes move, along its length. */
  extent(joint: Vec3, nodes: readonly number[]): Vec3 | undefined {
    const offsets = this.points(nodes).map((point) => vec3.sub(point, joint));
    if (offsets.length === 0) return;
    const outward = vec3.normalize(mean(offsets)), places = offsets.map((offset) => vec3.dot(offset, outward));
    const near = Math.min(...places), far = Math.max(...places);
    const margin = END_SHARE * (far - near);
    const axis = vec3.sub(
      mean(offsets.filter((_, i) => places[i] >= far - margin)),
      mean(offsets.filter((_, i) => places[i] <= near + margin)),
    );
    // A toecap or a thumb pulls the axis aside, and most such limbs are modelled straight.
    return vec3.scale(vec3.snapToAxis(axis, 15 * DEGREE), far);
  }
}
