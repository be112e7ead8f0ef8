import assert from "node:assert/strict";
import { array, assert as holds, boolean, constantFrom, double, integer, option, property, record } from "fast-check";
import { Timeline } from "../../src/stage/timeline.ts";

/** Each arrival is [milliseconds, {time?, source?, sequence?, continues?}]. Gives whole milliseconds of stage time. */
function place(arrivals) {
  const timeline = new Timeline();
  return arrivals.map(([now, { time, source, sequence, continues = false } = {}]) => {
    const origin = { timed: time !== undefined, source, sequence };
    const placed = timeline.assignTime({ time: time ?? 0, origin, continues }, now);
    return placed === undefined ? "dropped" : Math.round(placed * 1000);
  });
}

const bridge = (source, sequence, time = sequence / 10) => ({ source, sequence, time });

Deno.test("a sender's own intervals are kept, whatever the network does", () => {
  assert.deepEqual(place([[0, { time: 500 }], [300, { time: 500.1 }], [301, { time: 500.2 }]]), [0, 100, 200]);
});

Deno.test("untimed frames follow their sender's pace, up to the sensor's rate", () => {
  assert.deepEqual(place([[0], [100], [200], [400]]), [0, 100, 200, 400]);
  assert.deepEqual(place([[0], [1], [2], [3]]), [0, 33, 67, 100]);
});

Deno.test("untimed frames that bunch up do not make the stage's time drift", () => {
  const times = place(Array.from({ length: 301 }, (_, i) => [i * 100 / 3 + (i % 2) * 25]));
  assert.ok(Math.abs(times[300] - 10_000) < 40, `ended at ${times[300]}`);
});

Deno.test("after a whole untimed file in one post, a slow sender is still paced by the clock", () => {
  const burst = Array.from({ length: 301 }, (_, i) => [0, { continues: i > 0 }]);
  const [last, , second, third] = place([...burst, [200], [400], [600]]).slice(300);
  assert.deepEqual([last, third - second], [10_000, 200]);
});

Deno.test("repeated and late frames are dropped, by sequence or else by time", () => {
  const arrivals = (frame) => [1, 3, 3, 2, 4].map((n, i) => [10 * i, frame(n)]);
  for (const frame of [(n) => bridge("a", n), (n) => ({ time: n / 10 })]) {
    assert.deepEqual(place(arrivals(frame)), [0, 200, "dropped", "dropped", 300]);
  }
});

Deno.test("a restarted bridge carries on from the stage's time", () => {
  const arrivals = [[0, bridge("a", 7)], [100, bridge("a", 8)], [400, bridge("b", 0)], [520, bridge("b", 1)]];
  assert.deepEqual(place(arrivals), [0, 100, 400, 500]);
});

Deno.test("a clock that starts again or leaps ahead costs no frames and no time", () => {
  const times = [60, 0, 0.1, 9000, 9000.1];
  assert.deepEqual(place(times.map((time, i) => [100 * i, { time }])), [0, 100, 200, 300, 400]);
});

Deno.test("stage time never goes back, whatever arrives", () => {
  const arrival = record({
    gap: integer({ min: 0, max: 1500 }),
    time: double({ min: -5, max: 20, noNaN: true }),
    origin: record({
      timed: boolean(),
      source: constantFrom("a", "b", undefined),
      sequence: option(integer({ min: 0, max: 9 }), { nil: undefined }),
    }),
    continues: boolean(),
    interrupt: boolean(),
  });
  holds(
    property(array(arrival, { maxLength: 40, size: "max" }), (arrivals) => {
      const timeline = new Timeline();
      let now = 0, last = 0;
      for (const { gap, interrupt, ...frame } of arrivals) {
        now += gap;
        const time = (interrupt && gap > 1000 ? timeline.interrupt(now) : timeline.assignTime(frame, now)) ?? last;
        assert.ok(time >= last, `${last} then ${time}`);
        last = time;
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
