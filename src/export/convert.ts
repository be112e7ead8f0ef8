import { type ParsedFrames, Solve, type SolveOptions } from "../retarget/solve.ts";
import type { Rig } from "../rig/rig.ts";
import { type Export, exportPoses } from "./export.ts";
import type { ExportOptions } from "./formats.ts";
import type { Stash } from "./key-buffer.ts";
import type { Character } from "./writer.ts";

export type ExportInputOptions = SolveOptions & ExportOptions;

/** One recording to files, for the library, POST and the CLI alike. */
export async function exportInput(
  recording: AsyncIterable<Uint8Array> | ParsedFrames,
  character: Character & { readonly rig: Rig },
  { format, from, to, ...options }: ExportInputOptions,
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
