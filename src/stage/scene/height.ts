// Height correction: a rig with longer or shorter bones. The fitter takes it as another body.
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { BODY_BONES, BONE_PARENTS, type HumanBone, SIDES } from "../../pose/humanoid.ts";
import { Anatomy } from "../../rig/anatomy.ts";
import type { Plan } from "../../rig/plan.ts";
import { type Proportions, proportionsOf } from "../../rig/proportions.ts";
import { describedRig } from "../../rig/skeleton.ts";

/** No bone shrinks to less than this share of its length. */
const MIN_LENGTH_SCALE = 0.05;

export type Translations = Readonly<Record<number, Vec3>>;

/** A rig at one height. */
export interface Stretched {
  readonly height: number;
  readonly proportions: Proportions;
  /** The nodes whose offsets change, by index into the skeleton. At height 0 there are none. */
  readonly translations?: Translations;
}

export class HeightCorrection {
  readonly #plan: Plan;
  readonly #growth: Float32Array;
  /** Per entry of the skeleton: the bone whose length its offset is part of. */
  readonly #partOf: readonly (HumanBone | undefined)[];
  readonly #legGrowth: number;
  #last: Stretched;

  /** `growth` is a clip's `proportions`. */
  constructor(plan: Plan, growth: Float32Array) {
    const { tPose, skeleton, proportions } = this.#plan = plan;
    this.#growth = growth;
    const anatomy = new Anatomy(describedRig(plan));
    this.#partOf = skeleton.map(({ humanoid, parent }) => humanoid === "hips" ? undefined : anatomy.boneOf(parent));
    const grown = (bone: HumanBone): number => vec3.length(tPose.offset(bone)) * this.#growthOf(BONE_PARENTS[bone]!);
    this.#legGrowth = SIDES.reduce((sum, side) => sum + grown(`${side}LowerLeg`) + grown(`${side}Foot`), 0) /
      (2 * tPose.legLength);
    this.#last = { height: 0, proportions };
  }

  /** How many times as long the legs are, and so the stride. */
  legs(height: number): number {
    return Math.max(1 + height * this.#legGrowth, MIN_LENGTH_SCALE);
  }

  /** The same for one bone. */
  bone(bone: HumanBone, height: number): number {
    return Math.max(1 + height * this.#growthOf(bone), MIN_LENGTH_SCALE);
  }

  /** The same object for as long as the height stays, so that encoders can cache by it. */
  at(height: number): Stretched {
    if (height === this.#last.height) return this.#last;
    const { tPose, skeleton, proportions } = this.#plan, translations: Record<number, Vec3> = {};
    if (height === 0) return this.#last = { height, proportions };
    this.#partOf.forEach((bone, entry) => {
      if (bone && this.#growthOf(bone) !== 0) {
        translations[entry] = vec3.scale(skeleton[entry].translation, this.bone(bone, height));
      }
    });
    return this.#last = { height, proportions: proportionsOf(tPose, (bone) => this.bone(bone, height)), translations };
  }

  /** Fingers grow with their hand, and an implied bone with the one that it is part of. */
  #growthOf(bone: HumanBone): number {
    const index = (BODY_BONES as readonly HumanBone[]).indexOf(this.#plan.tPose.anatomy.owner(bone));
    return index < 0 ? this.#growthOf(BONE_PARENTS[bone]!) : this.#growth[index];
  }
}
