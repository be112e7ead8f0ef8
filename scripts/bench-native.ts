// How far the `convert` case in WASM is from the same arithmetic in native AVX2. Needs a C compiler (CC, or cc) and an
// x86-64 processor.
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { convertCase } from "../src/bench/convert-case.ts";
import { OPPOSITES } from "../src/bench/convert-peers.ts";
import { runBench } from "../src/bench/run.ts";
import { fingerless, placedBodies, withoutSigns } from "../src/bench/workload.ts";
import { kernelsFor } from "../src/kernels/backend.ts";
import * as body from "../src/kernels/body-layout.ts";
import * as L from "../src/kernels/layout.ts";
import { planFor } from "../src/rig/plan.ts";

const ITEMS = 1024, ROUNDS = 7;

function runNative(): { nsPerItem: number; poses: Float32Array } {
  const plan = planFor(fingerless("unity-chan"), "gltf"), { bodies, transforms } = placedBodies(ITEMS);
  const constants = { ...body, ...L, ITEMS, FITTED_STRIDE: L.FITTED_ROTATIONS + 4 * plan.animated.length };
  const folder = Deno.makeTempDirSync(), program = join(folder, "convert");
  try {
    execFileSync(Deno.env.get("CC") ?? "cc", [
      ...[
        "-O3",
        "-mavx2",
        "-mfma",
        "-ffinite-math-only",
        "-fno-signed-zeros",
        "-fno-strict-aliasing",
        "-Wno-unused-result",
        "-o",
        program,
      ],
      ...Object.entries(constants).map(([name, value]) => `-D${name}=${value}`),
      fileURLToPath(new URL("convert-avx2.c", import.meta.url)),
    ]);
    const arrays = [kernelsFor("js").buffers().sensor, Float32Array.from(OPPOSITES), plan.floats, bodies, transforms];
    const input = Buffer.concat(arrays.map(({ buffer }) => new Uint8Array(buffer)));
    const output = new Float32Array(Uint8Array.from(execFileSync(program, { input })).buffer);
    return { nsPerItem: output[0], poses: withoutSigns(output.subarray(1)) };
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
}

const { js } = convertCase.prepare(ITEMS);
js.run();
// They take turns, and each is given its fastest.
let native = Infinity, wasm = Infinity;
for (let round = 0; round < ROUNDS; round++) {
  const { nsPerItem, poses } = runNative();
  if (!Array.from(js.result()).every((value, i) => Math.abs(value - poses[i]) < 1e-5)) {
    throw new Error("The native code and the twin disagree.");
  }
  native = Math.min(native, nsPerItem);
  const { cases: [result] } = await runBench({ cases: [{ ...convertCase, sizes: [ITEMS] }] });
  wasm = Math.min(wasm, result.nsPerItem.wasm!);
}
console.log(`Native AVX2, already in lanes: ${native.toFixed(1)} ns a body`);
console.log(`WASM, copies included: ${wasm.toFixed(1)} ns a body, ${(wasm / native).toFixed(1)}× as long`);
