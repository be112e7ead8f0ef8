import assert from "node:assert/strict";
import { measureAgainstSensor, measureAngles, measureHeldOut, scoreRecordings } from "../../scripts/quality-tables.ts";
import { needs, sharedPath } from "../support/needs.ts";

Deno.test("on real recordings the stable solver meets every goal, live and whole", needs("shared"), () => {
  assert.deepEqual(measureAgainstSensor(sharedPath("data")).misses, []);
});

Deno.test("so it does on performers whom it was not tuned on", needs("shared"), () => {
  assert.deepEqual(measureHeldOut(sharedPath("data")).misses, []);
});

Deno.test("joint angles are a median of under 10° from the markers', but for the ankle", needs("shared"), async () => {
  const rows = (await measureAngles(sharedPath("data"))).table.split("\n").slice(2).map((row) => row.split(" | "));
  assert.equal(rows.length, 9);
  assert.deepEqual(rows.filter(([, , median]) => !(median < 10)).map(([angle]) => angle), ["| `ankle_flexion`"]);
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
