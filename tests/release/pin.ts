// Pins the checked-out release in a new folder: deno run -A tests/release/pin.ts tests/release/v2
import { jetstream } from "@nats-io/jetstream";
import { Kvm } from "@nats-io/kv";
import { Objm } from "@nats-io/obj";
import { connect } from "@nats-io/transport-node";
import { generateDtsBundle } from "dts-bundle-generator";
import { Buffer } from "node:buffer";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { convert, framesToBinary, simulate } from "../../src/mod.ts";
import { startNats } from "../support/nats.ts";
import { startService } from "../support/service.ts";
import * as observe from "./observe.ts";
import { ask, fixturesIn, send, v1 } from "./support.ts";

const WRITTEN_BY_US = ["a-pose.rig.json", "a-pose.bones.json", "bow.clip.json", "flag.item.json", "show.scene.json"];
/** Not a plain word, so that the way in which names become files and keys is pinned too. */
const RIG_NAME = "Zoë A-pose";

const folder = resolve(Deno.args[0]), release = fixturesIn(folder);
// This fails if the folder exists: fixtures are never made again.
mkdirSync(folder);

function write(name, content) {
  const data = typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content);
  mkdirSync(dirname(release.at(name)), { recursive: true });
  writeFileSync(release.at(name), name.endsWith(".gz") ? gzipSync(data, { level: 9 }) : data);
}

/** A walk in which each hand is open, closed, a lasso and unknown in turn. */
function soloTake() {
  const frames = [...simulate({ action: "walk", duration: 4, noise: 1, occlusion: 0.05, pitch: 10 })].slice(15);
  frames.forEach(({ bodies }, i) => {
    const stateAt = (frame) => [2, 3, 4, 0][Math.floor(frame / 20) % 4];
    Object.assign(bodies.find(({ tracked }) => tracked), {
      leftHandState: stateAt(i),
      rightHandState: stateAt(i + 30),
    });
  });
  return frames;
}

async function store(service, person) {
  await observe.uploadRig(release, service, RIG_NAME);
  await send(service, "PUT", "/v1/clips/bow.clip.json", release.bytes("files/bow.clip.json"));
  await send(service, "PUT", "/v1/items/flag.item.json", release.bytes("files/flag.item.json"));
  await send(service, "PUT", "/v1/clips/deleted", release.bytes("files/bow.clip.json"));
  await send(service, "DELETE", "/v1/clips/deleted");
  const { rigs: _, ...scene } = release.json("files/show.scene.json");
  scene.characters.find(({ rig }) => rig === "a-pose").rig = RIG_NAME;
  // A simulated take is slow to make, and the scene's file has one already.
  scene.clips.take = scene.clips.bow;
  const stages = {
    main: { rig: RIG_NAME, mirror: true, smoothing: 0.5, root: "sensor", follow: "nearest", zone: [-3, 3, 0.5, 6] },
    "Side.2": {
      rig: "unity-chan",
      rigByPerson: { [person]: RIG_NAME },
      solver: "orientation",
      raw: true,
      space: "unity",
      backend: "js",
    },
    show: { scene },
  };
  for (const [name, settings] of Object.entries(stages)) await send(service, "PUT", `/v1/stages/${name}`, settings);
}

async function entriesOn(nats) {
  const client = await connect({ servers: nats.url }), stream = jetstream(client), catalogue = [], files = {};
  for await (const entry of await (await new Kvm(stream).open("posewire-catalogue")).history()) {
    catalogue.push({ key: entry.key, operation: entry.operation, value: entry.string() });
  }
  const objects = await new Objm(stream).open("posewire-files");
  for (const { name } of await objects.list()) files[name] = Buffer.from(await objects.getBlob(name)).toString();
  await client.close();
  return { catalogue, files };
}

for (const name of WRITTEN_BY_US) write(`files/${name}`, v1.bytes(`files/${name}`));
const solo = soloTake(), person = String(solo[0].bodies.find(({ tracked }) => tracked).trackingId);
const pair = [...simulate({ people: 2, rate: 15, duration: 2.1, noise: 1, seed: 2, pitch: 8, plane: false })];
write("files/solo.pwf", framesToBinary(solo));
write("files/pair.pwf", framesToBinary(pair));
for (const format of ["json", "pwp"]) {
  const options = { rig: observe.rigOf(release, "a-pose"), format, from: 1.5, to: 1.7 };
  write(`files/poses.${format}`, (await convert(pair, options)).files[0].bytes);
}
const bakeTwoFrames = ["bake", release.at("files/show.scene.json"), "--from", "0.5", "--to", "0.6"];
await observe.runCli(...bakeTwoFrames, "-o", release.at("files/scene-poses.pwp"));
write("expected/scene-poses.json.gz", await observe.runCli(...bakeTwoFrames));

{
  await using service = await startService({ data: release.at("data") });
  await store(service, person);
  await send(service, "POST", "/v1/stages/take/recording");
  await send(service, "POST", "/v1/stages/take/frames", solo.slice(54, 72).filter((_, i) => i % 3 === 0));
  await send(service, "DELETE", "/v1/stages/take/recording");
  write("surface/openapi.json.gz", await ask(service, "GET", "/openapi.json"));
  await service.stop();
}
{
  await using service = await startService({ data: release.at("data") });
  write("expected/data.json.gz", await observe.contentsOf(release, service));
  write("expected/recordings.json.gz", await observe.recordingsOf(service));
}
{
  await using nats = await startNats();
  await using service = await startService({ data: release.at("data"), args: ["--bus", nats.url] });
  await store(service, person);
  // Over 16 kB, which NATS holds as an object beside its key.
  const csv = Array.from({ length: 1100 }, (_, i) => `long,${i},${i},0,0`).join("\n");
  const characters = [{ id: "hiker", route: { csv: `id,time,x,y,z\n${csv}` } }];
  await send(service, "PUT", "/v1/stages/long", { scene: { version: 1, characters } });
  write("nats.json.gz", await entriesOn(nats));
  write("expected/bus.json.gz", await observe.contentsOf(release, service));
  await service.stop();
}

for (const rig of observe.RIGS) {
  for (const [ending, raw] of observe.CLEANINGS) {
    const poses = {}, vmc = {}, stem = `expected/${rig}${ending}`;
    for (const [name, options] of Object.entries(observe.OPTION_SETS)) {
      poses[name] = await observe.posesOf(release, rig, { raw, ...options });
    }
    for (const mode of observe.RELEASED_VMC_MODES) vmc[mode] = await observe.vmcOf(release, rig, mode, raw);
    write(`${stem}.poses.json.gz`, poses);
    write(`${stem}.vmc.json.gz`, vmc);
    for (const format of ["vrma", "bvh"]) {
      write(`${stem}.${format}.gz`, await observe.exportOf(release, rig, format, raw));
    }
  }
}
write("expected/files.json.gz", {
  rig: observe.reportOf(observe.rigOf(release, "a-pose").report),
  clip: observe.structureOf(observe.bake(release, observe.CLIP_SCENE)),
  scene: observe.structureOf(observe.bake(release, release.bytes("files/show.scene.json"))),
});

for (const command of observe.COMMANDS) write(`surface/${command}.txt`, await observe.helpOf(command));
write("surface/bridge.txt", await observe.runBridge("--help"));
const entry = { filePath: "src/mod.ts", output: { exportReferencedTypes: false, noBanner: true } };
write(
  "surface/posewire.d.ts",
  generateDtsBundle([entry], { preferredConfigPath: "scripts/package/library.tsconfig.json" })[0],
);
