// Twin: src/kernels/twins/normalize.ts. The lanes are four frames, since a child has to wait for its parent.
import * as B from "../src/kernels/blend-layout";
import * as L from "../src/kernels/layout";
import * as N from "../src/kernels/normalize-layout";
import { add, address, flipIfNegative, less, mul, neg, only, read, readSplat, splat, word } from "./lanes";
import { Quat, TINY, Vec } from "./registers";

/** Every bone's rotation in neutral space, and one group's local rotations: x, y, z and w of each in lanes. */
const NEUTRAL = memory.data(4 * 4 * B.ALL_GROUPS * 16, 16);
const GROUP = memory.data(4 * 4 * 16, 16);

function trackOf(out: Quat, tracks: usize, node: usize, path: i32, frame: i32): Quat {
  const step = word(node, path + 1), at = address(tracks, word(node, path) + frame * step);
  if (step == 0) return out.loadSplat(at);
  return out.gather(at, address(at, step), address(at, 2 * step), address(at, 3 * step));
}

function modelOf(model: usize, node: i32, field: i32): usize {
  return address(model, 4 * (node * N.MODEL_STRIDE + field));
}

function stretch(out: Vec, by: Vec): Vec {
  return out.set(mul(out.x, by.x), mul(out.y, by.y), mul(out.z, by.z));
}

function localToModel(nodes: usize, count: i32, tracks: usize, model: usize, frame: i32): void {
  const position = Quat.at(L.LOCAL + memory.data(64, 16)), rotation = Quat.at(L.LOCAL + memory.data(64, 16));
  const scale = Quat.at(L.LOCAL + memory.data(64, 16));
  for (let i = 0; i < count; i++) {
    const node = address(nodes, i * N.NODE_STRIDE), parent = word(node, N.NODE_PARENT);
    trackOf(position, tracks, node, N.NODE_TRANSLATION, frame);
    trackOf(rotation, tracks, node, N.NODE_ROTATION, frame);
    trackOf(scale, tracks, node, N.NODE_SCALE, frame);
    rotation.w = add(rotation.w, only(less(rotation.dot(rotation), splat(TINY)), splat(1)));
    if (parent >= 0) {
      const above = Quat.at(modelOf(model, parent, N.MODEL_ROTATION));
      const size = Vec.at(modelOf(model, parent, N.MODEL_SCALE));
      stretch(position.xyz, size).rotate(above).addScaled(Vec.at(modelOf(model, parent, N.MODEL_POSITION)), splat(1));
      rotation.multiply(above, rotation);
      stretch(scale.xyz, size);
    }
    Vec.at(modelOf(model, i, N.MODEL_POSITION)).copy(position.xyz);
    Quat.at(modelOf(model, i, N.MODEL_ROTATION)).copy(rotation.normalize());
    Vec.at(modelOf(model, i, N.MODEL_SCALE)).copy(scale.xyz);
  }
}

/** Keeps the bone's rotation in `NEUTRAL`, and writes its local one to `out`. */
function normalizeBone(bones: usize, bone: i32, model: usize, out: Quat): void {
  const entry = address(bones, bone * N.SOURCE_STRIDE), node = word(entry, N.SOURCE_NODE);
  const q = Quat.at(L.LOCAL + memory.data(64, 16)), other = Quat.at(L.LOCAL + memory.data(64, 16));
  if (node < 0) {
    out.set(splat(0), splat(0), splat(0), splat(1));
    return;
  }
  q.multiply(Quat.at(modelOf(model, node, N.MODEL_ROTATION)), other.loadSplat(address(entry, N.SOURCE_UNDO)));
  const far = word(entry, N.SOURCE_FAR_NODE), parent = word(entry, N.SOURCE_PARENT);
  if (far >= 0) {
    const pointing = Vec.at(L.LOCAL + memory.data(48, 16)), line = Vec.at(L.LOCAL + memory.data(48, 16));
    const direction = address(entry, N.SOURCE_DIRECTION);
    pointing.set(readSplat(direction, 0), readSplat(direction, 1), readSplat(direction, 2)).rotate(q);
    line.sub(Vec.at(modelOf(model, far, N.MODEL_POSITION)), Vec.at(modelOf(model, node, N.MODEL_POSITION)));
    q.multiply(other.fromTo(pointing, line.normalize()), q);
  }
  Quat.at(NEUTRAL, 16 * bone).copy(q);
  if (parent >= 0) {
    const above = Quat.at(NEUTRAL, 16 * parent);
    q.multiply(other.set(neg(above.x), neg(above.y), neg(above.z), above.w), q);
  }
  out.copy(q);
}

