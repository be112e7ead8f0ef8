import assert from "node:assert/strict";
import { createLog } from "../../src/server/log.ts";

function logInto(options) {
  const lines = [], time = { now: 0 };
  const log = createLog({
    level: "info",
    format: "json",
    write: (line) => lines.push(line),
    clock: () => time.now,
    ...options,
  });
  return { log, lines, time };
}

Deno.test("a JSON log has one line an entry, from its level up", () => {
  const { log, lines } = logInto();
  log("Quiet.", { level: "debug" });
  log("Two\nlines.", { event: "odd", stage: "main" });
  assert.deepEqual(lines, [
    '{"time":"1970-01-01T00:00:00.000Z","level":"warn","event":"odd","message":"Two\\nlines.","stage":"main"}',
  ]);
});

Deno.test("a text log has the time, the level and any stack", () => {
  const { log, lines } = logInto({ format: "text" });
  log("Up.", { level: "info" });
  log("Down.", { level: "error", stack: "  at here" });
  assert.match(lines.join("\n"), /^\d\d:\d\d:\d\d Up\.\n\d\d:\d\d:\d\d error: Down\.\n {2}at here$/);
});

Deno.test("a fault that repeats is logged every 10 s, with a count", () => {
  const { log, lines, time } = logInto();
  for (; time.now <= 10_000; time.now += 100) log("Again.");
  assert.deepEqual(lines.map((line) => JSON.parse(line).repeats), [undefined, 99]);
});

Deno.test("a log that cannot be written does not throw", () => {
  const { log } = logInto({ write: () => assert.fail("No space left on device") });
  assert.doesNotThrow(() => log("Lost."));
});
