// Which nodes move a model's meshes, and where. It is a summary: small, whatever the size of the meshes.
import { PosewireError } from "../errors.ts";
import type { GltfFile } from "../gltf/file.ts";
import { type Primitive, readPrimitives } from "../gltf/meshes.ts";
import * as quat from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { type RigNode, type WorldTransform, worldTransforms } from "./rig.ts";

export interface SkinPoint {
  /** At rest, in the file's space. */
  readonly position: Vec3;
  /** The nodes that move it, heaviest first. The weights add up to 1. */
  readonly influences: readonly { readonly node: number; readonly weight: number }[];
}

/** Lists are by node. A mesh that is not skinned is moved by the node that holds it. */
export interface Skin {
  /** How many vertices the node moves, each counted by its weight. */
  readonly weights: readonly number[];
  /** The middle of those vertices, at rest. */
  readonly centres: readonly (Vec3 | undefined)[];
  /** The joints of each of the file's skins. */
  readonly skins: readonly (readonly number[])[];
  /** Some triangles of each node's part of the surface, and of each border between parts. */
  readonly triangles: readonly (readonly SkinPoint[])[];
}

export const MAX_VERTICES = 1_000_000, MAX_TRIANGLES = 2_000_000;
const TRIANGLES_PER_PART = 48, TRIANGLES_PER_BORDER = 6, MAX_GROUPS = 4000;

/** One of a primitive's joints: the rig's node, and where it takes a vertex at rest. */
interface Joint {
  readonly node: number;
  place(vertex: Vec3): Vec3;
}

/** A primitive that is not skinned has one joint. */
interface Piece {
  readonly primitive: Primitive;
  readonly joints: readonly (Joint | undefined)[];
}

function jointOf(node: number, { position, rotation, scale }: WorldTransform, bind?: Float32Array): Joint {
  return {
    node,
    place(v: Vec3): Vec3 {
      const along = (i: number): number =>
        (bind ? bind[i] * v[0] + bind[4 + i] * v[1] + bind[8 + i] * v[2] + bind[12 + i] : v[i]) * scale[i];
      return vec3.add(position, quat.rotate(rotation, [along(0), along(1), along(2)]));
    },
  };
}

/** Visits a vertex's joints that have any weight. */
function eachInfluence({ skin }: Primitive, vertex: number, visit: (joint: number, weight: number) => void): void {
  if (!skin) return visit(0, 1);
  for (const { joints, weights } of skin.influences) {
    for (let at = 4 * vertex; at < 4 * vertex + 4; at++) if (weights[at] > 0) visit(joints[at], weights[at]);
  }
}

function pointOf({ primitive, joints }: Piece, vertex: number): SkinPoint {
  const found: { joint: Joint; weight: number }[] = [], raw = vec3.read(primitive.positions, 3 * vertex);
  eachInfluence(primitive, vertex, (at, weight) => joints[at] && found.push({ joint: joints[at], weight }));
  let total = 0, position = vec3.ZERO;
  for (const { weight } of found.sort((a, b) => b.weight - a.weight)) total += weight;
  for (const { joint, weight } of found) position = vec3.add(position, vec3.scale(joint.place(raw), weight / total));
  return { position, influences: found.map(({ joint, weight }) => ({ node: joint.node, weight: weight / total })) };
}

class SkinSummary {
  readonly #weights: number[];
  readonly #moments: Vec3[];
  /** By the nodes that move its corners most: how many triangles were seen, and an even sample of them. */
  readonly #groups = new Map<number, { seen: number; kept: [Piece, number][] }>();

  constructor(nodes: number) {
    this.#weights = Array(nodes).fill(0);
    this.#moments = Array(nodes).fill(vec3.ZERO);
  }

