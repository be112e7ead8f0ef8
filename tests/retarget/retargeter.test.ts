import assert from "node:assert/strict";
import * as fc from "fast-check";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { movePose } from "../../src/capture/simulator/pose.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { Retargeter } from "../../src/retarget/retargeter.ts";
import { toPoseFrame } from "../../src/retarget/solved.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { assertRefuses } from "../capture/support.ts";
import { assertBelow, assertNear, atEase, film, jointsOf, mannequin, most, play, retarget } from "./support.ts";

const MODES = ["stable", "orientation"].flatMap((solver) =>
  [{}, { live: true }, { raw: true }].map((mode) => ({ solver, ...mode }))
);

function inChunks(frames, sizes, options) {
  const retargeter = new Retargeter(mannequin, options), solved = [];
  for (let at = 0, i = 0; at < frames.length; at += sizes[i++ % sizes.length]) {
    solved.push(
      ...retargeter.push(chunkFromFrames(frames.slice(at, at + sizes[i % sizes.length]), { keepClock: true })),
    );
  }
  return [...solved, ...retargeter.finish()].map(toPoseFrame);
}

Deno.test("the poses do not depend on how the frames are chunked", () => {
  for (const rate of [30, 300]) {
    const frames = [...simulateFrames({ people: 2, noise: 1, rate, duration: 330 / rate, plane: rate > 30 })];
    // The second person comes late, and is later lost for long enough to start afresh.
    frames.forEach((frame, i) => {
      const second = frame.bodies.findLast((body) => body.tracked);
      if (i < 70 || (i > 150 && i < 210)) second.tracked = false;
    });
    for (const options of [...MODES, { smoothing: 4 }, { fps: 24 }]) {
      const whole = inChunks(frames, [frames.length], options);
      for (const sizes of [[1], [7, 140, 3]]) {
        assert.deepEqual(inChunks(frames, sizes, options), whole, JSON.stringify(options));
      }
    }
  }
});

Deno.test("live poses do not depend on later frames, and come back at once", () => {
  const frames = [...simulateFrames({ noise: 1, duration: 5, plane: false })],
    retargeter = new Retargeter(mannequin, { live: true });
  const early = retargeter.push(chunkFromFrames(frames.slice(0, 50))).map(toPoseFrame);
  assert.deepEqual(early, retarget(frames, { live: true }).frames.slice(0, 50));
});

Deno.test("look-ahead holds back about two seconds at most", () => {
  const retargeter = new Retargeter(mannequin);
  let behind = 0;
  for (const frame of simulateFrames({ duration: 6 })) {
    behind += 1 - retargeter.push(chunkFromFrames(frame, { keepClock: true })).length;
    assertBelow(behind, 63, "frames held");
  }
  assertBelow(behind, 12, "frames held once under way");
});

Deno.test("people keep their places among each other, and empty frames stay empty", () => {
  const frames = film(1, (t) => t < 0.2 ? [] : [movePose(atEase(), [-1, 0, 0]), movePose(atEase(), [0.56, 0, 0])]);
  const document = retarget(frames, { raw: true }),
    [first, second] = [0, 1].map((person) => play(document, person).at(-1));
  assert.deepEqual(document.frames.map(({ poses }) => poses.length), frames.map((_, i) => i < 6 ? 0 : 2));
  assert.equal(new Set(document.frames.at(-1).poses.map(({ id }) => id)).size, 2);
  assertNear(second.hips.at.x - first.hips.at.x, 2 * first.leftUpperLeg.at.distanceTo(first.leftFoot.at), 0.001, "gap");
});

