// Twin: src/kernels/twins/segments.ts.
import * as L from "../src/kernels/layout";
import * as T from "../src/kernels/tuning";
import { copyHead, groupAt } from "./buffers";
import { less, max, mul, oneMinus, read, readFloat, readSplat, splat, sqrt, write } from "./lanes";
import { Quat, Vec } from "./registers";

/** Normalises a sensed direction, blending in `fallback` as far as the segment has faded out. */
export function withFallback(direction: Vec, fallback: Vec): Vec {
  if (v128.any_true(less(direction.dot(direction), splat(T.FULL_PRESENCE * T.FULL_PRESENCE)))) {
    direction.addScaled(fallback, max(oneMinus(mul(direction.length(), splat(1 / T.FULL_PRESENCE))), splat(0)));
  }
  return direction.normalize();
}

/** Swings `rotation` the short way until it takes `rest` along `segment`, by at most 2·acos(`minW`). */
export function swingAlong(rotation: Quat, segment: Vec, rest: Vec, minW: v128): Quat {
  const pointing = Vec.at(L.LOCAL + memory.data(48, 16)).copy(rest).rotate(rotation);
  const wanted = withFallback(Vec.at(L.LOCAL + memory.data(48, 16)).copy(segment), pointing);
  return rotation.multiply(Quat.at(L.LOCAL + memory.data(64, 16)).fromTo(pointing, wanted).limit(minW), rotation);
}

/** The cosine of half of a group's furthest swing. Raw motion has no limits. */
export function limitOf(entry: usize, raw: bool): v128 {
  return raw ? splat(0) : read(entry, L.SEGMENT_LIMIT);
}

/** The trunk group's two spine segments, each in the lanes of the two bones that lie along it. */
export function spineOf(out: Vec, trunk: Vec): Vec {
  const x = v128.shuffle<f32>(trunk.x, trunk.x, 0, 0, 1, 1), y = v128.shuffle<f32>(trunk.y, trunk.y, 0, 0, 1, 1);
  return out.set(x, y, v128.shuffle<f32>(trunk.z, trunk.z, 0, 0, 1, 1));
}

/** Pitches the neck and the head among the girdle's rotations back by the sensor's bias. */
export function raiseHead(girdle: Quat, sample: usize): Quat {
  const sin = mul(readSplat(sample, L.ROW_HEAD_BIAS), f32x4(0, 0, f32(-0.5 * T.NECK_BIAS_SHARE), -0.5));
  return girdle.twist(sin, sqrt(oneMinus(mul(sin, sin))));
}

export function startPose(sample: usize, pose: usize): void {
  const points = groupAt(sample, L.POINTS);
  copyHead(sample, pose);
  write(pose, L.POSE_ROOT, f32x4(readFloat(points, 0), readFloat(points, 4), readFloat(points, 8), 0));
  write(pose, L.POSE_CONTACTS, splat(0));
}
