// Functions that the core already has, under the library's own types.
import { chunkToBinary } from "../capture/binary/write.ts";
import type { Kinect2Frame } from "../capture/frame.ts";
import { chunkFromFrames } from "../capture/read.ts";
import { simulateFrames } from "../capture/simulator/simulator.ts";
import { type PathSamples, sampleCurve } from "../motion/paths/path.ts";
import type { PathRequest, SimulateOptions } from "./options.ts";

/** Samples a curve through points, from end to end. */
export function samplePath(request: PathRequest): PathSamples {
  return sampleCurve(request);
}

/** Simulated frames of people who walk, wave, squat and jump. They are made as they are asked for. */
export function simulate(options: SimulateOptions = {}): Iterable<Kinect2Frame> {
  return simulateFrames(options);
}

/** One parsed frame, or an array or iterable of them, as a binary recording: a file, or the body of a POST. */
export function framesToBinary(frames: object): Uint8Array<ArrayBuffer> {
  const parsed = Symbol.iterator in Object(frames) ? [...frames as Iterable<unknown>] : frames;
  return chunkToBinary(chunkFromFrames(parsed, { keepClock: true })) as Uint8Array<ArrayBuffer>;
}
