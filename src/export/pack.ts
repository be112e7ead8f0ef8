// Several recordings and clip files to one model, with a clip for each.
import { inFile, listWarnings, option, PosewireError, type Warning, WarningSet, warningsOf } from "../errors.ts";
import type { UriResolver } from "../gltf/uri.ts";
import { stemOf } from "../motion/clips/load.ts";
import type { Input } from "../retarget/input.ts";
import { openJobs, type RetargetJob } from "../retarget/job.ts";
import type { SolvedFrame } from "../retarget/solved.ts";
import { freeName } from "../text/free-name.ts";
import type { ExportInputOptions } from "./convert.ts";
import { exportPoses, type TalliedExport } from "./export.ts";
import { anyOf, extrasFor, holdsClips, PACK_FORMATS, splitExportOptions } from "./formats.ts";
import type { Stash } from "./key-buffer.ts";
import type { HumanoidCharacter, NamedBatches, PoseSource } from "./writer.ts";

export interface PackInput {
  /** The file's name or path, for messages and for its clip. */
  readonly file: string;
  readonly open: () => Input | Promise<Input>;
  readonly resolve?: UriResolver;
}

/** Each keeps a file open and a clip in memory. */
const MAX_INPUTS = 200;

async function* batchesOf(file: string, { batches }: RetargetJob): AsyncGenerator<readonly SolvedFrame[]> {
  try {
    yield* batches;
  } catch (error) {
    throw inFile(file, error);
  }
}

/** A file's only clip is named after the file, since Mixamo and others give all theirs one name. */
function clipsOf(opened: readonly { file: string; jobs: RetargetJob[] }[]): NamedBatches[] {
  const taken = new Set<string>();
  return opened.flatMap(({ file, jobs }) =>
    jobs.map((job) => {
      const wanted = jobs.length > 1 && job.name || stemOf(file.replace(/[/\\]+$/, "")) || "clip";
      const name = freeName(wanted, (name) => taken.has(name));
      taken.add(name);
      return { name, batches: batchesOf(file, job) };
    })
  );
}

export async function exportPack(
  inputs: readonly PackInput[],
  character: HumanoidCharacter,
  given: ExportInputOptions,
  stash?: Stash,
): Promise<TalliedExport> {
  const [exporting, options] = splitExportOptions(given),
    { format = "json", from, to } = exporting,
    { rig } = character;
  if (!holdsClips(format)) {
    const remedy = `set the option ${option("format")} to ${anyOf(PACK_FORMATS)}, or convert them one by one`;
    throw new PosewireError("several-clips", `${format.toUpperCase()} cannot hold several files' clips: ${remedy}.`);
  }
  if (inputs.length > MAX_INPUTS) {
    const fault = `There are ${inputs.length} files, and one model takes the clips of ${MAX_INPUTS} at most`;
    throw new PosewireError("several-clips", `${fault}: make several models.`);
  }
  const opened: { file: string; jobs: RetargetJob[] }[] = [];
  for (const { file, open, resolve } of inputs) {
    try {
      const jobs = await openJobs(await open(), rig, { ...options, from, to, resolve }, {
        ...extrasFor(format),
        takesPacks: true,
      });
      opened.push({ file, jobs });
    } catch (error) {
      throw inFile(file, error);
    }
  }
  const [first] = opened[0].jobs, ofRig = new Set(rig.warnings);
  const named = (file: string, warning: Warning): Warning =>
    ofRig.has(warning.message) ? warning : { ...warning, message: `${file}: ${warning.message}` };
  const source: PoseSource = {
    header: first.header,
    get summary() {
      const all = opened.flatMap(({ file, jobs }) => warningsOf(jobs[0].summary).map((each) => named(file, each)));
      return { ...first.summary, ...listWarnings(new WarningSet(all).all) };
    },
  };
  return exportPoses(source, clipsOf(opened), { ...exporting, characters: new Map([[rig.name, character]]), stash });
}
