// VRMA and BVH both hold one humanoid a file, on its normalized skeleton, and move it by its hips alone.
import { quote } from "../errors.ts";
import { FITTED_ROTATIONS } from "../kernels/layout.ts";
import * as quat from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import type { SolvedPose } from "../retarget/solved.ts";
import { type NormalizedBone, NormalizedSkeleton } from "../rig/normalized.ts";
import type { Stretch } from "../rig/proportions.ts";
import { gather, type GatheredTakes, type Take } from "./take.ts";
import type { WriterJob } from "./writer.ts";

interface NormalizedTakes extends Pick<GatheredTakes, "times"> {
  /** `person` is set where there are several. The bones are in the order of the take's rotations. */
  readonly people: readonly { person: string | undefined; take: Take; bones: readonly NormalizedBone[] }[];
}

/** The normalized pose, with a scene's root folded into its hips. */
function inWorld(pose: SolvedPose, { bones, tPose }: NormalizedSkeleton): SolvedPose {
  const { root, values: named } = pose.scene ?? {}, count = bones.length + tPose.anatomy.implied.length;
  const values = new Float32Array(FITTED_ROTATIONS + 4 * count);
  values.set(pose.normalized!.subarray(pose.at, pose.at + FITTED_ROTATIONS + 4 * bones.length));
  // Once normalized, a bone that never turns has the same key in every frame, which a file need hold only once.
  // The implied bones' zeros become the identity.
  for (let at = FITTED_ROTATIONS; at < values.length; at += 4) values.set(quat.normalize(quat.read(values, at)), at);
  if (root) {
    // A root turns a rig that rests facing −Z round, and the normalized skeleton already faces +Z.
    const rotation = quat.multiply(root.rotation, tPose.facing), hips = FITTED_ROTATIONS + 4 * bones.indexOf("hips");
    values.set(vec3.add(root.position, quat.rotate(rotation, vec3.read(values))));
    values.set(quat.multiply(rotation, quat.read(values, hips)), hips);
  }
  return { ...pose, values, at: 0, bones: count, scene: { values: named } };
}

const UNSTRETCHED: Stretch = () => 1;

/** Reads all the job's frames, whose poses must have been fitted to the normalized skeleton of this `kind`. */
export async function gatherNormalized(job: WriterJob, kind: "vrma" | "bvh"): Promise<NormalizedTakes> {
  const skeletons = new Map<string, NormalizedSkeleton | undefined>(), format = kind.toUpperCase();
  /** By person and rig: the bone lengths that they start with. */
  const stretches = new Map<string, Stretch>();
  const { takes, times } = await gather(job, format, (pose, name) => {
    if (!skeletons.has(name)) {
      const rig = job.characters.get(name)?.rig;
      skeletons.set(name, rig && new NormalizedSkeleton(rig, kind));
      if (!rig) {
        job.warn("item-left-out", `The ${format} leaves out ${quote(name)}, which is no humanoid. GLB holds items.`);
      }
    }
    const skeleton = skeletons.get(name);
    if (!skeleton) return undefined;
    const key = JSON.stringify([pose.id, name]),
      { stretch = UNSTRETCHED } = pose,
      first = stretches.get(key) ?? stretch;
    stretches.set(key, first);
    if (stretch !== first && skeleton.bones.some((bone) => stretch(bone) !== first(bone))) {
      job.warn(
        "bone-lengths-fixed",
        `Bone lengths change over time, which ${format} cannot hold, so the first are kept. GLB holds them.`,
      );
    }
    return inWorld(pose, skeleton);
  });
  const people = takes.map((take) => {
    if (!take.isAlwaysPresent) {
      job.warn(
        "cannot-hide",
        `${format} cannot hide people, so whoever is out of view waits in, or moves to, their nearest pose.`,
      );
    }
    const bones = skeletons.get(take.rig)!.rest(stretches.get(JSON.stringify([take.id, take.rig])));
    return { person: takes.length > 1 ? take.id : undefined, take, bones };
  });
  return { people, times };
}
