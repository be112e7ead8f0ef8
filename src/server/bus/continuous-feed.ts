import { type FeedPose, PoseEvent } from "../../stage/events.ts";
import type { Feed } from "../../stage/feed.ts";
import type { Cast, StageCamera } from "../../stage/protocol.ts";
import { joinBytes } from "../../text/bytes.ts";
import { jsonPieces, JsonText } from "../../text/json-text.ts";
import { digest } from "../digest.ts";
import { now } from "../time.ts";

/** Seconds from the last pose to the one that empties the stage. */
const EMPTY_FRAME_DELAY = 0.001;

export interface HashedCast {
  readonly cast: JsonText;
  readonly digest: string;
}

export function hashCast(cast: Cast): HashedCast {
  const bytes = joinBytes(jsonPieces(cast));
  return { cast: new JsonText(bytes), digest: digest(bytes) };
}

/** A stage's feed for this instance's viewers. It stays continuous when the stage's owner changes. */
export class ContinuousFeed {
  readonly #feed: Feed;
  #cast: HashedCast;
  #camera: StageCamera | undefined;
  #latest: { time: number; at: number } | undefined;
  #hasPeople = false;

  constructor(feed: Feed, cast: HashedCast) {
    this.#feed = feed;
    this.#cast = cast;
  }

  get castDigest(): string {
    return this.#cast.digest;
  }

  get camera(): StageCamera | undefined {
    return this.#camera;
  }

  /** The latest stage time that is known, in seconds. */
  get time(): number | undefined {
    return this.#latest?.time;
  }

  /** What the stage's time would be by now if it had run on. */
  get extrapolatedTime(): number | undefined {
    return this.#latest && this.#latest.time + (now() - this.#latest.at) / 1000;
  }

  sendCast(cast: HashedCast): void {
    if (cast.digest === this.#cast.digest) return;
    this.#cast = cast;
    this.#feed.cast(cast.cast, now());
  }

  sendCamera(camera: StageCamera | undefined): void {
    if (JSON.stringify(camera) === JSON.stringify(this.#camera)) return;
    this.#camera = camera;
    this.#feed.camera(camera, now());
  }

  /** Refuses a pose that would take time back. */
  sendPose(pose: FeedPose): boolean {
    if (pose.time < (this.time ?? -Infinity)) return false;
    this.advanceTo(pose.time);
    this.#hasPeople = pose.people > 0;
    this.#feed.relay(pose, now());
    return true;
  }

  advanceTo(time: number | undefined): void {
    if (time !== undefined && time > (this.time ?? -Infinity)) this.#latest = { time, at: now() };
  }

  /** Call when poses stop coming, or viewers would be left with a frozen person. */
  sendEmptyFrame(): void {
    if (!this.#hasPeople) return;
    const played = { frame: { time: this.time! + EMPTY_FRAME_DELAY, poses: [] }, skeletons: [], camera: this.#camera };
    this.sendPose(new PoseEvent(`gap-${Math.round(now()).toString(36)}`, { ...played, receivedAt: now() }));
  }
}
