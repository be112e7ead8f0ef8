import { mannequin } from "./built-in/mannequin.ts";
import { unityChan } from "./built-in/unity-chan.ts";
import type { Rig } from "./rig.ts";

export const BUILT_IN_RIG_NAMES = ["mannequin", "unity-chan"] as const;

const RIGS: ReadonlyMap<string, Rig> = new Map([mannequin(), unityChan()].map((rig) => [rig.name, rig]));

/** The same object on every call, so it can key a cache. */
export function builtInRig(name: string): Rig | undefined {
  return RIGS.get(name);
}
