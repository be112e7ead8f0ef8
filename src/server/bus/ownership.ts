import { quote } from "../../errors.ts";
import { reasonOf } from "../system-errors.ts";
import { now } from "../time.ts";
import type { Connection } from "./connection.ts";
import { Lease, RENEW_MS } from "./lease.ts";
import { type FencingToken, subjectToken } from "./messages.ts";
import { LEASE_MS } from "./session.ts";

/** An owner publishes every second. After this long without a message, the others begin to try for its lease. */
const OWNER_TIMEOUT_MS = 1500;
const CLAIM_MS = 200;
/** After an outage, whoever was playing the stage gets this long to take it back, with its recording and its scene. */
const HEAD_START_MS = 750;

/** Who owns one stage, as far as this instance knows. */
export class Ownership {
  readonly #connection: Connection;
  readonly #stage: string;
  readonly #lease: Lease;
  /** The last other instance to have published as the stage's owner. */
  #lastPublisher: (FencingToken & { at: number }) | undefined;
  /** The last other instance to be seen with the lease, which may since have died. */
  #holder: { owner: string; at: number } | undefined;
  #claiming: Promise<void> | undefined;
  #claimedAt = -Infinity;

  constructor(connection: Connection, stage: string) {
    this.#connection = connection;
    this.#stage = stage;
    this.#lease = new Lease(connection, `stage.${subjectToken(stage)}`);
  }

  /** The token that goes on this instance's messages. Undefined from the moment that it may not publish. */
  get fencingToken(): FencingToken | undefined {
    const { term } = this.#lease;
    return term === undefined ? undefined : { owner: this.#connection.instance, term };
  }

  /** Whether another instance has lately published as the owner. */
  get hasRemoteOwner(): boolean {
    return this.#connection.session !== undefined && now() - (this.#lastPublisher?.at ?? -Infinity) < OWNER_TIMEOUT_MS;
  }

  /** Where the stage's requests go. */
  get owner(): string | undefined {
    if (this.#lease.term !== undefined) return this.#connection.instance;
    return this.#connection.session && this.#holder && now() - this.#holder.at < OWNER_TIMEOUT_MS
      ? this.#holder.owner
      : undefined;
  }

  /** Whether to accept a message. One with the term of a superseded owner is rejected. */
  accept({ owner, term }: FencingToken): boolean {
    const last = this.#lastPublisher, at = now();
    if (this.#lease.term !== undefined) return false;
    // Terms start again if NATS loses its store.
    if (last && term < last.term && at - last.at < LEASE_MS && last.at > this.#connection.since) return false;
    this.#lastPublisher = { owner, term, at };
    this.#holder = { owner, at };
    return true;
  }

  /** Call when the owner has resigned, or this instance has taken the lease. */
  forgetOwner(): void {
    this.#lastPublisher = this.#holder = undefined;
  }

  /** Call several times a second: renews the lease, or tries for it if `wanted`. */
  tick({ wanted, wasPlaying }: { wanted: boolean; wasPlaying: boolean }): void {
    const waited = now() - this.#claimedAt;
    if (this.fencingToken ? waited >= RENEW_MS : wanted && waited >= CLAIM_MS) this.tryAcquire(wasPlaying);
  }

  /** Takes the lease if it is free, and otherwise learns who has it. Never rejects. */
  tryAcquire(wasPlaying: boolean): Promise<void> {
    const { session, since } = this.#connection;
    const givesWay = !wasPlaying && this.#lastPublisher !== undefined && now() - since < HEAD_START_MS;
    if (!session || (!this.fencingToken && (this.hasRemoteOwner || givesWay))) return Promise.resolve();
    return this.#claiming ??= this.#claim().finally(() => this.#claiming = undefined);
  }

  release(): Promise<void> {
    return this.#lease.release();
  }

  async #claim(): Promise<void> {
    const { instance, log } = this.#connection, stage = this.#stage;
    this.#claimedAt = now();
    try {
      const owner = await this.#lease.claim();
      if (owner === instance) this.forgetOwner();
      else if (owner !== undefined) this.#holder = { owner, at: now() };
    } catch (error) {
      if (!this.#connection.session) return;
      log(`Cannot claim or renew the stage ${quote(stage)}: ${reasonOf(error)}.`, { event: "lease-failed", stage });
    }
  }
}
