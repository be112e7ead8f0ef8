import assert from "node:assert/strict";
import { parseOrRefuse } from "../../src/errors.ts";
import { PathBatch } from "../../src/motion/paths/batch.ts";
import { compilePath } from "../../src/motion/paths/compile.ts";
import { CURVE_NAMES } from "../../src/motion/paths/curves.ts";
import { PathFollower } from "../../src/motion/paths/follow.ts";
import { pathSchema } from "../../src/motion/paths/schema.ts";
import { finish } from "../../src/steps.ts";
import { at, stateAt, turned } from "./path-support.ts";

const follow = (path) => new PathFollower(compilePath(parseOrRefuse(pathSchema, path, "invalid-path", "path field")));
const POINTS = [[0, 0, 0], [3, 1, 0], [3, 0, 4], [-2, 0.5, 6], [-2, 3, 6]];
const TANGENTS = POINTS.map((_, i) => [1, 0, i]);
const PATHS = [
  ...CURVE_NAMES.map((curve) => ({ curve, facing: "path", ...(curve === "hermite" && { tangents: TANGENTS }) })),
  { loop: "pingpong", waits: [0.5, 0, 1, 0, 0.2], ease: "inOutBack" },
  { closed: true, loop: "repeat", lookAhead: 0.05 },
  { facing: "roll" },
  { facing: "fixed" },
  { forward: "-x", curve: "linear", times: [0, 1, 2, 3, 4] },
  { points: POINTS.map(([x, y, z]) => [x + 9e6, y, z - 9e6]) },
  { points: [[0, 0, 0], [9e6, 0, 1e6]], duration: 30 },
  { points: [[1, 2, 3], [1, 2, 3]] },
].map((path) => ({ points: POINTS, ...path }));

for (const backend of ["wasm", "js"]) {
  Deno.test(`a batch of paths on ${backend} has every root within 0.01 mm of its float64 one, in any order of times`, () => {
    const batch = new PathBatch(backend), followers = PATHS.map(follow), references = PATHS.map(follow);
    followers.forEach((follower, i) => batch.add(follower, i / 4));
    for (let step = 0; step < 400; step++) {
      const time = step * 77 % 400 / 8;
      finish(batch.locate(time));
      followers.forEach((follower, i) => {
        const root = batch.rootOf(follower), exact = stateAt(references[i], time - i / 4);
        at(root.position, exact.position, 1e-5);
        for (const axis of [[0, 0, 1], [0, 1, 0]]) at(turned(axis, root.rotation), turned(axis, exact.rotation), 1e-4);
      });
    }
  });
}

Deno.test("a batch asks one by one only those whose root takes more than a point and a tangent", () => {
  const batch = new PathBatch("wasm"), asked = [];
  for (const facing of ["level", "path", "roll"]) {
    const follower = follow({ points: POINTS, facing });
    follower.at = () => asked.push(facing);
    batch.add(follower, 0);
  }
  finish(batch.locate(1));
  assert.deepEqual(asked, ["roll"]);
});
