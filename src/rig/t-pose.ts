// Stands any rig in the neutral T-pose, from its joint positions alone, so that bone axes, units and the pose it was
// modelled in stop mattering. The spine, neck and shoulders keep their shape: that is the character's posture.
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import { DEGREE, smoothstep } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { FAR_ENDS, type HumanBone, type Side, SIDES } from "../pose/humanoid.ts";
import { Anatomy, type Skeletal } from "./anatomy.ts";
import { type WorldTransform, worldTransforms } from "./rig.ts";

const DOWN: Vec3 = [0, -1, 0];
const BACK: Vec3 = [0, 0, -1];
/** From ankle to toes on a typical foot that is flat on the floor. */
const TYPICAL_FOOT: Vec3 = [0, -0.45, 0.89];
/** How far along a limb of one bone its elbow and its knee are taken to be: as on the mannequin. */
const ELBOW = 0.28 / 0.54, KNEE = 0.5;

/** Radians about the unit `axis` that bring `from` nearest to `to`. */
function angleAbout(axis: Vec3, from: Vec3, to: Vec3): number {
  const a = vec3.reject(from, axis), b = vec3.reject(to, axis);
  return Math.atan2(vec3.dot(vec3.cross(a, b), axis), vec3.dot(a, b));
}

/** Knuckles are never quite in line or level, so a hand that is nearly right is left as it was modelled. */
function beyondAnatomy(correction: Quat): Quat {
  const share = smoothstep(12 * DEGREE, 20 * DEGREE, quat.angle(quat.IDENTITY, correction));
  return quat.slerp(quat.IDENTITY, correction, share);
}

/** A rig in the neutral humanoid's pose and space (upright, facing +Z), in its file's world units. */
export class TPose {
  readonly anatomy: Anatomy;
  /** Each node's transform at rest, in the file's space. */
  readonly rest: readonly WorldTransform[];
  /** From neutral space to the space that the rig is posed in: a half turn for a rig that rests facing −Z. */
  readonly facing: Quat;
  /** Thigh plus shin, averaged over both legs. */
  readonly legLength: number;
  /** How far the ankles are above the soles. */
  readonly ankleHeight: number;

  readonly #rig: Skeletal;
  /** The world rotation that takes a bone from rest to the T-pose. A bone without one turns with its humanoid parent. */
  readonly #corrections = new Map<HumanBone, Quat>();

