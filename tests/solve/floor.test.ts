import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { FloorFinder } from "../../src/solve/floor.ts";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { performerPose } from "../../src/capture/simulator/performer.ts";
import { movePose, rotationX, rotationZ, tPose } from "../../src/capture/simulator/pose.ts";
import { VirtualSensor } from "../../src/capture/simulator/sensor.ts";
import { keyed, poseOf, standing } from "../../src/capture/simulator/stance.ts";
import * as quat from "../../src/math/quat.ts";
import * as vec3 from "../../src/math/vec3.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { degreesBetween, film } from "../capture/support.ts";

const TILTED = { pitch: 15, roll: 7, height: 1.6, plane: false, noise: 1 };
const TRUTH = new VirtualSensor(TILTED).plane;

/** The plane and its source after each frame. */
function follow(chunk, previewed = 0) {
  const finder = new FloorFinder();
  for (let i = 0; i < previewed; i++) finder.preview(chunk, i);
  return Array.from(chunk.times, (_, i) => {
    finder.observe(chunk, i);
    return { plane: [...finder.plane], source: finder.source };
  });
}

const estimate = (seconds, cast, previewed) => follow(chunkFromFrames(film(seconds, cast, TILTED)), previewed);
const withPlanes = (...planes) =>
  follow(chunkFromFrames(planes.map((floorClipPlane) => ({ bodies: [], floorClipPlane }))));

/** Within 2°, and within 4 cm of the true floor at the origin. */
function assertOnFloor(results) {
  const origin = new VirtualSensor(TILTED).toCamera([0, 0, 0]);
  results.forEach(({ plane, source }, i) => {
    const tilt = degreesBetween(plane, TRUTH), height = vec3.dot(plane, origin) + plane[3];
    assert.equal(source, "estimated");
    assert.ok(tilt < 2 && Math.abs(height) < 0.04, `${tilt}° and ${height} m off at frame ${i}`);
  });
}

Deno.test("the sensor's plane gives the heights of points", () => {
  const [{ plane, source }] = withPlanes([0, 0.9659, -0.2588, 1]);
  assert.equal(source, "sensor");
  for (const point of [[0, -0.4483, 2.1907], [0, 0.0694, 4.1225]]) {
    assert.ok(Math.abs(vec3.dot(plane, point) + plane[3]) < 0.001);
  }
});

Deno.test("insane planes are ignored, and the last good one is kept", () => {
  const insane = [undefined, [0, 0, 0, 0], [0, 5, 0, 1], [1, 0.01, 0, 1], [0, 1, 0, 400], [0, 1, 0, 0], [0, 1, 0, -1]];
  for (const result of withPlanes(...insane)) assert.deepEqual(result, { plane: [0, 1, 0, 1], source: "none" });
  const [good, ...later] = withPlanes([0, 0.8, -0.6, 2], ...insane);
  for (const result of later) assert.deepEqual(result, good);
});

Deno.test("a plane with w = 0 gives the normal, and the feet give the height", () => {
  const frames = film(2, (time) => [performerPose("stand", time)], { ...TILTED, plane: true });
  for (const frame of frames) frame.floorClipPlane.w = 0;
  const results = follow(chunkFromFrames(frames), 60);
  assertOnFloor(results);
  assert.ok(degreesBetween(results[0].plane, TRUTH) < 0.001);
});

for (const action of ["walk", "wave", "squat", "jump"]) {
  Deno.test(`a tilted sensor's floor is estimated smoothly through a ${action}`, () => {
    const chunk = chunkFromFrames(film(12, (time) => [performerPose(action, time)], TILTED)), whole = follow(chunk, 60);
    assertOnFloor(whole);
    assertOnFloor(follow(chunk).slice(15));
    whole.slice(1).forEach(({ plane }, i) => assert.ok(degreesBetween(plane, whole[i].plane) < 0.05));
  });
}

Deno.test("a start in mid-air or mid-squat is put right within 2 s of standing up", () => {
  assertOnFloor(estimate(4, (time) => [performerPose("jump", time + 1.7)]).slice(90));
  assertOnFloor(estimate(4, (time) => [performerPose("squat", time + 2)]).slice(90));
});

