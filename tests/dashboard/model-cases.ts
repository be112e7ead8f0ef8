import assert from "node:assert/strict";
import { Vector3 } from "three";
import { builtInRig } from "../../src/rig/built-in.ts";
import { worldTransforms } from "../../src/rig/rig.ts";
import { sharedPath } from "../support/needs.ts";
import { assertClose, drop, eventually, frameAt, holdPose, idsIn, pageTest, shows } from "./browser.ts";

const STANDING = frameAt("stand", 0), HAND_UP = frameAt("wave", 2), [PERSON] = idsIn(STANDING);
const { nodes: NODES, bones: BONES } = builtInRig("mannequin");

/** The mannequin's skeleton as glTF, last node first, with one triangle on its head. */
function tinyModel({ size = 1, name = (node) => node.name, bufferUri, imageUri } = {}) {
  const corners = new Float32Array([0, 0, 0, 0.1, 0, 0, 0, 0.17, 0].map((value) => value * size));
  const indexOf = (i) => NODES.length - 1 - i;
  const nodes = NODES.map((node, i) => ({
    name: name(node),
    translation: node.translation.map((value) => value * size),
    children: NODES.flatMap(({ parent }, child) => parent === i ? [indexOf(child)] : []),
    mesh: i === BONES.head ? 0 : undefined,
  })).reverse();
  return JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [indexOf(0)] }],
    nodes,
    meshes: [{ name: "triangle", primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
    materials: [{ name: "paint", pbrMetallicRoughness: imageUri && { baseColorTexture: { index: 0 } } }],
    ...imageUri && { textures: [{ source: 0 }], images: [{ uri: imageUri }] },
    accessors: [{
      bufferView: 0,
      componentType: 5126,
      count: 3,
      type: "VEC3",
      min: [0, 0, 0],
      max: [corners[3], corners[7], 0],
    }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{
      byteLength: 36,
      uri: bufferUri ?? `data:application/octet-stream;base64,${new Uint8Array(corners.buffer).toBase64()}`,
    }],
  });
}

/** Where the tiny model's triangle is: on the stage, and in the picture from −1 to 1. */
function findTriangle(id) {
  let mesh;
  scene.getObjectByName(id)?.traverse((node) => node.material?.name === "paint" && (mesh = node));
  if (!mesh) return undefined;
  const place = mesh.getWorldPosition(mesh.position.clone());
  eye().updateMatrixWorld();
  return { place: place.toArray(), seen: place.project(eye()).toArray() };
}

/** The highest skinned vertex that mostly follows the bone, or any bone below it. */
function topOfMeshOn([id, name]) {
  const bone = boneOf(id, name), below = new Set(), point = bone.position.clone();
  let top = -Infinity;
  bone.traverse((node) => below.add(node));
  scene.getObjectByName(id).traverse((mesh) => {
    const { skinIndex, skinWeight } = mesh.geometry?.attributes ?? {};
    for (let i = 0; i < skinIndex?.count; i++) {
      if (skinWeight.getX(i) < 0.5 || !below.has(mesh.skeleton.bones[skinIndex.getX(i)])) continue;
      top = Math.max(top, mesh.localToWorld(mesh.getVertexPosition(i, point)).y);
    }
  });
  return top;
}

