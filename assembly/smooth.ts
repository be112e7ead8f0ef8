// Twin: src/kernels/twins/smooth.ts. The lanes are a group's four segments.
import * as L from "../src/kernels/layout";
import * as T from "../src/kernels/tuning";
import { copyHead, entryOf, groupAt, isFresh, samples, smoothed, state } from "./buffers";
import {
  add,
  address,
  div,
  max,
  min,
  mul,
  mulAdd,
  read,
  readFloat,
  readSplat,
  share,
  splat,
  sqrt,
  write,
} from "./lanes";
import { Quat, Vec } from "./registers";

/** The time constant of the speed estimate, in seconds. */
const VELOCITY_LAG = 1 / (2 * Math.PI * T.DERIVATIVE_CUTOFF);

export function smoothLive(first: i32, count: i32, smoothing: f64): void {
  const offset = Vec.at(L.LOCAL + memory.data(48, 16)), trail = Vec.at(state, L.STATE_TRAIL);
  const lagAtOneHertz = splat(smoothing / (2 * Math.PI));
  for (let row = first; row < first + count; row++) {
    const sample = address(samples, row * L.SAMPLE_STRIDE), out = address(smoothed, row * L.SAMPLE_STRIDE);
    copyHead(sample, out);
    const dt = readSplat(sample, L.ROW_CLOCK), fresh = isFresh(sample);
    const perSecond = div(splat(1), add(splat(VELOCITY_LAG), dt));

    for (let group = 0; group < L.GROUP_COUNT; group++) {
      const entry = entryOf(group), kept = address(state, L.STATE_SMOOTH + group * L.SMOOTH_STRIDE);
      const value = Quat.at(groupAt(sample, group)), smooth = Vec.at(kept), velocity = Vec.at(kept, L.SMOOTH_VELOCITY);
      if (fresh) {
        smooth.copy(value.xyz);
        velocity.fill(0, 0, 0);
      } else {
        velocity.scale(splat(VELOCITY_LAG)).addScaled(offset.sub(value.xyz, smooth), splat(1)).scale(perSecond);
        const cutoff = mulAdd(read(entry, L.SEGMENT_BETA), velocity.length(), read(entry, L.SEGMENT_MIN_CUTOFF));
        smooth.addScaled(offset, share(mul(mul(dt, value.w), cutoff), lagAtOneHertz));
      }
      Vec.at(groupAt(out, group)).copy(smooth);
    }

    const points = Vec.at(groupAt(sample, L.POINTS));
    trail.lerp(points, fresh ? splat(1) : share(dt, splat(T.TRAIL_LAG)));
    write(groupAt(out, L.POINTS), L.GROUP_WEIGHT, offset.sub(points, trail).length());
  }
}

/** A row near the one being smoothed: its address, its distance in time, and its weight in each window. */
@unmanaged
// deno-lint-ignore no-unused-vars -- only a class gives memory a layout, though none is ever constructed
class Tap {
  row: usize;
  seconds: f32;
  narrow: f32;
  wide: f32;
}

const TAPS = memory.data(16 * (2 * L.REACH_ROWS + 2), 16);

function tapAt(index: i32): Tap {
  return changetype<Tap>(TAPS + usize(16 * index));
}

function biweight(seconds: f32, perSquareSecond: f32): f32 {
  const t = f32(1) - seconds * seconds * perSquareSecond;
  return t > 0 ? t * t : 0;
}

function findTaps(row: i32, total: i32, smoothing: f64): i32 {
  const reach = f32(Math.max(smoothing * T.WIDE_REACH, T.DRIFT_REACH));
  let taps = 1, before: f32 = 0, after: f32 = 0;
  tapAt(0).row = address(samples, row * L.SAMPLE_STRIDE);
  tapAt(0).seconds = 0;
  for (let other = row - 1; other >= row - L.REACH_ROWS && other >= 0 && before < reach; other--) {
    tapAt(taps).seconds = before += readFloat(samples, (other + 1) * L.SAMPLE_STRIDE + L.ROW_CLOCK);
    if (before < reach) tapAt(taps++).row = address(samples, other * L.SAMPLE_STRIDE);
  }
  for (let other = row + 1; other <= row + L.REACH_ROWS && other < total && after < reach; other++) {
    tapAt(taps).seconds = after += readFloat(samples, other * L.SAMPLE_STRIDE + L.ROW_CLOCK);
    if (after < reach) tapAt(taps++).row = address(samples, other * L.SAMPLE_STRIDE);
  }
  const margin = before < after ? before : after;
  const narrow = Math.min(smoothing * T.NARROW_REACH, margin) + 1e-6,
    wide = Math.min(smoothing * T.WIDE_REACH, margin) + 1e-6;
  const perNarrow = f32(1 / (narrow * narrow)), perWide = f32(1 / (wide * wide));
  for (let index = 0; index < taps; index++) {
    const tap = tapAt(index);
    tap.narrow = biweight(tap.seconds, perNarrow);
    tap.wide = biweight(tap.seconds, perWide);
  }
  return taps;
}

export function smoothAhead(first: i32, count: i32, total: i32, smoothing: f64): void {
  const offset = Vec.at(L.LOCAL + memory.data(48, 16)), zero = splat(0), one = splat(1);
  for (let row = first; row < first + count; row++) {
    const out = address(smoothed, row * L.SAMPLE_STRIDE), taps = findTaps(row, total, smoothing);
    copyHead(tapAt(0).row, out);
    let narrowArea: f32 = 0, wideArea: f32 = 0;
    for (let index = 0; index < taps; index++) {
      narrowArea += tapAt(index).narrow;
      wideArea += tapAt(index).wide;
    }

    for (let group = 0; group < L.GROUP_COUNT; group++) {
      let nx = zero, ny = zero, nz = zero, nw = zero, wx = zero, wy = zero, wz = zero, ww = zero;
      for (let index = 0; index < taps; index++) {
        const tap = tapAt(index), value = Quat.at(groupAt(tap.row, group));
        const x = value.x, y = value.y, z = value.z, w = mul(f32x4.splat(tap.wide), value.w);
        wx = mulAdd(x, w, wx), wy = mulAdd(y, w, wy), wz = mulAdd(z, w, wz), ww = add(ww, w);
        if (tap.narrow == 0) continue;
        const n = mul(f32x4.splat(tap.narrow), value.w);
        nx = mulAdd(x, n, nx), ny = mulAdd(y, n, ny), nz = mulAdd(z, n, nz), nw = add(nw, n);
      }
      const wide = Vec.at(groupAt(out, group)).set(wx, wy, wz).scale(div(one, ww));
      offset.sub(offset.set(nx, ny, nz).scale(div(one, nw)), wide);
      const noise = read(entryOf(group), L.SEGMENT_NOISE);
      const trust = min(div(mul(nw, f32x4.splat(wideArea / narrowArea)), ww), one);
      wide.addScaled(offset, mul(mul(splat(T.SHARPEN), trust), share(offset.dot(offset), mul(noise, noise))));
    }

    const points = Quat.at(groupAt(out, L.POINTS));
    let drift = zero;
    for (let index = 0; index < taps; index++) {
      if (tapAt(index).seconds >= f32(T.DRIFT_REACH)) continue;
      drift = max(drift, offset.sub(Vec.at(groupAt(tapAt(index).row, L.POINTS)), points.xyz).dot(offset));
    }
    points.w = sqrt(drift);
  }
}