Deno.test("a long bow does not tip the floor", () => {
  const bow = (time) => {
    const down = keyed(time, [[2, 0], [3, 1]]);
    return [poseOf({ ...standing(), lean: 50 * down, hipOffset: [0, 0, -0.13 * down] })];
  };
  assertOnFloor(estimate(20, bow, 60));
});

Deno.test("furniture seen as a body does not tip the floor, even after the person has left", () => {
  const rack = { ...tPose({ hips: rotationZ(20) }, { hips: [1.5, 1.2, -1] }), id: "rack" };
  const cast = (time) => [rack, time < 6 && performerPose("walk", time + 1)];
  assertOnFloor(estimate(14, cast, 60));
  assertOnFloor(estimate(14, cast).slice(75));
});

Deno.test("a sensor that is knocked is followed", () => {
  const before = film(4, (time) => [performerPose("walk", time)], { ...TILTED, pitch: 5, noise: 0 });
  const after = film(12, (time) => [performerPose("walk", time + 4)], { ...TILTED, noise: 0 });
  const frames = [...before, ...after].map((frame) => ({ ...frame, time: undefined }));
  assertOnFloor(follow(chunkFromFrames(frames)).slice(-30));
});

Deno.test("with no legs in view, the trunk gives a rough floor", () => {
  const frames = film(2, (time) => [movePose(performerPose("stand", time), [0, 0, 0.5])], TILTED);
  for (const frame of frames) frame.bodies[0].joints.fill(null, 12, 20);
  const { plane } = follow(chunkFromFrames(frames)).at(-1);
  assert.ok(degreesBetween(plane, TRUTH) < 3 && Math.abs(plane[3] - TRUTH[3]) < 0.15, String(plane));
});

Deno.test("the plane is usable whatever the bodies are", async () => {
  const coordinate = fc.oneof(fc.constantFrom(0, 1, 100, -100, 1e-5), fc.double({ min: -3, max: 3, noNaN: true }));
  const joint = fc.record({ cameraX: coordinate, cameraY: coordinate, cameraZ: coordinate });
  const damage = fc.array(fc.tuple(fc.nat(29), fc.nat(24), fc.option(joint)), { maxLength: 300, size: "max" });
  const clean = film(1, (time) => [performerPose("walk", time + 3)], TILTED);
  const property = fc.property(damage, fc.constantFrom(0, 0.033, 1e6), (changes, step) => {
    const frames = clean.map(({ bodies }, i) => ({ time: i * step, bodies: [{ joints: [...bodies[0].joints] }] }));
    for (const [frame, j, value] of changes) frames[frame].bodies[0].joints[j] = value;
    for (const { plane } of follow(chunkFromFrames(frames))) {
      assert.ok(Math.abs(vec3.length(plane) - 1) < 1e-9 && plane[1] > 0.29 && Number.isFinite(plane[3]), String(plane));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

Deno.test("the floor does not depend on chunking", () => {
  const frames = film(3, (time) => [performerPose("walk", time + 2)], TILTED), finder = new FloorFinder();
  const singly = frames.map((frame) => {
    finder.observe(chunkFromFrames(frame, { keepClock: true }), 0);
    return [...finder.plane];
  });
  assert.deepEqual(singly, follow(chunkFromFrames(frames)).map(({ plane }) => plane));
});

Deno.test("real recordings without their planes are levelled within 2°, however tilted", needs("shared"), () => {
  for (const name of ["dance", "walker", "jump"]) {
    for (const tilt of [quat.IDENTITY, quat.multiply(rotationX(-15), rotationZ(8))]) {
      const chunk = chunkFromFrames(
        JSON.parse(readFileSync(sharedPath(`data/recordings/kinect2_${name}.json`), "utf8")),
      );
      const truth = quat.rotate(tilt, vec3.read(chunk.floors));
      chunk.floors.fill(0);
      for (let at = 0; at < chunk.bodies.length; at += 4) {
        if (at % 204 < 100) chunk.bodies.set(quat.rotate(tilt, vec3.read(chunk.bodies, at)), at);
      }
      for (const { plane } of [...follow(chunk, 60), ...follow(chunk).slice(60)]) {
        assert.ok(degreesBetween(plane, truth) < 2, `${name} is ${degreesBetween(plane, truth)}° off`);
      }
    }
  }
});
