import assert from "node:assert/strict";
import { join } from "node:path";
import { stageSchema } from "../../src/server/schemas.ts";
import { needs } from "../support/needs.ts";
import { busInProcess, MAIN } from "./bus/support.ts";
import { eventually, frames, inProcess, tempFolder } from "./support.ts";

/** Each code with its sentence. */
function coded({ warnings, warningCodes }) {
  assert.equal(warningCodes.length, warnings.length);
  return Object.fromEntries(warningCodes.map((code, i) => [code, warnings[i]]));
}

Deno.test("a stage's warnings, its frames' and the service's each have a code in the same place", async () => {
  await using data = await tempFolder();
  await Deno.mkdir(join(data.path, "cameras"));
  await Deno.writeTextFile(join(data.path, "cameras", "x.json"), "{");
  await using api = await inProcess({ data: data.path });
  assert.match(coded(await api.json("GET", "/healthz"))["stored-file-skipped"], /camera x\.json/);

  await api.json("POST", `${MAIN}/recording`);
  await api.json("DELETE", `${MAIN}/recording`);
  assert.match(coded(await api.json("POST", `${MAIN}/frames`, frames(3).reverse()))["time-backward"], /goes back/);
  const warnings = coded(stageSchema.parse(await api.json("GET", MAIN)).status);
  assert.match(warnings["recording-empty"], /No frames came/);
  assert.match(warnings["time-backward"], /goes back/);
});

Deno.test("a relay shows the owner's codes, and its own when the bus is down", needs("nats"), async () => {
  await using bus = await busInProcess();
  const owner = await bus.join(), relay = await bus.join();
  await owner.json("POST", `${MAIN}/frames`, frames(3).reverse());
  await using feed = await relay.feed();
  await feed.next("status", (status) => "time-backward" in coded(status));
  await bus.nats.kill();
  await feed.next("status", (status) => /do not arrive/.test(coded(status)["bus-down"]));
  await eventually(async () => !(await owner.json("GET", "/healthz")).bus.connected);
  await owner.json("POST", `${MAIN}/frames`, frames(3).reverse());
  assert.deepEqual(Object.keys(coded(await owner.status())).slice(0, 2), ["bus-down", "time-backward"]);
});
