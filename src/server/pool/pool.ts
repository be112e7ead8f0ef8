// Threads for big requests, so that live stages never wait for one.
import { LIMITS } from "../limits.ts";
import { HttpRefusal } from "../http/problem.ts";
import type { AnswerPart, RetargetJob } from "../retarget/job.ts";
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
const RETIRE_MS = 60_000;

const unavailable = (fault: string, remedy: string): HttpRefusal =>
  new HttpRefusal(503, "busy", `${fault}: ${remedy}.`, { "retry-after": "1" });
const busy = (): HttpRefusal =>
  unavailable(
    "Every worker is busy with a large request",
    "try again shortly, or start the service with more --workers",
  );
const stopping = (): HttpRefusal => unavailable("The service is stopping", "try again once it is back");

export class WorkerPool {
  readonly size: number;
  readonly #options: PoolOptions;
  /** With their timers for retirement. */
  readonly #idle = new Map<Worker, ReturnType<typeof setTimeout>>();
  readonly #shifts = new Map<Worker, WorkerJob>();
  /** In order of arrival. Each begins its request, or refuses it. */
  readonly #queue = new Set<(refusal?: HttpRefusal) => void>();
  #isClosed = false;

  constructor(options: PoolOptions = {}) {
    this.size = options.workers ?? 0;
    this.#options = options;
  }

  get load(): { readonly busy: number; readonly idle: number; readonly queued: number } {
    return { busy: this.#shifts.size, idle: this.#idle.size, queued: this.#queue.size };
  }

  /** Resolves once a worker has the job. The buffers of `body` and of the job's model are given away. */
  run(job: RetargetJob, body: AsyncIterable<Uint8Array>): Promise<AsyncIterableIterator<AnswerPart>> {
    const { queuePerWorker = LIMITS.queuePerWorker, queueSeconds = LIMITS.queueSeconds } = this.#options;
    return new Promise((resolve, reject) => {
      if (this.#isClosed) throw stopping();
      if (this.#shifts.size < this.size) return resolve(this.#begin(job, body));
      if (this.#queue.size >= queuePerWorker * this.size) throw busy();
      const leave = (refusal?: HttpRefusal): void => {
        this.#queue.delete(leave);
        clearTimeout(timer);
        if (refusal) reject(refusal);
        else resolve(this.run(job, body));
      };
      const timer = setTimeout(() => leave(busy()), 1000 * queueSeconds);
      this.#queue.add(leave);
    });
  }

  /** Refuses every request that is waiting or under way, and ends the threads. */
  close(): void {
    this.#isClosed = true;
    for (const leave of this.#queue) leave(stopping());
    for (const shift of this.#shifts.values()) shift.fail(stopping());
    for (const worker of this.#idle.keys()) this.#retire(worker);
  }

  #begin(job: RetargetJob, body: AsyncIterable<Uint8Array>): WorkerJob {
    // The one that worked last, so that the others can retire.
    const worker = [...this.#idle.keys()].at(-1) ?? this.#start();
    this.#rouse(worker);
    const { stallSeconds = LIMITS.stallSeconds } = this.#options;
    const shift = new WorkerJob(worker, job, body, { stallSeconds, release: (sound) => this.#release(worker, sound) });
    this.#shifts.set(worker, shift);
    return shift;
  }

  #start(): Worker {
    const worker = new Worker(this.#options.script ?? new URL("worker.ts", import.meta.url), { type: "module" });
    worker.onerror = (event) => {
      event.preventDefault();
      const shift = this.#shifts.get(worker);
      if (shift) shift.fail(new Error(`A worker crashed: ${event.message}`));
      else this.#retire(worker);
    };
    return worker;
  }

  #release(worker: Worker, sound: boolean): void {
    this.#shifts.delete(worker);
    if (sound) this.#idle.set(worker, setTimeout(() => this.#retire(worker), RETIRE_MS));
    else worker.terminate();
    this.#queue.values().next().value?.();
  }

  #rouse(worker: Worker): void {
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
  }

  #retire(worker: Worker): void {
    this.#rouse(worker);
    worker.terminate();
  }
}
