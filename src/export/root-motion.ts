// Root motion in a model. The poses' `root` becomes the motion of a bone like any other, before any writer sees it.
import { FITTED_ROTATIONS } from "../kernels/layout.ts";
import * as quat from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import type { PoseHeader, PoseSummary } from "../retarget/document.ts";
import type { SolvedFrame, SolvedPose } from "../retarget/solved.ts";
import { IDENTITY_TRANSFORM, worldTransforms } from "../rig/rig.ts";
import { descriptionOf, type RigDescription } from "../rig/skeleton.ts";
import { rigModelOf } from "./gltf/rig-model.ts";
import { withRootBone } from "./gltf/root-bone.ts";
import type { Batches, Character, WriterJob } from "./writer.ts";

interface RootedRig {
  readonly description: RigDescription;
  readonly character: Character;
  /** The pose, with its `root` as the root bone's rotation and translation. */
  onBone(pose: SolvedPose): SolvedPose;
}

function rootedRig(given: RigDescription, character: Character | undefined, hasMesh: boolean): RootedRig {
  const { model, skeleton, entry, addedAt } = withRootBone(rigModelOf(given, character, hasMesh), given);
  const moved = (entry: number): number => entry + Number(entry >= addedAt);
  const renumbered = <T>(byEntry: Readonly<Record<number, T>> = {}): Record<number, T> =>
    Object.fromEntries(Object.entries(byEntry).map(([entry, value]) => [moved(+entry), value]));
  const animated = [...new Set([...given.animated.map(moved), entry])], slot = animated.indexOf(entry);
  const followers = given.followers?.map((follower) => ({ ...follower, entry: moved(follower.entry) }));
  const world = worldTransforms(skeleton),
    rest = world[entry],
    parent = world[skeleton[entry].parent] ?? IDENTITY_TRANSFORM;
  const intoParent = quat.invert(parent.rotation);

  const onBone = (pose: SolvedPose): SolvedPose => {
    const { root = IDENTITY_TRANSFORM, translations, scales, ...scene } = pose.scene ?? {};
    const values = new Float32Array(FITTED_ROTATIONS + 4 * animated.length);
    values.set(pose.values.subarray(pose.at, pose.at + FITTED_ROTATIONS + 4 * pose.bones));
    values.set(quat.multiply(intoParent, root.rotation, rest.rotation), FITTED_ROTATIONS + 4 * slot);
    const position = vec3.add(root.position, quat.rotate(root.rotation, rest.position));
    const translation = vec3.scale(quat.rotate(intoParent, vec3.sub(position, parent.position)), 1 / parent.scale[0]);
    const offsets = { translations: { ...renumbered(translations), [entry]: translation }, scales: renumbered(scales) };
    return { ...pose, values, at: 0, bones: animated.length, scene: { ...scene, ...offsets } };
  };
  return { description: { ...given, skeleton, animated, followers }, character: { ...character, model }, onBone };
}

/** A job with root motion, as one for models that have a root bone. Any other job stays as it is. */
export function onRootBone(job: WriterJob): WriterJob {
  const { rootMotion, rigs: others, ...given } = job.source.header;
  if (!rootMotion) return job;
  const rigs = new Map(
    Object.entries({ ...others, [given.rig]: descriptionOf(given) })
      .map(([name, description]) => [name, rootedRig(description, job.characters.get(name), job.hasMesh)]),
  );
  const described = Object.keys(others ?? {}).map((name) => [name, rigs.get(name)!.description]);
  const header: PoseHeader = { ...given, ...rigs.get(given.rig)!.description, rigs: Object.fromEntries(described) };
  const onBone = (pose: SolvedPose): SolvedPose => rigs.get(pose.rig ?? given.rig)!.onBone(pose);
  async function* onBones(batches: Batches): AsyncGenerator<SolvedFrame[]> {
    for await (const frames of batches) yield frames.map((frame) => ({ ...frame, poses: frame.poses.map(onBone) }));
  }
  return {
    ...job,
    source: {
      header,
      get summary(): PoseSummary {
        return job.source.summary;
      },
    },
    characters: new Map([...rigs].map(([name, { character }]) => [name, character])),
    // `rootedRig` has left the meshes out already, if that was asked for.
    hasMesh: true,
    batches: onBones(job.batches),
    more: job.more.map((clip) => ({ ...clip, batches: onBones(clip.batches) })),
  };
}
