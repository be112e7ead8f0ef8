import { listWarnings, quote, warningsOf } from "../../errors.ts";
import type { PlayedFrame } from "../../stage/events.ts";
import type { Feed } from "../../stage/feed.ts";
import type { Cast, StageCamera, StageStatus } from "../../stage/protocol.ts";
import type { StageLink } from "../../stage/stage.ts";
import { type StageTasks, startPlaying } from "../cluster.ts";
import { containFault } from "../faults.ts";
import { SerialQueue } from "../serial-queue.ts";
import type { StageHost } from "../stages/stage-host.ts";
import { now } from "../time.ts";
import { Audience } from "./audience.ts";
import type { Connection } from "./connection.ts";
import { type Message, publish } from "./messages.ts";
import { Ownership } from "./ownership.ts";
import { SharedFeed } from "./shared-feed.ts";
import { SharedRoom } from "./shared-room.ts";
import { plays, type StageRole, type StageShare } from "./stage-role.ts";

/** With the bus down, a stage plays here for this long after each post of frames. */
const ALONE_MS = 2000;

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
  readonly #poses: SharedFeed;
  readonly #room: SharedRoom;
  readonly #audience: Audience;
  readonly #transitions = new SerialQueue();
  #ownerStatus: StageStatus | undefined;
  /** The role that this copy was last brought into line with. */
  #appliedRole: StageRole = "waiting";
  /** This copy was the last to play, as far as we know, and still has its recording and replay. */
  #playedLast = false;
  #aloneUntil = -Infinity;
  tasks: StageTasks | undefined;

  constructor(host: StageHost, connection: Connection) {
    const { stage } = host, { feed, cast } = stage.linkTo(this);
    this.#host = host;
    this.#connection = connection;
    this.#feed = feed;
    this.#audience = new Audience(connection);
    this.ownership = new Ownership(connection, stage.name);
    const share: StageShare = {
      stage: stage.name,
      connection,
      ownership: this.ownership,
      audience: this.#audience,
      role: () => this.#role,
      isPlaying: () => plays(this.#appliedRole) && this.#role === this.#appliedRole,
    };
    this.#poses = new SharedFeed(share, feed, cast);
    this.#room = stage.room.sink = new SharedRoom(share, stage.roomFeed);
  }

  get #role(): StageRole {
    if (this.ownership.fencingToken) return "owner";
    if (this.ownership.hasRemoteOwner) return "relay";
    return !this.#connection.session && now() < this.#aloneUntil ? "alone" : "waiting";
  }

  /** Another instance has tasks for this stage, and this one has neither tasks nor a recording to finish. */
  get #shouldYield(): boolean {
    return !this.tasks && this.#audience.hasTasks && !this.#host.stage.ownStatus(now()).recording;
  }

  // Events from this instance's copy of the stage.

  get viewers(): number {
    return this.#poses.viewers;
  }

  cast(cast: Cast): void {
    this.#poses.cast(cast);
  }

  pose(played: PlayedFrame): void {
    this.#poses.pose(played);
  }

  status(status: StageStatus): void {
    if (this.#role !== "relay") this.#showStatus(status);
    this.#publishState(status);
  }

  camera(camera: StageCamera | undefined, at: number): void {
    if (this.#role !== "owner") return;
    this.#poses.output.sendCamera(camera);
    this.#publishState(this.#host.stage.status(at));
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
    const { viewers, listeners, droppedPoses } = this.#audience;
    return { ...own, viewers: own.viewers + viewers + listeners, droppedPoses: own.droppedPoses + droppedPoses, bus };
  }

  // Messages from the other instances.

  onState(state: Message<"state">): void {
    if (state.hasBeenLive) this.#host.stage.hasBeenLive = true;
    if (!this.ownership.accept(state)) return;
    this.#poses.output.advanceTo(state.time);
    if (!state.status) return this.ownership.forgetOwner();
    // An owner of an earlier version sends no codes.
    this.#ownerStatus = { ...state.status, ...listWarnings(warningsOf(state.status)) };
    this.#host.stage.setCamera(state.camera, now());
    this.#poses.output.sendCamera(state.camera);
    // The room's last frame may have been lost, or have come from an owner before this one.
    if (state.status.source === null) this.#host.stage.roomFeed.empty(now());
    this.#showStatus(this.#host.stage.status(now()));
  }

  onAudience(report: Message<"audience">): void {
    if (report.hasBeenLive) this.#host.stage.hasBeenLive = true;
    this.#audience.record(report);
    if (this.#role !== "owner" || report.viewers === 0) return;
    this.#poses.publishCast(report.cast);
    if (report.time !== undefined && report.time > (this.#poses.output.time ?? -Infinity)) {
      this.#poses.output.advanceTo(report.time);
      this.#host.stage.resumeFrom(report.time);
    }
  }

  // This instance's role.

  /** Finds an owner for a request, or becomes it. */
  async findOwner(): Promise<void> {
    if (!this.#shouldYield) await this.ownership.tryAcquire(this.#playedLast);
    await this.reconcile();
  }

  /** Call before playing frames that were posted while the bus is down. */
  playAlone(): Promise<void> | undefined {
    this.#aloneUntil = now() + ALONE_MS;
    return this.reconcile();
  }

  /** Call several times a second, and when a viewer has come. */
  tick(): void {
    this.#audience.dropExpired();
    const shouldYield = this.#shouldYield, isNeeded = this.#host.stage.viewers > 0 || this.tasks !== undefined;
    if (shouldYield && this.ownership.fencingToken) this.#resign();
    else this.ownership.tick({ wanted: !shouldYield && (isNeeded || this.#playedLast), wasPlaying: this.#playedLast });
    this.reconcile();
    this.#poses.tick();
    this.#room.tick();
    this.#reportAudience();
  }

  close(): Promise<void> {
    this.#host.sendTo({});
    this.#poses.close();
    this.#room.close();
    return this.#resign();
  }

  /** Brings this instance's copy of the stage into line with its role. Never rejects. */
  reconcile(): Promise<void> | undefined {
    const role = this.#role, { stage } = this.#host, { log, instance } = this.#connection, was = this.#appliedRole;
    if (role === was) return undefined;
    this.#appliedRole = role;
    const isToPlay = plays(role), time = this.#poses.output.extrapolatedTime;
    this.#host.sendTo(isToPlay && this.tasks || {});
    if (role === "waiting") this.#poses.output.sendEmptyFrame();
    if (was !== "waiting") stage.roomFeed.empty(now());
    if (isToPlay) {
      if (time !== undefined) stage.resumeFrom(time);
      this.#poses.showOwnCast();
      stage.setCamera(stage.camera, now());
    }
    this.#showStatus(stage.status(now()));
    this.#audience.reportSoon();
    if (role === "owner" || was === "owner") {
      const [event, verb] = role === "owner" ? ["stage-owned", "now owns"] : ["stage-lost", "no longer owns"];
      const message = `This instance ${verb} the stage ${quote(stage.name)}.`;
      log(message, { level: "info", event, stage: stage.name, instance });
    }
    if (role === "waiting" || isToPlay === this.#playedLast) return undefined;
    this.#playedLast = isToPlay;
    return this.#transitions.run(() => isToPlay ? startPlaying(this.#host, this.tasks ?? {}) : this.#host.stepDown())
      .catch((error) => void containFault(error, log, { stage: stage.name }));
  }

  /** Lets another instance take over at once. */
  #resign(): Promise<void> {
    this.#publishState(undefined);
    return this.ownership.release();
  }

  #showStatus(status: StageStatus): void {
    this.#feed.status(status, now());
    this.#host.stage.roomFeed.status(status, now());
  }

  #reportAudience(): void {
    const { name: stage, hasBeenLive, roomFeed: { listeners, droppedFrames } } = this.#host.stage;
    const { viewers } = this.#feed, droppedPoses = this.#feed.droppedPoses + droppedFrames;
    const { castDigest: cast, time } = this.#poses.output, eager = this.tasks !== undefined;
    this.#audience.report({ stage, viewers, listeners, droppedPoses, eager, cast, time, hasBeenLive });
  }

  #publishState(status: StageStatus | undefined): void {
    const { fencingToken } = this.ownership, { camera, time } = this.#poses.output;
    if (!fencingToken) return;
    const { name: stage, hasBeenLive } = this.#host.stage;
    publish(this.#connection.require(), "state", stage, { ...fencingToken, stage, status, camera, time, hasBeenLive });
  }
}
