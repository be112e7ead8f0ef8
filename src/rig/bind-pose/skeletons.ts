// Pieces skeletons together in their bind pose, from matrices that may be in different spaces or mean nothing.
// A pose turns bones about their joints. So a joint's matrix is believed if another's takes the joint to the same place.
import { boundsOf } from "../../math/bounds.ts";
import * as mat4 from "../../math/mat4.ts";
import type { Mat4 } from "../../math/mat4.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { SavedPose, WeightedSkin } from "./skins.ts";

/** The share of a skin's size by which two matrices may disagree on a joint that is rigid. */
export const RIGID_TOLERANCE = 0.005;
/** The same where IK or a stretch may have moved the joint: if its matrix is in doubt, and if it is not. */
const NEAR = 0.03, SLACK = 0.1;
/** Two skins that differ by more at a joint were bound in different poses. */
const SAME_POSE = 2 * DEGREE;
/** No bind pose is smaller than this share of the same skeleton posed. */
const HEAPED = 0.6;
const MAX_PIECES = 256, PASSES = 3;

/** Joints of one skin that hang together rigidly, parents first. */
interface Piece {
  readonly skin: WeightedSkin;
  readonly joints: number[];
}

const areApart = (a: Mat4, b: Mat4): boolean => mat4.angleOf(mat4.multiply(a, mat4.invert(b))) > SAME_POSE;
const weightOf = ({ skin, joints }: Piece): number => joints.filter((node) => skin.weighted.has(node)).length;

/** Whether a joint is as far along its parent's bone as when it was bound. Both must be in the skin. */
export function keepsOffset(
  { nodes, world }: SavedPose,
  { joints, size }: WeightedSkin,
  node: number,
  share: number = RIGID_TOLERANCE,
): boolean {
  const at = mat4.originOf(world[node]), bound = mat4.transformPoint(joints.get(node)!.unskinning, at);
  return vec3.distance(mat4.transformPoint(joints.get(nodes[node].parent)!.skinning, bound), at) <= share * size;
}

function piecesOf(pose: SavedPose, skin: WeightedSkin): Piece[] {
  const parentOf = (node: number): number => pose.nodes[node].parent, all = [...skin.joints.keys()];
  const children = all.filter((node) => skin.joints.has(parentOf(node)));
  const attached = new Set(children.filter((node) => keepsOffset(pose, skin, node)));
  const parents = new Set(children.map(parentOf));
  const confirmed = new Set(children.filter((node) => keepsOffset(pose, skin, node, NEAR)).map(parentOf));
  const pieces = new Map<number, Piece>();
  for (const node of all) {
    // Only its vertices or its children vouch for a joint's rotation.
    if (!skin.weighted.has(node) && parents.has(node) && !confirmed.has(node)) continue;
    const piece = attached.has(node) && pieces.get(parentOf(node)) || { skin, joints: [] };
    piece.joints.push(node);
    pieces.set(node, piece);
  }
  return [...new Set(pieces.values())].filter(({ joints }) => !joints.every((node) => skin.joints.get(node)!.isBlank));
}

export class BoundSkeleton {
  /** The skin of its largest piece, whose first joint stays where it was saved. */
  readonly skin: WeightedSkin;
  /** Per joint: from the world as saved to the world as bound. */
  readonly unposing: Map<number, Mat4> = new Map();
  readonly weighted: Set<number> = new Set();
  /** Per skin: from its meshes' space to the world as bound. */
  readonly spaces: Map<WeightedSkin, Mat4> = new Map();
  /** A joint that a smaller skin binds in another pose. */
  disputed: number | undefined;
  readonly #pose: SavedPose;

  constructor(pose: SavedPose, largest: Piece) {
    this.#pose = pose;
    this.skin = largest.skin;
    this.#add(largest, largest.skin.joints.get(largest.joints[0])!.skinning);
  }

