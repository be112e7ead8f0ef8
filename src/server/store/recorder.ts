import { Buffer } from "node:buffer";
import type { FrameChunk } from "../../capture/chunk.ts";
import { frameFromChunk } from "../../capture/write.ts";
import { writeAll } from "./files.ts";
import { SerialQueue } from "../serial-queue.ts";

/** A crash may lose at most a second of frames, and this is well inside that. */
const FLUSH_MS = 200;
/** A minute or two of six people. A disk that hangs must not take the memory with it. */
const MAX_WAITING_CHARACTERS = 128 * 1024 * 1024;

/** The part of a file that a recorder uses. */
export type AppendFile = Pick<Deno.FsFile, "write" | "syncData" | "truncate" | "close">;

/** Appends frames to an open recording, a line each, in batches so that no frame waits for the disk. */
export class Recorder {
  readonly #file: AppendFile;
  readonly #onFailure: (error: unknown) => void;
  readonly #writes = new SerialQueue();
  readonly #timer = setInterval(() => this.#flush(), FLUSH_MS);
  #lines: string[] = [];
  #waitingCharacters = 0;
  #firstTime: number | undefined;
  #failed = false;
  #closed: Promise<void> | undefined;

  /** `bytes` counts the whole lines in the file. After `onFailure`, nothing more is written. */
  constructor(readonly name: string, file: AppendFile, public bytes: number, onFailure: (error: unknown) => void) {
    this.#file = file;
    this.#onFailure = onFailure;
  }

  add(chunk: FrameChunk): void {
    if (this.#waitingCharacters > MAX_WAITING_CHARACTERS) this.#fail(new Error("The disk is not keeping up"));
    if (this.#failed) return;
    for (let i = 0; i < chunk.times.length; i++) {
      const frame = frameFromChunk(chunk, i);
      frame.time = Math.round((frame.time - (this.#firstTime ??= frame.time)) * 1e6) / 1e6;
      const line = `${JSON.stringify(frame)}\n`;
      this.#lines.push(line);
      this.#waitingCharacters += line.length;
    }
  }

  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.#closed ??= this.#flush().then(() => this.#file.close());
  }

  #flush(): Promise<void> {
    return this.#writes.run(async () => {
      const lines = this.#lines.splice(0);
      this.#waitingCharacters = 0;
      if (lines.length === 0 || this.#failed) return;
      try {
        const bytes = Buffer.concat(lines.map((line) => Buffer.from(line)));
        await writeAll(this.#file, bytes);
        this.bytes += bytes.length;
        await this.#file.syncData();
      } catch (error) {
        this.#fail(error);
        // A full disk takes part of a write, which would leave half a line.
        await this.#file.truncate(this.bytes).catch(() => {});
      }
    });
  }

  #fail(error: unknown): void {
    if (this.#failed) return;
    this.#failed = true;
    this.#lines = [];
    this.#onFailure(error);
  }
}
