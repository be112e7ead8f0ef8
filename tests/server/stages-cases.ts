import assert from "node:assert/strict";
import { LIMITS } from "../../src/server/limits.ts";
import { stageSchema } from "../../src/server/schemas.ts";
import { assertProblem, assertRising, frames, inProcess, nextPoses, untimed } from "./support.ts";

const MAIN = "/v1/stages/main";

Deno.test("a feed opened before any frame gives cast, status, then the poses of `retarget` with live=true", async () => {
  await using api = await inProcess();
  await using feed = await api.feed("/v1/stages/side/poses");
  const cast = await feed.next(), status = await feed.next();
  assert.deepEqual([cast.event, status.event, status.data.state], ["cast", "status", "no-bridge"]);

  const list = frames(45, { noise: 1, people: 2 }), before = Date.now();
  for (const frame of list) await api.json("POST", "/v1/stages/side/frames", frame);
  const document = await api.json("POST", "/v1/retarget?live=true", list), got = await nextPoses(feed, 45);
  assert.deepEqual([cast.data.skeleton, cast.data.animated], [document.skeleton, document.animated]);
  assert.deepEqual(got.map(({ time, poses }) => ({ time, poses })), document.frames);
  assert.ok(got.every(({ receivedAt }) => Math.abs(receivedAt - before) < 60_000));
});

Deno.test("a whole untimed file in one POST plays at 30 Hz, and single frames carry on after it", async () => {
  await using api = await inProcess();
  await using feed = await api.feed();
  const list = untimed(frames(100)), reading = nextPoses(feed, 102);
  const answer = await api.json("POST", `${MAIN}/frames`, list);
  assert.deepEqual(answer, { accepted: 100, dropped: 0, backend: "wasm-simd", warnings: [], warningCodes: [] });
  for (const frame of list.slice(0, 2)) await api.json("POST", `${MAIN}/frames`, frame);
  const times = (await reading).map(({ time }) => time);
  assert.equal(times[90], 3);
  assertRising(times);
});

Deno.test("a batch that is sent again is dropped, and a restarted bridge is not", async () => {
  await using api = await inProcess();
  const run = (source) => frames(5).map((frame, sequence) => ({ ...frame, source, sequence }));
  const accepted = async (list) => (await api.json("POST", `${MAIN}/frames`, list)).accepted;
  assert.deepEqual([await accepted(run("a")), await accepted(run("a")), await accepted(run("b"))], [5, 0, 5]);
  assert.deepEqual([await accepted(frames(5)), await accepted(frames(7))], [5, 2]);
  assert.equal((await api.status()).droppedFrames, 10);
});

Deno.test("a refused POST leaves the stage as it was, and makes none", async () => {
  await using api = await inProcess();
  const list = frames(300), before = await api.status();
  list[299].bodies.find((body) => body.tracked).joints.length = 3;
  for (const stage of ["main", "new"]) {
    await assertProblem(api.send("POST", `/v1/stages/${stage}/frames`, list), 400, "invalid-frame", /frame 299/);
  }
  assert.deepEqual(await api.status(), before);
  await assertProblem(api.send("GET", "/v1/stages/new"), 404, "unknown-stage");
  await assertProblem(api.send("POST", "/v1/stages/..%2Fx/frames", "[]"), 400, "invalid-name", /"\.\.\/x"/);
});

Deno.test("PATCH merges, PUT replaces, and what GET gives can be PUT back", async () => {
  await using api = await inProcess();
  await api.json("PUT", MAIN, { mirror: true, zone: [-1, 1, 0, 4], rigByPerson: { a: "unity-chan", b: "unity-chan" } });
  const patched = await api.json("PATCH", MAIN, { smoothing: 2, zone: null, rigByPerson: { a: null, c: "mannequin" } });
  assert.deepEqual(
    [patched.mirror, patched.smoothing, patched.zone, patched.rigByPerson],
    [true, 2, undefined, { b: "unity-chan", c: "mannequin" }],
  );
  assert.deepEqual(stageSchema.parse(patched), patched);
  assert.deepEqual(await api.json("PUT", MAIN, patched), patched);
  const replaced = await api.json("PUT", MAIN, { raw: true });
  assert.deepEqual([replaced.raw, replaced.mirror, replaced.rigByPerson], [true, false, {}]);
  assert.deepEqual(await api.json("GET", "/v1/stages"), { stages: [replaced] });
});

