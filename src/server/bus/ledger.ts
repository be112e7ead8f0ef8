import * as z from "zod";
import { JsonStore } from "../store/json-store.ts";

const lastChangeSchema = z.object({ name: z.string(), changedAt: z.number(), deleted: z.boolean() });

/** `name` is the entry's key in the catalogue, and `changedAt` is as in its entry. */
export type LastChange = z.output<typeof lastChangeSchema>;

/** When each of this instance's copies was last changed or deleted. It outlasts NATS's store, as the copies do. */
export class Ledger {
  readonly #store: JsonStore<LastChange>;
  readonly #changes = new Map<string, LastChange>();

  constructor(folder: string) {
    this.#store = new JsonStore(folder, "change", lastChangeSchema);
  }

  load(warn: (message: string) => void): Promise<void> {
    return this.#store.load((change) => void this.#changes.set(change.name, change), warn);
  }

  keys(): Iterable<string> {
    return this.#changes.keys();
  }

  /**
   * Undefined if the ledger does not account for the copy's being there, or not: a copy that is merely lost or
   * unreadable must never pass for a deletion.
   */
  changedAt(key: string, { deleted }: { deleted: boolean }): number | undefined {
    const change = this.#changes.get(key);
    return change?.deleted === deleted ? change.changedAt : undefined;
  }

  /** Call only once the copy is stored, so that an old one never has a new date. */
  async record(change: LastChange): Promise<void> {
    if (this.changedAt(change.name, change) === change.changedAt) return;
    await this.#store.save(change);
    this.#changes.set(change.name, change);
  }
}
