// The refusals that several formats share.
import { option, PosewireError, quote } from "../errors.ts";

/** Each costs a skeleton in the file, or a file. */
export const MAX_PEOPLE = 1000;

/** `who` is the person who is one over `limit`, and `instead` a format that holds more. */
export const tooManyPeople = (who: string, limit: number, format: string, instead: string): PosewireError =>
  new PosewireError(
    "too-many-people",
    `With ${who} there are over ${limit} people, too many for ${format}: ` +
      `keep fewer, as with the options ${option("from")} and ${option("to")}, or write ${instead}.`,
  );

export function noMotion(format: string, reason = "No frame has a person in it.", clip?: string): PosewireError {
  const place = clip === undefined ? "" : ` in ${quote(clip)}`;
  return new PosewireError("no-poses", `There is no motion${place} to write as ${format}. ${reason}`);
}
