// Requests that take seconds to prepare, and bodies just under each limit. Each kind is a round that can be repeated,
// and leaves nothing that the next could reuse.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { chunkToBinary } from "../../src/capture/binary/write.ts";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { convert } from "../../src/mod.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { LIMITS } from "../../src/server/limits.ts";
import { joinBytes } from "../../src/text/bytes.ts";
import { asJson, framesOf } from "./frames.ts";

/** Makes a request, and fails unless it gets `status`, or without that a success. */
export type Send = (method: string, path: string, body?: Uint8Array, status?: number) => Promise<void>;
/** Reads a stage's feed until it has sent this many poses. */
export type Watch = (poses: number) => Promise<void>;
type Round = (send: Send, round: number, watch: Watch) => Promise<void>;

export const HEAVY_STAGE = "/v1/stages/heavy";
/** Real files, which are not part of the repository. */
export const DATA = new URL("../../../shared/data/", import.meta.url);

const real = (path: string): Uint8Array => readFileSync(new URL(path, DATA));
const scene = (fields: object): Uint8Array => asJson({ scene: { version: 1, ...fields } });
const NEARLY = 0.98;

/** A walk at random, with a sharp corner at most points. */
function zigzag(seed: number, points: number): number[][] {
  const next = (): number => Math.round((seed = (seed * 48271 + 11) % 0x7fffffff) / 0x7fffffff * 2000) / 100;
  return Array.from({ length: points }, () => [next(), 0, next()]);
}

export const onPaths = (count: number): Uint8Array =>
  scene({ characters: Array.from({ length: count }, (_, i) => ({ id: `c${i}`, path: { points: zigzag(i, 2000) } })) });

const staged = (body: Uint8Array, poses: number): Round => async (send, _, watch) => {
  await send("PUT", HEAVY_STAGE, body);
  await watch(poses);
  await send("PUT", HEAVY_STAGE, asJson({}));
};

/** The upload, a scene that names it, and another rig for that scene. */
const played = (file: Uint8Array, clips: readonly string[]): Round => async (send, round, watch) => {
  const name = `clips-${round}`, sources = Object.fromEntries(clips.map((clip) => [clip, { file: name }]));
  await send("PUT", `/v1/clips/${name}`, file);
  await send("PUT", HEAVY_STAGE, scene({ clips: sources, characters: [{ id: "a", tracks: [{ clip: clips[0] }] }] }));
  await send("PATCH", HEAVY_STAGE, asJson({ rig: "unity-chan" }));
  await watch(3);
  await send("PUT", HEAVY_STAGE, asJson({}));
  await send("DELETE", `/v1/clips/${name}`);
};

/** A real GLB, with as much more in its binary chunk as makes it `bytes` long. */
function padded(glb: Uint8Array, bytes: number): Uint8Array {
  const extra = 4 * Math.floor((bytes - glb.length) / 4), whole = joinBytes([glb, new Uint8Array(extra)]);
  const view = new DataView(whole.buffer), binary = 20 + view.getUint32(12, true);
  for (const at of [8, binary]) view.setUint32(at, view.getUint32(at, true) + extra, true);
  return whole;
}

/** As many of `make`'s results as fit just under the limit on JSON. */
const filling = <T>(make: (i: number) => T, sample: number): T[] =>
  Array.from({ length: NEARLY * LIMITS.jsonBytes / (JSON.stringify(make(sample)).length + 1) }, (_, i) => make(i));

const crowd = (routes: object, more: object): Uint8Array => scene({ crowds: [{ id: "c", routes, ...more }] });

