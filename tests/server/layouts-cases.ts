import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { SAMPLES } from "../capture/layout-samples.ts";
import { assertProblem, inProcess } from "./support.ts";

Deno.test("POST reads a gzipped table with the input options, and refuses a gzip bomb", async () => {
  await using api = await inProcess();
  const table = new Uint8Array(gzipSync(SAMPLES["bare x y z"][2]([...simulateFrames({ duration: 0.2 })])));
  const { frames } = await api.json("POST", "/v1/retarget?inputRate=5&units=m&columns=x,y,z", table);
  assert.deepEqual([frames.length, frames[5].time, frames[5].poses.length], [6, 1, 1]);
  await assertProblem(api.send("POST", "/v1/retarget?units=feet", table), 400, "invalid-option", /"units"/);
  const bomb = new Uint8Array(gzipSync(`[${" ".repeat(20 << 20)}`));
  for (const path of ["/v1/retarget", "/v1/stages/main/frames"]) {
    await assertProblem(api.send("POST", path, bomb), 400, "gzip-too-large", /unpack it first/);
  }
});
