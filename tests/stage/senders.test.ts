import assert from "node:assert/strict";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { frameFromChunk } from "../../src/capture/write.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { resolveSettings } from "../../src/stage/resolved-settings.ts";
import { parseSettings } from "../../src/stage/settings.ts";
import { Stage } from "../../src/stage/stage.ts";
import { frames, untimed } from "../server/support.ts";
import { needs, sharedPath } from "../support/needs.ts";

const rigRegistry = { find: (name) => ({ rig: builtInRig(name), model: null }) };
const FRAME_MS = 1000 / 30;

const from = (source, list) => list.map((frame, sequence) => ({ ...frame, source, sequence }));
const later = (seconds, list) => list.map((frame) => ({ ...frame, time: frame.time + seconds }));
const withId = (trackingId, list) =>
  list.map((frame) => ({ ...frame, bodies: frame.bodies.map((body) => ({ ...body, trackingId })) }));

/** Each sender is [its frames, the millisecond of its first]. They post a frame at a time, at 30 Hz. */
function post(...senders) {
  const stage = new Stage("main", resolveSettings(parseSettings({}), rigRegistry), 0);
  const posts = senders.flatMap(([list, start], who) =>
    list.map((frame, i) => ({ who, frame, now: start + i * FRAME_MS }))
  );
  const played = senders.map(() => []), warnings = new Set();
  for (const { who, frame, now } of posts.sort((a, b) => a.now - b.now)) {
    const chunk = chunkFromFrames(frame, { keepClock: true }), [origin] = chunk.origins;
    const result = stage.play({ source: "live", chunk, frame: 0, origin, continues: false, receivedAt: now }, now);
    if (result) played[who].push({ now, time: result.sensed.times[0], sender: result.sender });
    stage.tick(now);
    warnings.add(stage.senderWarning(now)?.code);
  }
  warnings.delete(undefined);
  return { played, warnings: [...warnings], status: stage.status(posts.at(-1).now) };
}

const wave = frames(150, { noise: 1 }), walk = frames(150, { action: "walk", noise: 1, seed: 2 });
const PAIRS = {
  "no times, and other people": [untimed(wave), untimed(withId("7", wave))],
  "no times, and the same id": [untimed(wave), untimed(walk)],
  "no times, and other floors": [untimed(wave), untimed(frames(150, { pitch: 15 }))],
  "no times, and nobody before the second": [untimed(wave), wave.map(() => ({ bodies: [] }))],
  "clocks far apart": [wave, later(9000, wave)],
  "the same clock": [wave, later(0.51, walk)],
  "a clock just behind": [wave, walk],
  "a clock, and none": [wave, untimed(wave)],
};

for (const [name, [first, second]] of Object.entries(PAIRS)) {
  Deno.test(`of two senders without a source, with ${name}, the first is played at its own speed`, () => {
    const { played: [a, b], warnings, status } = post([first, 0], [second.slice(0, 135), 510]);
    assert.deepEqual(warnings, ["two-senders"]);
    assert.match(status.warnings.join(), /Two senders are posting/);
    assert.ok(b.length <= 12 && b.every(({ sender }) => sender.standing === "rival"), `${b.length} were played`);
    const settled = a.filter(({ now }) => now > 1990);
    assert.equal(settled.length, 90);
    assert.ok(Math.abs(settled.at(-1).time - settled[0].time - 89 / 30) < 0.01);
    assert.equal(new Set(a.map(({ sender }) => sender.id)).size, 1);
  });
}

Deno.test("when the played sender stops, its rival takes over within a second, and the warning ends", () => {
  const { played: [a, b], status } = post([untimed(wave).slice(0, 30), 0], [untimed(frames(240, { pitch: 15 })), 110]);
  const [resumed] = b.filter(({ sender }) => sender.standing === "accepted");
  assert.ok(resumed.now - a.at(-1).now <= 1000 + FRAME_MS);
  assert.notEqual(resumed.sender.id, a[0].sender.id);
  assert.deepEqual(status.warnings, []);
});

Deno.test("a sender that restarts loses no frame and gets no warning", () => {
  const restarts = [[wave, wave], [untimed(walk), untimed(walk)], [wave, withId("7", wave)], [
    from("a", wave),
    from("b", wave),
  ]];
  for (const [before, after] of restarts) {
    const { played, warnings } = post([before, 0], [after, 5000]);
    assert.deepEqual([played.flat().length, warnings], [300, []]);
  }
});

Deno.test("a sensor that loses its person for a frame again and again is one sender", () => {
  const { played: [all], warnings } = post([untimed(wave).map((frame, i) => i % 4 === 3 ? { bodies: [] } : frame), 0]);
  assert.deepEqual([all.length, warnings, new Set(all.map(({ sender }) => sender.id)).size], [150, [], 1]);
});

Deno.test("of two sources, counting none as one, the later is played until it stops", () => {
  for (const [first, second] of [["a", "b"], ["a", undefined], [undefined, "b"]]) {
    const { played: [a, b], warnings } = post([from(first, wave), 0], [from(second, walk).slice(0, 30), 1010]);
    assert.deepEqual([a.length, b.length, warnings], [31 + 60, 30, ["two-senders"]]);
  }
});

Deno.test("two senders that cannot be told apart are given away by their pace", () => {
  assert.deepEqual(post([untimed(wave), 0], [untimed(wave), 10]).warnings, ["frames-too-fast"]);
});

Deno.test("each real recording is one sender, and any two of them are two", needs("shared"), async () => {
  const takes = await Promise.all(["dance", "jump", "walker"].map(async (name) => {
    const chunk = chunkFromFrames(
      JSON.parse(await Deno.readTextFile(sharedPath(`data/recordings/kinect2_${name}.json`))),
    );
    return untimed(Array.from(chunk.times, (_, i) => frameFromChunk(chunk, i)));
  }));
  for (const first of takes) {
    assert.equal(post([first, 0]).played[0].length, first.length);
    for (const second of takes.filter((take) => take !== first)) {
      const { played: [a, b] } = post([first.slice(0, 150), 0], [second.slice(40, 170), 510]);
      assert.deepEqual([a.length, b.filter(({ sender }) => sender.standing !== "rival").length], [150, 0]);
    }
  }
});
