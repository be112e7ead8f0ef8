import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { readFrames } from "../../src/capture/read.ts";
import { PosewireError } from "../../src/errors.ts";
import * as quat from "../../src/math/quat.ts";
import * as vec3 from "../../src/math/vec3.ts";
import { loadClips } from "../../src/motion/clips/load.ts";
import { sampleClip } from "../../src/motion/clips/clip.ts";
import { loadItem } from "../../src/motion/items/load.ts";
import { BODY_BONES } from "../../src/pose/humanoid.ts";
import { Retargeter } from "../../src/retarget/retargeter.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { bytesOf, degrees, glbOf, MANNEQUIN, play } from "./clip-support.ts";

const RIG = builtInRig("mannequin");
const turn = (axis, angle) => quat.fromAxisAngle(axis, angle * Math.PI / 180);
const load = (file, options) =>
  loadClips(file instanceof Uint8Array ? file : bytesOf(file), { name: "dir/take.x", ...options });
const offBy = (clip, time, bone, expected) => degrees(quat.angle(sampleClip(clip, time).rotations[bone], expected));
const refuses = (file, message, options) =>
  assert.throws(() => load(file, options), { name: "PosewireError", message });

/** The mannequin under a node "Armature", with one channel per track. */
function gltfOf(tracks) {
  const nodes = RIG.nodes.map(({ name, translation }, i) => ({
    name,
    translation,
    children: RIG.nodes.flatMap(({ parent }, child) => parent === i ? [child] : []),
  })).concat({ name: "Armature", children: [0] });
  const binary = [], bufferViews = [], accessors = [];
  const view = (array) => {
    bufferViews.push({ buffer: 0, byteOffset: binary.length, byteLength: array.byteLength });
    binary.push(...new Uint8Array(array.buffer));
    return bufferViews.length - 1;
  };
  const add = (array, type, size, componentType = 5126) =>
    accessors.push({ bufferView: view(array), componentType, type, count: array.length / size }) - 1;
  const samplers = tracks.map(({ times, values, path = "rotation", interpolation, Type = Float32Array, code }) => ({
    input: add(Float32Array.from(times), "SCALAR", 1),
    output: add(
      Type.from(values.flat()),
      ...{ rotation: ["VEC4", 4], weights: ["SCALAR", 1] }[path] ?? ["VEC3", 3],
      code,
    ),
    interpolation,
  }));
  const channels = tracks.map(({ node, path = "rotation" }, sampler) => ({
    sampler,
    target: { node: nodes.findIndex(({ name }) => name === node), path },
  }));
  const json = { asset: { version: "2.0" }, nodes, bufferViews, accessors, buffers: [{}] };
  json.animations = [{ channels, samplers }];
  return { json, view, binary, glb: () => glbOf(json, Uint8Array.from(binary)) };
}
const NOD = { node: "Head", times: [0, 1], values: [quat.IDENTITY, turn(vec3.X, 60)] };

Deno.test("a glTF clip keys only what its channels move, and is named after its file", () => {
  const [clip] = load(gltfOf([NOD]).glb());
  assert.deepEqual([clip.name, clip.duration, clip.keyCount, clip.boneCount], ["take", 1, 31, 22]);
  assert.deepEqual([Object.keys(sampleClip(clip, 0).rotations), clip.keysRoot], [["head"], false]);
  assert.ok(offBy(clip, 0.25, "head", turn(vec3.X, 15)) < 0.01);
});

Deno.test("a node above the hips turns and carries the whole body", () => {
  const [clip] = load(
    gltfOf([
      { node: "Armature", times: [0, 1], values: [quat.IDENTITY, turn(vec3.Y, 90)] },
      { node: "Armature", path: "translation", times: [0, 1], values: [[0, 0, 0], [0, 0.42, 1.68]] },
    ]).glb(),
  );
  assert.ok(offBy(clip, 1, "hips", turn(vec3.Y, 90)) < 0.01);
  assert.ok(vec3.distance(sampleClip(clip, 1).root, [0, 0.5, 2]) < 1e-5);
});

