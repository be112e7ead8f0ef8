// Whatever the sensor gets wrong, and wherever in a take, the poses come back to those of the clean take.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { degrees, distance, rotate, sub } from "../../scripts/quality/math.ts";
import { Joint, JOINT_NAMES } from "../../src/capture/joints.ts";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { Random } from "../../src/capture/simulator/noise.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import * as L from "../../src/kernels/layout.ts";
import * as quat from "../../src/math/quat.ts";
import * as vec3 from "../../src/math/vec3.ts";
import { solverOptionsSchema } from "../../src/solve/options.ts";
import { Solver } from "../../src/solve/solver.ts";
import { assertBelow, degreesApart, jointsOf, most, perform } from "../retarget/support.ts";
import { needs, sharedPath } from "../support/needs.ts";

/** Frames: 0.6 s, and the length of a take. */
const [REJOIN, LENGTH] = [18, 110];
const AXES = ["cameraX", "cameraY", "cameraZ"];
/** By neutral bone: the axis along it, and one across it. */
const UP = [[0, 1, 0], [1, 0, 0]], SIDEWAYS = UP.toReversed();
const TRUNK_AND_LIMBS = [
  ...[0, 1, 2, 3, 10, 11, 14, 15].map((bone) => [bone, UP]),
  ...[8, 9, 12, 13].map((bone) => [bone, SIDEWAYS]),
];

const recordings = {};
const recording = (name) => recordings[name] ??= readRecording(name);

function readRecording(name) {
  const file = JSON.parse(Deno.readTextFileSync(sharedPath(`data/recordings/kinect2_${name}.json`)));
  return (file.bodyFrame ?? file.frames ?? file).map(({ floorClipPlane, bodies }) => (
    { floorClipPlane, bodies: bodies.filter(({ tracked }) => tracked) }
  ));
}

/** A copy whose joints may be changed. */
const copyFrame = (frame) => ({
  ...frame,
  bodies: frame.bodies.map((body) => ({ ...body, joints: body.joints?.map((joint) => ({ ...joint })) })),
});

/** Each frame's neutral pose, from chunks of `size` frames. */
function solve(frames, options, size = frames.length) {
  const poses = [];
  const rowOf = ({ rows, first }, i) => rows.slice((first + i) * L.POSE_STRIDE, (first + i + 1) * L.POSE_STRIDE);
  const solver = new Solver(solverOptionsSchema.parse(options), {
    poses: (chunk) => chunk.times.forEach((time, i) => poses[Math.round(30 * time)] = rowOf(chunk, i)),
  });
  for (let at = 0; at < frames.length; at += size) {
    const chunk = chunkFromFrames(frames.slice(at, at + size));
    solver.push({ ...chunk, times: chunk.times.map((_, i) => (at + i) / 30) });
  }
  solver.finish();
  return poses;
}

const rootOf = (pose) => vec3.read(pose, L.POSE_ROOT);
const carried = (pose, bone, axis) => rotate(quat.read(pose, L.POSE_ROTATIONS + 4 * bone), axis);

function swapSides(joints) {
  const before = [...joints];
  JOINT_NAMES.forEach((name, jointType) => {
    const other = Joint[name.replace(/Left|Right/, (side) => side === "Left" ? "Right" : "Left")];
    joints[jointType] = { ...before[other], jointType };
  });
}

const bursts = fc.record({
  kind: fc.constantFrom("offset", "scatter", "loss, then a spike"),
  start: fc.oneof(fc.constant(0), fc.integer({ min: 1, max: 40 })),
  length: fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 5, max: 30 })),
  joints: fc.oneof(
    fc.uniqueArray(fc.nat(24), { minLength: 1, maxLength: 3 }),
    fc.constantFrom([Joint.spineBase], [...JOINT_NAMES.keys()]),
  ),
  metres: fc.constantFrom(0.1, 0.3, 1, 3),
  state: fc.constantFrom(2, 2, 1),
  seed: fc.nat(),
});

function spoil(clean, { kind, start, length, joints, metres, state, seed }) {
  const frames = clean.map((frame, i) => i >= start && i < start + length ? copyFrame(frame) : frame);
  const random = new Random(seed), offset = random.vector(metres);
  frames.slice(start, start + length).forEach((frame, i) => {
    for (const joint of joints.map((index) => jointsOf(frame)[index])) {
      const error = kind === "scatter" ? random.vector(metres) : offset;
      AXES.forEach((axis, c) => joint[axis] += error[c]);
      joint.trackingState = kind.startsWith("loss") && i < length - 1 ? 0 : state;
    }
  });
  return frames;
}

