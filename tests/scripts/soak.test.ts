import assert from "node:assert/strict";
import { judgeMemory } from "../../scripts/soak/memory.ts";

const isFlat = (at) => judgeMemory(Array.from({ length: 1200 }, (_, second) => at(second))).isFlat;

Deno.test("the soak takes warm-up and a sawtooth for flat, and a slow leak for a failure", () => {
  assert.ok(isFlat((second) => Math.min(second, 150) + second % 30));
  assert.ok(!isFlat((second) => 150 + second / 30));
});
