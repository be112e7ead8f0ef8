// Contacts are judged by what the body does. Each take has one of the sensor's faults, as optical capture shows them.
import assert from "node:assert/strict";
import { Joint } from "../../src/capture/joints.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { smoothstep } from "../../src/math/scalar.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { assertBelow, assertNear, film, jointsOf, line, mannequin, most, onFeet, perform, spread } from "./support.ts";

const FEET = ["leftFoot", "rightFoot"], PERFORMER_LEG = 0.78, STANDING = 0.878;
const above = (bone) => bone.at.y - bone.rest.y;
const sizeOf = ([{ leftUpperLeg, leftFoot }]) => leftUpperLeg.rest.distanceTo(leftFoot.rest) / PERFORMER_LEG;
const bump = (from, to, t) => Math.sin(Math.PI * smoothstep(from, to, t));

/** Adds `metres(t)` to one axis of those joints. The sensor is level. */
function misread(frames, joints, axis, metres) {
  for (const frame of frames) for (const joint of joints) jointsOf(frame)[joint][axis] += metres(frame.time);
  return frames;
}
const ALL = Object.values(Joint), ANKLES = [Joint.ankleLeft, Joint.footLeft, Joint.ankleRight, Joint.footRight];

function assertPlanted(take, lift) {
  for (const foot of FEET) {
    assertBelow(Math.max(...["x", "z"].map((axis) => spread(take, (bones) => bones[foot].at[axis]))), 0.002, "slide");
    assertBelow(most(take, (bones) => Math.abs(above(bones[foot]))), lift, `${foot}'s height`);
  }
}

for (const live of [false, true]) {
  const mode = live ? "live" : "whole file";

  Deno.test(`${mode}: feet stay down through a deep squat in which the ankles wander, and after which all reads high`, () => {
    const frames = film(6, (t) => [onFeet([0, STANDING - 0.5 * bump(2.5, 5, t), -0.15 * bump(2.5, 5, t)])]);
    misread(frames, ALL, "cameraY", (t) => 0.06 * smoothstep(4.2, 4.6, t));
    misread(frames, ANKLES, "cameraY", (t) => 0.06 * bump(4.1, 5.1, t));
    misread(frames, ANKLES, "cameraZ", (t) => -0.08 * bump(3.4, 4.8, t));
    const take = perform(frames, { live });
    assertPlanted(take, 0.012);
    assertNear(spread(take, (bones) => bones.hips.at.y), 0.5 * sizeOf(take), 0.03, "depth");
  });

  Deno.test(`${mode}: hips that read 5 cm higher under raised arms leave the heels down`, () => {
    const frames = film(6, () => [onFeet([0, STANDING, 0])]);
    misread(frames, ALL.filter((joint) => !ANKLES.includes(joint)), "cameraY", (t) => 0.05 * bump(2.5, 5.5, t));
    for (const rig of [mannequin, builtInRig("unity-chan")]) assertPlanted(perform(frames, { live }, rig), 0.012);
  });

  Deno.test(`${mode}: a low hop, and a jump from a deep squat, both leave the floor`, () => {
    for (const [depth, wait, height] of [[0.08, 0.2, 0.08], [0.45, 2, 0.2]]) {
      const speed = Math.sqrt(2 * 9.81 * height), push = 2 * depth / speed, flight = 2 * speed / 9.81;
      const frames = film(6, (t) => {
        const s = t - 4, after = s - flight;
        let y = s * (speed - 9.81 * s / 2);
        if (s < 0) y = depth * (Math.max(1 + s / push, 0) ** 2 - smoothstep(-push - wait - 0.5, -push - wait, s));
        if (after > 0) y = -0.08 * bump(-0.1, 0.5, after) * smoothstep(0, 0.05, after);
        const ankle = 0.1 + Math.max(y, 0);
        return [onFeet([0, STANDING + y, 0], [0.07, ankle, 0.035], [-0.07, ankle, 0.035])];
      });
      const take = perform(frames, { live });
      for (const foot of FEET) {
        assertNear(most(take, (bones) => above(bones[foot])), height * sizeOf(take), 0.25 * height, foot);
        assertBelow(above(take.at(-1)[foot]), 0.005, "landed");
      }
    }
  });

  Deno.test(`${mode}: the demo stands as wide as its performer, and squats with its knees apart`, () => {
    const frames = [...simulateFrames({ noise: 0.3 })], take = perform(frames, { live });
    // From the end of the walk until the jump.
    const standing = take.slice(465, 630);
    for (const bones of standing) {
      assertNear(line(bones, "rightFoot", "leftFoot").x, 0.2 * sizeOf(take), 0.04, "stance");
    }
    const deepest = standing.reduce((a, b) => b.hips.at.y < a.hips.at.y ? b : a);
    assert.ok(line(deepest, "rightLowerLeg", "leftLowerLeg").x > line(deepest, "rightUpperLeg", "leftUpperLeg").x);
  });

  Deno.test(`${mode}: feet that shuffle apart follow within two seconds, one at a time`, () => {
    const frames = film(8, (t) => {
      const x = 0.07 + 0.15 * smoothstep(2, 6, t);
      return [onFeet([0, 0.85, 0], [x, 0.1, 0.035], [-x, 0.1, 0.035])];
    });
    const take = perform(frames, { live });
    assertNear(line(take.at(-1), "rightFoot", "leftFoot").x, 0.44 * sizeOf(take), 0.04, "stance");
    assertBelow(most(take, (bones) => Math.min(...FEET.map((foot) => above(bones[foot])))), 0.015, "the lower foot");
  });

  Deno.test(`${mode}: a person who is still does not drift, though the rig's legs differ from theirs`, () => {
    const frames = film(15, () => [onFeet([0, 0.8, 0])]);
    misread(frames, [Joint.kneeLeft, Joint.kneeRight], "cameraY", () => 0.08);
    const take = perform(frames, { live });
    for (const bone of ["hips", "leftLowerLeg", ...FEET]) {
      assertBelow(most(take, (bones) => bones[bone].at.distanceTo(take[0][bone].at)), 1e-4, bone);
    }
  });

  Deno.test(`${mode}: a hidden foot stays planted under a swaying body, and follows one that leaves`, () => {
    const frames = film(9, (t) => {
      const gone = smoothstep(6, 8, t), x = 0.06 * Math.sin(2 * t) + gone;
      return [onFeet([x, 0.86, 0], [0.07 + gone, 0.1, 0.035], [-0.07 + gone, 0.1, 0.035])];
    });
    for (const frame of frames.slice(30)) {
      for (const joint of [Joint.kneeLeft, Joint.ankleLeft, Joint.footLeft]) jointsOf(frame)[joint] = null;
    }
    const take = perform(frames, { live });
    assertBelow(spread(take.slice(0, 175), (bones) => bones.leftFoot.at.x), 0.002, "slide");
    assertBelow(Math.abs(line(take.at(-1), "hips", "leftFoot").x), 0.2, "left behind");
  });
}

Deno.test("kernels and twins place the feet alike through steps, squats, jumps and losses", () => {
  for (const faults of [{ noise: 1 }, { noise: 2, seed: 3 }, { noise: 1, occlusion: 0.3, rate: 12 }]) {
    const frames = [...simulateFrames(faults)];
    for (const live of [false, true]) {
      const [wasm, js] = ["wasm", "js"].map((backend) => perform(frames, { live, backend }));
      for (const bone of ["hips", ...FEET]) {
        assertBelow(most(wasm, (bones, i) => bones[bone].at.distanceTo(js[i][bone].at)), 1e-4, bone);
      }
    }
  }
});
