import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Euler, Quaternion } from "three";
import { simulatedId, VirtualSensor } from "../../src/capture/simulator/sensor.ts";
import { movePose, tPose } from "../../src/capture/simulator/pose.ts";
import { EulerCurve } from "../../src/export/euler.ts";
import { evenRate } from "../../src/export/even-rate.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { readData, REAL_RIGS } from "../rig/support/real-rigs.ts";
import { frames } from "../server/support.ts";
import { needs } from "../support/needs.ts";
import { assertMotion, documentOf, exportOf, realCharacter, routine } from "./support/exports.ts";
import { readBvh } from "./support/peers.ts";

const BVH = { format: "bvh" };
const rowsOf = (text) => text.split(/Frame Time.*\n/)[1].trim().split("\n").map((line) => line.split(" ").map(Number));

async function check(recording, options, character, turn = 0) {
  const { text } = await exportOf(recording, { ...options, ...BVH }, character), label = character.rig.name;
  assert.match(text, /^HIERARCHY\nROOT [\w-]+\n\{\n\tOFFSET 0.0+ 0.0+ 0.0+\n\tCHANNELS 6 /);
  assert.equal(text.match(/Xposition/g).length, 1);
  assertMotion(await documentOf(recording, options, character), readBvh(text), { turn, ownAxes: true, label });
}

Deno.test("three.js reads a built-in rig's BVH back as the pose document", async () => {
  for (const name of ["mannequin", "unity-chan"]) await check(routine(), {}, { rig: builtInRig(name) });
});

Deno.test("three.js reads a real rig's BVH of a real recording back, facing +Z", needs("shared"), async () => {
  for (const name of Object.keys(REAL_RIGS)) {
    await check(
      readData("recordings/kinect2_jump.json"),
      { fps: 5 },
      realCharacter(name),
      name === "vrm0" ? Math.PI : 0,
    );
  }
});

Deno.test("31 frames at 30 Hz are 31 lines and last one second", async () => {
  const { text, warnings } = await exportOf(frames(31), BVH);
  assert.deepEqual([rowsOf(text).length, warnings], [31, []]);
  assert.ok(Math.abs(readBvh(text).clip.duration - 1) < 1e-6);
});

Deno.test("uneven frames are resampled to their usual rate, with a warning", async () => {
  const uneven = frames(61).filter((_, i) => i % 7 !== 3), { text, warnings } = await exportOf(uneven, BVH);
  assert.equal(rowsOf(text).length, 61);
  assert.match(warnings.join(), /resampled to 30 a second/);
  assertMotion(await documentOf(uneven, { fps: 30 }), readBvh(text), { ownAxes: true });
});

Deno.test("evenRate() sees through rounding and bursts, and refuses a wild jump", () => {
  const rateOf = (time) => 1 / evenRate(Array.from({ length: 301 }, (_, i) => time(i)), "BVH", () => {}).frameSeconds;
  assert.equal(Math.round(rateOf((i) => Math.round(1000 * i / 30) / 1000) * 1000), 30_000);
  assert.equal(rateOf((i) => Math.round(1000 * (i + (i > 9) * 90) / 30) / 1000), 30);
  assert.equal(rateOf((i) => Math.floor(i / 3) / 10 + i % 3 * 0.005), 30);
  assert.throws(() => rateOf((i) => i / 30 + (i > 9) * 1e6), { code: "time-gap" });
});

Deno.test("angles run on through two whole turns and deep squats", async () => {
  const sensor = new VirtualSensor();
  const spin = Array.from({ length: 241 }, (_, i) => sensor.sense([movePose(tPose(), [0, 0, 0], 3 * i)], i / 30));
  for (const recording of [spin, frames(150, { action: "squat" })]) {
    const rows = rowsOf((await exportOf(recording, BVH)).text);
    const steps = rows.slice(1).flatMap((row, i) => row.map((value, c) => Math.abs(value - rows[i][c])));
    assert.ok(steps.reduce((a, b) => Math.max(a, b)) < 45);
    if (recording === spin) assert.ok(Math.abs(rows.at(-1)[3] - rows[0][3] - 720) < 10);
  }
});

Deno.test("EulerCurve agrees with three.js in every order, at gimbal lock too", async () => {
  const angle = fc.oneof(fc.double({ min: -7, max: 7, noNaN: true }), fc.constantFrom(Math.PI / 2, -Math.PI / 2, 0));
  const turns = fc.array(fc.tuple(angle, angle, angle), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.property(fc.constantFrom("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"), turns, (order, list) => {
      const curve = new EulerCurve([...order].map((axis) => "XYZ".indexOf(axis)));
      const from = (angles) => new Quaternion().setFromEuler(new Euler(...angles, order));
      return list.every((angles) => {
        curve.advance(from(angles).toArray());
        return from([..."XYZ"].map((axis) => curve.angles[order.indexOf(axis)])).angleTo(from(angles)) < 1e-5;
      });
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("each person gets a file, and the files line up in time", async () => {
  const list = frames(31, { people: 2 });
  for (const { bodies } of list.slice(0, 10)) bodies[1] = { bodyIndex: 1, tracked: false };
  const { files, warnings } = await exportOf(list, BVH), document = await documentOf(list);
  assert.deepEqual(files.map(({ person }) => person), [simulatedId(0), simulatedId(1)]);
  for (const { person, text } of files) assertMotion(document, readBvh(text), { id: person, ownAxes: true });
  assert.match(warnings.join(), /cannot hide people/);
});
