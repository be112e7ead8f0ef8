import { ROOM_LINGER_MS, type RoomFeed, type RoomUpdate } from "../../stage/room-feed.ts";
import type { RoomSink } from "../../stage/stage-room.ts";
import { now } from "../time.ts";
import { publish } from "./messages.ts";
import { OnDemandSubscription } from "./on-demand-subscription.ts";
import type { StageShare } from "./stage-role.ts";

/** Seconds. A new owner's first frames may be this far behind the old one's last, and are left out. */
const MAX_OVERLAP = 1;

/** A stage's room on the bus. The owner publishes it only while another instance has listeners. */
export class SharedRoom implements RoomSink {
  readonly #share: StageShare;
  readonly #feed: RoomFeed;
  readonly #subscription: OnDemandSubscription<"room">;
  #heardRemotelyAt = -Infinity;

  constructor(share: StageShare, feed: RoomFeed) {
    this.#share = share;
    this.#feed = feed;
    this.#subscription = new OnDemandSubscription(share.connection, {
      topic: "room",
      stage: share.stage,
      lingerMs: ROOM_LINGER_MS,
      onMessage: ({ update, ...fencingToken }, json) => {
        if (share.ownership.accept(fencingToken)) this.#show(update, json);
      },
      onEnd(): void {
        if (!share.isPlaying()) feed.empty(now());
      },
    });
  }

  get listeners(): number {
    return this.#share.isPlaying() ? this.#feed.listeners + this.#share.audience.listeners : 0;
  }

  update(update: RoomUpdate, json: Uint8Array): void {
    const { stage, connection, ownership: { fencingToken }, audience, isPlaying } = this.#share;
    if (!isPlaying()) return;
    this.#show(update, json);
    if (audience.listeners > 0) this.#heardRemotelyAt = now();
    if (!fencingToken || now() - this.#heardRemotelyAt > ROOM_LINGER_MS) return;
    publish(connection.require(), "room", stage, { ...fencingToken, update }, json);
  }

  /** Call several times a second, and when a listener has come. */
  tick(): void {
    this.#subscription.tick(this.#feed.listeners);
  }

  close(): void {
    this.#subscription.close();
  }

  #show(update: RoomUpdate, json: Uint8Array): void {
    const feed = this.#feed, behind = (feed.time ?? -Infinity) - update.time;
    if (behind <= 0 || behind > MAX_OVERLAP) feed.update(update, json, now());
    else if (update.people === 0) feed.empty(now());
  }
}
