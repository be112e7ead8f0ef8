// A scene on a stage, by a clock that the tests turn.
import assert from "node:assert/strict";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { toPoseFrame } from "../../src/retarget/solved.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { Scene } from "../../src/stage/scene/scene.ts";
import { finish } from "../../src/steps.ts";
import { POSES_PER_SECOND } from "../../src/stage/scene/scene-player.ts";
import { parseSettings } from "../../src/stage/settings.ts";
import { Stage } from "../../src/stage/stage.ts";
import { resolveSettings } from "../../src/stage/resolved-settings.ts";
import { assertRising, frames } from "../server/support.ts";
import { assertNear, assign, example, frameAt, place, solo } from "./scene-support.ts";

const rigRegistry = { find: (name) => ({ rig: builtInRig(name), model: null }) };

function resolved(body) {
  const settings = parseSettings(body),
    scene = settings.scene && Scene.from(settings.scene, { ...settings, rig: builtInRig(settings.rig) });
  return resolveSettings({ ...settings, scene: body.scene }, rigRegistry, scene);
}

const stageOf = (settings) => new Stage("main", resolved(settings), 0);
const one = (character) => ({ version: 1, characters: [{ id: "a", ...character }] });

/** The stage's frames for these frames of capture, at 30 Hz. */
function perform(stage, captured) {
  const chunk = chunkFromFrames(captured), origin = { timed: true };
  return captured.map((_, frame) => {
    const now = 1000 * (frame + 1) / 30;
    return toPoseFrame(
      stage.play({ source: "live", chunk, frame, origin, continues: true, receivedAt: now }, now).solved,
    );
  });
}

Deno.test("a live track gives the pose that the stage gives without a scene, planted feet and fingers included", () => {
  const captured = frames(120, { action: "walk" });
  for (
    const settings of [{}, { rig: "unity-chan", mirror: true, space: "unity" }, { root: "in-place", backend: "js" }]
  ) {
    const plain = perform(stageOf(settings), captured);
    const staged = perform(stageOf({ ...settings, scene: one({ tracks: [{ clip: "live" }] }) }), captured);
    // Planting starts while the person is still fading in, and takes a moment to forget that.
    for (const frame of [100, 119]) {
      const [found, wanted] = [staged, plain].map((all) => all[frame].poses[0]);
      assertNear(found.hips, wanted.hips, 0.005, "hips");
      assertNear(found.rotations, wanted.rotations, 0.02, "rotations");
    }
  }
});

Deno.test("a live upper body rides on a route, over legs that walk it", () => {
  const route = { rows: [[0, 0, 0, 0], [10, 0, 0, 13]] }, captured = frames(60);
  const stage = stageOf({ scene: one({ route, tracks: [{ clip: "live", mask: "upperBody" }] }) });
  const { header } = stage.scenePlayer.scene, last = (on) => assign(header, perform(on, captured).at(-1).poses[0]);
  const both = last(stage), live = last(stageOf({})), walking = assign(header, frameAt(solo({ route }), 2).poses[0]);
  for (const bone of ["rightLowerArm", "leftLowerArm", "head"]) {
    assertNear(both[bone].quaternion, live[bone].quaternion, 1e-4);
  }
  assertNear(place(both.leftFoot), place(walking.leftFoot), 1e-4);
});

Deno.test("a stand-in fades back in when capture stops", () => {
  const stage = stageOf({ scene: one({ tracks: [{ clip: "live", standIn: "idle" }] }) }),
    { header } = stage.scenePlayer.scene;
  const hand = ({ poses }) => place(assign(header, poses[0]).rightHand);
  let before = hand(perform(stage, frames(60)).at(-1)), widest = 0;
  assert.ok(before.y > 1.3);
  for (let now = 2000; now < 5000; now += 10) {
    stage.tick(now);
    const frame = finish(stage.advance(now));
    if (!frame) continue;
    widest = Math.max(widest, before.distanceTo(before = hand(toPoseFrame(frame))));
  }
  assert.ok(before.y < 1 && widest < 0.35, `${before.y} ${widest}`);
});

function watch(stage, from, to) {
  const made = [];
  for (let now = from; now < to; now += 2) made.push(finish(stage.advance(now)));
  return made.filter(Boolean);
}

Deno.test("a looping scene keeps its rate and repeats its events, while the stage's time rises", () => {
  const made = watch(stageOf({ scene: example("high-five") }), 0, 8000);
  assertNear(made.length, 240, 1);
  assertRising(made.map(({ time }) => time));
  const starts = made.flatMap(({ events }) => events).filter(({ type, id }) => type === "start" && id === "tall");
  assert.deepEqual(starts.map(({ clip, time }) => `${time} ${clip}`), [
    "0 idle",
    "0.6 high-five",
    "0 idle",
    "0.6 high-five",
  ]);
});

Deno.test("a large crowd gets fewer frames", () => {
  const crowds = [{ id: "c", copies: 450, routes: { rows: [[0, 0, 0, 0]], before: "hold", after: "hold" } }];
  assertNear(watch(stageOf({ scene: { version: 1, crowds } }), 0, 2000).length, 2 * POSES_PER_SECOND / 450, 1);
});

Deno.test("live commands give what the same commands give in a script, and a seek replays them", () => {
  const commands = [{ at: 1, do: "play", track: 1, clip: "wave", fade: 0.5 }, {
    at: 1.2,
    do: "set",
    height: -0.5,
    fade: 1,
  }];
  const stage = stageOf({ scene: one({ tracks: [{ clip: "idle" }] }) });
  for (const { at, ...command } of commands) stage.scenePlayer.command({ id: "a", ...command }, 1000 * at);
  const { poses } = frameAt(solo({ tracks: [{ clip: "idle" }], commands }), 1.4);
  assert.deepEqual(toPoseFrame(finish(stage.advance(1400))).poses, poses);
  stage.scenePlayer.command([{ do: "seek", time: 1.4 }, { do: "pause" }], 9000);
  assert.deepEqual(toPoseFrame(finish(stage.advance(12000))).poses, poses);
  stage.scenePlayer.command({ do: "resume" }, 13000);
  assertNear(stage.scenePlayer.time(13500), 1.9, 1e-9);
});

Deno.test("a change of rig keeps the scene's clock and commands, and a new scene starts afresh", () => {
  const scene = one({}), stage = stageOf({ scene });
  stage.scenePlayer.command({ do: "set", id: "a", height: 1 }, 500);
  const state = () => (({ time, players }) => [time, players[0].height])(stage.scenePlayer.state(2000));
  stage.applySettings(resolved({ scene, rig: "unity-chan" }), 1000);
  assert.deepEqual([stage.scenePlayer.scene.header.rig, ...state()], ["unity-chan", 2, 1]);
  stage.applySettings(resolved({ scene: one({ yaw: 5 }) }), 1500);
  assert.deepEqual(state(), [0.5, 0]);
});

Deno.test("commands cannot pile up without end", () => {
  const { scenePlayer } = stageOf({ scene: one({}) }), later = { do: "stop", id: "a", track: 0, at: 1e6 };
  scenePlayer.command(Array(256).fill(later), 0);
  assert.throws(() => scenePlayer.command(later, 0), /already waiting/);
  scenePlayer.command({ ...later, at: undefined }, 0);
});
