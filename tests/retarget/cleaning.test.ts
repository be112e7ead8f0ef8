// The stable solver against the sensor's faults, looking ahead and live.
import assert from "node:assert/strict";
import { Joint, JOINT_NAMES } from "../../src/capture/joints.ts";
import { movePose, rotationX, rotationY, rotationZ, tPose } from "../../src/capture/simulator/pose.ts";
import { VirtualSensor } from "../../src/capture/simulator/sensor.ts";
import { multiply } from "../../src/math/quat.ts";
import {
  assertBelow,
  assertNear,
  atEase,
  carried,
  degrees,
  degreesApart,
  film,
  jointsOf,
  largestStep,
} from "./support.ts";
import { line, most, perform, retarget, X, Z } from "./support.ts";

const forearm = (bones) => line(bones, "leftLowerArm", "leftHand");
const turnStep = (bone) => (now, before) => degreesApart(now[bone].turn, before[bone].turn);

for (const live of [false, true]) {
  const mode = live ? "live" : "whole file";

  Deno.test(`${mode}: an inferred wrist that jumps half a metre for five frames moves the hand under 5 cm`, () => {
    for (const axis of ["cameraX", "cameraY", "cameraZ"]) {
      const frames = film(2, () => [atEase()]);
      for (const frame of frames.slice(20, 25)) {
        for (const joint of [Joint.wristLeft, Joint.handLeft]) jointsOf(frame)[joint][axis] += 0.5;
        jointsOf(frame)[Joint.wristLeft].trackingState = 1;
      }
      const take = perform(frames, { live });
      assertBelow(most(take, (bones) => bones.leftHand.at.distanceTo(take[0].leftHand.at)), 0.05, axis);
    }
  });

  Deno.test(`${mode}: a one-frame spike of a tracked elbow is rejected, and a real move is not`, () => {
    const frames = film(2, (t) => [t < 1.3 ? atEase() : tPose()]);
    jointsOf(frames[15])[Joint.elbowLeft].cameraZ -= 0.3;
    const take = perform(frames, { live });
    assertBelow(most(take.slice(0, 30), (bones) => degrees(forearm(bones), forearm(take[0]))), 1, "spike");
    assertBelow(degrees(forearm(take[54]), X), 2, "half a second after the arm rose");
  });

  Deno.test(`${mode}: three frames with left and right swapped do not turn the body round`, () => {
    const clean = film(3, (t) => [movePose(atEase({ leftUpperArm: rotationZ(-20) }), [0, 0, 0], 15 * t)]);
    const frames = structuredClone(clean);
    for (const frame of frames.slice(40, 43)) {
      const joints = jointsOf(frame), before = structuredClone(joints);
      JOINT_NAMES.forEach((name, i) => {
        const other = Joint[name.replace(/Left|Right/, (side) => side === "Left" ? "Right" : "Left")];
        joints[i] = { ...before[other], jointType: i };
      });
    }
    const [expected, take] = [clean, frames].map((input) => perform(input, { live }));
    for (const bone of ["hips", "upperChest", "leftUpperArm", "rightUpperLeg"]) {
      assertBelow(most(take, (bones, i) => degreesApart(bones[bone].turn, expected[i][bone].turn)), 3, bone);
    }
  });

  Deno.test(`${mode}: a lost arm holds, eases to rest and eases back`, () => {
    const frames = film(6, () => [tPose()]), lost = ["elbowLeft", "wristLeft", "handLeft", "handTipLeft", "thumbLeft"];
    for (const frame of frames.slice(30, 120)) for (const name of lost) jointsOf(frame)[Joint[name]] = null;
    const take = perform(frames, { live });
    assertBelow(degrees(forearm(take[40]), X), 1, "holding");
    assertBelow(degrees(forearm(take[110]), [0, -1, 0]), 15, "hanging");
    assertBelow(degrees(forearm(take[150]), X), 1, "back");
    assertBelow(largestStep(take, (now, before) => degrees(forearm(now), forearm(before))), 20, "degrees a frame");
  });

  Deno.test(`${mode}: a knee does not bend backward`, () => {
    const take = perform(film(1, () => [atEase({ leftUpperLeg: rotationX(-40), leftLowerLeg: rotationX(-80) })]), {
      live,
    });
    const bones = take.at(-1), shin = line(bones, "leftLowerLeg", "leftFoot").normalize();
    assertBelow(shin.dot(carried(bones.leftUpperLeg, Z)), 0.06, "the shin's lean toward the thigh's front");
    assertBelow(degrees(carried(bones.leftUpperLeg, X), X), 2, "thigh roll");
  });

  Deno.test(`${mode}: an elbow that straightens in noise keeps its roll`, () => {
    const upperArm = rotationX(-60);
    const frames = film(2.5, (t) => {
      const bend = Math.max(0, 90 - 90 * t);
      return [tPose({ leftUpperArm: upperArm, leftLowerArm: multiply(upperArm, rotationY(-bend)) })];
    });
    frames.forEach((frame, i) => jointsOf(frame)[Joint.elbowLeft].cameraY += 0.01 * Math.sin(i * 2.4));
    assertBelow(largestStep(perform(frames, { live }), turnStep("leftUpperArm")), 5, "degrees a frame");
  });

  Deno.test(`${mode}: the forearm follows a slow roll and ignores the sensor's flips`, () => {
    const rollAt = (t) => 70 * Math.sin(t * 1.5), flipped = (t) => Math.round(30 * t) % 17 > 13;
    for (const orientations of [true, false]) {
      const frames = film(6, (t) => [tPose({ leftLowerArm: rotationX(rollAt(t) + (flipped(t) ? 180 : 0)) })], {
        orientations,
      });
      const take = perform(frames, { live }),
        thumbAt = (t) => [0, -Math.sin(rollAt(t) / 57.3), Math.cos(rollAt(t) / 57.3)];
      assertBelow(
        most(take, (bones, i) => degrees(carried(bones.leftHand, Z), thumbAt(i / 30))),
        live ? 28 : 18,
        "error",
      );
      assertBelow(largestStep(take, turnStep("leftHand")), 15, "degrees a frame");
    }
  });

  Deno.test(`${mode}: one motion at 30 Hz, 15 Hz, 10 Hz and in bursts comes out alike`, () => {
    const poseAt = (t) => tPose({ leftUpperArm: rotationZ(40 * Math.sin(Math.PI * t)) });
    const at = (times) => {
      const sensor = new VirtualSensor();
      return retarget(times.map((t) => sensor.sense([poseAt(t)], t)), { live, fps: 30 });
    };
    const even = (rate) => Array.from({ length: 2 * rate + 1 }, (_, i) => i / rate);
    const bursts = even(30).map((t, i) => i % 3 === 0 ? t : t - 0.025 * (i % 3));
    const armOf = ({ skeleton, animated, frames }) => {
      const slot = animated.findIndex((i) => skeleton[i].humanoid === "leftUpperArm");
      return frames.map(({ poses: [{ rotations }] }) => 2 * Math.asin(rotations[4 * slot + 2]) * 57.3);
    };
    const expected = armOf(at(even(30)));
    for (const times of [even(15), even(10), bursts]) {
      const document = at(times);
      assert.equal(document.frames.length, 61);
      assertNear(document.frames.at(-1).time, 2, 1e-6, "duration");
      assertBelow(most(armOf(document), (angle, i) => Math.abs(angle - expected[i])), 2.5, "degrees");
    }
  });
}

Deno.test("look-ahead keeps a take's first and last poses", () => {
  const frames = film(31 / 30, (t) => [tPose({ leftUpperArm: rotationZ(-60 * t) })]);
  const [raw, cleaned] = [true, false].map((raw) => perform(frames, { raw }));
  assert.equal(retarget(frames).frames.at(-1).time, 1);
  for (const i of [0, 30]) assertBelow(degrees(forearm(cleaned[i]), forearm(raw[i])), 0.05, `frame ${i}`);
});

Deno.test("more smoothing leaves less shake", () => {
  const frames = film(4, () => [atEase()], { noise: 1 });
  const shake = [0, 1, 3].map((smoothing) =>
    perform(frames, { live: true, smoothing }).reduce(
      (sum, bones, i, take) => sum + degrees(forearm(bones), forearm(take[i - 1] ?? bones)),
      0,
    )
  );
  assert.ok(shake[0] > 1.5 * shake[1] && shake[1] > 1.3 * shake[2], String(shake));
});
