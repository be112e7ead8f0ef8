import { Buffer } from "node:buffer";
import type { FrameChunk } from "../../capture/chunk.ts";
import { frameFromChunk, RECORDING_HEADER } from "../../capture/write.ts";
import { SerialQueue } from "../serial-queue.ts";
import { yieldToEventLoop } from "../time.ts";
import { writeAll } from "./files.ts";
import { FrameCounter, type RecordingSummary } from "./recording-summary.ts";

/** A crash may lose at most a second of frames, and this is well inside that. */
const FLUSH_MS = 200;
const FRAMES_PER_YIELD = 8;
/** A minute or two of six people. A disk that hangs must not take the memory with it. */
const MAX_WAITING_CHARACTERS = 128 * 1024 * 1024;

/** The part of a file that a recorder uses. Do not open it for appending: Windows then refuses to truncate it. */
export type RecordingFile = Pick<Deno.FsFile, "write" | "seek" | "syncData" | "truncate" | "close">;

export interface TakeHeader {
  readonly stage: string;
  readonly startedAt: string;
  readonly simulated: boolean;
}

/** It is as long whether `simulated` is true or false, so that it can be corrected in place. */
export function headerLine({ stage, startedAt, simulated }: TakeHeader): Uint8Array {
  const line = JSON.stringify({ ...RECORDING_HEADER, stage, startedAt, simulated });
  return Buffer.from(`${line.replace(/true}$/, "true }")}\n`);
}

/** Adds frames to an open recording, a line each, in batches so that no frame waits for the disk. */
export class Recorder {
  readonly #file: RecordingFile;
  readonly #onFailure: (error: unknown) => void;
  readonly #writes = new SerialQueue();
  readonly #timer = setInterval(() => this.#flush(), FLUSH_MS);
  readonly #counter = new FrameCounter();
  #header: TakeHeader;
  #simulated: boolean;
  #lines: string[] = [];
  #waitingCharacters = 0;
  #firstTime: number | undefined;
  #closed: Promise<void> | undefined;
  /** The length of the file, up to the end of its last whole line. */
  bytes: number;
  hasFailed = false;

  /** `file` holds just `header`. After `onFailure`, nothing more is written. */
  constructor(readonly name: string, file: RecordingFile, header: TakeHeader, onFailure: (error: unknown) => void) {
    this.#file = file;
    this.#header = header;
    this.#simulated = header.simulated;
    this.#onFailure = onFailure;
    this.bytes = headerLine(header).length;
  }

  /** Of the frames that it has been given, which after a failure are more than the file has. */
  get summary(): RecordingSummary {
    return this.#counter.summary(this.#simulated);
  }

  get isEmpty(): boolean {
    return this.bytes === headerLine(this.#header).length;
  }

  /** The header is made to say `simulated` before the frames are written. */
  add(chunk: FrameChunk, simulated: boolean): void {
    if (this.#waitingCharacters > MAX_WAITING_CHARACTERS) this.#fail(new Error("The disk is not keeping up"));
    if (this.hasFailed) return;
    this.#simulated = simulated;
    this.#counter.add(chunk);
    for (let i = 0; i < chunk.times.length; i++) this.#addLine(chunk, i);
  }

  /** For frames that are all there at once: it goes at the disk's pace, and lets live stages run meanwhile. */
  async addInTurns(chunk: FrameChunk): Promise<void> {
    this.#counter.add(chunk);
    for (let i = 0; i < chunk.times.length && !this.hasFailed; i++) {
      this.#addLine(chunk, i);
      if (i % FRAMES_PER_YIELD === 0) await yieldToEventLoop();
    }
    await this.#flush();
  }

  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.#closed ??= this.#flush().then(() => this.#file.close());
  }

  #addLine(chunk: FrameChunk, index: number): void {
    const frame = frameFromChunk(chunk, index);
    frame.time = Math.round((frame.time - (this.#firstTime ??= frame.time)) * 1e6) / 1e6;
    const line = `${JSON.stringify(frame)}\n`;
    this.#lines.push(line);
    this.#waitingCharacters += line.length;
  }

  #flush(): Promise<void> {
    return this.#writes.run(async () => {
      const lines = this.#lines.splice(0);
      this.#waitingCharacters = 0;
      if (lines.length === 0 || this.hasFailed) return;
      try {
        if (this.#simulated !== this.#header.simulated) await this.#correctHeader();
        await this.#append(Buffer.concat(lines.map((line) => Buffer.from(line))));
        await this.#file.syncData();
      } catch (error) {
        this.#fail(error);
        // A full disk takes part of a write, which would leave half a line.
        await this.#file.truncate(this.bytes).catch(() => {});
      }
    });
  }

  async #correctHeader(): Promise<void> {
    this.#header = { ...this.#header, simulated: this.#simulated };
    await this.#file.seek(0, Deno.SeekMode.Start);
    await writeAll(this.#file, headerLine(this.#header));
    await this.#file.seek(this.bytes, Deno.SeekMode.Start);
  }

  async #append(lines: Uint8Array): Promise<void> {
    const start = this.bytes;
    for (let written = 0; written < lines.length;) {
      written += await this.#file.write(lines.subarray(written));
      this.bytes = start + lines.subarray(0, written).lastIndexOf(0x0a) + 1;
    }
  }

  #fail(error: unknown): void {
    if (this.hasFailed) return;
    this.hasFailed = true;
    this.#lines = [];
    this.#onFailure(error);
  }
}
