import type { Input } from "../retarget/input.ts";
import { type JobOptions, openJobs } from "../retarget/job.ts";
import type { Rig } from "../rig/rig.ts";
import { type Export, exportPoses, type Tally } from "./export.ts";
import { type ExportOptions, extrasFor, holdsClips, holdsJoints, splitExportOptions } from "./formats.ts";
import { exportJoints } from "./joint-tables.ts";
import type { Stash } from "./key-buffer.ts";
import type { Character } from "./writer.ts";

export type ExportInputOptions = JobOptions & ExportOptions;

type Humanoid = Character & { readonly rig: Rig };

/** One recording or clip file to files, for the library, POST and the CLI alike. `byPerson` wear other characters. */
export async function exportInput(
  input: Input,
  character: Humanoid,
  given: ExportInputOptions,
  stash?: Stash,
  byPerson: ReadonlyMap<string, Humanoid> = new Map(),
): Promise<Export & { readonly tally: Tally }> {
  const [exporting, options] = splitExportOptions(given), { format, from, to } = exporting;
  if (holdsJoints(format)) return exportJoints(input, exporting, options, stash);
  const { rig } = character,
    characters = new Map([...byPerson.values(), character].map((each) => [each.rig.name, each]));
  const jobs = await openJobs(input, rig, { ...options, from, to }, {
    ...extrasFor(format),
    takesPacks: holdsClips(format),
    rigByPerson: new Map([...byPerson].map(([id, { rig }]) => [id, rig])),
  });
  return exportPoses(jobs[0], jobs, { ...exporting, characters, stash });
}
