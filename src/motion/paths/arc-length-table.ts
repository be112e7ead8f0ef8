// Measures along a curve in float64, on the pieces that the spline kernel runs. A point on the curve is given by `u`:
// the index of its leg plus that cubic's parameter, so point i is at u = i.
import {
  type Cubic,
  cutLeg,
  cutSpline,
  endOf,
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
import * as vec3 from "../../math/vec3.ts";
import type { Curve } from "./curves.ts";

/** Where a cubic is at rest, its direction is read this far away in its parameter. */
const NUDGE = 1e-7;
/** A leg's pieces are some tens of times its size and take microseconds to cut, so only this many legs keep theirs. */
const KEPT_LEGS = 16;
const CUBIC_STRIDE = 12;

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

/** A curve with its lengths, as plain data. */
export interface MeasuredCurve {
  /** Each leg's four coefficients, of three numbers each. */
  readonly cubics: Float64Array;
  /** At each point: the curve's own parameter, the metres along the curve, and the metres over the ground. */
  readonly knots: Float64Array;
  readonly distances: Float64Array;
  readonly groundDistances: Float64Array;
}

/** Refuses a curve that stops or turns back too often. */
export function measureCurve({ cubics, spans }: Curve): MeasuredCurve {
  const distances = [0], grounds: number[] = [];
  for (const { slope, pieces } of cutSpline(cubics)) {
    distances.push(endOf(pieces.at(-1)!));
    grounds.push(pieces.reduce((sum, { from, width }) => sum + lengthOf(slope, from, width, 0), 0));
  }
  const flat = new Float64Array(CUBIC_STRIDE * cubics.length);
  cubics.forEach((cubic, leg) => cubic.forEach((term, i) => flat.set(term, CUBIC_STRIDE * leg + 3 * i)));
  return {
    cubics: flat,
    knots: runningSums(spans),
    distances: Float64Array.from(distances),
    groundDistances: runningSums(grounds),
  };
}

interface CutLeg {
  readonly leg: number;
  readonly slope: Slope;
  readonly pieces: readonly Piece[];
  /** At the start of each piece: its `u`, the metres along the curve, and those over the ground since the leg began. */
  readonly starts: readonly number[];
  readonly distances: readonly number[];
  readonly grounds: Float64Array;
}

export class ArcLengthTable {
  readonly legCount: number;
  /** Metres. */
  readonly length: number;
  /** At each point: the curve's own parameter, and the metres along it. */
  readonly knots: Float64Array;
  readonly distances: Float64Array;
  readonly #curve: MeasuredCurve;
  /** Each in the slot of its index modulo `KEPT_LEGS`. */
  readonly #legs: (CutLeg | undefined)[] = new Array(KEPT_LEGS);

  constructor(curve: MeasuredCurve) {
    this.#curve = curve;
    this.knots = curve.knots;
    this.distances = curve.distances;
    this.legCount = curve.knots.length - 1;
    this.length = curve.distances[this.legCount];
  }

  uAtDistance(distance: number): number {
    const { pieces, distances } = this.#cut(this.legAt(lastAtMost(this.distances, distance)));
    const { leg, from, width, start, length, warp, skew } = pieces[lastAtMost(distances, distance)];
    return leg + from + width * (distance >= start + length ? 1 : warped(warp, skew, (distance - start) / length));
  }

  /** The exact inverse of `uAtDistance`, so the kernel finds the same point at this distance. */
  distanceAt(u: number): number {
    const { pieces, starts } = this.#cut(this.legAt(u));
    const { leg, from, width, start, length, warp, skew } = pieces[lastAtMost(starts, u)];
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
    return Math.min(Math.floor(u), this.legCount - 1);
  }

  cubicOf(leg: number): Cubic {
    const term = (i: number): Cubic[0] => vec3.read(this.#curve.cubics, CUBIC_STRIDE * leg + 3 * i);
    return [term(0), term(1), term(2), term(3)];
  }

  slopeOf(leg: number): Slope {
    return this.#cut(leg).slope;
  }

  /** Metres over the ground from the start. */
  groundDistanceAt(u: number): number {
    const leg = this.legAt(u), { slope, pieces, starts, grounds } = this.#cut(leg);
    const index = lastAtMost(starts, u), { from } = pieces[index];
    return this.#curve.groundDistances[leg] + (grounds[index] + lengthOf(slope, from, u - leg - from, 0));
  }

  writePoint(u: number, out: Float64Array): void {
    const leg = this.legAt(u), t = u - leg, { cubics } = this.#curve;
    for (let axis = 0, at = CUBIC_STRIDE * leg; axis < 3; axis++, at++) {
      out[axis] = cubics[at] + t * (cubics[at + 3] + t * (cubics[at + 6] + t * cubics[at + 9]));
    }
  }

  /**
   * Writes the direction, not of unit length, in which a traveller going forward (`sign` 1) or back (−1) arrives at
   * `u`, or leaves it if nothing lies behind. The curve must have a length.
   */
  writeDirection(u: number, sign: number, out: Float64Array): void {
    const { distances } = this, moves = (leg: number): boolean => distances[leg + 1] > distances[leg];
    const inRange = (leg: number): boolean => leg >= 0 && leg < this.legCount;
    let leg = sign > 0 ? Math.ceil(u) - 1 : Math.floor(u);
    while (inRange(leg) && !moves(leg)) leg -= sign;
    while (!inRange(leg) || !moves(leg)) leg += sign;

    const slope = this.slopeOf(leg);
    let t = clamp(u - leg, 0, 1);
    if (speedAt(slope, t, 1) < NUDGE * lengthOf(slope, 0, 1, 1)) t = clamp(t - sign * NUDGE, NUDGE, 1 - NUDGE);
    for (let axis = 0; axis < 3; axis++) out[axis] = sign * slopeAt(slope, axis, t);
  }

  #cut(leg: number): CutLeg {
    const known = this.#legs[leg % KEPT_LEGS];
    return known?.leg === leg ? known : this.#legs[leg % KEPT_LEGS] = this.#cutAfresh(leg);
  }

  #cutAfresh(leg: number): CutLeg {
    const slope = slopeOf(this.cubicOf(leg)), pieces = cutLeg(leg, slope, this.distances[leg]);
    return {
      leg,
      slope,
      pieces,
      starts: pieces.map(({ from }) => leg + from),
      distances: pieces.map(({ start }) => start),
      grounds: runningSums(pieces.map(({ from, width }) => lengthOf(slope, from, width, 0))),
    };
  }
}
