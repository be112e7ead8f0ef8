// An even frame rate, for the formats that hold no times.
import { option, PosewireError, type Warn } from "../errors.ts";
import { clamp } from "../math/scalar.ts";

/** Times that stray less than this from an even rate were only rounded. */
const ROUNDING_SECONDS = 0.0011;
/** Frames a second: for a single frame, and the most that frames are resampled to. */
const DEFAULT_RATE = 30, MAX_RATE = 240;
/** Filling a longer run of missing frames than this is more likely a wrong timestamp than a pause. */
const MAX_FILLED = 500_000;

export interface EvenRate {
  readonly frames: number;
  readonly frameSeconds: number;
  /** Whether the frames fall between those given. */
  readonly resampled: boolean;
}

/** Seconds between frames. */
interface FrameGaps {
  /** All of them, sorted. */
  readonly gaps: Float64Array;
  readonly median: number;
  /** Those near the median, and so without the frames that dropped out. */
  readonly usual: Float64Array;
  /** More exact than the median, since a clock that counts milliseconds has 33, 33, 34 for 30 Hz. */
  readonly usualMean: number;
}

/** For two or more rising times. */
export function frameGaps(times: readonly number[]): FrameGaps {
  const gaps = Float64Array.from(times.slice(1), (time, i) => time - times[i]).sort(), median = gaps[gaps.length >> 1];
  const usual = gaps.filter((gap) => Math.abs(gap - median) <= median / 2);
  return { gaps, median, usual, usualMean: usual.reduce((sum, gap) => sum + gap, 0) / usual.length };
}

/** The given frames, if they are evenly spaced. Otherwise a whole rate near their usual one, that covers them all. */
export function usualRate(times: readonly number[]): EvenRate {
  const duration = times.at(-1)!, step = times.length > 1 ? duration / (times.length - 1) : 1 / DEFAULT_RATE;
  if (times.every((time, frame) => Math.abs(time - frame * step) < ROUNDING_SECONDS)) {
    return { frames: times.length, frameSeconds: step, resampled: false };
  }
  const { gaps, median, usual, usualMean } = frameGaps(times);
  // Frames that came in bursts have no usual gap, and are spread evenly.
  const inBursts = usual.length < gaps.length / 2 || median < 1 / (2 * MAX_RATE) ||
    (median < step / 3 && gaps[Math.floor(0.9 * gaps.length)] > 3 * median);
  const rate = clamp(Math.round(1 / (inBursts ? step : usualMean)), 1, MAX_RATE);
  return { frames: Math.ceil((duration - ROUNDING_SECONDS) * rate) + 1, frameSeconds: 1 / rate, resampled: true };
}

/** As `usualRate`, for a `format` that has to fill in the missing frames. Warns if it must resample. */
export function evenRate(times: readonly number[], format: string, warn: Warn): EvenRate {
  const rate = usualRate(times);
  if (rate.frames - times.length > MAX_FILLED) {
    const gap = times.reduce((longest, time, i) => Math.max(longest, time - (times[i - 1] ?? time)), 0);
    const options = `the options ${option("from")} and ${option("to")}`;
    throw new PosewireError(
      "time-gap",
      `Frame times jump by ${+gap.toFixed(3)} s, too far to fill at the even rate that ${format} needs: ` +
        `check that they are in seconds, or keep one side of the jump with ${options}.`,
    );
  }
  if (rate.resampled) {
    const perSecond = Math.round(1 / rate.frameSeconds);
    warn(
      "resampled",
      `${format} needs an even rate, so the frames were resampled to ${perSecond} a second. ` +
        `Choose one with ${option("fps")}.`,
    );
  }
  return rate;
}
