// The orientation solver. A bone's rotation is the sensor's quaternion for it, levelled and taken relative to the
// T-pose. A bone without one takes its parent's rotation, swung to point from joint to joint.
import { BODY_ORIENTATIONS, BODY_STRIDE, HIP_LEFT, HIP_RIGHT } from "../body-layout.ts";
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import { copyQuat, dot, inverseLength, storeQuat, swing } from "./arithmetic.ts";
import { copyHead } from "./segments.ts";

const { POSE_CONTACTS, POSE_ROOT, POSE_ROTATIONS, POSE_STRIDE, SENSOR_JOINTS, SENSOR_OFFSET, SENSOR_REST } = L;
const { SENSOR_STRIDE, TOES_BONE, TRANSFORM_LEVEL, TRANSFORM_POINTS, TRANSFORM_STRIDE } = L;

/**
 * Swings the rotation at `out` until it takes a T-pose direction, at `rest` in `rests`, along the line from the joint
 * `from` to the joint `to`. If either joint is not tracked, there is no swing.
 */
// deno-fmt-ignore
function pointAlong(
  { bodies, transforms, poses }: Buffers, row: number, out: number,
  rests: Float32Array, rest: number,
  from: number, to: number,
): void {
  const start = row * BODY_STRIDE + 4 * from, end = row * BODY_STRIDE + 4 * to;
  if (bodies[start + 3] * bodies[end + 3] === 0) return;

  // Where the bone points now: its T-pose direction r, rotated by q.
  const qx = poses[out], qy = poses[out + 1], qz = poses[out + 2], qw = poses[out + 3];
  const rx = rests[rest], ry = rests[rest + 1], rz = rests[rest + 2];
  const tx = 2 * (qy * rz - qz * ry), ty = 2 * (qz * rx - qx * rz), tz = 2 * (qx * ry - qy * rx);
  const nowX = rx + qw * tx + qy * tz - qz * ty;
  const nowY = ry + qw * ty + qz * tx - qx * tz;
  const nowZ = rz + qw * tz + qx * ty - qy * tx;

  // Where it should point. Camera space to neutral space is a rotation by 180° about the axis.
  const level = row * TRANSFORM_STRIDE + TRANSFORM_LEVEL;
  const axisX = transforms[level], axisY = transforms[level + 1], axisZ = transforms[level + 2];
  const dx = bodies[end] - bodies[start];
  const dy = bodies[end + 1] - bodies[start + 1];
  const dz = bodies[end + 2] - bodies[start + 2];
  const twice = 2 * dot(dx, dy, dz, axisX, axisY, axisZ), k = inverseLength(dx, dy, dz);
  const x = k * (twice * axisX - dx), y = k * (twice * axisY - dy), z = k * (twice * axisZ - dz);
  swing(poses, out, nowX, nowY, nowZ, x, y, z, 0);
}

/** Where the line from the right hip to the left points in the T-pose. */
const HIP_LINE = Float32Array.of(1, 0, 0);

/** Orients a bone that has no quaternion. The hips have no parent either, and start from the line across the hips. */
function aimFromPositions(buffers: Buffers, row: number, rotations: number, bone: number): void {
  const { poses, sensor } = buffers, entry = bone * SENSOR_STRIDE, joints = entry + SENSOR_JOINTS;
  const from = sensor[joints + 1] | 0, to = sensor[joints + 2] | 0, parent = sensor[joints + 3] | 0;
  const out = rotations + 4 * bone;
  if (parent >= 0) copyQuat(poses, rotations + 4 * parent, out);
  else {
    storeQuat(poses, out, 0, 0, 0, 1);
    pointAlong(buffers, row, out, HIP_LINE, 0, HIP_RIGHT, HIP_LEFT);
  }
  pointAlong(buffers, row, out, sensor, entry + SENSOR_REST, from, to);
}

/** Orients the bones that have a quaternion in this row, and returns a bit for each of the others. */
function copyQuaternions({ bodies, transforms, poses, sensor }: Buffers, row: number, rotations: number): number {
  const level = row * TRANSFORM_STRIDE + TRANSFORM_LEVEL;
  const lx = transforms[level], ly = transforms[level + 1], lz = transforms[level + 2];
  let missing = 0;
  for (let bone = 0; bone < TOES_BONE; bone++) {
    const entry = bone * SENSOR_STRIDE, joint = sensor[entry + SENSOR_JOINTS] | 0;
    const at = row * BODY_STRIDE + BODY_ORIENTATIONS + 4 * joint;
    const sx = bodies[at], sy = bodies[at + 1], sz = bodies[at + 2], sw = bodies[at + 3];
    if (joint < 0 || (sx === 0 && sy === 0 && sz === 0 && sw === 0)) {
      missing |= 1 << bone;
      continue;
    }
    // level · sensed · offset, where the level's w is 0.
    const x = lx * sw + ly * sz - lz * sy, y = ly * sw + lz * sx - lx * sz;
    const z = lz * sw + lx * sy - ly * sx, w = -lx * sx - ly * sy - lz * sz;
    const offset = entry + SENSOR_OFFSET, out = rotations + 4 * bone;
    const ox = sensor[offset], oy = sensor[offset + 1], oz = sensor[offset + 2], ow = sensor[offset + 3];
    poses[out] = w * ox + x * ow + y * oz - z * oy;
    poses[out + 1] = w * oy + y * ow + z * ox - x * oz;
    poses[out + 2] = w * oz + z * ow + x * oy - y * ox;
    poses[out + 3] = w * ow - x * ox - y * oy - z * oz;
  }
  return missing;
}

export function solveOrientations(buffers: Buffers, first: number, count: number): void {
  const { transforms, poses } = buffers;
  for (let row = 0; row < count; row++) {
    const transform = row * TRANSFORM_STRIDE, pose = (first + row) * POSE_STRIDE;
    const root = transform + TRANSFORM_POINTS, rotations = pose + POSE_ROTATIONS;
    copyHead(transforms, transform, poses, pose);
    for (let i = 0; i < 4; i++) {
      poses[pose + POSE_ROOT + i] = transforms[root + i];
      poses[pose + POSE_CONTACTS + i] = 0;
    }
    // Parents come before their children.
    const missing = copyQuaternions(buffers, row, rotations);
    for (let bone = 0; bone < TOES_BONE; bone++) {
      if (missing >> bone & 1) aimFromPositions(buffers, row, rotations, bone);
    }
    toesFollowFeet(poses, rotations);
  }
}

/** The sensor does not see toes, so each takes its foot's rotation. */
export function toesFollowFeet(poses: Float32Array, rotations: number): void {
  const toes = rotations + 4 * TOES_BONE;
  for (let i = 0; i < 8; i++) poses[toes + i] = poses[toes - 8 + i];
}
