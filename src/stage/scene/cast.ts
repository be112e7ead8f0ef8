// What a viewer needs in order to draw and direct a scene, beyond the pose document's header.
import { HUMANOID_CUTOUT } from "../../motion/parts-humanoid.ts";
import type { SceneCast } from "../protocol.ts";
import type { Scene } from "./scene.ts";

export function sceneCast({ duration, assets, sceneRigs, items }: Scene): SceneCast {
  return {
    duration,
    clips: assets.clipNames.filter((name) => !assets.clip(name).proportions)
      .map((name) => ({ name, duration: assets.clip(name).duration })),
    bodies: Object.fromEntries([...sceneRigs].map(([name, { source }]) => [name, source.name])),
    items: Object.fromEntries(
      [...items].map(([name, { slots, separators, baseOrder }]) => [name, { slots, separators, baseOrder }]),
    ),
    cutout: HUMANOID_CUTOUT,
  };
}
