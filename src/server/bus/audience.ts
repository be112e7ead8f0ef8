import { now } from "../time.ts";
import type { Message } from "./messages.ts";

/** Instances report every second. */
const FORGET_MS = 2500;

/** What the other instances want of one stage. */
export class Audience {
  readonly #reports = new Map<string, Message<"audience"> & { at: number }>();

  get viewers(): number {
    return this.#sum("viewers");
  }

  get droppedPoses(): number {
    return this.#sum("droppedPoses");
  }

  get hasEager(): boolean {
    return this.#reports.values().some((report) => report.eager);
  }

  hear(report: Message<"audience">): void {
    this.#reports.set(report.instance, { ...report, at: now() });
  }

  forgetSilent(): void {
    for (const [instance, { at }] of this.#reports) if (now() - at > FORGET_MS) this.#reports.delete(instance);
  }

  #sum(field: "viewers" | "droppedPoses"): number {
    let sum = 0;
    for (const report of this.#reports.values()) sum += report[field];
    return sum;
  }
}
