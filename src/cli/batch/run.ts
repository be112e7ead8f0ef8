// Many recordings to a folder, on all cores.
import { labelOf, PosewireError } from "../../errors.ts";
import { DraftFolder } from "../drafts.ts";
import { writing } from "../output.ts";
import { tell } from "../terminal.ts";
import { type BatchJob, outputKey } from "./plan.ts";
import { ProgressBar } from "./progress.ts";
import type { BatchSetup, JobOutcome, JobReport } from "./worker.ts";

function runOn(worker: Worker, job: BatchJob, progress: ProgressBar): Promise<JobOutcome> {
  return new Promise((resolve, reject) => {
    let read = 0;
    worker.onerror = (event) => {
      event.preventDefault();
      reject(new Error(event.message));
    };
    worker.onmessage = ({ data }: MessageEvent<JobReport>) => {
      if (typeof data === "number") {
        read += data;
        return progress.advance(data);
      }
      progress.advance(job.bytes - read, 1);
      resolve(data);
    };
    worker.postMessage(job);
  });
}

/** Returns how many jobs failed. */
async function runAll(jobs: readonly BatchJob[], setup: BatchSetup): Promise<number> {
  using progress = new ProgressBar(jobs.length, jobs.reduce((sum, { bytes }) => sum + bytes, 0));
  // The largest go first, so that no core is left alone with one at the end.
  const waiting = jobs.toSorted((a, b) => a.bytes - b.bytes);
  let failures = 0;
  await Promise.all(Array.from({ length: Math.min(navigator.hardwareConcurrency, jobs.length) }, async () => {
    const worker = new Worker(new URL("worker.ts", import.meta.url), { type: "module" });
    worker.postMessage(setup);
    for (let job; (job = waiting.pop());) {
      const outcome = await runOn(worker, job, progress);
      if ("error" in outcome) {
        failures++;
        progress.tell(`error: ${job.input}: ${outcome.error}`);
      } else {
        for (const { code, message } of outcome.warnings) progress.tell(`${labelOf(code)}: ${job.input}: ${message}`);
      }
    }
    worker.terminate();
  }));
  return failures;
}

/** Converts all that it can, and then refuses if any job failed. */
export async function runBatch(
  jobs: readonly BatchJob[],
  folder: string,
  setup: Omit<BatchSetup, "outputs" | "drafts">,
): Promise<void> {
  const outputs = new Set(jobs.map(({ output }) => outputKey(output)));
  using drafts = await writing(folder, async () => {
    await Deno.mkdir(folder, { recursive: true });
    return new DraftFolder(folder);
  });
  const failures = await runAll(jobs, { ...setup, outputs, drafts: drafts.path });
  const tally = `Converted ${jobs.length - failures} of ${jobs.length} recordings into "${folder}".`;
  if (failures > 0) throw new PosewireError("batch-failed", `${tally} The others' faults are above.`);
  tell(tally);
}
