// Twin: `smoothAhead` in src/kernels/twins/smooth.ts. The lanes are a group's four segments, or four neighbouring rows.
import * as L from "../src/kernels/layout";
import * as T from "../src/kernels/tuning";
import { copyHead, entryOf, groupAt, sampleAt, samples, smoothed } from "./buffers";
import { add, address, div, max, min, mul, mulAdd, oneMinus, otherSide, read, readFloat, readSplat } from "./lanes";
import { share, splat, sqrt, write } from "./lanes";
import { Quat, Vec } from "./registers";

/** For the row being smoothed, at 0, and its neighbours either side: their distance in time, and weight in each window. */
const SECONDS = memory.data(4 * (2 * L.REACH_ROWS + 8), 16) + 4 * L.REACH_ROWS;
const NARROW = memory.data(4 * (2 * L.REACH_ROWS + 8), 16) + 4 * L.REACH_ROWS;
const WIDE = memory.data(4 * (2 * L.REACH_ROWS + 8), 16) + 4 * L.REACH_ROWS;

/** The first and last neighbours within reach, and those that the narrow window has. */
let earliest = 0, latest = 0, narrowFrom = 0, narrowTo = 0;

/** Gives the seconds to the nearer end of the take, or at least `reach`. */
function findNeighbours(row: i32, total: i32, reach: f32): f32 {
  const clock = address(sampleAt(samples, row), L.ROW_CLOCK);
  let before: f32 = 0, after: f32 = 0, back = 0, ahead = 0;
  store<f32>(SECONDS, 0);
  while (back < L.REACH_ROWS && back < row && (before += readFloat(clock, -back * L.SAMPLE_STRIDE)) < reach) {
    store<f32>(address(SECONDS, -++back), before);
  }
  const room = total - 1 - row;
  while (ahead < L.REACH_ROWS && ahead < room && (after += readFloat(clock, (ahead + 1) * L.SAMPLE_STRIDE)) < reach) {
    store<f32>(address(SECONDS, ++ahead), after);
  }
  // The spare lanes are out of every window.
  write(SECONDS, ahead + 1, splat(1e3));
  earliest = -back, latest = ahead;
  return before < after ? before : after;
}

/** Fills a window with biweights, and gives their sum in every lane. */
function weigh(window: usize, reach: f64, margin: f32): v128 {
  const half = add(min(splat(reach), f32x4.splat(margin)), splat(1e-6)), perSquare = div(splat(1), mul(half, half));
  let area = splat(0);
  for (let at = earliest; at <= latest; at += 4) {
    const t = max(oneMinus(mul(mul(read(SECONDS, at), read(SECONDS, at)), perSquare)), splat(0));
    write(window, at, mul(t, t));
    area = mulAdd(t, t, area);
  }
  area = add(area, otherSide(area));
  return add(area, v128.shuffle<f32>(area, area, 2, 3, 0, 1));
}

/** Adds a group of one row to a window's sum of values, and in w of weights. */
function addWeighted(sum: Quat, value: Quat, weight: v128): void {
  const w = mul(weight, value.w);
  sum.xyz.addScaled(value.xyz, w);
  sum.w = add(sum.w, w);
}

/** `areas` is the wide window's over the narrow one's. */
function smoothGroup(sample: usize, out: usize, group: i32, areas: v128): void {
  const zero = splat(0), one = splat(1), own = groupAt(sample, group), value = Quat.at(L.LOCAL + memory.data(64, 16));
  const wide = Quat.at(L.LOCAL + memory.data(64, 16)).set(zero, zero, zero, zero),
    narrow = Quat.at(L.LOCAL + memory.data(64, 16)).copy(wide),
    from = narrowFrom,
    to = narrowTo,
    last = latest;
  let at = earliest;
  for (; at < from; at++) addWeighted(wide, Quat.at(own, at * L.SAMPLE_STRIDE), readSplat(WIDE, at));
  for (; at <= to; at++) {
    addWeighted(wide, value.copy(Quat.at(own, at * L.SAMPLE_STRIDE)), readSplat(WIDE, at));
    addWeighted(narrow, value, readSplat(NARROW, at));
  }
  for (; at <= last; at++) addWeighted(wide, Quat.at(own, at * L.SAMPLE_STRIDE), readSplat(WIDE, at));

  const offset = narrow.xyz.sub(narrow.xyz.scale(div(one, narrow.w)), wide.xyz.scale(div(one, wide.w)));
  const noise = read(entryOf(group), L.SEGMENT_NOISE), trust = min(div(mul(narrow.w, areas), wide.w), one);
  wide.xyz.addScaled(offset, mul(mul(splat(T.SHARPEN), trust), share(offset.dot(offset), mul(noise, noise))));
  Vec.at(groupAt(out, group)).copy(wide.xyz);
}

function findDrift(sample: usize, out: usize): void {
  const points = Vec.at(L.LOCAL + memory.data(48, 16)).copy(Vec.at(groupAt(out, L.POINTS))),
    offset = Vec.at(L.LOCAL + memory.data(48, 16));
  let drift = splat(0);
  for (let at = earliest; at <= latest; at++) {
    if (readFloat(SECONDS, at) >= f32(T.DRIFT_REACH)) continue;
    drift = max(drift, offset.sub(Vec.at(groupAt(sample, L.POINTS), at * L.SAMPLE_STRIDE), points).dot(offset));
  }
  write(groupAt(out, L.POINTS), L.GROUP_WEIGHT, sqrt(drift));
}

export function smoothAhead(first: i32, count: i32, total: i32, smoothing: f64): void {
  const reach = f32(Math.max(smoothing * T.WIDE_REACH, T.DRIFT_REACH));
  for (let row = first; row < first + count; row++) {
    const sample = sampleAt(samples, row), out = sampleAt(smoothed, row), margin = findNeighbours(row, total, reach);
    const areas = div(weigh(WIDE, smoothing * T.WIDE_REACH, margin), weigh(NARROW, smoothing * T.NARROW_REACH, margin));
    let from = 0, to = 0;
    while (from > earliest && readFloat(NARROW, from - 1) > 0) from--;
    while (to < latest && readFloat(NARROW, to + 1) > 0) to++;
    narrowFrom = from, narrowTo = to;
    copyHead(sample, out);
    for (let group = 0; group < L.GROUP_COUNT; group++) smoothGroup(sample, out, group, areas);
    findDrift(sample, out);
  }
}
