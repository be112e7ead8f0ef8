import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { Kvm } from "@nats-io/kv";
import { connect } from "@nats-io/transport-node";
import { needs } from "../../support/needs.ts";
import { FeedReader } from "../../support/service.ts";
import { assertProblem, eventually, frames, inProcess, nextPoses, rigFile, tempFolder } from "../support.ts";
import { busInProcess, MAIN, pause } from "./support.ts";

const test = (name, run) => Deno.test(name, needs("nats"), run);
const idOf = async (api) => (await api.json("GET", "/healthz")).bus.instance;
const awaitViewers = (api, count) => eventually(async () => (await api.status()).viewers === count);
const one = (character, rest) => ({ version: 1, characters: [{ id: "a", ...character }], ...rest });
const nod = (aa) => ({ version: 1, name: "nod", keys: [{ time: 0, values: { aa } }] });
const bare = ({ receivedAt: _, ...frame }) => frame;

test("a relay's viewers get what a lone service gives, in each variant, and can resume elsewhere", async () => {
  await using bus = await busInProcess();
  await using lone = await inProcess();
  const owner = await bus.join(), relay = await bus.join(), queries = ["", "?skeleton=true", "?fps=10"];
  await owner.status();
  const open = (api) => Promise.all(queries.map((query) => api.feed(`${MAIN}/poses${query}`)));
  const relayed = await open(relay), direct = await open(lone);
  await awaitViewers(owner, 3);
  assert.deepEqual(
    await relay.json("POST", `${MAIN}/frames`, frames(7)),
    await lone.json("POST", `${MAIN}/frames`, frames(7)),
  );
  for (const [i, count] of [7, 7, 3].entries()) {
    assert.deepEqual((await relayed[i].next()).data, (await direct[i].next()).data);
    assert.deepEqual((await nextPoses(relayed[i], count)).map(bare), (await nextPoses(direct[i], count)).map(bare));
  }
  await owner.json("POST", `${MAIN}/frames`, frames(10).slice(7));
  const [seen, missed] = [await relayed[0].next("pose"), await relayed[0].next("pose")];
  await using moved = await owner.feed(`${MAIN}/poses`, { "last-event-id": seen.id });
  assert.deepEqual(await moved.next("pose"), missed);
  assert.match(await (await relay.send("GET", "/metrics")).text(), /posewire_stage_viewers\{stage="main"\} 3/);
});

test("a viewer that stops reading on a relay skips to the newest pose", async () => {
  await using bus = await busInProcess();
  const owner = await bus.join(), relay = await bus.join(), all = frames(40);
  await owner.status();
  await using stalled = new FeedReader(await relay.send("GET", `${MAIN}/poses`));
  await awaitViewers(owner, 1);
  await owner.json("POST", `${MAIN}/frames`, all.slice(0, 38));
  await pause(400);
  await owner.json("POST", `${MAIN}/frames`, all.slice(38));
  await eventually(async () => (await owner.status()).droppedPoses >= 38);
  assert.ok((await stalled.next("pose")).data.time > 1.2);
});

test("any instance takes commands and uploads, and gives the owner's refusals word for word", async () => {
  await using bus = await busInProcess();
  const a = await bus.join(), b = await bus.join(), c = await bus.join();
  const hat = JSON.stringify({ asset: { version: "2.0" }, nodes: [{ name: "hat" }], scenes: [{ nodes: [0] }] });
  await a.status();
  await b.json("PUT", "/v1/clips/nod.json", nod(0.5));
  await c.json("PUT", "/v1/items/hat.gltf", hat);
  const scene = one({ tracks: [{ clip: "nod" }], items: [{ item: "hat" }] }, {
    clips: { nod: { file: "nod.json", animation: "nod" } },
    items: { hat: { file: "hat.gltf" } },
  });
  await b.json("PUT", MAIN, { scene });
  await using feed = await b.feed();
  assert.equal(await (await b.send("GET", (await feed.next("cast")).data.models["item/hat"].url)).text(), hat);
  assert.equal((await feed.next("pose")).data.poses[0].values.aa, 0.5);
  await c.json("POST", `${MAIN}/commands`, [{ do: "pause" }, { do: "seek", time: 5 }]);
  await feed.next("pose", ({ scene }) => scene.paused && scene.time === 5);
  await c.json("PUT", "/v1/clips/nod.json", nod(1));
  await feed.next("pose", ({ poses }) => poses[0].values.aa === 1);

  await assertProblem(c.send("DELETE", "/v1/clips/nod.json"), 409, "clip-in-use");
  await assertProblem(c.send("GET", "/v1/stages/nowhere"), 404, "unknown-stage");
  for (
    const request of [["POST", `${MAIN}/frames`, "{"], ["PATCH", MAIN, { rig: "x" }], ["PUT", `${MAIN}/camera`, ""]]
  ) {
    const [there, here] = await Promise.all([c, a].map(async (api) => (await api.send(...request)).json()));
    assert.deepEqual([there, there.status], [here, 400]);
  }
  await c.json("PUT", MAIN, {});
  await b.json("DELETE", "/v1/clips/nod.json");
  assert.deepEqual(await c.json("GET", "/v1/clips"), { files: [] });
  assert.deepEqual([...a.log, ...b.log, ...c.log], []);
});

