// Twin: src/kernels/twins/solve.ts. The lanes are the four trunk bones, then the girdle's four, then the four limbs.
import * as L from "../src/kernels/layout";
import * as T from "../src/kernels/tuning";
import { boneAt, entryOf, groupAt, isFresh, poses, samples, smoothed, state, toesFollowFeet } from "./buffers";
import {
  add,
  address,
  clamp,
  div,
  flipIfNegative,
  less,
  max,
  min,
  mix,
  mul,
  mulAdd,
  neg,
  oneMinus,
  only,
  pick,
} from "./lanes";
import { read, readSplat, share, smoothstep, splat, sqrt, sub, write } from "./lanes";
import { Quat, TINY, Vec } from "./registers";
import { limitOf, raiseHead, spineOf, startPose, swingAlong, withFallback } from "./segments";

const ALONG = L.LOCAL + memory.data(48, 16),
  LOWER = L.LOCAL + memory.data(48, 16),
  TARGET = L.LOCAL + memory.data(48, 16),
  NATURAL = L.LOCAL + memory.data(48, 16);
const A = L.LOCAL + memory.data(48, 16),
  B = L.LOCAL + memory.data(48, 16),
  OTHER = L.LOCAL + memory.data(48, 16),
  ROTATION = L.LOCAL + memory.data(64, 16);

function legs(): v128 {
  return i32x4(0, 0, -1, -1);
}

function byLimb(arm: f64, leg: f64): v128 {
  return f32x4(f32(arm), f32(arm), f32(leg), f32(leg));
}

function parallelTransport(axis: Vec, from: Vec, to: Vec): Vec {
  const k = div(neg(axis.dot(to)), max(add(splat(1), from.dot(to)), splat(1e-3)));
  return axis.addScaled(from, k).addScaled(to, k).orthonormalize(to);
}

function steer(side: Vec, dt: v128): void {
  const target = Vec.at(TARGET), maxStep = mul(dt, splat(T.ROLL_SPEED / 2));
  const k = div(splat(1), mulAdd(maxStep, maxStep, splat(1))), minCos = mul(oneMinus(mul(maxStep, maxStep)), k);
  const far = less(side.dot(target), minCos);
  if (v128.any_true(far)) {
    const other = Vec.at(OTHER).cross(Vec.at(ALONG), side);
    side.scale(minCos).addScaled(other, flipIfNegative(mul(add(maxStep, maxStep), k), other.dot(target)));
    target.take(far, side);
  }
  side.copy(target);
}

function solveTrunk(sample: usize, pose: usize, dt: v128, fresh: bool): void {
  const along = Vec.at(ALONG), target = Vec.at(TARGET), other = Vec.at(OTHER), trunk = groupAt(sample, L.TRUNK);
  const before = Vec.at(state, L.STATE_TRUNK), side = Vec.at(state, L.STATE_TRUNK + 12);
  if (fresh) side.fill(1, 0, 0);
  target.set(readSplat(trunk, 2), readSplat(trunk, 6), readSplat(trunk, 10));
  other.set(readSplat(trunk, 3), readSplat(trunk, 7), readSplat(trunk, 11));
  withFallback(target.lerp(other, f32x4(0, 1.0 / 3, 2.0 / 3, 1)), side);
  withFallback(spineOf(along, Vec.at(trunk)), other.fill(0, 1, 0));
  along.addScaled(target, mul(f32x4(-1, 0, 0, -0.5), along.dot(target))).normalize();
  target.orthonormalize(along);

  if (fresh) side.copy(target);
  else steer(parallelTransport(side, before, along), dt);
  before.copy(along);
  Quat.at(ROTATION).fromAxes(side, along).store(boneAt(pose, 4 * L.TRUNK));
}

function rollPalmUp(thumbs: Vec, dt: v128, fresh: bool): void {
  const along = Vec.at(ALONG), natural = Vec.at(NATURAL), fold = Vec.at(OTHER).cross(natural, along);
  const outward = f32x4(1, -1, 0, 0),
    back = neg(mulAdd(mul(splat(0.35), outward), natural.dot(thumbs), fold.dot(thumbs)));
  const last = read(state, L.STATE_PALM_UP), mayRoll = only(less(splat(0), back), less(splat(-0.8), along.y));
  if (!v128.any_true(v128.or(last, v128.andnot(mayRoll, legs())))) return;
  const straight = smoothstep(0.5, 0.1, oneMinus(along.dot(Vec.at(LOWER))));
  const wanted = v128.andnot(mul(mul(smoothstep(0, 0.8, back), straight), smoothstep(-0.8, -0.55, along.y)), legs());
  const rolled = mix(last, wanted, fresh ? splat(1) : share(dt, splat(T.PALM_UP_LAG)));
  // Left to decay, it would never be zero again.
  const kept = only(less(splat(T.MIN_PALM_UP), rolled), rolled);
  write(state, L.STATE_PALM_UP, kept);
  if (v128.any_true(kept)) natural.scale(oneMinus(kept)).addScaled(fold, mul(kept, outward)).normalize();
}

function findHinge(dt: v128, fresh: bool, raw: bool): Vec {
  const along = Vec.at(ALONG), lower = Vec.at(LOWER), natural = Vec.at(NATURAL), target = Vec.at(TARGET);
  const before = Vec.at(state, L.STATE_LIMBS), side = Vec.at(state, L.STATE_LIMBS + 12);
  if (fresh) side.copy(natural);
  else parallelTransport(side, before, along);

  const bend = oneMinus(along.dot(lower)), plane = Vec.at(OTHER).cross(along, lower).normalize();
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
  else steer(side, dt);
  before.copy(along);
  return side;
}

