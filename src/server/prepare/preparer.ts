// Threads that parse and compile, so that no live stage waits for it. They are not the pool's, whose requests may
// take minutes.
import { shuttingDown } from "../http/problem.ts";
import { lengthOfPieces, type Pieces } from "../pieces.ts";
import { fromPlainError, type PlainError } from "../plain-error.ts";
import { WorkerChannel } from "./channel.ts";
import { type JobInput, type JobName, type JobResult, runJob } from "./jobs.ts";

/** So that a small job need not wait for a long one. */
const MAX_THREADS = 2;
/** A thread holds some tens of megabytes and the clips that it has loaded, and gives them back after this long. */
const IDLE_TIMEOUT_MS = 5 * 60_000;
const TINY_BYTES = 32 * 1024;

/** Whether some JSON takes less time to parse than to send to a thread. */
export const isTiny = (json: Pieces): boolean => lengthOfPieces(json) <= TINY_BYTES;

interface Thread {
  readonly worker: Worker;
  readonly channel: WorkerChannel;
  /** While it is idle: the timer that will end it. */
  timer?: ReturnType<typeof setTimeout>;
}

export class Preparer {
  readonly #hasThreads: boolean;
  readonly #threads = new Set<Thread>();
  /** Each wakes a job that is waiting for a thread, in order of arrival. */
  readonly #waiting: (() => void)[] = [];
  #isClosed = false;

  /** Without threads, every job runs on the main one. */
  constructor(hasThreads: boolean) {
    this.#hasThreads = hasThreads;
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** `atOnce` runs it on the main thread, for input that `isTiny`. */
  async run<Name extends JobName>(name: Name, input: JobInput<Name>, atOnce = false): Promise<JobResult<Name>> {
    if (atOnce || !this.#hasThreads) return runJob({ name, input }) as JobResult<Name>;
    const thread = await this.#take();
    try {
      await thread.channel.send({ name, input });
      const { result, fault } = await thread.channel.receive() as { result: JobResult<Name>; fault?: PlainError };
      if (fault) throw fromPlainError(fault);
      return result;
    } finally {
      if (this.#threads.has(thread)) {
        thread.timer = setTimeout(() => this.#end(thread, shuttingDown()), IDLE_TIMEOUT_MS);
      }
      this.#waiting.shift()?.();
    }
  }

  /** Refuses every job that is waiting or under way. */
  close(): void {
    this.#isClosed = true;
    for (const thread of this.#threads) this.#end(thread, shuttingDown());
    for (const wake of this.#waiting.splice(0)) wake();
  }

  async #take(): Promise<Thread> {
    while (!this.#isClosed) {
      // The oldest, which is the likeliest to have the clips.
      const idle = this.#threads.values().find(({ timer }) => timer !== undefined);
      if (idle) {
        clearTimeout(idle.timer);
        return Object.assign(idle, { timer: undefined });
      }
      if (this.#threads.size < MAX_THREADS) return this.#start();
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
    }
    throw shuttingDown();
  }

  #start(): Thread {
    const worker = new Worker(new URL("worker.ts", import.meta.url), { type: "module" });
    const thread = { worker, channel: new WorkerChannel(worker) };
    worker.onerror = (event) => {
      event.preventDefault();
      this.#end(thread, new Error(`A worker crashed: ${event.message}`));
    };
    this.#threads.add(thread);
    return thread;
  }

  #end(thread: Thread, reason: Error): void {
    clearTimeout(thread.timer);
    this.#threads.delete(thread);
    thread.worker.terminate();
    thread.channel.fail(reason);
  }
}
