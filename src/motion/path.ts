import { z } from "zod";
import { parseOrRefuse } from "../errors.ts";
import { prepareSpline } from "../kernels/spline-prepare.ts";
import { wasmSplineKernel } from "../kernels/spline-wasm.ts";
import { evaluateSpline } from "../kernels/spline.ts";
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { centripetal } from "./path-curves.ts";

const MOST_POINTS = 2000;
const MOST_SAMPLES = 100_000;
/** Metres: enough for map coordinates. */
const FARTHEST = 1e7;
/** A unit tangent with less than this across the floor is vertical: its heading would be rounding noise. */
const VERTICAL = 1e-6;

const coordinate = z.number().min(-FARTHEST).max(FARTHEST);

export const pathRequestSchema = z.strictObject({
  points: z.array(z.tuple([coordinate, coordinate, coordinate], "expected [x, y, z]")).min(2).max(MOST_POINTS).describe(
    `2 to ${MOST_POINTS} points [x, y, z] to pass through, in metres, each coordinate within ±${FARTHEST}.`,
  ),
  curve: z.enum(["centripetal"]).default("centripetal").describe(
    "`centripetal` is the Catmull-Rom curve that makes no loops or kinks between unevenly spaced points.",
  ),
  closed: z.boolean().default(false).describe("Return to the first point, smoothly."),
  samples: z.int().min(2).max(MOST_SAMPLES).describe(
    `How many evenly spaced samples to take, both ends included: 2 to ${MOST_SAMPLES}.`,
  ),
  space: z.enum(["gltf", "unity"]).default("gltf").describe(
    "The space of the points and of the results alike. Both have +Y up and +Z forward, so the numbers are the same.",
  ),
  backend: z.enum(["wasm", "js"]).default("wasm").describe("Run the SIMD kernel or its TypeScript twin."),
});

export type PathRequest = z.input<typeof pathRequestSchema>;

export interface PathSamples {
  /** Metres along the curve. */
  readonly length: number;
  /** Equally far apart along the curve, from its start to its end. */
  readonly positions: readonly Vec3[];
  /** Each turns +Z along the curve without rolling, and has the sign that is nearer to the one before. */
  readonly rotations: readonly Quat[];
  readonly backend: "wasm-simd" | "js";
}

/** Yaw, then pitch, so that +X stays level. Straight up or down, the yaw is 0. */
function facing([x, y, z]: Vec3): Quat {
  const level = Math.hypot(x, z);
  const yaw = level > VERTICAL ? Math.atan2(x, z) : 0;
  return quat.multiply(quat.fromAxisAngle(vec3.Y, yaw), quat.fromAxisAngle(vec3.X, -Math.atan2(y, level)));
}

/** Samples a curve through points at constant speed, or refuses with `invalid-path`. */
export function samplePath(request: PathRequest): PathSamples {
  const { points, closed, samples, backend } = parseOrRefuse(pathRequestSchema, request, "invalid-path", "path field");
  const spline = prepareSpline(centripetal(points, closed));
  const simd = backend === "wasm" ? wasmSplineKernel() : null;

  const distances = new Float32Array(samples).map((_, i) => spline.length * i / (samples - 1));
  const offsets = new Float32Array(3 * samples), tangents = new Float32Array(3 * samples);
  (simd ?? evaluateSpline)(spline, distances, offsets, tangents);

  const positions: Vec3[] = [], rotations: Quat[] = [];
  for (let i = 0; i < samples; i++) {
    positions.push(vec3.add(spline.origin, vec3.read(offsets, 3 * i)));
    const q = facing(vec3.read(tangents, 3 * i));
    const sign = i > 0 && quat.dot(q, rotations[i - 1]) < 0 ? -1 : 1;
    // Adding 0 turns −0 into 0.
    rotations.push([sign * q[0] + 0, sign * q[1] + 0, sign * q[2] + 0, sign * q[3] + 0]);
  }
  // The ends are known without rounding, and paths that share an end should meet exactly.
  positions[0] = points[0];
  positions[samples - 1] = points[closed ? 0 : points.length - 1];
  return { length: spline.length, positions, rotations, backend: simd ? "wasm-simd" : "js" };
}
