// An MD3, field by field and as assimp reads it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { Vector3 } from "three";
import { playGlb } from "../../fbx/support/played.ts";
import { tempFolder } from "../../server/support.ts";

/** Metres in MD3's unit. */
export const INCH = 0.0254;

/** The fields of a file, by the layout that Quake III's qfiles.h gives. `verticesField` is where that offset is. */
export function layoutOf(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset), int = (at) => view.getInt32(at, true);
  const text = (at, length) => new TextDecoder().decode(bytes.subarray(at, at + length)).split("\0")[0];
  const floats = (at, count) => Array.from({ length: count }, (_, i) => view.getFloat32(at + 4 * i, true) + 0);
  assert.deepEqual([text(0, 4), int(4), int(104)], ["IDP3", 15, bytes.length]);
  const frames = Array.from({ length: int(76) }, (_, i) => int(92) + 56 * i)
    .map((at) => ({
      low: floats(at, 3),
      high: floats(at + 12, 3),
      radius: floats(at + 36, 1)[0],
      name: text(at + 40, 16),
    }));
  const surfaces = [];
  for (let at = int(100); at < bytes.length; at += int(at + 104)) {
    const start = at, count = int(at + 80), triangles = int(at + 84);
    assert.ok(text(at, 4) === "IDP3" && int(at + 72) === frames.length && count <= 4096 && triangles <= 8192);
    const vertices = (frame) =>
      Array.from({ length: count }, (_, i) => start + int(start + 100) + 8 * (frame * count + i))
        .map((from) => new Vector3(...[0, 2, 4].map((c) => view.getInt16(from + c, true) / 64)));
    const uvs = floats(at + int(at + 96), 2 * count);
    surfaces.push({ skin: text(at + int(at + 92), 64), count, uvs, vertices, verticesField: at + 100 });
  }
  assert.equal(surfaces.length, int(84));
  return { frames, surfaces };
}

/** assimp reads only a file's first frame, so the surfaces are pointed at the one that is wanted. */
export async function inAssimp(bytes, frame) {
  await using temp = await tempFolder();
  const copy = bytes.slice(),
    view = new DataView(copy.buffer),
    [from, to] = ["a.md3", "a.glb"].map((name) => join(temp.path, name));
  for (const { count, verticesField } of layoutOf(bytes).surfaces) {
    view.setInt32(verticesField, view.getInt32(verticesField, true) + 8 * count * frame, true);
  }
  await Deno.writeFile(from, copy);
  const { success, stdout } = await new Deno.Command("assimp", { args: ["export", from, to, "-fglb2"] }).output();
  assert.ok(success, new TextDecoder().decode(stdout));
  return await playGlb(await Deno.readFile(to));
}
