import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { simulatedId } from "../../src/capture/simulator/sensor.ts";
import { planBatch } from "../../src/cli/batch/plan.ts";
import { exportOf } from "../export/support/exports.ts";
import { assertValid, glbParts } from "../export/support/peers.ts";
import { frames } from "../server/support.ts";
import { finished, workspace } from "./support.ts";

const TAKE = JSON.stringify(frames(31)), PAIR = JSON.stringify(frames(10, { people: 2 }));
const tree = (path) => readdirSync(path, { recursive: true }).map((name) => name.replaceAll("\\", "/")).sort();

async function withFiles(files) {
  const folder = await workspace();
  for (const [name, text] of Object.entries(files)) {
    await Deno.mkdir(folder.at(`${name}/..`), { recursive: true });
    await Deno.writeTextFile(folder.at(name), text);
  }
  return folder;
}

Deno.test("the output's ending or --format chooses the format, and --from and --to trim", async () => {
  await using folder = await workspace();
  const [named, piped] = await Promise.all(
    ["-o out.VRMA", "--format csv"].map((flags) => folder.run(`retarget take.json --from 0.5 --to 0.9 ${flags}`)),
  );
  const wanted = (format) => exportOf(frames(31), { format, from: 0.5, to: 0.9 });
  assert.deepEqual([named.code, named.stdout, named.stderr], [0, "", ""]);
  assert.deepEqual(await Deno.readFile(folder.at("out.VRMA")), (await wanted("vrma")).bytes);
  assert.equal(piped.stdout, (await wanted("csv")).text);
});

Deno.test("several people get a file each, named by id", async () => {
  await using folder = await workspace({ "pair.json": PAIR });
  const { code, stderr } = await folder.run("retarget pair.json -o out.bvh");
  const names = [0, 1].map((person) => `out.${simulatedId(person)}.bvh`);
  assert.deepEqual([code, folder.list().filter((name) => name.startsWith("out"))], [0, names]);
  assert.equal(stderr, names.map((name) => `wrote ${name}\n`).join(""));
});

Deno.test("a .gltf's buffers are embedded from its own folder, and from nowhere else", async () => {
  const { json, binary } = glbParts((await exportOf(frames(2), { format: "glb" })).bytes);
  const gltf = (uri) => JSON.stringify({ ...json, buffers: [{ uri, byteLength: binary.length }] });
  await using folder = await withFiles({
    "m/good.gltf": gltf("my%20body.bin"),
    "m/up.gltf": gltf("../body.bin"),
    "m/link.gltf": gltf("link.bin"),
  });
  for (const name of ["m/my body.bin", "body.bin"]) await Deno.writeFile(folder.at(name), binary);
  await Deno.symlink(folder.at("body.bin"), folder.at("m/link.bin"));
  const [good, ...bad] = await Promise.all(
    ["good", "up", "link"].map((name) => folder.run(`retarget take.json --rig m/${name}.gltf -o ${name}.glb`)),
  );
  assert.equal(good.code, 0, good.stderr);
  await assertValid(await Deno.readFile(folder.at("good.glb")));
  for (const { code, stderr } of bad) assert.deepEqual([code, /buffer .* is missing/.test(stderr)], [1, true]);
});

Deno.test("a batch reports a bad file, converts the rest as they would be alone, and exits with 1", async () => {
  await using folder = await withFiles({
    "in/a.json": TAKE,
    "in/bad.json": '{"bodies": 3}',
    "in/day 2/pair.json": PAIR,
    "in/README.md": "Takes",
    "in/.hidden": "",
  });
  const { code, stdout, stderr } = await folder.run("retarget in take.json gone.json --format bvh --mirror -o out");
  const pair = [0, 1].map((person) => `day 2/pair.${simulatedId(person)}.bvh`);
  assert.deepEqual([code, stdout, tree(folder.at("out"))], [1, "", ["a.bvh", "day 2", ...pair, "take.bvh"]], stderr);
  assert.match(stderr, /^error: in.bad\.json: /m);
  assert.match(stderr, /^error: gone\.json: Cannot read/m);
  assert.match(stderr, /Converted 3 of 5/);
  assert.ok(!stderr.includes("\r"), "there is no bar without a terminal");
  assert.equal(await folder.read("out/a.bvh"), (await exportOf(frames(31), { format: "bvh", mirror: true })).text);
});

Deno.test("a batch names its outputs apart, and does not take its own output folder for input", async () => {
  await using folder = await withFiles({
    "in/a.json": TAKE,
    "in/a.jsonl": TAKE,
    "in/b.json.gz": "",
    "in/out/old.json": "",
  });
  await Deno.symlink(folder.at("in"), folder.at("in/loop"));
  const jobs = planBatch([folder.at("in"), folder.at("in/a.json")], folder.at("in/out"), "glb");
  assert.deepEqual(
    jobs.map(({ output }) => output),
    ["a.json", "a.jsonl", "b"].map((name) => folder.at(`in/out/${name}.glb`)),
  );
});

Deno.test("what would overwrite an input, or send two things to one place, is refused before any file is made", async () => {
  await using folder = await withFiles({ "in/TAKE.json": TAKE, "in/other.json": TAKE, "pair.json": PAIR });
  const before = tree(folder.path);
  const cases = [
    ["in -o in", /also an input/],
    ["take.json in/TAKE.json -o out", /would both be written/],
    ["take.json pair.json", /need a folder/],
    ["take.json pair.json -o out.bvh", /need a folder/],
    ["pair.json --format bvh", /stdout takes one.*--follow/],
    ["take.json --format bvh -o out.glb", /does not go with/],
  ];
  await Promise.all(cases.map(async ([line, message]) => {
    const { code, stdout, stderr } = await folder.run(`retarget ${line}`);
    assert.deepEqual([code, stdout], [2, ""], `${line}: ${stderr}`);
    assert.match(stderr, message);
  }));
  assert.deepEqual(tree(folder.path), before);
});

Deno.test("a folder of one-frame files is one recording in a batch, and none of its frames is overwritten", async () => {
  const files = frames(4).map((frame, i) => [`in/take.1/${i}.json`, JSON.stringify(frame)]);
  await using folder = await withFiles(Object.fromEntries(files));
  const lines = ["in --format bvh -o out", "in/take.1 -o in/take.1/2.json"];
  const [batch, over] = await Promise.all(lines.map((line) => folder.run(`retarget ${line}`)));
  assert.deepEqual([batch.code, over.code], [0, 2], batch.stderr + over.stderr);
  assert.match(await folder.read("out/take.1.bvh"), /^Frames: 4$/m);
});

Deno.test("Ctrl-C in a batch leaves only whole files", { ignore: Deno.build.os === "windows" }, async () => {
  await using folder = await workspace();
  await new Deno.Command("mkfifo", { args: [folder.at("slow.json")] }).output();
  const child = folder.spawn("retarget take.json slow.json -o out");
  // This opens once the batch has reached the pipe, which then keeps it waiting.
  using _pipe = await Deno.open(folder.at("slow.json"), { write: true });
  child.kill("SIGINT");
  assert.equal((await finished(child)).code, 130);
  await child.stdin.close();
  for (const name of tree(folder.at("out"))) {
    assert.equal(JSON.parse(await folder.read(`out/${name}`)).frames.length, 31);
  }
});
