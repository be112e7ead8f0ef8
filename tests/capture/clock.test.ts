import assert from "node:assert/strict";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { read } from "./support.ts";

const readTimes = (key, values, options) =>
  read(JSON.stringify(values.map((value) => ({ bodies: [], [key]: value }))), options);

function assertTimes(actual, expected) {
  assert.equal(actual.length, expected.length);
  actual.forEach((time, i) => assert.ok(Math.abs(time - expected[i]) < 1e-5, `${actual} is not ${expected}`));
}

Deno.test("frames without times are 30 Hz: 31 of them span exactly 1 s", () => {
  assert.equal(readTimes("time", Array(31).fill(undefined)).times[30], 1);
});

Deno.test("a timestamp's unit is told from its steps or its size, however the bytes are split", () => {
  const seconds = [0, 0.001, 0.034, 0.067, 0.1, 0.267, 0.3, 0.333, 0.367, 0.4, 0.433];
  for (const unit of [1, 1e3, 1e6, 1e7, 1e9]) {
    for (const start of unit === 1e7 ? [0, 5000] : [0, 5000, 1.7e9]) {
      const values = seconds.map((time) => (start + time) * unit);
      for (const step of [3, Infinity]) assertTimes(readTimes("timestamp", values, { step }).times, seconds);
    }
  }
  assertTimes(readTimes("timestamp", ["2024-05-01T10:00:00Z", "2024-05-01 10:00:00.250"]).times, [0, 0.25]);
  assertTimes(readTimes("time", [1.7e12, 1.7e12 + 33]).times, [0, 0.033]);
});

Deno.test("times start at 0 unless the source's clock is kept", () => {
  assertTimes(readTimes("time", [12.5, 12.6]).times, [0, 0.1]);
  assert.deepEqual(readTimes("time", [12.3, 99.9], { keepClock: true }).times, [12.3, 99.9]);
});

Deno.test("times that go backward are repaired, with one warning", () => {
  const late = readTimes("time", [0, 0.1, 0.05, 0.2]), restarted = readTimes("time", [50, 50.1, 0, 0.1, -9]);
  assertTimes(late.times, [0, 0.1, 0.1, 0.2]);
  assertTimes(restarted.times, [0, 0.1, 0.1 + 1 / 30, 0.2 + 1 / 30, 0.2 + 2 / 30]);
  assert.equal(restarted.warnings.length, 1);
  assert.match(restarted.warnings[0], /back by 50.1 s at frame 2/);
});

Deno.test("a clock that is stuck, or looks like milliseconds, draws a warning", () => {
  for (const key of ["time", "timestamp"]) assert.match(readTimes(key, Array(20).fill(5)).warnings[0], /the same time/);
  assertTimes(readTimes("timestamp", [5, 5, 5]).times, [0, 1 / 30, 2 / 30]);
  assert.match(readTimes("time", [0, 33, 66]).warnings[0], /33 s apart/);
});

Deno.test("each frame says whether it had a time, and keeps its sequence and source", () => {
  const chunk = chunkFromFrames([{ bodies: [], time: 7, sequence: 3, source: "a" }, { bodies: [] }]);
  assertTimes([...chunk.times], [0, 1 / 30]);
  assert.deepEqual(chunk.origins, [
    { timed: true, sequence: 3, source: "a" },
    { timed: false, sequence: undefined, source: undefined },
  ]);
  // One small timestamp could be in any unit.
  assert.equal(chunkFromFrames({ bodies: [], timestamp: 40 }).origins[0].timed, false);
});
