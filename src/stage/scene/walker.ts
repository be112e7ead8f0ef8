// One member's gait over time: how fast it goes, and how far through its steps it is.
import type { Pace } from "../../motion/tracks/gait.ts";
import { type AlphaKey, lastAt } from "../../motion/tracks/track.ts";
import type { Proportions } from "./height.ts";
import type { Instance } from "./instances.ts";

export class Walker {
  readonly #pace: Pace;
  readonly #member: Instance;
  /** The height that holds at present, and the cycles that it makes of the reference character's: a × those + b. */
  #height: AlphaKey | undefined;
  #a = 1.5;
  #b = 0.5;

  constructor(pace: Pace, member: Instance) {
    this.#pace = pace;
    this.#member = member;
  }

  /** Legs a second, for the reference character. */
  speed(time: number): number {
    return this.#pace.speed(time - this.#member.delay);
  }

  /** Shorter legs take more steps. A change of height alters the pace from then on, and so never jumps the phase. */
  cycles(time: number, distance: number, heights: readonly AlphaKey[], proportions: Proportions): number {
    const current = lastAt(heights, time);
    if (heights[current] !== this.#height) this.#follow(heights, current, proportions);
    return this.#a * this.#pace.cycles(distance) + this.#b;
  }

  #follow(heights: readonly AlphaKey[], current: number, proportions: Proportions): void {
    const { delay, taller, stagger } = this.#member, known = this.#height ? heights.indexOf(this.#height) : -1;
    for (let i = known >= 0 && known < current ? known + 1 : 0; i <= current; i++) {
      const a = 1 / proportions.legs(heights[i].to + taller);
      this.#b = i === 0 ? stagger : this.#b + (this.#a - a) * this.#pace.cyclesAt(heights[i].at - delay);
      this.#a = a;
    }
    this.#height = heights[current];
  }
}
