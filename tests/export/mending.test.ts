// Bridges and offsets, as three.js plays them.
import assert from "node:assert/strict";
import { Quaternion, Vector3 } from "three";
import { convert, retarget, simulate } from "../../src/mod.ts";
import { DEGREES, FEET, largest, playedClip, rangeOf } from "./support/game.ts";

const simulated = (action) => [...simulate({ action, noise: 0, duration: 7 })];
const within = (from, to) => ({ time }) => time >= from - 1e-3 && time <= to + 1e-3;
const errors = (frames, truth) =>
  frames.map(({ at }, i) => largest(Object.keys(at).map((bone) => at[bone].distanceTo(truth[i].at[bone]))));
const jerkOf = (frames) =>
  largest(
    frames.slice(2).flatMap(({ at }, i) =>
      Object.keys(at).map((b) => at[b].clone().add(frames[i].at[b]).addScaledVector(frames[i + 1].at[b], -2).length())
    ),
  );

Deno.test("a bridge replaces a glitch with nearly the true motion, and touches nothing else", async () => {
  const take = simulated("walk"), isBad = within(5, 5.2);
  const spoiled = structuredClone(take);
  // The body leaps aside, and its head falls forward.
  for (const { bodies } of spoiled.filter((_, i) => isBad({ time: i / 30 }))) {
    const { joints } = bodies.find(({ tracked }) => tracked);
    for (const joint of joints) joint.cameraX += 0.5;
    joints[3].cameraZ -= 0.15;
  }
  const [truth, bad, mended] = [
    await playedClip(take, { raw: true }),
    await playedClip(spoiled, { raw: true }),
    await playedClip(spoiled, { raw: true, bridge: "5-5.2" }),
  ].map(({ frames }) => frames);
  assert.ok(largest(errors(bad, truth)) > 0.3);
  assert.ok(largest(errors(mended, truth)) < 0.04, `${largest(errors(mended, truth))} m`);
  errors(mended, bad).forEach((error, i) => assert.ok(isBad(bad[i]) || error < 1e-5));
  assert.ok(jerkOf(mended.filter(within(4.8, 5.4))) <= jerkOf(truth));
});

Deno.test("feet stay planted under a bridge, and someone who was lost is there", async () => {
  const take = simulated("squat").map((frame, i) => i > 40 && i < 50 ? { ...frame, bodies: [] } : frame);
  const counts = async (options) => new Set((await retarget(take, options)).frames.map(({ poses }) => poses.length));
  assert.deepEqual([await counts({}), await counts({ bridge: "1.2-1.8" })], [new Set([0, 1]), new Set([1])]);
  const { frames } = await playedClip(simulated("squat"), { bridge: "1-2,1.5-2.2,2.21-2.5" });
  const plain = (await playedClip(simulated("squat"))).frames;
  assert.ok(largest(errors(frames, plain)) > 0.1);
  for (const foot of FEET) assert.ok(rangeOf(frames, foot) < 0.001);
});

Deno.test("a span that cannot be bridged, or not well, is warned of", async () => {
  const codes = async (bridge) => (await retarget(simulated("walk"), { bridge })).warningCodes;
  for (const span of ["0-1", "6-8", "20-21", "1.01-1.02"]) assert.deepEqual(await codes(span), ["not-bridged"], span);
  assert.deepEqual(await codes("3.5-6.8"), ["bridge-glides"]);
});

Deno.test("an offset turns a bone by just that much, about the same axes on every rig", async () => {
  const take = simulated("wave").slice(0, 60);
  for (const rig of ["mannequin", "unity-chan"]) {
    const plain = (await playedClip(take, { rig })).frames;
    const { frames } = await playedClip(take, {
      rig,
      offset: "head=-10:0:0, leftUpperArm=0:0:20,leftIndexProximal=0:5:0",
    });
    frames.forEach(({ local }, i) => {
      for (const bone of Object.keys(local)) {
        const { x, y, z } = new Quaternion().copy(local[bone]).invert().multiply(plain[i].local[bone]);
        const wanted = { head: 10, leftUpperArm: 20, leftIndexProximal: 5 }[bone] ?? 0;
        assert.ok(Math.abs(2 * Math.asin(new Vector3(x, y, z).length()) * DEGREES - wanted) < 0.01, `${rig} ${bone}`);
      }
    });
    assert.ok(frames[0].at.leftLowerArm.x > plain[0].at.leftLowerArm.x + 0.05, "the hanging arm goes outward");
    const leaning = (await playedClip(take, { rig, offset: "spine=20:0:0" })).frames;
    assert.ok(leaning[0].at.head.z > plain[0].at.head.z + 0.08);
  }
});

Deno.test("bad spans and offsets are refused with the value and the remedy", async () => {
  const refusals = [
    [{ bridge: "2" }, /"bridge" is "2".*such as 2.1-2.6/],
    [{ bridge: "3-2" }, /3-2, which ends before it starts/],
    [{ bridge: "1-7,6-12" }, /1-12, and the longest is 10 s/],
    [{ offset: "head=10" }, /"offset" is "head=10".*head=-10:0:0/],
    [{ offset: "tail=1:2:3" }, /"tail", which is no humanoid bone/],
    [{ offset: "head=1000:0:0" }, /-360 to 360/],
    [{ offset: "upperChest=1:2:3", rig: "unity-chan" }, /upperChest, and the rig has no such bone/],
    [{ offset: "head=1:2:3", format: "csv" }, /"offset" edits an animation/],
  ];
  for (const [options, message] of refusals) {
    await assert.rejects(convert([], options), { code: "invalid-option", message });
  }
});
