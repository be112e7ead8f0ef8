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

/** Warnings as results carry them: two lists of the same length and order. */
export interface WarningLists {
  readonly warnings: readonly string[];
  readonly warningCodes: readonly string[];
}

export const listWarnings = (all: readonly Warning[]): { warnings: string[]; warningCodes: string[] } => ({
  warnings: all.map(({ message }) => message),
  warningCodes: all.map(({ code }) => code),
});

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
    const place = issue.path.length > 0 ? `${subject} ${quote(issue.path.join("."))}` : subject;
    const found = issue.input === undefined ? "is missing" : `is ${quote(issue.input)}`;
    return `The ${place} ${found}: ${issue.message.replace(/^Invalid (input|option): /, "")}`;
  });
  throw new PosewireError(code, `${faults.join(". ")}.`);
}
