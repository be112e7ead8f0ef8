import { PosewireError } from "../../errors.ts";
import type { Pieces } from "../pieces.ts";
import { SerialQueue } from "../serial-queue.ts";
import type { SharedStore } from "../store/json-store.ts";
import { reasonOf } from "../system-errors.ts";
import { now, sleep } from "../time.ts";
import { busRefusal, type Connection } from "./connection.ts";
import { type EntryChange, keyOf, writeEntry } from "./entries.ts";
import { Lease, RENEW_MS } from "./lease.ts";
import type { LastChange, Ledger } from "./ledger.ts";
import { Replica } from "./replica.ts";
import type { Session } from "./session.ts";
import type { Named, StoreAdapter } from "./store-adapters.ts";

/** How long a change waits for one on another instance, such as a large upload. */
const LOCK_TIMEOUT_MS = 30_000;
const POLL_MS = 25;

/**
 * The rigs, clips, items and settings of all instances. NATS has the master copy and each instance a full one of its
 * own, so that any can serve a model or take a stage over at once. A distributed lock serialises changes across the
 * instances.
 */
export class Catalogue extends SerialQueue implements SharedStore {
  readonly #connection: Connection;
  readonly #lock: Lease;
  readonly #ledger: Ledger;
  #replica: Replica | undefined;
  /**
   * The user's change that is being made: its term of the lock, and what it has written. Other writes to the stores are
   * our own copying.
   */
  #turn: { readonly term: number; readonly written: LastChange[] } | undefined;
  #queuedSync: Promise<void> | undefined;
  adapters: readonly StoreAdapter[] = [];

  constructor(connection: Connection, ledger: Ledger) {
    super();
    this.#ledger = ledger;
    this.#connection = connection;
    this.#lock = new Lease(connection, "changes");
  }

  /** Runs a change on stores that are up to date, while no other instance makes one. */
  override run<T>(job: () => T | Promise<T>): Promise<T> {
    return super.run(async () => {
      const term = await orBusRefusal(this.#awaitLock());
      const renewal = setInterval(() => this.#lock.claim().catch(() => {}), RENEW_MS);
      try {
        await orBusRefusal(this.#replicaOf(this.#connection.require()).sync(this.adapters));
        const { written } = this.#turn = { term, written: [] }, result = await job();
        // The change has been made. If its date cannot be stored, the next sync tries again and says so.
        for (const change of written) await this.#ledger.record(change).catch(() => {});
        return result;
      } finally {
        this.#turn = undefined;
        clearInterval(renewal);
        await this.#lock.release();
      }
    });
  }

  save(kind: string, value: Named, file?: Pieces): Promise<void> {
    return this.#change({ kind, name: value.name, value, file });
  }

  delete(kind: string, name: string): Promise<void> {
    return this.#change({ kind, name });
  }

  /** Brings the stores up to date. If the bus fails, they stay as they were. */
  async catchUp(): Promise<void> {
    const { session, log } = this.#connection;
    try {
      if (!session || await this.#replicaOf(session).isCurrent()) return;
      await (this.#queuedSync ??= super.run(() => {
        this.#queuedSync = undefined;
        return this.#replicaOf(this.#connection.require()).sync(this.adapters);
      }));
    } catch (error) {
      if (session?.isOpen) log(`Cannot read the bus's catalogue: ${reasonOf(error)}.`, { event: "bus-read-failed" });
    }
  }

  /** Resolves when the changes and copies that have begun are over. */
  idle(): Promise<void> {
    return super.run(() => {});
  }

  async #awaitLock(): Promise<number> {
    for (const deadline = now() + LOCK_TIMEOUT_MS; now() < deadline; await sleep(POLL_MS)) {
      await this.#lock.claim();
      const { term } = this.#lock;
      if (term !== undefined) return term;
    }
    throw busRefusal("Another instance is busy with a change: try again.", "bus-busy");
  }

  async #change(change: Omit<EntryChange, "mayReplace">): Promise<void> {
    if (!this.#turn) return;
    const { term, written } = this.#turn;
    // Reading a large model can hold this process up for longer than the lock lasts.
    const mayReplace = (): Promise<boolean> => this.#lock.claim().then(() => this.#lock.term === term);
    const made = await orBusRefusal(writeEntry(this.#connection.require(), { ...change, mayReplace }));
    if (!made) {
      throw busRefusal("The change took so long that it lost its turn, and was not made: try again.", "bus-busy");
    }
    written.push({ name: keyOf(change.kind, change.name), changedAt: made.changedAt, deleted: !change.value });
  }

  #replicaOf(session: Session): Replica {
    if (this.#replica?.session !== session) this.#replica = new Replica(session, this.#ledger, this.#connection.log);
    return this.#replica;
  }
}

/** Turns a failure of NATS into a 503 for the client that asked for the change. */
async function orBusRefusal<T>(work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof PosewireError) throw error;
    throw busRefusal(`The bus failed during the change (${reasonOf(error)}): check NATS and its disk, then try again.`);
  }
}
