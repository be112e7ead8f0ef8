import assert from "node:assert/strict";
import * as quat from "../../src/math/quat.ts";
import * as vec3 from "../../src/math/vec3.ts";
import { BUILT_IN_CLIP_NAMES, builtInClip, HIGH_FIVE } from "../../src/motion/clips/built-in.ts";
import { keyStride, readRotation, sampleClip } from "../../src/motion/clips/clip.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { TPose } from "../../src/rig/t-pose.ts";
import { degrees, MANNEQUIN, play } from "./clip-support.ts";

const keyedIn = (name) => Object.keys(sampleClip(builtInClip(name), 0).rotations);
const phases = (count) => Array.from({ length: count }, (_, i) => i / count);
/** The mannequin's heel, ball and toe tip, on its sole. */
const sole = ({ point }, side) => [
  point(`${side}Foot`, [0, -0.08, -0.05]),
  point(`${side}Toes`, [0, -0.02, 0]),
  point(`${side}Toes`, [0, -0.02, 0.07]),
];

Deno.test("every built-in clip has unit, sign-continuous keys and ends as it starts", () => {
  for (const name of BUILT_IN_CLIP_NAMES) {
    const { keys, keyCount, boneCount, values } = builtInClip(name), stride = keyStride(boneCount);
    for (let key = 1; key < keyCount; key++) {
      for (let bone = 0; bone < boneCount; bone++) {
        const [before, now] = [key - 1, key].map((at) => readRotation(keys, at * stride, bone));
        assert.ok(Math.abs(Math.hypot(...now) - 1) < 1e-5, name);
        assert.ok(quat.dot(now, before) > 0.99, name);
      }
    }
    for (let i = 0; i < stride; i++) assert.ok(Math.abs(keys[i] - keys[(keyCount - 1) * stride + i]) < 1e-5, name);
    for (const row of values.values()) assert.ok(Math.abs(row[0] - row.at(-1)) < 1e-6, name);
  }
  assert.equal(builtInClip("constructor"), undefined);
});

for (const [name, minContact] of [["idle", 0.99], ["walk", 0.58], ["run", 0.32]]) {
  Deno.test(`at its reference speed, ${name} neither skates nor goes through the floor`, () => {
    const clip = builtInClip(name), speed = clip.speed * MANNEQUIN.legLength;
    for (const side of ["left", "right"]) {
      const prints = [];
      let down = 0;
      for (const phase of phases(200)) {
        const time = phase * clip.duration, points = sole(play(clip, time), side);
        points.forEach(([x, y, z], i) => {
          assert.ok(y > -0.002, `${side} is ${-y} m under the floor at ${phase}`);
          if (y > 0.0005) return prints[i] = undefined;
          const onGround = [x, 0, z + speed * time], slide = vec3.distance(onGround, prints[i] ??= onGround);
          assert.ok(slide < 0.005, `${side} point ${i} slides ${slide} m by ${phase}`);
        });
        if (points.some(([, y]) => y < 0.001)) down++;
      }
      assert.ok(down / 200 >= minContact, `${side} is down for ${down / 200} of the cycle`);
    }
  });

  Deno.test(`${name} never locks a knee, which would pop`, () => {
    const clip = builtInClip(name);
    for (const phase of phases(200)) {
      const bend = degrees(quat.angle(sampleClip(clip, phase * clip.duration).rotations.leftLowerLeg, quat.IDENTITY));
      assert.ok(bend > 3 && bend < 125, `${bend}° at ${phase}`);
    }
  });
}

Deno.test("on another rig's legs, a flat foot keeps the ground's speed within 5%", () => {
  const rest = new TPose(builtInRig("unity-chan")), clip = builtInClip("walk");
  const [from, to] = [0.1, 0.28].map((time) => play(clip, time, rest).at.leftFoot[2]);
  assert.ok(Math.abs((from - to) / 0.18 / (clip.speed * rest.legLength) - 1) < 0.05);
});