/** A lane to each of four rows. */
function spread(q: Quat, row: usize, stride: i32): void {
  q.scatter(row, address(row, stride), address(row, 2 * stride), address(row, 3 * stride));
}

function positionOf(bones: usize, bone: i32, model: usize): Vec {
  return Vec.at(modelOf(model, word(bones, bone * N.SOURCE_STRIDE + N.SOURCE_NODE), N.MODEL_POSITION));
}

function writeFooting(bones: usize, model: usize, key: usize, stride: i32, footing: usize): void {
  const q = Quat.at(L.LOCAL + memory.data(64, 16));
  q.w = splat(0);
  q.xyz.copy(positionOf(bones, 4 * L.UPPER + 2, model)).lerp(positionOf(bones, 4 * L.UPPER + 3, model), splat(0.5));
  q.y = add(q.y, splat(-1));
  spread(q, address(key, B.KEY_ROOT), stride);
  spread(Quat.at(NEUTRAL, 16 * L.HIPS_BONE), address(footing, N.FOOTING_HIPS), N.FOOTING_STRIDE);
  for (let side = 0; side < 2; side++) {
    const foot = 4 * L.END + 2 + side, at = address(footing, side * N.FOOTING_SIDE);
    q.xyz.copy(positionOf(bones, foot, model));
    spread(q, address(at, N.FOOTING_ANKLE), N.FOOTING_STRIDE);
    spread(Quat.at(NEUTRAL, 16 * foot), address(at, N.FOOTING_ROTATION), N.FOOTING_STRIDE);
  }
}

/** Returns a sum that is finite if every key is. */
function alignSigns(keys: usize, count: i32, groups: i32, stride: i32): f32 {
  let sum = splat(0);
  for (let key = 1; key <= count; key++) {
    sum = add(sum, read(keys, key * stride + B.KEY_ROOT));
    for (let group = 0; group < groups; group++) {
      const at = key * stride + B.KEY_GROUPS + group * B.QUATS_STRIDE, q = Quat.at(keys, at);
      const dot = q.dot(Quat.at(keys, at - stride));
      q.set(flipIfNegative(q.x, dot), flipIfNegative(q.y, dot), flipIfNegative(q.z, dot), flipIfNegative(q.w, dot));
      sum = add(sum, dot);
    }
  }
  const halves = add(sum, v128.shuffle<f32>(sum, sum, 2, 3, 0, 1));
  return f32x4.extract_lane(halves, 0) + f32x4.extract_lane(halves, 1);
}

export function normalizePoses(
  nodes: usize,
  nodeCount: i32,
  bones: usize,
  groups: i32,
  tracks: usize,
  model: usize,
  keys: usize,
  footings: usize,
  count: i32,
): f32 {
  const stride = B.KEY_GROUPS + groups * B.QUATS_STRIDE, q = Quat.at(L.LOCAL + memory.data(64, 16));
  for (let frame = 0; frame < count; frame += 4) {
    const key = address(keys, (frame + 1) * stride);
    localToModel(nodes, nodeCount, tracks, model, frame);
    for (let group = 0; group < groups; group++) {
      for (let lane = 0; lane < 4; lane++) normalizeBone(bones, 4 * group + lane, model, Quat.at(GROUP, 16 * lane));
      // From four frames of each bone to four bones of each frame.
      for (let part = 0; part < 16; part += 4) {
        q.set(read(GROUP, part), read(GROUP, 16 + part), read(GROUP, 32 + part), read(GROUP, 48 + part));
        spread(q, address(key, B.KEY_GROUPS + group * B.QUATS_STRIDE + part), stride);
      }
    }
    writeFooting(bones, model, key, stride, address(footings, frame * N.FOOTING_STRIDE));
  }
  return alignSigns(keys, count, groups, stride);
}