Deno.test("CUBICSPLINE follows its tangents within 0.5°, however quick", () => {
  const span = 0.1, end = turn(vec3.X, 120), zero = [0, 0, 0, 0];
  const values = [zero, quat.IDENTITY, [0, 20, 0, 0], zero, end, zero];
  const [clip] = load(gltfOf([{ node: "Head", times: [0, span], values, interpolation: "CUBICSPLINE" }]).glb());
  for (let t = 0; t < 1; t += 0.013) {
    const h = 3 * t ** 2 - 2 * t ** 3;
    const expected = quat.normalize([h * end[0], 20 * span * (t ** 3 - 2 * t ** 2 + t), 0, 1 - h + h * end[3]]);
    assert.ok(offBy(clip, t * span, "head", expected) < 0.5, `${t}`);
  }
});

Deno.test("STEP holds until 2 ms before its next key, and a warning says so", () => {
  const warnings = [], track = { ...NOD, times: [0, 0.5, 1], values: [...NOD.values, NOD.values[1]] };
  const [clip] = load(gltfOf([{ ...track, interpolation: "STEP" }]).glb(), {
    onWarning: (_code, w) => warnings.push(w),
  });
  assert.ok(offBy(clip, 0.498, "head", quat.IDENTITY) < 0.01 && offBy(clip, 0.5, "head", NOD.values[1]) < 0.01);
  assert.match(warnings.join(), /head at 0.5 s .* 1 ms/);
});

Deno.test("rotations stored as normalised integers and as sparse accessors are read", () => {
  const kinds = [[Int8Array, 5120, 127], [Uint8Array, 5121, 255], [Int16Array, 5122, 32767], [
    Uint16Array,
    5123,
    65535,
  ]];
  for (const [Type, code, one] of kinds) {
    const values = NOD.values.map((q) => q.map((value) => Math.round(value * one)));
    assert.ok(offBy(load(gltfOf([{ ...NOD, values, Type, code }]).glb())[0], 1, "head", NOD.values[1]) < 100 / one);
  }
  const file = gltfOf([NOD]), changed = turn(vec3.Z, -40);
  file.json.accessors[1].sparse = {
    count: 1,
    indices: { bufferView: file.view(Uint16Array.of(1)), componentType: 5123 },
    values: { bufferView: file.view(Float32Array.from(changed)) },
  };
  assert.ok(offBy(load(file.glb())[0], 0.5, "head", turn(vec3.Z, -20)) < 0.01);
});

Deno.test("named morph targets become values, even on a compressed mesh", () => {
  const file = gltfOf([{ node: "Armature", path: "weights", times: [0, 2], values: [[0, 1], [1, 0]] }]);
  const primitives = [{ extensions: { KHR_draco_mesh_compression: { bufferView: 99 } } }];
  file.json.meshes = [{ primitives, extras: { targetNames: ["aa", "oh"] } }];
  file.json.extensionsRequired = ["KHR_draco_mesh_compression"];
  file.json.nodes.at(-1).mesh = 0;
  assert.deepEqual([...sampleClip(load(file.glb())[0], 0.5).values], [["aa", 0.25], ["oh", 0.75]]);
});

Deno.test("a VRMA of expressions alone needs no skeleton, and its weights are clamped", () => {
  const file = gltfOf([{ node: "Hips", path: "translation", times: [0, 1], values: [[0, 0, 0], [2, 0, 0]] }]);
  file.json.nodes = [{ name: "aa" }];
  file.json.extensions = { VRMC_vrm_animation: { specVersion: "1.0", expressions: { preset: { aa: { node: 0 } } } } };
  const [clip] = load(file.glb()), aa = (time) => sampleClip(clip, time).values.get("aa");
  assert.ok(Math.abs(aa(0.25) - 0.5) < 1e-6 && aa(0.9) === 1 && !clip.keysRoot);
});