test("frames, rigs, scenes, answers and casts may all be larger than a NATS message", async () => {
  await using bus = await busInProcess();
  const owner = await bus.join(), relay = await bus.join();
  await owner.status();
  const many = JSON.stringify(frames(300)), rig = rigFile() + " ".repeat(3 << 20);
  assert.ok(many.length > 1 << 20);
  assert.equal((await relay.json("POST", `${MAIN}/frames`, many)).accepted, 300);
  await owner.json("PUT", "/v1/rigs/padded", rig);
  assert.ok(await (await relay.send("GET", "/v1/rigs/padded/model")).text() === rig);

  await using feed = await relay.feed();
  await awaitViewers(owner, 1);
  const csv = ["time,x,y,z\n0,0,0,0", "1000,9,0,0"].join("\n".repeat(700_000));
  const scene = one({ route: { csv } });
  assert.ok((await relay.json("PUT", MAIN, { scene })).scene.characters[0].route.csv === csv);
  await feed.next("cast", ({ settings }) => settings.scene?.characters[0].route.csv === csv);
  assert.equal((await feed.next("pose", (frame) => frame.scene)).data.poses[0].id, "a");
  assert.ok((await (await bus.join()).json("GET", "/v1/stages")).stages[0].scene.characters[0].route.csv === csv);
});

test("a crowd's poses arrive whole where each needs several messages", async () => {
  await using bus = await busInProcess({ config: "max_payload: 32768" });
  const owner = await bus.join(), relay = await bus.join();
  const { scene } = (await owner.json("GET", "/v1/scenes")).scenes.find(({ name }) => name === "evacuation");
  await owner.json("PUT", MAIN, { scene });
  await relay.json("POST", `${MAIN}/commands`, { do: "seek", time: 12 });
  await using feed = await relay.feed();
  const { data } = await feed.next("pose", ({ poses }) => poses.length > 60);
  assert.ok(JSON.stringify(data).length > 32768);
});

test("names with NATS's own wildcards and separators stay apart", async () => {
  await using bus = await busInProcess();
  const a = await bus.join(),
    b = await bus.join(),
    rigs = ["*", ">", "a b.c", "ユニティ"],
    stages = ["a", "a.", "a..b"];
  for (const [i, name] of rigs.entries()) {
    await a.json("PUT", `/v1/rigs/${encodeURIComponent(name)}`, rigFile({ size: 1 + i / 10 }));
  }
  await b.json("DELETE", "/v1/rigs/*");
  for (const [i, stage] of stages.entries()) await a.json("PUT", `/v1/stages/${stage}`, { rig: rigs[i + 1] });
  for (const [i, stage] of stages.entries()) {
    await using feed = await b.feed(`/v1/stages/${stage}/poses`);
    const { rig, models } = (await feed.next("cast")).data;
    assert.equal(await (await b.send("GET", models[rig].url)).text(), rigFile({ size: 1 + (i + 1) / 10 }));
    await eventually(async () => (await a.status(stage)).viewers === 1);
    await a.json("POST", `/v1/stages/${stage}/frames`, frames(1));
    await feed.next("pose");
  }
  await assertProblem(a.send("GET", "/v1/rigs/*"), 404, "unknown-rig");
});

test("instances that race agree on one owner, and lose none of each other's changes", async () => {
  await using bus = await busInProcess();
  const all = await Promise.all([bus.join(), bus.join(), bus.join()]);
  const answers = await Promise.all(
    all.map((api, i) => api.json("PATCH", "/v1/stages/new", { rigByPerson: { [i]: "mannequin" } })),
  );
  assert.equal(new Set(answers.map(({ status }) => status.bus.owner)).size, 1);
  assert.deepEqual(Object.keys((await all[0].json("GET", "/v1/stages/new")).rigByPerson), ["0", "1", "2"]);

  await all[0].json("PUT", "/v1/rigs/giant", rigFile({ size: 2 }));
  const raced = await Promise.all([
    all[1].send("PATCH", "/v1/stages/new", { rig: "giant" }),
    all[2].send("DELETE", "/v1/rigs/giant"),
  ]);
  assert.equal(raced.filter(({ ok }) => ok).length, 1);
});

