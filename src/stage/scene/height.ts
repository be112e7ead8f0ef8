// Height correction, after the fit: longer or shorter bones, the feet put back on the floor, and the hands put back
// where the reference character has them.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { clamp } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { BODY_BONES, BONE_PARENTS, type HumanBone, SIDES } from "../../pose/humanoid.ts";
import type { WorldTransform } from "../../rig/rig.ts";
import type { SceneRig } from "./scene-rig.ts";

/** No bone shrinks to less than this share of its length. */
const MIN_LENGTH_SCALE = 0.05;
/** As a share of the upper bone: how far out an elbow or knee is taken to be, so that a straight limb knows how to bend. */
const FOLD_HINT = 0.05;
/** In legs: how far ahead of the ankle a foot without toes is taken to bend. */
const USUAL_TOES = 0.15;

interface Limb {
  readonly top: HumanBone;
  /** Of its three joints. */
  readonly entries: readonly number[];
  /** Whether its middle joint folds toward +Z or −Z in the T-pose. */
  readonly folds: 1 | -1;
}

/** Where a foot with its heel raised has its ankle, from where it would be if it lay flat on the same toes. */
function heelLift(turn: Quat, toes: Vec3): Vec3 {
  const [x, , z] = quat.rotate(turn, vec3.X), flat = quat.fromAxisAngle(vec3.Y, Math.atan2(-z, x));
  const lift = vec3.sub(quat.rotate(flat, toes), quat.rotate(turn, toes));
  // A foot on its side has no heading to go by.
  return lift[1] > 0 ? vec3.scale(lift, x * x + z * z) : vec3.ZERO;
}

export type Translations = Readonly<Record<number, Vec3>>;

export class Proportions {
  readonly #body: SceneRig;
  readonly #clip: Float32Array;
  /** Per entry of the skeleton: how much its offset grows at alpha 1. */
  readonly #growth: readonly number[];
  readonly #legGrowth: number;
  readonly #legs: readonly number[];
  readonly #limbs: readonly number[];
  readonly #arms: readonly Limb[];
  readonly #feet: readonly { limb: Limb; bone: HumanBone; toes: Vec3 }[];
  /** The inverse of each bone's rotation in the T-pose. */
  readonly #undo: ReadonlyMap<HumanBone, Quat>;

