import assert from "node:assert/strict";
import { Quaternion, Vector3 } from "three";
import { HIGH_FIVE } from "../../src/motion/clips/built-in.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { TPose } from "../../src/rig/t-pose.ts";
import { Scene } from "../../src/stage/scene/scene.ts";
import { readData, readRealRig, REAL_RIGS, realUnityChan } from "../rig/support/real-rigs.ts";
import { loadNodes } from "../rig/support/rigs.ts";
import { skinned } from "../rig/support/solid.ts";
import { needs } from "../support/needs.ts";
import { assign, example, frameAt, place, turn } from "./scene-support.ts";

const EXAMPLE = example("high-five"), HIT = EXAMPLE.commands[0].at + HIGH_FIVE.time;
const [MANNEQUIN, UNITY_CHAN] = ["mannequin", "unity-chan"].map(builtInRig);

/** The example, with changes to each of its characters. */
const varied = (first = {}, second = {}, more = {}) => ({
  ...EXAMPLE,
  characters: EXAMPLE.characters.map((character, i) => ({ ...character, ...[first, second][i] })),
  ...more,
});
const alone = (json, i) => ({
  ...json,
  characters: [json.characters[i]],
  commands: json.commands.filter(({ id }) => id === json.characters[i].id),
});
const bodiesAt = (scene, time) => frameAt(scene, time).poses.map((pose) => assign(scene.header, pose));
const wristGap = (scene) =>
  bodiesAt(scene, HIT).map(({ rightHand }) => place(rightHand)).reduce((a, b) => a.sub(b)).length();

const scaled = (rig, by) => ({
  ...rig,
  name: `${rig.name}-${by}`,
  nodes: rig.nodes.map((node) => ({ ...node, translation: node.translation.map((value) => value * by) })),
});

/** The greatest change of velocity of a wrist, an elbow or the head, in metres a frame at 240 frames a second. */
function jolt(scene) {
  const rows = Array.from(
    { length: 500 },
    (_, frame) =>
      bodiesAt(scene, 0.7 + frame / 240).flatMap((body) => [body.rightHand, body.rightLowerArm, body.head].map(place)),
  );
  return Math.max(
    ...rows.slice(2).flatMap((row, i) =>
      row.map((at, k) => at.clone().add(rows[i][k]).addScaledVector(rows[i + 1][k], -2).length())
    ),
  );
}

/** Palms face each other along the line between the wrists, the legs are the clip's own, and nothing pops. */
function assertMeets(rig, json = EXAMPLE) {
  const scene = Scene.from(json, { rig }), solos = [0, 1].map((i) => Scene.from(alone(json, i), { rig }));
  const toTPose = new Quaternion(...new TPose(rig).rotation("rightHand")).invert();
  for (const time of [HIT, HIT + 0.09]) {
    const [a, b] = bodiesAt(scene, time).map(({ rightHand }) => ({
      at: place(rightHand),
      palm: new Vector3(0, -1, 0).applyQuaternion(turn(rightHand).normalize().multiply(toTPose)),
    }));
    const across = b.at.clone().sub(a.at);
    assert.ok(a.palm.dot(b.palm) < -0.99, `${rig.name}: the palms do not face`);
    assert.ok(across.dot(a.palm) > 0, `${rig.name}: the hands have crossed`);
    assert.ok(across.projectOnPlane(a.palm).length() < 0.005, `${rig.name}: ${across.length()} m to one side`);
  }
  const shifts = bodiesAt(scene, 0).map(({ hips }, i) => place(hips).sub(place(bodiesAt(solos[i], 0)[0].hips)));
  for (let time = 0; time < 4; time += 0.25) {
    bodiesAt(scene, time).forEach((body, i) => {
      for (const foot of ["leftFoot", "rightFoot"]) {
        const expected = place(bodiesAt(solos[i], time)[0][foot]).add(shifts[i]);
        assert.ok(place(body[foot]).distanceTo(expected) < 1e-4, `${rig.name}: ${foot} at ${time} s`);
      }
    });
  }
  // The strike's own stop is the sharpest thing in the clip.
  const usual = Math.max(...solos.map(jolt)), found = jolt(scene);
  assert.ok(found < 1.5 * usual, `${rig.name}: a jolt of ${found} m, against ${usual} m`);
  return scene;
}

Deno.test("the high-five example meets within 3 cm on the built-in rigs, who stand where it says", () => {
  for (const rig of [MANNEQUIN, UNITY_CHAN]) {
    const scene = assertMeets(rig);
    assert.ok(wristGap(scene) < 0.03);
    assert.deepEqual(frameAt(scene, HIT).poses.map(({ root }) => root.position[0]), [-0.4, 0.4]);
    assert.deepEqual(scene.summary.warnings, []);
  }
});

