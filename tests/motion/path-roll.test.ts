import assert from "node:assert/strict";
import { CatmullRomCurve3, Quaternion, Vector3 } from "three";
import { compilePath } from "../../src/motion/paths/compile.ts";
import { PathFollower } from "../../src/motion/paths/follow.ts";
import { pathSchema } from "../../src/motion/paths/schema.ts";
import { samplePath } from "../../src/mod.ts";
import { at, stateAt, turned } from "./path-support.ts";

const LOOP = [[0, 0, -4], [0, 0, 0], [0, 2, 2], [0, 4, 0], [0, 2, -2], [0, 0.01, 0.2], [0, 0, 4]];
const KNOT = [[0, 0, 0], [3, 1, 2], [1, 4, 3], [-2, 2, 1], [-1, -1, -3], [2, 3, -2]];

const degreesApart = (a, b) => new Quaternion(...a).angleTo(new Quaternion(...b)) * 180 / Math.PI;
const widestStep = (rotations) => Math.max(...rotations.slice(1).map((q, i) => degreesApart(q, rotations[i])));

/** The most by which it turns further than its direction does. */
function widestRoll(rotations) {
  const ahead = rotations.map((rotation) => new Vector3(...turned([0, 0, 1], rotation)));
  const rolls = rotations.slice(1).map((q, i) =>
    degreesApart(q, rotations[i]) - ahead[i + 1].angleTo(ahead[i]) * 180 / Math.PI
  );
  return Math.max(...rolls);
}

function followed(path, seconds) {
  const follower = new PathFollower(compilePath(pathSchema.parse({ duration: 10, facing: "roll", ...path })));
  return Array.from({ length: 100 * seconds + 1 }, (_, i) => [...stateAt(follower, i / 100).rotation]);
}

Deno.test("a rolling facing goes through a vertical loop upside down, where the usual one flips", () => {
  assert.ok(widestRoll(samplePath({ points: LOOP, samples: 400 }).rotations) > 170);
  for (
    const rotations of [
      samplePath({ points: LOOP, samples: 400, facing: "roll" }).rotations,
      followed({ points: LOOP }, 10),
    ]
  ) {
    assert.ok(widestRoll(rotations) < 0.1);
    for (const rotation of rotations) at(turned([1, 0, 0], rotation), [1, 0, 0], 1e-4);
    assert.ok(Math.min(...rotations.map((rotation) => turned([0, 1, 0], rotation)[1])) < -0.99);
  }
});

for (const closed of [false, true]) {
  Deno.test(`a rolling facing on ${closed ? "a closed" : "an open"} path is three.js's, however many samples`, () => {
    const curve = new CatmullRomCurve3(KNOT.map((point) => new Vector3(...point)), closed);
    curve.arcLengthDivisions = 5000;
    const { normals, binormals } = curve.computeFrenetFrames(2000, closed);
    for (const samples of [5, 101]) {
      const { rotations } = samplePath({ points: KNOT, closed, samples, facing: "roll" });
      // Two such frames differ only by the roll that they start with.
      const rolls = rotations.map((rotation, i) => {
        const side = new Vector3(...turned([1, 0, 0], rotation)), step = 2000 * i / (samples - 1);
        return [side.dot(normals[step]), side.dot(binormals[step]), 0];
      });
      for (const roll of rolls) at(roll, rolls[0], 0.02);
    }
  });
}

Deno.test("a rolling traveller neither jumps at a closed path's seam nor when turning back", () => {
  assert.ok(widestRoll(followed({ points: KNOT, closed: true, loop: "repeat" }, 25)) < 0.5);
  const there = { points: KNOT, loop: "pingpong", lookAhead: 0.1 }, rotations = followed(there, 25);
  assert.ok(
    widestStep(rotations) <
      1.5 * widestStep(followed({ ...there, points: [[0, 0, 0], [0, 0, 9]], facing: "level" }, 25)),
  );
});
