import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Joint, JOINT_NAMES, JOINT_PARENTS } from "../../src/capture/joints.ts";
import { performerPose } from "../../src/capture/simulator/performer.ts";
import { jointPositions, placeLeg, rotationY, tPose } from "../../src/capture/simulator/pose.ts";
import { VirtualSensor } from "../../src/capture/simulator/sensor.ts";
import { simulatedPoses, simulateFrames } from "../../src/capture/simulator/simulator.ts";
import * as quat from "../../src/math/quat.ts";
import * as vec3 from "../../src/math/vec3.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { assertRefuses, degreesBetween, positionOf } from "./support.ts";

const orientationOf = (joint) => [joint.orientationX, joint.orientationY, joint.orientationZ, joint.orientationW];
const axisOf = (joint, axis) => quat.rotate(orientationOf(joint), axis);
const boneTo = (joints, j) => vec3.sub(positionOf(joints[j]), positionOf(joints[JOINT_PARENTS[j]]));
const share = (items, test) => items.filter(test).length / items.length;
const percentile = (values, p) => values.toSorted((a, b) => a - b)[Math.floor(p * (values.length - 1))];
const jointsOf = (options) => Array.from(simulateFrames(options), (frame) => frame.bodies[0].joints);

const noisy = jointsOf({ noise: 1, pitch: 15, roll: 5 });
/** The true joints through one loop and a step beyond, at 60 Hz. */
const loop = Array.from({ length: 24 * 60 + 2 }, (_, i) => jointPositions(performerPose("all", i / 60)));

Deno.test("frames have six slots, ids that a double would merge, and seven zero quaternions", () => {
  const [{ bodies }] = simulateFrames({ people: 2 });
  assert.deepEqual(bodies.slice(2), [2, 3, 4, 5].map((bodyIndex) => ({ bodyIndex, tracked: false })));
  const [a, b] = bodies.map((body) => body.trackingId);
  assert.ok(/^\d{17}$/.test(a) && a !== b && Number(a) === Number(b));
  const zero = JOINT_NAMES.filter((_, j) => orientationOf(bodies[0].joints[j]).every((part) => part === 0));
  assert.deepEqual(zero, ["head", "footLeft", "footRight", "handTipLeft", "thumbLeft", "handTipRight", "thumbRight"]);
});

Deno.test("a T-pose has the sensor's joint axes", () => {
  const { joints } = new VirtualSensor().sense([tPose()], 0).bodies[0];
  const [left, right, up, down, forward, back] = [[-1, 0, 0], [1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, -1], [0, 0, 1]];
  const localX = {
    spineBase: left,
    neck: left,
    kneeLeft: forward,
    ankleLeft: forward,
    kneeRight: back,
    ankleRight: back,
    elbowLeft: forward,
    elbowRight: back,
    wristLeft: down,
    wristRight: up,
  };
  for (const [name, direction] of Object.entries(localX)) {
    assert.ok(degreesBetween(axisOf(joints[Joint[name]], vec3.X), direction) < 0.01, name);
  }
  assert.ok(degreesBetween(boneTo(joints, Joint.elbowRight), right) < 0.01);
  for (const thumb of [Joint.thumbLeft, Joint.thumbRight]) {
    assert.ok(degreesBetween(axisOf(joints[JOINT_PARENTS[thumb]], vec3.Z), boneTo(joints, thumb)) < 15);
  }
});

Deno.test("with noise, +Y still follows each bone, and bent limbs take their roll from the bend", () => {
  const hinges = [[Joint.elbowLeft, -1], [Joint.elbowRight, 1], [Joint.kneeLeft, 1], [Joint.kneeRight, -1]];
  for (const joints of noisy) {
    for (const j of [1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 18, 20]) {
      assert.ok(degreesBetween(axisOf(joints[j], vec3.Y), boneTo(joints, j)) < 0.01, JOINT_NAMES[j]);
    }
    for (const [j, sign] of hinges) {
      const upper = boneTo(joints, j), lower = boneTo(joints, j + 1);
      if (degreesBetween(upper, lower) < 30) continue;
      assert.ok(degreesBetween(axisOf(joints[j], [0, 0, sign]), vec3.cross(upper, lower)) < 0.1, JOINT_NAMES[j]);
    }
  }
});

Deno.test("trunk and leg axes agree with a real person facing a real sensor", needs("shared"), () => {
  const real = JSON.parse(readFileSync(sharedPath("data/recordings/kinectron_demo.json"), "utf8"));
  const [simulated] = jointsOf({ pitch: -15, duration: 0.04 });
  for (const j of [0, 1, 2, 4, 8, 12, 13, 14, 16, 17, 18, 20]) {
    const angles = real.map(({ joints }) => quat.angle(orientationOf(joints[j]), orientationOf(simulated[j])));
    assert.ok(percentile(angles, 0.5) < Math.PI / 6, `${JOINT_NAMES[j]}: ${percentile(angles, 0.5)} rad`);
  }
});

Deno.test("the floor plane gives true heights for a pitched and rolled sensor", () => {
  const [{ bodies, floorClipPlane: { x, y, z, w } }] = simulateFrames({ pitch: 15, roll: 10, height: 1.7 });
  assert.ok(Math.abs(vec3.dot([x, y, z], positionOf(bodies[0].joints[Joint.ankleLeft])) + w - 0.1) < 1e-5);
  assert.ok(Math.abs(z + Math.sin(Math.PI / 12)) < 1e-6 && x > 0.1);
});

