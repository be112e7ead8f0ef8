// Large requests in workers. A body of unknown length counts as large, and one that is held open keeps its worker.
import assert from "node:assert/strict";
import { startService } from "../support/service.ts";
import { bytesOf } from "../capture/support.ts";
import { assertProblem, eventually, frames, inProcess } from "./support.ts";

const take = frames(30), text = JSON.stringify(take);

function begin(api, query = "") {
  let body;
  const answer = api.send(
    "POST",
    `/v1/retarget${query}`,
    new ReadableStream({ start: (opened) => void (body = opened) }),
  );
  body.enqueue(bytesOf(text.slice(0, 1000)));
  return {
    answer,
    breakOff: () => body.error(new Error("reset")),
    finish(rest = text.slice(1000)) {
      body.enqueue(bytesOf(rest));
      body.close();
      return answer;
    },
  };
}

const untilWorkers = (api, state, count) =>
  eventually(async () => (await (await api.send("GET", "/metrics")).text()).includes(`{state="${state}"} ${count}\n`));

Deno.test("a worker gives the bytes that the main thread does, in every format, and the same refusals", async () => {
  await using inline = await inProcess(), pooled = await inProcess({ pool: { workers: 1 } });
  for (const format of ["json", "jsonl", "pwp", "glb", "glb", "vrma", "bvh", "csv"]) {
    const answers = [
      await begin(inline, `?format=${format}`).finish(),
      await begin(pooled, `?format=${format}`).finish(),
    ];
    const [expected, actual] = await Promise.all(answers.map(async (a) => [a.status, [...a.headers], await a.bytes()]));
    assert.equal(expected[0], 200);
    assert.deepEqual(actual, expected, format);
  }
  const problem = await assertProblem(begin(inline).finish("oops]"), 400, "invalid-json");
  assert.deepEqual(await (await begin(pooled).finish("oops]")).json(), problem);
  await untilWorkers(pooled, "idle", 1);
});

Deno.test("a full pool answers 503 with Retry-After, while stages and small requests go on", async () => {
  await using api = await inProcess({ pool: { workers: 1, queuePerWorker: 1 } });
  const running = begin(api);
  await untilWorkers(api, "busy", 1);
  const queued = begin(api);
  await untilWorkers(api, "queued", 1);
  const refused = await begin(api).finish();
  assert.equal(refused.headers.get("retry-after"), "1");
  await assertProblem(refused, 503, "busy", /POSEWIRE_WORKERS/);
  assert.equal((await api.json("POST", "/v1/stages/main/frames", take)).accepted, 30);
  const small = JSON.stringify(take.slice(0, 3));
  assert.equal((await api.json("POST", "/v1/retarget", small, { "content-length": small.length })).frames.length, 3);
  for (const request of [running, queued]) assert.equal((await (await request.finish()).json()).frames.length, 30);
});

Deno.test("a request waits only so long for a worker, and one that stalls or breaks off gives its worker up", async () => {
  await using api = await inProcess({ pool: { workers: 1, queueSeconds: 0.1, stallSeconds: 2 } });
  const stalled = begin(api);
  await untilWorkers(api, "busy", 1);
  await assertProblem(begin(api).finish(), 503, "busy");
  await assertProblem(stalled.answer, 408, "stalled");
  const broken = begin(api);
  await untilWorkers(api, "busy", 1);
  broken.breakOff();
  await assertProblem(broken.answer, 400, "incomplete-body");
  await untilWorkers(api, "busy", 0);
  assert.deepEqual(api.log, []);
});

Deno.test("a worker that crashes fails one request, and the next gets a new one", async () => {
  const script = new URL("crashing-worker.ts", import.meta.url);
  await using api = await inProcess({ pool: { workers: 1, script } });
  await assertProblem(begin(api, "?mirror=true").finish(), 500, "internal-error");
  assert.match(api.log.join(), /A worker crashed/);
  assert.equal((await (await begin(api).finish()).json()).frames.length, 30);
});

Deno.test("over sockets, large requests at once each get their own poses, and Ctrl-C ends the workers", async () => {
  await using service = await startService();
  const post = async (body) => await (await fetch(`${service.url}/v1/retarget`, { method: "POST", body })).text();
  // Two are sliced on the main thread and two go to workers.
  const bodies = [["wave", 200], ["walk", 300], ["squat", 600], ["jump", 700]]
    .map(([action, count]) => JSON.stringify(frames(count, { action, noise: 1 })));
  await using api = await inProcess();
  const expected = [];
  for (const body of bodies) expected.push(await (await api.send("POST", "/v1/retarget", body)).text());
  for (let round = 0; round < 3; round++) assert.deepEqual(await Promise.all(bodies.map(post)), expected);
  assert.match(await (await fetch(`${service.url}/metrics`)).text(), /workers\{state="idle"\} [12]\n/);
  assert.equal((await service.stop()).code, 0);
});
