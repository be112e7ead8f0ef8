// Fits tracks with few keys. A key is not a sample of the motion: it is set by least squares, so that the line to it
// cuts through a curve where a chord would stay inside it.
import type { SpanCheck } from "./reduce-error.ts";

/** A window of one track. Its arrays are flat, with a value for every frame. */
export interface DenseTrack {
  /** 4 is a quaternion. */
  readonly width: number;
  readonly original: Float64Array;
  /** What a player would make of its keys. */
  readonly values: Float64Array;
  /** The frames that have a key. */
  keys: readonly number[];
}

/** The cosine of half of 30°. Across more, players that blend quaternions part by part would stray from the arc. */
const MIN_DOT = 0.966;

const dot = (values: Float64Array, a: number, b: number): number =>
  values[a] * values[b] + values[a + 1] * values[b + 1] + values[a + 2] * values[b + 2] + values[a + 3] * values[b + 3];

/** The sine, exact to 1e-13 for the angles that `MIN_DOT` lets through, and several times quicker than `Math.sin`. */
function smallSine(x: number): number {
  const xx = x * x;
  return x * (1 + xx * (-1 / 6 + xx * (1 / 120 + xx * (-1 / 5040 + xx * (1 / 362880)))));
}

/** Fills the frames between two keys as glTF does: by lerp, or for quaternions by slerp. False if that arc is too wide. */
function interpolate({ width, values }: DenseTrack, times: Float64Array, from: number, to: number): boolean {
  if (to <= from + 1) return true;
  const first = width * from, last = width * to, cosine = width === 4 ? dot(values, first, last) : 1;
  if (cosine < MIN_DOT) return false;
  const angle = Math.acos(Math.min(cosine, 1)), isArc = angle > 1e-3;
  const overSine = 1 / smallSine(angle), overSpan = 1 / (times[to] - times[from]);
  for (let frame = from + 1, at = first + width; frame < to; frame++, at += width) {
    const t = (times[frame] - times[from]) * overSpan;
    const a = isArc ? smallSine((1 - t) * angle) * overSine : 1 - t, b = isArc ? smallSine(t * angle) * overSine : t;
    for (let c = 0; c < width; c++) values[at + c] = a * values[first + c] + b * values[last + c];
  }
  return true;
}

/** Sets a key to what follows the original best, between two keys that stay as they are. */
function fitKey(track: DenseTrack, times: Float64Array, before: number, key: number, after: number): void {
  const { width, original, values } = track, at = width * key;
  let weight = 0;
  values.fill(0, at, at + width);
  for (let frame = before + 1; frame < after; frame++) {
    const other = frame <= key ? before : after, t = (times[frame] - times[other]) / (times[key] - times[other]);
    for (let c = 0; c < width; c++) {
      values[at + c] += t * (original[width * frame + c] - (1 - t) * values[width * other + c]);
    }
    weight += t * t;
  }
  const size = width === 4 ? Math.sqrt(dot(values, at, at)) : weight;
  for (let c = 0; c < width; c++) values[at + c] /= size;
}

/** Moves each key of tracks that share their keys as far on as `check` allows, and drops those that it passes. The ends stay. */
export function thin(tracks: readonly DenseTrack[], times: Float64Array, check: SpanCheck): void {
  const { keys } = tracks[0], end = times.length - 1, accepted = tracks.map(({ values }) => values.slice());
  /** For each frame, the next that had a key when this began. */
  const following = new Int32Array(end + 1).fill(end);
  keys.forEach((key, i) => following.fill(key, keys[i - 1] ?? 0, key));

  /** Whether a key at `to` can follow the one at `from`. The tracks are put back, unless it can and `keeps` is set. */
  const attempt = (from: number, to: number, refits: boolean, keeps: boolean): boolean => {
    const next = following[to];
    const isGood = tracks.every((track) => {
      if (refits && to < end) fitKey(track, times, from, to, next);
      return interpolate(track, times, from, to) && interpolate(track, times, to, next);
    }) && check(from, next);
    tracks.forEach(({ width, values }, i) => {
      const [source, target] = isGood && keeps ? [values, accepted[i]] : [accepted[i], values];
      for (let at = width * from; at < width * next; at++) target[at] = source[at];
    });
    return isGood;
  };
  const reaches = (from: number, to: number, keeps = false): boolean =>
    attempt(from, to, true, keeps) || attempt(from, to, false, keeps);

  const kept = [0];
  for (let from = 0; from < end;) {
    let reached = following[from];
    // Doubles the stride while that fits, and then halves it.
    for (let stride = 1, growing = true; stride >= 1; stride = growing ? 2 * stride : stride >> 1) {
      const to = Math.min(reached + stride, end);
      if (to > reached && reaches(from, to)) reached = to;
      else growing = false;
    }
    reaches(from, reached, true);
    kept.push(from = reached);
  }
  for (const track of tracks) track.keys = kept;
}
