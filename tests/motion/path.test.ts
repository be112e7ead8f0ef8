import assert from "node:assert/strict";
import * as fc from "fast-check";
import { CatmullRomCurve3, Quaternion, Vector3 } from "three";
import { sampleCurve } from "../../src/motion/paths/path.ts";

const vector = (point) => new Vector3(...point);
const turned = (axis, rotation) => vector(axis).applyQuaternion(new Quaternion(...rotation));
const forward = (rotation) => turned([0, 0, 1], rotation);
const steps = (positions) => positions.slice(1).map((point, i) => vector(point).distanceTo(vector(positions[i])));
const near = (actual, expected, within) => assert(Math.abs(actual - expected) <= within, `${actual} ≠ ${expected}`);
const at = (actual, expected, within) => near(vector(actual).distanceTo(vector(expected)), 0, within);

function assertSteady({ length, positions }) {
  for (const step of steps(positions)) near(step * (positions.length - 1) / length, 1, 0.005);
}

const HILLY = [[0, 0, 0], [1.35, 0.4, 0], [1.35, 0, 2], [0.75, 1, 2.5], [-6, 0, 3], [-6.2, 0, 2.9]];

for (const backend of ["wasm", "js"]) {
  const sample = (points, samples, more) => sampleCurve({ points, samples, backend, ...more });
  const test = (name, body) => Deno.test(`samplePath() on ${backend}: ${name}`, body);

  test("says which backend ran", () => {
    assert.equal(sample(HILLY, 2).backend, backend === "wasm" ? "wasm-simd" : "js");
  });

  test("matches three.js within 0.2 mm and 0.1°, open and closed", () => {
    for (const closed of [false, true]) {
      const curve = new CatmullRomCurve3(HILLY.map(vector), closed, "centripetal");
      curve.arcLengthDivisions = 20000;
      const { length, positions, rotations } = sample(HILLY, 101, { closed });
      near(length, curve.getLength(), 1e-5);
      positions.forEach((position, i) => at(position, curve.getPointAt(i / 100), 2e-4));
      // At the ends three.js takes a one-sided difference, which is less exact.
      for (let i = 1; i < 100; i++) near(forward(rotations[i]).angleTo(curve.getTangentAt(i / 100)), 0, Math.PI / 1800);
    }
  });

  test("two points give a straight line, walked evenly and faced to the end", () => {
    const { length, positions, rotations } = sample([[0, 0, 0], [10, 0, 0]], 5);
    near(length, 10, 1e-9);
    positions.forEach((position, i) => at(position, [2.5 * i, 0, 0], 1e-6));
    for (const rotation of rotations) at(forward(rotation), [1, 0, 0], 1e-6);
  });

  test("a short leg between long ones makes no kink", () => {
    const path = sample([0, 10, 10.1, 20].map((x) => [x, 0, 0]), 2001);
    near(path.length, 20, 1e-9);
    path.positions.forEach(([x], i) => near(x, i / 100, 1e-3));
    assertSteady(path);
  });

  // A chord measures speed only where the curve is nearly straight over one step, so the corners here are wider.
  test("speed is constant within 0.5% however the points are spaced", () => {
    const line = [0, 0.001, 0.003, 100, 100.01, 101, 101.002, 160];
    assertSteady(sample(line.map((x) => [x, x / 2, -x]), 10000));
    const wave = [0, 0.05, 0.15, 10, 10.1, 11, 11.05, 16];
    assertSteady(sample(wave.map((x) => [x, Math.sin(x / 3), 2 * Math.cos(x / 4)]), 10000));
  });

  test("each step covers the same length of three.js's curve, on random points", async () => {
    const coordinate = fc.integer({ min: -500, max: 500 }).map((n) => n / 100);
    const points = fc.uniqueArray(fc.tuple(coordinate, coordinate, coordinate), {
      minLength: 3,
      maxLength: 6,
      selector: String,
    });
    const steady = (points) => {
      const curve = new CatmullRomCurve3(points.map(vector), true, "centripetal");
      curve.arcLengthDivisions = 10000;
      const { length, positions } = sample(points, 51, { closed: true });
      positions.forEach((position, i) => at(position, curve.getPointAt(i / 50), 0.0025 * length / 50));
    };
    await fc.assert(fc.property(points, steady), { seed: 2, numRuns: 30 });
  });

  test("repeated points change nothing, nor does closing a path by hand", () => {
    assert.deepEqual(sample(HILLY.flatMap((point) => [point, point]), 20), sample(HILLY, 20));
    assert.deepEqual(sample([...HILLY, HILLY[0]], 20, { closed: true }), sample(HILLY, 20, { closed: true }));
  });

  test("a path that goes nowhere has no length and faces +Z", () => {
    for (const closed of [false, true]) {
      const { length, positions, rotations } = sample([[1, 2, 3], [1, 2, 3]], 3, { closed });
      assert.deepEqual([length, positions, rotations], [0, Array(3).fill([1, 2, 3]), Array(3).fill([0, 0, 0, 1])]);
    }
  });

  test("there and back is twice as long, at full speed through the turn", () => {
    const [a, b] = [[0, 0, 0], [4, 0, 0]];
    for (const path of [sample([a, b, a], 801), sample([a, b], 801, { closed: true })]) {
      near(path.length, 8, 1e-6);
      assertSteady(path);
      path.rotations.forEach((rotation, i) => {
        const { x } = forward(rotation);
        near(i === 400 ? Math.abs(x) : x, i <= 400 ? 1 : -1, 1e-6);
      });
    }
  });

  test("a path near 5,000 m is the same path within 0.01 mm", () => {
    const far = ([x, y, z]) => [x + 5000, y + 2, z + 5000];
    const here = sample(HILLY, 200), there = sample(HILLY.map(far), 200);
    near(there.length, here.length, 1e-9);
    there.positions.forEach((position, i) => at(position, far(here.positions[i]), 1e-5));
  });

  test("rotations never roll or change sign, and are defined straight up and down", () => {
    const { rotations } = sample([[0, 0, 0], [2, 1, 0], [2, 2, 2], [0, 1, 2]], 400, { closed: true });
    rotations.forEach((rotation, i) => {
      near(turned([1, 0, 0], rotation).y, 0, 1e-9);
      assert(turned([0, 1, 0], rotation).y > 0);
      if (i > 0) assert(new Quaternion(...rotation).dot(new Quaternion(...rotations[i - 1])) > 0.99);
    });
    for (const y of [1, -1]) {
      for (const rotation of sample([[0, 0, 0], [0, y, 0]], 3).rotations) {
        at(forward(rotation), [0, y, 0], 1e-9);
        at(turned([1, 0, 0], rotation), [1, 0, 0], 1e-9);
      }
    }
  });

  test("any allowed points give finite positions, unit rotations and at least the polygon's length", async () => {
    const coordinate = fc.oneof(fc.constantFrom(0, 1, 1e-9, 5000), fc.double({ min: -1e7, max: 1e7, noNaN: true }));
    const points = fc.array(fc.tuple(coordinate, coordinate, coordinate), { minLength: 2, maxLength: 6 });
    const sound = (points, closed) => {
      const { length, positions, rotations } = sample(points, 33, { closed });
      const polygon = steps(closed ? [...points, points[0]] : points).reduce((sum, step) => sum + step);
      assert(length >= polygon * (1 - 1e-6) - 1e-8 && length <= 1.5 * polygon, `${length} for ${polygon}`);
      for (const step of steps(positions)) assert(step <= 1.005 * length / 32 + 1e-8);
      for (const rotation of rotations) near(Math.hypot(...rotation), 1, 1e-9);
    };
    await fc.assert(fc.property(points, fc.boolean(), sound), { seed: 3, numRuns: 200 });
  });
}

