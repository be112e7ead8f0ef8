// Twin: src/kernels/twins/blend.ts. The lanes are the four bones of a group.
import * as B from "../src/kernels/blend-layout";
import * as L from "../src/kernels/layout";
import { boneAt, fingers, goals, NOWHERE, poses } from "./buffers";
import {
  add,
  address,
  div,
  flipIfNegative,
  mix,
  mul,
  mulAdd,
  neg,
  oneMinus,
  read,
  readSplat,
  saturate,
  splat,
  sqrt,
  sub,
  word,
  write,
} from "./lanes";
import { Quat, TINY } from "./registers";

/** One row's blended local rotations. */
const LOCALS = memory.data(4 * B.BODY_GROUPS * B.QUATS_STRIDE, 16);

/** For 0 to 1, within 2e-8: Abramowitz and Stegun, 4.4.49. */
function arctangent(x: v128): v128 {
  const x2 = mul(x, x), x4 = mul(x2, x2);
  const low = mulAdd(
    mulAdd(splat(-0.1420889944), x2, splat(0.1999355085)),
    x4,
    mulAdd(splat(-0.3333314528), x2, splat(1)),
  );
  const middle = mulAdd(splat(-0.07528964), x2, splat(0.1065626393));
  const high = mulAdd(splat(0.0028662257), x4, mulAdd(splat(-0.0161657367), x2, splat(0.0429096138)));
  return mul(x, mulAdd(mulAdd(high, x4, middle), mul(x4, x4), low));
}

/** Whole half turns of the half angle only negate the quaternion, so the series need reach no further than ±π/2. */
function power(q: Quat, amount: v128): Quat {
  const sine = sqrt(add(q.xyz.dot(q.xyz), splat(TINY)));
  const angle = mul(flipIfNegative(add(amount, amount), q.w), arctangent(div(sine, add(splat(1), f32x4.abs(q.w)))));
  const x = sub(angle, mul(f32x4.nearest(mul(angle, splat(1 / Math.PI))), splat(Math.PI)));
  const x2 = mul(x, x), x4 = mul(x2, x2);
  const sinHigh = mulAdd(
    mulAdd(splat(-2.39e-8), x2, splat(2.7526e-6)),
    x4,
    mulAdd(splat(-1.98409e-4), x2, splat(8.3333315e-3)),
  );
  const cosHigh = mulAdd(
    mulAdd(splat(-2.605e-7), x2, splat(2.47609e-5)),
    x4,
    mulAdd(splat(-1.3888397e-3), x2, splat(4.16666418e-2)),
  );
  q.xyz.scale(mul(div(x, sine), mulAdd(sinHigh, x4, mulAdd(splat(-0.1666666664), x2, splat(1)))));
  q.w = mulAdd(cosHigh, x4, mulAdd(splat(-0.4999999963), x2, splat(1)));
  return q;
}

function slerp(out: Quat, from: Quat, to: Quat, amount: v128): void {
  const step = Quat.at(L.LOCAL + memory.data(64, 16));
  step.multiply(step.set(neg(from.x), neg(from.y), neg(from.z), from.w), to);
  out.multiply(from, power(step, amount));
}

function blendRoot(library: usize, first: usize, end: usize): v128 {
  let below = splat(0), value = splat(0);
  for (let layer = first; layer < end; layer += 4 * B.LAYER_STRIDE) {
    const flags = word(layer, B.LAYER_FLAGS);
    const key = read(library, word(layer, B.LAYER_KEY) + B.KEY_ROOT),
      next = read(library, word(layer, B.LAYER_NEXT) + B.KEY_ROOT);
    const sampled = mix(key, next, readSplat(layer, B.LAYER_BETWEEN));
    if (flags & B.OPENS_TRACK) below = value;
    const weight = mul(read(library, word(layer, B.LAYER_WEIGHTS) + B.WEIGHTS_ROOT), readSplat(layer, B.LAYER_ALPHA));
    const result = mulAdd(weight, flags & B.ADDITIVE ? sampled : sub(sampled, below), below);
    value = mix(value, result, readSplat(layer, B.LAYER_MIX));
  }
  return value;
}

