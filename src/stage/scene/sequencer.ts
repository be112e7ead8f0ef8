// The tracks of one character or crowd: from the words of a scene, or of a live command, to orders in their logs.
import { quote } from "../../errors.ts";
import { groupBy } from "../../math/group.ts";
import type { Clip } from "../../motion/clips/clip.ts";
import { TrackLog } from "../../motion/tracks/log.ts";
import { maskOf } from "../../motion/tracks/mask.ts";
import {
  alphaAt,
  type Cue,
  fadeOut,
  type Order,
  type Playing,
  type Track,
  type TrackEntry,
} from "../../motion/tracks/track.ts";
import { invalidScene, type SceneClips, within } from "./assets.ts";
import type { SceneEventSource } from "./scene-events.ts";
import {
  type Command,
  type CueSpec,
  GAIT,
  LIVE,
  type PlayerSpec,
  SCENE_LIMITS,
  type SceneState,
  SIX_TRACKS,
} from "./schema.ts";
import { trackState } from "./track-state.ts";
import { type TrackAt, Trial } from "./trial.ts";

type TrackName = number | typeof SIX_TRACKS[number];

/** The proportions channel. It is kept like a track, but only `height` can reach it. */
const HEIGHT = -1;
const MAIN = SIX_TRACKS.indexOf("main"), POSE_LOCK = SIX_TRACKS.indexOf("poseLock");
const PLAIN = { speed: 1, alpha: 1, blend: "replace", from: 0, fade: 0 } as const;

const meetingOf = ({ source }: Pick<Cue, "source">): Clip["meeting"] =>
  typeof source === "string" ? undefined : source.meeting;

export interface Placed {
  readonly track: number;
  readonly order: Order;
}

export class Sequencer {
  readonly id: string;
  readonly heightClip: Clip;
  readonly #preset: boolean;
  readonly #clips: SceneClips;
  /** What `seal` turns into logs. */
  #script: Placed[] = [];
  readonly #logs = new Map<number, TrackLog>();
  /** The body's tracks that have a log, from the lowest up. */
  #used: number[] = [];
  #mayMeet = false;
  #trial = new Trial();

