// Simulated Kinect v2 frames, for the demo and for tests: a performer in known poses, seen by a virtual sensor.
import * as z from "zod";
import { parseOrRefuse } from "../../errors.ts";
import { BODY_SLOTS, type Kinect2Frame, SENSOR_RATE } from "../frame.ts";
import { type Action, ACTIONS, performerPose } from "./performer.ts";
import { type BodyPose, movePose } from "./pose.ts";
import { sensorOptionsSchema, VirtualSensor } from "./sensor.ts";

export const simulatorOptionsSchema = sensorOptionsSchema.extend({
  action: z.enum(ACTIONS).default("all").describe("`all` waves, walks, squats and jumps in a loop of 24 s."),
  people: z.int().min(1).max(BODY_SLOTS).default(1).describe("How many perform."),
  rate: z.number().min(1).max(1000).default(SENSOR_RATE).describe("Frames a second."),
  duration: z.union([z.number().min(0), z.literal(Infinity)]).default(24).describe("Seconds, or Infinity."),
});

export type SimulatorOptions = z.input<typeof simulatorOptionsSchema>;

/** Metres between performers, across and in depth, and the seconds by which each trails the one before. */
const COLUMN_GAP = 1.3;
const ROW_GAP = 1.2;
const LAG = 0.11;

/** Everyone's true pose at a time: what `simulateFrames` shows to its sensor. They stand in rows of up to three. */
export function simulatedPoses(action: Action, people: number, time: number): BodyPose[] {
  const columns = people === 4 ? 2 : Math.min(people, 3);
  return Array.from({ length: people }, (_, i) => {
    const row = Math.floor(i / columns), inRow = Math.min(columns, people - row * columns);
    const x = COLUMN_GAP * (i % columns - (inRow - 1) / 2);
    return movePose(performerPose(action, time - LAG * i, i), [x, 0, -ROW_GAP * row]);
  });
}

/** `rate × duration` frames from time 0, made as they are asked for. Each pass over them gives the same frames. */
export function simulateFrames(options: SimulatorOptions = {}): Iterable<Kinect2Frame> {
  const settings = parseOrRefuse(simulatorOptionsSchema, options, "invalid-option", "simulator option");
  const { action, people, rate, duration, ...sensorOptions } = settings;
  return {
    *[Symbol.iterator](): Generator<Kinect2Frame> {
      const sensor = new VirtualSensor(sensorOptions);
      for (let frame = 0; frame < Math.round(rate * duration); frame++) {
        yield sensor.sense(simulatedPoses(action, people, frame / rate), frame / rate);
      }
    },
  };
}
