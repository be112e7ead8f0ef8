import type { Subscription } from "@nats-io/transport-node";
import { listWarnings, quote, warningsOf } from "../../errors.ts";
import { relayedPose } from "../../stage/events.ts";
import type { PlayedFrame } from "../../stage/events.ts";
import type { Feed } from "../../stage/feed.ts";
import type { Cast, StageCamera, StageStatus } from "../../stage/protocol.ts";
import type { StageLink } from "../../stage/stage.ts";
import { JsonText } from "../../text/json-text.ts";
import { startPlaying } from "../cluster.ts";
import type { StageTasks } from "../cluster.ts";
import { containFault } from "../faults.ts";
import type { StageHost } from "../stages/stage-host.ts";
import { now } from "../time.ts";
import { SerialQueue } from "../serial-queue.ts";
import { RemoteViewers } from "./remote-viewers.ts";
import { SharedRoom } from "./shared-room.ts";
import type { Connection } from "./connection.ts";
import { publish, subscribe } from "./messages.ts";
import type { Message } from "./messages.ts";
import { Ownership } from "./ownership.ts";
import { ContinuousFeed, hashCast } from "./continuous-feed.ts";
import type { HashedCast } from "./continuous-feed.ts";

const REPORT_MS = 1000;
/** A relay goes on listening for this long after its last viewer, who may come back with `Last-Event-ID`. */
const LINGER_MS = 3000;
/** With the bus down, a stage plays here for this long after each post of frames. */
const ALONE_MS = 2000;

/**
 * - `owner`: it has the lease, plays the stage and publishes it.
 * - `relay`: it passes on what another instance publishes.
 * - `alone`: the bus is down and frames are being posted here, so it plays them for its own viewers.
 * - `waiting`: it knows of nobody who is playing the stage.
 */
type StageRole = "owner" | "relay" | "alone" | "waiting";

const WARNINGS = {
  alone: {
    code: "bus-down",
    message: "The bus is down: only this instance's viewers see these frames, and nothing can be changed. Check NATS.",
  },
  down: {
    code: "bus-down",
    message: "The bus is down: frames posted to other instances do not arrive, and nothing can be changed. Check NATS.",
  },
  vacant: { code: "no-owner", message: "No instance is playing this stage: one should take it over within seconds." },
};
const IDLE = { state: "no-bridge", source: null, simulated: false, bridge: "absent", fps: 0 } as const;

/** One stage on the bus. Every instance has its own copy of the stage, but viewers see only that of the owner. */
export class SharedStage implements StageLink {
  readonly ownership: Ownership;
  readonly #host: StageHost;
  readonly #connection: Connection;
  readonly #feed: Feed;
  readonly #output: ContinuousFeed;
  readonly #room: SharedRoom;
  readonly #remoteViewers = new RemoteViewers();
  readonly #transitions = new SerialQueue();
  #ownCast: HashedCast;
  #ownerStatus: StageStatus | undefined;
  #appliedRole: StageRole = "waiting";
  /** This copy was the last to play, as far as we know, and still has its recording and replay. */
  #isPlaying = false;
  #aloneUntil = -Infinity;
  #watchedAt = -Infinity;
  #subscription: Subscription | undefined;
  #reported = { viewers: 0, listeners: 0, at: -Infinity };
  tasks: StageTasks | undefined;

