import * as z from "zod";

/** Metres over the floor. A plane that puts the sensor elsewhere is not believed. */
export const MIN_SENSOR_HEIGHT = 0.02, MAX_SENSOR_HEIGHT = 10;

export const metres = z.number().min(-100).max(100);

/** A rectangle on the floor. */
export const zoneSchema = z.tuple([metres, metres, metres, metres])
  .refine(([x0, x1, z0, z1]) => x0 < x1 && z0 < z1, "expected minX, maxX, minZ, maxZ, each least before greatest");

/** How sensed bodies become neutral poses. retarget/options.ts adds what concerns the output. */
export const solverOptionsSchema = z.strictObject({
  mirror: z.boolean().default(false).describe("Move like a reflection: sides, turns and travel are swapped."),
  solver: z.enum(["stable", "orientation"]).default("stable").describe(
    "`stable` works from joint positions and steadies roll. `orientation` copies the sensor's quaternions.",
  ),
  raw: z.boolean().default(false).describe("Turn off filtering and foot planting."),
  live: z.boolean().default(false).describe("Never look ahead: each pose depends on earlier frames alone."),
  smoothing: z.number().min(0).max(4).default(1).describe("Scales the smoothing times. 0 is none, 2 is calm but late."),
  body: z.enum(["full", "upper"]).default("full").describe(
    "`upper` rests the hips and legs, for someone at a desk.",
  ),
  root: z.enum(["start", "sensor", "in-place"]).default("start").describe(
    "The origin is where the performance starts, or under the sensor. `in-place` takes the travel out.",
  ),
  follow: z.string().min(1).max(64).default("all").describe(
    "Whom to pose: `all`, `nearest`, `first` or a person's id.",
  ),
  zone: zoneSchema.optional().describe(
    "Pose only people inside minX, maxX, minZ, maxZ: metres on the floor, along the sensor's axes.",
  ),
  backend: z.enum(["wasm", "js"]).default("wasm").describe("Run the SIMD kernels or their TypeScript twins."),
});

export type SolverOptions = z.input<typeof solverOptionsSchema>;
export type SolverSettings = z.output<typeof solverOptionsSchema>;
