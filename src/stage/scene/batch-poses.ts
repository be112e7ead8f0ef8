// A batch's instances, and the items that they hold, as the poses of a frame.
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { PoseHeader } from "../../retarget/document.ts";
import type { SolvedPose } from "../../retarget/solved.ts";
import type { Normalization } from "../../rig/normalized.ts";
import { type CharacterBatch, ROOT_STRIDE } from "./character-batch.ts";
import { poseInSpace } from "./space.ts";

/** For the instances from `first` up to `end`, at the time for which the batch was prepared. */
export function posesOf(
  batch: CharacterBatch,
  [first, end]: readonly [first: number, end: number],
  header: Pick<PoseHeader, "rig" | "space">,
  normalization: Normalization | undefined,
): SolvedPose[] {
  const { sceneRig, instances, items, cutout } = batch.character, { stride, plan } = batch.fitter;
  const fitted = batch.fitter.allocate(end - first, normalization), count = batch.pose(fitted, first, end);
  const { values } = fitted,
    normalized = fitted.normalized?.values,
    { roots, hasValues } = batch,
    poses: SolvedPose[] = [];
  const rig = sceneRig.rig.name === header.rig ? undefined : sceneRig.rig.name;
  const turnRound = quat.invert(plan.tPose.facing), { space } = header;

  for (let row = 0, at = 0; row < count; row++, at += stride) {
    const index = batch.present[row], { id } = instances[index], stretched = batch.stretchedOf(index);
    const { height } = stretched, stretch = stretched.translations && stretched.proportions.stretch;
    const driven = plan.translationDriver?.place(values, at, stretch);
    const translations = driven ? { ...stretched.translations, ...driven.translations } : stretched.translations;
    const rotation = quat.multiply(quat.read(roots, ROOT_STRIDE * row + 3), turnRound);
    const root = { position: vec3.read(roots, ROOT_STRIDE * row), rotation };
    const layers = hasValues || items.length > 0 ? batch.layersOf(index) : undefined;
    const held = items.map((item) =>
      item.pose({ id, root, pose: values.subarray(at, at + stride), translations, height, layers: layers! })
    );
    const scene = { root, translations, scales: driven?.scales, values: layers?.values(), parts: cutout };
    const own = { id, rig, values, at, bones: plan.animated.length, normalized, scene, stretch };
    if (space === "gltf") poses.push(own, ...held);
    else poses.push(poseInSpace(own, space, sceneRig.rig), ...held.map((item) => poseInSpace(item, space)));
  }
  return poses;
}
