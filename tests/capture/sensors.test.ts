// The JSON of sensors other than the Kinect v2.
import assert from "node:assert/strict";
import { chunkToBinary } from "../../src/capture/binary/write.ts";
import { Joint } from "../../src/capture/joints.ts";
import { FrameReader } from "../../src/capture/read.ts";
import { SENSORS } from "../../src/capture/sensors/sensors.ts";
import { frameFromChunk } from "../../src/capture/write.ts";
import { BODY_STRIDE } from "../../src/kernels/body-layout.ts";
import { azurePositions, landmarks } from "./puppet.ts";
import { FILES, kinectAzure, lines, mediapipe, POSES } from "./sensor-json-samples.ts";
import { imageWithDepth } from "./sensor-samples.ts";

function read(value, options = {}) {
  const warnings = [], reader = new FrameReader({ ...options, onWarning: (_code, message) => warnings.push(message) });
  const bytes = value instanceof Uint8Array
    ? value
    : new TextEncoder().encode(typeof value === "string" ? value : JSON.stringify(value));
  const chunks = [...reader.push(bytes), ...reader.finish()];
  const rows = chunks.flatMap(({ ids, bodies }) =>
    ids.map((_, i) => bodies.subarray(BODY_STRIDE * i, BODY_STRIDE * (i + 1)))
  );
  return { chunks, rows, warnings, times: chunks.flatMap(({ times }) => [...times]), sensor: reader.recognised.sensor };
}

for (const [name, file] of Object.entries(FILES)) {
  Deno.test(`${name}: joints come out in camera space`, () => {
    const { rows, times, sensor, warnings } = read(file);
    assert.deepEqual([sensor, warnings, rows.length], [name.split(",")[0], [], 3]);
    assert.ok(Math.abs(times[2] - 2 / 30) < 1e-4, `${times}`);
    // Without depth, the distance rests on a guess at the lens.
    const within = sensor === "mediapipe" ? [0.02, 0.02, 0.2] : [1e-4, 1e-4, 1e-4];
    POSES.forEach((pose, i) => {
      for (const joint of ["wristLeft", "elbowRight", "ankleLeft"]) {
        const { x, y, z } = pose[joint], found = rows[i].subarray(4 * Joint[joint], 4 * Joint[joint] + 4);
        [-x, y - 1, 3.5 - z].forEach((right, axis) =>
          assert.ok(Math.abs(found[axis] - right) < within[axis], `${joint} ${found}`)
        );
        assert.equal(found[3], 1);
      }
    });
  });

  Deno.test(`${name}: a take and binary frames keep the sensor and every number`, () => {
    const { chunks, rows, sensor } = read(file);
    const take = lines(chunks.flatMap((chunk) => [...chunk.times].map((_, i) => frameFromChunk(chunk, i))));
    assert.deepEqual([read(take).sensor, read(take).rows, read(take).warnings], [sensor, rows, []]);
    const binary = read(chunkToBinary(chunks[0]));
    assert.deepEqual([binary.sensor, binary.rows], [sensor, rows.slice(0, chunks[0].ids.length)]);
  });
}

Deno.test("every table names only joints that its sensor has, in blends that keep a point a point", () => {
  for (const { joints, blends = {}, bones = {}, face = {} } of Object.values(SENSORS)) {
    for (const [table, total] of [[blends, 1], [face, 0]]) {
      for (const blend of Object.values(table)) {
        assert.deepEqual(Object.keys(blend).filter((name) => !joints.includes(name)), []);
        assert.ok(Math.abs(Object.values(blend).reduce((sum, weight) => sum + weight) - total) < 1e-9);
      }
    }
    for (const [joint] of Object.values(bones)) assert.ok(joints.includes(joint));
  }
});

