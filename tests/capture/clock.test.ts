import assert from "node:assert/strict";
import { writeBinaryFrames } from "../../src/capture/binary/write.ts";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { joinBytes } from "../../src/text/bytes.ts";
import { SAMPLES } from "./layout-samples.ts";
import { read } from "./support.ts";

const readTimes = (key, values, options) =>
  read(JSON.stringify(values.map((value) => ({ bodies: [], [key]: value }))), options);

function assertTimes(actual, expected) {
  assert.equal(actual.length, expected.length);
  assert.ok(actual.every((time, i) => Math.abs(time - expected[i]) < 1e-5), `${actual} is not ${expected}`);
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

const EPOCH = 1.7e9, COUNT = 24;
/** How far each frame's clock is off, in seconds, with the warning's code and frame. */
const FAULTS = {
  "a leap to epoch time": [(i) => i < 12 ? 0 : EPOCH, "time-leap", 12],
  "a leap back from epoch time": [(i) => i < 12 ? EPOCH : 0, "time-backward", 12],
  "a leap after the first frame": [(i) => i < 1 ? 0 : EPOCH, "time-leap", 1],
  "a leap back after the first frame": [(i) => i < 1 ? EPOCH : 0, "time-backward", 1],
  "a leap among the frames that show the unit": [(i) => i < 4 ? 0 : EPOCH, "time-leap", 4],
  "several leaps": [(i) => [0, EPOCH, 2e5, EPOCH + 9e5][Math.floor(i / 6)], "time-leap", 6],
  "a stray time in 2023": [(i) => i === 12 ? EPOCH : 0, "stray-time", 12],
  "a stray time a minute ahead": [(i) => i === 12 ? 60 : 0, "stray-time", 12],
  "a stray time a minute behind": [(i) => i === 12 ? 0 : 60, "stray-time", 12],
  "a stray time in 1970": [(i) => i === 12 ? 0 : EPOCH, "stray-time", 12],
  "three stray times in a row": [(i) => i >= 12 && i < 15 ? EPOCH : 0, "time-leap", 12],
};
const take = (people) => [...simulateFrames({ action: "walk", rate: 25, duration: 1, people })].slice(0, COUNT);
const solo = take(1), duo = take(2);
const shifted = (frames, offset) => frames.map((frame, i) => ({ ...frame, time: frame.time + offset(i) }));

function readCoded(input, options) {
  const warnings = [];
  return { ...read(input, { ...options, onWarning: (code, message) => warnings.push({ code, message }) }), warnings };
}

function assertMended(result, frames, [, code, frame]) {
  assertTimes(result.times, frames.map(({ time }) => time));
  assert.equal(result.warnings[0].code, code);
  assert.match(result.warnings[0].message, new RegExp(`frame ${frame}\\b`));
}

/** Binary frames with the times as they are, in records of `size` frames. */
async function binaryOf(frames, size) {
  const chunks = Array.from({ length: Math.ceil(frames.length / size) }, (_, i) => {
    const part = frames.slice(i * size, (i + 1) * size);
    return { ...chunkFromFrames(part), times: Float64Array.from(part, ({ time }) => time) };
  });
  return joinBytes(await Array.fromAsync(writeBinaryFrames(chunks)));
}

for (const [name, fault] of Object.entries(FAULTS)) {
  Deno.test(`${name} is mended in every layout, wherever the input is split`, async () => {
    const [offset] = fault;
    for (const [layout, [, holds, write]] of Object.entries(SAMPLES)) {
      if (!holds.includes("t")) continue;
      const frames = holds.includes("2") ? duo : solo, text = write(shifted(frames, offset));
      // A time of day has no room for a date.
      if (/\d\d:\d\d:\d\d/.test(text) && !/\dT\d/.test(text)) continue;
      const whole = readCoded(text);
      assert.doesNotThrow(() => assertMended(whole, frames, fault), layout);
      assert.deepEqual(readCoded(text, { step: 997 }), whole, layout);
    }
    for (const size of [1, 12, 13, COUNT]) {
      assertMended(readCoded(await binaryOf(shifted(solo, offset), size)), solo, fault);
    }
  });
}

Deno.test("a leap may change the unit, as from seconds since the start to milliseconds since 1970", () => {
  const even = Array.from({ length: COUNT }, (_, i) => i / 30);
  for (const key of ["time", "timestamp"]) {
    for (const at of [1, 3, 12]) {
      for (const isDated of [(i) => i >= at, (i) => i < at, (i) => i === at]) {
        const result = readTimes(key, even.map((time, i) => isDated(i) ? 1000 * (EPOCH + time) : time), { step: 5 });
        assertTimes(result.times, even);
        assert.match(result.warnings[0], new RegExp(`frame ${at}\\b`));
      }
    }
  }
});

Deno.test("a slow recording keeps its unit across a leap", () => {
  const even = Array.from({ length: COUNT }, (_, i) => 5 * i);
  const { times } = readTimes("timestamp", even.map((time, i) => 1000 * (time + (i < 12 ? EPOCH : 0))));
  assertTimes(times.slice(12).map((time) => time - times[12]), even.slice(0, 12));
});

Deno.test("a clock that is 0 for a few frames comes back with no pause", () => {
  const { times } = readTimes("time", [50, 50.1, 0, 0, 0, 50.5, 50.6]);
  assertTimes(times.slice(5), [0.5, 0.6]);
});

Deno.test("a pause is kept as it is, with a warning from an hour on", () => {
  for (const [pause, codes] of [[0.5, []], [7, []], [1800, []], [3600, ["long-pause"]], [80_000, ["long-pause"]]]) {
    const frames = shifted(solo, (i) => i < 12 ? 0 : pause),
      result = readCoded(JSON.stringify(frames), { step: 99 });
    assert.deepEqual(result.times, frames.map(({ time }) => time));
    assert.deepEqual(result.warnings.map(({ code }) => code), codes);
  }
});

Deno.test("two people whose rows are a tick apart share each frame after a leap", () => {
  const rows = duo.flatMap(({ time, bodies }, i) =>
    bodies.slice(0, 2).map((body, b) => ({
      ...body,
      timestamp: 1000 * (time + (i < 12 ? EPOCH : 0)) + (i > 1 ? b : 0),
    }))
  );
  assert.deepEqual(read(JSON.stringify(rows)).counts, Array(COUNT).fill(2));
});