Deno.test("a .gltf's buffer comes from its data URI or the caller's resolver, and from nowhere else", () => {
  const { json, binary } = gltfOf([NOD]), withUri = (uri) => ({ ...json, buffers: [{ uri }] });
  const resolve = (uri) => uri === "my take.bin" ? Uint8Array.from(binary) : undefined;
  const embedded = withUri(`data:application/octet-stream;base64,${btoa(String.fromCharCode(...binary))}`);
  assert.deepEqual(load(withUri("my%20take.bin"), { resolve }), load(embedded));
  assert.throws(() => load(withUri("take.bin")), { code: "missing-buffer", message: /buffers.0 .*"take.bin"/ });
});

Deno.test("a GLB with an invalid byte in its JSON keeps its UTF-8 bone names", () => {
  const file = gltfOf([NOD]);
  file.json.nodes.find(({ name }) => name === "Head").name = "あたま";
  file.json.animations[0].name = "~bung";
  const bytes = file.glb(), [clip] = load(bytes.with(bytes.indexOf(0x7e), 0xdc), { boneMap: { head: "あたま" } });
  assert.deepEqual([clip.name, Object.keys(sampleClip(clip, 0).rotations)], ["Übung", ["head"]]);
});

Deno.test("a damaged glTF animation is refused with its path", () => {
  const changed = (change) => {
    const file = gltfOf([NOD]);
    change(file.json);
    return file.glb();
  };
  refuses(gltfOf([{ ...NOD, times: [1, 0.5] }]).glb(), /"dir\/take.x".*animations.0.samplers.0.input goes back/);
  refuses(gltfOf([{ ...NOD, times: [0, 1, 2] }]).glb(), /samplers.0.output has 2 values where its keys need 3/);
  refuses(gltfOf([{ ...NOD, times: [0, NaN] }]).glb(), /accessors.0 holds NaN in element 1/);
  refuses(gltfOf([{ ...NOD, times: [0, 5000] }]).glb(), /lasts 5000 s/);
  refuses(changed((json) => json.accessors[1].count = 9), /accessors.1 needs 144 bytes/);
  refuses(changed((json) => json.accessors[1].count = 1e12), /accessors.1.count/);
  refuses(changed((json) => json.animations[0].channels[0].sampler = 4), /channels.0.sampler is 4/);
  refuses(changed((json) => json.animations = []), /no animations/);
  refuses(gltfOf([NOD]).glb(), /no clip "Take": choose from "take"/, { only: "Take" });
});

Deno.test("the clips of one file share a limit on keys, and `only` gets round it", () => {
  const file = gltfOf([{ ...NOD, times: [0, 20] }]);
  file.json.animations = Array(300).fill({ ...file.json.animations[0], name: "nod" });
  refuses(file.glb(), /needs 180300 keys/);
  assert.equal(load(file.glb(), { only: "nod-7" })[0].keyCount, 601);
});

/** The mannequin in centimetres. Each frame is the hips' position and Z, X, Y degrees, then the head's degrees. */
function bvhOf(frames, place = (p) => p) {
  const joint = ({ name, translation }, i) => {
    const turns = "Zrotation Xrotation Yrotation";
    const channels = i === 0 ? `6 Xposition Yposition Zposition ${turns}` : name === "Head" ? `3 ${turns}` : "0";
    const children = RIG.nodes.map((child, c) => child.parent === i ? joint(child, c) : "").join("");
    const offset = i ? vec3.scale(place(translation), 100) : vec3.ZERO;
    return `${i ? "JOINT" : "ROOT"} ${name}\n{\nOFFSET ${offset.join(" ")}\nCHANNELS ${channels}\n${children}}\n`;
  };
  const rows = frames.map((frame) => frame.join(" ")).join("\n");
  return `HIERARCHY\n${joint(RIG.nodes[0], 0)}MOTION\nFrames: ${frames.length}\nFrame Time: 0.1\n${rows}\n`;
}

