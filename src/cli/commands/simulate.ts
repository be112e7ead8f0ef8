import { writeBinaryFrames } from "../../capture/binary/write.ts";
import type { Kinect2Frame } from "../../capture/frame.ts";
import { readFrames } from "../../capture/read.ts";
import { simulateFrames, type SimulatorOptions } from "../../capture/simulator/simulator.ts";
import { utf8 } from "../../export/writer.ts";
import { writeExport } from "../output.ts";

/** Six decimals are far finer than the sensor, in half the characters. */
const rounded = (_key: string, value: unknown): unknown =>
  typeof value === "number" ? Math.round(value * 1e6) / 1e6 : value;

function* asLines(frames: Iterable<Kinect2Frame>): Generator<string> {
  for (const frame of frames) yield `${JSON.stringify(frame, rounded)}\n`;
}

function* asArray(frames: Iterable<Kinect2Frame>): Generator<string> {
  let before = "[";
  for (const line of asLines(frames)) {
    yield before + line;
    before = ",";
  }
  yield before === "[" ? "[]\n" : "]\n";
}

function bytesFor(output: string, frames: Iterable<Kinect2Frame>): Iterable<Uint8Array> | AsyncIterable<Uint8Array> {
  if (/\.pwf$/i.test(output)) return writeBinaryFrames(readFrames(utf8(asLines(frames))));
  return utf8(/\.(jsonl|ndjson)$/i.test(output) ? asLines(frames) : asArray(frames));
}

export async function simulateCommand({ output, ...options }: SimulatorOptions & { output?: string }): Promise<void> {
  await writeExport({
    files: [{ bytes: bytesFor(output ?? "", simulateFrames(options)) }],
    warnings: [],
    warningCodes: [],
  }, output);
}
