// One of two characters whose hands meet: its body in the scene's world, and how it reaches for a point there.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { clamp, DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { BODY_BONES, type BodyBone, type HumanBone, type Side } from "../../pose/humanoid.ts";
import type { Plan } from "../../rig/plan.ts";
import { neutralBoneOf } from "../../rig/proportions.ts";
import { distanceToVolume, TRUNK_BONES, type Volume } from "../../rig/volumes.ts";

/** At full effort: how far the trunk turns the reaching shoulder forward, and how far it leans. */
const MAX_TWIST = 50 * DEGREE, MAX_LEAN = 25 * DEGREE;
/** Each bone's share of the twist and of the lean. The head stays on the partner. The legs have none. */
const SHARES: Readonly<Partial<Record<BodyBone, readonly [twist: number, lean: number]>>> = {
  spine: [0.4, 0.7],
  chest: [0.75, 0.9],
  upperChest: [1, 1],
  neck: [0.5, 0.7],
  head: [0, 0.4],
};
/** The least angle inside an elbow. */
const TIGHTEST_ELBOW = 30 * DEGREE;
/** Metres. Flesh gives a little, and a hand's volume is as thick as the heel of the hand, which its palm is not. */
const USUAL_PALM = 0.013, GIVE = 0.015;

export interface Standing {
  readonly plan: Plan;
  /** How many times as long as in the rig a bone is. */
  stretch(bone: HumanBone): number;
  /** Where the scene puts its root. */
  readonly place: Vec3;
  /** Midway between the hip joints. */
  readonly pelvis: Vec3;
  /** The root's rotation, and one for each of the `BODY_BONES`, all in the world. */
  readonly heading: Quat;
  readonly rotations: readonly Quat[];
}

export class Partner {
  readonly forward: Vec3;
  readonly shoulder: Vec3;
  readonly elbow: Vec3;
  readonly wrist: Vec3;
  readonly armLength: number;
  /** From the wrist to the skin at the heel of the palm, which is where two hands are brought together. */
  readonly toPalm: Vec3;
  readonly #joints = new Map<HumanBone, Vec3>();

