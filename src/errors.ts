import type { z } from "zod";

/**
 * A refusal that the user can act on. `code` is stable and kebab-case; the message names the place, the value and the
 * remedy. Anything else that is thrown is a defect of ours.
 */
export class PosewireError extends Error {
  override readonly name = "PosewireError";

  constructor(readonly code: string, message: string) {
    super(message);
  }
}

/** What was doubtful, repaired or left out. `code` is stable and kebab-case; the sentences may change. */
export interface Warning {
  readonly code: string;
  readonly message: string;
}

/** Takes each warning as it arises. */
export type Warn = (code: string, message: string) => void;

/** Warnings as results carry them: two lists of the same length and order. */
export interface WarningLists {
  /** Sentences for the user. */
  readonly warnings: readonly string[];
  /** For programs: a stable code for each. */
  readonly warningCodes: readonly string[];
}

export const listWarnings = (all: readonly Warning[]): { warnings: string[]; warningCodes: string[] } => ({
  warnings: all.map(({ message }) => message),
  warningCodes: all.map(({ code }) => code),
});

/** The reverse of `listWarnings`. Files that the first release wrote have no codes. */
export const warningsOf = (
  { warnings, warningCodes }: Pick<WarningLists, "warnings"> & Partial<WarningLists>,
): Warning[] => warnings.map((message, i) => ({ code: warningCodes?.[i] ?? "unknown", message }));

/** A result with more warnings, after its own. */
export const withWarnings = <T extends WarningLists>(result: T, more: readonly Warning[]): T => ({
  ...result,
  ...listWarnings([...warningsOf(result), ...more]),
});

/** Warnings in order, each sentence once. */
export class WarningSet {
  readonly #byMessage = new Map<string, Warning>();

  constructor(warnings: readonly Warning[] = []) {
    for (const warning of warnings) this.add(warning);
  }

  get all(): Warning[] {
    return [...this.#byMessage.values()];
  }

  add(warning: Warning): void {
    this.#byMessage.set(warning.message, warning);
  }

  readonly warn: Warn = (code, message) => this.add({ code, message });
}

/** The word before a warning in a terminal. Which loop was chosen is only a note. */
export const labelOf = (code: string): string => code === "loop-chosen" ? "note" : "warning";

/** Refusals that are about a path or a flag, which they name themselves. */
const NOT_ABOUT_CONTENT = ["unreadable-file", "unwritable-file", "bad-usage"];

/** Puts a file's name before a refusal of its content. Any other error is returned as it is. */
export function inFile(name: string, error: unknown): unknown {
  if (error instanceof PosewireError && !NOT_ABOUT_CONTENT.includes(error.code)) {
    error.message = `${name}: ${error.message}`;
  }
  return error;
}

// A thread serves either the command line or programs, so a message has its final words when it is made.
let isCommandLine = false;

/** From now on, this thread's messages name flags. The service never calls it: its messages go out over HTTP. */
export function useCommandLineWords(): void {
  isCommandLine = true;
}

/** One of two phrases: that for the command line, or that for the library and HTTP. */
export const byPlace = (phrases: { readonly commandLine: string; readonly elsewhere: string }): string =>
  isCommandLine ? phrases.commandLine : phrases.elsewhere;

/** An option's name on the command line, without the dashes before it. */
export const flagName = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/** An option as a message names it: `--time-unit` on the command line, and `"timeUnit"` elsewhere. */
export const option = (name: string): string => isCommandLine ? `--${flagName(name)}` : `"${name}"`;

const MAX_QUOTE_LENGTH = 60;

/** A user's value as it should appear in a message: quoted, on one line and short. */
export function quote(value: unknown): string {
  const text = typeof value === "number" || value === undefined ? String(value) : JSON.stringify(value);
  return text.length > MAX_QUOTE_LENGTH ? `${text.slice(0, MAX_QUOTE_LENGTH)}…` : text;
}

/** Checks `input` against a schema, or refuses it under `code`. `subject` says what it is, such as "option". */
export function parseOrRefuse<T>(schema: z.ZodType<T>, input: unknown, code: string, subject: string): T {
  const result = schema.safeParse(input, { reportInput: true });
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 5).map((issue) => {
    if (issue.code === "unrecognized_keys") {
      const names = issue.keys.map((key) => quote([...issue.path, key].join(".")));
      return `Unknown ${subject} ${names.join(", ")}: check the spelling or leave it out`;
    }
    const name = subject.endsWith("option") && isCommandLine
      ? option(String(issue.path[0]))
      : quote(issue.path.join("."));
    const place = issue.path.length > 0 ? `${subject} ${name}` : subject;
    const found = issue.input === undefined ? "is missing" : `is ${quote(issue.input)}`;
    return `The ${place} ${found}: ${issue.message.replace(/^Invalid (input|option): /, "")}`;
  });
  throw new PosewireError(code, `${faults.join(". ")}.`);
}
