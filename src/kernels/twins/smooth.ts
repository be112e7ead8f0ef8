// Adaptive smoothing: heavy while a segment is still, light while it moves. Nothing here counts frames, only seconds.
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import * as T from "../tuning.ts";
import { dot, max, min, storeLane } from "./arithmetic.ts";
import { copyHead, segmentAt } from "./segments.ts";

const { GROUP_COUNT, GROUP_WEIGHT, POINTS, REACH_ROWS, ROW_CLOCK, SAMPLE_STRIDE, SEGMENT_BETA } = L;
const { SEGMENT_MIN_CUTOFF, SEGMENT_NOISE, SEGMENT_STRIDE, SMOOTH_STRIDE, SMOOTH_VELOCITY, STATE_SMOOTH } = L;
const { STATE_TRAIL } = L;
const { DERIVATIVE_CUTOFF, DRIFT_REACH, NARROW_REACH, SHARPEN, TRAIL_LAG, WIDE_REACH } = T;

/** The time constant of the speed estimate, in seconds. */
const VELOCITY_LAG = 1 / (2 * Math.PI * DERIVATIVE_CUTOFF);

/** Starts every filter at rest on the sample. */
function restart({ samples, smoothed, state }: Buffers, sample: number): void {
  for (let group = 0; group < GROUP_COUNT; group++) {
    for (let lane = 0; lane < 4; lane++) {
      const at = segmentAt(sample, group, lane), kept = STATE_SMOOTH + group * SMOOTH_STRIDE + lane;
      const x = samples[at], y = samples[at + 4], z = samples[at + 8];
      storeLane(smoothed, at, x, y, z);
      storeLane(state, kept, x, y, z);
      storeLane(state, kept + SMOOTH_VELOCITY, 0, 0, 0);
    }
  }
}

/**
 * One step of the One Euro filter (Casiez, Roussel and Vogel, 2012): a low-pass filter whose cutoff rises with speed.
 * A sample's weight scales its time step, and `smoothing` divides the cutoff.
 */
function stepOneEuro({ samples, smoothed, segments, state }: Buffers, sample: number, smoothing: number): void {
  const dt = samples[sample + ROW_CLOCK], perSecond = 1 / (VELOCITY_LAG + dt);
  const lagAtOneHertz = smoothing / (2 * Math.PI);
  for (let group = 0; group < GROUP_COUNT; group++) {
    for (let lane = 0; lane < 4; lane++) {
      const at = segmentAt(sample, group, lane), entry = group * SEGMENT_STRIDE + lane;
      const kept = STATE_SMOOTH + group * SMOOTH_STRIDE + lane, velocity = kept + SMOOTH_VELOCITY;
      let x = state[kept], y = state[kept + 4], z = state[kept + 8];
      const dx = samples[at] - x, dy = samples[at + 4] - y, dz = samples[at + 8] - z;
      const vx = (state[velocity] * VELOCITY_LAG + dx) * perSecond;
      const vy = (state[velocity + 4] * VELOCITY_LAG + dy) * perSecond;
      const vz = (state[velocity + 8] * VELOCITY_LAG + dz) * perSecond;
      const speed = Math.sqrt(dot(vx, vy, vz, vx, vy, vz));
      const cutoff = segments[entry + SEGMENT_MIN_CUTOFF] + segments[entry + SEGMENT_BETA] * speed;
      const cycles = dt * samples[at + GROUP_WEIGHT] * cutoff, alpha = cycles / (cycles + lagAtOneHertz);
      x += alpha * dx, y += alpha * dy, z += alpha * dz;
      storeLane(state, velocity, vx, vy, vz);
      storeLane(state, kept, x, y, z);
      storeLane(smoothed, at, x, y, z);
    }
  }
}

/** Live, a point's drift is its distance from its own trailing average, in legs. */
function driftFromTrail({ samples, smoothed, state }: Buffers, sample: number, fresh: boolean): void {
  const dt = samples[sample + ROW_CLOCK], behind = fresh ? 0 : TRAIL_LAG / (dt + TRAIL_LAG);
  for (let lane = 0; lane < 4; lane++) {
    const at = segmentAt(sample, POINTS, lane), trail = STATE_TRAIL + lane;
    const x = samples[at], y = samples[at + 4], z = samples[at + 8];
    const dx = behind * (state[trail] - x), dy = behind * (state[trail + 4] - y), dz = behind * (state[trail + 8] - z);
    storeLane(state, trail, x + dx, y + dy, z + dz);
    smoothed[at + GROUP_WEIGHT] = Math.sqrt(dot(dx, dy, dz, dx, dy, dz));
  }
}

export function smoothLive(buffers: Buffers, first: number, count: number, smoothing: number): void {
  const { samples, smoothed } = buffers;
  for (let row = first; row < first + count; row++) {
    const sample = row * SAMPLE_STRIDE, fresh = samples[sample + ROW_CLOCK + 1] > 0;
    copyHead(samples, sample, smoothed, sample);
    if (fresh) restart(buffers, sample);
    else stepOneEuro(buffers, sample, smoothing);
    driftFromTrail(buffers, sample, fresh);
  }
}

/** Weights for the consecutive rows around one row. Each call of `smoothAhead` makes its own. */
class FilterWindow {
  /** The first row that has a weight, and how many do. */
  first = 0;
  count = 0;
  /** One over the sum of the weights. */
  scale = NaN;
  readonly weights = new Float64Array(2 * REACH_ROWS + 1);
}

