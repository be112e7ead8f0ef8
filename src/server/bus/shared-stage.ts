import type { Subscription } from "@nats-io/transport-node";
import { quote } from "../../errors.ts";
import { relayedPose } from "../../stage/events.ts";
import type { PlayedFrame } from "../../stage/events.ts";
import type { Feed } from "../../stage/feed.ts";
import type { Cast, StageCamera, StageStatus } from "../../stage/protocol.ts";
import type { StageLink } from "../../stage/stage.ts";
import { startPlaying } from "../cluster.ts";
import type { Duties } from "../cluster.ts";
import { containFault } from "../faults.ts";
import type { StageHost } from "../stages/stage-host.ts";
import { now } from "../time.ts";
import { SerialQueue } from "../serial-queue.ts";
import { Audience } from "./audience.ts";
import type { Connection } from "./connection.ts";
import { publish, subscribe } from "./messages.ts";
import type { Message } from "./messages.ts";
import { Ownership } from "./ownership.ts";
import { knownCast, Screen } from "./screen.ts";
import type { KnownCast } from "./screen.ts";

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
type Part = "owner" | "relay" | "alone" | "waiting";

const WARNINGS = {
  alone: "The bus is down: only this instance's viewers see these frames, and nothing can be changed. Check NATS.",
  down: "The bus is down: frames posted to other instances do not arrive, and nothing can be changed. Check NATS.",
  vacant: "No instance is playing this stage: one should take it over within seconds.",
};
const IDLE = { state: "no-bridge", source: null, simulated: false, bridge: "absent", fps: 0 } as const;

/** One stage on the bus. Every instance has its own copy of the stage, but viewers see only that of the owner. */
export class SharedStage implements StageLink {
  readonly ownership: Ownership;
  readonly #host: StageHost;
  readonly #connection: Connection;
  readonly #feed: Feed;
  readonly #screen: Screen;
  readonly #audience = new Audience();
  readonly #changeovers = new SerialQueue();
  #ownCast: KnownCast;
  #ownerStatus: StageStatus | undefined;
  #settled: Part = "waiting";
  /** This copy was the last to play, as far as we know, and still has its recording, replay and camera. */
  #isPlaying = false;
  #aloneUntil = -Infinity;
  #watchedAt = -Infinity;
  #listening: Subscription | undefined;
  #reported = { viewers: 0, at: -Infinity };
  duties: Duties | undefined;

  constructor(host: StageHost, connection: Connection) {
    const { feed, cast } = host.stage.linkTo(this);
    this.#host = host;
    this.#connection = connection;
    this.#feed = feed;
    this.#ownCast = knownCast(cast);
    this.#screen = new Screen(feed, this.#ownCast);
    this.ownership = new Ownership(connection, host.stage.name);
  }

