import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Euler, Quaternion } from "three";
import { parseOrRefuse } from "../../src/errors.ts";
import { compileRoute, Route } from "../../src/motion/routes/route.ts";
import { assertOdometer, at, forward, near, routeSchema, stateAt, ticked } from "./path-support.ts";

const { PI } = Math;
const route = (rows, more) =>
  new Route(compileRoute(parseOrRefuse(routeSchema, { rows, ...more }, "invalid-route", "route field")));
const heading = (yaw) => [Math.sin(yaw), 0, Math.cos(yaw)];
const told = (events) => events.map(({ type, time }) => `${type} ${time}`).join(", ");
const SAMPLE = [
  [0, 5000, 2, 5000, PI / 2, 0, 0],
  [5, 5005, 3, 5000, 0, 0, 0],
  [10, 5005, 4, 5005, PI / 4, 0, 0],
  [15, 5010, 5, 5010, -3 * PI / 4, 0, 0],
  [20, 5000, 2, 5000, PI / 2, 0, 0],
];

Deno.test("the sample route is exact at and between its rows", () => {
  const between = [
    [0.0001, 5000.0001, 2.00002, 5000, PI / 2 * (1 - 0.00002)],
    [2.5, 5002.5, 2.5, 5000, PI / 4],
    [7.5, 5005, 3.5, 5002.5, PI / 8],
    [12.5, 5007.5, 4.5, 5007.5, 3 * PI / 4],
    [17.5, 5005, 3.5, 5005, 7 * PI / 8],
  ];
  for (const [time, x, y, z, yaw] of [...SAMPLE, ...between]) {
    const state = stateAt(route(SAMPLE), time);
    assert(state.present);
    at(state.position, [x, y, z]);
    at(forward(state), heading(yaw));
  }
  near(stateAt(route(SAMPLE), 17).speed, 2 * Math.SQRT2, 1e-12);
});

Deno.test("angles go the short way, and a half turn goes the positive way however it was rounded", () => {
  const halfway = (from, to, more) => forward(stateAt(route([[0, 0, 0, 0, from], [2, 0, 0, 0, to]], more), 1));
  at(halfway(170, -170, { angles: "degrees" }), [0, 0, -1]);
  for (const to of [PI, -PI, 3.1416, -3.1416, 3.141, -3.141]) at(halfway(0, to), [1, 0, 0], 1e-3);
});

Deno.test("yaw, pitch and roll are three.js's YXZ order, with pitch looking up", () => {
  const { rotation } = stateAt(route([[0, 0, 0, 0, 0, 0, 0], [2, 0, 0, 0, 1.4, 0.6, -2]]), 1);
  near(new Quaternion(...rotation).dot(new Quaternion().setFromEuler(new Euler(-0.3, 0.7, -1, "YXZ"))), 1, 1e-12);
  assert(forward({ rotation })[1] > 0);
});

Deno.test("a route appears, and then is removed, holds or loops, alike at any tick", () => {
  const rows = [[2, 0, 0, 0], [4, 3, 0, 0], [6, 0, 0, 0]];
  const cases = [
    [{}, "appear 2, remove 6", [false, true, true, false]],
    [{ before: "hold", after: "hold" }, "complete 6", [true, true, true, true]],
    [{ after: "loop" }, "appear 2, loop 6, loop 10, loop 14", [false, true, true, true]],
  ];
  for (const [options, story, present] of cases) {
    for (const step of [1 / 144, 1 / 30, 2, 100]) assert.equal(told(ticked(route(rows, options), 15, step)), story);
    assert.deepEqual([1.99, 2, 6, 6.01].map((time) => stateAt(route(rows, options), time).present), present);
    assertOdometer(route(rows, options), 16, 1e-9);
  }
  at(stateAt(route(rows, { after: "loop" }), 4003).position, [1.5, 0, 0]);
  const single = route([[3, 1, 2, 3]], { after: "hold" });
  at(stateAt(single, 9).position, [1, 2, 3]);
  assert.equal(told(ticked(single, 9, 1)), "appear 3, complete 3");
});

Deno.test("without angles a route faces its travel, turns at corners and keeps its heading in a pause", () => {
  const path = route([[0, 0, 0, 0], [1, 0, 0, 0], [3, 2, 0, 0], [5, 2, 0, -2], [9, 2, 0, -2]]);
  for (const [time, yaw] of [[0, PI / 2], [2.7, PI / 2], [3, 3 * PI / 4], [3.3, PI], [9, PI]]) {
    at(forward(stateAt(path, time)), heading(yaw));
  }
  at(forward(stateAt(route(SAMPLE, { facing: "travel" }), 2.5)), [1, 0, 0]);
});

Deno.test("unevenly spaced rows give what a plain search gives", async () => {
  const number = (min, max) => fc.double({ min, max, noNaN: true });
  const legs = fc.array(fc.tuple(fc.constantFrom(0.001, 0.1, 1, 50), number(4990, 5010)), {
    minLength: 2,
    maxLength: 40,
  });
  const same = (legs, share) => {
    let clock = -3;
    const rows = legs.map(([seconds, x]) => [clock += seconds, x, 0, -x]),
      time = rows[0][0] + share * (clock - rows[0][0]);
    const i = rows.findLastIndex((row) => row[0] <= time), [a, b] = rows.slice(Math.min(i, rows.length - 2));
    const x = a[1] + (b[1] - a[1]) * (time - a[0]) / (b[0] - a[0]);
    at(stateAt(route(rows), time).position, [x, 0, -x], 1e-7);
  };
  await fc.assert(fc.property(legs, number(0, 1), same), { seed: 7, numRuns: 300 });
});

Deno.test("broken rows in a scene are refused by their place", () => {
  const refusals = [
    [[[0, 0, 0]], /"rows\.0" is \[0,0,0\]: expected \[time, x, y, z\]/],
    [[SAMPLE[0], [1, 0, 0, 0]], /"rows\.1".*expected 7 numbers/],
    [[SAMPLE[1], SAMPLE[0]], /"rows\.1\.0" is 0: expected a time after 5/],
    [[[0, 1e12, 0, 0]], /"rows\.0\.1"/],
    [[[0, "a", 0, 0]], /"rows\.0\.1" is "a"/],
    [[], /"rows"/],
  ];
  for (const [rows, message] of refusals) assert.throws(() => route(rows), { message });
});

Deno.test("a route that keeps turning stays on its yaw, with no change of sign", () => {
  const spin = route(Array.from({ length: 101 }, (_, i) => [i, 0, 0, 0, i % (2 * PI)]));
  for (let time = 0; time <= 100; time += 0.037) {
    const { rotation } = stateAt(spin, time);
    [0, Math.sin(time / 2), 0, Math.cos(time / 2)].forEach((part, i) => near(rotation[i], part, 1e-10));
  }
});

Deno.test("laps that end within rounding of a tick are each told once", () => {
  const looping = route([[0.1, 0, 0, 0], [0.4, 1, 0, 0]], { after: "loop" }),
    all = looping.eventsBetween(-Infinity, 300);
  assert.equal(all.length, 1000);
  for (const step of [0.1, 1 / 30]) assert.deepEqual(ticked(looping, 300, step), all);
});
