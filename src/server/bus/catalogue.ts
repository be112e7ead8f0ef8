import { Buffer } from "node:buffer";
import type { StreamState } from "@nats-io/jetstream";
import { PosewireError, quote } from "../../errors.ts";
import { reasonOf } from "../store/files.ts";
import type { Archive } from "../store/json-store.ts";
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
const TURN_MS = 30_000;
const POLL_MS = 25;
/** An entry that could not be copied, for want of disk space say, is tried again this often. */
const RETRY_MS = 10_000;

/** How far this instance's stores follow the catalogue. */
interface Progress {
  readonly session: Session;
  /** The revision of each key that is in step. */
  readonly copied: Map<string, number>;
  sequence: number;
  retryAt: number;
}

/**
 * The rigs, clips, items and settings of all instances. NATS has the master copy and each instance a full one of its
 * own, so that any can serve a model or take a stage over at once. Changes take turns across the instances.
 */
export class Catalogue extends SerialQueue implements Archive {
  readonly #connection: Connection;
  readonly #lock: Lease;
  #progress: Progress | undefined;
  /** The term of the lock under which a user's change is being made. Other writes to the stores are our own copying. */
  #changing: number | undefined;
  #queued: Promise<void> | undefined;
  shelves: readonly StoreAdapter[] = [];

  constructor(connection: Connection) {
    super();
    this.#connection = connection;
    this.#lock = new Lease(connection, "changes");
  }

  /** Runs a change on stores that are up to date, while no other instance makes one. */
  override take<T>(job: () => T | Promise<T>): Promise<T> {
    return super.take(async () => {
      const term = await refusing(this.#awaitLock());
      const renewal = setInterval(() => this.#lock.claim().catch(() => {}), RENEW_MS);
      try {
        await refusing(this.#copy(this.#connection.require()));
        this.#changing = term;
        return await job();
      } finally {
        this.#changing = undefined;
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
      await (this.#queued ??= super.take(() => {
        this.#queued = undefined;
        return this.#copy(session);
      }));
    } catch (error) {
      if (session?.isOpen) log(`Cannot read the bus's catalogue: ${reasonOf(error)}.`, { event: "bus-read-failed" });
    }
  }

  /** Resolves when the changes and copies that have begun are over. */
  idle(): Promise<void> {
    return super.take(() => {});
  }

  async #awaitLock(): Promise<number> {
    for (const deadline = now() + TURN_MS; now() < deadline; await sleep(POLL_MS)) {
      await this.#lock.claim();
      const { term } = this.#lock;
      if (term !== undefined) return term;
    }
    throw busRefusal("Another instance is busy with a change: try again.", "bus-busy");
  }

  async #change(change: Omit<Change, "mayReplace">): Promise<void> {
    const term = this.#changing;
    if (term === undefined) return;
    // Reading a large model can hold this process up for longer than the lock lasts.
    const mayReplace = (): Promise<boolean> => this.#lock.claim().then(() => this.#lock.term === term);
    if (await refusing(writeEntry(this.#connection.require(), { ...change, mayReplace }))) return;
    throw busRefusal("The change took so long that it lost its turn, and was not made: try again.", "bus-busy");
  }

  #isCurrent(session: Session, sequence: number): boolean {
    const progress = this.#progress;
    return progress?.session === session && progress.sequence === sequence && now() < progress.retryAt;
  }

  async #copy(session: Session): Promise<void> {
    const { last_seq: sequence, messages: keys } = await stateOf(session);
    if (this.#isCurrent(session, sequence)) return;
    const copied = this.#progress?.session === session ? this.#progress.copied : new Map<string, number>();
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
    for (const shelf of this.shelves) {
      const { kind } = shelf, own = new Map(shelf.all().map((value) => [keyOf(kind, value.name), value]));
      for (const [key, revision] of revisions) {
        if (!key.startsWith(`${kind}.`) || copied.get(key) === revision) continue;
        await attempt(kind, Buffer.from(key.slice(kind.length + 1), "base64url").toString(), async () => {
          copied.set(key, await copyIn(session, shelf, key, own.get(key)));
        });
      }
      for (const [key, value] of own) {
        if (!revisions.has(key)) await attempt(kind, value.name, () => offer(session, shelf, value));
      }
    }
    this.#progress = { session, copied, sequence, retryAt };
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

/** Returns the revision that the shelf now has. */
async function copyIn(session: Session, shelf: StoreAdapter, key: string, own: Named | undefined): Promise<number> {
  const { revision, entry } = await readEntry(session, key), value = entry && await valueOf(session, entry);
  if (JSON.stringify(value) === JSON.stringify(own)) return revision;
  await (entry ? shelf.put(value, () => session.get("files", entry.fileObject!)) : shelf.remove(own!.name));
  return revision;
}

/** Gives the bus something that it has never heard of, as when NATS has lost its disk. The first to offer wins. */
async function offer(session: Session, shelf: StoreAdapter, value: Named): Promise<void> {
  const { kind } = shelf, { name } = value, file = await shelf.file?.(name);
  await writeEntry(session, { kind, name, value, file, mayReplace: (revision) => revision === 0 }).catch((error) => {
    if (!lostRace(error)) throw error;
  });
}

/** Words a failure of NATS for whoever asked for the change. */
async function refusing<T>(work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof PosewireError) throw error;
    throw busRefusal(`The bus failed during the change (${reasonOf(error)}): check NATS and its disk, then try again.`);
  }
}
