// The JSON kernels against the general reader and `JSON.stringify`.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { Random } from "../../src/capture/simulator/noise.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { PosewireError } from "../../src/errors.ts";
import { frameDecoder } from "../../src/kernels/json-decoder.ts";
import { wasmMachine } from "../../src/kernels/wasm.ts";
import { framesToJson } from "../../src/retarget/frame-json.ts";
import { toPoseFrame } from "../../src/retarget/solved.ts";
import { bytesOf, read } from "../capture/support.ts";
import { needs, sharedPath } from "../support/needs.ts";

const FRAMES = [...simulateFrames({ people: 2, noise: 1, occlusion: 0.2, rate: 3, duration: 1 })];

function outcome(input, options) {
  try {
    return read(input, options);
  } catch (error) {
    assert.ok(error instanceof PosewireError, error.stack);
    return error.code + error.message;
  }
}

/** Asserts that both readers give the same floats, warnings or refusal. Returns how many frames the kernel took. */
function compare(input, step = Infinity) {
  let decoded = 0;
  const decoder = {
    decode(...args) {
      const frames = frameDecoder().decode(...args);
      if (Array.isArray(frames)) decoded += frames.length;
      return frames;
    },
  };
  assert.deepEqual(outcome(input, { step, decoder }), outcome(input, { step }));
  return decoded;
}

function shuffled(value, random) {
  if (Array.isArray(value)) return value.map((item) => shuffled(item, random));
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).map(([key, inner]) => [random.uniform(), key, shuffled(inner, random)]);
  return Object.fromEntries(entries.sort(([a], [b]) => a - b).map(([, ...entry]) => entry));
}

Deno.test("the decoder takes plain frames in any key order, spacing and wrapping, however they are cut", () => {
  const random = new Random(1),
    frames = shuffled(FRAMES.map((frame, sequence) => ({ ...frame, sequence, source: "é" })), random);
  const texts = [
    JSON.stringify(FRAMES),
    JSON.stringify(frames, null, "\t").replaceAll("\n", "\r\n").replaceAll('":', '" :'),
    frames.map((frame) => JSON.stringify(frame)).join("\n"),
  ];
  for (const text of texts) for (const step of [Infinity, 9001]) assert.equal(compare(text, step), 3);
  assert.equal(compare(JSON.stringify({ bodyFrame: FRAMES })), 2, "the first shows that the list is one of frames");
  for (const step of [1, 100]) compare(texts[0], step);
});

Deno.test(
  "it takes all of each real recording, to the bit, and goes on after the memory has grown",
  needs("shared"),
  () => {
    for (const [name, frames] of [["dance", 411], ["walker", 330], ["jump", 211]]) {
      assert.equal(compare(readFileSync(sharedPath(`data/recordings/kinect2_${name}.json`))), frames - 1);
      wasmMachine().layOut({ ballast: frames << 12 });
    }
  },
);

Deno.test("any spelling of a number gives the float that JSON.parse would", async () => {
  const text = JSON.stringify(FRAMES[0]),
    digits = (maxLength) => fc.stringMatching(new RegExp(`^\\d{1,${maxLength}}$`));
  // Half-way between two float32s is where a careless parser rounds the wrong way.
  const tie = fc.float({ min: Math.fround(1e-4), max: 8, noNaN: true }).map((value) => {
    const next = new Float32Array(Uint32Array.of(new Uint32Array(Float32Array.of(value).buffer)[0] + 1).buffer)[0];
    return (value + next) / 2;
  });
  const spelling = fc.oneof(
    fc.double({ min: -8, max: 8, noNaN: true }).map(String),
    fc.tuple(tie, fc.integer({ min: 7, max: 40 })).map(([value, decimals]) => value.toFixed(decimals)),
    fc.tuple(
      fc.constantFrom("", "-", "+"),
      digits(3),
      fc.option(digits(40)),
      fc.constantFrom("", "e-2", "E+0", "e-40", "e", "e400"),
    )
      .map(([sign, whole, decimals, exponent]) => sign + whole + (decimals === null ? "" : `.${decimals}`) + exponent),
  );
  let decoded = 0;
  await fc.assert(
    fc.property(spelling, fc.constantFrom("cameraY", "orientationW", "depthX", "w"), (number, key) => {
      decoded += compare(text.replace(new RegExp(`"${key}":[^,}]+`), `"${key}":${number}`));
    }),
    { seed: 7, numRuns: 1500 },
  );
  assert.ok(decoded > 500, `the kernel took ${decoded}`);
});

