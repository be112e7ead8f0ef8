import assert from "node:assert/strict";
import { join } from "node:path";
import { needs } from "../../support/needs.ts";
import { assertProblem, eventually, frames, nextPoses } from "../support.ts";
import { busInProcess, MAIN } from "./support.ts";

const test = (name, run) => Deno.test(name, needs("nats"), run);

/** A take of several NATS messages' size, which `holder` has and which was made through `other`. */
async function recordThrough(bus) {
  const holder = await bus.join(), other = await bus.join();
  await holder.status();
  const { url } = await other.json("POST", `${MAIN}/recording`);
  await assertProblem(other.send("DELETE", url), 409, "recording-in-use");
  await other.json("POST", `${MAIN}/frames`, frames(90, { people: 6 }));
  return { holder, other, info: await other.json("DELETE", `${MAIN}/recording`) };
}

test("any instance lists, serves, titles, replays and deletes any instance's recordings", async () => {
  await using bus = await busInProcess();
  const { holder, other, info } = await recordThrough(bus), { name, url } = info;
  const file = await Deno.readTextFile(join(holder.data, "recordings", `${name}.jsonl`));
  assert.ok(file.length > 2 << 20 && await (await other.send("GET", url)).text() === file);
  const titled = await other.json("PATCH", url, { title: "Six" });
  assert.deepEqual(titled, { ...info, title: "Six" });
  for (const api of [holder, other]) {
    assert.deepEqual(await api.json("GET", "/v1/recordings"), { recordings: [titled] });
  }

  await other.json("PUT", "/v1/stages/side/replay", { recording: name, loop: true });
  await using feed = await other.feed("/v1/stages/side/poses");
  assert.ok((await nextPoses(feed, 20)).every(({ poses }) => poses.length === 6));
  await assertProblem(holder.send("DELETE", url), 409, "recording-in-use", /"side" is replaying/);
  await other.json("DELETE", "/v1/stages/side/replay");
  await other.json("DELETE", url);
  for (const api of [holder, other]) await assertProblem(api.send("GET", url), 404, "unknown-recording");
  assert.deepEqual([...holder.log, ...other.log], []);
});

test("a recording is away while its instance or the bus is, and has a name that no other instance gives", async () => {
  await using bus = await busInProcess();
  const { holder, other, info: { name, url } } = await recordThrough(bus);
  assert.ok(name.endsWith((await holder.status()).bus.instance));
  await holder.stop();
  assert.deepEqual(await other.json("GET", "/v1/recordings"), { recordings: [] });
  const back = await bus.join({ data: holder.data });
  assert.equal((await other.json("PATCH", url, {})).frames, 90);
  await bus.nats.kill();
  for (const api of [back, other]) await eventually(async () => !(await api.json("GET", "/healthz")).bus.connected);
  await assertProblem(other.send("GET", url), 503, "bus-down");
  assert.equal((await back.json("GET", "/v1/recordings")).recordings[0].name, name);
});
