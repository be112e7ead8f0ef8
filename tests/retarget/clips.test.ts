// Clips as inputs. These clips are made here, from the simulator and the built-in ones; clips-real.test.ts has others'.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { AnimationMixer, Quaternion } from "three";
import { bakeScene, convert, loadRig, retarget, simulate } from "../../src/mod.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { assertValid, glbParts, loadGltf } from "../export/support/peers.ts";
import { glbOf } from "../motion/clip-support.ts";
import { assertNear, assign, place, turn } from "../stage/scene-support.ts";
import { anglesOff, jointsIn, mean, slides, stockyRig } from "./clip-support.ts";

const fileOf = async (input, options) => (await convert(input, options)).files[0].bytes;
const take = [...simulate({ duration: 14, noise: 0.5 })];
const bvh = await fileOf(take, { format: "bvh" }), source = jointsIn(await retarget(take));
const stocky = loadRig(stockyRig(), { name: "stocky" });
const refusal = (code, message) => ({ name: "PosewireError", code, message });

const waving = loadRig(await fileOf(simulate({ action: "wave", duration: 1 }), { format: "glb" }));
const wavingAndSquatting = await fileOf(simulate({ action: "squat", duration: 2 }), { format: "glb", rig: waving });

/** The mannequin with two animations, as `Wave` and `Squat`. */
function pack(names = ["Wave", "Squat"]) {
  const { json, binary } = glbParts(wavingAndSquatting);
  json.animations.forEach((animation, i) => animation.name = names[i]);
  return glbOf(json, binary);
}

Deno.test("a clip's standing feet stand on wide hips and short legs, and slide there with `raw`", async () => {
  const [planted, raw] = await Promise.all(
    [false, true].map((raw) => retarget(bvh, { rig: stocky, raw, contacts: false })),
  );
  assert.equal(planted.frames.length, take.length);
  assert.deepEqual(planted.warnings, []);
  for (const part of ["Foot", "Toes"]) {
    const [kept, loose] = [planted, raw].map((document) => mean(slides(source, jointsIn(document), 30, part)));
    assert.ok(kept < 0.5 && loose > 2, `${part}: ${kept} cm/s planted, and ${loose} raw`);
  }
  assert.ok(Math.max(...anglesOff(source, jointsIn(planted), ["LowerArm", "Hand"])) < 0.1);
});

Deno.test("a foot that stands on a step is held up there, and a slow kick is not held at all", () => {
  const bent = { leftUpperLeg: [-70, 0, 0], leftLowerLeg: [70, 0, 0] },
    straight = { leftUpperLeg: [0, 0, 0], leftLowerLeg: [0, 0, 0] };
  const played = (keys, rig) =>
    jointsIn(bakeScene({
      version: 1,
      clips: { own: { inline: { version: 1, keys } } },
      characters: [{ id: "a", tracks: [{ clip: "own" }] }],
    }, { rig }));
  // The hips swing round the raised foot's own hip joint, which moves a wider body's.
  const swung = (degrees) => {
    const radians = degrees * Math.PI / 180, half = 0.09 / 0.84;
    const legs = { leftUpperLeg: [-70, -degrees, 0], leftLowerLeg: [70, 0, 0], rightUpperLeg: [0, 0, 0] };
    return {
      root: [half * (1 - Math.cos(radians)), 0, half * Math.sin(radians)],
      bones: { hips: [0, degrees, 0], ...legs },
    };
  };
  const step = played([0, 5, 10, 15, 20].map((degrees, time) => ({ time: time / 4, ...swung(degrees) })), stocky);
  assert.ok(step[0].leftFoot.y > 0.15, `${step[0].leftFoot.y} m up`);
  for (const { leftFoot } of step) assert.ok(leftFoot.distanceTo(step[0].leftFoot) < 0.002);

  const kick = played([{ time: 0, bones: straight }, { time: 3, bones: bent }]);
  const speeds = kick.slice(1).map(({ leftFoot }, i) => 30 * leftFoot.distanceTo(kick[i].leftFoot));
  for (const speed of speeds) assertNear(speed, 0.42 * (70 * Math.PI / 180) / 3, 0.02);
});

