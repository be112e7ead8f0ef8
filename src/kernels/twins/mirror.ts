import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";

/** The first of each left-and-right pair of bones; the bones that have no side. */
const PAIRS = new Int32Array([4, 8, 10, 12, 14, 16, 18, 20]);
const MIDLINE = new Int32Array([0, 1, 2, 3, 6, 7]);

function swapNext(values: Float32Array, at: number): void {
  const left = values[at];
  values[at] = values[at + 1];
  values[at + 1] = left;
}

/** Reflects poses in the plane x = 0: travel and rotations reverse, and the sides change places. */
export function mirror({ poses }: Buffers, first: number, count: number): void {
  for (let row = first; row < first + count; row++) {
    const pose = row * L.POSE_STRIDE, rotations = pose + L.POSE_ROTATIONS;
    poses[pose + L.POSE_ROOT] = -poses[pose + L.POSE_ROOT];
    for (let pair = 0; pair < 4; pair += 2) {
      swapNext(poses, pose + L.ROW_CURLS + pair);
      swapNext(poses, pose + L.POSE_CONTACTS + pair);
    }
    for (let i = 0; i < MIDLINE.length; i++) {
      const at = rotations + 4 * MIDLINE[i];
      poses[at + 1] = -poses[at + 1];
      poses[at + 2] = -poses[at + 2];
    }
    for (let i = 0; i < PAIRS.length; i++) {
      const at = rotations + 4 * PAIRS[i];
      const x = poses[at], y = poses[at + 1], z = poses[at + 2], w = poses[at + 3];
      poses[at] = poses[at + 4];
      poses[at + 1] = -poses[at + 5];
      poses[at + 2] = -poses[at + 6];
      poses[at + 3] = poses[at + 7];
      poses[at + 4] = x;
      poses[at + 5] = -y;
      poses[at + 6] = -z;
      poses[at + 7] = w;
    }
  }
}
