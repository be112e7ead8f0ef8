// Twin: src/kernels/twins/blend.ts. The lanes are the four bones of a group.
import * as B from "../src/kernels/blend-layout";
import * as L from "../src/kernels/layout";
import { fingers, goals, poses } from "./buffers";
import { add, address, mix, mul, mulAdd, oneMinus, read, readSplat, saturate, splat, sub, word, write } from "./lanes";
import { localToModel } from "./local-to-model";
import { Quat } from "./registers";
import { AMOUNTS, compose, groupOf, power, relate } from "./slerp";

/** Three sets of local rotations, which take turns as what the lower tracks gave, the mix so far, and a layer's own. */
const ROTATIONS_LENGTH = B.ALL_GROUPS * B.QUATS_STRIDE, ROTATIONS = memory.data(4 * 3 * ROTATIONS_LENGTH, 16);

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

function identity(q: Quat): Quat {
  return q.set(splat(0), splat(0), splat(0), splat(1));
}

/** Writes to `own` a layer's rotations, laid over those `below` by its weights. */
function applyLayer(library: usize, layer: usize, groups: i32, below: usize, own: usize): void {
  const q = Quat.at(L.LOCAL + memory.data(64, 16)), unmoved = Quat.at(L.LOCAL + memory.data(64, 16));
  const key = address(library, word(layer, B.LAYER_KEY) + B.KEY_GROUPS), t = readSplat(layer, B.LAYER_BETWEEN);
  const next = address(library, word(layer, B.LAYER_NEXT) + B.KEY_GROUPS), alpha = readSplat(layer, B.LAYER_ALPHA);
  const weights = address(library, word(layer, B.LAYER_WEIGHTS) + B.WEIGHTS_GROUPS);
  const additive = (word(layer, B.LAYER_FLAGS) & B.ADDITIVE) != 0, isBetween = word(layer, B.LAYER_BETWEEN) != 0;
  // A bit for each group that the layer moves at all, and for each that it moves by other weights than 0 and 1.
  let moved = 0, partly = 0;
  for (let group = 0; group < groups; group++) {
    const weight = mul(read(weights, 4 * group), alpha), absent = f32x4.eq(weight, splat(0));
    if (i32x4.all_true(absent)) {
      groupOf(own, group).copy(groupOf(below, group));
      continue;
    }
    const a = groupOf(key, group), b = groupOf(next, group), whole = f32x4.eq(weight, splat(1));
    q.set(mix(a.x, b.x, t), mix(a.y, b.y, t), mix(a.z, b.z, t), mix(a.w, b.w, t));
    if (isBetween) q.normalize();
    if (!i32x4.all_true(whole)) {
      q.take(absent, unmoved.copy(groupOf(below, group)));
      if (additive) q.take(absent, identity(unmoved));
      write(AMOUNTS, 4 * group, weight);
      partly |= i32(!i32x4.all_true(v128.or(absent, whole))) << group;
    }
    groupOf(own, group).copy(q);
    moved |= 1 << group;
  }
  if (!additive) relate(below, own, partly);
  power(own, partly);
  compose(below, own, additive ? moved : partly);
}

/** Gives the address of the row's local rotations. */
function blendRotations(library: usize, first: usize, end: usize, groups: i32): usize {
  let below = ROTATIONS, blended = address(below, ROTATIONS_LENGTH), own = address(blended, ROTATIONS_LENGTH);
  for (let group = 0; group < groups; group++) identity(groupOf(blended, group));
  for (let layer = first; layer < end; layer += 4 * B.LAYER_STRIDE) {
    const opens = (word(layer, B.LAYER_FLAGS) & B.OPENS_TRACK) != 0, spare = opens ? below : blended;
    if (opens) below = blended;
    applyLayer(library, layer, groups, below, own);
    if (!opens) {
      const all = (1 << groups) - 1;
      for (let group = 0; group < groups; group++) write(AMOUNTS, 4 * group, readSplat(layer, B.LAYER_MIX));
      relate(blended, own, all);
      power(own, all);
      compose(blended, own, all);
    }
    blended = own;
    own = spare;
  }
  return blended;
}

export function blend(rows: usize, layers: usize, library: usize, count: i32, groups: i32, withGoals: bool): void {
  for (let row = 0, first = layers; row < count; row++) {
    const end = address(first, word(rows, row) * B.LAYER_STRIDE), pose = address(poses, row * L.POSE_STRIDE);
    write(pose, L.ROW_CURLS, splat(0));
    write(pose, L.POSE_ROOT, add(blendRoot(library, first, end), f32x4(0, 1, 0, 0)));
    if (withGoals) blendFeet(library, first, end, pose, address(goals, row * L.GOAL_STRIDE));
    else write(pose, L.POSE_CONTACTS, splat(0));
    const locals = blendRotations(library, first, end, groups), hands = address(fingers, row * B.FINGERS_STRIDE);
    for (let group = B.FIRST_FINGER_GROUP; group < groups; group++) {
      groupOf(hands, group - B.FIRST_FINGER_GROUP).copy(groupOf(locals, group));
    }
    localToModel(locals, pose);
    first = end;
  }
}
