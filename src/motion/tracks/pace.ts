// A gait's phase on a course. Distance sets it, so that feet keep to the ground.
import { clamp } from "../../math/scalar.ts";
import type { Mover } from "../mover.ts";
import { poolTable } from "../table-pool.ts";
import type { Gait } from "./gait.ts";

/** Seconds either way over which speed is averaged, so that a sudden start or stop is a quick blend and not a jump. */
const SPEED_REACH = 0.2;
/** Seconds between the looks that a `Pace` takes at its mover. */
export const PACE_STEP = 0.05;

/** A mover, with the stretch of its clock that holds all it does: the whole of it, or one period of a loop. */
export interface Course {
  readonly mover: Mover;
  readonly start: number;
  readonly end: number;
  /** It is on its way when first or last seen, so it does not get up to speed, or slow down, there. */
  readonly flyingStart: boolean;
  readonly flyingFinish: boolean;
}

/** A course's speed, averaged over a moment, in legs a second. */
class Speedometer {
  readonly #mover: Mover;
  readonly #leg: number;
  /** The average reaches no further than these times. */
  readonly #earliest: number;
  readonly #latest: number;

  /** `leg` is in metres. */
  constructor({ mover, start, flyingStart, flyingFinish }: Course, leg: number) {
    this.#mover = mover;
    this.#leg = leg;
    this.#earliest = flyingStart ? start : -Infinity;
    this.#latest = flyingFinish ? mover.duration : Infinity;
  }

  at(time: number): number {
    const from = Math.max(time - SPEED_REACH, this.#earliest), to = Math.min(time + SPEED_REACH, this.#latest);
    return to > from ? this.#mover.meanSpeed(from, to) / this.#leg : 0;
  }
}

/** Columns of a pace's knots. */
const SECONDS = 0, CYCLES = 1;

/**
 * The knots of a `Pace`. For each stretch of one cadence, and then for the course's end: the seconds since its start,
 * and the cycles so far. `leg` is in metres, and `step` in seconds.
 */
export function integratePace(course: Course, gait: Gait, leg: number, step: number): Float64Array {
  const { mover, start, end } = course, steps = Math.ceil((end - start) / step), dt = (end - start) / steps;
  const knots = new Float64Array(2 * steps + 2), speed = new Speedometer(course, leg);
  let at = 0;
  for (let i = 1, before = mover.distanceAt(start), lastCadence = 0; i <= steps; i++) {
    const distance = mover.distanceAt(start + dt * i), moved = (distance - before) / leg, cycles = knots[at + CYCLES];
    gait.choose(Math.max(speed.at(start + dt * (i - 0.5)), moved / (end - start)));
    const cadence = Math.max(moved > 1e-9 ? moved / (gait.stride * dt) : 0, gait.minCadence);
    if (Math.abs(cadence - lastCadence) >= 1e-7) {
      lastCadence = cadence;
      at += 2;
    }
    knots[at + SECONDS] = dt * i;
    knots[at + CYCLES] = cycles + cadence * dt;
    before = distance;
  }
  return knots.slice(0, at + 2);
}

/**
 * The gait's cycles against the time on one course, for legs of one length. The stride changes with the speed, so this
 * is an integral: it is taken once, beforehand, which leaves the phase a pure function of time.
 */
export class Pace {
  readonly speed: Speedometer;
  readonly #start: number;
  readonly #minCadence: number;
  /** The knots are the pairs of numbers in `#table` from `#first` to `#last`. */
  readonly #table: Float64Array;
  readonly #first: number;
  readonly #last: number;
  /** The seconds and cycles when the mover comes to rest, which may be several laps on, or never. */
  readonly #lastSecond: number;
  readonly #lastCycle: number;

  /** `knots` are what `integratePace` made of the other three. */
  constructor(course: Course, gait: Gait, leg: number, knots: Float64Array) {
    this.speed = new Speedometer(course, leg);
    this.#start = course.start;
    this.#minCadence = gait.minCadence;
    [this.#table, this.#first] = poolTable(knots);
    this.#last = this.#first + knots.length - 2;
    const { mover, start, end } = course;
    const seconds = this.#lastSecond = end > start ? Math.max(mover.duration, end) - start : 0;
    this.#lastCycle = seconds === 0 || seconds === Infinity ? seconds : this.#along(seconds, SECONDS, CYCLES);
  }

  cycles(time: number): number {
    const seconds = time - this.#start, moving = clamp(seconds, 0, this.#lastSecond);
    return (moving > 0 ? this.#along(moving, SECONDS, CYCLES) : 0) + (seconds - moving) * this.#minCadence;
  }

  /** The inverse of `cycles`. */
  timeAt(cycles: number): number {
    const moving = clamp(cycles, 0, this.#lastCycle);
    return this.#start + (moving > 0 ? this.#along(moving, CYCLES, SECONDS) : 0) +
      (cycles - moving) / this.#minCadence;
  }

  /** Looks `value` up in one column of the knots, lap after lap, and gives the other. */
  #along(value: number, from: number, to: number): number {
    const knots = this.#table, last = this.#last, lap = knots[last + from];
    const laps = value < lap ? 0 : Math.floor(value / lap), within = value - laps * lap;
    let low = this.#first, high = last - 2;
    while (low < high) {
      const middle = low + 2 * ((high - low + 2) >> 2);
      if (knots[middle + from] <= within) low = middle;
      else high = middle - 2;
    }
    const share = (within - knots[low + from]) / (knots[low + 2 + from] - knots[low + from]);
    return laps * knots[last + to] + knots[low + to] + (knots[low + 2 + to] - knots[low + to]) * share;
  }
}
