import type { FrameChunk } from "../capture/chunk.ts";
import { SENSOR_RATE } from "../capture/frame.ts";
import { listWarnings, type Warning, warningsOf } from "../errors.ts";
import { BODY_STRIDE } from "../kernels/body-layout.ts";
import { frameMembersToJson } from "../retarget/frame-json.ts";
import { Retargeter } from "../retarget/retargeter.ts";
import type { Normalization } from "../rig/normalized.ts";
import type { SolvedFrame } from "../retarget/solved.ts";
import { finish, type Steps } from "../steps.ts";
import type { PlayedFrame } from "./events.ts";
import { Feed } from "./feed.ts";
import type { Subscription } from "./feed.ts";
import { Presence } from "./presence.ts";
import type { Source } from "./presence.ts";
import { absenceWarnings } from "../solve/people.ts";
import type { Cast, StageCamera, StageInfo, StageStatus } from "./protocol.ts";
import { RoomFeed } from "./room-feed.ts";
import { sceneCast } from "./scene/cast.ts";
import { ScenePlayer } from "./scene/scene-player.ts";
import { Senders } from "./senders.ts";
import { placementFor, StageRoom } from "./stage-room.ts";
import { Timeline } from "./timeline.ts";
import type { Arrival } from "./timeline.ts";
import type { Sender } from "./unnamed-senders.ts";
import type { Viewer } from "./viewer.ts";
import type { ResolvedSettings } from "./resolved-settings.ts";

const HEARTBEAT_MS = 1000;

/** One frame of a chunk, on its way to a stage. */
export interface IncomingFrame extends Omit<Arrival, "time"> {
  readonly source: Source;
  readonly chunk: FrameChunk;
  readonly frame: number;
  /** Milliseconds since 1970. */
  readonly receivedAt: number;
}

/** A frame that was played, for whatever records or forwards the stage. Its times are the stage's. */
export interface PlayResult {
  readonly source: Source;
  readonly sender: Sender;
  readonly simulated: boolean;
  readonly sensed: FrameChunk;
  /** Absent if a scene is on, and had no use for the frame. */
  readonly solved: SolvedFrame | undefined;
}

export interface Replay {
  readonly name: string;
  readonly simulated: boolean;
}

/** Where a stage's events go, and how many are watching them. */
/** Someone who is lost for no longer has not gone. */
const DROPOUT_MS = 1000;

type EventSink = Pick<Feed, "viewers" | "cast" | "status" | "camera" | "pose">;

/** Stands between a stage and its feed, where several instances each have a copy of the stage and only one plays. */
export interface StageLink extends EventSink {
  /** The status to show, given that of this copy. */
  report(own: StageStatus): StageStatus;
}

function oneFrame(chunk: FrameChunk, frame: number): FrameChunk {
  const first = chunk.firstBody[frame], end = chunk.firstBody[frame + 1];
  return {
    times: chunk.times.subarray(frame, frame + 1),
    floors: chunk.floors.subarray(4 * frame, 4 * frame + 4),
    firstBody: Uint32Array.of(0, end - first),
    ids: chunk.ids.slice(first, end),
    bodies: chunk.bodies.subarray(BODY_STRIDE * first, BODY_STRIDE * end),
    sensor: chunk.sensor,
  };
}

function retargeterFor({ rig, options, rigByPerson }: ResolvedSettings): Retargeter {
  return new Retargeter(rig, options, {}, rigByPerson);
}

/** Live frames in, feeds of poses and of the room out. It reads no clock: `now` is milliseconds since 1970, and never goes back. */
export class Stage {
  readonly roomFeed: RoomFeed = new RoomFeed();
  readonly room: StageRoom = new StageRoom(this.roomFeed);
  readonly #feed: Feed;
  #sink: EventSink;
  #link: StageLink | undefined;
  readonly #timeline = new Timeline();
  readonly #presence = new Presence();
  readonly #senders = new Senders();
  /** The latest warning on each topic. */
  readonly #warnings = new Map<string, Warning>();
  #resolved: ResolvedSettings;
  /** The normalized skeleton that its poses are also fitted to, for whoever forwards them. */
  normalization: Normalization | undefined;
  /** Frames have been posted to it, on this instance or another. */
  hasBeenLive = false;
  #retargeter: Retargeter;
  #scenePlayer: ScenePlayer | undefined;
  /**
   * A scene's frames go by `now` and capture's by the timeline. `offset`, in seconds, joins the two, so that time never
   * goes back.
   */
  #sent: { time: number; offset: number; ofScene?: boolean } = { time: 0, offset: 0, ofScene: false };
  /** The source whose people and floor the retargeter has learnt. */
  #retargeterSource: Source | undefined;
  /** The source that is playing now. */
  #source: Source | null = null;
  #people: string[] = [];
  #inView: string[] = [];
  #posedAt = -Infinity;
  #camera: StageCamera | undefined;
  #replay: Replay | undefined;
  #recording: string | null = null;
  #frames = 0;
  #droppedFrames = 0;
  #lastStatus = { key: "", at: -Infinity };

