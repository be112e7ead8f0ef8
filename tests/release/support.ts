// A release's fixtures, and how today's results are held to them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";

/** Per quaternion component, as between the kernels and their twins. Metres and seconds are held to it too. */
const TOLERANCE = 5e-4;

/** Reads a release's folder. A `.gz` file comes unpacked. */
export function fixturesIn(folder) {
  const at = (name) => join(folder, name);
  const bytes = (name) =>
    new Uint8Array(name.endsWith(".gz") ? gunzipSync(readFileSync(at(name))) : readFileSync(at(name)));
  const text = (name) => new TextDecoder().decode(bytes(name));
  const list = (name) => readdirSync(at(name)).sort();
  return { at, bytes, text, list, json: (name) => JSON.parse(text(name)) };
}

export const v1 = fixturesIn(fileURLToPath(new URL("v1", import.meta.url)));

export async function tempFolder() {
  const path = await Deno.makeTempDir({ prefix: "posewire-release-" });
  return { path, [Symbol.asyncDispose]: () => Deno.remove(path, { recursive: true }) };
}

/** Gives the answer's bytes, and fails on a refusal. The service is a process, or one that `inProcess` gave. */
export async function send(service, method, path, body) {
  const isJson = typeof body === "object" && !(body instanceof Uint8Array);
  const response = await (service.send?.(method, path, body) ??
    fetch(service.url + path, { method, body: isJson ? JSON.stringify(body) : body }));
  if (!response.ok) assert.fail(`${method} ${path} answered ${response.status}: ${await response.text()}`);
  return await response.bytes();
}

export const ask = async (...request) => JSON.parse(new TextDecoder().decode(await send(...request)));

/**
 * The release's cleaned poses had wrong results that have been corrected: hovering and misplaced feet, a hanging head,
 * and arms inside the body. So they are held only to being the same motion, and the raw ones to the same numbers.
 */
const CORRECTED = 0.2;
const MOTION = /\.(hips|rotations?|position|values|joints)(\[\d+\])+$/;

/** q and −q are one rotation, so each of `rotations` takes the sign of its counterpart. */
function signedLike(rotations, others) {
  return rotations.map((value, i) => {
    const first = i - i % 4, dot = [0, 1, 2, 3].reduce((sum, k) => sum + rotations[first + k] * others[first + k], 0);
    return dot < 0 ? -value : value;
  });
}

/** Nearly all that is compared is such numbers, and they need no path. */
const isClose = (a, b) => a === b || (typeof a === "number" && typeof b === "number" && Math.abs(a - b) <= TOLERANCE);

function* differences(today, released, path, cleaned) {
  if (typeof released === "number" && typeof today === "number") {
    const tolerance = cleaned && MOTION.test(path) ? CORRECTED : TOLERANCE;
    if (!(Math.abs(today - released) <= tolerance)) yield `${path} is ${today}, and was ${released}`;
  } else if (Array.isArray(released) && Array.isArray(today)) {
    if (today.length !== released.length) {
      return yield `${path} has ${today.length} entries, and had ${released.length}`;
    }
    const entries = /\.rotations?$/.test(path) ? signedLike(today, released) : today;
    for (let i = 0; i < released.length; i++) {
      if (!isClose(entries[i], released[i])) yield* differences(entries[i], released[i], `${path}[${i}]`, cleaned);
    }
  } else if (released && today && typeof released === "object" && typeof today === "object") {
    for (const [key, value] of Object.entries(released)) {
      yield* differences(today[key], value, `${path}.${key}`, cleaned);
    }
  } else if (today !== released) {
    const [now, then] = [today, released].map((value) => JSON.stringify(value)?.slice(0, 80));
    yield `${path} is ${now}, and was ${then}`;
  }
}

export function assertNoBreaks(breaks) {
  assert.ok(breaks.length === 0, `${breaks.length} changed since the release:\n${breaks.slice(0, 20).join("\n")}`);
}

/** `today` has all that `released` has, with numbers within the tolerance. Objects may have gained fields. */
export function assertKeeps(today, released, name, { cleaned = false } = {}) {
  assert.notEqual(released, undefined, `${name} has no fixture`);
  assertNoBreaks([...differences(today, released, name, cleaned)]);
}
