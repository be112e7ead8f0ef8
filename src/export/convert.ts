import { type Export, exportPoses } from "./export.ts";
import type { ExportOptions } from "./formats.ts";
import type { Stash } from "./track.ts";
import type { Character } from "./writer.ts";
import type { Rig } from "../rig/rig.ts";
import { Solve, type SolveOptions } from "../retarget/solve.ts";

export type ConvertOptions = SolveOptions & ExportOptions;

/** One recording from bytes to files, for POST and the CLI alike. */
export async function convert(
  recording: AsyncIterable<Uint8Array>,
  character: Character & { readonly rig: Rig },
  { format, from, to, ...options }: ConvertOptions,
  stash?: Stash,
): Promise<{ solve: Solve; exported: Export }> {
  const { rig } = character, characters = new Map([[rig.name, character]]);
  // The table has raw and cleaned angles side by side, so it always needs the filters.
  const solve = format === "csv"
    ? new Solve(rig, { ...options, raw: false }, { withSource: true })
    : new Solve(rig, options);
  const exported = await exportPoses(solve, solve.batches(recording), { format, from, to, characters, stash });
  return { solve, exported };
}
