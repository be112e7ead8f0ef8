// Scores the webcam's tracker, and the poses made from it, on rendered clips whose truth is exact.
//
//   deno task quality:webcam [--data FOLDER] [--keep FOLDER] [SHOT…]
//
// Tracking takes minutes, so each shot's frames are left in the --keep folder and scored from there the next time.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Argument, Command } from "commander";
import { loadRig, retarget } from "../src/mod.ts";
import { markdownTable } from "./markdown.ts";
import type { Figures } from "./quality/math.ts";
import { type Film, film } from "./webcam-quality/film.ts";
import { landmarkBodies, posedBodies, scoreLimbs, scoreTravel, trueBodies } from "./webcam-quality/score.ts";
import { MODEL, SHOTS } from "./webcam-quality/shots.ts";

/** The poses' shake, as a share of the landmarks' own. */
const MAX_SHAKE_SHARE = 0.5;

interface Folders {
  readonly data: string;
  readonly keep: string;
}

async function filmOf(name: string, { data, keep }: Folders): Promise<Film> {
  const paths = [`${name}.json`, `${name}.truth.json`].map((file) => join(keep, file));
  if (!paths.every((path) => existsSync(path))) {
    console.error(`Rendering and tracking ${name}…`);
    Deno.mkdirSync(keep, { recursive: true });
    const { tracked, truth } = await film(data, SHOTS[name], join(keep, `${name}.png`));
    [tracked, truth].forEach((value, i) => Deno.writeTextFileSync(paths[i], JSON.stringify(value)));
  }
  const [tracked, truth] = paths.map((path) => JSON.parse(Deno.readTextFileSync(path)));
  return { tracked, truth };
}

async function measure({ tracked, truth }: Film, data: string): Promise<Record<string, Figures>> {
  const rig = await loadRig(Deno.readFileSync(join(data, MODEL))), level = trueBodies(truth, true);
  const posed = async (live: boolean): Promise<Figures> => {
    const bodies = posedBodies(await retarget(new TextEncoder().encode(JSON.stringify(tracked)), { rig, live }));
    return { ...scoreLimbs(bodies, level), ...scoreTravel(bodies) };
  };
  return {
    Truth: { shakeDeg: scoreLimbs(level, level).shakeDeg, ...scoreTravel(level) },
    Landmarks: scoreLimbs(landmarkBodies(tracked), trueBodies(truth, false)),
    Live: await posed(true),
    "Whole file": await posed(false),
  };
}

function table(columns: Record<string, Figures>): string {
  const row = (
    name: string,
  ): (string | number)[] => [`\`${name}\``, ...Object.values(columns).map((column) => column[name] ?? "")];
  return markdownTable(["Figure", ...Object.keys(columns)], Object.keys(columns.Live).map(row));
}

function misses({ Landmarks: raw, Truth: _, ...posed }: Record<string, Figures>): string[] {
  const goals = { limbDeg: raw.limbDeg, shakeDeg: MAX_SHAKE_SHARE * raw.shakeDeg };
  return Object.entries(posed).flatMap(([column, figures]) =>
    Object.entries(goals).filter(([name, goal]) => !(figures[name] <= goal))
      .map(([name, goal]) => `${column}: ${name} is ${figures[name].toFixed(2)}, against ${goal.toFixed(2)}`)
  );
}

await new Command("quality:webcam")
  .addArgument(new Argument("[shots...]", "all, if none is named").choices(Object.keys(SHOTS)))
  .option("--data <folder>", "laid out as docs/quality.md says", "../shared/data")
  .option("--keep <folder>", "for the tracked frames and their truth", "build/tracked")
  .action(async (asked: string[], folders: Folders) => {
    for (const name of asked.length > 0 ? asked : Object.keys(SHOTS)) {
      const columns = await measure(await filmOf(name, folders), folders.data);
      console.log(`## ${SHOTS[name].about}\n\n${table(columns)}\n`);
      for (const miss of misses(columns)) {
        console.error(`Missed in ${name}, ${miss}`);
        Deno.exitCode = 1;
      }
    }
  }).parseAsync(Deno.args, { from: "user" });
