import type { Kinect2Frame } from "../../capture/frame.ts";
import { simulate as simulateFrames, type SimulateOptions } from "../../capture/simulator/simulator.ts";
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

export async function simulate({ output, ...options }: SimulateOptions & { output?: string }): Promise<void> {
  const frames = simulateFrames(options), text = /\.(jsonl|ndjson)$/i.test(output ?? "") ? asLines : asArray;
  await writeExport({ files: [{ bytes: utf8(text(frames)) }], warnings: [] }, output);
}