  constructor(readonly body: Standing, readonly side: Side) {
    this.forward = quat.rotate(body.heading, vec3.Z);
    this.#joints.set("hips", vec3.ZERO);
    const pelvis = vec3.lerp(this.#joint("leftUpperLeg"), this.#joint("rightUpperLeg"), 0.5);
    this.#joints = new Map([["hips", vec3.sub(body.pelvis, pelvis)]]);
    [this.shoulder, this.elbow, this.wrist] = this.#arm.map((bone) => this.#joint(bone));
    this.armLength = vec3.distance(this.shoulder, this.elbow) + vec3.distance(this.elbow, this.wrist);
    const { centre, half } = this.#handVolume, depth = half[1] - centre[1];
    const palm = Math.max(Math.min(depth, USUAL_PALM), depth - GIVE);
    this.toPalm = quat.rotate(this.hand, [0, -palm, 0]);
  }

  /** How far the trunk and the head reach from the pelvis in a level direction. */
  bulk(toward: Vec3): number {
    return Math.max(...this.#solids.map(([bone, { centre, half, radius }]) => {
      const along = quat.rotate(quat.invert(this.#rotation(bone)), toward);
      const reach = half.reduce((sum, each, axis) => sum + (each - radius) * Math.abs(along[axis]), radius);
      return reach + vec3.dot(centre, along) + vec3.dot(vec3.sub(this.#joint(bone), this.body.pelvis), toward);
    }));
  }

  get hand(): Quat {
    return this.#rotation(`${this.side}Hand`);
  }

  /** With its hand turned `share` of the way to a rotation in the world. */
  withHand(rotation: Quat, share: number): Partner {
    const bone = BODY_BONES.indexOf(`${this.side}Hand`), turned = quat.slerp(this.hand, rotation, share);
    return new Partner({ ...this.body, rotations: this.body.rotations.with(bone, turned) }, this.side);
  }

  /** With its trunk turned and leant toward what is ahead. `effort` is 0 to 1, and `weight` fades the result. */
  straining(effort: number, weight = 1): Partner {
    const twist = (this.side === "right" ? 1 : -1) * MAX_TWIST * effort * weight;
    const lean = MAX_LEAN * effort * effort * weight, left = quat.rotate(this.body.heading, vec3.X);
    const rotations = this.body.rotations.map((rotation, i) => {
      const bone = BODY_BONES[i], shares = /Shoulder|Arm|Hand/.test(bone) ? SHARES.upperChest : SHARES[bone];
      // The reaching hand goes on facing its partner's.
      if (!shares || bone === `${this.side}Hand`) return rotation;
      const leant = quat.fromAxisAngle(left, lean * shares[1]);
      return quat.multiply(leant, quat.fromAxisAngle(vec3.Y, twist * shares[0]), rotation);
    });
    return new Partner({ ...this.body, rotations }, this.side);
  }

  /** A step from `wrist` toward where the hand is outside its own trunk and head. */
  clearOfBody(wrist: Vec3): Vec3 {
    const { centre, half } = this.#handVolume;
    for (const probe of [vec3.ZERO, quat.rotate(this.hand, centre)]) {
      for (const [bone, volume] of this.#solids) {
        const rotation = this.#rotation(bone), from = vec3.sub(vec3.add(wrist, probe), this.#joint(bone));
        const local = quat.rotate(quat.invert(rotation), from);
        const depth = Math.min(half[1], half[2]) - distanceToVolume(volume, local);
        if (depth <= 0) continue;
        // An ellipsoid's normal, since the nearest face of a box changes with a jump.
        const out = vec3.read(local.map((value, axis) => (value - volume.centre[axis]) / volume.half[axis] ** 2));
        wrist = vec3.add(wrist, vec3.scale(quat.rotate(rotation, vec3.normalize(out)), depth));
      }
    }
    return wrist;
  }

  /** Its rotations in neutral space, with the wrist as near to `goal` as the arm lets it come. */
  reaching(goal: Vec3, weight: number): Quat[] {
    const { shoulder, elbow, wrist } = this, rotations = [...this.body.rotations];
    const upper = vec3.sub(elbow, shoulder), lower = vec3.sub(wrist, elbow), span = vec3.sub(goal, shoulder);
    const a = vec3.length(upper), b = vec3.length(lower), line = vec3.normalize(span);
    const folded = Math.min(
      Math.sqrt(a * a + b * b - 2 * a * b * Math.cos(TIGHTEST_ELBOW)),
      vec3.distance(wrist, shoulder),
    );
    const reach = clamp(vec3.length(span), folded, a + b),
      along = (a * a - b * b + reach * reach) / (2 * reach);
    // A straight arm has no bend to keep, so the elbow also goes a little the way that it points.
    const point = quat.rotate(this.#rotation(this.#arm[0]), [0, 0, -0.1 * a * weight]);
    const swing = quat.fromTo(vec3.sub(wrist, shoulder), line);
    const out = vec3.normalize(vec3.reject(quat.rotate(swing, vec3.add(upper, point)), line));
    const bent = vec3.add(vec3.scale(line, along), vec3.scale(out, Math.sqrt(Math.max(a * a - along * along, 0))));
    [[upper, bent], [lower, vec3.sub(vec3.scale(line, reach), bent)]].forEach(([from, to], i) => {
      const bone = BODY_BONES.indexOf(this.#arm[i]);
      rotations[bone] = quat.multiply(quat.fromTo(quat.rotate(swing, from), to), swing, rotations[bone]);
    });
    const toNeutral = quat.invert(this.body.heading);
    return rotations.map((rotation) => quat.multiply(toNeutral, rotation));
  }

  get #arm(): BodyBone[] {
    return [`${this.side}UpperArm`, `${this.side}LowerArm`, `${this.side}Hand`];
  }

  get #handVolume(): Volume {
    return this.body.plan.volumes.parts[`${this.side}Hand`]!;
  }

  /** The trunk's volumes and the head's. They lengthen with their bones, and get no thicker. */
  get #solids(): [BodyBone, Volume][] {
    return [...TRUNK_BONES, "head" as const].flatMap((bone): [BodyBone, Volume][] => {
      const volume = this.body.plan.volumes.parts[bone];
      if (!volume) return [];
      const [x, y, z] = volume.centre;
      return [[bone, { ...volume, centre: [x, y * this.body.stretch(bone), z] }]];
    });
  }

  #rotation(bone: HumanBone): Quat {
    return this.body.rotations[neutralBoneOf(this.body.plan.tPose, bone)];
  }

  #joint(bone: HumanBone): Vec3 {
    if (!this.#joints.has(bone)) {
      const { plan: { tPose }, stretch } = this.body, parent = tPose.humanoidParent(bone)!;
      const offset = quat.rotate(this.#rotation(parent), vec3.scale(tPose.offset(bone), stretch(parent)));
      this.#joints.set(bone, vec3.add(this.#joint(parent), offset));
    }
    return this.#joints.get(bone)!;
  }
}
