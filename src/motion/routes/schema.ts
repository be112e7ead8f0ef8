// A timed route as a scene gives it.
import * as z from "zod";
import { addFault, MAX_COORDINATE, MIN_LEG_SECONDS } from "../paths/schema.ts";

/** Seconds: enough for a Unix time. */
const MAX_TIME = 1e10;
export const ROUTE_COLUMNS = ["time", "x", "y", "z", "yaw", "pitch", "roll"] as const;

/** `time, x, y, z`, then optionally `yaw`, or `yaw, pitch, roll`: seconds, metres and radians. */
export type RouteRow = readonly number[];

export interface RowFault {
  readonly row: number;
  readonly column?: number;
  readonly remedy: string;
}

/** The first thing wrong with a route's rows, if anything is. */
export function findRowFault(rows: readonly RouteRow[]): RowFault | undefined {
  for (let row = 0; row < rows.length; row++) {
    const values = rows[row];
    if (![4, 5, 7].includes(values.length)) {
      return { row, remedy: "expected [time, x, y, z], then optionally yaw, or yaw, pitch and roll" };
    }
    if (values.length !== rows[0].length) {
      return { row, remedy: `expected ${rows[0].length} numbers, as in the first row` };
    }
    const column = values.findIndex((value, i) => !(Math.abs(value) <= (i === 0 ? MAX_TIME : MAX_COORDINATE)));
    if (column >= 0) {
      const unit = column === 0
        ? `seconds within ±${MAX_TIME}`
        : `${column < 4 ? "metres" : "an angle"} within ±${MAX_COORDINATE}`;
      return { row, column, remedy: `expected ${unit}` };
    }
    if (row > 0 && values[0] - rows[row - 1][0] < MIN_LEG_SECONDS) {
      return { row, column: 0, remedy: `expected a time after ${rows[row - 1][0]}, that of the route's row before` };
    }
  }
}

/** How rows are played, whether they come from a scene or from a file. */
export const routeOptionsSchema = z.strictObject({
  before: z.enum(["absent", "hold"]).default("absent").describe("Until its first row, `hold` stands at that row."),
  after: z.enum(["remove", "hold", "loop"]).default("remove").describe("What follows the last row."),
  facing: z.enum(["rows", "travel"]).default("rows").describe(
    "`travel` ignores the rows' angles and faces the way it moves, as do rows without angles.",
  ),
  angles: z.enum(["radians", "degrees"]).default("radians").describe("The unit of yaw, pitch and roll."),
});

export const routeRowsSchema = z.array(z.array(z.number())).min(1).superRefine((rows, context) => {
  const fault = findRowFault(rows);
  if (!fault) return;
  const { row, column, remedy } = fault;
  if (column === undefined) addFault(context, [row], rows[row], remedy);
  else addFault(context, [row, column], rows[row][column], remedy);
}).describe("Rows [time, x, y, z, yaw, pitch, roll] in order of time. The last two or three may be left out.");

export type RouteOptions = z.output<typeof routeOptionsSchema>;
export type RouteSettings = RouteOptions & { readonly rows: readonly RouteRow[] };