/** The contacts, then the goals, as a key has them: what the lower tracks gave, and the mix so far. */
const FEET_LENGTH = B.KEY_GROUPS - B.KEY_CONTACTS;
const FEET_BELOW = memory.data(4 * FEET_LENGTH, 16), FEET = memory.data(4 * FEET_LENGTH, 16);

function blendFeet(library: usize, first: usize, end: usize, pose: usize, goal: usize): void {
  for (let at = 0; at < FEET_LENGTH; at += 4) write(FEET, at, splat(0));
  for (let layer = first; layer < end; layer += 4 * B.LAYER_STRIDE) {
    const flags = word(layer, B.LAYER_FLAGS), weights = address(library, word(layer, B.LAYER_WEIGHTS));
    const alpha = readSplat(layer, B.LAYER_ALPHA), t = readSplat(layer, B.LAYER_BETWEEN);
    const kept = oneMinus(mul(read(weights, B.WEIGHTS_ANY_OF_LEG), saturate(f32x4.abs(alpha))));
    const exact = flags & B.ADDITIVE ? splat(0) : saturate(oneMinus(f32x4.abs(oneMinus(alpha))));
    const given = mul(read(weights, B.WEIGHTS_ALL_OF_LEG), exact), share = readSplat(layer, B.LAYER_MIX);
    const key = address(library, word(layer, B.LAYER_KEY) + B.KEY_CONTACTS);
    const next = address(library, word(layer, B.LAYER_NEXT) + B.KEY_CONTACTS);
    for (let at = 0; at < FEET_LENGTH; at += 4) {
      const value = read(FEET, at), below = flags & B.OPENS_TRACK ? value : read(FEET_BELOW, at);
      write(FEET_BELOW, at, below);
      write(FEET, at, mix(value, mulAdd(below, kept, mul(given, mix(read(key, at), read(next, at), t))), share));
    }
  }
  write(pose, L.POSE_CONTACTS, read(FEET, 0));
  for (let at = 0; at < L.GOAL_STRIDE; at += 4) write(goal, at, read(FEET, B.KEY_GOALS - B.KEY_CONTACTS + at));
}

function blendGroup(library: usize, first: usize, end: usize, group: i32, to: usize): void {
  const below = Quat.at(L.LOCAL + memory.data(64, 16)), blended = Quat.at(L.LOCAL + memory.data(64, 16));
  const own = Quat.at(L.LOCAL + memory.data(64, 16));
  const keys = address(library, B.KEY_GROUPS + group * B.QUATS_STRIDE);
  const weights = address(library, B.WEIGHTS_GROUPS + 4 * group);
  below.copy(blended.set(splat(0), splat(0), splat(0), splat(1)));
  for (let layer = first; layer < end; layer += 4 * B.LAYER_STRIDE) {
    const flags = word(layer, B.LAYER_FLAGS);
    if (flags & B.OPENS_TRACK) below.copy(blended);
    const weight = mul(read(weights, word(layer, B.LAYER_WEIGHTS)), readSplat(layer, B.LAYER_ALPHA));
    const absent = f32x4.eq(weight, splat(0));
    if (i32x4.all_true(absent)) own.copy(below);
    else {
      const a = Quat.at(keys, word(layer, B.LAYER_KEY)), b = Quat.at(keys, word(layer, B.LAYER_NEXT));
      const t = readSplat(layer, B.LAYER_BETWEEN);
      own.set(mix(a.x, b.x, t), mix(a.y, b.y, t), mix(a.z, b.z, t), mix(a.w, b.w, t));
      if (word(layer, B.LAYER_BETWEEN) != 0) own.normalize();
      const allOrNothing = i32x4.all_true(v128.or(absent, f32x4.eq(weight, splat(1))));
      if (flags & B.ADDITIVE) {
        if (!allOrNothing) power(own, weight);
        own.multiply(below, own);
      } else if (!allOrNothing) slerp(own, below, own, weight);
      if (v128.any_true(absent)) own.take(absent, below);
    }
    if (flags & B.OPENS_TRACK) blended.copy(own);
    else slerp(blended, blended, own, readSplat(layer, B.LAYER_MIX));
  }
  Quat.at(to).copy(blended);
}

// Each bone's parent, for a whole group: a choice of lanes from two others.

