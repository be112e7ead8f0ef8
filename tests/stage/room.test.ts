import assert from "node:assert/strict";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { resolveSettings } from "../../src/stage/resolved-settings.ts";
import { RoomFeed } from "../../src/stage/room-feed.ts";
import { parseSettings } from "../../src/stage/settings.ts";
import { Stage } from "../../src/stage/stage.ts";
import { assertClose, film } from "../capture/support.ts";
import { told, visitor } from "../solve/room-support.ts";

const resolved = (settings) =>
  resolveSettings(parseSettings(settings), { find: (name) => ({ rig: builtInRig(name) }) });
const WAVE = film(8, (t) => [visitor("wave", t)]);

function stageWith(settings = {}) {
  const stage = new Stage("main", resolved(settings), 0);
  /** Plays each frame at its own time. */
  const play = (frames, source = "live") =>
    frames.forEach((frame) => {
      const chunk = chunkFromFrames(frame, { keepClock: true }), now = 1000 * frame.time;
      stage.play({ source, chunk, frame: 0, origin: chunk.origins[0], continues: false, receivedAt: now }, now);
    });
  return { stage, play, listen: (options) => stage.subscribeToRoom({ wake() {}, ...options }, 0) };
}

function read(listener) {
  const all = listener.take().map((bytes) =>
    /^event: (\w+)\ndata: (.*)\n(?:id: (.*))?/.exec(new TextDecoder().decode(bytes))
  );
  const named = (name) => all.filter(([, event]) => event === name).map(([, , data]) => JSON.parse(data));
  return { events: named("event"), frames: named("people"), statuses: named("status"), lastEventId: all.at(-1)?.[3] };
}

Deno.test("the room is worked out only while someone listens, and a little longer", () => {
  const { stage, play, listen } = stageWith(), { sink } = stage.room;
  let updates = 0;
  const update = sink.update.bind(sink);
  sink.update = (...args) => (updates++, update(...args));
  play(WAVE.slice(0, 30));
  assert.equal(updates, 0);
  const listener = listen();
  play(WAVE.slice(30, 60));
  assert.deepEqual(told(read(listener).events), ["enter", "hand-up right"]);
  stage.unsubscribe(listener);
  play(WAVE.slice(60, 160));
  const lingered = updates;
  play(WAVE.slice(160));
  assert.equal(updates, lingered);
  assert.deepEqual(read(listen()).frames, [], "nobody is left over");
});

Deno.test("a listener that stalls, or asks for few frames, still gets every event in order", () => {
  const { stage, play, listen } = stageWith(), stalled = listen(), thinned = listen({ fps: 0.5 });
  const heard = WAVE.map((frame) => (play([frame]), read(thinned)));
  const expected = ["enter", "hand-up right", "hand-down right", "hand-up right", "hand-down right"],
    late = read(stalled);
  assert.deepEqual(told(heard.flatMap(({ events }) => events)), expected);
  assert.ok(heard.flatMap(({ frames }) => frames).length < 12);
  assert.deepEqual([told(late.events), late.frames.length, late.statuses.length], [expected, 1, 1]);
  assert.equal(stage.status(8000).droppedPoses, WAVE.length - 1);
});

Deno.test("a listener that never reads has its feed ended before any event is lost", () => {
  const feed = new RoomFeed(), listener = feed.subscribe({ wake() {} }, () => ({}), 0);
  for (let time = 0; time < 12_000; time++) {
    feed.update({ time, people: 0, standings: [], jumps: [{ type: "jump", time }] }, new Uint8Array([49]), 30 * time);
  }
  assert.ok(listener.ended);
  assert.deepEqual(read(listener).events.map(({ time }) => time), [...Array(10_000).keys()]);
});

Deno.test("a listener that comes back gets the events that it missed, and no other", () => {
  const { stage, play, listen } = stageWith(), first = listen();
  play(WAVE.slice(0, 8));
  const { lastEventId } = read(first);
  stage.unsubscribe(first);
  play(WAVE.slice(8, 60));
  const again = read(listen({ lastEventId }));
  assert.deepEqual([told(again.events), again.frames[0].people[0].raised], [["hand-up right"], ["right"]]);
  for (const id of [undefined, again.lastEventId, "another-0"]) {
    assert.deepEqual(read(listen({ lastEventId: id })).events, []);
  }
});

Deno.test("everyone leaves when frames stop, and when another source takes the stage", () => {
  const { stage, play, listen } = stageWith(), listener = listen();
  play(WAVE.slice(0, 10), "demo");
  play(WAVE.slice(10, 60));
  assert.deepEqual(told(read(listener).events), ["enter", "leave", "enter", "hand-up right"]);
  stage.tick(3100);
  const { events, frames } = read(listener);
  assert.deepEqual([told(events), frames[0].people], [["hand-down right", "leave"], []]);
});

Deno.test("changing the sensor or the zones is no jump, no step and no new person", () => {
  const { stage, play, listen } = stageWith({ zones: { old: [-1, 1, 2, 3] } }), listener = listen();
  const frames = film(2, (t) => [visitor("stand", t)]);
  play(frames.slice(0, 30));
  stage.applySettings(
    resolved({ sensor: { position: [5, 0, 0], floor: [0, 1, 0, 1.3] }, zones: { new: [4, 6, 2, 3] } }),
    990,
  );
  play(frames.slice(30, 33));
  const { events, frames: [{ people: [person] }] } = read(listener);
  assert.deepEqual(told(events), ["enter", "zone-enter old", "zone-leave old", "zone-enter new"]);
  assertClose([...person.position, ...person.velocity], [5, 1.17, 2.6, 0, 0, 0], 0.03);
  assert.deepEqual(stage.status(1100).floor, { source: "sensor", plane: [0, 1, 0, 1.3] });

  stage.applySettings(resolved({}), 1090);
  play(frames.slice(33));
  assert.deepEqual(stage.status(2000).floor.plane, [0, 1, 0, 1]);
});

Deno.test("the demo stands on the floor, whatever is said of the real sensor's", () => {
  const { play, listen } = stageWith({ sensor: { position: [1, 2.5, 0], floor: [0, 0.8, -0.6, 2.5] } }),
    listener = listen();
  play(WAVE.slice(0, 1), "demo");
  assertClose(read(listener).frames[0].people[0].position, [1, 0.87, 2.6], 0.02);
});
