import { PoseEvent } from "../../stage/events.ts";
import type { FeedPose } from "../../stage/events.ts";
import type { Feed } from "../../stage/feed.ts";
import type { Cast, StageCamera } from "../../stage/protocol.ts";
import { digest } from "../store/files.ts";
import { now } from "../time.ts";

/** Seconds from the last pose to the one that empties the stage. */
const INSTANT = 0.001;

export interface KnownCast {
  readonly cast: Cast;
  readonly digest: string;
}

export const knownCast = (cast: Cast): KnownCast => ({ cast, digest: digest(JSON.stringify(cast)) });

/** What this instance's viewers see of a stage: one unbroken feed, whichever instance makes it. */
export class Screen {
  readonly #feed: Feed;
  #cast: KnownCast;
  #camera: StageCamera | undefined;
  #latest: { time: number; at: number } | undefined;
  #isPeopled = false;

  constructor(feed: Feed, cast: KnownCast) {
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
  get timeByNow(): number | undefined {
    return this.#latest && this.#latest.time + (now() - this.#latest.at) / 1000;
  }

  showCast(cast: KnownCast): void {
    if (cast.digest === this.#cast.digest) return;
    this.#cast = cast;
    this.#feed.cast(cast.cast, now());
  }

  showCamera(camera: StageCamera | undefined): void {
    if (JSON.stringify(camera) === JSON.stringify(this.#camera)) return;
    this.#camera = camera;
    this.#feed.camera(camera, now());
  }

  /** Refuses a pose that would take time back. */
  showPose(pose: FeedPose): boolean {
    if (pose.time < (this.time ?? -Infinity)) return false;
    this.reach(pose.time);
    this.#isPeopled = pose.people > 0;
    this.#feed.relay(pose, now());
    return true;
  }

  reach(time: number | undefined): void {
    if (time !== undefined && time > (this.time ?? -Infinity)) this.#latest = { time, at: now() };
  }

  /** Call when poses stop coming, or viewers would be left with a frozen person. */
  empty(): void {
    if (!this.#isPeopled) return;
    const played = { frame: { time: this.time! + INSTANT, poses: [] }, skeletons: [], camera: this.#camera };
    this.showPose(new PoseEvent(`gap-${Math.round(now()).toString(36)}`, { ...played, receivedAt: now() }));
  }
}
