// A character's way along a path, as a pure function of the seconds since it set off.
import { smoothstep } from "../../math/scalar.ts";
import { EventSequence } from "../mover-events.ts";
import type { MoveEvent, Mover, RootState } from "../mover.ts";
import { buildCurve } from "./curves.ts";
import { Facing } from "./facing.ts";
import { AT_ORIGIN, type PathKnots, pathKnots, type StartTransform } from "./knots.ts";
import { ArcLengthTable } from "./arc-length-table.ts";
import { Progress, Schedule } from "./schedule.ts";
import { MIN_LEG_SECONDS, type Path } from "./schema.ts";

export type { StartTransform as Stand } from "./knots.ts";
export { type Path, pathSchema } from "./schema.ts";

/** Seconds that a ping-pong takes to turn about, centred on the moment it sets off again. */
const TURN_SECONDS = 0.6;

export class PathFollower implements Mover {
  readonly duration: number;
  /** Metres along the curve, once. */
  readonly length: number;

  readonly #table: ArcLengthTable;
  readonly #schedule: Schedule;
  readonly #facing: Facing;
  readonly #events: EventSequence;
  readonly #progress = new Progress();
  readonly #passes: number;
  readonly #pingpong: boolean;
  /** Seconds: the wait at the first point, the same with the way out and the wait at the last, and a whole cycle. */
  readonly #firstWait: number;
  readonly #outward: number;
  readonly #period: number;

  /** `path` comes from `pathSchema`. `start` matters to `leadIn`, `lock`, the local frame and a fixed facing. */
  constructor(path: Path, start: StartTransform = AT_ORIGIN) {
    const knots = pathKnots(path, start), table = this.#table = new ArcLengthTable(buildCurve(path.curve, knots));
    const { seconds } = this.#schedule = new Schedule(path, knots, table);
    this.#facing = new Facing(path, table, start);
    this.length = table.length;

    this.#firstWait = knots.waits[0];
    this.#outward = this.#firstWait + seconds + knots.waits[knots.waits.length - 1];
    // A pass that takes no time would loop infinitely often.
    const passes = this.#passes = path.loop === "none" || this.#outward < MIN_LEG_SECONDS ? 1 : path.passes ?? Infinity;
    this.#pingpong = path.loop === "pingpong" && passes > 1;
    this.#period = this.#outward + (this.#pingpong ? seconds : 0);
    this.duration = this.#pingpong && passes < Infinity
      ? Math.floor(passes / 2) * this.#period + passes % 2 * this.#outward
      : passes * this.#period;
    this.#events = this.#planEvents(path, knots);
  }

  /** Before 0 it stands at the start, and after `duration` at the end. */
  at(time: number, out: RootState): RootState {
    const schedule = this.#schedule, progress = this.#progress, period = this.#period;
    const ended = time >= this.duration, now = time > 0 ? time : 0;
    const passesPerCycle = this.#pingpong ? 2 : 1, lastPass = this.#passes - 1;
    const cycle = Math.min(ended ? Infinity : Math.floor(now / period) || 0, Math.floor(lastPass / passesPerCycle));
    const within = ended ? Infinity : Math.max(now - cycle * period, 0);
    const back = this.#pingpong && within > this.#outward && 2 * cycle < lastPass;

    schedule.at(back ? period - within : within - this.#firstWait, progress);
    const travelled = back ? 2 * schedule.travelled - progress.travelled : progress.travelled;
    out.present = true;
    out.distance = cycle * passesPerCycle * schedule.travelled + travelled;
    out.speed = time < 0 ? 0 : progress.speed;
    this.#table.writePoint(progress.u, out.position);
    // Back at the first point, it waits facing the way it came.
    const returned = this.#pingpong && cycle > 0 && within <= this.#firstWait;
    const turn = this.#pingpong ? this.#turn(cycle, within) : 0;
    this.#facing.write(progress.u, back || returned ? -1 : 1, turn, out.position, out.rotation);
    return out;
  }

  eventsBetween(from: number, to: number): readonly MoveEvent[] {
    return this.#events.between(from, to);
  }

  /**
   * The progress of an about-turn, as `Facing.write` takes it. Three departures can fall near a cycle: those of its two
   * passes, and the first of the next cycle.
   */
  #turn(cycle: number, within: number): number {
    const half = Math.min(TURN_SECONDS, this.#schedule.seconds) / 2;
    for (let i = 0; i < 3; i++) {
      const pass = 2 * cycle + i, late = within - (i === 1 ? this.#outward : this.#firstWait + i / 2 * this.#period);
      if (pass > 0 && pass < this.#passes && Math.abs(late) < half) {
        return smoothstep(-half, half, late) - (late > 0 ? 1 : 0);
      }
    }
    return 0;
  }

  #planEvents({ names }: Path, { indices, returns }: PathKnots): EventSequence {
    const { arrivals, departures } = this.#schedule, passes = this.#passes, period = this.#period;
    const reach = (knot: number, time: number): MoveEvent[] => {
      const index = indices[knot], name = names?.[index];
      return index < 0 ? [] : [{ time, type: "waypoint", index, ...(name ? { name } : {}) }];
    };
    const start = reach(0, 0);
    const out = arrivals.flatMap((time, knot) => knot > 0 ? reach(knot, this.#firstWait + time) : []);
    const back = departures.slice(0, -1).flatMap((time, knot) => reach(knot, period - time)).reverse();

    // A pass that ends where the next begins reaches that point once.
    const continues = this.#pingpong || returns;
    const events = this.#pingpong ? [...out, ...back] : continues ? out : [...start, ...out];
    const count = this.#pingpong && passes < Infinity
      ? Math.floor(passes / 2) * events.length + passes % 2 * out.length
      : passes * events.length;
    return new EventSequence({
      opening: continues ? start : [],
      cycle: { events, start: 0, period, count },
      closing: passes < Infinity ? [{ time: this.duration, type: "complete" }] : [],
    });
  }
}
