import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { Retargeter } from "../../src/retarget/retargeter.ts";
import { toPoseFrame } from "../../src/retarget/solved.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { assertBelow, degrees, degreesApart, largestStep, mannequin, most, perform, play } from "./support.ts";
import { retarget, spread, Y } from "./support.ts";

const seated = JSON.parse(gunzipSync(Deno.readFileSync(new URL("cases/seated_legs_guessed.json.gz", import.meta.url))));
const LEGS = ["UpperLeg", "LowerLeg", "Foot"].flatMap((bone) => [`left${bone}`, `right${bone}`]);

for (const options of [{}, { live: true }, { raw: true }, { solver: "orientation", mirror: true }]) {
  Deno.test(`at a desk the guessed legs rest and the arms move: ${JSON.stringify(options)}`, () => {
    const full = perform(seated, options);
    assert.ok(largestStep(full, (now, before) => now.leftLowerLeg.at.distanceTo(before.leftLowerLeg.at)) > 0.01);
    for (const rig of [mannequin, builtInRig("unity-chan")]) {
      const take = perform(seated, { ...options, body: "upper" }, rig);
      for (const bone of ["hips", ...LEGS]) {
        assertBelow(most(take, (bones) => bones[bone].at.distanceTo(take[0][bone].at)), 1e-4, bone);
        assertBelow(Math.abs(take[0][bone].at.y - take[0][bone].rest.y), 0.005, `${bone}'s height`);
      }
      assert.ok(spread(take, (bones) => bones.leftHand.at.x) + spread(take, (bones) => bones.rightHand.at.x) > 0.2);
    }
  });
}

Deno.test("guessed legs do not tilt the floor under an upper body", () => {
  assertBelow(degrees(retarget(seated, { body: "upper" }).floor.plane.slice(0, 3), Y), 0.1, "tilt");
});

Deno.test("above the hips, an upper body turns as the full one does", () => {
  const frames = [...simulateFrames({ action: "wave", duration: 4 })];
  const [full, upper] = ["full", "upper"].map((body) => perform(frames, { body }));
  for (const bone of ["chest", "head", "rightUpperArm", "rightHand"]) {
    assertBelow(most(upper, (bones, i) => degreesApart(bones[bone].turn, full[i][bone].turn)), 0.1, bone);
  }
});

Deno.test("people keep their places side by side", () => {
  const frames = [...simulateFrames({ action: "wave", duration: 1, people: 2 })];
  const [full, upper] = ["full", "upper"].map((body) => play(retarget(frames, { body }), 1)[0].hips.at);
  assert.ok(Math.abs(upper.x) > 0.5);
  assertBelow(upper.distanceTo(full), 0.03, "the second person's hips");
});

Deno.test("a live retargeter changes body from its next frame on", () => {
  const retargeter = new Retargeter(mannequin, { live: true }), frames = [];
  const push = (from, to) => frames.push(...retargeter.push(chunkFromFrames(seated.slice(from, to))).map(toPoseFrame));
  push(0, 50);
  retargeter.configure(mannequin, { live: true, body: "upper" });
  push(50, 100);
  const knees = play({ ...retargeter.header, frames }).map((bones) => bones.leftLowerLeg.at);
  assert.ok(largestStep(knees.slice(0, 50), (now, before) => now.distanceTo(before)) > 0.01);
  assertBelow(most(knees.slice(50), (knee) => knee.distanceTo(knees[50])), 1e-4, "the knee");
});
