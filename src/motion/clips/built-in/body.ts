// What the built-in clips are posed with: the simulator's controls, on the mannequin's legs, with feet that roll.
import {
  ADULT_BUILD,
  type BodyPose,
  type Build,
  placeLeg,
  rotationX,
  rotationY,
} from "../../../capture/simulator/pose.ts";
import { poseOf, type Stance } from "../../../capture/simulator/stance.ts";
import * as quat from "../../../math/quat.ts";
import * as vec3 from "../../../math/vec3.ts";
import type { Vec3 } from "../../../math/vec3.ts";
import { type Side, SIDES } from "../../../pose/humanoid.ts";
import { type ClipPose, localRotations } from "../clip.ts";

/** The mannequin's measures, in metres. */
export const LEG = 0.84;
const ANKLE_HEIGHT = 0.08;
export const ROOT_HEIGHT = ANKLE_HEIGHT + LEG;
/** From the ankle. */
const HEEL: Vec3 = [0, -ANKLE_HEIGHT, -0.05];
const BALL: Vec3 = [0, -0.06, 0.13];
const HALF_LEG: Vec3 = [0, -LEG / 2, 0];
const BUILD: Build = {
  ...ADULT_BUILD,
  hipLeft: [0.09, 0, 0],
  hipRight: [-0.09, 0, 0],
  kneeLeft: HALF_LEG,
  kneeRight: HALF_LEG,
  ankleLeft: HALF_LEG,
  ankleRight: HALF_LEG,
};

/** Angles are degrees. Positive pitch lifts the heel; `toes` is how far they bend up against the foot. */
export interface FootPose {
  readonly ankle: Vec3;
  readonly yaw: number;
  readonly pitch: number;
  readonly toes: number;
}

/** A foot whose print is at x, z, rocked back on its heel or forward on its ball, neither of which slides. */
export function plantedFoot(x: number, z: number, yaw: number, pitch = 0): FootPose {
  const pivot = pitch < 0 ? HEEL : BALL, rise = vec3.sub(pivot, quat.rotate(rotationX(pitch), pivot));
  return {
    ankle: vec3.add([x, ANKLE_HEIGHT, z], quat.rotate(rotationY(yaw), rise)),
    yaw,
    pitch,
    toes: Math.max(0, pitch),
  };
}

/**
 * The trunk and arms of `stance`, with the root moved by its `hipOffset`, standing on `feet`. The collarbones are not keyed,
 * which leaves them to the breathing loop on a lower track.
 */
export function bodyPose(stance: Stance, feet: Record<Side, FootPose>): ClipPose {
  let body: BodyPose = { ...poseOf(stance), hips: vec3.add([0, ROOT_HEIGHT, 0], stance.hipOffset), build: BUILD };
  for (const side of SIDES) {
    const { ankle, yaw, pitch } = feet[side];
    body = placeLeg(body, side, ankle, quat.multiply(rotationY(yaw), rotationX(pitch)));
  }
  const { leftShoulder: _left, rightShoulder: _right, spine, chest, ...others } = body.rotations;
  const rotations = localRotations({ ...others, spine, chest: quat.slerp(spine, chest, 0.5), upperChest: chest });
  for (const side of SIDES) rotations[`${side}Toes`] = rotationX(-feet[side].toes);
  return { root: vec3.scale(stance.hipOffset, 1 / LEG), rotations };
}

/** A sine wave that peaks at `peak` and at every whole number of cycles from there. */
export const swell = (cycles: number, peak = 0): number => Math.cos(2 * Math.PI * (cycles - peak));

export type CurveKeys = readonly (readonly [at: number, value: number])[];

/** A smooth curve through `knots` that flows through the inner ones, and has the given slopes at its ends. */
export function flowing(at: number, knots: CurveKeys, startSlope = 0, endSlope = 0): number {
  const last = knots.length - 1, i = Math.max(0, knots.findLastIndex(([from], k) => k < last && from <= at));
  const slope = (k: number): number =>
    k === 0
      ? startSlope
      : k === last
      ? endSlope
      : (knots[k + 1][1] - knots[k - 1][1]) / (knots[k + 1][0] - knots[k - 1][0]);
  const [start, from] = knots[i], [end, to] = knots[i + 1], span = end - start, t = (at - start) / span, s = 1 - t;
  return s * s * ((1 + 2 * t) * from + t * span * slope(i)) + t * t * ((1 + 2 * s) * to - s * span * slope(i + 1));
}
