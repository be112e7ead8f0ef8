import assert from "node:assert/strict";
import { Joint } from "../../src/capture/joints.ts";
import { movePose, rotationX, rotationY, rotationZ, tPose } from "../../src/capture/simulator/pose.ts";
import { simulatedId, VirtualSensor } from "../../src/capture/simulator/sensor.ts";
import { multiply } from "../../src/math/quat.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { frames } from "../server/support.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { documentOf, exportDocument, exportOf, MANNEQUIN } from "./support/exports.ts";

async function table(recording, options = {}, character = undefined) {
  const { text } = await exportOf(recording, { format: "csv", ...options }, character);
  const [heading, ...rows] = text.trimEnd().split("\n").map((line) => line.split(","));
  for (const row of rows) assert.equal(row.length, heading.length);
  return rows.map((row) => Object.fromEntries(row.map((cell, i) => [heading[i], cell])));
}

function held(pose, count, options) {
  const sensor = new VirtualSensor(options);
  return Array.from({ length: count }, (_, i) => sensor.sense([pose], i / 30));
}

const ARMS_DOWN = { leftUpperArm: rotationZ(-90), rightUpperArm: rotationZ(90) };
/** The simulated foot runs 5 cm down and 12 cm forward from the ankle. */
const FLAT_FOOT = -Math.atan2(5, 12) * 180 / Math.PI;

/** World rotations, and the angles that differ from standing with the arms down. */
const POSES = [
  [{}, {}],
  [{ leftUpperArm: rotationZ(0), rightUpperArm: rotationZ(-60) }, {
    left_shoulder_abduction: 90,
    right_shoulder_abduction: 150,
  }],
  [
    { leftUpperArm: multiply(rotationX(-120), rotationZ(-90)), rightUpperArm: multiply(rotationX(40), rotationZ(90)) },
    { left_shoulder_flexion: 120, right_shoulder_flexion: -40 },
  ],
  [{ leftUpperArm: rotationY(-30) }, { left_shoulder_flexion: 45, left_shoulder_abduction: 45 * Math.sqrt(3) }],
  [{ rightLowerArm: multiply(rotationX(-110), rotationZ(90)) }, { right_elbow_flexion: 110 }],
  [{ leftUpperLeg: rotationX(-100), leftLowerLeg: rotationX(-30) }, { left_hip_flexion: 100, left_knee_flexion: 70 }],
  [{ leftUpperLeg: rotationZ(-10), rightUpperLeg: rotationZ(-35) }, {
    left_hip_abduction: -10,
    right_hip_abduction: 35,
  }],
  [{ rightFoot: rotationX(-15) }, { right_ankle_flexion: FLAT_FOOT + 15 }],
  [{ neck: rotationX(25) }, { neck_flexion: 25 }],
  [{ neck: rotationZ(-20) }, { neck_side_bend: 20 }],
  [{ chest: rotationX(30) }, { trunk_flexion: 30, left_shoulder_flexion: 30, right_shoulder_flexion: 30 }],
  [{ chest: rotationZ(15) }, { trunk_side_bend: -15, left_shoulder_abduction: -15, right_shoulder_abduction: 15 }],
];

Deno.test("every angle is that of the pose, however the person and the sensor are turned", async () => {
  for (const [turned, angles] of POSES) {
    const pose = movePose(tPose({ ...ARMS_DOWN, ...turned }), [0.4, 0, 0], 50);
    const row = (await table(held(pose, 5, { pitch: 15, roll: -5 })))[2];
    const wanted = { left_ankle_flexion: FLAT_FOOT, right_ankle_flexion: FLAT_FOOT, ...angles };
    for (const [column, cell] of Object.entries(row).slice(2)) {
      const [, name, kind] = /(.*)_(.*)/.exec(column);
      if (kind === "state") assert.equal(cell, "measured");
      else {assert.ok(
          cell && Math.abs(cell - (wanted[name] ?? 0)) < 0.1,
          `${column} is ${cell}, for ${Object.keys(angles)}`,
        );}
    }
  }
});

Deno.test("the table is the same whatever the rig, mirror, solver or raw", async () => {
  const walk = frames(90, { action: "walk", noise: 1 }), options = { mirror: true, solver: "orientation", raw: true };
  assert.deepEqual(await table(walk, options, { rig: builtInRig("unity-chan") }), await table(walk));
});

Deno.test("cleaned angles are in step with raw ones, and nearer the truth", async () => {
  const truth = await table(frames(400, { action: "squat" })),
    noisy = await table(frames(400, { action: "squat", noise: 1 }));
  const error = (rows, kind) =>
    Math.sqrt(
      rows.reduce((sum, row, i) => sum + (row[`left_knee_flexion_${kind}`] - truth[i].left_knee_flexion_raw) ** 2, 0) /
        400,
    );
  assert.ok(error(truth, "clean") < 1.5, `${error(truth, "clean")}°`);
  assert.ok(error(noisy, "clean") < 0.8 * error(noisy, "raw"), `${error(noisy, "clean")}° and ${error(noisy, "raw")}°`);
});