Deno.test("a clip is not smoothed, and keeps a turn, the head, a forearm's twist and each finger", async () => {
  const scene = (keys) => ({
    version: 1,
    clips: { own: { inline: { version: 1, keys } } },
    characters: [{ id: "a", tracks: [{ clip: "own" }] }],
  });
  const keys = Array.from({ length: 13 }, (_, i) => {
    const jolt = i % 2 ? 40 : 0;
    const bones = {
      hips: [0, 30 * i, 0],
      head: [0, jolt, 0],
      leftLowerArm: [3 * jolt, 0, 0],
      rightRingProximal: [0, 0, jolt],
    };
    return { time: i / 30, bones };
  });
  const wanted = bakeScene(scene(keys)),
    { json, binary } = glbParts(await fileOf(take.slice(0, 13), { format: "glb" }));
  // Our own GLB of 13 frames, with its animation written afresh from those poses.
  const floats = [...keys.map(({ time }) => time)], samplers = [], channels = [];
  const accessor = (from, type) => {
    const view = json.bufferViews.push({
      buffer: 0,
      byteOffset: binary.length + 4 * from,
      byteLength: 4 * (floats.length - from),
    });
    return json.accessors.push({ bufferView: view - 1, componentType: 5126, count: 13, type }) - 1;
  };
  const input = accessor(0, "SCALAR");
  wanted.animated.forEach((entry, slot) => {
    const from = floats.length, node = json.nodes.findIndex(({ name }) => name === wanted.skeleton[entry].name);
    floats.push(...wanted.frames.flatMap(({ poses }) => poses[0].rotations.slice(4 * slot, 4 * slot + 4)));
    channels.push({
      sampler: samplers.push({ input, output: accessor(from, "VEC4") }) - 1,
      target: { node, path: "rotation" },
    });
  });
  const bytes = Buffer.concat([binary, new Uint8Array(Float32Array.from(floats).buffer)]);
  const glb = glbOf({ ...json, buffers: [{ byteLength: bytes.length }], animations: [{ samplers, channels }] }, bytes);

  const found = await retarget(glb, { rig: stocky });
  assert.equal(found.frames.length, 13);
  found.frames.forEach(({ poses }, i) => {
    const [is, was] = [assign(found, poses[0]), assign(wanted, wanted.frames[i].poses[0])];
    for (const bone of ["hips", "head", "leftHand", "rightRingProximal", "rightIndexProximal"]) {
      assert.ok(turn(is[bone]).normalize().angleTo(turn(was[bone]).normalize()) < 0.002, `${bone} in frame ${i}`);
    }
  });
});

Deno.test("`mirror`, `root`, `fps`, `space` and `backend` do to a clip what they do to a recording", async () => {
  const plain = await retarget(bvh, { rig: stocky }), joints = jointsIn(plain);
  jointsIn(await retarget(bvh, { rig: stocky, mirror: true })).forEach((mirrored, i) => {
    for (const part of ["Hand", "LowerLeg", "Toes"]) {
      const { x, y, z } = joints[i][`left${part}`];
      assertNear(mirrored[`right${part}`], [-x, y, z], 1e-3, `${part} in frame ${i}`);
    }
  });
  const hipsOf = ({ frames }) => frames.map(({ poses }) => poses[0].hips), travel = hipsOf(plain);
  assert.ok(travel.some(([x, , z]) => Math.hypot(x, z) > 0.2));
  hipsOf(await retarget(bvh, { rig: stocky, root: "in-place" })).forEach(([x, y, z], i) => {
    assert.ok(Math.hypot(x, z) < 0.15, `${x}, ${z}`);
    assertNear([y], [travel[i][1]], 1e-6);
  });
  hipsOf(await retarget(bvh, { rig: stocky, space: "unity" })).forEach(([x, y, z], i) =>
    assertNear([-x, y, z], travel[i], 1e-6)
  );

  for (const fps of [1, 60]) {
    const { frames } = await retarget(bvh, { rig: stocky, fps });
    assert.equal(frames.length, Math.floor((take.length - 1) / 30 * fps) + 1);
    assert.equal(frames[5 * fps].time, 5);
    assertNear(frames[5 * fps].poses[0].rotations, plain.frames[150].poses[0].rotations, 1e-3);
  }
  const twin = await retarget(bvh, { rig: stocky, backend: "js" });
  assert.deepEqual([plain.backend, twin.backend], ["wasm-simd", "js"]);
  twin.frames.forEach(({ poses }, i) => assertNear(poses[0].rotations, plain.frames[i].poses[0].rotations, 1e-3));
});

