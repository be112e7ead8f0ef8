// What the bridge puts on the wire, seen by a listener that can stall and refuse at will.
import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { frameFromChunk } from "../../src/capture/write.ts";
import { flatten, read, readChunks } from "../capture/support.ts";
import { needs } from "../support/needs.ts";
import { concurrentTests, ROOT, startBridge, tempFile, until } from "./harness.ts";

const accept = () => Response.json({ accepted: 1, dropped: 0 });
const refuse = (status, code, detail) => Response.json({ status, code, detail }, { status });
/** A frame with nobody in it, told from others by the height of its floor. */
const marked = (mark, more) => ({ bodies: [], floorClipPlane: { x: 0, y: 1, z: 0, w: mark }, ...more });

/** A heartbeat is JSON, and a frame is binary. */
async function bodyOf(request) {
  if (request.headers.get("content-type") !== "application/vnd.posewire.frames") return await request.json();
  const [chunk] = readChunks(await request.bytes(), { keepClock: true });
  return { ...frameFromChunk(chunk, 0), ...chunk.origins[0], chunk };
}

function listen(answer = accept) {
  const requests = [], closing = Promise.withResolvers();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request, { remoteAddr }) => {
    const { url, headers } = request, seen = { url, token: headers.get("authorization"), port: remoteAddr.port };
    const body = await bodyOf(request);
    requests.push({ ...seen, body, at: performance.now() });
    return Promise.race([answer(body), closing.promise.then(accept)]);
  });
  const frames = () => requests.map(({ body }) => body).filter((body) => !Array.isArray(body));
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    requests,
    frames,
    marks: () => frames().map((frame) => frame.floorClipPlane.w),
    [Symbol.asyncDispose]() {
      closing.resolve();
      return server.shutdown();
    },
  };
}

const test = concurrentTests("the bridge", needs("node"));

test("stamps the sensor's frames and sends their floats in binary, on one connection", async () => {
  await using server = listen();
  await using bridge = startBridge(["--url", `${server.url}/behind/proxy/`, "--stage", "hall", "--token", "sesame"]);
  await bridge.said(/Connected/);
  const [{ bodies }] = simulateFrames({ people: 2, noise: 1 });
  for (const mark of [0, 1, 2]) {
    bridge.sense(marked(mark, { bodies }));
    await until(() => server.frames().length > mark);
  }
  const frames = server.frames(), { source } = frames[0];
  frames.forEach(({ time, chunk, ...frame }, i) => {
    const sent = flatten([chunk]), sensed = read(JSON.stringify(marked(i, { bodies })));
    assert.deepEqual([sent.ids, sent.floors, sent.bodies], [sensed.ids, sensed.floors, sensed.bodies]);
    assert.deepEqual([sent.ids.length, frame.sequence, frame.source], [2, i, source]);
    assert(time > (frames[i - 1]?.time ?? 0) && time < 60);
  });
  assert.match(source, /^[\da-f-]{36}$/);
  await until(() => Array.isArray(server.requests.at(-1).body), () => "a heartbeat");
  assert.deepEqual([...new Set(server.requests.map(({ url, token, port }) => `${url} ${token} ${port}`))], [
    `${server.url}/behind/proxy/v1/stages/hall/frames Bearer sesame ${server.requests[0].port}`,
  ]);
});

test("gives up on a request that hangs, and never sends the frame that went stale meanwhile", async () => {
  await using server = listen((body) => body.sequence === 0 ? new Promise(() => {}) : accept());
  await using bridge = startBridge(["--url", server.url]);
  await bridge.said(/Connected/);
  bridge.sense(marked(0));
  await until(() => server.frames().length === 1);
  bridge.sense(marked(1));
  await bridge.said(/no answer within 3 s/);
  await bridge.said(/Connected/, 2);
  bridge.sense(marked(2));
  await until(() => server.frames().length === 2);
  assert.deepEqual(server.marks(), [0, 2]);
});

test("backs off from an address that is not Posewire, says so once and sends it no frames", async () => {
  await using server = listen(() => new Response("<h1>Welcome</h1>"));
  await using bridge = startBridge(["--url", server.url]);
  bridge.stream(marked);
  await until(() => server.requests.length >= 5);
  // 100, 200, 400 and 800 ms. A busy machine can only make it longer.
  assert(server.requests[4].at - server.requests[0].at > 1400);
  assert.equal(bridge.count(/answered 200, but not as Posewire does/), 1);
  assert.deepEqual(server.frames(), []);
});

test("shows a refusal of frames once, and carries on with the rest", async () => {
  const answer = ({ sequence }) => sequence % 2 ? refuse(400, "invalid-frame", `Frame ${sequence} is odd.`) : accept();
  await using server = listen(answer);
  await using bridge = startBridge(["--url", server.url]);
  await bridge.said(/Connected/);
  bridge.stream(marked);
  await until(() => server.frames().length >= 10);
  assert.equal(bridge.count(/^The service refused: Frame \d+ is odd\. Such frames are skipped\.$/), 1);
  assert.equal(bridge.count(/Connected/), 1);
});