/** 1, a0, 1, a2. */
function pairUp(a: v128, one: v128): v128 {
  return v128.shuffle<f32>(a, one, 4, 0, 4, 2);
}

/** 1, 1, a1, a1. */
function joinPairs(a: v128, one: v128): v128 {
  return v128.shuffle<f32>(a, one, 4, 4, 1, 1);
}

function neckOverHead(girdle: v128, one: v128): v128 {
  return v128.shuffle<f32>(girdle, one, 4, 4, 4, 2);
}

function topOf(trunk: v128): v128 {
  return v128.shuffle<f32>(trunk, trunk, 3, 3, 3, 3);
}

function limbParentsOf(girdle: v128, trunk: v128): v128 {
  return v128.shuffle<f32>(girdle, trunk, 0, 1, 4, 4);
}

function feetOf(ends: v128): v128 {
  return v128.shuffle<f32>(ends, ends, 2, 3, 2, 3);
}

function localsOf(group: i32): Quat {
  return Quat.at(LOCALS, group * B.QUATS_STRIDE);
}

/** From local rotations to neutral space. The spine's running product takes two steps rather than three. */
function localToModel(pose: usize): void {
  const trunk = Quat.at(L.LOCAL + memory.data(64, 16)), q = Quat.at(L.LOCAL + memory.data(64, 16));
  const above = Quat.at(L.LOCAL + memory.data(64, 16)), zero = splat(0), one = splat(1);
  trunk.copy(localsOf(L.TRUNK));
  above.set(pairUp(trunk.x, zero), pairUp(trunk.y, zero), pairUp(trunk.z, zero), pairUp(trunk.w, one));
  trunk.multiply(above, trunk);
  above.set(joinPairs(trunk.x, zero), joinPairs(trunk.y, zero), joinPairs(trunk.z, zero), joinPairs(trunk.w, one));
  trunk.multiply(above, trunk).store(boneAt(pose, 4 * L.TRUNK));

  q.copy(localsOf(L.GIRDLE));
  above.set(neckOverHead(q.x, zero), neckOverHead(q.y, zero), neckOverHead(q.z, zero), neckOverHead(q.w, one));
  q.multiply(above, q);
  above.set(topOf(trunk.x), topOf(trunk.y), topOf(trunk.z), topOf(trunk.w));
  q.multiply(above, q).store(boneAt(pose, 4 * L.GIRDLE));

  q.set(
    limbParentsOf(q.x, trunk.x),
    limbParentsOf(q.y, trunk.y),
    limbParentsOf(q.z, trunk.z),
    limbParentsOf(q.w, trunk.w),
  );
  for (let group = L.UPPER; group <= L.END; group++) q.multiply(q, localsOf(group)).store(boneAt(pose, 4 * group));
  q.multiply(q.set(feetOf(q.x), feetOf(q.y), feetOf(q.z), feetOf(q.w)), localsOf(B.BODY_GROUPS - 1));
  q.scatter(boneAt(pose, L.TOES_BONE), boneAt(pose, L.TOES_BONE + 1), NOWHERE, NOWHERE);
}

export function blend(rows: usize, layers: usize, library: usize, count: i32, groups: i32, withGoals: bool): void {
  for (let row = 0, first = layers; row < count; row++) {
    const end = address(first, word(rows, row) * B.LAYER_STRIDE), pose = address(poses, row * L.POSE_STRIDE);
    const hands = address(fingers, row * B.FINGERS_STRIDE - B.FIRST_FINGER_GROUP * B.QUATS_STRIDE);
    write(pose, L.ROW_CURLS, splat(0));
    write(pose, L.POSE_ROOT, add(blendRoot(library, first, end), f32x4(0, 1, 0, 0)));
    if (withGoals) blendFeet(library, first, end, pose, address(goals, row * L.GOAL_STRIDE));
    else write(pose, L.POSE_CONTACTS, splat(0));
    for (let group = 0; group < groups; group++) {
      blendGroup(library, first, end, group, address(group < B.BODY_GROUPS ? LOCALS : hands, group * B.QUATS_STRIDE));
    }
    Quat.at(hands, B.FIRST_FINGER_GROUP * B.QUATS_STRIDE).copy(localsOf(B.FIRST_FINGER_GROUP));
    localToModel(pose);
    first = end;
  }
}
