// Twin: src/kernels/twins/arms.ts. The lanes are the four limbs, of which the legs are left as they are.
import * as T from "../src/kernels/arms-tuning";
import * as L from "../src/kernels/layout";
import { END_ROTATION, placeProbes, PROBES, SOURCE_PROBES } from "./arm-probes";
import { boneAt, corrections, isFresh, NOWHERE, poses, proportions, reference, referenceShape, shape } from "./buffers";
import { pushArms } from "./clearance";
import { findHandContacts, nearKnees, pullHands } from "./hand-contacts";
import { address, div, flipIfNegative, legs, less, max, mul, neg, oneMinus, readSplat, splat, sqrt } from "./lanes";
import { followRotations, loadLimbs, LOWER_ROTATION, UPPER_ROTATION } from "./limbs";
import { Quat, Vec } from "./registers";
import { orientVolumes, placeBodyVolumes, placeLimbRoots } from "./volumes";

function locateArms(): void {
  followRotations();
  placeProbes(proportions, shape, PROBES);
}

function relativeTo(out: Quat, a: Quat, from: Quat): Quat {
  return out.multiply(a, Quat.at(L.LOCAL + memory.data(64, 16)).set(neg(from.x), neg(from.y), neg(from.z), from.w));
}

/** `bone` is one of the three groups of limb bones, as corrected, and the pose still has it as it was sensed. */
function limitCorrection(pose: usize, group: i32, bone: Quat): void {
  const sensed = Quat.at(L.LOCAL + memory.data(64, 16)).load(boneAt(pose, 4 * group));
  const last = Quat.at(corrections, 16 * (group - L.UPPER)), change = Quat.at(L.LOCAL + memory.data(64, 16));
  const wanted = relativeTo(Quat.at(L.LOCAL + memory.data(64, 16)), bone, sensed);
  const half = mul(readSplat(pose, L.ROW_CLOCK), splat(T.MAX_CORRECTION_RATE / 2));
  const sine = relativeTo(change, wanted, last).xyz.length(), tooFast = v128.andnot(less(half, sine), legs());
  if (v128.any_true(tooFast) && !isFresh(pose)) {
    change.xyz.scale(div(flipIfNegative(half, change.w), sine));
    change.w = sqrt(oneMinus(mul(half, half)));
    bone.take(tooFast, sensed.multiply(wanted.take(tooFast, change.multiply(change, last)), sensed));
  }
  last.copy(wanted);
}

function finish(pose: usize, group: i32, bone: Quat, isSensed: bool): void {
  if (isSensed) limitCorrection(pose, group, bone);
  const left = boneAt(pose, 4 * group);
  bone.scatter(left, left + 16, NOWHERE, NOWHERE);
}

/** Whether any bone's last correction was more than rounding. */
function wasCorrected(): bool {
  let most = splat(0);
  for (let group = 0; group < 3; group++) {
    most = max(most, Vec.at(corrections, 16 * group).dot(Vec.at(corrections, 16 * group)));
  }
  return v128.any_true(less(splat(1e-12), most));
}

export function keepContacts(first: i32, count: i32, isSensed: bool): void {
  for (let row = first; row < first + count; row++) {
    const pose = address(poses, row * L.POSE_STRIDE);
    orientVolumes(pose);
    placeBodyVolumes(pose);
    loadLimbs(pose);
    Quat.at(END_ROTATION).load(boneAt(pose, 4 * L.END));
    followRotations();
    placeLimbRoots(pose, reference);
    placeProbes(reference, referenceShape, SOURCE_PROBES);
    const isNearKnees = nearKnees();
    placeLimbRoots(pose, proportions);
    placeProbes(proportions, shape, PROBES);
    const touches = findHandContacts(isNearKnees);
    let hasMoved = touches, most = splat(T.MAX_PUSH);
    for (let round = 0; round < T.CLEARANCE_ROUNDS; round++) {
      if (touches) {
        pullHands(round);
        locateArms();
      }
      const depths = pushArms(round == 0, most);
      most = mul(most, splat(T.PUSH_DECAY));
      if (v128.any_true(less(splat(0), depths))) hasMoved = true;
      if (!touches && !v128.any_true(less(round == 0 ? splat(T.CLEARANCE_SLACK) : splat(0), depths))) break;
      locateArms();
    }
    if (!hasMoved && !(isSensed && wasCorrected())) continue;
    finish(pose, L.UPPER, Quat.at(UPPER_ROTATION), isSensed);
    finish(pose, L.LOWER, Quat.at(LOWER_ROTATION), isSensed);
    finish(pose, L.END, Quat.at(END_ROTATION), isSensed);
  }
}
