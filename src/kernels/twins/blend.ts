// Samples each row's layers, blends their local rotations up from the rest pose, and walks them into neutral space.
import * as B from "../blend-layout.ts";
import * as L from "../layout.ts";
import { Quat, TINY } from "./registers.ts";

/** Laid out as blend-layout.ts says. `layers` and `layerFloats` are two views of the same bytes. */
export interface BlendBuffers {
  /** Per character: how many layers it takes from the list. */
  readonly rows: Int32Array;
  readonly layers: Int32Array;
  readonly layerFloats: Float32Array;
  readonly fingers: Float32Array;
  readonly hands: Float32Array;
  readonly library: Float32Array;
}

const PARENTS = new Int32Array([-1, 0, 1, 2, 3, 3, 3, 6, 4, 5, 0, 0, 8, 9, 10, 11, 12, 13, 14, 15, 18, 19]);
const below = new Quat(), blended = new Quat(), own = new Quat(), step = new Quat();

/** Makes `q` turn `amount` times as far, counting its angle the short way round. */
function power(q: Quat, amount: number): Quat {
  const sine = Math.sqrt(q.x * q.x + q.y * q.y + q.z * q.z + TINY);
  const half = (q.w < 0 ? -amount : amount) * Math.atan2(sine, Math.abs(q.w)), k = Math.sin(half) / sine;
  return q.set(q.x * k, q.y * k, q.z * k, Math.cos(half));
}

/** At an even pace, and on past either end. */
function slerp(out: Quat, from: Quat, to: Quat, amount: number): void {
  step.multiply(step.set(-from.x, -from.y, -from.z, from.w), to);
  out.multiply(from, power(step, amount));
}

/** The root's and the contacts' eight floats. */
function blendHead(buffers: BlendBuffers, first: number, end: number, poses: Float32Array, pose: number): void {
  const { layers, layerFloats, library } = buffers;
  for (let i = 0; i < B.KEY_GROUPS; i++) {
    const weightAt = i < B.KEY_CONTACTS ? B.WEIGHTS_ROOT : B.WEIGHTS_CONTACTS + i - B.KEY_CONTACTS;
    let under = 0, value = 0;
    for (let layer = first; layer < end; layer += B.LAYER_STRIDE) {
      const flags = layers[layer + B.LAYER_FLAGS], key = library[layers[layer + B.LAYER_KEY] + i];
      if (flags & B.OPENS_TRACK) under = value;
      const sampled = key + (library[layers[layer + B.LAYER_NEXT] + i] - key) * layerFloats[layer + B.LAYER_BETWEEN];
      const weight = library[layers[layer + B.LAYER_WEIGHTS] + weightAt] * layerFloats[layer + B.LAYER_ALPHA];
      const result = under + weight * (flags & B.ADDITIVE ? sampled : sampled - under);
      value += (result - value) * layerFloats[layer + B.LAYER_MIX];
    }
    poses[pose + L.POSE_ROOT + i] = i < B.KEY_CONTACTS ? value : Math.min(Math.max(value, 0), 1);
  }
  poses[pose + L.POSE_ROOT + 1] += 1;
}

/** Leaves one bone's local rotation in `blended`. */
function blendBone({ layers, layerFloats, library }: BlendBuffers, first: number, end: number, bone: number): void {
  const lane = B.KEY_GROUPS + (bone >> 2) * B.QUATS_STRIDE + (bone & 3);
  blended.set(0, 0, 0, 1);
  for (let layer = first; layer < end; layer += B.LAYER_STRIDE) {
    const flags = layers[layer + B.LAYER_FLAGS];
    if (flags & B.OPENS_TRACK) below.set(blended.x, blended.y, blended.z, blended.w);
    const weights = layers[layer + B.LAYER_WEIGHTS] + B.WEIGHTS_GROUPS;
    const weight = library[weights + bone] * layerFloats[layer + B.LAYER_ALPHA];
    if (weight === 0) own.set(below.x, below.y, below.z, below.w);
    else {
      const a = layers[layer + B.LAYER_KEY] + lane, b = layers[layer + B.LAYER_NEXT] + lane;
      const t = layerFloats[layer + B.LAYER_BETWEEN], s = 1 - t;
      own.set(
        library[a] * s + library[b] * t,
        library[a + 4] * s + library[b + 4] * t,
        library[a + 8] * s + library[b + 8] * t,
        library[a + 12] * s + library[b + 12] * t,
      ).normalize();
      if (flags & B.ADDITIVE) own.multiply(below, weight === 1 ? own : power(own, weight));
      else if (weight !== 1) slerp(own, below, own, weight);
    }
    if (flags & B.OPENS_TRACK) blended.set(own.x, own.y, own.z, own.w);
    else slerp(blended, blended, own, layerFloats[layer + B.LAYER_MIX]);
  }
}

/** `groups` is `BODY_GROUPS` for a rig without fingers. */
export function blend(buffers: BlendBuffers, poses: Float32Array, count: number, groups: number): void {
  const { rows, fingers } = buffers;
  for (let row = 0, first = 0; row < count; row++) {
    const end = first + rows[row] * B.LAYER_STRIDE, pose = row * L.POSE_STRIDE;
    for (let i = 0; i < 4; i++) poses[pose + L.ROW_CURLS + i] = 0;
    blendHead(buffers, first, end, poses, pose);

    const rotations = pose + L.POSE_ROTATIONS;
    for (let bone = 0; bone < L.BONE_COUNT; bone++) {
      blendBone(buffers, first, end, bone);
      if (bone > 0) blended.multiply(own.load(poses, rotations + 4 * PARENTS[bone]), blended);
      blended.store(poses, rotations + 4 * bone);
    }
    for (let bone = L.BONE_COUNT; groups === B.ALL_GROUPS && bone < 4 * groups; bone++) {
      blendBone(buffers, first, end, bone);
      const at = row * B.FINGERS_STRIDE + ((bone >> 2) - B.FIRST_FINGER_GROUP) * B.QUATS_STRIDE + (bone & 3);
      fingers[at] = blended.x;
      fingers[at + 4] = blended.y;
      fingers[at + 8] = blended.z;
      fingers[at + 12] = blended.w;
    }
    first = end;
  }
}

/** Writes the blended fingers, as the rig's own local rotations, over the open hands that `fit` gave. */
export function fitFingers(buffers: BlendBuffers, fitted: Float32Array, count: number, stride: number): void {
  const { fingers, hands } = buffers;
  for (let row = 0; row < count; row++) {
    for (let i = 0; i < 4 * B.FINGER_GROUPS; i++) {
      const entry = (i >> 2) * B.HAND_STRIDE + (i & 3), slot = hands[entry + B.HAND_SLOTS] | 0;
      if (slot < 0) continue;
      const at = row * B.FINGERS_STRIDE + (i >> 2) * B.QUATS_STRIDE + (i & 3);
      const x = fingers[at], y = fingers[at + 4], z = fingers[at + 8], w = fingers[at + 12], sign = w < 0 ? -1 : 1;
      const out = row * stride + L.FITTED_ROTATIONS + 4 * slot;
      for (let c = 0, m = entry + B.HAND_MATRIX; c < 4; c++, m += 4) {
        fitted[out + c] = sign * (hands[m] * x + hands[m + 16] * y + hands[m + 32] * z + hands[m + 48] * w);
      }
    }
  }
}
