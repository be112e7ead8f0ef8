// How a rig's fingers open and close, worked out from where its knuckles are.
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import { DEGREE } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { type Finger, type FingerBone, fingerBones, FINGERS, type Side, SIDES } from "./humanoid.ts";
import type { TPose } from "./t-pose.ts";

export interface FingerRange {
  readonly bone: FingerBone;
  /** Which of a pose's four curls moves it. */
  readonly curl: number;
  /** Local rotations. */
  readonly open: Quat;
  readonly closed: Quat;
}

/** Degrees at each joint of a fist, from the hand outward. */
const FINGER_FIST = [80, 95, 60];
const THUMB_FIST = [25, 35, 45];
/** In the T-pose fingers close downward; the thumb closes down and back, across them. */
const INTO_PALM: Vec3 = [0, -1, 0];
const ACROSS_PALM: Vec3 = [0, -0.7, -0.7];

function rangesOf(pose: TPose, side: Side, finger: Finger): FingerRange[] {
  const all = fingerBones(side, finger), bones = all.filter((bone) => pose.has(bone));
  if (bones.length === 0) return [];
  const thumb = finger === "Thumb";
  const spans = bones.slice(1).map((bone) => pose.offset(bone));
  const along = thumb ? spans[0] ?? pose.offset(bones[0]) : pose.offset(bones[0]);
  const outward: Vec3 = [side === "left" ? 1 : -1, 0, 0];
  const axis = vec3.normalize(thumb ? vec3.cross(along, ACROSS_PALM) : vec3.cross(outward, INTO_PALM));
  // Fingers that were modelled half closed have that much less to close, and open by as much.
  const droop = (span: Vec3): number => Math.atan2(-span[1], vec3.dot(span, outward));
  const restCurl = (i: number): number => thumb || !spans[i] ? 0 : droop(spans[i]) - (i > 0 ? droop(spans[i - 1]) : 0);

  return bones.map((bone, i) => {
    const bentTo = (radians: number): Quat =>
      quat.normalize(quat.multiply(
        quat.invert(pose.parentRotation(bone)),
        quat.fromAxisAngle(axis, radians - restCurl(i)),
        pose.rotation(bone),
      ));
    const curl = SIDES.indexOf(side) + (finger === "Index" || finger === "Middle" ? 0 : 2);
    return {
      bone,
      curl,
      open: bentTo(0),
      closed: bentTo((thumb ? THUMB_FIST : FINGER_FIST)[all.indexOf(bone)] * DEGREE),
    };
  });
}

/** One range per finger bone that the rig has. */
export function fingerRanges(pose: TPose): FingerRange[] {
  return SIDES.flatMap((side) => FINGERS.flatMap((finger) => rangesOf(pose, side, finger)));
}
