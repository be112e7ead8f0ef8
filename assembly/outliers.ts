// Twin: src/kernels/twins/outliers.ts. The lanes are a group's four segments.
import { BODY_ORIENTATIONS, BODY_STRIDE, HAND_LEFT, HAND_RIGHT, TRACKED } from "../src/kernels/body-layout";
import * as L from "../src/kernels/layout";
import * as T from "../src/kernels/tuning";
import { bodies, copyHead, entryOf, groupAt, sampleAt, samples, state, transforms } from "./buffers";
import {
  add,
  address,
  clamp,
  div,
  less,
  max,
  min,
  mul,
  mulAdd,
  oneMinus,
  only,
  pick,
  read,
  readIndex,
  readSplat,
} from "./lanes";
import { smoothstep, splat, sqrt, sub, write } from "./lanes";
import { Quat, Vec } from "./registers";
import { BATCH_ROWS, batchEnd } from "./passes";

/** A group's segments in neutral space, in metres (legs for points), with their confidences in w. */
const MEASURED = L.LOCAL + memory.data(64, 16);

/** The offset in a body row of the joint at one end of a lane's segment. */
function jointOf(group: i32, end: i32, lane: i32): usize {
  return address(0, 4 * readIndex(entryOf(group), end + lane));
}

/** Writes a group's segments to the samples of a batch, which `judge` then replaces with what it believes. */
function measure(group: i32, first: i32, from: i32, end: i32): void {
  const a = jointOf(group, L.SEGMENT_FROM, 0),
    b = jointOf(group, L.SEGMENT_FROM, 1),
    c = jointOf(group, L.SEGMENT_FROM, 2),
    d = jointOf(group, L.SEGMENT_FROM, 3);
  const e = jointOf(group, L.SEGMENT_TO, 0),
    f = jointOf(group, L.SEGMENT_TO, 1),
    g = jointOf(group, L.SEGMENT_TO, 2),
    h = jointOf(group, L.SEGMENT_TO, 3);
  for (let row = from; row < end; row++) {
    const body = address(bodies, row * BODY_STRIDE),
      level = Quat.at(L.LOCAL + memory.data(64, 16)).loadSplat(
        address(transforms, row * L.TRANSFORM_STRIDE + L.TRANSFORM_LEVEL),
      );
    const start = Quat.at(L.LOCAL + memory.data(64, 16)).gather(body + a, body + b, body + c, body + d),
      measured = Quat.at(L.LOCAL + memory.data(64, 16)).gather(body + e, body + f, body + g, body + h);
    measured.xyz.sub(measured.xyz, start.xyz);
    measured.w = min(start.w, measured.w);
    if (group == L.THUMBS) {
      const left = address(body, BODY_ORIENTATIONS + 4 * HAND_LEFT),
        right = address(body, BODY_ORIENTATIONS + 4 * HAND_RIGHT);
      const hand = Quat.at(L.LOCAL + memory.data(64, 16)).gather(left, right, left, right);
      const hasQuaternion = only(i32x4(-1, -1, 0, 0), less(splat(0), hand.dot(hand)));
      measured.xyz.normalize().take(hasQuaternion, hand.xyz.axisZ(hand));
      measured.w = pick(hasQuaternion, start.w, measured.w);
    }
    measured.xyz.halfTurn(level.xyz);
    Quat.at(groupAt(sampleAt(samples, first + row), group)).copy(measured);
  }
}

/** Makes the `rejected` lanes' samples their rivals, and returns the mask of those that have lasted long enough. */
function backRivals(kept: usize, entry: usize, rejected: v128, overlong: v128, dt: v128): v128 {
  const measured = Quat.at(MEASURED), estimate = Vec.at(kept), rival = Vec.at(kept, L.OUTLIER_RIVAL);
  const offset = Vec.at(L.LOCAL + memory.data(48, 16)).sub(measured.xyz, rival), frame = splat(T.FRAME_SECONDS);
  const gate = mul(
    splat(T.RIVAL_GATES),
    mulAdd(read(entry, L.SEGMENT_GATE_RATE), max(dt, frame), read(entry, L.SEGMENT_GATE)),
  );
  const lastSupport = read(kept, L.OUTLIER_SUPPORT), lastNeeded = read(kept, L.OUTLIER_NEEDED);
  const agrees = only(less(splat(0), lastSupport), less(offset.dot(offset), mul(gate, gate)));

  const plausible = pick(less(measured.w, splat(TRACKED)), splat(T.INFERRED_CONFIRM), read(entry, L.SEGMENT_CONFIRM));
  const own = pick(overlong, splat(T.OVERLONG_CONFIRM), plausible), needed = pick(agrees, min(own, lastNeeded), own);
  const support = pick(agrees, add(lastSupport, dt), frame);
  rival.take(rejected, measured.xyz);
  write(kept, L.OUTLIER_SUPPORT, pick(rejected, support, lastSupport));
  write(kept, L.OUTLIER_NEEDED, pick(rejected, needed, lastNeeded));
  const wasOverlong = less(read(entry, L.SEGMENT_MAX_SQUARED), estimate.dot(estimate));
  return only(rejected, v128.or(less(needed, support), v128.andnot(wasOverlong, overlong)));
}

