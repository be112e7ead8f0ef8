import { PosewireError, quote } from "../../errors.ts";
import { refuseDeepNesting } from "../prepare/json.ts";

/** The value of a query option that is written as JSON. Other text is refused with `code`, and shown the `example`. */
export function jsonOption(text: string, name: string, example: string, code: string): unknown {
  const subject = `The query option ${quote(name)}`;
  refuseDeepNesting(text, subject);
  try {
    return JSON.parse(text);
  } catch {
    throw new PosewireError(code, `${subject} is ${quote(text)}: give URL-encoded JSON such as ${example}.`);
  }
}