Deno.test("a BVH starts over the origin, unless `root` is `sensor`", async () => {
  const away = await fileOf(take.slice(0, 5), { format: "bvh", root: "sensor" });
  const [start, own] = await Promise.all(
    ["start", "sensor"].map(async (root) => (await retarget(away, { root })).frames[0].poses[0].hips),
  );
  assert.ok(Math.hypot(start[0], start[2]) < 0.01);
  assertNear(own, (await retarget(take.slice(0, 5), { root: "sensor" })).frames[0].poses[0].hips, 0.01);
});

Deno.test("a clip goes out in every format, and its joint angles are its own", async () => {
  const short = await fileOf(simulate({ action: "squat", duration: 2 }), { format: "bvh" });
  const wanted = jointsIn(await retarget(short, { rig: stocky, raw: true }));
  for (const format of ["glb", "vrma", "bvh"]) {
    const again = await retarget(await fileOf(short, { rig: stocky, raw: true, format }), { rig: stocky, raw: true });
    for (const bone of [["LowerArm", "Hand"], ["UpperLeg", "LowerLeg"]]) {
      assert.ok(Math.max(...anglesOff(wanted, jointsIn(again), bone)) < 0.1, format);
    }
  }
  const table = new TextDecoder().decode(await fileOf(short, { format: "csv", mirror: true, from: 1, to: 1 }));
  const [names, cells] = table.trim().split("\n").map((line) => line.split(","));
  const { leftUpperLeg: hip, leftLowerLeg: knee, leftFoot: ankle } = wanted[30];
  const bend = knee.clone().sub(hip).angleTo(ankle.clone().sub(knee)) * 180 / Math.PI;
  assert.ok(bend > 20);
  assertNear(+cells[names.indexOf("left_knee_flexion_clean")], bend, 0.1);
});

Deno.test("a pack goes into one GLB with its names, and the model's own clips of those names give way", async () => {
  const bytes = pack(), model = loadRig(pack(["Squat", "Nod"]));
  const { files: [file], warnings } = await convert(bytes, { rig: model, format: "glb" });
  await assertValid(file.bytes);
  const { animations, scene } = await loadGltf(file.bytes);
  assert.deepEqual(animations.map(({ name }) => name), ["Squat (original)", "Nod", "Wave", "Squat"]);
  assert.match(warnings.join(), /clip "Squat" of its own, which is now "Squat \(original\)"/);

  const alone = await retarget(bytes, { animation: "Squat" }), mixer = new AnimationMixer(scene);
  assert.equal(alone.frames[0].poses[0].id, "Squat");
  mixer.clipAction(animations[3]).play();
  mixer.setTime(1);
  const bones = assign(alone, alone.frames[30].poses[0]),
    { name } = alone.skeleton.find(({ humanoid }) => humanoid === "leftLowerLeg");
  assertNear(place(scene.getObjectByName(name)), place(bones.leftLowerLeg), 1e-4);
  assert.ok(bones.leftLowerLeg.quaternion.angleTo(new Quaternion()) > 0.3);
});