/** Seconds from the row before. */
const stepTo = (samples: Float32Array, row: number): number => samples[row * SAMPLE_STRIDE + ROW_CLOCK];

/** Seconds from `row` to the nearer end of the rows that it may read, counted no further than `reach`. */
function marginOf(samples: Float32Array, row: number, total: number, reach: number): number {
  const first = max(row - REACH_ROWS, 0), last = min(row + REACH_ROWS, total - 1);
  let before = 0, after = 0;
  for (let other = row; other > first && before < reach; other--) before += stepTo(samples, other);
  for (let other = row; other < last && after < reach; other++) after += stepTo(samples, other + 1);
  return min(before, after);
}

/** Centres a biweight on `row`: like a Gaussian with σ = `reach` / √7, but zero beyond `reach` seconds. */
function centre(window: FilterWindow, samples: Float32Array, row: number, total: number, reach: number): void {
  const { weights } = window, perReach = 1 / reach;
  const earliest = max(row - REACH_ROWS, 0), last = min(row + REACH_ROWS, total - 1);
  // `seconds` is a row's time relative to `row`: walk back to the first within reach, then forward over them all.
  let first = row, seconds = 0, count = 0, sum = 0;
  while (first > earliest && stepTo(samples, first) - seconds < reach) seconds -= stepTo(samples, first--);
  while (seconds < reach) {
    const u = seconds * perReach, t = 1 - u * u;
    sum += weights[count++] = t * t;
    if (first + count > last) break;
    seconds += stepTo(samples, first + count);
  }
  window.first = first, window.count = count, window.scale = 1 / sum;
}

/**
 * Takes two weighted means of each segment, one over each window. The narrow one wins where they differ by more than
 * noise would explain, unless its own samples are the ones with low weights.
 */
function blendWindows(
  { samples, smoothed, segments }: Buffers,
  sample: number,
  narrow: FilterWindow,
  wide: FilterWindow,
): void {
  const narrowWeights = narrow.weights, wideWeights = wide.weights, wideCount = wide.count;
  const narrowStart = narrow.first - wide.first, narrowEnd = narrowStart + narrow.count;
  for (let group = 0; group < GROUP_COUNT; group++) {
    for (let lane = 0; lane < 4; lane++) {
      const field = segmentAt(0, group, lane);
      // The sums over the wide window, and over the narrow one inside it.
      let x = 0, y = 0, z = 0, wideSum = 0, nx = 0, ny = 0, nz = 0, narrowSum = 0;
      for (let i = 0, at = wide.first * SAMPLE_STRIDE + field; i < wideCount; i++, at += SAMPLE_STRIDE) {
        const sx = samples[at], sy = samples[at + 4], sz = samples[at + 8], weight = samples[at + GROUP_WEIGHT];
        const w = wideWeights[i] * weight;
        x += w * sx, y += w * sy, z += w * sz, wideSum += w;
        if (i < narrowStart || i >= narrowEnd) continue;
        const n = narrowWeights[i - narrowStart] * weight;
        nx += n * sx, ny += n * sy, nz += n * sz, narrowSum += n;
      }
      const perWide = 1 / wideSum, perNarrow = 1 / narrowSum;
      x *= perWide, y *= perWide, z *= perWide;
      const dx = nx * perNarrow - x, dy = ny * perNarrow - y, dz = nz * perNarrow - z;
      const noise = segments[group * SEGMENT_STRIDE + SEGMENT_NOISE + lane], power = dot(dx, dy, dz, dx, dy, dz);
      const trust = min(narrowSum * narrow.scale * perWide / wide.scale, 1);
      const k = SHARPEN * trust * power / (power + noise * noise);
      storeLane(smoothed, sample + field, x + k * dx, y + k * dy, z + k * dz);
    }
  }
}

/** With look-ahead, a point's drift is the distance from it to the furthest sample in the window, in legs. */
function driftInWindow({ samples, smoothed }: Buffers, sample: number, { first, count }: FilterWindow): void {
  for (let lane = 0; lane < 4; lane++) {
    const field = segmentAt(0, POINTS, lane), out = sample + field;
    const x = smoothed[out], y = smoothed[out + 4], z = smoothed[out + 8];
    let furthest = 0;
    for (let i = 0, at = first * SAMPLE_STRIDE + field; i < count; i++, at += SAMPLE_STRIDE) {
      const dx = samples[at] - x, dy = samples[at + 4] - y, dz = samples[at + 8] - z;
      furthest = max(furthest, dot(dx, dy, dz, dx, dy, dz));
    }
    smoothed[out + GROUP_WEIGHT] = Math.sqrt(furthest);
  }
}

export function smoothAhead(buffers: Buffers, first: number, count: number, total: number, smoothing: number): void {
  const { samples, smoothed } = buffers,
    narrow = new FilterWindow(),
    wide = new FilterWindow(),
    nearby = new FilterWindow();
  for (let row = first; row < first + count; row++) {
    // Near either end of a take both windows shrink, since a one-sided window would pull the pose inward.
    const sample = row * SAMPLE_STRIDE, margin = marginOf(samples, row, total, smoothing * WIDE_REACH);
    centre(narrow, samples, row, total, min(smoothing * NARROW_REACH, margin) + 1e-6);
    centre(wide, samples, row, total, min(smoothing * WIDE_REACH, margin) + 1e-6);
    centre(nearby, samples, row, total, DRIFT_REACH);
    copyHead(samples, sample, smoothed, sample);
    blendWindows(buffers, sample, narrow, wide);
    driftInWindow(buffers, sample, nearby);
  }
}
