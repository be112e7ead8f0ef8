// Positions and unit tangents at given distances along a piecewise cubic.
// Its twin is src/kernels/twins/spline.ts.
// Timing and normalising run with four samples in the lanes. Each sample has a cubic of its own, so that runs with
// x, y and z in the lanes, which saves transposing twelve coefficients.
import {
  PIECE_A,
  PIECE_B,
  PIECE_C,
  PIECE_D,
  PIECE_RATE,
  PIECE_SKEW,
  PIECE_START,
  PIECE_STRIDE,
  PIECE_WARP,
  SPLINE_CELLS,
  SPLINE_CELLS_PER_METRE,
  SPLINE_LENGTH,
  SPLINE_PIECES,
  STILL_SQUARED,
} from "../src/kernels/spline-layout";
import { add, div, less, max, min, mul, oneMinus, only, pick, splat, sqrt, sub, zipHigh, zipLow } from "./lanes";
import { address, readSplat, word } from "./lanes";

/** The address of the piece at a distance. Most cells lie within one piece; where pieces crowd into one, bisect. */
function findPiece(pieces: usize, cells: usize, cell: i32, distance: f32): usize {
  let low = load<i32>(cells + 4 * cell), high = load<i32>(cells + 4 * cell, 4);
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (load<f32>(pieces + 4 * PIECE_STRIDE * middle, 4 * PIECE_START) <= distance) low = middle;
    else high = middle - 1;
  }
  return pieces + 4 * PIECE_STRIDE * low;
}

/** Stores the position and returns the derivative, by Horner's rule. The fourth lane means nothing. */
function evaluatePiece(piece: usize, t: v128, position: usize): v128 {
  const third = mul(v128.load(piece, 4 * PIECE_D), t);
  const second = add(third, v128.load(piece, 4 * PIECE_C));
  const first = add(mul(second, t), v128.load(piece, 4 * PIECE_B));
  v128.store(position, add(mul(first, t), v128.load(piece, 4 * PIECE_A)));
  return add(mul(add(third, second), t), first);
}

/** The cubic's parameter at each of four distances, each in its own piece. */
function parameters(distance: v128, piece0: usize, piece1: usize, piece2: usize, piece3: usize): v128 {
  const row0 = v128.load(piece0, 4 * PIECE_START), row1 = v128.load(piece1, 4 * PIECE_START);
  const row2 = v128.load(piece2, 4 * PIECE_START), row3 = v128.load(piece3, 4 * PIECE_START);
  const low02 = zipLow(row0, row2), low13 = zipLow(row1, row3);
  const high02 = zipHigh(row0, row2), high13 = zipHigh(row1, row3);
  const start = zipLow(low02, low13), rate = zipHigh(low02, low13);
  const warp = zipLow(high02, high13), skew = zipHigh(high02, high13);

  const u = mul(sub(distance, start), rate);
  const bulge = mul(u, oneMinus(u));
  return add(u, mul(bulge, add(warp, mul(skew, u))));
}

/** Stores four derivatives as twelve floats of unit tangents. */
function storeTangents(tangents: usize, d0: v128, d1: v128, d2: v128, d3: v128): void {
  const low02 = zipLow(d0, d2), low13 = zipLow(d1, d3);
  const dx = zipLow(low02, low13), dy = zipHigh(low02, low13), dz = zipLow(zipHigh(d0, d2), zipHigh(d1, d3));
  const squared = add(add(mul(dx, dx), mul(dy, dy)), mul(dz, dz));
  const one = splat(1), moving = less(splat(STILL_SQUARED), squared);
  const scale = only(moving, div(one, sqrt(squared)));
  const x = mul(dx, scale), y = mul(dy, scale), z = pick(moving, mul(dz, scale), one);

  const xz01 = zipLow(x, z), xz23 = zipHigh(x, z), yy01 = zipLow(y, y), yy23 = zipHigh(y, y);
  v128.store(tangents, zipLow(xz01, yy01));
  v128.store(tangents, zipHigh(xz01, yy01), 12);
  v128.store(tangents, zipLow(xz23, yy23), 24);
  v128.store(tangents, zipHigh(xz23, yy23), 36);
}

