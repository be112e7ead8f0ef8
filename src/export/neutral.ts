// VRMA and BVH both want a skeleton that rests in the T-pose, facing +Z, and moves by its hips alone. This is the
// inverse of the fit: a rig's poses on such a skeleton, with the rig's own proportions.
import { quote } from "../errors.ts";
import { FITTED_ROTATIONS } from "../kernels/layout.ts";
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { SolvedPose } from "../retarget/solved.ts";
import { BONE_PARENTS, type HumanBone, SIDES } from "../pose/humanoid.ts";
import { type Rig, worldTransforms } from "../rig/rig.ts";
import { describeRig } from "../rig/skeleton.ts";
import { TPose } from "../rig/t-pose.ts";
import { rigNodesOf } from "./rig-nodes.ts";
import { type Stance, stanceOf } from "./stance.ts";
import { gather, type GatheredTakes, type Take } from "./take.ts";
import type { WriterJob } from "./writer.ts";

/** `rig` keeps the rig's own order of bones. `vrm` follows VRM's, where collarbones never hang from the neck. */
export type Hierarchy = "rig" | "vrm";

/** A humanoid bone in the T-pose. A list of them is in the order of a pose's rotations. */
export interface NeutralBone {
  readonly bone: HumanBone;
  /** The rig's name for it. */
  readonly name: string;
  /** Another entry of the list, or −1 for the hips. */
  readonly parent: number;
  /** From the parent; for the hips, from the floor. */
  readonly offset: Vec3;
  /** To the first node below it in the rig, if there is one. */
  readonly tip: Vec3 | undefined;
}

class NeutralRig {
  readonly #rig: Rig;
  readonly #pose: TPose;
  readonly #stance: Stance;
  readonly #bones: readonly HumanBone[];
  readonly #carriers: readonly number[];
  readonly #parents: readonly number[];
  /** A bone's turn against its carrier is before · local · after. */
  readonly #before: readonly Quat[];
  readonly #after: readonly Quat[];
  readonly #values: Float32Array;

  constructor(rig: Rig, hierarchy: Hierarchy) {
    const pose = this.#pose = new TPose(rig), { skeleton, animated } = describeRig(rig, "gltf");
    const bones = this.#bones = animated.map((entry) => skeleton[entry].humanoid!);
    const vrmParent = (bone: HumanBone): HumanBone | undefined => {
      const parent = BONE_PARENTS[bone];
      return parent && !pose.has(parent) ? vrmParent(parent) : parent;
    };
    const stance = this.#stance = stanceOf(rig, pose);
    this.#rig = rig;
    this.#carriers = bones.map((bone) => bones.indexOf(pose.humanoidParent(bone)!));
    this.#parents = hierarchy === "rig" ? this.#carriers : bones.map((bone) => bones.indexOf(vrmParent(bone)!));
    this.#before = bones.map((bone) => stance.parentRotation(bone));
    this.#after = bones.map((bone) => quat.invert(stance.rotation(bone)));
    this.#values = new Float32Array(FITTED_ROTATIONS + 4 * bones.length);
  }

  /** The pose on the neutral skeleton, with its root folded into the hips. The next call overwrites it. */
  convert(pose: SolvedPose): SolvedPose {
    const { root, ...scene } = pose.scene ?? {}, values = this.#values;
    // A root already turns a rig that rests facing −Z round.
    const toWorld = root?.rotation ?? quat.invert(this.#pose.facing), world: Quat[] = [];
    const locals = this.#carriers.map((carrier, i) => {
      const local = quat.multiply(
        this.#before[i],
        quat.read(pose.values, pose.at + FITTED_ROTATIONS + 4 * i),
        this.#after[i],
      );
      return carrier < 0 ? quat.multiply(toWorld, this.#pose.facing, local) : local;
    });
    const worldOf = (i: number): Quat =>
      i < 0 ? quat.IDENTITY : world[i] ??= quat.multiply(worldOf(this.#carriers[i]), locals[i]);
    this.#parents.forEach((parent, i) => {
      const local = parent === this.#carriers[i] ? locals[i] : quat.multiply(quat.invert(worldOf(parent)), worldOf(i));
      values.set(quat.normalize(local), FITTED_ROTATIONS + 4 * i);
    });

    let hips = vec3.read(pose.values, pose.at);
    const above = this.#pose.rest[this.#rig.nodes[this.#rig.bones.hips!].parent];
    if (above) {
      const scaled = vec3.read(hips.map((value, axis) => value * above.scale[axis]));
      hips = vec3.add(above.position, quat.rotate(above.rotation, scaled));
    }
    values.set(vec3.add(root?.position ?? vec3.ZERO, quat.rotate(toWorld, hips)));
    return { ...pose, values, at: 0, scene };
  }