  /** Adds up the weights, and returns the node that moves each vertex most, or −1. */
  weigh({ primitive, joints }: Piece): Int32Array {
    const { positions } = primitive, heaviest = new Int32Array(positions.length / 3).fill(-1);
    const sums = new Float64Array(4 * joints.length);
    let vertex = 0, most = 0;
    const visit = (joint: number, weight: number): void => {
      if (!joints[joint]) return;
      for (let axis = 0; axis < 3; axis++) sums[4 * joint + axis] += weight * positions[3 * vertex + axis];
      sums[4 * joint + 3] += weight;
      if (weight > most) most = weight, heaviest[vertex] = joints[joint].node;
    };
    for (; vertex < heaviest.length; vertex++, most = 0) eachInfluence(primitive, vertex, visit);
    joints.forEach((joint, i) => {
      const weight = sums[4 * i + 3];
      if (!joint || weight === 0) return;
      const moment = vec3.scale(joint.place(vec3.scale(vec3.read(sums, 4 * i), 1 / weight)), weight);
      if (!moment.every(Number.isFinite)) return;
      this.#weights[joint.node] += weight;
      this.#moments[joint.node] = vec3.add(this.#moments[joint.node], moment);
    });
    return heaviest;
  }

  /** Reservoir sampling, with a hash in place of chance so that a file always gives the same answer. */
  sample(piece: Piece, heaviest: Int32Array): void {
    const { triangles } = piece.primitive;
    for (let at = 0; at + 2 < triangles.length; at += 3) {
      const a = heaviest[triangles[at]], b = heaviest[triangles[at + 1]], c = heaviest[triangles[at + 2]];
      const low = Math.min(a, b, c), high = Math.max(a, b, c), key = low * this.#weights.length + high;
      let group = this.#groups.get(key);
      if (low < 0 || (!group && this.#groups.size === MAX_GROUPS)) continue;
      if (!group) this.#groups.set(key, group = { seen: 0, kept: [] });
      const room = low === high ? TRIANGLES_PER_PART : TRIANGLES_PER_BORDER;
      const seen = group.seen++, slot = seen < room ? seen : (Math.imul(seen, 0x9e3779b1) >>> 8) % (seen + 1);
      if (slot < room) group.kept[slot] = [piece, at];
    }
  }

  get surface(): Omit<Skin, "skins"> {
    const weights = this.#weights, kept = [...this.#groups.values()].flatMap((group) => group.kept);
    return {
      weights,
      centres: this.#moments.map((moment, node) =>
        weights[node] > 0 ? vec3.scale(moment, 1 / weights[node]) : undefined
      ),
      triangles: kept.map(([piece, at]) => [0, 1, 2].map((i) => pointOf(piece, piece.primitive.triangles[at + i])))
        .filter((corners) => corners.every(({ position }) => position.every(Number.isFinite))),
    };
  }
}

function summarize(file: GltfFile, nodes: readonly RigNode[]): Skin | undefined {
  const world = worldTransforms(nodes), indexOf = new Map(nodes.map(({ node }, i) => [node, i]));
  const summary = new SkinSummary(nodes.length), skins = new Map<object, Piece["joints"]>();
  const joint = (fileNode: number, bind?: Float32Array): Joint | undefined => {
    const node = indexOf.get(fileNode);
    return node === undefined ? undefined : jointOf(node, world[node], bind);
  };
  let vertices = 0, triangles = 0, last: Primitive | undefined, heaviest: Int32Array = new Int32Array();
  for (const primitive of readPrimitives(file, () => true)) {
    const { node, positions, skin } = primitive;
    // Many exporters give each material its own indices into one set of vertices.
    const isShared = last?.node === node && last.positions === positions;
    vertices += isShared ? 0 : positions.length / 3;
    triangles += primitive.triangles.length / 3;
    if (vertices > MAX_VERTICES || triangles > MAX_TRIANGLES) return undefined;
    if (skin && !skins.has(skin.joints)) {
      skins.set(skin.joints, skin.joints.map((each, i) => joint(each, skin.inverseBinds?.subarray(16 * i))));
    }
    const piece = { primitive, joints: skin ? skins.get(skin.joints)! : [joint(node)] };
    if (!isShared) heaviest = summary.weigh(piece);
    summary.sample(piece, heaviest);
    last = primitive;
  }
  const jointLists = [...skins.values()].map((joints) => joints.flatMap((each) => each?.node ?? []));
  return triangles > 0 ? { ...summary.surface, skins: jointLists } : undefined;
}

/** Nothing if the file has no meshes, or they are damaged, too large or in a file that is missing. */
export function readSkin(file: GltfFile, nodes: readonly RigNode[]): Skin | undefined {
  try {
    return summarize(file, nodes);
  } catch (error) {
    if (!(error instanceof PosewireError)) throw error;
  }
}