function judge(sample: usize, group: i32, raw: bool): void {
  const out = Quat.at(groupAt(sample, group)),
    measured = Quat.at(MEASURED).copy(out),
    offset = Vec.at(L.LOCAL + memory.data(48, 16));
  const zero = splat(0), one = splat(1), isRaw = i32x4.splat(raw ? -1 : 0);
  const dt = readSplat(sample, L.ROW_CLOCK), fresh = less(zero, readSplat(sample, L.ROW_CLOCK + 1));
  const entry = entryOf(group), kept = address(state, L.STATE_OUTLIERS + group * L.OUTLIER_STRIDE);
  const estimate = Vec.at(kept),
    step = Vec.at(kept, L.OUTLIER_STEP),
    confidence = measured.w,
    present = less(zero, confidence);
  let doubt = read(kept, L.OUTLIER_DOUBT), lost = read(kept, L.OUTLIER_LOST);

  offset.sub(measured.xyz, estimate);
  step.sub(offset, step);
  const squaredResidual = min(offset.dot(offset), step.dot(step));
  const trust = max(
    oneMinus(mul(sub(splat(TRACKED), confidence), splat(T.WEIGHT_SLOPE))),
    splat(T.INFERRED_WEIGHT),
  );
  const overlong = less(read(entry, L.SEGMENT_MAX_SQUARED), measured.xyz.dot(measured.xyz));
  const seconds = add(max(dt, splat(T.FRAME_SECONDS)), v128.andnot(doubt, overlong));
  const gate = mul(confidence, mulAdd(read(entry, L.SEGMENT_GATE_RATE), seconds, read(entry, L.SEGMENT_GATE)));
  const rejected = only(present, less(mul(gate, gate), squaredResidual));

  // Most of the time nothing is or was amiss in any lane, and all that follows comes to this.
  const amiss = v128.or(v128.or(rejected, v128.or(doubt, lost)), v128.or(v128.or(fresh, isRaw), v128.not(present)));
  if (!v128.any_true(amiss)) {
    estimate.copy(measured.xyz);
    step.copy(offset);
    write(kept, L.OUTLIER_SUPPORT, zero);
    if (group != L.POINTS) measured.xyz.normalize();
    out.xyz.copy(measured.xyz);
    out.w = trust;
    return;
  }

  let accepted = only(present, one);
  if (v128.any_true(rejected)) {
    const confirmed = backRivals(kept, entry, rejected, overlong, dt);
    accepted = pick(
      v128.andnot(rejected, confirmed),
      max(sub(splat(2), div(sqrt(squaredResidual), gate)), zero),
      accepted,
    );
    doubt = pick(confirmed, min(doubt, splat(T.CONFIRMED_DOUBT)), doubt);
  }
  write(kept, L.OUTLIER_SUPPORT, v128.andnot(read(kept, L.OUTLIER_SUPPORT), v128.andnot(present, rejected)));
  doubt = clamp(mulAdd(dt, oneMinus(mul(splat(1 + T.DOUBT_DRAIN), accepted)), doubt), zero, splat(T.MAX_DOUBT));
  let gain = div(mul(accepted, dt), mulAdd(splat(T.DOUBT_EASE), doubt, dt));
  estimate.addScaled(step.copy(offset).scale(gain), one);

  const restart = v128.or(v128.or(fresh, only(isRaw, present)), f32x4.ge(lost, splat(T.LOST_GONE - 1e-4)));
  if (v128.any_true(restart)) {
    estimate.take(restart, measured.xyz);
    step.take(restart, offset.fill(0, 0, 0));
    doubt = pick(restart, zero, doubt);
    write(kept, L.OUTLIER_SUPPORT, v128.andnot(read(kept, L.OUTLIER_SUPPORT), restart));
    gain = pick(restart, one, gain);
    lost = pick(only(restart, v128.or(fresh, isRaw)), pick(present, zero, splat(T.LOST_GONE)), lost);
  }
  lost = clamp(mulAdd(dt, pick(present, splat(-T.LOST_RETURN), one), lost), zero, splat(T.LOST_GONE));
  write(kept, L.OUTLIER_DOUBT, doubt);
  write(kept, L.OUTLIER_LOST, lost);

  const presence = smoothstep(T.LOST_GONE, T.LOST_HOLD, lost);
  if (group == L.POINTS) out.xyz.set(estimate.x, add(estimate.y, oneMinus(presence)), estimate.z);
  else out.xyz.copy(estimate).normalize().scale(presence);
  out.w = max(mul(gain, trust), splat(T.MIN_WEIGHT));
}

export function rejectOutliers(first: i32, count: i32, raw: bool): void {
  for (let from = 0; from < count; from += BATCH_ROWS) {
    const end = batchEnd(from, count);
    for (let group = 0; group < L.POINTS; group++) measure(group, first, from, end);
    for (let row = from; row < end; row++) {
      const transform = address(transforms, row * L.TRANSFORM_STRIDE), sample = sampleAt(samples, first + row);
      copyHead(transform, sample);
      Quat.at(groupAt(sample, L.POINTS)).load(address(transform, L.TRANSFORM_POINTS));
      for (let group = 0; group < L.GROUP_COUNT; group++) judge(sample, group, raw);
    }
  }
}
