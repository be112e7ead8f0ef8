import { PosewireError } from "../errors.ts";

/** Up to this many characters, a syntax error that the engine does not place is searched for. */
const SEARCHED_TEXT = 1 << 20;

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
