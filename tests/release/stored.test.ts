// What users stored with the release opens, whole.
import { jetstream } from "@nats-io/jetstream";
import { Kvm } from "@nats-io/kv";
import { Objm } from "@nats-io/obj";
import { connect, nanos } from "@nats-io/transport-node";
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { loadRig, PoseReader, posesFromBinary, retarget } from "../../src/mod.ts";
import { eventually } from "../server/support.ts";
import { startNats } from "../support/nats.ts";
import { needs } from "../support/needs.ts";
import { openFeed, startService } from "../support/service.ts";
import { bake, CLIP_SCENE, contentsOf, recordingsOf, reportOf, rigOf, runCli, structureOf } from "./observe.ts";
import { ask, assertKeeps, send, tempFolder, v1 } from "./support.ts";

const files = v1.json("expected/files.json.gz");

async function copyOfData() {
  const folder = await tempFolder();
  cpSync(v1.at("data"), folder.path, { recursive: true });
  return folder;
}

/** Makes the four stores as the release did, and fills them with its entries. */
async function seed(nats) {
  const { catalogue, files } = v1.json("nats.json.gz"), client = await connect({ servers: nats.url });
  await using _ = { [Symbol.asyncDispose]: () => client.close() };
  const keys = new Kvm(jetstream(client)), objects = new Objm(jetstream(client));
  await keys.create("posewire-leases", { ttl: 3000, allow_direct: false });
  await objects.create("posewire-parcels", { ttl: nanos(300_000) });
  const fileStore = await objects.create("posewire-files");
  const keyStore = await keys.create("posewire-catalogue", { allow_direct: false });
  for (const [name, text] of Object.entries(files)) await fileStore.putBlob({ name }, new TextEncoder().encode(text));
  for (const { key, operation, value } of catalogue) {
    await (operation === "PUT" ? keyStore.put(key, value) : keyStore.delete(key));
  }
}

Deno.test("the release's data folder opens with all it holds, and its recording is served, solved and replayed", async () => {
  await using data = await copyOfData();
  await using service = await startService({ data: data.path });
  assertKeeps(await contentsOf(v1, service), v1.json("expected/data.json.gz"), "data", { cleaned: true });

  const released = v1.json("expected/recordings.json.gz"), [{ name, poses: { frames } }] = released;
  assertKeeps(await recordingsOf(service), released, "recordings", { cleaned: true });

  await using feed = await openFeed(`${service.url}/v1/stages/replay/poses`);
  await send(service, "PUT", "/v1/stages/replay/replay", { recording: name });
  for (const { poses: [{ id }] } of frames) assert.equal((await feed.next("pose")).data.poses[0]?.id, id);
});

Deno.test("the release's entries on NATS open on a new instance", needs("nats"), async () => {
  await using nats = await startNats();
  await seed(nats);
  await using service = await startService({ args: ["--bus", nats.url] });
  assertKeeps(await contentsOf(v1, service), v1.json("expected/bus.json.gz"), "bus", { cleaned: true });
});

Deno.test("the release's copy under bus/ fills an empty NATS again", needs("nats"), async () => {
  await using nats = await startNats();
  await using data = await copyOfData();
  await using _first = await startService({ data: data.path, args: ["--bus", nats.url] });
  await using second = await startService({ args: ["--bus", nats.url] });
  const released = v1.json("expected/bus.json.gz"), get = (kind) => ask(second, "GET", `/v1/${kind}`);
  // On a slow machine, the first may listen before it has put everything back.
  await eventually(async () => {
    const [{ stages }, { rigs }, clips, items] = await Promise.all(["stages", "rigs", "clips", "items"].map(get));
    return stages.length === released.stageNames.length && rigs.some(({ model }) => model) &&
      clips.files.length > 0 && items.files.length > 0;
  });
  assertKeeps(await contentsOf(v1, second), released, "bus", { cleaned: true });
});

Deno.test("the release's binary frames open with every frame and person", async () => {
  const released = v1.json("expected/mannequin.poses.json.gz").raw;
  for (const take of ["solo", "pair"]) {
    const { frames } = JSON.parse(await runCli("retarget", v1.at(`files/${take}.pwf`), "--raw"));
    assertKeeps(frames.map(({ time, poses }) => [time, ...poses.map(({ id }) => id)]), released[take].people, take);
    assertKeeps(frames.at(-1), released[take].frames.at(-1), take);
  }
});

Deno.test("the release's binary poses read as its pose documents, whole or in pieces", () => {
  const documents = { "files/poses.pwp": "files/poses.json", "files/scene-poses.pwp": "expected/scene-poses.json.gz" };
  for (const [binary, json] of Object.entries(documents)) {
    const bytes = v1.bytes(binary), released = v1.json(json), reader = new PoseReader(), frames = [];
    assertKeeps(posesFromBinary(bytes), released, binary);
    for (let at = 0; at < bytes.length; at += 1000) frames.push(...reader.push(bytes.subarray(at, at + 1000)));
    assertKeeps({ ...reader.header, frames, ...reader.finish() }, released, `${binary} in pieces`);
  }
});

Deno.test("the release's pose document opens as a rig, which is posed as the one that it came from", async () => {
  const { skeleton, animated } = v1.json("files/poses.json");
  const [today, original] = await Promise.all(
    [loadRig(v1.bytes("files/poses.json")), rigOf(v1, "a-pose")].map((rig) =>
      retarget(v1.bytes("files/pair.pwf"), { rig })
    ),
  );
  assertKeeps(today, { skeleton, animated, frames: original.frames }, "poses.json");
});

Deno.test("the release's rig JSON opens with the same bones", () => {
  assertKeeps(reportOf(rigOf(v1, "a-pose").report), files.rig, "rig");
});

Deno.test("the release's keyframe clip and item open, and their keys play", () => {
  const document = bake(v1, CLIP_SCENE), [start, middle] = [0, 5].map((i) => document.frames[i].poses);
  assertKeeps(structureOf(document), files.clip, "clip");
  assertKeeps(middle[0].values, v1.json("files/bow.clip.json").keys[1].values, "values");
  const head = 4 * document.animated.findIndex((node) => document.skeleton[node].humanoid === "head");
  assert.notDeepEqual(middle[0].rotations.slice(head, head + 4), start[0].rotations.slice(head, head + 4));
  for (const field of ["rotations", "translations", "scales"]) assert.notDeepEqual(middle[1][field], start[1][field]);
});

Deno.test("the release's scene bakes with the same cast, frames and events", async () => {
  assertKeeps(structureOf(bake(v1, v1.bytes("files/show.scene.json"))), files.scene, "bakeScene");
  assertKeeps(structureOf(JSON.parse(await runCli("bake", v1.at("files/show.scene.json")))), files.scene, "bake");
});
