// Mirroring alone. It is so little work that the copies in and out are most of WASM's time.
import { quat as glQuat } from "gl-matrix";
import { Quaternion } from "three";
import { kernelsFor } from "../kernels/backend.ts";
import { jsKernels } from "../kernels/js-backend.ts";
import * as L from "../kernels/layout.ts";
import { blockViews, rowsView } from "./blocks.ts";
import type { BenchCase, BenchEntry } from "./case.ts";
import { OPPOSITES } from "./convert-peers.ts";
import { placedBodies } from "./workload.ts";

const { BONE_COUNT, POSE_CONTACTS, POSE_ROOT, POSE_ROTATIONS, POSE_STRIDE, ROW_CLOCK, ROW_CURLS } = L;
const { set: setQuat } = glQuat;
/** Where in a pose each bone's opposite has its rotation. */
const SOURCES = Int32Array.from(OPPOSITES, (bone) => POSE_ROTATIONS + 4 * bone);

function copyFour(poses: Float32Array, out: Float32Array, at: number): void {
  out[at] = poses[at];
  out[at + 1] = poses[at + 1];
  out[at + 2] = poses[at + 2];
  out[at + 3] = poses[at + 3];
}

function swapSides(poses: Float32Array, out: Float32Array, at: number): void {
  out[at] = poses[at + 1];
  out[at + 1] = poses[at];
  out[at + 2] = poses[at + 3];
  out[at + 3] = poses[at + 2];
}

/** All of a pose but its rotations, which neither library has a part in. */
function mirrorHead(poses: Float32Array, out: Float32Array, pose: number): void {
  copyFour(poses, out, pose + ROW_CLOCK);
  swapSides(poses, out, pose + ROW_CURLS);
  copyFour(poses, out, pose + POSE_ROOT);
  out[pose + POSE_ROOT] = -poses[pose + POSE_ROOT];
  swapSides(poses, out, pose + POSE_CONTACTS);
}

function mirrorWithGlMatrix(poses: Float32Array, out: Float32Array): void {
  const q = [0.5, 0.5, 0.5, 0.5];
  for (let pose = 0; pose < poses.length; pose += POSE_STRIDE) {
    mirrorHead(poses, out, pose);
    for (let bone = 0; bone < BONE_COUNT; bone++) {
      const from = pose + SOURCES[bone], to = pose + POSE_ROTATIONS + 4 * bone;
      setQuat(q, poses[from], -poses[from + 1], -poses[from + 2], poses[from + 3]);
      out[to] = q[0], out[to + 1] = q[1], out[to + 2] = q[2], out[to + 3] = q[3];
    }
  }
}

function mirrorWithThree(poses: Float32Array, out: Float32Array): void {
  const q = new Quaternion();
  for (let pose = 0; pose < poses.length; pose += POSE_STRIDE) {
    mirrorHead(poses, out, pose);
    for (let bone = 0; bone < BONE_COUNT; bone++) {
      const from = pose + SOURCES[bone], to = pose + POSE_ROTATIONS + 4 * bone;
      q.set(poses[from], -poses[from + 1], -poses[from + 2], poses[from + 3]);
      out[to] = q.x, out[to + 1] = q.y, out[to + 2] = q.z, out[to + 3] = q.w;
    }
  }
}

export const mirrorCase: BenchCase = {
  name: "mirror",
  about: "A pose is mirrored.",
  prepare(items: number): ReturnType<BenchCase["prepare"]> {
    const poses = new Float32Array(items * POSE_STRIDE);
    jsKernels({ ...placedBodies(items), poses }).solveOrientations(0, items);
    const entry = (prepareRun: (out: Float32Array) => () => void): BenchEntry => {
      const out = new Float32Array(poses.length);
      return { run: prepareRun(out), result: () => out, tolerance: 0 };
    };
    return {
      wasm: entry((out) => {
        const kernels = kernelsFor("wasm");
        const blocks = blockViews(kernels, items, (buffers, from, count) => ({
          count,
          input: rowsView(poses, POSE_STRIDE, from, count),
          scratch: rowsView(buffers.poses, POSE_STRIDE, 0, count),
          at: from * POSE_STRIDE,
        }));
        return (): void => {
          for (const { count, input, scratch, at } of blocks()) {
            scratch.set(input);
            kernels.mirror(0, count);
            out.set(scratch, at);
          }
        };
      }),
      js: entry((out) => {
        const kernels = jsKernels({ poses: out });
        return (): void => {
          out.set(poses);
          kernels.mirror(0, items);
        };
      }),
      glMatrix: entry((out) => () => mirrorWithGlMatrix(poses, out)),
      three: entry((out) => () => mirrorWithThree(poses, out)),
    };
  },
};