Deno.test("a BVH starts at the origin on the floor, whether it is Y-up, Z-up or stood up by its root", () => {
  const zUp = ([x, y, z]) => [x, -z, y];
  for (
    const file of [
      bvhOf([[50, 95, 0, 0, 0, 0, 0, 0, 0], [50, 116, 84, 0, 0, 0, 0, 30, 0]]),
      bvhOf([[50, 0, 95, 0, 0, 0, 0, 0, 0], [50, -84, 116, 0, 0, 0, 0, 30, 0]], zUp),
      bvhOf([[50, 95, 0, 0, -90, 0, 0, 0, 0], [50, 116, 84, 0, -90, 0, 0, 30, 0]], zUp),
    ]
  ) {
    const [clip] = load(file);
    assert.ok(vec3.length(sampleClip(clip, 0).root) < 1e-5);
    assert.ok(vec3.distance(sampleClip(clip, 0.1).root, [0, 0.25, 1]) < 1e-5);
    assert.ok(offBy(clip, 0.1, "hips", quat.IDENTITY) < 0.01 && offBy(clip, 0.1, "head", turn(vec3.X, 30)) < 0.01);
  }
  refuses(bvhOf(Array(2).fill(Array(9).fill(0))).replace("Time: 0.1", "Time: 1e-300"), /Frame Time is 1e-300/);
  refuses(bvhOf([[1, 2, 3]]), /line \d+.*has 3 values/i);
});

Deno.test("a recording's clip holds the poses of its frames", async () => {
  const bytes = bytesOf([...simulateFrames({ duration: 2 })]),
    [clip] = load(bytes, { recording: { raw: true } }),
    retargeter = new Retargeter(RIG, { raw: true });
  const frames = [];
  for await (const chunk of readFrames([bytes])) frames.push(...retargeter.push(chunk));
  frames.push(...retargeter.finish());
  const { skeleton, animated } = retargeter.header;
  assert.equal(clip.keyCount, frames.length);
  for (const { time, poses: [{ values, at }] } of frames) {
    // A raw pose's pelvis is not tilted about the hip joints.
    assert.ok(vec3.distance(play(clip, time).at.hips, vec3.read(values, at)) < 0.005);
    animated.forEach((entry, slot) => {
      if (!BODY_BONES.includes(skeleton[entry].humanoid)) return;
      const bone = skeleton[entry].humanoid, local = quat.read(values, at + 4 + 4 * slot);
      const neutral = quat.multiply(MANNEQUIN.parentRotation(bone), local, quat.invert(MANNEQUIN.rotation(bone)));
      assert.ok(offBy(clip, time, bone, neutral) < 0.1, `${bone} at ${time} s`);
    });
  }
  assert.deepEqual(load(new Uint8Array(gzipSync(bytes))), load(bytes));
});

const KEYFRAMES = {
  version: 1,
  name: "nod",
  duration: 2,
  speed: 1.5,
  keys: [
    { time: 0, ease: "inQuad", bones: { head: [0, 0, 0], leftIndexProximal: [0, 0, 0, 1] }, root: [0, 0, 0] },
    { time: 0.5, values: { aa: 1 } },
    { time: 1, bones: { head: [80, 0, 0] }, root: [0, -0.2, 0], values: { aa: 0 } },
  ],
};

Deno.test("keyframes ease between the keys that name them, and hold outside those", () => {
  const [clip] = load(KEYFRAMES);
  assert.deepEqual([clip.name, clip.duration, clip.speed, clip.boneCount], ["nod", 2, 1.5, 52]);
  for (let t = 0; t < 2; t += 0.037) {
    const { root, values } = sampleClip(clip, t), eased = Math.min(1, t * t);
    assert.ok(offBy(clip, t, "head", turn(vec3.X, 80 * eased)) < 0.5 && Math.abs(root[1] + 0.2 * eased) < 0.001);
    assert.ok(Math.abs(values.get("aa") - Math.max(0, Math.min(1, 2 - 2 * t))) < 1e-5);
  }
});

Deno.test("degrees turn about Z, then X, then Y", () => {
  const [clip] = load({ version: 1, keys: [{ time: 0, bones: { hips: [90, 90, 0] } }] });
  assert.ok(offBy(clip, 0, "hips", [0.5, 0.5, -0.5, 0.5]) < 0.01);
});

Deno.test("proportions make a clip of one frame that keys nothing else", () => {
  const [clip] = load({ version: 1, proportions: { spine: 0.25 } });
  assert.deepEqual([clip.keyCount, clip.proportions[1], clip.keyedBones.includes(1)], [1, 0.25, false]);
  refuses({ ...KEYFRAMES, proportions: { spine: 0.25 } }, /"proportions".*one frame/);
});

