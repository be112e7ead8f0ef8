import { PosewireError } from "../errors.ts";
import type { Stash } from "../export/key-buffer.ts";
import { isSystemError, reasonOf } from "../server/system-errors.ts";
import { bytesOf } from "../text/bytes.ts";

/** About 20 minutes of one person. */
const MEMORY_BYTES = 32 * 1024 * 1024;

/** Keeps an export's keys in memory at first and in a temporary file after that, so memory does not grow with length. */
export class Spool implements Disposable {
  #room: number;
  #file: Deno.FsFile | undefined;
  #length = 0;

  constructor(memoryBytes = MEMORY_BYTES) {
    this.#room = memoryBytes;
  }

  readonly stash: Stash = (block) => {
    if ((this.#room -= block.byteLength) >= 0) return () => block;
    return this.#reader(this.#write(block), block.byteLength);
  };

  [Symbol.dispose](): void {
    this.#file?.close();
  }

  #open(): Deno.FsFile {
    const path = Deno.makeTempFileSync({ prefix: "posewire-" });
    const file = Deno.openSync(path, { read: true, write: true });
    // A removed file goes with the process, however that ends. Windows lists the name until then.
    Deno.removeSync(path);
    return file;
  }

  /** Returns where the block starts. */
  #write(block: Float32Array): number {
    const bytes = bytesOf(block), start = this.#length;
    try {
      const file = this.#file ??= this.#open();
      file.seekSync(start, Deno.SeekMode.Start);
      for (let at = 0; at < bytes.length;) at += file.writeSync(bytes.subarray(at));
    } catch (error) {
      if (!isSystemError(error)) throw error;
      const remedy = "Make room in the temporary folder, or set TMPDIR to another";
      throw new PosewireError("unwritable-file", `Cannot write a temporary file: ${reasonOf(error)}. ${remedy}.`);
    }
    this.#length += bytes.length;
    return start;
  }

  /** A method of its own, so that the closure cannot keep the block alive. */
  #reader(start: number, length: number): () => Float32Array {
    return () => {
      const bytes = new Uint8Array(length);
      this.#file!.seekSync(start, Deno.SeekMode.Start);
      for (let at = 0; at < length;) {
        const count = this.#file!.readSync(bytes.subarray(at));
        if (!count) {
          throw new PosewireError("unreadable-file", "A temporary file was cut short: run the command again.");
        }
        at += count;
      }
      return new Float32Array(bytes.buffer);
    };
  }
}
