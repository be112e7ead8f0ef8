// Twin: src/kernels/twins/solve.ts. The lanes are the four trunk bones, then the girdle's four, then the four limbs.
import * as L from "../src/kernels/layout";
import * as T from "../src/kernels/tuning";
import {
  boneAt,
  entryOf,
  groupAt,
  isFresh,
  poseAt,
  sampleAt,
  samples,
  smoothed,
  state,
  toesFollowFeet,
} from "./buffers";
import { add, clamp, div, flipIfNegative, legs, less, max, min, mix, mul, mulAdd, neg } from "./lanes";
import { oneMinus, only, pick, read, readSplat, share, smoothstep, splat, sqrt, sub, write } from "./lanes";
import { Quat, TINY, Vec } from "./registers";
import { BATCH_ROWS, batchEnd, handedOn } from "./passes";
import { limitOf, raiseHead, spineOf, startPose, swingAlong, withFallback } from "./segments";

/** Lane vectors that the passes hand on: the upper bones' directions, the lower ones', and hinges at rest and in use. */
const ALONG = 0, LOWER = 12, NATURAL = 24, SIDE = 36;
/** Then the sine of half of each forearm's roll, and the lower bones' rotations before it. */
const TWIST = 48, ROTATION = 52;

function byLimb(arm: f64, leg: f64): v128 {
  return f32x4(f32(arm), f32(arm), f32(leg), f32(leg));
}

function parallelTransport(axis: Vec, from: Vec, to: Vec): Vec {
  const k = div(neg(axis.dot(to)), max(add(splat(1), from.dot(to)), splat(1e-3)));
  return axis.addScaled(from, k).addScaled(to, k).orthonormalize(to);
}

function steer(side: Vec, target: Vec, along: Vec, dt: v128): void {
  const maxStep = mul(dt, splat(T.ROLL_SPEED / 2));
  const k = div(splat(1), mulAdd(maxStep, maxStep, splat(1))), minCos = mul(oneMinus(mul(maxStep, maxStep)), k);
  const far = less(side.dot(target), minCos);
  if (v128.any_true(far)) {
    const other = Vec.at(L.LOCAL + memory.data(48, 16)).cross(along, side);
    side.scale(minCos).addScaled(other, flipIfNegative(mul(add(maxStep, maxStep), k), other.dot(target)));
    target.take(far, side);
  }
  side.copy(target);
}

function aimTrunk(sample: usize, handed: usize): void {
  const along = Vec.at(L.LOCAL + memory.data(48, 16)),
    target = Vec.at(L.LOCAL + memory.data(48, 16)),
    other = Vec.at(L.LOCAL + memory.data(48, 16)),
    trunk = groupAt(sample, L.TRUNK),
    fresh = isFresh(sample);
  const before = Vec.at(state, L.STATE_TRUNK),
    kept = Vec.at(state, L.STATE_TRUNK + 12),
    side = Vec.at(L.LOCAL + memory.data(48, 16));
  if (fresh) kept.fill(1, 0, 0);
  side.copy(kept);
  target.set(readSplat(trunk, 2), readSplat(trunk, 6), readSplat(trunk, 10));
  other.set(readSplat(trunk, 3), readSplat(trunk, 7), readSplat(trunk, 11));
  withFallback(target.lerp(other, f32x4(0, 1.0 / 3, 2.0 / 3, 1)), side);
  withFallback(spineOf(along, Vec.at(trunk)), other.fill(0, 1, 0));
  along.addScaled(target, mul(f32x4(-1, 0, 0, -0.5), along.dot(target))).normalize();
  target.orthonormalize(along);

  if (fresh) side.copy(target);
  else steer(parallelTransport(side, before, along), target, along, readSplat(sample, L.ROW_CLOCK));
  Vec.at(handed, SIDE).copy(kept.copy(side));
  Vec.at(handed, ALONG).copy(before.copy(along));
}

