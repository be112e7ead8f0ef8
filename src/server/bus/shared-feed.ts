import { type PlayedFrame, relayedPose } from "../../stage/events.ts";
import type { Feed } from "../../stage/feed.ts";
import type { Cast } from "../../stage/protocol.ts";
import { JsonText } from "../../text/json-text.ts";
import { ContinuousFeed, hashCast, type HashedCast } from "./continuous-feed.ts";
import { type Message, publish } from "./messages.ts";
import { OnDemandSubscription } from "./on-demand-subscription.ts";
import type { StageShare } from "./stage-role.ts";

const LINGER_MS = 3000;

/** A stage's casts and poses on the bus. The owner publishes them only while another instance has viewers. */
export class SharedFeed {
  /** What this instance's viewers get, whoever plays the stage. */
  readonly output: ContinuousFeed;
  readonly #share: StageShare;
  readonly #feed: Feed;
  readonly #subscription: OnDemandSubscription<"feed">;
  /** That of this instance's copy of the stage. */
  #ownCast: HashedCast;

  constructor(share: StageShare, feed: Feed, cast: Cast) {
    this.#share = share;
    this.#feed = feed;
    this.#ownCast = hashCast(cast);
    this.output = new ContinuousFeed(feed, this.#ownCast);
    this.#subscription = new OnDemandSubscription(share.connection, {
      topic: "feed",
      stage: share.stage,
      lingerMs: LINGER_MS,
      onMessage: (head, body) => this.#relay(head, body),
      onEnd: () => {
        this.showOwnCast();
        if (share.role() === "relay") this.output.sendEmptyFrame();
      },
    });
  }

  /** Those who get the poses of this instance's copy, on any instance. */
  get viewers(): number {
    const role = this.#share.role(), own = this.#feed.viewers;
    return role === "owner" ? own + this.#share.audience.viewers : role === "alone" ? own : 0;
  }

  cast(cast: Cast): void {
    this.#ownCast = hashCast(cast);
    // A relay's viewers get the owner's cast, which comes in order with its poses.
    if (this.#share.role() !== "relay" || !this.#subscription.isActive) this.showOwnCast();
    if (this.#share.audience.viewers > 0) this.publishCast();
  }

  pose(played: PlayedFrame): void {
    const { stage, connection, ownership: { fencingToken }, audience, isPlaying } = this.#share;
    if (!isPlaying()) return;
    const event = this.#feed.createPoseEvent(played), { id, time, people, eventful } = event;
    if (!this.output.sendPose(event) || !fencingToken || audience.viewers === 0) return;
    const head = { ...fencingToken, cast: this.#ownCast.digest, pose: { id, time, people, eventful } };
    publish(connection.require(), "feed", stage, head, event.bytes(true));
  }

  showOwnCast(): void {
    this.output.sendCast(this.#ownCast);
  }

  /** Does nothing unless this instance is the owner, nor if `known` is the digest of its cast. */
  publishCast(known?: string): void {
    const { stage, connection, ownership: { fencingToken } } = this.#share, { cast, digest } = this.#ownCast;
    if (!fencingToken || digest === known) return;
    publish(connection.require(), "feed", stage, { ...fencingToken, cast: digest }, cast.bytes);
  }

  /** Call several times a second, and when a viewer has come. */
  tick(): void {
    this.#subscription.tick(this.#feed.viewers);
  }

  close(): void {
    this.#subscription.close();
  }

  #relay({ cast, pose, ...fencingToken }: Message<"feed">, body: Uint8Array): void {
    if (!this.#share.ownership.accept(fencingToken)) return;
    if (!pose) return this.output.sendCast({ cast: new JsonText(body), digest: cast });
    if (cast === this.output.castDigest && this.output.sendPose(relayedPose(pose, body))) return;
    // The report tells the owner which cast and time our viewers have.
    this.#share.audience.reportSoon();
  }
}
