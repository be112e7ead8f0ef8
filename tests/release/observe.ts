// What is asked of a release, through its public surfaces alone. pin.ts stores the answers, and the tests ask again.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { createSocket } from "node:dgram";
import { on, once } from "node:events";
import { fileURLToPath } from "node:url";
import { bakeScene, convert, loadRig, retarget } from "../../src/mod.ts";
import { finished, workspace } from "../cli/support.ts";
import { openFeed, spawnCli, startService } from "../support/service.ts";
import { decodeVmc } from "../support/vmc-receiver.ts";
import { ask, send } from "./support.ts";

export const BUILT_IN_RIGS = ["mannequin", "unity-chan"];
export const RIGS = [...BUILT_IN_RIGS, "a-pose"];
export const RELEASED_VMC_MODES = ["original", "normalized"];
export const COMMANDS = ["posewire", "retarget", "bake", "serve", "simulate", "inspect", "bench"];
/** Each fixture of motion is there with the filters and without, under this ending of its rig's name. */
export const CLEANINGS = [["", false], [".raw", true]];
export const OPTION_SETS = {
  default: {},
  live: { live: true },
  raw: { raw: true },
  mirror: { mirror: true },
  orientation: { solver: "orientation" },
  "in-place": { root: "in-place" },
  unity: { space: "unity" },
  tuned: { smoothing: 2, root: "sensor", follow: "nearest", fps: 20 },
};

const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");
const entriesOf = async (names, valueOf) => {
  const found = {};
  for (const name of names) found[name] = await valueOf(name);
  return found;
};

const loadedRigs = new Map();

export function rigOf(release, name) {
  if (BUILT_IN_RIGS.includes(name)) return name;
  const file = `files/${name}.rig.json`, key = release.at(file);
  if (!loadedRigs.has(key)) {
    loadedRigs.set(key, loadRig(release.bytes(file), { name, boneMap: release.json(`files/${name}.bones.json`) }));
  }
  return loadedRigs.get(key);
}

export function uploadRig(release, service, name) {
  const boneMap = encodeURIComponent(JSON.stringify(release.json("files/a-pose.bones.json")));
  return send(
    service,
    "PUT",
    `/v1/rigs/${encodeURIComponent(name)}?boneMap=${boneMap}`,
    release.bytes("files/a-pose.rig.json"),
  );
}

/** Without the sentences, which may be reworded. */
export const reportOf = ({ warnings: _, bones, ...report }) => ({
  ...report,
  bones: bones.map(({ doubts: _, ...bone }) => bone),
});

/** A pose document with every frame's time and people, but the poses of only the last frame and each `step` before. */
function thinned({ frames, warnings: _, backend: __, ...rest }, step) {
  const people = frames.map(({ time, poses }) => [time, ...poses.map(({ id }) => id)]);
  return { ...rest, people, frames: frames.filter((_, i) => (frames.length - 1 - i) % step === 0) };
}

export const posesOf = (release, rig, options) =>
  entriesOf(["solo", "pair"], async (take) => {
    const document = await retarget(release.bytes(`files/${take}.pwf`), { ...options, rig: rigOf(release, rig) });
    return thinned(document, 15);
  });

export async function exportOf(release, rig, format, raw) {
  const options = { rig: rigOf(release, rig), format, raw, fps: 5, from: 1, to: 2.6 };
  return (await convert(release.bytes("files/solo.pwf"), options)).files[0].bytes;
}

const castOf = (poses) => poses.map(({ id, rig, attachedTo, parts }) => ({ id, rig, attachedTo, parts }));

/** Who is in a baked scene and what happens to them, but not how they are posed. */
export function structureOf({ frames, warnings: _, backend: __, floor: ___, ...header }) {
  return {
    ...header,
    frames: frames.map(({ time, poses, events = [], camera }) => ({ time, cast: castOf(poses), events, camera })),
  };
}

export const bake = (release, scene) => bakeScene(scene, { readFile: (path) => release.bytes(`files/${path}`) });

/** The clip once through, on someone who holds the item. */
export const CLIP_SCENE = {
  version: 1,
  fps: 10,
  clips: { bow: { file: "bow.clip.json" } },
  items: { flag: { file: "flag.item.json" } },
  characters: [{ id: "ann", flat: true, tracks: [{ clip: "bow" }], items: [{ item: "flag" }] }],
};

/** The frames of the data folder's recording. */
function recordedFrames(release) {
  const [file] = release.list("data/recordings");
  return release.text(`data/recordings/${file}`).trim().split("\n").slice(1).map((line) => JSON.parse(line));
}

const vmcProcess = ({ host, port, mode }) =>
  startService({ args: ["--vmc", `${host}:${port}`, "--vmc-rotations", mode] });

