// Results go to stdout and all else to stderr.
import { PosewireError } from "../errors.ts";
import { writeAll } from "../server/store/files.ts";
import { isSystemError, reasonOf } from "../server/system-errors.ts";

/** What stands for these in the place of a path. */
export const STDIN = "-", STDOUT = "-";

/** A fault in the command line rather than in a file. It exits with 2. */
export class UsageError extends PosewireError {
  constructor(message: string) {
    super("bad-usage", message);
  }
}

const encoder = new TextEncoder();

/** Text from a user's file must not be able to steer the terminal. */
export const printable = (text: string): string => text.replace(/(?![\n\t])\p{Cc}/gu, "\ufffd");

export function tell(message: string): void {
  console.error("%s", printable(message));
}

/** Resolves once the text has been taken, so that a slow reader holds the work back. */
export async function print(text: string | Uint8Array): Promise<void> {
  try {
    await writeAll(Deno.stdout, typeof text === "string" ? encoder.encode(text) : text);
  } catch (error) {
    if (error instanceof Deno.errors.BrokenPipe || !isSystemError(error)) throw error;
    throw new PosewireError("unwritable-file", `Cannot write to stdout: ${reasonOf(error)}.`);
  }
}

export const printJson = (value: unknown): Promise<void> => print(`${JSON.stringify(value, null, 2)}\n`);

/** Calls `listener` on Ctrl-C and on a request to terminate. */
export function onInterrupt(listener: () => void): void {
  const signals = Deno.build.os === "windows" ? ["SIGINT", "SIGBREAK"] as const : ["SIGINT", "SIGTERM"] as const;
  for (const signal of signals) Deno.addSignalListener(signal, listener);
}
