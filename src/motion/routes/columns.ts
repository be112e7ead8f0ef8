// Which column of a route table is which, and in what unit: by the header's names, or else by the number of columns.
import { PosewireError, quote, type Warning } from "../../errors.ts";
import { groupBy } from "../../math/group.ts";
import { DEGREE } from "../../math/scalar.ts";
import { isMissing, parseNumber } from "../../text/number.ts";
import { columnKey, type Table, type TableRow } from "../../text/table.ts";
import { ROUTE_COLUMNS } from "./schema.ts";

export interface Column {
  readonly index: number;
  /** Turns its values into seconds, metres or radians. Undefined where the header names no unit. */
  readonly unit?: number;
}

export interface RouteColumns {
  /** In the order of `ROUTE_COLUMNS`. */
  readonly values: readonly (Column | undefined)[];
  readonly id?: number;
  /** How many cells every row has. */
  readonly width: number;
}

const NAMES: Readonly<Record<string, RegExp>> = {
  time: /^(t|time|timestamp|seconds|secs?|elapsed(time)?)$/,
  x: /^(p|pos|position|location)?x$|^xpos(ition)?$/,
  y: /^(p|pos|position|location)?y$|^ypos(ition)?$/,
  z: /^(p|pos|position|location)?z$|^zpos(ition)?$/,
  yaw: /^(yaw|heading)(angle)?$/,
  pitch: /^pitch(angle)?$/,
  roll: /^roll(angle)?$/,
  id: /^(route|agent|person|pedestrian|character|instance|track|object|vehicle|actor)?(id|name|no)?$/,
};

type Units = readonly (readonly [name: RegExp, factor: number])[];
const TIMES: Units = [[/^(s|secs?|seconds?)$/, 1], [/^(ms|msec|milliseconds?)$/, 1e-3], [/^(min|minutes?)$/, 60]];
const LENGTHS: Units = [[/^(m|met(re|er)s?)$/, 1], [/^cm$/, 0.01], [/^mm$/, 1e-3], [/^km$/, 1e3], [
  /^(ft|feet)$/,
  0.3048,
]];
const ANGLES: Units = [[/^rad(ians?)?$/, 1], [/^(°|deg(rees?)?)$/, DEGREE]];
const UNITS = [TIMES, LENGTHS, LENGTHS, LENGTHS, ANGLES, ANGLES, ANGLES];

export const refuseRoute = (message: string): PosewireError => new PosewireError("invalid-route", message);

/** What a header cell names. Its unit is in brackets, or is its last word: `Yaw (deg)`, `time_ms`, `yawDeg`. */
function readName(cell: string): { name?: string; unit?: string } {
  const nameOf = (text: string): string | undefined => {
    const key = columnKey(text);
    return key ? Object.keys(NAMES).find((name) => NAMES[name].test(key)) : undefined;
  };
  const text = cell.normalize("NFKC").replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase(), name = nameOf(text);
  if (name) return { name, unit: /[([]\s*([^()[\]]+?)\s*[)\]]/.exec(text)?.[1] ?? /°/.exec(text)?.[0] };
  const [, stem = "", unit] = /^(.*)[^a-z]([a-z]+)$/.exec(text) ?? [], stemName = nameOf(stem);
  const units = UNITS[ROUTE_COLUMNS.findIndex((column) => column === stemName)];
  return units?.some(([pattern]) => pattern.test(unit)) ? { name: stemName, unit } : {};
}

/** No name is this long, and the patterns above are slow on long text. */
const MAX_NAME_LENGTH = 80;
const namesOf = (cells: readonly string[]): ReturnType<typeof readName>[] =>
  cells.map((cell) => cell.length > MAX_NAME_LENGTH ? {} : readName(cell));

export const isRouteHeader = (cells: readonly string[]): boolean =>
  !cells.some((cell) => parseNumber(cell, ".") !== undefined) &&
  namesOf(cells).filter(({ name }) => name && name !== "id").length >= 2;

/** The number of cells up to the last that holds anything. */
export const rowWidth = ({ cells }: TableRow): number => cells.findLastIndex(Boolean) + 1;

