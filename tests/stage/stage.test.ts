import assert from "node:assert/strict";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { parseSettings } from "../../src/stage/settings.ts";
import { Stage } from "../../src/stage/stage.ts";
import { resolveSettings } from "../../src/stage/resolved-settings.ts";
import { frames } from "../server/support.ts";

const rigRegistry = { find: (name) => ({ rig: builtInRig(name), model: null }) };
const [PERSON] = frames(1), EMPTY = { bodies: [] };

function watchedStage() {
  const stage = new Stage("main", resolveSettings(parseSettings({}), rigRegistry), 0),
    viewer = stage.subscribe({ wake() {} }, 0);
  const play = (source, frame, now) => {
    const chunk = chunkFromFrames({ ...frame, time: now / 1000 }, { keepClock: true });
    return stage.play({ source, chunk, frame: 0, origin: chunk.origins[0], continues: false, receivedAt: now }, now);
  };
  /** The data of the events of one name since the last call. */
  const heard = (name) =>
    viewer.take().map((bytes) => new TextDecoder().decode(bytes)).filter((text) => text.startsWith(`event: ${name}\n`))
      .map((text) => JSON.parse(/^data: (.*)$/m.exec(text)[1]));
  return { stage, play, heard };
}

Deno.test("status tells apart no bridge, no frames, nobody and tracking, and recovers unaided", () => {
  const { stage, play, heard } = watchedStage();
  const told = () => heard("status").at(-1).state;
  assert.equal(told(), "no-bridge");
  stage.heartbeat(100);
  assert.equal(told(), "no-frames");
  play("live", EMPTY, 200);
  assert.equal(told(), "nobody");
  play("live", PERSON, 300);
  assert.equal(told(), "tracking");
  stage.tick(1400);
  assert.equal(told(), "no-frames");
  stage.tick(3400);
  assert.equal(told(), "no-bridge");
  play("live", PERSON, 9000);
  assert.equal(told(), "tracking");
});

Deno.test("status has the floor, the backend and the rate", () => {
  const { stage, play } = watchedStage();
  for (let i = 0; i < 60; i++) play("live", PERSON, i * 50);
  const { floor, backend, fps, frames } = stage.status(3000);
  assert.deepEqual([floor.source, backend, fps, frames], ["sensor", "wasm-simd", 20, 60]);
});

Deno.test("when frames stop, viewers get one pose with nobody in it", () => {
  const { stage, play, heard } = watchedStage();
  play("live", PERSON, 0);
  for (let now = 100; now <= 900; now += 100) stage.tick(now);
  assert.equal(heard("pose").length, 1);
  for (let now = 1000; now <= 3000; now += 100) stage.tick(now);
  assert.deepEqual(heard("pose").map(({ time, poses }) => [time, poses]), [[1, []]]);
});

Deno.test("an idle stage sends its status every second, and no oftener", () => {
  const { stage, heard } = watchedStage();
  heard("status");
  for (let now = 100; now <= 5000; now += 100) stage.tick(now);
  assert.equal(heard("status").length, 5);
});

Deno.test("the demo is marked simulated, gives way to real frames and comes back", () => {
  const { stage, play } = watchedStage();
  const gist = (now) => (({ source, simulated, bridge }) => [source, simulated, bridge])(stage.status(now));
  stage.heartbeat(0);
  assert.ok(play("demo", PERSON, 0));
  assert.deepEqual(gist(0), ["demo", true, "silent"]);
  assert.ok(play("live", PERSON, 100));
  assert.equal(play("demo", PERSON, 130), undefined);
  assert.deepEqual(gist(130), ["live", false, "sending"]);
  assert.equal(play("demo", PERSON, 2000), undefined);
  assert.ok(play("demo", PERSON, 3200));
  assert.deepEqual(gist(3200), ["demo", true, "absent"]);
});

Deno.test("a replay has the stage to itself until it is over", () => {
  const { stage, play } = watchedStage();
  stage.setReplay({ name: "take", simulated: false }, 0);
  assert.deepEqual(["demo", "live", "replay"].map((source) => Boolean(play(source, PERSON, 10))), [false, false, true]);
  assert.deepEqual([stage.status(10).replay, stage.status(10).droppedFrames], ["take", 1]);
  stage.setReplay(undefined, 20);
  assert.ok(play("live", PERSON, 30));
});

Deno.test("a new source does not inherit the last one's floor or origin", () => {
  const [tilted] = frames(1, { pitch: 20, distance: 3.5 });
  const fresh = watchedStage(), used = watchedStage();
  for (let i = 0; i < 10; i++) used.play("demo", PERSON, 33 * i);
  for (const { play } of [fresh, used]) play("live", tilted, 400);
  assert.deepEqual(used.heard("pose").at(-1).poses, fresh.heard("pose").at(-1).poses);
});

Deno.test("a stage that follows an id says when that person has gone, and who is there", () => {
  const { stage, play } = watchedStage(), body = PERSON.bodies.find(({ tracked }) => tracked);
  const as = (trackingId) => ({ ...PERSON, bodies: [{ ...body, trackingId }] });
  stage.applySettings(resolveSettings(parseSettings({ follow: "ann" }), rigRegistry), 0);
  const after = (frame, from, to) => {
    for (let now = from; now <= to; now += 100) play("live", frame, now);
    return stage.status(to);
  };
  assert.deepEqual(after(as("ann"), 100, 500).people, ["ann"]);
  assert.deepEqual(after(EMPTY, 600, 900).warningCodes, []);
  assert.match(after(EMPTY, 1000, 9000).warnings.join(), /"ann", has gone.*Nobody else/);
  const { state, people, inView, warnings, warningCodes } = after(as("bob"), 9100, 9500);
  assert.deepEqual([state, people, inView, warningCodes], ["nobody", [], ["bob"], ["followed-person-gone"]]);
  assert.match(warnings[0], /In view: "bob". Set "follow"/);
});
