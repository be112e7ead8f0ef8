// Finds a clip's foot contacts on its source, once, as goals that hold on any body (see GOAL_BASE in kernels/layout.ts).
//
// A body's ankle differs from the source's by its wider hips and larger feet, and each difference is its measure times
// a vector. As the hips turn and the foot rolls those vectors move, which is what makes a retargeted foot slide. So
// while the foot is down they are held still, and so is what is left of the source's own noise. Lengths are in legs.
import * as B from "../../kernels/blend-layout.ts";
import * as N from "../../kernels/normalize-layout.ts";
import { smoothstep } from "../../math/scalar.ts";
import type { FootMeasures } from "../../rig/proportions.ts";
import { type Clip, keyStride, STANDING_ROOT } from "./clip.ts";
import { FootCurves } from "./foot-curves.ts";
import { fadeBetween, falloff, holdDuring, type KeySpan, spansOf } from "./spans.ts";

const { KEY_CONTACTS, KEY_GOALS, KEY_ROOT } = B, { FOOTING_HIPS, FOOTING_STRIDE } = N;

/** Legs a second. A slower foot stands. */
const STILL_SPEED = 0.12;
/** So does one that is slower than this, for so many seconds before and after. */
const SETTLING_SPEED = 0.3, SETTLING_SECONDS = 0.1;
/** Speeds are taken over this long either way, which is under a key at 30 Hz and quiets faster capture. */
const SPEED_SECONDS = 0.018;
/** A foot this near the floor is on it. One that pauses higher up stands on something only if it stays. */
const ON_FLOOR = 0.06, MIN_RAISED_SECONDS = 0.25;
/** A foot that is still for less is only turning back, as one on a treadmill does at each end of its swing. */
const MIN_STILL_SECONDS = 0.08;
/** A contact lasts through a break this short. */
const GAP_SECONDS = 0.07;
/** How far a standing foot may creep, and its hips turn (a chord: 90°), before the hold gives. */
const CREEP_LEASH = 0.06, TURN_LEASH = 1.4;
/** The same for a flat foot's wobble, as half its angle in radians: 10°. */
const WOBBLE_LEASH = 0.09;
/** How long a hold's offsets, and a contact's weight, take to fade. */
const FADE_SECONDS = 0.25;
/** A foot keeps its clearance below the first height, and is left to its leg above the second. */
const NEAR_FLOOR = 0.15, CLEAR_OF_FLOOR = 0.6;

function meanOver(values: ArrayLike<number>, [first, last]: KeySpan): number {
  let sum = 0;
  for (let key = first; key <= last; key++) sum += values[key];
  return sum / (last - first + 1);
}

/** When a point of the foot, whose speed in each step is given, stands still: on the floor or on anything else. */
function stillSpans({ count, clearance }: FootCurves, speeds: Float32Array, rate: number): KeySpan[] {
  if (count === 1) return [[0, 0]];
  const marked = new Uint8Array(count), settling = Math.round(SETTLING_SECONDS * rate);
  for (let direction = 1; direction >= -1; direction -= 2) {
    for (let i = 1, step = direction > 0 ? 1 : count - 1, left = -1; i < count; i++, step += direction) {
      left = speeds[step] < STILL_SPEED ? settling : speeds[step] < SETTLING_SPEED ? left - 1 : -1;
      if (left >= 0) marked[step] = 1;
    }
  }
  return spansOf(marked, Math.floor(GAP_SECONDS * rate)).filter((span) =>
    span[1] - span[0] >=
      Math.min((meanOver(clearance, span) < ON_FLOOR ? MIN_STILL_SECONDS : MIN_RAISED_SECONDS) * rate, count - 1)
  );
}

/** When it bears weight: it stands, or goes along the floor with hardly a stop, as on a treadmill. */
function downSpans({ count, clearance }: FootCurves, still: readonly KeySpan[], rate: number): KeySpan[] {
  const low = new Uint8Array(count), marked = new Uint8Array(count), gap = Math.floor(GAP_SECONDS * rate);
  for (let step = 1; step < count; step++) {
    low[step] = +(clearance[step - 1] < ON_FLOOR / 3 && clearance[step] < ON_FLOOR / 3);
  }
  for (const [first, last] of still) marked.fill(1, first + 1, last + 1);
  for (const span of spansOf(low, gap)) if (meanOver(marked, span) < 0.25) marked.fill(1, span[0] + 1, span[1] + 1);
  return count === 1 ? [[0, 0]] : spansOf(marked, gap);
}

interface Stillness {
  /** When the ankle or the ball stands, and when both do. */
  readonly still: readonly KeySpan[];
  readonly flat: readonly KeySpan[];
  /** For each step: what the foot pivots about, from 0 at the ankle to 1 at the ball. */
  readonly pivots: Float32Array;
}

function stillnessOf(foot: FootCurves, rate: number): Stillness {
  const { ankle, ball } = foot.speeds(rate, Math.floor(SPEED_SECONDS * rate)), { count, clearance } = foot;
  const slower = new Float32Array(count), faster = new Float32Array(count), pivots = new Float32Array(count);
  for (let step = 1; step < count; step++) {
    const a = ankle[step], b = ball[step];
    slower[step] = a < b ? a : b, faster[step] = a < b ? b : a;
    // A foot that moves anyway, as on a treadmill, rolls on its ball while its heel is up.
    pivots[step] = slower[step] > SETTLING_SPEED
      ? +(foot.ankle[3 * step + 1] > clearance[step])
      : a * a / (a * a + b * b + 1e-20);
  }
  return { still: stillSpans(foot, slower, rate), flat: stillSpans(foot, faster, rate), pivots };
}

