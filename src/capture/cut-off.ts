// What there is to know of a JSON value whose brackets never close.
import { outlineJson } from "../text/json.ts";
import { isFields } from "./fields.ts";
import { framesInside, MAX_WRAPPER_DEPTH } from "./layouts/json-wrappers.ts";

/** An object or list that is still open where the text ends. */
interface Container {
  readonly closer: string;
  /** Of an object's last member, with its quotes. */
  key?: string;
  /** The offset after the last object or list that it holds whole. */
  wholeEnd?: number;
}

function openContainers(text: string): Container[] {
  const open: Container[] = [];
  for (const mark of outlineJson(text)) {
    if (mark.kind === "open") open.push({ closer: mark.text === "{" ? "}" : "]" });
    if (mark.kind === "close") open.pop();
    const inner = open.at(-1);
    if (inner && mark.kind === "close") inner.wholeEnd = mark.end;
    if (inner && mark.kind === "key") inner.key = mark.text;
  }
  return open;
}

/**
 * Whether a record was cut short and the input went on, so that later records seem to be inside it. Its quotes are
 * then out of step, or the key of the member that was cut comes again within that member.
 */
export function hasSwallowedRecords(text: string): boolean {
  if (!text.startsWith("{")) return /\n[[{]/.test(text);
  let depth = 0, member: string | undefined;
  for (const { kind, text: token } of outlineJson(text)) {
    if (kind === "stray-quote" || (depth > 1 && (member === undefined || token === member))) return true;
    if (kind !== "key") depth += kind === "open" ? 1 : -1;
    else if (depth === 1) member = token;
  }
  return false;
}

/**
 * For an object around frames that could not be streamed, such as those keyed by their numbers: its text up to the
 * last whole frame, with the brackets closed. Undefined if it has no whole frame.
 */
export function closedAfterLastFrame(text: string, parse: (text: string) => unknown): string | undefined {
  const open = openContainers(text).slice(0, MAX_WRAPPER_DEPTH + 1);
  for (const [depth, { wholeEnd }] of open.entries()) {
    if (wholeEnd === undefined) continue;
    const closers = open.slice(0, depth + 1).map(({ closer }) => closer).reverse();
    const closed = text.slice(0, wholeEnd) + closers.join("");
    let value = parse(closed);
    const frames = framesInside(value);
    // What has been closed here is not whole, so none of it may be a frame.
    const closesFrame = open.slice(0, depth).some(({ key }) => {
      value = isFields(value) ? value[parse(key!) as string] : (value as unknown[]).at(-1);
      return frames.includes(value);
    });
    if (frames.length > 0 && !closesFrame) return closed;
  }
  return undefined;
}
