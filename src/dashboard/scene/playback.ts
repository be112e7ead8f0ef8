import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Pose, PoseHeader, RigDescription } from "../../retarget/document.ts";
import type { Rig } from "../../rig/rig.ts";
import { descriptionIn } from "../../rig/skeleton.ts";
import { importRotation, type SpaceMap, spaceOf, worldSpaceOf } from "../../rig/space.ts";
import type { ModelLink, SceneCast } from "../../stage/protocol.ts";
import type { PoseSnapshot } from "../blend.ts";
import { measureRig } from "./rig-size.ts";

/** Something to watch: the stage, or a recording. */
export interface Playback {
  readonly header: PoseHeader;
  readonly models: Readonly<Record<string, ModelLink>>;
  readonly scene?: SceneCast;
  at(nowMs: number): PoseSnapshot;
}

/** Every rig of a header by its name, the default one included. */
export const rigsOf = (header: PoseHeader): [name: string, rig: RigDescription][] =>
  Object.entries({ ...header.rigs, [header.rig]: header });

/** A stage may be set to Unity's space for the sake of another client. The conversion is its own inverse. */
export function inGltfSpace(playback: Playback): Playback {
  const { header, models, scene } = playback;
  if (header.space === "gltf") return playback;
  const modelOf = (rig: string): Pick<Rig, "format"> => ({ format: models[rig]?.format ?? "built-in" });
  const mapOf = (rig: string): SpaceMap => spaceOf(modelOf(rig), header.space);

  const convertPose = (pose: Pose): Pose => {
    const rig = pose.rig ?? header.rig, map = mapOf(rig);
    const rotations = pose.rotations.flatMap((_, at, all) => at % 4 ? [] : map.rotation(quat.read(all, at)));
    const { root, translations } = pose, world = worldSpaceOf(header.space);
    const facing = importRotation(modelOf(rig), header.space);
    return {
      ...pose,
      hips: map.position(vec3.read(pose.hips)),
      rotations,
      root: root &&
        { position: world.position(root.position), rotation: quat.multiply(world.rotation(root.rotation), facing) },
      translations: translations &&
        Object.fromEntries(Object.entries(translations).map(([entry, offset]) => [entry, map.position(offset)])),
    };
  };
  const rigs = Object.entries(header.rigs ?? {}).map(([name, rig]) => [name, descriptionIn(mapOf(name), rig)]);
  return {
    header: { ...header, ...descriptionIn(mapOf(header.rig), header), rigs: Object.fromEntries(rigs), space: "gltf" },
    models,
    scene,
    at(nowMs: number): PoseSnapshot {
      const snapshot = playback.at(nowMs);
      return { ...snapshot, poses: snapshot.poses.map(convertPose) };
    },
  };
}

/** Root motion is in each model's own space and units, and an avatar's root is in the stage's. */
export function withRootsOnStage(playback: Playback): Playback {
  const { header } = playback;
  if (!header.rootMotion) return playback;
  const sizes = new Map(rigsOf(header).map(([name, rig]) => [name, measureRig(rig)]));
  const onStage = (pose: Pose): Pose => {
    const { facing, unit } = sizes.get(pose.rig ?? header.rig)!, { position, rotation } = pose.root!;
    const root = {
      position: vec3.scale(quat.rotate(facing, position), unit),
      rotation: quat.multiply(facing, rotation),
    };
    return { ...pose, root };
  };
  return { ...playback, at: (nowMs) => ({ poses: playback.at(nowMs).poses.map(onStage) }) };
}
