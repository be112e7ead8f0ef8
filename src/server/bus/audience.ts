import { now } from "../time.ts";
import type { Connection } from "./connection.ts";
import { type Message, publish } from "./messages.ts";

/** How often an instance that has viewers or tasks says so, and how long the others believe it. */
const REPORT_MS = 1000, REPORT_TTL_MS = 2500;

/** What the instances tell each other of their viewers of one stage. The counts are of the other instances alone. */
export class Audience {
  readonly #connection: Connection;
  readonly #reports = new Map<string, Message<"audience"> & { at: number }>();
  #reported = { viewers: 0, listeners: 0, at: -Infinity };

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  get viewers(): number {
    return this.#sum("viewers");
  }

  get listeners(): number {
    return this.#sum("listeners");
  }

  get droppedPoses(): number {
    return this.#sum("droppedPoses");
  }

  /** Whether another instance has `StageTasks` for the stage. */
  get hasTasks(): boolean {
    return this.#reports.values().some((report) => report.eager);
  }

  record(report: Message<"audience">): void {
    this.#reports.set(report.instance, { ...report, at: now() });
  }

  dropExpired(): void {
    for (const [instance, { at }] of this.#reports) if (now() - at > REPORT_TTL_MS) this.#reports.delete(instance);
  }

  /** Publishes this instance's own report, if its counts have changed or one is due. */
  report(own: Omit<Message<"audience">, "instance"> & { readonly listeners: number }): void {
    const { session, instance } = this.#connection, { viewers, listeners, eager } = own, last = this.#reported;
    const isDue = (viewers + listeners > 0 || eager) && now() - last.at >= REPORT_MS;
    if (!session || (viewers === last.viewers && listeners === last.listeners && !isDue)) return;
    this.#reported = { viewers, listeners, at: now() };
    publish(session, "audience", own.stage, { ...own, instance });
  }

  /** Makes a report due. */
  reportSoon(): void {
    this.#reported.at = -Infinity;
  }

  #sum(field: "viewers" | "listeners" | "droppedPoses"): number {
    let sum = 0;
    for (const report of this.#reports.values()) sum += report[field] ?? 0;
    return sum;
  }
}
