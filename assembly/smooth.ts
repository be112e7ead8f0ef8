// Twin: src/kernels/twins/smooth.ts. The lanes are a group's four segments.
import * as L from "../src/kernels/layout";
import * as T from "../src/kernels/tuning";
import { copyHead, entryOf, groupAt, isFresh, samples, smoothed, state } from "./buffers";
import { add, address, div, mul, mulAdd, read, readSplat, share, splat, write } from "./lanes";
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
