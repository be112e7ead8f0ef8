// From the motion of a rig's own nodes to the neutral humanoid's. It goes through world transforms, so whatever moves
// above or between the humanoid bones is folded into them.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { BONE_PARENTS, HUMAN_BONES, type HumanBone, SIDES } from "../../pose/humanoid.ts";
import { type Rig, type WorldTransform, worldTransforms } from "../../rig/rig.ts";
import { TPose } from "../../rig/t-pose.ts";
import type { Motion } from "./build.ts";
import { type Channel, lastTime, poseNodes, timesOf } from "./channel.ts";
import { type ClipPose, localRotations, STANDING_ROOT } from "./clip.ts";

/** How a file's space lies against neutral space. */
export interface Placement {
  readonly toNeutral: Quat;
  /** The point between the ankles of a character who stands at the clip's origin: neutral axes, the file's units. */
  readonly origin: Vec3;
}

/** A bone that the source lacks is held straight while this one is keyed, or a lower track would bend it. */
const STAND_INS = new Map<HumanBone, HumanBone>([
  ["chest", "spine"],
  ["upperChest", "chest"],
  ["neck", "head"],
  ...SIDES.flatMap((side): [HumanBone, HumanBone][] => [
    [`${side}Shoulder`, `${side}UpperArm`],
    [`${side}Toes`, `${side}Foot`],
  ]),
]);

/** The long bones, each with the bone at its far end. */
const LIMBS = SIDES.flatMap((side): [HumanBone, HumanBone][] => [
  [`${side}UpperArm`, `${side}LowerArm`],
  [`${side}LowerArm`, `${side}Hand`],
  [`${side}UpperLeg`, `${side}LowerLeg`],
  [`${side}LowerLeg`, `${side}Foot`],
]);

/** Nodes and channels in a skeleton of ordinary size. */
const USUAL_WORK = 300;

/** A rig as the source of clips. */
export class ClipSource {
  readonly rest: TPose;
  readonly #rig: Rig;
  readonly #bones: readonly HumanBone[];
  readonly #undoRest: ReadonlyMap<HumanBone, Quat>;
  readonly #limbLines: readonly Vec3[];
  /** Each bone's node and all above it. */
  readonly #lineages: ReadonlyMap<HumanBone, ReadonlySet<number>>;

  constructor(rig: Rig) {
    this.#rig = rig;
    const rest = this.rest = new TPose(rig);
    this.#bones = HUMAN_BONES.filter((bone) => rest.has(bone));
    this.#undoRest = new Map(this.#bones.map((bone) => [bone, quat.invert(rest.rotation(bone))]));
    this.#limbLines = LIMBS.map(([, end]) => rest.offset(end));
    this.#lineages = new Map(this.#bones.map((bone) => {
      const lineage = new Set<number>();
      for (let node = rig.bones[bone]!; node >= 0; node = rig.nodes[node].parent) lineage.add(node);
      return [bone, lineage];
    }));
  }

  /** Midway between the hip joints, and the lower ankle's height, along neutral axes. */
  footing(world: readonly WorldTransform[], toNeutral: Quat): { root: Vec3; ankle: number } {
    const at = (bone: HumanBone): Vec3 => quat.rotate(toNeutral, world[this.#rig.bones[bone]!].position);
    const root = vec3.lerp(at("leftUpperLeg"), at("rightUpperLeg"), 0.5);
    return { root, ankle: Math.min(at("leftFoot")[1], at("rightFoot")[1]) };
  }

  /** For files whose motion happens where the rig rests, as glTF's does. */
  restPlacement(): Placement {
    const toNeutral = quat.invert(this.rest.facing), { root, ankle } = this.footing(this.rest.rest, toNeutral);
    return { toNeutral, origin: [root[0], ankle, root[2]] };
  }

  /** Channels that move no humanoid bone are left out. */
  motion(name: string, all: readonly Channel[], placement: Placement): Motion {
    const lineages = [...this.#lineages.values()], { nodes } = this.#rig;
    const channels = all.filter(({ node }) => lineages.some((lineage) => lineage.has(node)));
    const keyed = this.#keyedBones(channels), aboveRoot = this.#lineages.get("hips")!;
    const keysRoot = channels.some(({ node, path }) =>
      aboveRoot.has(node) && (path === "translation" || node !== this.#rig.bones.hips)
    );
    const at = (time: number): ClipPose => {
      const world = worldTransforms(poseNodes(nodes, channels, time));
      const local = localRotations(this.#neutralRotations(world, placement.toNeutral));
      const rotations: Partial<Record<HumanBone, Quat>> = {};
      for (const bone of keyed) rotations[bone] = local[bone] ?? quat.IDENTITY;
      if (!keysRoot) return { rotations };
      const root = vec3.sub(this.footing(world, placement.toNeutral).root, placement.origin);
      return { root: vec3.sub(vec3.scale(root, 1 / this.rest.legLength), STANDING_ROOT), rotations };
    };
    const cost = Math.max(1, (nodes.length + channels.length) / USUAL_WORK);
    const linear = channels.every(({ interpolation }) => interpolation === "LINEAR");
    return { name, duration: lastTime(all), times: timesOf(channels), linear, cost, at };
  }

  /** A bone is keyed if any node turns on the way to it from its humanoid parent. */
  #keyedBones(channels: readonly Channel[]): Set<HumanBone> {
    const turning = channels.filter(({ path }) => path === "rotation");
    const keyed = new Set(this.#bones.filter((bone) => {
      let parent = BONE_PARENTS[bone];
      while (parent && !this.rest.has(parent)) parent = BONE_PARENTS[parent];
      const own = this.#lineages.get(bone)!, above = parent ? this.#lineages.get(parent)! : new Set();
      return turning.some(({ node }) => own.has(node) !== above.has(node));
    }));
    for (const [bone, standIn] of STAND_INS) if (!this.rest.has(bone) && keyed.has(standIn)) keyed.add(bone);
    return keyed;
  }

  #neutralRotations(world: readonly WorldTransform[], toNeutral: Quat): ClipPose["rotations"] {
    const of = (bone: HumanBone): WorldTransform => world[this.#rig.bones[bone]!];
    const rotations: Partial<Record<HumanBone, Quat>> = {};
    for (const [bone, undo] of this.#undoRest) rotations[bone] = quat.multiply(toNeutral, of(bone).rotation, undo);
    // A moved joint or a bent twist node swings a limb without turning its bone, so each is aimed at its far joint.
    LIMBS.forEach(([bone, end], i) => {
      const line = quat.rotate(toNeutral, vec3.sub(of(end).position, of(bone).position));
      rotations[bone] = quat.multiply(
        quat.fromTo(quat.rotate(rotations[bone]!, this.#limbLines[i]), line),
        rotations[bone]!,
      );
    });
    return rotations;
  }
}
