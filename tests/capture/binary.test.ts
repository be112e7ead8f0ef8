// Binary frames, against bytes laid out here from docs/binary.md alone.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { framesToBinary, simulate } from "../../src/mod.ts";
import { assertRefuses, read, readChunks } from "./support.ts";

function record(tag, arrays, json) {
  const numbers = Buffer.concat(arrays.map((array) => new Uint8Array(array.buffer))), text = JSON.stringify(json);
  const content = Buffer.concat([numbers, Buffer.from(text + " ".repeat(7 & -(numbers.length + text.length)))]);
  return Buffer.concat([Buffer.from(tag), new Uint8Array(Uint32Array.of(content.length).buffer), content]);
}

const rowOf = ({ joints, leftHandState, rightHandState }) => [
  ...joints.flatMap((j) => [j.cameraX, j.cameraY, j.cameraZ, j.trackingState / 2]),
  ...joints.flatMap((j) => [j.orientationX, j.orientationY, j.orientationZ, j.orientationW]),
  ...[leftHandState, rightHandState, 0, 0],
];

const frames = [...simulate({ people: 2, duration: 0.2, noise: 1, pitch: 5 })];
const bodies = frames.flatMap((frame) => frame.bodies.filter((body) => body.tracked));
const ids = [...new Set(bodies.map((body) => body.trackingId))];

/** `change` may spoil the parts first. */
function byTheManual(change = () => {}) {
  const parts = {
    version: 1,
    counts: Uint32Array.of(frames.length, bodies.length),
    times: Float64Array.from(frames, ({ time }) => time),
    floors: Float32Array.from(frames.flatMap(({ floorClipPlane: { x, y, z, w } }) => [x, y, z, w])),
    people: Uint32Array.from(frames, () => 2),
    indices: Uint32Array.from(bodies, (body) => ids.indexOf(body.trackingId)),
    rows: Float32Array.from(bodies.flatMap(rowOf)),
    labels: { ids },
    more: [],
    end: { frames: frames.length },
  };
  change(parts);
  const { version, counts, times, floors, people, indices, rows, labels, more, end } = parts;
  return Buffer.concat([
    Buffer.from([0x89, ...Buffer.from("PWF"), version, 0, 0, 0]),
    record("FRMS", [counts, times, floors, people, indices, rows], labels),
    ...more,
    record("DONE", [], end),
  ]);
}

Deno.test("version 1 of binary frames reads as the same frames in JSON do, however it is cut or packed", () => {
  const expected = read(JSON.stringify(frames));
  assert.equal(expected.ids.length, 12);
  for (const step of [1, 7, 1000, Infinity]) assert.deepEqual(read(byTheManual(), { step }), expected);
  assert.deepEqual(read(gzipSync(byTheManual())), expected);
  assert.deepEqual(read(byTheManual(({ more }) => more.push(record("note", [], { by: "a later version" })))), expected);
});

Deno.test("framesToBinary writes the manual's bytes", () => {
  assert.deepEqual(Buffer.from(framesToBinary(frames)), byTheManual());
});

Deno.test("a long recording keeps its floats, sources and sequences across records", () => {
  const long = [...simulate({ duration: 20, noise: 1 })]
    .map((frame, i) => ({ ...frame, source: i < 300 ? "first" : "second", sequence: i < 400 ? i : i + 5 }));
  const bytes = framesToBinary(long);
  assert.deepEqual(read(bytes), read(JSON.stringify(long)));
  assert.deepEqual(
    readChunks(bytes).flatMap(({ origins }) => origins.map(({ source, sequence }) => [source, sequence])),
    long.map(({ source, sequence }) => [source, sequence]),
  );
});

Deno.test("faulty binary frames are refused with their place", () => {
  const faults = [
    [({ rows }) => rows[3 * 204 + 4 * 5] = NaN, /frame 1, body 1: joint 5 \(elbowLeft\) is at NaN/],
    [({ rows }) => rows[3] = 2, /joint 0 .* confidence 2/],
    [({ rows }) => rows[100] = 3, /joint 0 .* quaternion 3,/],
    [({ rows }) => rows[200] = 9, /hand states/],
    [({ times }) => times[2] = Infinity, /frame 2 has the time Infinity/],
    [({ people }) => people[0] = 7, /frame 0 has 7 bodies/],
    [({ indices }) => indices[1] = 0, /another body's too/],
    [({ indices }) => indices[1] = 2, /past the end of "ids"/],
    [({ counts }) => counts[0] = 257, /number of frames is 257/],
    [({ counts }) => counts[1] = 36, /too few for its counts/],
    [({ labels }) => labels.ids = [1, 2], /"ids" is/],
    [({ end }) => end.frames++, /"frames" is 7, but 6 came/],
    [({ more }) => more.push(record("WHAT", [], {})), /unknown record, "WHAT"/],
  ];
  for (const [change, message] of faults) assertRefuses(() => read(byTheManual(change)), "invalid-binary", message);
  assertRefuses(() => read(byTheManual((parts) => parts.version = 2)), "unsupported-version", /version 2.*Update/);
  assertRefuses(() => read(byTheManual().subarray(0, -24)), "invalid-binary", /cut off/);
  assertRefuses(() => read(Buffer.concat([byTheManual(), byTheManual()])), "invalid-binary", /go on after their end/);
});
