// The feet against optical capture. The contacts were tuned on the first three people.
import assert from "node:assert/strict";
import { measureAgainstMarkers, posesOf, readJson, readMarkedTakes } from "../../scripts/quality-tables.ts";
import { scoreAgainstMarkers } from "../../scripts/quality/truth.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { readRig } from "../../src/rig/load.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { perform } from "./support.ts";

Deno.test("five people, pooled, meet every goal against the markers, live and whole", needs("shared"), () => {
  assert.deepEqual(measureAgainstMarkers(sharedPath("data")).misses, []);
});

for (const name of ["mannequin", "unity-chan", "unreal_names_male.glb", "bunny.glb"]) {
  Deno.test(`the other two people's feet stand, lift and bear the hips truly on ${name}`, needs("shared"), () => {
    const rig = builtInRig(name) ?? readRig(Deno.readFileSync(sharedPath(`data/rigs/${name}`)), { name });
    const takes = readMarkedTakes(sharedPath("data"), ["s04", "s05"]);
    for (const [live, slide, offFloor] of [[true, 0.5, 3], [false, 0.3, 2]]) {
      const figures = scoreAgainstMarkers(takes.map((take) => [take, posesOf(take, { live }, rig)]));
      const { slideCmS, offFloorPct, stuckPct, hipsCm95 } = figures;
      assert.ok(
        slideCmS <= slide && offFloorPct <= offFloor && stuckPct <= 1 && hipsCm95 <= 9,
        JSON.stringify(figures),
      );
    }
  });
}

Deno.test("each of seven real hops leaves the floor, at 30, 15 and 10 Hz", needs("shared"), () => {
  const { bodyFrame } = readJson(sharedPath("data/recordings/kinect2_jump.json"));
  for (const every of [1, 2, 3]) {
    const frames = bodyFrame.map((frame, i) => ({ ...frame, time: i / 30 })).filter((_, i) => i % every === 0);
    for (const live of [false, true]) {
      const aloft = perform(frames, { live }).map(({ leftFoot, rightFoot }) =>
        [leftFoot, rightFoot].every(({ at, rest }) => at.y - rest.y > 0.07)
      );
      assert.equal(aloft.filter((is, i) => is && !aloft[i - 1]).length, 7, `${30 / every} Hz, live: ${live}`);
    }
  }
});