  constructor(rig: Skeletal) {
    this.#rig = rig;
    this.rest = worldTransforms(rig.nodes);
    this.anatomy = new Anatomy(rig);

    const both = (span: (side: Side) => Vec3): Vec3 => vec3.add(span("left"), span("right"));
    const up = vec3.snapToAxis(both((side) => this.#span(`${side}Foot`, "head")), 40 * DEGREE);
    const across = vec3.add(this.#span("rightUpperLeg", "leftUpperLeg"), this.#span("rightUpperArm", "leftUpperArm"));
    const left = vec3.snapToAxis(vec3.reject(across, up), 3 * DEGREE);
    this.#corrections.set("hips", quat.invert(quat.fromYZ(up, vec3.cross(left, up))));
    this.facing = up[1] > 0.99 && left[0] < -Math.SQRT1_2 ? quat.HALF_TURN_Y : quat.IDENTITY;

    const leg = (side: Side): number =>
      vec3.length(this.#span(`${side}UpperLeg`, `${side}LowerLeg`)) +
      vec3.length(this.#span(`${side}LowerLeg`, `${side}Foot`));
    this.legLength = (leg("left") + leg("right")) / 2;

    const standing = up[1] > 0.99 && SIDES.some((side) => this.#restsOnFloor(side));
    for (const side of SIDES) {
      const outward: Vec3 = [side === "left" ? 1 : -1, 0, 0];
      this.#straighten([`${side}UpperArm`, `${side}LowerArm`, `${side}Hand`], outward, vec3.Z);
      this.#straighten([`${side}UpperLeg`, `${side}LowerLeg`, `${side}Foot`], DOWN, BACK);
      this.#turnPalmDown(side, outward);
      this.#flattenFoot(side, standing);
    }
    this.ankleHeight = standing
      ? Math.min(...SIDES.map((side) => this.#position(`${side}Foot`)[1]))
      : this.#depthOfSole();
  }

  /** Whether the bone has a node. The rest of this class also answers for implied bones. */
  has(bone: HumanBone): boolean {
    return this.anatomy.has(bone);
  }

  humanoidParent(bone: HumanBone): HumanBone | undefined {
    return this.anatomy.parent(bone);
  }

  /** A bone's transform at rest, in the file's space. An implied one has the axes of the bone that it is part of. */
  restOf(bone: HumanBone): WorldTransform {
    const { impliedJoints } = this.#rig, owner = this.rest[this.anatomy.nodeOf(bone)];
    if (this.has(bone)) return owner;
    if (!FAR_ENDS.has(bone)) return { ...owner, position: impliedJoints![bone]! };
    const end = this.#position(FAR_ENDS.get(bone)!);
    return { ...owner, position: vec3.lerp(owner.position, end, bone.endsWith("Arm") ? ELBOW : KNEE) };
  }

  /** A bone's world rotation in the T-pose. */
  rotation(bone: HumanBone): Quat {
    return quat.multiply(this.#correction(bone), this.restOf(bone).rotation);
  }

  /** The world rotation of a bone's parent node, as if that moved with its humanoid parent. The hips' stays at rest. */
  parentRotation(bone: HumanBone): Quat {
    const parent = this.humanoidParent(bone);
    const correction = parent ? this.#correction(parent) : quat.invert(this.facing);
    return quat.multiply(
      correction,
      this.rest[this.#rig.nodes[this.#rig.bones[bone]!].parent]?.rotation ?? quat.IDENTITY,
    );
  }

  /** From a bone's humanoid parent to the bone, in the T-pose. */
  offset(bone: HumanBone): Vec3 {
    const parent = this.humanoidParent(bone);
    return parent ? quat.rotate(this.#correction(parent), this.#span(parent, bone)) : vec3.ZERO;
  }

  /** From the ankle to each node below it, in the T-pose. */
  footPoints(side: Side): Vec3[] {
    const foot: HumanBone = `${side}Foot`;
    return this.#belowAnkle(side).map((at) => quat.rotate(this.#correction(foot), vec3.sub(at, this.#position(foot))));
  }

  #position(bone: HumanBone): Vec3 {
    return this.restOf(bone).position;
  }

  #span(from: HumanBone, to: HumanBone): Vec3 {
    return vec3.sub(this.#position(to), this.#position(from));
  }

  #correction(bone: HumanBone): Quat {
    return this.#corrections.get(bone) ?? this.#correction(this.humanoidParent(bone)!);
  }

  #rotateFurther(bone: HumanBone, by: Quat): void {
    this.#corrections.set(this.anatomy.owner(bone), quat.normalize(quat.multiply(by, this.#correction(bone))));
  }

  /** Where `restVector`, fixed to `bone`, points so far. */
  #corrected(bone: HumanBone, restVector: Vec3): Vec3 {
    return quat.rotate(this.#correction(bone), restVector);
  }

  #straighten([upper, lower, end]: readonly HumanBone[], along: Vec3, fold: Vec3): void {
    this.#rotateFurther(upper, quat.fromTo(this.#corrected(upper, this.#span(upper, lower)), along));
    // A clear bend shows which way the joint folds. One that points far from the usual way is the creature's design.
    const lowerBone = this.#span(lower, end), bent = this.#corrected(upper, lowerBone);
    const roll = angleAbout(along, bent, fold);
    const clear = smoothstep(12 * DEGREE, 25 * DEGREE, vec3.angle(along, bent));
    if (Math.abs(roll) < 110 * DEGREE) this.#rotateFurther(upper, quat.fromAxisAngle(along, roll * clear));
    this.#rotateFurther(lower, quat.fromTo(this.#corrected(lower, lowerBone), along));
  }

  /** Only knuckles show how a hand lies. Without them it is taken to be palm down, in line with the forearm. */
  #turnPalmDown(side: Side, outward: Vec3): void {
    const hand: HumanBone = `${side}Hand`;
    const knuckles = (["Index", "Middle", "Ring", "Little"] as const)
      .map((finger): HumanBone => `${side}${finger}Proximal`).filter((bone) => this.has(bone));
    if (knuckles.length < 3) return;
    const across = this.#span(knuckles.at(-1)!, knuckles[0]);
    const along = knuckles.map((knuckle) => this.#span(hand, knuckle)).reduce(vec3.add);
    const straighten = (): Quat => quat.fromTo(this.#corrected(hand, along), outward);
    // The forearm takes the roll, as it does in a body.
    const roll = angleAbout(outward, quat.rotate(straighten(), this.#corrected(hand, across)), vec3.Z);
    this.#rotateFurther(`${side}LowerArm`, beyondAnatomy(quat.fromAxisAngle(outward, roll)));
    if (this.has(hand)) this.#rotateFurther(hand, beyondAnatomy(straighten()));
  }

  /** A foot on the floor is flat whatever its leg does. One in the air may instead have turned with its leg. */
  #flattenFoot(side: Side, standing: boolean): void {
    const foot: HumanBone = `${side}Foot`;
    if (!this.has(foot)) return;
    const level = this.#correction("hips"), withLeg = this.#correction(foot);
    this.#corrections.set(foot, level);
    const toes = this.has(`${side}Toes`) ? this.#position(`${side}Toes`) : this.#belowAnkle(side)[0];
    if (!toes) return;
    const forward = vec3.sub(toes, this.#position(foot));
    const oddness = (rotation: Quat): number => vec3.angle(quat.rotate(rotation, forward), TYPICAL_FOOT);
    if (!(standing && this.#restsOnFloor(side)) && oddness(withLeg) < oddness(level)) {
      this.#corrections.set(foot, withLeg);
    }
    const toeOut = angleAbout(vec3.Y, this.#corrected(foot, forward), vec3.Z);
    const pointsDown = vec3.angle(this.#corrected(foot, forward), DOWN) < 15 * DEGREE;
    if (!pointsDown && Math.abs(toeOut) < 60 * DEGREE) this.#rotateFurther(foot, quat.fromAxisAngle(vec3.Y, toeOut));
  }

  #belowAnkle(side: Side): Vec3[] {
    const { anatomy } = this;
    const isOfFoot = (bone?: HumanBone): boolean => bone === `${side}Foot` || bone === `${side}Toes`;
    return this.rest.flatMap(({ position }, node) => {
      const anchor = anatomy.anchors.has(node) ? node : anatomy.anchorAbove[node];
      const isAnkle = node === this.#rig.bones[`${side}Foot`];
      return isOfFoot(anatomy.anchors.get(anchor)) && !anatomy.isFollower(anchor) && !isAnkle ? [position] : [];
    });
  }

  #restsOnFloor(side: Side): boolean {
    const below = this.#belowAnkle(side);
    const lowest = below.reduce((y, at) => Math.min(y, at[1]), this.#position(`${side}Foot`)[1]) / this.legLength;
    // A bare ankle can be high above the sole of a cartoon boot; toes are never far above theirs.
    return lowest > -0.05 && lowest < (below.length > 0 ? 0.2 : 0.45);
  }

  #depthOfSole(): number {
    const depth = SIDES.flatMap((side) => this.footPoints(side)).reduce((most, point) => Math.max(most, -point[1]), 0);
    return depth > 0.01 * this.legLength ? depth : 0.1 * this.legLength;
  }
}
