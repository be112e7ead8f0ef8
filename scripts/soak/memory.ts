/** The share of a run in which code is still being compiled and the heap is finding its size. */
const WARM_UP = 0.25;
const WINDOWS = 5;
/** As a share of the first window's median. */
export const MAX_DRIFT = 0.1;

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Medians leave out the garbage collector's sawtooth. `drift` is how far the furthest is from the first. */
export function judgeMemory(samples: readonly number[]): { medians: number[]; drift: number; isFlat: boolean } {
  const settled = samples.slice(Math.ceil(WARM_UP * samples.length)), step = settled.length / WINDOWS;
  const medians = Array.from({ length: WINDOWS }, (_, i) => median(settled.slice(i * step, (i + 1) * step)));
  const drift = Math.max(...medians.map((value) => Math.abs(value / medians[0] - 1)));
  return { medians, drift, isFlat: drift <= MAX_DRIFT };
}