test("says once that the sensor gave a frame that cannot be read, and sends the next", async () => {
  await using server = listen();
  await using bridge = startBridge(["--url", server.url]);
  await bridge.said(/Connected/);
  const bodies = [{ tracked: true, trackingId: "7", joints: [{ cameraX: "left" }] }];
  bridge.stream((i) => marked(i, i % 2 ? { bodies } : {}));
  await until(() => server.frames().length >= 5);
  assert.equal(bridge.count(/^The sensor gave a frame that cannot be read: .* Such frames are skipped\.$/), 1);
  assert(server.marks().every((mark) => mark % 2 === 0));
});

test("closes the reader and then the sensor on Ctrl-C, even with a request under way", async () => {
  await using server = listen((body) => Array.isArray(body) ? accept() : new Promise(() => {}));
  await using bridge = startBridge(["--url", server.url]);
  bridge.stream(marked);
  await until(() => server.frames().length > 0);
  assert.equal(await bridge.stop(), 0);
  assert.equal(await bridge.stdout, "[addon] reader closed\n[addon] sensor closed");
  assert.equal(bridge.count(/no answer/), 0);
});

test("exits on Ctrl-C although the driver will not close", async () => {
  await using server = listen();
  await using bridge = startBridge(["--url", server.url], { env: { FAKE_KINECT_FAULT: "will-not-close" } });
  await bridge.said(/Connected/);
  assert.equal(await bridge.stop(), 0);
});

test("replays a recording at the pace of its own times, and loops without going back in time", async () => {
  await using file = await tempFile(
    [100, 100.1, 100.4].map((time, i) => JSON.stringify(marked(i, { time }))).join("\n"),
  );
  await using server = listen();
  await using bridge = startBridge(["--url", server.url, "--replay", file.path, "--loop"], { realAddon: true });
  await until(() => server.frames().at(-1)?.sequence >= 5);
  assert.equal(await bridge.stop(), 0);
  for (const { body: { time, sequence, floorClipPlane }, at } of server.requests.filter(({ body }) => body.bodies)) {
    assert.equal(floorClipPlane.w, sequence % 3);
    assert(Math.abs(time - [0, 0.1, 0.4][sequence % 3] - Math.floor(sequence / 3) * (0.4 + 1 / 30)) < 1e-5);
    assert(at - server.requests[0].at > 1000 * time - 5, `frame ${sequence} came early`);
  }
});

test("refuses in one line what it cannot use, before it sends anything", async () => {
  await using server = listen();
  await using broken = await tempFile('[{"bodies": oops}]');
  await using empty = await tempFile("[]");
  const refusals = [
    [["--replay", "missing.json"], 1, /"missing.json": there is no such file/],
    [["--replay", "src"], 1, /it is a folder/],
    [["--replay", broken.path], 1, /^Cannot replay .*JSON/],
    [["--replay", empty.path, "--loop"], 1, /holds no frames/],
    [[], 1, /would not open the sensor/],
    [["--loop"], 2, /--replay FILE/],
    [["--url", server.url.replace("http://", "")], 2, /give an address such as http/],
    [["--url", server.url.replace("//", "//me:secret@")], 2, /^--url holds a user name or a password: leave/],
    [["--stage", ""], 2, /--stage is ""/],
    [["--token", "two\nlines"], 2, /printable ASCII/],
    [["--mirror"], 2, /Unknown option '--mirror'.*--help/],
  ];
  for (const [args, code, message] of refusals) {
    await using bridge = startBridge(["--url", server.url, ...args], { env: { FAKE_KINECT_FAULT: "will-not-open" } });
    assert.equal(await bridge.exited, code, args.join(" "));
    assert.equal(bridge.lines().length, 1);
    assert.match(bridge.lines()[0], message);
  }
  assert.deepEqual(server.requests, []);
});

// Alone, since it must answer before the waiting frame is stale.
Deno.test(
  "the bridge keeps only the newest frame while the service is slow, and skips repeats",
  needs("node"),
  async () => {
    const slow = Promise.withResolvers();
    await using server = listen((body) => body.sequence === 0 ? slow.promise.then(accept) : accept());
    await using bridge = startBridge(["--url", server.url]);
    await bridge.said(/Connected/);
    bridge.sense(marked(0));
    await until(() => server.frames().length === 1);
    bridge.sense(marked(1), marked(2), marked(2), marked(3));
    await sleep(30);
    slow.resolve();
    await until(() => Array.isArray(server.requests.at(-1).body), () => "a heartbeat");
    assert.deepEqual(server.marks(), [0, 3]);
    assert.deepEqual(server.frames().map(({ sequence }) => sequence), [0, 3]);
  },
);

Deno.test("the bridge installs itself in a fresh clone, and off Windows says why not in one line", {
  ignore: needs("node").ignore || Deno.build.os === "windows",
}, async () => {
  const clone = await Deno.makeTempDir({ prefix: "posewire clone " });
  try {
    const filter = (path) => !/native-bridge.(node_modules|build)/.test(path);
    for (const folder of ["src", "native-bridge"]) {
      cpSync(ROOT + folder, `${clone}/${folder}`, { recursive: true, filter });
    }
    await using server = listen();
    await using bridge = startBridge(["--url", server.url], { realAddon: true, cwd: clone, script: "native-bridge" });
    assert.equal(await bridge.exited, 1);
    assert.equal(bridge.lines().length, 1);
    assert.match(bridge.lines()[0], /needs x64 Node on Windows.*--replay FILE/);
    assert(existsSync(`${clone}/native-bridge/node_modules/esbuild`));
  } finally {
    await Deno.remove(clone, { recursive: true });
  }
});