/** The goal's five vectors for each key, in neutral space. The first is not yet from the root. */
function goalCurves(foot: FootCurves, { still, flat, pivots }: Stillness, rate: number): Float32Array[] {
  const { count, ankle, forward, up, outward, clearance, measures: { hipWidth, ballAhead, ballBelow } } = foot;
  const fade = FADE_SECONDS * rate, steadying = foot.rotationSteps();
  holdDuring(steadying, flat, WOBBLE_LEASH);
  fadeBetween(steadying, flat, fade);
  foot.rotate(steadying);

  const [base, perWidth, perAhead, perBelow] = [0, 1, 2, 3].map(() => new Float32Array(3 * count));
  for (let step = 1; step < count; step++) {
    for (let at = 3 * step; at < 3 * step + 3; at += 2) {
      perWidth[at] = outward[at] - outward[at - 3];
      perAhead[at] = pivots[step] * (forward[at] - forward[at - 3]);
      perBelow[at] = pivots[step] * (up[at - 3] - up[at]);
      base[at] = ankle[at] - ankle[at - 3] + ballAhead * perAhead[at] + ballBelow * perBelow[at];
    }
    base[3 * step + 1] = clearance[step] - clearance[step - 1];
  }
  holdDuring(base, still, CREEP_LEASH);
  for (const span of still) {
    const height = meanOver(clearance, span), snap = height * smoothstep(1.5 * ON_FLOOR, ON_FLOOR, Math.abs(height));
    for (let key = span[0]; key <= span[1]; key++) base[3 * key + 1] -= snap;
  }
  fadeBetween(base, still, fade);
  const down = downSpans(foot, still, rate);
  for (const term of [perWidth, perAhead, perBelow]) {
    holdDuring(term, down, TURN_LEASH);
    fadeBetween(term, down, fade);
  }

  for (let key = 0; key < count; key++) {
    for (let at = 3 * key; at < 3 * key + 3; at += 2) {
      perWidth[at] += outward[at];
      base[at] += ankle[at] - hipWidth * perWidth[at] - ballAhead * perAhead[at] - ballBelow * perBelow[at];
    }
    // Noise does not take a foot under the floor, but a clip may mean to.
    const height = base[3 * key + 1] + clearance[key];
    base[3 * key + 1] = height > 0 ? height : height * smoothstep(-ON_FLOOR / 2, -2 * ON_FLOOR, height);
  }
  return [base, perWidth, perAhead, perBelow, steadying];
}

/** 1 while the foot stands or is near the floor, and 0 well away from both. */
function contactWeights({ count, clearance }: FootCurves, still: readonly KeySpan[], rate: number): Float32Array {
  const weights = new Float32Array(count), fade = FADE_SECONDS * rate;
  for (let key = 0; key < count; key++) weights[key] = smoothstep(CLEAR_OF_FLOOR, NEAR_FLOOR, clearance[key]);
  for (const [first, last] of still) {
    weights.fill(1, first, last + 1);
    for (let away = 1; away < fade; away++) {
      const weight = falloff(away, fade);
      if (first - away >= 0 && weights[first - away] < weight) weights[first - away] = weight;
      if (last + away < count && weights[last + away] < weight) weights[last + away] = weight;
    }
  }
  return weights;
}

/** Writes the contacts and goals into the clip's keys. `footings` are the source's, one for each key. */
export function findFootContacts(clip: Clip, footings: Float32Array, measures: FootMeasures): void {
  const { keys, keyCount, duration } = clip, stride = keyStride(clip.boneCount);
  const rate = duration > 0 ? (keyCount - 1) / duration : 0;
  for (let side = 0; side < 2; side++) {
    const foot = new FootCurves(clip, footings, side, measures), stillness = stillnessOf(foot, rate);
    const terms = goalCurves(foot, stillness, rate), [base] = terms;
    const weights = contactWeights(foot, stillness.still, rate);
    for (let key = 0; key < keyCount; key++) {
      const row = key * stride, hips = key * FOOTING_STRIDE + FOOTING_HIPS, at = 3 * (foot.start + key);
      const weight = keys[row + KEY_CONTACTS + 2 + side] = weights[foot.start + key];
      if (weight === 0) continue;
      for (let c = 0; c < 3; c++) base[at + c] -= keys[row + KEY_ROOT + c] + STANDING_ROOT[c];
      // The hips' axes, weighted.
      const x = footings[hips], y = footings[hips + 1], z = footings[hips + 2], w = footings[hips + 3], k = 2 * weight;
      const xx = weight - k * (y * y + z * z), xy = k * (x * y + w * z), xz = k * (x * z - w * y);
      const yx = k * (x * y - w * z), yy = weight - k * (x * x + z * z), yz = k * (y * z + w * x);
      const zx = k * (x * z + w * y), zy = k * (y * z - w * x), zz = weight - k * (x * x + y * y);
      for (let term = 0, out = row + KEY_GOALS + side; term < terms.length; term++, out += 6) {
        const curve = terms[term], vx = curve[at], vy = curve[at + 1], vz = curve[at + 2];
        keys[out] = xx * vx + xy * vy + xz * vz;
        keys[out + 2] = yx * vx + yy * vy + yz * vz;
        keys[out + 4] = zx * vx + zy * vy + zz * vz;
      }
    }
  }
}