  get #name(): string {
    return this.#host.stage.name;
  }

  get #part(): Part {
    if (this.ownership.signature) return "owner";
    if (this.ownership.isSpokenFor) return "relay";
    return !this.#connection.session && now() < this.#aloneUntil ? "alone" : "waiting";
  }

  /** Another instance has duties on this stage, and this one has neither duties nor a recording to finish. */
  get #defers(): boolean {
    return !this.duties && this.#audience.hasEager && !this.#host.stage.ownStatus(now()).recording;
  }

  // What this instance's copy of the stage makes.

  get viewers(): number {
    const part = this.#part;
    return part === "owner" ? this.#feed.viewers + this.#audience.viewers : part === "alone" ? this.#feed.viewers : 0;
  }

  cast(cast: Cast): void {
    this.#ownCast = knownCast(cast);
    // A relay's viewers get the owner's cast, which comes in order with its poses.
    if (this.#part !== "relay" || !this.#listening) this.#screen.showCast(this.#ownCast);
    if (this.#audience.viewers > 0) this.#publishCast();
  }

  status(status: StageStatus, at: number): void {
    if (this.#part !== "relay") this.#feed.status(status, at);
    this.#publishState(status);
  }

  camera(camera: StageCamera | undefined, at: number): void {
    if (this.#part !== "owner") return;
    this.#screen.showCamera(camera);
    this.#publishState(this.#host.stage.status(at));
  }

  pose(played: PlayedFrame): void {
    const part = this.#part, { signature } = this.ownership;
    if (part !== this.#settled || (part !== "owner" && part !== "alone")) return;
    const event = this.#feed.number(played), { id, time, people, eventful } = event;
    if (!this.#screen.showPose(event) || !signature || this.#audience.viewers === 0) return;
    const head = { ...signature, cast: this.#ownCast.digest, pose: { id, time, people, eventful } };
    publish(this.#connection.require(), "feed", this.#name, head, event.bytes(true));
  }

  report(own: StageStatus): StageStatus {
    const part = this.#part, { instance, session } = this.#connection;
    const bus = { connected: session !== undefined, instance, owner: this.ownership.owner ?? null };
    if (part === "relay") return { ...this.#ownerStatus ?? own, bus };
    if (part === "alone") return { ...own, bus, warnings: [WARNINGS.alone, ...own.warnings] };
    if (part === "waiting") {
      const warnings = !session ? [WARNINGS.down] : this.#ownerStatus && own.viewers > 0 ? [WARNINGS.vacant] : [];
      return { ...own, ...IDLE, people: [], bus, warnings };
    }
    const { viewers, droppedPoses } = this.#audience;
    return { ...own, viewers: own.viewers + viewers, droppedPoses: own.droppedPoses + droppedPoses, bus };
  }

  // What the other instances say.

  hearState(state: Message<"state">): void {
    if (!this.ownership.accept(state)) return;
    this.#screen.reach(state.time);
    if (!state.status) return this.ownership.vacate();
    this.#ownerStatus = state.status;
    this.#screen.showCamera(state.camera);
    this.#feed.status(this.#host.stage.status(now()), now());
  }

  hearAudience(report: Message<"audience">): void {
    this.#audience.hear(report);
    if (this.#part !== "owner" || report.viewers === 0) return;
    if (report.cast !== this.#ownCast.digest) this.#publishCast();
    if (report.time !== undefined && report.time > (this.#screen.time ?? -Infinity)) {
      this.#screen.reach(report.time);
      this.#host.stage.resumeFrom(report.time);
    }
  }

  #hearFeed({ cast, pose, ...signature }: Message<"feed">, body: Uint8Array): void {
    if (!this.ownership.accept(signature)) return;
    if (!pose) return this.#screen.showCast({ cast: JSON.parse(new TextDecoder().decode(body)), digest: cast });
    if (cast === this.#screen.castDigest && this.#screen.showPose(relayedPose(pose, body))) return;
    // The next tick tells the owner what our viewers have.
    this.#reported.at = -Infinity;
  }

  // This instance's part.

  /** Finds an owner for a request, or becomes it. */
  async seekOwner(): Promise<void> {
    if (!this.#defers) await this.ownership.seek(this.#isPlaying);
    await this.settle();
  }

  /** Call before playing frames that were posted while the bus is down. */
  playAlone(): Promise<void> | undefined {
    this.#aloneUntil = now() + ALONE_MS;
    return this.settle();
  }

  /** Call several times a second, and when a viewer has come. */
  tick(): void {
    this.#audience.forgetSilent();
    const defers = this.#defers, isAwaited = this.#feed.viewers > 0 || this.duties !== undefined;
    if (defers && this.ownership.signature) this.resign();
    else this.ownership.tick({ wanted: !defers && (isAwaited || this.#isPlaying), wasPlaying: this.#isPlaying });
    this.settle();
    this.#listen();
    this.#reportAudience();
  }

  /** Lets another instance take over at once. */
  resign(): Promise<void> {
    this.#publishState(undefined);
    return this.ownership.release();
  }

  close(): Promise<void> {
    this.#host.vmc = undefined;
    this.#listening?.unsubscribe();
    return this.resign();
  }

  /** Brings this instance's copy of the stage into line with its part. Never rejects. */
  settle(): Promise<void> | undefined {
    const part = this.#part, { stage } = this.#host, { log, instance } = this.#connection, was = this.#settled;
    if (part === was) return undefined;
    this.#settled = part;
    const plays = part === "owner" || part === "alone", time = this.#screen.timeByNow;
    this.#host.vmc = plays ? this.duties?.vmc : undefined;
    if (part === "waiting") this.#screen.empty();
    if (plays) {
      if (time !== undefined) stage.resumeFrom(time);
      this.#screen.showCast(this.#ownCast);
      stage.direct(this.#screen.camera, now());
    }
    this.#feed.status(stage.status(now()), now());
    this.#reported.at = -Infinity;
    if (part === "owner" || was === "owner") {
      const [event, verb] = part === "owner" ? ["stage-owned", "now owns"] : ["stage-lost", "no longer owns"];
      log(`This instance ${verb} the stage ${quote(stage.name)}.`, {
        level: "info",
        event,
        stage: stage.name,
        instance,
      });
    }
    if (part === "waiting" || plays === this.#isPlaying) return undefined;
    this.#isPlaying = plays;
    return this.#changeovers.take(() => plays ? startPlaying(this.#host, this.duties ?? {}) : this.#host.standDown())
      .catch((error) => void containFault(error, log, { stage: stage.name }));
  }

  #listen(): void {
    const { session, log } = this.#connection, stage = this.#name;
    if (this.#feed.viewers > 0) this.#watchedAt = now();
    const isWanted = session !== undefined && now() - this.#watchedAt < LINGER_MS;
    if (this.#listening && (!isWanted || this.#listening.isClosed())) {
      this.#listening.unsubscribe();
      this.#listening = undefined;
      this.#screen.showCast(this.#ownCast);
      if (this.#part === "relay") this.#screen.empty();
    }
    if (!isWanted || this.#listening) return;
    const onError = (error: unknown): void => void containFault(error, log, { stage });
    this.#listening = subscribe(session, { topic: "feed", stage, onError }, (head, body) => this.#hearFeed(head, body));
  }

  #reportAudience(): void {
    const { session, instance } = this.#connection, { viewers, droppedPoses } = this.#feed, last = this.#reported;
    const eager = this.duties !== undefined, isDue = (viewers > 0 || eager) && now() - last.at >= REPORT_MS;
    if (!session || (viewers === last.viewers && !isDue)) return;
    this.#reported = { viewers, at: now() };
    const stage = this.#name, { castDigest: cast, time } = this.#screen;
    publish(session, "audience", stage, { stage, instance, viewers, droppedPoses, eager, cast, time });
  }

  #publishState(status: StageStatus | undefined): void {
    const { signature } = this.ownership, { camera, time } = this.#screen, stage = this.#name;
    if (signature) publish(this.#connection.require(), "state", stage, { ...signature, stage, status, camera, time });
  }

  #publishCast(): void {
    const { signature } = this.ownership, { cast, digest } = this.#ownCast;
    if (!signature) return;
    const body = new TextEncoder().encode(JSON.stringify(cast));
    publish(this.#connection.require(), "feed", this.#name, { ...signature, cast: digest }, body);
  }
}