function rotateTrunk(sample: usize, pose: usize, handed: usize): void {
  startPose(sample, pose);
  Quat.at(L.LOCAL + memory.data(64, 16)).fromAxes(Vec.at(handed, SIDE), Vec.at(handed, ALONG)).store(
    boneAt(pose, 4 * L.TRUNK),
  );
}

function solveGirdle(sample: usize, pose: usize, raw: bool): void {
  const rotation = Quat.at(L.LOCAL + memory.data(64, 16)).loadSplat(boneAt(pose, L.CHEST_BONE)),
    girdle = entryOf(L.GIRDLE);
  swingAlong(rotation, Vec.at(groupAt(sample, L.GIRDLE)), Vec.at(girdle, L.SEGMENT_REST), limitOf(girdle, raw));
  if (!raw) raiseHead(rotation, sample);
  rotation.store(boneAt(pose, 4 * L.GIRDLE));
}

/** 1 for the left arm and −1 for the right. */
function outward(): v128 {
  return f32x4(1, -1, 0, 0);
}

function aimLimbs(sample: usize, pose: usize, handed: usize): void {
  const chest = boneAt(pose, L.CHEST_BONE),
    hips = boneAt(pose, L.HIPS_BONE),
    parent = Quat.at(L.LOCAL + memory.data(64, 16)).gather(chest, chest, hips, hips);
  const x = Vec.at(L.LOCAL + memory.data(48, 16)).axisX(parent),
    y = Vec.at(L.LOCAL + memory.data(48, 16)).axisY(parent),
    along = Vec.at(L.LOCAL + memory.data(48, 16)),
    other = Vec.at(L.LOCAL + memory.data(48, 16));
  other.copy(y).scale(splat(-1)).addScaled(x, mul(splat(0.2), outward()));
  Vec.at(handed, ALONG).copy(withFallback(along.copy(Vec.at(groupAt(sample, L.UPPER))), other));
  Vec.at(handed, LOWER).copy(withFallback(other.copy(Vec.at(groupAt(sample, L.LOWER))), along));
  other.copy(x).scale(outward()).addScaled(y, byLimb(0, -1));
  Vec.at(handed, NATURAL).copy(parallelTransport(x.scale(byLimb(0, 1)).addScaled(y, neg(outward())), other, along));
}

function rollPalmUp(natural: Vec, along: Vec, lower: Vec, thumbs: Vec, dt: v128, fresh: bool): void {
  const fold = Vec.at(L.LOCAL + memory.data(48, 16)).cross(natural, along);
  const back = neg(mulAdd(mul(splat(0.35), outward()), natural.dot(thumbs), fold.dot(thumbs)));
  const last = read(state, L.STATE_PALM_UP), mayRoll = only(less(splat(0), back), less(splat(-0.8), along.y));
  if (!v128.any_true(v128.or(last, v128.andnot(mayRoll, legs())))) return;
  const straight = smoothstep(0.5, 0.1, oneMinus(along.dot(lower)));
  const wanted = v128.andnot(mul(mul(smoothstep(0, 0.8, back), straight), smoothstep(-0.8, -0.55, along.y)), legs());
  const rolled = mix(last, wanted, fresh ? splat(1) : share(dt, splat(T.PALM_UP_LAG)));
  // Left to decay, it would never be zero again.
  const kept = only(less(splat(T.MIN_PALM_UP), rolled), rolled);
  write(state, L.STATE_PALM_UP, kept);
  if (v128.any_true(kept)) natural.scale(oneMinus(kept)).addScaled(fold, mul(kept, outward())).normalize();
}

