import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseOrRefuse } from "../../src/errors.ts";
import { EASE_NAMES, EASES } from "../../src/motion/ease.ts";
import { MAX_EVENTS } from "../../src/motion/mover-events.ts";
import { RootState } from "../../src/motion/mover.ts";
import { CURVE_NAMES } from "../../src/motion/paths/curves.ts";
import { compilePath } from "../../src/motion/paths/compile.ts";
import { PathFollower } from "../../src/motion/paths/follow.ts";
import { pathSchema } from "../../src/motion/paths/schema.ts";
import { apart, assertOdometer, at, forward, near, stateAt, ticked, turned } from "./path-support.ts";

const follow = (path, stand) =>
  new PathFollower(compilePath(parseOrRefuse(pathSchema, path, "invalid-path", "path field"), stand));
const [A, B, C] = [[0, 0, 0], [3, 0, 0], [3, 0, 4]];
const CORNER = { points: [A, B, C], names: ["A", "B", "C"], curve: "linear" };
const FACING_X = [0, Math.SQRT1_2, 0, Math.SQRT1_2];
const told = (events) => events.map(({ type, name, time }) => `${name ?? type} ${+time.toFixed(6)}`).join(", ");
const story = (path, end = 100) => told(follow(path).eventsBetween(-Infinity, end));

Deno.test("the facing does not snap back at the end of a path", () => {
  for (const lookAhead of [0, 0.1]) {
    const stand = { position: A, rotation: [0, 1, 0, 0] };
    const path = follow({ points: [[1, 0, 0]], leadIn: true, duration: 1, lookAhead }, stand);
    for (const time of [0.99, 1, 1.01, 1e9, Infinity]) at(forward(stateAt(path, time)), [1, 0, 0]);
    at(stateAt(path, 2).position, [1, 0, 0]);
  }
});

Deno.test("a path gains no point unless a lead-in is asked for, and seeking equals playing", () => {
  const points = [[5, 0, 5], [6, 0, 9], [2, 1, 3]], path = follow({ points, loop: "pingpong", ease: "inOutSine" });
  const reused = new RootState();
  for (const time of [3, 0, 40, 1, -5, 3]) {
    assert.deepEqual(path.at(time, reused), stateAt(follow({ points, loop: "pingpong", ease: "inOutSine" }), time));
  }
  at(stateAt(path, 0).position, [5, 0, 5]);
  at(stateAt(follow({ points, leadIn: true }), 0).position, A);
  assert.deepEqual(follow({ points, leadIn: true }).eventsBetween(-1, 99).map(({ index }) => index), [
    0,
    1,
    2,
    undefined,
  ]);
});

Deno.test("ping-pong reaches each waypoint once, in order, with small ticks and with one huge tick", () => {
  const path = follow({ ...CORNER, speed: 1, loop: "pingpong", passes: 2 });
  for (const step of [1 / 144, 1 / 30, 1, 1000]) {
    assert.equal(told(ticked(path, 20, step)), "A 0, B 3, C 7, B 11, A 14, complete 14");
  }
  at(forward(stateAt(path, 9)), [0, 0, -1]);
  at(forward(stateAt(path, 99)), [-1, 0, 0]);
  near(stateAt(path, 99).distance, 14, 1e-9);
});

Deno.test("ping-pong turns about without a snap", () => {
  for (
    const more of [{}, { lookAhead: 0.2, facing: "path" }, { waits: [0.1, 0, 1] }, { closed: true, lookAhead: 0.1 }]
  ) {
    const path = follow({ points: [A, [3, 1, 0], C], loop: "pingpong", passes: 5, ...more });
    for (let time = 0; time < path.duration + 1; time += 0.01) {
      near(apart(forward(stateAt(path, time)), forward(stateAt(path, time + 0.01))), 0, 0.15);
    }
  }
});

Deno.test("loops wait once at each end, and reach a shared point once", () => {
  assert.equal(
    story({ ...CORNER, speed: 1, loop: "pingpong", passes: 3, waits: [1, 2, 3] }),
    "A 0, B 4, C 10, B 17, A 22, B 26, C 32, complete 35",
  );
  assert.equal(
    story({ ...CORNER, speed: 1, loop: "repeat", closed: true }, 24),
    "A 0, B 3, C 7, A 12, B 15, C 19, A 24",
  );
  assert.equal(
    story({ ...CORNER, speed: 1, loop: "repeat", passes: 2 }),
    "A 0, B 3, C 7, A 7, B 10, C 14, complete 14",
  );
});

