import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { LIMITS, MEGABYTE, VIEW_TOKEN_SHARE } from "../../src/server/limits.ts";
import { openFeed, startService } from "../support/service.ts";
import { assertProblem, eventually, frames, inProcess, onPort, rigFile } from "./support.ts";

const MAIN = "/v1/stages/main";
const OPERATOR = { authorization: "Bearer t" };

Deno.test("a body that is declared too large is refused before any of it is sent", async () => {
  await using service = await onPort();
  const cases = [
    ["POST /v1/retarget", LIMITS.frameBytes],
    [`POST ${MAIN}/frames`, LIMITS.frameBytes],
    ["PUT /v1/rigs/hero", LIMITS.rigBytes],
    ["PUT /v1/clips/wave", LIMITS.uploadBytes],
    [`PATCH ${MAIN}`, LIMITS.jsonBytes],
  ];
  for (const [route, limit] of cases) {
    using socket = await Deno.connect({ hostname: "127.0.0.1", port: service.port });
    const head = `${route} HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: ${limit + 1}\r\n\r\n`;
    await socket.write(new TextEncoder().encode(head));
    let answer = "";
    for (const bytes = new Uint8Array(4096); !answer.includes("}");) {
      const length = await socket.read(bytes);
      assert.ok(length, answer);
      answer += new TextDecoder().decode(bytes.subarray(0, length));
    }
    assert.match(answer, new RegExp(`HTTP/1.1 413.*limit of ${limit / MEGABYTE} MB`, "s"));
  }
});

Deno.test("deep nesting is a 400 on every route that takes a body, and brackets in text are not nesting", async () => {
  await using api = await inProcess();
  await api.json("PUT", "/v1/rigs/main", rigFile());
  const deep = "[".repeat(100_000) + "]".repeat(100_000), { paths } = await api.json("GET", "/openapi.json");
  const bodies = [
    deep,
    `{"rig":${deep}}`,
    `{"version":1,"skeleton":${deep}}`,
    `{"asset":{"version":"2.0"},"nodes":${deep}}`,
  ];
  for (const [path, methods] of Object.entries(paths)) {
    for (const method of Object.keys(methods).filter((method) => methods[method].requestBody)) {
      for (const body of bodies) {
        const response = await api.send(method.toUpperCase(), path.replace(/\{\w+\}/g, "main"), body);
        assert.equal(response.status, 400, `${method} ${path}: ${await response.text()}`);
      }
    }
  }
  await assertProblem(api.send("PUT", MAIN, deep), 400, "invalid-json", /nested more than 64 deep at character 64/);
  await assertProblem(api.send("PUT", `/v1/rigs/x?boneMap=${deep}`, rigFile()), 400, "invalid-json", /boneMap/);
  await assertProblem(api.send("PUT", MAIN, { [`"${"[".repeat(70)}`]: 1 }), 400, "invalid-option", /Unknown/);
  assert.deepEqual(api.log, []);
});

Deno.test("at the limit on rigs, a new one is refused and an old one can be replaced", async () => {
  await using api = await inProcess();
  // A skeleton that names its bones is read ten times as fast as one whose bones must be found.
  const { skeleton } = await api.json("GET", "/v1/rigs/mannequin");
  const file = JSON.stringify({ version: 1, skeleton });
  for (let i = 0; i < LIMITS.rigs; i++) await api.json("PUT", `/v1/rigs/r${i}`, file);
  await assertProblem(api.send("PUT", "/v1/rigs/extra", file), 409, "too-many-rigs", /256.*delete/);
  await api.json("PUT", "/v1/rigs/r0", rigFile({ size: 2 }));
});

Deno.test("viewers are limited, and those with the view token cannot take the operator's place", async () => {
  await using api = await inProcess({ token: "t", viewToken: "v" });
  const watch = () => api.send("GET", `${MAIN}/poses?token=v`);
  const direct = () => api.send("GET", "/v1/stages/side/poses", undefined, OPERATOR), feeds = [];
  while (feeds.length < VIEW_TOKEN_SHARE * LIMITS.viewers) feeds.push(await watch());
  await assertProblem(watch(), 503, "too-many-viewers", /3584 viewers/);
  while (feeds.length < LIMITS.viewers) feeds.push(await direct());
  assert.ok(feeds.every(({ ok }) => ok));
  await assertProblem(direct(), 503, "too-many-viewers", /4096 viewers/);
  await feeds[0].body.cancel();
  assert.equal((await direct()).status, 200);
});

Deno.test("those with the view token cannot use up the stages", async () => {
  await using api = await inProcess({ token: "t", viewToken: "v" });
  for (let i = 1; i < VIEW_TOKEN_SHARE * LIMITS.stages; i++) await api.feed(`/v1/stages/s${i}/poses?token=v`);
  await assertProblem(api.send("GET", "/v1/stages/more/poses?token=v"), 409, "too-many-stages");
  await api.json("POST", "/v1/stages/more/frames", "[]", OPERATOR);
});

