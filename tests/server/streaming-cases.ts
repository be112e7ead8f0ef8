// The feed over real sockets, and against a real process where its log or its exit counts.
import assert from "node:assert/strict";
import { openFeed, startService } from "../support/service.ts";
import { assertRising, eventually, frames, nextPoses, onPort } from "./support.ts";

async function stageOn(starting) {
  const service = await starting, url = `${service.url}/v1/stages/main`;
  return {
    ...service,
    feed: (query = "", headers) => openFeed(`${url}/poses${query}`, headers),
    status: async () => (await (await fetch(url)).json()).status,
    post: async (body) => (await fetch(`${url}/frames`, { method: "POST", body: JSON.stringify(body) })).json(),
  };
}

Deno.test("200 streams that are opened and dropped leave no viewer behind", async () => {
  await using stage = await stageOn(onPort());
  const feeds = await Promise.all(Array.from({ length: 200 }, () => stage.feed()));
  assert.equal((await stage.status()).viewers, 200);
  await Promise.all(feeds.map((feed) => feed.close()));
  await eventually(async () => (await stage.status()).viewers === 0);
});

Deno.test("closing one of two clients during a broadcast costs the other nothing", async () => {
  await using stage = await stageOn(startService());
  await using staying = await stage.feed();
  const leaving = await stage.feed();
  const [, got] = await Promise.all([
    stage.post(frames(400)),
    nextPoses(staying, 400),
    leaving.next("pose").then(() => leaving.close()),
  ]);
  assert.deepEqual(got.map(({ time }) => Math.round(time * 30)), [...Array(400).keys()]);
  assert.equal((await stage.status()).droppedPoses, 0);
  assert.equal((await stage.stop()).code, 0);
  assert.ok(stage.stderr().trim().split("\n").every((line) => JSON.parse(line).level === "info"), stage.stderr());
});

Deno.test("with compression accepted, one frame's event still arrives by itself", async () => {
  await using stage = await stageOn(onPort());
  await using feed = await stage.feed("", { "accept-encoding": "gzip, br" });
  const { headers } = feed.response;
  assert.deepEqual([headers.get("content-encoding"), headers.get("x-accel-buffering")], [null, "no"]);
  await stage.post(frames(1));
  assert.equal((await feed.next("pose")).data.poses.length, 1);
  // And when no more come, the viewer is told that nobody is there.
  assert.deepEqual((await feed.next("pose")).data.poses, []);
});

Deno.test("one stream carries six people, and a control request completes with seven open", async () => {
  await using stage = await stageOn(onPort());
  const tabs = await Promise.all(Array.from({ length: 7 }, () => stage.feed()));
  await stage.post(frames(1, { people: 6 }));
  await (await fetch(`${stage.url}/v1/stages/main`, { method: "PATCH", body: '{"mirror": true}' })).json();
  for (const tab of tabs) {
    assert.equal((await tab.next("pose")).data.poses.length, 6);
    assert.equal((await tab.next("cast")).data.settings.mirror, true);
    await tab.close();
  }
});

Deno.test("a client that stops reading has poses dropped, holds nobody up, and does not stop Ctrl-C", async () => {
  await using stage = await stageOn(startService());
  const stalled = await Deno.connect({ hostname: "127.0.0.1", port: stage.port });
  using _ = stalled;
  await stalled.write(
    new TextEncoder().encode("GET /v1/stages/main/poses?skeleton=true HTTP/1.1\r\nHost: localhost\r\n\r\n"),
  );
  await using quick = await stage.feed();

  // The kernel's buffers take some megabytes before the service can tell that nobody is reading.
  const list = frames(60, { people: 6 }).map(({ bodies }) => ({ bodies })), times = [];
  await eventually(async () => {
    const [, got] = await Promise.all([stage.post(list), nextPoses(quick, list.length)]);
    times.push(...got.map(({ time }) => time));
    return (await stage.status()).droppedPoses > 0;
  }, 60);
  assertRising(times);
  assert.equal((await stage.stop()).code, 0);
});
