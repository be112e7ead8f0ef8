// Locomotion that keeps to the ground: speed chooses the clips, and distance sets their phase.
import { clamp, smoothstep } from "../../math/scalar.ts";
import type { Clip } from "../clips/clip.ts";
import type { Mover } from "../mover.ts";

/**
 * The slowest moving clip plays at full stride down to this share of its speed. Below that its steps shorten, by
 * blending with the standing clip, and keep their cadence. Only footsteps keep such a blend from sliding, so a crowd,
 * which has none, slows down much further first.
 */
export const FULL_STRIDE = { planted: 0.7, unplanted: 0.2 } as const;
/** Two moving clips blend over this part of the gap between their speeds. It is narrow, as blended feet slip a little. */
const BLEND_FROM = 0.35, BLEND_TO = 0.6;
/** Within this share of standing, or of a full stride, a blend of the two hardly takes a foot under the floor. */
const SHUFFLE_EDGE = 0.1;
/** Seconds either way over which speed is averaged, so that a sudden start or stop is a quick blend and not a jump. */
const SPEED_REACH = 0.2;
/** Seconds between the looks that a `Pace` takes at its mover. */
export const PACE_STEP = 0.05;

const strideOf = ({ speed = 0, duration }: Clip): number => speed * duration;

/** A standing clip, then moving ones from the slowest up. Speeds and strides are in legs. */
export class Gait {
  // What `choose` found: a clip's index, its share against the one before, and the length of a cycle of that blend.
  faster = 1;
  share = 0.5;
  stride = 0.5;

  /** `fullStride` is one of `FULL_STRIDE`. */
  constructor(readonly clips: readonly Clip[], readonly fullStride: number) {}

  /** Cycles a second. At rest the phase runs on at this rate, so that the feet can step into place. */
  get minCadence(): number {
    return this.fullStride / this.clips[1].duration;
  }

  /** From 0 for someone who stands or strides out, to 1 for the blend between, which needs its feet planted. */
  get shuffle(): number {
    return this.faster === 1 ? smoothstep(0, SHUFFLE_EDGE, Math.min(this.share, 1 - this.share)) : 0;
  }

  choose(speed: number): void {
    const { clips } = this;
    let i = 1;
    while (i + 1 < clips.length && speed > clips[i].speed!) i++;
    const slower = clips[i - 1], faster = clips[this.faster = i];
    const low = i === 1 ? 0 : slower.speed!, along = (speed - low) / (faster.speed! - low);
    this.share = clamp(i === 1 ? along / this.fullStride : (along - BLEND_FROM) / (BLEND_TO - BLEND_FROM), 0, 1);
    const short = i === 1 ? 0 : strideOf(slower);
    this.stride = short + (strideOf(faster) - short) * this.share;
  }
}

/** A mover, with the stretch of its clock that holds all it does: the whole of it, or one period of a loop. */
export interface Course {
  readonly mover: Mover;
  readonly start: number;
  readonly end: number;
  /** It is on its way when first or last seen, so it does not get up to speed, or slow down, there. */
  readonly flyingStart: boolean;
  readonly flyingFinish: boolean;
}

/** Legs a second, where `leg` is in metres. */
function speedOn({ mover, start, flyingStart, flyingFinish }: Course, leg: number, time: number): number {
  const from = flyingStart ? Math.max(time - SPEED_REACH, start) : time - SPEED_REACH;
  const to = flyingFinish ? Math.min(time + SPEED_REACH, mover.duration) : time + SPEED_REACH;
  return to > from ? (mover.distanceAt(to) - mover.distanceAt(from)) / ((to - from) * leg) : 0;
}

/** Columns of a pace's knots. */
const SECONDS = 0, CYCLES = 1;

/**
 * The knots of a `Pace`. For each stretch of one cadence, and then for the course's end: the seconds since its start,
 * and the cycles so far. `leg` is in metres, and `step` in seconds.
 */
export function integratePace(course: Course, gait: Gait, leg: number, step: number): Float64Array {
  const { mover, start, end } = course, steps = Math.ceil((end - start) / step), dt = (end - start) / steps;
  const knots = new Float64Array(2 * steps + 2);
  let at = 0;
  for (let i = 1, before = mover.distanceAt(start), lastCadence = 0; i <= steps; i++) {
    const distance = mover.distanceAt(start + dt * i), moved = (distance - before) / leg, cycles = knots[at + CYCLES];
    gait.choose(Math.max(speedOn(course, leg, start + dt * (i - 0.5)), moved / (end - start)));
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
  readonly #course: Course;
  readonly #leg: number;
  readonly #minCadence: number;
  readonly #knots: Float64Array;
  /** The seconds and cycles when the mover comes to rest, which may be several laps on, or never. */
  readonly #lastSecond: number;
  readonly #lastCycle: number;

  /** `knots` are what `integratePace` made of the other three. */
  constructor(course: Course, gait: Gait, leg: number, knots: Float64Array) {
    this.#course = course;
    this.#leg = leg;
    this.#minCadence = gait.minCadence;
    this.#knots = knots;
    const { mover, start, end } = course;
    const seconds = this.#lastSecond = end > start ? Math.max(mover.duration, end) - start : 0;
    this.#lastCycle = seconds === 0 || seconds === Infinity ? seconds : this.#along(seconds, SECONDS, CYCLES);
  }

  /** Legs a second. */
  speed(time: number): number {
    return speedOn(this.#course, this.#leg, time);
  }

  cycles(time: number): number {
    const seconds = time - this.#course.start, moving = clamp(seconds, 0, this.#lastSecond);
    return (moving > 0 ? this.#along(moving, SECONDS, CYCLES) : 0) + (seconds - moving) * this.#minCadence;
  }

  /** The inverse of `cycles`. */
  timeAt(cycles: number): number {
    const moving = clamp(cycles, 0, this.#lastCycle);
    return this.#course.start + (moving > 0 ? this.#along(moving, CYCLES, SECONDS) : 0) +
      (cycles - moving) / this.#minCadence;
  }

  /** Looks `value` up in one column of the knots, lap after lap, and gives the other. */
  #along(value: number, from: number, to: number): number {
    const knots = this.#knots, last = (knots.length >> 1) - 1;
    const laps = Math.floor(value / knots[2 * last + from]), within = value - laps * knots[2 * last + from];
    let low = 0, high = last - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (knots[2 * middle + from] <= within) low = middle;
      else high = middle - 1;
    }
    const at = 2 * low, share = (within - knots[at + from]) / (knots[at + 2 + from] - knots[at + from]);
    return laps * knots[2 * last + to] + knots[at + to] + (knots[at + 2 + to] - knots[at + to]) * share;
  }
}
