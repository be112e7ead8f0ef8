// Turns any piecewise cubic into the spline kernel's table. Each cubic is halved until, on every piece, one more cubic
// maps distance to the curve's parameter at constant speed. The pieces are the curve itself; only timing is fitted.
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { PIECE_A, PIECE_START, PIECE_STRIDE } from "./spline-layout.ts";
import type { Spline } from "./spline.ts";

/** a + b·t + c·t² + d·t³ for t from 0 to 1, in metres. */
export type Cubic = readonly [a: Vec3, b: Vec3, c: Vec3, d: Vec3];

interface Piece {
  readonly cubic: Cubic;
  readonly length: number;
  readonly warp: number;
  readonly skew: number;
}

/** The share by which speed may stray at the probes. It leaves most of the promised 0.5% to float32 rounding. */
const SPEED_TOLERANCE = 5e-4;
const SPEED_PROBES = [0.1, 0.25, 0.5, 0.75, 0.9];
/** Where a curve stops and turns back, no halving is ever enough. A piece this share of its cubic becomes a line. */
const SHORTEST_SHARE = 1e-6;
const CELLS_PER_PIECE = 2;

/** Five-point Gauss-Legendre quadrature on 0 to 1. */
const GAUSS_NODES = [0.046910077030668, 0.230765344947158, 0.5, 0.769234655052842, 0.953089922969332];
const GAUSS_WEIGHTS = [0.118463442528095, 0.239314335249683, 0.284444444444444, 0.239314335249683, 0.118463442528095];

function speedAt(cubic: Cubic, t: number): number {
  const b = cubic[1], c = cubic[2], d = cubic[3], twice = 2 * t, thrice = 3 * t * t;
  const x = b[0] + twice * c[0] + thrice * d[0];
  const y = b[1] + twice * c[1] + thrice * d[1];
  const z = b[2] + twice * c[2] + thrice * d[2];
  return Math.sqrt(x * x + y * y + z * z);
}

function lengthOf(cubic: Cubic): number {
  return GAUSS_NODES.reduce((sum, t, i) => sum + GAUSS_WEIGHTS[i] * speedAt(cubic, t), 0);
}

const chordOf = (cubic: Cubic): Vec3 => vec3.add(vec3.add(cubic[1], cubic[2]), cubic[3]);

function halves([a, b, c, d]: Cubic): [Cubic, Cubic] {
  const b1 = vec3.scale(b, 1 / 2), c1 = vec3.scale(c, 1 / 4), d1 = vec3.scale(d, 1 / 8);
  const first: Cubic = [a, b1, c1, d1];
  const c2 = vec3.add(c1, vec3.scale(d1, 3));
  return [first, [vec3.add(a, chordOf(first)), vec3.add(vec3.add(b1, c1), c2), c2, d1]];
}

/**
 * Whether the cubic makes headway along its chord throughout, so that no stop can hide between the probes and the
 * quadrature is sound. Its derivative is a blend of these three Bézier control vectors.
 */
function advances(cubic: Cubic): boolean {
  const [, b, c, d] = cubic, chord = chordOf(cubic);
  const controls = [b, vec3.add(b, c), vec3.add(vec3.add(b, vec3.scale(c, 2)), vec3.scale(d, 3))];
  return controls.every((control) => vec3.dot(control, chord) > vec3.dot(chord, chord) / 2);
}

/** The timing that is exact at both ends of the cubic, if it is good enough in between. */
function timed(cubic: Cubic, length: number): Piece | undefined {
  const warp = length / speedAt(cubic, 0) - 1, skew = 1 - length / speedAt(cubic, 1) - warp;
  const steady = SPEED_PROBES.every((u) => {
    const t = u + u * (1 - u) * (warp + skew * u);
    const rate = 1 + warp * (1 - 2 * u) + skew * u * (2 - 3 * u);
    return Math.abs(speedAt(cubic, t) * rate / length - 1) <= SPEED_TOLERANCE;
  });
  return steady ? { cubic, length, warp, skew } : undefined;
}

const straight = (from: Vec3, step: Vec3, length: number): Piece => ({
  cubic: [from, step, vec3.ZERO, vec3.ZERO],
  length,
  warp: 0,
  skew: 0,
});

function cut(cubic: Cubic, shortest: number, pieces: Piece[]): void {
  const length = lengthOf(cubic);
  const piece = length > shortest
    ? advances(cubic) && timed(cubic, length)
    : straight(cubic[0], chordOf(cubic), length);
  if (piece) pieces.push(piece);
  else for (const half of halves(cubic)) cut(half, shortest, pieces);
}

function centreOf(pieces: readonly Piece[]): Vec3 {
  const low = [Infinity, Infinity, Infinity], high = [-Infinity, -Infinity, -Infinity];
  const last = pieces[pieces.length - 1].cubic;
  for (const point of [...pieces.map(({ cubic }) => cubic[0]), vec3.add(last[0], chordOf(last))]) {
    for (let k = 0; k < 3; k++) {
      low[k] = Math.min(low[k], point[k]);
      high[k] = Math.max(high[k], point[k]);
    }
  }
  return vec3.lerp(vec3.read(low), vec3.read(high), 0.5);
}

/** Prepares one or more cubics with finite coefficients, each starting where the one before it ends. */
export function prepareSpline(cubics: readonly Cubic[]): Spline {
  const pieces: Piece[] = [];
  for (const cubic of cubics) cut(cubic, SHORTEST_SHARE * lengthOf(cubic), pieces);
  const origin = centreOf(pieces);

  // A piece too short for float32 to tell its start from its end could never be chosen.
  const rows: { piece: Piece; start: number; rate: number }[] = [];
  let length = 0;
  for (const piece of pieces) {
    const start = Math.fround(length), end = Math.fround(length += piece.length);
    if (end > start) rows.push({ piece, start, rate: 1 / (end - start) });
  }
  if (rows.length === 0) rows.push({ piece: pieces[0], start: 0, rate: 0 });

  const cellsPerMetre = length > 0 ? 2 ** Math.ceil(Math.log2(CELLS_PER_PIECE * rows.length / length)) : 1;
  const cellCount = Math.floor(Math.fround(length) * cellsPerMetre) + 2;
  const table = new Float32Array(rows.length * PIECE_STRIDE + cellCount);
  rows.forEach(({ piece: { cubic: [a, b, c, d], warp, skew }, start, rate }, i) => {
    table.set([...vec3.sub(a, origin), ...b, ...c, ...d], i * PIECE_STRIDE + PIECE_A);
    table.set([start, rate, warp, skew], i * PIECE_STRIDE + PIECE_START);
  });

  const cells = new Uint32Array(table.buffer, rows.length * PIECE_STRIDE * table.BYTES_PER_ELEMENT);
  for (let cell = 0, row = 0; cell < cellCount; cell++) {
    while (row + 1 < rows.length && rows[row + 1].start <= cell / cellsPerMetre) row++;
    cells[cell] = row;
  }
  return { length, origin, table, cells, cellsPerMetre };
}
