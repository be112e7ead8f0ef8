// What poses and the room have in common: the floor under each frame, and who is who in it.
import type { FrameChunk } from "../capture/chunk.ts";
import { sensorOf } from "../capture/sensors/sensors.ts";
import { option, type Warning } from "../errors.ts";
import { FloorFinder } from "./floor.ts";
import { Grounding } from "./grounding.ts";
import type { SolverSettings } from "./options.ts";
import { People, type PersonInView } from "./people.ts";
import type { Stature } from "./stature.ts";
import { Survey } from "./survey.ts";

export type TrackerSettings = Pick<SolverSettings, "live" | "body" | "follow" | "zone">;

/** One frame, with its floor and its people. The lists and their entries change with the next. */
export interface TrackedFrame {
  readonly time: number;
  readonly chunk: FrameChunk;
  /** As `FloorFinder` has it, but never written to again. */
  readonly plane: Float64Array;
  /** In order of arrival: all who are in view, and those of them whom `follow` and `zone` choose. */
  readonly everyone: readonly PersonInView[];
  readonly chosen: readonly PersonInView[];
}

/** Give it each chunk, then have it `observe` every frame of the chunks that it gives back. */
export class BodyTracker {
  readonly floor: FloorFinder = new FloorFinder();
  /** What the first look at a recording made of each body's size, by its id. */
  statures = new Map<string, Stature>();
  readonly #people: People;
  readonly #grounding = new Grounding();
  #survey: Survey | undefined;
  #plane = new Float64Array(4);
  readonly #seen = { frame: false, body: false, chosen: false };

  constructor(settings: TrackerSettings) {
    this.#people = new People(settings);
    this.configure(settings);
    if (!settings.live) this.#survey = new Survey(this.floor, this.#people);
  }

  /** That of the last frame. */
  get plane(): Float64Array {
    return this.#plane;
  }

  get warnings(): Warning[] {
    if (!this.#seen.frame || this.#seen.chosen) return this.floor.warnings;
    if (!this.#seen.body) {
      return [{ code: "nobody-tracked", message: "Nobody is tracked in any frame, so there are no poses." }];
    }
    const options = `${option("follow")} and ${option("zone")}`;
    const message = `People are in view, but the options ${options} chose none of them, so there are no poses.`;
    return [{ code: "nobody-chosen", message }];
  }

  configure(settings: TrackerSettings): void {
    this.#people.choose(settings);
    this.floor.trustsGuessedLegs = settings.body === "full";
  }

  /** Returns the chunks that are ready. With `live`, that is this one. */
  push(sensed: FrameChunk): readonly FrameChunk[] {
    const survey = this.#survey, chunk = sensorOf(sensed).seesDepth ? sensed : this.#grounding.apply(sensed);
    if (!survey || (!survey.hasBegun && chunk.ids.length === 0)) return [chunk];
    return survey.add(chunk) ? this.finish() : [];
  }

  /** Returns the chunks that were held back for a first look. */
  finish(): readonly FrameChunk[] {
    if (!this.#survey) return [];
    const { chunks, statures } = this.#survey.conclude();
    this.#survey = undefined;
    this.statures = statures;
    return chunks;
  }

  observe(chunk: FrameChunk, frame: number): TrackedFrame {
    this.floor.observe(chunk, frame);
    // Frames share a plane, which seldom changes.
    const now = this.floor.plane, was = this.#plane;
    if (now[0] !== was[0] || now[1] !== was[1] || now[2] !== was[2] || now[3] !== was[3]) this.#plane = now.slice();
    const chosen = this.#people.observe(chunk, frame, now), seen = this.#seen;
    seen.frame = true;
    seen.body ||= chunk.ids.length > 0;
    seen.chosen ||= chosen.length > 0;
    return { time: chunk.times[frame], chunk, plane: this.#plane, everyone: this.#people.inView, chosen };
  }
}
