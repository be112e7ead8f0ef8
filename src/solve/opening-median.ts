/** Two seconds of the sensor's frames. */
const SAMPLES = 60;

/** Checks a running mean that discounts outliers, and so would never recover from having begun with one. */
export class OpeningMedian {
  readonly #sorted: number[] = [];
  readonly #tolerance: number;

  constructor(tolerance: number) {
    this.#tolerance = tolerance;
  }

  /** Takes a sample. Returns `mean` or, while it is young and too far from the samples' median, that median. */
  check(mean: number, sample: number): number {
    const sorted = this.#sorted;
    if (sorted.length >= SAMPLES) return mean;
    let at = sorted.length;
    for (; at > 0 && sorted[at - 1] > sample; at--) sorted[at] = sorted[at - 1];
    sorted[at] = sample;
    // An even count has no one middle sample.
    const median = sorted[sorted.length >> 1];
    return sorted.length % 2 === 1 && Math.abs(median - mean) > this.#tolerance ? median : mean;
  }
}
