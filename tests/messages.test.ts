// What users read at each door: the file's name, what it looks like, and the words of that place.
import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { bakeScene, convert, LiveRetargeter, loadRig, retarget } from "../src/mod.ts";
import { describeWrongFile } from "../src/text/file-kind.ts";
import { table } from "./capture/layout-samples.ts";
import { workspace } from "./cli/support.ts";
import { frames, inProcess, rigFile, untimed } from "./server/support.ts";
import { WRONG_FILES, wrongFilesFor } from "./support/wrong-files.ts";

const json = JSON.stringify, bytesOf = (name) => WRONG_FILES.find((file) => file.name === name).bytes;
const KINDS = ["rig", "clip", "item"];
const FLAG = /(^|\s)--?[a-z]|posewire inspect/, QUERY = /[?&]\w+=|"[a-z]+[A-Z]\w+"/;
const sceneWith = (kind, file) => ({
  version: 1,
  [`${kind}s`]: { it: { file } },
  characters: [{
    id: "a",
    ...{ rig: { rig: "it" }, clip: { tracks: [{ clip: "it" }] }, item: { items: [{ item: "it" }] } }[kind],
  }],
});

async function refusalOf(action) {
  const error = await Promise.try(action).then(() => assert.fail("It was accepted."), (error) => error);
  assert.equal(error.name, "PosewireError", error.stack);
  return error.message;
}

async function detailOf(pending) {
  const response = await pending, { detail } = await response.json();
  assert.equal(response.status, 400);
  return detail;
}

function assertSays(message, { name, says }, isNamed = true) {
  assert.match(message, says);
  assert.ok(!isNamed || message.includes(name), message);
}

Deno.test("the library says what a wrong file looks like, at every door", async () => {
  for (const file of wrongFilesFor("input")) {
    assertSays(await refusalOf(() => retarget(new File([file.bytes], file.name))), file);
    assertSays(await refusalOf(() => convert(file.bytes, { format: "glb" })), file, false);
  }
  for (const file of wrongFilesFor("rig")) {
    assertSays(await refusalOf(() => loadRig(file.bytes, { name: file.name })), file);
  }
  for (const file of wrongFilesFor("scene")) assertSays(await refusalOf(() => bakeScene(file.bytes)), file, false);
  for (const kind of KINDS) {
    for (const file of wrongFilesFor(kind)) {
      assertSays(await refusalOf(() => bakeScene(sceneWith(kind, file.name), { readFile: () => file.bytes })), file);
    }
  }
});

Deno.test("a workbook given as a scene's route is to be saved as CSV", async () => {
  const scene = { version: 1, characters: [{ id: "a", route: { file: "walk.xlsx" } }] };
  const said = await refusalOf(() => bakeScene(scene, { readFile: () => bytesOf("take.xlsx") }));
  assert.match(said, /"walk\.xlsx".*looks like a workbook.*Save the sheet as CSV/);
});

Deno.test("the service says what a wrong file looks like, at every door", async () => {
  await using api = await inProcess();
  for (const [door, path] of [["input", "/v1/retarget"], ["recording", "/v1/stages/main/frames"]]) {
    for (const file of wrongFilesFor(door)) assertSays(await detailOf(api.send("POST", path, file.bytes)), file, false);
  }
  for (const kind of KINDS) {
    for (const file of wrongFilesFor(kind)) {
      assertSays(await detailOf(api.send("PUT", `/v1/${kind}s/${file.name}`, file.bytes)), file);
    }
  }
  assert.match(await detailOf(api.send("PUT", "/v1/stages/main", bytesOf("photo.png"))), /looks like a PNG picture/);
});

Deno.test("the command line names a wrong file and says what it looks like, at every door", async () => {
  await using folder = await workspace({ "scene.json": json(sceneWith("clip", "photo.png")) });
  await Deno.writeFile(folder.at("photo.png"), bytesOf("photo.png"));
  const lines = [
    "retarget photo.png",
    "retarget take.json photo.png -o out/",
    "retarget take.json --rig photo.png",
    "retarget take.json --rig giant.json --bone-map photo.png",
    "inspect photo.png",
    "serve --port 0 --replay photo.png",
    "bake photo.png",
    "bake scene.json",
  ];
  for (const line of lines) {
    const { code, stderr } = await folder.run(line);
    assert.equal(code, 1, line);
    assert.match(stderr, /^error: .*photo\.png.* looks like a PNG picture/m);
  }
});

