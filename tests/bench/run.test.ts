import assert from "node:assert/strict";
import { formatBench } from "../../src/bench/format.ts";
import { runBench } from "../../src/bench/run.ts";

Deno.test("all contenders agree on every case, and each gets a time", async () => {
  const report = await runBench({ seconds: 0.001, rounds: 1 }), names = report.cases.map(({ name }) => name);
  for (const name of ["convert", "mirror", "spline", "pipeline"]) {
    assert.ok(names.includes(`${name}/1`) && names.includes(`${name}/6`), name);
    const { items, nsPerItem } = report.cases[names.indexOf(name)];
    assert.equal(items, 1024);
    assert.ok(nsPerItem.wasm > 0 && nsPerItem.js > 0 && nsPerItem.three > 0, name);
  }
  for (const name of ["no-contacts", "clip", "crowd"]) {
    assert.ok(report.cases[names.indexOf(name)].nsPerItem.three > 0, name);
  }
});

Deno.test("a contender that computes something else is not timed", async () => {
  const entry = (value) => ({ run() {}, result: () => [1, value], tolerance: 0.01 });
  for (const wrong of [2.1, NaN]) {
    const cases = [{ name: "sum", prepare: () => ({ js: entry(2), three: entry(wrong) }) }];
    await assert.rejects(runBench({ cases }), /sum: number 1 is .* from three but 2 from js/);
  }
});

Deno.test("the table shows each time as a multiple of WASM's", () => {
  const table = formatBench({
    cases: [{ name: "convert/6", items: 6, nsPerItem: { wasm: 50, js: 225, three: 1000 } }],
  });
  assert.match(table, /convert +6 +50\.0 +225 \(4\.5×\) +– +1000 \(20\.0×\)/);
});
