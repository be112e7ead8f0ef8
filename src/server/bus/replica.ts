import { Buffer } from "node:buffer";
import type { StreamState } from "@nats-io/jetstream";
import { quote } from "../../errors.ts";
import type { Log } from "../log.ts";
import { jsonBytesOf } from "../pieces.ts";
import { reasonOf } from "../system-errors.ts";
import { now } from "../time.ts";
import { keyOf, nameOf, readEntry, valueJsonOf, writeEntry } from "./entries.ts";
import { lostRace } from "./lease.ts";
import type { Ledger } from "./ledger.ts";
import type { Session } from "./session.ts";
import type { Named, StoreAdapter } from "./store-adapters.ts";

/** An entry that could not be copied, for want of disk space say, is tried again this often. */
const RETRY_MS = 10_000;

/** Keeps this instance's stores in step with the catalogue, for one session. Of two versions, the later change wins. */
export class Replica {
  readonly #ledger: Ledger;
  readonly #log: Log;
  /** The revision of each key at which the two were last the same. */
  readonly #agreed = new Map<string, number>();
  #synced: { sequence: number; retryAt: number } | undefined;

  constructor(readonly session: Session, ledger: Ledger, log: Log) {
    this.#ledger = ledger;
    this.#log = log;
  }

  async isCurrent(): Promise<boolean> {
    return this.#hasSynced(await stateOf(this.session));
  }

  async sync(adapters: readonly StoreAdapter[]): Promise<void> {
    const { session } = this, state = await stateOf(session);
    if (this.#hasSynced(state)) return;
    const revisions = await session.whileOpen(listRevisions(session));
    if (revisions.size < state.messages) throw new Error("Its list of keys broke off");
    let retryAt = Infinity;
    for (const adapter of adapters) {
      const { kind } = adapter, own = new Map(adapter.all().map((value) => [keyOf(kind, value.name), value]));
      for (const key of new Set([...revisions.keys(), ...own.keys(), ...this.#ledger.keys()])) {
        if (!key.startsWith(`${kind}.`) || this.#agreed.get(key) === (revisions.get(key) ?? 0)) continue;
        await this.#reconcile(adapter, key, own.get(key)).catch((error) => {
          if (!session.isOpen) throw error;
          // The winner's write has moved the sequence on, so the next sync looks at this key again.
          if (lostRace(error)) return;
          retryAt = now() + RETRY_MS;
          const message = `The ${kind} ${quote(nameOf(key))} is out of step with the bus: ${reasonOf(error)}.`;
          this.#log(message, { event: "bus-copy-failed" });
        });
      }
    }
    this.#synced = { sequence: state.last_seq, retryAt };
  }

  #hasSynced({ last_seq }: StreamState): boolean {
    return this.#synced?.sequence === last_seq && now() < this.#synced.retryAt;
  }

  async #reconcile(adapter: StoreAdapter, key: string, own: Named | undefined): Promise<void> {
    const { session } = this, { kind } = adapter, name = nameOf(key), stored = await readEntry(session, key);
    // A copy from before changes were dated is older than any other.
    const changedAt = this.#ledger.changedAt(key, { deleted: !own }) ?? (own ? 0 : -Infinity);
    // NATS cannot have lost anything within a session, so whatever follows a revision that we agreed on is newer.
    if (!this.#agreed.get(key) && changedAt > stored.changedAt) {
      const file = own && await adapter.file?.(name), mayReplace = (at: number): boolean => at === stored.revision;
      const written = await writeEntry(session, { kind, name, value: own, file, changedAt, mayReplace });
      if (!written) return;
      this.#agreed.set(key, written.revision);
      if (stored.revision === 0) return;
      const message = `The bus had an older version of the ${kind} ${quote(name)}: this instance's has replaced it.`;
      return this.#log(message, { event: "bus-entry-restored" });
    }
    const { entry } = stored, value = entry && await valueJsonOf(session, entry);
    if (value && own ? Buffer.compare(value, await jsonBytesOf(own)) !== 0 : value || own) {
      await (entry ? adapter.put(name, value!, () => session.get("files", entry.fileObject!)) : adapter.remove(name));
      if (changedAt === 0 && stored.changedAt === 0) {
        const message = `Two undated copies of the ${kind} ${quote(name)} differ: check the bus's, which was kept.`;
        this.#log(message, { event: "bus-entry-undated" });
      }
    }
    if (stored.revision > 0) await this.#ledger.record({ name: key, changedAt: stored.changedAt, deleted: !entry });
    this.#agreed.set(key, stored.revision);
  }
}

async function stateOf({ stores }: Session): Promise<StreamState> {
  return (await stores.catalogue.status()).streamInfo.state;
}

/** Deleted keys are listed too. */
async function listRevisions({ stores }: Session): Promise<Map<string, number>> {
  const revisions = new Map<string, number>();
  for await (const { key, revision } of await stores.catalogue.history()) revisions.set(key, revision);
  return revisions;
}
