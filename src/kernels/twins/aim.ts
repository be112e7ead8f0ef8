import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import { toesFollowFeet } from "./orientations.ts";
import { raiseHead, startPose, swingGroup } from "./segments.ts";

const { END, POSE_ROTATIONS, POSE_STRIDE, SAMPLE_STRIDE, TRUNK } = L;

/** Swings each bone of the orientation solver's poses onto its smoothed segment, which keeps the sensor's roll. */
export function aim(buffers: Buffers, first: number, count: number): void {
  const { smoothed, poses } = buffers;
  for (let row = first; row < first + count; row++) {
    const pose = row * POSE_STRIDE;
    startPose(smoothed, row * SAMPLE_STRIDE, poses, pose);
    for (let group = TRUNK; group <= END; group++) swingGroup(buffers, smoothed, row, group, false);
    raiseHead(poses, pose);
    toesFollowFeet(poses, pose + POSE_ROTATIONS);
  }
}
