// A folder with a file for each frame, read as one recording.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { FrameReader } from "../capture/read.ts";
import { PosewireError } from "../errors.ts";
import { readFile } from "../server/store/files.ts";
import { isSystemError } from "../server/system-errors.ts";
import { ByteDecoder } from "../text/decode.ts";

/** What lies beside recordings and is plainly none. Anything else is tried, since content decides. */
export const NOT_A_RECORDING =
  /^(\.|(readme|licen[cs]e)(\.txt)?$)|\.(md|pdf|html|ini|db|png|jpe?g|gif|bmp|avi|mp4|mov|wav|glb|gltf|bin|pwp|vrma?|bvh|fbx|blend)$/i;

/** Six people, indented, as UTF-16, take 300 kB. */
const MAX_FRAME_BYTES = 1 << 20;
const JUDGED_FILES = 9;
const LINE_BREAK = Uint8Array.of(10);

/** In natural order: frame2 before frame10. */
function filesIn(folder: string): string[] {
  const names = readdirSync(folder).filter((name) => !NOT_A_RECORDING.test(name));
  // Made only for a folder, since the first collator takes 10 ms.
  const { compare } = new Intl.Collator("en", { numeric: true });
  return names.sort().sort(compare).map((name) => join(folder, name));
}

/** Infinity for a folder or a large file, and 0 for a file that cannot be read on its own. */
function framesIn(path: string): number {
  try {
    const stat = statSync(path), reader = new FrameReader({ inputRate: 1, maxBytes: MAX_FRAME_BYTES });
    if (!stat.isFile() || stat.size > MAX_FRAME_BYTES) return Infinity;
    return [...reader.push(readFileSync(path)), ...reader.finish()].reduce((sum, { times }) => sum + times.length, 0);
  } catch (error) {
    if (error instanceof PosewireError) return error.code === "gzip-too-large" ? Infinity : 0;
    if (isSystemError(error) || "errno" in (error as Error)) return 0;
    throw error;
  }
}

/** Whether the files in a folder are numbered, and those that are tried hold one frame each. */
export function isFrameFolder(path: string): boolean {
  let files: string[];
  try {
    files = filesIn(path);
  } catch {
    return false;
  }
  if (files.length < 2 || !files.every((file) => /\d[^/\\]*$/.test(file))) return false;
  const counts = files.filter((_, i) => i % Math.ceil(files.length / JUDGED_FILES) === 0).map(framesIn);
  return Math.max(...counts) === 1;
}

/** The files' text, one after another. Each is decoded on its own, since each may have a byte order mark. */
export async function* readFrameFolder(folder: string): AsyncGenerator<Uint8Array> {
  for (const file of filesIn(folder)) {
    const decoder = new ByteDecoder();
    for await (const bytes of readFile(file)) yield* decoder.push(bytes);
    yield* decoder.finish();
    yield LINE_BREAK;
  }
}
