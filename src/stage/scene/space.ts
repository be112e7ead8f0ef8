// Scenes are posed in glTF's space. This takes the finished poses, and items' skeletons, to Unity's.
import { FITTED_ROTATIONS } from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { RigDescription } from "../../retarget/document.ts";
import type { SolvedPose } from "../../retarget/solved.ts";
import type { Rig } from "../../rig/rig.ts";
import { descriptionIn } from "../../rig/skeleton.ts";
import { importRotation, type Space, spaceOf, worldSpaceOf } from "../../rig/space.ts";

const ITEM: Pick<Rig, "format"> = { format: "gltf" };

export const itemInSpace = (item: RigDescription, space: Space): RigDescription =>
  descriptionIn(spaceOf(ITEM, space), item);

/** Overwrites the pose's floats. `rig` is absent for an item. */
export function poseInSpace(pose: SolvedPose, space: Space, rig = ITEM): SolvedPose {
  const { values, at, bones, scene } = pose, model = spaceOf(rig, space), world = worldSpaceOf(space);
  values.set(model.position(vec3.read(values, at)), at);
  for (let bone = 0, i = at + FITTED_ROTATIONS; bone < bones; bone++, i += 4) {
    values.set(model.rotation(quat.read(values, i)), i);
  }

  const { root, translations } = scene!;
  const rotation = quat.multiply(root!.rotation, importRotation(rig, space));
  const moved = translations && Object.entries(translations).map(([entry, value]) => [entry, model.position(value)]);
  return {
    ...pose,
    scene: {
      ...scene,
      root: { position: world.position(root!.position), rotation: world.rotation(rotation) },
      translations: moved && Object.fromEntries(moved),
    },
  };
}
