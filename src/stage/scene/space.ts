// Scenes are posed in glTF's space. This takes the finished poses, and items' skeletons, to Unity's.
import { FITTED_ROTATIONS } from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { RigDescription } from "../../retarget/document.ts";
import type { SolvedPose } from "../../retarget/solved.ts";
import type { Rig } from "../../rig/rig.ts";
import { spaceOf } from "../../rig/skeleton.ts";

const WORLD = spaceOf({ format: "gltf" }, "unity");

export function itemInUnity({ skeleton, animated }: RigDescription): RigDescription {
  const nodes = skeleton.map((node) => (
    { ...node, translation: WORLD.position(node.translation), rotation: WORLD.rotation(node.rotation) }
  ));
  return { skeleton: nodes, animated };
}

/** Overwrites the pose's floats. `rig` is absent for an item. */
export function poseInUnity(pose: SolvedPose, rig: Rig | undefined): SolvedPose {
  const { values, at, bones, scene } = pose, model = rig ? spaceOf(rig, "unity") : WORLD;
  values.set(model.position(vec3.read(values, at)), at);
  for (let bone = 0, i = at + FITTED_ROTATIONS; bone < bones; bone++, i += 4) {
    values.set(model.rotation(quat.read(values, i)), i);
  }

  const { root, translations } = scene!;
  // Unity's importer has already turned a VRM 0.x model round.
  const rotation = rig?.format === "vrm0" ? quat.multiply(root!.rotation, quat.HALF_TURN_Y) : root!.rotation;
  const moved = translations && Object.entries(translations).map(([entry, value]) => [entry, model.position(value)]);
  return {
    ...pose,
    scene: {
      ...scene,
      root: { position: WORLD.position(root!.position), rotation: WORLD.rotation(rotation) },
      translations: moved && Object.fromEntries(moved),
    },
  };
}
