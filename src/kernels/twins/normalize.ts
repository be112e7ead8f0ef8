// From the local transforms of a source's own nodes to keys on the neutral humanoid. It goes through model space, so
// whatever moves above or between the humanoid bones is folded into them.
import * as B from "../blend-layout.ts";
import * as L from "../layout.ts";
import * as N from "../normalize-layout.ts";
import { max, TINY } from "./arithmetic.ts";

const { END, HIPS_BONE, UPPER } = L;
const { KEY_GROUPS, KEY_ROOT, QUATS_STRIDE } = B;
const { FOOTING_ANKLE, FOOTING_HIPS, FOOTING_ROTATION, FOOTING_SIDE, FOOTING_STRIDE, MODEL_POSITION } = N;
const { MODEL_ROTATION, MODEL_SCALE, MODEL_STRIDE, NODE_PARENT, NODE_ROTATION, NODE_SCALE, NODE_STRIDE } = N;
const { NODE_TRANSLATION, SOURCE_DIRECTION, SOURCE_FAR_NODE, SOURCE_NODE, SOURCE_PARENT, SOURCE_STRIDE } = N;
const { SOURCE_UNDO } = N;

/** Laid out as normalize-layout.ts says. `bones` and `boneFloats` are two views of the same bytes. */
export interface NormalizeBuffers {
  readonly nodes: Int32Array;
  readonly bones: Int32Array;
  readonly boneFloats: Float32Array;
  readonly tracks: Float32Array;
  readonly model: Float32Array;
  /** The key before the job's first, then one for each frame. */
  readonly keys: Float32Array;
  readonly footings: Float32Array;
}

/** Exact where scales are uniform; shear is not modelled. */
function localToModel({ nodes, tracks, model }: NormalizeBuffers, frame: number): void {
  for (let node = 0, out = 0; node < nodes.length; node += NODE_STRIDE, out += MODEL_STRIDE) {
    const t = nodes[node + NODE_TRANSLATION] + frame * nodes[node + NODE_TRANSLATION + 1];
    const r = nodes[node + NODE_ROTATION] + frame * nodes[node + NODE_ROTATION + 1];
    const s = nodes[node + NODE_SCALE] + frame * nodes[node + NODE_SCALE + 1];
    let px = tracks[t], py = tracks[t + 1], pz = tracks[t + 2], sx = tracks[s], sy = tracks[s + 1], sz = tracks[s + 2];
    let x = tracks[r], y = tracks[r + 1], z = tracks[r + 2], w = tracks[r + 3];
    if (x * x + y * y + z * z + w * w < TINY) w = 1;
    if (nodes[node + NODE_PARENT] >= 0) {
      const parent = nodes[node + NODE_PARENT] * MODEL_STRIDE, above = parent + MODEL_ROTATION;
      const ax = model[above], ay = model[above + 1], az = model[above + 2], aw = model[above + 3];
      const size = parent + MODEL_SCALE, vx = px * model[size], vy = py * model[size + 1], vz = pz * model[size + 2];
      const tx = 2 * (ay * vz - az * vy), ty = 2 * (az * vx - ax * vz), tz = 2 * (ax * vy - ay * vx);
      px = model[parent + MODEL_POSITION] + vx + aw * tx + ay * tz - az * ty;
      py = model[parent + MODEL_POSITION + 1] + vy + aw * ty + az * tx - ax * tz;
      pz = model[parent + MODEL_POSITION + 2] + vz + aw * tz + ax * ty - ay * tx;
      const bx = x, by = y, bz = z;
      x = aw * bx + ax * w + ay * bz - az * by;
      y = aw * by + ay * w + az * bx - ax * bz;
      z = aw * bz + az * w + ax * by - ay * bx;
      w = aw * w - ax * bx - ay * by - az * bz;
      sx *= model[size], sy *= model[size + 1], sz *= model[size + 2];
    }
    const k = 1 / Math.sqrt(x * x + y * y + z * z + w * w + TINY);
    const position = out + MODEL_POSITION, rotation = out + MODEL_ROTATION, scale = out + MODEL_SCALE;
    model[position] = px, model[position + 1] = py, model[position + 2] = pz;
    model[rotation] = x * k, model[rotation + 1] = y * k, model[rotation + 2] = z * k, model[rotation + 3] = w * k;
    model[scale] = sx, model[scale + 1] = sy, model[scale + 2] = sz;
  }
}

/** Writes how far a bone is turned from the T-pose, in neutral space. */
function undoRest({ bones, boneFloats, model }: NormalizeBuffers, bone: number, neutral: Float64Array): void {
  const entry = bone * SOURCE_STRIDE, undo = entry + SOURCE_UNDO;
  const own = bones[entry + SOURCE_NODE] * MODEL_STRIDE + MODEL_ROTATION;
  const ax = model[own], ay = model[own + 1], az = model[own + 2], aw = model[own + 3];
  const bx = boneFloats[undo], by = boneFloats[undo + 1], bz = boneFloats[undo + 2], bw = boneFloats[undo + 3];
  neutral[4 * bone] = aw * bx + ax * bw + ay * bz - az * by;
  neutral[4 * bone + 1] = aw * by + ay * bw + az * bx - ax * bz;
  neutral[4 * bone + 2] = aw * bz + az * bw + ax * by - ay * bx;
  neutral[4 * bone + 3] = aw * bw - ax * bx - ay * by - az * bz;
}

