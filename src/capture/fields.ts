// Reading single values out of parsed JSON, and refusing the wrong ones.
import { PosewireError, quote } from "../errors.ts";

export type Fields = Readonly<Record<string, unknown>>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isAbsent = (value: unknown): value is null | undefined => value === undefined || value === null;

/** Like `quote`, for values that a library caller may pass and JSON cannot hold. */
export function describe(value: unknown): string {
  try {
    return quote(value);
  } catch {
    return `of type ${typeof value}`;
  }
}

/** `place` reads like "frame 3, body 0". */
export function invalidField(place: string, field: string, value: unknown, remedy: string): PosewireError {
  const found = value === undefined ? "missing" : describe(value);
  return new PosewireError("invalid-frame", `In ${place}, ${field} is ${found}. ${remedy}.`);
}
