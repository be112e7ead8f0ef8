import { CommanderError } from "commander";
import { PosewireError } from "../errors.ts";
import { buildProgram } from "./program.ts";
import { tell, UsageError } from "./terminal.ts";

const BAD_INPUT = 1;
const BAD_USAGE = 2;

/** Runs `posewire ...args`, and gives its exit code. A refusal is printed, and a defect of ours is thrown. */
export async function runCommandLine(args: readonly string[]): Promise<number> {
  try {
    await buildProgram().parseAsync(args, { from: "user" });
    return 0;
  } catch (error) {
    // Commander has already printed its help or its complaint.
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_USAGE;
    // The reader has all that it wants, as `head` does.
    if (error instanceof Deno.errors.BrokenPipe) return 0;
    if (!(error instanceof PosewireError)) throw error;
    tell(`error: ${error.message}`);
    return error instanceof UsageError || error.code === "invalid-option" ? BAD_USAGE : BAD_INPUT;
  }
}
