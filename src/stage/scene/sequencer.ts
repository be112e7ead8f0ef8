// The tracks of one character or crowd: their logs, what is being tried on them, and what plays at any time.
import { quote } from "../../errors.ts";
import { groupBy } from "../../math/group.ts";
import type { Clip } from "../../motion/clips/clip.ts";
import { TrackLog } from "../../motion/tracks/log.ts";
import { alphaAt, type Cue, type Order, type Playing, type Track, type TrackEntry } from "../../motion/tracks/track.ts";
import { invalidScene, type SceneClips, within } from "./assets.ts";
import { HEIGHT, OrderTranslator, type TrackName, type TrackOrder } from "./orders.ts";
import type { SceneEventSource } from "./scene-events.ts";
import { type Command, type PlayerSpec, SCENE_LIMITS, type SceneState, SIX_TRACKS } from "./schema.ts";
import { trackState } from "./track-state.ts";
import { type TrackAt, Trial } from "./trial.ts";

const meetingOf = ({ source }: Cue): Clip["meeting"] => typeof source === "string" ? undefined : source.meeting;

export class Sequencer {
  readonly id: string;
  readonly heightClip: Clip;
  readonly #preset: boolean;
  readonly #translator: OrderTranslator;
  /** What `seal` turns into logs. */
  #script: TrackOrder[] = [];
  readonly #logs = new Map<number, TrackLog>();
  /** The body's tracks that have a log, from the lowest up. */
  #used: number[] = [];
  #mayMeet = false;
  #trial = new Trial();

  /** `place` is where the spec is in the scene. */
  constructor(spec: PlayerSpec, clips: SceneClips, place: string) {
    this.id = spec.id;
    this.#preset = spec.preset !== undefined;
    this.#translator = new OrderTranslator(spec, clips);
    this.heightClip = within(`${place}.heightClip`, () => {
      const clip = clips.get(spec.heightClip);
      if (clip.proportions) return clip;
      throw invalidScene(`The clip ${quote(clip.name)} has no "proportions": name one that has.`);
    });
    this.script(this.#noteMeetings(this.#translator.opening(place)));
  }

  /** What a command comes to. It changes no track, so several can be checked before any is carried out. */
  translate(command: Command, at: number): TrackOrder[] {
    return this.#noteMeetings(this.#translator.translate(command, at));
  }

  script(orders: readonly TrackOrder[]): void {
    this.#script.push(...orders);
  }

  /** Call once the script is whole. */
  seal(): void {
    for (const [track, orders] of groupBy(this.#script, ({ track }) => track)) {
      this.#open(track, orders.map(({ order }) => order));
    }
    this.#script = [];
  }

  refuseIfFull({ track, order }: TrackOrder, now: number): void {
    const waits = order.at > now || order.kind === "queue", most = SCENE_LIMITS.liveCommands;
    if (!waits || (this.#logs.get(track)?.ahead(now) ?? 0) + this.#trial.queued(track) < most) return;
    throw invalidScene(`${most} commands are already waiting on that track: let some happen, or stop the track.`);
  }

  add({ track, order }: TrackOrder, now: number): void {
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
  tryOut({ track, order }: TrackOrder, time: number): void {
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
    return this.#logs.get(this.#translator.trackNumber(name))?.from(0).end ?? 0;
  }

  state(time: number): SceneState["players"][number] {
    const tracks = this.#used.map((index) => {
      const trying = this.#trial.get(index) && true as const, name = this.#preset ? SIX_TRACKS[index] : undefined;
      return { track: index, name, ...trackState(this.#heard(index, time)), ...trying && { trying } };
    });
    return { id: this.id, height: this.height(time), ...this.#trial.tracks.length > 0 && { trying: true }, tracks };
  }

  #noteMeetings(orders: TrackOrder[]): TrackOrder[] {
    this.#mayMeet ||= orders.some(({ order }) => "cue" in order && meetingOf(order.cue));
    return orders;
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
}
