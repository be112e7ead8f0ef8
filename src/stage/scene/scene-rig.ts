// A rig as a scene uses it, worked out once for all who wear it.
import { ALL_GROUPS, BODY_GROUPS } from "../../kernels/blend-layout.ts";
import { FITTED_ROTATIONS } from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type Hands, handsOf } from "../../motion/tracks/hands.ts";
import { BODY_BONES, type HumanBone, SIDES } from "../../pose/humanoid.ts";
import { type Plan, planFor } from "../../rig/plan.ts";
import { type Rig, type RigNode, type WorldTransform, worldTransforms } from "../../rig/rig.ts";
import { TPose } from "../../rig/t-pose.ts";

/** Added to a rig's name for its form without fingers. No rig's own name has a slash. */
const NO_FINGERS = "/body";

export class SceneRig {
  readonly plan: Plan;
  readonly tPose: TPose;
  readonly hands: Hands;
  /** How many groups of bones the blend kernel has to do. */
  readonly groups: number;
  /** Floats in a fitted pose. */
  readonly stride: number;
  /** From the hips bone to midway between the hip joints, in the T-pose and in legs. */
  readonly pelvis: Vec3;
  readonly #entries: ReadonlyMap<HumanBone | null, number>;
  readonly #slots: ReadonlyMap<number, number>;

  /** `source` is the rig whose file it comes from. */
  constructor(readonly rig: Rig, readonly source: Rig = rig) {
    const plan = this.plan = planFor(rig, "gltf", false), tPose = this.tPose = new TPose(rig);
    this.hands = handsOf(tPose, plan);
    this.groups = this.hands.curls.length > 0 ? ALL_GROUPS : BODY_GROUPS;
    this.stride = FITTED_ROTATIONS + 4 * plan.animated.length;
    this.#entries = new Map(plan.skeleton.map(({ humanoid }, entry) => [humanoid, entry]));
    this.#slots = new Map(plan.animated.map((entry, slot) => [entry, slot]));
    const fromHips = (bone: HumanBone): Vec3 =>
      bone === "hips" ? vec3.ZERO : vec3.add(fromHips(tPose.humanoidParent(bone)!), tPose.offset(bone));
    this.pelvis = vec3.scale(SIDES.map((side) => fromHips(`${side}UpperLeg`)).reduce(vec3.add), 0.5 / plan.legLength);
  }

  /** The bone's index in the skeleton, or −1. */
  entryOf(bone: HumanBone): number {
    return this.#entries.get(bone) ?? -1;
  }

  /** Where an entry's rotation is in a fitted pose. */
  rotationAt(entry: number): number {
    return FITTED_ROTATIONS + 4 * this.#slots.get(entry)!;
  }

  /** The skeleton in a fitted pose, in the model's space. With `only`, the other entries are left undefined. */
  posed(pose: Float32Array, translations?: Readonly<Record<number, Vec3>>, only?: readonly number[]): WorldTransform[] {
    const { skeleton } = this.plan, entries = only ?? [...skeleton.keys()], world: WorldTransform[] = [];
    const nodes = entries.map((entry): RigNode => {
      const { name, parent, humanoid, translation, rotation, scale } = skeleton[entry];
      return {
        name,
        parent: entries.indexOf(parent),
        translation: humanoid === "hips" ? vec3.read(pose) : translations?.[entry] ?? translation,
        rotation: humanoid ? quat.read(pose, this.rotationAt(entry)) : rotation,
        scale,
      };
    });
    worldTransforms(nodes).forEach((transform, i) => world[entries[i]] = transform);
    return world;
  }

  /** These bones' entries and all above them, parents first. */
  lineage(bones: readonly HumanBone[]): number[] {
    const entries = new Set<number>();
    for (const bone of bones) {
      for (let entry = this.entryOf(bone); entry >= 0; entry = this.plan.skeleton[entry].parent) entries.add(entry);
    }
    return [...entries].sort((a, b) => a - b);
  }
}

const bodies = new WeakMap<Rig, Map<boolean, SceneRig>>();

export function sceneRigOf(rig: Rig, fingers: boolean): SceneRig {
  const known = bodies.get(rig) ?? new Map<boolean, SceneRig>();
  if (!known.has(fingers)) {
    const kept = Object.entries(rig.bones).filter(([bone]) => (BODY_BONES as readonly string[]).includes(bone));
    const whole = fingers || kept.length === Object.keys(rig.bones).length;
    const worn = whole ? rig : { ...rig, name: rig.name + NO_FINGERS, bones: Object.fromEntries(kept) };
    bodies.set(rig, known.set(fingers, new SceneRig(worn, rig)));
  }
  return known.get(fingers)!;
}