Deno.test("walk and run pass over the same foot at the same phase, with the arms against the legs", () => {
  for (const clip of ["walk", "run"].map(builtInClip)) {
    const at = (phase) => play(clip, phase * clip.duration).at;
    assert.ok(at(0.25).leftFoot[1] < 0.1 && Math.abs(at(0.25).leftFoot[2]) < 0.13, clip.name);
    assert.ok(at(0.75).rightFoot[1] < 0.1 && Math.abs(at(0.75).rightFoot[2]) < 0.13, clip.name);
    assert.ok(at(0).leftFoot[2] > 0.2 && at(0).rightHand[2] > at(0).leftHand[2] + 0.2, clip.name);
  }
});

Deno.test("wave keys the right arm alone, and swings its hand above the shoulder", () => {
  const clip = builtInClip("wave"), hands = phases(24).map((phase) => play(clip, phase * clip.duration).at.rightHand);
  assert.deepEqual(keyedIn("wave"), ["rightShoulder", "rightUpperArm", "rightLowerArm", "rightHand"]);
  assert.ok(quat.rotate(play(clip, 0).turn.rightHand, [0, -1, 0])[2] > 0.85, "the palm faces forward");
  assert.ok(!clip.keysRoot && hands.every(([, y]) => y > 1.5));
  assert.ok(Math.max(...hands.map(([x]) => x)) - Math.min(...hands.map(([x]) => x)) > 0.15);
});

Deno.test("the layers key nothing that the gaits would erase", () => {
  const main = new Set(["idle", "walk", "run"].flatMap(keyedIn));
  for (const name of BUILT_IN_CLIP_NAMES.filter((name) => /^(mouth|costume|height)/.test(name))) {
    assert.ok(!builtInClip(name).keysRoot && !keyedIn(name).some((bone) => main.has(bone)), name);
  }
});

Deno.test("the mouth loops key VRM expressions from 0 to 1, and open less as the mood sinks", () => {
  const widest = ["positive", "normal", "negative"].map((mood) => {
    const { values } = builtInClip(`mouth-${mood}`), all = [...values.values()].flatMap((row) => [...row]);
    assert.deepEqual([...values.keys()], ["aa", "ih", "ou", "ee", "oh", "happy", "sad"]);
    assert.ok(all.every((value) => value >= 0 && value <= 1));
    return Math.max(...values.get("aa"));
  });
  assert.ok(widest[0] > widest[1] && widest[1] > widest[2] && widest[2] > 0.2);
});

const SHORTEST = Array.from(builtInClip("height").proportions, (gain) => 1 - gain);

Deno.test("height at alpha −1 makes the mannequin 0.8 as tall", () => {
  const top = play(builtInClip("height"), 0, MANNEQUIN, SHORTEST).point("head", [0, 0.17, 0])[1];
  assert.ok(Math.abs(top / 1.75 - 0.8) < 0.01, `${top} m`);
});

Deno.test("high-five brings a forward palm to the midline, where the shortest character can reach", () => {
  const clip = builtInClip("high-five"), { at, turn } = play(clip, HIGH_FIVE.time);
  assert.ok(vec3.distance(at.rightHand, HIGH_FIVE.wrist) < 0.003, `${at.rightHand}`);
  assert.ok(degrees(vec3.angle(quat.rotate(turn.rightHand, [0, -1, 0]), vec3.Z)) < 1);
  for (const phase of phases(100)) {
    // The partner's hand is at −x, so the two can only go through each other near the midline.
    const [x, , z] = play(clip, phase * clip.duration).at.rightMiddleDistal;
    assert.ok(x < -0.06 || z < HIGH_FIVE.distance / 2, `${phase}`);
  }
  const short = play(clip, HIGH_FIVE.time, MANNEQUIN, SHORTEST).at;
  const arm = vec3.distance(short.rightUpperArm, short.rightLowerArm) +
    vec3.distance(short.rightLowerArm, short.rightHand);
  const share = vec3.distance(short.rightUpperArm, at.rightHand) / arm;
  assert.ok(share < 0.98, `${share} of the arm`);
});