Deno.test("samplePath() in Unity's space is the mirror image of the same path in glTF's", () => {
  const gltf = sampleCurve({ points: HILLY, samples: 20 });
  const unity = sampleCurve({ points: HILLY.map(([x, y, z]) => [-x, y, z]), samples: 20, space: "unity" });
  gltf.positions.forEach(([x, y, z], i) => at(unity.positions[i], [-x, y, z], 1e-6));
  gltf.rotations.forEach(([x, y, z, w], i) => {
    near(new Quaternion(x, -y, -z, w).angleTo(new Quaternion(...unity.rotations[i])), 0, 1e-6);
  });
});

Deno.test("samplePath() refuses a bad request, naming the field", () => {
  const refusals = [
    [{ points: [[0, 0, 0]] }, /"points".*2/],
    [{ points: [[0, 0, 0], [1, 2]] }, /"points\.1.*\[x, y, z\]/],
    [{ points: [[0, 0, 0], [1, "far", 2]] }, /"points\.1\.1" is "far"/],
    [{ points: [[0, 0, 0], [NaN, 0, 0]] }, /"points\.1\.0" is NaN/],
    [{ points: [[0, 0, 0], [1e300, 0, 0]] }, /"points\.1\.0"/],
    [{ samples: 1 }, /"samples" is 1/],
    [{ samples: 2.5 }, /"samples" is 2.5/],
    [{ samples: 1e9 }, /"samples".*100000/],
    [{ curve: "bezier" }, /"curve" is "bezier".*centripetal/],
    [{ loop: true }, /Unknown path field "loop"/],
  ];
  for (const [fault, message] of refusals) {
    assert.throws(() => sampleCurve({ points: HILLY, samples: 5, ...fault }), { code: "invalid-path", message });
  }
});
