import { wasmMachine } from "../kernels/wasm.ts";
import type { BenchCase, BenchEntry, Contender } from "./case.ts";
import { bodyClipCase, clipCase } from "./clip-case.ts";
import { convertCase } from "./convert-case.ts";
import { crowdCase } from "./crowd-case.ts";
import { mirrorCase } from "./mirror-case.ts";
import { lookAheadCase, noContactsCase, pipelineCase } from "./pipeline-case.ts";
import { splineCase } from "./spline-case.ts";

export interface BenchResult {
  /** The case's name, followed by `/` and the size for all but its largest. */
  readonly name: string;
  readonly about: string;
  readonly items: number;
  readonly nsPerItem: Readonly<Partial<Record<Contender, number>>>;
}

export interface BenchReport {
  readonly cases: readonly BenchResult[];
}

export interface BenchOptions {
  /** About how long to time each contender at each size. */
  readonly seconds?: number;
  /** How many turns the contenders take. */
  readonly rounds?: number;
  readonly cases?: readonly BenchCase[];
  readonly onCase?: (result: BenchResult) => void;
}

const BENCH_CASES: readonly BenchCase[] = [
  convertCase,
  mirrorCase,
  splineCase,
  pipelineCase,
  noContactsCase,
  lookAheadCase,
  clipCase,
  bodyClipCase,
  crowdCase,
];

/** Runs each entry once, and refuses to time contenders that compute different things. */
function checkAgreement(name: string, entries: readonly (readonly [string, BenchEntry])[], twin: BenchEntry): void {
  for (const [, entry] of entries) entry.run();
  const expected = twin.result();
  for (const [contender, entry] of entries) {
    const result = entry.result();
    if (result.length !== expected.length) throw new Error(`${name}: ${contender} gave ${result.length} numbers.`);
    for (let i = 0; i < result.length; i++) {
      if (Math.abs(result[i] - expected[i]) <= entry.tolerance || entry.differsAt?.(i)) continue;
      throw new Error(`${name}: number ${i} is ${result[i]} from ${contender} but ${expected[i]} from js.`);
    }
  }
}

function millisecondsFor(entry: BenchEntry, runs: number): number {
  const start = performance.now();
  for (let i = 0; i < runs; i++) entry.run();
  return performance.now() - start;
}

/** Warms an entry up for a third of its time, and returns how many runs fill a round. */
function calibrate(entry: BenchEntry, milliseconds: number, rounds: number): number {
  let runs = 1, took = 0;
  for (let spent = 0; spent < milliseconds / 3; spent += took) {
    if (took < milliseconds / rounds / 2 && spent > 0) runs *= 2;
    took = Math.max(millisecondsFor(entry, runs), 0.001);
  }
  return Math.ceil(runs * milliseconds / rounds / took);
}

/** The contenders take turns, so that a busy spell falls on all alike, and each is given its fastest round. */
function measure(
  entries: readonly (readonly [string, BenchEntry])[],
  items: number,
  seconds: number,
  rounds: number,
): BenchResult["nsPerItem"] {
  const runs = entries.map(([, entry]) => calibrate(entry, 1000 * seconds, rounds)), best = entries.map(() => Infinity);
  for (let round = 0; round < rounds; round++) {
    entries.forEach(([, entry], i) => best[i] = Math.min(best[i], millisecondsFor(entry, runs[i]) / runs[i]));
  }
  return Object.fromEntries(entries.map(([contender], i) => [contender, +(best[i] * 1e6 / items).toPrecision(4)]));
}

/** Times every contender on the same work. It blocks for a case at a time, so give it a thread of its own. */
export async function runBench(
  { seconds = 0.2, rounds = 15, cases = BENCH_CASES, onCase }: BenchOptions = {},
): Promise<BenchReport> {
  const results: BenchResult[] = [];
  for (const { name: plainName, about, sizes = [1, 6, 1024], prepare } of cases) {
    // Largest first: the engine then optimises each loop for real work before the small sizes call it.
    for (const items of sizes.toReversed()) {
      const name = items === sizes.at(-1) ? plainName : `${plainName}/${items}`, prepared = prepare(items);
      const entries = Object.entries(prepared).filter(([contender]) => contender !== "wasm" || wasmMachine());
      checkAgreement(name, entries, prepared.js);
      results.push({ name, about, items, nsPerItem: measure(entries, items, seconds, rounds) });
      onCase?.(results.at(-1)!);
      await new Promise((resolve) => setTimeout(resolve));
    }
  }
  return { cases: results };
}
