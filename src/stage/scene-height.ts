// Height correction, after the fit: longer or shorter bones, the feet put back on the floor, and the hands put back
// where the reference character has them.
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import { clamp } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { BODY_BONES, BONE_PARENTS, type HumanBone, type Side, SIDES } from "../rig/humanoid.ts";
import type { WorldTransform } from "../rig/rig.ts";
import type { Body } from "./scene-body.ts";

/** No bone shrinks to less than this share of its length. */
const LEAST = 0.05;
/** As a share of the upper arm: how far behind an elbow is taken to be, so that a straight arm knows how to bend. */
const ELBOW_HINT = 0.05;

export type Translations = Readonly<Record<number, Vec3>>;

export class Proportions {
  readonly #body: Body;
  readonly #clip: Float32Array;
  /** Per entry of the skeleton: how much its offset grows at alpha 1. */
  readonly #growth: readonly number[];
  readonly #legGrowth: number;
  readonly #legs: readonly number[];
  readonly #limbs: readonly number[];

  /** `clip` is a clip's `proportions`. */
  constructor(body: Body, clip: Float32Array) {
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
    this.#legs = body.lineage(["leftFoot", "rightFoot"]);
    this.#limbs = body.lineage(["leftFoot", "rightFoot", "leftHand", "rightHand"]);
  }

  /** How many times as long the legs are, and so the stride. */
  legs(alpha: number): number {
    return Math.max(1 + alpha * this.#legGrowth, LEAST);
  }

  /** The same for one bone. */
  bone(bone: HumanBone, alpha: number): number {
    return Math.max(1 + alpha * this.#growthOf(bone), LEAST);
  }

  translations(alpha: number): Translations {
    const translations: Record<number, Vec3> = {};
    this.#body.plan.skeleton.forEach(({ translation }, entry) => {
      const growth = this.#growth[entry];
      if (growth !== 0) translations[entry] = vec3.scale(translation, Math.max(1 + alpha * growth, LEAST));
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
      const length = Math.max(1 + alpha * this.#growth[entry], LEAST);
      joints[entry] = entry <= hips || parent < 0
        ? position
        : vec3.add(joints[parent], vec3.scale(vec3.sub(position, reference[parent].position), length));
    }

    // The body's travel grows with the legs, which keeps a planted foot planted. A jump keeps its height.
    const feet = SIDES.map((side) => body.entryOf(`${side}Foot`)), stride = this.legs(alpha) - 1;
    const lowest = (placeOf: (entry: number) => Vec3): number => Math.min(...feet.map((foot) => placeOf(foot)[1]));
    const rise = lowest((foot) => reference[foot].position) - lowest((foot) => joints[foot]);
    const [x, , z] = reference[hips].position, shift: Vec3 = [stride * x, rise, stride * z];
    const above = reference[skeleton[hips].parent],
      local = above ? quat.rotate(quat.invert(above.rotation), shift) : shift;
    for (let c = 0; c < 3; c++) pose[c] += local[c] / (above?.scale[c] ?? 1);

    if (!keepHands) return;
    for (const side of SIDES) this.#reach(pose, side, alpha, reference, (entry) => vec3.add(joints[entry], shift));
  }

  /** Fingers grow with their hand. */
  #growthOf(bone: HumanBone): number {
    const index = (BODY_BONES as readonly HumanBone[]).indexOf(bone);
    return index < 0 ? this.#growthOf(BONE_PARENTS[bone]!) : this.#clip[index];
  }

  /** Two-bone IK. The elbow stays on its side of the arm, and the hand keeps its angle. Out of reach, the arm points. */
  #reach(
    pose: Float32Array,
    side: Side,
    alpha: number,
    reference: readonly WorldTransform[],
    placeOf: (entry: number) => Vec3,
  ): void {
    const body = this.#body,
      entries = (["UpperArm", "LowerArm", "Hand"] as const).map((part) => body.entryOf(`${side}${part}`));
    const [shoulder, elbow, wrist] = entries.map(placeOf), toGoal = vec3.sub(reference[entries[2]].position, shoulder);
    const upper = vec3.sub(elbow, shoulder), lower = vec3.sub(wrist, elbow), axis = vec3.normalize(toGoal);
    const a = vec3.length(upper), b = vec3.length(lower);
    const span = clamp(vec3.length(toGoal), Math.abs(a - b) + 1e-4 * a, a + b);

    const turn = quat.multiply(reference[entries[0]].rotation, quat.invert(body.tPose.rotation(`${side}UpperArm`)));
    const hint = quat.rotate(turn, [0, 0, -ELBOW_HINT * a * Math.min(4 * Math.abs(alpha), 1)]);
    const line = vec3.normalize(vec3.sub(wrist, shoulder)), aim = quat.arc(line, axis);
    const outward = quat.rotate(aim, vec3.normalize(vec3.reject(vec3.add(upper, hint), line)));
    const along = (a * a - b * b + span * span) / (2 * span);
    const bent = vec3.add(vec3.scale(axis, along), vec3.scale(outward, Math.sqrt(Math.max(a * a - along * along, 0))));

    const first = quat.multiply(quat.arc(quat.rotate(aim, upper), bent), aim);
    const second = quat.multiply(quat.arc(quat.rotate(first, lower), vec3.sub(vec3.scale(axis, span), bent)), first);
    const swings: readonly Quat[] = [quat.IDENTITY, first, second, quat.IDENTITY];
    entries.forEach((entry, i) => {
      const parent = quat.multiply(swings[i], reference[body.plan.skeleton[entry].parent].rotation);
      const local = quat.normalize(quat.multiply(quat.invert(parent), swings[i + 1], reference[entry].rotation));
      const at = body.rotationAt(entry), sign = quat.dot(local, quat.read(pose, at)) < 0 ? -1 : 1;
      local.forEach((value, c) => pose[at + c] = sign * value);
    });
  }
}