Deno.test("a spike is inferred, a gap is filled, a long loss is empty, and a repaired swap is inferred", async () => {
  const list = held(tPose({ ...ARMS_DOWN, rightLowerArm: multiply(rotationX(-90), rotationZ(90)) }), 150);
  const change = (from, to, edit) => list.slice(from, to).forEach(({ bodies }) => edit(bodies[0].joints));
  change(20, 25, (joints) => Object.assign(joints[Joint.wristLeft], { cameraX: -0.7, trackingState: 1 }));
  change(40, 45, (joints) => joints[Joint.wristRight].trackingState = 0);
  change(60, 63, (joints) => {
    for (const [left, right] of [[4, 8], [5, 9], [6, 10], [7, 11]]) {
      [joints[left], joints[right]] = [{ ...joints[right], jointType: left }, { ...joints[left], jointType: right }];
    }
  });
  change(80, 150, (joints) => joints[Joint.ankleLeft].trackingState = 0);
  const rows = await table(list);
  const sample = (row, name) =>
    ["raw", "clean", "state"].map((kind) => row[`${name}_flexion_${kind}`])
      .map((cell) => /\d/.test(cell) ? 10 * Math.round(cell / 10) + 0 : cell);
  assert.deepEqual(sample(rows[22], "left_elbow").slice(1), [0, "inferred"]);
  assert.ok(rows[22].left_elbow_flexion_raw > 45);
  assert.deepEqual(sample(rows[22], "left_shoulder"), [0, 0, "measured"]);
  assert.deepEqual(sample(rows[42], "right_elbow"), ["", 90, "filled"]);
  assert.deepEqual(sample(rows[61], "right_elbow"), [0, 90, "inferred"]);
  assert.deepEqual(sample(rows[149], "left_knee"), ["", "", ""]);

  const doubled = await table(list, { fps: 60 });
  assert.deepEqual([78, 79].map((i) => sample(doubled[i], "right_elbow")), [[90, 90, "measured"], ["", 90, "filled"]]);
});

Deno.test("a tracked sample that the filter held out is filled, not measured", async () => {
  for (const live of [false, true]) {
    const list = held(tPose(ARMS_DOWN), 40);
    list[20].bodies[0].joints[Joint.wristLeft].cameraZ -= 0.3;
    const states = (await table(list, { live })).slice(18, 24).map((row) => row.left_elbow_flexion_state);
    assert.deepEqual(states, ["measured", "measured", "filled", "measured", "measured", "measured"]);
  }
});

Deno.test("an ankle whose foot hops about is inferred, and one that flexes is measured", async () => {
  const sensor = new VirtualSensor();
  const rows = await table(Array.from({ length: 120 }, (_, i) => {
    const feet = { leftFoot: rotationX(i % 7 < 2 ? 35 : 0), rightFoot: rotationX(20 * Math.sin(i / 10)) };
    return sensor.sense([tPose({ ...ARMS_DOWN, ...feet })], i / 30);
  }));
  const statesOf = (side) => [...new Set(rows.slice(15).map((row) => row[`${side}_ankle_flexion_state`]))];
  assert.deepEqual([statesOf("left"), statesOf("right")], [["inferred"], ["measured"]]);
});

Deno.test(
  "the real walker's knee follows the sensor's correction, and is not measured until it has",
  needs("shared"),
  async () => {
    const file = JSON.parse(await Deno.readTextFile(sharedPath("data/recordings/kinect2_walker.json")));
    for (const live of [false, true]) {
      const rows = await table(file.bodyFrame ?? file, { live });
      for (const row of rows.slice(6, 12)) assert.notEqual(row.left_knee_flexion_state, "measured");
      const { left_knee_flexion_raw: raw, left_knee_flexion_clean: clean } = rows[11];
      assert.ok(Math.abs(clean - raw) < 6, `${clean}° for ${raw}°`);
      const ankles = rows.filter((row) => row.left_ankle_flexion_state === "measured");
      assert.ok(ankles.length < 0.1 * rows.length, `${ankles.length} ankle angles are measured`);
    }
  },
);

Deno.test("ids stay exact text in a spreadsheet, and none can start a formula or a cell", async () => {
  const sensor = new VirtualSensor(), ids = [simulatedId(0), '=1+1;@A1,"x" !'];
  const recording = [0, 1].map((time) =>
    sensor.sense(ids.map((id, i) => ({ ...movePose(tPose(), [i, 0, 0]), id })), time)
  );
  const cells = (await table(recording)).slice(0, 2).map(({ person }) => person);
  assert.equal(cells[0], "id_72057594037928241");
  assert.match(cells[1], /^id_[\w%]+$/);
  assert.equal(decodeURIComponent(cells[1].slice(3)), ids[1]);
});

Deno.test("poses that no sensor measured are refused", async () => {
  const exported = exportDocument(await documentOf(frames(2)), "csv", { mannequin: MANNEQUIN });
  await assert.rejects(exported, { code: "no-source-skeleton" });
});
