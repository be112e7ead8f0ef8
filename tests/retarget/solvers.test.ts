// What both solvers owe a pose that the sensor sees perfectly.
import assert from "node:assert/strict";
import { Quaternion } from "three";
import { HandState, Joint } from "../../src/capture/joints.ts";
import { movePose, rotationX, rotationY, rotationZ, tPose } from "../../src/capture/simulator/pose.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { multiply } from "../../src/math/quat.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { assertBelow, assertNear, atEase, carried, degrees, degreesApart, film, jointsOf, line } from "./support.ts";
import { most, perform, play, retarget, X, Y, Z } from "./support.ts";

const still = (pose, sensor) => film(0.1, () => [pose], sensor);

for (const solver of ["stable", "orientation"]) {
  const raw = { solver, raw: true };

  Deno.test(`${solver}: a T-pose leaves a T-posed rig at rest, however the sensor is tilted`, () => {
    for (const sensor of [{}, { pitch: 15 }, { pitch: -10 }, { roll: 10 }]) {
      for (const mirror of [false, true]) {
        const [bones] = perform(still(tPose(), sensor), { ...raw, mirror });
        for (
          const bone of ["hips", "chest", "head", "leftUpperArm", "rightUpperArm", "leftLowerLeg", "rightUpperLeg"]
        ) {
          assertBelow(degreesApart(bones[bone].turn, new Quaternion()), 0.1, bone);
        }
        assertNear(bones.leftFoot.at.y, bones.leftFoot.rest.y, 0.001, "ankle height");
      }
    }
  });

  Deno.test(`${solver}: a level upper arm stays level under a forearm that points straight up`, () => {
    const upperArm = rotationX(-90),
      pose = tPose({ leftUpperArm: upperArm, leftLowerArm: multiply(upperArm, rotationY(-90)) });
    const [bones] = perform(still(pose), raw);
    assertBelow(degrees(line(bones, "leftUpperArm", "leftLowerArm"), X), 0.1, "upper arm");
    assertBelow(degrees(line(bones, "leftLowerArm", "leftHand"), Y), 0.1, "forearm");
    assertBelow(degrees(carried(bones.leftUpperArm, Z), Y), 0.5, "the elbow folds toward the upper arm's front");
  });

  Deno.test(`${solver}: head, collarbones and feet follow, though head and feet have no quaternions`, () => {
    const frames = still(
      tPose({
        head: rotationX(25),
        leftShoulder: rotationZ(20),
        leftUpperArm: rotationZ(0),
        rightFoot: rotationY(-30),
      }),
    );
    assert.equal(jointsOf(frames[0])[Joint.head].orientationW, 0);
    const [bones] = perform(frames, raw);
    assertNear(degrees(carried(bones.head, Y), Z), 65, 0.5, "nod");
    assertNear(degrees(carried(bones.leftShoulder, X), Y), 70, 2, "shrug");
    const toes = line(bones, "rightFoot", "rightToes");
    assertNear(degrees([toes.x, 0, toes.z], X), 120, 2, "toe-out");
    assertNear(degrees(carried(bones.leftFoot, Z), Z), 0, 3, "the other foot");
  });

  Deno.test(`${solver}: hands roll with the sensor's, on both sides`, () => {
    for (const angle of [-70, 0, 45]) {
      const roll = rotationX(angle), [bones] = perform(still(tPose({ leftLowerArm: roll, rightLowerArm: roll })), raw);
      const [level] = perform(still(tPose()), raw);
      for (const hand of ["leftHand", "rightHand"]) {
        assertBelow(
          degreesApart(bones[hand].turn, new Quaternion(...roll).multiply(level[hand].turn)),
          1,
          `${hand} at ${angle}°`,
        );
      }
    }
  });

  Deno.test(`${solver}: limbs are aimed as well from positions alone`, () => {
    const take = (orientations) => perform([...simulateFrames({ rate: 2, orientations })], raw);
    const [full, bare] = [take(true), take(false)];
    for (
      const [from, to] of [["leftLowerArm", "leftHand"], ["rightUpperLeg", "rightLowerLeg"], [
        "leftUpperLeg",
        "rightUpperLeg",
      ]]
    ) {
      assertBelow(
        most(full, (bones, i) => degrees(line(bones, from, to), line(bare[i], from, to))),
        from === "leftUpperLeg" ? 5 : 0.1,
        from,
      );
    }
  });

  Deno.test(`${solver}: the mirror swaps the raised hand, the step and the turn`, () => {
    const frames = film(1, (t) => [movePose(atEase({ rightUpperArm: rotationZ(-60) }), [-0.5 * t, 0, 0], -30 * t)]);
    const [plain, mirrored] = [false, true].map((mirror) => perform(frames, { ...raw, mirror }).at(-1));
    assert.ok(plain.rightHand.at.y > plain.head.at.y && plain.leftHand.at.y < plain.chest.at.y);
    assert.ok(plain.hips.at.x < -0.4 && carried(plain.hips, Z).x < -0.4, "the avatar steps and turns to its own right");
    for (const [bone, { at }] of Object.entries(plain)) {
      const other = mirrored[bone.replace(/^(left|right)/, (side) => side === "left" ? "right" : "left")].at;
      assertBelow(Math.hypot(at.x + other.x, at.y - other.y, at.z - other.z), 1e-4, bone);
    }
  });

  Deno.test(`${solver}: hand states open and close the fingers`, () => {
    const reach = (left, finger) => {
      const [bones] = perform(still(tPose({}, { hands: [left, HandState.open] })), raw);
      assertBelow(degrees(line(bones, "rightIndexIntermediate", "rightIndexDistal"), [-1, 0, 0]), 10, "the other hand");
      return line(bones, `left${finger}Proximal`, `left${finger}Distal`).normalize();
    };
    assertBelow(degrees(reach(HandState.open, "Index"), X), 10, "open");
    assert.ok(
      reach(HandState.closed, "Index").x < 0 && reach(HandState.closed, "Index").y < -0.5,
      "closed into the palm",
    );
    assert.ok(reach(HandState.lasso, "Middle").x > 0.95 && reach(HandState.lasso, "Ring").x < 0, "lasso");
  });

  Deno.test(`${solver}: the hips start at the origin, keep the sensor's, or stay in place`, () => {
    const frames = film(1, (t) => [movePose(atEase(), [0.4 + 0.6 * t, 0, 0.3 * t])], { distance: 3 });
    const path = (root) => perform(frames, { ...raw, root }).map(({ hips }) => hips.at);
    const [bones] = perform(frames, raw);
    const scale =
      (line(bones, "leftUpperLeg", "leftLowerLeg").length() + line(bones, "leftLowerLeg", "leftFoot").length()) / 0.78;
    assertBelow(Math.hypot(path("start")[0].x, path("start")[0].z), 1e-4, "start");
    assertNear(path("start").at(-1).x, 0.58 * scale, 0.001, "travel in the rig's legs");
    assertNear(path("sensor")[0].x, 0.4 * scale, 0.001, "across the sensor");
    assertNear(path("sensor")[0].z, -3 * scale, 0.001, "from the sensor");
    const far = film(4, (t) => [movePose(atEase(), [0.6 * t - 1.2, 0, 0])], { distance: 3 });
    const kept = perform(far, { ...raw, root: "in-place" }).map(({ hips }) => hips.at);
    assertBelow(most(kept.slice(-30), ({ x, z }) => Math.hypot(x, z)), 0.005, "in place, once under way");
  });
}