for (const file of ["vrm0_cool_loops.vrm", "unreal_names_male.glb"]) {
  pageTest(
    `a dropped ${file} faces the viewer and its mesh moves`,
    { shared: true },
    async ({ service, open, call }) => {
      await using bridge = holdPose(service, STANDING);
      const page = await open();
      await shows(page, "#state", /Tracking/);
      await drop(page, file, await Deno.readFile(sharedPath(`data/rigs/${file}`)));
      await eventually(async () => (await call("GET", "/v1/stages/main")).rig === file);
      const { skeleton } = await call("GET", `/v1/rigs/${file}`);
      const nameOf = (bone) => skeleton.find(({ humanoid }) => humanoid === bone).name;
      await page.waitForFunction(([id, name]) => boneOf(id, name)?.userData.name, [PERSON, nameOf("hips")]);
      const place = async (bone) =>
        new Vector3(...await page.evaluate((args) => placeOf(...args), [PERSON, nameOf(bone)]));

      const left = (await place("leftUpperArm")).sub(await place("rightUpperArm"));
      const toViewer = new Vector3(...await page.evaluate(() => eye().position.toArray())).sub(await place("head"));
      assert.ok(left.cross(new Vector3(0, 1, 0)).angleTo(toViewer.setY(0)) < 0.35, "its chest is towards the camera");

      const shoulder = (await place("rightUpperArm")).y;
      const handTop = () => page.evaluate(topOfMeshOn, [PERSON, nameOf("rightHand")]);
      const lowered = await handTop();
      assert.ok(lowered > 0 && lowered < shoulder - 0.1, `the hand hangs at ${lowered}`);
      bridge.frame = HAND_UP;
      await eventually(handTop, (top) => assert.ok(top > shoulder + 0.1));
    },
  );
}

pageTest(
  "models with repeated names are bound by node index, and framed at any size",
  {},
  async ({ service, open }) => {
    await using _bridge = holdPose(service, STANDING);
    const page = await open();
    await shows(page, "#state", /Tracking/);
    const [, headHeight] = await eventually(() => page.evaluate((id) => placeOf(id, "Head"), PERSON));
    for (const [size, metres] of [[0.5 / 1.75, 0.5 / 1.75], [100, 1]]) {
      await drop(page, `size ${size}.gltf`, tinyModel({ size, name: () => "bone" }));
      await eventually(() => page.evaluate(findTriangle, PERSON), ({ place, seen }) => {
        assertClose([place[1]], [headHeight * metres], 0.01);
        assert.ok(seen[1] > 0.3 && seen[1] < 0.9 && Math.abs(seen[0]) < 0.6, `the head is at ${seen} in the picture`);
      });
    }
  },
);

pageTest("what a model names outside its file is never fetched", {}, async ({ service, context, open }) => {
  await using _bridge = holdPose(service, STANDING);
  const page = await open(), requested = [];
  context.on("request", (request) => request.url().includes("outside") && requested.push(request.url()));
  await shows(page, "#state", /Tracking/);
  await drop(page, "texture.gltf", tinyModel({ imageUri: `${service.url}/outside.png` }));
  await eventually(() => page.evaluate(findTriangle, PERSON));

  await drop(page, "split.gltf", tinyModel({ bufferUri: "outside.bin" }));
  await shows(page, "#notes", /A figure stands in for “split.gltf”: its mesh is in another file/);
  await page.waitForFunction((id) => scene.getObjectByName(id)?.getObjectByProperty("isSkinnedMesh", true), PERSON);
  assert.deepEqual(requested, []);
});

pageTest("a rig named <img onerror=…> stays text, and so do its nodes", {}, async ({ service, open }) => {
  const markup = "<img src=x onerror=document.title=1>";
  await using _bridge = holdPose(service, STANDING);
  const page = await open();
  await shows(page, "#state", /Tracking/);
  await drop(page, `${markup}.gltf`, tinyModel({ name: (node) => markup + node.name, bufferUri: "absent.bin" }));
  await shows(page, "#notes", /“<img src=x onerror/);
  await shows(page, "#rig option:checked", /^<img src=x onerror/);
  await page.click("#mapping-open");
  await shows(page, "#mapping-title", /^<img src=x onerror/);
  await shows(page, "#bone-hips option:checked", /^<img src=x onerror/);
  assert.equal(await page.locator("img[src=x]").count(), 0);
  assert.equal(await page.title(), "Posewire");
});

