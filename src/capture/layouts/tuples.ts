// Rows whose joints are in brackets, such as `51,(SpineBase,Tracked,0.1,0,2.6),…`, read as rows without them.
import type { Line } from "../../text/lines.ts";
import type { LineLayout } from "./cells.ts";

const MIN_TUPLES = 15;
const TUPLE = /[([<][^()[\]<>]*\d[,;\s][^()[\]<>]*\d\s*[)\]>]/g;
const BRACKETS = /[()[\]<>]/;
const PADDING = new Set(",;|\"' \t");

function trimPadding(text: string): string {
  let start = 0, end = text.length;
  while (start < end && PADDING.has(text[start])) start++;
  while (end > start && PADDING.has(text[end - 1])) end--;
  return text.slice(start, end);
}

/** The separator inside the brackets, if the lines have a tuple for each joint. */
export function tupleSeparator(lines: readonly Line[]): string | undefined {
  for (const { text } of lines) {
    const tuples = text.slice(0, 8000).match(TUPLE) ?? [];
    if (tuples.length >= MIN_TUPLES) return [";", "\t", ",", " "].find((separator) => tuples[0]!.includes(separator));
  }
}

export function withoutBrackets(line: Line, separator: string): Line {
  const [leading, ...tuples] = line.text.split(BRACKETS).map(trimPadding);
  // The values before the first bracket may have a separator of their own.
  const parts = [leading.replace(/"?[;\t|]"?/g, separator), ...tuples];
  return { ...line, text: parts.filter(Boolean).join(separator) };
}

export const tupleLayout = (layout: LineLayout, separator: string): LineLayout => ({
  add: (line) => layout.add(withoutBrackets(line, separator)),
  finish: () => layout.finish(),
});
