// Converts a long simulated recording and one a tenth as long to every format, with the real CLI, and reports time
// and peak memory. It exits with 1 if memory passes the goal or time grows faster than length.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { SENSOR_RATE } from "../src/capture/frame.ts";
import { simulateFrames } from "../src/capture/simulator/simulator.ts";
import { removeOnInterrupt } from "../src/cli/drafts.ts";
import { extensionOf, type Format, FORMATS } from "../src/export/formats.ts";
import { writeAtomically } from "../src/server/store/files.ts";
import { markdownTable } from "./markdown.ts";

/** MD3 holds half a minute. */
const LONG_FORMATS = FORMATS.filter((format) => format !== "md3");
const MAX_MEGABYTES = 500;
/** Ten times the frames, with room for a noisy machine. */
const MAX_RATIO = 12;

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** One JSON array of kinect2 frames: the simulator's noisy 24 s routine, over and over. */
function* recording(frames: number): Generator<Uint8Array> {
  const loop = Array.from(simulateFrames({ noise: 1 }), ({ time: _, ...frame }) => JSON.stringify(frame).slice(1));
  const encoder = new TextEncoder();
  for (let frame = 0; frame < frames; frame++) {
    yield encoder.encode(`${frame === 0 ? "[" : ","}{"time":${frame / SENSOR_RATE},${loop[frame % loop.length]}`);
  }
  yield encoder.encode("]");
}

interface Conversion {
  readonly seconds: number;
  readonly peakMegabytes: number;
  readonly outputMegabytes: number;
}

async function convert(input: string, output: string): Promise<Conversion> {
  const runtime = ["run", "-A", "--config", here("../deno.json"), "--preload", here("peak-memory.ts")];
  const args = [...runtime, here("../src/cli/main.ts"), "retarget", input, "-o", output], start = performance.now();
  const { success, stdout } = await new Deno.Command(Deno.execPath(), { args, stderr: "inherit" }).output();
  const seconds = (performance.now() - start) / 1000, kilobytes = parseInt(new TextDecoder().decode(stdout));
  if (!success || !(kilobytes > 0)) throw new Error(`Converting to ${output} failed.`);
  const { size } = await Deno.stat(output);
  await Deno.remove(output);
  return { seconds, peakMegabytes: kilobytes * 1024 / 1e6, outputMegabytes: size / 1e6 };
}

async function measure(folder: string, minutes: number): Promise<Map<Format, Conversion>> {
  const input = join(folder, "recording.json"), frames = Math.round(60 * SENSOR_RATE * minutes), runs = new Map();
  await writeAtomically(input, recording(frames));
  console.error(`${minutes} min: ${frames} frames, ${((await Deno.stat(input)).size / 1e6).toFixed(0)} MB`);
  for (const format of LONG_FORMATS) runs.set(format, await convert(input, join(folder, `out.${extensionOf(format)}`)));
  return runs;
}

const { minutes } = new Command("bench:long")
  .option("--minutes <n>", "The long recording's length.", Number, 60)
  .parse(Deno.args, { from: "user" }).opts();
const folder = await Deno.makeTempDir({ prefix: "posewire-" });
removeOnInterrupt([folder]);
try {
  const short = await measure(folder, minutes / 10), long = await measure(folder, minutes);
  const rows = LONG_FORMATS.map((format) => {
    const a = short.get(format)!, b = long.get(format)!, ratio = b.seconds / a.seconds;
    const times = [a.seconds, b.seconds, ratio].map((value) => value.toFixed(1));
    const sizes = [a.peakMegabytes, b.peakMegabytes, b.outputMegabytes].map((value) => value.toFixed(0));
    if (b.peakMegabytes >= MAX_MEGABYTES || ratio > MAX_RATIO) Deno.exitCode = 1;
    return [format, ...times, ...sizes];
  });
  const head = ["Format", "Short, s", "Long, s", "Ratio", "Short peak, MB", "Long peak, MB", "Long output, MB"];
  console.log(markdownTable(head, rows));
} finally {
  await Deno.remove(folder, { recursive: true });
}
if (Deno.exitCode) console.error(`Missed the goal of under ${MAX_MEGABYTES} MB and a ratio of at most ${MAX_RATIO}.`);
