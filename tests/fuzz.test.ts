// Every parser of ours, on damaged input: it answers with finite numbers or refuses with a PosewireError.
import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { chunkFromFrames } from "../src/capture/read.ts";
import { simulateFrames } from "../src/capture/simulator/simulator.ts";
import { PosewireError } from "../src/errors.ts";
import { fbxToGlb } from "../src/fbx/convert.ts";
import { convert, framesToBinary, posesFromBinary } from "../src/mod.ts";
import { loadClips } from "../src/motion/clips/load.ts";
import { builtInRig } from "../src/rig/built-in.ts";
import { parseBvh } from "../src/rig/bvh.ts";
import { readRig } from "../src/rig/load.ts";
import { joinBytes } from "../src/text/bytes.ts";
import { decodeText } from "../src/text/decode.ts";
import { readTable } from "../src/text/table.ts";
import { SAMPLES } from "./capture/layout-samples.ts";
import { FILES } from "./capture/sensor-json-samples.ts";
import { imageWithDepth, SENSOR_SAMPLES } from "./capture/sensor-samples.ts";
import { bytesOf, flatten, read } from "./capture/support.ts";
import { floatsOf, glbParts } from "./export/support/peers.ts";
import { mixamoCharacter, mixamoClip } from "./fbx/support/mixamo.ts";
import { everyFeature } from "./fbx/support/every-feature.ts";

/** FUZZ=50 makes a longer run. */
const EFFORT = Number(Deno.env.get("FUZZ") ?? 1);
const json = JSON.stringify;

const scrap = fc.constantFrom(
  ...'{}[]",;:|\\e-0 \n\t\0#',
  "",
  "null",
  "NaN",
  "1e999",
  "1e38",
  "99999999999",
  "-1",
  "é",
);
const place = fc.noBias(fc.nat());

/** Characters replaced, a line or a number changed, or the end lost. */
function damagedText(text) {
  const splice = (pattern) => {
    const intact = text.split(pattern);
    return (damaged, at, _, scrap) => {
      const parts = damaged === text ? intact : damaged.split(pattern);
      return parts.with(at % parts.length, scrap).join("");
    };
  };
  const damage = fc.constantFrom(
    (text, at, cut, scrap) => text.slice(0, at % (text.length + 1)) + scrap + text.slice(at % (text.length + 1) + cut),
    (text, at) => text.slice(0, at % (text.length + 1)),
    splice(/(\n)/),
    splice(/([\w.-]+)/),
  );
  return fc.array(fc.tuple(damage, place, fc.nat(9), scrap), { minLength: 1, maxLength: 3 })
    .map((edits) => edits.reduce((text, [damage, ...how]) => damage(text, ...how), text));
}

/** Still JSON, with values of the wrong kind. Shallow places are as likely as deep ones. */
function damagedValue(value) {
  const odd = fc.constantFrom(null, undefined, true, -1, 0, 0.5, 1e300, "", "x", [], [null], [[]], {}, { toString: 1 });
  const replace = (value, [step, ...rest], odd) => {
    const keys = typeof value === "object" && value ? Object.keys(value) : [];
    if (step === undefined || keys.length === 0) return odd;
    const key = keys[step % keys.length], inner = replace(value[key], rest, odd);
    return Array.isArray(value) ? value.with(Number(key), inner) : { ...value, [key]: inner };
  };
  return fc.array(fc.tuple(fc.array(place, { minLength: 1, maxLength: 8 }), odd), { minLength: 1, maxLength: 3 })
    .map((edits) => json(edits.reduce((value, [path, odd]) => replace(value, path, odd), value)));
}

async function fuzz(inputs, runs, numbersOf) {
  let answered = 0, refused = 0;
  const property = fc.property(inputs, (input) => {
    try {
      assert.ok(numbersOf(input).every(Number.isFinite));
      answered++;
    } catch (error) {
      if (!(error instanceof PosewireError)) throw error;
      refused++;
    }
  });
  await fc.assert(property, { seed: 6, numRuns: runs * EFFORT, endOnFailure: true });
  assert.ok(answered > 0 && refused > 0, `${answered} answered and ${refused} refused`);
}

function frameNumbers({ times, floors, bodies }) {
  assert.ok(times.every((time, i) => i === 0 || time >= times[i - 1]));
  return times.concat(floors, bodies);
}

