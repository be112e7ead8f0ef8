import assert from "node:assert/strict";
import * as fc from "fast-check";
import { prepareSpline } from "../../src/kernels/spline-prepare.ts";
import { wasmSplineKernels } from "../../src/kernels/spline-wasm.ts";
import { evaluateSpline, evaluateSplines } from "../../src/kernels/twins/spline.ts";
import { wasmMachine } from "../../src/kernels/wasm.ts";
import { centripetal } from "../../src/motion/paths/curves.ts";

const simd = wasmSplineKernels()?.evaluateSpline;
const ZERO = [0, 0, 0];
const winding = prepareSpline(centripetal([ZERO, [3, 1, 0], [3.01, 1, 0.02], [-4, 0, 6], [2, -2, 9]], false));

function run(kernel, spline, distances) {
  const positions = new Float32Array(3 * distances.length), tangents = new Float32Array(3 * distances.length);
  kernel(spline, Float32Array.from(distances), positions, tangents);
  return { positions: [...positions].map((value, i) => value + spline.origin[i % 3]), tangents: [...tangents] };
}

function assertNear(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  actual.forEach((value, i) => assert(Math.abs(value - expected[i]) <= tolerance, `[${i}] ${value} ≠ ${expected[i]}`));
}

function assertAgree(spline, distances) {
  const wasm = run(simd, spline, distances), twin = run(evaluateSpline, spline, distances);
  assertNear(wasm.positions, twin.positions, 1e-5);
  assertNear(wasm.tangents, twin.tangents, 1e-5);
}

/** Distances that jump about the whole spline. */
const scattered = (spline, count) => Array.from({ length: count }, (_, i) => spline.length * (i * 0.618034 % 1));

Deno.test("the spline kernel agrees with its twin at every batch size", () => {
  for (const count of [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 1023, 1024, 1025]) assertAgree(winding, scattered(winding, count));
});

Deno.test("a batch gives each distance its own spline's point, as the splines and their number change", () => {
  const all = Array.from(
    { length: 11 },
    (_, i) => prepareSpline(centripetal([[i, 0, 0], [0, i, 1], [2, 3, -i]], false)),
  );
  for (const kernel of [wasmSplineKernels().evaluateSplines, evaluateSplines]) {
    for (const splines of [all, all.toReversed(), all.slice(0, 3), all.slice(0, 1), [winding], all]) {
      const distances = Float32Array.from(splines, ({ length }, i) => length * ((i + 1) * 0.618034 % 1));
      const positions = new Float32Array(3 * splines.length), tangents = new Float32Array(positions.length);
      kernel(splines, distances, positions, tangents);
      const alone = splines.map((spline, i) => run(evaluateSpline, { ...spline, origin: ZERO }, [distances[i]]));
      assertNear([...positions], alone.flatMap(({ positions }) => positions), 1e-5);
      assertNear([...tangents], alone.flatMap(({ tangents }) => tangents), 1e-5);
    }
  }
  assertAgree(all[0], scattered(all[0], all.length));
});

Deno.test("the spline kernel agrees with its twin after another job grows and overwrites the memory", () => {
  assertAgree(winding, scattered(winding, 5));
  const before = wasmMachine().layOut({ probe: 4 }).probe;
  wasmMachine().layOut({ other: before.buffer.byteLength / 4 + 1 }).other.fill(NaN);
  assert.equal(before.length, 0);
  assertAgree(winding, scattered(winding, 5));
});

Deno.test("the spline kernel agrees with its twin on curves that repeat points and turn back", async () => {
  const coordinate = fc.oneof(fc.integer({ min: -1, max: 1 }), fc.double({ min: -20, max: 20, noNaN: true }));
  const points = fc.array(fc.tuple(coordinate, coordinate, coordinate), { minLength: 2, maxLength: 8 });
  const agree = (points, closed) => {
    const spline = prepareSpline(centripetal(points, closed));
    assertAgree(spline, [...scattered(spline, 200), spline.length / 2, spline.length]);
  };
  await fc.assert(fc.property(points, fc.boolean(), agree), { seed: 1, numRuns: 200 });
});

for (const [name, kernel] of [["the spline kernel", simd], ["the spline twin", evaluateSpline]]) {
  Deno.test(`${name} follows a parabola by its exact arc length`, () => {
    const spline = prepareSpline([[ZERO, [2, 0, 0], [0, 4, 0], ZERO]]);
    const arcTo = (x) => x * Math.hypot(1, 2 * x) / 2 + Math.asinh(2 * x) / 4;
    assertNear([spline.length], [arcTo(2)], 1e-8);
    const xs = [0, 0.1, 0.7, 1.3, 2];
    const { positions, tangents } = run(kernel, spline, xs.map(arcTo));
    assertNear(positions, xs.flatMap((x) => [x, x * x, 0]), 2e-4);
    assertNear(tangents, xs.flatMap((x) => [1, 2 * x, 0].map((part) => part / Math.hypot(1, 2 * x))), 2e-4);
  });

  Deno.test(`${name} keeps its speed through a stop in the middle of a cubic`, () => {
    // x = 6t − 9t² goes out to 1 at t = 1/3, then back to −3.
    const spline = prepareSpline([[ZERO, [6, 0, 0], [-9, 0, 0], ZERO]]);
    assertNear([spline.length], [5], 1e-6);
    const { positions, tangents } = run(kernel, spline, [0.5, 0.999, 1.001, 3]);
    assertNear(positions, [0.5, 0.999, 0.999, -1].flatMap((x) => [x, 0, 0]), 2e-4);
    assertNear(tangents, [1, 1, -1, -1].flatMap((x) => [x, 0, 0]), 1e-6);
  });

  Deno.test(`${name} has a direction where a cubic starts from rest`, () => {
    const spline = prepareSpline([[ZERO, ZERO, [-1, 0, 0], [0, 0, 1]]]);
    assertNear(run(kernel, spline, [0]).tangents, [-1, 0, 0], 2e-3);
  });

  Deno.test(`${name} stops at the ends, and takes NaN for the start`, () => {
    const { positions } = run(kernel, winding, [-1, -Infinity, NaN, 1e9, Infinity]);
    assertNear(positions, [ZERO, ZERO, ZERO, [2, -2, 9], [2, -2, 9]].flat(), 1e-5);
  });
}
