// One track over time. Orders go in, in order of time; what plays at any moment is then a look-up, so that seeking
// equals stepping. The rules are those of Spine 4.3's animation state.
import type { Clip } from "../clips/clip.ts";
import { MAX_EVENTS } from "../mover-events.ts";
import type { Mask } from "./mask.ts";

/** What to play, and how. */
export interface Cue {
  readonly name: string;
  /** `nothing` lets the tracks below show: fading to it fades the track out. */
  readonly source: Clip | "live" | "gait" | "nothing";
  readonly loop: boolean;
  readonly speed: number;
  /** Not clamped. */
  readonly alpha: number;
  /** Seconds into the clip at which it starts, and seconds over which it takes over. */
  readonly from: number;
  readonly fade: number;
  readonly additive: boolean;
  readonly mask?: Mask;
  /** For `live`: a seat or an id, and what plays while that person is away. */
  readonly person?: number | string;
  readonly standIn?: Clip;
}

export type Order =
  & { readonly at: number }
  & (
    | { readonly kind: "play"; readonly cue: Cue }
    | { readonly kind: "queue"; readonly cue: Cue; readonly delay: number }
    | { readonly kind: "alpha"; readonly alpha: number; readonly fade: number }
    | { readonly kind: "clock"; readonly speed?: number; readonly time?: number; readonly paused?: boolean }
  );

interface ClockKey {
  readonly at: number;
  readonly time: number;
  readonly speed: number;
  readonly paused: boolean;
}

export interface AlphaKey {
  readonly at: number;
  readonly from: number;
  readonly to: number;
  readonly fade: number;
}

/** A cue's stay on the track. `at` is when it starts: Infinity while it waits for a clock that has stopped. */
export interface TrackEntry {
  readonly at: number;
  readonly cue: Cue;
  readonly clock: readonly ClockKey[];
  readonly alphas: readonly AlphaKey[];
}

/** A queued cue starts `lead` seconds before the previous one's clock reaches `goal`, or, with no goal, at `at`. */
interface Waiting {
  readonly at: number;
  readonly cue: Cue;
  readonly goal?: number;
  readonly lead: number;
}

export interface Playing {
  readonly cue: Cue;
  /** Seconds on the cue's own clock, loops included. */
  readonly time: number;
  readonly speed: number;
  readonly alpha: number;
  /** Its part in a crossfade. A track's shares add up to 1. */
  readonly share: number;
}

export interface TrackEvent {
  readonly time: number;
  readonly type: "start" | "complete" | "end";
  readonly clip: string;
}

/** Of more fades than this, each interrupting the last, the oldest are cut. */
export const MAX_FADING = 16;

export const fadeOut = (fade: number): Cue => (
  { name: "", source: "nothing", loop: false, speed: 1, alpha: 1, from: 0, fade, additive: false }
);

