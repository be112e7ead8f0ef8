// What the solvers share: finding things in rows, and swinging bones along a sample's segments.
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import * as T from "../tuning.ts";
import { inverseLength, storeQuat, swing, twist } from "./arithmetic.ts";

const { GROUP_STRIDE, POINTS, POSE_CONTACTS, POSE_ROOT, POSE_ROTATIONS, POSE_STRIDE, SAMPLE_GROUPS } = L;
const { SAMPLE_STRIDE, SEGMENT_LIMIT, SEGMENT_REST, SEGMENT_STRIDE, TRUNK } = L;
const { GIRDLE, ROW_HEAD_BIAS } = L;
const { FULL_PRESENCE, NECK_BIAS_SHARE } = T;

export const segmentAt = (sample: number, group: number, lane: number): number =>
  sample + SAMPLE_GROUPS + group * GROUP_STRIDE + lane;

export const boneAt = (pose: number, group: number, lane: number): number =>
  pose + POSE_ROTATIONS + 16 * group + 4 * lane;

/** Copies the clock and the curls, with which every kind of row starts. */
export function copyHead(source: Float32Array, from: number, out: Float32Array, to: number): void {
  for (let i = 0; i < SAMPLE_GROUPS; i++) out[to + i] = source[from + i];
}

/** Gives a pose its sample's clock, curls and root, and no contacts. */
export function startPose(rows: Float32Array, sample: number, poses: Float32Array, pose: number): void {
  const root = segmentAt(sample, POINTS, 0);
  copyHead(rows, sample, poses, pose);
  storeQuat(poses, pose + POSE_ROOT, rows[root], rows[root + 4], rows[root + 8], 0);
  storeQuat(poses, pose + POSE_CONTACTS, 0, 0, 0, 0);
}

/** Pitches the neck and the head back by the sensor's bias. Half its sine stands in for its half's sine. */
export function raiseHead(poses: Float32Array, pose: number): void {
  for (let lane = 2; lane < 4; lane++) {
    const sin = -0.5 * poses[pose + ROW_HEAD_BIAS] * (lane === 2 ? NECK_BIAS_SHARE : 1),
      bone = boneAt(pose, GIRDLE, lane);
    twist(poses, bone, bone, sin, Math.sqrt(1 - sin * sin));
  }
}

/** How far a direction has faded out, from 0 (tracked) to 1 (lost). Solvers add that much of a fallback to it. */
export function fadeOf(x: number, y: number, z: number): number {
  const squared = x * x + y * y + z * z;
  return squared < FULL_PRESENCE * FULL_PRESENCE ? 1 - Math.sqrt(squared) / FULL_PRESENCE : 0;
}

/**
 * Swings each bone of a group the short way until it lies along its segment or, if `limited`, until the segment table's
 * limit. A lost segment leaves its bone as it is.
 */
export function swingGroup(
  { poses, segments }: Buffers,
  rows: Float32Array,
  row: number,
  group: number,
  limited: boolean,
): void {
  for (let bone = 0; bone < 4; bone++) {
    // Two bones lie along each of the spine's two segments.
    const lane = group === TRUNK ? bone >> 1 : bone, entry = group * SEGMENT_STRIDE + lane;
    const segment = segmentAt(row * SAMPLE_STRIDE, group, lane), at = boneAt(row * POSE_STRIDE, group, bone);

    // Where the bone points now: its T-pose direction r, rotated by q.
    const qx = poses[at], qy = poses[at + 1], qz = poses[at + 2], qw = poses[at + 3];
    const rest = entry + SEGMENT_REST, rx = segments[rest], ry = segments[rest + 4], rz = segments[rest + 8];
    const tx = 2 * (qy * rz - qz * ry), ty = 2 * (qz * rx - qx * rz), tz = 2 * (qx * ry - qy * rx);
    const nowX = rx + qw * tx + qy * tz - qz * ty;
    const nowY = ry + qw * ty + qz * tx - qx * tz;
    const nowZ = rz + qw * tz + qx * ty - qy * tx;

    let x = rows[segment], y = rows[segment + 4], z = rows[segment + 8];
    const fade = fadeOf(x, y, z);
    if (fade > 0) x += fade * nowX, y += fade * nowY, z += fade * nowZ;
    const k = inverseLength(x, y, z), minW = limited ? segments[entry + SEGMENT_LIMIT] : 0;
    swing(poses, at, nowX, nowY, nowZ, x * k, y * k, z * k, minW);
  }
}
