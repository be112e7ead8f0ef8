import { SENSOR_RATE } from "../capture/frame.ts";
import { listWarnings, type Warning, WarningSet, warningsOf } from "../errors.ts";
import { frameMembersToJson } from "../retarget/frame-json.ts";
import { Retargeter } from "../retarget/retargeter.ts";
import type { SolvedFrame } from "../retarget/solved.ts";
import type { Normalization } from "../rig/normalized.ts";
import { absenceWarnings } from "../solve/people.ts";
import { finish, type Steps } from "../steps.ts";
import type { PlayedFrame } from "./events.ts";
import { Feed, type Subscription } from "./feed.ts";
import { type AdmittedFrame, type IncomingFrame, Intake, type Replay } from "./intake.ts";
import type { Cast, StageCamera, StageInfo, StageStatus } from "./protocol.ts";
import type { ResolvedSettings } from "./resolved-settings.ts";
import { RoomFeed } from "./room-feed.ts";
import { sceneCast } from "./scene/cast.ts";
import { ScenePlayer } from "./scene/scene-player.ts";
import { sensorPoseFor, StageRoom } from "./stage-room.ts";
import type { Viewer } from "./viewer.ts";

/** An unchanged status is sent again this often. */
const HEARTBEAT_MS = 1000;
/** The person who is followed may be lost this long before the status warns of it. */
const DROPOUT_MS = 1000;

/** A frame that was played, for whatever records or forwards the stage. Its times are the stage's. */
export interface PlayResult extends AdmittedFrame {
  /** Absent if a scene is on, and had no use for the frame. */
  readonly solved: SolvedFrame | undefined;
}

/** Where a stage's events go, and how many are watching them. */
type EventSink = Pick<Feed, "viewers" | "cast" | "status" | "camera" | "pose">;

/** Stands between a stage and its feed, where several instances each have a copy of the stage and only one plays. */
export interface StageLink extends EventSink {
  /** The status to show, given that of this copy. */
  report(own: StageStatus): StageStatus;
}

function retargeterFor({ rig, options, rigByPerson }: ResolvedSettings): Retargeter {
  return new Retargeter(rig, options, {}, rigByPerson);
}

/**
 * Live frames in, feeds of poses and of the room out. It reads no clock: `now` is milliseconds since 1970, and never goes
 * back.
 */
export class Stage {
  readonly roomFeed: RoomFeed = new RoomFeed();
  readonly room: StageRoom = new StageRoom(this.roomFeed);
  /** The normalized skeleton that its poses are also fitted to, for whoever forwards them. */
  normalization: Normalization | undefined;
  /** Frames have been posted to it, on this instance or another. */
  hasBeenLive = false;