Deno.test("times and waits put the character at B from 2 to 3 s and at C at 7 s, on every curve", () => {
  for (const curve of CURVE_NAMES) {
    const tangents = curve === "hermite" ? [B, B, B] : undefined;
    const path = follow({ ...CORNER, curve, tangents, times: [0, 2, 7], waits: [0, 1, 0], ease: "inOutQuad" });
    for (const time of [2, 2.5, 3]) at(stateAt(path, time).position, B);
    assert.equal(stateAt(path, 2.5).speed, 0);
    at(stateAt(path, 7).position, C);
    assert.equal(told(path.eventsBetween(0, 7)), "B 2, C 7, complete 7");
  }
  at(forward(stateAt(follow({ ...CORNER, speed: 1, waits: [0, 1, 0] }), 3.5)), [1, 0, 0]);
  assert.equal(story({ ...CORNER, duration: 9, waits: [0, 2, 0] }), "A 0, B 3, C 9, complete 9");
});

Deno.test("the local frame, locks, forward axes and kinds of facing", () => {
  const stand = { position: [10, 1, 20], rotation: FACING_X }, slope = { points: [A, [0, 3, 4]], duration: 1 };
  const end = (more) => stateAt(follow({ ...slope, ...more }, stand), 1);
  at(end({ frame: "local" }).position, [14, 4, 20]);
  at(end({ frame: "local", lock: ["z"] }).position, [10, 4, 20]);
  at(end({ lock: ["y", "x"] }).position, [10, 1, 4]);
  at(forward(end({})), [0, 0, 1]);
  at(forward(end({ facing: "path" })), [0, 0.6, 0.8]);
  at(forward(end({ facing: "fixed" })), [1, 0, 0]);
  at(forward(end({ lock: ["z"] })), [1, 0, 0]);
  near(end({}).distance, 4, 1e-9);
  for (const axis of [0, 1, 2]) {
    for (const sign of [1, -1]) {
      const { rotation } = end({ facing: "path", forward: (sign > 0 ? "+" : "-") + "xyz"[axis] });
      at(turned(A.with(axis, sign), rotation), [0, 0.6, 0.8]);
    }
  }
});

Deno.test("looking ahead aims at the point further on, round the seam of a closed path too", () => {
  const path = follow({ ...CORNER, closed: true, speed: 1, lookAhead: 1 / 6 });
  at(forward(stateAt(path, 2)), [Math.SQRT1_2, 0, Math.SQRT1_2]);
  at(forward(stateAt(path, 11)), [0.4, 0, -0.8].map((part) => part / Math.hypot(0.4, 0.8)));
});

Deno.test("eases have their published values", () => {
  const expected = {
    outQuad: 0.75,
    inCubic: 0.125,
    inSine: 0.29289,
    outCirc: 0.86603,
    inBack: -0.0877,
    outBounce: 0.76563,
    inExpo: 0.03125,
    outElastic: 1.01563,
    inOutQuint: 0.5,
  };
  for (const [name, value] of Object.entries(expected)) {
    near(EASES[name](0.5), value, /Expo|Elastic/.test(name) ? 1e-3 : 1e-5);
  }
  at(stateAt(follow({ points: [A, [8, 0, 0]], duration: 2, ease: "outQuad" }), 1).position, [6, 0, 0]);
});

Deno.test("under every ease, distance and speed follow the ground covered, and events come at their points", () => {
  const points = [A, [3, 1, 0], C, [-2, 0, 5]];
  EASE_NAMES.forEach((ease, i) => {
    const curve = ["centripetal", "rounded", "dotween", "timed"][i % 4];
    const path = follow({ points, curve, ease, waits: [0.2, 0, 0.3, 0.1], loop: "pingpong", passes: 3 });
    assertOdometer(path, path.duration + 1, /Circ|Bounce|Elastic/.test(ease) ? 0.03 : 0.003, 9000);
    const events = path.eventsBetween(-1, 1e3).slice(0, -1);
    assert.deepEqual(events.map(({ index }) => index), [0, 1, 2, 3, 2, 1, 0, 1, 2, 3]);
    for (const { time, index } of events) at(stateAt(path, time).position, points[index], 1e-6);
  });
});

