import assert from "node:assert/strict";
import { join } from "node:path";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { Recorder } from "../../src/server/store/recorder.ts";
import { assertProblem, assertRising, eventually, frames, inProcess, nextPoses, record } from "./support.ts";

const MAIN = "/v1/stages/main";

Deno.test("a recording holds the raw frames: retargeting it gives what the originals give", async () => {
  await using api = await inProcess();
  await api.json("PATCH", MAIN, { mirror: true, follow: "first" });
  const list = frames(20, { people: 2, noise: 1 }).map((frame, i) => ({ ...frame, time: i / 20 }));
  const info = await record(api, list), text = await (await api.send("GET", info.url)).text();
  assert.match(text, /^\{"posewire":"recording","version":1,.*\}\n/);
  assert.deepEqual([text.length, text.trimEnd().split("\n").length, info.active], [info.bytes, 21, false]);
  assert.deepEqual(await api.json("GET", "/v1/recordings"), { recordings: [info] });

  const numbers = async (body) =>
    (await api.json("POST", "/v1/retarget", body)).frames
      .flatMap(({ time, poses }) => [time, ...poses.flatMap(({ hips, rotations }) => [...hips, ...rotations])]);
  const [got, wanted] = [await numbers(text), await numbers(list)];
  assert.equal(got.length, wanted.length);
  assert.ok(got.every((value, i) => Math.abs(value - wanted[i]) < 1e-4));
});

Deno.test("a running recording is on disk without being stopped, and never replaces another", async () => {
  await using api = await inProcess();
  await assertProblem(api.send("DELETE", `${MAIN}/recording`), 409, "not-recording");
  const earlier = await record(api, frames(1));
  const [first, second] = await Promise.all([1, 2].map(() => api.send("POST", `${MAIN}/recording`)));
  await assertProblem(second, 409, "already-recording");
  const { name, url, active } = await first.json();
  assert.notEqual(name, earlier.name);
  assert.deepEqual([first.status, active, (await api.status()).recording], [201, true, name]);
  await api.json("POST", `${MAIN}/frames`, frames(4).slice(1));
  await eventually(async () => (await (await api.send("GET", url)).text()).split("\n").length === 5);
});

Deno.test("a replay plays each frame once at its own pace, then ends, leaving the feed open", async () => {
  await using api = await inProcess();
  const { name } = await record(api, frames(10));
  await using feed = await api.feed("/v1/stages/side/poses");
  const reading = nextPoses(feed, 11);
  assert.equal((await api.json("PUT", "/v1/stages/side/replay", { recording: name })).status.replay, name);
  const got = await reading;
  assert.deepEqual(got.map(({ poses }) => poses.length), [...Array(10).fill(1), 0]);
  assert.deepEqual([got[0].time, got[9].time], [0, 0.3]);
  assert.ok(got[10].receivedAt - got[0].receivedAt > 50, "the frames came all at once");
  const { data: status } = await feed.next("status", ({ replay }) => replay === null);
  assert.deepEqual([status.state, status.frames, status.viewers], ["no-bridge", 10, 1]);
});

Deno.test("a looping replay goes round with rising times until it is stopped, and the demo resumes", async () => {
  await using api = await inProcess({ demo: true });
  await Deno.mkdir(join(api.data, "recordings"), { recursive: true });
  await Deno.writeTextFile(join(api.data, "recordings", "my take.jsonl"), JSON.stringify(frames(3)));
  await using feed = await api.feed();
  await feed.next("status", ({ source, simulated }) => source === "demo" && simulated);
  await api.json("PUT", `${MAIN}/replay`, { recording: "my take", loop: true });
  await feed.next("status", ({ source }) => source === "replay");
  assertRising((await nextPoses(feed, 10)).map(({ time }) => time));
  await api.json("DELETE", `${MAIN}/replay`);
  await feed.next("status", ({ source }) => source === "demo");
});

Deno.test("a missing, empty or damaged recording is refused or reported, and names are not paths", async () => {
  await using api = await inProcess();
  const replay = (recording) => api.send("PUT", `${MAIN}/replay`, { recording });
  await assertProblem(replay("nothing"), 404, "unknown-recording");
  await assertProblem(replay("../stages/x"), 400, "invalid-option");
  await assertProblem(api.send("GET", "/v1/recordings/..%2Fx"), 400, "invalid-name");
  const { name } = await api.json("POST", `${MAIN}/recording`);
  await assertProblem(replay(name), 400, "empty-recording");

  const lines = [...frames(60).map((frame, i) => ({ ...frame, time: i / 1000 })), { bodies: 7 }, ...frames(1)];
  await Deno.writeTextFile(
    join(api.data, "recordings", "bad.jsonl"),
    lines.map((line) => JSON.stringify(line)).join("\n"),
  );
  assert.equal((await replay("bad")).status, 200);
  await eventually(async () => /"bad" stopped.*frame 60/.test((await api.status()).warnings.join()));
  assert.equal((await api.status()).replay, null);
});

Deno.test("a recorder whose disk is full says so once and writes no more", async () => {
  const failures = [], calls = [];
  const file = {
    write: () => (calls.push("write"), Promise.reject(new Error("No space left on device"))),
    truncate: () => Promise.resolve(),
    close: () => calls.push("close"),
  };
  const header = { stage: "main", startedAt: "", simulated: false };
  const recorder = new Recorder("take", file, header, (error) => failures.push(error.message));
  recorder.add(chunkFromFrames(frames(2)), false);
  await eventually(() => failures.length);
  recorder.add(chunkFromFrames(frames(2)), false);
  await recorder.close();
  assert.deepEqual([failures, calls, recorder.isEmpty], [["No space left on device"], ["write", "close"], true]);
});
