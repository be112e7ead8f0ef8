import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { GltfBuilder } from "../../src/gltf/builder.ts";
import { GltfFile, openGltf } from "../../src/gltf/file.ts";
import { glbChunks, glbHead } from "../../src/gltf/glb.ts";
import { readModel } from "../../src/gltf/model.ts";
import { assertValid, loadGltf } from "../export/support/peers.ts";
import { bytesOf, glbOf } from "../motion/clip-support.ts";

const ASSET = { asset: { version: "2.0" } }, BINARY = Uint8Array.of(1, 2, 3, 4);
const written = (builder) => new Uint8Array(Buffer.concat([...builder.toGlb()]));

Deno.test("a written GLB is valid whatever padding it needs, and three.js reads its arrays back", async () => {
  for (const length of [1, 2, 3, 4]) {
    const builder = new GltfBuilder(), arrays = [new Uint8Array(length).fill(7), Float32Array.of(0.5, -2, 9)];
    builder.addRoot({ name: "é".padEnd(length, "x") });
    for (const array of arrays) builder.addArray(array, 1);
    const bytes = written(builder), { parser } = await loadGltf(bytes);
    await assertValid(bytes);
    for (const [i, array] of arrays.entries()) {
      assert.deepEqual((await parser.getDependency("accessor", i)).array, array);
    }
    const { json, binary } = openGltf(bytes, "test");
    assert.deepEqual([json.nodes, binary], [parser.json.nodes, new Uint8Array(await parser.loadBuffer(0))]);
    assert.deepEqual(written(new GltfBuilder(readModel(bytes))), bytes);
  }
});

Deno.test("a GLB past 4 GB is refused before any of it is written", () => {
  assert.throws(() => glbHead(ASSET, 2 ** 32 - 16), { code: "export-too-large" });
});

Deno.test("zeros after the JSON, an unknown chunk and a mistyped or absent binary chunk are tolerated", () => {
  const glb = glbOf(ASSET, BINARY), end = glb.length - 12;
  const zeros = glb.map((byte) => byte === 0x20 ? 0 : byte);
  const unknown = Uint8Array.of(...glb.subarray(0, end), 4, 0, 0, 0, ...bytesOf("XTRAdata"), ...glb.subarray(end));
  for (const bytes of [zeros, unknown, glb.with(end + 4, 0)]) {
    const { json, binary } = openGltf(bytes, "test");
    assert.deepEqual([json, binary], [ASSET, BINARY]);
  }
  assert.equal(glbChunks(glb.with(8, end).subarray(0, end)).binary, undefined);
});

Deno.test("a damaged container is refused as invalid-rig, and damaged JSON under the caller's code", () => {
  const glb = glbOf(ASSET, BINARY);
  for (
    const [bytes, code, message] of [
      [glb.subarray(0, 10), "invalid-rig", /cut off after 10 bytes/],
      [glb.subarray(0, -1), "invalid-rig", /cut off after 59 bytes, of at least 60/],
      [glb.with(4, 1), "invalid-rig", /version 1/],
      [glb.with(16, 0), "invalid-rig", /does not start with its JSON chunk/],
      [glb.with(21, 0x7b), "some-code", /JSON is damaged/],
      [bytesOf('{"asset":'), "some-code", /JSON is damaged/],
    ]
  ) assert.throws(() => openGltf(bytes, "some-code"), { code, message });
});

Deno.test("a fault refuses only the parts that read it", () => {
  for (
    const [fault, refused] of [
      [{ images: 7 }, ["model"]],
      [{ buffers: [{}] }, ["model"]],
      [{ skins: [{}] }, ["model"]],
      [{ accessors: [{}] }, ["accessors"]],
      [{ animations: [{}] }, ["animations"]],
      [{ nodes: [{ mesh: "body" }] }, ["animations", "model"]],
      [{ nodes: [{ scale: [1] }] }, ["skeleton", "model"]],
    ]
  ) {
    const file = new GltfFile({ ...ASSET, ...fault });
    for (const part of ["skeleton", "accessors", "animations", "model"]) {
      if (refused.includes(part)) assert.throws(() => file.part(part, "some-code"), { code: "some-code" });
      else assert.equal(file.part(part, "some-code"), file.json);
    }
  }
});
