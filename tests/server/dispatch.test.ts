import assert from "node:assert/strict";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { RetargetDispatch } from "../../src/server/retarget/dispatch.ts";

const lines = [...simulateFrames({ duration: 1 })].map((frame) => `${JSON.stringify(frame)}\n`).join("");
const HALF = new TextEncoder().encode(lines);

Deno.test("only two requests are solved on the main thread at once, also while they stream their answers", async () => {
  const pool = { size: 1, run: () => Promise.reject(new Error("It went to a worker.")) };
  const dispatch = new RetargetDispatch(pool), hooks = { onTally() {}, onLateFault: assert.ifError };
  const begin = async () => {
    let sender;
    const body = new ReadableStream({ start: (controller) => (sender = controller).enqueue(HALF) });
    const headers = { "content-length": String(2 * HALF.length) };
    const job = { rig: builtInRig("mannequin"), options: { format: "jsonl", live: true } };
    const response = await dispatch.answer(new Request("http://x/", { method: "POST", headers, body }), job, hooks);
    return () => (sender.enqueue(HALF), sender.close(), response.text());
  };
  const finishers = [await begin(), await begin()];
  await assert.rejects(begin(), /went to a worker/);
  await finishers.pop()();
  finishers.push(await begin());
  for (const finish of finishers) assert.equal((await finish()).trim().split("\n").length, 62);
});
