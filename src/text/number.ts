// Numbers as spreadsheets and people write them.

export type DecimalMark = "." | ",";

const PLAIN = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const GROUPED = { ".": /^[+-]?[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?$/, ",": /^[+-]?[1-9]\d{0,2}([. ']\d{3})+(,\d*)?$/ };
/** What `tidy` may change. */
const UNTIDY = /[^\w.,+-]|-$/;
const MISSING =
  /^(|-+|\?|[+-]?(nan|nan\(ind\)|inf|infinity|∞)|-?1\.#(inf|ind|qnan)\d*|null|none|n\/?a|#[a-z/0]+[!?]?)$/i;

/** Whether a cell says that there is no value: empty, `NaN`, `null`, `N/A`, an infinity or a spreadsheet's error. */
export const isMissing = (cell: string): boolean => MISSING.test(cell);

/** Folds full-width digits, no-break spaces, the true minus sign, and accountants' (1.5) and 1.5-. */
const tidy = (cell: string): string =>
  cell.normalize("NFKC").trim().replace(/[−–]/g, "-").replace(/^\((\d[^()]*)\)$|^(\d[^-]*)-$/, "-$1$2");

/** Undefined for a cell that is not a finite number with this decimal mark. Thousands may be grouped. */
export function parseNumber(cell: string, decimal: DecimalMark = "."): number | undefined {
  let text = cell;
  if (decimal === "," || !PLAIN.test(text)) {
    if (UNTIDY.test(cell)) text = tidy(cell);
    if (GROUPED[decimal].test(text)) text = text.replace(decimal === "." ? /[, ']/g : /[. ']/g, "");
    if (decimal === ",") text = text.replace(",", ".");
    if (!PLAIN.test(text)) return undefined;
  }
  const value = Number(text);
  return Number.isFinite(value) ? value : undefined;
}

/** The mark that most of these cells show, if any does: `1,5` and `0.25` show theirs, and `1,234` shows nothing. */
export function decimalMarkOf(cells: readonly string[]): DecimalMark | undefined {
  let commas = 0, points = 0;
  for (const cell of cells) {
    const withPoint = parseNumber(cell, "."), withComma = parseNumber(cell, ",");
    if (withPoint === undefined && withComma !== undefined) commas++;
    else if (withPoint !== undefined && cell.includes(".") && (withComma ?? withPoint) === withPoint) points++;
  }
  return commas > points ? "," : points > 0 ? "." : undefined;
}
