// The `posewire` command. Each command's work is imported only when it runs, so that `retarget` starts fast.
import { CommanderError } from "commander";
import { PosewireError } from "../errors.ts";
import { buildProgram } from "./program.ts";
import { tell, UsageError } from "./terminal.ts";

const BAD_INPUT = 1;
const BAD_USAGE = 2;

function exitCode(error: unknown): number {
  // Commander has already printed its help or its complaint.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_USAGE;
  // The reader has all that it wants, as `head` does.
  if (error instanceof Deno.errors.BrokenPipe) return 0;
  if (!(error instanceof PosewireError)) throw error;
  tell(`error: ${error.message}`);
  return error instanceof UsageError || error.code === "invalid-option" ? BAD_USAGE : BAD_INPUT;
}

/** The value of `--reduce` may be left out, and commander would then take a file after it for that. */
const args = Deno.args.map((arg, i) =>
  arg === "--reduce" && Number.isNaN(Number(Deno.args[i + 1])) ? "--reduce=true" : arg
);

Deno.exit(await buildProgram().parseAsync(args, { from: "user" }).then(() => 0, exitCode));
