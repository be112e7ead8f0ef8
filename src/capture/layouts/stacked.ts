// A table with no header and a joint on each line, read as one with a body on each line.
import { JOINT_COUNT } from "../../kernels/body-layout.ts";
import type { Line } from "../../text/lines.ts";
import { type Dialect, parseNumber, splitCells } from "../../text/table.ts";
import { type LineLayout, widthOf } from "./cells.ts";
import { JOINT_PATTERNS } from "./table-guess.ts";

/** Tabs, since a decimal comma may be inside a cell. */
export const STACKED_DELIMITER = "\t";

/** How many values each line has, if the lines are single joints. */
export function stackedWidth(lines: readonly Line[], { delimiter, decimal }: Dialect): number | undefined {
  const rows = lines.slice(0, JOINT_COUNT).map(({ text }) => splitCells(text, delimiter)), width = widthOf(rows[0]);
  const isJoint = (cells: string[]): boolean =>
    widthOf(cells) === width && parseNumber(cells[0], decimal) !== undefined;
  const fits = rows.length === JOINT_COUNT && rows.every(isJoint);
  return fits && JOINT_PATTERNS.some((fields) => fields.length === width) ? width : undefined;
}

/** Hands every 25 lines to `body` as one, under the number of the first. */
export class StackedLayout implements LineLayout {
  readonly #dialect: Dialect;
  readonly #width: number;
  readonly #body: LineLayout;
  readonly #onCut: (line: number) => void;
  #lines: Line[] = [];

  constructor(dialect: Dialect, width: number, body: LineLayout, onCut: (line: number) => void) {
    this.#dialect = dialect;
    this.#width = width;
    this.#body = body;
    this.#onCut = onCut;
  }

  add(line: Line): boolean {
    const cells = splitCells(line.text, this.#dialect.delimiter);
    if (cells.length < this.#width) return false;
    const text = cells.slice(0, Math.max(this.#width, widthOf(cells))).join(STACKED_DELIMITER);
    if (this.#lines.push({ ...line, text }) < JOINT_COUNT) return true;
    const lines = this.#lines.splice(0);
    return this.#body.add({ ...lines[0], text: lines.map(({ text }) => text).join(STACKED_DELIMITER) });
  }

  finish(): void {
    this.#body.finish();
    if (this.#lines.length > 0) this.#onCut(this.#lines[0].line);
  }
}
