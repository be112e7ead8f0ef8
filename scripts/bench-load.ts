// The service under load, over loopback, against server processes that this script starts. All frames are simulated.
//
//   deno task bench:load [--only ROW]... [--seconds 15] [--json] [--chart FILE]
//
// A run of every row also draws docs/speed.svg. The exit code is 1 if a figure misses its mark.
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { barChart } from "./load/chart.ts";
import { heavyRow } from "./load/heavy-row.ts";
import { batchRow, liveRow, peopleRow, viewersRow } from "./load/live-rows.ts";
import { framesRow, postRow } from "./load/post-rows.ts";
import { type Check, isMet, type Row, type RowResult } from "./load/row.ts";

const ROWS: Readonly<Record<string, Row>> = {
  post: postRow,
  live: liveRow,
  batch: batchRow,
  heavy: heavyRow,
  viewers: viewersRow,
  frames: framesRow,
  people: peopleRow,
};

const { values: flags } = parseArgs({
  options: {
    only: { type: "string", multiple: true },
    seconds: { type: "string", default: "15" },
    json: { type: "boolean" },
    chart: { type: "string" },
  },
});
const names = flags.only ?? Object.keys(ROWS), seconds = Number(flags.seconds);
if (!names.every((name) => Object.hasOwn(ROWS, name)) || !(seconds > 0 && seconds <= 600)) {
  console.error(`Give --only one of ${Object.keys(ROWS).join(", ")}, and --seconds a number up to 600.`);
  Deno.exit(2);
}

const short = (value: number): number => Number(value.toPrecision(3));

function describe(check: Check): string {
  const { name, value, unit, least, most } = check,
    mark = least === undefined ? `at most ${most}` : `at least ${least}`;
  return `${isMet(check) ? "met   " : "MISSED"} ${name}: ${short(value)}${unit} (${mark}${unit})`;
}

function print({ title, figures, checks }: RowResult): void {
  const tidy = (measures: Readonly<Record<string, number>>): object =>
    Object.fromEntries(Object.entries(measures).flatMap(([name, value]) => isNaN(value) ? [] : [[name, short(value)]]));
  console.log(`\n${title}`);
  console.table(Object.fromEntries(Object.entries(figures).map(([name, measures]) => [name, tidy(measures)])));
  console.log(checks.map(describe).join("\n"));
}

function chartOf({ figures }: RowResult, machine: string): string {
  const bars = Object.entries({
    "baseline": "Hono, zod and three.js",
    "JSON.parse": "JSON.parse of the body, alone",
    "Posewire, JSON": "Posewire, JSON",
    "Posewire, binary": "Posewire, binary",
  }).map(([name, label]) => ({ label, milliseconds: figures[name]["p50 ms"], isOurs: name.startsWith("Posewire") }));
  const note = `Medians, over loopback, with simulated frames. ${machine}.`;
  return barChart("400 Kinect frames to poses: one HTTP round trip", note, bars);
}

const machine = `${cpus()[0].model.trim()}, ${navigator.hardwareConcurrency} cores, Deno ${Deno.version.deno}`;
if (!flags.json) console.log(machine);
const rows: Record<string, RowResult> = {};
for (const name of names) {
  rows[name] = await ROWS[name](seconds);
  if (!flags.json) print(rows[name]);
}
if (flags.json) console.log(JSON.stringify({ machine, seconds, rows }));
const chart = flags.chart ?? (flags.only ? undefined : new URL("../docs/speed.svg", import.meta.url));
if (chart && rows.post) await Deno.writeTextFile(chart, chartOf(rows.post, machine));
Deno.exitCode = Number(!Object.values(rows).every(({ checks }) => checks.every(isMet)));
