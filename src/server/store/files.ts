// Files that are either whole or absent, whenever the process dies.
import { createHash } from "node:crypto";
import { basename, dirname, join } from "node:path";
import { PosewireError } from "../../errors.ts";

const READ_BYTES = 256 * 1024;

/** Writes beside `path`, syncs, then renames into place. On any failure, what was at `path` is untouched. */
export async function writeAtomically(
  path: string,
  pieces: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  temporary = temporaryPath(path),
): Promise<void> {
  const file = await Deno.open(temporary, { write: true, createNew: true });
  try {
    try {
      for await (const piece of pieces) await writeAll(file, piece);
      await file.sync();
    } finally {
      file.close();
    }
    await Deno.rename(temporary, path);
  } catch (error) {
    await Deno.remove(temporary).catch(() => {});
    throw error;
  }
}

/** Where `path` is written before it is whole. */
function temporaryPath(path: string): string {
  return join(dirname(path), `.${basename(path).slice(0, 60)}.${crypto.randomUUID().slice(0, 8)}.tmp`);
}

export async function writeAll(file: { write(bytes: Uint8Array): Promise<number> }, bytes: Uint8Array): Promise<void> {
  for (let at = 0; at < bytes.length;) at += await file.write(bytes.subarray(at));
}

/** A file, or its bytes from `start` up to `end`, in pieces. It is closed however the reading ends. */
export async function* readFile(path: string, { start = 0, end = Infinity } = {}): AsyncGenerator<Uint8Array> {
  try {
    using file = await Deno.open(path);
    if (start > 0) await file.seek(start, Deno.SeekMode.Start);
    for (let at = start; at < end;) {
      const bytes = new Uint8Array(Math.min(READ_BYTES, end - at)), length = await file.read(bytes);
      if (length === null) return;
      at += length;
      yield bytes.subarray(0, length);
    }
  } catch (error) {
    if (!isSystemError(error)) throw error;
    throw new PosewireError("unreadable-file", `Cannot read "${path}": ${reasonOf(error)}. Check the path.`);
  }
}

export const digest = (data: string | Uint8Array): string =>
  createHash("sha256").update(data).digest("hex").slice(0, 16);

/**
 * A file name for a user's name: recognisable, yet safe on every file system. The digest keeps apart names that differ
 * only in case or in the characters left out, and keeps `con` and `nul` from meaning devices on Windows.
 */
export function fileStem(name: string): string {
  const plain = name.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "").slice(0, 32);
  return `${plain || "x"}-${digest(name)}`;
}

/** The names of the files in a folder, which need not exist yet. */
export async function listFiles(folder: string): Promise<string[]> {
  try {
    const entries = await Array.fromAsync(Deno.readDir(folder));
    return entries.filter((entry) => !entry.isDirectory).map((entry) => entry.name).sort();
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return [];
    throw error;
  }
}

/** Whether the operating system or Deno's permissions refused, as opposed to our own code failing. */
export function isSystemError(error: unknown): error is Error {
  if (error instanceof Deno.errors.NotCapable) return true;
  return error instanceof Error && /\(os error \d+\)|^Empty path is not allowed/.test(error.message);
}

/** An error's message, without the system call and path that Deno appends. */
export function reasonOf(error: unknown): string {
  if (error instanceof Deno.errors.NotCapable) return "Posewire runs without the permission for that place";
  return error instanceof Error ? error.message.replace(/ \(os error \d+\).*/s, "").replace(/\.$/, "") : String(error);
}
