// The clock of a scene on a stage. Times are in seconds, and `now` is in milliseconds.

/** A loop waits this long after a command is written, in case another follows. */
export const RUN_ON_SECONDS = 30;

/** The times `from < time ≤ to`. */
export type PlayedSpan = readonly [from: number, to: number];

export class SceneClock {
  /** The loop's length, or Infinity. */
  #lap: number;
  /** At `#now`: the time, which may be past the lap, and how long the clock had run. */
  #time = 0;
  #ran = 0;
  #now: number;
  #paused = false;
  /** Until this time the loop does not start again. */
  #runsOnTo = 0;
  /** Where the last span ended, and the end of a lap that has passed since. */
  #since = -Infinity;
  #lapEnd: PlayedSpan | undefined;

  constructor(lap: number, now: number) {
    this.#lap = lap;
    this.#now = now;
  }

  get paused(): boolean {
    return this.#paused;
  }

  time(now: number): number {
    this.#advance(now);
    return this.#time;
  }

  /** Seconds of playing, whatever the loops and seeks. */
  ran(now: number): number {
    this.#advance(now);
    return this.#ran;
  }

  /** The time at which a loop that is running on will start again. */
  runsOnTo(now: number): number | undefined {
    this.#advance(now);
    return this.#runsOnTo > this.#lap ? this.#runsOnTo : undefined;
  }

  setLap(lap: number, now: number): void {
    this.#advance(now);
    this.#lap = lap;
  }

  setPaused(paused: boolean, now: number): void {
    this.#advance(now);
    this.#paused = paused;
  }

  /** Where a seek to `time` leads. */
  wrap(time: number): number {
    return time % this.#lap;
  }

  seek(time: number, now: number): void {
    this.#advance(now);
    [this.#time, this.#runsOnTo, this.#lapEnd] = [this.wrap(time), 0, undefined];
    this.#since = this.#time === 0 ? -Infinity : this.#time;
  }

  /** Keeps a running loop from starting again for a while. Returns what takes that back. */
  runOn(now: number): () => void {
    const time = this.time(now), before = this.#runsOnTo;
    if (!this.#paused && this.#lap < Infinity) this.#runsOnTo = time + RUN_ON_SECONDS;
    return () => this.#runsOnTo = Math.min(before, this.#runsOnTo);
  }

  /** What has been played since the last call. */
  takeSpans(now: number): PlayedSpan[] {
    const time = this.time(now), spans: PlayedSpan[] = [...this.#lapEnd ? [this.#lapEnd] : [], [this.#since, time]];
    [this.#since, this.#lapEnd] = [time, undefined];
    return spans;
  }

  #advance(now: number): void {
    const step = this.#paused ? 0 : Math.max(now - this.#now, 0) / 1000, end = Math.max(this.#lap, this.#runsOnTo);
    this.#now = Math.max(now, this.#now);
    this.#ran += step;
    if ((this.#time += step) < end) return;
    this.#lapEnd ??= [this.#since, end];
    [this.#time, this.#since, this.#runsOnTo] = [(this.#time - end) % this.#lap, -Infinity, 0];
  }
}
