import assert from "node:assert/strict";
import { join } from "node:path";
import { needs } from "../support/needs.ts";
import { openFeed, startService } from "../support/service.ts";
import { busInProcess } from "./bus/support.ts";
import { eventually, frames, inProcess, tempFolder } from "./support.ts";

const SIDE = "/v1/stages/side";

/** The yaw of the camera that comes with a pose. */
async function yawOn(api, stage = SIDE) {
  await using feed = await api.feed(`${stage}/poses`);
  await eventually(async () => (await api.json("GET", stage)).status.viewers === 1);
  await api.json("POST", `${stage}/frames`, frames(1));
  return (await feed.next("pose")).data.camera?.yaw;
}

Deno.test("a published camera survives kill -9", async () => {
  await using data = await tempFolder();
  await using service = await startService({ data: data.path });
  await fetch(`${service.url}${SIDE}/camera`, { method: "PUT", body: '{"yaw": 90}' });
  await eventually(() => Deno.readDirSync(join(data.path, "cameras")).some(({ name }) => name.endsWith(".json")));
  await service.stop("SIGKILL");
  await using again = await startService({ data: data.path });
  await using feed = await openFeed(`${again.url}${SIDE}/poses`);
  assert.equal((await feed.next("camera")).data.yaw, 90);
});

Deno.test("a restart keeps the last of many moves, and a withdrawal", async () => {
  await using api = await inProcess();
  for (const stage of [SIDE, "/v1/stages/main"]) {
    for (let yaw = 1; yaw <= 50; yaw++) await api.json("PUT", `${stage}/camera`, { yaw });
  }
  await api.json("DELETE", "/v1/stages/main/camera");
  await api.stop();
  await using again = await inProcess({ data: api.data });
  assert.deepEqual([await yawOn(again), await yawOn(again, "/v1/stages/main")], [50, undefined]);
});

Deno.test("a camera that cannot be stored is published with a warning, and stored once it can be", async () => {
  await using api = await inProcess();
  await Deno.writeTextFile(join(api.data, "cameras"), "a file where the folder should be");
  await api.json("PUT", `${SIDE}/camera`, { yaw: 90 });
  assert.equal(await yawOn(api), 90);
  await eventually(async () => /after a restart. Cannot store the camera/.test((await api.status("side")).warnings));
  await Deno.remove(join(api.data, "cameras"));
  await eventually(async () => (await api.status("side")).warnings.length === 0);
});

Deno.test(
  "on a bus, a camera outlives every instance, and the newest outlives NATS's store",
  needs("nats"),
  async () => {
    await using bus = await busInProcess();
    const stale = await bus.join();
    await stale.json("PUT", `${SIDE}/camera`, { yaw: 10 });
    await stale.stop();
    const fresh = await bus.join();
    assert.equal(await yawOn(fresh), 10);
    await fresh.json("PUT", `${SIDE}/camera`, { yaw: 20 });
    await fresh.stop();
    await bus.nats.kill();
    await bus.nats.loseStore();
    await bus.nats.start();
    await using feed = await (await bus.join({ data: stale.data })).feed(`${SIDE}/poses`);
    assert.equal((await feed.next("camera")).data.yaw, 10);
    await bus.join({ data: fresh.data });
    assert.equal((await feed.next("camera")).data.yaw, 20);
  },
);
