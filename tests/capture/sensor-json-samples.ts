// A simulated figure in the JSON of the other sensors, after each program's source or manual.
import { SENSORS } from "../../src/capture/sensors/sensors.ts";
import { AZURE_ORDER, azurePositions, kinect1Positions, landmarks, MEDIAPIPE_ORDER, puppet } from "./puppet.ts";

export const POSES = [0, 1, 2].map((i) => puppet({ x: 0.5, raise: 30 * i }));
const snake = (name) => name.replace(/(.*)(Left|Right)/, "$2_$1").replace(/([a-z])([A-Z])/g, "$1_$2");
const xyz = ([x, y, z]) => ({ x, y, z });

export const lines = (frames) => frames.map((frame) => JSON.stringify(frame)).join("\n");
const each = (frame) => POSES.map((pose, i) => frame(pose, i));
export const mediapipe = (frame) => each((pose, i) => ({ time: i / 30, ...frame(landmarks(pose)) }));
export const kinectAzure = (pose, confidence = 2) => ({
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
export const FILES = {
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
  "azure, the C structs": each((pose) => ({ id: 1, skeleton: {
    joints: azurePositions(pose).map((v) => ({ position: { v }, orientation: { v: [0, 0, 0, 0] }, confidence_level: 2 })),
  } })),
  "azure, Microsoft's Unity sample": each((pose, i) => ({ TimestampInMs: 100 * i / 3, Bodies: [{
    Id: 1, JointPositions3D: azurePositions(pose).map((at) => xyz(at.map((mm) => mm / 1000))), JointPrecisions: AZURE_ORDER.map(() => 2),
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
  "mediapipe, a result for each pose": mediapipe(({ world, image }) => ({ poses: [{ landmarks: image, world_landmarks: world }] })),
  "mediapipe, a result for each person": mediapipe(({ world, image }) => ({ people: [{ id: 3, landmarks_2d: image, landmarks_3d: world }] })),
  "mediapipe, runs of numbers with no visibility to give": mediapipe(({ world, image }) => {
    const run = (list) => list.flatMap(({ x, y, z }) => [x, y, z, 0]);
    return { world_landmarks: run(world), landmarks: run(image) };
  }),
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
