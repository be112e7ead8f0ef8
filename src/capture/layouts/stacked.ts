// A table with no header and a joint on each line, read as one with a body on each line.
import type { Line } from "../../text/lines.ts";
import { parseNumber } from "../../text/number.ts";
import { type Dialect, splitCells } from "../../text/table.ts";
import type { WarnOnce } from "../frame.ts";
import { type LineLayout, widthOf } from "./cells.ts";
import { JOINT_WIDTHS } from "./table-guess.ts";

/** Tabs, since a decimal comma may be inside a cell. */
export const STACKED_DELIMITER = "\t";

/** How many lines a body may have. */
export const STACKED_COUNTS = [25, 20, 32, 33];
const MIN_LINES = Math.min(...STACKED_COUNTS);

/** How many values each line has, if the lines are single joints. */
export function stackedWidth(lines: readonly Line[], { delimiter, decimal }: Dialect): number | undefined {
  const rows = lines.slice(0, MIN_LINES).map(({ text }) => splitCells(text, delimiter)), width = widthOf(rows[0]);
  const isJoint = (cells: string[]): boolean =>
    widthOf(cells) === width && parseNumber(cells[0], decimal) !== undefined;
  const fits = rows.length === MIN_LINES && rows.every(isJoint);
  return fits && JOINT_WIDTHS.has(width) ? width : undefined;
}

export interface Stacking {
  readonly dialect: Dialect;
  /** Values in a line, and lines in a body. */
  readonly width: number;
  readonly count: number;
}

/** Hands each body's lines to `body` as one, under the number of the first. */
export class StackedLayout implements LineLayout {
  readonly #stacking: Stacking;
  readonly #body: LineLayout;
  readonly #warn: WarnOnce;
  readonly #lines: Line[] = [];

  constructor(stacking: Stacking, body: LineLayout, warn: WarnOnce) {
    this.#stacking = stacking;
    this.#body = body;
    this.#warn = warn;
  }

  add(line: Line): boolean {
    const { dialect, width, count } = this.#stacking, cells = splitCells(line.text, dialect.delimiter);
    if (cells.length < width) return false;
    const text = cells.slice(0, Math.max(width, widthOf(cells))).join(STACKED_DELIMITER);
    if (this.#lines.push({ ...line, text }) < count) return true;
    const lines = this.#lines.splice(0);
    return this.#body.add({ ...lines[0], text: lines.map(({ text }) => text).join(STACKED_DELIMITER) });
  }

  finish(): void {
    this.#body.finish();
    if (this.#lines.length === 0) return;
    const fault = `The last body, from line ${this.#lines[0].line} on, is cut off and was left out`;
    this.#warn("cut-off", `${fault}. If it is whole, a line above is missing.`);
  }
}
