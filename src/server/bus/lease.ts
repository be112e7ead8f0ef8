import { JetStreamApiCodes, JetStreamApiError } from "@nats-io/jetstream";
import { now } from "../time.ts";
import { SerialQueue } from "../serial-queue.ts";
import type { Connection } from "./connection.ts";
import { LEASE_MS } from "./session.ts";
import type { Session } from "./session.ts";

export const RENEW_MS = 500;
/**
 * The holder treats the lease as expired this long before NATS does, so that what it last published has arrived by
 * then.
 */
const MARGIN_MS = 500;

/** A cluster gives the second while the winner's write is still being replicated. */
const LOST_RACE_CODES: readonly number[] = [
  JetStreamApiCodes.StreamWrongLastSequence,
  JetStreamApiCodes.StreamWrongLastSequenceUnknown,
];

/** Whether a compare-and-set failed because someone else wrote first. */
export const lostRace = (error: unknown): boolean =>
  error instanceof JetStreamApiError && LOST_RACE_CODES.includes(error.code);

/** A key that one instance holds at a time, and that expires unless it is renewed. No two clocks are compared. */
export class Lease {
  readonly #connection: Connection;
  readonly #key: string;
  readonly #queue = new SerialQueue();
  #grant: { session: Session; revision: number; term: number; until: number } | undefined;

  constructor(connection: Connection, key: string) {
    this.#connection = connection;
    this.#key = key;
  }

  /** While it is held: a number above that of every earlier holder. Ask before each use, since it lapses unannounced. */
  get term(): number | undefined {
    const grant = this.#grant;
    return grant?.session.isOpen && now() < grant.until ? grant.term : undefined;
  }

  /** Takes or renews the lease unless another has it. Returns the holder, or undefined after losing a race for it. */
  claim(): Promise<string | undefined> {
    return this.#queue.run(async () => {
      const session = this.#connection.require(), { instance } = this.#connection, grant = this.#grant;
      if (grant?.session === session && await this.#write(session, grant.revision, grant.term)) return instance;
      this.#grant = undefined;
      const entry = await session.stores.leases.get(this.#key);
      const holder = entry?.operation === "PUT" ? entry.json<{ holder: string }>().holder : instance;
      if (holder !== instance) return holder;
      return await this.#write(session, entry?.revision ?? 0) ? instance : undefined;
    });
  }

  /** If NATS cannot be told, the lease just expires. */
  release(): Promise<void> {
    if (this.#grant) this.#grant.until = 0;
    return this.#queue.run(async () => {
      const grant = this.#grant;
      this.#grant = undefined;
      await grant?.session.stores.leases.delete(this.#key, { previousSeq: grant.revision }).catch(() => {});
    });
  }

  async #write(session: Session, previousSeq: number, term?: number): Promise<boolean> {
    // Timed from before the request, so it expires here before it does in NATS.
    const until = now() + LEASE_MS - MARGIN_MS;
    const value = JSON.stringify({ posewire: "lease", version: 1, holder: this.#connection.instance });
    try {
      const revision = await session.stores.leases.put(this.#key, value, { previousSeq });
      this.#grant = { session, revision, term: term ?? revision, until };
      return true;
    } catch (error) {
      if (lostRace(error)) return false;
      throw error;
    }
  }
}