  /** `place` is where the spec is in the scene. If it has a gait, that takes the first track. */
  constructor(spec: PlayerSpec, clips: SceneClips, place: string) {
    this.id = spec.id;
    this.#preset = spec.preset !== undefined;
    this.#clips = clips;
    this.heightClip = within(`${place}.heightClip`, () => {
      const clip = clips.get(spec.heightClip);
      if (clip.proportions) return clip;
      throw invalidScene(`The clip ${quote(clip.name)} has no "proportions": name one that has.`);
    });
    const begin = (track: number, cue: Cue): number =>
      this.#script.push({ track, order: { kind: "play", at: 0, cue } });
    begin(HEIGHT, { ...fadeOut(0), alpha: spec.height });

    let next = this.#preset ? MAIN : 0;
    const hasGait = spec.tracks.some(({ clip }) => clip === GAIT);
    if (this.#preset) {
      ["costume-long", "costume-short"].forEach((clip, i) => begin(i + 1, this.#cue({ ...PLAIN, clip }, i + 1)));
    }
    if (spec.gait && !hasGait) begin(next, this.#cue({ ...PLAIN, clip: GAIT }, next++));
    const taken = new Set<number>();
    spec.tracks.forEach((entry, i) =>
      within(`${place}.tracks.${i}`, () => {
        const track = this.#bodyTrack(entry.track ?? next);
        if (taken.has(track)) throw invalidScene(`Track ${track} is given twice: use a command to queue the second.`);
        taken.add(track);
        begin(track, this.#cue(entry, track));
        next = track + 1;
      })
    );
  }

  /** What a command comes to. It changes nothing, so several can be checked before any is carried out. */
  translate(command: Command, at: number): Placed[] {
    if (command.do === "set") return this.#translateSet(command, at);
    if (command.track === undefined) throw invalidScene(`The command "${command.do}" has an "id": give a "track" too.`);
    const track = this.#bodyTrack(command.track), only = (order: Order): Placed[] => [{ track, order }];
    switch (command.do) {
      case "play":
        return only({ kind: "play", at, cue: this.#cue(command, track) });
      case "queue": {
        const { clip, delay, fade } = command;
        return only({
          kind: "queue",
          at,
          delay,
          cue: clip === null ? fadeOut(fade) : this.#cue({ ...command, clip }, track),
        });
      }
      case "stop":
        return only({ kind: "play", at, cue: fadeOut(command.fade) });
      case "seek":
        return only({ kind: "clock", at, time: command.time });
      default:
        return only({ kind: "clock", at, paused: command.do === "pause" });
    }
  }

  script(placed: readonly Placed[]): void {
    this.#script.push(...placed);
  }

  /** Call once the script is whole. */
  seal(): void {
    for (const [track, placed] of groupBy(this.#script, ({ track }) => track)) {
      this.#open(track, placed.map(({ order }) => order));
    }
    this.#script = [];
  }

  refuseIfFull({ track, order }: Placed, now: number): void {
    const waits = order.at > now || order.kind === "queue", most = SCENE_LIMITS.liveCommands;
    if (!waits || (this.#logs.get(track)?.ahead(now) ?? 0) + this.#trial.queued(track) < most) return;
    throw invalidScene(`${most} commands are already waiting on that track: let some happen, or stop the track.`);
  }

  add({ track, order }: Placed, now: number): void {
    (this.#logs.get(track) ?? this.#open(track, [])).add(order, now);
  }

  get trial(): Trial {
    return this.#trial;
  }

  /** Carries on with what the same character was trying in an earlier scene. */
  adoptTrial(before: Sequencer): void {
    this.#trial = before.#trial;
    this.#mayMeet ||= before.#mayMeet;
    for (const track of this.#trial.tracks) if (!this.#logs.has(track)) this.#open(track, []);
  }

  /** Carries out an order at once, apart from the log. A height that is tried holds for the whole scene. */
  tryOut({ track, order }: Placed, time: number): void {
    if (track === HEIGHT && order.kind === "alpha") return this.#trial.fix(HEIGHT, order.alpha);
    this.#trial.add(track, order, [(this.#logs.get(track) ?? this.#open(track, [])).from(time), time]);
  }

  /** For each track in use, from the lowest up. */
  playing(time: number): Playing[][] {
    return this.#used.map((index) => {
      const [track, at] = this.#heard(index, time);
      return track.playing(at);
    });
  }

  /** Whether it has ever been given a clip with a meeting. */
  get mayMeet(): boolean {
    return this.#mayMeet;
  }

  playsMeeting(time: number): boolean {
    return this.playing(time).some((track) => track.some(({ cue }) => meetingOf(cue)));
  }

  /** When the script's clips come to their meetings, from the earliest on, if nothing interrupts them. */
  meetingTimes(): number[] {
    return this.#used.flatMap((index) => this.#track(index, 0).entries).flatMap(({ at, cue }) => {
      const wait = ((meetingOf(cue)?.time ?? NaN) - cue.from) / cue.speed;
      return wait >= 0 && at + wait < Infinity ? [at + wait] : [];
    }).sort((a, b) => a - b);
  }

  height(time: number): number {
    return alphaAt(this.heights(time), time);
  }

  /** Every change of height so far. */
  heights(time: number): TrackEntry["alphas"] {
    return this.#heard(HEIGHT, time)[0].entryAt(time).alphas;
  }

  /** One for each track in use. A track that is being tried has no events. */
  get eventSources(): SceneEventSource[] {
    return this.#used.map((track) => (from, to, most) =>
      this.#trial.get(track) ? [] : this.#track(track, to).eventsBetween(from, to, most)
        .map(({ time, type, clip }) => ({ time, type, id: this.id, track, clip }))
    );
  }

  /** When the last thing happens that is not a loop coming round again. */
  get end(): number {
    return Math.max(...[HEIGHT, ...this.#used].map((track) => this.#track(track, 0).end));
  }

  /** Likewise, for one track. */
  endOf(name: TrackName): number {
    return this.#logs.get(this.#bodyTrack(name))?.from(0).end ?? 0;
  }

  state(time: number): SceneState["players"][number] {
    const tracks = this.#used.map((index) => {
      const trying = this.#trial.get(index) && true as const, name = this.#preset ? SIX_TRACKS[index] : undefined;
      return { track: index, name, ...trackState(this.#heard(index, time)), ...trying && { trying } };
    });
    return { id: this.id, height: this.height(time), ...this.#trial.tracks.length > 0 && { trying: true }, tracks };
  }

  #heard(index: number, time: number): TrackAt {
    return this.#trial.get(index) ?? [this.#track(index, time), time];
  }

  #track(index: number, time: number): Track {
    return this.#logs.get(index)!.from(time);
  }

  #open(track: number, script: readonly Order[]): TrackLog {
    const log = new TrackLog(script);
    this.#used = [...this.#logs.set(track, log).keys()].filter((index) => index !== HEIGHT).sort((a, b) => a - b);
    return log;
  }

  #translateSet({ track: name, alpha, speed, height, fade }: Command & { do: "set" }, at: number): Placed[] {
    if (this.#preset && (name === 0 || name === "height") && alpha !== undefined && speed === undefined) {
      if (Math.abs(alpha) > 3) throw invalidScene(`The height track's alpha is ${alpha}: give −3 to 3.`);
      [height, alpha] = [alpha, undefined];
    }
    const placed: Placed[] = [];
    if (height !== undefined) placed.push({ track: HEIGHT, order: { kind: "alpha", at, alpha: height, fade } });
    if (alpha === undefined && speed === undefined) {
      if (placed.length > 0) return placed;
      throw invalidScene('The command "set" sets nothing: give "alpha", "speed" or "height".');
    }
    if (name === undefined) throw invalidScene('"alpha" and "speed" belong to a track: give "track" too.');
    const track = this.#bodyTrack(name);
    if (alpha !== undefined) placed.push({ track, order: { kind: "alpha", at, alpha, fade } });
    if (speed !== undefined) placed.push({ track, order: { kind: "clock", at, speed } });
    return placed;
  }

  #bodyTrack(name: TrackName): number {
    if (typeof name === "string" && !this.#preset) {
      throw invalidScene(
        `The track ${quote(name)} is the preset's: give ${quote(this.id)} "preset": "six-track", or use a number.`,
      );
    }
    const track = typeof name === "string" ? SIX_TRACKS.indexOf(name) : name;
    if (this.#preset && track === 0) {
      throw invalidScene('Track 0 of the preset plays the height clip: set "height", or use another track.');
    }
    if (track < SCENE_LIMITS.tracks) return track;
    throw invalidScene(`There is no room above track ${track - 1}: give a "track" from 0 to ${track - 1}.`);
  }

  #cue({ clip, loop, speed, alpha, blend, mask, from, fade, person, standIn }: CueSpec, track: number): Cue {
    const source = clip === LIVE || clip === GAIT ? clip : this.#clips.get(clip);
    if (source !== LIVE && (person !== undefined || standIn !== undefined)) {
      throw invalidScene(`"person" and "standIn" go with the clip "${LIVE}", not ${quote(clip)}: leave them out.`);
    }
    if (typeof source !== "string" && source.proportions && !source.keyedBones.includes(1)) {
      throw invalidScene(
        `The clip ${quote(clip)} holds proportions, which no track can key: use "height" and "heightClip".`,
      );
    }
    this.#mayMeet ||= meetingOf({ source }) !== undefined;
    return {
      name: clip,
      source,
      loop: loop ?? (this.#preset && track < POSE_LOCK),
      speed,
      alpha,
      from,
      fade,
      additive: blend === "additive",
      mask: mask === undefined ? undefined : maskOf(mask),
      person,
      standIn: standIn === undefined ? undefined : this.#clips.get(standIn),
    };
  }
}
