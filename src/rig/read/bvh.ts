import { bvhFrame, parseBvhHierarchy, sampleBvh } from "../bvh.ts";
import type { RigNode } from "../rig.ts";
import type { RigSource } from "./source.ts";

/** Refuses with `invalid-bvh`. */
export function readBvhRig(text: string): RigSource {
  const { nodes, endSites } = parseBvhHierarchy(text);
  const frames = (most: number): RigNode[][] => {
    const bvh = sampleBvh(text, most);
    return Array.from({ length: bvh.frameCount }, (_, frame) => bvhFrame(bvh, frame));
  };
  return { format: "bvh", nodes, tips: endSites, frames };
}
