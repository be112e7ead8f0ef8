import { mannequin } from "./built-in/mannequin.ts";
import { unityChan } from "./built-in/unity-chan.ts";
import type { Rig } from "./rig.ts";

export const BUILT_IN_RIG_NAMES = ["mannequin", "unity-chan"] as const;

const BUILDERS = new Map([["mannequin", mannequin], ["unity-chan", unityChan]]);
const built = new Map<string, Rig>();

/** Built on first use, and the same object on every call, so it can key a cache. */
export function builtInRig(name: string): Rig | undefined {
  if (BUILDERS.has(name) && !built.has(name)) built.set(name, BUILDERS.get(name)!());
  return built.get(name);
}