Deno.test("palms meet on every real rig, and their skins touch within 3 cm", needs("shared"), async () => {
  const unskinned = [
    REAL_RIGS.vrm1,
    REAL_RIGS.rigify,
    "rigs/awkward/valid_meshopt.glb",
    "rigs/awkward/cmu_jumping_jacks.bvh",
  ];
  for (const path of unskinned) assertMeets(readRealRig(path));
  assert.ok(wristGap(assertMeets(loadNodes(realUnityChan().nodes))) < 0.03);
  const { vrm0, vrm1beta, unreal, kaykit } = REAL_RIGS;
  for (const path of [vrm0, vrm1beta, unreal, kaykit, "rigs/bunny.glb", "rigs/awkward/quaternius_businessman.glb"]) {
    const rig = readRealRig(path), scene = assertMeets(rig), model = await skinned(readData(path), rig);
    const [near, far] = frameAt(scene, HIT).poses.map((pose) =>
      model.posed(scene.header, pose).points.filter((_, v) => /^right(Hand|Index|Middle)/.test(model.vertices[v].bone))
    );
    const gap = Math.min(...near.map((p) => Math.min(...far.map((q) => p.distanceTo(q)))));
    assert.ok(gap < 0.03, `${path}: ${gap} m`);
  }
});

Deno.test("hands meet from other places, at other heights, and between two different rigs", () => {
  for (
    const json of [
      varied({ position: [-0.5, 0, 0.1] }, { position: [0.55, 0, -0.05], height: 0 }),
      varied({ position: [-0.25, 0, 0], hands: "own" }, { position: [0.3, 0, 0], hands: "own", height: 1 }),
      varied({ position: [3, 0, 1], yaw: 160 }, { position: [3, 0, 0.2], yaw: 15 }),
    ]
  ) assert.ok(wristGap(assertMeets(MANNEQUIN, json)) < 0.03);
  assert.ok(wristGap(Scene.from(varied({ rig: "unity-chan" }))) < 0.03);
});

Deno.test("bodies too small or too large for the scene's distance are moved for the whole scene, with a warning", () => {
  for (const [size, word] of [[0.4, /m nearer/], [4, /m further apart/]]) {
    const scene = assertMeets(scaled(MANNEQUIN, size));
    assert.deepEqual(scene.summary.warningCodes, ["characters-moved"]);
    assert.match(scene.summary.warnings[0], word);
  }
});

Deno.test("a meeting that is ordered live moves nobody, and says so if it is out of reach", () => {
  for (const [rig, codes] of [[UNITY_CHAN, []], [scaled(MANNEQUIN, 0.4), ["meeting-out-of-reach"]]]) {
    const scene = Scene.from({ ...EXAMPLE, commands: [] }, { rig });
    for (const command of Scene.from(EXAMPLE).compiled.commands) scene.prepare(command, 0)();
    assert.equal(wristGap(scene) < 0.03, codes.length === 0);
    assert.equal(frameAt(scene, HIT).poses[0].root.position[0], -0.4);
    assert.deepEqual(scene.summary.warningCodes, codes);
  }
});

Deno.test("seeking into a meeting gives the frame that stepping does", () => {
  const stepped = Scene.from(EXAMPLE, { rig: UNITY_CHAN });
  for (let frame = 0; frame < 45; frame++) stepped.frame(frame / 30);
  for (const time of [1.5, 1.9, 1.2]) {
    assert.deepEqual(frameAt(stepped, time), frameAt(Scene.from(EXAMPLE, { rig: UNITY_CHAN }), time));
  }
});

Deno.test("those who are far apart, face away, are out of step or have the arm masked play the clip as if alone", () => {
  const changed = (change) => ({
    commands: EXAMPLE.commands.map((command, i) => i === 2 ? { ...command, ...change } : command),
  });
  for (
    const json of [
      varied({ position: [-2, 0, 0] }),
      varied({ yaw: -90 }),
      varied({}, {}, changed({ from: 0.4 })),
      varied({}, {}, changed({ mask: "lowerBody" })),
    ]
  ) {
    const scene = Scene.from(json, { rig: UNITY_CHAN });
    frameAt(scene, HIT).poses.forEach((pose, i) =>
      assert.deepEqual(pose, frameAt(Scene.from(alone(json, i), { rig: UNITY_CHAN }), HIT).poses[0])
    );
  }
});
