import { buildClips } from "./build.ts";
import { run, walk } from "./built-in/gait.ts";
import { highFive, idle, wave } from "./built-in/gestures.ts";
import { costumeLong, costumeShort, height, mouths } from "./built-in/layers.ts";
import type { Clip } from "./clip.ts";
import { motionOf } from "./motion.ts";

export { HIGH_FIVE } from "./built-in/gestures.ts";

const MOTIONS = [idle, walk, run, wave, highFive, ...mouths, height, costumeLong, costumeShort];

export const BUILT_IN_CLIP_NAMES: readonly string[] = MOTIONS.map(({ name }) => name);

/** Those that a track can play: all but the one of proportions. */
export const PLAYABLE_CLIP_NAMES: readonly string[] = BUILT_IN_CLIP_NAMES.filter((name) => name !== height.name);

const clips = new Map<string, Clip>();

/** Made on first use, and the same object on every call after, so it can key a cache. */
export function builtInClip(name: string): Clip | undefined {
  const motion = MOTIONS.find((known) => known.name === name);
  if (motion && !clips.has(name)) clips.set(name, buildClips([motionOf(motion)])[0]);
  return clips.get(name);
}