test("an instance with --demo and --vmc is handed the stage, and sends VMC only while it owns it", async () => {
  await using bus = await busInProcess();
  const socket = createSocket("udp4");
  await using _ = { [Symbol.asyncDispose]: () => new Promise((resolve) => socket.close(resolve)) };
  let packets = 0;
  await new Promise((resolve) => socket.on("message", () => packets++).bind(0, "127.0.0.1", resolve));
  const plain = await bus.join();
  await plain.status();
  await using feed = await plain.feed();
  const eager = await bus.join({
    demo: true,
    vmc: { host: "127.0.0.1", port: socket.address().port, mode: "original" },
  });
  const { data } = await feed.next("status", ({ source }) => source === "demo");
  assert.deepEqual([data.simulated, data.bus.owner], [true, await idOf(eager)]);
  await feed.next("pose", ({ poses }) => poses.length > 0);
  await eventually(() => packets > 0);

  await bus.nats.kill();
  await feed.next("status", ({ bus }) => !bus.connected);
  await pause(400);
  packets = 0;
  await pause(300);
  assert.equal(packets, 0);
  await bus.nats.start();
  await eventually(() => packets > 0);
});

test("a recording is kept by the owner, and carries on through an outage", async () => {
  await using bus = await busInProcess();
  const owner = await bus.join(), other = await bus.join(), all = frames(9);
  await owner.status();
  const { name, url } = await other.json("POST", `${MAIN}/recording`);
  await other.json("POST", `${MAIN}/frames`, all.slice(0, 3));
  await bus.nats.kill();
  await eventually(async () => !(await owner.json("GET", "/healthz")).bus.connected);
  await owner.json("POST", `${MAIN}/frames`, all.slice(3, 6));
  await bus.nats.start();
  await eventually(async () => (await other.status()).recording === name && (await other.status()).bus.connected);
  await other.json("POST", `${MAIN}/frames`, all.slice(6));
  await other.json("DELETE", `${MAIN}/recording`);
  assert.equal((await (await owner.send("GET", url)).text()).trim().split("\n").length, 1 + 9);
});

test("instances refill a NATS that has lost its store, and start while it is down", async () => {
  await using bus = await busInProcess();
  await using folder = await tempFolder();
  {
    await using lone = await inProcess({ data: folder.path });
    await lone.json("PUT", "/v1/rigs/giant", rigFile({ size: 3 }));
  }
  const first = await bus.join({ data: folder.path });
  await first.json("PUT", "/v1/rigs/giant", rigFile({ size: 2 }));
  await first.json("PUT", MAIN, { rig: "giant" });
  await bus.nats.kill();
  await bus.nats.loseStore();
  const late = await bus.join();
  assert.equal((await late.json("GET", "/healthz")).status, "degraded");
  await bus.nats.start();
  await eventually(async () => (await late.json("GET", "/v1/stages")).stages[0].rig === "giant");
  assert.equal(await (await late.send("GET", "/v1/rigs/giant/model")).text(), rigFile({ size: 2 }));

  await first.stop();
  await using lone = await inProcess({ data: folder.path });
  assert.equal(await (await lone.send("GET", "/v1/rigs/giant/model")).text(), rigFile({ size: 3 }));
});

test("an entry from a later version is reported and kept, while the rest is shared", async () => {
  await using bus = await busInProcess();
  const a = await bus.join(), client = await connect({ servers: bus.nats.url });
  await using _ = { [Symbol.asyncDispose]: () => client.close() };
  const catalogue = await new Kvm(client).open("posewire-catalogue"), later = '{"posewire":"rig","version":2}';
  await catalogue.put(`rig.${btoa("new")}`, later);
  await a.json("PUT", "/v1/rigs/giant", rigFile({ size: 2 }));
  await assertProblem(a.send("PUT", "/v1/rigs/new", rigFile()), 400, "invalid-file", /upgrade/);
  const b = await bus.join();
  await b.json("GET", "/v1/rigs/giant");
  assert.match(b.log[0], /rig "new" is out of step.*another version/);
  assert.equal((await catalogue.get(`rig.${btoa("new")}`)).string(), later);
});