  /** The skeleton, standing on the floor, with the bone offsets that the take starts with. */
  skeleton({ description, translations }: Take): NeutralBone[] {
    const rig = this.#rig, stance = this.#stance, nodes = [...rig.nodes], nodeOf = rigNodesOf(rig, description);
    for (const [entry, { first }] of translations) {
      nodes[nodeOf[entry]] = { ...nodes[nodeOf[entry]], translation: vec3.read(first) };
    }
    const rest = worldTransforms(nodes), places: Vec3[] = [];
    const reach = (bone: HumanBone, to: number): Vec3 => {
      const from = rest[rig.bones[bone]!], turn = quat.multiply(stance.rotation(bone), quat.invert(from.rotation));
      return quat.rotate(turn, vec3.sub(rest[to].position, from.position));
    };
    this.#carriers.forEach((carrier, i) => {
      const node = rig.bones[this.#bones[i]]!;
      places[i] = carrier < 0 ? vec3.ZERO : vec3.add(places[carrier], reach(this.#bones[carrier], node));
    });
    const drop = SIDES.reduce((sum, side) => sum - places[this.#bones.indexOf(`${side}Foot`)][1] / 2, 0);
    return this.#bones.map((bone, i) => {
      const parent = this.#parents[i], node = rig.bones[bone]!, child = nodes.findIndex((of) => of.parent === node);
      const offset: Vec3 = parent < 0 ? [0, stance.ankleHeight + drop, 0] : vec3.sub(places[i], places[parent]);
      return { bone, name: nodes[node].name, parent, offset, tip: child < 0 ? undefined : reach(bone, child) };
    });
  }
}

export interface NeutralPerformance extends Pick<GatheredTakes, "times"> {
  /** `person` is set where there are several. */
  readonly people: readonly { person: string | undefined; take: Take; bones: readonly NeutralBone[] }[];
}

/** Reads all the job's frames for a format that holds one humanoid a file. */
export async function gatherNeutral(job: WriterJob, format: string, hierarchy: Hierarchy): Promise<NeutralPerformance> {
  const rigs = new Map<string, NeutralRig | undefined>();
  const { takes, times } = await gather(job, format, (pose, name) => {
    if (!rigs.has(name)) {
      const rig = job.characters.get(name)?.rig;
      rigs.set(name, rig && new NeutralRig(rig, hierarchy));
      if (!rig) job.warn(`The ${format} leaves out ${quote(name)}, which is no humanoid. GLB holds items.`);
    }
    return rigs.get(name)?.convert(pose);
  });
  const people = takes.map((take) => {
    if ([...take.translations.values()].some((track) => track.varies)) {
      job.warn(`Bone lengths change over time, which ${format} cannot hold, so the first are kept. GLB holds them.`);
    }
    if (take.presence.length !== 1 || take.presence[0] > 0) {
      job.warn(`${format} cannot hide people, so whoever is out of view waits in, or moves to, their nearest pose.`);
    }
    return { person: takes.length > 1 ? take.id : undefined, take, bones: rigs.get(take.rig)!.skeleton(take) };
  });
  return { people, times };
}
