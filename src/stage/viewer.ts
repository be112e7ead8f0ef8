import type { FeedEvent, PoseMetadata } from "./events.ts";

/**
 * A viewer is behind once more poses than this are waiting and the oldest has waited this long. Neither alone will do:
 * a burst queues many poses for a quick viewer, and a pause of our own ages the few of a steady feed.
 */
const LAG_LIMIT = { poses: 8, milliseconds: 250 } as const;
/** The room's events are never skipped, so the feed of a viewer with this many unread ends instead. */
const MAX_HELD_EVENTS = 10_000;

export interface ViewerOptions {
  readonly skeleton?: boolean;
  /** Thin the poses out to this many per second of stage time. */
  readonly fps?: number;
  /** Called when there is something to `take`, or when the feed has ended. */
  readonly wake: () => void;
}

/** The events that one viewer has yet to read. Its memory is bounded whether or not it ever does. */
export class Viewer {
  readonly #options: ViewerOptions;
  readonly #onDrop: (poses: number) => void;
  #queue: FeedEvent[] = [];
  /** The room's events, while the viewer is behind. They are older than all of the queue. */
  readonly #held: FeedEvent[] = [];
  #waitingSince = 0;
  #behind = false;
  /** For thinning: the stage time at which the next pose is due, and how many people the last one held. */
  #due = -Infinity;
  #people = 0;
  #ended = false;

  constructor(options: ViewerOptions, onDrop: (poses: number) => void) {
    this.#options = options;
    this.#onDrop = onDrop;
  }

  get ended(): boolean {
    return this.#ended;
  }

  offer(event: FeedEvent, now: number): void {
    if (this.#ended || ("time" in event && !this.#wants(event))) return;
    if (this.#queue.length === 0) this.#waitingSince = now;
    this.#behind ||= this.#queue.length > LAG_LIMIT.poses && now - this.#waitingSince > LAG_LIMIT.milliseconds;
    this.#queue.push(event);
    if (this.#behind) this.#keepNewest();
    this.#options.wake();
  }

  /** Everything that is waiting, in order. The arrays are shared with other viewers. */
  take(): Uint8Array[] {
    const skeleton = this.#options.skeleton ?? false;
    this.#behind = false;
    const events = this.#held.length > 0 ? [...this.#held.splice(0), ...this.#queue.splice(0)] : this.#queue.splice(0);
    return events.map((event) => event.name === "pose" ? event.bytes(skeleton) : event.bytes);
  }

  end(): void {
    this.#ended = true;
    this.#options.wake();
  }

  #wants({ time, people, eventful }: PoseMetadata): boolean {
    if (this.#options.fps === undefined) return true;
    // Arrivals and departures always get through, or the viewer could be left with a frozen person. So do events.
    const isEarly = time < this.#due - 1e-3;
    if (isEarly && people === this.#people) return eventful;
    const step = 1 / this.#options.fps;
    this.#due = Math.abs(time - this.#due) < step ? this.#due + step : time + step;
    this.#people = people;
    return true;
  }

  /** Leaves the latest event of each name, but no pose that was made for an earlier cast, and all of the room's. */
  #keepNewest(): void {
    const seen = new Set<FeedEvent["name"]>();
    const kept: FeedEvent[] = [];
    let dropped = 0;
    for (const event of this.#queue) if (event.name === "event") this.#held.push(event);
    this.#ended ||= this.#held.length >= MAX_HELD_EVENTS;
    for (const event of this.#queue.toReversed()) {
      if (event.name === "event") continue;
      if (!seen.has(event.name)) kept.unshift(event);
      else if ("time" in event) dropped++;
      seen.add(event.name);
      if (event.name === "cast") seen.add("pose");
    }
    this.#queue = kept;
    this.#onDrop(dropped);
  }
}
