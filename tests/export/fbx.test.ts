// FBX out, as three.js and our own reader play it. model-readers.test.ts tries every model, and Blender.
import assert from "node:assert/strict";
import { encode as encodePng } from "fast-png";
import { Euler, Quaternion, Vector3 } from "three";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { exportInput } from "../../src/export/convert.ts";
import { eulerKeys } from "../../src/export/fbx/euler-keys.ts";
import { fbxToGlb } from "../../src/fbx/convert.ts";
import { FbxDocument } from "../../src/fbx/document.ts";
import { convert, simulate } from "../../src/mod.ts";
import { workspace } from "../cli/support.ts";
import { converted } from "../fbx/support/played.ts";
import { BODY } from "../rig/support/block-figure.ts";
import { readData } from "../rig/support/real-rigs.ts";
import { frames, inProcess } from "../server/support.ts";
import { needs } from "../support/needs.ts";
import { assertMotion, documentOf, exportDocument, exportOf, MANNEQUIN, routine, worldOf } from "./support/exports.ts";
import { figureWith, madeUpCharacters, modelCharacters, paintedFigure, worstJoint } from "./support/models.ts";
import { glbParts, loadGltf } from "./support/peers.ts";
import { inThree, reading } from "./support/three-fbx.ts";

const FBX = { format: "fbx" }, SHORT = routine().slice(10, 25);

Deno.test("a scene's places, heights and items are in its FBX", async () => {
  const [character] = await madeUpCharacters(/facing back/);
  const document = await documentOf(SHORT, {}, character);
  const shin = document.skeleton.findIndex(({ humanoid }) => humanoid === "leftFoot");
  const ring = {
    name: "Ring",
    humanoid: null,
    parent: -1,
    translation: [0, 0, 0],
    rotation: [0, 0, 0, 1],
    scale: [2, 2, 2],
  };
  document.rigs = { ring: { skeleton: [ring], animated: [0] } };
  document.frames.forEach(({ poses }, i) => {
    const root = { position: [50 + i, 2, -i], rotation: [0, Math.sin(i / 4), 0, Math.cos(i / 4)] };
    Object.assign(poses[0], { root, translations: { [shin]: [0, -0.3, 0] } });
    poses.push({ id: "ring", rig: "ring", root, hips: [0, i / 10, 1], rotations: [0.6, 0, 0, 0.8] });
  });
  const { bytes } = await exportDocument(document, "fbx", { [character.rig.name]: character, ring: {} });
  for (const { seek, node } of [inThree(bytes), await converted(bytes)]) {
    assertMotion(document, reading({ seek, node }));
    assertMotion(document, reading({ seek, node: (name) => node(`${name}_2`) }), { id: "ring" });
  }
});

Deno.test("an FBX rests in its bind pose, in centimetres, facing +Z, with no scale on a bone", async () => {
  for (const character of await madeUpCharacters(/twice|back|mid-pose/)) {
    const { root, node } = inThree((await exportOf(SHORT, FBX, character)).bytes), { nodes, bones } = character.rig;
    root.updateMatrixWorld(true);
    const [hand, toes, foot] = ["leftHand", "leftToes", "leftFoot"].map((bone) =>
      worldOf(node(nodes[bones[bone]].name)).position
    );
    assert.ok(
      hand.distanceTo(new Vector3(0.72, 1.43, 0)) < 0.01 && toes.z > foot.z,
      `${character.rig.name}: ${[...hand]}`,
    );
    assert.equal(root.userData.unitScaleFactor, 1);
    root.traverse((each) => each.isBone && assert.ok(each.scale.distanceTo(new Vector3(1, 1, 1)) < 1e-6));
  }
});

Deno.test(
  "played as Autodesk's SDK plays curves, a reduced FBX stays within 5 mm on few keys",
  needs("shared"),
  async () => {
    const keysIn = (bytes) => {
      const file = new FbxDocument(bytes);
      return file.objects("AnimationCurve").reduce(
        (sum, curve) => sum + file.fields(curve).numbers("KeyValueFloat").length,
        0,
      );
    };
    const [unreal, biped] = modelCharacters(/unreal|rocketbox/);
    for (const [take, character] of [["dance", MANNEQUIN], ["walker", unreal], ["jump", biped]]) {
      const recording = readData(`recordings/kinect2_${take}.json`), options = { ...FBX, mesh: false };
      const [whole, { bytes }] = await Promise.all(
        [false, true].map((reduce) => exportOf(recording, { ...options, reduce }, character)),
      );
      const millimetres = worstJoint(await documentOf(recording, {}, character), reading(await converted(bytes)));
      const share = keysIn(bytes) / keysIn(whole.bytes);
      assert.ok(millimetres < 5 && share < 0.4, `${take}: ${millimetres} mm, ${share} of the keys`);
    }
  },
);

