// MediaPipe Pose's world landmarks. It has no spine, so that is a line from the hips to the shoulders.
import { smoothstep } from "../../math/scalar.ts";
import { type Blend, bothSides, inPairs, type Sensor } from "./sensor.ts";

/** A point on the trunk's midline: 0 at the hip joints, and 1 at the shoulders. */
const onTrunk = (height: number): Blend =>
  bothSides((side) => ({ [`hip${side}`]: (1 - height) / 2, [`shoulder${side}`]: height / 2 }));

export const MEDIAPIPE: Sensor = {
  name: "mediapipe",
  title: "MediaPipe Pose",
  joints: [
    ...["nose", "eyeInnerLeft", "eyeLeft", "eyeOuterLeft", "eyeInnerRight", "eyeRight", "eyeOuterRight"],
    ...inPairs("ear", "mouth", "shoulder", "elbow", "wrist", "pinky", "index", "thumb"),
    ...inPairs("hip", "knee", "ankle", "heel", "footIndex"),
  ],
  axes: [-1, -1, 1],
  units: "m",
  maxConfidence: 1,
  // A limb behind the body has next to no visibility, and is still placed well.
  confidence: (visibility) => 0.5 + 0.5 * smoothstep(0.1, 0.7, visibility),
  blends: {
    spineBase: onTrunk(0),
    spineMid: onTrunk(0.6),
    spineShoulder: onTrunk(1.1),
    neck: { earLeft: 0.2, earRight: 0.2, shoulderLeft: 0.3, shoulderRight: 0.3 },
    ...bothSides((side) => ({
      [`hand${side}`]: { [`index${side}`]: 0.5, [`pinky${side}`]: 0.5 },
      [`handTip${side}`]: { [`index${side}`]: 0.9, [`pinky${side}`]: 0.9, [`wrist${side}`]: -0.8 },
      [`thumb${side}`]: { [`index${side}`]: 1, [`thumb${side}`]: 0.5, [`pinky${side}`]: -0.5 },
      // Along the sole, which shows a foot's pitch better than the line from its ankle does.
      [`foot${side}`]: { [`ankle${side}`]: 0.5, [`footIndex${side}`]: 0.8, [`heel${side}`]: -0.3 },
    })),
  },
  face: {
    left: { earLeft: 1, earRight: -1, eyeOuterLeft: 1, eyeOuterRight: -1 },
    ahead: { nose: 0.6, eyeLeft: 0.7, eyeRight: 0.7, earLeft: -1, earRight: -1 },
  },
  seesBacks: true,
  seesDepth: false,
};
