// Twin: src/kernels/twins/fit.ts. The lanes are four of the plan's bones; past its end, the last one repeats. With many
// rows, the bones that do not fill a group take four rows at a time instead.
import * as B from "../src/kernels/blend-layout";
import * as L from "../src/kernels/layout";
import { boneAt, fingers, fitted, hands, NOWHERE, plan, poses, proportions } from "./buffers";
import { add, address, less, mix, mul, mulAdd, neg, only, sub, zipHigh, zipLow } from "./lanes";
import { read, readIndex, readSplat, splat, write } from "./lanes";
import { Quat, Vec } from "./registers";

/** The four bones' matrices: sixteen numbers, each in lanes. */
const MATRIX = memory.data(256, 16);

function applyRow(matrix: usize, row: i32, q: Quat): v128 {
  const front = mulAdd(read(matrix, 4 * row), q.x, mul(read(matrix, 4 * row + 16), q.y));
  return add(front, mulAdd(read(matrix, 4 * row + 32), q.z, mul(read(matrix, 4 * row + 48), q.w)));
}

function applyMatrix(matrix: usize, q: Quat): Quat {
  const sign = only(less(q.w, splat(0)), splat(-0.0));
  q.set(applyRow(matrix, 0, q), applyRow(matrix, 1, q), applyRow(matrix, 2, q), applyRow(matrix, 3, q));
  return q.set(v128.xor(q.x, sign), v128.xor(q.y, sign), v128.xor(q.z, sign), v128.xor(q.w, sign));
}

function slotOf(entry: usize): usize {
  return address(0, L.FITTED_ROTATIONS + 4 * readIndex(entry, 0));
}

function boneOf(entry: usize, field: i32): usize {
  return boneAt(0, readIndex(entry, field));
}

/** `a` is the first bone's entry, and `left` counts the bones after it. Each lane is `apart` rows after the last. */
function fitBones(firstPose: usize, count: i32, stride: i32, a: usize, left: i32, apart: i32): void {
  const b = address(a, min(1, left) * L.PLAN_BONE_STRIDE), c = address(a, min(2, left) * L.PLAN_BONE_STRIDE);
  const d = address(a, min(3, left) * L.PLAN_BONE_STRIDE);
  const q = Quat.at(L.LOCAL + memory.data(64, 16)), above = Quat.at(L.LOCAL + memory.data(64, 16));
  for (let at: usize = 16; at <= 64; at += 16) Quat.at(MATRIX + 4 * (at - 16)).gather(a + at, b + at, c + at, d + at);
  const hasParent = f32x4.ge(q.gather(a, b, c, d).z, splat(0)), allHaveParents = i32x4.all_true(hasParent);
  const from = address(0, apart * L.POSE_STRIDE), to = address(0, apart * stride);
  const slotA = slotOf(a), slotB = slotOf(b) + to, slotC = slotOf(c) + 2 * to, slotD = slotOf(d) + 3 * to;
  const ownA = boneOf(a, 1), ownB = boneOf(b, 1) + from, ownC = boneOf(c, 1) + 2 * from, ownD = boneOf(d, 1) + 3 * from;
  const aboveA = boneOf(a, 2), aboveB = boneOf(b, 2) + from;
  const aboveC = boneOf(c, 2) + 2 * from, aboveD = boneOf(d, 2) + 3 * from;

  for (let row = 0, pose = firstPose, out = fitted; row < count; row++, pose += 4 * L.POSE_STRIDE, out += 4 * stride) {
    above.gather(pose + aboveA, pose + aboveB, pose + aboveC, pose + aboveD);
    if (!allHaveParents) above.take(v128.not(hasParent), q.set(splat(0), splat(0), splat(0), splat(1)));
    // The parent with w negated is minus its inverse, and the sign is about to be chosen anyway.
    above.w = neg(above.w);
    q.multiply(above, q.gather(pose + ownA, pose + ownB, pose + ownC, pose + ownD));
    applyMatrix(MATRIX, q).scatter(out + slotA, out + slotB, out + slotC, out + slotD);
  }
}

function fitCurls(firstPose: usize, count: i32, stride: i32, a: usize, left: i32): void {
  const b = address(a, min(1, left) * L.PLAN_FINGER_STRIDE), c = address(a, min(2, left) * L.PLAN_FINGER_STRIDE);
  const d = address(a, min(3, left) * L.PLAN_FINGER_STRIDE), q = Quat.at(L.LOCAL + memory.data(64, 16));
  const open = Quat.at(L.LOCAL + memory.data(64, 16)).gather(a + 16, b + 16, c + 16, d + 16);
  const closed = Quat.at(L.LOCAL + memory.data(64, 16)).gather(a + 32, b + 32, c + 32, d + 32);
  const slotA = slotOf(a), slotB = slotOf(b), slotC = slotOf(c), slotD = slotOf(d);
  // Each lane's four bytes of the pose's curls.
  const which = i32x4(readIndex(a, 1), readIndex(b, 1), readIndex(c, 1), readIndex(d, 1));
  const bytes = i32x4.add(i32x4.mul(which, i32x4.splat(0x04040404)), i32x4.splat(0x03020100));

  for (let row = 0, pose = firstPose, out = fitted; row < count; row++, pose += 4 * L.POSE_STRIDE, out += 4 * stride) {
    const t = i8x16.swizzle(read(pose, L.ROW_CURLS), bytes);
    q.set(mix(open.x, closed.x, t), mix(open.y, closed.y, t), mix(open.z, closed.z, t), mix(open.w, closed.w, t));
    q.normalize().scatter(out + slotA, out + slotB, out + slotC, out + slotD);
  }
}

