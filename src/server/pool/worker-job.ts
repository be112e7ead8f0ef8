import { HttpRefusal } from "../http/problem.ts";
import { Inbox } from "../inbox.ts";
import { fromPlainError } from "../plain-error.ts";
import type { AnswerPart, RetargetTask } from "../retarget/task.ts";
import { waitAtMost } from "../time.ts";
import { type FromWorker, SendWindow, type ToWorker, transferable } from "./messages.ts";

/** A refusal waits this long for the read of the body that is under way, so that the rest can be discarded. */
const LAST_READ_MS = 100;

export interface WorkerJobOptions {
  /** With no bytes moving either way for this long, the worker is taken back. */
  readonly stallSeconds: number;
  /** Called once. A worker that is not `reusable` is in the middle of something, and must be ended. */
  release(reusable: boolean): void;
}

/** One request running on a worker: its body goes in, and the parts of its answer come out. */
export class WorkerJob implements AsyncIterableIterator<AnswerPart> {
  readonly #worker: Worker;
  readonly #options: WorkerJobOptions;
  readonly #window = new SendWindow();
  readonly #inbox = new Inbox<AnswerPart | { error: unknown } | undefined>();
  readonly #watchdog: ReturnType<typeof setInterval>;
  readonly #bodySent: Promise<void>;
  #hasProgressed = false;
  #isOver = false;

  constructor(worker: Worker, job: RetargetTask, body: AsyncIterable<Uint8Array>, options: WorkerJobOptions) {
    this.#worker = worker;
    this.#options = options;
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => this.#receive(data);
    this.#watchdog = setInterval(() => this.#checkProgress(), 1000 * options.stallSeconds);
    this.#bodySent = this.#sendBody(job, body).catch((error) => this.fail(error));
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async next(): Promise<IteratorResult<AnswerPart>> {
    const part = await this.#inbox.take();
    if (part === undefined) return { done: true, value: undefined };
    if ("error" in part) {
      await waitAtMost(LAST_READ_MS, this.#bodySent);
      throw part.error;
    }
    if (part instanceof Uint8Array) this.#send({ taken: part.length });
    return { done: false, value: part };
  }

  /** The client has left. */
  return(): Promise<IteratorResult<AnswerPart>> {
    this.#end(undefined, false);
    return Promise.resolve({ done: true, value: undefined });
  }

  fail(error: unknown): void {
    this.#end({ error }, false);
  }

  async #sendBody(job: RetargetTask, body: AsyncIterable<Uint8Array>): Promise<void> {
    const model = job.model && transferable(job.model);
    const others = job.others?.map((other) => ({ ...other, model: other.model && transferable(other.model) }));
    const buffers = [{ model }, ...others ?? []].flatMap((each) => each.model?.buffer ?? []);
    this.#send({ job: { ...job, model, others } }, buffers);
    for await (const piece of body) {
      if (this.#isOver) return;
      const bytes = transferable(piece), room = this.#window.reserve(bytes.length);
      this.#send({ bytes }, [bytes.buffer]);
      await room;
      if (this.#isOver) return;
    }
    this.#send({ bytes: undefined });
  }

  #send(message: ToWorker, transfer: Transferable[] = []): void {
    this.#hasProgressed = true;
    if (!this.#isOver) this.#worker.postMessage(message, transfer);
  }

  #receive(message: FromWorker): void {
    this.#hasProgressed = true;
    if ("taken" in message) this.#window.acknowledge(message.taken);
    else if ("fault" in message) this.#end({ error: fromPlainError(message.fault) }, "code" in message.fault);
    else {
      this.#inbox.put(message.part);
      if ("tally" in message.part) this.#end(undefined, true);
    }
  }

  #checkProgress(): void {
    const fault = `Nothing was sent or read for ${this.#options.stallSeconds} s`;
    if (!this.#hasProgressed) {
      this.fail(new HttpRefusal(408, "stalled", `${fault}: keep sending, and read while you do.`));
    }
    this.#hasProgressed = false;
  }

  #end(last: { error: unknown } | undefined, reusable: boolean): void {
    if (this.#isOver) return;
    this.#isOver = true;
    clearInterval(this.#watchdog);
    this.#worker.onmessage = null;
    this.#window.acknowledge(Infinity);
    this.#inbox.put(last);
    this.#options.release(reusable);
  }
}
