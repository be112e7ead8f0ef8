// A prepared spline as a table of 32-bit words: a header, a row for each piece, then the cells. Plain constants only:
// the AssemblyScript kernel imports this file too.

/** Floats: the `length` and `cellsPerMetre` of `Spline`. An integer: the word at which its `cells` start. */
export const SPLINE_LENGTH = 0;
export const SPLINE_CELLS_PER_METRE = 1;
export const SPLINE_CELLS = 2;
export const SPLINE_PIECES = 4;

/** The piece is a + b·t + c·t² + d·t³ for t from 0 to 1. Each is x, y, z in metres; a is from the spline's origin. */
export const PIECE_A = 0;
export const PIECE_B = 3;
export const PIECE_C = 6;
export const PIECE_D = 9;

/** The distance along the spline at which the piece starts. The kernel loads it and the next three as one vector. */
export const PIECE_START = 12;
/** One over the piece's length. It turns a distance into u, the share of the piece that lies behind. */
export const PIECE_RATE = 13;
/** t = u + u·(1 − u)·(warp + skew·u) moves along the piece at constant speed. Two zeros keep the cubic's own timing. */
export const PIECE_WARP = 14;
export const PIECE_SKEW = 15;

export const PIECE_STRIDE = 16;

/** A derivative whose square is no greater than this has no direction, and the tangent there is +Z. */
export const STILL_SQUARED = 1e-36;