function findTwist(thumbs: Vec, dt: v128, fresh: bool): v128 {
  const y = Vec.at(A).axisY(Quat.at(ROTATION)).dot(thumbs), z = Vec.at(B).axisZ(Quat.at(ROTATION)).dot(thumbs);
  const size = sqrt(add(mulAdd(y, y, mul(z, z)), splat(TINY)));
  const straight = smoothstep(0.5, 0.1, oneMinus(Vec.at(ALONG).dot(Vec.at(LOWER))));
  const backward = smoothstep(-0.25, -0.8, div(Vec.at(A).cross(Vec.at(NATURAL), Vec.at(ALONG)).dot(thumbs), size));
  const inRange = mul(smoothstep(-1, -0.35, div(z, size)), oneMinus(mul(straight, backward)));
  const trust = mul(inRange, min(mul(size, splat(1 / 0.4)), splat(1)));
  let twist = div(mul(trust, neg(y)), sqrt(mulAdd(add(size, size), max(add(size, z), splat(0)), splat(1e-9))));
  const last = read(state, L.STATE_ROLL), maxStep = mul(splat(T.FOREARM_SPEED), dt);
  if (!fresh) twist = clamp(twist, sub(last, maxStep), add(last, maxStep));
  write(state, L.STATE_ROLL, twist);
  return twist;
}

function solveLimbs(sample: usize, pose: usize, dt: v128, fresh: bool, raw: bool): void {
  const along = Vec.at(ALONG), lower = Vec.at(LOWER), a = Vec.at(A), b = Vec.at(B), other = Vec.at(OTHER);
  const rotation = Quat.at(ROTATION),
    swing = Quat.at(L.LOCAL + memory.data(64, 16)),
    end = Quat.at(L.LOCAL + memory.data(64, 16));
  const outward = f32x4(1, -1, 0, 0), inward = f32x4(-1, 1, 0, 0), leg = f32x4(0, 0, 1, 1), down = f32x4(0, 0, -1, -1);
  const chest = boneAt(pose, L.CHEST_BONE), hips = boneAt(pose, L.HIPS_BONE);
  rotation.gather(chest, chest, hips, hips);
  a.axisX(rotation);
  b.axisY(rotation);
  other.copy(b).scale(splat(-1)).addScaled(a, mul(splat(0.2), outward));
  withFallback(along.copy(Vec.at(groupAt(sample, L.UPPER))), other);
  withFallback(lower.copy(Vec.at(groupAt(sample, L.LOWER))), along);
  parallelTransport(
    Vec.at(NATURAL).copy(a).scale(leg).addScaled(b, inward),
    other.copy(a).scale(outward).addScaled(b, down),
    along,
  );
  if (!raw) rollPalmUp(Vec.at(groupAt(sample, L.THUMBS)), dt, fresh);
  const side = findHinge(dt, fresh, raw);

  rotation.fromAxes(
    a.copy(side).scale(leg).addScaled(along, outward),
    b.copy(along).scale(down).addScaled(side, inward),
  );
  rotation.store(boneAt(pose, 4 * L.UPPER));

  if (!raw) {
    const overstretch = mul(leg, max(sub(other.cross(along, side).dot(lower), splat(T.KNEE_OVERSTRETCH)), splat(0)));
    lower.addScaled(other, neg(overstretch)).addScaled(along, overstretch).normalize();
  }
  rotation.multiply(swing.fromTo(along, lower).limit(limitOf(entryOf(L.LOWER), raw)), rotation);

  const sin = only(v128.not(legs()), findTwist(Vec.at(groupAt(sample, L.THUMBS)), dt, fresh));
  const cos = sqrt(oneMinus(mul(sin, sin))), zero = splat(0), ends = entryOf(L.END);
  end.multiply(rotation, swing.set(sin, zero, zero, cos));
  swingAlong(end, Vec.at(groupAt(sample, L.END)), Vec.at(ends, L.SEGMENT_REST), limitOf(ends, raw));
  end.store(boneAt(pose, 4 * L.END));
  rotation.multiply(rotation, swing.set(sin, zero, zero, add(splat(1), cos)).normalize()).store(
    boneAt(pose, 4 * L.LOWER),
  );
}

export function solve(first: i32, count: i32, raw: bool): void {
  const girdle = entryOf(L.GIRDLE);
  for (let row = first; row < first + count; row++) {
    const sample = address(raw ? samples : smoothed, row * L.SAMPLE_STRIDE), pose = address(poses, row * L.POSE_STRIDE);
    const dt = readSplat(sample, L.ROW_CLOCK), fresh = isFresh(sample);
    startPose(sample, pose);
    solveTrunk(sample, pose, dt, fresh);
    const rotation = Quat.at(ROTATION).loadSplat(boneAt(pose, L.CHEST_BONE));
    swingAlong(rotation, Vec.at(groupAt(sample, L.GIRDLE)), Vec.at(girdle, L.SEGMENT_REST), limitOf(girdle, raw));
    if (!raw) raiseHead(rotation, sample);
    rotation.store(boneAt(pose, 4 * L.GIRDLE));
    solveLimbs(sample, pose, dt, fresh, raw);
    toesFollowFeet(pose);
  }
}
