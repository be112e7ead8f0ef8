import type { Input } from "../retarget/input.ts";
import { type JobOptions, openJobs } from "../retarget/job.ts";
import { exportPoses, type TalliedExport } from "./export.ts";
import { type ExportOptions, extrasFor, holdsClips, holdsJoints, splitExportOptions } from "./formats.ts";
import { exportJoints } from "./joint-tables.ts";
import type { Stash } from "./key-buffer.ts";
import type { HumanoidCharacter } from "./writer.ts";

export type ExportInputOptions = JobOptions & ExportOptions;

/** Exports one recording or clip file, for the library, POST and the CLI alike. `byPerson` overrides `character` by id. */
export async function exportInput(
  input: Input,
  character: HumanoidCharacter,
  given: ExportInputOptions,
  stash?: Stash,
  byPerson: ReadonlyMap<string, HumanoidCharacter> = new Map(),
): Promise<TalliedExport> {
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
