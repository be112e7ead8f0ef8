// Tells the text layouts apart from their first lines.
import { PosewireError, quote } from "../../errors.ts";
import type { Line } from "../../text/lines.ts";
import { type Dialect, sniffDialect, splitCells } from "../../text/table.ts";
import type { ChunkBuilder } from "../chunk-builder.ts";
import type { WarnOnce } from "../frame.ts";
import type { Reading } from "../options.ts";
import { type Cells, type LineLayout, SampleCells, widthOf } from "./cells.ts";
import { CountedLayout } from "./counted.ts";
import { isK2Line, K2Layout } from "./k2.ts";
import { planFromLabelColumn, planFromLabels } from "./labelled-rows.ts";
import { MSR } from "./msr.ts";
import { NTU } from "./ntu.ts";
import { fitPlan } from "./plan-fit.ts";
import { STACKED_COUNTS, STACKED_DELIMITER, StackedLayout, stackedWidth, type Stacking } from "./stacked.ts";
import { guessPlan, planFromOption } from "./table-guess.ts";
import { joinHeaderRows, planFromHeader } from "./table-header.ts";
import type { TablePlan } from "./table-plan.ts";
import { TableLayout } from "./table.ts";
import { tupleLayout, tupleSeparator, withoutBrackets } from "./tuples.ts";

const MAX_TITLE_ROWS = 64;
/** 21 joints with a few missing. */
const MIN_NUMBERS = 45;

export const isCommentLine = ({ text }: Line): boolean => /^\s*#(?![a-z/0]+[!?]?\s*[,;\t])/i.test(text);
/** Whether a line has enough digits to be a whole body, and not a title or the zeros of an empty room. */
export const hasBodyDigits = ({ text }: Line): boolean => /^(?:[^1-9]*[1-9]){100}/.test(text);

interface Recognition {
  readonly layout: LineLayout;
  /** The index of the first line that is the layout's to read. */
  readonly start: number;
}

interface FoundPlan {
  readonly plan: TablePlan;
  readonly start: number;
}

const cellsOf = (lines: readonly Line[], { delimiter, decimal }: Dialect): Cells[] =>
  lines.map(({ line, text }) => new SampleCells(line, splitCells(text, delimiter), decimal));

const numbersIn = (cells: Cells): number[] =>
  cells.texts.map((_, column) => cells.numberOrNone(column)).filter((value) => value !== undefined);

/** Every header names an x. Looking for one first spares reading each number of a bare table as a column's name. */
const mayBeHeader = ({ text }: Line): boolean => /x/i.test(text.normalize("NFKC"));

