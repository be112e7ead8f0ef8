import type { RigNode } from "../../rig/rig.ts";
import type { Channel } from "./channel.ts";

/** What a file's animation does not key stays as the file has it. Where that is not at rest, this adds a key. */
export function withSavedPose(nodes: readonly RigNode[], channels: readonly Channel[]): Channel[] {
  const keyed = new Set(channels.map(({ node, path }) => `${node} ${path}`));
  const held = nodes.flatMap((rest, node) =>
    (["translation", "rotation"] as const).flatMap((path): Channel[] => {
      const values = rest.saved?.[path];
      if (!values || keyed.has(`${node} ${path}`) || values.every((value, i) => value === rest[path][i])) return [];
      return [{ node, path, times: [0], size: values.length, values, interpolation: "LINEAR" }];
    })
  );
  return [...channels, ...held];
}
