import assert from "node:assert/strict";
import * as fc from "fast-check";
import { CatmullRomCurve3, CubicBezierCurve3, Vector3 } from "three";
import { CURVE_NAMES, hasOwnTiming } from "../../src/motion/paths/curves.ts";
import { compilePath } from "../../src/motion/paths/compile.ts";
import { PathFollower } from "../../src/motion/paths/follow.ts";
import { pathSchema } from "../../src/motion/paths/schema.ts";
import { sampleCurve } from "../../src/motion/paths/path.ts";
import { apart, at, forward, near, stateAt } from "./path-support.ts";

const FOUR = [[0, 0, 0], [1.35, 0, 0], [1.35, 0, 2], [0.75, 0, 2.5]];
const follow = (path) => new PathFollower(compilePath(pathSchema.parse(path)));
const shape = (curve, points) => ({
  curve,
  points,
  ...(curve === "hermite" && { tangents: points.map(() => [1, 0, 1]) }),
});
const steps = (positions) => positions.slice(1).map((point, i) => apart(point, positions[i]));

// x and z at a quarter, a half and three quarters of the time, worked out apart from this code.
const NON_UNIFORM = {
  rounded: [[1.09549, -0.15145], [1.62842, 0.64459], [1.45117, 1.75832]],
  smooth: [[1.10522, -0.11033], [1.64587, 0.59753], [1.48654, 1.76558]],
  timed: [[1.12638, -0.21334], [1.47593, 1.00801], [1.24044, 2.24675]],
};

for (const [curve, expected] of Object.entries(NON_UNIFORM)) {
  Deno.test(`the ${curve} curve meets its reference values within 0.01 mm, sampled and followed`, () => {
    expected.forEach(([x, z], i) => {
      for (const backend of ["wasm", "js"]) {
        at(sampleCurve({ points: FOUR, curve, samples: 5, backend }).positions[i + 1], [x, 0, z], 1e-5);
      }
      at(stateAt(follow({ points: FOUR, curve, duration: 4 }), i + 1).position, [x, 0, z], 1e-5);
    });
  });
}

Deno.test("the rounded curve's own speed varies from 0.88 to 1.14 of its mean", () => {
  const { length, positions } = sampleCurve({ points: FOUR, curve: "rounded", samples: 121 });
  near(Math.min(...steps(positions)) * 120 / length, 0.88, 0.01);
  near(Math.max(...steps(positions)) * 120 / length, 1.14, 0.01);
});

// Where DOTween's rules put an object that starts at the origin: x, z and the yaw in degrees with a look-ahead of 0.01.
const DOTWEEN = [
  [false, [[0, 0, 106.31], [1.04923, -0.14003, 81.68], [1.47578, 0.70323, 0.24], [1.39484, 1.76582, -9.35], [
    0.75,
    2.5,
    -50.19,
  ]]],
  [true, [[0, 0, 161.07], [1.4375, 0.24734, 9.45], [1.3398, 2.04025, -15.84], [0.41342, 1.74306, -159.97]]],
];

Deno.test("DOTween's points lie on the dotween curve within 0.2 mm, and face the same way within 0.05°", () => {
  for (const [closed, expected] of DOTWEEN) {
    const { positions } = sampleCurve({ points: FOUR, curve: "dotween", closed, samples: 30_001 });
    const path = follow({
      points: FOUR.slice(1),
      leadIn: true,
      curve: "dotween",
      closed,
      lookAhead: 0.01,
      duration: 1,
    });
    for (const [x, z, yaw] of expected) {
      const gaps = positions.map((position) => apart(position, [x, 0, z]));
      const state = stateAt(path, gaps.indexOf(Math.min(...gaps)) / 30_000), [dx, , dz] = forward(state);
      near(Math.min(...gaps), 0, 2e-4);
      at(state.position, [x, 0, z], 2e-4);
      near(Math.atan2(dx, dz) * 180 / Math.PI, yaw, 0.05);
    }
  }
});

Deno.test("a closed dotween curve is three.js's uniform Catmull-Rom, and a hermite leg is its Bézier", () => {
  const vectors = (points) => points.map((point) => new Vector3(...point));
  const cases = [
    [{ points: FOUR, curve: "dotween", closed: true }, new CatmullRomCurve3(vectors(FOUR), true, "catmullrom", 0.5)],
    [
      { points: [[0, 0, 0], [4, 1, 0]], curve: "hermite", tangents: [[0, 0, 6], [3, 0, -3]] },
      new CubicBezierCurve3(...vectors([[0, 0, 0], [0, 0, 2], [3, 1, 1], [4, 1, 0]])),
    ],
  ];
  for (const [request, peer] of cases) {
    peer.arcLengthDivisions = 20000;
    const { length, positions } = sampleCurve({ ...request, samples: 41 });
    near(length, peer.getLength(), 1e-5);
    positions.forEach((position, i) => at(position, peer.getPointAt(i / 40).toArray(), 2e-4));
  }
});

Deno.test("a linear path is its polygon", () => {
  const { length, positions } = sampleCurve({
    points: [[0, 0, 0], [3, 0, 0], [3, 0, 4]],
    curve: "linear",
    closed: true,
    samples: 13,
  });
  near(length, 12, 1e-9);
  for (const [i, point] of [[2, [2, 0, 0]], [5, [3, 0, 2]], [7, [3, 0, 4]], [8, [2.4, 0, 3.2]]]) {
    at(positions[i], point, 1e-6);
  }
});

