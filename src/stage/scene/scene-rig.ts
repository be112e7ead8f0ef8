// A rig as a scene uses it, worked out once for all the characters who have it.
import { ALL_GROUPS, BODY_GROUPS } from "../../kernels/blend-layout.ts";
import { FITTED_ROTATIONS } from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { BODY_BONES, type HumanBone } from "../../pose/humanoid.ts";
import { Anatomy } from "../../rig/anatomy.ts";
import { type Plan, planFor } from "../../rig/plan.ts";
import { type Rig, type RigNode, type WorldTransform, worldTransforms } from "../../rig/rig.ts";
import type { PlayerSpec } from "./schema.ts";

/** Added to a rig's name for its form without fingers. No rig's own name has a slash. */
const NO_FINGERS = "/body";

export class SceneRig {
  readonly plan: Plan;
  /** How many groups of bones the blend kernel has to do. */
  readonly groups: number;
  readonly #entries: ReadonlyMap<HumanBone | null, number>;
  readonly #slots: ReadonlyMap<number, number>;

  /** `source` is the rig whose file it comes from. */
  constructor(readonly rig: Rig, readonly source: Rig = rig) {
    const plan = this.plan = planFor(rig, "gltf");
    this.groups = plan.fingers.length > 0 ? ALL_GROUPS : BODY_GROUPS;
    this.#entries = new Map(plan.skeleton.map(({ humanoid }, entry) => [humanoid, entry]));
    this.#slots = new Map(plan.animated.map((entry, slot) => [entry, slot]));
  }

  /** The bone's index in the skeleton, or −1. */
  entryOf(bone: HumanBone): number {
    return this.#entries.get(bone) ?? -1;
  }

  /** The skeleton in a fitted pose, in the model's space. Only the `entries` of a lineage are given. */
  posed(
    pose: Float32Array,
    translations: Readonly<Record<number, Vec3>> | undefined,
    entries: readonly number[],
  ): WorldTransform[] {
    const { skeleton } = this.plan, world: WorldTransform[] = [];
    const nodes = entries.map((entry): RigNode => {
      const { name, parent, humanoid, translation, rotation, scale } = skeleton[entry];
      return {
        name,
        parent: entries.indexOf(parent),
        translation: humanoid === "hips" ? vec3.read(pose) : translations?.[entry] ?? translation,
        rotation: this.#slots.has(entry) ? quat.read(pose, FITTED_ROTATIONS + 4 * this.#slots.get(entry)!) : rotation,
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

/** A finger that is loose becomes a follower, so that it stays on its hand. */
function withoutFingers(rig: Rig): Rig {
  const isBody = ([bone]: [string, number]): boolean => (BODY_BONES as readonly string[]).includes(bone);
  const all = Object.entries(rig.bones), anatomy = new Anatomy(rig);
  if (all.every(isBody)) return rig;
  const loose = all.filter((entry) => !isBody(entry) && anatomy.isLoose(entry[1]));
  const followers = [...rig.followers ?? [], ...loose.map(([bone, node]) => ({ node, bone: bone as HumanBone }))];
  return { ...rig, name: rig.name + NO_FINGERS, bones: Object.fromEntries(all.filter(isBody)), followers };
}

const sceneRigs = new WeakMap<Rig, Map<boolean, SceneRig>>();

/** The rig as that player wears it. */
export function sceneRigOf(rig: Rig, player: PlayerSpec): SceneRig {
  const fingers = !("fingers" in player) || player.fingers;
  const known = sceneRigs.get(rig) ?? new Map<boolean, SceneRig>();
  if (!known.has(fingers)) {
    const used = fingers ? rig : withoutFingers(rig);
    sceneRigs.set(rig, known.set(fingers, new SceneRig(used, rig)));
  }
  return known.get(fingers)!;
}
