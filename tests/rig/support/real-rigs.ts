import { sharedPath } from "../../support/needs.ts";

/** The real Unity-chan's nodes, moved from Unity's space to glTF's, and Unity's own bone map for her. */
export function realUnityChan() {
  const file = JSON.parse(Deno.readTextFileSync(sharedPath("data/rigs/unitychan_skeleton.json")));
  const nodes = file.nodes.map(({ name, parent, position: [x, y, z], rotation: q, scale }) => ({
    name,
    parent: file.nodes.findIndex((node) => node.name === parent),
    translation: [-x, y, z],
    rotation: [q[0], -q[1], -q[2], q[3]],
    scale,
  }));
  return { nodes, humanBones: file.humanBones };
}
