// One instance's gait over time: how fast it goes, and how far through its steps it is.
import type { Pace } from "../../motion/tracks/pace.ts";
import { type AlphaKey, lastAt } from "../../motion/tracks/track.ts";
import type { HeightCorrection } from "./height.ts";
import type { Instance } from "./instances.ts";

export class Walker {
  readonly #pace: Pace;
  readonly #instance: Instance;
  readonly #correction: HeightCorrection;
  /** The height that was last asked about, and the cycles that it makes of the reference character's: a × those + b. */
  #height: AlphaKey | undefined;
  #a = 1.5;
  #b = 0.5;

  constructor(pace: Pace, instance: Instance, correction: HeightCorrection) {
    this.#pace = pace;
    this.#instance = instance;
    this.#correction = correction;
  }

  /** Legs a second, for the reference character. */
  speed(time: number): number {
    return this.#pace.speed.at(time - this.#instance.delay);
  }

  /** Shorter legs take more steps. A change of height alters the pace from then on, and so never jumps the phase. */
  cycles(time: number, heights: readonly AlphaKey[]): number {
    const current = Math.max(lastAt(heights, time), 0);
    if (heights[current] !== this.#height) this.#follow(heights, current);
    return this.#a * this.#pace.cycles(time - this.#instance.delay) + this.#b;
  }

  /** The inverse of `cycles`. Call that first, for a time near the answer. */
  timeAt(cycles: number, heights: readonly AlphaKey[]): number {
    const { delay } = this.#instance;
    let i = heights.indexOf(this.#height!);
    const timeUnder = (height: number): number => {
      this.#follow(heights, height);
      return this.#pace.timeAt((cycles - this.#b) / this.#a) + delay;
    };
    let time = timeUnder(i);
    while (i > 0 && time < heights[i].at) time = timeUnder(--i);
    while (i + 1 < heights.length && time >= heights[i + 1].at) time = timeUnder(++i);
    return time;
  }

  /** Goes from change to change, forward or back, keeping the phase at each. */
  #follow(heights: readonly AlphaKey[], wanted: number): void {
    const { delay, taller, stagger } = this.#instance;
    const rateOf = (i: number): number => 1 / this.#correction.legs(heights[i].to + taller);
    let i = this.#height ? heights.indexOf(this.#height) : -1;
    if (i < 0) [i, this.#a, this.#b] = [0, rateOf(0), stagger];
    while (i !== wanted) {
      const change = heights[i < wanted ? ++i : i--], a = rateOf(i);
      this.#b += (this.#a - a) * this.#pace.cycles(change.at - delay);
      this.#a = a;
    }
    this.#height = heights[wanted];
  }
}
