// Samples each row's layers, blends their local rotations up from the rest pose, and takes them to neutral space.
import * as B from "../blend-layout.ts";
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import { max, min, TINY } from "./arithmetic.ts";

const { BONE_COUNT, GOAL_STRIDE, POSE_CONTACTS, POSE_ROOT, POSE_ROTATIONS, POSE_STRIDE, ROW_CURLS } = L;
const { ADDITIVE, ALL_GROUPS, FINGERS_STRIDE, FIRST_FINGER_GROUP, KEY_CONTACTS, KEY_GOALS, KEY_GROUPS } = B;
const { KEY_ROOT, LAYER_ALPHA, LAYER_BETWEEN, LAYER_FLAGS, LAYER_KEY, LAYER_MIX, LAYER_NEXT, LAYER_STRIDE } = B;
const { LAYER_WEIGHTS, OPENS_TRACK, QUATS_STRIDE, WEIGHTS_ALL_OF_LEG, WEIGHTS_ANY_OF_LEG, WEIGHTS_GROUPS } = B;
const { WEIGHTS_ROOT } = B;

/** Laid out as blend-layout.ts says. `layers` and `layerFloats` are two views of the same bytes. */
export interface BlendBuffers {
  /** Per character: how many layers it takes from the list. */
  readonly rows: Int32Array;
  readonly layers: Int32Array;
  readonly layerFloats: Float32Array;
  readonly library: Float32Array;
}

const PARENTS = new Int32Array([-1, 0, 1, 2, 3, 3, 3, 6, 4, 5, 0, 0, 8, 9, 10, 11, 12, 13, 14, 15, 18, 19]);
/** Three quaternions of one bone: what the lower tracks gave, this track's mix so far, and one layer's result. */
const BELOW = 0, MIXED = 4, OWN = 8;

/**
 * Sets `out` to `from` · step^`amount`. If `additive` the step is `OWN` itself; otherwise it goes from `from` to `OWN`,
 * which makes this a slerp that carries on past either end. The step is counted the short way round.
 */
function advance(q: Float64Array, out: number, from: number, amount: number, additive: boolean): void {
  const ax = q[from], ay = q[from + 1], az = q[from + 2], aw = q[from + 3];
  let x = q[OWN], y = q[OWN + 1], z = q[OWN + 2], w = q[OWN + 3];
  if (!additive) {
    const bx = x, by = y, bz = z;
    x = aw * bx - ax * w - ay * bz + az * by;
    y = aw * by - ay * w - az * bx + ax * bz;
    z = aw * bz - az * w - ax * by + ay * bx;
    w = aw * w + ax * bx + ay * by + az * bz;
  }
  if (!additive || amount !== 1) {
    const sine = Math.sqrt(x * x + y * y + z * z + TINY);
    const half = (w < 0 ? -amount : amount) * Math.atan2(sine, Math.abs(w)), k = Math.sin(half) / sine;
    x *= k, y *= k, z *= k, w = Math.cos(half);
  }
  q[out] = aw * x + ax * w + ay * z - az * y;
  q[out + 1] = aw * y + ay * w + az * x - ax * z;
  q[out + 2] = aw * z + az * w + ax * y - ay * x;
  q[out + 3] = aw * w - ax * x - ay * y - az * z;
}

function copy(q: Float64Array, to: number, from: number): void {
  q[to] = q[from], q[to + 1] = q[from + 1], q[to + 2] = q[from + 2], q[to + 3] = q[from + 3];
}

/** One float of a layer's keys, between the two that it is at. */
function sample({ layers, layerFloats, library }: BlendBuffers, layer: number, at: number): number {
  const key = library[layers[layer + LAYER_KEY] + at];
  return key + (library[layers[layer + LAYER_NEXT] + at] - key) * layerFloats[layer + LAYER_BETWEEN];
}

function blendRoot(mix: BlendBuffers, first: number, end: number, axis: number): number {
  const { layers, layerFloats, library } = mix;
  let below = 0, value = 0;
  for (let layer = first; layer < end; layer += LAYER_STRIDE) {
    const flags = layers[layer + LAYER_FLAGS], sampled = sample(mix, layer, KEY_ROOT + axis);
    if (flags & OPENS_TRACK) below = value;
    const weight = library[layers[layer + LAYER_WEIGHTS] + WEIGHTS_ROOT] * layerFloats[layer + LAYER_ALPHA];
    value += (below + weight * (flags & ADDITIVE ? sampled : sampled - below) - value) *
      layerFloats[layer + LAYER_MIX];
  }
  return value;
}

/**
 * One float of the contacts or the goals; even ones are the left foot's. A clip's goals hold only for its legs as they
 * are, so a layer that is added on, or exaggerated, frees the foot.
 */
