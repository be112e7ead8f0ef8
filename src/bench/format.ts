import type { Contender } from "./case.ts";
import type { BenchReport } from "./run.ts";

const TITLES: Readonly<Record<Contender, string>> = {
  wasm: "WASM",
  js: "JS twin",
  glMatrix: "gl-matrix",
  three: "three.js",
};
const CONTENDERS = Object.keys(TITLES) as Contender[];

/** A table of nanoseconds per item, with each time as a multiple of WASM's. */
export function formatBench({ cases }: BenchReport): string {
  const rows = cases.map(({ name, items, nsPerItem }) => [
    name.split("/")[0],
    String(items),
    ...CONTENDERS.map((contender) => {
      const ns = nsPerItem[contender], { wasm } = nsPerItem;
      if (ns === undefined) return "–";
      return ns.toFixed(ns < 100 ? 1 : 0) + (wasm && contender !== "wasm" ? ` (${(ns / wasm).toFixed(1)}×)` : "");
    }),
  ]);
  const table = [["case", "items", ...CONTENDERS.map((contender) => TITLES[contender])], ...rows];
  const widths = table[0].map((_, column) => Math.max(...table.map((row) => row[column].length)));
  const lines = table.map((row) =>
    row.map((cell, i) => i === 0 ? cell.padEnd(widths[i]) : cell.padStart(widths[i])).join("   ")
  );
  return `Nanoseconds per item, copies included. In brackets: how many times faster WASM is.\n\n${lines.join("\n")}\n`;
}