function findHinge(sample: usize, handed: usize, raw: bool): void {
  const along = Vec.at(handed, ALONG),
    lower = Vec.at(handed, LOWER),
    natural = Vec.at(handed, NATURAL),
    target = Vec.at(L.LOCAL + memory.data(48, 16));
  const before = Vec.at(state, L.STATE_LIMBS),
    kept = Vec.at(state, L.STATE_LIMBS + 12),
    side = Vec.at(L.LOCAL + memory.data(48, 16));
  const dt = readSplat(sample, L.ROW_CLOCK), fresh = isFresh(sample);
  if (!raw) rollPalmUp(natural, along, lower, Vec.at(groupAt(sample, L.THUMBS)), dt, fresh);
  if (fresh) kept.copy(natural);
  side.copy(kept);
  if (!fresh) parallelTransport(side, before, along);

  const bend = oneMinus(along.dot(lower)),
    plane = Vec.at(L.LOCAL + memory.data(48, 16)).cross(along, lower).normalize();
  const agreement = plane.dot(natural), lag = splat(T.HINGE_LAG);
  const knees = mul(smoothstep(T.KNEE_STRAIGHT, T.KNEE_BENT, bend), smoothstep(-0.3, 0.2, agreement));
  let elbows = smoothstep(T.ELBOW_STRAIGHT, T.ELBOW_BENT, bend);
  if (!raw && v128.any_true(v128.andnot(less(agreement, splat(-0.1)), legs()))) {
    elbows = mul(elbows, max(smoothstep(-0.6, -0.1, agreement), smoothstep(T.ELBOW_BENT, T.ELBOW_SURELY_BENT, bend)));
  }
  const trust = pick(legs(), knees, elbows);
  const off = target.sub(natural, side).length();
  const beyond = max(sub(off, byLimb(T.ELBOW_HINGE_RANGE, T.KNEE_HINGE_RANGE)), splat(0));
  const step = mul(dt, mulAdd(beyond, splat(T.RELAX_HASTE), byLimb(T.ELBOW_RELAX_SPEED, T.KNEE_RELAX_SPEED)));
  target.copy(side).lerp(natural, raw ? share(dt, splat(T.RELAX_LAG)) : share(step, off));
  target.lerp(plane, share(mul(trust, fresh ? lag : dt), mul(oneMinus(trust), lag))).orthonormalize(along);

  if (fresh) side.copy(target);
  else steer(side, target, along, dt);
  before.copy(along);
  Vec.at(handed, SIDE).copy(kept.copy(side));
}

function rotateUpperBones(pose: usize, handed: usize, raw: bool): void {
  const along = Vec.at(handed, ALONG),
    side = Vec.at(handed, SIDE),
    lower = Vec.at(L.LOCAL + memory.data(48, 16)).copy(Vec.at(handed, LOWER));
  const x = Vec.at(L.LOCAL + memory.data(48, 16)).copy(side).scale(byLimb(0, 1)).addScaled(along, outward());
  const y = Vec.at(L.LOCAL + memory.data(48, 16)).copy(along).scale(byLimb(0, -1)).addScaled(side, neg(outward())),
    rotation = Quat.at(L.LOCAL + memory.data(64, 16)).fromAxes(x, y);
  Quat.at(handed, ROTATION).copy(rotation);
  rotation.store(boneAt(pose, 4 * L.UPPER));
  if (raw) return;
  const overstretch = only(legs(), max(sub(x.cross(along, side).dot(lower), splat(T.KNEE_OVERSTRETCH)), splat(0)));
  if (!v128.any_true(overstretch)) return;
  Vec.at(handed, LOWER).copy(lower.addScaled(x, neg(overstretch)).addScaled(along, overstretch).normalize());
}

function bendLimbs(handed: usize, raw: bool): void {
  const swing = Quat.at(L.LOCAL + memory.data(64, 16)).fromTo(Vec.at(handed, ALONG), Vec.at(handed, LOWER)),
    rotation = Quat.at(handed, ROTATION);
  rotation.multiply(swing.limit(limitOf(entryOf(L.LOWER), raw)), rotation);
}

