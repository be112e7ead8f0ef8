// Rigs, clips and scenes on the service's threads. These tests hold what finishes first; `bench:load` has the times.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { bakeScene } from "../../src/mod.ts";
import { partsOf, weightOf, withPart } from "../../src/server/prepare/parts.ts";
import { jsonPieces, JsonText } from "../../src/text/json-text.ts";
import { example } from "../stage/scene-support.ts";
import { assertProblem, frames, inProcess, rigFile, tempFolder } from "./support.ts";

const THREADS = { pool: { workers: 1 } };
const encode = (value) => new TextEncoder().encode(JSON.stringify(value));
const one = (character, more) => ({ version: 1, characters: [{ id: "a", ...character }], ...more });

/** Its text and its compiled paths each cross to a thread in many parts. */
const largeScene = {
  version: 1,
  characters: Array.from({ length: 12 }, (_, c) => ({
    id: `c${c}`,
    path: { points: Array.from({ length: 100 }, (_, i) => [i / 7, 0, c + Math.sin(1 + i / 9)]) },
  })),
};

/** Keeps the next scene that is sent to a thread from arriving, as if it took that long to compile. */
function holdNextCompile() {
  const { postMessage } = Worker.prototype, held = Promise.withResolvers(), released = Promise.withResolvers();
  const release = () => (Worker.prototype.postMessage = postMessage, released.resolve());
  Worker.prototype.postMessage = function (part, options) {
    const isScene = part.entries?.some(([, value]) => (value?.name ?? value) === "compileStageScene");
    if (!isScene) return postMessage.call(this, part, options);
    Worker.prototype.postMessage = postMessage;
    held.resolve();
    released.promise.then(() => postMessage.call(this, part, options));
  };
  return { isHeld: held.promise, release, [Symbol.dispose]: release };
}

function watched(promise) {
  const state = { isSettled: false, promise: promise.finally(() => state.isSettled = true) };
  return state;
}

Deno.test("plain data of any shape crosses in small parts, and the sender keeps its own", () => {
  const any = fc.anything({ withTypedArray: true, maxDepth: 3, key: fc.constantFrom("a", "b", "__proto__", "0") });
  fc.assert(
    fc.property(any, fc.constantFrom(1, 40, 3000), (value, copies) => {
      const pool = new Float64Array(50_000).map((_, i) => i), list = Array(copies).fill(value);
      const whole = {
        list,
        byName: new Map(list.map((each, i) => [`k${i}`, each])),
        views: [pool.subarray(9, 12), pool],
      };
      const wanted = structuredClone(whole);
      let received;
      for (const { part, transfer } of partsOf(whole)) {
        const weight = weightOf(part.entries.slice(0, -1).map(([, value]) => value), Infinity);
        assert.ok(weight < 2100, `a part weighs ${weight}`);
        received = withPart(received, structuredClone(part, { transfer }));
      }
      assert.deepEqual([received, whole], [wanted, wanted]);
      assert.equal(received.views[0].buffer.byteLength, 24);
    }),
    { seed: 12, numRuns: 30 },
  );
});

Deno.test("JSON that is kept as text is written as its value would be", () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.jsonValue(), (a, b) => {
      const whole = { a: new JsonText(encode(a)), rest: [b, new JsonText(encode(b))] },
        wanted = JSON.stringify({ a, rest: [b, b] });
      assert.equal(jsonPieces(whole).map((piece) => new TextDecoder().decode(piece)).join(""), wanted);
      assert.equal(JSON.stringify(whole), wanted);
    }),
    { seed: 12 },
  );
});

Deno.test("a scene that a thread compiled gives the poses of the library's bake", async () => {
  await using api = await inProcess(THREADS);
  const take = encode(frames(90, { action: "walk" }));
  await api.json("PUT", "/v1/clips/take", take);
  const captured = one({ tracks: [{ clip: "take" }] }, { clips: { take: { file: "take" } }, rig: "unity-chan" });
  for (const scene of [...["path-walk", "lip-sync", "high-five", "swim-ring", "evacuation"].map(example), captured]) {
    assert.deepEqual((await api.json("PUT", "/v1/stages/main", { scene })).scene, scene);
    await api.json("POST", "/v1/stages/main/commands", [{ do: "pause" }, { do: "seek", time: 2 }]);
    await using feed = await api.feed();
    const { poses } = (await feed.next("pose")).data;
    const baked = bakeScene(scene, { fps: 1, duration: 2, readFile: () => take }).frames[2].poses;
    assert.ok(poses.length > 0);
    assert.deepEqual(poses, JSON.parse(JSON.stringify(baked)));
  }
});

