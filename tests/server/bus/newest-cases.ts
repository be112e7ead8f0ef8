// NATS loses its store, and the instances come back with copies of different ages.
import assert from "node:assert/strict";
import { join } from "node:path";
import { JetStreamApiError } from "@nats-io/jetstream";
import { Kvm } from "@nats-io/kv";
import { connect } from "@nats-io/transport-node";
import { Lease } from "../../../src/server/bus/lease.ts";
import { needs } from "../../support/needs.ts";
import { rigFile } from "../support.ts";
import { busInProcess, MAIN } from "./support.ts";

const test = (name, run) => Deno.test(name, needs("nats"), run);
const nod = (aa) => ({ version: 1, name: "nod", keys: [{ time: 0, values: { aa } }] });
const item = (name) => ({ asset: { version: "2.0" }, nodes: [{ name }], scenes: [{ nodes: [0] }] });

async function contentsOf(api) {
  const { rigs } = await api.json("GET", "/v1/rigs"), { stages } = await api.json("GET", "/v1/stages");
  return {
    rigs: await Promise.all(rigs.map(async ({ name, model }) => {
      return [name, model, (await api.json("GET", `/v1/rigs/${name}`)).boneMap];
    })),
    clips: await api.json("GET", "/v1/clips"),
    items: await api.json("GET", "/v1/items"),
    stages: stages.filter(({ mirror }) => mirror).map(({ name, rig, smoothing }) => [name, rig, smoothing]),
  };
}

async function loseStore({ nats }) {
  await nats.kill();
  await nats.loseStore();
  await nats.start();
}

/** Two stopped instances, of which the first missed a change and a deletion of every kind, and an empty NATS. */
async function staleAndFresh(bus) {
  const stale = await bus.join(), fresh = await bus.join();
  for (const name of ["deleted", "changed"]) {
    await stale.json("PUT", `/v1/rigs/${name}`, rigFile());
    await stale.json("PUT", `/v1/clips/${name}`, nod(0.5));
    await stale.json("PUT", `/v1/items/${name}`, item("hat"));
    await stale.json("PUT", `/v1/stages/${name}`, { rig: "deleted", mirror: true });
  }
  await stale.json("PUT", "/v1/rigs/remapped", rigFile());
  await stale.stop();
  await fresh.json("PUT", "/v1/rigs/changed", rigFile({ size: 2 }));
  await fresh.json("PUT", "/v1/rigs/remapped/bone-map", { neck: null });
  await fresh.json("PUT", "/v1/clips/changed", nod(1));
  await fresh.json("PUT", "/v1/items/changed", item("cap"));
  await fresh.json("PUT", "/v1/stages/changed", { rig: "changed", mirror: true, smoothing: 2 });
  await fresh.json("PUT", "/v1/stages/deleted", {});
  for (const kind of ["rigs", "clips", "items"]) await fresh.json("DELETE", `/v1/${kind}/deleted`);
  const newest = await contentsOf(fresh);
  await fresh.stop();
  await loseStore(bus);
  return { stale: stale.data, fresh: fresh.data, newest };
}

for (const order of [["stale", "fresh"], ["fresh", "stale"]]) {
  test(`the newest changes and deletions win when the ${order[0]} instance starts first`, async () => {
    await using bus = await busInProcess();
    const { newest, ...data } = await staleAndFresh(bus), all = [];
    for (const name of order) all.push(await bus.join({ data: data[name] }));
    for (const api of [...all, await bus.join()]) assert.deepEqual(await contentsOf(api), newest);
    const log = all.flatMap((api) => api.log);
    assert.deepEqual(log.filter((line) => !/^The bus had an older version of the/.test(line)), []);
    assert.equal(log.length, order[0] === "stale" ? 9 : 0);
  });
}

test("a change made on the stale instance after the loss is newer still", async () => {
  await using bus = await busInProcess();
  const data = await staleAndFresh(bus), stale = await bus.join({ data: data.stale });
  await stale.json("PUT", "/v1/rigs/deleted", rigFile({ size: 3 }));
  const fresh = await bus.join({ data: data.fresh });
  assert.equal(await (await fresh.send("GET", "/v1/rigs/deleted/model")).text(), rigFile({ size: 3 }));
});

test("a change outranks the one before it, though that was dated by a clock a year ahead", async () => {
  await using bus = await busInProcess();
  const stale = await bus.join(), fresh = await bus.join(), client = await connect({ servers: bus.nats.url });
  await stale.json("PUT", MAIN, { smoothing: 2 });
  const catalogue = await new Kvm(client).open("posewire-catalogue"), key = "stage.bWFpbg";
  await catalogue.put(key, JSON.stringify({ ...(await catalogue.get(key)).json(), changedAt: Date.now() + 3e10 }));
  await client.close();
  await stale.json("GET", "/v1/stages");
  await stale.stop();
  await fresh.json("PUT", MAIN, { smoothing: 3 });
  await fresh.stop();
  await loseStore(bus);
  const first = await bus.join({ data: stale.data });
  await bus.join({ data: fresh.data });
  assert.equal((await first.json("GET", "/v1/stages")).stages[0].smoothing, 3);
});

test("a copy that is lost is not taken for a deletion, and undated copies that differ are reported", async () => {
  await using bus = await busInProcess();
  const data = await staleAndFresh(bus);
  await Deno.remove(join(data.fresh, "bus", "clips"), { recursive: true });
  for (const folder of [data.stale, data.fresh]) await Deno.remove(join(folder, "bus", "changes"), { recursive: true });
  await bus.join({ data: data.stale });
  const fresh = await bus.join({ data: data.fresh });
  assert.equal((await fresh.json("GET", "/v1/clips")).files.length, 2);
  assert.match(fresh.log.join(), /Two undated copies of the rig "changed" differ/);
});

Deno.test("a claim that loses its race says so under either of NATS's codes, and fails under another", async () => {
  const claim = (err_code) => {
    const put = () => Promise.reject(new JetStreamApiError({ code: 400, err_code, description: "refused" }));
    return new Lease({ instance: "a", require: () => ({ stores: { leases: { get: () => null, put } } }) }, "key")
      .claim();
  };
  assert.deepEqual([await claim(10071), await claim(10164)], [undefined, undefined]);
  await assert.rejects(claim(10047), /refused/);
});
