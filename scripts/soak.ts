// Leaves a service running under a changing load, and fails on any error or if its memory is not flat.
//
//   deno task soak [--minutes 20]
//
// Six simulated people come and go, viewers join, stall and drop, and rigs and scenes are swapped. The service is a
// process of its own, with both tokens.
import { parseArgs } from "node:util";
import { MEGABYTE } from "../src/server/limits.ts";
import { sleep } from "../src/server/time.ts";
import { postFrames, record, swapRigs, swapScenes } from "./soak/writers.ts";
import { judgeMemory, MAX_DRIFT } from "./soak/memory.ts";
import { type SoakRun, startRun } from "./soak/run.ts";
import { comeAndGo, watchThroughout } from "./soak/viewers.ts";

const SAMPLE_MS = 1000;
const RESTLESS_VIEWERS = 16;

const { values: flags } = parseArgs({ options: { minutes: { type: "string", default: "20" } } });
const minutes = Number(flags.minutes);
if (!(minutes >= 0.5 && minutes < Infinity)) {
  console.error(`--minutes is ${JSON.stringify(flags.minutes)}: give a number from 0.5 up.`);
  Deno.exit(2);
}

const megabytes = (bytes: number): string => (bytes / MEGABYTE).toFixed(1);

/** Resident bytes, once a second until the time is up. */
async function sampleMemory(run: SoakRun): Promise<number[]> {
  const samples: number[] = [], end = performance.now() + 60_000 * minutes;
  while (performance.now() < end && !run.signal.aborted) {
    samples.push(await run.metric("process_resident_memory_bytes"));
    if (samples.length % 60 === 0) console.error(`${samples.length / 60} min: ${megabytes(samples.at(-1)!)} MB`);
    await sleep(SAMPLE_MS, run.signal);
  }
  return samples;
}

async function checkEnd(run: SoakRun): Promise<void> {
  for (let tries = 0; tries < 50 && await run.metric("posewire_stage_viewers") > 0; tries++) await sleep(100);
  const left = await run.metric("posewire_stage_viewers");
  if (left > 0) run.fail(`${left} viewers that have gone are still counted.`);
  run.counts.set("poses dropped for stalled viewers", await run.metric("posewire_stage_dropped_poses_total"));
}

const run = await startRun();
const jobs = [postFrames, swapRigs, swapScenes, record, watchThroughout, ...Array(RESTLESS_VIEWERS).fill(comeAndGo)]
  .map((job, seed) => job(run, seed).catch(run.fail));
const samples = await sampleMemory(run).catch((error) => (run.fail(error), []));
run.windDown();
await Promise.all(jobs);
await checkEnd(run).catch(run.fail);
await run.close();

for (const [what, count] of [...run.counts].sort()) console.log(`${String(count).padStart(9)} ${what}`);
if (run.errors.length === 0) {
  const { medians, drift, isFlat } = judgeMemory(samples);
  console.log(`Resident MB after warm-up: ${medians.map(megabytes).join(", ")}. Drift: ${(100 * drift).toFixed(1)}%.`);
  if (!isFlat) run.fail(`Memory moved by more than ${100 * MAX_DRIFT}%.`);
}
console.log(run.errors.length === 0 ? `Passed, after ${minutes} minutes.` : `Failed:\n${run.errors.join("\n")}`);
Deno.exit(run.errors.length === 0 ? 0 : 1);