Deno.test("on unity-chan, the offsets derived from her rest pose are the published constants, with the right leg corrected", () => {
  const frames = [...simulateFrames({ action: "squat", rate: 1, duration: 3 })], half = Math.SQRT1_2;
  const poses = play(retarget(frames, { solver: "orientation", raw: true, space: "unity" }, builtInRig("unity-chan")));
  const constants = [
    ["spine", "spineMid", [-0.5, 0.5, -0.5, 0.5]],
    ["leftUpperLeg", "kneeLeft", [0, 0, -half, half]],
    ["leftLowerLeg", "ankleLeft", [0, 0, -half, half]],
    ["rightUpperLeg", "kneeRight", [-half, half, 0, 0]],
    ["rightLowerLeg", "ankleRight", [-half, half, 0, 0]],
  ];
  frames.forEach((frame, i) => {
    for (const [bone, joint, constant] of constants) {
      const k = jointsOf(frame)[Joint[joint]];
      const sensed = new Quaternion(-k.orientationX, -k.orientationY, k.orientationZ, k.orientationW).normalize();
      assertBelow(degreesApart(poses[i][bone].rotation, sensed.multiply(new Quaternion(...constant))), 0.05, bone);
    }
  });
});

Deno.test("a tilted floor plane levels the room without turning it round", () => {
  const [frame] = still(tPose()), floorClipPlane = { x: 0, y: 0.9659, z: -0.2588, w: 1 };
  const standingAt = (x, y, z, time) => {
    const copy = structuredClone(frame);
    const pitched = film(0.1, () => [tPose()], { pitch: 15 })[0], base = jointsOf(pitched)[0];
    const [dx, dy, dz] = [x - base.cameraX, y + 0.88 * 0.9659 - base.cameraY, z - 0.88 * 0.2588 - base.cameraZ];
    jointsOf(copy).forEach((joint, i) => {
      const from = jointsOf(pitched)[i];
      Object.assign(joint, from, {
        cameraX: from.cameraX + dx,
        cameraY: from.cameraY + dy,
        cameraZ: from.cameraZ + dz,
      });
    });
    return { ...copy, floorClipPlane, time };
  };
  const [near, far] = perform([standingAt(0, -0.4483, 2.1907, 0), standingAt(0, 0.0694, 4.1225, 0.5)], { raw: true });
  const scale = line(near, "leftUpperLeg", "leftFoot").length() / 0.78;
  assertNear(far.hips.at.y, near.hips.at.y, 0.001, "height");
  assertNear(near.hips.at.z - far.hips.at.z, 2 * scale, 0.002, "distance");
  assert.ok(near.leftHand.at.x > 0.5 && far.leftHand.at.x > 0.5);
});
