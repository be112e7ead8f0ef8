// Gives a body's arms the contacts that the pose has on the reference body, and keeps them outside that body. Each step
// is continuous in the pose and needs no earlier frame. Only a sensor's arm can go through its own body, and then the
// correction would whip round: so for capture, its speed is limited.
import * as A from "../arms-layout.ts";
import * as T from "../arms-tuning.ts";
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import { copyQuat, premultiply, storeQuat } from "./arithmetic.ts";
import { ArmWork, placeProbes, PROBES, SOURCE_PROBES } from "./arm-work.ts";
import { pushArms } from "./clearance.ts";
import { findHandContacts, pullHands } from "./hand-contacts.ts";
import { locateLimbs } from "./limbs.ts";
import { boneAt } from "./segments.ts";
import { placeVolumes } from "./volumes.ts";

const { CORRECTIONS_LENGTH } = A;
const { POSE_STRIDE, ROW_CLOCK, UPPER } = L;
const { CLEARANCE_ROUNDS, MAX_CORRECTION_RATE } = T;

const ARM_BONES = [0, 1, 4, 5, 8, 9];

function locateArms({ poses, proportions, shape }: Buffers, pose: number, work: ArmWork): void {
  locateLimbs(poses, pose, proportions, work.limbs);
  placeProbes(poses, pose, proportions, shape, work, PROBES);
}

/** Writes to `to` in `out` the rotation from the one at `from` there to the one at `at` in `values`. */
function relativeTo(values: Float32Array, at: number, out: Float32Array, from: number, to: number): void {
  const x = values[at], y = values[at + 1], z = values[at + 2], w = values[at + 3];
  storeQuat(out, to, -out[from], -out[from + 1], -out[from + 2], out[from + 3]);
  premultiply(out, to, x, y, z, w);
}

/** `bone` counts among the limb bones. `sensed` has those as they came, and then room for three more. */
function limitCorrection({ poses, corrections }: Buffers, pose: number, bone: number, sensed: Float32Array): void {
  const at = boneAt(pose, UPPER, bone), kept = 16 * (bone >> 2) + (bone & 3);
  const wanted = CORRECTIONS_LENGTH, last = wanted + 4, change = wanted + 8;
  for (let c = 0; c < 4; c++) sensed[last + c] = corrections[kept + 4 * c];
  relativeTo(poses, at, sensed, 4 * bone, wanted);
  relativeTo(sensed, wanted, sensed, last, change);
  const x = sensed[change], y = sensed[change + 1], z = sensed[change + 2], sine = Math.sqrt(x * x + y * y + z * z);
  const half = MAX_CORRECTION_RATE * poses[pose + ROW_CLOCK] / 2;
  if (sine > half && poses[pose + ROW_CLOCK + 1] === 0) {
    const k = (sensed[change + 3] < 0 ? -half : half) / sine;
    premultiply(sensed, last, k * x, k * y, k * z, Math.sqrt(1 - half * half));
    copyQuat(sensed, last, wanted);
    for (let c = 0; c < 4; c++) poses[at + c] = sensed[4 * bone + c];
    premultiply(poses, at, sensed[wanted], sensed[wanted + 1], sensed[wanted + 2], sensed[wanted + 3]);
  }
  for (let c = 0; c < 4; c++) corrections[kept + 4 * c] = sensed[wanted + c];
}

export function keepContacts(buffers: Buffers, first: number, count: number, isSensed: boolean): void {
  const { poses, reference, shape, referenceShape } = buffers,
    work = new ArmWork(),
    sensed = new Float32Array(CORRECTIONS_LENGTH + 12);
  for (let row = first; row < first + count; row++) {
    const pose = row * POSE_STRIDE;
    for (let i = 0; i < CORRECTIONS_LENGTH; i++) sensed[i] = poses[boneAt(pose, UPPER, 0) + i];
    locateLimbs(poses, pose, reference, work.limbs);
    placeProbes(poses, pose, reference, referenceShape, work, SOURCE_PROBES);
    placeVolumes(poses, pose, referenceShape, work.sourceCentres);
    placeVolumes(poses, pose, shape, work.centres);
    locateArms(buffers, pose, work);
    const touches = findHandContacts(buffers, pose, work);
    for (let round = 0; round < CLEARANCE_ROUNDS; round++) {
      if (touches) {
        pullHands(buffers, pose, work, round);
        locateArms(buffers, pose, work);
      }
      if (!pushArms(buffers, pose, work, round) && !touches) break;
      locateArms(buffers, pose, work);
    }
    if (isSensed) { for (const bone of ARM_BONES) limitCorrection(buffers, pose, bone, sensed); }
  }
}
