import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { constants, gunzipSync, gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { frameDecoder } from "../../src/kernels/json-decoder.ts";
import { SAMPLES } from "./layout-samples.ts";
import { assertRefuses, bytesOf, read } from "./support.ts";

const json = JSON.stringify;
const frames = [...simulateFrames({ duration: 0.14, noise: 1 })].slice(0, 4);
const keyed = (items, key = String) => Object.fromEntries(items.map((item, i) => [key(i), item]));
const firstBody = (frame) => frame.bodies[0];

/** Each puts items, a frame each, into a document. */
const FILES = {
  "an array": (items) => items,
  "a wrapper": (items) => ({ note: 'é "x": [{ \\', frames: items, tags: ["]"], end: { at: 1 } }),
  "a deep wrapper": (items) => ({ markers: [{ at: 1 }], data: { data: items, more: [1] }, end: {} }),
  "an object keyed by frame number": (items) => keyed(items),
  "a wrapped object keyed by frame name": (items) => ({ meta: {}, take1: keyed(items, (i) => `f${i}`), end: [1] }),
};
/** A frame in each form that the JSON layouts give it. */
const ITEMS = [
  frames,
  frames.map((data) => ({ event: "bodyFrame", data })),
  frames.map((frame, id) => ({
    id,
    bodies: [{ id: 7, joints: firstBody(frame).joints.map((joint, id) => ({ id, ...joint })) }],
  })),
  frames.map((frame) => ({ bodies: keyed([firstBody(frame)]), time: frame.time })),
  ...Object.values(SAMPLES).flatMap(([, , write]) => {
    const text = write(frames),
      value = /^[[{]/.test(text) && !text.includes("\n") && JSON.parse(text.replace(/(?<=:)\d{17}/g, "7"));
    return value ? [value.frames ?? value.data ?? value] : [];
  }),
];
// An object keyed by number whose values are lists of bodies is refused even when whole.
const isRead = (name, items) => !name.includes("keyed") || !Array.isArray(items[0]);

/** The text, and the offset in its bytes at which each item ends. */
function write(file, items, indent) {
  const marked = json(file(items.map((_, i) => `@${i}`)), null, indent), ends = [];
  let text = "";
  for (const [i, part] of marked.split(/"@\d"/).entries()) {
    text += part;
    if (i < items.length) ends.push(bytesOf(text += json(items[i], null, indent).replaceAll("\n", "\n ")).length);
  }
  return { bytes: bytesOf(text), ends };
}

Deno.test("JSON of any shape that is cut at any byte gives its whole frames and a warning, or is refused", async () => {
  const cases = Object.entries(FILES).flatMap(([name, file]) =>
    ITEMS.filter((items) => isRead(name, items)).flatMap((items) => [0, 1].map((indent) => write(file, items, indent)))
  ).map(({ bytes, ends }) => ({ bytes, ends, packed: gzipSync(bytes), whole: read(bytes) }));
  const share = fc.nat(9999).map((n) => n / 1e4), near = fc.option(fc.integer({ min: -3, max: 30 }), { freq: 2 });
  const choices = [
    fc.constantFrom(...cases.keys()),
    share,
    near,
    fc.boolean(),
    fc.boolean(),
    fc.constantFrom(61, Infinity),
  ];
  const property = fc.property(...choices, (index, share, near, isPacked, isFast, step) => {
    const { bytes, packed, ends, whole } = cases[index], all = isPacked ? packed : bytes;
    const at = near === null || isPacked
      ? Math.floor(share * all.length)
      : ends[Math.floor(share * ends.length)] + near;
    const cut = all.subarray(0, Math.min(Math.max(at, 20), all.length - 1));
    const plain = isPacked ? gunzipSync(cut, { finishFlush: constants.Z_SYNC_FLUSH }) : cut;
    const count = ends.filter((end) => end <= plain.length).length;
    const readCut = () => read(cut, { step, decoder: isFast ? frameDecoder() : undefined });
    if (count === 0) return assertRefuses(readCut, isPacked ? "invalid-gzip" : "invalid-json", /cut off/);
    const { bodies, counts, warnings } = readCut();
    assert.deepEqual(counts, Array(count).fill(1));
    assert.deepEqual(bodies, whole.bodies.slice(0, count * whole.bodies.length / ends.length));
    assert.match(warnings.join(), new RegExp(`cut off at frame ${count}\\b`));
  });
  await fc.assert(property, { seed: 12, numRuns: 1500 });
});

Deno.test("a list that begins with empty frames keeps them when it is cut off", () => {
  assert.deepEqual(read(json({ frames: [null, ...frames] }).slice(0, -400)).counts, [0, 1, 1, 1]);
  assert.deepEqual(read(json({ frames: [[], ...frames.map((frame) => frame.bodies)] }).slice(0, -9)).counts, [
    0,
    1,
    1,
    1,
  ]);
});

Deno.test("UTF-16 that is cut inside a character keeps its frames", () => {
  assert.deepEqual(read(Buffer.from(json(frames), "utf16le").subarray(0, -401)).counts, [1, 1, 1]);
});

Deno.test("what a cut-off wrapper says before its frames still counts", () => {
  const untimed = frames.map(({ bodies }) => ({ bodies }));
  assert.match(read(json({ fps: 15, frames: untimed }).slice(0, -400)).warnings.join(), /names a rate of 15/);
  const newer = json({ posewire: "recording", version: 2, frames }).slice(0, -400);
  assertRefuses(() => read(newer), "unsupported-version", /version is 2/);
});

Deno.test("a frame that is cut short in the middle of a file is refused, since later frames would be lost", () => {
  const [first, second, ...rest] = frames.map((frame) => json(frame));
  const cuts = [...Array(200).keys(), ...Array.from({ length: 40 }, (_, i) => second.length - 2 - i)];
  for (const length of cuts.map((at) => at + 1)) {
    const items = [first, second.slice(0, length), ...rest];
    for (const text of [items.join("\n"), `[${items}]`]) assertRefuses(() => read(text), "invalid-json", /frame 1\b/);
  }
});

Deno.test("a gzipped table that is cut off keeps its whole rows, and no part of a number", () => {
  const text = SAMPLES["a table with SpineBase_x"][2](frames), whole = read(text);
  // Stored, not compressed, so that the cut falls inside the last number.
  const cut = read(gzipSync(text, { level: 0 }).subarray(0, -8 - 12));
  assert.deepEqual(cut.bodies, whole.bodies.slice(0, 3 * whole.bodies.length / 4));
  assert.match(cut.warnings[0], /gzip data is cut off at frame 3/);
});
