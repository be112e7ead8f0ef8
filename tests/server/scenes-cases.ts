import assert from "node:assert/strict";
import { join } from "node:path";
import { assertProblem, assertRising, frames, inProcess, nextPoses, rigFile, tempFolder } from "./support.ts";

const STAGE = "/v1/stages/main", COMMANDS = `${STAGE}/commands`;
const one = (character, rest) => ({ version: 1, characters: [{ id: "a", ...character }], ...rest });
const nod = (name) => ({ version: 1, name, keys: [{ time: 0, values: { aa: 0.5 } }] });

Deno.test("every listed example runs on a stage by itself, with a cast that describes all its poses", async () => {
  await using api = await inProcess();
  await using feed = await api.feed();
  const { scenes } = await api.json("GET", "/v1/scenes"), times = [];
  assert.deepEqual(scenes.map(({ name }) => name), ["path-walk", "lip-sync", "high-five", "swim-ring", "evacuation"]);
  for (const { scene } of scenes) {
    assert.deepEqual((await api.json("PUT", STAGE, { scene })).scene, scene);
    const { data: cast } = await feed.next("cast", ({ settings }) => settings.scene?.title === scene.title);
    for (const { time, poses, camera, scene: clock } of await nextPoses(feed, 3)) {
      times.push(time);
      assert.ok(poses.length > 0 && clock.time >= 0 && camera.distance === scene.camera.distance);
      for (const { rig, rotations, attachedTo } of poses) {
        assert.equal(rotations.length, 4 * (rig ? cast.rigs[rig] : cast).animated.length);
        assert.ok(attachedTo ? cast.scene.items[rig].slots.length > 0 : cast.scene.bodies[rig ?? cast.rig]);
      }
    }
  }
  await api.json("PATCH", STAGE, { scene: null });
  await feed.next("cast", (cast) => cast.scene === undefined);
  await api.json("POST", `${STAGE}/frames`, frames(2));
  const after = await nextPoses(feed, 3);
  assert.deepEqual(after.map(({ poses }) => poses.length), [0, 1, 1]);
  assertRising([...times, after[0].time, after[2].time]);
  assert.deepEqual(api.log.filter((line) => /error/i.test(line)), []);
});

Deno.test("commands direct the scene, and a refused list changes nothing", async () => {
  await using api = await inProcess();
  await assertProblem(api.send("POST", COMMANDS, { do: "pause" }), 409, "no-scene");
  await api.json("PUT", STAGE, { scene: one({}) });
  const play = { do: "play", id: "a", track: 2, clip: "mouth-positive", loop: true };
  const state = await api.json("POST", COMMANDS, [{ do: "pause" }, { do: "seek", time: 5 }, play]);
  assert.deepEqual([state.time, state.paused, state.players[0].tracks[0].playing[0].clip], [5, true, play.clip]);

  const refused = [{ do: "resume" }, { ...play, clip: "wave" }, { ...play, clip: "dance" }];
  await assertProblem(api.send("POST", COMMANDS, refused), 400, "unknown-clip", /"commands.2".*"dance"/);
  await assertProblem(api.send("POST", COMMANDS, { ...play, alpha: "x" }), 400, "invalid-command", /"alpha" is "x"/);
  assert.deepEqual(await api.json("GET", COMMANDS), state);
  await using feed = await api.feed();
  assert.equal((await feed.next("pose")).data.poses[0].values.happy, 0.4);
});

