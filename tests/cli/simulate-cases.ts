import assert from "node:assert/strict";
import { workspace } from "./support.ts";

Deno.test("simulate writes the same take as JSON, JSON Lines and binary, by the output's name", async () => {
  await using folder = await workspace();
  const reports = [];
  for (const [name, start] of [["a.json", /^\[\{/], ["a.jsonl", /^\{/], ["a.pwf", /^.PWF/]]) {
    assert.equal((await folder.run(`simulate --duration 1 --people 2 -o ${name}`)).code, 0);
    assert.match(await folder.read(name), start);
    reports.push((await folder.run(`retarget ${name}`)).stdout);
  }
  assert.equal(JSON.parse(reports[0]).frames.length, 30);
  assert.deepEqual(reports.slice(1), [reports[0], reports[0]]);
});
