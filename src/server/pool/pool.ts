// Threads for big requests, so that live stages never wait for one.
import { LIMITS } from "../limits.ts";
import { HttpRefusal } from "../http/problem.ts";
import type { AnswerPart, RetargetTask } from "../retarget/task.ts";
import { WorkerJob } from "./worker-job.ts";

export interface PoolOptions {
  /** The most threads. With none, every request runs on the main thread. */
  readonly workers?: number;
  /** In place of those in LIMITS. */
  readonly queuePerWorker?: number;
  readonly queueSeconds?: number;
  readonly stallSeconds?: number;
  /** The workers' module. */
  readonly script?: URL;
}

/** A worker takes some tens of megabytes, which it gives back after this long without work. */
const IDLE_TIMEOUT_MS = 60_000;

const unavailable = (fault: string, remedy: string): HttpRefusal =>
  new HttpRefusal(503, "busy", `${fault}: ${remedy}.`, { "retry-after": "1" });
const busy = (): HttpRefusal =>
  unavailable(
    "Every worker is busy with a large request",
    "try again shortly, or start the service with a higher POSEWIRE_WORKERS",
  );
const stopping = (): HttpRefusal => unavailable("The service is stopping", "try again once it is back");

export class WorkerPool {
  readonly size: number;
  readonly #options: PoolOptions;
  /** Idle workers, each with the timer that will terminate it. */
  readonly #idle = new Map<Worker, ReturnType<typeof setTimeout>>();
  readonly #running = new Map<Worker, WorkerJob>();
  /** In order of arrival. Each begins its request, or refuses it. */
  readonly #queue = new Set<(refusal?: HttpRefusal) => void>();
  #isClosed = false;

  constructor(options: PoolOptions = {}) {
    this.size = options.workers ?? 0;
    this.#options = options;
  }

  get load(): { readonly busy: number; readonly idle: number; readonly queued: number } {
    return { busy: this.#running.size, idle: this.#idle.size, queued: this.#queue.size };
  }

  /** Resolves once a worker has the job. The buffers of `body` and of the job's models are transferred. */
  run(job: RetargetTask, body: AsyncIterable<Uint8Array>): Promise<AsyncIterableIterator<AnswerPart>> {
    const { queuePerWorker = LIMITS.queuePerWorker, queueSeconds = LIMITS.queueSeconds } = this.#options;
    return new Promise((resolve, reject) => {
      if (this.#isClosed) throw stopping();
      if (this.#running.size < this.size) return resolve(this.#begin(job, body));
      if (this.#queue.size >= queuePerWorker * this.size) throw busy();
      const dequeue = (refusal?: HttpRefusal): void => {
        this.#queue.delete(dequeue);
        clearTimeout(timer);
        if (refusal) reject(refusal);
        else resolve(this.run(job, body));
      };
      const timer = setTimeout(() => dequeue(busy()), 1000 * queueSeconds);
      this.#queue.add(dequeue);
    });
  }

  /** Refuses every request that is waiting or under way, and ends the threads. */
  close(): void {
    this.#isClosed = true;
    for (const dequeue of this.#queue) dequeue(stopping());
    for (const running of this.#running.values()) running.fail(stopping());
    for (const worker of this.#idle.keys()) this.#terminate(worker);
  }

  #begin(job: RetargetTask, body: AsyncIterable<Uint8Array>): WorkerJob {
    // The most recently used, so that the others can time out.
    const worker = [...this.#idle.keys()].at(-1) ?? this.#start();
    this.#removeFromIdle(worker);
    const { stallSeconds = LIMITS.stallSeconds } = this.#options;
    const running = new WorkerJob(worker, job, body, {
      stallSeconds,
      release: (reusable) => this.#release(worker, reusable),
    });
    this.#running.set(worker, running);
    return running;
  }

  #start(): Worker {
    const worker = new Worker(this.#options.script ?? new URL("worker.ts", import.meta.url), { type: "module" });
    worker.onerror = (event) => {
      event.preventDefault();
      const running = this.#running.get(worker);
      if (running) running.fail(new Error(`A worker crashed: ${event.message}`));
      else this.#terminate(worker);
    };
    return worker;
  }

  #release(worker: Worker, reusable: boolean): void {
    this.#running.delete(worker);
    if (reusable) this.#idle.set(worker, setTimeout(() => this.#terminate(worker), IDLE_TIMEOUT_MS));
    else worker.terminate();
    this.#queue.values().next().value?.();
  }

  #removeFromIdle(worker: Worker): void {
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
  }

  #terminate(worker: Worker): void {
    this.#removeFromIdle(worker);
    worker.terminate();
  }
}
