import type { FrameChunk } from "../capture/chunk.ts";
import { SENSOR_RATE } from "../capture/frame.ts";
import { BODY_STRIDE } from "../kernels/body-layout.ts";
import { Retargeter } from "../retarget/retargeter.ts";
import type { SolvedFrame } from "../retarget/solved.ts";
import type { PlayedFrame } from "./events.ts";
import { Feed } from "./feed.ts";
import type { Subscription } from "./feed.ts";
import { Presence } from "./presence.ts";
import type { Source } from "./presence.ts";
import type { Cast, StageCamera, StageInfo, StageStatus } from "./protocol.ts";
import { sceneCast } from "./scene/cast.ts";
import { ScenePlayer } from "./scene/scene-player.ts";
import { Timeline } from "./timeline.ts";
import type { Arrival } from "./timeline.ts";
import type { Viewer } from "./viewer.ts";
import { type ResolvedSettings, sameScene } from "./resolved-settings.ts";

const HEARTBEAT_MS = 1000;

/** One frame of a chunk, on its way to a stage. */
export interface Entrance extends Omit<Arrival, "time"> {
  readonly source: Source;
  readonly chunk: FrameChunk;
  readonly frame: number;
  /** Milliseconds since 1970. */
  readonly receivedAt: number;
}

/** A frame that was played, for whatever records or forwards the stage. Both halves are at stage time. */
export interface PlayResult {
  readonly sensed: FrameChunk;
  /** Absent if a scene is on, and had no use for the frame. */
  readonly solved: SolvedFrame | undefined;
}

export interface Replay {
  readonly name: string;
  readonly simulated: boolean;
}

/** Where a stage's events go, and how many are watching them. */
type Outlet = Pick<Feed, "viewers" | "cast" | "status" | "camera" | "pose">;

/** Stands between a stage and its feed, where several instances each have a copy of the stage and only one plays. */
export interface StageLink extends Outlet {
  /** The status to show, given that of this copy. */
  report(own: StageStatus): StageStatus;
}

function oneFrame(chunk: FrameChunk, frame: number, time: number): FrameChunk {
  const first = chunk.firstBody[frame], end = chunk.firstBody[frame + 1];
  return {
    times: Float64Array.of(time),
    floors: chunk.floors.subarray(4 * frame, 4 * frame + 4),
    firstBody: Uint32Array.of(0, end - first),
    ids: chunk.ids.slice(first, end),
    bodies: chunk.bodies.subarray(BODY_STRIDE * first, BODY_STRIDE * end),
  };
}

function retargeterFor({ rig, options, rigByPerson }: ResolvedSettings): Retargeter {
  const retargeter = new Retargeter(rig, options);
  if (rigByPerson.size > 0) retargeter.configure(rig, options, rigByPerson);
  return retargeter;
}

/** Live frames in, one feed out. It reads no clock: `now` is milliseconds since 1970, and never goes back. */
export class Stage {
  readonly #feed: Feed;
  #outlet: Outlet;
  #link: StageLink | undefined;
  readonly #timeline = new Timeline();
  readonly #presence = new Presence();
  /** The latest warning on each topic. */
  readonly #warnings = new Map<string, string>();
  #resolved: ResolvedSettings;
  #retargeter: Retargeter;
  #show: ScenePlayer | undefined;
  /** A scene's frames go by `now` and capture's by the timeline. `shift` joins the two, so that time never goes back. */
  #sent: { time: number; shift: number; ofScene?: boolean } = { time: 0, shift: 0, ofScene: false };
  /** Whose people and floor the retargeter knows. */
  #learntFrom: Source | undefined;
  /** Whose frames are flowing. */
  #source: Source | null = null;
  #people: string[] = [];
  #camera: StageCamera | undefined;
  #replay: Replay | undefined;
  #recording: string | null = null;
  #frames = 0;
  #droppedFrames = 0;
  #announced = { gist: "", at: -Infinity };

  constructor(readonly name: string, resolved: ResolvedSettings, now: number) {
    this.#resolved = resolved;
    this.#retargeter = retargeterFor(resolved);
    this.#show = resolved.scene && new ScenePlayer(resolved.scene, now);
    this.#outlet = this.#feed = new Feed(this.#cast(), now);
    this.#announce(now);
  }

  get resolved(): ResolvedSettings {
    return this.#resolved;
  }

