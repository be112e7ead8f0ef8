// Converts one recording after another, in a thread of its own.
import { dirname } from "node:path";
import { PosewireError, useCommandLineWords, type Warning, warningsOf } from "../../errors.ts";
import { exportInput, type ExportInputOptions } from "../../export/convert.ts";
import type { Character } from "../../export/writer.ts";
import type { Rig } from "../../rig/rig.ts";
import { writeTo } from "../destination.ts";
import { refuseInput } from "../file-identity.ts";
import { openInput } from "../inputs.ts";
import { filesBeside } from "../model-files.ts";
import { pathsOf, writeCompanions, writing } from "../output.ts";
import { Spool } from "../spool.ts";
import { type BatchJob, outputKey } from "./plan.ts";

/** A worker's first message. Each later one is a job. */
export interface BatchSetup {
  readonly character: Character & { readonly rig: Rig };
  readonly options: ExportInputOptions;
  /** The identities of the inputs, and the keys of all the jobs' outputs. */
  readonly inputs: ReadonlySet<string>;
  readonly outputs: ReadonlySet<string>;
  /** The folder in which files wait until they are whole. */
  readonly drafts: string;
}

export type JobOutcome = { readonly warnings: readonly Warning[] } | { readonly error: string };
/** How many more bytes have been read, or how the job ended. */
export type JobReport = number | JobOutcome;

const report = (message: JobReport): void => self.postMessage(message);

async function* counted(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  for await (const piece of pieces) {
    report(piece.length);
    yield piece;
  }
}

async function run(
  { character, options, inputs, outputs, drafts }: BatchSetup,
  { input, output }: BatchJob,
): Promise<JobOutcome> {
  using spool = new Spool();
  const exported = await exportInput(
    counted(openInput(input)),
    character,
    { ...options, resolve: filesBeside(input) },
    spool.stash,
  );
  const paths = pathsOf(exported, output);
  for (const path of paths) {
    refuseInput(path, inputs);
    if (path === output || !outputs.has(outputKey(path))) continue;
    throw new PosewireError("output-taken", `One person's file, "${path}", is another input's output: rename either.`);
  }
  for (const [i, path] of paths.entries()) {
    await writing(path, async () => {
      await Deno.mkdir(dirname(path), { recursive: true });
      await writeTo(path, exported.files[i].bytes, drafts);
    });
  }
  await writeCompanions(exported, output, drafts);
  return { warnings: warningsOf(exported) };
}

useCommandLineWords();
let setup: BatchSetup | undefined;

self.onmessage = async ({ data }: MessageEvent): Promise<void> => {
  if (!setup) return void (setup = data);
  // A defect of ours is reported with its stack, and the other files still get their turn.
  const failure = (error: Error): JobOutcome => ({
    error: error instanceof PosewireError ? error.message : error.stack!,
  });
  report(await run(setup, data).catch(failure));
};