for (const curve of CURVE_NAMES) {
  Deno.test(`the ${curve} curve holds its speed within 0.5% between unevenly spaced points`, () => {
    const points = [0, 0.05, 0.15, 10, 10.1, 11, 11.05, 16].map((x) => [x, Math.sin(x / 3), 2 * Math.cos(x / 4)]);
    const path = follow({ ...shape(curve, points), speed: 2, constantSpeed: true });
    for (let i = 0; i < 1000; i++) {
      const time = path.duration * (i + 0.5) / 1000;
      near(apart(stateAt(path, time).position, stateAt(path, time + 1e-7).position) / 2e-7, 1, 0.005);
    }
  });

  Deno.test(`the ${curve} curve is the same in the kernel and in a follower`, () => {
    for (const closed of [false, true]) {
      const path = follow({ ...shape(curve, FOUR), closed, duration: 50, facing: "path" });
      const { length, positions, rotations } = sampleCurve({ ...shape(curve, FOUR), closed, samples: 51 });
      near(path.length, length, 1e-12);
      positions.forEach((position, i) => at(stateAt(path, i).position, position, 2e-6));
      rotations.forEach((rotation, i) => at(forward(stateAt(path, i)), forward({ rotation }), 2e-3));
    }
  });

  Deno.test(`the ${curve} curve is finite and as long as its samples, whatever the points`, async () => {
    const coordinate = fc.oneof(fc.constantFrom(0, 1, 1e-9), fc.double({ min: -50, max: 50, noNaN: true }));
    const points = fc.array(fc.tuple(coordinate, fc.constantFrom(0, 1), coordinate), { minLength: 2, maxLength: 5 });
    const sound = (points, closed) => {
      const request = { ...shape(curve, points), closed, constantSpeed: true, samples: 1001 };
      const { length, positions, rotations } = sampleCurve(request), sum = (a, b) => a + b;
      near(steps(positions).reduce(sum), length, 0.01 * length + 1e-8);
      assert(length >= steps(points).reduce(sum) * (1 - 1e-6) - 1e-8);
      for (const rotation of rotations) near(Math.hypot(...rotation), 1, 1e-9);
    };
    await fc.assert(fc.property(points, fc.boolean(), sound), { seed: 5, numRuns: 40 });
  });

  if (curve === "hermite") continue;
  Deno.test(`the ${curve} curve is straight between two points, and stops dead at a reversal`, () => {
    const { length, positions } = sampleCurve({ curve, points: [[0, 0, 0], [10, 0, 0]], samples: 5 });
    near(length, 10, 1e-6);
    positions.forEach((position, i) => at(position, [2.5 * i, 0, 0], 1e-3));
    near(sampleCurve({ curve, points: [[0, 0, 0], [4, 0, 0], [0, 0, 0]], samples: 2 }).length, 8, 1e-5);
  });

  if (curve === "timed") continue;
  Deno.test(`the ${curve} curve ignores repeated points`, () => {
    const twice = sampleCurve({ curve, points: FOUR.flatMap((point) => [point, point]), closed: true, samples: 20 });
    sampleCurve({ curve, points: FOUR, closed: true, samples: 20 }).positions.forEach((p, i) =>
      at(twice.positions[i], p, 1e-6)
    );
  });
}

Deno.test("closed non-uniform curves have no seam", () => {
  for (const curve of CURVE_NAMES.filter(hasOwnTiming)) {
    const from = (first) =>
      sampleCurve({ curve, points: [...FOUR.slice(first), ...FOUR.slice(0, first)], closed: true, samples: 2 });
    near(from(0).length, from(2).length, 1e-9);
    at(forward({ rotation: from(0).rotations[0] }), forward({ rotation: from(0).rotations[1] }), 1e-5);
  }
});

Deno.test("a timed curve passes its points at their times, pauses at a repeat, and does not wander when slow", () => {
  const points = [[0, 0, 0], [2, 0, 0], [2, 0, 0], [2, 0, 0], [2, 0, 3]];
  const { length, positions, rotations } = sampleCurve({ curve: "timed", points, times: [0, 2, 3, 4, 8], samples: 17 });
  near(length, 5, 1e-5);
  for (let i = 4; i <= 8; i++) at(positions[i], [2, 0, 0], 1e-6);
  at(forward({ rotation: rotations[16] }), [0, 0, 1], 1e-6);
  near(
    sampleCurve({ curve: "timed", points: [0, 1, 2, 3].map((x) => [x, 0, 0]), times: [0, 100, 200, 300], samples: 2 })
      .length,
    3,
    1e-6,
  );
});

Deno.test("samplePath() refuses tangents and times that do not fit the curve", () => {
  const refusals = [
    [{ curve: "hermite" }, /"tangents" is missing/],
    [{ curve: "hermite", tangents: [[1, 0, 0]] }, /"tangents".*expected 4 entries/],
    [{ tangents: FOUR }, /"curve" is "centripetal": only "hermite"/],
    [{ times: [0, 1, 2, 3] }, /only "timed"/],
    [{ curve: "timed", times: [0, 1, 1, 3] }, /"times\.2" is 1: expected a time after 1/],
    [{ curve: "timed", closed: true, times: [0, 1, 2, 3] }, /expected 5 entries/],
  ];
  for (const [fault, message] of refusals) {
    assert.throws(() => sampleCurve({ points: FOUR, samples: 5, ...fault }), { code: "invalid-path", message });
  }
});

Deno.test("samplePath() refuses thousands of reversals, unless the curve is linear", () => {
  const points = Array.from({ length: 2000 }, (_, i) => [i % 2, 0, 0]);
  assert.throws(() => sampleCurve({ points, samples: 2 }), { code: "invalid-path", message: /By point \d+.*"linear"/ });
  near(sampleCurve({ points, curve: "linear", samples: 2 }).length, 1999, 1e-6);
});
