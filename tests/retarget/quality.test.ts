import assert from "node:assert/strict";
import { measureAgainstSensor, scoreRecordings } from "../../scripts/quality-tables.ts";
import { needs, sharedPath } from "../support/needs.ts";

Deno.test("on real recordings the stable solver meets every goal, live and whole", needs("shared"), () => {
  assert.deepEqual(measureAgainstSensor(sharedPath("data")).misses, []);
});

for (const rig of ["mannequin", "unity-chan"]) {
  Deno.test(
    `copied orientations aim ${rig} as each real recording does, mirrored or not`,
    needs("shared"),
    () => {
      for (const mirror of [false, true]) {
        const scores = scoreRecordings(sharedPath("data"), { solver: "orientation", raw: true, mirror }, rig);
        assert.equal(scores.length, 3);
        for (const figures of scores) {
          const { armDeg95, legDeg95, hingeDeg, trunkDeg, travelX, travelZ } = figures;
          const travels = [travelX, travelZ].every((share) => share >= 0.9 && share <= 1.1);
          assert.ok(
            armDeg95 <= 0.5 && legDeg95 <= 0.5 && hingeDeg <= 5 && trunkDeg <= 10 && travels,
            JSON.stringify(figures),
          );
        }
      }
    },
  );
}
