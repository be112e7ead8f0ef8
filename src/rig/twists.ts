// Finds the twist bones along a rig's limbs, and gives each the share of the roll that suits its place.
import { clamp } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { FAR_ENDS, type HumanBone } from "../pose/humanoid.ts";
import { Anatomy } from "./anatomy.ts";
import type { RigSource } from "./read/source.ts";
import { type Follower, type Rig, type Twist, worldTransforms } from "./rig.ts";

const TWIST_NAME = /twist|(?<!cont)roll|捩/i;
/** In lengths of the bone: how far from its axis a twist bone's joint may be, and the middle of its mesh. */
const JOINT_OFF_AXIS = 0.1, MESH_OFF_AXIS = 0.25;
/** How far along the bone a joint without such a name has to be. At either end it is a copy or a corrective. */
const FIRST_UNNAMED = 0.15, LAST_UNNAMED = 0.9;

/** A node that moves a length of a limb. `along` is the middle of that length: 0 at the bone's joint, 1 at the next. */
interface Piece {
  readonly node: number;
  readonly along: number;
}

/**
 * The upper bone's roll builds up from the trunk, and is whole where the hinge begins. The roll from elbow to wrist, or
 * from knee to ankle, is spread evenly.
 */
function sharesOf(bone: HumanBone, pieces: readonly Piece[]): Twist[] {
  if (bone.includes("Lower")) return pieces.map(({ node, along }) => ({ node, near: along - 1, far: along }));
  const last = pieces.reduce((most, { along }) => Math.max(most, along), 0);
  return pieces.map(({ node, along }) => ({ node, near: along < last ? along / last - 1 : 0, far: 0 }));
}

class TwistSearch {
  readonly #rig: Rig;
  readonly #anatomy: Anatomy;
  readonly #joints: readonly Vec3[];
  /** By node: the middle of the skin that it moves, if any. */
  readonly #centres: readonly (Vec3 | undefined)[];

  constructor(rig: Rig, { nodes, skin }: RigSource) {
    this.#rig = rig;
    this.#anatomy = new Anatomy(rig);
    this.#joints = worldTransforms(rig.nodes).map(({ position }) => position);
    const centres = new Map(skin?.skins.flat().map((joint) => [nodes[joint].node, skin.centres[joint]]));
    this.#centres = rig.nodes.map(({ node }) => centres.get(node));
  }

  /** The bone's twist bones, and with them the bone itself if it moves any skin. */
  piecesOf(bone: HumanBone): Piece[] {
    const { nodes, bones } = this.#rig, own = bones[bone]!, centres = this.#centres;
    const twists = [...nodes.keys()].filter((node) => this.#isTwistOf(bone, node));
    if (twists.length === 0) return [];
    return [own, ...twists].filter((node) => centres[node])
      .map((node) => ({ node, along: clamp(this.#along(bone, centres[node]!), 0, 1) }));
  }

  #isTwistOf(bone: HumanBone, node: number): boolean {
    const anatomy = this.#anatomy, joint = this.#joints[node], centre = this.#centres[node];
    if (anatomy.anchors.has(node) && !anatomy.isFollower(node)) return false;
    if (!centre || this.#offAxis(bone, joint) > JOINT_OFF_AXIS || this.#offAxis(bone, centre) > MESH_OFF_AXIS) {
      return false;
    }
    const isNamed = TWIST_NAME.test(this.#rig.nodes[node].name), carrier = anatomy.boneOf(node);
    const along = this.#along(bone, joint), middle = this.#along(bone, centre);
    if (carrier === bone) return isNamed || along > FIRST_UNNAMED && along < LAST_UNNAMED;
    // Biped hangs a twist bone beside the bone that it belongs to.
    const isBeside = carrier === anatomy.owner(anatomy.parent(bone)!) && !this.#carries(node, this.#rig.bones[bone]!);
    return isNamed && isBeside && along > -JOINT_OFF_AXIS && middle > 0 && middle < 1;
  }

  #carries(node: number, other: number): boolean {
    while (other > node) other = this.#rig.nodes[other].parent;
    return other === node;
  }

  #ends(bone: HumanBone): [Vec3, Vec3] {
    return [this.#joints[this.#rig.bones[bone]!], this.#joints[this.#rig.bones[FAR_ENDS.get(bone)!]!]];
  }

  #along(bone: HumanBone, point: Vec3): number {
    const [from, to] = this.#ends(bone), span = vec3.sub(to, from);
    return vec3.dot(vec3.sub(point, from), span) / vec3.dot(span, span);
  }

  #offAxis(bone: HumanBone, point: Vec3): number {
    const [from, to] = this.#ends(bone), nearest = vec3.lerp(from, to, clamp(this.#along(bone, point), 0, 1));
    return vec3.distance(point, nearest) / vec3.distance(from, to);
  }
}

/**
 * The rig with its twist bones. Only a skin shows which part of a limb each one moves. Those of a VRM 1.0 are left to
 * the roll constraints that its viewers apply.
 */
export function withTwists<T extends Rig>(rig: T, source: RigSource): T {
  if (!source.skin || rig.format === "vrm1") return rig;
  const search = new TwistSearch(rig, source), anatomy = new Anatomy(rig), twists: Twist[] = [];
  const followers = new Map(rig.followers?.map((follower): [number, Follower] => [follower.node, follower]));
  const taken = new Set<number>();
  // Lower bones come first, since one of theirs may hang from the upper bone.
  for (const [bone, far] of [...FAR_ENDS].reverse()) {
    if (!anatomy.has(bone) || !anatomy.has(far)) continue;
    const pieces = search.piecesOf(bone).filter(({ node }) => !taken.has(node));
    if (pieces.every(({ node }) => node === rig.bones[bone])) continue;
    for (const { node } of pieces) {
      taken.add(node);
      if (anatomy.boneOf(node) !== bone) followers.set(node, { node, bone });
    }
    twists.push(...sharesOf(bone, pieces));
  }
  return twists.length > 0 ? { ...rig, twists, ...followers.size > 0 && { followers: [...followers.values()] } } : rig;
}
