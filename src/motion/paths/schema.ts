// The fields of a path: those of its shape, which sampling shares, and those of following it in a scene.
import * as z from "zod";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { EASE_NAMES } from "../ease.ts";
import { CURVE_NAMES, samePoint } from "./curves.ts";

const MAX_POINTS = 2000;
/** Metres: enough for map coordinates. */
export const MAX_COORDINATE = 1e7;
/** Seconds. */
const MAX_SECONDS = 1e7;
export const MIN_LEG_SECONDS = 1e-6;
/** Metres a second. */
export const WALKING_SPEED = 1.4;

const coordinate = z.number().min(-MAX_COORDINATE).max(MAX_COORDINATE);
const vector = z.tuple([coordinate, coordinate, coordinate], "expected [x, y, z]");
const seconds = z.number().min(0).max(MAX_SECONDS);

const pointsField = (min: number): z.ZodArray<typeof vector> =>
  z.array(vector).min(min).max(MAX_POINTS).describe(
    `${min} to ${MAX_POINTS} points [x, y, z] to pass through, in metres, each coordinate within ±${MAX_COORDINATE}.`,
  );

export const shapeFields = {
  points: pointsField(2),
  curve: z.enum(CURVE_NAMES).default("centripetal").describe(
    "`centripetal` makes no loops or kinks between unevenly spaced points. `dotween` is DOTween's Catmull-Rom, " +
      "`hermite` takes `tangents`, and `rounded` passes each point along the bisector of its legs. `smooth` is that, " +
      "smoothed toward continuous acceleration, and `timed` is like it, but reaches the points at their `times`.",
  ),
  closed: z.boolean().default(false).describe("Return to the first point."),
  tangents: z.array(vector).optional().describe("For `hermite`: one [x, y, z] a point, in metres per leg."),
  times: z.array(seconds).optional().describe(
    "The second at which each point is reached, and for a closed path one more for the return.",
  ),
  constantSpeed: z.boolean().default(false).describe(
    "Move along `rounded`, `smooth` or `timed` at constant speed, as along the other curves, not by its own timing.",
  ),
};

interface Shape {
  points: readonly Vec3[];
  curve: string;
  closed: boolean;
  tangents?: readonly Vec3[];
  times?: readonly number[];
  waits?: readonly number[];
  leadIn?: boolean;
}

export function addFault(context: z.RefinementCtx, path: PropertyKey[], input: unknown, message: string): void {
  context.addIssue({ code: "custom", path, input, message });
}

function checkCount(
  context: z.RefinementCtx,
  field: string,
  list: readonly unknown[] | undefined,
  count: number,
): void {
  if (list && list.length !== count) {
    addFault(context, [field], list, `expected ${count} entries, one for each point, and found ${list.length}`);
  }
}

export function checkShape(shape: Shape, context: z.RefinementCtx): void {
  const { points, curve, closed, tangents, times, waits, leadIn } = shape;
  if (curve === "hermite" && !tangents) {
    addFault(context, ["tangents"], undefined, 'the curve "hermite" needs one [x, y, z] for each point');
  } else if (curve !== "hermite" && tangents) {
    addFault(context, ["curve"], curve, 'only "hermite" takes "tangents", so choose it or leave them out');
  }
  checkCount(context, "tangents", tangents, points.length);
  if (!times || points.length === 0) return;

  const closedByHand = !leadIn && points.length > 1 && samePoint(points[0], points.at(-1) ?? vec3.ZERO);
  if (!closed || closedByHand && times.length === points.length) checkCount(context, "times", times, points.length);
  else if (times.length !== points.length + 1) {
    addFault(
      context,
      ["times"],
      times,
      `expected ${points.length + 1} entries, one for each point and one for the return`,
    );
  }
  if (leadIn && times[0] < MIN_LEG_SECONDS) {
    addFault(context, ["times", 0], times[0], "a lead-in takes time, so give the first point a later one");
  }
  const leaves = (i: number): number => times[i] + (waits?.[i] ?? 0);
  const early = times.findIndex((time, i) => i > 0 && time - leaves(i - 1) < MIN_LEG_SECONDS);
  if (early > 0) {
    addFault(
      context,
      ["times", early],
      times[early],
      `expected a time after ${leaves(early - 1)}, when the point before is left`,
    );
  }
}

export const pathSchema = z.strictObject({
  ...shapeFields,
  points: pointsField(1),
  frame: z.enum(["world", "local"]).default("world").describe(
    "`local` measures the points from where the character stands, along its own axes.",
  ),
  leadIn: z.boolean().default(false).describe("Start where the character stands, not at the first point."),
  lock: z.array(z.enum(["x", "y", "z"])).default([]).describe(
    "Axes of `frame` along which the character stays where it stands, whatever the points say.",
  ),
  duration: z.number().min(MIN_LEG_SECONDS).max(MAX_SECONDS).optional().describe(
    "Seconds for one pass, waits included.",
  ),
  speed: z.number().min(1e-6).max(1e6).optional().describe(
    `Mean metres a second while moving. Without \`duration\` or \`times\`, it is ${WALKING_SPEED}.`,
  ),
  waits: z.array(seconds).optional().describe("Seconds to stand at each point."),
  names: z.array(z.string().max(200).nullable()).optional().describe("A name, or null, for each point's events."),
  ease: z.enum(EASE_NAMES).default("linear").describe(
    "Applies from stop to stop, or to each leg if there are `times`.",
  ),
  loop: z.enum(["none", "repeat", "pingpong"]).default("none").describe("What follows the first pass."),
  passes: z.int().min(1).max(1e9).optional().describe(
    "How many passes a loop makes; out and back is two. Endless if left out.",
  ),
  facing: z.enum(["level", "path", "roll", "fixed"]).default("level").describe(
    "`level` turns along the path and stays upright, `path` also pitches on slopes, `roll` rolls with it, as through a loop, and `fixed` does not turn.",
  ),
  lookAhead: z.number().min(0).max(0.5).default(0).describe(
    "Face the point this share of the path further on. At 0, face along the curve.",
  ),
  forward: z.enum(["+z", "-z", "+x", "-x", "+y", "-y"]).default("+z").describe("The character's axis that leads."),
}).superRefine((path, context) => {
  const { points, waits, duration } = path;
  checkShape(path, context);
  checkCount(context, "waits", waits, points.length);
  checkCount(context, "names", path.names, points.length);
  if (points.length === 1 && !path.leadIn) {
    addFault(context, ["points"], points, 'expected a second point, or "leadIn": true to walk to this one');
  }
  const [first, second] = (["times", "duration", "speed"] as const).filter((field) => path[field] !== undefined);
  if (second) addFault(context, [second], path[second], `"${first}" already sets the pace, so give only one of them`);
  const waiting = waits?.reduce((sum, wait) => sum + wait, 0) ?? 0;
  if (duration !== undefined && duration - waiting < MIN_LEG_SECONDS) {
    addFault(context, ["duration"], duration, `it includes the waits, so expected more than their ${waiting} s`);
  }
  if (path.passes !== undefined && path.loop === "none") {
    addFault(context, ["passes"], path.passes, 'set "loop" to "repeat" or "pingpong", or leave it out');
  }
});

export type Path = z.output<typeof pathSchema>;