Deno.test("Euler keys follow the arc through wide spans and past gimbal lock", () => {
  const rotationOf = (x, y, z) => new Quaternion().setFromEuler(new Euler(x, y, z, "ZYX"));
  const wide = [rotationOf(0, 0, 0), rotationOf(0.3, 0.3, 0.3)];
  const past = [rotationOf(0, 1.3, 0), rotationOf(0, 1.8, 0).multiply(rotationOf(0.03, 0, 0.03))];
  const counts = [wide, past].map(([from, to]) => {
    const { times, angles, cubics, slopes } = eulerKeys([0, 1], (key) => [from, to][key].toArray(), 2e-4);
    for (let time = 0; time < 1; time += 1 / 97) {
      const key = times.findLastIndex((each) => each <= time), span = times[key + 1] - times[key];
      const t = (time - times[key]) / span, cubic = cubics.indexOf(key);
      const played = angles.map((axis, c) => {
        const rise = axis[key + 1] - axis[key],
          [out, into] = [0, 3].map((end) => cubic < 0 ? rise : span * slopes[6 * cubic + end + c]);
        return axis[key] + t * out + t * t * (3 * rise - 2 * out - into) + t ** 3 * (out + into - 2 * rise);
      });
      assert.ok(
        rotationOf(...played.map((angle) => angle * Math.PI / 180)).angleTo(from.clone().slerp(to, time)) < 2.5e-4,
        `at ${time}`,
      );
    }
    return times.length;
  });
  assert.ok(counts[0] === 2 && counts[1] > 2 && counts[1] < 30, `${counts}`);
});

Deno.test("materials, embedded textures, coordinates, colours and blend shapes come back", async () => {
  const png = encodePng({ width: 1, height: 1, channels: 4, data: Uint8Array.of(9, 99, 199, 128) });
  const { bytes, warnings } = await exportOf(SHORT, FBX, await paintedFigure(png));
  const { glb } = await converted(bytes), { json, binary } = glbParts(glb);
  const { byteOffset, byteLength } = json.bufferViews[json.images[0].bufferView];
  assert.deepEqual(binary.subarray(byteOffset, byteOffset + byteLength), png);
  assert.equal(json.images[0].name, "_up_skin_1.png");
  const [cloth, glass] = json.materials;
  assert.deepEqual([cloth.name, cloth.alphaMode], ["Cloth", "MASK"]);
  assert.deepEqual(glass.pbrMetallicRoughness.baseColorFactor, [1, 0.5, 0, 0.25]);
  assert.match(warnings.join(), /The FBX leaves out the image "lost.png", which is missing/);

  const { root } = inThree(bytes), [painted] = root.getObjectsByProperty("isMesh", true);
  const { position, uv, normal, color } = painted.geometry.attributes;
  for (let i = 0; i < position.count; i++) {
    const at = new Vector3().fromBufferAttribute(position, i).divideScalar(100);
    assert.ok(Math.hypot(uv.getX(i) - (0.5 + 2 * at.x), uv.getY(i) - (1 - 2 * at.y)) < 1e-5);
    assert.ok(
      Math.abs(painted.geometry.morphAttributes.position[0].getZ(i) - 10) < 1e-4 && color.getX(i) === 1 &&
        color.getY(i) === 0,
    );
    // The trunk is a box, so its normals point away from its middle.
    assert.ok(new Vector3().fromBufferAttribute(normal, i).dot(at.sub(new Vector3(0, 1.17, 0.02))) > 0);
  }
  assert.deepEqual(painted.morphTargetDictionary, { Breathe: 0 });
  assert.equal(painted.morphTargetInfluences.length, 1);
  assert.deepEqual((await loadGltf(glb)).parser.json.meshes[0].weights, [0.5]);
});

Deno.test("names that are hostile, empty or alike stay text, and each finds its own bone", async () => {
  const given = [
    "a\0\x01Model",
    "x::y",
    "__proto__",
    "twin",
    "twin",
    "tw.in",
    "",
    "骨 \ud800",
    "n".repeat(5000),
    "...",
  ];
  const wanted = [
    "a__Model",
    "x_y",
    "__proto__",
    "twin",
    "twin_2",
    "tw.in_3",
    "node_6",
    "骨 \ufffd",
    "n".repeat(200),
    "..._2",
  ];
  const plain = await figureWith(), model = structuredClone(plain.model);
  given.forEach((name, node) => model.json.nodes[node].name = name);
  const character = { rig: plain.rig, model }, document = await documentOf(SHORT, {}, character);
  const { bytes } = await exportOf(SHORT, { ...FBX, name: "../a::b" }, character);
  document.skeleton = document.skeleton.map((entry) => ({ ...entry, name: wanted[entry.node] ?? entry.name }));
  const ours = await converted(bytes);
  for (const reader of [ours, inThree(bytes)]) assertMotion(document, reading(reader));
  assert.deepEqual(ours.animations.map(({ name }) => name), ["../a_b"]);
});

