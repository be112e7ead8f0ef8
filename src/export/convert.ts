import type { Input } from "../retarget/input.ts";
import { type JobOptions, openJobs } from "../retarget/job.ts";
import type { Rig } from "../rig/rig.ts";
import { type Export, exportPoses, type Tally } from "./export.ts";
import { type ExportOptions, extrasFor, holdsClips, holdsJoints, splitExportOptions } from "./formats.ts";
import { exportJoints } from "./joint-tables.ts";
import type { Stash } from "./key-buffer.ts";
import type { Character } from "./writer.ts";

export type ExportInputOptions = JobOptions & ExportOptions;

/** One recording or clip file to files, for the library, POST and the CLI alike. */
export async function exportInput(
  input: Input,
  character: Character & { readonly rig: Rig },
  given: ExportInputOptions,
  stash?: Stash,
): Promise<Export & { readonly tally: Tally }> {
  const [exporting, options] = splitExportOptions(given), { format, from, to } = exporting;
  if (holdsJoints(format)) return exportJoints(input, exporting, options, stash);
  const { rig } = character, characters = new Map([[rig.name, character]]);
  const jobs = await openJobs(input, rig, { ...options, from, to }, {
    ...extrasFor(format),
    takesPacks: holdsClips(format),
  });
  return exportPoses(jobs[0], jobs, { ...exporting, characters, stash });
}
