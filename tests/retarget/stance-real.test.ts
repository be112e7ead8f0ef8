// The feet against optical capture. The contacts were tuned on the first three people.
import assert from "node:assert/strict";
import { measureAgainstMarkers, posesOf, readMarkedTakes } from "../../scripts/quality-tables.ts";
import { truth } from "../../scripts/quality/truth.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { readRig } from "../../src/rig/load.ts";
import { needs, sharedPath } from "../support/needs.ts";

Deno.test("five people, pooled, meet every goal against the markers, live and whole", needs("shared"), () => {
  assert.deepEqual(measureAgainstMarkers(sharedPath("data")).misses, []);
});

for (const name of ["mannequin", "unity-chan", "unreal_names_male.glb", "bunny.glb"]) {
  Deno.test(`the other two people's feet stand, lift and bear the hips truly on ${name}`, needs("shared"), () => {
    const rig = builtInRig(name) ?? readRig(Deno.readFileSync(sharedPath(`data/rigs/${name}`)), { name });
    const takes = readMarkedTakes(sharedPath("data"), ["s04", "s05"]);
    for (const [live, slide, offFloor] of [[true, 0.5, 3], [false, 0.3, 2]]) {
      const figures = truth(takes.map((take) => [take, posesOf(take, { live }, rig)]));
      const { slideCmS, offFloorPct, stuckPct, hipsCm95 } = figures;
      assert.ok(
        slideCmS <= slide && offFloorPct <= offFloor && stuckPct <= 1 && hipsCm95 <= 9,
        JSON.stringify(figures),
      );
    }
  });
}