Deno.test("confidence is kept as a fraction, through a take and binary frames too", () => {
  const frame = (visibility) => ({
    worldLandmarks: landmarks(POSES[0], undefined, (name) => name === "wristLeft" ? visibility : 1).world,
  });
  const { chunks, rows } = read([0.2, 0.4, 0.6].map(frame)), found = rows.map((row) => row[4 * Joint.wristLeft + 3]);
  assert.ok(0.5 < found[0] && found[0] < found[1] && found[1] < found[2] && found[2] < 1, `${found}`);
  assert.deepEqual(read(frameFromChunk(chunks[0], 0)).rows[0], rows[0]);
  assert.deepEqual(read(chunkToBinary(chunks[0])).rows[0], rows[0]);
  assert.equal(read({ bodies: [kinectAzure(POSES[0], 1)] }).rows[0][3], 0.5);
});

Deno.test("a result with nobody in it is an empty frame", () => {
  const [seen] = FILES["mediapipe, JavaScript"];
  for (
    const empty of [{ poseWorldLandmarks: [] }, { pose_world_landmarks: null }, { poses: [] }, {
      worldLandmarks: [],
      landmarks: [],
    }, {
      time: 0,
    }]
  ) {
    const { times, rows, sensor } = read([{ ...empty, time: 0 }, { ...seen, time: 0.1 }, { ...empty, time: 0.2 }]);
    assert.deepEqual([times.length, rows.length, sensor], [3, 1, "mediapipe"], JSON.stringify(empty));
  }
});

Deno.test("image landmarks alone give the bodies that a table of them does", () => {
  const frames = imageWithDepth(4 / 3), table = read(frames.join("\n"));
  const keyed = (joints) => Object.fromEntries(joints.map((joint, j) => [`landmark_${j}`, joint]));
  for (
    const file of [
      frames,
      frames.map(keyed),
      frames.map((pose) => ({ pose })),
      frames.map((landmarks) => ({ landmarks })),
    ]
  ) {
    const { rows, warnings } = read(file);
    assert.deepEqual([rows, warnings], [table.rows, table.warnings]);
  }
  const sized = read({ landmarks: frames[0], width: 640, height: 480 }, { keepClock: true });
  assert.deepEqual(sized.rows[0], table.rows[0]);
});

Deno.test("confidences may be a list of their own", () => {
  const confidence_levels = Array(32).fill(2).with(7, 1);
  const [row] = read({ bodies: [{ joint_positions: azurePositions(POSES[0]), confidence_levels }] }).rows;
  assert.deepEqual([Joint.wristLeft, Joint.wristRight].map((joint) => row[4 * joint + 3]), [0.5, 1]);
});

Deno.test("Azure's joints with only y negated, as Unity has them, keep the head above the neck", () => {
  const positions = azurePositions(POSES[0]), [right] = read([positions]).rows;
  const { rows: [row], warnings } = read([positions.map(([x, y, z]) => [x, -y, z])]);
  assert.match(warnings.join(), /upside down/);
  row.subarray(0, 100).forEach((value, i) => assert.ok(Math.abs(value - right[i]) < 1e-6, `${i}`));
});

// deno-fmt-ignore
const REFUSALS = [
  ["joints with no position", { bodies: [{ joints: Array(32).fill({ at: [1, 2, 3] }) }] }, {}, /joint 14.*x, as in most of its joints, is missing/],
  ["a live frame of image landmarks alone", mediapipe(({ image }) => ({ poseLandmarks: image })), { keepClock: true }, /frame 0.*image landmarks.*pose_world_landmarks/],
  ["two kinds of sensor", [FILES["azure, kinect-azure"][0], FILES["mediapipe, JavaScript"][0]], {}, /frame 1.*MediaPipe Pose's.*before are Azure/],
  ["a sensor that the joints contradict", FILES["azure, kinect-azure"], { sensor: "kinect1" }, /Azure Kinect's.*sensor.* is kinect1/],
  ["a confidence off the scale", { bodies: [kinectAzure(POSES[0], 7)] }, {}, /joint 0 \(pelvis\), confidence is 7.*0 to 3/],
];

for (const [name, file, options, message] of REFUSALS) {
  Deno.test(`refused by name: ${name}`, () => void assert.throws(() => read(file, options), { message }));
}
