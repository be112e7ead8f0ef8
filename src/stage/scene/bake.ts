// A scene played from start to end, for the CLI and the library alike.
import * as z from "zod";
import { option, PosewireError } from "../../errors.ts";
import { retargetOptionsSchema } from "../../retarget/options.ts";
import type { SolvedFrame } from "../../retarget/solved.ts";
import type { Normalization } from "../../rig/normalized.ts";
import { SCENE_LIMITS } from "./schema.ts";
import type { Scene } from "./scene.ts";

export const bakeOptionsSchema = z.object({
  ...retargetOptionsSchema.pick({ contacts: true, fps: true, space: true, backend: true }).shape,
  duration: z.number().min(0).max(SCENE_LIMITS.seconds).optional(),
});

/** Seconds. Longer than this, a scene that states no duration more likely has its times wrong. */
const MAX_IMPLIED_SECONDS = 24 * 3600;

/** `to` is in seconds, and cuts the scene short. */
export function framesToBake(
  scene: Scene,
  { contacts, fps, duration, to = Infinity }: { contacts?: boolean; fps?: number; duration?: number; to?: number },
  normalization?: Normalization,
): Iterable<SolvedFrame> {
  const seconds = Math.min(duration ?? scene.duration, to);
  if (seconds > MAX_IMPLIED_SECONDS && duration === undefined && scene.compiled.duration === undefined) {
    const remedy = `give the option ${option("duration")}, or if its routes have clock times, a negative "delay"`;
    throw new PosewireError("invalid-scene", `The scene would last ${Math.round(seconds)} s: ${remedy}.`);
  }
  for (const id of scene.unplayedLive()) {
    scene.warnings.add({
      code: "live-track-empty",
      message: `A bake has no capture, so a live track of ${JSON.stringify(id)} is empty: give it a "standIn".`,
    });
  }
  return scene.frames(fps, seconds, { normalization, contacts });
}
