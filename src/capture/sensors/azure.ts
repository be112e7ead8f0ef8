// Azure Kinect's body tracker, which the Orbbec Femto Bolt runs too.
import { type Vec3, X, Y, Z } from "../../math/vec3.ts";
import { bothSides, leftThenRight, type Sensor } from "./sensor.ts";

const MINUS_X: Vec3 = [-1, 0, 0], MINUS_Y: Vec3 = [0, -1, 0], MINUS_Z: Vec3 = [0, 0, -1];

export const AZURE: Sensor = {
  name: "azure",
  title: "Azure Kinect",
  joints: [
    ...["pelvis", "spineNavel", "spineChest", "neck"],
    ...leftThenRight("clavicle", "shoulder", "elbow", "wrist", "hand", "handTip", "thumb"),
    ...leftThenRight("hip", "knee", "ankle", "foot"),
    ...["head", "nose", "eyeLeft", "earLeft", "eyeRight", "earRight"],
  ],
  axes: [-1, -1, 1],
  units: "mm",
  // None, low, medium, and a "high" that the SDK defines and does not use.
  maxConfidence: 3,
  confidence: (level) => Math.min(level / 2, 1),
  blends: {
    spineBase: { pelvis: 1 },
    spineMid: { spineNavel: 0.35, spineChest: 0.65 },
    spineShoulder: { neck: 1 },
    neck: { head: 1 },
    // Its hand joint strays far off the line to the fingertips, and their errors differ, so both are mixed in.
    ...bothSides((side) => ({
      [`hand${side}`]: { [`hand${side}`]: 0.5, [`handTip${side}`]: 0.25, [`wrist${side}`]: 0.25 },
    })),
    // Its feet slope more steeply than a Kinect v2's, so the toes are raised along the shin.
    ...bothSides((side) => ({ [`foot${side}`]: { [`foot${side}`]: 1, [`knee${side}`]: 0.1, [`ankle${side}`]: -0.1 } })),
  },
  // Its quaternions are of the bone that starts at a joint. The hands' are left out: the thumb shows their roll.
  // deno-fmt-ignore
  bones: {
    spineBase: ["pelvis", X, Y], spineMid: ["spineNavel", X, Y], spineShoulder: ["spineChest", X, Y], neck: ["neck", X, Y],
    elbowLeft: ["shoulderLeft", X, MINUS_Z], elbowRight: ["shoulderRight", MINUS_X, Z],
    wristLeft: ["elbowLeft", X, Y], wristRight: ["elbowRight", MINUS_X, MINUS_Y],
    kneeLeft: ["hipLeft", MINUS_X, Z], kneeRight: ["hipRight", X, MINUS_Z],
    ankleLeft: ["kneeLeft", MINUS_X, Z], ankleRight: ["kneeRight", X, MINUS_Z],
  },
  face: {
    left: { earLeft: 1, earRight: -1 },
    ahead: { eyeLeft: 1, eyeRight: 1, earLeft: -1, earRight: -1 },
  },
  seesBacks: true,
  seesDepth: true,
};
