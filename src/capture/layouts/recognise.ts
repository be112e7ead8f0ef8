// Tells the text layouts apart from their first lines.
import { PosewireError, quote } from "../../errors.ts";
import type { Line } from "../../text/lines.ts";
import { parseNumber } from "../../text/number.ts";
import { type Dialect, sniffDialect, splitCells } from "../../text/table.ts";
import type { ChunkBuilder } from "../chunk-builder.ts";
import type { WarnOnce } from "../frame.ts";
import type { Reading } from "../options.ts";
import { Cells, type LineLayout, widthOf } from "./cells.ts";
import { isK2Line, K2Layout } from "./k2.ts";
import { findNtuStart, NtuLayout } from "./ntu.ts";
import { STACKED_DELIMITER, StackedLayout, stackedWidth } from "./stacked.ts";
import { guessPlan, planFromLabels, planFromOption } from "./table-guess.ts";
import { joinHeaderRows, planFromHeader, type TablePlan } from "./table-header.ts";
import { TableLayout } from "./table.ts";
import { tupleLayout, tupleSeparator, withoutBrackets } from "./tuples.ts";

const MAX_TITLE_ROWS = 64;
/** 21 joints with a few missing. */
const MIN_NUMBERS = 45;

export const isCommentLine = ({ text }: Line): boolean => /^\s*#(?![a-z/0]+[!?]?\s*[,;\t])/i.test(text);
/** Whether a line has enough digits to be a whole body, and not a title or the zeros of an empty room. */
export const hasBodyDigits = ({ text }: Line): boolean => /^(?:[^1-9]*[1-9]){100}/.test(text);

export interface Recognition {
  readonly layout: LineLayout;
  /** The index of the first line that is the layout's to read. */
  readonly start: number;
}

function findHeader(sample: readonly Line[], dialect: Dialect): { plan: TablePlan; start: number } | undefined {
  const rows = sample.slice(0, MAX_TITLE_ROWS).map(({ text }) =>
    splitCells(text.replace(/^#\s+/, ""), dialect.delimiter)
  );
  for (const [i, cells] of rows.entries()) {
    const { line } = sample[i];
    const plan = planFromHeader(cells, line) ?? (i > 0 && planFromHeader(joinHeaderRows(rows[i - 1], cells), line));
    if (plan) return { plan, start: i + 1 };
  }
  return undefined;
}

function findBareRows(sample: readonly Line[], dialect: Dialect, reading: Reading): { plan: TablePlan; start: number } {
  const { delimiter, decimal } = dialect, { columns } = reading;
  const rows = sample.map(({ line, text }) => new Cells(line, splitCells(text, delimiter), decimal));
  const numbers = ({ texts }: Cells): number[] => texts.flatMap((text) => parseNumber(text, decimal) ?? []);
  // pandas heads unnamed columns 0, 1, 2 and so on.
  const isData = (values: number[]): boolean =>
    values.length >= MIN_NUMBERS && values.some((value, i) => value !== values[0] + i);
  const data = rows.filter((cells, i) => !isCommentLine(sample[i]) && isData(numbers(cells)));
  if (data.length === 0) {
    throw new PosewireError(
      "not-a-recording",
      `The input begins ${quote(sample[0].text)}, and has no row of joints. Give kinect2 body frames or other JSON, ` +
        "a table with a body on each row or a header that names the joints, an NTU .skeleton file, or K2 asset text.",
    );
  }
  const full = data.filter((cells) => numbers(cells).filter(Boolean).length >= MIN_NUMBERS);
  const judged = full.length > 0 ? full : data, widths = judged.map(({ texts }) => widthOf(texts));
  // The usual width, so that one faulty row is refused by its number. Of two, the shorter was cut off.
  const width = widths.sort((a, b) => a - b)[widths.length >> 1];
  let start = rows.indexOf(data[0]);
  const header = rows.slice(0, start).find((cells) => 2 * (widthOf(cells.texts) - numbers(cells).length) > width);
  const plan = columns
    ? planFromOption(columns, judged, width)
    : planFromLabels(judged, width) ?? guessPlan(judged, width, reading, header);
  const leading = Math.min(...plan.joints.flatMap((joint) => joint?.x ?? []));
  // A lone number above the rows is their count, unless they begin with a time.
  const isEmptyFrame = (cells: Cells): boolean =>
    numbers(cells).length === widthOf(cells.texts) && cells.isBlankFrom(leading) &&
    (widthOf(cells.texts) > leading + 1 || (plan.time !== undefined && widthOf(cells.texts) > plan.time));
  while (start > 0 && isEmptyFrame(rows[start - 1])) start--;
  return { plan, start };
}

export function recognise(sample: readonly Line[], builder: ChunkBuilder, warn: WarnOnce): Recognition {
  const json = sample.slice(0, MAX_TITLE_ROWS).find(({ text }) => /^\s*(\[\s*)?[[{]\s*("|$)/.test(text));
  if (json && !sample.some((line) => hasBodyDigits(line) && !/[[{]/.test(line.text))) {
    const message = `JSON begins in line ${json.line}, after other text. Remove the lines before it.`;
    throw new PosewireError("invalid-json", message);
  }
  if (sample.slice(0, MAX_TITLE_ROWS).some(isK2Line)) {
    builder.layout = "k2";
    return {
      layout: new K2Layout(builder, sample),
      start: sample.findIndex((line) => isK2Line(line) || hasBodyDigits(line)),
    };
  }
  const separator = tupleSeparator(sample.filter(hasBodyDigits).slice(0, MAX_TITLE_ROWS));
  if (separator === undefined) return recogniseTable(sample, builder, warn);
  const { layout, start } = recogniseTable(sample.map((line) => withoutBrackets(line, separator)), builder, warn);
  return { layout: tupleLayout(layout, separator), start };
}

function recogniseTable(sample: readonly Line[], builder: ChunkBuilder, warn: WarnOnce): Recognition {
  const full = sample.filter(hasBodyDigits), wordy = sample.filter(({ text }) => /[^\d\s]/.test(text));
  const dialect = sniffDialect(full.length > 0 ? full : wordy.length > 0 ? wordy : sample);
  const header = builder.options.columns ? undefined : findHeader(sample, dialect);
  const ntu = header ? -1 : findNtuStart(sample.map(({ text }) => splitCells(text, dialect.delimiter)));
  if (ntu >= 0) {
    builder.layout = "ntu";
    return { layout: new NtuLayout(builder, dialect, warn), start: ntu };
  }
  builder.layout = header ? "table" : "bare-table";
  const width = header ? undefined : stackedWidth(sample, dialect);
  if (width === undefined) {
    const { plan, start } = header ?? findBareRows(sample, dialect, builder.options);
    return { layout: new TableLayout(builder, dialect, plan, warn), start };
  }
  const bodies: Line[] = [], joined = { ...dialect, delimiter: STACKED_DELIMITER } as const, ignore = (): void => {};
  const trial = new StackedLayout(dialect, width, { add: (line) => bodies.push(line) > 0, finish: ignore }, ignore);
  for (const line of sample) trial.add(line);
  const table = new TableLayout(builder, joined, findBareRows(bodies, joined, builder.options).plan, warn);
  const onCut = (line: number): void =>
    warn(
      "cut-off",
      `The last body, from line ${line} on, is cut off and was left out. If it is whole, a line above is missing.`,
    );
  return { layout: new StackedLayout(dialect, width, table, onCut), start: 0 };
}
