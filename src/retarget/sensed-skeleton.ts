import { Joint, JOINT_NAMES, type JointName } from "../capture/joints.ts";
import { ORIGIN, type Placement } from "../pose/placement.ts";
import type { TPose } from "../rig/t-pose.ts";
import type { RootCalibration } from "../solve/root-calibration.ts";

const OPPOSITES = JOINT_NAMES.map((name) =>
  Joint[name.replace(/Left|Right/, (side) => side === "Left" ? "Right" : "Left") as JointName]
);

const neutral = new Float32Array(4 * JOINT_NAMES.length);

/** The sensor's own joints, scaled and placed as the pose is: x, y, z in glTF space and a confidence for each. */
export function sensedJoints(
  body: Float32Array,
  plane: Float64Array,
  calibration: RootCalibration,
  { legLength, ankleHeight }: TPose,
  mirror: boolean,
  travel: Placement = ORIGIN,
): number[] {
  const joints: number[] = [];
  for (let at = 0; at < neutral.length; at += 4) calibration.locate(body, at, plane, neutral, at);
  // The floor may have another scale than the body, so the body is scaled along it, about its first tracked joint.
  const pivot = neutral.findIndex((value, at) => at % 4 === 3 && value > 0) - 3, { spread } = calibration;
  const pivotX = neutral[pivot], pivotZ = neutral[pivot + 2];
  for (let at = 0; at < neutral.length; at += 4) {
    neutral[at] += (neutral[at] - pivotX) * (spread - 1);
    neutral[at + 2] += (neutral[at + 2] - pivotZ) * (spread - 1);
  }
  for (let joint = 0; joint < JOINT_NAMES.length; joint++) {
    const at = 4 * (mirror ? OPPOSITES[joint] : joint), confidence = neutral[at + 3];
    const x = ((mirror ? -neutral[at] : neutral[at]) - travel.x) * legLength;
    const y = neutral[at + 1] * legLength + ankleHeight, z = (neutral[at + 2] - travel.z) * legLength;
    if (confidence === 0) joints.push(0, 0, 0, 0);
    else joints.push(x, y, z, confidence);
  }
  return joints;
}
