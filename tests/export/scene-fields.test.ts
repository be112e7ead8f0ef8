// What a scene adds to poses, in each format.
import assert from "node:assert/strict";
import { Vector3 } from "three";
import { rotationY } from "../../src/capture/simulator/pose.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { describeRig } from "../../src/rig/skeleton.ts";
import { readData, REAL_RIGS } from "../rig/support/real-rigs.ts";
import { frames } from "../server/support.ts";
import { needs } from "../support/needs.ts";
import { assertMotion, documentOf, exportDocument, MANNEQUIN, realCharacter } from "./support/exports.ts";
import { assertValid, errorsIn, glbParts, loadGltf, readBvh, readGlb } from "./support/peers.ts";

const CAST = { mannequin: MANNEQUIN };
const walk = frames(20, { action: "walk" });
const RING = {
  skeleton: [{
    name: "Ring",
    humanoid: null,
    parent: -1,
    translation: [0, 0, 0],
    rotation: [0, 0, 0, 1],
    scale: [1, 1, 1],
  }],
  animated: [0],
};

/** The mannequin on a curve 500 m out, its shins shortened, with whatever `more` adds at each frame. */
async function scene(more = () => ({})) {
  const document = await documentOf(walk),
    entry = (bone) => document.skeleton.findIndex((node) => node.humanoid === bone);
  const translations = { [entry("leftFoot")]: [0, -0.3, 0], [entry("rightFoot")]: [0, -0.3, 0] };
  document.frames.forEach(({ poses }, i) => {
    Object.assign(
      poses[0],
      { root: { position: [500 + i / 10, 2, -i / 5], rotation: rotationY(20 * i) }, translations },
      more(i),
    );
  });
  return document;
}

Deno.test("the root and a height correction reach GLB, VRMA and BVH", async () => {
  const document = await scene();
  const [glb, vrma, bvh] = await Promise.all(["glb", "vrma", "bvh"].map((to) => exportDocument(document, to, CAST)));
  for (const { bytes } of [glb, vrma]) await assertValid(bytes);
  assert.deepEqual([glb, vrma, bvh].flatMap(({ warnings }) => warnings), []);
  assertMotion(document, await readGlb(glb.bytes));
  assertMotion(
    document,
    await readGlb(vrma.bytes, ({ humanoid }, nodes) => nodes.find(({ name }) => name === humanoid)),
  );
  assertMotion(document, readBvh(bvh.text));
  const [{ restHipsPosition }] = (await loadGltf(vrma.bytes)).userData.vrmAnimations;
  assert.ok(restHipsPosition.distanceTo(new Vector3(0, 0.95 - 0.12, 0)) < 1e-6);
});

Deno.test("values become VRM expressions, clamped, and 0 where a frame has none", async () => {
  const document = await scene((i) => i < 5 ? {} : { values: { aa: (i - 5) / 10, wink: 0.5, lookUp: 1 } });
  const { bytes, warnings } = await exportDocument(document, "vrma", CAST);
  const [{ expressionTracks: { preset, custom } }] = (await loadGltf(bytes)).userData.vrmAnimations;
  const weights = (track) => [0, 10, 19].map((frame) => +track.createInterpolant().evaluate(frame / 30)[0].toFixed(3));
  await assertValid(bytes);
  assert.deepEqual([weights(preset.get("aa")), weights(custom.get("wink"))], [[0, 0.5, 1], [0, 0.5, 0.5]]);
  assert.match(warnings.join(), /leaves out the value "lookUp"/);
});

Deno.test("GLB holds items and changing bones, and each format warns of what it leaves out", async () => {
  const document = await scene((i) => ({ values: { aa: 1 }, translations: { 1: [0, 0.1 + i / 100, 0] }, parts: [] }));
  document.rigs = { ring: RING };
  document.frames.forEach((frame, i) => {
    const { id, root } = frame.poses[0];
    frame.poses.push({
      id: "ring",
      rig: "ring",
      hips: [0, i / 20, 0],
      rotations: rotationY(i),
      root,
      attachedTo: { id },
    });
    Object.assign(frame, { camera: {}, events: [{ time: 0, type: "appear", id }] });
  });
  const lost = {
    glb: [/events/, /camera/, /draw order/, /named values/],
    vrma: [/events/, /camera/, /draw order/, /"ring"/, /Bone lengths/],
    bvh: [/events/, /camera/, /draw order/, /"ring"/, /Bone lengths/, /named values/],
  };
  for (const [format, patterns] of Object.entries(lost)) {
    const { warnings, files } = await exportDocument(document, format, CAST);
    assert.deepEqual([warnings.length, files.length], [patterns.length, 1], warnings.join("\n"));
    for (const pattern of patterns) assert.match(warnings.join(), pattern);
  }
  const { bytes } = await exportDocument(document, "glb", CAST);
  await assertValid(bytes);
  assertMotion(document, await readGlb(bytes));
  assertMotion(document, await readGlb(bytes, (_, nodes) => nodes.find(({ name }) => name === "Ring_2")), {
    id: "ring",
  });
});

Deno.test("different models share one GLB, each with its own meshes and textures", needs("shared"), async () => {
  const cast = {
    mannequin: { rig: builtInRig("mannequin") },
    vrm0: realCharacter("vrm0"),
    unreal: realCharacter("unreal"),
  };
  const document = { ...await documentOf(walk), rigs: {} };
  for (const rig of ["vrm0", "unreal"]) {
    document.rigs[rig] = describeRig(cast[rig].rig, "gltf");
    (await documentOf(walk, {}, cast[rig])).frames.forEach(({ poses: [pose] }, i) => {
      document.frames[i].poses.push({ ...pose, id: rig, rig });
    });
  }
  const { bytes } = await exportDocument(document, "glb", cast), { json, binary } = glbParts(bytes);
  const known = await errorsIn(readData(REAL_RIGS.vrm0));
  assert.deepEqual((await errorsIn(bytes)).filter((error) => !known.includes(error)), []);
  assert.deepEqual(json.extensions, cast.vrm0.model.json.extensions);
  for (const [id, suffix] of [["vrm0", ""], ["unreal", "_2"], [undefined, "_3"]]) {
    const pick = ({ name }, nodes) => nodes.find(({ userData }) => userData.name === name + suffix);
    assertMotion(document, await readGlb(bytes, pick), { id });
  }

  const imageOf = ({ json, binary }, node) => {
    const { pbrMetallicRoughness } = json.materials[json.meshes[node.mesh].primitives[0].material];
    const image = json.images[json.textures[pbrMetallicRoughness.baseColorTexture.index].source];
    const { byteOffset = 0, byteLength } = json.bufferViews[image.bufferView];
    return binary.subarray(byteOffset, byteOffset + byteLength);
  };
  const original = glbParts(readData(REAL_RIGS.unreal)), body = original.json.nodes.find(({ mesh }) => mesh === 0);
  const copy = json.nodes.find(({ name }) => name === `${body.name}_2`);
  assert.deepEqual(imageOf({ json, binary }, copy), imageOf(original, body));
});

Deno.test("a VRM 0.x model, which its root turns round, keeps its place in the scene", needs("shared"), async () => {
  const vrm0 = realCharacter("vrm0"), document = await documentOf(walk, {}, vrm0), cast = { [document.rig]: vrm0 };
  document.frames.forEach(({ poses }, i) => poses[0].root = { position: [3, 0, i / 10], rotation: rotationY(180 + i) });
  assertMotion(document, readBvh((await exportDocument(document, "bvh", cast)).text), { ownAxes: true });
  assertMotion(document, await readGlb((await exportDocument(document, "glb", cast)).bytes));
});
