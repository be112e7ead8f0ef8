// Poses that a test has written by hand, in the form that the fitter gives to writers.
import * as quat from "../../../src/math/quat.ts";
import { NormalizedSkeleton } from "../../../src/rig/normalized.ts";
import { worldTransforms } from "../../../src/rig/rig.ts";
import { describeRig } from "../../../src/rig/skeleton.ts";

const skeletons = new WeakMap();

function normalizedOf(rig, kind, hips, rotations) {
  if (!skeletons.has(rig)) skeletons.set(rig, {});
  const skeleton = skeletons.get(rig)[kind] ??= new NormalizedSkeleton(rig, kind), { bones, tPose } = skeleton;
  const nodes = rig.nodes.map((node) => ({ ...node }));
  nodes[rig.bones.hips].translation = hips;
  bones.forEach((bone, slot) => nodes[rig.bones[bone]].rotation = quat.read(rotations, 4 * slot));
  const world = worldTransforms(nodes), toNeutral = quat.invert(tPose.facing);
  const neutral = (bone) =>
    bone ? quat.multiply(toNeutral, world[rig.bones[bone]].rotation, quat.invert(tPose.rotation(bone))) : quat.IDENTITY;
  const locals = bones.flatMap((bone) =>
    skeleton.rotation(bone, quat.multiply(quat.invert(neutral(skeleton.parent(bone))), neutral(bone)))
  );
  return Float32Array.of(...quat.rotate(toNeutral, world[rig.bones.hips].position), 0, ...locals);
}

/** A bone is as much longer as the offset of a node below it. */
function stretchOf(rig, translations) {
  const { skeleton } = describeRig(rig, "gltf");
  return (bone) => {
    const entry = Object.keys(translations).find((entry) => skeleton[skeleton[entry].parent]?.humanoid === bone);
    return entry ? Math.hypot(...translations[entry]) / Math.hypot(...skeleton[entry].translation) : 1;
  };
}

/** `pose` is as a pose document has it. With a `rig`, it is on that rig's normalized skeleton of this `kind` too. */
export function solvedPose({ id, rig: name, hips, rotations, ...scene }, rig, kind) {
  const values = Float32Array.of(...hips, 0, ...rotations),
    normalized = rig && kind && normalizedOf(rig, kind, hips, rotations);
  const stretch = rig && scene.translations && stretchOf(rig, scene.translations);
  return { id, rig: name, values, normalized, at: 0, bones: rotations.length / 4, scene, stretch };
}
