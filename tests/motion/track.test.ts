import assert from "node:assert/strict";
import * as fc from "fast-check";
import { REMEMBERED_ORDERS, TrackLog } from "../../src/motion/tracks/log.ts";
import { fadeOut, Track } from "../../src/motion/tracks/track.ts";

const cue = (name, duration, rest = {}) => ({ ...fadeOut(0), name, source: { duration }, ...rest });
const play = (at, ...args) => ({ kind: "play", at, cue: cue(...args) });
const queue = (at, delay, ...args) => ({ kind: "queue", at, delay, cue: cue(...args) });

function trackOf(...orders) {
  const track = new Track();
  for (const order of orders) track.apply(order);
  return track;
}

const shares = (track, time) => track.playing(time).map(({ cue, share }) => `${cue.name} ${+share.toFixed(6)}`);
const story = (track, to = 100, from = -Infinity) =>
  track.eventsBetween(from, to).map(({ time, type, clip }) => `${+time.toFixed(6)} ${type} ${clip}`);
const starts = (track) => story(track).filter((line) => line.includes("start"));

Deno.test("a crossfade is linear, ignores speed, and lets the old clip play on", () => {
  const track = trackOf(play(0, "a", 9), play(1, "b", 9, { fade: 2, speed: 3 }));
  assert.deepEqual(shares(track, 1.5), ["a 0.75", "b 0.25"]);
  assert.deepEqual(track.playing(1.5).map(({ time }) => time), [1.5, 1.5]);
  assert.deepEqual(shares(track, 3), ["b 1"]);
  assert.deepEqual(story(track), ["0 start a", "1 start b", "3 end a", "4 complete b"]);
});

Deno.test("an interrupted fade keeps the share that it had reached", () => {
  const track = trackOf(play(0, "a", 9), play(1, "b", 9, { fade: 1 }), play(1.25, "c", 9, { fade: 1 }));
  assert.deepEqual(shares(track, 1.75), ["a 0.375", "b 0.125", "c 0.5"]);
  assert.deepEqual(story(track, 3, 2), ["2.25 end a", "2.25 end b"]);
});

Deno.test("play drops the queue, and does not fade from a clip that never played", () => {
  const track = trackOf(play(0, "a", 2), queue(0, 0, "queued", 1), play(1, "never", 1), play(1, "b", 5, { fade: 1 }));
  assert.deepEqual(shares(track, 1.5), ["a 0.5", "b 0.5"]);
  assert.deepEqual(starts(track), ["0 start a", "1 start b"]);
});

Deno.test("a queued clip starts by Spine's rules", () => {
  const second = (...orders) => starts(trackOf(...orders)).at(-1);
  assert.equal(second(play(1, "a", 2), queue(1, 0, "b", 1, { fade: 0.5 })), "2.5 start b");
  assert.equal(second(play(1, "a", 2), queue(1, -0.25, "b", 1, { fade: 0.5 })), "2.25 start b");
  assert.equal(second(play(1, "a", 2), queue(1.5, 0.75, "b", 1)), "1.75 start b");
  assert.equal(second(play(0, "a", 2, { loop: true }), queue(5, 0, "b", 1)), "6 start b");
  assert.equal(second(play(0, "a", 2), queue(5, 0, "b", 1, { fade: 1 })), "5 start b");
  assert.equal(second(queue(1, 0.5, "b", 1)), "1.5 start b");
  assert.equal(second(play(0, "a", 2), queue(0, 0, "b", 3), queue(0, 0, "c", 1)), "5 start c");
});

Deno.test("speed, pause and seek move a clip's clock, and the queue with it", () => {
  const clock = (at, change) => ({ kind: "clock", at, ...change }), begun = [play(0, "a", 4), queue(0, 0, "b", 1)];
  assert.equal(starts(trackOf(...begun, clock(1, { speed: 3 })))[1], "2 start b");
  assert.equal(starts(trackOf(...begun, clock(1, { paused: true }))).length, 1);
  assert.equal(starts(trackOf(...begun, clock(1, { paused: true }), clock(7, { paused: false })))[1], "10 start b");
  assert.equal(starts(trackOf(...begun, clock(1, { time: 3.5 })))[1], "1.5 start b");
});

Deno.test("a loop completes each time round, and a fade out ends it", () => {
  const track = trackOf(play(0, "a", 1, { loop: true }), { kind: "play", at: 2.25, cue: fadeOut(0.5) });
  assert.deepEqual(story(track), ["0 start a", "1 complete a", "2 complete a", "2.75 end a"]);
  assert.deepEqual(shares(track, 3), [" 1"]);
});

const tenth = (most) => fc.integer({ min: 0, max: most }).map((n) => n / 10);
const anyCue = fc.record({ loop: fc.boolean(), fade: tenth(8), speed: tenth(20), length: tenth(15), n: fc.nat(99) })
  .map(({ length, n, ...rest }) => cue(`c${n}`, length, rest));
const anyOrder = fc.oneof(
  fc.record({ kind: fc.constant("play"), cue: anyCue }),
  fc.record({ kind: fc.constant("queue"), cue: anyCue, delay: tenth(10).map((delay) => delay - 0.5) }),
  fc.record({ kind: fc.constant("alpha"), alpha: tenth(20), fade: tenth(5) }),
  fc.record({ kind: fc.constant("clock"), speed: tenth(20) }),
);
const anyScript = (length) =>
  fc.array(fc.tuple(tenth(4), anyOrder), length).map((steps) => {
    let tenths = 0;
    return steps.map(([gap, order]) => ({ ...order, at: (tenths += Math.round(10 * gap)) / 10 }));
  });

Deno.test("any orders give shares that add up to 1, and the same events at any tick", async () => {
  await fc.assert(
    fc.property(anyScript({ maxLength: 30, size: "max" }), fc.constantFrom(7, 30, 144), (orders, rate) => {
      const track = trackOf(...orders), ticked = [];
      for (let frame = 0; frame <= 8 * rate; frame++) {
        ticked.push(...story(track, frame / rate, frame === 0 ? -Infinity : (frame - 1) / rate));
        assert.ok(Math.abs(track.playing(frame / rate).reduce((sum, { share }) => sum + share, 0) - 1) < 1e-9);
      }
      assert.deepEqual(ticked, story(track, 8));
    }),
    { seed: 5, numRuns: 60 },
  );
});

Deno.test("a live log stays small, and plays as the whole history would", async () => {
  const [orders] = await fc.sample(anyScript({ minLength: 1500, maxLength: 1500 }), { seed: 5, numRuns: 1 });
  const script = [play(0, "scripted", 1, { loop: true })], log = new TrackLog(script), whole = trackOf(...script);
  for (const order of orders) {
    log.add(order, order.at);
    whole.apply(order);
    assert.ok(log.size <= 2 * REMEMBERED_ORDERS + 1);
    assert.deepEqual(log.from(order.at).playing(order.at + 0.05), whole.playing(order.at + 0.05));
  }
  const { at } = orders.at(-REMEMBERED_ORDERS);
  assert.deepEqual(log.from(at).playing(at), whole.playing(at));
  assert.deepEqual(shares(log.from(0), 0), ["scripted 1"]);
});

Deno.test("a live order goes in among the scripted ones", () => {
  const log = new TrackLog([play(0, "a", 1), play(5, "c", 1)]);
  log.add(play(2, "b", 1), 2);
  assert.deepEqual(starts(log.from(0)), ["0 start a", "2 start b", "5 start c"]);
});
