// Finds the nodes that move part of the character's mesh but do not hang from the bone that they belong to: the
// skeletons of its clothes, and deform bones that followed constraints in the editor.
import { clamp } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { BONE_PARENTS, HUMAN_BONES, type HumanBone } from "../../pose/humanoid.ts";
import type { Follower } from "../rig.ts";
import type { Match } from "./match.ts";
import { maxBy } from "./costs.ts";

/**
 * As shares of the distance from the hip joints to the shoulders: how near a joint is to one that it copies, a part of
 * the mesh to the body that it is on, and such a part to the neck's axis if it is the neck's.
 */
const SAME_JOINT = 0.02, ON_BODY = 0.5, NECK_RADIUS = 0.08;
/** A second skeleton is the character's own if this share of its joints are copies. */
const COPIED_SHARE = 0.6;

interface Segment {
  readonly bone: HumanBone;
  readonly node: number;
  readonly from: Vec3;
  readonly to: Vec3;
}

function distanceTo({ from, to }: Segment, point: Vec3): number {
  const span = vec3.sub(to, from), share = vec3.dot(vec3.sub(point, from), span) / vec3.dot(span, span);
  return vec3.distance(point, vec3.lerp(from, to, clamp(share || 0, 0, 1)));
}

/** Each bone from its joint to the next one out, or else through the middle of its mesh. */
function segmentsOf({ tree, influence, found, impliedJoints }: Match): Segment[] {
  const jointOf = (bone: HumanBone): Vec3 | undefined => tree.positions[found.node(bone) ?? -1] ?? impliedJoints[bone];
  const endOf = (bone: HumanBone): Vec3 | undefined => {
    const next = HUMAN_BONES.find((each) => BONE_PARENTS[each] === bone && (bone !== "upperChest" || each === "neck"));
    if (!next || bone.endsWith("Hand")) return undefined;
    return found.node(next) === undefined ? endOf(next) ?? jointOf(next) : jointOf(next);
  };
  return HUMAN_BONES.flatMap((bone) => {
    const node = found.node(bone), from = jointOf(bone)!;
    if (node === undefined) return [];
    return [{ bone, node, from, to: endOf(bone) ?? vec3.lerp(from, influence.centre(node) ?? from, 2) }];
  });
}

class FollowerSearch {
  readonly #match: Match;
  readonly #segments: readonly Segment[];
  readonly #size: number;
  /** Per node, the mapped node at the same place. */
  readonly #originals: readonly (Segment | undefined)[];

  constructor(match: Match) {
    const { tree, found } = match;
    this.#match = match;
    this.#segments = segmentsOf(match);
    this.#size = tree.distance(found.node("leftUpperLeg")!, found.node("leftUpperArm")!);
    this.#originals = tree.nodes.map((_, node) => tree.keeps(node) ? this.#originalOf(node) : undefined);
  }

  find(): Follower[] {
    const { tree, influence, found } = this.#match, followers: Follower[] = [], belongs = this.#belonging();
    const boneAt = new Map(this.#segments.map(({ node, bone }) => [node, bone]));
    const carriers: (HumanBone | undefined)[] = [], copied: (HumanBone | undefined)[] = [];
    tree.nodes.forEach(({ parent }, node) => {
      const original = this.#originals[node]?.bone, above = carriers[parent];
      carriers[node] = boneAt.get(node) ?? above;
      // A helper at the elbow may well be meant to stay with the upper arm, but not to stay with the hips.
      const isMisplaced = original && (!above || copied[parent] || this.#isFar(original, above, node));
      copied[node] = boneAt.has(node) ? undefined : isMisplaced ? original : copied[parent];
      if (boneAt.has(node) || influence.weight(node) === 0 || !belongs(node)) return;
      const bone = copied[node] ?? above ?? this.#nearest(node);
      // On a rig that is rooted at the chest, even the hips hang from a follower.
      if (!bone || bone === above || ((above || !influence.isMeasured) && tree.isBelow(found.node(bone)!, node))) {
        return;
      }
      followers.push({ node, bone: carriers[node] = bone });
    });
    return followers;
  }

  #centre(node: number): Vec3 {
    return this.#match.influence.centre(node) ?? this.#match.tree.positions[node];
  }

  /** Of bones at one place, the one with the same name, or else the one that runs through the node's mesh. */
  #originalOf(node: number): Segment | undefined {
    const { tree, names } = this.#match;
    const near = this.#segments.filter((each) => tree.distance(node, each.node) < SAME_JOINT * this.#size);
    const ahead = tree.positions[tree.children[node][0]] ?? this.#centre(node);
    const isNamesake = (other: number): boolean =>
      names.word(node) !== undefined && names.word(node) === names.word(other);
    return maxBy(
      near,
      (each) => +isNamesake(each.node) - (distanceTo(each, ahead) + tree.distance(node, each.node)) / this.#size,
    );
  }

  #isFar(bone: HumanBone, carrier: HumanBone, node: number): boolean {
    const { tree, found } = this.#match, parent = tree.parent(node);
    const own = this.#segments.find((each) => each.bone === carrier)!;
    const isBeside = parent === found.node(carrier) && distanceTo(own, tree.positions[node]) < 0.3 * this.#size;
    return bone !== carrier && !isBeside && /Arm|Hand|Leg|Foot|head/.test(bone);
  }

  #nearest(node: number): HumanBone | undefined {
    const centre = this.#centre(node);
    // A chin is nearer to the neck's axis than to the head's.
    const mayHold = (each: Segment): boolean =>
      each.bone !== "neck" || distanceTo(each, centre) < NECK_RADIUS * this.#size;
    const nearest = maxBy(this.#segments.filter(mayHold), (each) => -distanceTo(each, centre))!;
    return distanceTo(nearest, centre) < ON_BODY * this.#size ? nearest.bone : undefined;
  }

  /** Tells the character's own nodes from those of other characters and of the scenery. */
  #belonging(): (node: number) => boolean {
    const { source: { skin, joints, props }, tree, influence } = this.#match;
    const mapped = this.#segments.map(({ node }) => node);
    const isOwn = (all: readonly number[]): boolean => {
      if (mapped.some((node) => all.includes(node))) return true;
      const weighted = all.filter((node) => influence.weight(node) > 0);
      const parts = weighted.map((node) => this.#nearest(node) ?? "");
      const isWholeBody = [/Arm/, /Leg/].every((limb) => parts.some((bone) => limb.test(bone)));
      const isCopy = (node: number): boolean => this.#originals[node] !== undefined;
      const share = weighted.filter((node, i) => isWholeBody ? isCopy(node) : parts[i]).length / weighted.length;
      return share >= (isWholeBody ? COPIED_SHARE / 2 : COPIED_SHARE);
    };
    const own = new Set(skin ? skin.skins.filter(isOwn).flat() : joints);
    // A rigid mesh comes with a joint that it hangs from, or is one more part of a body that is made of them.
    const isRigidBody = mapped.some((node) => props?.has(node) && !joints?.has(node));
    return (node) => own.has(node) || (!joints?.has(node) && (isRigidBody || own.has(tree.parent(node))));
  }
}

export const findFollowers = (match: Match): Follower[] =>
  match.influence.isKnown ? new FollowerSearch(match).find() : [];
