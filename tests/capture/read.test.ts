import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { chunkFromFrames, FrameReader, readFrames } from "../../src/capture/read.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { frameFromChunk, RECORDING_HEADER } from "../../src/capture/write.ts";
import { PosewireError } from "../../src/errors.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { assertRefuses, bytesOf, flatten, read, readChunks } from "./support.ts";

const json = JSON.stringify;
const frames = [...simulateFrames({ duration: 0.1, people: 2, noise: 1 })];
const lines = (items) => items.map((item) => json(item)).join("\n");
const expected = { ...flatten([chunkFromFrames(frames)]), warnings: [] };

Deno.test("a chunk holds each joint where the row layout says", () => {
  const joint = frames[1].bodies[1].joints[20], row = expected.bodies.slice(3 * 204, 4 * 204);
  assert.deepEqual(row.slice(80, 84), [joint.cameraX, joint.cameraY, joint.cameraZ, 1]);
  assert.deepEqual(row.slice(180, 184), ["X", "Y", "Z", "W"].map((axis) => joint[`orientation${axis}`]));
  assert.deepEqual(row.slice(200), [frames[1].bodies[1].leftHandState, frames[1].bodies[1].rightHandState, 0, 0]);
  assert.deepEqual(expected.floors.slice(4, 8), Object.values(frames[1].floorClipPlane));
  assert.deepEqual([expected.times, expected.counts], [[0, 1 / 30, 2 / 30], [2, 2, 2]]);
});

const LAYOUTS = {
  "an array": json(frames),
  "an indented array with CRLF": json(frames, null, 2).replaceAll("\n", "\r\n"),
  "JSON Lines with blank lines": `\n${lines(frames).replaceAll("\n", "\n\n")}\n`,
  "lines of batches and heartbeats": lines([frames.slice(0, 2), [], frames.slice(2)]),
  "a byte order mark": `\uFEFF${json(frames)}`,
  "a wrapped array": json({ bodyFrame: frames }),
  "an array wrapped deep among other things": json({
    note: 'é "bodies": [{ \\',
    markers: [{ at: 1 }],
    sizes: [[1], [2]],
    take: { poses: frames, tags: ["]"] },
    end: {},
  }),
  "frames with lists of their own": lines(frames.map((frame) => ({ faces: [{ id: 1 }], ...frame }))),
  "Kinectron's messages": lines(frames.map((data) => ({ event: "bodyFrame", data }))),
  "a stage recording": lines([{ ...RECORDING_HEADER, stage: "main" }, ...frames]),
};

for (const [name, text] of Object.entries(LAYOUTS)) {
  Deno.test(`the reader takes ${name}, split anywhere`, () => {
    for (const step of [1, 7, 4096, Infinity]) assert.deepEqual(read(text, { step }), expected);
  });
}

Deno.test("parsed objects are read like their text", () => {
  for (const name of ["a wrapped array", "an array wrapped deep among other things"]) {
    assert.deepEqual(flatten([chunkFromFrames(JSON.parse(LAYOUTS[name]))]).bodies, expected.bodies);
  }
  assert.deepEqual(flatten([chunkFromFrames(frames[0])]), flatten(readChunks(json(frames[0]))));
});

Deno.test("input with no frames in it is not an error", () => {
  for (const text of ["[]", " [ ]\n", '{"frames":[]}', json(RECORDING_HEADER)]) assert.deepEqual(read(text).times, []);
  assert.deepEqual(read('{"bodies":[]}').counts, [0]);
});

Deno.test("bare bodies with the same time are one frame", () => {
  const bare = frames.flatMap((frame, i) =>
    frame.bodies.slice(0, 2).map((body) => ({ ...body, record_timestamp: 500 + 40 * i }))
  );
  const result = read(json(bare), { step: 999 });
  assert.deepEqual([result.times, result.counts, result.bodies], [[0, 0.04, 0.08], [2, 2, 2], expected.bodies]);
  assert.deepEqual(read(json([bare[0], bare[0]])).counts, [1, 1]);
  assert.deepEqual(read(json(bare.map((body) => ({ ...body, record_timestamp: undefined })))).counts, [2, 2, 2]);
});

Deno.test("17-digit ids are never merged, as strings or as bare numbers", () => {
  const ids = ["72057594037932358", "72057594037932359"];
  assert.equal(Number(ids[0]), Number(ids[1]));
  const frame = { bodies: ids.map((trackingId, i) => ({ ...frames[0].bodies[i], trackingId })) };
  for (const text of [json([frame, frame]), json({ frames: [frame, frame] }, null, 1), lines([frame, frame])]) {
    assert.deepEqual(read(text).ids, [...ids, ...ids]);
    assert.deepEqual(read(text.replace(/"(\d{17})"/g, "$1"), { step: 5 }).ids, [...ids, ...ids]);
  }
  frame.bodies[0].trackingId = BigInt(ids[0]);
  assert.deepEqual(chunkFromFrames(frame).ids, ids);
  frame.bodies[0].trackingId = Number(ids[0]);
  assertRefuses(() => chunkFromFrames(frame), "rounded-id", /frame 0, body 0, trackingId.*as a string/);
});

