// The orientation solver's whole job per body: convert, level, offset, mirror, make local.
import { kernelsFor } from "../kernels/backend.ts";
import { BODY_STRIDE } from "../kernels/body-layout.ts";
import { jsKernels } from "../kernels/js-backend.ts";
import * as L from "../kernels/layout.ts";
import { planFor } from "../rig/plan.ts";
import { blockViews, rowsView } from "./blocks.ts";
import type { BenchCase, BenchEntry } from "./case.ts";
import { convertWithGlMatrix, convertWithThree, peerBones } from "./convert-peers.ts";
import { fingerless, placedBodies, withoutSigns } from "./workload.ts";

export const convertCase: BenchCase = {
  name: "convert",
  about: "A body's quaternions are converted, levelled, offset, mirrored and made local.",
  prepare(items: number): ReturnType<BenchCase["prepare"]> {
    // Unity-chan's bones have axes of their own, so every contender has real offsets to apply.
    const rig = fingerless("unity-chan"),
      plan = planFor(rig, "gltf"),
      { bodies, transforms } = placedBodies(items);
    const stride = L.FITTED_ROTATIONS + 4 * plan.animated.length;
    const entry = (prepareRun: (out: Float32Array) => () => void): BenchEntry => {
      const out = new Float32Array(items * stride);
      return { run: prepareRun(out), result: () => withoutSigns(out), tolerance: 1e-5 };
    };
    const job = { bodies, transforms, items, stride, plan, bones: peerBones(rig, plan) };

    return {
      wasm: entry((out) => {
        const kernels = kernelsFor("wasm");
        const blocks = blockViews(kernels, items, ({ fitted }, from, count) => ({
          count,
          bodyRows: rowsView(bodies, BODY_STRIDE, from, count),
          transformRows: rowsView(transforms, L.TRANSFORM_STRIDE, from, count),
          fitted: rowsView(fitted, stride, 0, count),
          at: from * stride,
        }));
        return (): void => {
          const buffers = kernels.buffers();
          buffers.plan.set(plan.floats);
          for (const { count, bodyRows, transformRows, fitted, at } of blocks()) {
            buffers.bodies.set(bodyRows);
            buffers.transforms.set(transformRows);
            kernels.solveOrientations(0, count);
            kernels.mirror(0, count);
            kernels.fit(0, count);
            out.set(fitted, at);
          }
        };
      }),
      js: entry((fitted) => {
        const poses = new Float32Array(items * L.POSE_STRIDE);
        const kernels = jsKernels({ bodies, transforms, poses, fitted, plan: plan.floats });
        return (): void => {
          kernels.solveOrientations(0, items);
          kernels.mirror(0, items);
          kernels.fit(0, items);
        };
      }),
      glMatrix: entry((out) => convertWithGlMatrix(job, out)),
      three: entry((out) => convertWithThree(job, out)),
    };
  },
};
