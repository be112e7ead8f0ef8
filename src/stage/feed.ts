import type { JsonText } from "../text/json-text.ts";
import { PoseEvent, stateEvent } from "./events.ts";
import type { FeedEvent, FeedPose, PlayedFrame, StateEvent } from "./events.ts";
import type { Cast, StageCamera, StageStatus } from "./protocol.ts";
import { Viewer } from "./viewer.ts";
import type { ViewerOptions } from "./viewer.ts";

/** How many poses a viewer can miss and still get them all by `Last-Event-ID`: 3 s at the sensor's rate. */
const BACKLOG_POSES = 90;
/** Of a crowd, fewer are kept: this many characters in all. */
const BACKLOG_CHARACTERS = 10_000;

export interface Subscription extends ViewerOptions {
  readonly lastEventId?: string;
}

/** Hands a stage's events to its viewers, and waits for none of them. */
export class Feed {
  readonly #viewers = new Set<Viewer>();
  /** Tells this feed's ids from those that a viewer got before the service restarted. */
  readonly #idPrefix: string;
  #cast: StateEvent;
  #camera: StateEvent | undefined;
  /** The latest poses, all for the current cast. */
  #backlog: FeedPose[] = [];
  #poses = 0;
  #dropped = 0;

  constructor(cast: Cast, now: number) {
    this.#idPrefix = Math.round(now).toString(36);
    this.#cast = stateEvent("cast", cast);
  }

  get viewers(): number {
    return this.#viewers.size;
  }

  get droppedPoses(): number {
    return this.#dropped;
  }

  /** A new viewer, with all that it needs in order to draw the stage already waiting. */
  subscribe(subscription: Subscription, status: () => StageStatus, now: number): Viewer {
    const viewer = new Viewer(subscription, (poses) => this.#dropped += poses);
    this.#viewers.add(viewer);
    const events = [this.#cast, stateEvent("status", status()), ...this.#missed(subscription.lastEventId)];
    // One that is coming back may have missed the camera's withdrawal.
    if (this.#camera || subscription.lastEventId) events.push(this.#camera ?? stateEvent("camera", null));
    for (const event of events) viewer.offer(event, now);
    return viewer;
  }

  unsubscribe(viewer: Viewer): void {
    this.#viewers.delete(viewer);
  }

  cast(cast: Cast | JsonText, now: number): void {
    this.#backlog = [];
    this.#send(this.#cast = stateEvent("cast", cast), now);
  }

  status(status: StageStatus, now: number): void {
    this.#send(stateEvent("status", status), now);
  }

  camera(camera: StageCamera | undefined, now: number): void {
    const event = stateEvent("camera", camera ?? null);
    this.#camera = camera && event;
    this.#send(event, now);
  }

  pose(played: PlayedFrame, now: number): void {
    this.relay(this.createPoseEvent(played), now);
  }

  /** The frame as an event with this feed's next id. */
  createPoseEvent(played: PlayedFrame): FeedPose {
    return new PoseEvent(`${this.#idPrefix}-${++this.#poses}`, played);
  }

  /** Sends a pose that has its id, whichever feed gave it that. */
  relay(event: FeedPose, now: number): void {
    // One more than can be missed, since the last that was seen has to be there too.
    const kept = 1 + Math.min(BACKLOG_POSES, Math.floor(BACKLOG_CHARACTERS / event.people));
    while (this.#backlog.length >= kept) this.#backlog.shift();
    this.#backlog.push(event);
    this.#send(event, now);
  }

  end(): void {
    for (const viewer of this.#viewers) viewer.end();
    this.#viewers.clear();
  }

  #send(event: FeedEvent, now: number): void {
    for (const viewer of this.#viewers) viewer.offer(event, now);
  }

  #missed(lastEventId: string | undefined): FeedPose[] {
    const newest = this.#backlog.slice(-1);
    if (!lastEventId) return newest.filter((event) => event.people > 0);
    const seen = this.#backlog.findIndex((event) => event.id === lastEventId);
    return seen < 0 ? newest : this.#backlog.slice(seen + 1);
  }
}
