// Measures along a curve in float64, on the pieces that the spline kernel runs. A place on the curve is the number of
// its leg plus that cubic's parameter, so point i is at place i.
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
  /** At the start of each piece: the place, the metres along the curve and the metres over the ground. */
  readonly #places: Float64Array;
  readonly #distances: Float64Array;
  #grounds?: Float64Array;

  constructor({ cubics, spans }: Curve) {
    this.cubics = cubics;
    this.slopes = cubics.map(slopeOf);
    this.pieces = cutSpline(cubics);
    this.knots = runningSums(spans);
    this.#places = new Float64Array(this.pieces.length);
    this.#distances = new Float64Array(this.pieces.length);
    this.pieces.forEach(({ leg, from, start }, i) => {
      this.#places[i] = leg + from;
      this.#distances[i] = start;
    });
    const last = this.pieces[this.pieces.length - 1];
    this.length = last.start + last.length;
  }

  placeAtDistance(distance: number): number {
    const { leg, from, width, start, length, warp, skew } = this.pieces[lastAtMost(this.#distances, distance)];
    return leg + from + width * (distance >= start + length ? 1 : warped(warp, skew, (distance - start) / length));
  }

  /** The exact inverse of `placeAtDistance`, so the kernel finds the same place at this distance. */
  distanceAt(place: number): number {
    const { leg, from, width, start, length, warp, skew } = this.pieces[lastAtMost(this.#places, place)];
    const t = (place - leg - from) / width;
    let u = t;
    for (let step = 0; step < 4; step++) u -= (warped(warp, skew, u) - t) / warpRate(warp, skew, u);
    return start + length * u;
  }

  placeAtParameter(parameter: number): number {
    const { knots } = this, leg = lastAtMost(knots, parameter);
    return leg + 1 < knots.length ? leg + (parameter - knots[leg]) / (knots[leg + 1] - knots[leg]) : leg;
  }

  parameterAt(place: number): number {
    const { knots } = this, leg = this.legAt(place);
    return knots[leg] + (place - leg) * (knots[leg + 1] - knots[leg]);
  }

  legAt(place: number): number {
    return Math.min(Math.floor(place), this.cubics.length - 1);
  }

  /** Metres over the ground from the start. */
  groundAt(place: number): number {
    const { slopes, pieces } = this;
    this.#grounds ??= runningSums(pieces.map(({ leg, from, width }) => lengthOf(slopes[leg], from, width, 0)));
    const index = lastAtMost(this.#places, place), { leg, from } = pieces[index];
    return this.#grounds[index] + lengthOf(slopes[leg], from, place - leg - from, 0);
  }

  writePoint(place: number, out: Float64Array): void {
    const leg = this.legAt(place), t = place - leg, cubic = this.cubics[leg];
    for (let axis = 0; axis < 3; axis++) {
      out[axis] = cubic[0][axis] + t * (cubic[1][axis] + t * (cubic[2][axis] + t * cubic[3][axis]));
    }
  }

  /**
   * Writes the direction, not of unit length, in which a traveller going forward (`sign` 1) or back (−1) arrives at a
   * place, or leaves it if nothing lies behind. The curve must have a length.
   */
  writeDirection(place: number, sign: number, out: Float64Array): void {
    const { slopes } = this, moves = (leg: number): boolean => lengthOf(slopes[leg], 0, 1, 1) > 0;
    const inRange = (leg: number): boolean => leg >= 0 && leg < slopes.length;
    let leg = sign > 0 ? Math.ceil(place) - 1 : Math.floor(place);
    while (inRange(leg) && !moves(leg)) leg -= sign;
    while (!inRange(leg) || !moves(leg)) leg += sign;

    const slope = slopes[leg];
    let t = clamp(place - leg, 0, 1);
    if (speedAt(slope, t, 1) < NUDGE * lengthOf(slope, 0, 1, 1)) t = clamp(t - sign * NUDGE, NUDGE, 1 - NUDGE);
    for (let axis = 0; axis < 3; axis++) out[axis] = sign * slopeAt(slope, axis, t);
  }
}
