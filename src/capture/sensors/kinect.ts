import { JOINT_NAMES } from "../joints.ts";
import type { Sensor } from "./sensor.ts";

export const KINECT2: Sensor = {
  name: "kinect2",
  title: "Kinect v2",
  joints: JOINT_NAMES,
  axes: [1, 1, 1],
  units: "m",
  maxConfidence: 2,
  confidence: (state) => state / 2,
  seesBacks: false,
  seesDepth: true,
};

export const KINECT1: Sensor = {
  ...KINECT2,
  name: "kinect1",
  title: "Kinect v1",
  joints: ["hipCenter", "spine", "shoulderCenter", ...JOINT_NAMES.slice(3, 20)],
  // Its centres are higher than a v2's, and its spine joint is only just above the hips'.
  blends: {
    spineBase: { hipCenter: 0.4, hipLeft: 0.3, hipRight: 0.3 },
    spineMid: { hipCenter: 0.3, spine: 0.2, shoulderCenter: 0.25, shoulderLeft: 0.125, shoulderRight: 0.125 },
    spineShoulder: { shoulderCenter: 0.5, shoulderLeft: 0.25, shoulderRight: 0.25 },
    neck: { shoulderCenter: 0.85, head: 0.15 },
  },
};