function findTwist(sample: usize, handed: usize): void {
  const thumbs = Vec.at(groupAt(sample, L.THUMBS)), rotation = Quat.at(handed, ROTATION), along = Vec.at(handed, ALONG);
  const axis = Vec.at(L.LOCAL + memory.data(48, 16)),
    y = axis.axisY(rotation).dot(thumbs),
    z = axis.axisZ(rotation).dot(thumbs);
  const size = sqrt(add(mulAdd(y, y, mul(z, z)), splat(TINY)));
  const straight = smoothstep(0.5, 0.1, oneMinus(along.dot(Vec.at(handed, LOWER))));
  const backward = smoothstep(-0.25, -0.8, div(axis.cross(Vec.at(handed, NATURAL), along).dot(thumbs), size));
  const inRange = mul(smoothstep(-1, -0.35, div(z, size)), oneMinus(mul(straight, backward)));
  const trust = mul(inRange, min(mul(size, splat(1 / 0.4)), splat(1)));
  let twist = div(mul(trust, neg(y)), sqrt(mulAdd(add(size, size), max(add(size, z), splat(0)), splat(1e-9))));
  const last = read(state, L.STATE_ROLL), maxStep = mul(splat(T.FOREARM_SPEED), readSplat(sample, L.ROW_CLOCK));
  if (!isFresh(sample)) twist = clamp(twist, sub(last, maxStep), add(last, maxStep));
  write(state, L.STATE_ROLL, twist);
  write(handed, TWIST, v128.andnot(twist, legs()));
}

/** A forearm takes half of the roll. `ROTATION` takes all of it, for the hand. */
function twistLowerBones(pose: usize, handed: usize): void {
  const rotation = Quat.at(handed, ROTATION),
    q = Quat.at(L.LOCAL + memory.data(64, 16)),
    sin = read(handed, TWIST),
    cos = sqrt(oneMinus(mul(sin, sin)));
  const whole = add(splat(1), cos), k = div(splat(1), sqrt(add(whole, whole)));
  q.copy(rotation).twist(mul(sin, k), mul(whole, k)).store(boneAt(pose, 4 * L.LOWER));
  rotation.twist(sin, cos);
}

function solveEnds(sample: usize, pose: usize, handed: usize, raw: bool): void {
  const end = Quat.at(L.LOCAL + memory.data(64, 16)).copy(Quat.at(handed, ROTATION)), entry = entryOf(L.END);
  swingAlong(end, Vec.at(groupAt(sample, L.END)), Vec.at(entry, L.SEGMENT_REST), limitOf(entry, raw));
  end.store(boneAt(pose, 4 * L.END));
  toesFollowFeet(pose);
}

export function solve(first: i32, count: i32, raw: bool): void {
  const rows = raw ? samples : smoothed;
  for (let from = first; from < first + count; from += BATCH_ROWS) {
    const end = batchEnd(from, first + count);
    for (let row = from; row < end; row++) aimTrunk(sampleAt(rows, row), handedOn(row));
    for (let row = from; row < end; row++) rotateTrunk(sampleAt(rows, row), poseAt(row), handedOn(row));
    for (let row = from; row < end; row++) solveGirdle(sampleAt(rows, row), poseAt(row), raw);
    for (let row = from; row < end; row++) aimLimbs(sampleAt(rows, row), poseAt(row), handedOn(row));
    for (let row = from; row < end; row++) findHinge(sampleAt(rows, row), handedOn(row), raw);
    for (let row = from; row < end; row++) rotateUpperBones(poseAt(row), handedOn(row), raw);
    for (let row = from; row < end; row++) bendLimbs(handedOn(row), raw);
    for (let row = from; row < end; row++) findTwist(sampleAt(rows, row), handedOn(row));
    for (let row = from; row < end; row++) twistLowerBones(poseAt(row), handedOn(row));
    for (let row = from; row < end; row++) solveEnds(sampleAt(rows, row), poseAt(row), handedOn(row), raw);
  }
}
