// Which names stand for one file, so that no output replaces an input.
import { fstatSync, type Stats } from "node:fs";
import { basename, dirname } from "node:path";
import { NOT_A_RECORDING } from "./frame-folder.ts";
import { STDIN, UsageError } from "./terminal.ts";

/**
 * A 64-bit id, as NTFS has, reaches us rounded to a double, and neighbours then share one. Size and times tell those
 * files apart. Folders are made in a row and have no size, so they go by their real paths, as does anything with no id.
 */
function fileId({ dev, ino, size, mtime, birthtime }: Stats | Deno.FileInfo, isFolder = false): string | undefined {
  if (!ino) return undefined;
  if (Number.isSafeInteger(ino)) return `${dev} ${ino}`;
  return isFolder ? undefined : `${dev} ${ino} ${size} ${mtime?.getTime()} ${birthtime?.getTime()}`;
}

/** The same for every name and link that one file has; undefined if there is no such file. */
export function identity(path: string): string | undefined {
  try {
    const info = Deno.statSync(path);
    return fileId(info, info.isDirectory) ?? Deno.realPathSync(path);
  } catch {
    return undefined;
  }
}

/** By its descriptor, since only a Deno with every permission may look into /dev. */
function stdinIdentity(): string | undefined {
  try {
    return fileId(fstatSync(0));
  } catch {
    return undefined;
  }
}

/** The files that a command reads. A flag that was left out is undefined. */
export type InputPaths = readonly (string | undefined)[];

export function identities(inputs: InputPaths): Set<string> {
  return new Set(inputs.flatMap((input) => input && (input === STDIN ? stdinIdentity() : identity(input)) || []));
}

/** `inputs` are identities. */
export function refuseInput(output: string, inputs: ReadonlySet<string>): void {
  const file = identity(output);
  // A folder among the inputs is a recording with a file for each frame.
  const isFrame = inputs.has(identity(dirname(output))!) && !NOT_A_RECORDING.test(basename(output));
  if (!file || !(isFrame || inputs.has(file))) return;
  throw new UsageError(`The output "${output}" is also an input: choose another name.`);
}
