import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import * as posewire from "../../src/mod.ts";
import { workspace } from "../cli/support.ts";
import { rigFile } from "../server/support.ts";

const { bakeScene, convert, framesToBinary, LiveRetargeter, loadRig, posesFromBinary, retarget, simulate } = posewire;
const take = simulate({ action: "wave", duration: 1, noise: 1, people: 2 }), frames = [...take];
const text = JSON.stringify(frames), bytes = new TextEncoder().encode(text);
const refusal = (code, message) => ({ name: "PosewireError", code, message });

Deno.test("the library exports these names and no others", async () => {
  assert.equal(
    Object.keys(posewire).join(" "),
    "LiveRetargeter LiveRoom MissingBonesError PoseReader PosewireError bakeScene convert framesToBinary " +
      "loadRig posesFromBinary retarget samplePath simulate trackPeople",
  );
  const source = await Deno.readTextFile(new URL("../../src/mod.ts", import.meta.url));
  assert.equal(
    [...source.matchAll(/export type \{([^}]+)\}/g)].flatMap(([, names]) => names.match(/\w+/g)).sort().join(" "),
    "BakeOptions ConvertOptions Converted ConvertedFile HumanBone Kinect2Frame LiveOptions LiveRoomFrame " +
      "LiveRoomOptions LoadRigOptions LoadedRig PathRequest PathSamples PeopleDocument PeopleFrame Pose " +
      "PoseDocument PoseFrame PoseHeader PoseSummary Recording RetargetOptions RigDescription RigReport " +
      "RoomEvent RoomPerson SceneEvent SensorPlacement SimulateOptions SkeletonNode TrackPeopleOptions",
  );
});

Deno.test("retarget() gives the command's document for every shape of input", async () => {
  await using folder = await workspace({ "take.json": text });
  const expected = JSON.parse((await folder.run("retarget take.json --rig giant.json --mirror")).stdout);
  assert.equal(expected.frames[29].poses.length, 2);
  const inputs = {
    text,
    bytes,
    buffer: bytes.buffer,
    gzip: gzipSync(bytes),
    blob: new Blob([text]),
    stream: new Response(text).body,
    nodeStream: Readable.from([bytes.subarray(0, 999), bytes.subarray(999)]),
    lines: frames.map((frame) => `${JSON.stringify(frame)}\n`),
    array: frames,
    wrapped: { frames },
    iterable: take,
    asyncFrames: Readable.from(frames),
    binary: framesToBinary(take),
  };
  const rig = loadRig(rigFile({ size: 2 }), { name: "giant" });
  for (const [shape, input] of Object.entries(inputs)) {
    assert.deepEqual(await retarget(input, { rig, mirror: true }), expected, shape);
  }
  assert.equal((await retarget(frames[0])).frames.length, 1);
});

Deno.test("changing a document does not change the next", async () => {
  const first = await retarget(frames), before = structuredClone(first);
  first.skeleton[0].translation[1] = 9;
  first.animated.length = 0;
  assert.deepEqual(await retarget(frames), before);
});

Deno.test("faults are refused by name", async () => {
  await assert.rejects(retarget(frames, { rig: "robot" }), refusal("unknown-rig", /"robot".*loadRig/));
  await assert.rejects(retarget(frames, { rig: { name: "x" } }), refusal("unknown-rig", /not what loadRig/));
  await assert.rejects(retarget(frames, { miror: true }), refusal("invalid-option", /"miror"/));
  await assert.rejects(convert(frames, { format: "dae" }), refusal("invalid-option", /"dae"/));
  await assert.rejects(retarget(undefined), refusal("not-a-recording", /undefined/));
  await assert.rejects(retarget(Promise.resolve(text)), refusal("not-a-recording", /awaited/));
  await assert.rejects(retarget([text, frames[0]]), refusal("not-a-recording", /something else/));
  await assert.rejects(retarget(text.slice(0, 500)), posewire.PosewireError);
  assert.throws(() => loadRig(new Blob([])), refusal("invalid-rig", /Blob/));
  assert.throws(() => loadRig(rigFile(), { bones: {} }), refusal("invalid-option", /"bones"/));
  assert.throws(() => new LiveRetargeter({ fps: 60 }), refusal("invalid-option", /"fps"/));
});

Deno.test("a refused stream is cancelled", async () => {
  let cancelled = false;
  const broken = new TextEncoder().encode('[{"bodies": [{"tracked": true, "joints": [{}, {}, {}]}]},');
  const stream = new ReadableStream({ pull: (queue) => queue.enqueue(broken), cancel: () => cancelled = true });
  await assert.rejects(retarget(stream), posewire.PosewireError);
  assert.ok(cancelled);
});

Deno.test("convert() gives the command's files, with a loaded model in the GLB", async () => {
  const [model] = (await convert(simulate({ duration: 0.1 }), { format: "glb" })).files;
  await using folder = await workspace({ "take.json": text });
  await Deno.writeFile(folder.at("hero.glb"), model.bytes);
  await folder.run("retarget take.json --rig hero.glb --to 0.5 -o out.glb");
  const rig = loadRig(model.bytes, { name: "hero" }),
    { files } = await convert(frames, { rig, format: "glb", to: 0.5 });
  assert.deepEqual(Object.keys(rig), ["name", "report"]);
  assert.deepEqual(files, [{ mediaType: "model/gltf-binary", bytes: await Deno.readFile(folder.at("out.glb")) }]);

  const document = await retarget(frames), people = document.frames[0].poses.map(({ id }) => id);
  assert.deepEqual((await convert(text, { format: "bvh" })).files.map(({ person }) => person), people);
  assert.deepEqual(posesFromBinary((await convert(text, { format: "pwp" })).files[0].bytes), document);
});

Deno.test("LiveRetargeter gives the frames of a recording solved live, whatever it refused between them", async () => {
  const live = new LiveRetargeter({ rig: "unity-chan" });
  const posed = frames.map((frame) => {
    assert.throws(() => live.push([frame, frame]), refusal("invalid-frame", /given 2/));
    return live.push(frame);
  });
  const expected = await retarget(frames, { rig: "unity-chan", live: true });
  assert.deepEqual({ ...live.header, frames: posed, ...live.summary }, expected);
});

Deno.test("LiveRetargeter's time starts at 0 and never goes back", () => {
  const live = new LiveRetargeter();
  const times = [100, 100.5, 3, 3.25, undefined, undefined].map((time) => live.push({ ...frames[0], time }).time);
  assert.deepEqual(times, [0, 0.5, 0.533333, 0.783333, 0.816667, 0.85]);
});

Deno.test("bakeScene() gives the command's document, and reads files only through its option", async () => {
  const scene = {
    version: 1,
    rigs: { big: { file: "giant.json" } },
    characters: [{ id: "a", rig: "big" }],
    duration: 1,
  };
  await using folder = await workspace({ "scene.json": JSON.stringify(scene) });
  const expected = JSON.parse((await folder.run("bake scene.json --fps 5")).stdout);
  const options = { fps: 5, readFile: (path) => Deno.readFileSync(folder.at(path)) };
  assert.equal(expected.frames.length, 6);
  assert.deepEqual(bakeScene(scene, options), expected);
  assert.deepEqual(bakeScene(JSON.stringify(scene), options), expected);
  assert.throws(() => bakeScene(scene), refusal("unreadable-file", /"giant.json".*readFile/));
});
