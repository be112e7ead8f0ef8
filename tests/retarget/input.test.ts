import assert from "node:assert/strict";
import { sortInput } from "../../src/retarget/input.ts";

Deno.test("JSON that keeps starting as a glTF does is told from one in linear time", async () => {
  const bytes = new TextEncoder().encode(`{${'"asset":{'.repeat(60_000)}`), start = performance.now();
  assert.ok("recording" in await sortInput([bytes]));
  assert.ok(performance.now() - start < 2000);
});