Deno.test("too many people, rig choices or samples are refused with the limit", async () => {
  await using api = await inProcess();
  const [body] = frames(1)[0].bodies.filter(({ tracked }) => tracked);
  const bodies = Array.from({ length: 7 }, (_, i) => ({ ...body, trackingId: `${i + 1}`, bodyIndex: i }));
  await assertProblem(api.send("POST", `${MAIN}/frames`, { bodies }), 400, "invalid-frame", /7 tracked.*6 at most/);
  const rigByPerson = Object.fromEntries(Array.from({ length: 257 }, (_, i) => [i, "mannequin"]));
  await assertProblem(api.send("PATCH", MAIN, { rigByPerson }), 400, "invalid-option", /at most 256/);
  const path = { points: [[0, 0, 0], [1, 0, 0]], curve: "centripetal", samples: 1e9 };
  await assertProblem(api.send("POST", "/v1/paths/sample", path), 400, "invalid-path", /100,?000/);
});

Deno.test("a scene with too many characters is refused, and reads no paths", async () => {
  await using api = await inProcess();
  const put = (scene) => api.send("PUT", MAIN, { scene: { version: 1, ...scene } });
  const characters = Array.from({ length: 257 }, (_, i) => ({ id: `c${i}` }));
  await assertProblem(put({ characters }), 400, "invalid-scene", /characters.*256/);
  await assertProblem(put({ clips: { wave: { file: "../beside.bvh" } } }), 400, "unknown-clip", /reads no paths/);
});

Deno.test("an idle stage expires, unless it is main, is watched or has settings", async () => {
  await using api = await inProcess({ idleStageSeconds: 0.2 });
  const names = async () => (await api.json("GET", "/v1/stages")).stages.map(({ name }) => name).sort().join();
  await api.json("PUT", "/v1/stages/kept", { mirror: true });
  const feed = await api.feed("/v1/stages/watched/poses");
  await api.json("PUT", "/v1/stages/reset", { mirror: true });
  await api.json("PUT", "/v1/stages/reset", {});
  await eventually(async () => await names() === "kept,main,watched");
  await feed.close();
  await eventually(async () => await names() === "kept,main");
  assert.equal(readdirSync(join(api.data, "stages")).length, 1);
  assert.doesNotMatch(await (await api.send("GET", "/metrics")).text(), /stage="watched"/);
});

Deno.test("--recording-limit stops a recording and refuses the next until there is room", async () => {
  await using service = await startService({ args: ["--recording-limit", "1"] });
  const send = (method, path, body) => fetch(service.url + MAIN + path, { method, body: JSON.stringify(body) });
  await using feed = await openFeed(`${service.url}${MAIN}/poses`);
  const { name } = await (await send("POST", "/recording")).json();
  await (await send("POST", "/frames", frames(90, { people: 6 }))).json();
  const { data } = await feed.next("status", ({ recording, warnings }) => recording === null && warnings.length > 0);
  assert.match(data.warnings[0], /stopped: .*limit of 1 MB/);
  const file = join(service.data, "recordings", `${name}.jsonl`);
  assert.ok(statSync(file).size <= MEGABYTE);
  await assertProblem(send("POST", "/recording"), 507, "recordings-full", /delete some/);
  await Deno.remove(file);
  assert.equal((await (await send("POST", "/recording")).json()).active, true);
});

Deno.test("no name leads out of its folder", async () => {
  await using api = await inProcess();
  for (const name of ["../beside", "..\\beside", "a/b", "a\0b", "x".repeat(300)].map(encodeURIComponent)) {
    for (const kind of ["rigs", "clips", "items"]) {
      await assertProblem(api.send("PUT", `/v1/${kind}/${name}`, rigFile()), 400, "invalid-name");
    }
    await assertProblem(api.send("PUT", `/v1/stages/${name}`, { mirror: true }), 400, "invalid-name");
    await assertProblem(api.send("POST", `/v1/stages/${name}/recording`), 400, "invalid-name");
    await assertProblem(api.send("GET", `/v1/recordings/${name}`), 400, "invalid-name");
  }
  for (const name of ["...", "C:con", "~", "%2e%2e"]) {
    await api.json("PUT", `/v1/rigs/${encodeURIComponent(name)}`, rigFile());
  }
  const written = readdirSync(dirname(api.data), { recursive: true }).map((path) => path.replaceAll(sep, "/"));
  assert.deepEqual(written.filter((path) => !/^data\/rigs\/[a-z0-9-]+(\.\w+)+$/.test(path)).sort(), [
    "data",
    "data/posewire.lock",
    "data/rigs",
  ]);
  assert.equal(written.length, 11);
});
