// Twin: src/kernels/twins/aim.ts. The lanes are a group's four bones.
import * as L from "../src/kernels/layout";
import { boneAt, entryOf, groupAt, poses, smoothed, toesFollowFeet } from "./buffers";
import { address, splat } from "./lanes";
import { Quat, Vec } from "./registers";
import { raiseHead, spineOf, startPose, swingAlong } from "./segments";

export function aim(first: i32, count: i32): void {
  const rotation = Quat.at(L.LOCAL + memory.data(64, 16)),
    spine = Vec.at(L.LOCAL + memory.data(48, 16)),
    up = Vec.at(L.LOCAL + memory.data(48, 16)).fill(0, 1, 0);
  for (let row = first; row < first + count; row++) {
    const sample = address(smoothed, row * L.SAMPLE_STRIDE), pose = address(poses, row * L.POSE_STRIDE);
    startPose(sample, pose);
    for (let group = L.TRUNK; group <= L.END; group++) {
      const segment = Vec.at(groupAt(sample, group)), bones = boneAt(pose, 4 * group);
      if (group == L.TRUNK) swingAlong(rotation.load(bones), spineOf(spine, segment), up, splat(0));
      else swingAlong(rotation.load(bones), segment, Vec.at(entryOf(group), L.SEGMENT_REST), splat(0));
      if (group == L.GIRDLE) raiseHead(rotation, sample);
      rotation.store(bones);
    }
    toesFollowFeet(pose);
  }
}
