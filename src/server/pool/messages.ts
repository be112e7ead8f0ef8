// What passes between the main thread and a worker. Bytes go both ways, and neither side runs far ahead of the other.
import type { PlainError } from "../plain-error.ts";
import type { AnswerPart, RetargetTask } from "../retarget/task.ts";

/** Bytes that may be on their way to the other side, or waiting there. */
const WINDOW_BYTES = 1 << 20;

/** `taken` says that the other side has used this many more bytes. */
export type ToWorker = { job: RetargetTask } | { bytes: Uint8Array | undefined } | { taken: number };
/** A job ends with a tally or a fault. */
export type FromWorker = { part: AnswerPart } | { taken: number } | { fault: PlainError };

/** Bytes whose whole buffer can be transferred. A part of a larger buffer is copied. */
export const transferable = (bytes: Uint8Array): Uint8Array<ArrayBuffer> =>
  bytes.byteLength === bytes.buffer.byteLength ? bytes as Uint8Array<ArrayBuffer> : new Uint8Array(bytes);

/** Flow control: makes one sender wait while `WINDOW_BYTES` or more are unacknowledged. */
export class SendWindow {
  #unacknowledged = 0;
  #wake: (() => void) | undefined;

  reserve(bytes: number): Promise<void> | undefined {
    if ((this.#unacknowledged += bytes) >= WINDOW_BYTES) return new Promise((resolve) => this.#wake = resolve);
  }

  /** Infinity unblocks the sender permanently. */
  acknowledge(bytes: number): void {
    if ((this.#unacknowledged -= bytes) < WINDOW_BYTES) this.#wake?.();
  }
}