Deno.test("a file of the right kind keeps the message that places its fault", async () => {
  const broken = frames(2);
  broken[0].bodies[0].joints[5].cameraX = "left";
  assert.match(await refusalOf(() => retarget(json({ keys: [], version: 1, frames: broken }))), /frame 0.*elbowLeft/);
  const scene = {
    version: 1,
    clips: { bow: { inline: JSON.parse(new TextDecoder().decode(bytesOf("bow.json"))) } },
    fsp: 1,
  };
  assert.match(await refusalOf(() => bakeScene(json(scene))), /"fsp"/);
  assert.match(describeWrongFile(gzipSync(bytesOf("walk.glb")), "rig"), /compressed with gzip\. Unpack/);
});

Deno.test("a model without animation is no clip, and is said to be a model", async () => {
  const model = json({ asset: { version: "2.0" }, nodes: [{ name: "Hips" }] });
  assert.match(await refusalOf(() => retarget(model)), /looks like a model, and has no animations.*as a rig/);
});

Deno.test("a gzipped recording that is cut off is still a clip", () => {
  const cut = gzipSync(json(frames(60))).subarray(0, -2000);
  const { warnings } = bakeScene(sceneWith("clip", "take.json.gz"), { readFile: () => cut });
  assert.match(warnings.join(), /cut off at frame 5\d/);
});

const points = (frame) =>
  frame.bodies[0].joints.flatMap(({ cameraX, cameraY, cameraZ }) => [cameraX, cameraY, cameraZ]);
/** Input that is refused or doubted, and the option that settles it. */
const DOUBTFUL = {
  "order.csv": [table(frames(5).map((frame) => points(frame).sort())), "columns", "--columns"],
  "inches.json": [json(frames(5), (key, value) => /^camera/.test(key) ? value * 39.37 : value), "units", "--units"],
  "slow.json": [json(frames(5).map((frame, i) => ({ ...frame, time: 33 * i }))), "timeUnit", "--time-unit"],
  "rate.json": [json({ fps: 15, frames: untimed(frames(5)) }), "inputRate", "--input-rate"],
};
const saidBy = (pending) => pending.then(({ warnings }) => warnings.join(" "), (error) => error.message);
const saidOver = (pending) =>
  pending.then((answer) => answer.json()).then(({ detail, warnings }) => detail ?? warnings.join(" "));

Deno.test("an option is a flag on the command line, a name elsewhere, and unmentioned where it cannot be given", async () => {
  await using api = await inProcess();
  await using folder = await workspace(
    Object.fromEntries(Object.entries(DOUBTFUL).map(([name, [text]]) => [name, text])),
  );
  const batch = await folder.run(`retarget ${Object.keys(DOUBTFUL).join(" ")} -o out/`);
  for (const [file, [text, name, flag]] of Object.entries(DOUBTFUL)) {
    for (const said of [await saidBy(retarget(text)), await saidOver(api.send("POST", "/v1/retarget", text))]) {
      assert.match(said, new RegExp(`the option "${name}"`));
      assert.doesNotMatch(said, FLAG);
    }
    const clip = Promise.try(() =>
      bakeScene(sceneWith("clip", file), { duration: 0.1, readFile: () => new TextEncoder().encode(text) })
    );
    for (const said of [await saidBy(clip), await saidOver(api.send("POST", "/v1/stages/main/frames", text))]) {
      assert.match(said, /\w\.$/);
      assert.doesNotMatch(said, /option|--/);
    }
    assert.match(batch.stderr, new RegExp(`${file}: .*the option ${flag}`));
  }
  assert.doesNotMatch(batch.stderr, QUERY);
  assert.match((await folder.run("retarget take.json --time-unit weeks")).stderr, /The option --time-unit is "weeks"/);
  assert.match((await folder.run("retarget take.json --from 9")).stderr, /The options --from and --to leave no frame/);
});

Deno.test("a rig that lacks a bone is answered with the remedy of its door", async () => {
  const rig = rigFile({ without: "leftUpperLeg" });
  await using api = await inProcess();
  await using folder = await workspace({ "maimed.json": rig });
  for (const said of [await refusalOf(() => loadRig(rig)), await detailOf(api.send("PUT", "/v1/rigs/maimed", rig))]) {
    assert.match(said, /"boneMap"/);
    assert.doesNotMatch(said, FLAG);
  }
  const { stderr } = await folder.run("retarget take.json --rig maimed.json");
  assert.match(stderr, /^error: maimed\.json: .*--bone \w+=NODE.*posewire inspect/);
  assert.doesNotMatch(stderr, QUERY);
});

Deno.test("a user's text that looks like an option is quoted as it is", async () => {
  const text = '--columns or "timeUnit"';
  await using folder = await workspace({ "words.txt": text });
  assert.ok((await refusalOf(() => retarget(text))).includes(json(text)));
  assert.ok((await folder.run("inspect words.txt")).stderr.includes(json(text)));
  assert.ok((await refusalOf(() => new LiveRetargeter().push({ bodies: text }))).includes(json(text)));
});
