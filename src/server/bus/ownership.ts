import { quote } from "../../errors.ts";
import { reasonOf } from "../store/files.ts";
import { now } from "../time.ts";
import type { Connection } from "./connection.ts";
import { Lease, RENEW_MS } from "./lease.ts";
import { tokenOf } from "./messages.ts";
import type { Signature } from "./messages.ts";
import { LEASE_MS } from "./session.ts";

/** An owner speaks every second. After this long without a word, the others begin to try for its lease. */
export const SILENCE_MS = 1500;
const CLAIM_MS = 200;
/** After an outage, whoever was playing the stage gets this long to take it back, with its recording and its scene. */
const HEAD_START_MS = 750;

/** Who owns one stage, as far as this instance knows. */
export class Ownership {
  readonly #connection: Connection;
  readonly #stage: string;
  readonly #lease: Lease;
  /** The last other instance to have spoken for the stage. */
  #speaker: (Signature & { at: number }) | undefined;
  /** The last other instance to be seen with the lease, which may since have died. */
  #holder: { owner: string; at: number } | undefined;
  #claiming: Promise<void> | undefined;
  #claimedAt = -Infinity;

  constructor(connection: Connection, stage: string) {
    this.#connection = connection;
    this.#stage = stage;
    this.#lease = new Lease(connection, `stage.${tokenOf(stage)}`);
  }

  /** What this instance signs its messages with. Undefined from the moment that it may not publish. */
  get signature(): Signature | undefined {
    const { term } = this.#lease;
    return term === undefined ? undefined : { owner: this.#connection.instance, term };
  }

  /** Whether another instance is being heard from. */
  get isSpokenFor(): boolean {
    return this.#connection.session !== undefined && now() - (this.#speaker?.at ?? -Infinity) < SILENCE_MS;
  }

  /** Where the stage's requests go. */
  get owner(): string | undefined {
    if (this.#lease.term !== undefined) return this.#connection.instance;
    return this.#connection.session && this.#holder && now() - this.#holder.at < SILENCE_MS
      ? this.#holder.owner
      : undefined;
  }

  /** Whether to believe a message. One from an owner that has been succeeded is not. */
  accept({ owner, term }: Signature): boolean {
    const last = this.#speaker, at = now();
    if (this.#lease.term !== undefined) return false;
    // Terms start again if NATS loses its store.
    if (last && term < last.term && at - last.at < LEASE_MS && last.at > this.#connection.since) return false;
    this.#speaker = { owner, term, at };
    this.#holder = { owner, at };
    return true;
  }

  /** The owner has said that it is leaving. */
  vacate(): void {
    this.#speaker = this.#holder = undefined;
  }

  /** Call several times a second: renews the lease, or tries for it if `wanted`. */
  tick({ wanted, wasPlaying }: { wanted: boolean; wasPlaying: boolean }): void {
    const waited = now() - this.#claimedAt;
    if (this.signature ? waited >= RENEW_MS : wanted && waited >= CLAIM_MS) this.seek(wasPlaying);
  }

  /** Takes the lease if it is free, and otherwise learns who has it. Never rejects. */
  seek(wasPlaying: boolean): Promise<void> {
    const { session, since } = this.#connection;
    const givesWay = !wasPlaying && this.#speaker !== undefined && now() - since < HEAD_START_MS;
    if (!session || (!this.signature && (this.isSpokenFor || givesWay))) return Promise.resolve();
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
      if (owner === instance) this.vacate();
      else if (owner !== undefined) this.#holder = { owner, at: now() };
    } catch (error) {
      if (!this.#connection.session) return;
      log(`Cannot claim or renew the stage ${quote(stage)}: ${reasonOf(error)}.`, { event: "lease-failed", stage });
    }
  }
}
