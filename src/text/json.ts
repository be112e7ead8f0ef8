import { PosewireError } from "../errors.ts";

/** Up to this many characters, a syntax error that the engine does not place is searched for. */
const SEARCHED_TEXT = 1 << 20;

/** A string and what follows it, a bracket, or the quote of a string that never ends. */
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:|\w)?|[[\]{}"]/g;

/** `text` is a bracket, or a key with its quotes. `end` is the offset after it. */
interface JsonMark {
  readonly kind: "open" | "close" | "key" | "stray-quote";
  readonly text: string;
  readonly end: number;
}

/** The outline of JSON that may be cut off or damaged. A stray quote is one that ends a string and runs into a word. */
export function* outlineJson(text: string): Generator<JsonMark> {
  for (const { 0: token, 1: string, 2: after, index } of text.matchAll(TOKEN)) {
    const end = index + token.length;
    if (token === '"') return;
    if (!string) yield { kind: token === "{" || token === "[" ? "open" : "close", text: token, end };
    else if (after) yield { kind: after.endsWith(":") ? "key" : "stray-quote", text: string, end };
  }
}

function syntaxFault(text: string): string | undefined {
  try {
    JSON.parse(text);
  } catch (error) {
    return (error as Error).message.replace(/\s+/g, " ");
  }
}

/** The line of a fault, which is at the end of the shortest start of the text that shows the same fault. */
function lineOf(text: string, fault: string): number {
  const kind = fault.split(", ")[0];
  let low = /end of/i.test(kind) ? text.trimEnd().length : 0, high = text.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (syntaxFault(text.slice(0, middle))?.startsWith(kind)) high = middle;
    else low = middle + 1;
  }
  return text.slice(0, low).split("\n").length;
}

/** `JSON.parse` that refuses under `code`, and names the line of the fault. */
export function parseJsonText(text: string, code: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const fault = syntaxFault(text)!;
    const place = /\bline \d/.test(fault) || text.length > SEARCHED_TEXT ? "" : ` at line ${lineOf(text, fault)}`;
    throw new PosewireError(code, `The JSON is damaged or cut off${place}: ${fault}. Correct it or export it again.`);
  }
}
