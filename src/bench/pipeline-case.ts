// The pipeline per body: calibrate, reject outliers, smooth, solve, plant the feet, keep the arms' contacts, fit. three.js
// has nothing like it, so its entry does only the last step: `SkeletonUtils.retarget` copies our finished poses from one
// skeleton to another.
import { retarget } from "three/addons/utils/SkeletonUtils.js";
import { kernelsFor } from "../kernels/backend.ts";
import * as L from "../kernels/layout.ts";
import { Fitter, newCorrections, newLocks } from "../retarget/fitter.ts";
import { Performer } from "../solve/performer.ts";
import { RootCalibration } from "../solve/root-calibration.ts";
import { Stature } from "../solve/stature.ts";
import { type Plan, planFor } from "../rig/plan.ts";
import type { BenchCase, BenchEntry } from "./case.ts";
import { skinnedMeshOf } from "./three-mesh.ts";
import { fingerless, floorOf, RATE, simulatedTake, withoutSigns } from "./workload.ts";

/** A sensor sees six people at most: up to that, the items are one frame of as many people, and beyond it one take. */
const MAX_PEOPLE = 6;
/** Filters and IK feed float32 rounding back on itself; this is 0.1°. */
const TOLERANCE = 1e-3;

/** As the retargeting options. */
interface Variant {
  readonly live: boolean;
  readonly contacts: boolean;
}

function ours(backend: "wasm" | "js", plan: Plan, items: number, { live, contacts }: Variant): BenchEntry {
  const take = simulatedTake(), frames = take.times.length, stride = L.FITTED_ROTATIONS + 4 * plan.animated.length;
  const people = items <= MAX_PEOPLE ? items : 1, each = items / people, out = new Float32Array(items * stride);
  const performers = Array.from({ length: people }, () => new Performer(new RootCalibration(new Stature(), {})));
  const indices = new Int32Array(L.BLOCK_ROWS), times = new Float64Array(L.BLOCK_ROWS);
  const rows = { bodies: take.bodies, count: 0, indices, times, planes: Array(L.BLOCK_ROWS).fill(floorOf(take)) };
  let clock = 0, written = 0;
  const fitter = new Fitter(kernelsFor(backend), plan),
    bodies = performers.map(() => ({ locks: newLocks(), corrections: newCorrections(), keepsContacts: contacts }));
  const settings = { solver: "stable", raw: false, live, mirror: false, smoothing: 1, body: "full" } as const,
    fitted = { values: out };
  const run = (): void => {
    written = 0;
    if (!live) performers[0] = new Performer(new RootCalibration(new Stature(), {}));
    for (let person = 0; person < people; person++) {
      for (let from = 0; from < each; from += L.BLOCK_ROWS) {
        rows.count = Math.min(L.BLOCK_ROWS, each - from);
        for (let row = 0; row < rows.count; row++) {
          indices[row] = (clock + from + row + 150 * person) % frames;
          times[row] = (clock + from + row) / RATE;
        }
        const poses = performers[person].advance(fitter.kernels, settings, rows, from + rows.count === each);
        fitter.fit(poses, bodies[person], fitted, written * stride);
        written += poses.count;
      }
    }
    clock += each;
  };
  return { run, result: () => withoutSigns(out), tolerance: TOLERANCE };
}

function three(plan: Plan, items: number, variant: Variant): BenchEntry {
  const solver = ours("js", plan, items, variant);
  solver.run();
  const poses = Float32Array.from(solver.result()), out = new Float32Array(poses.length), stride = poses.length / items;
  const source = skinnedMeshOf(plan), target = skinnedMeshOf(plan);
  const [from, to] = [source, target].map((figure) => plan.animated.map((i) => figure.skeleton.bones[i]));
  const options = { hip: from[0].name, names: Object.fromEntries(plan.skeleton.map(({ name }) => [name, name])) };
  const run = (): void => {
    for (let at = 0; at < poses.length; at += stride) {
      from[0].position.fromArray(poses, at);
      for (let i = 0; i < from.length; i++) from[i].quaternion.fromArray(poses, at + L.FITTED_ROTATIONS + 4 * i);
      source.updateMatrixWorld(true);
      retarget(target, source, options);
      to[0].position.toArray(out, at);
      for (let i = 0; i < to.length; i++) to[i].quaternion.toArray(out, at + L.FITTED_ROTATIONS + 4 * i);
    }
  };
  return { run, result: () => withoutSigns(out), tolerance: TOLERANCE };
}

function contenders(items: number, variant: Variant): ReturnType<BenchCase["prepare"]> {
  const plan = planFor(fingerless("mannequin"), "gltf");
  return {
    wasm: ours("wasm", plan, items, variant),
    js: ours("js", plan, items, variant),
    three: three(plan, items, variant),
  };
}

export const pipelineCase: BenchCase = {
  name: "pipeline",
  about: "A live body is cleaned, solved, planted, kept solid and fitted. three.js only copies the finished pose.",
  prepare: (items) => contenders(items, { live: true, contacts: true }),
};
export const noContactsCase: BenchCase = {
  name: "no-contacts",
  about:
    "The live pipeline with the option `contacts` off: the feet are planted, and the arms left as they were solved.",
  sizes: [1024],
  prepare: (items) => contenders(items, { live: true, contacts: false }),
};
export const lookAheadCase: BenchCase = {
  name: "look-ahead",
  about: "The pipeline for a whole recording, whose filters also see later frames.",
  sizes: [1024],
  prepare: (items) => contenders(items, { live: false, contacts: true }),
};
