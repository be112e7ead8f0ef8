import type { HumanBone } from "../pose/humanoid.ts";
import type { Rig } from "../rig/rig.ts";
import type { RigDescription } from "../rig/skeleton.ts";

/** For each entry of a rig's skeleton in a pose document, its index among the rig's nodes. */
export function rigNodesOf(rig: Rig, { skeleton }: RigDescription): number[] {
  const nodes: number[] = [];
  const climb = (bone: HumanBone, entry: number): void => {
    for (let node = rig.bones[bone]!; entry >= 0; entry = skeleton[entry].parent, node = rig.nodes[node].parent) {
      nodes[entry] = node;
    }
  };
  skeleton.forEach(({ humanoid }, entry) => humanoid && climb(humanoid, entry));
  return nodes;
}