Deno.test("while a scene is compiled, its stage and the others play and change, and a later change comes after it", async () => {
  await using api = await inProcess(THREADS);
  await api.json("PUT", "/v1/stages/show", { scene: one({}) });
  using compile = holdNextCompile();
  const slow = watched(api.json("PUT", "/v1/stages/show", { scene: largeScene }));
  await compile.isHeld;

  assert.equal((await api.json("POST", "/v1/stages/main/frames", frames(3))).accepted, 3);
  assert.equal((await api.json("PATCH", "/v1/stages/main", { mirror: true })).mirror, true);
  await using feed = await api.feed("/v1/stages/show/poses");
  assert.deepEqual((await feed.next("pose")).data.poses.map(({ id }) => id), ["a"]);
  assert.ok(!slow.isSettled);

  const patching = watched(api.json("PATCH", "/v1/stages/show", { mirror: true }));
  await api.json("PATCH", "/v1/stages/main", { mirror: false });
  assert.ok(!patching.isSettled);
  compile.release();
  const later = await patching.promise;
  assert.deepEqual([slow.isSettled, later.mirror, later.scene], [true, true, largeScene]);
});

Deno.test("at start-up the service answers first, and only a stage that is being compiled makes requests wait", async () => {
  await using folder = await tempFolder();
  await using first = await inProcess({ ...THREADS, data: folder.path });
  await first.json("PUT", "/v1/rigs/mine", rigFile());
  await first.json("PUT", "/v1/stages/show", { scene: largeScene, rig: "mine" });
  await first.stop();

  // One that is stopped before it has loaded finds no fault with its files.
  using unfinished = holdNextCompile();
  await using brief = await inProcess({ ...THREADS, data: folder.path });
  await brief.stop();
  assert.deepEqual(brief.log, []);
  unfinished.release();

  using compile = holdNextCompile();
  await using api = await inProcess({ ...THREADS, data: folder.path });
  const show = watched(api.json("GET", "/v1/stages/show/commands")), deletion = api.send("DELETE", "/v1/rigs/mine");
  assert.equal((await api.json("GET", "/healthz")).status, "ok");
  assert.equal((await api.json("POST", "/v1/stages/main/frames", frames(3))).accepted, 3);
  assert.equal((await api.json("GET", "/v1/rigs/mine")).name, "mine");
  await compile.isHeld;
  assert.ok(!show.isSettled);
  compile.release();
  assert.equal((await show.promise).players.length, 12);
  await assertProblem(deletion, 409, "rig-in-use");
});

Deno.test("a refusal comes back from a thread as it would without one", async () => {
  await using threaded = await inProcess(THREADS);
  await using inline = await inProcess();
  const padding = " ".repeat(100_000);
  for (
    const [code, ...request] of [
      ["missing-bones", "PUT", "/v1/rigs/x", rigFile({ without: "leftUpperLeg" })],
      ["invalid-clip", "PUT", "/v1/clips/x", "HELLO"],
      ["unknown-rig", "PUT", "/v1/stages/x", { scene: one({ rig: "nobody" }) }],
      ["unknown-clip", "PUT", "/v1/stages/x", { scene: one({}, { clips: { c: { file: "none" } } }) }],
      ["invalid-scene", "PUT", "/v1/stages/x", { scene: { version: 1, characters: [null, 7], clips: "all" } }],
      ["invalid-option", "PATCH", "/v1/stages/x", `{"mirror":1${padding}}`],
      ["invalid-json", "PUT", "/v1/stages/x/camera", `{${padding}`],
      ["invalid-json", "PUT", "/v1/stages/x/camera", Array(100_000).fill(0)],
      ["invalid-path", "POST", "/v1/paths/sample", { points: [] }],
    ]
  ) {
    const problem = await assertProblem(threaded.send(...request), 400, code);
    assert.deepEqual(problem, await (await inline.send(...request)).json());
  }
  assert.deepEqual([threaded.log, (await threaded.json("GET", "/v1/stages")).stages.length], [[], 1]);
});
