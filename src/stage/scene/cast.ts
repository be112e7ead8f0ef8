// What a viewer needs in order to draw and direct a scene, beyond the pose document's header.
import { HUMANOID_CUTOUT } from "../../motion/parts-humanoid.ts";
import type { SceneCast } from "../protocol.ts";
import type { Scene } from "./scene.ts";

export function sceneCast({ duration, clips, sceneRigs, items }: Scene): SceneCast {
  return {
    duration,
    clips: clips.names.filter((name) => !clips.get(name).proportions)
      .map((name) => ({ name, duration: clips.get(name).duration })),
    bodies: Object.fromEntries([...sceneRigs].map(([name, { source }]) => [name, source.name])),
    items: Object.fromEntries(
      [...items].map(([name, { slots, separators, baseOrder }]) => [name, { slots, separators, baseOrder }]),
    ),
    cutout: HUMANOID_CUTOUT,
  };
}
