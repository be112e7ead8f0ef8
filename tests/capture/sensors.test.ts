// The JSON of sensors other than the Kinect v2. These files are simulated, after each program's source or manual.
import assert from "node:assert/strict";
import { chunkToBinary } from "../../src/capture/binary/write.ts";
import { Joint } from "../../src/capture/joints.ts";
import { FrameReader } from "../../src/capture/read.ts";
import { SENSORS } from "../../src/capture/sensors/sensors.ts";
import { frameFromChunk } from "../../src/capture/write.ts";
import { BODY_STRIDE } from "../../src/kernels/body-layout.ts";
import { dice } from "../rig/support/reroll.ts";
import { AZURE_ORDER, azurePositions, kinect1Positions, landmarks, MEDIAPIPE_ORDER, puppet } from "./puppet.ts";

const POSES = [0, 1, 2].map((i) => puppet({ x: 0.5, raise: 30 * i }));
const snake = (name) => name.replace(/(.*)(Left|Right)/, "$2_$1").replace(/([a-z])([A-Z])/g, "$1_$2");
const xyz = ([x, y, z]) => ({ x, y, z });

function read(value, options = {}) {
  const warnings = [], reader = new FrameReader({ ...options, onWarning: (message) => warnings.push(message) });
  const bytes = value instanceof Uint8Array
    ? value
    : new TextEncoder().encode(typeof value === "string" ? value : JSON.stringify(value));
  const chunks = [...reader.push(bytes), ...reader.finish()];
  const rows = chunks.flatMap(({ ids, bodies }) =>
    ids.map((_, i) => bodies.subarray(BODY_STRIDE * i, BODY_STRIDE * (i + 1)))
  );
  return { chunks, rows, warnings, times: chunks.flatMap(({ times }) => [...times]), sensor: reader.recognised.sensor };
}

const lines = (frames) => frames.map((frame) => JSON.stringify(frame)).join("\n");
const each = (frame) => POSES.map((pose, i) => frame(pose, i));
const mediapipe = (frame) => each((pose, i) => ({ time: i / 30, ...frame(landmarks(pose)) }));
const kinectAzure = (pose, confidence = 2) => ({
  id: 1,
  skeleton: {
    joints: azurePositions(pose).map(([cameraX, cameraY, cameraZ], index) => ({
      index,
      cameraX,
      cameraY,
      cameraZ,
      confidence,
    })),
  },
});

