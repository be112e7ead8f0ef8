import assert from "node:assert/strict";
import { kernelsFor } from "../../src/kernels/backend.ts";
import { PoseMixer } from "../../src/kernels/pose-mixer.ts";
import { assertProblem, assertRising, eventually, frames, inProcess, nextPoses, untimed } from "./support.ts";

const MAIN = "/v1/stages/main";

/** Recordings in `folder` take `room` bytes in all, then fail as a full disk does. */
function smallDisk(folder, room) {
  const { open } = Deno;
  Deno.open = async (path, options) => {
    const file = await open(path, options), write = file.write.bind(file);
    if (!options?.write || !path.endsWith(".jsonl") || !path.startsWith(folder)) return file;
    file.write = async (bytes) => {
      if (room === 0) throw new Error("No space left on device (os error 28)");
      const written = await write(bytes.subarray(0, room));
      room -= written;
      return written;
    };
    return file;
  };
  return { [Symbol.dispose]: () => Deno.open = open };
}

/** The next solve runs far past its buffers, overwriting what lies beyond them, until WebAssembly stops it. */
function trapOnce() {
  const kernels = kernelsFor("wasm"), { solve } = kernels;
  const restore = () => kernels.solve = solve;
  kernels.solve = (first, _count, raw) => (restore(), solve(first, 1e8, raw));
  return { [Symbol.dispose]: restore };
}

Deno.test("a full disk stops the recording, says so, keeps whole frames and leaves the feed running", async () => {
  await using api = await inProcess();
  await using feed = await api.feed();
  const all = frames(90);
  let recording;
  {
    using _ = smallDisk(api.data, 150_000);
    recording = await api.json("POST", `${MAIN}/recording`);
    await api.json("POST", `${MAIN}/frames`, all.slice(0, 3));
    await eventually(async () => (await api.json("GET", "/v1/recordings")).recordings[0].bytes > recording.bytes);
    await api.json("POST", `${MAIN}/frames`, all.slice(3, 80));
    const { data } = await feed.next("status", ({ recording, warnings }) => recording === null && warnings.length > 0);
    assert.match(data.warnings[0], /stopped: No space left on device\. Free some space/);
    assert.deepEqual(api.log, [data.warnings[0]]);
    await assertProblem(api.send("POST", `${MAIN}/recording`), 507, "storage-failed", /No space left/);
  }
  await api.json("POST", `${MAIN}/frames`, all.slice(80));
  await feed.next("pose", ({ time, poses }) => time > 2.9 && poses.length === 1);

  assert.equal((await api.json("GET", "/v1/recordings")).recordings.length, 1);
  const kept = await api.json("POST", "/v1/retarget", await (await api.send("GET", recording.url)).text());
  assert.ok(kept.frames.length >= 3 && kept.warnings.length === 0, kept.warnings.join());
  assert.match(
    await (await api.send("GET", "/metrics")).text(),
    /^posewire_faults_total\{event="recording-failed"\} 1$/m,
  );
  await api.json("POST", `${MAIN}/recording`);
  assert.deepEqual((await api.status()).warnings, []);
});

Deno.test("a WASM trap fails one POST of frames; the stage goes on, and poses are as they were", async () => {
  await using api = await inProcess();
  const all = frames(20),
    posesOn = async (stage) => {
      await using feed = await api.feed(`/v1/stages/${stage}/poses`);
      await api.json("POST", `/v1/stages/${stage}/frames`, all);
      return (await nextPoses(feed, all.length)).map(({ poses }) => poses);
    };
  const before = await posesOn("before");
  await using feed = await api.feed();
  await api.json("POST", `${MAIN}/frames`, all.slice(0, 5));
  using _ = trapOnce();
  await assertProblem(api.send("POST", `${MAIN}/frames`, all[5]), 500, "internal-error");
  assert.equal((await api.json("POST", `${MAIN}/frames`, all.slice(6))).accepted, 14);

  const seen = await nextPoses(feed, 19);
  assertRising(seen.map(({ time }) => time));
  assert.ok(seen.every(({ poses }) => poses.length === 1 && poses[0].rotations.every(Number.isFinite)));
  assert.deepEqual(await posesOn("after"), before);
  assert.equal(api.log.length, 1);
  assert.match(await (await api.send("GET", "/metrics")).text(), /^posewire_faults_total\{event="wasm-trap"\} 1$/m);
});

Deno.test("a WASM trap fails one retarget, and the next gives what it gave before", async () => {
  await using api = await inProcess();
  const before = await api.json("POST", "/v1/retarget", frames(20));
  using _ = trapOnce();
  const { detail } = await assertProblem(api.send("POST", "/v1/retarget", frames(20)), 500, "internal-error");
  assert.doesNotMatch(detail, /wasm|bounds/);
  assert.deepEqual(await api.json("POST", "/v1/retarget", frames(20)), before);
});

Deno.test("a WASM trap costs the demo one frame", async () => {
  await using api = await inProcess({ demo: true });
  using _ = trapOnce();
  await eventually(() => api.log.length);
  await using feed = await api.feed();
  assert.ok((await nextPoses(feed, 5)).every(({ poses }) => poses.length === 1));
  assert.match(api.log.join(), /^Internal error: memory access out of bounds\.$/);
});

Deno.test("after a WASM trap that has ruined its clips, a scene is built again and shows what it did", async () => {
  await using api = await inProcess();
  const scene = { version: 1, characters: [{ id: "one", tracks: [{ clip: "high-five" }] }] };
  await api.json("PUT", MAIN, { scene, raw: true });
  await api.json("POST", `${MAIN}/commands`, [{ do: "pause" }, { do: "seek", time: 0.5 }]);
  await using feed = await api.feed();
  const [{ poses: before }] = await nextPoses(feed, 1), { blend } = PoseMixer.prototype;
  using _ = { [Symbol.dispose]: () => PoseMixer.prototype.blend = blend };
  PoseMixer.prototype.blend = function () {
    PoseMixer.prototype.blend = blend;
    this.buffers.library.fill(0);
    this.kernels.solve(0, 1e8, false);
  };
  await feed.next("cast");
  assert.deepEqual((await nextPoses(feed, 1))[0].poses, before);
  assert.deepEqual(api.log, ["Internal error: memory access out of bounds."]);
  assert.deepEqual((await api.status()).warnings, []);
});

Deno.test("viewers see each frame once and in order, though frames come twice, late or from a new bridge", async () => {
  await using api = await inProcess();
  await using feed = await api.feed();
  const all = frames(5), from = (source, sequence) => ({ ...all[sequence], source, sequence }), accepted = [];
  const arrivals = [["a", 0], ["a", 1], ["a", 1], ["a", 3], ["a", 2], ["b", 0], ["a", 4], ["b", 1]];
  for (const arrival of arrivals) accepted.push((await api.json("POST", `${MAIN}/frames`, from(...arrival))).accepted);
  assert.deepEqual(accepted, [1, 1, 0, 1, 0, 1, 0, 1]);
  await api.json("POST", `${MAIN}/frames`, untimed(all)[0]);
  assertRising((await nextPoses(feed, 6)).map(({ time }) => time));
  assert.match(
    await (await api.send("GET", "/metrics")).text(),
    /^posewire_stage_dropped_frames_total\{stage="main"\} 3$/m,
  );
});
