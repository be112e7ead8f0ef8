// Positions and unit tangents at evenly spaced distances along one centripetal Catmull-Rom curve. Every contender
// prepares its curve beforehand.
import { vec3 } from "gl-matrix";
import { CatmullRomCurve3, Vector3 } from "three";
import * as L from "../kernels/spline-layout.ts";
import { prepareSpline } from "../kernels/spline-prepare.ts";
import { wasmSplineKernels } from "../kernels/spline-wasm.ts";
import { evaluateSpline, type Spline, type SplineKernel } from "../kernels/twins/spline.ts";
import { type Vec3, ZERO } from "../math/vec3.ts";
import { centripetal } from "../motion/paths/curves.ts";
import type { BenchCase, BenchEntry } from "./case.ts";
import { doubles } from "./gl-arrays.ts";

/** A walk of about 20 m round a room, with legs from 0.8 to 4 m. */
// deno-fmt-ignore
const POINTS: readonly Vec3[] = [
  [0, 0, 0], [1.35, 0, 0], [1.35, 0, 2], [0.75, 0, 2.5], [-3, 0.5, 4], [-5, 1, 2], [-4, 0.5, -1.5], [-1, 0, -3], [2, 0, -2],
];

/** three.js interpolates a table of chords. Its default of 200 misses the tolerance, as do chords that span a point. */
const THREE_DIVISIONS = 50 * (POINTS.length - 1);
/** The step in the curve's parameter over which a tangent is taken. */
const THREE_STEP = 1e-7;
const THREE_TOLERANCE = 1e-3;
const KERNEL_TOLERANCE = 1e-5;

/** The twin's method, written as a user of gl-matrix would: vectors made once, and reused. */
function glMatrixKernel({ table, cells }: Spline): SplineKernel {
  const pieces = Array.from({ length: cells[cells.length - 1] + 1 }, (_, i) => {
    const row = table.subarray(L.SPLINE_PIECES + i * L.PIECE_STRIDE);
    const [a, b, c, d] = [L.PIECE_A, L.PIECE_B, L.PIECE_C, L.PIECE_D].map((at) => doubles(row.slice(at, at + 3)));
    const [start, rate, warp, skew] = row.subarray(L.PIECE_START);
    return { a, b, c, d, start, rate, warp, skew };
  });
  const second = doubles(ZERO), first = doubles(ZERO), out = doubles(ZERO), { normalize, scaleAndAdd } = vec3;
  return ({ length, cellsPerMetre }, distances, positions, tangents): void => {
    for (let i = 0; i < distances.length; i++) {
      const wanted = distances[i], distance = wanted > 0 ? (wanted < length ? wanted : length) : 0;
      let index = cells[(distance * cellsPerMetre) | 0];
      while (index + 1 < pieces.length && pieces[index + 1].start <= distance) index++;
      const { a, b, c, d, start, rate, warp, skew } = pieces[index];
      const u = (distance - start) * rate, t = u + u * (1 - u) * (warp + skew * u);

      scaleAndAdd(first, b, scaleAndAdd(second, c, d, t), t);
      scaleAndAdd(out, a, first, t);
      positions[3 * i] = out[0];
      positions[3 * i + 1] = out[1];
      positions[3 * i + 2] = out[2];
      normalize(out, scaleAndAdd(out, first, scaleAndAdd(out, second, d, t), t));
      tangents[3 * i] = out[0];
      tangents[3 * i + 1] = out[1];
      tangents[3 * i + 2] = out[2];
    }
  };
}

/** What `getPointAt` and `getTangentAt` do, but with one search of the table, two points and no new vectors. */
function threeKernel(): SplineKernel {
  const curve = new CatmullRomCurve3(POINTS.map((point) => new Vector3(...point)), false, "centripetal");
  curve.arcLengthDivisions = THREE_DIVISIONS;
  const length = curve.getLength(), point = new Vector3(), nearby = new Vector3();
  return (_spline, distances, positions, tangents): void => {
    for (let i = 0; i < distances.length; i++) {
      const t = curve.getUtoTmapping(distances[i] / length, 0), step = t < 0.5 ? THREE_STEP : -THREE_STEP;
      curve.getPoint(t, point).toArray(positions, 3 * i);
      curve.getPoint(t + step, nearby).sub(point).divideScalar(step).normalize().toArray(tangents, 3 * i);
    }
  };
}

export const splineCase: BenchCase = {
  name: "spline",
  about: "A position and a tangent are found on a curve, at constant speed.",
  prepare(items) {
    const spline = prepareSpline(centripetal(POINTS, false)), simd = wasmSplineKernels()?.evaluateSpline;
    const distances = new Float32Array(items).map((_, i) => spline.length * (i + 0.5) / items);
    const entry = (kernel: SplineKernel, tolerance: number, origin = spline.origin): BenchEntry => {
      const positions = new Float32Array(3 * items), tangents = new Float32Array(3 * items);
      return {
        run: () => kernel(spline, distances, positions, tangents),
        result: () => [...Array.from(positions, (value, i) => value + origin[i % 3]), ...tangents],
        tolerance,
      };
    };
    return {
      ...(simd ? { wasm: entry(simd, KERNEL_TOLERANCE) } : {}),
      js: entry(evaluateSpline, 0),
      glMatrix: entry(glMatrixKernel(spline), KERNEL_TOLERANCE),
      three: entry(threeKernel(), THREE_TOLERANCE, ZERO),
    };
  },
};
