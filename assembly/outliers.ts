// Twin: src/kernels/twins/outliers.ts. The lanes are a group's four segments.
import { BODY_ORIENTATIONS, BODY_STRIDE, HAND_LEFT, HAND_RIGHT, TRACKED } from "../src/kernels/body-layout";
import * as L from "../src/kernels/layout";
import * as T from "../src/kernels/tuning";
import { bodies, copyHead, entryOf, groupAt, isFresh, samples, state, transforms } from "./buffers";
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
import { saturate, smoothstep, splat, sqrt, sub, write } from "./lanes";
import { Quat, Vec } from "./registers";

/** A group's segments in neutral space, with their confidences in w. */
const SEEN = L.LOCAL + memory.data(64, 16);

function gatherJoints(out: Quat, body: usize, joints: usize): Quat {
  const a = address(body, 4 * readIndex(joints, 0)), b = address(body, 4 * readIndex(joints, 1));
  return out.gather(a, b, address(body, 4 * readIndex(joints, 2)), address(body, 4 * readIndex(joints, 3)));
}

function measure(body: usize, level: Quat, group: i32): void {
  const from = gatherJoints(Quat.at(L.LOCAL + memory.data(64, 16)), body, address(entryOf(group), L.SEGMENT_FROM));
  const seen = gatherJoints(Quat.at(SEEN), body, address(entryOf(group), L.SEGMENT_TO));
  seen.xyz.sub(seen.xyz, from.xyz);
  seen.w = min(from.w, seen.w);
  if (group == L.THUMBS) {
    const left = address(body, BODY_ORIENTATIONS + 4 * HAND_LEFT),
      right = address(body, BODY_ORIENTATIONS + 4 * HAND_RIGHT);
    const hand = Quat.at(L.LOCAL + memory.data(64, 16)).gather(left, right, left, right);
    const turned = only(i32x4(-1, -1, 0, 0), less(splat(0), hand.dot(hand)));
    seen.xyz.normalize().take(turned, hand.xyz.axisZ(hand));
    seen.w = pick(turned, from.w, seen.w);
  }
  seen.xyz.halfTurn(level.xyz);
}

export function rejectOutliers(first: i32, count: i32, raw: bool): void {
  const level = Quat.at(L.LOCAL + memory.data(64, 16)),
    seen = Quat.at(SEEN),
    off = Vec.at(L.LOCAL + memory.data(48, 16));
  const zero = splat(0), one = splat(1), isRaw = i32x4.splat(raw ? -1 : 0);
  for (let row = 0; row < count; row++) {
    const transform = address(transforms, row * L.TRANSFORM_STRIDE),
      sample = address(samples, (first + row) * L.SAMPLE_STRIDE);
    copyHead(transform, sample);
    const dt = readSplat(transform, L.ROW_CLOCK), fresh = i32x4.splat(isFresh(transform) ? -1 : 0);
    level.loadSplat(address(transform, L.TRANSFORM_LEVEL));

    for (let group = 0; group < L.GROUP_COUNT; group++) {
      if (group == L.POINTS) seen.load(address(transform, L.TRANSFORM_POINTS));
      else measure(address(bodies, row * BODY_STRIDE), level, group);
      const entry = entryOf(group), kept = address(state, L.STATE_OUTLIERS + group * L.OUTLIER_STRIDE);
      const believed = Vec.at(kept),
        step = Vec.at(kept, L.OUTLIER_STEP),
        confidence = seen.w,
        present = less(zero, confidence);
      let doubt = read(kept, L.OUTLIER_DOUBT), lost = read(kept, L.OUTLIER_LOST);

      off.sub(seen.xyz, believed);
      step.sub(off, step);
      const stray = sqrt(min(off.dot(off), step.dot(step)));
      const seconds = add(max(dt, splat(T.FRAME_SECONDS)), doubt);
      const slack = mulAdd(read(entry, L.SEGMENT_GATE_RATE), seconds, read(entry, L.SEGMENT_GATE));
      const pass = only(present, saturate(sub(splat(2), div(stray, mul(slack, confidence)))));
      doubt = clamp(mulAdd(dt, oneMinus(mul(splat(1 + T.DOUBT_DRAIN), pass)), doubt), zero, splat(T.MAX_DOUBT));
      let gain = div(mul(pass, dt), mulAdd(splat(T.DOUBT_EASE), doubt, dt));
      believed.addScaled(step.copy(off).scale(gain), one);

      const anew = v128.or(v128.or(fresh, only(isRaw, present)), f32x4.ge(lost, splat(T.LOST_GONE - 1e-4)));
      if (v128.any_true(anew)) {
        believed.take(anew, seen.xyz);
        step.take(anew, off.fill(0, 0, 0));
        doubt = pick(anew, zero, doubt);
        gain = pick(anew, one, gain);
        lost = pick(only(anew, v128.or(fresh, isRaw)), pick(present, zero, splat(T.LOST_GONE)), lost);
      }
      lost = clamp(mulAdd(dt, pick(present, splat(-T.LOST_RETURN), one), lost), zero, splat(T.LOST_GONE));
      write(kept, L.OUTLIER_DOUBT, doubt);
      write(kept, L.OUTLIER_LOST, lost);

      const presence = smoothstep(T.LOST_GONE, T.LOST_HOLD, lost), out = Quat.at(groupAt(sample, group));
      if (group == L.POINTS) out.xyz.set(believed.x, add(believed.y, oneMinus(presence)), believed.z);
      else out.xyz.copy(believed).normalize().scale(presence);
      out.w = max(
        mul(gain, pick(less(confidence, splat(TRACKED)), splat(T.INFERRED_WEIGHT), one)),
        splat(T.MIN_WEIGHT),
      );
    }
  }
}
