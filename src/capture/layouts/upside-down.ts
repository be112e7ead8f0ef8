// Recordings whose +Y points down, as an Azure Kinect's and a picture's do, under the names of a sensor whose +Y is up.
import { BODY_ORIENTATIONS, BODY_POSITIONS, JOINT_COUNT } from "../../kernels/body-layout.ts";
import { isMirrorImage, overallUprightness, uprightness } from "./anatomy.ts";

/** A half turn about Z negates x and y. Where only y was negated, a half turn would leave a mirror image. */
export type Righting = "half-turn" | "negate-y";

/** The trunk, or the whole body, is within 45° of straight down. */
const MAX_UPRIGHTNESS = -0.7;

/** Undefined for a body that is not upside down, or is so over a floor that is below it: that is a handstand. */
export function rightingFor(row: Float32Array, floor: readonly number[] | undefined): Righting | undefined {
  const isInverted = uprightness(row) < MAX_UPRIGHTNESS ||
    (uprightness(row) < 0 && overallUprightness(row) < MAX_UPRIGHTNESS);
  if (!isInverted || (floor && floor[1] > 0.5 && floor[3] > 0)) return undefined;
  return isMirrorImage(row) ? "negate-y" : "half-turn";
}

/** The quaternions are x, y, z, w. A mirror image's cannot be mended, since nobody knows how they were mirrored. */
export function rightBody(row: Float32Array, righting: Righting): void {
  for (let joint = 0; joint < JOINT_COUNT; joint++) {
    const p = BODY_POSITIONS + 4 * joint, q = BODY_ORIENTATIONS + 4 * joint;
    row[p + 1] = 0 - row[p + 1];
    if (righting === "negate-y") {
      row.fill(0, q, q + 4);
      continue;
    }
    row[p] = 0 - row[p];
    row.set([0 - row[q + 1], row[q], row[q + 3], 0 - row[q + 2]], q);
  }
}

export const rightFloor = ([x, y, z, w]: readonly number[], righting: Righting): number[] => [
  righting === "half-turn" ? -x : x,
  -y,
  z,
  w,
];
