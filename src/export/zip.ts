import { Zip, ZipPassThrough } from "fflate";
import type { ExportedFile } from "./writer.ts";

/** Files as one archive of under 4 GB. They are stored as they are and undated, so the same files give the same bytes. */
export async function* zipped(files: readonly (ExportedFile & { name: string })[]): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const zip = new Zip((error, bytes) => {
    if (error) throw error;
    ready.push(bytes);
  });
  for (const { name, bytes } of files) {
    const entry = new ZipPassThrough(name);
    // Zip's earliest day, in the local time that it keeps dates in.
    entry.mtime = new Date(1980, 0, 1, 12);
    zip.add(entry);
    for await (const piece of bytes) {
      entry.push(piece);
      yield* ready.splice(0);
    }
    entry.push(new Uint8Array(0), true);
  }
  zip.end();
  yield* ready;
}
