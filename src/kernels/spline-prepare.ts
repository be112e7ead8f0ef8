// Turns any piecewise cubic into the spline kernel's table.
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { type Cubic, cutSpline, endOf, type Piece } from "./spline-cut.ts";
import * as L from "./spline-layout.ts";
import type { Spline } from "./twins/spline.ts";

const CELLS_PER_PIECE = 2;

/** The middle of the box round the cubics' ends. */
function centreOf(cubics: readonly Cubic[]): Vec3 {
  const ends = [...cubics.map((cubic) => cubic[0]), cubics[cubics.length - 1].reduce(vec3.add)];
  const middle = (axis: number): number => {
    const values = ends.map((end) => end[axis]);
    return (Math.min(...values) + Math.max(...values)) / 2;
  };
  return [middle(0), middle(1), middle(2)];
}

/** Writes a piece as a cubic of its own, with t from 0 to 1. */
function writeCubic(cubic: Cubic, piece: Piece, origin: Vec3, table: Float32Array, row: number): void {
  const { from, width, straight } = piece;
  for (let axis = 0; axis < 3; axis++) {
    const along = from * (cubic[1][axis] + from * (cubic[2][axis] + from * cubic[3][axis]));
    const b = width * (cubic[1][axis] + from * (2 * cubic[2][axis] + 3 * from * cubic[3][axis]));
    const c = width * width * (cubic[2][axis] + 3 * from * cubic[3][axis]), d = width * width * width * cubic[3][axis];
    table[row + L.PIECE_A + axis] = cubic[0][axis] - origin[axis] + along;
    table[row + L.PIECE_B + axis] = straight ? b + c + d : b;
    table[row + L.PIECE_C + axis] = straight ? 0 : c;
    table[row + L.PIECE_D + axis] = straight ? 0 : d;
  }
}

/** Prepares one or more cubics with finite coefficients, each starting where the one before it ends. */
export function prepareSpline(cubics: readonly Cubic[]): Spline {
  const pieces = [...cutSpline(cubics)].flatMap(({ pieces }) => pieces);
  const origin = centreOf(cubics), length = endOf(pieces.at(-1)!);

  // A piece too short for float32 to tell its start from its end could never be chosen.
  const reach = (piece: Piece): number => Math.fround(piece.start + piece.length) - Math.fround(piece.start);
  const rows = pieces.filter((piece) => reach(piece) > 0);
  if (rows.length === 0) rows.push(pieces[0]);

  const cellsPerMetre = length > 0 ? 2 ** Math.ceil(Math.log2(CELLS_PER_PIECE * rows.length / length)) : 1;
  const cellCount = Math.floor(Math.fround(length) * cellsPerMetre) + 2;
  const cellsAt = L.SPLINE_PIECES + rows.length * L.PIECE_STRIDE;
  const table = new Float32Array(cellsAt + cellCount), words = new Uint32Array(table.buffer);
  table[L.SPLINE_LENGTH] = length;
  table[L.SPLINE_CELLS_PER_METRE] = cellsPerMetre;
  words[L.SPLINE_CELLS] = cellsAt;
  rows.forEach((piece, i) => {
    const row = L.SPLINE_PIECES + i * L.PIECE_STRIDE;
    writeCubic(cubics[piece.leg], piece, origin, table, row);
    table[row + L.PIECE_START] = piece.start;
    table[row + L.PIECE_RATE] = length > 0 ? 1 / reach(piece) : 0;
    table[row + L.PIECE_WARP] = piece.warp;
    table[row + L.PIECE_SKEW] = piece.skew;
  });

  const cells = words.subarray(cellsAt);
  for (let cell = 0, row = 0; cell < cellCount; cell++) {
    while (row + 1 < rows.length && Math.fround(rows[row + 1].start) <= cell / cellsPerMetre) row++;
    cells[cell] = row;
  }
  return { length, origin, table, cells, cellsPerMetre };
}
