// Twin: src/kernels/twins/fit.ts. The lanes are four rows; past the end, the last row repeats.
import * as L from "../src/kernels/layout";
import { boneAt, fitted, plan, poses } from "./buffers";
import { add, address, flipIfNegative, mix, mul, mulAdd, neg, read, readIndex, readSplat, splat, write } from "./lanes";
import { Quat } from "./registers";

/** The neutral bones in lanes, after an identity that stands for "no carrier". */
const TURNS = memory.data(64 * (1 + L.BONE_COUNT), 16);

function turnOf(bone: i32): Quat {
  return Quat.at(TURNS, 16 * (bone + 1));
}

/** One row of a matrix that is stored by columns, times (x, y, z, w). */
function applyRow(matrix: usize, x: v128, y: v128, z: v128, w: v128): v128 {
  const front = mulAdd(readSplat(matrix, 0), x, mul(readSplat(matrix, 4), y));
  return add(front, mulAdd(readSplat(matrix, 8), z, mul(readSplat(matrix, 12), w)));
}

export function fit(first: i32, count: i32): void {
  const bones = readIndex(plan, L.PLAN_COUNTS), fingers = readIndex(plan, L.PLAN_COUNTS + 1);
  const stride = L.FITTED_ROTATIONS + 4 * (bones + fingers);
  const local = Quat.at(memory.data(64, 16)), curls = memory.data(64, 16);
  turnOf(-1).set(splat(0), splat(0), splat(0), splat(1));

  for (let row = 0; row < count; row += 4) {
    const r1 = min(row + 1, count - 1), r2 = min(row + 2, count - 1), r3 = min(row + 3, count - 1);
    const p0 = address(poses, (first + row) * L.POSE_STRIDE), p1 = address(poses, (first + r1) * L.POSE_STRIDE);
    const p2 = address(poses, (first + r2) * L.POSE_STRIDE), p3 = address(poses, (first + r3) * L.POSE_STRIDE);
    const f0 = address(fitted, row * stride), f1 = address(fitted, r1 * stride);
    const f2 = address(fitted, r2 * stride), f3 = address(fitted, r3 * stride);
    for (let bone = 0; bone < L.BONE_COUNT; bone++) {
      turnOf(bone).gather(boneAt(p0, bone), boneAt(p1, bone), boneAt(p2, bone), boneAt(p3, bone));
    }

    for (let bone = 0; bone < bones; bone++) {
      const entry = address(plan, L.PLAN_BONES + bone * L.PLAN_BONE_STRIDE), above = turnOf(readIndex(entry, 2));
      // The carrier with w negated is minus its inverse, and the sign is about to be chosen anyway.
      local.multiply(local.set(above.x, above.y, above.z, neg(above.w)), turnOf(readIndex(entry, 1)));
      const sign = local.w, w = flipIfNegative(sign, sign), m = address(entry, 4);
      const x = flipIfNegative(local.x, sign), y = flipIfNegative(local.y, sign), z = flipIfNegative(local.z, sign);
      const slot = address(0, L.FITTED_ROTATIONS + 4 * readIndex(entry, 0));
      local.set(
        applyRow(m, x, y, z, w),
        applyRow(m + 4, x, y, z, w),
        applyRow(m + 8, x, y, z, w),
        applyRow(m + 12, x, y, z, w),
      )
        .scatter(f0 + slot, f1 + slot, f2 + slot, f3 + slot);
    }

    const head = address(0, L.ROW_CURLS);
    Quat.at(curls).gather(p0 + head, p1 + head, p2 + head, p3 + head);
    for (let finger = 0; finger < fingers; finger++) {
      const entry = address(plan, L.PLAN_FINGERS + finger * L.PLAN_FINGER_STRIDE);
      const curl = read(curls, 4 * readIndex(entry, 1)),
        slot = address(0, L.FITTED_ROTATIONS + 4 * readIndex(entry, 0));
      local.set(
        mix(readSplat(entry, 4), readSplat(entry, 8), curl),
        mix(readSplat(entry, 5), readSplat(entry, 9), curl),
        mix(readSplat(entry, 6), readSplat(entry, 10), curl),
        mix(readSplat(entry, 7), readSplat(entry, 11), curl),
      ).normalize().scatter(f0 + slot, f1 + slot, f2 + slot, f3 + slot);
    }
  }

  for (let row = 0; row < count; row++) {
    const root = address(poses, (first + row) * L.POSE_STRIDE + L.POSE_ROOT);
    let hips = read(plan, L.PLAN_HIPS + 12);
    for (let axis = 0; axis < 3; axis++) hips = mulAdd(read(plan, L.PLAN_HIPS + 4 * axis), readSplat(root, axis), hips);
    write(fitted, row * stride, hips);
  }
}
