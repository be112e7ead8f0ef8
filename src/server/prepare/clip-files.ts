// The uploaded clip files that this thread has opened lately, so that a scene does not resample what its upload did.
import { ClipFile } from "../../motion/clips/clip-file.ts";
import { MEGABYTE } from "../limits.ts";

const KEPT_BYTES = 64 * MEGABYTE;

/** The least recently used come first. */
const kept = new Map<string, ClipFile>();

export function openClipFile(name: string, revision: string, read: () => Uint8Array): ClipFile {
  const key = `${revision}/${name}`, file = kept.get(key) ?? new ClipFile(read(), { name });
  kept.delete(key);
  let bytes = kept.values().reduce((sum, { byteLength }) => sum + byteLength, file.byteLength);
  for (const [oldest, { byteLength }] of kept) {
    if (bytes <= KEPT_BYTES) break;
    kept.delete(oldest);
    bytes -= byteLength;
  }
  kept.set(key, file);
  return file;
}