  constructor(readonly name: string, resolved: ResolvedSettings, now: number) {
    this.#resolved = resolved;
    this.#retargeter = retargeterFor(resolved);
    this.#scenePlayer = resolved.scene && new ScenePlayer(resolved.scene, now);
    this.#sink = this.#feed = new Feed(this.#cast(), now);
    this.#sendStatus(now);
  }

  get resolved(): ResolvedSettings {
    return this.#resolved;
  }

  /** Of both feeds, on this instance. */
  get viewers(): number {
    return this.#feed.viewers + this.roomFeed.listeners;
  }

  /** The viewers, on all instances, who would get a frame that this copy of the stage made. */
  get totalViewers(): number {
    return this.#sink.viewers;
  }

  get camera(): StageCamera | undefined {
    return this.#camera;
  }

  get scenePlayer(): ScenePlayer | undefined {
    return this.#scenePlayer;
  }

  /** Sends the stage's events to `link` from now on, which decides what the feed gets. */
  linkTo(link: StageLink): { feed: Feed; cast: Cast } {
    this.#sink = this.#link = link;
    return { feed: this.#feed, cast: this.#cast() };
  }

  /** Makes the next frame follow `time`, in seconds, at which another copy of the stage left off. */
  resumeFrom(time: number): void {
    this.#sent = { time, offset: 0 };
    this.room.resumeFrom(time);
  }

  /**
   * Changes the settings or rigs between two frames. People and filters carry on, and with `continues` so does the
   * scene's clock: by default, if the scene is the same.
   */
  applySettings(resolved: ResolvedSettings, now: number, continues?: boolean): void {
    this.#retargeter.configure(resolved.rig, resolved.options, resolved.rigByPerson);
    const { scene, settings } = resolved, before = this.#scenePlayer;
    continues ??= settings.scene === this.#resolved.settings.scene;
    if (scene !== before?.scene) {
      this.#scenePlayer = scene && new ScenePlayer(scene, now, continues ? before : undefined);
    }
    this.#resolved = resolved;
    this.#sink.cast(this.#cast(), now);
    if (before && !scene) this.#send({ time: this.#timeline.interrupt(now), poses: [] }, {}, now);
  }

  setCamera(camera: StageCamera | undefined, now: number): void {
    this.#camera = camera;
    this.#sink.camera(camera, now);
  }

  heartbeat(now: number): void {
    this.#presence.recordPost(now, false);
    this.#sendStatus(now);
  }

  /** Plays one frame, unless it is stale or another source or sender has the stage. */
  play({ source, chunk, frame, origin, continues, receivedAt }: IncomingFrame, now: number): PlayResult | undefined {
    if (source === "live") {
      this.hasBeenLive = true;
      this.#presence.recordPost(now, true);
    }
    const mayPlay = this.#presence.mayPlay(source, this.#replay !== undefined, now);
    if (mayPlay && source !== this.#retargeterSource) this.#switchSource(source, now);
    const heard = oneFrame(chunk, frame), arrival = { time: chunk.times[frame], origin, continues };
    const sender = mayPlay ? this.#senderOf(source, heard, arrival, now) : undefined;
    const time = sender && this.#timeline.assignTime(arrival, now);
    if (!sender || time === undefined) {
      if (source === "live") this.#droppedFrames++;
      return undefined;
    }
    const { settings } = this.#resolved;
    this.#retargeter.normalization = this.normalization;
    this.#retargeter.floor.fix(placementFor(source, settings)?.floor);
    const sensed = { ...heard, times: Float64Array.of(time) },
      [solved] = this.#retargeter.push(sensed),
      scenePlayer = this.#scenePlayer;
    const skeletons = this.#retargeter.sensedSkeletons();
    scenePlayer?.people.see(this.#retargeter.neutralPoses());
    const sent = scenePlayer
      ? finish(this.#sendSceneFrame(scenePlayer, { skeletons, receivedAt }, now))
      : this.#send(solved, { skeletons, receivedAt }, now);
    this.room.see(this.#retargeter.lastTracked!, source, settings, scenePlayer ? 0 : this.#sent.offset, now);
    this.#presence.recordPlayed(time, now);
    this.#source = source;
    this.#people = solved.poses.map((pose) => pose.id);
    this.#frames++;
    this.#inView = this.#retargeter.lastTracked!.everyone.map(({ id }) => id);
    if (this.#people.length > 0) this.#posedAt = now;
    this.#sendStatus(now);
    return { source, sender, simulated: this.#isSimulated(source), sensed, solved: sent };
  }

  /** Makes the scene's next frame, if one is due. Call it at `scenePlayer.due` for as long as anyone is watching. */
  *advance(now: number): Steps<SolvedFrame | undefined> {
    return this.#scenePlayer && (yield* this.#sendSceneFrame(this.#scenePlayer, undefined, now));
  }

  /** Call as a replay begins, each time that it starts again, and with undefined when it is over. */
  setReplay(replay: Replay | undefined, now: number): void {
    if (this.#source !== null && (replay === undefined || this.#replay === undefined)) this.#clearPeople(now);
    this.#replay = replay;
    this.#retargeterSource = undefined;
    this.#sendStatus(now);
  }

  setRecording(name: string | null, now: number): void {
    this.#recording = name;
    this.#sendStatus(now);
  }

  /** Puts a warning in the status, in place of the last on that topic. */
  warn(topic: string, warning: Warning | undefined): void {
    if (warning === undefined) this.#warnings.delete(topic);
    else this.#warnings.set(topic, warning);
  }

  /** What is wrong with the way that frames are being posted. */
  senderWarning(now: number): Warning | undefined {
    return this.#senders.warning(now);
  }

  /** Call several times a second: notices that frames have stopped, and keeps the heartbeat. */
  tick(now: number): void {
    this.#senders.tick(now);
    this.warn("senders", this.senderWarning(now));
    if (this.#source !== null && !this.#presence.isPlaying(now)) this.#clearPeople(now);
    this.#sendStatus(now);
  }

  subscribe(subscription: Subscription, now: number): Viewer {
    return this.#feed.subscribe(subscription, () => this.status(now), now);
  }

  subscribeToRoom(subscription: Subscription, now: number): Viewer {
    return this.roomFeed.subscribe(subscription, () => this.status(now), now);
  }

  unsubscribe(viewer: Viewer): void {
    this.#feed.unsubscribe(viewer);
    this.roomFeed.unsubscribe(viewer);
  }

  /** Call after `play` or `tick` has thrown: the pipeline may hold half a frame, so people and filters start afresh. */
  recover(): void {
    this.#retargeter = retargeterFor(this.#resolved);
  }

  /** Ends every viewer's feed. */
  close(): void {
    this.#feed.end();
    this.roomFeed.end();
  }

  /** Whether nobody would notice if the stage were closed now and made again on its next use, settings aside. */
  isUnused(now: number): boolean {
    const quiet = this.#source === null && this.#presence.bridge(now) === "absent" &&
      this.viewers + this.room.sink.listeners === 0;
    return quiet && this.totalViewers === 0 && !this.#recording && !this.#replay && !this.#camera;
  }

  status(now: number): StageStatus {
    const own = this.ownStatus(now);
    return this.#link?.report(own) ?? own;
  }

  /** The status of this copy of the stage, counting only this instance's viewers. */
  ownStatus(now: number): StageStatus {
    const bridge = this.#presence.bridge(now), source = this.#source, { summary } = this.#retargeter;
    const ofScene = this.#scenePlayer ? warningsOf(this.#scenePlayer.scene.summary) : [];
    const warnings = [...this.#warnings.values(), ...warningsOf(summary), ...ofScene];
    if (source !== null && now - this.#posedAt > DROPOUT_MS) {
      warnings.push(...absenceWarnings(this.#resolved.settings.follow, this.#inView));
    }
    const idle = bridge === "absent" ? "no-bridge" : "no-frames";
    return {
      state: source === null ? idle : this.#people.length > 0 ? "tracking" : "nobody",
      source,
      simulated: this.#isSimulated(source),
      bridge,
      people: this.#people,
      inView: this.#inView,
      fps: source === null ? 0 : this.#presence.fps,
      floor: summary.floor,
      backend: this.#retargeter.header.backend,
      viewers: this.viewers,
      frames: this.#frames,
      droppedFrames: this.#droppedFrames,
      droppedPoses: this.#feed.droppedPoses + this.roomFeed.droppedFrames,
      recording: this.#recording,
      replay: this.#replay?.name ?? null,
      ...listWarnings([...new Map(warnings.map((warning) => [warning.message, warning])).values()]),
    };
  }

  info(now: number): StageInfo {
    return { name: this.name, ...this.#resolved.settings, status: this.status(now) };
  }

  #isSimulated(source: Source | null): boolean {
    return source === "demo" || (source === "replay" && this.#replay?.simulated === true);
  }

  #senderOf(source: Source, chunk: FrameChunk, { origin, continues }: Arrival, now: number): Sender | undefined {
    if (source === "live") {
      return this.#senders.admit({ chunk, timed: origin.timed, continues, at: now }, origin.source);
    }
    return { id: source === "replay" ? `replay ${this.#replay?.name}` : source, standing: "accepted" };
  }

  #cast(): Cast {
    return {
      ...(this.#scenePlayer?.scene ?? this.#retargeter).header,
      stage: this.name,
      settings: this.#resolved.settings,
      models: this.#resolved.models,
      scene: this.#scenePlayer && sceneCast(this.#scenePlayer.scene),
    };
  }

  /** `captured` comes with a frame of capture, which a scene with a live track shows at once. */
  *#sendSceneFrame(
    scenePlayer: ScenePlayer,
    captured: Partial<PlayedFrame> | undefined,
    now: number,
  ): Steps<SolvedFrame | undefined> {
    if (captured ? !scenePlayer.followsCapture(now) : now < scenePlayer.due) return undefined;
    const frame = yield* scenePlayer.frame(now, this.#resolved.settings, captured !== undefined, this.normalization);
    const json = scenePlayer.isLarge ? yield* frameMembersToJson(frame) : undefined;
    // Between the steps, viewers may have been sent another cast.
    if (scenePlayer !== this.#scenePlayer) return undefined;
    return this.#send(
      { ...frame, time: now / 1000 },
      { ...captured, json, scene: { time: frame.time, paused: scenePlayer.paused } },
      now,
    );
  }

  #send(made: SolvedFrame, extras: Partial<PlayedFrame>, now: number): SolvedFrame {
    const sent = this.#sent, ofScene = extras.scene !== undefined;
    const offset = ofScene === sent.ofScene ? sent.offset : sent.time + 1 / SENSOR_RATE - made.time;
    const frame = offset === 0 ? made : { ...made, time: made.time + offset };
    this.#sent = { time: frame.time, offset, ofScene };
    this.#sink.pose({ skeletons: [], receivedAt: now, ...extras, frame, camera: this.#camera }, now);
    return frame;
  }

  /** Another source is another sensor: its floor, origin and people have nothing to do with the last one's. */
  #switchSource(source: Source, now: number): void {
    if (this.#frames > 0) this.#retargeter = retargeterFor(this.#resolved);
    this.#retargeterSource = source;
    this.room.empty(now, this.#timeline.interrupt(now));
  }

  /** Tells viewers that nobody is there, or they would be left with a frozen person. */
  #clearPeople(now: number): void {
    const frame = { time: this.#timeline.interrupt(now), poses: [] };
    if (this.#scenePlayer) this.#scenePlayer.people.see([]);
    else if (this.#people.length > 0) this.#send(frame, {}, now);
    this.room.empty(now, frame.time);
    this.#source = null;
    this.#people = this.#inView = [];
  }

  #sendStatus(now: number): void {
    const key = JSON.stringify([
      this.#source,
      this.#presence.bridge(now),
      this.#people,
      this.#inView,
      this.#recording,
      this.#replay,
    ]);
    if (key === this.#lastStatus.key && now - this.#lastStatus.at < HEARTBEAT_MS) return;
    this.#lastStatus = { key, at: now };
    if (!this.#link && this.viewers === 0) return;
    const status = this.status(now);
    this.#sink.status(status, now);
    if (!this.#link) this.roomFeed.status(status, now);
  }
}
