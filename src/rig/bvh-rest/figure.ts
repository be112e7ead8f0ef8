// A skeleton in one pose, with its bones known: what can be told of the pose from where its joints are.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type HumanBone, type Side, SIDES } from "../../pose/humanoid.ts";
import { LIMB_PARTS, type LimbKind } from "../anatomy.ts";
import { type BoneMap, type RigNode, type WorldTransform, worldTransforms } from "../rig.ts";

/** At rest: how far a leg may be from hanging down, a limb from its twin's mirror image, and an arm from the head. */
const MAX_SPLAY = 55 * DEGREE, MAX_UNLIKE = 45 * DEGREE, MIN_ARM_DROP = 35 * DEGREE;
/** In a T-pose or an A-pose. Real ones are held by a person, or come from a skeleton with bends of its own. */
const T_POSE = { unlike: 8 * DEGREE, lean: 15 * DEGREE, splay: 25 * DEGREE, bend: 25 * DEGREE, spread: 30 * DEGREE };
/** From the shin to the line from ankle to toes: on a foot with no bend at all, and on one that stands. */
const POINTED_FOOT = 10 * DEGREE, STANDING_FOOT = 45 * DEGREE;

export class BvhFigure {
  readonly world: readonly WorldTransform[];
  /** From neutral space to the trunk's: +Y from between the hip joints to between the shoulders, +X to its left. */
  readonly trunk: Quat;

  /** `bones` must have the upper arms and legs. */
  constructor(readonly nodes: readonly RigNode[], readonly bones: BoneMap) {
    this.world = worldTransforms(nodes);
    const up = vec3.sub(this.between("UpperArm"), this.between("UpperLeg"));
    const left = vec3.add(vec3.normalize(this.across("UpperArm")), vec3.normalize(this.across("UpperLeg")));
    this.trunk = quat.fromYZ(up, vec3.cross(left, up));
  }

  get up(): Vec3 {
    return quat.rotate(this.trunk, vec3.Y);
  }

  joint(bone: HumanBone): Vec3 {
    return this.world[this.bones[bone]!].position;
  }

  between(part: "UpperArm" | "UpperLeg"): Vec3 {
    return vec3.lerp(this.joint(`left${part}`), this.joint(`right${part}`), 0.5);
  }

  across(part: "UpperArm" | "UpperLeg"): Vec3 {
    return vec3.sub(this.joint(`left${part}`), this.joint(`right${part}`));
  }

  /** The nodes of a limb's joints. Where the last has no bone, it is whatever ends the one before. */
  chain(side: Side, limb: LimbKind): number[] {
    const nodes = LIMB_PARTS[limb].flatMap((part) => this.bones[`${side}${part}`] ?? []);
    const end = this.bones[`${side}${LIMB_PARTS[limb][2]}`] === undefined ? this.tipOf(nodes.at(-1)!) : undefined;
    return end === undefined ? nodes : [...nodes, end];
  }

  /** The first node below this one that is somewhere else. */
  tipOf(node: number): number | undefined {
    const within = new Set([node]);
    for (let below = node + 1; within.has(this.nodes[below]?.parent); below++) {
      if (vec3.length(this.nodes[below].translation) > 0) return below;
      within.add(below);
    }
  }

  span(from: number, to: number): Vec3 {
    return vec3.sub(this.world[to].position, this.world[from].position);
  }

  /** What keeps this from being a pose to rest in, as a clause. It may lie along any axis. */
  get fault(): string | undefined {
    const some = (limb: LimbKind, test: (reach: Vec3) => boolean): boolean =>
      SIDES.some((side) => test(this.#reach(side, limb)));
    if (some("leg", (leg) => vec3.angle(leg, vec3.Y) < Math.PI - MAX_SPLAY)) {
      return "the legs do not hang from the trunk";
    }
    if (some("arm", (arm) => vec3.length(arm) > 0 && vec3.angle(arm, vec3.Y) < MIN_ARM_DROP)) {
      return "the arms run along the spine";
    }
    return this.#unlikeness() > MAX_UNLIKE ? "the left side does not mirror the right" : undefined;
  }

  /** Whether both feet go straight on from the shins. */
  get pointsFeet(): boolean {
    return SIDES.every((side) => (this.#ankleBend(side) ?? Infinity) < POINTED_FOOT);
  }

  /** Whether it stands along an axis, with its limbs straight and its arms out. */
  get isTPose(): boolean {
    const isStraight = (side: Side, limb: LimbKind): boolean => {
      const [root, middle, end] = this.chain(side, limb);
      return end === undefined || vec3.angle(this.span(root, middle), this.span(middle, end)) < T_POSE.bend;
    };
    const fromDown = (side: Side, limb: LimbKind): number => Math.PI - vec3.angle(this.#reach(side, limb), vec3.Y);
    const isOut = (side: Side): boolean =>
      fromDown(side, "arm") > T_POSE.spread && Math.abs(this.#reach(side, "arm")[2]) < Math.sin(T_POSE.spread);
    return !this.fault && this.#unlikeness() < T_POSE.unlike &&
      vec3.angle(this.up, vec3.nearestAxis(this.up)) < T_POSE.lean &&
      SIDES.every((side) =>
        isStraight(side, "arm") && isStraight(side, "leg") && isOut(side) && fromDown(side, "leg") < T_POSE.splay &&
        (this.#ankleBend(side) ?? Infinity) > STANDING_FOOT
      );
  }

  #ankleBend(side: Side): number | undefined {
    const [, knee, ankle] = this.chain(side, "leg"), toes = ankle === undefined ? undefined : this.tipOf(ankle);
    return toes === undefined ? undefined : vec3.angle(this.span(knee, ankle), this.span(ankle, toes));
  }

  /** The direction of a whole limb, in the trunk's space. */
  #reach(side: Side, limb: LimbKind): Vec3 {
    const chain = this.chain(side, limb);
    return vec3.normalize(quat.rotate(quat.invert(this.trunk), this.span(chain[0], chain.at(-1)!)));
  }

  /** Radians between a limb and its twin's mirror image, at the most. */
  #unlikeness(): number {
    return Math.max(...(["arm", "leg"] as const).map((limb) => {
      const [x, y, z] = this.#reach("right", limb);
      return vec3.angle(this.#reach("left", limb), [-x, y, z]);
    }));
  }
}
