// When a take's curves are sampled. glTF has no Euler angles and no weighted tangents, so what lies between keys that
// are frames apart is sampled at every frame.
import { type FbxCurve, SAME_TIME } from "./curve.ts";
import type { Properties } from "./properties.ts";

/** Frames a second, by the value of `TimeMode`. Milliseconds get 30, and 0 stands for `CustomFrameRate`. */
// deno-fmt-ignore
const FRAME_RATES = [
  30, 120, 100, 60, 50, 48, 30, 30, 30 / 1.001, 30 / 1.001, 25, 24, 30, 24 / 1.001, 0, 96, 72, 60 / 1.001, 120 / 1.001,
];
const MIN_RATE = 23.9, MAX_RATE = 240;
/** In frames: a sample is not put nearer than this to a key. */
const NEAR = 0.25;

/** The file's frame rate, or a multiple of a low one. */
export function sampleRateOf(settings: Properties): number {
  const rate = FRAME_RATES[settings.number("TimeMode", 0)] || settings.number("CustomFrameRate", 0);
  return rate >= 1 && rate <= MAX_RATE ? rate * Math.ceil(MIN_RATE / rate) : FRAME_RATES[0];
}

/**
 * Seconds: `start`, `end`, the keys between them, and `rate` frames a second in the gaps. `spend` is told of each batch
 * before it is made.
 */
export function sampleTimes(
  curves: readonly FbxCurve[],
  { start, end, rate }: { start: number; end: number; rate: number },
  spend: (count: number) => void,
): Float64Array {
  const moving = curves.filter(({ isConstant }) => !isConstant);
  if (moving.length === 0) return end - start > SAME_TIME ? Float64Array.of(start, end) : Float64Array.of(start);
  const keyCount = moving.reduce((sum, { times }) => sum + times.length, 0), frames = Math.ceil((end - start) * rate);
  spend(keyCount / 8 + frames);
  const keys = new Float64Array(keyCount + 1).fill(end);
  moving.reduce((at, { times }) => (keys.set(times, at), at + times.length), 0);
  const samples = [start];
  for (const key of keys.sort()) {
    const previous = samples.at(-1)!;
    // Two times must still differ as float32s.
    const gap = Math.max(SAME_TIME, 1e-6 * (key - start));
    if (key - previous < gap || (key > end - gap && key !== end)) continue;
    const isGap = (key - previous) * rate > 1 + 2 * NEAR;
    const from = Math.ceil((previous - start) * rate + NEAR), to = (key - start) * rate - NEAR;
    for (let frame = from; isGap && frame < to; frame++) samples.push(start + frame / rate);
    samples.push(key);
  }
  spend(Math.max(samples.length - frames, 0));
  return Float64Array.from(samples);
}
