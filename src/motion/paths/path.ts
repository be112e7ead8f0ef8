import * as z from "zod";
import { parseOrRefuse } from "../../errors.ts";
import { prepareSpline } from "../../kernels/spline-prepare.ts";
import { wasmSplineKernels } from "../../kernels/spline-wasm.ts";
import { evaluateSpline } from "../../kernels/twins/spline.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { SPACES } from "../../rig/space.ts";
import { buildCurve, hasOwnTiming } from "./curves.ts";
import { uprightFacing } from "./facing.ts";
import { pathKnots } from "./knots.ts";
import { ArcLengthTable, measureCurve } from "./arc-length-table.ts";
import { RollingFrames } from "./rolling-frames.ts";
import { addFault, checkShape, shapeFields } from "./schema.ts";

const MAX_SAMPLES = 100_000;

export const curveRequestSchema = z.strictObject({
  ...shapeFields,
  samples: z.int().min(2).max(MAX_SAMPLES).describe(
    `How many samples to take, both ends included: 2 to ${MAX_SAMPLES}.`,
  ),
  facing: z.enum(["path", "roll"]).default("path").describe(
    "`path` keeps +X level, and so flips at the vertical. `roll` rolls with the path, as through a loop.",
  ),
  space: z.enum(SPACES).default("gltf").describe(
    "The space of the points and of the results alike. All have +Y up and +Z forward, so the numbers are the same.",
  ),
  backend: z.enum(["wasm", "js"]).default("wasm").describe("Run the SIMD kernel or its TypeScript twin."),
}).superRefine((request, context) => {
  checkShape(request, context);
  if (request.times && request.curve !== "timed") {
    addFault(context, ["curve"], request.curve, 'only "timed" is sampled by "times", so choose it or leave them out');
  }
});

export type CurveRequest = z.input<typeof curveRequestSchema>;

export interface PathSamples {
  /** Metres along the curve. */
  readonly length: number;
  /** From the start to the end, equally far apart along the curve, or in time where it keeps its own timing. */
  readonly positions: readonly Vec3[];
  /** Each rotates +Z along the curve, and has the sign that is nearer to the one before. */
  readonly rotations: readonly Quat[];
  readonly backend: "wasm-simd" | "js";
}

/** Samples a curve through points from end to end, or refuses with `invalid-path`. */
export function sampleCurve(request: CurveRequest): PathSamples {
  const path = parseOrRefuse(curveRequestSchema, request, "invalid-path", "path field");
  const { points, closed, samples } = path;
  const curve = buildCurve(path.curve, pathKnots(path)), spline = prepareSpline(curve.cubics);
  const simd = path.backend === "wasm" ? wasmSplineKernels()?.evaluateSpline : null;

  const isTimed = hasOwnTiming(path.curve) && !path.constantSpeed, rolls = path.facing === "roll" && spline.length > 0;
  const table = isTimed || rolls ? new ArcLengthTable(measureCurve(curve)) : undefined;
  const frames = table && rolls && new RollingFrames(table, closed, uprightFacing);
  const distances = new Float32Array(samples).map((_, i) =>
    table && isTimed
      ? table.distanceAt(table.uAtParameter(table.knots.at(-1)! * i / (samples - 1)))
      : spline.length * i / (samples - 1)
  );
  const offsets = new Float32Array(3 * samples), tangents = new Float32Array(3 * samples);
  (simd ?? evaluateSpline)(spline, distances, offsets, tangents);

  const positions: Vec3[] = [], rotations: Quat[] = [];
  for (let i = 0; i < samples; i++) {
    positions.push(vec3.add(spline.origin, vec3.read(offsets, 3 * i)));
    const tangent = vec3.read(tangents, 3 * i);
    const q = frames ? frames.at(table.uAtDistance(distances[i]), tangent) : uprightFacing(tangent);
    const sign = i > 0 && quat.dot(q, rotations[i - 1]) < 0 ? -1 : 1;
    // Adding 0 turns −0 into 0.
    rotations.push([sign * q[0] + 0, sign * q[1] + 0, sign * q[2] + 0, sign * q[3] + 0]);
  }
  // The ends are known without rounding, and paths that share an end should meet exactly.
  positions[0] = points[0];
  positions[samples - 1] = points[closed ? 0 : points.length - 1];
  return { length: spline.length, positions, rotations, backend: simd ? "wasm-simd" : "js" };
}