Deno.test("a clip file is known by its content, however it is packed or cut", async () => {
  const short = await fileOf(take.slice(0, 9), { format: "bvh" }), wanted = await retarget(short);
  const text = new TextDecoder().decode(short);
  async function* dribbled(bytes) {
    // One buffer for every piece, as a server's reader has.
    const piece = new Uint8Array(1);
    for (piece[0] of bytes) yield piece;
  }
  const forms = [
    text,
    `\ufeff \r\n${text.replaceAll("\n", "\r\n")}`,
    Buffer.from(text, "utf16le"),
    gzipSync(short),
    dribbled(gzipSync(short)),
  ];
  for (const form of forms) assert.deepEqual(await retarget(form), wanted);

  const glb = await fileOf(take.slice(0, 9), { format: "glb" }), { json: { asset, ...json }, binary } = glbParts(glb);
  const gltf = { ...json, buffers: [{ byteLength: binary.length, uri: "take.bin" }], asset };
  const readFile = (uri) => uri === "take.bin" ? binary : undefined, { frames } = await retarget(glb);
  for (const form of [gltf, JSON.stringify(gltf)]) {
    assert.deepEqual((await retarget(form, { readFile })).frames, frames);
  }
  await assert.rejects(retarget(gltf), refusal("missing-buffer", /take\.bin/));
  // A recording may begin with a word that glTF has too.
  const labelled = JSON.stringify({ scene: "studio", frames: take.slice(0, 9) });
  assert.deepEqual((await retarget(labelled)).frames, (await retarget(take.slice(0, 9))).frames);
});

Deno.test("what does not suit a clip is refused or warned of, by name", async () => {
  const bytes = pack(), text = new TextDecoder().decode(bvh);
  await assert.rejects(retarget(bytes), refusal("several-clips", /2 clips.*"animation".*"Wave", "Squat"/));
  await assert.rejects(convert(bytes, { format: "vrma" }), refusal("several-clips", /GLB/));
  await assert.rejects(retarget(bytes, { animation: "Jump" }), refusal("unknown-clip", /"Jump".*"Wave"/));
  await assert.rejects(retarget(take, { animation: "Wave" }), refusal("invalid-option", /"animation".*leave it out/));
  await assert.rejects(retarget(bvh, { clipBones: "hips" }), refusal("invalid-option", /"clipBones" is "hips"/));
  await assert.rejects(retarget(text.slice(0, -2000)), refusal("invalid-bvh", /line \d+/));
  await assert.rejects(retarget("Kaydara FBX Binary  \0"), refusal("invalid-fbx", /FBX file is cut off/));
  const { json, binary } = glbParts(bytes);
  await assert.rejects(retarget(glbOf({ ...json, animations: [] }, binary)), refusal("invalid-clip", /no animations/));

  const { warnings } = await retarget(bvh, { smoothing: 2, units: "cm" });
  assert.deepEqual(warnings.map((warning) => /option "(\w+)" is for a sensor/.exec(warning)[1]), [
    "smoothing",
    "units",
  ]);
});

Deno.test("`clipBones` corrects the clip's own skeleton, and is the remedy that is named", async () => {
  const { nodes, bones } = builtInRig("mannequin"),
    [left, right] = [bones.leftToes, bones.rightToes].map((node) => nodes[node].name);
  await assert.rejects(retarget(bvh, { clipBones: "hips=" }), (error) => {
    assert.match(error.message, /clip's own skeleton.*hips.*"clipBones"/);
    assert.doesNotMatch(error.message, /--bone/);
    return true;
  });
  await assert.rejects(retarget(bvh, { clipBones: "hips=Nowhere" }), refusal("invalid-bone-map", /Nowhere/));
  const named = await retarget(bvh, { clipBones: `leftToes=${left},rightToes=${right}` });
  assert.deepEqual(named.frames, (await retarget(bvh)).frames);
});