Deno.test("placeLeg() puts the ankle where it is asked, knee forward", () => {
  const ankle = [0.2, 0.3, 0.1], joints = jointPositions(placeLeg(tPose(), "left", ankle, rotationY(10)));
  assert.ok(vec3.distance(joints[Joint.ankleLeft], ankle) < 1e-9);
  assert.ok(joints[Joint.kneeLeft][2] > 0.2);
});

Deno.test("a foot is always planted, but for the jump, and none slides or sinks", () => {
  let airborne = 0;
  loop.slice(1).forEach((now, i) => {
    const stays = (j) => vec3.distance(now[j], loop[i][j]) < 1e-6;
    if (![14, 15, 18, 19].some(stays)) airborne++;
    for (const foot of [15, 19]) {
      assert.ok(now[foot][1] > 0.05 - 1e-6 && now[foot - 1][1] > 0.1 - 1e-6, `sunk at ${i / 60} s`);
      if (Math.max(now[foot][1], loop[i][foot][1]) < 0.05 + 1e-9) assert.ok(stays(foot), `slid at ${i / 60} s`);
    }
  });
  // Falling 0.205 m takes 0.204 s.
  assert.ok(Math.abs(airborne / 60 - 0.41) < 0.04, `${airborne} steps in the air`);
});

Deno.test("the loop is seamless, stays near the origin, and holds all four actions", () => {
  for (let i = 2; i < loop.length; i++) {
    const isJumping = i > 21.3 * 60 && i < 22.2 * 60;
    loop[i].forEach((now, j) => {
      const jolt = vec3.distance(vec3.add(now, loop[i - 2][j]), vec3.scale(loop[i - 1][j], 2)) * 60 ** 2;
      assert.ok(jolt < (isJumping ? 250 : 70), `${JOINT_NAMES[j]} jolts by ${jolt} m/s² at ${i / 60} s`);
    });
  }
  const range = (j, axis) => [0, 1].map((p) => percentile(loop.map((joints) => joints[j][axis]), p));
  assert.ok(range(0, 0)[0] < -0.9 && range(0, 0)[1] > 0.9 && range(0, 0).every((x) => Math.abs(x) < 1.2));
  assert.ok(Math.abs(range(0, 1)[0] - 0.55) < 0.01 && Math.abs(range(0, 1)[1] - 1.13) < 0.015);
  assert.ok(loop[120][Joint.handRight][1] > 1.5 && loop[120][Joint.handLeft][1] < 0.9);
  assert.deepEqual(new Set([1, 18].flatMap((time) => performerPose("all", time).hands)), new Set([2, 3]));
});

Deno.test("six performers keep clear of each other", () => {
  for (let time = 0; time < 24; time += 0.5) {
    const hips = simulatedPoses("all", 6, time).map((pose) => pose.hips);
    hips.forEach((a, i) => hips.slice(0, i).forEach((b) => assert.ok(vec3.distance(a, b) > 0.9)));
  }
});

Deno.test("the noise is of the size seen in real recordings", () => {
  const within = (value, low, high) => assert.ok(value > low && value < high, `${value} is outside ${low}–${high}`);
  within(share(noisy.flat(), (joint) => joint.trackingState === 1), 0.08, 0.14);
  within(
    share(noisy.flatMap((joints) => [7, 11, 15, 19].map((j) => joints[j])), (j) => j.trackingState === 1),
    0.18,
    0.29,
  );
  const forearms = noisy.map((joints) => vec3.length(boneTo(joints, Joint.wristLeft)));
  within(percentile(forearms, 0.95) - percentile(forearms, 0.05), 0.05, 0.09);
  const steps = noisy.slice(1).flatMap((now, i) => [6, 10].map((j) => [now[j], noisy[i][j]].map(orientationOf)));
  within(share(steps, ([a, b]) => quat.angle(a, b) > Math.PI / 3), 0.08, 0.15);
  within(share(steps, ([a, b]) => quat.dot(a, b) < 0), 0.03, 0.2);
});

Deno.test("options set the frames, and the seed settles them", () => {
  const options = { duration: 1, rate: 10, noise: 1 }, frames = simulateFrames(options);
  assert.deepEqual(Array.from(frames, (frame) => frame.time), Array.from({ length: 10 }, (_, i) => i / 10));
  assert.deepEqual([...frames], [...simulateFrames(options)]);
  assert.notDeepEqual([...frames], [...simulateFrames({ ...options, seed: 2 })]);

  const [bare] = simulateFrames({ duration: Infinity, plane: false, orientations: false });
  assert.ok(!("floorClipPlane" in bare) && bare.bodies[0].joints.flatMap(orientationOf).every((part) => part === 0));
  const hidden = share(jointsOf({ occlusion: 0.3, rate: 5 }).flat(), (joint) => joint.trackingState === 0);
  assert.ok(hidden > 0.12 && hidden < 0.26, String(hidden));
  assertRefuses(() => simulateFrames({ people: 7 }), "invalid-option", /"people" is 7/);
});