Deno.test("a shear or a second bind pose, which FBX cannot hold, is a warning", async () => {
  const plain = await figureWith(), model = structuredClone(plain.model);
  model.json.nodes.push({ name: "Stretch", scale: [1, 1.2, 1], children: [0] });
  model.json.scenes = [{ nodes: [model.json.nodes.length - 1, model.json.nodes.length - 2] }];
  assert.match((await exportOf(SHORT, FBX, { rig: plain.rig, model })).warnings.join(), /"Stretch" is scaled unevenly/);

  const twice = await figureWith(
    (json, { binary }) => {
      const viewOf = (accessor) => json.bufferViews[json.accessors[accessor].bufferView];
      const { JOINTS_0, WEIGHTS_0 } = json.meshes[1].primitives[0].attributes, { spine, chest } = plain.rig.bones;
      binary.set([spine, chest], viewOf(JOINTS_0).byteOffset);
      binary.set([128, 127], viewOf(WEIGHTS_0).byteOffset);
      new Float32Array(binary.buffer, viewOf(json.skins[1].inverseBindMatrices).byteOffset)[16 * chest + 12] += 0.04;
    },
    "twice",
    [{ shapes: BODY }, { name: "Vest", shapes: BODY.slice(0, 1) }],
  );
  assert.match(
    (await exportOf(SHORT, FBX, twice)).warnings.join(),
    /"Vest" was bound in another pose.* about 1\d mm off/,
  );
});

Deno.test("several files become takes, with their keys on whole frames of the file's rate", async () => {
  const take = (action) => new File([JSON.stringify([...simulate({ action, duration: 2 })])], `${action}.json`);
  const { files: [{ bytes }] } = await convert([take("wave"), take("squat")], { ...FBX, fps: 25, mesh: false });
  const { root } = inThree(bytes), file = new FbxDocument(bytes);
  assert.deepEqual(root.animations.map(({ name, duration }) => `${name} ${duration.toFixed(2)}`), [
    "wave 1.96",
    "squat 1.96",
  ]);
  assert.deepEqual([root.getObjectByProperty("isMesh", true), file.settings.number("TimeMode")], [undefined, 10]);
  const ticks = file.objects("AnimationCurve").flatMap((curve) => [...file.fields(curve).numbers("KeyTime")]);
  assert.ok(ticks.filter((tick) => tick % (46_186_158_000 / 25) === 0).length > 0.99 * ticks.length);
  assert.ok(fbxToGlb((await exportOf(frames(1), FBX)).bytes, "model").glb.length > 0);
});

Deno.test("any number of clips share one character", async () => {
  const { bytes: vrma } = await exportOf(frames(2), { format: "vrma" });
  const clips = Array.from({ length: 65 }, (_, i) => new File([vrma], `${i}.vrma`));
  const { files: [{ bytes }] } = await convert(clips, { ...FBX, mesh: false });
  assert.equal(new FbxDocument(bytes).objects("AnimationStack").length, 65);
});

Deno.test("a crowd too large for FBX is refused as soon as it is seen", async () => {
  const [frame] = simulateFrames({ duration: 0.1 }), body = frame.bodies.find(({ tracked }) => tracked);
  let read = 0;
  function* visitors() {
    for (; read < 10_000; read++) {
      const bodies = [{ ...body, trackingId: String(1 + Math.floor(read / 10)) }];
      yield new TextEncoder().encode(
        `${JSON.stringify({ ...frame, bodies, time: read / 30 + 60 * Math.floor(read / 10) })}\n`,
      );
    }
  }
  await assert.rejects(exportInput(visitors(), MANNEQUIN, FBX), { code: "too-many-people", message: /over 64 people/ });
  assert.ok(read < 5000, `${read}`);
});

Deno.test("the command line and HTTP give the library's FBX", async () => {
  const recording = JSON.stringify(SHORT), { files: [{ bytes }] } = await convert(recording, { ...FBX, reduce: true });
  await using folder = await workspace();
  await Deno.writeTextFile(folder.at("take.json"), recording);
  const { code, stderr } = await folder.run("retarget take.json -o take.fbx --reduce");
  assert.deepEqual([code, stderr], [0, ""]);
  assert.deepEqual(await Deno.readFile(folder.at("take.fbx")), bytes);
  await using api = await inProcess();
  const response = await api.send("POST", "/v1/retarget?format=fbx&reduce=true", new TextEncoder().encode(recording));
  assert.match(response.headers.get("content-disposition"), /mannequin\.fbx/);
  assert.deepEqual(await response.bytes(), bytes);
});