/** For each recorded frame, what a VMC receiver is told, by address and bone. `start` gives a new service. */
export async function vmcOf(release, rig, mode, raw, start = vmcProcess) {
  const socket = createSocket("udp4");
  using _ = { [Symbol.dispose]: () => socket.close() };
  await once(socket.bind(0, "127.0.0.1"), "listening");
  await using service = await start({ host: "127.0.0.1", port: socket.address().port, mode });
  if (!BUILT_IN_RIGS.includes(rig)) await uploadRig(release, service, rig);
  await send(service, "PUT", "/v1/stages/main", { rig, raw });
  const { animated } = await ask(service, "GET", `/v1/rigs/${rig}`), received = [];
  const packets = on(socket, "message", { signal: AbortSignal.timeout(20_000) });
  for (const frame of recordedFrames(release)) {
    await send(service, "POST", "/v1/stages/main/frames", frame);
    // A frame's packets come in any order. It is whole with every bone, the root, OK and T.
    const told = {};
    while (Object.keys(told).length < animated.length + 3 || !told["/VMC/Ext/T"]) {
      const { value: [packet] } = await packets.next();
      for (const { address, tags, values } of decodeVmc([packet])) {
        const [name, ...floats] = values.map((value) => typeof value === "number" ? +value.toFixed(6) : value);
        if (!address.endsWith("/Pos")) told[address] = { tags, values };
        else told[`${address} ${name}`] = { tags, position: floats.slice(0, 3), rotation: floats.slice(3) };
      }
    }
    received.push(told);
  }
  await packets.return();
  return received;
}

/** A stage's settings, and their effect: a scene's cast and tracks, or else the poses for the recorded frames. */
async function stageOf(release, service, name) {
  const path = `/v1/stages/${name}`, { status: _, ...settings } = await ask(service, "GET", path);
  if (settings.scene) await send(service, "POST", `${path}/commands`, [{ do: "pause" }, { do: "seek", time: 1 }]);
  await using feed = await openFeed(`${service.url}${path}/poses`);
  const { backend: __, ...cast } = (await feed.next("cast")).data;
  if (settings.scene) {
    const { poses } = (await feed.next("pose", ({ scene }) => scene.paused && scene.time === 1)).data;
    // More clips may be built in, and the cut-out may be redrawn.
    const { cutout: _, clips, ...scene } = cast.scene;
    scene.clips = Object.fromEntries(clips.map(({ name, duration }) => [name, duration]));
    const state = await ask(service, "GET", `${path}/commands`);
    return { settings, cast: { ...cast, scene }, poses: castOf(poses), state };
  }
  const frames = recordedFrames(release), played = [];
  await send(service, "POST", `${path}/frames`, frames);
  while (played.length < frames.length) {
    const { time, poses } = (await feed.next("pose")).data;
    played.push({ time, poses });
  }
  return { settings, cast, played };
}

/** All that a service has stored, as its routes give it back. */
export async function contentsOf(release, service) {
  const get = (path) => ask(service, "GET", path), fileAt = async (path) => digest(await send(service, "GET", path));
  const namesIn = (list) => list.map(({ name }) => name).sort();
  const uploads = async (kind) => {
    const { files } = await get(`/v1/${kind}`);
    return {
      files,
      digests: await entriesOf(namesIn(files), (name) => fileAt(`/v1/${kind}/${encodeURIComponent(name)}`)),
    };
  };
  const { status, warnings } = await get("/healthz");
  const rigNames = namesIn((await get("/v1/rigs")).rigs.filter(({ model }) => model));
  const stageNames = namesIn((await get("/v1/stages")).stages);
  return {
    health: { status, warnings },
    rigNames,
    stageNames,
    rigs: await entriesOf(rigNames, async (name) => {
      const rig = await get(`/v1/rigs/${encodeURIComponent(name)}`);
      return { ...rig, report: reportOf(rig.report), digest: await fileAt(rig.model.url) };
    }),
    clips: await uploads("clips"),
    items: await uploads("items"),
    stages: await entriesOf(stageNames, (name) => stageOf(release, service, name)),
  };
}

export async function recordingsOf(service) {
  const { recordings } = await ask(service, "GET", "/v1/recordings");
  return await Promise.all(recordings.map(async ({ modifiedAt: _, ...listed }) => {
    const file = await send(service, "GET", listed.url);
    return { ...listed, digest: digest(file), poses: thinned(await ask(service, "POST", "/v1/retarget", file), 1) };
  }));
}

async function stdoutOf(running) {
  const { code, stdout, stderr } = await running;
  assert.equal(code, 0, stderr);
  return stdout;
}

export const runCli = (...args) => stdoutOf(finished(spawnCli(args, { stdin: "null" })));

export async function helpOf(command) {
  await using folder = await workspace();
  return await stdoutOf(folder.run(command === "posewire" ? "--help" : `${command} --help`));
}

export function runBridge(...args) {
  const bridge = fileURLToPath(new URL("../../native-bridge", import.meta.url));
  return stdoutOf(
    finished(new Deno.Command("node", { args: [bridge, ...args], stdout: "piped", stderr: "piped" }).spawn()),
  );
}
