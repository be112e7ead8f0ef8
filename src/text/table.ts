// Tables as people save them: any usual separator, decimal commas, quotes, title rows, comments and blank rows.
import { PosewireError, quote } from "../errors.ts";
import { type Line, splitLines } from "./lines.ts";
import { type DecimalMark, decimalMarkOf, isMissing, parseNumber } from "./number.ts";

export interface Dialect {
  /** A space stands for any run of spaces and tabs. */
  readonly delimiter: typeof DELIMITERS[number];
  readonly decimal: DecimalMark;
}

export interface TableRow {
  /** From 1, as an editor counts. */
  readonly line: number;
  /** Unquoted and trimmed. */
  readonly cells: readonly string[];
}

export interface Table extends Dialect {
  readonly header: TableRow | undefined;
  /** Those below the header, or from the first with a number if there is none. */
  readonly rows: readonly TableRow[];
  /** Undefined for an empty or missing value. Refuses other text, and a `1,234` that could be either number. */
  number(row: TableRow, column: number): number | undefined;
}

/** In order of preference, since a comma may also be a decimal mark and a space may be padding. */
const DELIMITERS = ["\t", ";", "|", ",", " "] as const;
const SAMPLE_LINES = 64;
const SAMPLE_CHARACTERS = 2000;
/** Comments, Excel's `sep=;`, rules and code fences. */
const NOT_A_ROW = /^(\/\/|"?sep=.?"?$|```|[-=_*|:+,;"\s]*$)/i;
const QUOTED = /^ *"((?:[^"]|"")*)"/;

/** Each cell, unquoted and trimmed. */
export function splitCells(text: string, delimiter: Dialect["delimiter"]): string[] {
  let rest = delimiter === " " ? text.trim().replace(/\s+/g, " ") : text;
  if (!rest.includes('"')) return rest.split(delimiter).map((cell) => cell.trim());
  for (const cells: string[] = [];;) {
    const quoted = QUOTED.exec(rest), from = quoted?.[0].length ?? 0, end = rest.indexOf(delimiter, from);
    cells.push(((quoted?.[1].replaceAll('""', '"') ?? "") + rest.slice(from, end < 0 ? undefined : end)).trim());
    if (end < 0) return cells;
    rest = rest.slice(end + 1);
  }
}

/** False for a line that holds no cell. A line that begins with `#` may be a header, and so is a row. */
export const isRow = ({ text }: Line): boolean => !NOT_A_ROW.test(text.trim());
/** Begins with `#`, but not with a spreadsheet's `#N/A`. */
const isComment = ({ cells }: TableRow): boolean => cells[0].startsWith("#") && !isMissing(cells[0]);

const isNumber = (cell: string): boolean => (parseNumber(cell, ".") ?? parseNumber(cell, ",")) !== undefined;

/**
 * The separator that puts the most digits into cells that parse as numbers, and the decimal mark that those cells show.
 */
export function sniffDialect(lines: readonly Line[]): Dialect {
  const sample = lines.slice(0, SAMPLE_LINES).map((line) => line.text.slice(0, SAMPLE_CHARACTERS));
  // Characters in numbers, not numbers: a comma cuts "1,5;2,5" into more pieces, but the middle one is no number.
  const scores = DELIMITERS.map((delimiter) =>
    sample.reduce((sum, text) => {
      const cells = splitCells(text, delimiter);
      if (cells.length === 1) return sum;
      return cells.reduce((sum, cell) => sum + (isNumber(cell) ? cell.replace(/\D/g, "").length : 0), sum + 0.5);
    }, 0)
  );
  // Spaces also cut numbers out of dates and names, so they must win clearly.
  scores[DELIMITERS.indexOf(" ")] *= 0.6;
  const delimiter = DELIMITERS[scores.indexOf(Math.max(...scores))];
  const shown = decimalMarkOf(sample.flatMap((text) => splitCells(text, delimiter)));
  const hasCommas = delimiter === ";" && sample.some((text) => /\d,\d/.test(text));
  return { delimiter, decimal: shown ?? (hasCommas ? "," : ".") };
}

/** A column's name with case, spaces, punctuation and a unit in brackets set aside: `Time (s)` gives `time`. */
export const columnKey = (name: string): string =>
  name.normalize("NFKC").toLowerCase().replace(/\([^()]*\)|\[[^[\]]*\]|[^\p{L}\p{N}]/gu, "");

/** Joins the lines of a quoted cell that holds a line break. */
function joinQuoted(lines: readonly Line[]): Line[] {
  const joined: Line[] = [], isOdd = ({ text }: Line): boolean => text.split('"').length % 2 === 0;
  for (let i = 0; i < lines.length; i++) {
    const opens = isOdd(lines[i]) && /(^|[,;\t])"/.test(lines[i].text);
    const more = opens ? lines.slice(i + 1, i + SAMPLE_LINES).findIndex(isOdd) + 1 : 0;
    joined.push({ ...lines[i], text: lines.slice(i, i + more + 1).map((line) => line.text).join("\n") });
    i += more;
  }
  return joined;
}

/**
 * A whole table. The header is the first row that `isHeader` accepts; by default, the fullest row of words above the
 * first row that is mostly numbers. Rows above it are titles, and are left out.
 */
export function readTable(
  text: string,
  { isHeader }: { isHeader?: (cells: readonly string[]) => boolean } = {},
): Table {
  const lines = joinQuoted(splitLines(text)).filter(isRow), { delimiter, decimal } = sniffDialect(lines);
  const all = lines.map(({ line, text }) => ({ line, cells: splitCells(text, delimiter) }));
  const filled = (row: TableRow): number => row.cells.filter(Boolean).length;
  const widest = all.slice(0, SAMPLE_LINES).reduce((max, row) => Math.max(max, isComment(row) ? 0 : filled(row)), 0);
  const first = all.findIndex((row) => !isComment(row) && 2 * filled(row) > widest && row.cells.some(isNumber));
  const header = isHeader
    ? all.find((row) => isHeader(row.cells))
    : all.slice(0, first < 0 ? 1 : first).find((row) => 2 * filled(row) > widest && !row.cells.some(isNumber));
  const rows = all.slice(header ? all.indexOf(header) + 1 : Math.max(first, 0)).filter((row) => !isComment(row));
  const shown = decimalMarkOf(rows.flatMap((row) => row.cells));

  function number({ line, cells }: TableRow, column: number): number | undefined {
    const cell = cells[column] ?? "", value = parseNumber(cell, shown ?? decimal);
    if (isMissing(cell)) return undefined;
    const isAmbiguous = !shown && decimal === "." && /^[^,]*,[^,]*$/.test(cell);
    if (value !== undefined && !isAmbiguous) return value;
    const name = header?.cells[column] ? quote(header.cells[column]) : column + 1;
    const remedy = value === undefined
      ? "Give a number"
      : "Its comma may mark decimals or thousands: use a point, or none";
    throw new PosewireError("invalid-table", `In line ${line}, column ${name} is ${quote(cell)}. ${remedy}.`);
  }
  return { delimiter, decimal: shown ?? decimal, header, rows, number };
}
