// Which recordings a batch holds, and where each one's output goes.
import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { PosewireError } from "../../errors.ts";
import { extensionOf, type Format } from "../../export/formats.ts";
import { linkTarget } from "../destination.ts";
import { isFrameFolder, NOT_A_RECORDING } from "../frame-folder.ts";
import { STDIN } from "../inputs.ts";
import { identity } from "../output.ts";
import { UsageError } from "../terminal.ts";

export interface BatchJob {
  readonly input: string;
  readonly output: string;
  /** The input's size, for the progress bar. */
  readonly bytes: number;
}

/** An input, and its path within the folder that was named. */
interface Found {
  readonly input: string;
  readonly name: string;
}

function stat(path: string): { isDirectory(): boolean; size: number } | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export const isFolder = (path: string): boolean => stat(path)?.isDirectory() ?? false;

/** A folder of recordings, as opposed to one recording. */
export const isCollection = (path: string): boolean => isFolder(path) && !isFrameFolder(path);

/** Equal for paths that some file system takes for the same. */
export const outputKey = (path: string): string => resolve(path).normalize("NFC").toLowerCase();

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    throw new PosewireError("unreadable-file", `Cannot list the folder "${folder}": check its permissions.`);
  }
}

/** Beside recordings these are models and earlier outputs, so a folder's clips count only if it has no recording. */
const CLIP_FILE = /^[^.].*\.(bvh|vrma|fbx|glb|gltf)$/i;

/** `seen` has the folders not to enter again, whatever links lead there. */
function search(folder: string, within: string, seen: Set<string | undefined>, wantsClips: boolean): Found[] {
  seen.add(identity(folder));
  return namesIn(folder).filter((name) => !NOT_A_RECORDING.test(name) || (wantsClips && CLIP_FILE.test(name))).flatMap(
    (name) => {
      const input = join(folder, name);
      if (isFolder(input) && seen.has(identity(input))) return [];
      return isCollection(input)
        ? search(input, join(within, name), seen, wantsClips)
        : [{ input, name: join(within, name) }];
    },
  );
}

function inputsIn(folder: string, output: string): Found[] {
  const found = (wantsClips: boolean): Found[] => search(folder, "", new Set([identity(output)]), wantsClips);
  const recordings = found(false), written = identity(output);
  return recordings.length > 0
    ? recordings
    : found(true).filter(({ input }) => !written || identity(input) !== written);
}

/** The recordings in a folder, to any depth. */
export const recordingsIn = (folder: string): string[] =>
  search(folder, "", new Set(), false).map(({ input }) => input);

function sizeOf(input: string): number {
  if (!isFolder(input)) return stat(input)?.size ?? 0;
  return namesIn(input).reduce((sum, name) => sum + (stat(join(input, name))?.size ?? 0), 0);
}

/** dance.json and dance.json.gz become dance.glb, unless that would make two one: then they keep their endings. */
function withOutputs(found: readonly Found[], folder: string, format: Format): BatchJob[] {
  const short = ({ input, name }: Found): string =>
    isFolder(input) ? name : join(dirname(name), basename(name).replace(/(?<=.)(\.[^.]*)?\.gz$|(?<=.)\.[^.]*$/i, ""));
  const rivals = Map.groupBy(found, (entry) => outputKey(short(entry)));
  return found.map((entry) => {
    const stem = rivals.get(outputKey(short(entry)))!.length > 1 ? entry.name : short(entry);
    return { input: entry.input, output: join(folder, `${stem}.${extensionOf(format)}`), bytes: sizeOf(entry.input) };
  });
}

function refuseSharedOutput(jobs: readonly BatchJob[]): void {
  for (const [first, second] of Map.groupBy(jobs, ({ output }) => outputKey(output)).values()) {
    if (!second) continue;
    throw new UsageError(
      `"${first.input}" and "${second.input}" would both be written to "${first.output}": ` +
        "rename one, or name a folder that holds them both.",
    );
  }
  const fileOf = ({ output }: BatchJob): string => identity(output) ?? outputKey(linkTarget(output));
  for (const [first, second] of Map.groupBy(jobs, fileOf).values()) {
    if (!second) continue;
    throw new UsageError(`The outputs "${first.output}" and "${second.output}" are one file: remove the link.`);
  }
}

/** Folders are searched to any depth, except the `output`. */
export function findInputs(inputs: readonly string[], output: string): Found[] {
  if (inputs.includes(STDIN)) throw new UsageError("A batch cannot read stdin: name its files.");
  const all = inputs.flatMap((input) =>
    isCollection(input) ? inputsIn(input, output) : [{ input, name: basename(resolve(input)) }]
  );
  const found = [...new Map(all.map((entry) => [resolve(entry.input), entry])).values()];
  if (found.length === 0) {
    throw new PosewireError(
      "not-a-recording",
      `There are no recordings or clips in "${inputs.join('", "')}": check the path.`,
    );
  }
  return found;
}

/** The shape of the folders among the inputs is kept under `folder`. */
export function planBatch(inputs: readonly string[], folder: string, format: Format): BatchJob[] {
  const jobs = withOutputs(findInputs(inputs, folder), folder, format);
  refuseSharedOutput(jobs);
  return jobs;
}
