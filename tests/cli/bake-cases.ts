import assert from "node:assert/strict";
import { validateBytes } from "gltf-validator";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { frames } from "../server/support.ts";
import { example } from "../stage/scene-support.ts";
import { workspace } from "./support.ts";

const scene = {
  version: 1,
  rigs: { giant: { file: "../giant.json" } },
  clips: { take: { file: "../take.json" } },
  characters: [{ id: "a", rig: "giant", route: { file: "route.csv" }, tracks: [{ clip: "take", mask: "upperBody" }] }],
};

Deno.test("bake finds a scene's files beside it, and writes neither over them nor half a result", async () => {
  await using folder = await workspace({ "take.json": JSON.stringify(frames(31)) });
  await Deno.mkdir(folder.at("show"));
  await Deno.writeTextFile(folder.at("show/scene.json"), `\ufeff${JSON.stringify(scene)}`);
  await Deno.writeTextFile(folder.at("show/route.csv"), "time;x;y;z\r\n0;0;0;0\r\n2;0;0;2,5\r\n");
  const { code, stdout, stderr } = await folder.run("bake show/scene.json --fps 10");
  assert.equal(code, 0, stderr);
  const { frames: baked, rigs } = JSON.parse(stdout), last = baked.at(-1);
  assert.deepEqual([baked.length, last.time, last.poses[0].root.position, Object.keys(rigs)], [21, 2, [0, 0, 2.5], [
    "giant",
  ]]);
  assert.deepEqual(last.events, [{ time: 2, type: "remove", id: "a" }]);
  assert.equal((await folder.run("bake show/scene.json -o take.json")).code, 2);

  await Deno.writeTextFile(folder.at("show/route.csv"), "time,x,y,z\n0,0,0,0\n2,0,zero,2\n");
  const refused = await folder.run("bake show/scene.json -o out.json");
  assert.equal(refused.code, 1);
  assert.match(refused.stderr, /characters.0.route.*route.csv.*line 3/);
  assert.ok(!folder.list().includes("out.json"));
});

Deno.test("bake writes a valid GLB of characters with items, and of a crowd", async () => {
  await using folder = await workspace({
    "ring.json": JSON.stringify(example("swim-ring")),
    "out.json": JSON.stringify(example("evacuation")),
  });
  for (const name of ["ring", "out"]) {
    const { code, stderr } = await folder.run(`bake ${name}.json --duration 1 -o ${name}.glb`);
    assert.equal(code, 0, stderr);
    const { issues, info } = await validateBytes(await Deno.readFile(folder.at(`${name}.glb`)));
    assert.deepEqual([issues.numErrors, info.animationCount, info.hasSkins], [0, 1, true]);
  }
});

Deno.test("an item that shrinks with its holder does so in the GLB too", async () => {
  const characters = [{ id: "ann", height: -1, items: [{ item: "swim-ring", bone: "hips" }] }];
  await using folder = await workspace({ "ring.json": JSON.stringify({ version: 1, duration: 0.1, characters }) });
  const { frames: [{ poses }] } = JSON.parse((await folder.run("bake ring.json")).stdout);
  const [scale] = Object.values(poses.find((pose) => pose.attachedTo).scales);
  assert.equal((await folder.run("bake ring.json -o ring.glb")).code, 0);
  const { animations } = await new GLTFLoader().parseAsync((await Deno.readFile(folder.at("ring.glb"))).buffer, "");
  const keys = animations[0].tracks.filter(({ name }) => name.endsWith(".scale")).map(({ values }) => values[0]);
  assert.ok(scale[0] < 0.95 && keys.some((key) => Math.abs(key - scale[0]) < 1e-5), `${scale} is not among ${keys}`);
});
