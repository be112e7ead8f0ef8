// Writes to a path as a shell's `>` does: through links, into pipes and devices, and keeping a file's owner and mode.
// Unlike a shell, it leaves a file as it was until the new content is whole.
import { dirname, join, parse, resolve, sep } from "node:path";
import { writeAll } from "../server/store/files.ts";
import { unlessRefused } from "../server/system-errors.ts";
import { DraftFolder, draftIn } from "./drafts.ts";
import { print, UsageError } from "./terminal.ts";

type ByteSource = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

const MAX_LINKS = 40;
/** Below this, a descriptor is the runtime's own and not the shell's. Bash numbers `>(…)` down from 63. */
const MIN_SHELL_DESCRIPTOR = 32;
const IS_WINDOWS = Deno.build.os === "windows";
const NULL_DEVICE = IS_WINDOWS ? /^(\\\\\.\\)?nul$/i : /^\/dev\/null$/;
const STANDARD_OUTPUT = /^\/dev\/stdout$|^\/(dev|proc\/self)\/fd\/1$/;
/** These are streams even where they lead to a file, since whoever opened that file still has it open. */
const OPEN_STREAM = IS_WINDOWS ? /^\\\\\.\\pipe\\/i : /^\/dev\/std(out|err)$|^\/(dev|proc\/self)\/fd\/\d+$/;

/** Step by step, since `..` after a linked folder is the parent of its target. */
function follow(link: string): string {
  const target = Deno.readLinkSync(link), { root } = parse(target);
  const step = (at: string, name: string): string => name === ".." ? dirname(Deno.realPathSync(at)) : join(at, name);
  return target.slice(root.length).split(sep).reduce(step, resolve(dirname(link), root));
}

/** Where `path` leads if it is a symbolic link, whether or not anything is there yet. */
export function linkTarget(path: string): string {
  for (let links = 0; links < MAX_LINKS && !OPEN_STREAM.test(path); links++) {
    const next = unlessRefused(() => follow(path));
    if (next === undefined) break;
    path = next;
  }
  return path;
}

export const isNullDevice = (path: string): boolean => NULL_DEVICE.test(linkTarget(path));

/** Whether it takes bytes as they come: a pipe, a device, or a descriptor that the shell opened. */
export function isStream(path: string): boolean {
  const target = linkTarget(path);
  if (NULL_DEVICE.test(target) || OPEN_STREAM.test(target)) return true;
  const info = unlessRefused(() => Deno.statSync(path));
  return info !== undefined && !info.isFile && !info.isDirectory;
}

async function writeStream(path: string, pieces: ByteSource): Promise<void> {
  const target = linkTarget(path), descriptor = Number(/^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(target)?.[1]);
  if (descriptor > 2 && descriptor < MIN_SHELL_DESCRIPTOR) {
    throw new UsageError(
      `Cannot write "${path}": descriptor ${descriptor} does not reach Posewire. Leave -o out, and redirect stdout.`,
    );
  }
  if (NULL_DEVICE.test(target)) { for await (const _ of pieces); }
  else if (STANDARD_OUTPUT.test(target)) { for await (const piece of pieces) await print(piece); }
  else {
    using stream = await Deno.open(path, { write: true, append: !IS_WINDOWS });
    for await (const piece of pieces) await writeAll(stream, piece);
  }
}

/** The file that is there, if any. It is opened to have the system refuse one that we may not write to. */
function writableFile(path: string): Deno.FileInfo | undefined {
  try {
    using file = Deno.openSync(path, { write: true });
    return file.statSync();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

async function writeDraft(draft: string, pieces: ByteSource): Promise<void> {
  using file = await Deno.open(draft, { write: true, createNew: true });
  for await (const piece of pieces) await writeAll(file, piece);
  await file.sync();
}

/** Returns false where the draft cannot take the old file's place: its other names, its owner, or its disk. */
function replace(target: string, draft: string, old: Deno.FileInfo | undefined): boolean {
  if (old && old.nlink! > 1) return false;
  return unlessRefused(() => {
    if (old && !IS_WINDOWS) {
      const { uid, gid } = Deno.statSync(draft);
      if (uid !== old.uid || gid !== old.gid) Deno.chownSync(draft, old.uid, old.gid);
      Deno.chmodSync(draft, old.mode! & 0o777);
    }
    Deno.renameSync(draft, target);
    return true;
  }) ?? false;
}

/** Without a pause, so that a signal to this thread waits until the file is whole. */
function copyInto(path: string, draft: string): void {
  using whole = Deno.openSync(draft);
  using file = Deno.openSync(path, { write: true, create: true, truncate: true });
  const bytes = new Uint8Array(1 << 20);
  for (let length; (length = whole.readSync(bytes));) {
    for (let at = 0; at < length;) at += file.writeSync(bytes.subarray(at, length));
  }
  file.syncSync();
}

/** Found by using it, since the command may not read the variables that name it. */
function temporaryFolder(): string {
  const probe = Deno.makeTempDirSync({ prefix: "posewire-" });
  Deno.removeSync(probe);
  return dirname(probe);
}

/** Beside the file. One that exists can be written to even where its folder cannot. */
function draftFolderFor(target: string, exists: boolean): DraftFolder {
  const beside = (): DraftFolder => new DraftFolder(dirname(target));
  return exists ? unlessRefused(beside) ?? new DraftFolder(temporaryFolder()) : beside();
}

/** `drafts` is the path of a `DraftFolder`, which a worker must be given. The system's refusals are thrown as they are. */
export async function writeTo(path: string, pieces: ByteSource, drafts?: string): Promise<void> {
  if (isStream(path)) return await writeStream(path, pieces);
  const target = linkTarget(path), old = writableFile(path);
  using own = drafts === undefined ? draftFolderFor(target, old !== undefined) : undefined;
  const draft = draftIn(drafts ?? own!.path);
  try {
    await writeDraft(draft, pieces);
    if (!replace(target, draft, old)) copyInto(old ? path : target, draft);
  } finally {
    unlessRefused(() => Deno.removeSync(draft));
  }
}
