// Twin: src/kernels/twins/convert.ts. The lanes are four rows; past the end, the last row repeats.
import { BODY_ORIENTATIONS, BODY_STRIDE, HIP_LEFT, HIP_RIGHT } from "../src/kernels/body-layout";
import * as L from "../src/kernels/layout";
import { bodies, boneAt, copyHead, places, poses, sensor, toesFollowFeet } from "./buffers";
import { address, less, mul, only, read, readIndex, readSplat, splat, write } from "./lanes";
import { Quat, Vec } from "./registers";

const LEVEL = memory.data(64, 16), TURN = memory.data(64, 16), POINTING = memory.data(48, 16);
/** Each bone's rotation, still in lanes, for its children. */
const TURNS = memory.data(64 * L.BONE_COUNT, 16);

function pointAlong(b0: usize, b1: usize, b2: usize, b3: usize, from: usize, to: usize): void {
  const start = Quat.at(memory.data(64, 16)).gather(b0 + from, b1 + from, b2 + from, b3 + from);
  const end = Quat.at(memory.data(64, 16)).gather(b0 + to, b1 + to, b2 + to, b3 + to);
  const seen = only(less(splat(0), mul(start.w, end.w)), splat(1)), turn = Quat.at(TURN);
  const wanted = end.xyz.sub(end.xyz, start.xyz).scale(seen).rotate(Quat.at(LEVEL)).normalize();
  turn.multiply(start.arc(Vec.at(POINTING).rotate(turn), wanted), turn);
}

export function convert(first: i32, count: i32): void {
  const sensed = Quat.at(memory.data(64, 16)), offset = Quat.at(memory.data(64, 16)), turn = Quat.at(TURN);
  for (let row = 0; row < count; row += 4) {
    const r1 = min(row + 1, count - 1), r2 = min(row + 2, count - 1), r3 = min(row + 3, count - 1);
    const b0 = address(bodies, row * BODY_STRIDE), b1 = address(bodies, r1 * BODY_STRIDE);
    const b2 = address(bodies, r2 * BODY_STRIDE), b3 = address(bodies, r3 * BODY_STRIDE);
    const p0 = address(poses, (first + row) * L.POSE_STRIDE), p1 = address(poses, (first + r1) * L.POSE_STRIDE);
    const p2 = address(poses, (first + r2) * L.POSE_STRIDE), p3 = address(poses, (first + r3) * L.POSE_STRIDE);
    const level = Quat.at(LEVEL).gather(levelOf(row), levelOf(r1), levelOf(r2), levelOf(r3));

    for (let bone = 0; bone < L.TOES_BONE; bone++) {
      const entry = address(sensor, bone * L.SENSOR_STRIDE),
        joint = readIndex(entry, 0),
        kept = Quat.at(TURNS, 16 * bone);
      let present = splat(0);
      if (joint >= 0) {
        const at = address(0, BODY_ORIENTATIONS + 4 * joint);
        sensed.gather(b0 + at, b1 + at, b2 + at, b3 + at);
        present = f32x4.ne(v128.or(v128.or(sensed.x, sensed.y), v128.or(sensed.z, sensed.w)), splat(0));
        kept.multiply(sensed.multiply(level, sensed), offset.loadSplat(address(entry, L.SENSOR_OFFSET)));
      }
      if (!i32x4.all_true(present)) {
        const parent = readIndex(entry, 3), rest = address(entry, L.SENSOR_REST);
        if (parent >= 0) turn.copy(Quat.at(TURNS, 16 * parent));
        else {
          turn.set(splat(0), splat(0), splat(0), splat(1));
          Vec.at(POINTING).fill(1, 0, 0);
          pointAlong(b0, b1, b2, b3, 16 * HIP_RIGHT, 16 * HIP_LEFT);
        }
        Vec.at(POINTING).set(readSplat(rest, 0), readSplat(rest, 1), readSplat(rest, 2));
        pointAlong(b0, b1, b2, b3, 16 * readIndex(entry, 1), 16 * readIndex(entry, 2));
        kept.take(v128.not(present), turn);
      }
      kept.scatter(boneAt(p0, bone), boneAt(p1, bone), boneAt(p2, bone), boneAt(p3, bone));
    }
  }

  for (let row = 0; row < count; row++) {
    const place = address(places, row * L.PLACE_STRIDE), pose = address(poses, (first + row) * L.POSE_STRIDE);
    copyHead(place, pose);
    write(pose, L.POSE_ROOT, read(place, L.PLACE_POINTS));
    write(pose, L.POSE_CONTACTS, splat(0));
    toesFollowFeet(pose);
  }
}

function levelOf(row: i32): usize {
  return address(places, row * L.PLACE_STRIDE + L.PLACE_LEVEL);
}