/** `rows` are the sample's cells. The header may be on one row, or on two. */
function findHeader(
  sample: readonly Line[],
  rows: readonly Cells[],
  { delimiter }: Dialect,
  reading: Reading,
): FoundPlan | undefined {
  const namesAt = (i: number): string[] => splitCells(sample[i].text.replace(/^#\s+/, ""), delimiter);
  const candidates = sample.slice(0, MAX_TITLE_ROWS).map(mayBeHeader);
  for (let i = 0; i < candidates.length; i++) {
    if (!candidates[i] && !candidates[i - 1]) continue;
    const planOf = (names: string[]): TablePlan | undefined =>
      planFromHeader(names, sample[i].line, rows.slice(i + 1), reading);
    const plan = planOf(namesAt(i)) ?? (i > 0 && planOf(joinHeaderRows(namesAt(i - 1), namesAt(i))));
    if (plan) return { plan, start: i + 1 };
  }
  return undefined;
}

/** For a table with no header and a body on each row. `rows` are the sample's cells. */
function findBareRows(
  sample: readonly Line[],
  rows: readonly Cells[],
  reading: Reading,
  jointWidth?: number,
): FoundPlan {
  // pandas heads unnamed columns 0, 1, 2 and so on.
  const isData = (values: number[]): boolean =>
    values.length >= MIN_NUMBERS && values.some((value, i) => value !== values[0] + i);
  const data = rows.filter((cells, i) => !isCommentLine(sample[i]) && isData(numbersIn(cells)));
  if (data.length === 0) {
    throw new PosewireError(
      "not-a-recording",
      `The input begins ${quote(sample[0].text)}, and has no row of joints. Give kinect2 body frames or other JSON, ` +
        "a table with a body or a named joint on each row, an NTU or MSR skeleton file, or the Unity asset's text.",
    );
  }
  const full = data.filter((cells) => numbersIn(cells).filter(Boolean).length >= MIN_NUMBERS);
  const judged = full.length > 0 ? full : data, widths = judged.map(({ texts }) => widthOf(texts));
  // The usual width, so that one faulty row is refused by its number. Of two, the shorter was cut off.
  const width = widths.sort((a, b) => a - b)[widths.length >> 1];
  let start = rows.indexOf(data[0]);
  const header = rows.slice(0, start).find((cells) => 2 * (widthOf(cells.texts) - numbersIn(cells).length) > width);
  const bare = { rows: judged, width, header, jointWidth };
  const plan = reading.columns
    ? planFromOption(reading.columns, bare, reading)
    : planFromLabels(judged, width, reading) ?? guessPlan(bare, reading);
  const leading = Math.min(...plan.joints.flatMap((joint) => joint?.x ?? []));
  // A lone number above the rows is their count, unless they begin with a time.
  const isEmptyFrame = (cells: Cells): boolean =>
    numbersIn(cells).length === widthOf(cells.texts) && cells.isBlankFrom(leading) &&
    (widthOf(cells.texts) > leading + 1 || (plan.time !== undefined && widthOf(cells.texts) > plan.time));
  while (start > 0 && isEmptyFrame(rows[start - 1])) start--;
  return { plan, start };
}

/** Tries each number of lines that a body may have, and first those that leave none over. */
function findStacked(
  sample: readonly Line[],
  dialect: Dialect,
  width: number,
  reading: Reading,
): { stacking: Stacking; plan: TablePlan; bodies: Cells[] } {
  const counts = STACKED_COUNTS.filter((count) => count <= sample.length)
    .sort((a, b) => Math.sign(sample.length % a) - Math.sign(sample.length % b));
  let refusal: unknown;
  for (const count of counts) {
    const stacking = { dialect, width, count }, bodies: Line[] = [], ignore = (): void => {};
    const trial = new StackedLayout(stacking, { add: (line) => bodies.push(line) > 0, finish: ignore }, ignore);
    for (const line of sample) trial.add(line);
    if (bodies.length === 0) continue;
    try {
      const rows = cellsOf(bodies, { ...dialect, delimiter: STACKED_DELIMITER });
      return { stacking, plan: findBareRows(bodies, rows, reading, width).plan, bodies: rows };
    } catch (error) {
      if (!(error instanceof PosewireError)) throw error;
      refusal ??= error;
    }
  }
  throw refusal;
}

/** Chooses the layout that reads a recording whose first lines are `sample`, and tells `builder` its name. */
export function recognise(sample: readonly Line[], builder: ChunkBuilder, warn: WarnOnce): Recognition {
  const json = sample.slice(0, MAX_TITLE_ROWS).find(({ text }) => /^\s*(\[\s*)?[[{]\s*("|$)/.test(text));
  if (json && !sample.some((line) => hasBodyDigits(line) && !/[[{]/.test(line.text))) {
    const message = `JSON begins in line ${json.line}, after other text. Remove the lines before it.`;
    throw new PosewireError("invalid-json", message);
  }
  if (sample.slice(0, MAX_TITLE_ROWS).some(isK2Line)) {
    builder.layout = sample.some(({ text }) => /k4b/i.test(text.slice(0, 32))) ? "k4b" : "k2";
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
  const full = sample.filter(hasBodyDigits),
    wordy = sample.filter(({ text }) => /[^\d\s]/.test(text)),
    { options } = builder;
  const dialect = sniffDialect(full.length > 0 ? full : wordy.length > 0 ? wordy : sample);
  const rows = cellsOf(sample, dialect);
  const tableOf = (plan: TablePlan, firstRows: readonly Cells[], delimiter = dialect.delimiter): TableLayout =>
    new TableLayout(builder, { ...dialect, delimiter }, fitPlan(plan, firstRows, warn), warn);
  const header = options.columns ? undefined : findHeader(sample, rows, dialect, options);
  builder.layout = header ? "table" : "bare-table";
  if (header) return { layout: tableOf(header.plan, rows.slice(header.start)), start: header.start };

  for (const format of [NTU, MSR]) {
    const start = format.findStart(rows.map(({ texts }) => texts));
    if (start < 0) continue;
    builder.layout = format.layout;
    return { layout: new CountedLayout(format, builder, dialect, warn), start };
  }
  // Rows with a joint each may have a title too.
  const first = Math.max(
    0,
    rows.slice(0, MAX_TITLE_ROWS).findIndex((cells, i) => !isCommentLine(sample[i]) && numbersIn(cells).length >= 3),
  );
  const labelled = options.columns ? undefined : planFromLabelColumn(rows.slice(first), options);
  if (labelled) return { layout: tableOf(labelled, rows.slice(first)), start: first };
  const width = stackedWidth(sample.slice(first), dialect);
  if (width === undefined) {
    const { plan, start } = findBareRows(sample, rows, options);
    return { layout: tableOf(plan, rows.slice(start)), start };
  }
  const jointLines = sample.slice(first).filter((line) => !isCommentLine(line));
  const { stacking, plan, bodies } = findStacked(jointLines, dialect, width, options);
  return { layout: new StackedLayout(stacking, tableOf(plan, bodies, STACKED_DELIMITER), warn), start: first };
}