  /** `clip` is a clip's `proportions`. */
  constructor(body: SceneRig, clip: Float32Array) {
    this.#body = body;
    this.#clip = clip;
    const { tPose, plan: { skeleton } } = body;
    this.#growth = skeleton.map(({ humanoid, parent }) => {
      while (parent >= 0 && !skeleton[parent].humanoid) parent = skeleton[parent].parent;
      return parent < 0 || humanoid === "hips" ? 0 : this.#growthOf(skeleton[parent].humanoid!);
    });
    const grown = (bone: HumanBone): number => vec3.length(tPose.offset(bone)) * this.#growthOf(BONE_PARENTS[bone]!);
    this.#legGrowth = SIDES.reduce((sum, side) => sum + grown(`${side}LowerLeg`) + grown(`${side}Foot`), 0) /
      (2 * tPose.legLength);
    const limb = (folds: 1 | -1, ...bones: HumanBone[]): Limb => ({
      top: bones[0],
      entries: bones.map((bone) => body.entryOf(bone)),
      folds,
    });
    this.#arms = SIDES.map((side) => limb(-1, `${side}UpperArm`, `${side}LowerArm`, `${side}Hand`));
    this.#feet = SIDES.map((side) => ({
      limb: limb(1, `${side}UpperLeg`, `${side}LowerLeg`, `${side}Foot`),
      bone: `${side}Foot`,
      toes: tPose.has(`${side}Toes`)
        ? tPose.offset(`${side}Toes`)
        : [0, -tPose.ankleHeight, USUAL_TOES * tPose.legLength],
    }));
    this.#undo = new Map(
      BODY_BONES.filter((bone) => tPose.has(bone)).map((bone) => [bone, quat.invert(tPose.rotation(bone))]),
    );
    this.#legs = body.lineage(["leftFoot", "rightFoot"]);
    this.#limbs = body.lineage(["leftFoot", "rightFoot", "leftHand", "rightHand"]);
  }

  /** How many times as long the legs are, and so the stride. */
  legs(alpha: number): number {
    return Math.max(1 + alpha * this.#legGrowth, MIN_LENGTH_SCALE);
  }

  /** The same for one bone. */
  bone(bone: HumanBone, alpha: number): number {
    return Math.max(1 + alpha * this.#growthOf(bone), MIN_LENGTH_SCALE);
  }

  translations(alpha: number): Translations {
    const translations: Record<number, Vec3> = {};
    this.#body.plan.skeleton.forEach(({ translation }, entry) => {
      const growth = this.#growth[entry];
      if (growth !== 0) translations[entry] = vec3.scale(translation, Math.max(1 + alpha * growth, MIN_LENGTH_SCALE));
    });
    return translations;
  }

  /** Changes a fitted pose to go with `translations(alpha)`. */
  correct(pose: Float32Array, alpha: number, keepHands: boolean): void {
    const body = this.#body, { skeleton } = body.plan, entries = keepHands ? this.#limbs : this.#legs;
    const reference = body.posed(pose, undefined, entries), hips = body.entryOf("hips");
    // Each joint's place with the new lengths, before the hips move.
    const joints: Vec3[] = [];
    for (const entry of entries) {
      const { parent } = skeleton[entry], { position } = reference[entry];
      const length = Math.max(1 + alpha * this.#growth[entry], MIN_LENGTH_SCALE);
      joints[entry] = entry <= hips || parent < 0
        ? position
        : vec3.add(joints[parent], vec3.scale(vec3.sub(position, reference[parent].position), length));
    }

    // A foot need not grow with its leg. One that is up on its toes still has to pivot about them, so its ankle gives.
    const legs = this.legs(alpha),
      feet = this.#feet.map(({ limb, bone, toes }) => {
        const ankle = limb.entries[2],
          lift = heelLift(this.#turnOf(bone, reference), toes),
          size = this.bone(bone, alpha);
        const give = vec3.scale(lift, size - legs);
        return {
          limb,
          ankle,
          give,
          was: reference[ankle].position[1] - lift[1],
          is: joints[ankle][1] + give[1] - size * lift[1],
        };
      });
    // The body's travel grows with the legs, which keeps a planted foot planted. A jump keeps its height.
    const rise = Math.min(feet[0].was, feet[1].was) - Math.min(feet[0].is, feet[1].is);
    const [x, , z] = reference[hips].position, shift: Vec3 = [(legs - 1) * x, rise, (legs - 1) * z];
    const above = reference[skeleton[hips].parent];
    const local = above ? quat.rotate(quat.invert(above.rotation), shift) : shift;
    for (let c = 0; c < 3; c++) pose[c] += local[c] / (above?.scale[c] ?? 1);

    for (const { limb, ankle, give } of feet) {
      if (vec3.length(give) > 0) this.#reach(pose, limb, vec3.add(joints[ankle], give), reference, joints);
    }
    for (const limb of keepHands ? this.#arms : []) {
      this.#reach(pose, limb, vec3.sub(reference[limb.entries[2]].position, shift), reference, joints);
    }
  }

  /** How far a bone is turned from the T-pose, in the model's space. */
  #turnOf(bone: HumanBone, world: readonly WorldTransform[]): Quat {
    return quat.multiply(world[this.#body.entryOf(bone)].rotation, this.#undo.get(bone)!);
  }

  /** Fingers grow with their hand. */
  #growthOf(bone: HumanBone): number {
    const index = (BODY_BONES as readonly HumanBone[]).indexOf(bone);
    return index < 0 ? this.#growthOf(BONE_PARENTS[bone]!) : this.#clip[index];
  }

  /** Two-bone IK. The middle joint stays on its side of the limb, and the end keeps its angle. Out of reach, it points. */
  #reach(
    pose: Float32Array,
    limb: Limb,
    goal: Vec3,
    reference: readonly WorldTransform[],
    joints: readonly Vec3[],
  ): void {
    const body = this.#body, { entries } = limb;
    const [top, middle, end] = entries.map((entry) => joints[entry]), toGoal = vec3.sub(goal, top);
    const upper = vec3.sub(middle, top), lower = vec3.sub(end, middle), axis = vec3.normalize(toGoal);
    const a = vec3.length(upper), b = vec3.length(lower);
    const span = clamp(vec3.length(toGoal), Math.abs(a - b) + 1e-4 * a, a + b);

    // The hint grows with the correction, so that a small correction changes little.
    const hinted = Math.min(FOLD_HINT * a, vec3.distance(goal, end));
    const hint = quat.rotate(this.#turnOf(limb.top, reference), [0, 0, limb.folds * hinted]);
    const line = vec3.normalize(vec3.sub(end, top)), aim = quat.fromTo(line, axis);
    const outward = quat.rotate(aim, vec3.normalize(vec3.reject(vec3.add(upper, hint), line)));
    const along = (a * a - b * b + span * span) / (2 * span);
    const bent = vec3.add(vec3.scale(axis, along), vec3.scale(outward, Math.sqrt(Math.max(a * a - along * along, 0))));

    const first = quat.multiply(quat.fromTo(quat.rotate(aim, upper), bent), aim);
    const second = quat.multiply(quat.fromTo(quat.rotate(first, lower), vec3.sub(vec3.scale(axis, span), bent)), first);
    const swings: readonly Quat[] = [quat.IDENTITY, first, second, quat.IDENTITY];
    entries.forEach((entry, i) => {
      const parent = quat.multiply(swings[i], reference[body.plan.skeleton[entry].parent].rotation);
      const local = quat.normalize(quat.multiply(quat.invert(parent), swings[i + 1], reference[entry].rotation));
      const at = body.rotationAt(entry), sign = quat.dot(local, quat.read(pose, at)) < 0 ? -1 : 1;
      local.forEach((value, c) => pose[at + c] = sign * value);
    });
  }
}
