// Which of a gait's clips suit a speed, and in what blend. pace.ts keeps their phase in step with the ground.
import { clamp, smoothstep } from "../../math/scalar.ts";
import type { Clip } from "../clips/clip.ts";

/**
 * The slowest moving clip plays at full stride down to this share of its speed. Below that its steps shorten, by
 * blending with the standing clip, and keep their cadence. Only footsteps keep such a blend from sliding, so a crowd,
 * which has none, slows down much further first.
 */
export const FULL_STRIDE = { planted: 0.7, unplanted: 0.2 } as const;
/** Two moving clips blend over this part of the gap between their speeds. It is narrow, as blended feet slip a little. */
const BLEND_FROM = 0.35, BLEND_TO = 0.6;
/** Within this share of standing, or of a full stride, a blend of the two hardly takes a foot under the floor. */
const SHUFFLE_EDGE = 0.1;

/** A standing clip, then moving ones from the slowest up. Speeds and strides are in legs. */
export class Gait {
  // What `choose` found: a clip's index, its share against the one before, and the length of a cycle of that blend.
  faster = 1;
  share = 0.5;
  stride = 0.5;

  /** Per clip. Both are 0 for the standing one. */
  readonly #speeds: Float64Array;
  readonly #strides: Float64Array;

  /** `fullStride` is one of `FULL_STRIDE`. */
  constructor(readonly clips: readonly Clip[], readonly fullStride: number) {
    this.#speeds = Float64Array.from(clips, ({ speed }, i) => i > 0 ? speed! : 0);
    this.#strides = this.#speeds.map((speed, i) => speed * clips[i].duration);
  }

  /** Cycles a second. At rest the phase runs on at this rate, so that the feet can step into place. */
  get minCadence(): number {
    return this.fullStride / this.clips[1].duration;
  }

  /** From 0 for someone who stands or strides out, to 1 for the blend between, which needs its feet planted. */
  get shuffle(): number {
    return this.faster === 1 ? smoothstep(0, SHUFFLE_EDGE, Math.min(this.share, 1 - this.share)) : 0;
  }

  choose(speed: number): void {
    const speeds = this.#speeds, strides = this.#strides;
    let i = 1;
    while (i + 1 < speeds.length && speed > speeds[i]) i++;
    const along = (speed - speeds[i - 1]) / (speeds[i] - speeds[i - 1]);
    this.faster = i;
    this.share = clamp(i === 1 ? along / this.fullStride : (along - BLEND_FROM) / (BLEND_TO - BLEND_FROM), 0, 1);
    this.stride = strides[i - 1] + (strides[i] - strides[i - 1]) * this.share;
  }
}
