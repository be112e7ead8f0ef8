import assert from "node:assert/strict";
import { importFaults } from "../../scripts/check-imports.ts";

Deno.test("the import check finds each kind of fault, and passes what is allowed", () => {
  const faulty = [
    ["src/rig/a.ts", 'import type { A } from "../export/a.ts";', /src\/export\/a.ts, from a later folder/],
    ["src/rig/read/a.ts", 'await import("../../server/a.ts");', /later folder/],
    ["src/math/a.ts", 'export * from "../text/a.ts";', /later folder/],
    ["src/stage/a.ts", 'import "node:fs";', /node:fs/],
    ["src/motion/a.ts", 'import { A } from "three/addons/a.js";', /three/],
    ["src/export/a.ts", "Deno.readFile(path);", /uses Deno/],
    ["src/cli/a.ts", 'import "../../tests/a.ts";', /outside src/],
    ["src/new/a.ts", "", /a place/],
  ];
  for (const [path, text, fault] of faulty) assert.match(importFaults(path, text).join(), fault);
  assert.deepEqual(importFaults("src/rig/a.ts", 'import "../math/a.ts"; import "zod"; // Not Deno.exit.'), []);
  assert.deepEqual(importFaults("src/cli/a.ts", 'import "node:fs"; Deno.exit();'), []);
});