/** The index of the last key at or before `time`, or −1. */
export function lastAt(keys: readonly { readonly at: number }[], time: number): number {
  let low = -1, high = keys.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (keys[middle].at <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

const rateOf = (key: ClockKey): number => key.paused ? 0 : key.speed;
const timeOn = (key: ClockKey, time: number): number => key.time + (time - key.at) * rateOf(key);
const progress = (elapsed: number, fade: number): number => elapsed >= fade ? 1 : elapsed / fade;
const durationOf = ({ source }: Cue): number => typeof source === "string" ? 0 : source.duration;

/** Before its first key, it is as that key starts. */
export function alphaAt(alphas: readonly AlphaKey[], time: number): number {
  const index = lastAt(alphas, time), { at, from, to, fade } = alphas[Math.max(index, 0)];
  if (index < 0) return from;
  return from + (to - from) * progress(time - at, fade);
}

function enter(cue: Cue, at: number): TrackEntry {
  const clock = [{ at, time: cue.from, speed: cue.speed, paused: false }];
  return { at, cue, clock, alphas: [{ at, from: cue.alpha, to: cue.alpha, fade: 0 }] };
}

function follow(previous: TrackEntry, { at, cue, goal, lead }: Waiting, now: number): TrackEntry {
  const key = previous.clock.at(-1)!;
  const due = goal === undefined ? at : goal <= key.time ? key.at : key.at + (goal - key.time) / rateOf(key) - lead;
  return enter(cue, Math.max(due, previous.at, now));
}

export class Track {
  /** Those that have started, then one for each that is waiting. The first is silence, since before time began. */
  #entries: TrackEntry[] = [enter(fadeOut(0), -1)];
  #waiting: Waiting[] = [];
  /** During `applyAll`: the lists of keys that it has made, which nobody else has seen and so may grow in place. */
  #unseen: Set<readonly unknown[]> | undefined;

  get entries(): readonly TrackEntry[] {
    return this.#entries;
  }

  copy(): Track {
    const track = new Track();
    track.#entries = [...this.#entries];
    track.#waiting = [...this.#waiting];
    return track;
  }

  /** A copy in which nothing more is ordered after `time`. */
  until(time: number): Track {
    const track = new Track(),
      past = <Key extends { at: number }>(keys: readonly Key[]): Key[] => keys.slice(0, lastAt(keys, time) + 1);
    track.#entries = past(this.#entries).map((each) => ({
      ...each,
      clock: past(each.clock),
      alphas: past(each.alphas),
    }));
    return track;
  }

  applyAll(orders: readonly Order[]): void {
    this.#unseen = new Set();
    for (const order of orders) this.apply(order);
    this.#unseen = undefined;
  }

  /** Orders come in order of time, from 0 on. */
  apply(order: Order): void {
    const { at } = order, entries = this.#entries, current = lastAt(entries, at), entry = entries[current];
    this.#waiting.splice(0, this.#waiting.length - (entries.length - 1 - current));
    if (order.kind === "queue") return this.#queue(order.cue, order.delay, at);

    if (order.kind === "play") {
      // One that never had a moment to play is not faded from.
      entries.length = entry.at === at && current > 0 ? current : current + 1;
      entries.push(enter(order.cue, at));
      this.#waiting = [];
    } else if (order.kind === "alpha") {
      const key = { at, from: alphaAt(entry.alphas, at), to: order.alpha, fade: order.fade };
      entries[current] = { ...entry, alphas: this.#append(entry.alphas, key) };
    } else {
      const last = entry.clock.at(-1)!, { speed = last.speed, paused = last.paused, time = timeOn(last, at) } = order;
      entries[current] = { ...entry, clock: this.#append(entry.clock, { at, time, speed, paused }) };
      this.#waiting.forEach((waiting, i) => entries[current + 1 + i] = follow(entries[current + i], waiting, at));
    }
  }

  /** Drops what has no bearing on `time` or later. */
  forget(time: number): void {
    const entries = this.#entries, current = lastAt(entries, time);
    const recent = <Key extends { at: number }>(keys: readonly Key[]): Key[] =>
      keys.slice(Math.max(lastAt(keys, time), 0));
    // One more than can be heard, in case the current one is replaced in the instant that it starts.
    this.#entries = entries.slice(Math.max(current - MAX_FADING, 0))
      .map((entry) => ({ ...entry, clock: recent(entry.clock), alphas: recent(entry.alphas) }));
  }

  /** When its last fade has ended, and its last clip has played through once. */
  get end(): number {
    const { at, cue, clock, alphas } = this.#entries.findLast(({ at }) => at < Infinity)!;
    const key = clock.at(-1)!, ramp = alphas.at(-1)!, left = Math.max(durationOf(cue) - key.time, 0);
    return Math.max(at + cue.fade, ramp.at + ramp.fade, key.at + (rateOf(key) > 0 ? left / rateOf(key) : 0));
  }

  entryAt(time: number): TrackEntry {
    return this.#entries[Math.max(lastAt(this.#entries, time), 0)];
  }

  /** The cues that are yet to start. */
  after(time: number): Cue[] {
    return this.#entries.slice(lastAt(this.#entries, time) + 1).map(({ cue }) => cue);
  }

  /** Oldest first. An interrupted fade keeps the share that it had reached, and fades out with the rest. */
  playing(time: number): Playing[] {
    const entries = this.#entries, playing: Playing[] = [];
    for (let i = lastAt(entries, time), left = 1, until = time; i >= 0 && left > 0; until = entries[i--].at) {
      const entry = entries[i], isOldest = i === 0 || playing.length === MAX_FADING - 1;
      const share = isOldest ? left : left * progress(until - entry.at, entry.cue.fade);
      if (share === 0) continue;
      const key = entry.clock[lastAt(entry.clock, time)];
      playing.unshift({
        cue: entry.cue,
        time: timeOn(key, time),
        speed: rateOf(key),
        alpha: alphaAt(entry.alphas, time),
        share,
      });
      left -= share;
    }
    return playing;
  }

  /** Those with `from < time ≤ to`, or `most` late ones. An event's time never depends on the tick that asks for it. */
  eventsBetween(from: number, to: number, most: number = MAX_EVENTS): TrackEvent[] {
    const entries = this.#entries, oldest = Math.max(lastAt(entries, from) - MAX_FADING, 0);
    // From the latest back, so that a clip of a few microseconds costs no more than `most`.
    const events: TrackEvent[] = [];
    for (let i = lastAt(entries, to); i >= oldest && events.length < most; i--) {
      const entry = entries[i], clip = entry.cue.name, end = this.#endOf(i);
      if (entry.cue.source === "nothing" || end <= from) continue;
      if (end <= to) events.push({ time: end, type: "end", clip });
      for (const time of completions(entry, from, Math.min(to, end))) {
        if (events.push({ time, type: "complete", clip }) >= most) break;
      }
      if (entry.at > from) events.push({ time: entry.at, type: "start", clip });
    }
    return events.reverse().sort((a, b) => a.time - b.time).slice(-most);
  }

  #append<Key>(keys: readonly Key[], key: Key): Key[] {
    const longer = this.#unseen?.has(keys) ? keys as Key[] : [...keys];
    longer.push(key);
    this.#unseen?.add(longer);
    return longer;
  }

  /** When a later fade runs to its end, and so leaves this entry no share. */
  #endOf(index: number): number {
    const entries = this.#entries;
    for (let i = index + 1; i < entries.length; i++) {
      if (i === index + MAX_FADING) return entries[i].at;
      const faded = entries[i].at + entries[i].cue.fade;
      if (faded <= (entries[i + 1]?.at ?? Infinity)) return faded;
    }
    return Infinity;
  }

  #queue(cue: Cue, delay: number, at: number): void {
    const previous = this.#entries.at(-1)!, duration = durationOf(previous.cue), key = previous.clock.at(-1)!;
    let waiting: Waiting;
    if (previous.cue.source === "nothing") {
      waiting = { at: Math.max(at, previous.at + previous.cue.fade) + Math.max(delay, 0), cue, lead: 0 };
    } else if (delay > 0) waiting = { at, cue, goal: previous.cue.from + delay, lead: 0 };
    else {
      const reached = key.at < at ? timeOn(key, at) : key.time;
      const end = previous.cue.loop && duration > 0 ? duration * (Math.floor(reached / duration) + 1) : duration;
      waiting = { at, cue, goal: end + delay, lead: cue.fade };
    }
    this.#waiting.push(waiting);
    this.#entries.push(follow(previous, waiting, at));
  }
}

/** When the entry's clock passes the end of its clip, latest first. A pose, which has no length, completes as it starts. */
function* completions({ at, cue, clock }: TrackEntry, from: number, to: number): Generator<number> {
  const duration = durationOf(cue);
  if (duration === 0) return yield* typeof cue.source !== "string" && !cue.loop && at > from ? [at] : [];
  for (let i = lastAt(clock, to), oldest = Math.max(lastAt(clock, from), 0); i >= oldest; i--) {
    const key = clock[i], since = Math.max(from, key.at), until = Math.min(clock[i + 1]?.at ?? Infinity, to);
    if (rateOf(key) === 0) continue;
    const last = cue.loop ? Math.floor(timeOn(key, until) / duration) + 1 : 1;
    const turns = Math.min(last - Math.max(Math.floor(timeOn(key, since) / duration), 1), MAX_EVENTS + 2);
    for (let back = 0; back <= turns; back++) {
      const time = key.at + ((last - back) * duration - key.time) / rateOf(key);
      if (time > since && time <= until) yield time;
    }
  }
}
