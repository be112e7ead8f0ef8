import { SENSOR_RATE } from "../capture/frame.ts";
import type { FrameOrigin } from "../capture/read.ts";

const STEP = 1 / SENSOR_RATE;
/** Seconds. A frame up to this far behind is repeated or late; further back, its sender's clock has started again. */
const MAX_LATENESS = 1;
/** After this long without a frame a sender is forgotten, and whatever comes next is a fresh start. */
export const SENDER_TIMEOUT_MS = 1000;
/** Seconds by which a sender's clock may gain on ours between two posts before that counts as a jump. */
const MAX_CLOCK_JUMP = 5;
/** Seconds. Untimed frames that bunch up in the network borrow up to this much time from the gap that follows. */
const MAX_BORROWED = 0.1;

export interface Arrival {
  /** Seconds, by the sender's clock if `origin.timed`. */
  readonly time: number;
  readonly origin: FrameOrigin;
  /** It follows the previous frame in one body or file, whose times are already in order. */
  readonly continues: boolean;
}

interface LastFrame {
  readonly source: string | undefined;
  readonly sequence: number | undefined;
  readonly time: number;
  /** Stage time minus the sender's; undefined after an untimed frame. */
  readonly offset: number | undefined;
}

/**
 * Gives frames from any sender a stage time, in seconds from 0, that never goes back. A sender's own intervals are kept,
 * so that the network's jitter stays out of the filters. `now` is in milliseconds.
 */
export class Timeline {
  #time: number | undefined;
  #assignedAt = 0;
  #borrowed = 0;
  #last: LastFrame | undefined;

  /** The frame's stage time, or undefined if it is repeated or late. */
  assignTime(arrival: Arrival, now: number): number | undefined {
    const { time, origin: { timed, source, sequence }, continues } = arrival;
    const elapsed = (now - this.#assignedAt) / 1000, last = this.#last;
    if (last && 1000 * elapsed < SENDER_TIMEOUT_MS && this.#isStale(arrival, last)) return undefined;

    let offset = timed && source === last?.source ? last?.offset : undefined;
    if (offset !== undefined) {
      const step = time + offset - this.#time!;
      if (step < 0 || (!continues && (time <= last!.time || step > elapsed + MAX_CLOCK_JUMP))) offset = undefined;
    }
    this.#time = offset === undefined ? this.#nextByOwnClock(continues ? 0 : elapsed) : time + offset;
    this.#assignedAt = now;
    this.#last = { source, sequence, time, offset: timed ? offset ?? this.#time - time : undefined };
    return this.#time;
  }

  /** Ends the present run of frames, and gives the stage time of its end. */
  interrupt(now: number): number {
    this.#last = undefined;
    if (this.#time === undefined) return 0;
    this.#time += Math.max(0, now - this.#assignedAt) / 1000;
    this.#assignedAt = now;
    return this.#time;
  }

  #isStale({ time, origin: { timed, source, sequence }, continues }: Arrival, last: LastFrame): boolean {
    if (source !== last.source) return false;
    if (source !== undefined && sequence !== undefined && last.sequence !== undefined) return sequence <= last.sequence;
    return timed && last.offset !== undefined && !continues && time <= last.time && last.time - time < MAX_LATENESS;
  }

  /** The time of a frame that nothing ties to the last: by our own clock, but never faster than the sensor's rate. */
  #nextByOwnClock(elapsed: number): number {
    if (this.#time === undefined) return 0;
    const owed = elapsed - this.#borrowed, step = Math.max(STEP, owed);
    this.#borrowed = Math.min(step - owed, MAX_BORROWED);
    return this.#time + step;
  }
}