// deno-fmt-ignore
const FILES = {
  "azure, offline_processor": {
    bone_list: [["SPINE_CHEST", "SPINE_NAVEL"], ["SPINE_NAVEL", "PELVIS"]],
    frames: each((pose, i) => ({
      bodies: [{ body_id: 1, joint_orientations: AZURE_ORDER.map(() => [1, 0, 0, 0]), joint_positions: azurePositions(pose) }],
      frame_id: i, num_bodies: 1, timestamp_usec: 200_000 + 33_333 * i,
    })),
    joint_names: AZURE_ORDER, k4abt_sdk_version: "1.1.2", source_file: "take.mkv",
  },
  "azure, kinect-azure": each((pose) => ({ bodyFrame: { numBodies: 1, bodies: [kinectAzure(pose)] } })),
  "azure, keyed by name with confidence in words": each((pose) => ({ bodies: [{
    joints: Object.fromEntries(azurePositions(pose).map((at, j) => [AZURE_ORDER[j], { Position: xyz(at), ConfidenceLevel: "Medium" }])),
  }] })),
  "kinect1, lists": each((pose) => kinect1Positions(pose)),
  "kinect1, C# with numbered types": each((pose) => ({ Skeletons: [{
    Joints: kinect1Positions(pose).map(([X, Y, Z], JointType) => ({ JointType, Position: { X, Y, Z }, TrackingState: 2 })),
  }] })),
  "kinect1, keyed by name": each((pose) => Object.fromEntries(kinect1Positions(pose).map((at, j) => [SENSORS.kinect1.joints[j], xyz(at)]))),
  "mediapipe, JavaScript": mediapipe(({ world, image }) => ({ poseLandmarks: image, poseWorldLandmarks: world })),
  "mediapipe, JavaScript tasks, as lines": lines(mediapipe(({ world, image }) => ({ landmarks: [image], worldLandmarks: [world] }))),
  "mediapipe, Python protobuf": mediapipe(({ world, image }) => ({ pose_landmarks: { landmark: image }, pose_world_landmarks: { landmark: world } })),
  "mediapipe, Python lists": { fps: 30, frames: mediapipe(({ world, image }) => ({
    pose_world_landmarks: world.map(Object.values), pose_landmarks: image.map(Object.values),
  })) },
  "mediapipe, keyed by name": mediapipe(({ world, image }) => {
    const keyed = (list) => Object.fromEntries(list.map((point, j) => [snake(MEDIAPIPE_ORDER[j]).toUpperCase(), point]));
    return { world_landmarks: keyed(world), landmarks: keyed(image) };
  }),
  "mediapipe, TensorFlow.js in pixels": mediapipe(({ world, image }) => ({
    width: 640, height: 480,
    keypoints: image.map(({ x, y }, j) => ({ x: 640 * x, y: 480 * y, name: snake(MEDIAPIPE_ORDER[j]).toLowerCase() })),
    keypoints3D: world.map(({ visibility: score, ...at }, j) => ({ ...at, score, name: snake(MEDIAPIPE_ORDER[j]).toLowerCase() })),
  })),
};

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

  Deno.test(`${name}: damaged, it is read as finite numbers or refused`, () => {
    const text = typeof file === "string" ? file : JSON.stringify(file), roll = dice(name.length);
    const values = [...text.matchAll(/-?\d[\d.e-]*|"\w+"/g)];
    for (let round = 0; round < 60; round++) {
      const { index, 0: { length } } = roll.pick(values);
      const junk = roll.pick(["null", "1e30", "-1e308", '"x"', "[]", "{}", "0", "true", '"__proto__"', "[[1]]"]);
      try {
        const { rows } = read(text.slice(0, index) + junk + text.slice(index + length));
        assert.ok(rows.every((row) => row.every(Number.isFinite)), `${junk} at ${index}`);
      } catch (error) {
        assert.equal(error.name, "PosewireError", `${junk} at ${index}: ${error.stack}`);
      }
    }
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
    const empty of [{ poseWorldLandmarks: [] }, { pose_world_landmarks: null }, { worldLandmarks: [], landmarks: [] }, {
      time: 0,
    }]
  ) {
    const { times, rows, sensor } = read([{ ...empty, time: 0 }, { ...seen, time: 0.1 }, { ...empty, time: 0.2 }]);
    assert.deepEqual([times.length, rows.length, sensor], [3, 1, "mediapipe"], JSON.stringify(empty));
  }
});

// deno-fmt-ignore
const REFUSALS = [
  ["image landmarks alone", mediapipe(({ image }) => ({ poseLandmarks: image })), {}, /frame 0.*image landmarks.*pose_world_landmarks/],
  ["two kinds of sensor", [FILES["azure, kinect-azure"][0], FILES["mediapipe, JavaScript"][0]], {}, /frame 1.*MediaPipe Pose's.*before are Azure/],
  ["a sensor that the joints contradict", FILES["azure, kinect-azure"], { sensor: "kinect1" }, /Azure Kinect's.*sensor.* is kinect1/],
  ["a confidence off the scale", { bodies: [kinectAzure(POSES[0], 7)] }, {}, /joint 0 \(pelvis\), confidence is 7.*0 to 3/],
];

for (const [name, file, options, message] of REFUSALS) {
  Deno.test(`refused by name: ${name}`, () => void assert.throws(() => read(file, options), { message }));
}
