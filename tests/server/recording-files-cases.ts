// Listing, titling and deleting recordings.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers";
import { gzipSync } from "node:zlib";
import { recordingSchema } from "../../src/server/schemas.ts";
import { summarise } from "../../src/server/store/recording-summary.ts";
import { assertProblem, frames, inProcess, record, tempFolder } from "./support.ts";

const MAIN = "/v1/stages/main";
const header = (simulated) => JSON.stringify({ posewire: "recording", version: 1, stage: "main", simulated });
const lines = (list) => list.map((frame) => `${JSON.stringify({ time: frame.time, ...frame })}\n`).join("");
const gist = ({ frames, duration, people, simulated }) => [frames, duration, people, simulated];

async function folderWith(files) {
  const folder = await tempFolder();
  await Deno.mkdir(join(folder.path, "recordings"));
  for (const [name, text] of Object.entries(files)) {
    await Deno.writeTextFile(join(folder.path, "recordings", `${name}.jsonl`), text);
  }
  return folder;
}

async function listed(api) {
  const { recordings } = await api.json("GET", "/v1/recordings");
  return Object.fromEntries(recordings.map((info) => [info.name, recordingSchema.strict().parse(info)]));
}

Deno.test("a title is text, survives a restart, leaves the file alone and can be removed", async () => {
  await using api = await inProcess();
  const before = await record(api, frames(31, { people: 2 })), title = `<img src=x> "Tanz" ../踊り 💃`;
  assert.deepEqual([before.title, ...gist(before)], [null, 31, 1, 2, false]);
  assert.deepEqual(await api.json("PATCH", before.url, { title }), { ...before, title });
  for (const body of [{ title: 7 }, { title: "a\nb" }, { title: "x".repeat(201) }, { name: "other" }, []]) {
    await assertProblem(api.send("PATCH", before.url, body), 400, "invalid-option");
  }
  await assertProblem(api.send("PATCH", "/v1/recordings/none", { title }), 404, "unknown-recording");
  await api.stop();
  await using again = await inProcess({ data: api.data });
  assert.deepEqual(await again.json("PATCH", before.url, {}), { ...before, title });
  assert.deepEqual(await again.json("PATCH", before.url, { title: null }), before);
});

Deno.test("a recording is deleted with its title, but not while it is being written or replayed", async () => {
  await using api = await inProcess();
  const { name, url } = await api.json("POST", `${MAIN}/recording`);
  await api.json("POST", `${MAIN}/frames`, frames(3));
  await api.json("PATCH", url, { title: "Begun" });
  await assertProblem(api.send("DELETE", url), 409, "recording-in-use", /still being written/);
  assert.equal((await api.json("DELETE", `${MAIN}/recording`)).title, "Begun");
  await api.json("PUT", "/v1/stages/side/replay", { recording: name, loop: true });
  await assertProblem(api.send("DELETE", url), 409, "recording-in-use", /"side" is replaying/);
  await api.json("DELETE", "/v1/stages/side/replay");
  assert.equal((await api.send("DELETE", url)).status, 204);
  await assertProblem(api.send("DELETE", url), 404, "unknown-recording");
  await assertProblem(api.send("DELETE", "/v1/recordings/..%2Fposewire"), 400, "invalid-name");
  assert.deepEqual(readdirSync(join(api.data, "recordings"), { recursive: true }), ["details"]);
});

Deno.test("of files that are removed by hand, only the titles are kept", async () => {
  await using api = await inProcess();
  const takes = [await record(api, frames(2)), await record(api, frames(5).slice(2))];
  await api.json("PATCH", takes[0].url, { title: "Kept" });
  await api.stop();
  for (const { name } of takes) await Deno.remove(join(api.data, "recordings", `${name}.jsonl`));
  await using again = await inProcess({ data: api.data });
  assert.equal(readdirSync(join(api.data, "recordings", "details")).length, 1);
  await Deno.writeTextFile(join(api.data, "recordings", `${takes[0].name}.jsonl`), lines(frames(2)));
  assert.equal((await listed(again))[takes[0].name].title, "Kept");
});

Deno.test("files that are found in the folder are measured, and takes that a crash left empty are removed", async () => {
  const take = lines(frames(61, { people: 3 })), [first] = take.split("\n");
  await using folder = await folderWith({
    "whole": `${header(true)}\n${take}`,
    "cut off": `${header(false)}\n${take.slice(0, -100)}`,
    "one frame": `${header(false)}\n${first}`,
    "copied in": JSON.stringify(frames(16)),
    "damaged": `${header(false)}\n${first}\n{"bodies":7}\n${take}`,
    "empty": `${header(false)}\n`,
    "half a frame": `${header(false)}\n${take.slice(0, 100)}`,
  });
  await using api = await inProcess({ data: folder.path });
  const all = await listed(api);
  assert.deepEqual(Object.fromEntries(Object.values(all).map((info) => [info.name, gist(info)])), {
    "whole": [61, 2, 3, true],
    "cut off": [60, 1.967, 3, false],
    "one frame": [1, 0, 3, false],
    "copied in": [16, 0.5, 1, false],
    "damaged": [null, null, null, null],
  });
  assert.match(all.damaged.fault, /frame 1/);
});

Deno.test("a file is read once, across restarts too, and again when it has changed", async () => {
  await using folder = await folderWith({ take: lines(frames(4)) });
  const { open } = Deno;
  let reads = 0;
  using _ = { [Symbol.dispose]: () => Deno.open = open };
  Deno.open = (path, options) => (reads += path.endsWith("take.jsonl"), open(path, options));
  for (const wanted of [4, 4, 9]) {
    if (wanted === 9) await Deno.writeTextFile(join(folder.path, "recordings", "take.jsonl"), lines(frames(9)));
    await using api = await inProcess({ data: folder.path });
    for (const { take } of await Promise.all([listed(api), listed(api)])) assert.equal(take.frames, wanted);
  }
  assert.equal(reads, 2);
});

Deno.test("measuring lets other work run all the way through a file, packed or not", async () => {
  const plain = new TextEncoder().encode(lines(frames(1)).repeat(3000));
  for (const [bytes, minTurns] of [[plain, plain.length / 65_536], [gzipSync(plain), 3000 / 256]]) {
    let turns = 0, isDone = false;
    const summary = summarise([bytes], new AbortController().signal).finally(() => isDone = true);
    for (; !isDone; turns++) await new Promise((resolve) => setImmediate(resolve));
    assert.equal((await summary).frames, 3000);
    assert.ok(turns > minTurns, `${turns} turns`);
  }
});
