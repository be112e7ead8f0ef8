import assert from "node:assert/strict";
import { retarget, simulate } from "../../src/mod.ts";
import { truthOf } from "../export/support/exports.ts";

const feetIn = (document) =>
  document.frames.flatMap(({ poses }) => truthOf(document, poses[0]).filter(({ humanoid }) => /Foot/.test(humanoid)));

for (const backend of ["wasm", "js"]) {
  Deno.test(`a walker's feet keep up at a few frames a second, in ${backend}`, async () => {
    for (const rate of [3, 5, 6]) {
      const frames = [...simulate({ action: "walk", rate, duration: 12, noise: 1 })];
      const [cleaned, sensed] = [
        feetIn(await retarget(frames, { backend })),
        feetIn(await retarget(frames, { raw: true })),
      ];
      const gaps = cleaned.map(({ position }, i) => position.distanceTo(sensed[i].position)).sort((a, b) => a - b);
      assert.ok(gaps[gaps.length >> 1] < 0.06 && gaps.at(-1) < 0.3, `${gaps[gaps.length >> 1]} m at ${rate} Hz`);
    }
  });
}
