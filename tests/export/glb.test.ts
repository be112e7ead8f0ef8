import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import { Box3, Matrix4, Quaternion, Vector3 } from "three";
import { simulatedId } from "../../src/capture/simulator/sensor.ts";
import { readModel } from "../../src/gltf/model.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { readRig } from "../../src/rig/load.ts";
import { gltfJson, readData, REAL_RIGS } from "../rig/support/real-rigs.ts";
import { assertRising, frames } from "../server/support.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { assertMotion, documentOf, exportOf, realCharacter, routine } from "./support/exports.ts";
import { visit } from "./support/models.ts";
import { assertValid, errorsIn, floatsOf, glbParts, readGlb } from "./support/peers.ts";

const GLB = { format: "glb" };
const boundsOf = (scene) => new Box3().setFromObject(scene, true);

/** The mannequin's GLB as a .gltf that a user might have, after `change`. */
async function userModel(change, sideFiles) {
  const { json, binary } = glbParts((await exportOf(frames(2), GLB)).bytes);
  json.buffers[0].uri = `data:application/octet-stream;base64,${Buffer.from(binary).toString("base64")}`;
  change(json, binary);
  const bytes = new TextEncoder().encode(JSON.stringify(json));
  return { json, rig: readRig(bytes, { name: "user" }), model: readModel(bytes, sideFiles) };
}

Deno.test("the built-in rigs' GLBs are valid and play as the pose document does", async () => {
  for (const [name, meshes] of [["mannequin", 1], ["unity-chan", 0]]) {
    const character = { rig: builtInRig(name) }, { bytes, warnings } = await exportOf(routine(), GLB, character);
    await assertValid(bytes);
    assertMotion(await documentOf(routine(), {}, character), await readGlb(bytes), { label: name });
    assert.deepEqual([glbParts(bytes).json.meshes?.length ?? 0, warnings], [meshes, []]);
  }
});

Deno.test("31 frames at 30 Hz last one second, and the skin stands on the floor and keeps a jump's height", async () => {
  assert.equal((await readGlb((await exportOf(frames(31), GLB)).bytes)).gltf.animations[0].duration, 1);
  const jump = frames(90, { action: "jump" }), read = await readGlb((await exportOf(jump, GLB)).bytes);
  const soles = jump.filter((_, i) => i % 2 === 0).map(({ time }) => read(time) && boundsOf(read.gltf.scene).min.y);
  const ankles = jump.map(({ bodies: [{ joints }] }) => joints[14].cameraY);
  // The mannequin's leg is 0.84 m and the simulated performer's 0.78 m.
  const height = (Math.max(...ankles) - ankles[0]) * 0.84 / 0.78;
  const ankleOf = ({ time }) => read(time)({ name: "LeftFoot" }).position.y;
  assert.ok(height > 0.2 && Math.abs((Math.max(...jump.map(ankleOf)) - ankleOf(jump[0])) / height - 1) < 0.1);
  assert.ok(Math.abs(soles[0]) < 0.01 && Math.min(...soles) > -0.01, `soles from ${Math.min(...soles)}`);
});

Deno.test(
  "a real model keeps all that it had, gains no error, and plays as the document does",
  needs("shared"),
  async () => {
    const recording = readData("recordings/kinect2_jump.json"), options = { fps: 4 };
    for (const [name, path] of Object.entries(REAL_RIGS)) {
      const character = realCharacter(name), { bytes } = await exportOf(recording, { ...options, ...GLB }, character);
      const beside = (uri) => Deno.readFile(join(dirname(sharedPath(`data/${path}`)), uri));
      const known = await errorsIn(readData(path), beside);
      assert.deepEqual((await errorsIn(bytes)).filter((error) => !known.includes(error)), [], name);
      assertMotion(await documentOf(recording, options, character), await readGlb(bytes), { label: name });

      const { buffers, ...before } = gltfJson(path), { json, binary } = glbParts(bytes);
      for (const [key, value] of Object.entries(before)) {
        const grows = ["accessors", "bufferViews", "animations"].includes(key);
        assert.deepEqual(grows ? json[key].slice(0, value.length) : json[key], JSON.parse(JSON.stringify(value)), key);
      }
      const [{ uri, byteLength }] = buffers, old = uri ? await beside(uri) : glbParts(readData(path)).binary;
      assert.equal(Buffer.compare(binary.subarray(0, byteLength), old.subarray(0, byteLength)), 0);
    }
  },
);