  /** Not so for a single joint, or for matrices that heap the joints together, as when each has its own mesh's space. */
  get isBody(): boolean {
    const saved = [...this.unposing.keys()].map((node) => mat4.originOf(this.#pose.world[node]));
    const bound = [...this.unposing.values()].map((matrix, i) => mat4.transformPoint(matrix, saved[i]));
    const [before, after] = [saved, bound].map((joints) => vec3.length(boundsOf(joints).extent));
    return saved.length > 1 && after > HEAPED * before;
  }

  /** Takes in a piece that shares a joint with it or meets it at one, and says whether it did. */
  join(piece: Piece): boolean {
    const { skin, joints } = piece, shared = joints.find((node) => this.unposing.has(node));
    const space = shared === undefined
      ? this.#likelySpaces(skin).find((space) => this.#meets(piece, space))
      : this.#spaceAt(skin, shared);
    if (space) this.#add(piece, space);
    return space !== undefined;
  }

  /** Another skin's meshes may be in the same space, or each in its own node's. */
  #likelySpaces(skin: WeightedSkin): Mat4[] {
    if (this.spaces.has(skin)) return [this.spaces.get(skin)!];
    const same = this.spaces.get(this.skin)!;
    const [from, to] = [skin, this.skin].map(({ meshNode = -1 }) => this.#pose.world[meshNode]);
    return from && to ? [same, mat4.multiply(same, mat4.invert(to), from)] : [same];
  }

  #spaceAt(skin: WeightedSkin, node: number): Mat4 {
    return mat4.multiply(this.unposing.get(node)!, skin.joints.get(node)!.skinning);
  }

  /** Any joint will do, since a foot that hangs from the root meets the shin. */
  #meets(piece: Piece, space: Mat4): boolean {
    const { skin, joints } = piece, { world } = this.#pose;
    const isWeighted = weightOf(piece) > 0;
    const share = isWeighted && this.spaces.has(skin)
      ? SLACK
      : isWeighted || joints.length > 1
      ? NEAR
      : RIGID_TOLERANCE;
    const within = share * Math.max(skin.size, this.skin.size);
    const own = joints.map((node) => mat4.multiply(space, skin.joints.get(node)!.unskinning));
    const agree = (node: number, unposing: Mat4, others: readonly Mat4[]): boolean => {
      const at = mat4.originOf(world[node]), bound = mat4.transformPoint(unposing, at);
      return others.some((other) => vec3.distance(mat4.transformPoint(other, at), bound) <= within);
    };
    const [top] = this.unposing;
    return agree(joints[0], own[0], [...this.unposing.values()]) || agree(...top, own);
  }

  /** A joint that is new takes the space of its parent, so a skirt bound in another pose still hangs from the hips. */
  #add(piece: Piece, first: Mat4): void {
    const { skin, joints } = piece, spaces = new Map<number, Mat4>();
    // Joints that move none of a skin's vertices show its space only if they have this skeleton's shape.
    const isTelling = weightOf(piece) > 0 ||
      (joints.length > 2 &&
        joints.every((node) => this.unposing.has(node) && !areApart(this.#spaceAt(skin, node), first)));
    if (isTelling && !this.spaces.has(skin)) this.spaces.set(skin, first);
    for (const node of joints) {
      const { parent } = this.#pose.nodes[node], above = spaces.get(parent) ?? first;
      const isWeighted = skin.weighted.has(node);
      if (!this.unposing.has(node) || (isWeighted && !this.weighted.has(node))) {
        this.unposing.set(node, mat4.multiply(above, skin.joints.get(node)!.unskinning));
      }
      const space = this.#spaceAt(skin, node);
      spaces.set(node, space);
      if (!isWeighted) continue;
      this.weighted.add(node);
      if (skin.weighted.has(parent) && areApart(space, above)) this.disputed ??= node;
    }
  }
}

/** Largest first. No joint is in two. */
export function boundSkeletons(pose: SavedPose, skins: readonly WeightedSkin[]): BoundSkeleton[] {
  let left = skins.flatMap((skin) => piecesOf(pose, skin)).map((piece) => ({ piece, weight: weightOf(piece) }))
    .sort((a, b) => b.weight - a.weight || b.piece.joints.length - a.piece.joints.length)
    .slice(0, MAX_PIECES).map(({ piece }) => piece);
  const skeletons: BoundSkeleton[] = [];
  for (let first; (first = left.findIndex((piece) => weightOf(piece) > 0)) >= 0;) {
    const skeleton = new BoundSkeleton(pose, left.splice(first, 1)[0]);
    for (let pass = 0; pass < PASSES; pass++) left = left.filter((piece) => !skeleton.join(piece));
    left = left.filter(({ joints }) => !joints.some((node) => skeleton.unposing.has(node)));
    if (skeleton.isBody) skeletons.push(skeleton);
  }
  return skeletons;
}
