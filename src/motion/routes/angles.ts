// The angles of a route's rows, made ready for plain linear interpolation.
import { DEGREE } from "../../math/scalar.ts";
import type { RouteRow, RouteSettings } from "./schema.ts";

/** Radians. A turn this near to a half turn is one, rounded when it was typed, and always goes the positive way. */
const HALF_TURN_SLACK = 1e-3;
/** Seconds that a route without angles takes to turn a corner, centred on the corner. */
const CORNER_SECONDS = 0.5;
/** Metres. A shorter step over the ground has no heading. */
const MIN_STEP = 1e-6;

/** The angle that equals `to` and is nearest to `from`. */
function nearest(from: number, to: number): number {
  return to - 2 * Math.PI * Math.ceil((to - from - Math.PI - HALF_TURN_SLACK) / (2 * Math.PI));
}

/** Rows that face along each leg, with more rows on the legs where the turns begin and end. */
function facingTravel(rows: readonly RouteRow[]): number[][] {
  const steps = rows.slice(1).map((to, i) => {
    const dx = to[1] - rows[i][1], dz = to[3] - rows[i][3];
    return Math.hypot(dx, dz) > MIN_STEP ? Math.atan2(dx, dz) : undefined;
  });
  let heading = steps.find((step) => step !== undefined) ?? 0;
  const headings = steps.map((step) => heading = nearest(heading, step ?? heading));

  return rows.flatMap((row, i) => {
    const before = headings[i - 1] ?? headings[0] ?? 0, after = headings[i] ?? before;
    const corner = [row[0], row[1], row[2], row[3], (before + after) / 2, 0, 0], next = rows[i + 1];
    const share = next ? CORNER_SECONDS / 2 / (next[0] - row[0]) : 1;
    if (share > 0.45) return [corner];
    const along = (t: number): number[] => [...[0, 1, 2, 3].map((k) => row[k] + t * (next[k] - row[k])), after, 0, 0];
    return [corner, along(share), along(1 - share)];
  });
}

/** Rows of all seven columns, in radians, with no angle more than a half turn from the one before it. */
export function unwrappedRows({ rows, facing, angles }: RouteSettings): number[][] {
  if (facing === "travel" || rows[0].length === 4) return facingTravel(rows);
  const unit = angles === "degrees" ? DEGREE : 1, last = [0, 0, 0];
  return rows.map((row) => {
    for (let k = 0; k < 3; k++) last[k] = nearest(last[k], unit * (row[4 + k] ?? 0));
    return [row[0], row[1], row[2], row[3], ...last];
  });
}
