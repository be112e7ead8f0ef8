import assert from "node:assert/strict";
import { bakeScene, convert, PoseReader, posesFromBinary, retarget, simulate } from "../../src/mod.ts";
import { assertRefuses } from "../capture/support.ts";
import { workspace } from "../cli/support.ts";

const frames = [...simulate({ people: 2, duration: 10, noise: 1 })], document = await retarget(frames);
const [{ bytes }] = (await convert(frames, { format: "pwp" })).files;

/** A reader written from docs/binary.md alone. */
function byTheManual({ buffer }) {
  const text = (from, to) => new TextDecoder().decode(buffer.slice(from, to)), found = { frames: [] };
  assert.deepEqual([...new Uint8Array(buffer, 0, 8)], [0x89, 0x50, 0x57, 0x50, 1, 0, 0, 0]);
  for (let at = 8; at < buffer.byteLength;) {
    const take = (Type, count) => [...new Type(buffer, at, count).map((x) => (at += Type.BYTES_PER_ELEMENT, x))];
    const tag = text(at, at += 4), [length] = take(Uint32Array, 1), end = at + length;
    if (tag !== "POSE") {
      found[tag] = JSON.parse(text(at, at = end));
      continue;
    }
    const [f, p, n] = take(Uint32Array, 4), times = take(Float64Array, f), counts = take(Uint32Array, f);
    const indices = take(Uint32Array, p), floats = take(Float32Array, n), { cast } = JSON.parse(text(at, at = end));
    const poseOf = ({ id, bones }) => ({ id, numbers: floats.splice(0, 4 + 4 * bones) });
    times.forEach((time, i) =>
      found.frames.push({ time, poses: indices.splice(0, counts[i]).map((k) => poseOf(cast[k])) })
    );
  }
  return found;
}

Deno.test("binary poses are laid out as the manual says, and hold the JSON document's numbers", () => {
  const { HEAD, DONE, frames: found } = byTheManual(new Uint8Array(bytes));
  assert.deepEqual({ ...HEAD, ...DONE }, { ...document, frames: 300 });
  document.frames.forEach(({ time, poses }, i) => {
    assert.ok(Math.abs(found[i].time - time) < 1e-6);
    assert.deepEqual(found[i].poses.map(({ id }) => id), poses.map(({ id }) => id));
    poses.forEach(({ hips, rotations }, k) => {
      const { numbers } = found[i].poses[k];
      assert.ok([...hips, 0, ...rotations].every((value, n) => Math.abs(numbers[n] - value) < 5.1e-7));
    });
  });
});

Deno.test("PoseReader gives frames as their bytes arrive, cut anywhere", () => {
  const reader = new PoseReader(), batches = [];
  for (let at = 0; at < bytes.length; at += 997) batches.push(reader.push(bytes.subarray(at, at + 997)));
  assert.ok(batches.filter((batch) => batch.length > 0).length > 1);
  assert.deepEqual({ ...reader.header, frames: batches.flat(), ...reader.finish() }, document);
});

Deno.test("a scene's roots, items, heights, values and events survive in binary", async () => {
  await using folder = await workspace();
  for (const name of ["swim-ring", "high-five", "path-walk", "lip-sync"]) {
    await Deno.copyFile(new URL(`../../examples/scenes/${name}.json`, import.meta.url), folder.at("scene.json"));
    const { code, stderr } = await folder.run("bake scene.json --duration 4 -o scene.pwp");
    assert.equal(code, 0, stderr);
    const expected = bakeScene(JSON.parse(await folder.read("scene.json")), { duration: 4 });
    const plain = (value) => JSON.parse(JSON.stringify(value));
    assert.deepEqual(plain(posesFromBinary(await Deno.readFile(folder.at("scene.pwp")))), plain(expected));
  }
});

Deno.test("binary poses that are cut off, newer or given as frames are refused", async () => {
  assertRefuses(() => posesFromBinary(bytes.subarray(0, 50_000)), "invalid-binary", /cut off after 50000 bytes/);
  assertRefuses(() => posesFromBinary(bytes.with(4, 2)), "unsupported-version", /version 2/);
  await assert.rejects(retarget(bytes), { code: "not-a-recording", message: /looks like a binary pose document/ });
});
