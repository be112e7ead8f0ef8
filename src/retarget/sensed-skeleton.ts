import { Joint, JOINT_NAMES, type JointName } from "../capture/joints.ts";
import type { Plan } from "../rig/plan.ts";
import type { RetargetSettings } from "./options.ts";
import type { Placer } from "./placer.ts";

const OPPOSITES = JOINT_NAMES.map((name) =>
  Joint[name.replace(/Left|Right/, (side) => side === "Left" ? "Right" : "Left") as JointName]
);

/** The sensor's own joints, scaled and placed as the pose is: x, y, z in glTF space and a confidence for each. */
export function sensedJoints(
  body: Float32Array,
  plane: Float64Array,
  placer: Placer,
  plan: Plan,
  { mirror, root }: RetargetSettings,
): number[] {
  const neutral = new Float32Array(4 * JOINT_NAMES.length), round = (value: number): number => +value.toFixed(4);
  JOINT_NAMES.forEach((_, joint) => placer.locate(body, 4 * joint, plane, neutral, 4 * joint));
  const [x0, z0] = root === "in-place" ? [neutral[0], neutral[2]] : [0, 0];
  return JOINT_NAMES.flatMap((_, joint) => {
    const [x, y, z, confidence] = neutral.subarray(4 * (mirror ? OPPOSITES[joint] : joint));
    if (confidence === 0) return [0, 0, 0, 0];
    const { legLength, ankleHeight } = plan;
    return [(mirror ? x0 - x : x - x0) * legLength, y * legLength + ankleHeight, (z - z0) * legLength, confidence]
      .map(round);
  });
}
