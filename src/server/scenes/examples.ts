import evacuation from "../../../examples/scenes/evacuation.json" with { type: "json" };
import highFive from "../../../examples/scenes/high-five.json" with { type: "json" };
import lipSync from "../../../examples/scenes/lip-sync.json" with { type: "json" };
import pathWalk from "../../../examples/scenes/path-walk.json" with { type: "json" };
import swimRing from "../../../examples/scenes/swim-ring.json" with { type: "json" };
import { sceneSourceOf } from "../prepare/settings.ts";

export const EXAMPLES = Object.entries({
  "path-walk": pathWalk,
  "lip-sync": lipSync,
  "high-five": highFive,
  "swim-ring": swimRing,
  evacuation,
}).map(([name, scene]) => ({ name, scene }));

const BY_DIGEST = new Map(EXAMPLES.map(({ name, scene }) => [sceneSourceOf(scene).digest, name]));

export const exampleWith = (digest: string): string | undefined => BY_DIGEST.get(digest);