Deno.test("a live pipeline changes rig, mirror and backend between frames", () => {
  const frames = film(1, (t) => [movePose(atEase(), [t, 0, 0])]),
    retargeter = new Retargeter(mannequin, { live: true });
  const next = (from, to) =>
    toPoseFrame(retargeter.push(chunkFromFrames(frames.slice(from, to), { keepClock: true })).at(-1)).poses[0];
  const { id, hips } = next(0, 15), chan = builtInRig("unity-chan");
  retargeter.configure(mannequin, { live: true, mirror: true, backend: "js" }, new Map([[id, chan]]));
  const after = next(15, 16), { backend, rigs } = retargeter.header;
  assert.ok(hips[0] > 0.4 && after.hips[0] < -0.4);
  assert.deepEqual([after.id, after.rig, backend], [id, "unity-chan", "js"]);
  assert.equal(after.rotations.length, 4 * rigs["unity-chan"].animated.length);
  assertNear(retargeter.sensedSkeletons()[0].joints[0], after.hips[0], 0.02, "the sensed skeleton's place");
});

Deno.test("the summary says where the floor came from, and why there are no poses", () => {
  assert.equal(retarget([...simulateFrames({ duration: 1 })]).floor.source, "sensor");
  assert.equal(retarget([...simulateFrames({ duration: 1, plane: false })]).floor.source, "estimated");
  assert.match(retarget(film(1, () => [])).warnings[0], /Nobody is tracked/);
  assert.match(retarget(film(1, () => [atEase()]), { follow: "7" }).warnings[0], /"follow" and "zone" chose none/);
});

Deno.test("bad options and absurd gaps are refused by name", () => {
  assertRefuses(() => new Retargeter(mannequin, { solver: "best" }), "invalid-option", /"solver" is "best".*stable/);
  assertRefuses(() => new Retargeter(mannequin, { miror: true }), "invalid-option", /Unknown option "miror"/);
  const [frame] = film(0.1, () => [atEase()]);
  assertRefuses(() => retarget([frame, { ...frame, time: 80_000 }], { fps: 60 }), "time-gap", /80000 s.*"fps"/);
});

Deno.test("whatever the joints, every number is finite and every quaternion unit", async () => {
  const coordinate = fc.oneof(fc.constantFrom(0, 1, -1, 1e-30), fc.double({ min: -9, max: 9, noNaN: true }));
  const fault = fc.record({
    frames: fc.subarray([0, 1, 2, 3, 4, 5]),
    joints: fc.subarray([...Array(25).keys()]),
    at: fc.option(fc.tuple(coordinate, coordinate, coordinate)),
    turn: fc.constantFrom([0, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1]),
    trackingState: fc.constantFrom(0, 1, 2),
  });
  await fc.assert(
    fc.property(
      fc.array(fault, { maxLength: 5 }),
      fc.constantFrom(...MODES),
      fc.constantFrom("wasm", "js"),
      fc.constantFrom(0, 0.03, 1),
      (faults, mode, backend, dt) => {
        const frames = film(0.2, () => [atEase()]).map((frame, i) => ({ ...frame, time: i * dt }));
        for (
          const {
            frames: which,
            joints,
            at,
            turn: [orientationX, orientationY, orientationZ, orientationW],
            trackingState,
          } of faults
        ) {
          const [cameraX, cameraY, cameraZ] = at ?? [];
          const joint = {
            cameraX,
            cameraY,
            cameraZ,
            orientationX,
            orientationY,
            orientationZ,
            orientationW,
            trackingState,
          };
          for (const i of which) for (const j of joints) jointsOf(frames[i])[j] = at && { ...joint, jointType: j };
        }
        for (const { hips, rotations } of retarget(frames, { ...mode, backend }).frames.flatMap(({ poses }) => poses)) {
          assert.ok(hips.every(Number.isFinite));
          const sizes = Array.from(
            { length: rotations.length / 4 },
            (_, i) => Math.hypot(...rotations.slice(4 * i, 4 * i + 4)),
          );
          assertBelow(most(sizes, (size) => Math.abs(size - 1)), 1e-5, "a quaternion's length, less 1");
        }
      },
    ),
    { seed: 11, numRuns: 400 },
  );
});
