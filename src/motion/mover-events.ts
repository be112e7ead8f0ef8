// A mover's events as one numbered sequence. An event's time depends on its number alone, never on the tick that asks.
import type { MoveEvent } from "./mover.ts";

/** More than a path has on its way out and back. */
export const MAX_EVENTS = 4096;
/** Beyond this, float64 could not count the events one by one. */
const LAST_NUMBER = 2 ** 51;
const NONE: readonly MoveEvent[] = Object.freeze([]);

/** Events that come round every `period` seconds from `start`, until there were `count`. */
interface Cycle {
  /** From 0 to `period`. */
  readonly times: ArrayLike<number>;
  /** What happens at one of those times. */
  event(index: number): Omit<MoveEvent, "time">;
  readonly start: number;
  readonly period: number;
  readonly count: number;
}

export interface EventPlan {
  readonly opening: readonly MoveEvent[];
  readonly cycle?: Cycle;
  readonly closing: readonly MoveEvent[];
}

export class EventSequence {
  readonly #plan: EventPlan;
  readonly #cycled: number;
  readonly #count: number;

  constructor(plan: EventPlan) {
    this.#plan = plan;
    this.#cycled = Math.min(plan.cycle?.count ?? 0, LAST_NUMBER);
    this.#count = plan.opening.length + this.#cycled + plan.closing.length;
  }

  between(from: number, to: number, most: number = MAX_EVENTS): readonly MoveEvent[] {
    if (!(from < to)) return NONE;
    const end = this.#countUpTo(to), first = Math.max(this.#countUpTo(from), end - most);
    return first < end ? Array.from({ length: end - first }, (_, i) => this.#event(first + i)) : NONE;
  }

  #countUpTo(time: number): number {
    let low = 0, high = 1;
    while (high < this.#count && this.#time(high) <= time) high *= 2;
    high = Math.min(high, this.#count);
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if (this.#time(middle) <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #event(number: number): MoveEvent {
    const { opening, cycle, closing } = this.#plan, turn = number - opening.length;
    if (turn < 0) return opening[number];
    const event = cycle && turn < this.#cycled ? cycle.event(turn % cycle.times.length) : closing[turn - this.#cycled];
    return { ...event, time: this.#time(number) };
  }

  #time(number: number): number {
    const { opening, cycle, closing } = this.#plan, turn = number - opening.length;
    if (turn < 0) return opening[number].time;
    // Each `max` and `min` keeps rounding from putting two events out of order.
    if (!cycle || turn >= this.#cycled) {
      const { time } = closing[turn - this.#cycled];
      return this.#cycled > 0 ? Math.max(time, this.#time(opening.length + this.#cycled - 1)) : time;
    }
    const { times, start, period } = cycle, lap = Math.floor(turn / times.length);
    return start + Math.min(lap * period + times[turn % times.length], (lap + 1) * period);
  }
}
