// Twin: src/kernels/twins/mirror.ts. The lanes are one quaternion's x, y, z and w.
import * as L from "../src/kernels/layout";
import { boneAt, poses } from "./buffers";
import { address, read, write } from "./lanes";

function reflected(bone: usize): v128 {
  return v128.xor(v128.load(bone), f32x4(0, -0.0, -0.0, 0));
}

function reflectMidline(bone: usize): void {
  v128.store(bone, reflected(bone));
}

function reflectPair(left: usize): void {
  const wasLeft = reflected(left);
  v128.store(left, reflected(left + 16));
  v128.store(left + 16, wasLeft);
}

function swapSides(pose: usize, at: i32): void {
  const sides = read(pose, at);
  write(pose, at, v128.shuffle<f32>(sides, sides, 1, 0, 3, 2));
}

export function mirror(first: i32, count: i32): void {
  for (let row = first; row < first + count; row++) {
    const pose = address(poses, row * L.POSE_STRIDE);
    write(pose, L.POSE_ROOT, v128.xor(read(pose, L.POSE_ROOT), f32x4(-0.0, 0, 0, 0)));
    swapSides(pose, L.ROW_CURLS);
    swapSides(pose, L.POSE_CONTACTS);
    for (let bone = 0; bone < 4; bone++) reflectMidline(boneAt(pose, bone));
    reflectPair(boneAt(pose, 4));
    reflectMidline(boneAt(pose, 6));
    reflectMidline(boneAt(pose, 7));
    for (let bone = 8; bone < L.BONE_COUNT; bone += 2) reflectPair(boneAt(pose, bone));
  }
}
