import assert from "node:assert/strict";
import { Random } from "../../src/capture/simulator/noise.ts";
import { Joint } from "../../src/capture/joints.ts";
import { placeLeg, rotationX, rotationY, rotationZ } from "../../src/capture/simulator/pose.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { smoothstep } from "../../src/math/scalar.ts";
import {
  assertBelow,
  assertNear,
  carried,
  degrees,
  degreesApart,
  film,
  jointsOf,
  largestStep,
  line,
} from "./support.ts";
import { mannequin, most, onFeet, perform, resized, spread, Y } from "./support.ts";

const legOf = (bones) =>
  line(bones, "leftUpperLeg", "leftLowerLeg").length() + line(bones, "leftLowerLeg", "leftFoot").length();
const kneeBend = (bones) =>
  degrees(line(bones, "leftUpperLeg", "leftLowerLeg"), line(bones, "leftLowerLeg", "leftFoot"));
const above = (bone) => bone.at.y - bone.rest.y;
const PERFORMER_LEG = 0.78;

for (const live of [false, true]) {
  const mode = live ? "live" : "whole file";

  Deno.test(`${mode}: a shaking, swivelling planted foot stays put, and a real step releases it`, () => {
    const random = new Random(5);
    const frames = film(12, (t) => {
      const step = smoothstep(10, 10.5, t), ankle = [0.07, 0.1 + 0.3 * step * (1 - step), 0.035 + 0.3 * step];
      return [
        placeLeg(
          onFeet([0, 0.86 - 0.02 * step, 0.1 * step]),
          "left",
          ankle,
          rotationY(Math.round(30 * t) % 2 ? 30 : -30),
        ),
      ];
    });
    for (const frame of frames) {
      for (const axis of ["cameraX", "cameraY", "cameraZ"]) {
        jointsOf(frame)[Joint.ankleLeft][axis] += 0.01 * random.normal();
      }
    }
    const take = perform(frames, { live }), standing = take.slice(0, 290), [{ leftFoot }] = take;
    assertBelow(most(standing, (bones) => bones.leftFoot.at.distanceTo(leftFoot.at)), 0.01, "drift");
    assertBelow(most(standing, (bones) => degreesApart(bones.leftFoot.turn, leftFoot.turn)), 3, "turn");
    assertNear(take.at(-1).leftFoot.at.z - leftFoot.at.z, 0.3 * legOf(take[0]) / PERFORMER_LEG, 0.05, "step");
  });

  Deno.test(`${mode}: a squat drops the hips and leaves the feet, with no pop at the knee`, () => {
    const take = perform(film(4, (t) => [onFeet([0, 0.88 - 0.3 * Math.sin(Math.PI * smoothstep(0.5, 3.5, t)), 0])]), {
      live,
    });
    assertNear(spread(take, (bones) => bones.hips.at.y), 0.3 * legOf(take[0]) / PERFORMER_LEG, 0.01, "drop");
    for (const foot of ["leftFoot", "rightFoot"]) {
      assertBelow(most(take, (bones) => bones[foot].at.distanceTo(take[0][foot].at)), 0.01, foot);
      assertBelow(most(take, (bones) => degrees(carried(bones[foot], Y), Y)), 2, `${foot}'s tilt`);
    }
    assertBelow(
      largestStep(take, (now, before) => Math.abs(kneeBend(now) - kneeBend(before))),
      7,
      "knee degrees a frame",
    );
  });

  Deno.test(`${mode}: a jump keeps its height`, () => {
    const frames = [...simulateFrames({ action: "jump", duration: 4 })];
    const [raw, take] = [true, false].map((raw) => perform(frames, { live, raw }));
    for (const bone of ["hips", "leftFoot"]) {
      const height = most(raw, (bones) => above(bones[bone]));
      assert.ok(height > 0.2);
      assertNear(most(take, (bones) => above(bones[bone])), height, 0.1 * height, bone);
    }
  });

  Deno.test(`${mode}: characters of any size and unit stand on the floor and stride by their legs`, () => {
    const frames = [...simulateFrames({ noise: 1, seed: 2 })];
    const strides = [[0.3, 1], [1, 1], [2.2, 1], [1, 0.01]].map(([size, unit]) => {
      const take = perform(frames, { live }, resized(size, unit));
      for (const bone of ["leftFoot", "rightFoot"]) {
        assertBelow(most(take, (bones) => -above(bones[bone])), 1e-3 * size, bone);
      }
      for (const bone of ["leftToes", "rightToes"]) {
        assertBelow(most(take, (bones) => -above(bones[bone])), 0.01 * size, bone);
      }
      const hover = take.map((bones) => Math.min(above(bones.leftFoot), above(bones.rightFoot))).sort((a, b) => a - b);
      assertBelow(hover[Math.floor(0.6 * hover.length)], 0.004 * size, "the lower sole");
      return spread(take, (bones) => bones.hips.at.x) / size;
    });
    for (const stride of strides) assertNear(stride, strides[1], 1e-3, "stride");
  });

  Deno.test(`${mode}: long arms that reach for the floor stop at it`, () => {
    const stretched = ["leftLowerArm", "leftHand"].map((bone) => mannequin.bones[bone]);
    const nodes = mannequin.nodes.map((node, i) =>
      stretched.includes(i) ? { ...node, translation: node.translation.map((value) => 1.8 * value) } : node
    );
    const crouch = onFeet([0, 0.45, -0.1], undefined, undefined, {
      spine: rotationX(50),
      leftUpperArm: rotationZ(-88),
    });
    const [raw, planted] = [true, false].map((raw) =>
      perform(film(1, () => [crouch]), { live, raw }, { ...mannequin, nodes }).at(-1)
    );
    assert.ok(raw.leftHand.at.y < 0 && planted.leftHand.at.y > 0.1, `${raw.leftHand.at.y}, ${planted.leftHand.at.y}`);
  });

  Deno.test(`${mode}: feet that creep with the body take steps instead of being left behind`, () => {
    const frames = film(
      10,
      (t) => [onFeet([0.1 * t, 0.87, 0], [0.07 + 0.1 * t, 0.1, 0.035], [-0.07 + 0.1 * t, 0.1, 0.035])],
    );
    const take = perform(frames, { live });
    assertBelow(most(take, (bones) => Math.abs(line(bones, "leftUpperLeg", "leftFoot").x)), 0.33, "the foot's lag");
    const sliding = take.filter((bones, i) =>
      i > 0 && above(bones.leftFoot) < 1e-3 && bones.leftFoot.at.x - take[i - 1].leftFoot.at.x > 0.002
    );
    assertBelow(sliding.length, 3, "frames sliding on the floor");
  });
}
