import type { FrameChunk } from "../capture/chunk.ts";
import type { FloorFinder } from "./floor.ts";
import type { People } from "./people.ts";
import { BODY_STRIDE } from "../kernels/body-layout.ts";
import { FRAME_SECONDS } from "../kernels/tuning.ts";
import { Stature } from "./stature.ts";

/** Just short of 2, so that rounding in a frame's time cannot decide which side it falls on. */
const SURVEY_SECONDS = 1.99;
/** Bounds the wait where times hardly advance. */
const SURVEY_FRAMES = 512;

/** A first look at the start of a recording, so that its opening frames know the floor, the people and their sizes. */
export class Survey {
  readonly #floor: FloorFinder;
  readonly #people: People;
  readonly #chunks: FrameChunk[] = [];
  readonly #frames: [chunk: FrameChunk, frame: number][] = [];
  #until = Infinity;

  constructor(floor: FloorFinder, people: People) {
    this.#floor = floor;
    this.#people = people;
  }

  /** Whether anyone has appeared. Until then there is nothing to hold back. */
  get hasBegun(): boolean {
    return this.#chunks.length > 0;
  }

  /** Holds a chunk, and returns whether it has seen enough. */
  add(chunk: FrameChunk): boolean {
    this.#chunks.push(chunk);
    for (let frame = 0; frame < chunk.times.length; frame++) {
      if (chunk.times[frame] > this.#until || this.#frames.length >= SURVEY_FRAMES) return true;
      if (this.#until === Infinity && chunk.firstBody[frame + 1] === chunk.firstBody[frame]) continue;
      this.#until = Math.min(this.#until, chunk.times[frame] + SURVEY_SECONDS);
      this.#frames.push([chunk, frame]);
    }
    return false;
  }

  /** Primes the floor and the people. Returns the held chunks, and each body's size by its id. */
  conclude(): { chunks: readonly FrameChunk[]; statures: Map<string, Stature> } {
    const statures = new Map<string, Stature>(), floor = this.#floor;
    for (const [chunk, frame] of this.#frames) floor.preview(chunk, frame);
    for (const [chunk, frame] of this.#frames) {
      this.#people.preview(chunk, frame);
      for (let body = chunk.firstBody[frame]; body < chunk.firstBody[frame + 1]; body++) {
        const stature = statures.get(chunk.ids[body]) ?? new Stature();
        statures.set(chunk.ids[body], stature);
        stature.observe(chunk.bodies, body * BODY_STRIDE, floor.plane, FRAME_SECONDS);
      }
    }
    for (const stature of statures.values()) stature.loosen();
    return { chunks: this.#chunks, statures };
  }
}
