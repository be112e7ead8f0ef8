// Mirroring alone. It is so little work that the copies in and out are most of WASM's time.
import { quat as glQuat } from "gl-matrix";
import { Quaternion } from "three";
import { kernelsFor } from "../kernels/backend.ts";
import { jsKernels } from "../kernels/js-backend.ts";
import * as L from "../kernels/layout.ts";
import { blockViews, rowsOf } from "./blocks.ts";
import type { BenchCase, BenchEntry } from "./case.ts";
import { OPPOSITES } from "./convert-peers.ts";
import { placedBodies } from "./workload.ts";

function mirrorHead(poses: Float32Array, out: Float32Array, pose: number): void {
  for (let i = 0; i < L.POSE_ROTATIONS; i++) {
    const sided = (i & ~3) === L.ROW_CURLS || (i & ~3) === L.POSE_CONTACTS;
    out[pose + i] = i === L.POSE_ROOT ? -poses[pose + i] : poses[pose + (sided ? i ^ 1 : i)];
  }
}

export const mirrorCase: BenchCase = {
  name: "mirror",
  prepare(items: number): ReturnType<BenchCase["prepare"]> {
    const poses = new Float32Array(items * L.POSE_STRIDE);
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
          input: rowsOf(poses, L.POSE_STRIDE, from, count),
          scratch: rowsOf(buffers.poses, L.POSE_STRIDE, 0, count),
          at: from * L.POSE_STRIDE,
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
      glMatrix: entry((out) => {
        const q = glQuat.create();
        return (): void => {
          for (let pose = 0; pose < poses.length; pose += L.POSE_STRIDE) {
            mirrorHead(poses, out, pose);
            for (let bone = 0; bone < L.BONE_COUNT; bone++) {
              const from = pose + L.POSE_ROTATIONS + 4 * OPPOSITES[bone], to = pose + L.POSE_ROTATIONS + 4 * bone;
              glQuat.set(q, poses[from], -poses[from + 1], -poses[from + 2], poses[from + 3]);
              for (let c = 0; c < 4; c++) out[to + c] = q[c];
            }
          }
        };
      }),
      three: entry((out) => {
        const q = new Quaternion();
        return (): void => {
          for (let pose = 0; pose < poses.length; pose += L.POSE_STRIDE) {
            mirrorHead(poses, out, pose);
            for (let bone = 0; bone < L.BONE_COUNT; bone++) {
              q.fromArray(poses, pose + L.POSE_ROTATIONS + 4 * OPPOSITES[bone]);
              q.set(q.x, -q.y, -q.z, q.w).toArray(out, pose + L.POSE_ROTATIONS + 4 * bone);
            }
          }
        };
      }),
    };
  },
};
