// One pass along a path, from leaving its first knot to reaching its last: where the traveller is at each second.
import { speedAt } from "../../kernels/spline-cut.ts";
import { clamp } from "../../math/scalar.ts";
import { type Ease, EASES, easeTurns, firstReach } from "../ease.ts";
import { hasOwnTiming } from "./curves.ts";
import type { PathKnots } from "./knots.ts";
import { type ArcLengthTable, lastAtMost } from "./arc-length-table.ts";
import { type Path, WALKING_SPEED } from "./schema.ts";

/** Half the step, as a share of a run, over which an ease's slope is taken. */
const SLOPE_STEP = 1e-6;

/** From one stop to the next, under one ease. `first` and `last` are knots. */
interface Run {
  readonly first: number;
  readonly last: number;
  readonly start: number;
  readonly seconds: number;
}

/** A part of a run that goes one way only. It begins at `ground` metres along the path, with `travelled` behind it. */
interface MonotonicSpan {
  readonly run: Run;
  readonly ground: number;
  readonly travelled: number;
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

export class Schedule {
  readonly seconds: number;
  /** Metres over the ground in the whole pass. */
  readonly travelled: number;
  /** The seconds at which each knot is reached and left. */
  readonly arrivals: number[] = [0];
  readonly departures: number[] = [0];

  readonly #table: ArcLengthTable;
  readonly #ease: Ease;
  readonly #byParameter: boolean;
  /** At each knot, what grows evenly: the curve's own parameter, or metres. */
  readonly #marks: Float64Array;
  readonly #spans: MonotonicSpan[] = [];
  readonly #spanStarts: number[] = [];

  constructor(path: Path, knots: PathKnots, table: ArcLengthTable) {
    this.#table = table;
    this.#ease = EASES[path.ease];
    this.#byParameter = hasOwnTiming(path.curve) && !path.constantSpeed;
    const marks = this.#marks = this.#byParameter ? table.knots : table.knots.map((_, i) => table.distanceAt(i));
    const end = marks.length - 1, moving = movingSeconds(path, knots, table.length);
    // At constant speed, a timed curve's times give only its shape and its duration.
    const given = path.curve === "timed" && path.constantSpeed ? undefined : knots.seconds;

    let travelled = 0;
    for (let first = 0, last = 1; last <= end; last++) {
      if (!given && last < end && knots.waits[last] === 0) continue;
      const share = marks[end] > 0 ? (marks[last] - marks[first]) / marks[end] : (last - first) / end;
      const run = { first, last, start: this.departures[first], seconds: given?.[first] ?? moving * share };
      const reach = marks[last] - marks[first];
      for (let knot = first + 1; knot <= last; knot++) {
        const behind = marks[knot] - marks[first];
        const arrival = run.start + run.seconds * (behind < reach ? firstReach(path.ease, behind / reach) : 1);
        this.arrivals.push(arrival);
        this.departures.push(arrival + knots.waits[knot]);
      }
      const turns = easeTurns(path.ease), grounds = turns.map((turn) => table.groundDistanceAt(this.#uAt(run, turn)));
      for (let i = 0; i + 1 < turns.length; i++) {
        this.#spans.push({ run, ground: grounds[i], travelled });
        this.#spanStarts.push(run.start + run.seconds * turns[i]);
        travelled += Math.abs(grounds[i + 1] - grounds[i]);
      }
      first = last;
    }
    this.seconds = this.arrivals[end];
    this.travelled = travelled;
  }

  /** Times beyond the pass give its ends, at rest. */
  at(time: number, out: Progress): void {
    const { run, ground, travelled } = this.#spans[lastAtMost(this.#spanStarts, time)];
    const share = time < run.start ? 0 : time < run.start + run.seconds ? (time - run.start) / run.seconds : 1;
    out.u = this.#uAt(run, share);
    out.travelled = travelled + Math.abs(this.#table.groundDistanceAt(out.u) - ground);
    out.speed = time < run.start || share === 1 ? 0 : this.#speed(run, share, out.u);
  }

  /** An ease that overshoots is held at the ends of its run. */
  #eased(share: number): number {
    return clamp(this.#ease(share), 0, 1);
  }

  #uAt({ first, last }: Run, share: number): number {
    const eased = this.#eased(share);
    if (eased === 0 || eased === 1) return eased === 0 ? first : last;
    const mark = this.#marks[first] + eased * (this.#marks[last] - this.#marks[first]);
    return clamp(
      this.#byParameter ? this.#table.uAtParameter(mark) : this.#table.uAtDistance(mark),
      first,
      last,
    );
  }

  #speed({ first, last, seconds }: Run, share: number, u: number): number {
    const before = Math.max(share - SLOPE_STEP, 0), after = Math.min(share + SLOPE_STEP, 1), marks = this.#marks;
    const slope = Math.abs(this.#eased(after) - this.#eased(before)) / (after - before);
    const marksPerSecond = slope * (marks[last] - marks[first]) / seconds;

    const leg = Math.min(Math.floor(u), last - 1), derivative = this.#table.slopes[leg];
    // A cubic may be at rest at its ends, where constant speed still has a slope to follow.
    const t = clamp(u - leg, SLOPE_STEP, 1 - SLOPE_STEP);
    const marksPerLeg = this.#byParameter ? marks[leg + 1] - marks[leg] : speedAt(derivative, t, 1);
    return marksPerLeg > 0 ? marksPerSecond * speedAt(derivative, t, 0) / marksPerLeg : 0;
  }
}
