// The recordings and clips that a command's files and folders hold.
import { readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { PosewireError } from "../errors.ts";
import { identity } from "./file-identity.ts";
import { isFrameFolder, NOT_A_RECORDING } from "./frame-folder.ts";
import { STDIN, UsageError } from "./terminal.ts";

/** An input, and its path within the folder that was named. */
export interface FoundInput {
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
function search(folder: string, within: string, seen: Set<string | undefined>, wantsClips: boolean): FoundInput[] {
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

function inputsIn(folder: string, output: string): FoundInput[] {
  const found = (wantsClips: boolean): FoundInput[] => search(folder, "", new Set([identity(output)]), wantsClips);
  const recordings = found(false), written = identity(output);
  return recordings.length > 0
    ? recordings
    : found(true).filter(({ input }) => !written || identity(input) !== written);
}

/** The recordings in a folder, to any depth. */
export const recordingsIn = (folder: string): string[] =>
  search(folder, "", new Set(), false).map(({ input }) => input);

/** In bytes, of a file or a folder of frames. */
export function sizeOf(input: string): number {
  if (!isFolder(input)) return stat(input)?.size ?? 0;
  return namesIn(input).reduce((sum, name) => sum + (stat(join(input, name))?.size ?? 0), 0);
}

/** Folders are searched to any depth, except the `output`. */
export function findInputs(inputs: readonly string[], output: string): FoundInput[] {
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