Deno.test("a broken keyframe file is refused with its path or line", () => {
  const withKey = (key) => ({ version: 1, keys: [{ time: 1, root: [0, 0, 0] }, key] });
  refuses(withKey({ time: 2, bones: { heed: [0, 0, 0] } }), /Unknown clip field "keys.1.bones.heed"/);
  refuses(withKey({ time: 2, bones: { head: [0, 90, 0, 1] } }), /"keys.1.bones.head".*for degrees give three/);
  refuses(withKey({ time: 0.5 }), /"keys.1.time" is 0.5.*after the key before/);
  refuses(withKey({ time: 2, ease: "smooth" }), /"keys.1.ease" is "smooth".*inOutSine/);
  refuses({ ...KEYFRAMES, version: 2 }, /"version" is 2/);
  refuses({ version: 1, keys: [] }, /keys nothing/);
  refuses({ version: 1, keyframes: [{ time: 0, bones: {} }] }, /Unknown clip field "keyframes"/);
  refuses('{"version": 1,\n"keys": [\n{"time": 0},\n]}', /line 4/);
  refuses('{"version": 1,\n"keys": [\n{"time": 0}', /line 3/);
  refuses("", /empty/);
});

Deno.test("damaged files give finite clips and items or a refusal, never a crash", async () => {
  const junk = fc.constantFrom(null, -1, 0, 1, 3, 0.5, 1e30, "", "x", "__proto__", [], {}, [0], true, undefined);
  const spoil = (json, pick, value) => {
    const copy = structuredClone(json), places = [];
    const visit = (holder) => {
      for (const key of Object.keys(holder)) {
        places.push([holder, key]);
        const worthIt = key !== "nodes" || holder[key].length < 20 || pick % 3 === 0;
        if (holder[key] && typeof holder[key] === "object" && worthIt) visit(holder[key]);
      }
    };
    visit(copy);
    const [holder, key] = places[pick % places.length];
    holder[key] = value;
    return copy;
  };
  const gltf = gltfOf([NOD, { node: "Hips", path: "scale", times: [0, 0.2], values: [[1, 1, 1], [2, 2, 2]] }]);
  const bvh = bytesOf(bvhOf([[0, 95, 0, 0, 0, 0, 0, 0, 0], [0, 95, 9, 0, 9, 0, 0, 9, 0]]));
  const item = {
    version: 1,
    nodes: [{ name: "a" }, { name: "x", parent: "a", rotation: [0, 9, 0] }],
    slots: [{ name: "s", shape: { kind: "capsule", radius: 1 } }],
    separators: ["s"],
    clips: { walk: { keys: [{ time: 0, nodes: { a: { scale: [1, 1, 1] } } }] } },
  };
  const flip = (bytes, fromEnd, byte) => bytes.with(bytes.length - 1 - fromEnd % bytes.length, byte % 256);
  const damages = [
    (pick, value) => bytesOf(spoil(KEYFRAMES, pick, value)),
    (pick, value) => bytesOf(spoil(item, pick, value)),
    (pick, value) => glbOf(spoil(gltf.json, pick, value), Uint8Array.from(gltf.binary)),
    (pick) => flip(gltf.glb(), pick % 90, pick >> 8),
    (pick) => flip(bvh, pick, pick >> 12),
    (pick) => gltf.glb().subarray(0, pick % gltf.glb().length),
  ];
  const picks = fc.noBias(fc.nat(1 << 24));
  await fc.assert(
    fc.property(fc.constantFrom(...damages), picks, junk, (damage, pick, value) => {
      const bytes = damage(pick, value);
      const checks = [
        () => load(bytes).forEach(({ keys }) => assert.ok(keys.every(Number.isFinite))),
        () => assert.ok(loadItem(bytes, { name: "item" }).nodes.length > 0),
      ];
      for (const check of checks) {
        try {
          check();
        } catch (error) {
          if (!(error instanceof PosewireError)) throw error;
        }
      }
    }),
    { seed: 5, numRuns: 400 },
  );
});
