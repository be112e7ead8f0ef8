// One pass along a path, from leaving its first knot to reaching its last: where the traveller is at each second.
import { speedAt } from "../../kernels/spline-cut.ts";
import { clamp } from "../../math/scalar.ts";
import { type EaseName, EASES, easeTurns, firstReach } from "../ease.ts";
import { hasOwnTiming } from "./curves.ts";
import type { PathKnots } from "./knots.ts";
import { type ArcLengthTable, lastAtMost } from "./arc-length-table.ts";
import { type Path, WALKING_SPEED } from "./schema.ts";

/** Half the step, as a share of a run, over which an ease's slope is taken. */
const SLOPE_STEP = 1e-6;

// A span is a part of a run that goes one way only. A run goes from one stop to the next, under one ease: from the knot
// FIRST to the knot LAST, from the time START for SECONDS. The span begins at GROUND metres along the path, with
// TRAVELLED behind it.
const FIRST = 0, LAST = 1, START = 2, SECONDS = 3, GROUND = 4, TRAVELLED = 5, SPAN_STRIDE = 6;

/** How a pass moves between any two knots. */
interface Pacing {
  readonly ease: EaseName;
  /** At each knot, what grows evenly: the curve's own parameter if `byParameter`, or else metres. */
  readonly marks: Float64Array;
  readonly byParameter: boolean;
}

/** A pass, as plain data. */
export interface Timetable extends Pacing {
  readonly seconds: number;
  /** Metres over the ground in the whole pass. */
  readonly travelled: number;
  readonly spans: Float64Array;
  readonly spanStarts: Float64Array;
}

export class Progress {
  /** The point on the curve, as `ArcLengthTable` gives it: a leg's index plus its cubic's parameter. */
  u = 0;
  /** Metres over the ground in this pass, and metres a second. */
  travelled = 0;
  speed = 0;
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** The seconds of one pass that are spent moving. */
function movingSeconds({ duration, speed, curve }: Path, knots: PathKnots, length: number): number {
  if (knots.seconds) return sum(knots.seconds);
  if (duration !== undefined) return duration - sum(knots.waits);
  return speed === undefined && curve === "timed" ? knots.points.length - 1 : length / (speed ?? WALKING_SPEED);
}

/** An ease that overshoots is held at the ends of its run. */
const eased = ({ ease }: Pacing, share: number): number => clamp(EASES[ease](share), 0, 1);

function uAt(pacing: Pacing, table: ArcLengthTable, first: number, last: number, share: number): number {
  const { marks, byParameter } = pacing, along = eased(pacing, share);
  if (along === 0 || along === 1) return along === 0 ? first : last;
  const mark = marks[first] + along * (marks[last] - marks[first]);
  return clamp(byParameter ? table.uAtParameter(mark) : table.uAtDistance(mark), first, last);
}

/** `arrivals` and `departures` are the seconds at which each knot is reached and left. */
export function planPass(
  path: Path,
  knots: PathKnots,
  table: ArcLengthTable,
): { timetable: Timetable; arrivals: number[]; departures: number[] } {
  const { ease } = path, byParameter = hasOwnTiming(path.curve) && !path.constantSpeed;
  const marks = byParameter ? table.knots : table.distances;
  const pacing = { ease, marks, byParameter },
    end = marks.length - 1,
    moving = movingSeconds(path, knots, table.length);
  // At constant speed, a timed curve's times give only its shape and its duration.
  const given = path.curve === "timed" && path.constantSpeed ? undefined : knots.seconds;

  const arrivals = [0], departures = [0], spans: number[] = [], spanStarts: number[] = [], turns = easeTurns(ease);
  let travelled = 0;
  for (let first = 0, last = 1; last <= end; last++) {
    if (!given && last < end && knots.waits[last] === 0) continue;
    const reach = marks[last] - marks[first], share = marks[end] > 0 ? reach / marks[end] : (last - first) / end;
    const start = departures[first], seconds = given?.[first] ?? moving * share;
    for (let knot = first + 1; knot <= last; knot++) {
      const behind = marks[knot] - marks[first];
      arrivals.push(start + seconds * (behind < reach ? firstReach(ease, behind / reach) : 1));
      departures.push(arrivals[knot] + knots.waits[knot]);
    }
    const grounds = turns.map((turn) => table.groundDistanceAt(uAt(pacing, table, first, last, turn)));
    for (let i = 0; i + 1 < turns.length; i++) {
      spans.push(first, last, start, seconds, grounds[i], travelled);
      spanStarts.push(start + seconds * turns[i]);
      travelled += Math.abs(grounds[i + 1] - grounds[i]);
    }
    first = last;
  }
  const tables = { spans: Float64Array.from(spans), spanStarts: Float64Array.from(spanStarts) };
  return { timetable: { ...pacing, ...tables, seconds: arrivals[end], travelled }, arrivals, departures };
}

const spanAt = ({ spanStarts }: Timetable, time: number): number => SPAN_STRIDE * lastAtMost(spanStarts, time);

/** The share of its run's seconds that lies behind. */
function shareAt({ spans }: Timetable, span: number, time: number): number {
  const start = spans[span + START], seconds = spans[span + SECONDS];
  return time < start ? 0 : time < start + seconds ? (time - start) / seconds : 1;
}

/** Metres along the curve at a time in the pass. */
export function arcLengthAt(timetable: Timetable, table: ArcLengthTable, time: number): number {
  const { spans, marks, byParameter } = timetable, at = spanAt(timetable, time);
  const first = spans[at + FIRST], last = spans[at + LAST], share = shareAt(timetable, at, time);
  if (byParameter) return table.distanceAt(uAt(timetable, table, first, last, share));
  return marks[first] + eased(timetable, share) * (marks[last] - marks[first]);
}

/** Times beyond the pass give its ends, at rest. */
export function writeProgress(timetable: Timetable, table: ArcLengthTable, time: number, out: Progress): void {
  const { spans } = timetable, at = spanAt(timetable, time), share = shareAt(timetable, at, time);
  out.u = uAt(timetable, table, spans[at + FIRST], spans[at + LAST], share);
  out.travelled = spans[at + TRAVELLED] + Math.abs(table.groundDistanceAt(out.u) - spans[at + GROUND]);
  out.speed = time < spans[at + START] || share === 1 ? 0 : speedIn(timetable, table, at, share, out.u);
}

function speedIn(timetable: Timetable, table: ArcLengthTable, span: number, share: number, u: number): number {
  const { marks, spans, byParameter } = timetable, first = spans[span + FIRST], last = spans[span + LAST];
  const before = Math.max(share - SLOPE_STEP, 0), after = Math.min(share + SLOPE_STEP, 1);
  const slope = Math.abs(eased(timetable, after) - eased(timetable, before)) / (after - before);
  const marksPerSecond = slope * (marks[last] - marks[first]) / spans[span + SECONDS];

  const leg = Math.min(Math.floor(u), last - 1), derivative = table.slopeOf(leg);
  // A cubic may be at rest at its ends, where constant speed still has a slope to follow.
  const t = clamp(u - leg, SLOPE_STEP, 1 - SLOPE_STEP);
  const marksPerLeg = byParameter ? marks[leg + 1] - marks[leg] : speedAt(derivative, t, 1);
  return marksPerLeg > 0 ? marksPerSecond * speedAt(derivative, t, 0) / marksPerLeg : 0;
}
