// What a scene may cost: the events of one frame, the reading of its files, and the size of its paths.
import assert from "node:assert/strict";
import { MAX_EVENTS } from "../../src/motion/mover-events.ts";
import { toPoseFrame } from "../../src/retarget/solved.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { PoseEvent } from "../../src/stage/events.ts";
import { resolveSettings } from "../../src/stage/resolved-settings.ts";
import { Scene } from "../../src/stage/scene/scene.ts";
import { parseSettings } from "../../src/stage/settings.ts";
import { Stage } from "../../src/stage/stage.ts";
import { finish } from "../../src/steps.ts";
import { needs } from "../support/needs.ts";
import { readShared } from "../retarget/clip-support.ts";
import tinyLoop from "./cases/scene_with_tiny_loop.json" with { type: "json" };
import negativeDelay from "./cases/stage_with_negative_delay.json" with { type: "json" };

const countsOf = (events) => new Map([...Map.groupBy(events, ({ id }) => id)].map(([id, all]) => [id, all.length]));

Deno.test("a crowd that set off a day ago begins with each member's last two laps, and no warning", () => {
  const scene = Scene.from(negativeDelay.scene), [first] = scene.frames(30, 0);
  const events = first.events.filter(({ track }) => track === undefined);
  assert.deepEqual(new Set(countsOf(events).values()), new Set([2]));
  assert.ok(
    events.length === 20_000 && events.every(({ time, type }) => type === "loop" && time > -20.001 && time <= 0),
  );
  assert.deepEqual(scene.summary.warnings, []);
});

Deno.test("loops of a microsecond share one frame's events, and the scene says that some are left out", () => {
  const scene = Scene.from(tinyLoop.scene), [, { events }] = scene.frames(30, 1 / 30);
  assert.deepEqual([...countsOf(events).values()], Array(100).fill(Math.floor(MAX_EVENTS / 100)));
  assert.ok(events.every(({ time }) => time > 1 / 30 - 50e-6));
  assert.deepEqual(scene.summary.warningCodes, ["too-many-events"]);
});

Deno.test("a flood from a route and a clip takes no event from a busy path, nor from a crowd that all appears at once", () => {
  const points = Array.from({ length: 1000 }, (_, i) => [i, 0, 0]),
    blink = [0, 1e-6].map((time) => ({ time, bones: { head: [0, 0, 0] } }));
  const scene = Scene.from({
    version: 1,
    clips: { blink: { inline: { version: 1, keys: blink } } },
    characters: [
      { id: "route", gait: false, route: tinyLoop.scene.crowds[0].routes },
      { id: "clip", tracks: [{ clip: "blink", loop: true }] },
      { id: "path", gait: false, path: { points, duration: 0.5 }, delay: 0.1 },
    ],
    crowds: [{ id: "c", gait: false, routes: { rows: [[0.2, 0, 0, 0], [0.4, 1, 0, 0]] }, copies: 5000, every: 0 }],
  });
  const events = finish(scene.eventsBetween(0, 1)), counts = countsOf(events), left = MAX_EVENTS - 1001;
  assert.deepEqual(["path", "route", "clip"].map((id) => counts.get(id)), [1001, left >> 1, left >> 1]);
  assert.deepEqual(["appear", "remove"].map((type) => events.filter((event) => event.type === type).length), [
    5000,
    5000,
  ]);
});

Deno.test("a large scene's pose event, made in steps, is the frame's JSON", () => {
  const crowd = { id: "c", routes: { rows: [[0, 0, 0, 0], [9, 9, 0, 0]] }, copies: 300, every: 0 };
  const json = { version: 1, crowds: [crowd], camera: { yaw: 10 } };
  const rigs = { find: (name) => ({ rig: builtInRig(name), model: null }) };
  const stage = new Stage("main", resolveSettings(parseSettings({ scene: json }), rigs, Scene.from(json)), 0),
    sent = [];
  stage.linkTo({
    viewers: 1,
    cast() {},
    status() {},
    camera() {},
    report: (own) => own,
    pose: (played) => sent.push(played),
  });
  assert.ok([...stage.advance(0)].length > 10, "it pauses often");
  const text = new TextDecoder().decode(new PoseEvent("id", sent[0]).bytes(false));
  const { receivedAt: _, scene: __, ...frame } = JSON.parse(/^data: (.*)$/m.exec(text)[1]);
  const wanted = JSON.parse(JSON.stringify(toPoseFrame(Scene.from(json).frame(0, { since: -Infinity }))));
  assert.deepEqual({ ...frame, time: 0 }, wanted);
  assert.equal(frame.events.length, 301);
});

Deno.test("a file is read once, however many of a scene's clips come from it", needs("shared"), () => {
  const { scene } = JSON.parse(new TextDecoder().decode(readShared("cases/scene_with_76_clips.json"))), read = [];
  const files = { read: (_, file) => (read.push(file), { bytes: readShared(`rigs/${file}`) }) };
  const named = Object.keys(scene.clips).map((animation) => [animation, { file: "kaykit_mage.glb", animation }]);
  for (const clips of [scene.clips, Object.fromEntries(named)]) {
    assert.equal(Scene.from({ ...scene, clips }, { files }).compiled.clips.size, 76);
  }
  assert.deepEqual(read, ["kaykit_mage.glb", "kaykit_mage.glb"]);
});

Deno.test("paths that would take too much memory are refused, at the one that passes the limit", () => {
  const points = Array.from({ length: 2000 }, (_, i) => [i, 0, 0]);
  const path = { points, times: points.map((_, i) => i), ease: "inOutElastic", curve: "linear" };
  const characters = Array.from({ length: 100 }, (_, i) => ({ id: `c${i}`, path }));
  assert.throws(() => Scene.from({ version: 1, characters }), {
    code: "invalid-scene",
    message: /^At "characters\.\d\d\.path": The paths so far stop or turn back over 1000000 times/,
  });
});