Deno.test("an absurd tick gives only the latest events, and a path of no length does not loop", () => {
  const path = follow({ ...CORNER, speed: 1, loop: "pingpong" }), events = path.eventsBetween(0, 14e9);
  assert.equal(events.length, MAX_EVENTS);
  assert.equal(told(events.slice(-1)), "A 14000000000");
  assert.equal(path.eventsBetween(-Infinity, Infinity).length, MAX_EVENTS);
  assert.deepEqual([path.eventsBetween(5, 1), path.eventsBetween(NaN, 9)], [[], []]);
  assert.equal(story({ points: [B, B], loop: "repeat" }), "waypoint 0, waypoint 0, complete 0");
});

Deno.test("any path gives finite states, a distance that never falls, and the same events at any tick", async () => {
  const coordinate = fc.oneof(fc.constantFrom(0, 0, 1, 1e-9), fc.double({ min: -9, max: 9, noNaN: true }));
  const paths = fc.record({
    stops: fc.array(fc.tuple(fc.tuple(coordinate, coordinate, coordinate), fc.constantFrom(0, 0, 0.3)), {
      minLength: 2,
      maxLength: 5,
    }),
    curve: fc.constantFrom(...CURVE_NAMES),
    ease: fc.constantFrom(...EASE_NAMES),
    pace: fc.constantFrom("speed", "duration", "times"),
    looping: fc.constantFrom({}, { loop: "repeat", passes: 9 }, { loop: "pingpong", passes: 3 }, {
      loop: "pingpong",
      passes: 8,
    }),
    lookAhead: fc.constantFrom(0, 0.05),
    closed: fc.boolean(),
    leadIn: fc.boolean(),
    constantSpeed: fc.boolean(),
  });
  const sound = ({ stops, pace, looping, ...rest }) => {
    const points = stops.map(([point]) => point), waits = stops.map(([, wait]) => wait);
    const times = Array.from({ length: points.length + rest.closed }, (_, i) => 0.7 * (i + 1));
    const tangents = rest.curve === "hermite" ? points.toReversed() : undefined;
    const path = follow({ ...rest, ...looping, points, waits, tangents, [pace]: pace === "times" ? times : 3 });
    let distance = 0;
    for (let i = -1; i <= 61; i++) {
      const state = stateAt(path, path.duration * i / 60);
      assert([...state.position, state.speed].every(Number.isFinite));
      near(Math.hypot(...state.rotation), 1, 1e-9);
      assert(state.distance >= distance - 1e-6);
      distance = state.distance;
    }
    const events = path.eventsBetween(-Infinity, path.duration + 1);
    assert.deepEqual(ticked(path, path.duration + 1, 0.35), events);
    assert(events.every(({ time }, i) => i === 0 || time >= events[i - 1].time));
    assert.equal(events.at(-1).type, "complete");
  };
  await fc.assert(fc.property(paths, sound), { seed: 6, numRuns: 300 });
});

Deno.test("a path that contradicts itself is refused, naming the field", () => {
  const refusals = [
    [{ speed: 1, duration: 2 }, /"speed" is 1: "duration" already sets the pace/],
    [{ times: [0, 2, 2.5], waits: [0, 1, 0] }, /"times\.2" is 2.5: expected a time after 3/],
    [{ times: [0, 1, 2], leadIn: true }, /"times\.0" is 0: a lead-in takes time/],
    [{ duration: 2, waits: [0, 2, 0] }, /"duration" is 2: it includes the waits/],
    [{ waits: [1] }, /"waits".*expected 3 entries/],
    [{ points: [A], names: undefined }, /a second point, or "leadIn"/],
    [{ passes: 2 }, /"passes" is 2: set "loop"/],
    [{ speed: 0 }, /"speed" is 0/],
    [{ points: [A, [1], C], closed: true, times: [0, 1, 2] }, /"points\.1"/],
  ];
  for (const [fault, message] of refusals) assert.throws(() => follow({ ...CORNER, ...fault }), { message });
});
