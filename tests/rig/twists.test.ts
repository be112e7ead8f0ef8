import assert from "node:assert/strict";
import { Quaternion, Vector3 } from "three";
import { FAR_ENDS } from "../../src/pose/humanoid.ts";
import { assertNear, place, posed, solo, turn } from "../stage/scene-support.ts";
import { addTwistBones, characterWith, detachLimbs } from "./support/characters.ts";

const DEGREE = Math.PI / 180;
const PLAIN = characterWith().rig;
/** Arms as they rest, 40° down. */
const AT_REST = { leftUpperArm: [0, 0, -40], rightUpperArm: [0, 0, 40] };
const aboutX = (degrees) => new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), degrees * DEGREE);
const lowered = new Quaternion().setFromAxisAngle(new Vector3(0, 0, 1), -40 * DEGREE);

const holding = (rig, bones) => posed(solo({ clips: { held: { bones } }, tracks: [{ clip: "held" }] }, { rig }), 0);

/** Degrees by which each named node has turned between two poses, which must be about the line of a limb. */
function rolls(before, after, [from, to], names) {
  const axis = place(before[to]).sub(place(before[from])).normalize();
  return names.map((name) => {
    const { x, y, z, w } = turn(after[name]).multiply(turn(before[name]).invert()), sin = new Vector3(x, y, z);
    assert.ok(sin.clone().cross(axis).length() < 1e-3, `${name} has swung`);
    return 2 * Math.atan(sin.dot(axis) / w) / DEGREE;
  });
}

for (const layout of ["beside", "in line", "Biped"]) {
  const { rig } = characterWith(addTwistBones(layout));

  Deno.test(`a wrist's or an ankle's roll is spread along the limb by twist bones: ${layout}`, () => {
    const rest = holding(rig, AT_REST), arm = ["leftUpperArm", "leftLowerArm", "leftLowerArm_twist", "leftHand"];
    for (const [forearm, hand] of [[0, 80], [40, 40], [80, 0]]) {
      const bones = holding(rig, { ...AT_REST, leftLowerArm: [forearm, 0, 0], leftHand: [hand, 0, 0] });
      assertNear(rolls(rest, bones, ["leftLowerArm", "leftHand"], arm), [0, 20, 60, 80], 0.1);
    }
    const leg = ["leftLowerLeg", "leftLowerLeg_twist", "leftFoot"];
    const toedOut = holding(rig, { ...AT_REST, leftFoot: [0, -40, 0] });
    assertNear(rolls(rest, toedOut, ["leftLowerLeg", "leftFoot"], leg), [10, 30, 40], 0.1);
  });

  Deno.test(`a shoulder's roll builds up to the elbow: ${layout}`, () => {
    const rolled = holding(rig, { ...AT_REST, leftUpperArm: lowered.clone().multiply(aboutX(60)).toArray() });
    const arm = ["leftUpperArm", "leftUpperArm_twist", "leftLowerArm", "leftLowerArm_twist", "leftHand"];
    assertNear(rolls(holding(rig, AT_REST), rolled, ["leftUpperArm", "leftLowerArm"], arm), [20, 60, 60, 60, 60], 0.1);
  });

  Deno.test(`twist bones move no joint, and stay on their limbs even where those are loose: ${layout}`, () => {
    const character = { height: 0.5, tracks: [{ clip: "high-five" }] };
    const expected = posed(solo(character, { rig: PLAIN }), 0.9);
    for (const each of [rig, characterWith(addTwistBones(layout), detachLimbs).rig]) {
      const bones = posed(solo(character, { rig: each }), 0.9);
      for (const bone of ["rightLowerArm", "rightHand", "leftLowerLeg", "leftFoot"]) {
        assertNear(place(bones[bone]), place(expected[bone]), 1e-3, bone);
      }
      assertNear(place(bones.rightLowerArm_twist), place(bones.rightLowerArm).lerp(place(bones.rightHand), 0.5), 1e-4);
    }
  });
}

Deno.test("a twist bone never jumps, although a hand rolls through a whole turn", () => {
  const { rig } = characterWith(addTwistBones("beside"));
  const keys = [0, 1, 2, 3, 4].map((time) => ({ time, bones: { leftHand: aboutX(90 * time).toArray() } }));
  const scene = solo({ clips: { spin: keys }, tracks: [{ clip: "spin" }] }, { rig });
  const steps = Array.from({ length: 180 }, (_, i) => turn(posed(scene, i / 45).leftLowerArm_twist));
  for (let i = 1; i < steps.length; i++) assert.ok(steps[i].angleTo(steps[i - 1]) < 10 * DEGREE, `at ${2 * i}°`);
});

Deno.test("twist bones are animated after the humanoid ones, and what hangs off a limb is not one", () => {
  const { rig } = characterWith(addTwistBones("beside"), (figure) => {
    const { leftLowerArm, leftHand } = figure.bones, from = leftLowerArm.position.clone().lerp(leftHand.position, 0.5);
    const flesh = [{ from, to: from.clone().add(new Vector3(0, 0, -0.4)), radius: 0.02 }];
    Object.assign(figure.add(leftLowerArm, from), { name: "tassel", flesh });
  });
  const { skeleton, animated } = solo({}, { rig }).header;
  const others = animated.slice(Object.keys(rig.bones).length).map((entry) => skeleton[entry].name);
  assert.deepEqual(others.sort(), [...FAR_ENDS.keys()].map((bone) => `${bone}_twist`).sort());
});
