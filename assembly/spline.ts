// Positions and unit tangents at given distances along a piecewise cubic. Its twin is src/kernels/spline.ts.
// Timing and normalising run with four samples in the lanes. Each sample has a cubic of its own, so that runs with
// x, y and z in the lanes, which saves transposing twelve coefficients.
import {
  PIECE_A,
  PIECE_B,
  PIECE_C,
  PIECE_D,
  PIECE_START,
  PIECE_STRIDE,
  STILL_SQUARED,
} from "../src/kernels/spline-layout";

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
  const third = f32x4.mul(v128.load(piece, 4 * PIECE_D), t);
  const second = f32x4.add(third, v128.load(piece, 4 * PIECE_C));
  const first = f32x4.add(f32x4.mul(second, t), v128.load(piece, 4 * PIECE_B));
  v128.store(position, f32x4.add(f32x4.mul(first, t), v128.load(piece, 4 * PIECE_A)));
  return f32x4.add(f32x4.mul(f32x4.add(third, second), t), first);
}

// Two rounds of these transpose four vectors.
function zipLow(a: v128, b: v128): v128 {
  return v128.shuffle<f32>(a, b, 0, 4, 1, 5);
}

function zipHigh(a: v128, b: v128): v128 {
  return v128.shuffle<f32>(a, b, 2, 6, 3, 7);
}

/** The cubic's parameter at each of four distances, each in its own piece. */
function parameters(distance: v128, piece0: usize, piece1: usize, piece2: usize, piece3: usize): v128 {
  const row0 = v128.load(piece0, 4 * PIECE_START), row1 = v128.load(piece1, 4 * PIECE_START);
  const row2 = v128.load(piece2, 4 * PIECE_START), row3 = v128.load(piece3, 4 * PIECE_START);
  const low02 = zipLow(row0, row2), low13 = zipLow(row1, row3);
  const high02 = zipHigh(row0, row2), high13 = zipHigh(row1, row3);
  const start = zipLow(low02, low13), rate = zipHigh(low02, low13);
  const warp = zipLow(high02, high13), skew = zipHigh(high02, high13);

  const u = f32x4.mul(f32x4.sub(distance, start), rate);
  const bulge = f32x4.mul(u, f32x4.sub(f32x4.splat(1), u));
  return f32x4.add(u, f32x4.mul(bulge, f32x4.add(warp, f32x4.mul(skew, u))));
}

/** Stores four derivatives as twelve floats of unit tangents. */
function storeTangents(tangents: usize, d0: v128, d1: v128, d2: v128, d3: v128): void {
  const low02 = zipLow(d0, d2), low13 = zipLow(d1, d3);
  const dx = zipLow(low02, low13), dy = zipHigh(low02, low13), dz = zipLow(zipHigh(d0, d2), zipHigh(d1, d3));
  const squared = f32x4.add(f32x4.add(f32x4.mul(dx, dx), f32x4.mul(dy, dy)), f32x4.mul(dz, dz));
  const one = f32x4.splat(1), moving = f32x4.gt(squared, f32x4.splat(STILL_SQUARED as f32));
  const scale = v128.and(f32x4.div(one, f32x4.sqrt(squared)), moving);
  const x = f32x4.mul(dx, scale), y = f32x4.mul(dy, scale), z = v128.bitselect(f32x4.mul(dz, scale), one, moving);

  const xz01 = zipLow(x, z), xz23 = zipHigh(x, z), yy01 = zipLow(y, y), yy23 = zipHigh(y, y);
  v128.store(tangents, zipLow(xz01, yy01));
  v128.store(tangents, zipHigh(xz01, yy01), 12);
  v128.store(tangents, zipLow(xz23, yy23), 24);
  v128.store(tangents, zipHigh(xz23, yy23), 36);
}

/**
 * Works in whole groups of four, whatever the spare lanes of `distances` hold. Each store of x, y, z spills a fourth
 * float that the next overwrites, so `positions` and `tangents` need room for one float after the last group.
 */
export function evaluateSpline(
  pieces: usize,
  cells: usize,
  length: f32,
  cellsPerMetre: f32,
  distances: usize,
  count: i32,
  positions: usize,
  tangents: usize,
): void {
  const zero = f32x4.splat(0), end = f32x4.splat(length), density = f32x4.splat(cellsPerMetre);
  for (let i = 0; i < count; i += 4) {
    // pmax keeps its first operand when the second is NaN.
    const distance = f32x4.pmin(end, f32x4.pmax(zero, v128.load(distances + 4 * i)));
    const cell = i32x4.trunc_sat_f32x4_s(f32x4.mul(distance, density));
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
