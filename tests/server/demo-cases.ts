import assert from "node:assert/strict";
import { needs } from "../support/needs.ts";
import { startService } from "../support/service.ts";
import { busInProcess, MAIN, pause } from "./bus/support.ts";
import { eventually, frames, inProcess } from "./support.ts";

/** Each demo frame is counted, so waits out ten of them, from the moment at which the demo could return. */
async function assertStaysIdle(status) {
  const { frames } = await eventually(async () => {
    const now = await status();
    return now.bridge === "absent" && now;
  });
  await pause(350);
  const later = await status();
  assert.deepEqual([later.source, later.frames], [null, frames]);
}

Deno.test("under `deno task start` the demo never returns after real frames, and under --demo it does", async () => {
  const { tasks } = JSON.parse(await Deno.readTextFile(new URL("../../deno.json", import.meta.url)));
  await using started = await startService({ args: tasks.start.split(" serve ")[1].split(" ") });
  await using plain = await inProcess({ demo: true });
  const status = async () => (await (await fetch(started.url + MAIN)).json()).status;
  await eventually(async () => (await status()).source === "demo");
  await plain.json("POST", `${MAIN}/frames`, frames(2));
  await (await fetch(`${started.url}${MAIN}/frames`, { method: "POST", body: JSON.stringify(frames(2)) })).text();
  await eventually(async () => (await plain.status()).source === "demo");
  await assertStaysIdle(status);
});

Deno.test("nor does it return on an instance that is handed the stage later", needs("nats"), async () => {
  await using bus = await busInProcess();
  const first = await bus.join();
  await first.json("POST", `${MAIN}/frames`, frames(2));
  const second = await bus.join({ demo: "until-live" });
  await eventually(async () => {
    const { bus } = await second.status();
    return bus.owner === bus.instance;
  });
  await assertStaysIdle(second.status);
});
