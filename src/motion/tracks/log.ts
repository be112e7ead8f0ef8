// A track's orders: its script, and those given while it runs. The second kind never ends, so only the latest are kept
// as orders; the rest are folded into the state that they led to.
import { type Cue, lastAt, type Order, Track } from "./track.ts";

/** A seek can go back over at least this many of a track's live orders. */
export const REMEMBERED_ORDERS = 128;

const byTime = (a: Order, b: Order): number => a.at - b.at;

export class TrackLog {
  readonly #script: readonly Order[];
  readonly #live = new Set<Order>();
  readonly #liveCues = new WeakSet<Cue>();
  /** The track as it was at `#horizon`, and every order since. */
  #base = new Track();
  #horizon = 0;
  #orders: Order[];
  #track: Track | undefined;

  /** Orders of equal time take effect in the order given. */
  constructor(script: readonly Order[]) {
    this.#script = script.toSorted(byTime);
    this.#orders = [...this.#script];
  }

  /** How many orders it holds. */
  get size(): number {
    return this.#orders.length;
  }

  /** The track, good for `time` and later. Going back past the folded orders forgets them, and returns to the script. */
  from(time: number): Track {
    if (time < this.#horizon) {
      this.#orders = [...this.#script, ...this.#orders.filter((order) => this.#live.has(order))].sort(byTime);
      this.#base = new Track();
      this.#horizon = 0;
      this.#track = undefined;
    }
    if (!this.#track) {
      this.#track = this.#base.copy();
      this.#track.applyAll(this.#orders);
    }
    return this.#track;
  }

  /** How many live orders, and cues that they queued, still lie ahead. */
  ahead(now: number): number {
    const queued = this.from(now).after(now).filter((cue) => this.#liveCues.has(cue));
    return [...this.#live].filter(({ at }) => at > now).length + queued.length;
  }

  add(order: Order, now: number): void {
    const track = this.from(Math.min(order.at, now)), place = lastAt(this.#orders, order.at) + 1;
    if (place === this.#orders.length) track.apply(order);
    else this.#track = undefined;
    this.#orders.splice(place, 0, order);
    this.#live.add(order);
    if (order.kind === "queue") this.#liveCues.add(order.cue);
    if (this.#live.size > 2 * REMEMBERED_ORDERS) this.#fold(now);
  }

  #fold(now: number): void {
    const past = this.#orders.filter((order) => this.#live.has(order) && order.at <= now);
    const last = past.at(-REMEMBERED_ORDERS - 1);
    if (!last) return;
    for (const order of this.#orders.splice(0, this.#orders.indexOf(last) + 1)) {
      this.#base.apply(order);
      this.#live.delete(order);
    }
    this.#base.forget(this.#horizon = last.at);
    this.#track = undefined;
  }
}