  get viewers(): number {
    return this.#feed.viewers;
  }

  /** Those who would see a frame if it were made here, whichever instance they are on. */
  get audience(): number {
    return this.#outlet.viewers;
  }

  get show(): ScenePlayer | undefined {
    return this.#show;
  }

  /** Sends the stage's events to `link` from now on, which decides what the feed gets. */
  linkTo(link: StageLink): { feed: Feed; cast: Cast } {
    this.#outlet = this.#link = link;
    return { feed: this.#feed, cast: this.#cast() };
  }

  /** Makes the next frame follow `time`, in seconds, at which another copy of the stage left off. */
  resumeFrom(time: number): void {
    this.#sent = { time, shift: 0 };
  }

  /** Changes the settings or rigs between two frames. People and filters carry on, as does a scene that is the same. */
  dress(resolved: ResolvedSettings, now: number): void {
    this.#retargeter.configure(resolved.rig, resolved.options, resolved.rigByPerson);
    const { scene, settings } = resolved, before = this.#show;
    if (scene !== before?.scene) {
      this.#show = scene &&
        new ScenePlayer(scene, now, sameScene(settings, this.#resolved.settings) ? before : undefined);
    }
    this.#resolved = resolved;
    this.#outlet.cast(this.#cast(), now);
    if (before && !scene) this.#send({ time: this.#timeline.interrupt(now), poses: [] }, {}, now);
  }

  direct(camera: StageCamera | undefined, now: number): void {
    this.#camera = camera;
    this.#outlet.camera(camera, now);
  }

  heartbeat(now: number): void {
    this.#presence.hearBridge(now, false);
    this.#announce(now);
  }

  /** Plays one frame, unless it is stale or another source has the stage. */
  play({ source, chunk, frame, origin, continues, receivedAt }: Entrance, now: number): PlayResult | undefined {
    if (source === "live") this.#presence.hearBridge(now, true);
    const mayPlay = this.#presence.mayPlay(source, this.#replay !== undefined, now);
    if (mayPlay && source !== this.#learntFrom) this.#startAfresh(source, now);
    const time = mayPlay ? this.#timeline.place({ time: chunk.times[frame], origin, continues }, now) : undefined;
    if (time === undefined) {
      if (source === "live") this.#droppedFrames++;
      return undefined;
    }
    const sensed = oneFrame(chunk, frame, time), [solved] = this.#retargeter.push(sensed), show = this.#show;
    const skeletons = this.#retargeter.sensedSkeletons();
    show?.people.see(this.#retargeter.neutralPoses());
    const shown = show
      ? this.#perform(show, { skeletons, receivedAt }, now)
      : this.#send(solved, { skeletons, receivedAt }, now);
    this.#presence.played(time, now);
    this.#source = source;
    this.#people = solved.poses.map((pose) => pose.id);
    this.#frames++;
    this.#announce(now);
    return { sensed, solved: shown };
  }

  /** Makes the scene's next frame, if one is due. Call it at `show.due` for as long as anyone is watching. */
  advance(now: number): SolvedFrame | undefined {
    return this.#show && this.#perform(this.#show, undefined, now);
  }

  /** Call as a replay begins, each time that it starts again, and with undefined when it is over. */
  setReplay(replay: Replay | undefined, now: number): void {
    if (this.#source !== null && (replay === undefined || this.#replay === undefined)) this.#empty(now);
    this.#replay = replay;
    this.#learntFrom = undefined;
    this.#announce(now);
  }

  setRecording(name: string | null, now: number): void {
    this.#recording = name;
    this.#announce(now);
  }

  /** Puts a sentence in the status, in place of the last on that topic. */
  warn(topic: string, message: string | undefined): void {
    if (message === undefined) this.#warnings.delete(topic);
    else this.#warnings.set(topic, message);
  }

  /** Call several times a second: notices that frames have stopped, and keeps the heartbeat. */
  tick(now: number): void {
    if (this.#source !== null && !this.#presence.isPlaying(now)) this.#empty(now);
    this.#announce(now);
  }

  subscribe(subscription: Subscription, now: number): Viewer {
    return this.#feed.subscribe(subscription, () => this.status(now), now);
  }

  unsubscribe(viewer: Viewer): void {
    this.#feed.unsubscribe(viewer);
  }

  /** Call after `play` or `tick` has thrown: the pipeline may hold half a frame, so people and filters start afresh. */
  recover(): void {
    this.#retargeter = retargeterFor(this.#resolved);
  }

  /** Ends every viewer's feed. */
  close(): void {
    this.#feed.end();
  }

  /** Whether nobody would notice if the stage were closed now and made again on its next use, settings aside. */
  isUnused(now: number): boolean {
    const quiet = this.#source === null && this.#presence.bridge(now) === "absent" && this.#feed.viewers === 0;
    return quiet && this.audience === 0 && !this.#recording && !this.#replay && !this.#camera;
  }

  status(now: number): StageStatus {
    const own = this.ownStatus(now);
    return this.#link?.report(own) ?? own;
  }

  /** That of this copy of the stage and its own viewers. */
  ownStatus(now: number): StageStatus {
    const bridge = this.#presence.bridge(now), source = this.#source, { floor, warnings } = this.#retargeter.summary;
    const idle = bridge === "absent" ? "no-bridge" : "no-frames";
    return {
      state: source === null ? idle : this.#people.length > 0 ? "tracking" : "nobody",
      source,
      simulated: source === "demo" || (source === "replay" && this.#replay?.simulated === true),
      bridge,
      people: this.#people,
      fps: source === null ? 0 : this.#presence.fps,
      floor,
      backend: this.#retargeter.header.backend,
      viewers: this.#feed.viewers,
      frames: this.#frames,
      droppedFrames: this.#droppedFrames,
      droppedPoses: this.#feed.droppedPoses,
      recording: this.#recording,
      replay: this.#replay?.name ?? null,
      warnings: [...new Set([...this.#warnings.values(), ...warnings, ...this.#show?.scene.summary.warnings ?? []])],
    };
  }

  info(now: number): StageInfo {
    return { name: this.name, ...this.#resolved.settings, status: this.status(now) };
  }

  #cast(): Cast {
    return {
      ...(this.#show?.scene ?? this.#retargeter).header,
      stage: this.name,
      settings: this.#resolved.settings,
      models: this.#resolved.models,
      scene: this.#show && sceneCast(this.#show.scene),
    };
  }

  /** `captured` comes with a frame of capture, which a scene with a live track shows at once. */
  #perform(show: ScenePlayer, captured: Partial<PlayedFrame> | undefined, now: number): SolvedFrame | undefined {
    if (captured ? !show.followsCapture(now) : now < show.due) return undefined;
    const frame = show.frame(now, this.#resolved.settings, captured !== undefined);
    return this.#send(
      { ...frame, time: now / 1000 },
      { ...captured, scene: { time: frame.time, paused: show.paused } },
      now,
    );
  }

  #send(made: SolvedFrame, extras: Partial<PlayedFrame>, now: number): SolvedFrame {
    const sent = this.#sent, ofScene = extras.scene !== undefined;
    const shift = ofScene === sent.ofScene ? sent.shift : sent.time + 1 / SENSOR_RATE - made.time;
    const frame = shift === 0 ? made : { ...made, time: made.time + shift };
    this.#sent = { time: frame.time, shift, ofScene };
    this.#outlet.pose({ skeletons: [], receivedAt: now, ...extras, frame, camera: this.#camera }, now);
    return frame;
  }

  /** Another source is another sensor: its floor, origin and people have nothing to do with the last one's. */
  #startAfresh(source: Source, now: number): void {
    if (this.#frames > 0) this.#retargeter = retargeterFor(this.#resolved);
    this.#learntFrom = source;
    this.#timeline.interrupt(now);
  }

  /** Tells viewers that nobody is there, or they would be left with a frozen person. */
  #empty(now: number): void {
    const frame = { time: this.#timeline.interrupt(now), poses: [] };
    if (this.#show) this.#show.people.see([]);
    else if (this.#people.length > 0) this.#send(frame, {}, now);
    this.#source = null;
    this.#people = [];
  }

  #announce(now: number): void {
    const gist = JSON.stringify([
      this.#source,
      this.#presence.bridge(now),
      this.#people,
      this.#recording,
      this.#replay,
    ]);
    if (gist === this.#announced.gist && now - this.#announced.at < HEARTBEAT_MS) return;
    this.#announced = { gist, at: now };
    if (this.#link || this.#feed.viewers > 0) this.#outlet.status(this.status(now), now);
  }
}
