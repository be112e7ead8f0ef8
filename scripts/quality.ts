// Scores the default solver on real data, and prints the tables that docs/quality.md and docs/export.md hold.
//
//   deno task quality [FOLDER [TABLE…]]
//
// FOLDER, by default `shared/data` beside the checkout, is laid out as that page says. Without a TABLE, all are printed.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import {
  HELD_OUT,
  measureAgainstMarkers,
  measureAgainstSensor,
  measureAngles,
  type Measured,
  measureHeldOut,
  measureOnMeshes,
} from "./quality-tables.ts";

const TABLES: Readonly<
  Record<string, readonly [title: string, measure: (data: string) => Measured | Promise<Measured>]>
> = {
  sensor: ["Against the sensor", measureAgainstSensor],
  "sensor-held-out": ["Against the sensor, on held-out performers", measureHeldOut],
  markers: ["Against optical capture", measureAgainstMarkers],
  "markers-held-out": [
    "Against optical capture, on held-out performers",
    (data) => measureAgainstMarkers(data, HELD_OUT),
  ],
  mesh: ["On the character's own mesh", measureOnMeshes],
  angles: ["Joint angles against optical capture", measureAngles],
};

function refuse(message: string): never {
  console.error(message);
  Deno.exit(2);
}

const [folder = "../shared/data", ...asked] = Deno.args;
const data = [resolve(folder), resolve(folder, "data")].find((path) => existsSync(join(path, "recordings"))) ??
  refuse(`There is no recordings/ in ${resolve(folder)}. Name a folder that is laid out as docs/quality.md says.`);
for (const name of asked) {
  if (!Object.hasOwn(TABLES, name)) refuse(`There is no table "${name}". Choose ${Object.keys(TABLES).join(", ")}.`);
}
for (const name of asked.length > 0 ? asked : Object.keys(TABLES)) {
  const [title, measure] = TABLES[name], { table, misses } = await measure(data);
  console.log(`## ${title}\n\n${table}\n`);
  for (const miss of misses) console.error(`Missed ${miss}`);
  if (misses.length > 0) Deno.exitCode = 1;
}
