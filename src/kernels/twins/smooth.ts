// Adaptive smoothing: heavy while a segment is still, light while it moves. All constants are times, not frame counts.
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import * as T from "../tuning.ts";
import { Vec } from "./registers.ts";

const value = new Vec(), smooth = new Vec(), velocity = new Vec(), off = new Vec(), trail = new Vec();
const VELOCITY_LAG = 1 / (2 * Math.PI * T.DERIVATIVE_CUTOFF);
const narrow = new Vec(), wide = new Vec();

/** The One Euro filter (Casiez, Roussel and Vogel, 2012), with each sample's weight scaling its time step. */
export function smoothLive(buffers: Buffers, first: number, count: number, smoothing: number): void {
  const { samples, smoothed, segments, state } = buffers;
  for (let row = first; row < first + count; row++) {
    const sample = row * L.SAMPLE_STRIDE;
    for (let i = 0; i < L.SAMPLE_GROUPS; i++) smoothed[sample + i] = samples[sample + i];
    const dt = samples[sample + L.ROW_CLOCK], fresh = samples[sample + L.ROW_CLOCK + 1] > 0;

    for (let group = 0; group < L.GROUP_COUNT; group++) {
      for (let lane = 0; lane < 4; lane++) {
        const entry = group * L.SEGMENT_STRIDE + lane, kept = L.STATE_SMOOTH + group * L.SMOOTH_STRIDE + lane;
        const at = sample + L.SAMPLE_GROUPS + group * L.GROUP_STRIDE + lane;
        value.load(samples, at);
        if (fresh) {
          smooth.copy(value);
          velocity.set(0, 0, 0);
        } else {
          off.sub(value, smooth.load(state, kept));
          velocity.load(state, kept + L.SMOOTH_VELOCITY).scale(VELOCITY_LAG).addScaled(off, 1);
          velocity.scale(1 / (VELOCITY_LAG + dt));
          const cutoff = segments[entry + L.SEGMENT_MIN_CUTOFF] + segments[entry + L.SEGMENT_BETA] * velocity.length();
          const step = dt * samples[at + L.GROUP_WEIGHT];
          const lag = smoothing / (2 * Math.PI * cutoff);
          smooth.addScaled(off, step / (step + lag));
        }
        smooth.store(state, kept);
        velocity.store(state, kept + L.SMOOTH_VELOCITY);
        smooth.store(smoothed, at);

        if (group !== L.POINTS) continue;
        trail.load(state, L.STATE_TRAIL + lane).lerp(value, fresh ? 1 : dt / (dt + T.TRAIL_LAG));
        trail.store(state, L.STATE_TRAIL + lane);
        smoothed[at + L.GROUP_WEIGHT] = off.sub(value, trail).length();
      }
    }
  }
}

// The rows around one row: where each starts, its weights in the two windows, and whether it counts toward drift.
const MAX_TAPS = 2 * L.REACH_ROWS + 1;
const tapRows = new Int32Array(MAX_TAPS), tapSeconds = new Float64Array(MAX_TAPS);
const tapNarrow = new Float64Array(MAX_TAPS), tapWide = new Float64Array(MAX_TAPS);

/** The biweight: like a Gaussian with σ = reach / √7, but it ends. */
function bell(seconds: number, reach: number): number {
  const t = Math.max(1 - seconds * seconds / (reach * reach), 0);
  return t * t;
}

/** Lists the rows near `row` and returns how many there are. */
function findTaps(samples: Float32Array, row: number, total: number, smoothing: number): number {
  const reach = Math.max(smoothing * T.WIDE_REACH, T.DRIFT_REACH);
  let taps = 1, before = 0, after = 0;
  tapRows[0] = row * L.SAMPLE_STRIDE;
  tapSeconds[0] = 0;
  for (let other = row - 1; other >= Math.max(row - L.REACH_ROWS, 0) && before < reach; other--) {
    tapSeconds[taps] = before += samples[(other + 1) * L.SAMPLE_STRIDE + L.ROW_CLOCK];
    if (before < reach) tapRows[taps++] = other * L.SAMPLE_STRIDE;
  }
  for (let other = row + 1; other <= Math.min(row + L.REACH_ROWS, total - 1) && after < reach; other++) {
    tapSeconds[taps] = after += samples[other * L.SAMPLE_STRIDE + L.ROW_CLOCK];
    if (after < reach) tapRows[taps++] = other * L.SAMPLE_STRIDE;
  }
  // Near either end of a take both windows shrink, rather than lean inward and pull the pose with them.
  const room = Math.min(before, after);
  for (let tap = 0; tap < taps; tap++) {
    tapNarrow[tap] = bell(tapSeconds[tap], Math.min(smoothing * T.NARROW_REACH, room) + 1e-6);
    tapWide[tap] = bell(tapSeconds[tap], Math.min(smoothing * T.WIDE_REACH, room) + 1e-6);
  }
  return taps;
}

/**
 * Two weighted means about each row, one narrow and one wide. The narrow one wins where they differ by more than noise
 * would explain, unless its own samples are the doubtful ones.
 */
export function smoothAhead(buffers: Buffers, first: number, count: number, total: number, smoothing: number): void {
  const { samples, smoothed, segments } = buffers;
  for (let row = first; row < first + count; row++) {
    const sample = row * L.SAMPLE_STRIDE, taps = findTaps(samples, row, total, smoothing);
    for (let i = 0; i < L.SAMPLE_GROUPS; i++) smoothed[sample + i] = samples[sample + i];
    let narrowArea = 0, wideArea = 0;
    for (let tap = 0; tap < taps; tap++) {
      narrowArea += tapNarrow[tap];
      wideArea += tapWide[tap];
    }

    for (let group = 0; group < L.GROUP_COUNT; group++) {
      for (let lane = 0; lane < 4; lane++) {
        const field = L.SAMPLE_GROUPS + group * L.GROUP_STRIDE + lane;
        let nx = 0, ny = 0, nz = 0, nw = 0, wx = 0, wy = 0, wz = 0, ww = 0;
        for (let tap = 0; tap < taps; tap++) {
          const at = tapRows[tap] + field, x = samples[at], y = samples[at + 4], z = samples[at + 8];
          const w = tapWide[tap] * samples[at + L.GROUP_WEIGHT];
          wx += x * w, wy += y * w, wz += z * w, ww += w;
          if (tapNarrow[tap] === 0) continue;
          const n = tapNarrow[tap] * samples[at + L.GROUP_WEIGHT];
          nx += x * n, ny += y * n, nz += z * n, nw += n;
        }
        off.sub(narrow.set(nx, ny, nz).scale(1 / nw), wide.set(wx, wy, wz).scale(1 / ww));
        const noise = segments[group * L.SEGMENT_STRIDE + L.SEGMENT_NOISE + lane], power = off.dot(off);
        const trust = Math.min(nw * wideArea / (ww * narrowArea), 1);
        wide.addScaled(off, T.SHARPEN * trust * power / (power + noise * noise)).store(smoothed, sample + field);

        if (group !== L.POINTS) continue;
        let drift = 0;
        for (let tap = 0; tap < taps; tap++) {
          if (tapSeconds[tap] >= T.DRIFT_REACH) continue;
          drift = Math.max(drift, off.sub(value.load(samples, tapRows[tap] + field), wide).dot(off));
        }
        smoothed[sample + field + L.GROUP_WEIGHT] = Math.sqrt(drift);
      }
    }
  }
}
