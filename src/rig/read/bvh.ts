import { parseBvhHierarchy } from "../bvh.ts";
import type { RigSource } from "./source.ts";

/** Refuses with `invalid-bvh`. */
export function readBvhRig(text: string): RigSource {
  const { nodes, endSites } = parseBvhHierarchy(text);
  return { format: "bvh", nodes, tips: endSites };
}
