import { BODY_ORIENTATIONS, BODY_STRIDE, HIP_LEFT, HIP_RIGHT } from "../body-layout.ts";
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import { Quat, Vec } from "./registers.ts";

const level = new Quat(), turn = new Quat(), swing = new Quat();
const pointing = new Vec(), wanted = new Vec();

/** Swings `turn` until it points the T-pose direction in `pointing` from one joint to another, if both are seen. */
function pointAlong(bodies: Float32Array, from: number, to: number): void {
  if (bodies[from + 3] * bodies[to + 3] === 0) return;
  wanted.set(bodies[to] - bodies[from], bodies[to + 1] - bodies[from + 1], bodies[to + 2] - bodies[from + 2]);
  turn.multiply(swing.fromTo(pointing.rotate(turn), wanted.rotate(level).normalize()), turn);
}

export function solveOrientations({ bodies, transforms, poses, sensor }: Buffers, first: number, count: number): void {
  for (let row = 0; row < count; row++) {
    const body = row * BODY_STRIDE, transform = row * L.TRANSFORM_STRIDE, pose = (first + row) * L.POSE_STRIDE;
    for (let i = 0; i < L.POSE_ROOT; i++) poses[pose + i] = transforms[transform + i];
    for (let i = 0; i < 4; i++) {
      poses[pose + L.POSE_ROOT + i] = transforms[transform + L.TRANSFORM_POINTS + i];
      poses[pose + L.POSE_CONTACTS + i] = 0;
    }
    const { x: lx, y: ly, z: lz } = level.load(transforms, transform + L.TRANSFORM_LEVEL);
    const rotations = pose + L.POSE_ROTATIONS;

    for (let bone = 0; bone < L.TOES_BONE; bone++) {
      const entry = bone * L.SENSOR_STRIDE, joint = sensor[entry + L.SENSOR_JOINTS] | 0, out = rotations + 4 * bone;
      if (joint >= 0) {
        const at = body + BODY_ORIENTATIONS + 4 * joint, offset = entry + L.SENSOR_OFFSET;
        const kx = bodies[at], ky = bodies[at + 1], kz = bodies[at + 2], kw = bodies[at + 3];
        if (kx !== 0 || ky !== 0 || kz !== 0 || kw !== 0) {
          // level · sensed · offset, written out because this is the inner loop.
          const x = lx * kw + ly * kz - lz * ky, y = ly * kw + lz * kx - lx * kz;
          const z = lz * kw + lx * ky - ly * kx, w = -lx * kx - ly * ky - lz * kz;
          const ox = sensor[offset], oy = sensor[offset + 1], oz = sensor[offset + 2], ow = sensor[offset + 3];
          poses[out] = w * ox + x * ow + y * oz - z * oy;
          poses[out + 1] = w * oy + y * ow + z * ox - x * oz;
          poses[out + 2] = w * oz + z * ow + x * oy - y * ox;
          poses[out + 3] = w * ow - x * ox - y * oy - z * oz;
          continue;
        }
      }
      // No quaternion: keep the parent's roll and take the direction from positions.
      const parent = sensor[entry + L.SENSOR_JOINTS + 3] | 0, rest = entry + L.SENSOR_REST;
      if (parent >= 0) turn.load(poses, rotations + 4 * parent);
      else {
        turn.set(0, 0, 0, 1);
        pointing.set(1, 0, 0);
        pointAlong(bodies, body + 4 * HIP_RIGHT, body + 4 * HIP_LEFT);
      }
      pointing.set(sensor[rest], sensor[rest + 1], sensor[rest + 2]);
      pointAlong(bodies, body + 4 * (sensor[entry + 1] | 0), body + 4 * (sensor[entry + 2] | 0));
      turn.store(poses, out);
    }
    toesFollowFeet(poses, rotations);
  }
}

/** The sensor does not see toes. */
export function toesFollowFeet(poses: Float32Array, rotations: number): void {
  const toes = rotations + 4 * L.TOES_BONE;
  for (let i = 0; i < 8; i++) poses[toes + i] = poses[toes - 8 + i];
}