/** A moved joint or a bent twist node swings a limb without turning its bone, so a long bone is aimed at its far end. */
function aimAtFarEnd({ bones, boneFloats, model }: NormalizeBuffers, bone: number, neutral: Float64Array): void {
  const entry = bone * SOURCE_STRIDE, rest = entry + SOURCE_DIRECTION, at = 4 * bone;
  const x = neutral[at], y = neutral[at + 1], z = neutral[at + 2], w = neutral[at + 3];
  const vx = boneFloats[rest], vy = boneFloats[rest + 1], vz = boneFloats[rest + 2];
  const tx = 2 * (y * vz - z * vy), ty = 2 * (z * vx - x * vz), tz = 2 * (x * vy - y * vx);
  const ax = vx + w * tx + y * tz - z * ty, ay = vy + w * ty + z * tx - x * tz, az = vz + w * tz + x * ty - y * tx;

  const near = bones[entry + SOURCE_NODE] * MODEL_STRIDE + MODEL_POSITION;
  const far = bones[entry + SOURCE_FAR_NODE] * MODEL_STRIDE + MODEL_POSITION;
  let bx = model[far] - model[near], by = model[far + 1] - model[near + 1], bz = model[far + 2] - model[near + 2];
  const perLength = 1 / Math.sqrt(bx * bx + by * by + bz * bz + TINY);
  bx *= perLength, by *= perLength, bz *= perLength;
  // The nudge gives exact opposites an axis to turn about.
  const sx = ay * bz - az * by, sy = az * bx - ax * bz + 1e-7, sz = ax * by - ay * bx;
  const sw = max(1 + ax * bx + ay * by + az * bz, 0), k = 1 / Math.sqrt(sx * sx + sy * sy + sz * sz + sw * sw);
  neutral[at] = k * (sw * x + sx * w + sy * z - sz * y);
  neutral[at + 1] = k * (sw * y + sy * w + sz * x - sx * z);
  neutral[at + 2] = k * (sw * z + sz * w + sx * y - sy * x);
  neutral[at + 3] = k * (sw * w - sx * x - sy * y - sz * z);
}

/** Writes a bone's rotation against its parent, on the same side as the key before. Returns their dot product. */
function writeLocal(
  buffers: NormalizeBuffers,
  bone: number,
  neutral: Float64Array,
  key: number,
  stride: number,
): number {
  const { bones, keys } = buffers, entry = bone * SOURCE_STRIDE, above = 4 * bones[entry + SOURCE_PARENT];
  let x = 0, y = 0, z = 0, w = 1;
  if (bones[entry + SOURCE_NODE] >= 0) {
    x = neutral[4 * bone], y = neutral[4 * bone + 1], z = neutral[4 * bone + 2], w = neutral[4 * bone + 3];
    if (above >= 0) {
      const ax = neutral[above], ay = neutral[above + 1], az = neutral[above + 2], aw = neutral[above + 3];
      const bx = x, by = y, bz = z;
      x = aw * bx - ax * w - ay * bz + az * by;
      y = aw * by - ay * w - az * bx + ax * bz;
      z = aw * bz - az * w - ax * by + ay * bx;
      w = aw * w + ax * bx + ay * by + az * bz;
    }
  }
  const at = key + KEY_GROUPS + (bone >> 2) * QUATS_STRIDE + (bone & 3), last = at - stride;
  const dot = x * keys[last] + y * keys[last + 4] + z * keys[last + 8] + w * keys[last + 12], sign = dot < 0 ? -1 : 1;
  keys[at] = sign * x, keys[at + 4] = sign * y, keys[at + 8] = sign * z, keys[at + 12] = sign * w;
  return dot;
}

function writeFooting(buffers: NormalizeBuffers, neutral: Float64Array, key: number, footing: number): void {
  const { bones, model, keys, footings } = buffers, thighs = 4 * UPPER + 2, feet = 4 * END + 2;
  const positionOf = (bone: number): number =>
    bones[bone * SOURCE_STRIDE + SOURCE_NODE] * MODEL_STRIDE + MODEL_POSITION;
  for (let c = 0; c < 3; c++) {
    keys[key + KEY_ROOT + c] = (model[positionOf(thighs) + c] + model[positionOf(thighs + 1) + c]) / 2;
  }
  keys[key + KEY_ROOT + 1] -= 1;
  for (let c = 0; c < 4; c++) footings[footing + FOOTING_HIPS + c] = neutral[4 * HIPS_BONE + c];
  for (let foot = feet, at = footing; foot < feet + 2; foot++, at += FOOTING_SIDE) {
    for (let c = 0; c < 3; c++) footings[at + FOOTING_ANKLE + c] = model[positionOf(foot) + c];
    for (let c = 0; c < 4; c++) footings[at + FOOTING_ROTATION + c] = neutral[4 * foot + c];
  }
}

/** `groups` is `BODY_GROUPS` to leave the fingers out. Returns a sum that is finite if every key is. */
export function normalizePoses(buffers: NormalizeBuffers, groups: number, count: number): number {
  const { bones, keys } = buffers, stride = KEY_GROUPS + groups * QUATS_STRIDE;
  const neutral = new Float64Array(16 * groups);
  let sum = 0;
  for (let frame = 0; frame < count; frame++) {
    const key = (frame + 1) * stride;
    localToModel(buffers, frame);
    for (let bone = 0; bone < 4 * groups; bone++) {
      if (bones[bone * SOURCE_STRIDE + SOURCE_NODE] >= 0) undoRest(buffers, bone, neutral);
      if (bones[bone * SOURCE_STRIDE + SOURCE_FAR_NODE] >= 0) aimAtFarEnd(buffers, bone, neutral);
      sum += writeLocal(buffers, bone, neutral, key, stride);
    }
    writeFooting(buffers, neutral, key, frame * FOOTING_STRIDE);
    sum += keys[key + KEY_ROOT] + keys[key + KEY_ROOT + 1] + keys[key + KEY_ROOT + 2];
  }
  return sum;
}
