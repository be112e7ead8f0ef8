import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import { toesFollowFeet } from "./orientations.ts";
import { Quat } from "./registers.ts";
import { boneAt, segmentAt, startPose, swingAlong } from "./segments.ts";

const turn = new Quat();

export function aim({ smoothed, poses, segments }: Buffers, first: number, count: number): void {
  for (let row = first; row < first + count; row++) {
    const sample = row * L.SAMPLE_STRIDE, pose = row * L.POSE_STRIDE;
    startPose(smoothed, sample, poses, pose);
    for (let group = L.TRUNK; group <= L.END; group++) {
      for (let bone = 0; bone < 4; bone++) {
        // Two bones lie along each of the spine's two segments.
        const lane = group === L.TRUNK ? bone >> 1 : bone, at = boneAt(pose, group, bone);
        const entry = group * L.SEGMENT_STRIDE + lane;
        swingAlong(turn.load(poses, at), smoothed, segmentAt(sample, group, lane), segments, entry, false);
        turn.store(poses, at);
      }
    }
    toesFollowFeet(poses, pose + L.POSE_ROTATIONS);
  }
}
