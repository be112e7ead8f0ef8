// Measures along a curve in float64, on the pieces that the spline kernel runs. A point on the curve is given by `u`:
// the index of its leg plus that cubic's parameter, so point i is at u = i.
import {
  type Cubic,
  cutSpline,
  lengthOf,
  type Piece,
  type Slope,
  slopeAt,
  slopeOf,
  speedAt,
  warped,
  warpRate,
} from "../../kernels/spline-cut.ts";
import { clamp } from "../../math/scalar.ts";
import type { Curve } from "./curves.ts";

/** Where a cubic is at rest, its direction is read this far away in its parameter. */
const NUDGE = 1e-7;

/** The last index whose value is at most `value`, or 0. The values ascend. */
export function lastAtMost(values: ArrayLike<number>, value: number): number {
  let low = 0, high = values.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (values[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** 0, then the sum up to and including each value. */
function runningSums(values: readonly number[]): Float64Array {
  const sums = new Float64Array(values.length + 1);
  values.forEach((value, i) => sums[i + 1] = sums[i] + value);
  return sums;
}

export class ArcLengthTable {
  readonly cubics: readonly Cubic[];
  readonly slopes: readonly Slope[];
  readonly pieces: readonly Piece[];
  /** Metres. */
  readonly length: number;
  /** The curve's own parameter at each point. */
  readonly knots: Float64Array;
  /** At the start of each piece: its `u`, the metres along the curve and the metres over the ground. */
  readonly #starts: Float64Array;
  readonly #distances: Float64Array;
  #groundDistances?: Float64Array;

  constructor({ cubics, spans }: Curve) {
    this.cubics = cubics;
    this.slopes = cubics.map(slopeOf);
    this.pieces = cutSpline(cubics);
    this.knots = runningSums(spans);
    this.#starts = new Float64Array(this.pieces.length);
    this.#distances = new Float64Array(this.pieces.length);
    this.pieces.forEach(({ leg, from, start }, i) => {
      this.#starts[i] = leg + from;
      this.#distances[i] = start;
    });
    const last = this.pieces[this.pieces.length - 1];
    this.length = last.start + last.length;
  }

  uAtDistance(distance: number): number {
    const { leg, from, width, start, length, warp, skew } = this.pieces[lastAtMost(this.#distances, distance)];
    return leg + from + width * (distance >= start + length ? 1 : warped(warp, skew, (distance - start) / length));
  }

  /** The exact inverse of `uAtDistance`, so the kernel finds the same point at this distance. */
  distanceAt(u: number): number {
    const { leg, from, width, start, length, warp, skew } = this.pieces[lastAtMost(this.#starts, u)];
    const t = (u - leg - from) / width;
    let share = t;
    for (let step = 0; step < 4; step++) share -= (warped(warp, skew, share) - t) / warpRate(warp, skew, share);
    return start + length * share;
  }

  uAtParameter(parameter: number): number {
    const { knots } = this, leg = lastAtMost(knots, parameter);
    return leg + 1 < knots.length ? leg + (parameter - knots[leg]) / (knots[leg + 1] - knots[leg]) : leg;
  }

  parameterAt(u: number): number {
    const { knots } = this, leg = this.legAt(u);
    return knots[leg] + (u - leg) * (knots[leg + 1] - knots[leg]);
  }

  legAt(u: number): number {
    return Math.min(Math.floor(u), this.cubics.length - 1);
  }

  /** Metres over the ground from the start. */
  groundDistanceAt(u: number): number {
    const { slopes, pieces } = this;
    this.#groundDistances ??= runningSums(pieces.map(({ leg, from, width }) => lengthOf(slopes[leg], from, width, 0)));
    const index = lastAtMost(this.#starts, u), { leg, from } = pieces[index];
    return this.#groundDistances[index] + lengthOf(slopes[leg], from, u - leg - from, 0);
  }

  writePoint(u: number, out: Float64Array): void {
    const leg = this.legAt(u), t = u - leg, cubic = this.cubics[leg];
    for (let axis = 0; axis < 3; axis++) {
      out[axis] = cubic[0][axis] + t * (cubic[1][axis] + t * (cubic[2][axis] + t * cubic[3][axis]));
    }
  }

  /**
   * Writes the direction, not of unit length, in which a traveller going forward (`sign` 1) or back (−1) arrives at
   * `u`, or leaves it if nothing lies behind. The curve must have a length.
   */
  writeDirection(u: number, sign: number, out: Float64Array): void {
    const { slopes } = this, moves = (leg: number): boolean => lengthOf(slopes[leg], 0, 1, 1) > 0;
    const inRange = (leg: number): boolean => leg >= 0 && leg < slopes.length;
    let leg = sign > 0 ? Math.ceil(u) - 1 : Math.floor(u);
    while (inRange(leg) && !moves(leg)) leg -= sign;
    while (!inRange(leg) || !moves(leg)) leg += sign;

    const slope = slopes[leg];
    let t = clamp(u - leg, 0, 1);
    if (speedAt(slope, t, 1) < NUDGE * lengthOf(slope, 0, 1, 1)) t = clamp(t - sign * NUDGE, NUDGE, 1 - NUDGE);
    for (let axis = 0; axis < 3; axis++) out[axis] = sign * slopeAt(slope, axis, t);
  }
}