  constructor(host: StageHost, connection: Connection) {
    const { feed, cast } = host.stage.linkTo(this);
    this.#host = host;
    this.#connection = connection;
    this.#feed = feed;
    this.#ownCast = hashCast(cast);
    this.#output = new ContinuousFeed(feed, this.#ownCast);
    this.ownership = new Ownership(connection, host.stage.name);
    this.#room = host.stage.room.sink = new SharedRoom({
      stage: host.stage.name,
      feed: host.stage.roomFeed,
      connection,
      ownership: this.ownership,
      remote: this.#remoteViewers,
      isPlaying: () => this.#role === this.#appliedRole && (this.#role === "owner" || this.#role === "alone"),
    });
  }

  get #name(): string {
    return this.#host.stage.name;
  }

  get #role(): StageRole {
    if (this.ownership.fencingToken) return "owner";
    if (this.ownership.hasRemoteOwner) return "relay";
    return !this.#connection.session && now() < this.#aloneUntil ? "alone" : "waiting";
  }

  /** Another instance has tasks for this stage, and this one has neither tasks nor a recording to finish. */
  get #shouldYield(): boolean {
    return !this.tasks && this.#remoteViewers.hasEager && !this.#host.stage.ownStatus(now()).recording;
  }

  // Events from this instance's copy of the stage.

  get viewers(): number {
    const role = this.#role;
    return role === "owner"
      ? this.#feed.viewers + this.#remoteViewers.viewers
      : role === "alone"
      ? this.#feed.viewers
      : 0;
  }

  cast(cast: Cast): void {
    this.#ownCast = hashCast(cast);
    // A relay's viewers get the owner's cast, which comes in order with its poses.
    if (this.#role !== "relay" || !this.#subscription) this.#output.sendCast(this.#ownCast);
    if (this.#remoteViewers.viewers > 0) this.#publishCast();
  }

  status(status: StageStatus): void {
    if (this.#role !== "relay") this.#showStatus(status);
    this.#publishState(status);
  }

  camera(camera: StageCamera | undefined, at: number): void {
    if (this.#role !== "owner") return;
    this.#output.sendCamera(camera);
    this.#publishState(this.#host.stage.status(at));
  }

  pose(played: PlayedFrame): void {
    const role = this.#role, { fencingToken } = this.ownership;
    if (role !== this.#appliedRole || (role !== "owner" && role !== "alone")) return;
    const event = this.#feed.createPoseEvent(played), { id, time, people, eventful } = event;
    if (!this.#output.sendPose(event) || !fencingToken || this.#remoteViewers.viewers === 0) return;
    const head = { ...fencingToken, cast: this.#ownCast.digest, pose: { id, time, people, eventful } };
    publish(this.#connection.require(), "feed", this.#name, head, event.bytes(true));
  }

  report(own: StageStatus): StageStatus {
    const role = this.#role, { instance, session } = this.#connection;
    const bus = { connected: session !== undefined, instance, owner: this.ownership.owner ?? null };
    if (role === "relay") return { ...this.#ownerStatus ?? own, bus };
    if (role === "alone") return { ...own, bus, ...listWarnings([WARNINGS.alone, ...warningsOf(own)]) };
    if (role === "waiting") {
      const warnings = !session ? [WARNINGS.down] : this.#ownerStatus && own.viewers > 0 ? [WARNINGS.vacant] : [];
      return { ...own, ...IDLE, people: [], inView: [], bus, ...listWarnings(warnings) };
    }
    const { viewers, listeners, droppedPoses } = this.#remoteViewers;
    return { ...own, viewers: own.viewers + viewers + listeners, droppedPoses: own.droppedPoses + droppedPoses, bus };
  }

  // Messages from the other instances.

  onState(state: Message<"state">): void {
    if (state.hasBeenLive) this.#host.stage.hasBeenLive = true;
    if (!this.ownership.accept(state)) return;
    this.#output.advanceTo(state.time);
    if (!state.status) return this.ownership.forgetOwner();
    // An owner of an earlier version sends no codes.
    this.#ownerStatus = { ...state.status, ...listWarnings(warningsOf(state.status)) };
    this.#host.stage.setCamera(state.camera, now());
    this.#output.sendCamera(state.camera);
    // The room's last frame may have been lost, or have come from an owner before this one.
    if (state.status.source === null) this.#host.stage.roomFeed.empty(now());
    this.#showStatus(this.#host.stage.status(now()));
  }

  onAudience(report: Message<"audience">): void {
    if (report.hasBeenLive) this.#host.stage.hasBeenLive = true;
    this.#remoteViewers.record(report);
    if (this.#role !== "owner" || report.viewers === 0) return;
    if (report.cast !== this.#ownCast.digest) this.#publishCast();
    if (report.time !== undefined && report.time > (this.#output.time ?? -Infinity)) {
      this.#output.advanceTo(report.time);
      this.#host.stage.resumeFrom(report.time);
    }
  }

  #onFeed({ cast, pose, ...fencingToken }: Message<"feed">, body: Uint8Array): void {
    if (!this.ownership.accept(fencingToken)) return;
    if (!pose) return this.#output.sendCast({ cast: new JsonText(body), digest: cast });
    if (cast === this.#output.castDigest && this.#output.sendPose(relayedPose(pose, body))) return;
    // The next tick tells the owner what our viewers have.
    this.#reported.at = -Infinity;
  }

  // This instance's role.

  /** Finds an owner for a request, or becomes it. */
  async findOwner(): Promise<void> {
    if (!this.#shouldYield) await this.ownership.tryAcquire(this.#isPlaying);
    await this.reconcile();
  }

  /** Call before playing frames that were posted while the bus is down. */
  playAlone(): Promise<void> | undefined {
    this.#aloneUntil = now() + ALONE_MS;
    return this.reconcile();
  }

  /** Call several times a second, and when a viewer has come. */
  tick(): void {
    this.#remoteViewers.dropExpired();
    const shouldYield = this.#shouldYield, isNeeded = this.#host.stage.viewers > 0 || this.tasks !== undefined;
    if (shouldYield && this.ownership.fencingToken) this.resign();
    else this.ownership.tick({ wanted: !shouldYield && (isNeeded || this.#isPlaying), wasPlaying: this.#isPlaying });
    this.reconcile();
    this.#updateSubscription();
    this.#room.tick();
    this.#publishAudience();
  }

  /** Lets another instance take over at once. */
  resign(): Promise<void> {
    this.#publishState(undefined);
    return this.ownership.release();
  }

  close(): Promise<void> {
    this.#host.sendTo({});
    this.#subscription?.unsubscribe();
    this.#room.close();
    return this.resign();
  }

  /** Brings this instance's copy of the stage into line with its role. Never rejects. */
  reconcile(): Promise<void> | undefined {
    const role = this.#role, { stage } = this.#host, { log, instance } = this.#connection, was = this.#appliedRole;
    if (role === was) return undefined;
    this.#appliedRole = role;
    const plays = role === "owner" || role === "alone", time = this.#output.extrapolatedTime;
    this.#host.sendTo(plays && this.tasks || {});
    if (role === "waiting") this.#output.sendEmptyFrame();
    if (was !== "waiting") stage.roomFeed.empty(now());
    if (plays) {
      if (time !== undefined) stage.resumeFrom(time);
      this.#output.sendCast(this.#ownCast);
      stage.setCamera(stage.camera, now());
    }
    this.#showStatus(stage.status(now()));
    this.#reported.at = -Infinity;
    if (role === "owner" || was === "owner") {
      const [event, verb] = role === "owner" ? ["stage-owned", "now owns"] : ["stage-lost", "no longer owns"];
      log(`This instance ${verb} the stage ${quote(stage.name)}.`, {
        level: "info",
        event,
        stage: stage.name,
        instance,
      });
    }
    if (role === "waiting" || plays === this.#isPlaying) return undefined;
    this.#isPlaying = plays;
    return this.#transitions.run(() => plays ? startPlaying(this.#host, this.tasks ?? {}) : this.#host.stepDown())
      .catch((error) => void containFault(error, log, { stage: stage.name }));
  }

  #showStatus(status: StageStatus): void {
    this.#feed.status(status, now());
    this.#host.stage.roomFeed.status(status, now());
  }

  #updateSubscription(): void {
    const { session, log } = this.#connection, stage = this.#name;
    if (this.#feed.viewers > 0) this.#watchedAt = now();
    const isWanted = session !== undefined && now() - this.#watchedAt < LINGER_MS;
    if (this.#subscription && (!isWanted || this.#subscription.isClosed())) {
      this.#subscription.unsubscribe();
      this.#subscription = undefined;
      this.#output.sendCast(this.#ownCast);
      if (this.#role === "relay") this.#output.sendEmptyFrame();
    }
    if (!isWanted || this.#subscription) return;
    const onError = (error: unknown): void => void containFault(error, log, { stage });
    this.#subscription = subscribe(
      session,
      { topic: "feed", stage, onError },
      (head, body) => this.#onFeed(head, body),
    );
  }

  #publishAudience(): void {
    const { session, instance } = this.#connection, { viewers } = this.#feed, last = this.#reported;
    const { listeners, droppedFrames } = this.#host.stage.roomFeed,
      droppedPoses = this.#feed.droppedPoses + droppedFrames;
    const eager = this.tasks !== undefined, isDue = (viewers + listeners > 0 || eager) && now() - last.at >= REPORT_MS;
    if (!session || (viewers === last.viewers && listeners === last.listeners && !isDue)) return;
    this.#reported = { viewers, listeners, at: now() };
    const stage = this.#name, { castDigest: cast, time } = this.#output, { hasBeenLive } = this.#host.stage;
    publish(session, "audience", stage, {
      stage,
      instance,
      viewers,
      listeners,
      droppedPoses,
      eager,
      cast,
      time,
      hasBeenLive,
    });
  }

  #publishState(status: StageStatus | undefined): void {
    const { fencingToken } = this.ownership, { camera, time } = this.#output, stage = this.#name;
    if (!fencingToken) return;
    const { hasBeenLive } = this.#host.stage;
    publish(this.#connection.require(), "state", stage, { ...fencingToken, stage, status, camera, time, hasBeenLive });
  }

  #publishCast(): void {
    const { fencingToken } = this.ownership, { cast, digest } = this.#ownCast;
    if (!fencingToken) return;
    publish(this.#connection.require(), "feed", this.#name, { ...fencingToken, cast: digest }, cast.bytes);
  }
}
