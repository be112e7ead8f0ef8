// A body's volumes in one pose, and the distance to them. kernels/arms-layout.ts says which volume is which.
import * as A from "../arms-layout.ts";
import * as L from "../layout.ts";
import { boneAt } from "./segments.ts";

const { SHAPE_JOINTS, SHAPE_JOINTS_STRIDE, SHAPE_LINKS, VOLUME_CENTRE, VOLUME_CORE, VOLUME_RADIUS, VOLUME_STRIDE } = A;
const { GIRDLE, LOWER, POSE_ROOT, TRUNK, UPPER } = L;

export const volumesIn = (bits: number): number[] => [...Array(A.VOLUME_COUNT).keys()].filter((i) => bits >> i & 1);
export const VOLUMES = volumesIn(A.ALL_VOLUMES);

/** Where a volume's floats are in a body's table. */
export const volumeEntry = (volume: number): number => (volume >> 2) * VOLUME_STRIDE + (volume & 3);

/** The bone that it moves with. */
export function volumeBone(pose: number, volume: number): number {
  const group = volume >> 2, lane = volume & 3;
  if (group === 0) return boneAt(pose, TRUNK, lane);
  return lane < 2 ? boneAt(pose, GIRDLE, 1 + group) : boneAt(pose, group === 1 ? UPPER : LOWER, lane);
}

/** Adds to the vector at `to` the lane vector at `at` of `table`, rotated by the bone. */
// deno-fmt-ignore
export function addRotated(
  poses: Float32Array, bone: number, table: Float32Array, at: number, out: Float64Array, to: number,
): void {
  const x = poses[bone], y = poses[bone + 1], z = poses[bone + 2], w = poses[bone + 3];
  const vx = table[at], vy = table[at + 4], vz = table[at + 8];
  const tx = 2 * (y * vz - z * vy), ty = 2 * (z * vx - x * vz), tz = 2 * (x * vy - y * vx);
  out[to] += vx + w * tx + y * tz - z * ty;
  out[to + 1] += vy + w * ty + z * tx - x * tz;
  out[to + 2] += vz + w * tz + x * ty - y * tx;
}

/** Rotates the vector at `at` by the bone, or with `sign` −1 by its inverse. */
export function rotateAt(poses: Float32Array, bone: number, sign: number, values: Float64Array, at: number): void {
  const x = poses[bone], y = poses[bone + 1], z = poses[bone + 2], w = sign * poses[bone + 3];
  const vx = values[at], vy = values[at + 1], vz = values[at + 2];
  const tx = 2 * (y * vz - z * vy), ty = 2 * (z * vx - x * vz), tz = 2 * (x * vy - y * vx);
  values[at] = vx + w * tx + y * tz - z * ty;
  values[at + 1] = vy + w * ty + z * tx - x * tz;
  values[at + 2] = vz + w * tz + x * ty - y * tx;
}

/** Writes each volume's centre, three numbers apiece. */
export function placeVolumes(poses: Float32Array, pose: number, shape: Float32Array, centres: Float64Array): void {
  for (const volume of VOLUMES) {
    const to = 3 * volume, group = volume >> 2, lane = volume & 3;
    const joints = SHAPE_JOINTS + (group > 0 ? SHAPE_JOINTS_STRIDE : 0) + lane;
    for (let c = 0; c < 3; c++) centres[to + c] = poses[pose + POSE_ROOT + c];
    for (let part = 0; part < 4; part++) {
      addRotated(poses, boneAt(pose, TRUNK, part), shape, joints + 12 * part, centres, to);
    }
    if (group === 2) addRotated(poses, volumeBone(pose, volume - 4), shape, SHAPE_LINKS + lane, centres, to);
    addRotated(poses, volumeBone(pose, volume), shape, volumeEntry(volume) + VOLUME_CENTRE, centres, to);
  }
}

/** Writes to `to` the point at `from`, as seen from a volume's centre along its own axes. */
// deno-fmt-ignore
export function localize(
  poses: Float32Array, pose: number, centres: Float64Array, volume: number, work: Float64Array, from: number, to: number,
): void {
  for (let c = 0; c < 3; c++) work[to + c] = work[from + c] - centres[3 * volume + c];
  rotateAt(poses, volumeBone(pose, volume), -1, work, to);
}

/**
 * Writes to `to` the way from a volume's core to the local point at `from`, which is zero inside the core. Returns the
 * distance from the volume's surface, negative inside.
 */
export function distanceTo(shape: Float32Array, volume: number, work: Float64Array, from: number, to: number): number {
  const entry = volumeEntry(volume);
  let square = 0, within = -Infinity;
  for (let c = 0; c < 3; c++) {
    const value = work[from + c], beyond = Math.abs(value) - shape[entry + VOLUME_CORE + 4 * c];
    work[to + c] = beyond > 0 ? value < 0 ? -beyond : beyond : 0;
    if (beyond > 0) square += beyond * beyond;
    if (beyond > within) within = beyond;
  }
  return (within > 0 ? Math.sqrt(square) : within) - shape[entry + VOLUME_RADIUS];
}