export function namedColumns(header: TableRow, rows: readonly TableRow[], warnings: Warning[]): RouteColumns {
  const { line, cells } = header, names = namesOf(cells);
  const find = (name: string): number => {
    const all = names.flatMap((found, i) => found.name === name ? [i] : []);
    // Beside an id, a name is only a label.
    const ids = all.filter((i) => columnKey(cells[i]).endsWith("id"));
    const [first = -1, second] = ids.length > 0 ? ids : all;
    if (second === undefined) return first;
    const both = `${quote(cells[first])} and ${quote(cells[second])}`;
    throw refuseRoute(`In line ${line}, ${both} could each be the ${name} column. Rename or remove one.`);
  };
  const values = ROUTE_COLUMNS.map((name, k): Column | undefined => {
    const index = find(name);
    if (index < 0 && ["time", "x", "z"].includes(name)) {
      const found = `In line ${line}, the header ${quote(cells.join(","))} has no ${name} column`;
      throw refuseRoute(`${found}. Name the columns ${ROUTE_COLUMNS.join(", ")}; y is up.`);
    }
    if (index < 0 || k > 3 && rows.every((row) => isMissing(row.cells[index] ?? ""))) return undefined;
    const written = names[index].unit, unit = UNITS[k].find(([pattern]) => pattern.test(written ?? ""))?.[1];
    if (written === undefined || unit !== undefined) return { index, unit };
    const known = k === 0 ? "s, ms or min" : k < 4 ? "m, cm, mm, km or ft" : "rad or deg";
    throw refuseRoute(`In line ${line}, the unit of ${quote(cells[index])} is unknown. Use ${known}.`);
  });
  const unused = cells.filter((cell, i) => cell && !names[i].name);
  if (unused.length > 0) {
    warnings.push({
      code: "route-columns-unused",
      message: `These columns were not used: ${unused.slice(0, 8).map(quote).join(", ")}.`,
    });
  }
  const id = find("id");
  return { values, id: id < 0 ? undefined : id, width: rowWidth(header) };
}

/** The columns of a table with no header: the usual order, with an id wherever a column holds text, or among eight. */
export function countedColumns({ rows, decimal }: Table, warnings: Warning[]): RouteColumns {
  const tally = groupBy(rows, rowWidth);
  const [width, full] = [...tally].sort((a, b) => b[1].length - a[1].length || b[0] - a[0])[0];
  const cellsOf = (column: number): string[] => full.map(({ cells }) => cells[column]);
  const isText = (cell: string): boolean => !isMissing(cell) && parseNumber(cell, decimal) === undefined;
  const margin = full[0].cells.findIndex((_, column) => cellsOf(column).some(Boolean));
  const used = Array.from({ length: width - margin }, (_, i) => margin + i);

  let id = used.length > 8 ? undefined : used.find((column) => cellsOf(column).every(isText));
  if (id === undefined && used.length === 8) {
    // Ids are whole numbers, and under each the time runs on. Times can pass for ids, but rolls cannot: try the end first.
    const isId = (column: number, timeColumn: number): boolean => {
      const latest = new Map<string, number>();
      return full.every(({ cells }) => {
        const time = parseNumber(cells[timeColumn], decimal) ?? NaN, before = latest.get(cells[column]) ?? -Infinity;
        latest.set(cells[column], time);
        return /^\d+$/.test(cells[column]) && time > before;
      }) && latest.size < full.length;
    };
    id = isId(width - 1, margin) ? width - 1 : isId(margin, margin + 1) ? margin : undefined;
    if (id !== undefined) {
      warnings.push({
        code: "route-id-guessed",
        message: `With no header, column ${id + 1} was taken for the id. Add a header if it is not.`,
      });
    }
  }
  const values = used.filter((index) => index !== id).map((index) => ({ index }));
  if (![4, 5, 7].includes(values.length)) {
    throw refuseRoute(
      `Line ${full[0].line} has ${used.length} values, and there is no header to say what they are. ` +
        `Give a row as ${ROUTE_COLUMNS.join(",")}, or add a header.`,
    );
  }
  return { values, id, width };
}
