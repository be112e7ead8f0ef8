import { jetstream, JetStreamApiError } from "@nats-io/jetstream";
import { Kvm } from "@nats-io/kv";
import type { KV } from "@nats-io/kv";
import { Objm } from "@nats-io/obj";
import type { ObjectStore } from "@nats-io/obj";
import { headers, nanos } from "@nats-io/transport-node";
import type { NatsConnection } from "@nats-io/transport-node";
import { joinPieces, type Pieces } from "../pieces.ts";
import { inSlices, yieldToEventLoop } from "../time.ts";
import type { BusAddress } from "./address.ts";
import { connect } from "./transport.ts";

/** Milliseconds after its last renewal at which NATS forgets a lease. */
export const LEASE_MS = 3000;
const TIMEOUT_MS = 2000;
/** With two unanswered pings allowed, a cut cable is noticed in about 3 s. */
const PING_MS = 1000;
/** A parcel's sender or reader deletes it. It expires after this long in case both die first. */
const PARCEL_TTL_MS = 5 * 60_000;
/** Room for a message's NATS headers, which count against the server's limit. */
const HEADER_BYTES = 1024;
const CATALOGUE = "posewire-catalogue";

interface Stores {
  readonly leases: KV;
  /** Stages' settings, and the manifests of rigs, clips and items. */
  readonly catalogue: KV;
  readonly files: ObjectStore;
  /** Requests and answers that are too large for one message. */
  readonly parcels: ObjectStore;
}

/**
 * One connection to NATS. It is never resumed, so nothing that was said before an outage can arrive after it, and
 * stores that NATS has lost are made again by the next.
 */
export class Session {
  readonly #closed = new AbortController();

  private constructor(readonly nats: NatsConnection, readonly stores: Stores) {
    nats.closed().then(() => this.#closed.abort());
  }

  static async open({ servers, tls, credentials }: BusAddress, instance: string): Promise<Session> {
    const nats = await connect({
      ...credentials,
      ...tls && { tls: {} },
      servers: [...servers],
      name: `posewire-${instance}`,
      reconnect: false,
      noEcho: true,
      timeout: TIMEOUT_MS,
      pingInterval: PING_MS,
      maxPingOut: 2,
      noAsyncTraces: true,
    });
    try {
      if (!nats.info?.jetstream) throw new Error("JetStream is off, so start nats-server with -js");
      const client = jetstream(nats, { timeout: TIMEOUT_MS }), kv = new Kvm(client), objects = new Objm(client);
      const openStores = async (): Promise<Stores> => ({
        // A direct read may come from a replica that is behind.
        leases: await kv.create("posewire-leases", { ttl: LEASE_MS, allow_direct: false }),
        catalogue: await kv.create(CATALOGUE, { allow_direct: false }),
        files: await objects.create("posewire-files"),
        parcels: await objects.create("posewire-parcels", { ttl: nanos(PARCEL_TTL_MS) }),
      });
      // Instances that make the stores at the same moment can be refused, and then find them made.
      const retry = (error: unknown): Promise<Stores> =>
        error instanceof JetStreamApiError ? openStores() : Promise.reject(error);
      return new Session(nats, await openStores().catch(retry));
    } catch (error) {
      await nats.close();
      throw error;
    }
  }

  get isOpen(): boolean {
    return !this.nats.isClosed();
  }

  /** The most that one message may hold: a little under 1 MB, unless the server says otherwise. */
  get maxBytes(): number {
    return (this.nats.info?.max_payload ?? 1024 * 1024) - HEADER_BYTES;
  }

  /** Rejects when the connection closes, which a half-read stream would otherwise wait out for ever. */
  whileOpen<T>(work: Promise<T>): Promise<T> {
    const { signal } = this.#closed;
    return new Promise((resolve, reject) => {
      const fail = (): void => reject(new Error("The connection closed"));
      signal.addEventListener("abort", fail);
      work.then(resolve, reject).finally(() => signal.removeEventListener("abort", fail));
      if (signal.aborted) fail();
    });
  }

  /** Leaves the marker that `KV.delete` does, but with a `tombstone` in it. Returns its revision. */
  async deleteFromCatalogue(key: string, tombstone: string, previousSeq: number): Promise<number> {
    const marker = headers(), client = jetstream(this.nats, { timeout: TIMEOUT_MS });
    marker.set("KV-Operation", "DEL");
    const options = { headers: marker, expect: { lastSubjectSequence: previousSeq } };
    return (await client.publish(`$KV.${CATALOGUE}.${key}`, tombstone, options)).seq;
  }

  /** Stores bytes under a new name, and returns it. */
  async put(store: "files" | "parcels", pieces: Pieces): Promise<string> {
    const name = crypto.randomUUID();
    // The client hashes what it is given, in JavaScript.
    async function* slowly(): AsyncGenerator<Uint8Array> {
      for (const piece of pieces) {
        yield piece;
        await yieldToEventLoop();
      }
    }
    await this.whileOpen(this.stores[store].put({ name }, ReadableStream.from(slowly())));
    return name;
  }

  async get(store: "files" | "parcels", name: string): Promise<Uint8Array> {
    const object = await this.stores[store].get(name);
    if (!object) throw new Error(`The object ${name} is gone`);
    // The stream fails with the same error.
    object.error.catch(() => {});
    return await inSlices(joinPieces(await this.whileOpen(Array.fromAsync(object.data))));
  }

  /** Nothing names the object any more, so failing to remove it costs only space. */
  async discard(store: "files" | "parcels", name: string | undefined): Promise<void> {
    if (name !== undefined) await this.stores[store].delete(name).catch(() => {});
  }
}
