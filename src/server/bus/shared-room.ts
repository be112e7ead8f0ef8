import type { Subscription } from "@nats-io/transport-node";
import { ROOM_LINGER_MS, type RoomFeed, type RoomUpdate } from "../../stage/room-feed.ts";
import type { RoomSink } from "../../stage/stage-room.ts";
import { containFault } from "../faults.ts";
import { now } from "../time.ts";
import type { Connection } from "./connection.ts";
import { publish, subscribe } from "./messages.ts";
import type { Ownership } from "./ownership.ts";
import type { RemoteViewers } from "./remote-viewers.ts";

/** Seconds. A new owner's first frames may be this far behind the old one's last, and are left out. */
const MAX_OVERLAP = 1;

export interface SharedRoomOptions {
  readonly stage: string;
  readonly feed: RoomFeed;
  readonly connection: Connection;
  readonly ownership: Ownership;
  readonly remote: RemoteViewers;
  /** Whether this instance's copy of the stage is the one that its listeners get. */
  isPlaying(): boolean;
}

/** A stage's room on the bus. The owner publishes it only while another instance has listeners. */
export class SharedRoom implements RoomSink {
  readonly #options: SharedRoomOptions;
  #subscription: Subscription | undefined;
  #heardAt = -Infinity;
  #heardRemotelyAt = -Infinity;

  constructor(options: SharedRoomOptions) {
    this.#options = options;
  }

  get listeners(): number {
    const { feed, remote, isPlaying } = this.#options;
    return isPlaying() ? feed.listeners + remote.listeners : 0;
  }

  update(update: RoomUpdate, json: Uint8Array): void {
    const { stage, connection, ownership: { fencingToken }, remote, isPlaying } = this.#options;
    if (!isPlaying()) return;
    this.#show(update, json);
    if (remote.listeners > 0) this.#heardRemotelyAt = now();
    if (!fencingToken || now() - this.#heardRemotelyAt > ROOM_LINGER_MS) return;
    publish(connection.require(), "room", stage, { ...fencingToken, update }, json);
  }

  /** Call several times a second, and when a listener has come. */
  tick(): void {
    const { stage, feed, connection: { session, log }, ownership, isPlaying } = this.#options;
    if (feed.listeners > 0) this.#heardAt = now();
    const isWanted = session !== undefined && now() - this.#heardAt < ROOM_LINGER_MS;
    if (this.#subscription && (!isWanted || this.#subscription.isClosed())) {
      this.close();
      if (!isPlaying()) feed.empty(now());
    }
    if (!isWanted || this.#subscription) return;
    const onError = (error: unknown): void => void containFault(error, log, { stage });
    this.#subscription = subscribe(session, { topic: "room", stage, onError }, ({ update, ...fencingToken }, json) => {
      if (ownership.accept(fencingToken)) this.#show(update, json);
    });
  }

  close(): void {
    this.#subscription?.unsubscribe();
    this.#subscription = undefined;
  }

  #show(update: RoomUpdate, json: Uint8Array): void {
    const { feed } = this.#options, behind = (feed.time ?? -Infinity) - update.time;
    if (behind <= 0 || behind > MAX_OVERLAP) feed.update(update, json, now());
    else if (update.people === 0) feed.empty(now());
  }
}
