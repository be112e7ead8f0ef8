import type { Subscription } from "@nats-io/transport-node";
import { containFault } from "../faults.ts";
import { now } from "../time.ts";
import type { Connection } from "./connection.ts";
import { type Message, subscribe } from "./messages.ts";

interface OnDemandOptions<Topic extends "feed" | "room"> {
  readonly topic: Topic;
  readonly stage: string;
  /** How long it outlasts its last viewer, who may come back with `Last-Event-ID`. */
  readonly lingerMs: number;
  onMessage(head: Message<Topic>, body: Uint8Array): void;
  /** Messages have stopped, because nobody wants them or the bus is down. */
  onEnd(): void;
}

/** Listens to one of a stage's topics while this instance has viewers for it, in whichever session is open. */
export class OnDemandSubscription<Topic extends "feed" | "room"> {
  readonly #connection: Connection;
  readonly #options: OnDemandOptions<Topic>;
  #subscription: Subscription | undefined;
  #watchedAt = -Infinity;

  constructor(connection: Connection, options: OnDemandOptions<Topic>) {
    this.#connection = connection;
    this.#options = options;
  }

  get isActive(): boolean {
    return this.#subscription !== undefined;
  }

  /** Call several times a second, and when a viewer has come. */
  tick(viewers: number): void {
    const { session, log } = this.#connection, { topic, stage, lingerMs, onMessage, onEnd } = this.#options;
    if (viewers > 0) this.#watchedAt = now();
    const isWanted = session !== undefined && now() - this.#watchedAt < lingerMs;
    if (this.#subscription && (!isWanted || this.#subscription.isClosed())) {
      this.close();
      onEnd();
    }
    if (!isWanted || this.#subscription) return;
    const onError = (error: unknown): void => void containFault(error, log, { stage });
    this.#subscription = subscribe(session, { topic, stage, onError }, onMessage);
  }

  close(): void {
    this.#subscription?.unsubscribe();
    this.#subscription = undefined;
  }
}