function cellsOf(spline: usize): usize {
  return address(spline, word(spline, SPLINE_CELLS));
}

/** `max` keeps its first operand when the second is NaN. */
function onSpline(spline: usize, distance: v128): v128 {
  return min(readSplat(spline, SPLINE_LENGTH), max(splat(0), distance));
}

/** Adding 2²³ leaves a whole number in the low bits, far sooner than a conversion does. */
function cellAt(spline: usize, distance: v128): v128 {
  const cell = f32x4.floor(mul(distance, readSplat(spline, SPLINE_CELLS_PER_METRE)));
  return i32x4.sub(add(cell, splat(8388608)), splat(8388608));
}

/** A sample by itself needs no transposing. It spills as `evaluateSpline` does. */
function evaluatePoint(spline: usize, wanted: f32, position: usize, tangent: usize): void {
  const distance = onSpline(spline, f32x4.splat(wanted)), cell = i32x4.extract_lane(cellAt(spline, distance), 0);
  const piece = findPiece(address(spline, SPLINE_PIECES), cellsOf(spline), cell, f32x4.extract_lane(distance, 0));
  const u = mul(sub(distance, readSplat(piece, PIECE_START)), readSplat(piece, PIECE_RATE));
  const t = add(u, mul(mul(u, oneMinus(u)), add(readSplat(piece, PIECE_WARP), mul(readSplat(piece, PIECE_SKEW), u))));
  const derivative = evaluatePiece(piece, t, position), squares = mul(derivative, derivative);
  const squared = f32x4.extract_lane(squares, 0) + f32x4.extract_lane(squares, 1) + f32x4.extract_lane(squares, 2);
  // The root and the quotient do not wait for each other.
  const size = f32x4.splat(squared);
  if (squared > <f32> STILL_SQUARED) v128.store(tangent, mul(div(derivative, size), sqrt(size)));
  else v128.store(tangent, f32x4(0, 0, 1, 0));
}

/**
 * Works in whole groups of four, whatever the spare lanes of `distances` hold. Each store of x, y, z spills a fourth
 * float that the next overwrites, so `positions` and `tangents` need room for one float after the last group.
 */
export function evaluateSpline(spline: usize, distances: usize, count: i32, positions: usize, tangents: usize): void {
  const pieces = address(spline, SPLINE_PIECES), cells = cellsOf(spline);
  for (let i = 0; i < count; i += 4) {
    const distance = onSpline(spline, v128.load(distances + 4 * i)), cell = cellAt(spline, distance);
    const piece0 = findPiece(pieces, cells, i32x4.extract_lane(cell, 0), f32x4.extract_lane(distance, 0));
    const piece1 = findPiece(pieces, cells, i32x4.extract_lane(cell, 1), f32x4.extract_lane(distance, 1));
    const piece2 = findPiece(pieces, cells, i32x4.extract_lane(cell, 2), f32x4.extract_lane(distance, 2));
    const piece3 = findPiece(pieces, cells, i32x4.extract_lane(cell, 3), f32x4.extract_lane(distance, 3));

    const t = parameters(distance, piece0, piece1, piece2, piece3);
    const position = positions + 12 * i;
    const d0 = evaluatePiece(piece0, v128.shuffle<f32>(t, t, 0, 0, 0, 0), position);
    const d1 = evaluatePiece(piece1, v128.shuffle<f32>(t, t, 1, 1, 1, 1), position + 12);
    const d2 = evaluatePiece(piece2, v128.shuffle<f32>(t, t, 2, 2, 2, 2), position + 24);
    const d3 = evaluatePiece(piece3, v128.shuffle<f32>(t, t, 3, 3, 3, 3), position + 36);
    storeTangents(tangents + 12 * i, d0, d1, d2, d3);
  }
}

/** `splines` holds the address of each distance's own spline. */
export function evaluateSplines(splines: usize, distances: usize, count: i32, positions: usize, tangents: usize): void {
  for (let i = 0; i < count; i++) {
    evaluatePoint(word(splines, i), load<f32>(distances + 4 * i), positions + 12 * i, tangents + 12 * i);
  }
}
