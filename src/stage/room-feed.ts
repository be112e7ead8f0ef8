import { changesBetween, type PersonState, type RoomEvent } from "../solve/room/document.ts";
import { type FeedPeople, peopleEvent, type RoomNotice, roomNotice, stateEvent } from "./events.ts";
import type { FeedEvent } from "./events.ts";
import type { Subscription } from "./feed.ts";
import type { StageStatus } from "./protocol.ts";
import { Viewer } from "./viewer.ts";

/** How many events a listener can miss and still get them all by `Last-Event-ID`. */
const BACKLOG_EVENTS = 256;
/** Milliseconds for which the room is kept up after its last listener, who may be reconnecting. */
export const ROOM_LINGER_MS = 3000;

/**
 * What a feed needs to know of a frame of the room, besides its JSON. It says how people are, and not what has changed,
 * so the events come out right even if frames are lost on the way, or come from another instance than before.
 */
export interface RoomUpdate {
  /** Stage time, in seconds. */
  readonly time: number;
  readonly people: number;
  /** Of those who have entered. */
  readonly standings: readonly PersonState[];
  readonly jumps: readonly RoomEvent[];
}

/** Hands the room's people and events to its listeners, and waits for none of them. */
export class RoomFeed {
  readonly #listeners = new Set<Viewer>();
  /** An id is this and the number of events so far. */
  readonly #idPrefix = `${crypto.randomUUID().slice(0, 8)}-`;
  #eventCount = 0;
  readonly #backlog: RoomNotice[] = [];
  #states: readonly PersonState[] = [];
  #latest: FeedPeople | undefined;
  #dropped = 0;

  get listeners(): number {
    return this.#listeners.size;
  }

  get droppedFrames(): number {
    return this.#dropped;
  }

  /** That of the latest frame. */
  get time(): number | undefined {
    return this.#latest?.time;
  }

  /** A new listener, with the status, any events that it has missed, and whoever is there already waiting. */
  subscribe(subscription: Subscription, status: () => StageStatus, now: number): Viewer {
    const listener = new Viewer(subscription, (frames) => this.#dropped += frames), { lastEventId } = subscription;
    this.#listeners.add(listener);
    const seen = lastEventId?.startsWith(this.#idPrefix) ? Number(lastEventId.slice(this.#idPrefix.length)) : NaN;
    const missed = seen < this.#eventCount ? this.#backlog.slice(seen - this.#eventCount) : [];
    const latest = this.#latest && (lastEventId || this.#latest.people > 0) ? [this.#latest] : [];
    for (const event of [stateEvent("status", status(), true), ...missed, ...latest]) listener.offer(event, now);
    return listener;
  }

  unsubscribe(listener: Viewer): void {
    this.#listeners.delete(listener);
  }

  status(status: StageStatus, now: number): void {
    if (this.#listeners.size > 0) this.#send(stateEvent("status", status), now);
  }

  /** `json` is the frame's. Its events go first. */
  update({ time, people, standings, jumps }: RoomUpdate, json: Uint8Array, now: number): void {
    const events = [...changesBetween(this.#states, standings, time), ...jumps];
    this.#states = standings;
    for (const event of events) {
      const notice = roomNotice(event, this.#idPrefix + ++this.#eventCount);
      if (this.#backlog.push(notice) > BACKLOG_EVENTS) this.#backlog.shift();
      this.#send(notice, now);
    }
    const metadata = { id: this.#idPrefix + this.#eventCount, time, people, eventful: events.length > 0 };
    this.#send(this.#latest = peopleEvent(metadata, json), now);
  }

  /** Call when updates stop coming: everyone leaves, or listeners would be left with frozen people. */
  empty(now: number): void {
    if (!this.#latest?.people) return;
    const { time } = this.#latest, json = new TextEncoder().encode(JSON.stringify({ time, people: [] }));
    this.update({ time, people: 0, standings: [], jumps: [] }, json, now);
  }

  end(): void {
    for (const listener of this.#listeners) listener.end();
    this.#listeners.clear();
  }

  #send(event: FeedEvent, now: number): void {
    for (const listener of this.#listeners) listener.offer(event, now);
  }
}
