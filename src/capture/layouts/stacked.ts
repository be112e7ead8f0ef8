// A table with no header and a joint on each line, read as one with a body on each line.
import type { Line } from "../../text/lines.ts";
import { type Dialect, parseNumber, splitCells } from "../../text/table.ts";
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
  readonly #dialect: Dialect;
  readonly #width: number;
  readonly #count: number;
  readonly #body: LineLayout;
  readonly #onCut: (line: number) => void;
  #lines: Line[] = [];

  constructor({ dialect, width, count }: Stacking, body: LineLayout, onCut: (line: number) => void) {
    this.#dialect = dialect;
    this.#width = width;
    this.#count = count;
    this.#body = body;
    this.#onCut = onCut;
  }

  add(line: Line): boolean {
    const cells = splitCells(line.text, this.#dialect.delimiter);
    if (cells.length < this.#width) return false;
    const text = cells.slice(0, Math.max(this.#width, widthOf(cells))).join(STACKED_DELIMITER);
    if (this.#lines.push({ ...line, text }) < this.#count) return true;
    const lines = this.#lines.splice(0);
    return this.#body.add({ ...lines[0], text: lines.map(({ text }) => text).join(STACKED_DELIMITER) });
  }

  finish(): void {
    this.#body.finish();
    if (this.#lines.length > 0) this.#onCut(this.#lines[0].line);
  }
}
