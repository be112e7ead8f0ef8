import { Buffer } from "node:buffer";
import type { StreamState } from "@nats-io/jetstream";
import { PosewireError, quote } from "../../errors.ts";
import { reasonOf } from "../store/files.ts";
import type { SharedStore } from "../store/json-store.ts";
import { now, sleep } from "../time.ts";
import { SerialQueue } from "../serial-queue.ts";
import { busRefusal } from "./connection.ts";
import type { Connection } from "./connection.ts";
import { keyOf, readEntry, valueOf, writeEntry } from "./entries.ts";
import type { Change } from "./entries.ts";
import { Lease, lostRace, RENEW_MS } from "./lease.ts";
import type { Session } from "./session.ts";
import type { Named, StoreAdapter } from "./store-adapters.ts";

/** How long a change waits for one on another instance, such as a large upload. */
const LOCK_TIMEOUT_MS = 30_000;
const POLL_MS = 25;
/** An entry that could not be copied, for want of disk space say, is tried again this often. */
const RETRY_MS = 10_000;

/** How far this instance's stores have been synced with the catalogue. */
interface SyncState {
  readonly session: Session;
  /** The revision of each key that has been copied. */
  readonly copied: Map<string, number>;
  sequence: number;
  retryAt: number;
}

/**
 * The rigs, clips, items and settings of all instances. NATS has the master copy and each instance a full one of its
 * own, so that any can serve a model or take a stage over at once. A distributed lock serialises changes across the
 * instances.
 */
export class Catalogue extends SerialQueue implements SharedStore {
  readonly #connection: Connection;
  readonly #lock: Lease;
  #syncState: SyncState | undefined;
  /** The term of the lock under which a user's change is being made. Other writes to the stores are our own copying. */
  #changeTerm: number | undefined;
  #queuedSync: Promise<void> | undefined;
  adapters: readonly StoreAdapter[] = [];

  constructor(connection: Connection) {
    super();
    this.#connection = connection;
    this.#lock = new Lease(connection, "changes");
  }

  /** Runs a change on stores that are up to date, while no other instance makes one. */
  override run<T>(job: () => T | Promise<T>): Promise<T> {
    return super.run(async () => {
      const term = await orBusRefusal(this.#awaitLock());
      const renewal = setInterval(() => this.#lock.claim().catch(() => {}), RENEW_MS);
      try {
        await orBusRefusal(this.#sync(this.#connection.require()));
        this.#changeTerm = term;
        return await job();
      } finally {
        this.#changeTerm = undefined;
        clearInterval(renewal);
        await this.#lock.release();
      }
    });
  }

  save(kind: string, value: Named, file?: Uint8Array): Promise<void> {
    return this.#change({ kind, name: value.name, value, file });
  }

  delete(kind: string, name: string): Promise<void> {
    return this.#change({ kind, name });
  }

  /** Brings the stores up to date. If the bus fails, they stay as they were. */
  async catchUp(): Promise<void> {
    const { session, log } = this.#connection;
    try {
      if (!session || this.#isCurrent(session, (await stateOf(session)).last_seq)) return;
      await (this.#queuedSync ??= super.run(() => {
        this.#queuedSync = undefined;
        return this.#sync(session);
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

  async #change(change: Omit<Change, "mayReplace">): Promise<void> {
    const term = this.#changeTerm;
    if (term === undefined) return;
    // Reading a large model can hold this process up for longer than the lock lasts.
    const mayReplace = (): Promise<boolean> => this.#lock.claim().then(() => this.#lock.term === term);
    if (await orBusRefusal(writeEntry(this.#connection.require(), { ...change, mayReplace }))) return;
    throw busRefusal("The change took so long that it lost its turn, and was not made: try again.", "bus-busy");
  }

  #isCurrent(session: Session, sequence: number): boolean {
    const state = this.#syncState;
    return state?.session === session && state.sequence === sequence && now() < state.retryAt;
  }

  async #sync(session: Session): Promise<void> {
    const { last_seq: sequence, messages: keys } = await stateOf(session);
    if (this.#isCurrent(session, sequence)) return;
    const copied = this.#syncState?.session === session ? this.#syncState.copied : new Map<string, number>();
    const revisions = await session.whileOpen(listRevisions(session));
    if (revisions.size < keys) throw new Error("Its list of keys broke off");
    let retryAt = Infinity;
    const attempt = (kind: string, name: string, step: () => Promise<void>): Promise<void> =>
      step().catch((error) => {
        if (!session.isOpen) throw error;
        retryAt = now() + RETRY_MS;
        const message = `The ${kind} ${quote(name)} is out of step with the bus: ${reasonOf(error)}.`;
        this.#connection.log(message, { event: "bus-copy-failed" });
      });
    for (const adapter of this.adapters) {
      const { kind } = adapter, own = new Map(adapter.all().map((value) => [keyOf(kind, value.name), value]));
      for (const [key, revision] of revisions) {
        if (!key.startsWith(`${kind}.`) || copied.get(key) === revision) continue;
        await attempt(kind, Buffer.from(key.slice(kind.length + 1), "base64url").toString(), async () => {
          copied.set(key, await copyIn(session, adapter, key, own.get(key)));
        });
      }
      for (const [key, value] of own) {
        if (!revisions.has(key)) await attempt(kind, value.name, () => seedEntry(session, adapter, value));
      }
    }
    this.#syncState = { session, copied, sequence, retryAt };
  }
}

async function stateOf({ stores }: Session): Promise<StreamState> {
  return (await stores.catalogue.status()).streamInfo.state;
}

/** Deleted keys are listed too. */
async function listRevisions({ stores }: Session): Promise<Map<string, number>> {
  const revisions = new Map<string, number>();
  for await (const { key, revision } of await stores.catalogue.history()) {
    revisions.set(key, revision);
  }
  return revisions;
}

/** Returns the revision that the local store now has. */
async function copyIn(session: Session, adapter: StoreAdapter, key: string, own: Named | undefined): Promise<number> {
  const { revision, entry } = await readEntry(session, key), value = entry && await valueOf(session, entry);
  if (JSON.stringify(value) === JSON.stringify(own)) return revision;
  await (entry ? adapter.put(value, () => session.get("files", entry.fileObject!)) : adapter.remove(own!.name));
  return revision;
}

/** Uploads a local value that the catalogue has never had, as when NATS has lost its disk. The first writer wins. */
async function seedEntry(session: Session, adapter: StoreAdapter, value: Named): Promise<void> {
  const { kind } = adapter, { name } = value, file = await adapter.file?.(name);
  await writeEntry(session, { kind, name, value, file, mayReplace: (revision) => revision === 0 }).catch((error) => {
    if (!lostRace(error)) throw error;
  });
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
