// The handful of controls by which the simulated performer is animated, and the pose that they make.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { smoothstep } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type Side, SIDES } from "../../pose/humanoid.ts";
import { HandState } from "../joints.ts";
import {
  ADULT_BUILD,
  ANKLE_HEIGHT,
  type BodyPose,
  HIPS_HEIGHT,
  jointOn,
  onSide,
  placeLeg,
  type PoseBone,
  rotationX,
  rotationY,
  rotationZ,
  tPose,
} from "./pose.ts";

/** Angles are degrees, and mean the same on both sides. */
export interface Arm {
  /** Forward from hanging. */
  swing: number;
  /** Sideways from hanging. */
  raise: number;
  /** Outward about the upper arm: at 90, a raised arm's elbow folds upward. */
  twist: number;
  /** Bent from straight. */
  elbow: number;
  /** About the forearm, toward a palm that faces backward. */
  pronate: number;
  /** Toward the thumb. */
  wrist: number;
  /** The hand's, as in `HandState`. */
  state: number;
}

export interface FootStance {
  /** The point of the floor under the ankle when the foot is flat, raised by any lift. */
  place: Vec3;
  yaw: number;
  /** Positive lifts the heel about the ball of the foot; negative lifts the toes about the ankle. */
  pitch: number;
}

/** Places are in glTF space and metres, and angles are degrees. */
export interface Stance {
  /** The point of the floor under the body, and the way that it faces. */
  place: Vec3;
  yaw: number;
  /** The hips' offset from standing there: to the left, up, forward. */
  hipOffset: Vec3;
  /** Forward lean of the trunk. */
  lean: number;
  /** The pelvis turned to the left and its left side raised. The chest counter-rotates. */
  hipYaw: number;
  hipRoll: number;
  /** The head turned left, down, and toward the right shoulder. */
  headYaw: number;
  headPitch: number;
  headRoll: number;
  readonly arms: Record<Side, Arm>;
  readonly feet: Record<Side, FootStance>;
}

const LEG_LENGTH = HIPS_HEIGHT - ANKLE_HEIGHT;
/** Knees are never quite locked. */
const MAX_LEG_REACH = LEG_LENGTH - 0.002;
/** Degrees. */
const TOE_OUT = 7;

/** A foot flat on the floor beside a body that stands at `place`. */
export function footBeside(side: Side, place: Vec3, yaw: number, halfWidth = 0.1): FootStance {
  const offset = quat.rotate(rotationY(yaw), onSide(side, [halfWidth, 0, -0.01]));
  return { place: vec3.add(place, offset), yaw: yaw + (side === "left" ? TOE_OUT : -TOE_OUT), pitch: 0 };
}

/** At ease at the origin, facing +Z. */
export function standing(): Stance {
  const arm = (): Arm => ({ swing: -2, raise: 9, twist: -8, elbow: 16, pronate: 10, wrist: 0, state: HandState.open });
  return {
    place: vec3.ZERO,
    yaw: 0,
    hipOffset: vec3.ZERO,
    lean: 1.5,
    hipYaw: 0,
    hipRoll: 0,
    headYaw: 0,
    headPitch: 0,
    headRoll: 0,
    arms: { left: arm(), right: arm() },
    feet: { left: footBeside("left", vec3.ZERO, 0), right: footBeside("right", vec3.ZERO, 0) },
  };
}

/** A curve through [time, value] keys that is level at each of them, and holds beyond the ends. */
export function keyed(time: number, keys: readonly (readonly [number, number])[]): number {
  const next = keys.findIndex(([at]) => at > time);
  if (next <= 0) return keys.at(next)![1];
  const [start, from] = keys[next - 1], [end, to] = keys[next];
  return from + (to - from) * smoothstep(start, end, time);
}

function armRotations(side: Side, chest: Quat, arm: Arm): Partial<Record<PoseBone, Quat>> {
  const shoulder = rotationZ(10 * smoothstep(40, 150, Math.max(arm.raise, arm.swing)));
  const upper = quat.multiply(rotationX(-arm.swing), rotationZ(arm.raise - 90), rotationX(-arm.twist));
  const lower = quat.multiply(upper, rotationY(-arm.elbow), rotationX(arm.pronate));
  const world = (q: Quat): Quat => quat.multiply(chest, side === "left" ? q : [q[0], -q[1], -q[2], q[3]]);
  return {
    [`${side}Shoulder`]: world(shoulder),
    [`${side}UpperArm`]: world(upper),
    [`${side}LowerArm`]: world(lower),
    [`${side}Hand`]: world(quat.multiply(lower, rotationY(-arm.wrist))),
  };
}

function footGoal({ place, yaw, pitch }: FootStance): { ankle: Vec3; rotation: Quat } {
  const rotation = quat.multiply(rotationY(yaw), rotationX(pitch)), ball = ADULT_BUILD.footLeft;
  const heelRise = pitch > 0 ? vec3.sub(quat.rotate(rotationY(yaw), ball), quat.rotate(rotation, ball)) : vec3.ZERO;
  return { ankle: vec3.add(vec3.add(place, [0, ANKLE_HEIGHT, 0]), heelRise), rotation };
}

/** A smooth minimum: a little under the lowest height, with no corner where another becomes the lowest. */
function softMin(heights: readonly number[]): number {
  const softness = 0.004, min = Math.min(...heights);
  return min - softness * Math.log(heights.reduce((sum, height) => sum + Math.exp((min - height) / softness), 0));
}

/** Turns the trunk and arms as the controls say, and reaches for the feet by two-bone IK. */
export function poseOf(stance: Stance): BodyPose {
  const { lean, hipYaw, hipRoll, arms } = stance, facing = rotationY(stance.yaw);
  const trunk = (hipShare: number, leanShare: number): Quat =>
    quat.multiply(facing, rotationY(hipYaw * hipShare), rotationX(lean * leanShare), rotationZ(hipRoll * hipShare));
  const hips = trunk(1, 0.75), chest = trunk(-0.6, 1.1);
  const head = quat.multiply(
    facing,
    rotationY(stance.headYaw),
    rotationX(stance.headPitch + 0.3 * lean),
    rotationZ(stance.headRoll),
  );
  const rotations = {
    hips,
    spine: trunk(0.1, 0.9),
    chest,
    neck: quat.slerp(chest, head, 0.5),
    head,
    ...armRotations("left", chest, arms.left),
    ...armRotations("right", chest, arms.right),
  };

  // The hips come down as far as they must for both legs to reach, so a planted foot is never dragged.
  const [x, y, z] = vec3.add(stance.place, quat.rotate(facing, stance.hipOffset));
  const goals = SIDES.map((side) => footGoal(stance.feet[side]));
  const highest = goals.map(({ ankle }, i) => {
    const hip = quat.rotate(hips, ADULT_BUILD[jointOn(SIDES[i], "hip")]);
    const stride = Math.hypot(x + hip[0] - ankle[0], z + hip[2] - ankle[2]);
    return ankle[1] - hip[1] + Math.sqrt(MAX_LEG_REACH ** 2 - stride ** 2);
  });
  const upper = tPose(rotations, {
    hips: [x, softMin([HIPS_HEIGHT + y, ...highest]), z],
    hands: [arms.left.state, arms.right.state],
  });
  return goals.reduce((pose, { ankle, rotation }, i) => placeLeg(pose, SIDES[i], ankle, rotation), upper);
}
