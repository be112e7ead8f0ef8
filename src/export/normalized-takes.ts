// VRMA and BVH both hold one humanoid a file, on its normalized skeleton, and move it by its hips alone.
import { quote } from "../errors.ts";
import { FITTED_ROTATIONS } from "../kernels/layout.ts";
import * as quat from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import type { SolvedPose } from "../retarget/solved.ts";
import { type NormalizedBone, NormalizedSkeleton } from "../rig/normalized.ts";
import type { Rig } from "../rig/rig.ts";
import { rigNodesOf } from "./rig-nodes.ts";
import { gather, type GatheredTakes, type Take } from "./take.ts";
import type { WriterJob } from "./writer.ts";

export interface NormalizedTakes extends Pick<GatheredTakes, "times"> {
  /** `person` is set where there are several. The bones are in the order of the take's rotations. */
  readonly people: readonly { person: string | undefined; take: Take; bones: readonly NormalizedBone[] }[];
}

/** The normalized pose, with a scene's root folded into its hips. */
function inWorld(pose: SolvedPose, { bones, tPose }: NormalizedSkeleton): SolvedPose {
  const { root, ...scene } = pose.scene ?? {};
  const values = pose.normalized!.slice(pose.at, pose.at + FITTED_ROTATIONS + 4 * pose.bones);
  // Made unit, a bone that never turns has the same key in every frame, which a file need hold only once.
  for (let at = FITTED_ROTATIONS; at < values.length; at += 4) values.set(quat.normalize(quat.read(values, at)), at);
  if (root) {
    // A root turns a rig that rests facing −Z round, and the normalized skeleton already faces +Z.
    const rotation = quat.multiply(root.rotation, tPose.facing), hips = FITTED_ROTATIONS + 4 * bones.indexOf("hips");
    values.set(vec3.add(root.position, quat.rotate(rotation, vec3.read(values))));
    values.set(quat.multiply(rotation, quat.read(values, hips)), hips);
  }
  return { ...pose, values, at: 0, scene };
}

/** The skeleton at rest, with the bone lengths that the take starts with. */
function restOf(rig: Rig, skeleton: NormalizedSkeleton, { description, translations }: Take): NormalizedBone[] {
  const nodes = [...rig.nodes], nodeOf = rigNodesOf(rig, description);
  for (const [entry, { first }] of translations) {
    nodes[nodeOf[entry]] = { ...nodes[nodeOf[entry]], translation: vec3.read(first) };
  }
  return skeleton.rest(nodes);
}

/** Reads all the job's frames, whose poses must have been fitted to the normalized skeleton of this `kind`. */
export async function gatherNormalized(job: WriterJob, kind: "vrma" | "bvh"): Promise<NormalizedTakes> {
  const skeletons = new Map<string, NormalizedSkeleton | undefined>(), format = kind.toUpperCase();
  const { takes, times } = await gather(job, format, (pose, name) => {
    if (!skeletons.has(name)) {
      const rig = job.characters.get(name)?.rig;
      skeletons.set(name, rig && new NormalizedSkeleton(rig, kind));
      if (!rig) {
        job.warn("item-left-out", `The ${format} leaves out ${quote(name)}, which is no humanoid. GLB holds items.`);
      }
    }
    const skeleton = skeletons.get(name);
    return skeleton && inWorld(pose, skeleton);
  });
  const people = takes.map((take) => {
    if ([...take.translations.values()].some((track) => track.varies)) {
      job.warn(
        "bone-lengths-fixed",
        `Bone lengths change over time, which ${format} cannot hold, so the first are kept. GLB holds them.`,
      );
    }
    if (take.presence.length !== 1 || take.presence[0] > 0) {
      job.warn(
        "cannot-hide",
        `${format} cannot hide people, so whoever is out of view waits in, or moves to, their nearest pose.`,
      );
    }
    const bones = restOf(job.characters.get(take.rig)!.rig!, skeletons.get(take.rig)!, take);
    return { person: takes.length > 1 ? take.id : undefined, take, bones };
  });
  return { people, times };
}
