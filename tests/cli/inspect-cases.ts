import assert from "node:assert/strict";
import { blockFigure } from "../rig/support/block-figure.ts";
import { frames, rigFile } from "../server/support.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { workspace } from "./support.ts";

Deno.test("inspect reports a recording's frames, rate, people, floor and share inferred", async () => {
  const list = frames(31, { people: 2, pitch: 10, height: 1.2 }).map((frame, i) => ({ ...frame, time: i / 15 }));
  for (const { bodies } of list) for (const { joints } of bodies) if (joints) joints[7].trackingState = 1;
  await using folder = await workspace({ "two.json": JSON.stringify(list) });
  const [json, text] = await Promise.all([folder.run("inspect two.json --json"), folder.run("inspect two.json")]);
  const { kind, rate, seconds, people, inferred } = JSON.parse(json.stdout);
  assert.deepEqual([kind, rate, seconds, inferred], ["recording", 15, 2, 1 / 25]);
  assert.deepEqual(people.map((person) => person.frames), [31, 31]);
  assert.match(
    text.stdout,
    /31 in 2.00 s[^]*15.0 Hz\n[^]*own plane; sensor 1.20 m high, tilted 10.0°[^]*4.0% inferred/,
  );
});

Deno.test("inspect tells a rig by its content, and shows its nodes even when it is refused", async () => {
  await using folder = await workspace({ "legless.json": rigFile({ without: "leftUpperLeg" }) });
  const [good, refused] = await Promise.all([
    folder.run("inspect giant.json --json"),
    folder.run("inspect legless.json"),
  ]);
  const { kind, missing, bones } = JSON.parse(good.stdout);
  assert.deepEqual([good.code, kind, missing, bones[0].bone], [0, "rig", [], "hips"]);
  assert.equal(refused.code, 1);
  assert.match(refused.stdout, /Missing required bones: .*leftUpperLeg/);
  assert.match(refused.stderr, /--bone /);
});

Deno.test("inspect tells real rigs from real recordings without their extensions", needs("shared"), async () => {
  await using folder = await workspace();
  const kinds = {
    "rigs/kaykit_mage.glb": "rig",
    "rigs/rigify_quaternius/AnimationLibrary_Godot_Standard.gltf": "rig",
    "clips/cmu_01_01.bvh": "rig",
    "recordings/kinectron_demo.json": "recording",
  };
  await Promise.all(
    Object.entries(kinds).map(async ([path, kind], i) => {
      await Deno.symlink(sharedPath(`data/${path}`), folder.at(`file${i}`));
      const { stdout, stderr } = await folder.run(`inspect file${i} --json`);
      assert.equal(JSON.parse(stdout).kind, kind, stderr);
    }),
  );
});

Deno.test("inspect lists the volumes of a .gltf, whose compressed mesh is in a file beside it", async () => {
  const { json, binary } = await blockFigure(undefined, { storage: "draco" });
  const gltf = JSON.stringify({ ...json, buffers: [{ uri: "my%20hero.bin", byteLength: binary.length }] });
  await using folder = await workspace({ "hero.gltf": gltf });
  await Deno.writeFile(folder.at("my hero.bin"), binary);
  const [report, text] = await Promise.all([folder.run("inspect hero.gltf --json"), folder.run("inspect hero.gltf")]);
  assert.equal(JSON.parse(report.stdout).volumes.source, "mesh");
  assert.match(text.stdout, /Body volumes, from the mesh[^]*\nhead +0\.2[78]\d x 0\.2[78]\d x 0\.2[78]\d /);
});
