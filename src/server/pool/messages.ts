// What passes between the main thread and a worker. Bytes go both ways, and neither side runs far ahead of the other.
import { PosewireError } from "../../errors.ts";
import { MissingBonesError } from "../../rig/read-skeleton.ts";
import type { RigReport } from "../../rig/report.ts";
import { HttpRefusal } from "../http/problem.ts";
import type { AnswerPart, RetargetRequest } from "../retarget/job.ts";

/** Bytes that may be on their way to the other side, or waiting there. */
const WINDOW_BYTES = 1 << 20;

/** `taken` says that the other side has used this many more bytes. */
export type ToWorker = { job: RetargetRequest } | { bytes: Uint8Array | undefined } | { taken: number };
/** A job ends with a tally or a fault. */
export type FromWorker = { part: AnswerPart } | { taken: number } | { fault: Fault };

/** An error as plain data: a refusal, or else a defect of ours. */
export type Fault = { message: string; code: string; status: number; report?: RigReport } | {
  message: string;
  stack: string | undefined;
};

export function toFault(error: unknown): Fault {
  const { message, stack } = error instanceof Error ? error : new Error(String(error));
  if (!(error instanceof PosewireError)) return { message, stack };
  const report = error instanceof MissingBonesError ? error.report : undefined;
  return { message, code: error.code, status: error instanceof HttpRefusal ? error.status : 400, report };
}

export function fromFault(fault: Fault): Error {
  if (!("code" in fault)) return Object.assign(new Error(fault.message), { stack: fault.stack });
  const { status, code, message, report } = fault;
  return report
    ? Object.assign(new MissingBonesError(report, []), { message })
    : new HttpRefusal(status, code, message);
}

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

/** Messages for one reader, in order. */
export class Inbox<T> {
  readonly #waiting: T[] = [];
  #wake: (() => void) | undefined;

  put(message: T): void {
    this.#waiting.push(message);
    this.#wake?.();
  }

  async take(): Promise<T> {
    if (this.#waiting.length === 0) await new Promise<void>((resolve) => this.#wake = resolve);
    return this.#waiting.shift()!;
  }
}
