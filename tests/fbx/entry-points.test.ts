// FBX on the command line and over HTTP. The files are simulated.
import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { bakeScene, convert, loadRig } from "../../src/mod.ts";
import { workspace } from "../cli/support.ts";
import { assertProblem, inProcess } from "../server/support.ts";
import { assertPlaysClip, mixamoCharacter, mixamoClip, RED_PNG } from "./support/mixamo.ts";
import { FbxScene } from "./support/scene.ts";

const [CHARACTER, CLIP] = [mixamoCharacter().binary(), mixamoClip().binary()];

function bow() {
  const scene = new FbxScene(), node = scene.node("string", { "Lcl Translation": [0, 20, 0] }, 0n, "Mesh");
  scene.geometry(node, [[0, 0, 0], [9, 0, 0], [0, 9, 0]], [[0, 1, 2]]);
  scene.animate(scene.layer(scene.take("draw", 2)), node, "Lcl Translation", { Z: [[0, 0], [2, 30]] });
  return scene.binary();
}

const SCENE = {
  version: 1,
  clips: { wave: { file: "wave.fbx" } },
  items: { bow: { file: "bow.fbx" } },
  characters: [{ id: "a", rig: "hero", tracks: [{ clip: "wave" }], items: [{ item: "bow", bone: "leftHand" }] }],
};

Deno.test("one command makes a GLB of an FBX character, the texture beside it and an FBX clip", async () => {
  await using folder = await workspace();
  await Deno.mkdir(folder.at("clips"));
  const files = {
    "hero.fbx": mixamoCharacter({ embeds: false }).binary(),
    "skin.png": RED_PNG,
    "clips/wave.fbx": CLIP,
    "clips/text.FBX": mixamoClip().ascii(),
  };
  for (const [name, bytes] of Object.entries(files)) await Deno.writeFile(folder.at(name), bytes);
  for (const line of ["clips/wave.fbx -o one.glb", "clips --format glb -o out/"]) {
    const { code, stderr } = await folder.run(`retarget ${line} --rig hero.fbx --raw`);
    assert.equal(code, 0, stderr);
  }
  for (const name of ["one.glb", "out/wave.glb", "out/text.glb"]) {
    await assertPlaysClip(await Deno.readFile(folder.at(name)));
  }
  assert.match((await folder.run("inspect hero.fbx")).stdout, /hero: FBX, .*22 of 52 bones[^]*mixamorig:Hips/);
});

Deno.test("the library finds an FBX's texture through readFile, and bakes a scene of FBX files", async () => {
  const readFile = (uri) => uri === "skin.png" ? RED_PNG : undefined;
  const rig = loadRig(mixamoCharacter({ embeds: false }).ascii(), { readFile });
  await assertPlaysClip((await convert(new Blob([CLIP]), { rig, format: "glb", raw: true })).files[0].bytes);
  await assert.rejects(convert(CLIP, { animation: "Run" }), { code: "unknown-clip", message: /"mixamo.com"/ });

  const files = { "hero.fbx": CHARACTER, "wave.fbx": CLIP, "bow.fbx": bow() };
  const { frames, rigs } = bakeScene({ ...SCENE, rigs: { hero: { file: "hero.fbx" } } }, {
    readFile: (name) => files[name],
  });
  assert.notDeepEqual(frames[0].poses[0].rotations, frames[15].poses[0].rotations);
  assert.deepEqual(rigs["item/bow"].skeleton.find(({ name }) => name === "string").translation, [0, 0.2, 0]);
});

Deno.test("the service takes FBX as a rig, an input, a clip and an item", async () => {
  await using api = await inProcess();
  const { format, model } = await api.json("PUT", "/v1/rigs/hero", CHARACTER);
  assert.deepEqual([format, model.format], ["fbx", "fbx"]);
  assert.deepEqual(await (await api.send("GET", model.url)).bytes(), CHARACTER);
  for (const clip of [CLIP, gzipSync(mixamoClip().ascii())]) {
    await assertPlaysClip(
      await (await api.send("POST", "/v1/retarget?rig=hero&format=glb&raw=true", clip)).bytes(),
    );
  }

  assert.deepEqual((await api.json("PUT", "/v1/clips/wave.fbx", CLIP)).clips, [{ name: "mixamo.com", duration: 1 }]);
  assert.deepEqual((await api.json("PUT", "/v1/items/bow.fbx", bow())).clips, [{ name: "draw", duration: 2 }]);
  await api.json("PUT", "/v1/stages/main", { scene: SCENE });
  await using feed = await api.feed();
  const { data: { models } } = await feed.next("cast");
  assert.deepEqual([models.hero.format, models["item/bow"].format], ["fbx", "fbx"]);
});

Deno.test("the service refuses a damaged or old FBX wherever it is sent", async () => {
  await using api = await inProcess();
  for (const [method, path] of [["PUT", "rigs/a"], ["PUT", "clips/a"], ["PUT", "items/a"], ["POST", "retarget"]]) {
    const code = path === "items/a" ? "invalid-item" : "invalid-fbx";
    await assertProblem(
      api.send(method, `/v1/${path}`, CLIP.subarray(0, 5000)),
      400,
      code,
      /cut off after 5000 bytes/,
    );
    await assertProblem(
      api.send(method, `/v1/${path}`, mixamoClip().binary({ version: 6100 })),
      400,
      code,
      /version 6100/,
    );
  }
});
