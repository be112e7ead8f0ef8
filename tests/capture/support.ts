import assert from "node:assert/strict";
import { FrameReader } from "../../src/capture/read.ts";
import { VirtualSensor } from "../../src/capture/simulator/sensor.ts";
import { PosewireError } from "../../src/errors.ts";
import { DEGREE } from "../../src/math/scalar.ts";
import * as vec3 from "../../src/math/vec3.ts";

export const bytesOf = (text) => new TextEncoder().encode(text);
export const degreesBetween = (a, b) => vec3.angle(a, b) / DEGREE;
export const positionOf = (joint) => [joint.cameraX, joint.cameraY, joint.cameraZ];

/** Several chunks as plain arrays, with the number of bodies in each frame. */
export function flatten(chunks) {
  const all = (pick) => {
    const values = [];
    for (const part of chunks.map(pick)) for (let i = 0; i < part.length; i++) values.push(part[i]);
    return values;
  };
  return {
    times: all((chunk) => chunk.times),
    floors: all((chunk) => chunk.floors),
    counts: all((chunk) => chunk.times.map((_, i) => chunk.firstBody[i + 1] - chunk.firstBody[i])),
    ids: all((chunk) => chunk.ids),
    bodies: all((chunk) => chunk.bodies),
  };
}

/** Reads text or bytes in pieces of `step` bytes. */
export function readChunks(input, { step = Infinity, ...options } = {}) {
  const bytes = typeof input === "string" ? bytesOf(input) : input, reader = new FrameReader(options), chunks = [];
  for (let at = 0; at < bytes.length; at += step) chunks.push(...reader.push(bytes.subarray(at, at + step)));
  chunks.push(...reader.finish());
  return chunks;
}

export function read(input, options = {}) {
  const warnings = [];
  return {
    ...flatten(readChunks(input, { offersOptions: true, onWarning: (_code, text) => warnings.push(text), ...options })),
    warnings,
  };
}

export function assertClose(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  const worst = actual.reduce((most, value, i) => Math.max(most, Math.abs(value - expected[i])), 0);
  assert.ok(worst <= tolerance, `off by ${worst}`);
}

export function assertRefuses(action, code, pattern) {
  assert.throws(action, (error) => {
    assert.ok(error instanceof PosewireError, error.stack);
    assert.equal(error.code, code, error.message);
    assert.match(error.message, pattern);
    return true;
  });
}

/** Frames at 30 Hz of whoever `cast(time)` returns, leaving out falsy entries. */
export function film(seconds, cast, options = {}) {
  const sensor = new VirtualSensor(options);
  return Array.from({ length: Math.round(30 * seconds) }, (_, i) => sensor.sense(cast(i / 30).filter(Boolean), i / 30));
}
