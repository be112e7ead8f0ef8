// The service in this process, with no port.
import assert from "node:assert/strict";
import { join } from "node:path";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { FeedReader } from "../support/service.ts";

export async function tempFolder() {
  const path = await Deno.makeTempDir({ prefix: "posewire-" });
  return { path, [Symbol.asyncDispose]: () => Deno.remove(path, { recursive: true }) };
}

const isRaw = (body) => typeof body === "string" || body instanceof Uint8Array || body instanceof ReadableStream;

/** Takes a feed's bytes as they come, as a socket does. A viewer that left them for 250 ms would have poses dropped. */
function buffered({ body, status, headers }) {
  const reader = body.getReader();
  let isCancelled = false;
  const all = new ReadableStream({
    async pull(controller) {
      const { done, value } = await reader.read();
      if (!done) controller.enqueue(value);
      else if (!isCancelled) controller.close();
    },
    cancel: () => (isCancelled = true, reader.cancel()),
  }, { highWaterMark: Infinity });
  return new Response(all, { status, headers });
}

/** Bodies that are not text, bytes or a stream are sent as JSON. Without `data`, the folder does not exist at first. */
export async function inProcess(options = {}) {
  const temp = await tempFolder(), data = options.data ?? join(temp.path, "data"), log = [];
  const warningsOnly = (line, { level = "warn" } = {}) => ["warn", "error"].includes(level) && log.push(line);
  // Many test files want only the frames and rigs below, and the service takes a third of a second to load.
  const { openService } = await import("../../src/server/service.ts");
  const service = await openService({ ...options, data, log: warningsOnly });
  const send = async (method, path, body, headers) =>
    await service.fetch(
      new Request(new URL(path, "http://127.0.0.1:8787"), {
        method,
        headers,
        body: body === undefined || isRaw(body) ? body : JSON.stringify(body),
      }),
    );
  /** The answer's JSON, once its status has proved to be a success. */
  const json = async (...request) => {
    const response = await send(...request), text = await response.text();
    assert.ok(response.ok, `${request[0]} ${request[1]} answered ${response.status}: ${text}`);
    return text && JSON.parse(text);
  };
  let stopped;
  const stop = () => stopped ??= service[Symbol.asyncDispose]();
  return {
    data,
    log,
    /** The data folder stays, for a restart. */
    stop,
    fetch: service.fetch,
    send,
    json,
    feed: async (path = "/v1/stages/main/poses", headers) =>
      new FeedReader(buffered(await send("GET", path, undefined, headers))),
    status: async (stage = "main") => (await json("GET", `/v1/stages/${stage}`)).status,
    async [Symbol.asyncDispose]() {
      await stop();
      await temp[Symbol.asyncDispose]();
    },
  };
}

/** The same on a free loopback port, for a test of what sockets do. */
export async function onPort(options) {
  const api = await inProcess(options);
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => api.fetch(request));
  const { port } = server.addr;
  return {
    ...api,
    port,
    url: `http://127.0.0.1:${port}`,
    [Symbol.asyncDispose]: () => api[Symbol.asyncDispose]().then(() => server.shutdown()),
  };
}

export async function assertProblem(pending, status, code, detail = /./) {
  const response = await pending, problem = await response.json();
  assert.equal(response.headers.get("content-type"), "application/problem+json");
  assert.deepEqual([response.status, problem.status, problem.code], [status, status, code], problem.detail);
  assert.match(problem.detail, detail);
  return problem;
}

/** Simulated frames at 30 Hz, with times from 0. */
export const frames = (
  count,
  options = {},
) => [...simulateFrames({ action: "wave", duration: count / 30, ...options })];

export const untimed = (list) => list.map(({ time: _, ...frame }) => frame);

/** The mannequin as rig JSON, `size` times as large, its bones to be found by name. */
export function rigFile({ size = 1, without } = {}) {
  const { nodes, bones } = builtInRig("mannequin");
  const cut = new Set([bones[without]]), skeleton = [];
  for (const [i, { name, parent, translation, rotation }] of nodes.entries()) {
    if (cut.has(i) || cut.has(parent)) cut.add(i);
    else {
      const scaled = translation.map((value) => value * size);
      skeleton.push({ name, parent: nodes[parent]?.name ?? null, translation: scaled, rotation });
    }
  }
  return JSON.stringify({ version: 1, skeleton });
}

/** Polls until `check` gives something truthy. The limit only stops a failing test from hanging. */
export async function eventually(check, seconds = 20) {
  for (const deadline = performance.now() + 1000 * seconds; performance.now() < deadline;) {
    const result = await check();
    if (result) return result;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  assert.fail(`Not within ${seconds} s: ${check}`);
}

export function assertRising(times) {
  times.slice(1).forEach((time, i) => assert.ok(time > times[i], `time went from ${times[i]} to ${time}`));
}

export async function nextPoses(feed, count) {
  const poses = [];
  while (poses.length < count) poses.push((await feed.next("pose")).data);
  return poses;
}

/** Records `list` on the stage `main`, and gives what the service says of the recording. */
export async function record(api, list) {
  await api.json("POST", "/v1/stages/main/recording");
  await api.json("POST", "/v1/stages/main/frames", list);
  return api.json("DELETE", "/v1/stages/main/recording");
}