async function assertComesBack(takes, live) {
  const cases = fc.tuple(fc.nat(takes.length - 1), fc.nat(), bursts);
  const property = fc.property(cases, ([take, place, burst]) => {
    const from = place % (takes[take].length - LENGTH), clean = takes[take].slice(from, from + LENGTH);
    const [expected, actual] = [clean, spoil(clean, burst)].map((frames) => solve(frames, { live }));
    const back = burst.start + burst.length + REJOIN;
    for (let i = back; i < LENGTH; i++) {
      const error = (bone, axis) => degrees(carried(actual[i], bone, axis), carried(expected[i], bone, axis));
      for (const [bone, [along, across]] of TRUNK_AND_LIMBS) {
        assertBelow(error(bone, along), 5, `the direction of bone ${bone} in frame ${i}`);
        // Nothing shows how a straight limb is rolled, so it turns back at its own pace.
        if (bone < 4 || i >= back + 30) assertBelow(error(bone, across), 5, `the roll of bone ${bone} in frame ${i}`);
      }
      // Where a take opens with the burst, nobody can know where its origin was.
      const [shown, wanted] = [actual, expected].map((poses) => sub(rootOf(poses[i]), rootOf(poses[back])));
      assertBelow(distance(shown, wanted), 0.1, `legs of travel by frame ${i}`);
      assertBelow(Math.abs(rootOf(actual[i])[1] - rootOf(expected[i])[1]), 0.15, `legs of height in frame ${i}`);
    }
  });
  await fc.assert(property, { seed: 13, numRuns: 150, endOnFailure: true });
}

function assertShrugsOff(clean, options, names, metres, degrees) {
  const expected = perform(clean, options).slice(1 + REJOIN);
  const bones = Object.keys(expected[0]).filter((name) => names.test(name));
  for (const joints of [[Joint.spineBase], [Joint.kneeLeft], [Joint.ankleRight], [...JOINT_NAMES.keys()]]) {
    for (const [axis, spike] of [["cameraX", 2], ["cameraY", -2], ["cameraZ", 2]]) {
      const frames = clean.with(0, copyFrame(clean[0]));
      for (const joint of joints) jointsOf(frames[0])[joint][axis] += spike;
      const take = perform(frames, options).slice(1 + REJOIN), what = `joints ${joints} along ${axis}`;
      const worst = (measure) => most(take, (pose, i) => most(bones, (bone) => measure(pose[bone], expected[i][bone])));
      assertBelow(worst((a, b) => a.at.distanceTo(b.at)), metres, `metres, for ${what}`);
      assertBelow(worst((a, b) => degreesApart(a.turn, b.turn)), degrees, `degrees, for ${what}`);
    }
  }
}

for (const live of [false, true]) {
  const mode = live ? "live" : "whole file";

  Deno.test(`${mode}: within 0.6 s of any burst of bad samples, a simulated take rejoins its clean run`, async () => {
    await assertComesBack([[...simulateFrames({ noise: 1, pitch: 8 })]], live);
  });

  Deno.test(`${mode}: so does a real one`, needs("shared"), async () => {
    await assertComesBack(["dance", "walker", "jump"].map(recording), live);
  });

  Deno.test(`${mode}: a spike on the first sample moves neither the character, its feet nor its origin`, () => {
    assertShrugsOff([...simulateFrames({ action: "wave", duration: 3 })], { live }, /./, 0.02, 3);
  });

  // Its left ankle hops 11 cm after the first frame, so where that foot is planted depends on which frame is first.
  Deno.test(`${mode}: nor the real dancer's trunk and arms`, needs("shared"), () => {
    assertShrugsOff(recording("dance"), { live }, /hips|spine|chest|Arm/i, 0.07, 10);
  });

  Deno.test(`${mode}: a first frame that is 2 m out does not set the estimated floor`, () => {
    const clean = [...simulateFrames({ action: "wave", duration: 3, plane: false, pitch: 10 })];
    const frames = clean.with(0, copyFrame(clean[0]));
    for (const joint of jointsOf(frames[0])) joint.cameraY -= 2;
    const [expected, actual] = [clean, frames].map((take) => solve(take, { live }).slice(1 + REJOIN));
    assertBelow(most(actual, (pose, i) => distance(rootOf(pose), rootOf(expected[i]))), 0.03, "legs");
  });

  Deno.test(`${mode}: sides that are swapped from the first frame, or for long, are not kept`, () => {
    const clean = [...simulateFrames({ action: "wave", duration: 4 })], expected = solve(clean, { live });
    for (const [start, length] of [[0, 1], [0, 12], [20, 20], [20, 45]]) {
      const frames = clean.map(copyFrame);
      for (const frame of frames.slice(start, start + length)) swapSides(jointsOf(frame));
      const back = start + length + REJOIN, actual = solve(frames, { live }).slice(back);
      for (const [bone, axes] of TRUNK_AND_LIMBS) {
        for (const axis of bone < 4 ? axes : [axes[0]]) {
          const error = (pose, i) => degrees(carried(pose, bone, axis), carried(expected[back + i], bone, axis));
          assertBelow(most(actual, error), 5, `bone ${bone}, after ${length} frames from ${start}`);
        }
      }
    }
  });

  Deno.test(`${mode}: the way back depends neither on the chunks nor on the backend`, async () => {
    const clean = [...simulateFrames({ action: "walk", duration: 3, noise: 1 })];
    for (const burst of await fc.sample(bursts, { seed: 2, numRuns: 8 })) {
      const frames = spoil(clean, burst),
        whole = solve(frames, { live }),
        twin = solve(frames, { live, backend: "js" });
      for (const size of [1, 7]) assert.deepEqual(solve(frames, { live }, size), whole);
      assertBelow(most(whole, (pose, i) => most(pose, (value, at) => Math.abs(value - twin[i][at]))), 1e-3, "twin");
    }
  });
}
