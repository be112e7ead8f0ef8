import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { AccessorReader } from "../../src/gltf/accessors.ts";
import { MeshDecoders } from "../../src/gltf/decoders.ts";
import { GltfFile, openGltf } from "../../src/gltf/file.ts";
import { loadGltf } from "../export/support/peers.ts";
import { glbOf } from "../motion/clip-support.ts";
import { readData } from "../rig/support/real-rigs.ts";
import { needs } from "../support/needs.ts";

const readerOf = (bytes) => new AccessorReader(openGltf(bytes, "invalid-clip"), "invalid-clip");

/** One buffer view for each array, and the given accessors. `byteStride` is the first view's. */
function documentOf(arrays, accessors, byteStride = undefined) {
  const binary = new Uint8Array(256 * arrays.length);
  const bufferViews = arrays.map((array, i) => {
    binary.set(new Uint8Array(array.buffer), 256 * i);
    return { buffer: 0, byteOffset: 256 * i, byteLength: array.byteLength, byteStride: i ? undefined : byteStride };
  });
  const json = { asset: { version: "2.0" }, buffers: [{ byteLength: binary.length }], bufferViews, accessors };
  return { json, binary, glb: glbOf(json, binary) };
}

async function assertAsInThree(bytes, indices = [0]) {
  const { parser } = await loadGltf(bytes), reader = readerOf(bytes);
  for (const index of indices) {
    const theirs = await parser.getDependency("accessor", index), { count, itemSize: size } = theirs;
    const expected = Float32Array.from(
      { length: count * size },
      (_, i) => theirs.getComponent(Math.floor(i / size), i % size),
    );
    assert.deepEqual(reader.floats(index, size, "test"), expected, `accessor ${index}`);
  }
}

const FLOATS = Float32Array.from({ length: 32 }, (_, i) => (i - 5) / 7);
const VECTORS = { bufferView: 0, componentType: 5126, type: "VEC3", count: 4 };

Deno.test("floats are read as three.js reads them: packed, offset, interleaved and as matrices", async () => {
  const matrices = { ...VECTORS, type: "MAT4", count: 2 }, offset = { ...VECTORS, byteOffset: 8 };
  await assertAsInThree(documentOf([FLOATS], [VECTORS, offset, matrices]).glb, [0, 1, 2]);
  await assertAsInThree(documentOf([FLOATS], [VECTORS, offset], 20).glb, [0, 1]);
});

Deno.test("normalised integers are read as three.js reads them, to the ends of their ranges", async () => {
  for (
    const [componentType, array] of [
      [5120, Int8Array.of(-128, -127, 5, 127)],
      [5121, Uint8Array.of(0, 1, 128, 255)],
      [5122, Int16Array.of(-32768, -32767, 5, 32767)],
      [5123, Uint16Array.of(0, 1, 32768, 65535)],
    ]
  ) {
    const accessor = { bufferView: 0, componentType, normalized: true, type: "VEC4", count: 1 };
    await assertAsInThree(documentOf([array], [accessor]).glb);
  }
});

Deno.test("a quantized mesh's integers that are not normalised keep their whole range", () => {
  for (const [componentType, array] of [[5120, Int8Array.of(-128, 0, 127)], [5122, Int16Array.of(-32768, 0, 32767)]]) {
    const { json, binary } = documentOf([array], [{ bufferView: 0, componentType, type: "VEC3", count: 1 }]);
    const reader = new AccessorReader(new GltfFile(json, binary), "test", new MeshDecoders());
    assert.deepEqual([...reader.floats(0, 3, "test")], [...array]);
  }
});

Deno.test("sparse values replace a view's elements or zeros, and leave the view as it was", async () => {
  const sparse = { count: 2, indices: { bufferView: 1, componentType: 5123 }, values: { bufferView: 2 } };
  const accessors = [{ ...VECTORS, sparse }, { ...VECTORS, bufferView: undefined, sparse }, VECTORS];
  const { glb } = documentOf([FLOATS, Uint16Array.of(1, 3), Float32Array.of(9, 8, 7, 6, 5, 4)], accessors);
  await assertAsInThree(glb, [0, 1, 2]);
});

Deno.test("every animation accessor of a real file is read as three.js reads it", needs("shared"), async () => {
  for (const path of ["rigs/kaykit_mage.glb", "clips/idle_loop.vrma"]) {
    const bytes = readData(path), samplers = openGltf(bytes, "test").json.animations.flatMap((of) => of.samplers);
    await assertAsInThree(bytes, new Set(samplers.flatMap(({ input, output }) => [input, output])));
  }
});

Deno.test("a file at any byte offset gives the same floats, read once and independent of its bytes", () => {
  const { glb } = documentOf([FLOATS], [VECTORS]);
  for (const offset of [0, 1, 2, 4]) {
    const bytes = Buffer.concat([new Uint8Array(offset), glb]).subarray(offset), reader = readerOf(bytes);
    const floats = reader.floats(0, 3, "test");
    bytes.fill(0);
    assert.deepEqual(floats, FLOATS.slice(0, 12));
    assert.equal(reader.floats(0, 3, "test"), floats);
  }
});

Deno.test("only the buffer that an accessor uses is asked for, and only once", () => {
  const { json, binary } = documentOf([FLOATS], [VECTORS, VECTORS]), asked = [];
  json.buffers = [{ uri: "my%20keys.bin" }, { uri: "mesh.bin" }];
  const reader = new AccessorReader(new GltfFile(json, undefined, (uri) => (asked.push(uri), binary)), "test");
  assert.deepEqual(reader.floats(0, 3, "test"), reader.floats(1, 3, "test"));
  assert.deepEqual(asked, ["my keys.bin"]);
});

Deno.test("a damaged accessor is refused with its path, under the reader's code", () => {
  for (
    const [change, message] of [
      [(json) => json.accessors = [], /user is 0, but there are only 0/],
      [(json) => json.accessors[0].type = "VEC2", /accessors.0.type is "VEC2"/],
      [(json) => json.accessors[0].componentType = 5124, /accessors.0.componentType is 5124/],
      [(json) => json.accessors[0].count = 11, /accessors.0 needs 132 bytes, but its view has 128/],
      [(json) => json.accessors[0].count = 1e12, /accessors.0.count/],
      [(json) => json.accessors[0].count = -1, /"accessors.0.count" is -1/],
      [(json) => json.bufferViews[0].byteOffset = 200, /bufferViews.0 ends at byte 328/],
      [(json) => json.bufferViews[0].extensions = { EXT_meshopt_compression: {} }, /meshopt/],
      [(json) => json.buffers[0].uri = "data:;base64,?", /buffers.0.uri is not valid base64/],
    ]
  ) {
    const { json, binary } = documentOf([FLOATS], [{ ...VECTORS }]);
    change(json);
    const read = () => new AccessorReader(new GltfFile(json, binary), "some-code").floats(0, 3, "user");
    assert.throws(read, { code: "some-code", message });
  }
});
