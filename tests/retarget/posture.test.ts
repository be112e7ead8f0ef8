// What the sensor gets wrong for long: a palm that looks like a flip, and a head that hangs forward.
import { movePose, rotationX, rotationY, rotationZ, tPose } from "../../src/capture/simulator/pose.ts";
import { multiply } from "../../src/math/quat.ts";
import { DEGREE } from "../../src/math/scalar.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { assertBelow, assertNear, atEase, carried, degrees, degreesApart, film, largestStep } from "./support.ts";
import { most, perform, Y, Z } from "./support.ts";

const DOWN = [0, -1, 0];
const ramp = (t, from, to) => Math.min(Math.max((t - from) / (to - from), 0), 1);

/** Degrees by which the head is pitched forward of the chest. */
function headPitch({ head, upperChest }) {
  const { y, z } = carried(head, Y).applyQuaternion(upperChest.turn.clone().invert());
  return Math.atan2(z, y) / DEGREE;
}

/** Both arms swung forward from the T-pose, and rolled thumbs over the top. */
const armsRolled = (forward, roll) =>
  tPose({
    leftUpperArm: multiply(rotationY(-forward), rotationX(-roll)),
    rightUpperArm: multiply(rotationY(forward), rotationX(-roll)),
  });

for (const live of [false, true]) {
  const mode = live ? "live" : "whole file";

  Deno.test(`${mode}: a straight arm held palm up comes out palm up, to the side or ahead`, () => {
    for (const orientations of [true, false]) {
      for (const forward of [0, 80]) {
        const take = perform(film(1, () => [armsRolled(forward, 180)], { orientations }), { live });
        for (const hand of ["leftHand", "rightHand"]) {
          assertBelow(most(take, (bones) => degrees(carried(bones[hand], DOWN), Y)), 3, `${hand}, ${forward}° forward`);
        }
      }
    }
  });

  Deno.test(`${mode}: a palm turns up and back smoothly, and the shoulder shares the roll`, () => {
    const take = perform(film(6, (t) => [armsRolled(0, 180 * (ramp(t, 0.5, 1.5) - ramp(t, 3.5, 4.5)))]), { live });
    assertBelow(degrees(carried(take[75].leftHand, DOWN), Y), 5, "up");
    assertNear(degrees(carried(take[75].leftUpperArm, Z), Z), 90, 10, "the upper arm's roll");
    assertBelow(degrees(carried(take[170].leftHand, DOWN), DOWN), 5, "down again");
    assertBelow(largestStep(take, (now, before) => degreesApart(now.leftHand.turn, before.leftHand.turn)), 20, "step");
  });

  Deno.test(`${mode}: a palm stays up in a real sensor's noise`, () => {
    const take = perform(film(8, () => [armsRolled(0, 180)], { noise: 1 }), { live }).slice(30);
    const up = take.filter((bones) => degrees(carried(bones.rightHand, DOWN), Y) < 60);
    assertBelow(1 - up.length / take.length, 0.1, "the share of frames in which it is not");
  });

  Deno.test(`${mode}: a hanging hand that the sensor has back to front is not believed`, () => {
    const take = perform(film(2, () => [atEase({ leftLowerArm: multiply(rotationZ(-80), rotationX(180)) })]), { live });
    assertBelow(most(take, (bones) => degrees(carried(bones.leftHand, Z), Z)), 5, "the thumb, from ahead");
  });

  Deno.test(`${mode}: a head that hangs all through a walk is raised, and a nod after it is kept`, () => {
    const poseAt = (t) => {
      const head = rotationX(20 + 30 * ramp(t, 4, 4.3));
      return [movePose(atEase({ head }), [Math.min(t, 3) / 2 - 0.75, 0, 0], 30)];
    };
    for (const solver of ["stable", "orientation"]) {
      const take = perform(film(10, poseAt), { live, solver });
      assertNear(headPitch(take[60]), 0, 2, "walking");
      assertNear(headPitch(take.at(-1)), 30, 2, "after five seconds of the nod");
    }
  });

  Deno.test(`${mode}: a nod in passing, a nod on the spot and a bow are not flattened`, () => {
    const nod = (t) => rotationX(30 * (ramp(t, 3, 3.2) - ramp(t, 4, 4.2)));
    const passing = perform(film(5, (t) => [movePose(atEase({ head: nod(t) }), [t / 2 - 1, 0, 0])]), { live });
    assertNear(headPitch(passing[118]), 30, 4, "in passing");
    const still = perform(film(10, () => [atEase({ head: rotationX(30) })], { noise: 1 }), { live });
    assertNear(still.reduce((sum, bones) => sum + headPitch(bones), 0) / still.length, 30, 2, "on the spot");
    const bowAt = (t) => atEase({ spine: rotationX(45 * ramp(t, 1, 2)), head: rotationX(70 * ramp(t, 1, 2)) });
    assertNear(degrees(carried(perform(film(5, (t) => [bowAt(t)]), { live }).at(-1).head, Y), Y), 70, 2, "a bow");
  });

  Deno.test(`${mode}: the real walker's head is carried over the chest`, needs("shared"), () => {
    const frames = JSON.parse(Deno.readTextFileSync(sharedPath("data/recordings/kinect2_walker.json")));
    const median = (options) => {
      const pitches = perform(frames.bodyFrame ?? frames, options).map(headPitch).sort((a, b) => a - b);
      return pitches[pitches.length >> 1];
    };
    assertNear(median({ raw: true }), 22, 3, "as sensed");
    assertNear(median({ live }), 0, 8, "cleaned");
  });
}

Deno.test("the kernels and their twins agree on palms and heads", () => {
  const poseAt = (t) => {
    const pose = armsRolled(40, 180 * ramp(t, 0.5, 1.5));
    return [movePose({ ...pose, rotations: { ...pose.rotations, head: rotationX(20) } }, [t / 2 - 0.75, 0, 0])];
  };
  for (const solver of ["stable", "orientation"]) {
    const [wasm, js] = ["wasm", "js"].map((backend) => perform(film(3, poseAt, { noise: 1 }), { solver, backend }));
    for (const bone of ["neck", "head", "leftUpperArm", "leftHand", "rightHand"]) {
      assertBelow(most(wasm, (bones, i) => degreesApart(bones[bone].turn, js[i][bone].turn)), 0.05, bone);
    }
  }
});
