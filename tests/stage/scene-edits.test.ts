import assert from "node:assert/strict";
import * as fc from "fast-check";
import { applyEdits } from "../../src/stage/scene/edit/apply.ts";
import { RUN_ON_SECONDS } from "../../src/stage/scene/scene-clock.ts";
import { ScenePlayer } from "../../src/stage/scene/scene-player.ts";
import { Scene } from "../../src/stage/scene/scene.ts";

const one = (character, rest) => ({ version: 1, characters: [{ id: "a", ...character }], ...rest });
const edited = (scene, edits, time = 0) => JSON.parse(JSON.stringify(applyEdits(scene, edits, time)));
const write = (command, rest) => ({ edit: "add-command", command: { id: "a", track: 1, ...command }, ...rest });
const SQUARE = [[0, 0, 0], [4, 0, 0], [4, 0, 4], [0, 0, 4]];

Deno.test("a set corrects a play that is fading in or a set of its moment, and is otherwise a command", () => {
  let scene = edited(one({}), [write({ do: "play", clip: "wave", fade: 0.5, speed: 1 })], 2.0004);
  scene = edited(scene, [write({ do: "set", alpha: 0.25 })], 2.5);
  for (const alpha of [0.5, 0.75]) scene = edited(scene, [write({ do: "set", alpha })], 3);
  scene = edited(scene, [write({ do: "set", alpha: 0, fade: 2 }, { ended: true })], 6);
  assert.deepEqual(scene.commands, [
    { at: 2, do: "play", id: "a", track: 1, clip: "wave", fade: 0.5, alpha: 0.25 },
    { at: 3, do: "set", id: "a", track: 1, alpha: 0.75 },
    { at: 4, do: "set", id: "a", track: 1, alpha: 0, fade: 2 },
  ]);
});

Deno.test("a waypoint's wait, name and time stay with it as others come and go", () => {
  const path = { points: SQUARE, waits: [0, 1, 0, 0], names: [null, "b", "c", null], times: [0, 2, 7, 9] };
  const scene = edited(one({ path }), [
    { edit: "add-waypoint", id: "a", index: 2, point: [4, 0, 1] },
    { edit: "remove-waypoint", id: "a", index: 4 },
  ]);
  const { poses, events } = Scene.from(scene).frame(7, { since: 1 });
  assert.deepEqual(events.filter(({ type }) => type === "waypoint").map(({ time, name }) => [time, name ?? null]), [
    [2, "b"],
    [4, null],
    [7, "c"],
  ]);
  assert.deepEqual(poses[0].scene.root.position.map(Math.round), SQUARE[2]);
});

Deno.test("any run of waypoint edits leaves a path that plays, and a ring stays a ring", () => {
  const ring = [...SQUARE, SQUARE[0]], coordinate = fc.integer({ min: 5, max: 50 });
  const paths = fc.constantFrom(
    { points: SQUARE, waits: [1, 0, 2, 0], times: [0, 3, 5, 9] },
    { points: SQUARE, closed: true, times: [1, 2, 3, 4, 5], leadIn: true },
    { points: ring, closed: true, times: [0, 1, 2, 3, 4], names: ["a", "b", "c", "d", null] },
    { points: ring, closed: true, curve: "hermite", tangents: ring },
  );
  const steps = fc.array(fc.tuple(fc.constantFrom("add", "move", "remove"), fc.nat(), coordinate), { maxLength: 8 });
  fc.assert(
    fc.property(paths, steps, (path, steps) => {
      let scene = one({ path, gait: false, position: [-1, 0, 0] });
      steps.forEach(([verb, place, x], i) => {
        const index = place % (scene.characters[0].path.points.length + Number(verb === "add"));
        try {
          scene = edited(scene, [{ edit: `${verb}-waypoint`, id: "a", index, point: [x, 0, 10 + i] }]);
        } catch (error) {
          assert.match(error.message, /to spare|between the two/);
        }
      });
      const { points } = scene.characters[0].path;
      assert.ok(Scene.from(scene).duration > 0);
      if (path.points === ring) assert.deepEqual(points[0], points.at(-1));
    }),
    { numRuns: 60 },
  );
});

const cueAt = (player, seconds) => player.state(1000 * seconds).players[0].tracks.find(({ track }) => track === 1)?.cue;

Deno.test("a trial outlasts loops, seeks and a long sweep, and leaves the script as it was", () => {
  const commands = [{ at: 3, do: "play", id: "a", track: 1, clip: "idle" }];
  const json = one({}, { duration: 4, loop: true, commands }), first = new ScenePlayer(Scene.from(json), 0);
  first.tryOut({ do: "play", id: "a", track: 1, clip: "wave", loop: true, mask: "upperBody" }, 2000);
  for (let i = 1; i <= 1000; i++) first.tryOut({ do: "set", id: "a", track: 1, alpha: i / 2000 }, 2000 + i);
  first.command({ do: "seek", time: 0 }, 9000);
  const player = new ScenePlayer(Scene.from(json), 9500, first), { clip, alpha, age, mask } = cueAt(player, 10);
  assert.deepEqual([clip, alpha, Math.round(age), mask], ["wave", 0.5, 8, "upperBody"]);
  player.endTrials();
  assert.deepEqual([cueAt(player, 10), cueAt(player, 12.5).clip], [undefined, "idle"]);
});

Deno.test("a loop that is written into runs on, and then starts again", () => {
  const { clock } = new ScenePlayer(Scene.from(one({}, { duration: 4, loop: true })), 0);
  clock.runOn(7000);
  assert.deepEqual([clock.time(9000), clock.runsOnTo(9000)], [5, 3 + RUN_ON_SECONDS]);
  assert.deepEqual([clock.time(12_000 + 1000 * RUN_ON_SECONDS), clock.runsOnTo(0)], [1, undefined]);
});
