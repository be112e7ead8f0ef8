import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Pose, PoseHeader, RigDescription } from "../../retarget/document.ts";
import { type SpaceMap, spaceOf } from "../../rig/skeleton.ts";
import type { ModelLink, SceneCast } from "../../stage/protocol.ts";
import type { PoseSnapshot } from "../blend.ts";

/** Something to watch: the stage, or a recording. */
export interface Playback {
  readonly header: PoseHeader;
  readonly models: Readonly<Record<string, ModelLink>>;
  readonly scene?: SceneCast;
  at(nowMs: number): PoseSnapshot;
}

/** A stage may be set to Unity's space for the sake of another client. The conversion is its own inverse. */
export function inGltfSpace(playback: Playback): Playback {
  const { header, models, scene } = playback;
  if (header.space === "gltf") return playback;
  const mapOf = (rig: string): SpaceMap => spaceOf({ format: models[rig]?.format ?? "built-in" }, header.space);

  const convertRig = ({ skeleton, animated }: RigDescription, map: SpaceMap): RigDescription => ({
    skeleton: skeleton.map((node) => (
      { ...node, translation: map.position(node.translation), rotation: map.rotation(node.rotation) }
    )),
    animated,
  });
  const convertPose = (pose: Pose): Pose => {
    const map = mapOf(pose.rig ?? header.rig);
    const rotations = pose.rotations.flatMap((_, at, all) => at % 4 ? [] : map.rotation(quat.read(all, at)));
    const { root, translations } = pose, world = spaceOf({ format: "gltf" }, header.space);
    // Unity's importer turns a VRM 0.x model round, and here it is as its file has it.
    const facing = models[pose.rig ?? header.rig]?.format === "vrm0" ? quat.HALF_TURN_Y : quat.IDENTITY;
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
  const rigs = Object.entries(header.rigs ?? {}).map(([name, rig]) => [name, convertRig(rig, mapOf(name))]);
  return {
    header: { ...header, ...convertRig(header, mapOf(header.rig)), rigs: Object.fromEntries(rigs), space: "gltf" },
    models,
    scene,
    at(nowMs: number): PoseSnapshot {
      const snapshot = playback.at(nowMs);
      return { ...snapshot, poses: snapshot.poses.map(convertPose) };
    },
  };
}
