import assert from "node:assert/strict";
import { writePoseJson } from "../../src/export/pose-json.ts";

const header = { version: 1, rig: 'a "b"\n', space: "gltf", backend: "js", skeleton: [], animated: [0] };
const summary = { floor: { source: "none", plane: [0, 1, 0, 0] }, warnings: ["}"] };
const values = Float32Array.of(1, 2, 3, 0, 0, 0, 0, 1);
const frame = (time) => ({ time, poses: [{ id: "7", rig: undefined, values, at: 0, bones: 1 }] });
const run = (from, count) => Array.from({ length: count }, (_, i) => frame(from + i));

Deno.test("writePoseJson() gives one valid document however the frames are batched", async () => {
  for (const batches of [[], [[]], [run(0, 1)], [[], run(0, 2), [], run(2, 300), []]]) {
    const text = await new Blob(await Array.fromAsync(writePoseJson({ header, summary }, batches))).text();
    const frames = batches.flat().map(({ time }) => ({
      time,
      poses: [{ id: "7", hips: [1, 2, 3], rotations: [0, 0, 0, 1] }],
    }));
    assert.deepEqual(JSON.parse(text), { ...header, frames, ...summary });
  }
});

Deno.test("writePoseJson() keeps its pieces small when a batch is huge", async () => {
  const pieces = await Array.fromAsync(writePoseJson({ header, summary }, [run(0, 10_000)]));
  assert.ok(Math.max(...pieces.map((piece) => piece.length)) < new Blob(pieces).size / 50);
});

Deno.test("writePoseJson() writes nothing for a source that fails before its first frame", async () => {
  function* failing() {
    yield [];
    throw new Error("bad input");
  }
  await assert.rejects(writePoseJson({ header, summary }, failing()).next(), /bad input/);
});
