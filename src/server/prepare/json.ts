// Request bodies as JSON.
import { PosewireError } from "../../errors.ts";
import { joinBytes } from "../../text/bytes.ts";
import { describeWrongFile } from "../../text/file-kind.ts";
import { LIMITS } from "../limits.ts";
import type { Pieces } from "../pieces.ts";
import { reasonOf } from "../system-errors.ts";
import { weightOf } from "./parts.ts";

/** Over twice what the longest list of commands weighs, with a mask of every bone in each. */
const MAX_SMALL_WEIGHT = 50_000;

/** Call before parsing: whatever walks the value afterwards, if only to quote it, would run out of stack. */
export function refuseDeepNesting(json: string, subject: string): void {
  for (let at = 0, depth = 0, inString = false; at < json.length; at++) {
    const char = json[at];
    if (char === '"') inString = !inString;
    else if (inString) at += char === "\\" ? 1 : 0;
    else if (char === "]" || char === "}") depth--;
    else if ((char === "[" || char === "{") && ++depth > LIMITS.jsonDepth) {
      const detail = `${subject} is nested more than ${LIMITS.jsonDepth} deep at character ${at}: check its brackets.`;
      throw new PosewireError("invalid-json", detail);
    }
  }
}

export function parseJsonBody(body: Pieces): unknown {
  const bytes = joinBytes(body), text = new TextDecoder().decode(bytes);
  if (text.trim() === "") throw new PosewireError("invalid-json", "The body is empty: send a JSON object.");
  refuseDeepNesting(text, "The body");
  try {
    return JSON.parse(text);
  } catch (error) {
    const fault = `The body is not JSON (${reasonOf(error)}): send a JSON object.`;
    throw new PosewireError("invalid-json", describeWrongFile(bytes.subarray(0, 4096), "json") ?? fault);
  }
}

/** For a route that takes only a few values, and checks them on the main thread. */
export function readSmallJson(body: Pieces): unknown {
  const value = parseJsonBody(body);
  if (weightOf(value, MAX_SMALL_WEIGHT) <= MAX_SMALL_WEIGHT) return value;
  throw new PosewireError("invalid-json", "The body has far more values than this route takes: check the path.");
}
