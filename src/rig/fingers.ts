// How a rig's fingers open and close, worked out from where its knuckles are.
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import { DEGREE } from "../math/scalar.ts";
import type { Vec3 } from "../math/vec3.ts";
import { type Finger, type FingerBone, fingerBones, FINGERS, type Side, SIDES } from "../pose/humanoid.ts";
import type { TPose } from "./t-pose.ts";

export interface FingerRange {
  readonly bone: FingerBone;
  /** Which of a pose's four curls moves it. */
  readonly curl: number;
  /** Against its parent, about the T-pose's axes. The identity is the hand as it was modelled. */
  readonly open: Quat;
  readonly closed: Quat;
}

/** Degrees at each joint of a fist, from the hand outward. */
const FIST = [80, 95, 60];
/** Where a left thumb's bones point in a fist, with the hand in the T-pose: down, then across the closed fingers. */
const THUMB_IN_FIST: readonly Vec3[] = [[0.7, -0.6, 0.38], [0.8, -0.58, -0.12], [0.5, -0.25, -0.83]];

/** Each bone's rotation against its parent, open and closed, about the T-pose's axes. `spans` are all but the last bone. */
type Bends = (spans: readonly Vec3[], joints: readonly number[], outward: number) => [open: Quat, closed: Quat][];

const fingerBends: Bends = (spans, joints, outward) => {
  // Fingers that were modelled half closed have that much less to close, and open by as much.
  const droop = (span: Vec3 | undefined): number => span ? Math.atan2(-span[1], span[0] * outward) : 0;
  return joints.map((joint, i) => {
    const atRest = spans[i] ? droop(spans[i]) - droop(spans[i - 1]) : 0;
    const bentTo = (radians: number): Quat => quat.fromAxisAngle([0, 0, -outward], radians - atRest);
    return [bentTo(0), bentTo(FIST[joint] * DEGREE)];
  });
};

/** Thumbs rest every which way, so they are aimed rather than bent by an amount. Open, they stay as modelled. */
const thumbBends: Bends = (spans, joints, outward) => {
  let above = quat.IDENTITY;
  return joints.map((joint, i) => {
    const [x, y, z] = THUMB_IN_FIST[joint], along = spans[i] ?? spans[i - 1] ?? [outward, 0, 1];
    const rotation = quat.fromTo(along, quat.rotate(quat.invert(above), [x * outward, y, z]));
    above = quat.multiply(above, rotation);
    return [quat.IDENTITY, rotation];
  });
};

function rangesOf(pose: TPose, side: Side, finger: Finger): FingerRange[] {
  const all = fingerBones(side, finger), bones = all.filter((bone) => pose.has(bone));
  const spans = bones.slice(1).map((bone) => pose.offset(bone)), joints = bones.map((bone) => all.indexOf(bone));
  const bends = (finger === "Thumb" ? thumbBends : fingerBends)(spans, joints, side === "left" ? 1 : -1);
  const curl = SIDES.indexOf(side) + (finger === "Index" || finger === "Middle" ? 0 : 2);
  return bones.map((bone, i) => ({ bone, curl, open: bends[i][0], closed: bends[i][1] }));
}

/** One range per finger bone that the rig has. */
export function fingerRanges(pose: TPose): FingerRange[] {
  return SIDES.flatMap((side) => FINGERS.flatMap((finger) => rangesOf(pose, side, finger)));
}
