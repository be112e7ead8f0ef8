// A rig's normalized skeleton, as three-vrm calls it: the humanoid bones alone, with the rig's own proportions, resting
// in a T-pose that faces +Z with no rotations. VRMA, BVH and VMC's normalized mode describe motion on it.
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import { DEGREE } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { type HumanBone, SIDES } from "../pose/humanoid.ts";
import type { TargetSkeleton } from "./binding.ts";
import type { Stretch } from "./proportions.ts";
import type { Rig } from "./rig.ts";
import { animatedBones } from "./skeleton.ts";
import { TPose } from "./t-pose.ts";

/** The format that it is for. They differ in which rest pose they count from, and in VRMA's fixed hierarchy. */
export type Normalization = "vrma" | "bvh" | "vmc";

/** A bone of the skeleton at rest. */
export interface NormalizedBone {
  readonly bone: HumanBone;
  /** The rig's name for it. */
  readonly name: string;
  /** An index into the skeleton's bones, or −1 for the hips. */
  readonly parent: number;
  /** From the parent; for the hips, from the floor. */
  readonly offset: Vec3;
  /** To the first node below it in the rig, if there is one. */
  readonly tip: Vec3 | undefined;
}

/** A rig with a bone further than this from the strict T-pose was modelled in another. A VRM claims not to be. */
const NEARLY = 12 * DEGREE;
const NEARLY_FOR_VRM = 30 * DEGREE;

export class NormalizedSkeleton implements TargetSkeleton {
  /** Those that have a node. The implied bones come after them in `rest`, and never turn. */
  readonly bones: readonly HumanBone[];
  readonly tPose: TPose;
  readonly #rig: Rig;
  readonly #kind: Normalization;
  /**
   * Whether it rests as the rig does, slight bends and all, rather than in the strict T-pose. Apps add rotations to a
   * model's rest, so only then does an animation play on that model exactly as it was solved.
   */
  readonly #keepsRest: boolean;
  readonly #ankleHeight: number;

  constructor(rig: Rig, kind: Normalization) {
    const pose = this.tPose = new TPose(rig), isVrm = rig.format === "vrm0" || rig.format === "vrm1";
    this.bones = animatedBones(rig);
    this.#rig = rig;
    this.#kind = kind;
    const ankleHeight = SIDES.reduce((sum, side) => sum + pose.restOf(`${side}Foot`).position[1] / 2, 0);
    const stands = Math.abs(ankleHeight - pose.ankleHeight) < 0.02 * pose.legLength;
    const isNear = (bone: HumanBone): boolean =>
      quat.angle(this.#asModelled(bone), pose.rotation(bone)) < (isVrm ? NEARLY_FOR_VRM : NEARLY);
    // A VRM's rest pose is its T-pose by definition, and VMC's receivers count from it.
    this.#keepsRest = kind === "vmc" ? isVrm : stands && this.bones.every(isNear);
    this.#ankleHeight = this.#keepsRest ? ankleHeight : pose.ankleHeight;
  }

  /** In VRMA, collarbones never hang from the neck. */
  parent(bone: HumanBone): HumanBone | undefined {
    return this.#kind === "vrma" ? this.tPose.anatomy.standardParent(bone) : this.tPose.humanoidParent(bone);
  }

  rotation(bone: HumanBone, neutral: Quat): Quat {
    const parent = this.parent(bone);
    return quat.multiply(parent ? quat.invert(this.#toTPose(parent)) : quat.IDENTITY, neutral, this.#toTPose(bone));
  }

  /** The inverse of `rotation`. */
  neutral(bone: HumanBone, local: Quat): Quat {
    const parent = this.parent(bone);
    return quat.multiply(parent ? this.#toTPose(parent) : quat.IDENTITY, local, quat.invert(this.#toTPose(bone)));
  }

  hips(neutral: Vec3): Vec3 {
    return neutral;
  }

  /** Standing on the floor. */
  rest(stretch: Stretch = () => 1): NormalizedBone[] {
    const { tPose } = this, { nodes, bones: nodeOf } = this.#rig, bones = [...this.bones, ...tPose.anatomy.implied];
    const span = (bone: HumanBone, to: Vec3): Vec3 => {
      const from = tPose.restOf(bone), rotation = quat.multiply(this.#resting(bone), quat.invert(from.rotation));
      return quat.rotate(rotation, vec3.sub(to, from.position));
    };
    const fromHips = (bone: HumanBone): Vec3 => {
      const above = tPose.humanoidParent(bone);
      if (!above) return vec3.ZERO;
      return vec3.add(fromHips(above), vec3.scale(span(above, tPose.restOf(bone).position), stretch(above)));
    };
    const hipsHeight = SIDES.reduce((sum, side) => sum - fromHips(`${side}Foot`)[1] / 2, this.#ankleHeight);
    return bones.map((bone): NormalizedBone => {
      const parent = this.parent(bone), child = nodes.findIndex((node) => node.parent === nodeOf[bone]);
      return {
        bone,
        name: tPose.has(bone) ? nodes[nodeOf[bone]!].name : bone,
        parent: parent ? bones.indexOf(parent) : -1,
        offset: parent ? vec3.sub(fromHips(bone), fromHips(parent)) : [0, hipsHeight, 0],
        tip: child < 0 ? undefined : span(bone, tPose.rest[child].position),
      };
    });
  }

  /** The rotation of a bone's node as the file has it, with the rig facing +Z. */
  #asModelled(bone: HumanBone): Quat {
    return quat.multiply(quat.invert(this.tPose.facing), this.tPose.restOf(bone).rotation);
  }

  #resting(bone: HumanBone): Quat {
    return this.#keepsRest ? this.#asModelled(bone) : this.tPose.rotation(bone);
  }

  /** Takes a bone from this skeleton's rest to the strict T-pose. */
  #toTPose(bone: HumanBone): Quat {
    return quat.multiply(this.tPose.rotation(bone), quat.invert(this.#resting(bone)));
  }
}
