import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { StageStatus } from "../stage/protocol.ts";
import type { Stage } from "../stage/stage.ts";
import type { Log } from "./log.ts";
import type { WorkerPool } from "./pool/pool.ts";
import { now } from "./time.ts";

/** What /metrics reports. Stages keep their own counts, which are read at each scrape. */
export class Metrics {
  readonly registry = new Registry();
  readonly requests = new Counter({
    name: "posewire_http_requests_total",
    help: "Requests answered.",
    labelNames: ["method", "route", "status"],
    registers: [this.registry],
  });
  readonly retargeted = new Counter({
    name: "posewire_retarget_frames_total",
    help: "Frames solved by POST /v1/retarget.",
    labelNames: ["backend"],
    registers: [this.registry],
  });
  readonly postSeconds = new Histogram({
    name: "posewire_stage_post_seconds",
    help: "From the arrival of a POST of frames until its last pose is handed to the viewers.",
    buckets: [0.0005, 0.001, 0.002, 0.005, 0.01, 0.033, 0.1, 1],
    registers: [this.registry],
  });
  readonly #faults = new Counter({
    name: "posewire_faults_total",
    help: "Warnings and errors, by their event in the log.",
    labelNames: ["event"],
    registers: [this.registry],
  });

  constructor(stages: () => readonly Stage[]) {
    const registers = [this.registry];
    const perStage = (name: string, help: string, read: (status: StageStatus) => number) => ({
      name: `posewire_stage_${name}`,
      help,
      labelNames: ["stage"],
      registers,
      collect(this: Counter | Gauge): void {
        this.reset();
        for (const stage of stages()) this.inc({ stage: stage.name }, read(stage.ownStatus(now())));
      },
    });
    new Counter(perStage("frames_total", "Frames played.", (status) => status.frames));
    new Counter(perStage("dropped_frames_total", "Posted frames not played.", (status) => status.droppedFrames));
    new Counter(perStage("dropped_poses_total", "Poses that slow viewers skipped.", (status) => status.droppedPoses));
    new Gauge(perStage("viewers", "Open feeds.", (status) => status.viewers));
    new Gauge(perStage("people", "People being posed.", (status) => status.people.length));
    this.gauge("posewire_stages", "Open stages.", () => stages().length);
    this.gauge("posewire_heap_bytes", "JavaScript's heap and buffers, garbage included.", () => {
      const { heapUsed, external } = Deno.memoryUsage();
      return heapUsed + external;
    });
    this.gauge("process_resident_memory_bytes", "Resident memory size in bytes.", () => Deno.memoryUsage().rss);
  }

  gauge(name: string, help: string, read: () => number): void {
    new Gauge({
      name,
      help,
      registers: [this.registry],
      collect(): void {
        this.set(read());
      },
    });
  }

  watchPool(pool: WorkerPool): void {
    new Gauge({
      name: "posewire_workers",
      help: "Workers that are busy and idle, and requests that are queued for one.",
      labelNames: ["state"],
      registers: [this.registry],
      collect(): void {
        for (const [state, count] of Object.entries(pool.load)) this.set({ state }, count);
      },
    });
  }

  /** A log that also counts its warnings and errors, whichever of them it shows. */
  counting(log: Log): Log {
    return (message, fields) => {
      if (fields?.level !== "debug" && fields?.level !== "info") this.#faults.inc({ event: fields?.event ?? "notice" });
      log(message, fields);
    };
  }
}