function blendFoot(mix: BlendBuffers, first: number, end: number, at: number): number {
  const { layers, layerFloats, library } = mix;
  let below = 0, value = 0;
  for (let layer = first; layer < end; layer += LAYER_STRIDE) {
    const flags = layers[layer + LAYER_FLAGS], weights = layers[layer + LAYER_WEIGHTS] + (at & 1);
    if (flags & OPENS_TRACK) below = value;
    const alpha = layerFloats[layer + LAYER_ALPHA];
    const released = library[weights + WEIGHTS_ANY_OF_LEG] * min(Math.abs(alpha), 1);
    const given = flags & ADDITIVE ? 0 : library[weights + WEIGHTS_ALL_OF_LEG] * max(1 - Math.abs(1 - alpha), 0);
    value += (below * (1 - released) + given * sample(mix, layer, at) - value) * layerFloats[layer + LAYER_MIX];
  }
  return value;
}

/** Leaves one bone's local rotation in `MIXED`. */
function blendBone(mix: BlendBuffers, first: number, end: number, bone: number, q: Float64Array): void {
  const { layers, layerFloats, library } = mix, lane = KEY_GROUPS + (bone >> 2) * QUATS_STRIDE + (bone & 3);
  q[MIXED] = q[MIXED + 1] = q[MIXED + 2] = 0, q[MIXED + 3] = 1;
  for (let layer = first; layer < end; layer += LAYER_STRIDE) {
    const flags = layers[layer + LAYER_FLAGS], opens = (flags & OPENS_TRACK) !== 0;
    const weight = library[layers[layer + LAYER_WEIGHTS] + WEIGHTS_GROUPS + bone] *
      layerFloats[layer + LAYER_ALPHA];
    if (opens) copy(q, BELOW, MIXED);
    if (weight === 0) {
      if (opens) continue;
      copy(q, OWN, BELOW);
    } else {
      const a = layers[layer + LAYER_KEY] + lane, b = layers[layer + LAYER_NEXT] + lane;
      const t = layerFloats[layer + LAYER_BETWEEN], s = 1 - t;
      const x = library[a] * s + library[b] * t, y = library[a + 4] * s + library[b + 4] * t;
      const z = library[a + 8] * s + library[b + 8] * t, w = library[a + 12] * s + library[b + 12] * t;
      const k = 1 / Math.sqrt(x * x + y * y + z * z + w * w + TINY), additive = (flags & ADDITIVE) !== 0;
      q[OWN] = x * k, q[OWN + 1] = y * k, q[OWN + 2] = z * k, q[OWN + 3] = w * k;
      if (additive || weight !== 1) advance(q, OWN, BELOW, weight, additive);
    }
    if (opens) copy(q, MIXED, OWN);
    else advance(q, MIXED, MIXED, layerFloats[layer + LAYER_MIX], false);
  }
}

/** Writes `MIXED`, a local rotation, in neutral space. */
function localToModel(q: Float64Array, poses: Float32Array, rotations: number, bone: number): void {
  const x = q[MIXED], y = q[MIXED + 1], z = q[MIXED + 2], w = q[MIXED + 3];
  const above = rotations + 4 * PARENTS[bone], out = rotations + 4 * bone;
  let ax = 0, ay = 0, az = 0, aw = 1;
  if (bone > 0) ax = poses[above], ay = poses[above + 1], az = poses[above + 2], aw = poses[above + 3];
  poses[out] = aw * x + ax * w + ay * z - az * y;
  poses[out + 1] = aw * y + ay * w + az * x - ax * z;
  poses[out + 2] = aw * z + az * w + ax * y - ay * x;
  poses[out + 3] = aw * w - ax * x - ay * y - az * z;
}

/** `groups` is `BODY_GROUPS` for a rig without fingers. Without `withGoals` the poses have no contacts. */
export function blend(mix: BlendBuffers, out: Buffers, count: number, groups: number, withGoals: boolean): void {
  const { poses, goals, fingers } = out, q = new Float64Array(12);
  for (let row = 0, first = 0; row < count; row++) {
    const end = first + mix.rows[row] * LAYER_STRIDE, pose = row * POSE_STRIDE;
    for (let i = 0; i < 4; i++) {
      poses[pose + ROW_CURLS + i] = 0;
      poses[pose + POSE_ROOT + i] = i < 3 ? blendRoot(mix, first, end, i) + (i === 1 ? 1 : 0) : 0;
      poses[pose + POSE_CONTACTS + i] = withGoals && i >= 2 ? blendFoot(mix, first, end, KEY_CONTACTS + i) : 0;
    }
    for (let i = 0; withGoals && i < GOAL_STRIDE; i++) {
      goals[row * GOAL_STRIDE + i] = blendFoot(mix, first, end, KEY_GOALS + i);
    }
    for (let bone = 0; bone < BONE_COUNT; bone++) {
      blendBone(mix, first, end, bone, q);
      localToModel(q, poses, pose + POSE_ROTATIONS, bone);
    }
    for (let bone = BONE_COUNT; groups === ALL_GROUPS && bone < 4 * groups; bone++) {
      blendBone(mix, first, end, bone, q);
      const at = row * FINGERS_STRIDE + ((bone >> 2) - FIRST_FINGER_GROUP) * QUATS_STRIDE + (bone & 3);
      for (let c = 0; c < 4; c++) fingers[at + 4 * c] = q[MIXED + c];
    }
    first = end;
  }
}
