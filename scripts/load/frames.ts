// Simulated frames with every field that kinect2 gives, and float32 values printed as doubles, as it prints them.
import { chunkToBinary } from "../../src/capture/binary/write.ts";
import { type Kinect2Frame, SENSOR_RATE } from "../../src/capture/frame.ts";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";

const DISTINCT_FRAMES = 400;
const recordings = new Map<number, Kinect2Frame[]>();

export function framesOf(count: number, people = 1): Kinect2Frame[] {
  const duration = DISTINCT_FRAMES / SENSOR_RATE;
  if (!recordings.has(people)) {
    recordings.set(people, [...simulateFrames({ people, duration, noise: 1, pitch: 8, roll: 2 })]);
  }
  return Array.from({ length: count }, (_, i) => {
    // There and back, so that nobody jumps when the frames run out.
    const phase = i % (2 * DISTINCT_FRAMES);
    return { ...recordings.get(people)![Math.min(phase, 2 * DISTINCT_FRAMES - 1 - phase)], time: i / SENSOR_RATE };
  });
}

export const asJson = (frames: unknown): Uint8Array => new TextEncoder().encode(JSON.stringify(frames));
export const asBinary = (frames: unknown): Uint8Array => chunkToBinary(chunkFromFrames(frames, { keepClock: true }));
