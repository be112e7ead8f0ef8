// Signs that a route's rows, though playable, do not mean what they were taken for.
import { quote, type Warning } from "../../errors.ts";
import { groupBy } from "../../math/group.ts";
import { ROUTE_COLUMNS, type RouteOptions, type RouteRow } from "./schema.ts";

/** Radians: a full turn, generously rounded. */
const FULL_TURN = 6.3;
/** Seconds: about twelve days, so a clock's time and not a scene's. */
const MAX_START_TIME = 1e6;
/** Metres. */
const MIN_CLIMB = 3;

function spread(rows: readonly RouteRow[], column: number): number {
  let low = Infinity, high = -Infinity;
  for (const row of rows) [low, high] = [Math.min(low, row[column]), Math.max(high, row[column])];
  return high - low;
}

/** At most one warning of each kind. `placeOf` names a row for the user. */
export function routeWarnings(
  routes: readonly { readonly rows: readonly RouteRow[] }[],
  angles: RouteOptions["angles"],
  placeOf = (_route: number, row: number): string => `row ${row}`,
): Warning[] {
  const warnings: Warning[] = [],
    isWide = (value: number, column: number): boolean => column > 3 && Math.abs(value) > FULL_TURN;
  const wide = angles === "radians" ? routes.findIndex(({ rows }) => rows.some((row) => row.some(isWide))) : -1;
  if (wide >= 0) {
    const { rows } = routes[wide],
      row = rows.findIndex((row) => row.some(isWide)),
      column = rows[row].findIndex(isWide);
    warnings.push({
      code: "route-angles",
      message:
        `In ${placeOf(wide, row)}, ${ROUTE_COLUMNS[column]} is ${
          rows[row][column]
        } radians, which is more than a full ` +
        'turn. If the angles are degrees, set "angles" to "degrees".',
    });
  }
  if (routes.every(({ rows }) => rows[0][0] > MAX_START_TIME)) {
    const time = routes[0].rows[0][0];
    warnings.push({
      code: "route-starts-late",
      message: `In ${placeOf(0, 0)}, the route starts after ${time} s. Count time from the start of the scene.`,
    });
  }
  const climbs = routes.some(({ rows }) => spread(rows, 2) > MIN_CLIMB && spread(rows, 1) > 0);
  if (climbs && routes.every(({ rows }) => spread(rows, 3) === 0)) {
    warnings.push({
      code: "route-axes",
      message: "The rows move in x and y but never in z. Here y is up: if z is the height, swap the two columns.",
    });
  }
  return warnings;
}

/** A mistyped id, or a spreadsheet's row of totals, makes a route that nobody meant. */
export function idWarnings(
  routes: readonly { readonly id: string; readonly rows: readonly RouteRow[] }[],
  placeOf: (route: number, row: number) => string,
): Warning[] {
  const warnings: Warning[] = [],
    plain = (id: string): string => id.normalize("NFKC").toLowerCase().replace(/\s|\.$/g, "");
  const alike = [...groupBy(routes, ({ id }) => plain(id)).values()].find((group) => group.length > 1);
  if (alike) {
    const ids = `${quote(alike[0].id)} and ${quote(alike[1].id)}`;
    warnings.push({
      code: "route-ids-alike",
      message: `The ids ${ids} were taken for two routes. If they are one, spell them alike.`,
    });
  }
  const lone = routes.findIndex(({ rows }) => rows.length === 1);
  if (lone >= 0 && routes.length > 1) {
    warnings.push({
      code: "route-of-one-row",
      message: `In ${placeOf(lone, 0)}, ${
        quote(routes[lone].id)
      } is a route of one row, which never moves. Check its id.`,
    });
  }
  return warnings;
}
