// Locomotion that keeps to the ground: speed chooses the clips, and distance sets their phase.
import { clamp } from "../../math/scalar.ts";
import type { Clip } from "../clips/clip.ts";
import { type Mover, RootState } from "../mover.ts";

/** The slowest moving clip plays at full stride down to this share of its speed. Below that, its steps shorten. */
const SLOWEST_FULL_STRIDE = 0.2;
/** Two moving clips blend over this part of the gap between their speeds. It is narrow, as blended feet slip a little. */
const BLEND_FROM = 0.35, BLEND_TO = 0.6;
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

  constructor(readonly clips: readonly Clip[]) {}

  choose(speed: number): void {
    const { clips } = this;
    let i = 1;
    while (i + 1 < clips.length && speed > clips[i].speed!) i++;
    const slower = clips[i - 1], faster = clips[this.faster = i];
    const low = i === 1 ? 0 : slower.speed!, along = (speed - low) / (faster.speed! - low);
    this.share = clamp(i === 1 ? along / SLOWEST_FULL_STRIDE : (along - BLEND_FROM) / (BLEND_TO - BLEND_FROM), 0, 1);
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

const probe = new RootState();

/**
 * The gait's cycles against the distance along one course, for legs of one length. The stride changes with the speed,
 * so this is an integral: it is taken once, beforehand, which leaves the phase a pure function of time.
 */
export class Pace {
  readonly #course: Course;
  readonly #leg: number;
  /** For each stretch of one stride, and then for the course's end: metres so far, and cycles so far. */
  readonly #knots: Float64Array;

  /** `leg` is in metres, and `step` in seconds. */
  constructor(course: Course, gait: Gait, leg: number, step: number) {
    this.#course = course;
    this.#leg = leg;
    const { mover, start, end } = course, steps = Math.ceil((end - start) / step), knots = [0, 0];
    for (let i = 1, lastStride = 0; i <= steps; i++) {
      const { distance } = mover.at(start + (end - start) * i / steps, probe);
      const moved = distance - knots.at(-2)!, cycles = knots.at(-1)!;
      if (moved < 1e-9) continue;
      gait.choose(Math.max(this.speed(start + (end - start) * (i - 0.5) / steps), moved / leg / (end - start)));
      if (Math.abs(gait.stride - lastStride) < 1e-9 && knots.length > 2) knots.length -= 2;
      knots.push(distance, cycles + moved / (gait.stride * leg));
      lastStride = gait.stride;
    }
    this.#knots = Float64Array.from(knots);
  }

  /** Legs a second. */
  speed(time: number): number {
    const { mover, start, flyingStart, flyingFinish } = this.#course;
    const from = flyingStart ? Math.max(time - SPEED_REACH, start) : time - SPEED_REACH;
    const to = flyingFinish ? Math.min(time + SPEED_REACH, mover.duration) : time + SPEED_REACH;
    return to > from ? (mover.at(to, probe).distance - mover.at(from, probe).distance) / ((to - from) * this.#leg) : 0;
  }

  cyclesAt(time: number): number {
    return this.cycles(this.#course.mover.at(time, probe).distance);
  }

  cycles(distance: number): number {
    const knots = this.#knots, last = (knots.length >> 1) - 1;
    if (last === 0) return 0;
    const laps = Math.floor(distance / knots[2 * last]), within = distance - laps * knots[2 * last];
    let low = 0, high = last - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (knots[2 * middle] <= within) low = middle;
      else high = middle - 1;
    }
    const at = 2 * low, share = (within - knots[at]) / (knots[at + 2] - knots[at]);
    return laps * knots[2 * last + 1] + knots[at + 1] + (knots[at + 3] - knots[at + 1]) * share;
  }
}