Deno.test("damaged text is accepted or refused alike by both readers", () => {
  const random = new Random(3), pick = (list) => list[Math.floor(random.uniform() * list.length)];
  const single = [...simulateFrames({ noise: 1, rate: 2, duration: 1 })];
  const texts = [JSON.stringify(single), single.map((frame) => JSON.stringify(frame)).join("\n")];
  const SCRAPS = [
    ...'{}[]",:.-e0123 \n\\\0',
    "",
    "null",
    "true",
    "false",
    '"time":1,',
    '"bodies":[],',
    '"x":1,',
    '"0"',
    "NaN",
  ];
  let decoded = 0;
  for (let run = 0; run < 2500; run++) {
    let text = pick(texts);
    for (let cuts = pick([1, 1, 2]); cuts > 0; cuts--) {
      // Most of the text is joints; half the damage goes to the rarer members.
      const rare = [...text.matchAll(/"(time|bod|track(ed|ingId)|\w+HandState|joints|floor|[xw]")/g)];
      const at = Math.floor(
        random.uniform() < 0.5 ? random.uniform() * text.length : pick(rare).index + 24 * random.uniform(),
      );
      text = text.slice(0, at) + pick(SCRAPS) + text.slice(at + pick([0, 0, 1, 1, 4, 19]));
    }
    decoded += compare(
      bytesOf(text).subarray(0, pick([Infinity, Infinity, Infinity, 4 * run])),
      pick([Infinity, 3000]),
    );
  }
  assert.ok(decoded > 1000, `the kernel took ${decoded}`);
});

Deno.test("the encoder writes the bytes that JSON.stringify would", async () => {
  const unit = fc.oneof(
    fc.float({ min: -1, max: 1, noNaN: true }),
    fc.integer({ min: -2e6, max: 2e6 }).map((n) => n / 2e6),
  );
  const pose = fc.record({
    id: fc.string({ unit: "binary" }),
    rig: fc.option(fc.string(), { nil: undefined }),
    hips: fc.tuple(fc.constantFrom(1e-7, 0.01, 1, 9.8, 1e4), unit, unit, unit),
    rotations: fc.array(fc.tuple(unit, unit, unit, unit), { maxLength: 80, size: "max" }),
    scene: fc.constantFrom(undefined, {}, { values: { aa: 0.5 } }),
  }).map(({ hips: [size, ...hips], rotations, ...rest }) => (
    {
      ...rest,
      at: 1,
      bones: rotations.length,
      values: Float32Array.of(9, ...hips.map((v) => v * size), 0, ...rotations.flat()),
    }
  ));
  const events = fc.constantFrom(undefined, [], [{ time: 1 / 3, type: "appear" }]);
  const frame = fc.record({
    time: fc.double({ min: 0, max: 1e5, noNaN: true }),
    poses: fc.array(pose, { maxLength: 3 }),
    events,
  });
  const check = (frames) =>
    assert.equal(
      new TextDecoder().decode(framesToJson(frames, { before: "[", after: "]" })),
      JSON.stringify(frames.map(toPoseFrame)),
    );
  await fc.assert(fc.property(fc.array(frame, { maxLength: 3 }), check), { seed: 5, numRuns: 200 });
  // More than the kernel's buffer holds.
  check(await fc.sample(frame, { seed: 6, numRuns: 400 }));
});
