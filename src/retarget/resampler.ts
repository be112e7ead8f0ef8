import { option, PosewireError } from "../errors.ts";
import { SAME_SECONDS } from "../math/time.ts";

/** Across a longer gap in the input, nobody is in view. */
const BRIDGED_SECONDS = 1;
/** The most frames to fill in for one call, so that a wrong timestamp cannot exhaust memory. */
const MAX_FRAMES = 500_000;

export interface FrameBlend<Frame> {
  empty(time: number): Frame;
  /** Whoever is in the nearer frame, moved by `share` toward the further where they are in both. */
  mix(near: Frame, far: Frame, share: number, time: number): Frame;
}

/** Turns frames at any times into frames at a fixed rate, starting with the first. */
export class Resampler<Frame extends { readonly time: number }> {
  readonly #fps: number;
  readonly #blend: FrameBlend<Frame>;
  #start = 0;
  #made = 0;
  #before: Frame | undefined;

  constructor(fps: number, blend: FrameBlend<Frame>) {
    this.#blend = blend;
    this.#fps = fps;
  }

  push(frames: readonly Frame[]): Frame[] {
    const out: Frame[] = [];
    for (const frame of frames) {
      if (!this.#before) this.#start = frame.time;
      const before = this.#before ?? frame, due = (frame.time + SAME_SECONDS - this.#start) * this.#fps;
      if (out.length + due - this.#made > MAX_FRAMES) {
        throw new PosewireError(
          "time-gap",
          `Frame times jump from ${before.time} s to ${frame.time} s, too far to fill at ${this.#fps} frames a second: ` +
            `check that they are in seconds, or leave out the option ${option("fps")}.`,
        );
      }
      for (; this.#made < due; this.#made++) {
        const time = this.#start + this.#made / this.#fps;
        out.push(this.#between(before, frame, time));
      }
      this.#before = frame;
    }
    return out;
  }

  #between(before: Frame, after: Frame, time: number): Frame {
    if (after.time - time < SAME_SECONDS) return { ...after, time };
    if (after.time - before.time > BRIDGED_SECONDS) return this.#blend.empty(time);
    const t = (time - before.time) / (after.time - before.time);
    return t < 0.5 ? this.#blend.mix(before, after, t, time) : this.#blend.mix(after, before, 1 - t, time);
  }
}
