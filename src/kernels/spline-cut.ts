// Halves each cubic of a curve until, on every piece, one more cubic maps distance to the curve's parameter at constant
// speed. The pieces are the curve itself; only timing is fitted.
import { PosewireError } from "../errors.ts";
import type { Vec3 } from "../math/vec3.ts";

/** a + b·t + c·t² + d·t³ for t from 0 to 1, in metres. */
export type Cubic = readonly [a: Vec3, b: Vec3, c: Vec3, d: Vec3];

export interface Piece {
  /** The piece is cubic number `leg` for t from `from` to `from + width`. */
  readonly leg: number;
  readonly from: number;
  readonly width: number;
  /** Metres along the curve at which it starts, and along it. */
  readonly start: number;
  readonly length: number;
  /** As in `spline-layout.ts`. */
  readonly warp: number;
  readonly skew: number;
  /** It is so short that its chord stands in for it. */
  readonly straight: boolean;
}

/** The share by which speed may stray at the probes. It leaves most of the promised 0.5% to float32 rounding. */
const SPEED_TOLERANCE = 5e-4;
const SPEED_PROBES = [0.1, 0.25, 0.5, 0.75, 0.9];
/** Where a curve stops and turns back, no halving is ever enough. A piece this share of its cubic becomes a line. */
const SHORTEST_SHARE = 1e-6;
/** Bounds the time that cutting takes. A leg needs about 25 pieces at a sharp corner, and 115 between two reversals. */
const MAX_PIECES = 120_000;

/** Five-point Gauss-Legendre quadrature on 0 to 1. */
const GAUSS_NODES = [0.046910077030668, 0.230765344947158, 0.5, 0.769234655052842, 0.953089922969332];
const GAUSS_WEIGHTS = [0.118463442528095, 0.239314335249683, 0.284444444444444, 0.239314335249683, 0.118463442528095];

/** A cubic's derivative, flat: for x, y and z in turn, the coefficients of 1, t and t². */
export type Slope = Float64Array;

export const slopeOf = ([, b, c, d]: Cubic): Slope =>
  Float64Array.of(b[0], 2 * c[0], 3 * d[0], b[1], 2 * c[1], 3 * d[1], b[2], 2 * c[2], 3 * d[2]);

export function slopeAt(slope: Slope, axis: number, t: number): number {
  return slope[3 * axis] + t * (slope[3 * axis + 1] + t * slope[3 * axis + 2]);
}

/** Metres per unit of t. With `rise` 0, over the ground only. */
export function speedAt(slope: Slope, t: number, rise: 0 | 1): number {
  const x = slope[0] + t * (slope[1] + t * slope[2]);
  const y = rise * (slope[3] + t * (slope[4] + t * slope[5]));
  const z = slope[6] + t * (slope[7] + t * slope[8]);
  return Math.sqrt(x * x + y * y + z * z);
}

/** Metres from t = `from` to `from + width`; exact only within one piece. With `rise` 0, over the ground only. */
export function lengthOf(slope: Slope, from: number, width: number, rise: 0 | 1): number {
  let sum = 0;
  for (let i = 0; i < GAUSS_NODES.length; i++) {
    sum += GAUSS_WEIGHTS[i] * speedAt(slope, from + width * GAUSS_NODES[i], rise);
  }
  return sum * width;
}

/** The share of a piece's parameter that lies behind at a share `u` of its length, and the derivative of that. */
export const warped = (warp: number, skew: number, u: number): number => u + u * (1 - u) * (warp + skew * u);
export const warpRate = (warp: number, skew: number, u: number): number =>
  1 + warp * (1 - 2 * u) + skew * u * (2 - 3 * u);

/**
 * Whether a stretch makes headway along its chord throughout, so that no stop can hide between the probes and the
 * quadrature is sound. Its derivative is a blend of three Bézier control vectors, whose mean lies along the chord.
 */
function advances(slope: Slope, from: number, width: number): boolean {
  let first = 0, second = 0, third = 0, squared = 0;
  for (let axis = 0; axis < 3; axis++) {
    const leaving = slopeAt(slope, axis, from), arriving = slopeAt(slope, axis, from + width);
    const between = 2 * slopeAt(slope, axis, from + width / 2) - (leaving + arriving) / 2;
    const mean = (leaving + between + arriving) / 3;
    first += leaving * mean;
    second += between * mean;
    third += arriving * mean;
    squared += mean * mean;
  }
  return Math.min(first, second, third) > squared / 2;
}

/** Whether a timing holds the speed at `pace`, in metres per unit of t. */
function steady(slope: Slope, from: number, width: number, pace: number, warp: number, skew: number): boolean {
  for (const u of SPEED_PROBES) {
    const speed = speedAt(slope, from + width * warped(warp, skew, u), 1) * warpRate(warp, skew, u);
    if (!(Math.abs(speed / pace - 1) <= SPEED_TOLERANCE)) return false;
  }
  return true;
}

/** The pieces of cubic number `leg`, which starts `start` metres along its curve. There is at least one. */
export function cutLeg(leg: number, slope: Slope, start: number): Piece[] {
  const pieces: Piece[] = [], shortest = SHORTEST_SHARE * lengthOf(slope, 0, 1, 1);
  const cut = (from: number, width: number): void => {
    const length = lengthOf(slope, from, width, 1), pace = length / width;
    const straight = !(length > shortest);
    // The timing that is exact at both ends.
    const warp = straight ? 0 : pace / speedAt(slope, from, 1) - 1;
    const skew = straight ? 0 : 1 - pace / speedAt(slope, from + width, 1) - warp;
    if (straight || advances(slope, from, width) && steady(slope, from, width, pace, warp, skew)) {
      pieces.push({ leg, from, width, start, length, warp, skew, straight });
      start += length;
    } else {
      cut(from, width / 2);
      cut(from + width / 2, width / 2);
    }
  };
  cut(0, 1);
  return pieces;
}

/** Metres along the curve at which a piece ends. */
export const endOf = ({ start, length }: Piece): number => start + length;

/** Cuts cubics with finite coefficients, each starting where the one before it ends. It gives a leg's pieces at a time. */
export function* cutSpline(cubics: readonly Cubic[]): Generator<{ slope: Slope; pieces: Piece[] }> {
  for (let leg = 0, start = 0, count = 0; leg < cubics.length; leg++) {
    const slope = slopeOf(cubics[leg]), pieces = cutLeg(leg, slope, start);
    if ((count += pieces.length) > MAX_PIECES) {
      const remedy = 'Split it into shorter paths, or use the curve "linear"';
      const fault = `By point ${leg + 1}, the path has stopped or turned back too often`;
      throw new PosewireError("invalid-path", `${fault}. ${remedy}.`);
    }
    start = endOf(pieces.at(-1)!);
    yield { slope, pieces };
  }
}
