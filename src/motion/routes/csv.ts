// Route CSV: one route, or many by an id column. Each line is a row of its own, so a short one never shifts the rest.
import { PosewireError, quote, type Warning } from "../../errors.ts";
import { DEGREE } from "../../math/scalar.ts";
import { decodeText } from "../../text/decode.ts";
import { readAs } from "../../text/file-kind.ts";
import { splitLines } from "../../text/lines.ts";
import { parseNumber } from "../../text/number.ts";
import { readTable, splitCells, type Table, type TableRow } from "../../text/table.ts";
import { countedColumns, isRouteHeader, namedColumns, refuseRoute, type RouteColumns, rowWidth } from "./columns.ts";
import { idWarnings, routeWarnings } from "./warnings.ts";
import { findRowFault, ROUTE_COLUMNS, type RouteOptions, type RouteRow } from "./schema.ts";

export interface RouteFile {
  /** In order of first mention. Without an id column there is one route, whose id is "1". */
  readonly routes: readonly { readonly id: string; readonly rows: readonly RouteRow[] }[];
  readonly warnings: readonly Warning[];
}

export interface RouteFileOptions {
  /** For messages. */
  readonly name: string;
  /** The unit of angles whose header names none, and of all angles in the result. Give `Route` the same. */
  readonly angles?: RouteOptions["angles"];
}

/** The table, with rows of numbers that were too short to be told from a title put back. */
function routeTable(text: string): Table {
  const named = readTable(text, { isHeader: isRouteHeader });
  if (named.header) return named;
  const table = readTable(text), first = table.rows[0], { header, delimiter, decimal } = table;
  // Words over every column are a header with names that we do not know. Fewer are a title.
  if (!first || header && rowWidth(header) >= rowWidth(first)) return table;
  const short = splitLines(text).filter(({ line }) => line < first.line)
    .map(({ line, text }) => ({ line, cells: splitCells(text, delimiter) }))
    .filter(({ cells }) => cells.filter((cell) => parseNumber(cell, decimal) !== undefined).length > 1);
  return { ...table, header: undefined, rows: [...short, ...table.rows] };
}

function readRow(table: Table, row: TableRow, { values, width }: RouteColumns, angleUnit: number): number[] {
  const found = row.cells.length < width ? row.cells.length : Math.max(rowWidth(row), width);
  if (found !== width) {
    const remedy = found < width
      ? "Fill in what is missing"
      : "Remove the rest, and quote any value with a comma in it";
    throw refuseRoute(`Line ${row.line} has ${found} values, where ${width} were expected. ${remedy}.`);
  }
  const count = values.slice(4).some(Boolean) ? 7 : 4;
  return ROUTE_COLUMNS.slice(0, count).map((name, k) => {
    const column = values[k];
    if (!column) return 0;
    const value = table.number(row, column.index);
    if (value === undefined) {
      throw refuseRoute(
        `In line ${row.line}, ${name} is ${quote(row.cells[column.index])}. Give a number, or remove the row.`,
      );
    }
    return column.unit === undefined ? value : value * (column.unit / (k > 3 ? angleUnit : 1));
  });
}

function parseRoutes(text: string, angles: RouteOptions["angles"]): RouteFile {
  const table = routeTable(text), { header } = table, warnings: Warning[] = [];
  // Files joined end to end repeat their header.
  const heading = header?.cells.join(), lines = table.rows.filter(({ cells }) => cells.join() !== heading);
  if (lines.length === 0) throw refuseRoute(`There are no rows. Give lines of ${ROUTE_COLUMNS.join(",")}.`);
  const columns = header ? namedColumns(header, lines, warnings) : countedColumns(table, warnings);

  const byId = new Map<string, { lines: TableRow[]; rows: number[][] }>();
  for (const line of lines) {
    const row = readRow(table, line, columns, angles === "degrees" ? DEGREE : 1);
    const id = columns.id === undefined ? "1" : line.cells[columns.id].normalize();
    if (!id) throw refuseRoute(`In line ${line.line}, the id is empty. Give every row the id of its route.`);
    const route = byId.get(id) ?? { lines: [], rows: [] };
    byId.set(id, route);
    if (route.rows.at(-1)?.every((value, k) => value === row[k])) continue;
    route.lines.push(line);
    route.rows.push(row);
  }

  const routes = [...byId].map(([id, { lines, rows }]) => {
    const fault = findRowFault(rows);
    if (!fault) return { id, rows };
    const { row, column = 0, remedy } = fault, { line, cells } = lines[row];
    const hint = column === 0 && columns.id === undefined ? ' Several routes need a header with an "id" column.' : "";
    const value = quote(cells[columns.values[column]?.index ?? 0]);
    throw refuseRoute(`In line ${line}, ${ROUTE_COLUMNS[column]} is ${value}: ${remedy}.${hint}`);
  });
  const all = [...byId.values()], lineOf = (route: number, row: number): string => `line ${all[route].lines[row].line}`;
  return { routes, warnings: [...warnings, ...idWarnings(routes, lineOf), ...routeWarnings(routes, angles, lineOf)] };
}

/** Reads route CSV, or refuses it with `invalid-route` and the line at fault. */
export function readRoutes(source: Uint8Array | string, { name, angles = "radians" }: RouteFileOptions): RouteFile {
  const named = (message: string): string => `Route file ${quote(name)}: ${message}`;
  try {
    const { routes, warnings } = typeof source === "string"
      ? parseRoutes(source, angles)
      : readAs("route", source, () => parseRoutes(decodeText(source), angles));
    return { routes, warnings: warnings.map(({ code, message }) => ({ code, message: named(message) })) };
  } catch (error) {
    throw error instanceof PosewireError ? refuseRoute(named(error.message)) : error;
  }
}