  readonly #intake = new Intake((time, now) => this.#switchSource(time, now));
  readonly #feed: Feed;
  #sink: EventSink;
  #link: StageLink | undefined;
  /** The latest warning on each topic. */
  readonly #warnings = new Map<string, Warning>();
  #resolved: ResolvedSettings;
  #retargeter: Retargeter;
  #scenePlayer: ScenePlayer | undefined;
  /**
   * The last frame that was sent. A scene's frames go by `now` and capture's by the timeline: `offset`, in seconds, joins
   * the two, so that time never goes back. `ofScene` is undefined if another copy of the stage sent it.
   */
  #sent: { time: number; offset: number; ofScene?: boolean } = { time: 0, offset: 0, ofScene: false };
  #people: string[] = [];
  #inView: string[] = [];
  #posedAt = -Infinity;
  #camera: StageCamera | undefined;
  #recording: string | null = null;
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
    if (before && !scene) this.#send({ time: this.#intake.interrupt(now), poses: [] }, {}, now);
  }

  setCamera(camera: StageCamera | undefined, now: number): void {
    this.#camera = camera;
    this.#sink.camera(camera, now);
  }

  heartbeat(now: number): void {
    this.#intake.heartbeat(now);
    this.#sendStatus(now);
  }

  /** Plays one frame, unless it is stale or another source or sender has the stage. */
  play(incoming: IncomingFrame, now: number): PlayResult | undefined {
    this.hasBeenLive ||= incoming.source === "live";
    const admitted = this.#intake.admit(incoming, now);
    if (!admitted) return undefined;
    const { source, sensed } = admitted, { settings } = this.#resolved;
    const retargeter = this.#retargeter, scenePlayer = this.#scenePlayer;
    retargeter.normalization = this.normalization;
    retargeter.floor.fix(sensorPoseFor(source, settings)?.floor);
    const [solved] = retargeter.push(sensed), tracked = retargeter.lastTracked!;
    const extras = { skeletons: retargeter.sensedSkeletons(), receivedAt: incoming.receivedAt };
    scenePlayer?.people.see(retargeter.neutralPoses());
    const sent = scenePlayer ? finish(this.#sendSceneFrame(scenePlayer, extras, now)) : this.#send(solved, extras, now);
    this.room.see(tracked, source, settings, scenePlayer ? 0 : this.#sent.offset, now);

    this.#intake.recordPlayed(admitted, now);
    this.#people = solved.poses.map(({ id }) => id);
    this.#inView = tracked.everyone.map(({ id }) => id);
    if (this.#people.length > 0) this.#posedAt = now;
    this.#sendStatus(now);
    return { ...admitted, solved: sent };
  }

  /** Makes the scene's next frame, if one is due. Call it at `scenePlayer.due` for as long as anyone is watching. */
  *advance(now: number): Steps<SolvedFrame | undefined> {
    return this.#scenePlayer && (yield* this.#sendSceneFrame(this.#scenePlayer, undefined, now));
  }

  /** Call as a replay begins, each time that it starts again, and with undefined when it is over. */
  setReplay(replay: Replay | undefined, now: number): void {
    const startsAgain = replay !== undefined && this.#intake.replay !== undefined;
    if (this.#intake.playing !== null && !startsAgain) this.#clearPeople(now);
    this.#intake.setReplay(replay);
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
    return this.#intake.senderWarning(now);
  }

  /** Call several times a second: notices that frames have stopped, and keeps the heartbeat. */
  tick(now: number): void {
    this.#intake.tick(now);
    this.warn("senders", this.senderWarning(now));
    if (this.#intake.hasStalled(now)) this.#clearPeople(now);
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
    const isSilent = this.#intake.playing === null && this.#intake.bridge(now) === "absent" && !this.#intake.replay;
    const isWatched = this.viewers + this.totalViewers + this.room.sink.listeners > 0;
    return isSilent && !isWatched && !this.#recording && !this.#camera;
  }

  status(now: number): StageStatus {
    const own = this.ownStatus(now);
    return this.#link?.report(own) ?? own;
  }

  /** The status of this copy of the stage, counting only this instance's viewers. */
  ownStatus(now: number): StageStatus {
    const { source, simulated, bridge, fps, frames, droppedFrames, replay } = this.#intake.status(now);
    const { summary } = this.#retargeter;
    const ofScene = this.#scenePlayer ? warningsOf(this.#scenePlayer.scene.summary) : [];
    const warnings = [...this.#warnings.values(), ...warningsOf(summary), ...ofScene];
    if (source !== null && now - this.#posedAt > DROPOUT_MS) {
      warnings.push(...absenceWarnings(this.#resolved.settings.follow, this.#inView));
    }
    const idle = bridge === "absent" ? "no-bridge" : "no-frames";
    return {
      state: source === null ? idle : this.#people.length > 0 ? "tracking" : "nobody",
      source,
      simulated,
      bridge,
      people: this.#people,
      inView: this.#inView,
      fps,
      floor: summary.floor,
      backend: this.#retargeter.header.backend,
      viewers: this.viewers,
      frames,
      droppedFrames,
      droppedPoses: this.#feed.droppedPoses + this.roomFeed.droppedFrames,
      recording: this.#recording,
      replay,
      ...listWarnings(new WarningSet(warnings).all),
    };
  }

  info(now: number): StageInfo {
    return { name: this.name, ...this.#resolved.settings, status: this.status(now) };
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
  #switchSource(time: number, now: number): void {
    if (this.#intake.frames > 0) this.#retargeter = retargeterFor(this.#resolved);
    this.room.empty(now, time);
  }

  /** Tells viewers that nobody is there, or they would be left with a frozen person. */
  #clearPeople(now: number): void {
    const frame = { time: this.#intake.stop(now), poses: [] };
    if (this.#scenePlayer) this.#scenePlayer.people.see([]);
    else if (this.#people.length > 0) this.#send(frame, {}, now);
    this.room.empty(now, frame.time);
    this.#people = this.#inView = [];
  }

  #sendStatus(now: number): void {
    const { playing, replay } = this.#intake;
    const key = JSON.stringify([
      playing,
      this.#intake.bridge(now),
      this.#people,
      this.#inView,
      this.#recording,
      replay,
    ]);
    if (key === this.#lastStatus.key && now - this.#lastStatus.at < HEARTBEAT_MS) return;
    this.#lastStatus = { key, at: now };
    if (!this.#link && this.viewers === 0) return;
    const status = this.status(now);
    this.#sink.status(status, now);
    if (!this.#link) this.roomFeed.status(status, now);
  }
}
