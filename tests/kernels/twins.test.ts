// Each SIMD kernel against its twin, from the same buffers.
import assert from "node:assert/strict";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { kernelsFor } from "../../src/kernels/backend.ts";
import { BODY_ORIENTATIONS, BODY_STRIDE } from "../../src/kernels/body-layout.ts";
import * as L from "../../src/kernels/layout.ts";
import { wasmMachine } from "../../src/kernels/wasm.ts";
import { RootCalibration } from "../../src/solve/root-calibration.ts";
import { Stature } from "../../src/solve/stature.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { planFor } from "../../src/rig/plan.ts";

const [wasm, js] = [kernelsFor("wasm"), kernelsFor("js")];
const take = chunkFromFrames([...simulateFrames({ noise: 1, occlusion: 0.5, pitch: 12, roll: 4, rate: 15 })]);
const SIZES = [0, 1, 2, 3, 4, 5, 6, 7, 31, L.BLOCK_ROWS];

function load(count, rig) {
  const { bodies, transforms, plan, proportions, state, poses } = js.buffers(),
    calibration = new RootCalibration(new Stature(), {});
  bodies.set(take.bodies.subarray(200 * BODY_STRIDE, (200 + count) * BODY_STRIDE));
  for (let row = 0; row < count; row++) {
    // Some rows lack every quaternion, and some lack one.
    const orientations = row * BODY_STRIDE + BODY_ORIENTATIONS;
    if (row % 7 === 2) bodies.fill(0, orientations, orientations + 100);
    if (row % 3 === 1) bodies.fill(0, orientations + 20, orientations + 24);
    calibration.writeTransform(
      bodies,
      row * BODY_STRIDE,
      row / 15,
      Float64Array.from(take.floors.subarray(0, 4)),
      false,
      transforms,
      row * L.TRANSFORM_STRIDE,
    );
  }
  const compiled = planFor(builtInRig(rig), "gltf");
  plan.set(compiled.floats);
  proportions.set(compiled.proportions.floats);
  state.fill(0);
  poses.fill(0);
}

/** Runs a kernel on both backends from the twin's buffers, and compares all of the buffer that it writes. */
function compare(kernel, args, output, tolerance = 1e-5) {
  for (const [name, values] of Object.entries(js.buffers())) wasm.buffers()[name].set(values);
  for (const backend of [wasm, js]) backend[kernel](...args);
  const actual = wasm.buffers()[output], expected = js.buffers()[output];
  const wrong = expected.findIndex((value, i) => !(Math.abs(actual[i] - value) <= tolerance));
  assert.equal(wrong, -1, `${kernel}(${args}): ${output}[${wrong}] is ${actual[wrong]}, not ${expected[wrong]}`);
}

function compareAll(first, count, rig) {
  load(count, rig);
  compare("solveOrientations", [first, count], "poses");
  compare("mirror", [first, count], "poses");
  compare("fit", [first, count], "fitted");
  compare("rejectOutliers", [first, count, true], "samples");
  compare("solve", [first, count, true], "poses");
  compare("rejectOutliers", [first, count, false], "samples");
  compare("smoothLive", [first, count, 1], "smoothed");
  compare("smoothAhead", [first, count, first + count, 1.5], "smoothed");
  compare("aim", [first, count], "poses");
  compare("solve", [first, count, false], "poses");
  compare("findContacts", [first, count], "poses");
  // A straight knee's angle goes as the square root of the leg's slack, so float32's 1e-7 becomes 3e-4 there.
  compare("plant", [first, count], "poses", 5e-4);
  compare("fit", [first, count, true], "fitted");
}

Deno.test("WASM is the default backend", () => assert.equal(wasm.backend, "wasm-simd"));

Deno.test("kernels and twins agree at every batch size", () => {
  for (const count of SIZES) {
    compareAll(0, count, "mannequin");
    compareAll(0, count, "unity-chan");
  }
});

Deno.test("they agree after the memory has grown, and away from row 0", () => {
  const before = wasm.buffers().poses;
  wasmMachine().layOut({ ballast: 1 << 24 });
  assert.equal(before.length, 0);
  js.buffers().samples.fill(1);
  compareAll(9, 13, "unity-chan");
});

Deno.test("mirroring twice changes nothing", () => {
  load(9, "mannequin");
  js.solveOrientations(0, 9);
  const poses = js.buffers().poses.slice();
  for (const backend of [wasm, js]) {
    backend.buffers().poses.set(poses);
    backend.mirror(0, 9);
    assert.notDeepEqual(backend.buffers().poses, poses);
    backend.mirror(0, 9);
    assert.deepEqual(backend.buffers().poses, poses);
  }
});
