// The twin of assembly/spline.ts: positions and unit tangents at given distances along a piecewise cubic.
import type { Vec3 } from "../../math/vec3.ts";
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
  SPLINE_PIECES,
  STILL_SQUARED,
} from "../spline-layout.ts";

/** A curve made ready for the kernel by `prepareSpline`. */
export interface Spline {
  /** Metres. */
  readonly length: number;
  /** What the kernel's positions are measured from, so that float32 is as exact far from zero as near it. */
  readonly origin: Vec3;
  /** All that WASM needs, as `spline-layout.ts` says. */
  readonly table: Float32Array;
  /** Cell `i` holds the piece at distance `i / cellsPerMetre`. */
  readonly cells: Uint32Array;
  /** A power of two, so that float32 and float64 arithmetic choose the same cell. */
  readonly cellsPerMetre: number;
}

/**
 * Writes x, y, z per distance to `positions` (metres from the spline's origin) and to `tangents` (unit length).
 * Distances come in any order; those beyond an end give that end, and NaN gives the start.
 */
export type SplineKernel = (
  spline: Spline,
  distances: Float32Array,
  positions: Float32Array,
  tangents: Float32Array,
) => void;

/** As `SplineKernel`, with a spline for each distance. */
export type SplinesKernel = (
  splines: readonly Spline[],
  distances: Float32Array,
  positions: Float32Array,
  tangents: Float32Array,
) => void;

export const evaluateSpline: SplineKernel = (spline, distances, positions, tangents): void => {
  const { table, cells, cellsPerMetre } = spline;
  const length = Math.fround(spline.length);
  for (let i = 0; i < distances.length; i++) {
    const wanted = distances[i];
    const distance = wanted > 0 ? (wanted < length ? wanted : length) : 0;

    // Most cells lie within one piece. Where pieces crowd into a cell, bisect.
    const cell = (distance * cellsPerMetre) | 0;
    let low = cells[cell] | 0, high = cells[cell + 1] | 0;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (table[SPLINE_PIECES + middle * PIECE_STRIDE + PIECE_START] <= distance) low = middle;
      else high = middle - 1;
    }
    const piece = SPLINE_PIECES + low * PIECE_STRIDE;

    const u = (distance - table[piece + PIECE_START]) * table[piece + PIECE_RATE];
    const t = u + u * (1 - u) * (table[piece + PIECE_WARP] + table[piece + PIECE_SKEW] * u);

    // Horner's rule, whose partial sums also give the derivative.
    const a = piece + PIECE_A, b = piece + PIECE_B, c = piece + PIECE_C, d = piece + PIECE_D;
    const x3 = table[d] * t, y3 = table[d + 1] * t, z3 = table[d + 2] * t;
    const x2 = x3 + table[c], y2 = y3 + table[c + 1], z2 = z3 + table[c + 2];
    const x1 = x2 * t + table[b], y1 = y2 * t + table[b + 1], z1 = z2 * t + table[b + 2];
    positions[3 * i] = x1 * t + table[a];
    positions[3 * i + 1] = y1 * t + table[a + 1];
    positions[3 * i + 2] = z1 * t + table[a + 2];

    const dx = (x3 + x2) * t + x1, dy = (y3 + y2) * t + y1, dz = (z3 + z2) * t + z1;
    const squared = dx * dx + dy * dy + dz * dz;
    const moving = squared > STILL_SQUARED, scale = moving ? 1 / Math.sqrt(squared) : 0;
    tangents[3 * i] = dx * scale;
    tangents[3 * i + 1] = dy * scale;
    tangents[3 * i + 2] = moving ? dz * scale : 1;
  }
};

export const evaluateSplines: SplinesKernel = (splines, distances, positions, tangents): void =>
  splines.forEach((spline, i) =>
    evaluateSpline(spline, distances.subarray(i, i + 1), positions.subarray(3 * i), tangents.subarray(3 * i))
  );
