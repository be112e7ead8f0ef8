import { Buffer } from "node:buffer";
import type { FrameChunk } from "../capture/chunk.ts";
import { frameFromChunk } from "../capture/write.ts";
import { writeAll } from "./files.ts";
import { Turns } from "./turns.ts";

/** Well inside the second that a crash may cost. */
const FLUSH_MS = 200;

/** The part of a file that a recorder uses. */
export type AppendFile = Pick<Deno.FsFile, "write" | "syncData" | "close">;

/** Appends frames to an open recording, a line each, off the frames' own path. */
export class Recorder {
  readonly #file: AppendFile;
  readonly #onFailure: (error: unknown) => void;
  readonly #writes = new Turns();
  readonly #timer = setInterval(() => this.#flush(), FLUSH_MS);
  #lines: string[] = [];
  #firstTime: number | undefined;
  #failed = false;
  #closed: Promise<void> | undefined;

  /** `bytes` counts the whole lines in the file. After `onFailure`, nothing more is written. */
  constructor(readonly name: string, file: AppendFile, public bytes: number, onFailure: (error: unknown) => void) {
    this.#file = file;
    this.#onFailure = onFailure;
  }

  add(chunk: FrameChunk): void {
    for (let i = 0; i < chunk.times.length; i++) {
      const frame = frameFromChunk(chunk, i);
      frame.time = Math.round((frame.time - (this.#firstTime ??= frame.time)) * 1e6) / 1e6;
      this.#lines.push(`${JSON.stringify(frame)}\n`);
    }
  }

  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.#closed ??= this.#flush().then(() => this.#file.close());
  }

  #flush(): Promise<void> {
    return this.#writes.take(async () => {
      const lines = this.#lines.splice(0);
      if (lines.length === 0 || this.#failed) return;
      try {
        const bytes = Buffer.concat(lines.map((line) => Buffer.from(line)));
        await writeAll(this.#file, bytes);
        this.bytes += bytes.length;
        await this.#file.syncData();
      } catch (error) {
        this.#failed = true;
        this.#onFailure(error);
      }
    });
  }
}