Deno.test("refused settings change nothing, and VMC cannot be set over HTTP", async () => {
  await using api = await inProcess();
  const before = await api.json("PATCH", MAIN, { smoothing: 2 });
  const refused = (body, code, detail) => assertProblem(api.send("PATCH", MAIN, body), 400, code, detail);
  await refused({ mirror: true, rig: "robot" }, "unknown-rig", /"robot"/);
  await refused({ rigByPerson: { 1: "robot" } }, "unknown-rig", /"robot"/);
  await refused({ smoothing: 9 }, "invalid-option", /"smoothing" is 9/);
  await refused({ vmc: "anywhere" }, "invalid-option", /"vmc": the choices are rig, mirror/);
  await refused({ miror: null }, "invalid-option", /"miror"/);
  await refused([], "invalid-option", /send an object/);
  assert.deepEqual(await api.json("GET", MAIN), before);
});

Deno.test("settings change between two frames, with a cast before the first pose that needs it", async () => {
  await using api = await inProcess();
  await using feed = await api.feed();
  const list = frames(2, { people: 2 });
  await api.json("POST", `${MAIN}/frames`, list[0]);
  const [first, second] = (await feed.next("pose")).data.poses.map(({ id }) => id);
  await api.json("PATCH", MAIN, { rigByPerson: { [second]: "unity-chan" }, backend: "js" });
  await api.json("POST", `${MAIN}/frames`, list[1]);
  const cast = (await feed.next("cast")).data, { poses } = (await feed.next("pose")).data;
  assert.deepEqual(poses.map(({ id, rig }) => [id, rig]), [[first, undefined], [second, "unity-chan"]]);
  assert.equal(poses[1].rotations.length, 4 * cast.rigs["unity-chan"].animated.length);
  assert.deepEqual([cast.backend, (await api.status()).backend], ["js", "js"]);
});

Deno.test("?skeleton=true gives each frame of a burst its own sensed joints", async () => {
  await using api = await inProcess();
  await using feed = await api.feed(`${MAIN}/poses?skeleton=true`);
  await api.json("POST", `${MAIN}/frames`, frames(60).slice(54));
  const got = await nextPoses(feed, 6);
  for (const { poses, skeletons: [{ id, joints }] } of got) {
    assert.deepEqual([id, joints.length], [poses[0].id, 100]);
    assert.ok(joints[4 * 3 + 1] > 1.3 && joints[4 * 15 + 1] < 0.15, "the head is up and the foot is on the floor");
  }
  assert.equal(new Set(got.map(({ skeletons }) => JSON.stringify(skeletons))).size, 6);
});

Deno.test("a published camera reaches viewers with or without frames, and those who come later", async () => {
  await using api = await inProcess();
  await using early = await api.feed();
  await assertProblem(api.send("PUT", `${MAIN}/camera`, { pitch: 200 }), 400, "invalid-camera", /"pitch" is 200/);
  await api.json("PUT", `${MAIN}/camera`, { yaw: 90 });
  await using late = await api.feed();
  for (const feed of [early, late]) assert.equal((await feed.next("camera")).data.yaw, 90);

  const list = frames(2);
  await api.json("POST", `${MAIN}/frames`, list[0]);
  assert.equal((await early.next("pose")).data.camera.yaw, 90);
  await api.json("DELETE", `${MAIN}/camera`);
  await api.json("POST", `${MAIN}/frames`, list[1]);
  assert.equal((await early.next("camera")).data, null);
  assert.equal((await early.next("pose")).data.camera, undefined);
});

Deno.test("Last-Event-ID resumes a feed, and HEAD does not count as a viewer", async () => {
  await using api = await inProcess();
  await using first = await api.feed();
  await api.json("POST", `${MAIN}/frames`, frames(4));
  const { id } = await first.next("pose");
  await using second = await api.feed(`${MAIN}/poses`, { "last-event-id": id });
  assert.deepEqual(await nextPoses(second, 3), await nextPoses(first, 3));
  await api.send("HEAD", `${MAIN}/poses`);
  assert.equal((await api.status()).viewers, 2);
});

Deno.test("at the limit on stages, an unused one makes room and one in use does not", async () => {
  await using api = await inProcess();
  const feeds = [];
  for (let i = 1; i < LIMITS.stages; i++) feeds.push(await api.feed(`/v1/stages/s${i}/poses`));
  await assertProblem(api.send("POST", "/v1/stages/extra/frames", "[]"), 409, "too-many-stages");
  await feeds[6].close();
  await api.json("POST", "/v1/stages/extra/frames", "[]");
  await assertProblem(api.send("GET", "/v1/stages/s7"), 404, "unknown-stage");
});
