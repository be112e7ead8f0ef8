import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import { bakeScene } from "../../src/mod.ts";
import { builtInClip } from "../../src/motion/clips/built-in.ts";
import { needs } from "../support/needs.ts";
import { busInProcess, pause } from "./bus/support.ts";
import { assertProblem, inProcess, rigFile } from "./support.ts";

const STAGE = "/v1/stages/main", SCENE = `${STAGE}/scene`, EDITS = `${SCENE}/edits`, COMMANDS = `${STAGE}/commands`;
const one = (rest) => ({ version: 1, title: "One", characters: [{ id: "a" }], ...rest });
const write = (command) => ({ edits: [{ edit: "add-command", command: { id: "a", track: 1, ...command } }] });
const WAVE = write({ do: "play", clip: "wave" });
const holdAt = (api, time) => api.json("POST", COMMANDS, [{ do: "pause" }, { do: "seek", time }]);
const savedNames = async (api) => (await api.json("GET", "/v1/saved-scenes")).scenes.map(({ name }) => name);

Deno.test("an edit keeps the clock, lengthens the scene, reaches viewers and survives a restart", async () => {
  await using api = await inProcess();
  const opened = await api.json("PUT", SCENE, one({ duration: 4 }));
  await using feed = await api.feed();
  await holdAt(api, 20);
  const { revision, scene } = await api.json("POST", EDITS, { ...WAVE, revision: opened.revision });
  const { data: cast } = await feed.next("cast", ({ settings }) => settings.scene.commands);
  const over = scene.duration - 20 - cast.scene.clips.find(({ name }) => name === "wave").duration;
  assert.deepEqual(scene.commands, [{ at: 20, do: "play", id: "a", track: 1, clip: "wave" }]);
  assert.ok(over > 0 && over < 0.11, `${scene.duration}`);
  const { time, paused } = await api.json("GET", COMMANDS);
  assert.deepEqual([time, paused], [20, true]);
  await api.json("POST", `${SCENE}/save`, { name: "One" });

  await api.stop();
  await using again = await inProcess({ data: api.data });
  assert.deepEqual(await again.json("GET", SCENE), {
    revision,
    scene,
    saved: "One",
    example: null,
    undo: null,
    redo: null,
  });
});

Deno.test("a scene grows for the clip that ends its track, and for nothing that was cut off before", async () => {
  await using api = await inProcess();
  await api.json(
    "PUT",
    SCENE,
    one({ duration: 4, commands: [{ at: 3, do: "play", id: "a", track: 1, clip: "idle" }] }),
  );
  const durationAfter = async (command) => (await api.json("POST", EDITS, write(command))).scene.duration;
  const idle = builtInClip("idle").duration, wave = builtInClip("wave").duration;
  assert.equal(await durationAfter({ at: 1, do: "play", clip: "idle" }), 4);
  assert.equal(await durationAfter({ at: 3.5, do: "set", speed: 0.1 }), 4);
  const played = await durationAfter({ at: 3.9, do: "play", clip: "wave" });
  const queued = await durationAfter({ at: 3.9, do: "queue", clip: "idle" });
  assert.ok(Math.abs(played - 3.9 - wave) < 0.11 && Math.abs(queued - played - idle) < 0.11, `${played} ${queued}`);
});

Deno.test("commands that are written across the end of a loop keep their order", async () => {
  await using api = await inProcess();
  await api.json("PUT", SCENE, one({ duration: 0.3, loop: true }));
  let scene;
  for (let i = 0; i < 4; i++, await pause(200)) ({ scene } = await api.json("POST", EDITS, write({ do: "stop" })));
  scene.commands.slice(1).forEach(({ at }, i) => assert.ok(at > scene.commands[i].at + 0.19 && at < scene.duration));
  assert.equal((await holdAt(api, 0)).runsOnTo, undefined);
});

Deno.test("a refused edit changes nothing, and says why", async () => {
  await using api = await inProcess();
  await assertProblem(api.send("POST", EDITS, WAVE), 409, "no-scene");
  await assertProblem(api.send("POST", `${SCENE}/undo`), 409, "nothing-to-undo");
  const before = await api.json("PUT", SCENE, one({ duration: 4, loop: true }));
  for (
    const [body, status, code, detail] of [
      [{ ...WAVE, revision: "0" }, 409, "stale-revision"],
      [{ edits: [{ edit: "paint" }] }, 400, "invalid-edit", /set-curve/],
      [write({ do: "play", clip: "dance" }), 400, "unknown-clip", /"dance"/],
      [{ edits: [...WAVE.edits, { edit: "remove-command", index: 1 }] }, 400, "invalid-scene", /"edits.1".*0 to 0/],
      [{ edits: [{ edit: "remove-waypoint", id: "a", index: 0 }] }, 400, "unknown-character", /paths/],
    ]
  ) await assertProblem(api.send("POST", EDITS, body), status, code, detail);
  for (const body of [null, [], { version: 2 }]) {
    await assertProblem(api.send("PUT", SCENE, body), 400, "invalid-scene");
  }
  assert.deepEqual(await api.json("GET", SCENE), before);
  assert.deepEqual([await savedNames(api), (await api.json("GET", COMMANDS)).runsOnTo], [[], undefined]);
});

