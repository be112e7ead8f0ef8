// No take mixes sources, and its header says what it holds.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { assertProblem, eventually, frames, inProcess, untimed } from "./support.ts";

const MAIN = "/v1/stages/main", [DEMO_ID] = frames(1)[0].bodies.flatMap(({ trackingId }) => trackingId ?? []);

const person = (trackingId, count, options, fields) =>
  frames(count, options).map((frame) => ({
    ...frame,
    ...fields,
    bodies: frame.bodies.map((body) => ({ ...body, trackingId })),
  }));
const playing = (api, source) => eventually(async () => (await api.status()).source === source);
const hasFrames = (api) => eventually(async () => (await api.json("GET", "/v1/recordings")).recordings[0].frames > 0);

/** Each take's header and people as its file has them, oldest first, once the list has proved to say the same. */
async function takesOf(api) {
  const { recordings } = await api.json("GET", "/v1/recordings");
  return Promise.all(
    recordings.sort((a, b) => a.name.localeCompare(b.name)).map(async (info) => {
      const text = await (await api.send("GET", info.url)).text();
      const [{ simulated }, ...list] = text.trimEnd().split("\n").map((line) => JSON.parse(line));
      assert.deepEqual([info.simulated, info.frames], [simulated, list.length]);
      const ids = new Set(list.flatMap(({ bodies }) => bodies.flatMap(({ trackingId }) => trackingId ?? [])));
      return simulated ? { simulated, ids: [...ids] } : { ids: [...ids], frames: list.length };
    }),
  );
}

Deno.test("real frames end a take of the demo, and go on in one of their own", async () => {
  await using api = await inProcess({ demo: true });
  await playing(api, "demo");
  const first = await api.json("POST", `${MAIN}/recording`);
  await hasFrames(api);
  await api.json("POST", `${MAIN}/frames`, person("7", 40));
  const last = await api.json("DELETE", `${MAIN}/recording`);
  assert.deepEqual(await takesOf(api), [{ simulated: true, ids: [DEMO_ID] }, { ids: ["7"], frames: 40 }]);
  assert.match(
    (await api.status()).warnings.join(),
    new RegExp(`"${first.name}" has ended and "${last.name}" goes on`),
  );
});

Deno.test("the demo and a replay are left out of a real take, which goes on when its sender is back", async () => {
  await using api = await inProcess({ demo: true });
  const all = person("7", 20, {}, { source: "bridge" }),
    leftOut = async (source) => (await api.status()).warnings.join().includes(`The ${source} is left out`);
  await api.json("POST", `${MAIN}/frames`, all.slice(0, 1));
  const { name } = await api.json("POST", `${MAIN}/recording`);
  await api.json("POST", `${MAIN}/frames`, all.slice(1, 10));
  await eventually(() => leftOut("demo"));
  await api.json("PUT", `${MAIN}/replay`, { recording: name, loop: true });
  await eventually(() => leftOut("replay"));
  await api.json("DELETE", `${MAIN}/replay`);
  await api.json("POST", `${MAIN}/frames`, all.slice(10));
  await api.json("DELETE", `${MAIN}/recording`);
  assert.deepEqual([await takesOf(api), (await api.status()).warnings], [[{ ids: ["7"], frames: 19 }], []]);
});

Deno.test("a take that is started before any frame gets its header from the first", async () => {
  await using api = await inProcess({ demo: true });
  await playing(api, "demo");
  await api.json("POST", `${MAIN}/recording`);
  await hasFrames(api);
  const { name } = await api.json("DELETE", `${MAIN}/recording`);
  assert.equal((await api.json("POST", "/v1/stages/side/recording")).simulated, false);
  await api.json("PUT", "/v1/stages/side/replay", { recording: name, loop: true });
  await eventually(async () => (await api.status("side")).frames > 0);
  await api.json("DELETE", "/v1/stages/side/recording");
  assert.deepEqual(await takesOf(api), Array(2).fill({ simulated: true, ids: [DEMO_ID] }));
});

Deno.test("each sender in turn gets a take of its own, and one that loops or restarts keeps its take", async () => {
  await using api = await inProcess();
  await api.json("POST", `${MAIN}/recording`);
  const bodies = [
    person("1", 5, {}, { source: "a" }),
    person("2", 6, {}, { source: "b" }),
    untimed(person("3", 7)),
    untimed(person("3", 7)),
    untimed(person("4", 8, { pitch: 15 })),
  ];
  for (const body of bodies) await api.json("POST", `${MAIN}/frames`, body);
  await api.json("DELETE", `${MAIN}/recording`);
  assert.deepEqual((await takesOf(api)).map(({ ids, frames }) => [...ids, frames]), [["1", 5], ["2", 6], ["3", 14], [
    "4",
    8,
  ]]);
});

Deno.test("a second sender is warned, and not even its first frames get into the take", async () => {
  await using api = await inProcess();
  await api.json("POST", `${MAIN}/recording`);
  const [first, second] = ["1", "2"].map((id) => untimed(person(id, 20)));
  let answer;
  for (const [i, frame] of first.entries()) {
    await api.json("POST", `${MAIN}/frames`, frame);
    answer = await api.json("POST", `${MAIN}/frames`, second[i]);
  }
  assert.equal(answer.dropped, 1);
  assert.deepEqual(answer.warningCodes, ["two-senders"]);
  assert.match(answer.warnings.join(), /Two senders/);
  await api.json("DELETE", `${MAIN}/recording`);
  assert.deepEqual(await takesOf(api), [{ ids: ["1"], frames: 20 }]);
  await eventually(() => /Two senders/.test(api.log.join()));
});

Deno.test("a take without frames is not kept, whether it is stopped or the service is", async () => {
  await using api = await inProcess();
  await api.json("POST", `${MAIN}/recording`);
  const { url, discarded, frames } = await api.json("DELETE", `${MAIN}/recording`);
  assert.deepEqual([discarded, frames], [true, 0]);
  assert.match((await api.status()).warnings.join(), /No frames came during the recording/);
  await assertProblem(api.send("GET", url), 404, "unknown-recording");
  await api.json("POST", `${MAIN}/recording`);
  await api.stop();
  assert.deepEqual(readdirSync(join(api.data, "recordings")), []);
});

Deno.test("at the limit a take keeps every whole frame that fits, where appending would forbid truncating", async () => {
  const { open } = Deno;
  using _ = { [Symbol.dispose]: () => Deno.open = open };
  // As on Windows.
  Deno.open = async (path, options) =>
    Object.assign(
      await open(path, options),
      options?.append && { truncate: () => Promise.reject(new Error("Denied")) },
    );
  await using api = await inProcess({ recordingBytes: 50_000 });
  const { name } = await api.json("POST", `${MAIN}/recording`);
  await api.json("POST", `${MAIN}/frames`, person("7", 30));
  await eventually(async () => (await api.status()).recording === null);
  const [{ frames }] = await takesOf(api), { size } = await Deno.stat(join(api.data, "recordings", `${name}.jsonl`));
  assert.ok(size <= 50_000 && size + size / frames > 50_000, `${frames} frames in ${size} bytes`);
  await api.json("DELETE", `/v1/recordings/${name}`);
  assert.equal((await api.json("POST", `${MAIN}/recording`)).active, true);
});