/** Those that begin with "real" need `DATA`. */
export const HEAVY_REQUESTS: Readonly<Record<string, () => Round | Promise<Round>>> = {
  "real BVH clip": () => played(real("clips/cmu_01_01.bvh"), ["jump"]),
  "real pack of 76 clips"() {
    const { scene: { clips } } = JSON.parse(new TextDecoder().decode(real("cases/scene_with_76_clips.json")));
    return played(real("rigs/kaykit_mage.glb"), Object.keys(clips));
  },
  "150 s of stepped keys"() {
    const keys = Array.from({ length: 11 }, (_, i) => ({ time: 15 * i, bones: { head: [i % 2 * 25, 0, 0] } }));
    return played(asJson({ version: 1, ease: "step", keys }), ["nod"]);
  },
  "20 paths of 2,000 points": () => staged(onPaths(20), 10),
  "200 paths of 2,000 points": () => staged(onPaths(200), 10),
  "10,000 who set off a day ago": () =>
    staged(
      crowd({ rows: [[0, 0, 0, 0], [10, 0, 0, 14]], after: "loop" }, { copies: 1e4, every: 0.01, delay: -86400 }),
      2,
    ),
  "100 on a loop of 1 µs": () =>
    staged(crowd({ rows: [[0, 0, 0, 0], [1e-6, 0, 0, 1e-6]], after: "loop" }, { copies: 100, every: 0 }), 30),
  "8 MB route": () => staged(crowd({ rows: filling((i) => [i, i % 7, 0, i % 5], 5e5) }, {}), 3),
  "8 MB of the wrong JSON"() {
    const body = asJson(filling(() => [0], 0)), paths = ["/camera", "/replay", ""].map((end) => HEAVY_STAGE + end);
    return async (send) => {
      for (const path of paths) await send("PUT", path, body, 400);
    };
  },
  "100,000 samples of a path"() {
    const body = asJson({ points: zigzag(1, 2000), samples: 100_000 });
    return (send) => send("POST", "/v1/paths/sample", body);
  },
  "64 MB recording as a clip"() {
    const frames = Math.floor(NEARLY * LIMITS.uploadBytes / (asJson(framesOf(400)).length / 400));
    return played(asJson(framesOf(frames)), ["take"]);
  },
  async "128 MB rig"() {
    const { files: [{ bytes }] } = await convert(asJson(framesOf(30)), { format: "glb" });
    const model = padded(bytes, NEARLY * LIMITS.rigBytes), frames = asJson(framesOf(30));
    return async (send) => {
      await send("PUT", "/v1/rigs/large", model);
      await send("PUT", "/v1/rigs/large/bone-map", asJson({ leftToes: null }));
      await send("POST", "/v1/retarget?rig=large&format=glb", frames);
      await send("DELETE", "/v1/rigs/large");
    };
  },
  "a rig of 10,000 nodes"() {
    const { nodes, bones } = builtInRig("mannequin")!,
      own = nodes.map((node) => ({ ...node, parent: nodes[node.parent]?.name ?? null }));
    const hair = Array.from(
      { length: 10_000 - own.length },
      (_, i) => ({ name: `hair${i}`, parent: nodes[bones.head!].name, translation: [0, 0.1, 0] }),
    );
    const rig = asJson({ version: 1, skeleton: [...own, ...hair] });
    return async (send) => {
      await send("PUT", "/v1/rigs/hairy", rig);
      for (const settings of [{ rig: "hairy" }, {}]) await send("PUT", HEAVY_STAGE, asJson(settings));
    };
  },
  "5,000 commands"() {
    const commands = Array.from(
      { length: 5000 },
      (_, i) => ({ do: "set", id: "a", track: 0, at: i / 1000, alpha: i % 2 }),
    );
    return staged(scene({ characters: [{ id: "a", tracks: [{ clip: "idle" }] }], commands }), 10);
  },
  "gzipped frames, and a gzip bomb"() {
    const frames = gzipSync(asJson(framesOf(2000))), bomb = gzipSync(`[${" ".repeat(2e8)}]`);
    return async (send) => {
      for (const path of ["/v1/retarget", `${HEAVY_STAGE}/frames`]) {
        await send("POST", path, frames);
        await send("POST", path, bomb, 400);
      }
    };
  },
  "256 MB of frames for a stage"() {
    const size = chunkToBinary(chunkFromFrames(framesOf(400))).length / 400;
    const body = chunkToBinary(chunkFromFrames(framesOf(Math.floor(NEARLY * LIMITS.frameBytes / size))));
    return (send) => send("POST", `${HEAVY_STAGE}/frames`, body);
  },
};
