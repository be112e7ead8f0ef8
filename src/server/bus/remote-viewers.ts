import { now } from "../time.ts";
import type { Message } from "./messages.ts";

/** A report expires after this long. Instances send one every second. */
const REPORT_TTL_MS = 2500;

/** The other instances' latest reports on one stage: their viewers, and whether they have tasks for it. */
export class RemoteViewers {
  readonly #reports = new Map<string, Message<"audience"> & { at: number }>();

  get viewers(): number {
    return this.#sum("viewers");
  }

  get listeners(): number {
    return this.#sum("listeners");
  }

  get droppedPoses(): number {
    return this.#sum("droppedPoses");
  }

  get hasEager(): boolean {
    return this.#reports.values().some((report) => report.eager);
  }

  record(report: Message<"audience">): void {
    this.#reports.set(report.instance, { ...report, at: now() });
  }

  dropExpired(): void {
    for (const [instance, { at }] of this.#reports) if (now() - at > REPORT_TTL_MS) this.#reports.delete(instance);
  }

  #sum(field: "viewers" | "listeners" | "droppedPoses"): number {
    let sum = 0;
    for (const report of this.#reports.values()) sum += report[field] ?? 0;
    return sum;
  }
}