/** Where the hips bone goes, as x, y, z in the lanes. */
function hipsOf(pose: usize): v128 {
  const trunk = Quat.at(L.LOCAL + memory.data(64, 16)).load(boneAt(pose, 4 * L.TRUNK));
  const parts = Vec.at(L.LOCAL + memory.data(48, 16)).copy(Vec.at(proportions, L.SIZE_PELVIS)).rotate(trunk);
  const xz = add(zipLow(parts.x, parts.z), zipHigh(parts.x, parts.z));
  const y = add(zipLow(parts.y, splat(0)), zipHigh(parts.y, splat(0)));
  const hips = sub(read(pose, L.POSE_ROOT), add(zipLow(xz, y), zipHigh(xz, y)));
  return sub(
    mul(hips, readSplat(proportions, L.SIZE_SCALE)),
    mul(readSplat(plan, L.PLAN_COUNTS + 2), f32x4(0, 1, 0, 0)),
  );
}

function fittedStride(): i32 {
  return L.FITTED_ROTATIONS + 4 * (readIndex(plan, L.PLAN_COUNTS) + readIndex(plan, L.PLAN_COUNTS + 1));
}

export function fit(first: i32, count: i32, adapted: bool): void {
  const bones = readIndex(plan, L.PLAN_COUNTS), curled = readIndex(plan, L.PLAN_COUNTS + 1);
  const stride = fittedStride(), firstPose = address(poses, first * L.POSE_STRIDE);
  // Each lane takes a quarter of the rows. Where they do not divide evenly, the quarters overlap.
  const grouped = count < 16 ? bones : bones & ~3, apart = count >> 2;
  for (let bone = 0; bone < bones; bone += bone < grouped ? 4 : 1) {
    const entry = address(plan, L.PLAN_BONES + bone * L.PLAN_BONE_STRIDE), rows = bone < grouped ? 0 : apart;
    fitBones(firstPose, count - 3 * rows, stride, entry, rows ? 0 : bones - 1 - bone, rows);
  }
  for (let finger = 0; finger < curled; finger += 4) {
    const entry = address(plan, L.PLAN_FINGERS + finger * L.PLAN_FINGER_STRIDE);
    fitCurls(firstPose, count, stride, entry, curled - 1 - finger);
  }
  for (let row = 0; row < count; row++) {
    const pose = address(firstPose, row * L.POSE_STRIDE), at = adapted ? hipsOf(pose) : read(pose, L.POSE_ROOT);
    let hips = mulAdd(read(plan, L.PLAN_HIPS), v128.shuffle<f32>(at, at, 0, 0, 0, 0), read(plan, L.PLAN_HIPS + 12));
    hips = mulAdd(read(plan, L.PLAN_HIPS + 4), v128.shuffle<f32>(at, at, 1, 1, 1, 1), hips);
    write(fitted, row * stride, mulAdd(read(plan, L.PLAN_HIPS + 8), v128.shuffle<f32>(at, at, 2, 2, 2, 2), hips));
  }
}

function slotIn(out: usize, slot: i32): usize {
  return slot < 0 ? NOWHERE : address(out, L.FITTED_ROTATIONS + 4 * slot);
}

export function fitFingers(first: i32, count: i32): void {
  const q = Quat.at(L.LOCAL + memory.data(64, 16)), stride = fittedStride();
  for (let group = 0; group < B.FINGER_GROUPS; group++) {
    const entry = address(hands, group * B.HAND_STRIDE);
    const a = readIndex(entry, 0), b = readIndex(entry, 1), c = readIndex(entry, 2), d = readIndex(entry, 3);
    if ((a & b & c & d) < 0) continue;
    for (let row = 0; row < count; row++) {
      const out = address(fitted, row * stride);
      q.copy(Quat.at(fingers, (first + row) * B.FINGERS_STRIDE + group * B.QUATS_STRIDE));
      applyMatrix(address(entry, B.HAND_MATRIX), q).scatter(
        slotIn(out, a),
        slotIn(out, b),
        slotIn(out, c),
        slotIn(out, d),
      );
    }
  }
}