Deno.test("a broken scene leaves the running one untouched, and no scene makes the service read a file", async () => {
  await using api = await inProcess();
  await using folder = await tempFolder();
  const [clip, route, rig] = ["nod.json", "route.csv", "rig.json"].map((name) => join(folder.path, name));
  await Deno.writeTextFile(clip, JSON.stringify(nod("nod")));
  await Deno.writeTextFile(route, "0,0,0,0,0,0,0\n");
  await Deno.writeTextFile(rig, rigFile());
  await api.json("PUT", STAGE, { scene: one({}) });
  const state = await api.json("POST", COMMANDS, { do: "pause" });
  for (
    const [scene, code, detail] of [
      [one({}, { clips: { nod: { file: clip } } }), "unknown-clip", /"clips.nod".*upload/],
      [one({ items: [{ item: "hat" }] }, { items: { hat: { file: clip } } }), "unknown-item", /upload/],
      [one({ rig: "mine" }, { rigs: { mine: { file: rig } } }), "unknown-rig", /upload/],
      [one({ route: { file: route } }), "invalid-scene", /reads no files/],
      [one({ route: { csv: "0,0,0,0,0,0,0\n1,0,x,0,0,0,0" } }), "invalid-route", /line 2/],
      [one({ height: 9 }), "invalid-scene", /characters.0.height/],
      ["path-walk", "invalid-option", /GET \/v1\/scenes/],
    ]
  ) await assertProblem(api.send("PUT", STAGE, { scene }), 400, code, detail);
  await api.json("PATCH", STAGE, { mirror: true });
  assert.deepEqual(await api.json("GET", COMMANDS), state);
});

Deno.test("a scene and its uploads survive a restart, and what it uses cannot be taken from it", async () => {
  await using folder = await tempFolder();
  const scene = one({ rig: "giant", tracks: [{ clip: "nod" }], items: [{ item: "hat" }] }, {
    clips: { nod: { file: "nod.json", animation: "nod" } },
    items: { hat: { file: "hat.gltf" } },
  });
  const hat = JSON.stringify({ asset: { version: "2.0" }, nodes: [{ name: "hat" }], scenes: [{ nodes: [0] }] });
  {
    await using api = await inProcess({ data: folder.path });
    await api.json("PUT", "/v1/rigs/giant", rigFile({ size: 2 }));
    await api.json("PUT", "/v1/items/hat.gltf", hat);
    assert.deepEqual((await api.json("PUT", "/v1/clips/nod.json", nod("nod"))).clips, [{ name: "nod", duration: 0 }]);
    await assertProblem(api.send("PUT", "/v1/clips/bad", "{}"), 400, "invalid-clip");
    await api.json("PUT", STAGE, { scene });
  }
  await using api = await inProcess({ data: folder.path });
  await using feed = await api.feed();
  const { models } = (await feed.next("cast")).data;
  assert.equal(await (await api.send("GET", models["item/hat"].url)).text(), hat);
  assert.ok(models.giant.url);
  assert.equal((await feed.next("pose")).data.poses[0].values.aa, 0.5);

  for (const [path, code] of [["rigs/giant", "rig"], ["clips/nod.json", "clip"], ["items/hat.gltf", "item"]]) {
    await assertProblem(api.send("DELETE", `/v1/${path}`), 409, `${code}-in-use`);
  }
  await assertProblem(api.send("PUT", "/v1/clips/nod.json", nod("renamed")), 400, "unknown-clip", /"clips.nod"/);
  await api.json("PUT", "/v1/clips/nod.json", { ...nod("nod"), keys: [{ time: 0, values: { aa: 1 } }] });
  await feed.next("pose", ({ poses }) => poses[0].values.aa === 1);
  await api.json("PUT", STAGE, {});
  await api.json("DELETE", "/v1/clips/nod.json");
  assert.deepEqual(await api.json("GET", "/v1/clips"), { files: [] });
});

Deno.test("an upload that has changed on disk is refused, and neither played nor handed on", async () => {
  await using api = await inProcess();
  const scene = one({ tracks: [{ clip: "nod" }] }, { clips: { nod: { file: "changed" } } });
  const { revision } = await api.json("PUT", "/v1/clips/changed", nod("nod"));
  await api.json("PUT", STAGE, { scene });
  const folder = join(api.data, "clips"),
    { name } = Deno.readDirSync(folder).find(({ name }) => name.includes(revision));
  await Deno.writeTextFile(join(folder, name), JSON.stringify(nod("nod")).replace("0.5", "0.9"));
  await assertProblem(api.send("GET", `${STAGE}/scene/download`), 400, "invalid-file", /"changed" is lost or damaged/);
  await api.stop();
  // A new thread has no copy of the clip from its upload.
  await using again = await inProcess({ data: api.data, pool: { workers: 1 } });
  await again.json("GET", "/v1/stages");
  assert.match(again.log.join(), /"changed" is lost or damaged/);
});
