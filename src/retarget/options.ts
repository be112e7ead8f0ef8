import { z } from "zod";
import { parseOrRefuse } from "../errors.ts";

const metres = z.number().min(-100).max(100);

/** The one definition of the options: the library, the CLI, POST and stages take types, defaults and words from it. */
export const retargetOptionsSchema = z.strictObject({
  mirror: z.boolean().default(false).describe("Move like a reflection: sides, turns and travel are swapped."),
  solver: z.enum(["stable", "orientation"]).default("stable").describe(
    "`stable` works from joint positions and steadies roll. `orientation` copies the sensor's quaternions.",
  ),
  raw: z.boolean().default(false).describe("Turn off filtering and foot planting."),
  live: z.boolean().default(false).describe("Never look ahead: each pose depends on earlier frames alone."),
  smoothing: z.number().min(0).max(4).default(1).describe("Scales the smoothing times. 0 is none, 2 is calm but late."),
  root: z.enum(["start", "sensor", "in-place"]).default("start").describe(
    "Where the origin is: where the performance starts, under the sensor, or always under the hips.",
  ),
  follow: z.string().min(1).max(64).default("all").describe(
    "Whom to pose: `all`, `nearest`, `first` or a person's id.",
  ),
  zone: z.tuple([metres, metres, metres, metres])
    .refine(([x0, x1, z0, z1]) => x0 < x1 && z0 < z1, "expected minX, maxX, minZ, maxZ, each least before greatest")
    .optional().describe(
      "Pose only people inside minX, maxX, minZ, maxZ: metres on the floor, along the sensor's axes.",
    ),
  fps: z.number().min(1).max(240).optional().describe("Resample to this rate. Without it, a frame in is a frame out."),
  space: z.enum(["gltf", "unity"]).default("gltf").describe("`unity` gives values that a Unity script assigns as is."),
  backend: z.enum(["wasm", "js"]).default("wasm").describe("Run the SIMD kernels or their TypeScript twins."),
});

export type RetargetInput = z.input<typeof retargetOptionsSchema>;
export type RetargetSettings = z.output<typeof retargetOptionsSchema>;

/** Fills in the defaults, or refuses with `invalid-option`. */
export function resolveOptions(options: unknown): RetargetSettings {
  return parseOrRefuse(retargetOptionsSchema, options, "invalid-option", "option");
}