pageTest(
  "a rig refused for a missing bone is used once it is picked, and can be corrected",
  {},
  async ({ open, call }) => {
    // With such a back, its shape is no humanoid's, and only names are left to go by.
    const skeleton = NODES.map((node) => ({
      ...node,
      name: node.name.replace(/Neck|Head/, "Hair"),
      translation: node.translation.map((value) => /Spine|Chest/.test(node.name) ? 100 * value : value),
    }));
    const page = await open();
    await shows(page, "#state", /No bridge/);
    await drop(page, "hairy.json", JSON.stringify({ version: 1, skeleton }));
    await shows(page, "#mapping .missing", /^Head\s+required/);
    await page.selectOption("#bone-head", String(BONES.head));
    await page.click("#mapping-apply");
    await shows(page, "#mapping-summary", /Choose another node/);
    assert.equal((await call("GET", "/v1/stages/main")).rig, "hairy.json");

    await page.selectOption("#bone-leftToes", "none");
    await page.click("#mapping-apply");
    await shows(page, "label:has(#bone-leftToes)", /optional/);
    await page.selectOption("#bone-leftHand", String(BONES.head));
    await shows(page, "label:has(#bone-leftHand)", /same node as head/);
    await page.click("#mapping-apply");
    await shows(page, "#mapping-error", /leftHand/);
    assert.equal(await page.inputValue("#bone-leftHand"), String(BONES.head));
    await page.click("#mapping-discard");
    assert.equal(await page.inputValue("#bone-leftHand"), String(BONES.leftHand));
    assert.deepEqual((await call("GET", "/v1/rigs/hairy.json")).boneMap, { head: BONES.head, leftToes: null });
  },
);

/** The middle of each volume in view, by bone. */
function volumeCentres() {
  return Object.fromEntries(
    scene.getObjectByName("volumes").children.map(({ name, geometry, matrixWorld }) => {
      geometry.computeBoundingSphere();
      return [name, geometry.boundingSphere.center.clone().applyMatrix4(matrixWorld).toArray()];
    }),
  );
}

pageTest("the body volumes follow the live character's bones on any rig, and go when switched off", {}, async (t) => {
  await using _bridge = holdPose(t.service, HAND_UP);
  const page = await t.open();
  await eventually(() => page.evaluate((id) => placeOf(id, "Hips"), PERSON));
  assert.deepEqual(await page.evaluate(volumeCentres), {});
  await page.check("#volumes");
  for (
    const [rig, ...ends] of [["mannequin", "RightLowerArm", "RightHand"], [
      "unity-chan",
      "Character1_RightForeArm",
      "Character1_RightHand",
    ]]
  ) {
    await t.call("PATCH", "/v1/stages/main", { rig });
    const { report } = await t.call("GET", `/v1/rigs/${rig}`);
    const read = () =>
      Promise.all([
        page.evaluate(volumeCentres),
        page.evaluate(([id, ends]) => ends.map((end) => placeOf(id, end)), [PERSON, ends]),
      ]);
    await eventually(read, ([centres, [elbow, wrist]]) => {
      assert.deepEqual(Object.keys(centres), Object.keys(report.volumes.parts));
      assertClose(centres.rightLowerArm, elbow.map((value, axis) => (value + wrist[axis]) / 2), 0.015);
      assert.ok(centres.rightHand[1] > wrist[1]);
    });
  }
  await page.uncheck("#volumes");
  await eventually(() => page.evaluate(volumeCentres), (centres) => assert.deepEqual(centres, {}));
});

pageTest("a model's loose feet stay on its legs", { shared: true }, async ({ service, open, call }) => {
  await call("PUT", "/v1/rigs/suit", Deno.readFileSync(sharedPath("data/rigs/awkward/quaternius_businessman.glb")));
  const { skeleton } = await call("GET", "/v1/rigs/suit");
  await call("PATCH", "/v1/stages/main", { rig: "suit" });
  const entries = ["leftLowerLeg", "leftFoot"].map((bone) => skeleton.findIndex(({ humanoid }) => humanoid === bone));
  const [knee, ankle] = entries.map((entry) => new Vector3(...worldTransforms(skeleton)[entry].position));
  await using _bridge = holdPose(service, frameAt("walk", 1.3));
  const page = await open();
  const read = ([id, bones]) => bones.map((name) => placeOf(id, name));
  await eventually(
    () => page.evaluate(read, [PERSON, entries.map((entry) => skeleton[entry].name)]),
    ([from, to]) => assertClose([new Vector3(...from).distanceTo(new Vector3(...to))], [knee.distanceTo(ankle)], 1e-3),
  );
});
