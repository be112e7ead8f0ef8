import * as z from "zod";
import { MAX_SENSOR_HEIGHT, metres, MIN_SENSOR_HEIGHT, type SolverSettings, zoneSchema } from "../options.ts";

const MAX_ZONES = 64;

const isPlane = ([x, y, z, w]: readonly number[]): boolean =>
  Math.abs(Math.hypot(x, y, z) - 1) < 0.02 && y >= 0 && w > MIN_SENSOR_HEIGHT && w < MAX_SENSOR_HEIGHT;

/** Where the sensor is in the user's own room. */
const sensorPoseSchema = z.strictObject({
  position: z.tuple([metres, metres, metres], "expected [x, y, z] in metres").optional().describe(
    "Metres. A y of 0 leaves the sensor's height to be measured, and so puts the floor at 0.",
  ),
  yaw: z.number().min(-360).max(360).optional().describe("Degrees by which it is turned from +Z toward +X."),
  floor: z.tuple([z.number(), z.number(), z.number(), z.number()])
    .refine(isPlane, "expected a unit normal and the sensor's height in metres, as the status has in floor.plane")
    .optional().describe("The floor's plane in camera space, in place of the sensor's own or an estimate."),
}, {
  error: ({ code }) =>
    code === "invalid_type" ? 'expected an object such as {"position": [2, 0, 5], "yaw": 180}' : undefined,
});

export type SensorPose = z.output<typeof sensorPoseSchema>;

// A refinement, since an API description's patterns have no Unicode classes.
const isZoneName = (name: string): boolean => /^[^\p{Cc}\p{Cs}]{1,64}$/u.test(name);

export const roomOptionsSchema = z.strictObject({
  sensor: sensorPoseSchema.optional().describe("Places the sensor in your own room, and can fix its floor."),
  zones: z.record(z.string(), zoneSchema, 'expected names with rectangles, such as {"door": [-1, 1, 2, 3]}')
    .refine((all) => Object.keys(all).every(isZoneName), "expected names of 1 to 64 characters, on one line")
    .refine((all) => Object.keys(all).length <= MAX_ZONES, `expected at most ${MAX_ZONES} zones`)
    .optional().describe("Named rectangles on the room's floor, each minX, maxX, minZ, maxZ in metres."),
});

export type RoomOptions = z.output<typeof roomOptionsSchema>;
export type RoomSettings = RoomOptions & Pick<SolverSettings, "raw" | "smoothing" | "live">;
