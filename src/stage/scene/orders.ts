// From the words of a scene, or of a live command, to orders for one character's tracks.
import { quote } from "../../errors.ts";
import { maskOf } from "../../motion/tracks/mask.ts";
import { type Cue, fadeOut, type Order } from "../../motion/tracks/track.ts";
import { invalidScene, type SceneClips, within } from "./assets.ts";
import { type Command, type CueSpec, GAIT, LIVE, type PlayerSpec, SCENE_LIMITS, SIX_TRACKS } from "./schema.ts";

export type TrackName = number | typeof SIX_TRACKS[number];

/** The proportions channel. It is kept like a track, but only `height` can reach it. */
export const HEIGHT = -1;
const MAIN = SIX_TRACKS.indexOf("main"), POSE_LOCK = SIX_TRACKS.indexOf("poseLock");
const PLAIN = { speed: 1, alpha: 1, blend: "replace", from: 0, fade: 0 } as const;

export interface TrackOrder {
  readonly track: number;
  readonly order: Order;
}

export class OrderTranslator {
  readonly #spec: PlayerSpec;
  readonly #preset: boolean;
  readonly #clips: SceneClips;

  constructor(spec: PlayerSpec, clips: SceneClips) {
    this.#spec = spec;
    this.#preset = spec.preset !== undefined;
    this.#clips = clips;
  }

  /** What plays from the start. A gait takes the first track. `place` is where the spec is in the scene. */
  opening(place: string): TrackOrder[] {
    const spec = this.#spec, orders: TrackOrder[] = [];
    const begin = (track: number, cue: Cue): number => orders.push({ track, order: { kind: "play", at: 0, cue } });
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
        const track = this.trackNumber(entry.track ?? next);
        if (taken.has(track)) throw invalidScene(`Track ${track} is given twice: use a command to queue the second.`);
        taken.add(track);
        begin(track, this.#cue(entry, track));
        next = track + 1;
      })
    );
    return orders;
  }

  translate(command: Command, at: number): TrackOrder[] {
    if (command.do === "set") return this.#translateSet(command, at);
    if (command.track === undefined) throw invalidScene(`The command "${command.do}" has an "id": give a "track" too.`);
    const track = this.trackNumber(command.track), only = (order: Order): TrackOrder[] => [{ track, order }];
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

  #translateSet({ track: name, alpha, speed, height, fade }: Command & { do: "set" }, at: number): TrackOrder[] {
    if (this.#preset && (name === 0 || name === "height") && alpha !== undefined && speed === undefined) {
      if (Math.abs(alpha) > 3) throw invalidScene(`The height track's alpha is ${alpha}: give −3 to 3.`);
      [height, alpha] = [alpha, undefined];
    }
    const orders: TrackOrder[] = [];
    if (height !== undefined) orders.push({ track: HEIGHT, order: { kind: "alpha", at, alpha: height, fade } });
    if (alpha === undefined && speed === undefined) {
      if (orders.length > 0) return orders;
      throw invalidScene('The command "set" sets nothing: give "alpha", "speed" or "height".');
    }
    if (name === undefined) throw invalidScene('"alpha" and "speed" belong to a track: give "track" too.');
    const track = this.trackNumber(name);
    if (alpha !== undefined) orders.push({ track, order: { kind: "alpha", at, alpha, fade } });
    if (speed !== undefined) orders.push({ track, order: { kind: "clock", at, speed } });
    return orders;
  }

  /** Refuses a track that is not one of the body's. */
  trackNumber(name: TrackName): number {
    if (typeof name === "string" && !this.#preset) {
      throw invalidScene(
        `The track ${quote(name)} is the preset's: give ${
          quote(this.#spec.id)
        } "preset": "six-track", or use a number.`,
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
