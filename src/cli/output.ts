import { rmSync } from "node:fs";
import { extname } from "node:path";
import { PosewireError } from "../errors.ts";
import { draftPath, isSystemError, reasonOf, writeAtomically } from "../server/files.ts";
import { STDIN } from "./inputs.ts";
import { onInterrupt, UsageError } from "./terminal.ts";

const INTERRUPTED = 130;

/** The same for every name and link that one file has; undefined if there is no such file. */
async function identity(path: string): Promise<string | undefined> {
  try {
    const { dev, ino } = await Deno.stat(path);
    return ino ? `${dev} ${ino}` : await Deno.realPath(path);
  } catch {
    return undefined;
  }
}

/** Refuses, before any work is done, an output that cannot be written or that is one of `inputs`. */
export async function checkOutput(path: string, inputs: readonly (string | undefined)[]): Promise<void> {
  if (extname(path).toLowerCase() !== ".json") {
    throw new UsageError(
      `Cannot write "${path}": the pose document is the only output format, so end the name in .json.`,
    );
  }
  const output = await identity(path);
  for (const input of inputs) {
    if (output && input !== undefined && output === await identity(input === STDIN ? "/dev/stdin" : input)) {
      throw new UsageError(`The output "${path}" is also an input: choose another name.`);
    }
  }
}

/** The file appears whole or not at all, even after Ctrl-C. */
export async function writeOutput(path: string, texts: AsyncIterable<string>): Promise<void> {
  const draft = draftPath(path), encoder = new TextEncoder();
  onInterrupt(() => {
    rmSync(draft, { force: true });
    Deno.exit(INTERRUPTED);
  });
  async function* pieces(): AsyncGenerator<Uint8Array> {
    for await (const text of texts) yield encoder.encode(text);
  }
  try {
    await writeAtomically(path, pieces(), draft);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    const remedy = "Check that its folder exists, has room and can be written to";
    throw new PosewireError("unwritable-file", `Cannot write "${path}": ${reasonOf(error)}. ${remedy}.`);
  }
}
