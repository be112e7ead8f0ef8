// Twin: src/kernels/twins/orientations.ts. The lanes are four bones while quaternions are copied. For the few bones
// without one, which depend on their parents, the lanes are four rows.
import { BODY_ORIENTATIONS, BODY_STRIDE, HIP_LEFT, HIP_RIGHT } from "../src/kernels/body-layout";
import * as L from "../src/kernels/layout";
import { bodies, boneAt, copyHead, poses, sensor, toesFollowFeet, transforms } from "./buffers";
import { address, div, less, mul, only, pick, read, readIndex, readSplat, splat, sqrt, write } from "./lanes";
import { Quat, TINY, Vec } from "./registers";

const LEVEL = L.LOCAL + memory.data(64, 16), ROTATION = L.LOCAL + memory.data(64, 16);

function isZero(q: Quat): v128 {
  return f32x4.eq(v128.or(v128.or(q.x, q.y), v128.or(q.z, q.w)), splat(0));
}

function quaternionOf(entry: usize): usize {
  return address(0, BODY_ORIENTATIONS + 4 * readIndex(entry, 0));
}

/** Returns a bit for each of the four bones that lacked a quaternion in any row. Those are left all zero. */
function copyQuaternions(firstPose: usize, count: i32, bone: i32): i32 {
  const a = address(sensor, bone * L.SENSOR_STRIDE), b = address(a, L.SENSOR_STRIDE);
  const c = address(b, L.SENSOR_STRIDE), d = address(c, L.SENSOR_STRIDE), at = address(0, L.SENSOR_OFFSET);
  const offset = Quat.at(L.LOCAL + memory.data(64, 16)).gather(a + at, b + at, c + at, d + at);
  const qa = quaternionOf(a),
    qb = quaternionOf(b),
    qc = quaternionOf(c),
    qd = quaternionOf(d),
    rotation = Quat.at(ROTATION);
  // The trunk's joints have the neutral humanoid's own axes.
  const offsets = !i32x4.all_true(f32x4.eq(offset.w, splat(1)));
  let missing = splat(0), body = bodies, level = address(transforms, L.TRANSFORM_LEVEL), out = boneAt(firstPose, bone);
  for (let row = 0; row < count; row++) {
    rotation.gather(body + qa, body + qb, body + qc, body + qd);
    if (offsets) rotation.multiply(rotation, offset);
    missing = v128.or(missing, isZero(rotation));
    rotation.halfTurn(Quat.at(LEVEL).loadSplat(level).xyz).store(out);
    body += 4 * BODY_STRIDE, level += 4 * L.TRANSFORM_STRIDE, out += 4 * L.POSE_STRIDE;
  }
  return i32x4.bitmask(missing);
}

/** The same field of four rows. `left` rows follow the first; lanes beyond them repeat the last row. */
function gatherRows(out: Quat, field: usize, stride: i32, left: i32): Quat {
  const b = address(field, min(1, left) * stride), c = address(field, min(2, left) * stride);
  return out.gather(field, b, c, address(field, min(3, left) * stride));
}

function pointAlong(rest: Vec, body: usize, left: i32, from: i32, to: i32): void {
  const start = gatherRows(Quat.at(L.LOCAL + memory.data(64, 16)), address(body, 4 * from), BODY_STRIDE, left);
  const end = gatherRows(Quat.at(L.LOCAL + memory.data(64, 16)), address(body, 4 * to), BODY_STRIDE, left);
  const wanted = end.xyz.sub(end.xyz, start.xyz), square = wanted.dot(wanted), rotation = Quat.at(ROTATION);
  const seen = only(less(splat(0), mul(start.w, end.w)), less(splat(TINY), square));
  wanted.set(only(seen, wanted.x), only(seen, wanted.y), only(seen, wanted.z)).halfTurn(Vec.at(LEVEL));
  // The swing is normalised after the product, so that the product need not wait for a second square root.
  const swing = start.scaledFromTo(rest.rotate(rotation), wanted, pick(seen, sqrt(square), splat(1)));
  const k = div(splat(1), sqrt(swing.dot(swing)));
  rotation.multiply(swing, rotation).set(
    mul(rotation.x, k),
    mul(rotation.y, k),
    mul(rotation.z, k),
    mul(rotation.w, k),
  );
}

function aimFromPositions(firstPose: usize, count: i32, bone: i32): void {
  const entry = address(sensor, bone * L.SENSOR_STRIDE),
    parent = readIndex(entry, 3),
    at = address(entry, L.SENSOR_REST);
  const from = readIndex(entry, 1), to = readIndex(entry, 2), sometimesSensed = readIndex(entry, 0) >= 0;
  const rotation = Quat.at(ROTATION),
    rest = Vec.at(L.LOCAL + memory.data(48, 16)),
    sensed = Quat.at(L.LOCAL + memory.data(64, 16));
  for (let row = 0; row < count; row += 4) {
    const left = count - 1 - row,
      body = address(bodies, row * BODY_STRIDE),
      pose = address(firstPose, row * L.POSE_STRIDE);
    gatherRows(
      Quat.at(LEVEL),
      address(transforms, row * L.TRANSFORM_STRIDE + L.TRANSFORM_LEVEL),
      L.TRANSFORM_STRIDE,
      left,
    );
    if (parent >= 0) gatherRows(rotation, boneAt(pose, parent), L.POSE_STRIDE, left);
    else {
      rotation.set(splat(0), splat(0), splat(0), splat(1));
      pointAlong(rest.fill(1, 0, 0), body, left, HIP_RIGHT, HIP_LEFT);
    }
    pointAlong(rest.set(readSplat(at, 0), readSplat(at, 1), readSplat(at, 2)), body, left, from, to);

    const out = boneAt(pose, bone), second = address(out, min(1, left) * L.POSE_STRIDE);
    if (sometimesSensed) rotation.take(v128.not(isZero(gatherRows(sensed, out, L.POSE_STRIDE, left))), sensed);
    rotation.scatter(
      out,
      second,
      address(out, min(2, left) * L.POSE_STRIDE),
      address(out, min(3, left) * L.POSE_STRIDE),
    );
  }
}

export function solveOrientations(first: i32, count: i32): void {
  const firstPose = address(poses, first * L.POSE_STRIDE);
  let missing = 0;
  for (let bone = 0; bone < L.TOES_BONE; bone += 4) missing |= copyQuaternions(firstPose, count, bone) << bone;
  for (; missing != 0; missing &= missing - 1) aimFromPositions(firstPose, count, ctz(missing));

  for (let row = 0; row < count; row++) {
    const transform = address(transforms, row * L.TRANSFORM_STRIDE), pose = address(firstPose, row * L.POSE_STRIDE);
    copyHead(transform, pose);
    write(pose, L.POSE_ROOT, read(transform, L.TRANSFORM_POINTS));
    write(pose, L.POSE_CONTACTS, splat(0));
    toesFollowFeet(pose);
  }
}
