// A sensor's neutral poses as keys, so that tracks can mix them: a whole recording's, or one live frame's.
import * as B from "../../kernels/blend-layout.ts";
import * as L from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import { clamp } from "../../math/scalar.ts";
import { SAME_SECONDS } from "../../math/time.ts";
import { type PoseChunk, poseFloats } from "../../pose/chunk.ts";
import { BODY_BONES, BONE_PARENTS, HUMAN_BONES } from "../../pose/humanoid.ts";
import type { FingerRange } from "../../rig/fingers.ts";
import { keyAt } from "./channel.ts";
import { boneCountOf, keyStride, nlerp, STANDING_ROOT, writeRotation } from "./clip.ts";
import type { Motion, Samples } from "./motion.ts";

/** The sensor's own rate. Its frames come unevenly, and a clip's keys may not. */
const RATE = 30;
const PARENTS = BODY_BONES.map((bone) => HUMAN_BONES.indexOf(BONE_PARENTS[bone]!));

/**
 * Writes the pose `t` of the way from the row at `from` to the row at `to`, as the key at `key`. Its curls close the
 * `fingers` as they would on that rig outside a scene. It has no contacts: plant the rows first.
 */
export function writeCapturedKey(
  [rows, from, to, t]: readonly [rows: Float32Array, from: number, to: number, t: number],
  fingers: readonly FingerRange[],
  keys: Float32Array,
  key: number,
  stride: number,
): void {
  const number = (at: number): number => rows[from + at] + (rows[to + at] - rows[from + at]) * t;
  const local = (pose: number, bone: number): quat.Quat => {
    const own = quat.read(rows, pose + L.POSE_ROTATIONS + 4 * bone);
    return bone === 0
      ? own
      : quat.multiply(quat.invert(quat.read(rows, pose + L.POSE_ROTATIONS + 4 * PARENTS[bone])), own);
  };
  STANDING_ROOT.forEach((standing, c) => keys[key + B.KEY_ROOT + c] = number(L.POSE_ROOT + c) - standing);
  for (let bone = 0; bone < (stride - B.KEY_GROUPS) / 4; bone++) {
    const rotation = bone >= L.BONE_COUNT
      ? quat.IDENTITY
      : t === 0
      ? local(from, bone)
      : nlerp(local(from, bone), local(to, bone), t);
    writeRotation(keys, key, stride, bone, rotation);
  }
  for (const { bone, curl, open, closed } of fingers) {
    writeRotation(keys, key, stride, HUMAN_BONES.indexOf(bone), nlerp(open, closed, number(L.ROW_CURLS + curl)));
  }
}

/** From the person's first frame to their last. Without `fingers`, it leaves those to the tracks below. */
export function capturedMotion(name: string, poses: PoseChunk, fingers: readonly FingerRange[] = []): Motion {
  const { times, count } = poses, rows = poseFloats(poses);
  const keyedBones = new Uint8Array(HUMAN_BONES.length).fill(1, 0, fingers.length > 0 ? undefined : BODY_BONES.length);
  const sample = (wanted: Float64Array): Samples => {
    const stride = keyStride(boneCountOf(keyedBones)), keys = new Float32Array(wanted.length * stride);
    wanted.forEach((seconds, key) => {
      const time = times[0] + seconds, row = keyAt(times, time + SAME_SECONDS), next = Math.min(row + 1, count - 1);
      const t = time - times[row] < SAME_SECONDS ? 0 : clamp((time - times[row]) / (times[next] - times[row]), 0, 1);
      writeCapturedKey([rows, row * L.POSE_STRIDE, next * L.POSE_STRIDE, t], fingers, keys, key * stride, stride);
    });
    return { keys, values: new Map() };
  };
  const duration = Math.floor((times[count - 1] - times[0] + SAME_SECONDS) * RATE) / RATE;
  return { name, duration, rate: RATE, keyedBones, keysRoot: true, sample };
}
