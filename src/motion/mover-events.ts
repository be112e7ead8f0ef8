// A mover's events as one numbered sequence. An event's time depends on its number alone, never on the tick that asks.
import type { MoveEvent } from "./mover.ts";

/** More than a path has on its way out and back. */
export const MAX_EVENTS = 4096;
/** Beyond this, float64 could not count the events one by one. */
const LAST_NUMBER = 2 ** 51;
const NONE: readonly MoveEvent[] = Object.freeze([]);

export interface EventPlan {
  readonly opening: readonly MoveEvent[];
  /** These come round every `period` seconds from `start`, with times from 0 to `period`, until there were `count`. */
  readonly cycle?: { events: readonly MoveEvent[]; start: number; period: number; count: number };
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

  between(from: number, to: number): readonly MoveEvent[] {
    if (!(from < to)) return NONE;
    const end = this.#countUpTo(to), first = Math.max(this.#countUpTo(from), end - MAX_EVENTS);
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
    const event = cycle && turn < this.#cycled
      ? cycle.events[turn % cycle.events.length]
      : closing[turn - this.#cycled];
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
    const { events, start, period } = cycle, lap = Math.floor(turn / events.length);
    return start + Math.min(lap * period + events[turn % events.length].time, (lap + 1) * period);
  }
}