Deno.test("bodies with no id, or the same id, are kept apart by their slots", () => {
  const withIds = (trackingId) => json({ bodies: frames[0].bodies.map((body) => ({ ...body, trackingId })) });
  assert.deepEqual(read(withIds(undefined)).ids, ["slot-0", "slot-1"]);
  assert.deepEqual(read(withIds(7)).ids, ["7", "7-1"]);
  assert.match(read(withIds(7)).warnings[0], /two bodies have the id "7"/);
});

Deno.test("a cut-off last line is a warning, unless it is the first", () => {
  const cut = read(lines(frames).slice(0, -400));
  assert.deepEqual(cut.times, expected.times.slice(0, 2));
  assert.match(cut.warnings[0], /cut off at frame 2/);
  for (const text of [json(frames[0]).slice(0, -1), "["]) assertRefuses(() => read(text), "invalid-json", /frame 0/);
});

Deno.test("what is no recording is refused with its place and a remedy", () => {
  const empty = '{"bodies":[]}';
  const cases = [
    [" \n", "not-a-recording", /empty/],
    ["time,x,y\n0,1,2", "not-a-recording", /begins "time,x,y".*kinect2 body frames/],
    [`[${empty},,]`, "invalid-json", /frame 1: found ",]"/],
    [`[${empty} ${empty}]`, "invalid-json", /where a comma/],
    [`[${empty},nil]`, "invalid-json", /frame 1: a word that is not null/],
    [`[${empty},{"bodies":[}]]`, "invalid-json", /frame 1/],
    [`{"frames":[${empty}],oops}`, "invalid-json", /in the object around the frames.*oops/],
    [`[${empty},{"name":"x"}]`, "not-a-recording", /frame 1: {"name":"x"} has no "bodies"/],
    [`{"a":[${empty}],"b":[${empty}]}`, "not-a-recording", /more than one list/],
    ['{"version":1,"frames":[{"time":0,"poses":[]}]}', "not-a-recording", /no "bodies"/],
    ['{"bodies":7}', "invalid-frame", /frame 0, bodies is 7/],
    ['{"a":'.repeat(1e5), "invalid-json", /nested more than 32/],
    ["[".repeat(1e5), "invalid-json", /frame 0/],
    [`{"a":"${"x".repeat(5 << 20)}`, "frame-too-large", /4 MB/],
    ['{"posewire":"recording","version":2}', "unsupported-version", /version is 2.*Update/],
    [json({ bodies: Array(7).fill(frames[0].bodies[0]) }), "invalid-frame", /7 tracked bodies/],
  ];
  for (const [input, code, pattern] of cases) assertRefuses(() => read(input), code, pattern);
});

Deno.test("frames come out as they arrive, at most 256 to a chunk, even from inside a wrapper", async () => {
  const reader = new FrameReader(), item = '{"bodies":[]},';
  assert.equal(reader.push(bytesOf(`{"frames":[${item}`))[0].times.length, 1);
  assert.deepEqual(reader.push(bytesOf(item.repeat(600))).map((chunk) => chunk.times.length), [256, 256, 88]);
  const chunks = await Array.fromAsync(readFrames(new Blob([json(frames)]).stream()));
  assert.deepEqual(flatten(chunks).bodies, expected.bodies);
});

Deno.test("a written frame reads back to the bit", () => {
  const source = [...simulateFrames({ duration: 1, people: 3, noise: 1, occlusion: 0.3, pitch: 10 })];
  delete source[3].floorClipPlane;
  source[4].bodies[0].joints[0].orientationW = 3;
  const chunk = chunkFromFrames(source), written = source.map((_, i) => frameFromChunk(chunk, i));
  assert.deepEqual(flatten(readChunks(lines([RECORDING_HEADER, ...written]))), flatten([chunk]));
});

Deno.test("damaged input gives a refusal or finite frames, and is accepted only if it is JSON", async () => {
  const small = json({
    note: "a",
    frames: [{ time: 1, bodies: [] }, { time: 2, bodies: [{ tracked: false }] }],
    z: [],
  });
  const scraps = fc.constantFrom(...'{}[]",:\\e-0 ', "", "null", "1e999", "1e38", '"x"', "[]");
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(4), scraps), { minLength: 1, maxLength: 3 });
  const property = fc.property(fc.constantFrom(small, json([frames[0]])), edits, (text, changes) => {
    for (const [at, cut, scrap] of changes) {
      const i = 1 + at % (text.length - 1);
      text = text.slice(0, i) + scrap + text.slice(i + cut);
    }
    let result;
    try {
      result = read(text, { step: 13 });
    } catch (error) {
      return assert.ok(error instanceof PosewireError, error.stack);
    }
    assert.ok([...result.times, ...result.floors, ...result.bodies].every(Number.isFinite));
    if (result.warnings.length === 0 && !/,\s*(]|$)/.test(text)) {
      assert.deepEqual(flatten([chunkFromFrames(JSON.parse(text))]).bodies, result.bodies);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 600 });
});

Deno.test("the real recordings read whole, with no warning", needs("shared"), () => {
  const facts = { kinect2_dance: 411, kinect2_walker: 330, kinect2_jump: 211, kinectron_demo: 286 };
  for (const [name, count] of Object.entries(facts)) {
    const result = read(readFileSync(sharedPath(`data/recordings/${name}.json`)), { step: 50_000 });
    assert.deepEqual([result.times.length, result.ids.length, result.warnings], [count, count, []]);
    assert.equal(result.times.at(-1), name === "kinectron_demo" ? 9.6 : (count - 1) / 30);
  }
});