Deno.test("edits that race are all made, and undo and redo go over each of them and over a change of scene", async () => {
  await using api = await inProcess();
  await api.json("PUT", SCENE, one());
  await Promise.all([1, 2, 3].map((at) => api.json("POST", EDITS, write({ do: "stop", at }))));
  await api.json("PATCH", STAGE, { scene: null });
  const counts = [];
  for (const step of ["undo", "undo", "undo", "redo"]) {
    counts.push((await api.json("POST", `${SCENE}/${step}`)).scene.commands.length);
  }
  assert.deepEqual(counts, [3, 2, 1, 2]);
  assert.equal((await api.json("POST", EDITS, WAVE)).redo, null);
});

Deno.test("a scene that is replaced is kept as a draft, once, if it has changes that are not saved", async () => {
  await using api = await inProcess();
  const [{ scene: example }] = (await api.json("GET", "/v1/scenes")).scenes;
  assert.equal((await api.json("PUT", SCENE, example)).example, "path-walk");
  for (const title of ["Untouched", "a/b"]) await api.json("PUT", SCENE, one({ title }));
  const { scene } = await api.json("POST", EDITS, WAVE);
  await api.json("PUT", SCENE, scene);
  for (const step of ["DELETE", "undo", "DELETE", "undo"]) {
    await (step === "undo" ? api.json("POST", `${SCENE}/undo`) : api.json(step, SCENE));
  }
  assert.deepEqual(await savedNames(api), ["a b (draft)"]);
  assert.deepEqual(await api.json("GET", "/v1/saved-scenes/a b (draft)"), scene);
  await assertProblem(api.send("POST", `${SCENE}/save`, { name: "a b (draft)" }), 409, "scene-exists");
  assert.equal((await api.json("POST", `${SCENE}/save`, { name: "Mine" })).scene.title, "Mine");
  await api.json("DELETE", "/v1/saved-scenes/a b (draft)");
  await api.json("DELETE", SCENE);
  assert.deepEqual(await savedNames(api), ["Mine"]);
  await assertProblem(api.send("GET", "/v1/saved-scenes/other"), 404, "unknown-scene");
});

Deno.test("opening the same scene again starts it over, without live commands or trials", async () => {
  await using api = await inProcess();
  const play = { do: "play", id: "a", track: 1, clip: "wave" };
  await api.json("PUT", SCENE, one());
  await holdAt(api, 500);
  await api.json("POST", COMMANDS, { ...play, at: 0 });
  assert.ok((await api.json("POST", `${SCENE}/trial`, { ...play, track: 2 })).players[0].trying);
  await api.json("PUT", SCENE, one());
  const { time, paused, players } = await api.json("GET", COMMANDS);
  assert.deepEqual([time < 400, paused, players], [true, false, [{ id: "a", height: 0, tracks: [] }]]);
});

Deno.test("a download bakes, with nothing else, to the poses that the stage shows", async () => {
  await using api = await inProcess();
  const nod = { version: 1, keys: [{ time: 0, values: { aa: 0.5 } }] };
  await api.json("PUT", "/v1/rigs/same", rigFile({ size: 0.5 }));
  await api.json("PUT", "/v1/rigs/same/bone-map", { neck: null });
  await api.json("PUT", "/v1/clips/same", nod);
  await api.json("PUT", STAGE, { rig: "same", scene: one({ duration: 1 }) });
  await holdAt(api, 0);
  const edits = [
    { edit: "add-clip", name: "nod", clip: { file: "same" } },
    ...write({ do: "play", clip: "nod" }).edits,
  ];
  await api.json("POST", EDITS, { edits });
  const files = unzipSync(await (await api.send("GET", `${SCENE}/download`)).bytes());
  assert.deepEqual(Object.keys(files), ["one.json", "rigs/same", "clips/same"]);
  const [baked] = bakeScene(files["one.json"], { readFile: (file) => files[file] }).frames[0].poses;
  await using feed = await api.feed();
  const [shown] = (await feed.next("pose")).data.poses;
  assert.deepEqual([baked.values, baked.rotations.length], [{ aa: 0.5 }, shown.rotations.length]);
  assert.ok(Math.abs(baked.hips[1] - shown.hips[1]) < 1e-4 && shown.hips[1] < 0.6);
});

Deno.test("the view token can neither edit nor read the documents", async () => {
  await using api = await inProcess({ token: "full", viewToken: "view" });
  const { paths } = await api.json("GET", "/openapi.json");
  const ours = Object.keys(paths).filter((path) => /\/scene(\/|$)|saved-scenes/.test(path));
  assert.equal(ours.length, 9);
  for (const path of ours) {
    for (const method of Object.keys(paths[path])) {
      await assertProblem(
        api.send(method.toUpperCase(), `${path.replace(/\{\w+\}/, "main")}?token=view`),
        403,
        "view-only",
      );
    }
  }
});

Deno.test("instances on a bus edit one document and share the saved scenes", needs("nats"), async () => {
  await using bus = await busInProcess();
  const a = await bus.join(), b = await bus.join();
  await a.json("PUT", SCENE, one());
  await holdAt(a, 7);
  const { scene } = await b.json("POST", EDITS, WAVE);
  assert.deepEqual([scene.commands[0].at, (await b.json("GET", COMMANDS)).time], [7, 7]);
  await b.json("POST", `${SCENE}/save`, { name: "One" });
  assert.equal((await a.json("POST", `${SCENE}/undo`)).scene.commands, undefined);
  assert.deepEqual(await b.json("GET", `${SCENE}/download`), one());
  await a.stop();
  assert.deepEqual([(await b.json("GET", SCENE)).scene, await b.json("GET", "/v1/saved-scenes/One")], [one(), scene]);
  await b.json("DELETE", "/v1/saved-scenes/One");
  assert.deepEqual(await savedNames(await bus.join({ data: a.data })), []);
});
