import assert from "node:assert/strict";
import { Spool } from "../../src/cli/spool.ts";
import { personLabels } from "../../src/export/export.ts";
import { FORMATS } from "../../src/export/formats.ts";
import { KeyBuffer } from "../../src/export/key-buffer.ts";
import { frames } from "../server/support.ts";
import { assertMotion, documentOf, exportDocument, exportOf, MANNEQUIN } from "./support/exports.ts";
import { readBvh, readGlb } from "./support/peers.ts";

Deno.test("trimming keeps both ends and the very same poses, and animations start at 0", async () => {
  const walk = frames(91, { action: "walk", noise: 1 }), cut = { from: 1, to: 2 };
  const document = await documentOf(walk, cut);
  assert.deepEqual(document.frames, (await documentOf(walk)).frames.slice(30, 61));
  const glb = await readGlb((await exportOf(walk, { ...cut, format: "glb" })).bytes);
  assert.equal(glb.gltf.animations[0].duration, 1);
  assertMotion(document, glb);
  assertMotion(document, readBvh((await exportOf(walk, { ...cut, format: "bvh" })).text));
  assert.match((await exportOf(walk, { ...cut, format: "csv" })).text, /^time.*\n1,(.*\n){30}2,.*\n$/);
});

Deno.test("an animation lasts to the last frame, even if its person has left", async () => {
  const list = frames(31).map((frame, i) => i < 20 ? frame : { ...frame, bodies: [] });
  for (const format of ["glb", "vrma"]) {
    assert.equal((await readGlb((await exportOf(list, { format })).bytes)).gltf.animations[0].duration, 1);
  }
});

Deno.test("with nothing to write, tables warn and animations refuse, each saying why", async () => {
  const nobody = frames(5).map((frame) => ({ ...frame, bodies: [] }));
  assert.match((await documentOf(frames(5), { from: 9 })).warnings.join(), /leave no frame.*0\.133 s/);
  assert.match((await exportOf(nobody, { format: "csv" })).text, /^time,person,.*\n$/);
  for (const format of ["glb", "vrma", "bvh"]) {
    await assert.rejects(exportOf(nobody, { format }), { code: "no-poses", message: /Nobody is tracked/ });
    await assert.rejects(exportOf(frames(5), { format, from: 9 }), { code: "no-poses", message: /leave no frame/ });
    await assert.rejects(exportOf(frames(5), { format, space: "unity" }), { code: "invalid-option" });
  }
  await assert.rejects(exportOf(frames(5), { from: 2, to: 1 }), { code: "invalid-option", message: /swap/ });
});

Deno.test("the same input gives the same bytes in every format", async () => {
  const list = frames(20, { people: 2, noise: 1 });
  for (const format of FORMATS) assert.deepEqual(await exportOf(list, { format }), await exportOf(list, { format }));
});

Deno.test("a take of many blocks reads back to its last frame", async () => {
  const document = await documentOf(frames(50, { action: "walk" }));
  const long = {
    ...document,
    frames: Array.from({ length: 4200 }, (_, i) => ({ ...document.frames[i % 50], time: i / 32 })),
  };
  const sampled = { ...long, frames: long.frames.filter((_, i) => [0, 2047, 2048, 4096, 4199].includes(i)) };
  assertMotion(sampled, await readGlb((await exportDocument(long, "glb", { mannequin: MANNEQUIN })).bytes));
  assertMotion(sampled, readBvh((await exportDocument(long, "bvh", { mannequin: MANNEQUIN })).text));
});

Deno.test("tracks that share a spool get their own keys back from the disk", () => {
  using spool = new Spool(10_000);
  const tracks = [1, 3].map((width) => new KeyBuffer(width, spool.stash)),
    keyOf = (key) => [Math.max(key, 3000), -1, key >> 12];
  for (let key = 0; key < 9000; key++) for (const track of tracks) track.add(keyOf(key));
  for (const track of tracks) {
    const wanted = Array.from({ length: 9000 }, (_, key) => keyOf(key).slice(0, track.width)).flat();
    assert.deepEqual([...track.blocks()].flatMap((block) => [...block]), wanted);
    assert.equal(track.value(5000), 5000);
  }
});

Deno.test("ids become distinct, harmless parts of file names", () => {
  const labels = personLabels(["../a", "__/A", "a.b", "72057594037928243"].map((person) => ({ person })));
  assert.deepEqual(labels, ["___a", "___A-2", "a_b", "72057594037928243"]);
});
