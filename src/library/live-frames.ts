import type { FrameChunk } from "../capture/chunk.ts";
import { leapWarning, MAX_PAUSE } from "../capture/clock.ts";
import { SENSOR_RATE } from "../capture/frame.ts";
import { chunkFromFrames } from "../capture/read.ts";
import { listWarnings, PosewireError, WarningSet, warningsOf } from "../errors.ts";
import type { PoseSummary } from "../retarget/document.ts";

/** A show may run for weeks, and its warnings must not pile up. */
const MAX_WARNINGS = 20;

/** Reads parsed frames one at a time, and gives them times that start at 0 and never go back. */
export class LiveFrames {
  readonly #warnings = new WarningSet();
  #frames = 0;
  #time: number | undefined;
  /** Our time minus the frames' own; undefined after a frame that had none. */
  #offset: number | undefined;

  /** Seconds: that of the last frame. */
  get time(): number {
    return this.#time ?? 0;
  }

  /** The solver's summary, with the warnings from reading before its own. */
  addWarnings(summary: PoseSummary): PoseSummary {
    return { ...summary, ...listWarnings([...this.#warnings.all, ...warningsOf(summary)]) };
  }

  /** A refused frame changes nothing. */
  read(frame: object): FrameChunk {
    const onWarning = (code: string, message: string): void => this.#warn(code, message);
    const chunk = chunkFromFrames(frame, { keepClock: true, onWarning }), { length } = chunk.times;
    if (length !== 1) {
      throw new PosewireError("invalid-frame", `push() takes one frame and was given ${length}: call it for each.`);
    }
    const times = Float64Array.of(this.#advance(chunk.origins[0].timed ? chunk.times[0] : undefined));
    this.#frames++;
    return { ...chunk, times };
  }

  #warn(code: string, message: string): void {
    if (this.#warnings.all.length < MAX_WARNINGS) this.#warnings.add({ code, message });
  }

  #advance(own: number | undefined): number {
    const last = this.#time, offset = this.#offset;
    const time = own === undefined || offset === undefined ? NaN : own + offset, step = time - last!;
    if (step >= 0 && step <= MAX_PAUSE) return this.#time = time;
    if (step > MAX_PAUSE) this.#warn("time-leap", leapWarning(step, this.#frames));
    this.#time = last === undefined ? 0 : last + 1 / SENSOR_RATE;
    this.#offset = own === undefined ? undefined : this.#time - own;
    return this.#time;
  }
}
