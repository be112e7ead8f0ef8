import assert from "node:assert/strict";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { openJobs } from "../../src/retarget/job.ts";
import { mannequin } from "./support.ts";

Deno.test("live or raw, a piece's frames are posed before the next piece is asked for", async () => {
  const lines = [...simulateFrames({ duration: 6 })].map((frame) => `${JSON.stringify(frame)}\n`), size = 20;
  for (const options of [{ live: true }, { raw: true }]) {
    const posedBefore = [];
    let posed = 0;
    const pieces = async function* () {
      for (let at = 0; at < lines.length; at += size) {
        posedBefore.push(posed);
        yield new TextEncoder().encode(lines.slice(at, at + size).join(""));
      }
    };
    const [job] = await openJobs(pieces(), mannequin, options);
    for await (const batch of job.batches) posed += batch.length;
    // A file's first seconds wait, raw or not, for its floor to be found.
    assert.deepEqual(posedBefore.slice(4), [80, 100, 120, 140, 160], JSON.stringify(options));
  }
});