const frames = [...simulateFrames({ duration: 0.1, noise: 1 })], pictures = imageWithDepth(4 / 3);
const RECORDINGS = [
  ...Object.entries(SAMPLES).map(([name, [, , write]]) => [name, write(frames)]),
  ...Object.entries(SENSOR_SAMPLES).map(([name, [, , text]]) => [name, text]),
  ...Object.entries(FILES).map(([name, file]) => [name, typeof file === "string" ? file : json(file)]),
  ["MediaPipe, image landmarks", pictures.join("\n")],
  ["mediapipe, image landmarks", json(pictures.map((landmarks) => ({ landmarks })))],
];
for (const [name, text] of RECORDINGS) {
  Deno.test(`fuzz: ${name}`, async () => {
    await fuzz(damagedText(text), 50, (text) => frameNumbers(read(text, { step: 997 })));
    if (!/^[[{].*$/.test(text)) return;
    const values = damagedValue(JSON.parse(text.replace(/:(\d{17})\b/g, ':"$1"')));
    await fuzz(values, 40, (text) => frameNumbers(read(text)));
    await fuzz(values, 20, (text) => frameNumbers(flatten([chunkFromFrames(JSON.parse(text))])));
  });
}

const damagedBytes = (bytes) =>
  fc.array(fc.tuple(place, fc.nat(255)), { minLength: 1, maxLength: 2 })
    .map((edits) => edits.reduce((bytes, [at, byte]) => bytes.with(at % bytes.length, byte), new Uint8Array(bytes)));

Deno.test("fuzz: gzip and tables", async () => {
  const text = 'Route\nx;y;name\n1,5;2;"a\nb"\n3;4;c\n';
  await fuzz(damagedBytes(gzipSync(text)), 300, (bytes) => [decodeText(bytes).length]);
  await fuzz(damagedText(text), 300, (text) => {
    const { rows, number } = readTable(text);
    return rows.map((row) => number(row, 1) ?? 0);
  });
});

Deno.test("fuzz: binary frames and poses", async () => {
  // Most of a stream is floats, so its ends, where the counts and labels are, get a share of their own.
  const damaged = (bytes) =>
    fc.oneof(
      damagedBytes(bytes),
      damagedBytes(bytes.subarray(0, 130)).map((start) => joinBytes([start, bytes.subarray(130)])),
      damagedBytes(bytes.subarray(-230)).map((end) => joinBytes([bytes.subarray(0, -230), end])),
    );
  await fuzz(damaged(framesToBinary(frames)), 600, (bytes) => frameNumbers(read(bytes, { step: 997 })));
  const poseNumbers = ({ time, poses }) => [time, ...poses.flatMap(({ hips, rotations }) => [...hips, ...rotations])];
  const [{ bytes }] = (await convert(frames, { format: "pwp" })).files;
  await fuzz(damaged(bytes), 400, (bytes) => posesFromBinary(bytes).frames.flatMap(poseNumbers));
});

const { nodes } = builtInRig("mannequin");
const childrenOf = (parent) => nodes.flatMap((node, i) => node.parent === parent ? [i] : []);
const nodeNumbers = ({ nodes }) => nodes.flatMap((node) => [...node.translation, ...node.rotation, ...node.scale]);
const rigNumbers = (input) => nodeNumbers(readRig(typeof input === "string" ? bytesOf(input) : input, { name: "rig" }));

Deno.test("fuzz: BVH", async () => {
  const joint = (i) =>
    `${i ? "JOINT" : "ROOT"} ${nodes[i].name}\n{\nOFFSET ${nodes[i].translation.join(" ")}\n` +
    `CHANNELS 3 Zrotation Xrotation Yrotation\n${
      childrenOf(i).map(joint).join("") || "End Site\n{\nOFFSET 0 0.1 0\n}\n"
    }}\n`;
  const text = `HIERARCHY\n${joint(0)}MOTION\nFrames: 2\nFrame Time: 0.04\n${
    `${"1.5 ".repeat(3 * nodes.length)}\n`.repeat(2)
  }`;
  await fuzz(damagedText(text), 300, (text) => nodeNumbers(parseBvh(text)));
  await fuzz(damagedText(text), 80, rigNumbers);
});

Deno.test("fuzz: glTF, GLB, VRM and rig JSON", async () => {
  const gltf = {
    asset: { version: "2.0" },
    scene: 0,
    scenes: [{ nodes: [0] }],
    nodes: nodes.map(({ name, translation, rotation }, i) => ({
      name,
      translation,
      rotation,
      children: childrenOf(i),
    })),
    skins: [{ joints: nodes.map((_, i) => i) }],
  };
  const vrm0 = { VRM: { humanoid: { humanBones: [{ bone: "hips", node: 0 }, { bone: "spine", node: 1 }] } } };
  const vrm1 = {
    VRMC_vrm: { specVersion: "1.0", humanoid: { humanBones: { hips: { node: 0 }, spine: { node: 1 } } } },
  };
  const rig = { version: 1, skeleton: nodes.map(({ name, parent, translation }) => ({ name, parent, translation })) };
  for (const value of [gltf, { ...gltf, extensions: vrm0 }, { ...gltf, extensions: vrm1 }, rig]) {
    await fuzz(fc.oneof(damagedValue(value), damagedText(json(value))), 80, rigNumbers);
  }
  const chunk = bytesOf(json(gltf).padEnd(4 * Math.ceil(json(gltf).length / 4)));
  const head = new Uint8Array(Uint32Array.of(0x46546c67, 2, 20 + chunk.length, chunk.length, 0x4e4f534a).buffer);
  const wrongHeads = damagedBytes(head).map((head) => new Uint8Array([...head, ...chunk]));
  await fuzz(fc.oneof(wrongHeads, damagedBytes([...head, ...chunk])), 120, rigNumbers);
});

Deno.test("fuzz: FBX", async () => {
  const modelNumbers = (bytes) => {
    const parts = glbParts(fbxToGlb(bytes, "model").glb), { accessors = [] } = parts.json;
    // JSON has null for a number that is not finite.
    assert.doesNotMatch(json(parts.json), /[:,[]null/);
    const isFloats = ({ componentType, bufferView }) => componentType === 5126 && bufferView !== undefined;
    return accessors.flatMap((accessor, i) => isFloats(accessor) ? [...floatsOf(parts, i)] : []);
  };
  const damaged = (scene) =>
    fc.oneof(damagedText(decodeText(scene.ascii())).map(bytesOf), damagedBytes(scene.binary({ deflates: false })));
  await fuzz(fc.oneof(damaged(everyFeature()), damagedBytes(everyFeature().binary())), 900, modelNumbers);
  await fuzz(damaged(mixamoCharacter()), 30, rigNumbers);
  await fuzz(damaged(mixamoClip({ savedAt: 1 })), 30, (bytes) => [...loadClips(bytes, { name: "clip" })[0].keys]);
});
