// Scores the default solver on real recordings and prints the table that docs/quality.md holds.
//
//   deno task quality [FOLDER]
//
// FOLDER, by default `shared` beside the checkout, holds data/recordings/kinect2_*.json and tools/score.mjs, a scorer
// that shares no code with Posewire.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chunkFromFrames } from "../src/capture/read.ts";
import type { RetargetInput } from "../src/retarget/options.ts";
import { Retargeter } from "../src/retarget/retargeter.ts";
import { toPoseFrame } from "../src/retarget/solved.ts";
import { builtInRig } from "../src/rig/built-in.ts";

type Range = readonly [least: number, most: number];
type Figures = Readonly<Record<string, number>>;
const upTo = (most: number): Range => [0, most];

/** Each figure's meaning, and its goal live and for a whole file. */
const GOALS: Readonly<Record<string, readonly [meaning: string, live: Range, whole?: Range]>> = {
  covered: ["share of frames with a person that got a pose", [0.99, 1]],
  armDeg: ["arm direction against the sensor's, median", upTo(2.5), upTo(2)],
  armDeg95: ["the same, 95th percentile", upTo(9), upTo(8)],
  legDeg: ["leg direction against the sensor's, median", upTo(6.5)],
  legDeg95: ["the same, 95th percentile", upTo(22)],
  lagMs: ["delay added", upTo(25), [-6, 6]],
  jitter: ["shake left, as a share of the sensor's", upTo(0.55), upTo(0.25)],
  popsPct: ["steps in which a limb or hand twists over 45°", upTo(0.3), upTo(0.1)],
  hingeDeg: ["elbows and knees folding off their hinge", upTo(5)],
  trunkDeg: ["worst of hip turn, chest turn and lean, median", upTo(8)],
  wrungPct: ["frames with a joint twisted past a body's range", upTo(1)],
  slideCmS: ["speed of a planted foot", upTo(0.5), upTo(0.3)],
  hoverCm: ["a planted foot's distance from the floor, median", upTo(0.5)],
  sunkPct: ["frames with a foot over 1 cm into the floor", upTo(0)],
  travelX: ["the hips' sideways travel, as a share of the person's", [0.9, 1.1]],
  travelY: ["their rising and sinking", [0.85, 1.1]],
  travelZ: ["their travel in depth", [0.9, 1.1]],
};

/** Each recording's figures. */
export async function scoreRecordings(folder: string, options: RetargetInput, rig = "mannequin"): Promise<Figures[]> {
  const { score } = await import(pathToFileURL(join(folder, "tools/score.mjs")).href);
  const recordings = join(folder, "data/recordings");
  return readdirSync(recordings).filter((name) => /^kinect2_.*\.json$/.test(name)).map((name) => {
    const recording = JSON.parse(readFileSync(join(recordings, name), "utf8"));
    const retargeter = new Retargeter(builtInRig(rig)!, options);
    const frames = [...retargeter.push(chunkFromFrames(recording)), ...retargeter.finish()].map(toPoseFrame);
    return score(recording, { ...retargeter.header, frames }, { mirror: options.mirror });
  });
}

/** The table of means, and the goals that were missed. */
export async function measureQuality(folder: string): Promise<{ table: string; misses: string[] }> {
  const modes: RetargetInput[] = [{ solver: "orientation", raw: true }, { live: true }, {}], misses: string[] = [];
  const scores = await Promise.all(modes.map((options) => scoreRecordings(folder, options)));
  const rows = Object.entries(GOALS).map(([figure, [meaning, live, whole = live]]) => {
    const [direct, ...means] = scores.map((each) => each.reduce((sum, one) => sum + one[figure], 0) / each.length);
    const cells = [live, whole].flatMap(([least, most], mode) => {
      if (!(means[mode] >= least && means[mode] <= most)) {
        misses.push(`${figure} ${mode ? "whole" : "live"}: ${means[mode]}`);
      }
      return [+means[mode].toFixed(2), least === 0 ? `≤ ${most}` : `${least} to ${most}`];
    });
    return `| \`${figure}\` | ${meaning} | ${+direct.toFixed(2)} | ${cells.join(" | ")} |`;
  });
  const head = ["| Figure | Meaning | Copied | Live | Goal | Whole file | Goal |", `${"| --- ".repeat(7)}|`];
  return { table: [...head, ...rows].join("\n"), misses };
}

if (import.meta.main) {
  const folder = resolve(Deno.args[0] ?? "../shared");
  if (!existsSync(join(folder, "tools/score.mjs"))) {
    console.error(
      `There is no tools/score.mjs in ${folder}. Name the folder that holds the scorer and the recordings.`,
    );
    Deno.exit(2);
  }
  const { table, misses } = await measureQuality(folder);
  console.log(table);
  for (const miss of misses) console.error(`Missed ${miss}`);
  Deno.exit(misses.length > 0 ? 1 : 0);
}