Deno.test("matrices become transforms where animated, and unknown extensions and earlier clips stay", async () => {
  const user = await userModel((json) => {
    json.animations = [{
      ...json.animations[0],
      channels: [{
        sampler: 0,
        target: { node: json.nodes.findIndex(({ name }) => name === "HeadTop"), path: "translation" },
      }],
    }];
    for (const node of json.nodes.filter(({ name }) => /Arm|Hips|Tip/.test(name))) {
      node.matrix = new Matrix4().compose(new Vector3(...node.translation), new Quaternion(), new Vector3(1, 1, 1))
        .toArray();
      node.translation = node.rotation = node.scale = undefined;
    }
    json.extensionsUsed = ["ACME_tags"];
    json.extensions = json.nodes[0].extensions = { ACME_tags: { node: 3, accessor: 1 } };
  });
  const { bytes } = await exportOf(routine(), GLB, user), { json } = glbParts(bytes);
  await assertValid(bytes);
  assertMotion(await documentOf(routine(), {}, user), await readGlb(bytes));
  assert.deepEqual([json.extensions, json.nodes[0].extensions], [user.json.extensions, user.json.extensions]);
  assert.deepEqual(json.animations.map(({ name }) => name), ["Posewire", "Posewire 2"]);
  assert.ok(json.nodes.filter(({ name }) => /Tip/.test(name)).every(({ matrix }) => matrix));
});

Deno.test("side files are embedded; a missing image is a warning and a missing buffer a refusal", async () => {
  const png = Buffer.from(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
    "base64",
  );
  const files = { "skin.png": png, "notes.png": Buffer.from("not an image"), "odd.bin": Buffer.from([1, 2, 3]) };
  const split = (json, binary) => {
    files["body.bin"] = binary;
    json.buffers = [{ uri: "odd.bin", byteLength: 3 }, { uri: "body.bin", byteLength: binary.length }];
    for (const view of json.bufferViews) view.buffer = 1;
    json.images = [{ uri: "skin.png" }, { uri: "notes.png" }];
  };
  const user = await userModel(split, (uri) => files[uri]), { bytes, warnings } = await exportOf(frames(5), GLB, user);
  const { json, binary } = glbParts(bytes), { byteOffset, byteLength } = json.bufferViews[json.images[0].bufferView];
  assert.deepEqual(await errorsIn(bytes), ["IO_ERROR at /images/1/uri"]);
  assert.deepEqual(Buffer.from(binary.subarray(byteOffset, byteOffset + byteLength)), png);
  assert.deepEqual([json.buffers.length, json.images[0].mimeType, json.images[1]], [1, "image/png", {
    uri: "notes.png",
  }]);
  assert.match(warnings.join(), /"notes.png" could not be embedded/);
  await assert.rejects(userModel(split), { code: "incomplete-model", message: /"odd.bin" is missing/ });
});

Deno.test("several people are several characters on one mesh, each shown only while present", async () => {
  const { bytes } = await exportOf(visit(), GLB), document = await documentOf(visit());
  await assertValid(bytes);
  for (const [person, suffix] of ["", "_2"].entries()) {
    const read = await readGlb(bytes, ({ name }, nodes) => nodes.find((node) => node.name === name + suffix));
    assertMotion(document, read, { id: simulatedId(person) });
    const wrapper = read.nodes.find(({ name }) => name.endsWith(simulatedId(person)));
    for (const [frame, { poses }] of document.frames.entries()) {
      read(frame / 30);
      assert.equal(wrapper.scale.x, Number(poses.some(({ id }) => id === simulatedId(person))));
    }
  }
  assert.deepEqual(document.frames.map(({ poses }) => poses.length).join("").match(/(.)\1*/g).length, 4);
  assert.equal(glbParts(bytes).json.meshes.length, 1);
});

Deno.test("two people on a real model are both posed, and the file gains no error", needs("shared"), async () => {
  for (const name of ["vrm0", "vrm1", "unreal"]) {
    const character = realCharacter(name), { bytes, warnings } = await exportOf(visit(), GLB, character);
    const known = await errorsIn(readData(REAL_RIGS[name])), first = character.model.json.nodes.length + 1;
    assert.deepEqual((await errorsIn(bytes)).filter((error) => !known.includes(error)), [], name);
    const document = await documentOf(visit(), {}, character);
    assertMotion(document, await readGlb(bytes), { id: simulatedId(0) });
    assertMotion(document, await readGlb(bytes, ({ node }, nodes) => nodes[first + node]), { id: simulatedId(1) });
    assert.equal(/Only the first character/.test(warnings.join()), name !== "unreal");
  }
});

Deno.test("times rise strictly in float32, and no quaternion changes sign", async () => {
  const list = frames(60, { action: "walk" }).map((frame, i) => ({
    ...frame,
    time: i === 0 ? 0 : 5000 + (i >> 1) / 5000,
  }));
  const recordings = [list, routine({ noise: 3 }), frames(1)];
  for (const recording of recordings) {
    const { bytes } = await exportOf(recording, { ...GLB, solver: "orientation", raw: true }), parts = glbParts(bytes);
    await assertValid(bytes);
    for (const { input, output } of parts.json.animations[0].samplers) {
      assertRising([...floatsOf(parts, input)]);
      if (parts.json.accessors[output].type !== "VEC4") continue;
      const q = floatsOf(parts, output);
      for (let at = 4; at < q.length; at += 4) {
        assert.ok([0, 1, 2, 3].reduce((dot, c) => dot + q[at + c] * q[at + c - 4], 0) >= 0);
      }
    }
  }
});
