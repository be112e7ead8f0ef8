// The pose document's three forms over HTTP, and JSON Lines as a stream in both directions.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { framesToBinary, posesFromBinary } from "../../src/mod.ts";
import { LIMITS } from "../../src/server/limits.ts";
import { bytesOf } from "../capture/support.ts";
import { assertProblem, eventually, frames, inProcess, nextPoses } from "./support.ts";

const POSES = "application/vnd.posewire.poses", LINES = "application/x-ndjson";
const lineOf = (frame) => bytesOf(`${JSON.stringify(frame)}\n`);

async function* linesOf({ body }) {
  let rest = "";
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + text).split("\n");
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

Deno.test("Accept chooses the form, format overrules it, and every form holds the same document", async () => {
  await using api = await inProcess();
  const take = frames(40), document = await api.json("POST", "/v1/retarget", take);
  const post = (accept, query = "") => api.send("POST", `/v1/retarget${query}`, framesToBinary(take), { accept });
  assert.deepEqual(posesFromBinary(await (await post(POSES)).bytes()), document);
  const [header, ...lines] = await Array.fromAsync(linesOf(await post(LINES))), summary = lines.pop();
  assert.deepEqual({ ...header, frames: lines, ...summary }, document);
  for (
    const [accept, query, type] of [
      ["*/*", "", "application/json"],
      [`application/json;q=0.5, ${POSES}`, "", POSES],
      [`${POSES};q=0`, "", "application/json"],
      [POSES, "?format=jsonl", LINES],
    ]
  ) {
    const response = await post(accept, query);
    assert.equal(response.headers.get("content-type"), type);
    await response.bytes();
  }
  await assertProblem(api.send("POST", "/v1/retarget", framesToBinary(take).slice(0, 999)), 400, "invalid-binary");
});

Deno.test("a stage gives the same poses for binary frames as for JSON", async () => {
  await using api = await inProcess();
  const take = frames(5), seen = [];
  for (const [stage, body] of [["json", take], ["binary", framesToBinary(take)]]) {
    await using feed = await api.feed(`/v1/stages/${stage}/poses`);
    await api.json("POST", `/v1/stages/${stage}/frames`, body);
    seen.push((await nextPoses(feed, 5)).map(({ poses }) => poses));
  }
  assert.equal(seen[0][4].length, 1);
  assert.deepEqual(seen[1], seen[0]);
});

for (const [where, workers] of [["on the main thread", 0], ["in a worker", 1]]) {
  Deno.test(`JSON Lines ${where}: poses come while frames still go in, and a late fault is the last line`, async () => {
    await using api = await inProcess({ pool: { workers } });
    const { readable, writable } = new TransformStream(), writer = writable.getWriter();
    const answer = api.send("POST", "/v1/retarget?format=jsonl&live=true", readable), take = frames(60);
    for (const frame of take) await writer.write(lineOf(frame));
    const lines = linesOf(await answer);
    assert.equal((await lines.next()).value.rig, "mannequin");
    for (const { time } of take) assert.ok(Math.abs((await lines.next()).value.time - time) < 1e-6);
    await writer.write(bytesOf('{"bodies": [{"tracked": true, "joints": [1, 2, 3]}]}\n'));
    await writer.close();
    const [{ error }, ...more] = await Array.fromAsync(lines);
    assert.deepEqual([error.status, error.code, more], [400, "invalid-frame", []]);
    assert.match(error.detail, /frame 60/);
  });

  Deno.test(`JSON Lines ${where}: a reader that stops holds the sender back, and then gets everything`, async () => {
    await using api = await inProcess({ pool: { workers } });
    const [frame] = frames(1, { people: 6 }), count = 4000, text = JSON.stringify({ ...frame, time: undefined });
    let sent = 0;
    const body = new ReadableStream({
      pull: (controller) => sent++ < count ? controller.enqueue(bytesOf(`${text}\n`)) : controller.close(),
    });
    const response = await api.send("POST", "/v1/retarget?format=jsonl&live=true", body);
    await eventually(async () => sent === await sleep(300).then(() => sent));
    const heldAt = sent;
    let bytes = 0, lines = 0;
    for await (const piece of response.body) {
      bytes += piece.length;
      for (let at = -1; (at = piece.indexOf(10, at + 1)) >= 0;) lines++;
    }
    assert.equal(lines, count + 2);
    // A worker adds up to a megabyte in each direction.
    const ahead = bytes * heldAt / count;
    assert.ok(heldAt < count / 2 && ahead < LIMITS.unreadBytes + (2 << 20), `it ran ${ahead} bytes ahead`);
  });
}
