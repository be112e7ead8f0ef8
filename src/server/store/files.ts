// Reading and writing files in pieces.
import { basename, dirname, join } from "node:path";
import { PosewireError } from "../../errors.ts";
import { isSystemError, reasonOf } from "../system-errors.ts";

const READ_BYTES = 256 * 1024;

/** Writes beside `path`, syncs, then renames into place. After any failure or crash, what was at `path` is untouched. */
export async function writeAtomically(
  path: string,
  pieces: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
): Promise<void> {
  const temporary = join(dirname(path), `.${basename(path).slice(0, 60)}.${crypto.randomUUID().slice(0, 8)}.tmp`);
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
