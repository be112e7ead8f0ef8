import { HttpRefusal } from "../http/problem.ts";
import { MEGABYTE } from "../limits.ts";
import type { RecordingFile } from "./recorder.ts";

/** Holds all the recordings together within --recording-limit. */
export class RecordingQuota {
  readonly #maxBytes: number;
  readonly #measure: () => Promise<number>;
  /** Measured as each recording starts, since users add and delete files, and then counted up. */
  #usedBytes = 0;
  #hasRunOut = false;
  /** A recording met the limit and left this much stored, so there is no room for another until that shrinks. */
  #fullAt = Infinity;

  constructor(maxBytes: number, measure: () => Promise<number>) {
    this.#maxBytes = maxBytes;
    this.#measure = measure;
  }

  /** Refuses a new recording unless there is room for it. */
  async admit(headerBytes: number): Promise<void> {
    this.#usedBytes = await this.#measure();
    if (this.#usedBytes >= Math.min(this.#fullAt, this.#maxBytes - headerBytes)) {
      const detail = `${this.#reason()}: delete some, or raise the limit.`;
      throw new HttpRefusal(507, "recordings-full", detail);
    }
    this.#fullAt = Infinity;
  }

  /** Call when a recording has been closed. */
  async settle(): Promise<void> {
    if (this.#hasRunOut) this.#fullAt = await this.#measure();
    this.#hasRunOut = false;
  }

  /** Call when a recording has been deleted, so that those which are running can use its room. */
  release(bytes: number): void {
    this.#usedBytes -= bytes;
  }

  /** The file, which at the limit behaves as on a full disk. */
  limit(file: RecordingFile): RecordingFile {
    const write = async (bytes: Uint8Array): Promise<number> => {
      const length = Math.min(bytes.length, Math.floor(this.#maxBytes - this.#usedBytes));
      if (length <= 0) {
        this.#hasRunOut = true;
        throw new Error(this.#reason());
      }
      // Claimed before the write, since other stages may be recording too.
      this.#usedBytes += length;
      const written = await file.write(bytes.subarray(0, length));
      this.#usedBytes -= length - written;
      return written;
    };
    return {
      write,
      seek: (offset, whence) => file.seek(offset, whence),
      syncData: () => file.syncData(),
      truncate: (length) => file.truncate(length),
      close: () => file.close(),
    };
  }

  #reason(): string {
    return `The recordings have reached their limit of ${this.#maxBytes / MEGABYTE} MB (POSEWIRE_RECORDING_LIMIT)`;
  }
}
