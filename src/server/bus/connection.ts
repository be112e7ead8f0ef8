import { HttpRefusal } from "../http/problem.ts";
import type { Log } from "../log.ts";
import { reasonOf } from "../system-errors.ts";
import { now, sleep } from "../time.ts";
import type { BusAddress } from "./address.ts";
import { Session } from "./session.ts";

const RETRY_MS = 250;

export const busRefusal = (detail: string, code = "bus-down"): HttpRefusal =>
  new HttpRefusal(503, code, detail, { "retry-after": "1" });

/** This instance's connection to NATS. It opens a new session whenever the last one closes. */
export class Connection {
  /** New with each run, so that a restarted instance is not taken for the holder of its old leases. */
  readonly instance = crypto.randomUUID().slice(0, 8);
  readonly #address: BusAddress;
  readonly #stop = new AbortController();
  #session: Session | undefined;
  #running: Promise<void> | undefined;
  /** When the present session began. */
  since = 0;

  constructor(address: BusAddress, readonly log: Log) {
    this.#address = address;
  }

  /** Undefined while NATS is out of reach. */
  get session(): Session | undefined {
    return this.#session?.isOpen ? this.#session : undefined;
  }

  require(): Session {
    const { session } = this;
    if (session) return session;
    throw busRefusal("The bus is down, so nothing can be changed: try again once NATS is back. The log has the cause.");
  }

  /** Resolves after the first attempt, however that went. `prepare` is called at the start of every session. */
  open(prepare: (session: Session) => void): Promise<void> {
    return new Promise((onAttempt) => this.#running = this.#run(prepare, onAttempt));
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await this.session?.nats.flush().catch(() => {});
    await this.session?.nats.close();
    await this.#running;
  }

  async #run(prepare: (session: Session) => void, onAttempt: () => void): Promise<void> {
    const { signal } = this.#stop, { instance, log } = this, bus = this.#address.servers.join(", ");
    while (!signal.aborted) {
      let reason: unknown;
      try {
        const session = await Session.open(this.#address, instance);
        if (signal.aborted) return await session.nats.close();
        prepare(session);
        this.#session = session;
        this.since = now();
        log(`Joined the bus at ${bus} as ${instance}.`, { level: "info", event: "bus-joined", instance });
        onAttempt();
        reason = await session.nats.closed() ?? "the connection closed";
      } catch (error) {
        reason = error;
      }
      if (signal.aborted) return;
      log(`The bus at ${bus} is down (${reasonOf(reason)}). Trying again.`, { event: "bus-down" });
      onAttempt();
      await sleep(RETRY_MS, signal);
    }
  }
}
