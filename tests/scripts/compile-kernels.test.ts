// The build's rule for scratch vectors, on small kernels.
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compileKernels } from "../../scripts/compile-kernels.ts";

const PRELUDE = `
  import { LOCAL } from "./layout";
  const A = LOCAL + memory.data(64, 16), B = LOCAL + memory.data(64, 16);
  export const out = memory.data(64, 16);
  function fill(): void {
    v128.store(A, v128.load(out));
    v128.store(A + 16, v128.load(out, 16));
    v128.store(B, v128.load(out, 32));
  }
  function show(vector: usize): void {
    v128.store(out, v128.load(vector));
  }`;

async function compile(source) {
  const root = mkdtempSync(join(tmpdir(), "posewire-kernels-"));
  try {
    cpSync(new URL("../../src/kernels/layout.ts", import.meta.url), join(root, "layout.ts"));
    writeFileSync(join(root, "index.ts"), PRELUDE + source);
    return await compileKernels(root, "index.ts");
  } finally {
    rmSync(root, { recursive: true });
  }
}

const kernel = (name, body) => `export function ${name}(n: i32): void { ${body} }\n`;

const SURVIVES = /uses a scratch address/, SHARED = /shares a scratch vector/, UNWRITTEN = /before writing it/;
const FAULTY = {
  selected: ["fill(); show(n ? A : B);", SURVIVES],
  hoisted: ["fill(); v128.store(out, n ? v128.load(A) : v128.load(B));", SURVIVES],
  branched: ["fill(); let at = A; if (n) { at = B; store<i32>(out, n, 48); } show(at);", SURVIVES],
  indexed: ["fill(); show(A + 16 * n);", SURVIVES],
  // The optimiser folds the two constants into one that lies nowhere near LOCAL.
  folded: ["fill(); show(A + 16 * (n - 0x4b400000));", SURVIVES],
  offset: ["fill(); v128.store(out, v128.load(n, A));", SURVIVES],
  scalar: ["fill(); store<f32>(out, load<f32>(A));", SURVIVES],
  splatted: ["fill(); v128.store(out, v128.load32_splat(A));", SURVIVES],
  straddling: ["fill(); show(A + 4);", SURVIVES],
  stored: ["store<usize>(out, A);", SURVIVES],
  passed: ["fill(); showLater(A, n); showLater(B, n);", SURVIVES],
  recursive: ["keepAcross(n);", SHARED],
  shared: ["fill(); showFirst(n); showFirst(n + 1);", SHARED],
  carried: ["v128.store(A, f32x4.add(v128.load(A), v128.load(out))); show(A);", UNWRITTEN],
};

// Recursion keeps these from being inlined.
const NOT_INLINED = `
  function showLater(at: usize, n: i32): void { if (n) showLater(at, n - 1); show(at); }
  function showFirst(n: i32): void { if (n) showFirst(n - 1); show(A); }
  function keepAcross(n: i32): void { fill(); if (n) keepAcross(n - 1); show(A); }`;

Deno.test("the build names each kernel that misuses a scratch vector, with the rule and the remedy", async () => {
  const kernels = Object.entries(FAULTY).map(([name, [body]]) => kernel(name, body));
  const source = [NOT_INLINED, ...kernels, kernel("sound", "fill(); show(B);"), "export let held = A;"].join("\n");
  const message = await compile(source).then(() => "It compiled.", (error) => error.message);
  for (const [name, [, fault]] of Object.entries(FAULTY)) {
    assert.match(message.split("\n").find((line) => line.includes(`"${name}"`)) ?? `${name}: ${message}`, fault);
  }
  assert.match(message, /Top-level code uses a scratch address|A global or a table holds/);
  assert.match(message, /must be a constant at every use.*choose the values/s);
  assert.doesNotMatch(message, /"sound"/);
});

Deno.test("kernels may choose by mask, reuse scratch, and hold integers that look like its addresses", async () => {
  const bytes = await compile(
    kernel("choose", "fill(); v128.store(out, v128.bitselect(v128.load(A + 16), v128.load(B), i32x4.splat(-n)));") +
      kernel("count", "fill(); show(B); store<i32>(out, n + 0x50002100, 48);"),
  );
  const { choose, count, out, memory } = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;
  const words = new Int32Array(memory.buffer, out.value, 16);
  words.set(words.map((_, i) => i));
  choose(1);
  assert.equal(words[0], 4);
  count(1);
  assert.deepEqual([words[0], words[12]], [8, 0x50002101]);
});
