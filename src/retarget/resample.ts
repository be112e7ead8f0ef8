import { option, PosewireError } from "../errors.ts";
import { FITTED_ROTATIONS } from "../kernels/layout.ts";
import * as vec3 from "../math/vec3.ts";
import type { TranslationDriver } from "../rig/drive/translations.ts";
import type { SceneFields } from "./document.ts";
import type { SolvedFrame, SolvedPose } from "./solved.ts";
import { blendSources } from "../solve/source-tap.ts";

/** Times this close are the same instant: files round theirs to the millisecond or better. */
const SAME_SECONDS = 0.0005;
/** Across a longer gap in the input, nobody is in view. */
const BRIDGED_SECONDS = 1;
/** The most frames to fill in for one call, so that a wrong timestamp cannot exhaust memory. */
const MAX_FRAMES = 500_000;

function blendFloats(a: SolvedPose, b: SolvedPose, field: "values" | "normalized", t: number): Float32Array {
  const from = a[field]!, to = b[field]!, values = new Float32Array(FITTED_ROTATIONS + 4 * a.bones);
  for (let at = 0; at < values.length; at += 4) {
    let dot = 0, size = 0;
    for (let c = at; c < at + 4; c++) dot += from[a.at + c] * to[b.at + c];
    const isRotation = at >= FITTED_ROTATIONS, share = isRotation && dot < 0 ? -t : t;
    for (let c = at; c < at + 4; c++) size += (values[c] = from[a.at + c] * (1 - t) + to[b.at + c] * share) ** 2;
    if (isRotation) { for (let c = at; c < at + 4; c++) values[c] /= Math.sqrt(size) || 1; }
  }
  return values;
}

type DriverOf = (pose: SolvedPose) => TranslationDriver | undefined;

function blendTranslations({ scene }: SolvedPose, other: SolvedPose, t: number): SceneFields {
  const blended = Object.entries(scene!.translations!)
    .map(([entry, from]) => [entry, vec3.lerp(from, other.scene!.translations![+entry], t)]);
  return { ...scene, translations: Object.fromEntries(blended) };
}

function blend(a: SolvedPose, b: SolvedPose, t: number, driver: TranslationDriver | undefined): SolvedPose {
  const values = blendFloats(a, b, "values", t);
  return {
    ...a,
    values,
    // A loose foot goes round with its shin, so it is placed afresh: a straight line would cut the corner.
    ...driver && { scene: driver.isRepeatable ? driver.place(values, 0) : blendTranslations(a, b, t) },
    normalized: a.normalized && blendFloats(a, b, "normalized", t),
    at: 0,
    source: a.source && b.source && blendSources(a.source, b.source, t),
  };
}

/** Whoever is in the nearer frame, blended where they are in both. */
function between(before: SolvedFrame, after: SolvedFrame, time: number, driverOf: DriverOf): readonly SolvedPose[] {
  if (after.time - time < SAME_SECONDS) return after.poses;
  if (after.time - before.time > BRIDGED_SECONDS) return [];
  const t = (time - before.time) / (after.time - before.time);
  const [near, far, share] = t < 0.5 ? [before, after, t] : [after, before, 1 - t];
  return near.poses.map((pose) => {
    const other = far.poses.find(({ id, rig, bones }) => id === pose.id && rig === pose.rig && bones === pose.bones);
    return other ? blend(pose, other, share, driverOf(pose)) : pose;
  });
}

/** Turns frames at any times into frames at a fixed rate, starting with the first. */
export class Resampler {
  readonly #fps: number;
  readonly #driverOf: DriverOf;
  #start = 0;
  #made = 0;
  #before: SolvedFrame | undefined;

  constructor(fps: number, driverOf: DriverOf = () => undefined) {
    this.#driverOf = driverOf;
    this.#fps = fps;
  }

  push(frames: readonly SolvedFrame[]): SolvedFrame[] {
    const out: SolvedFrame[] = [];
    for (const frame of frames) {
      if (!this.#before) this.#start = frame.time;
      const before = this.#before ?? frame, due = (frame.time + SAME_SECONDS - this.#start) * this.#fps;
      if (out.length + due - this.#made > MAX_FRAMES) {
        throw new PosewireError(
          "time-gap",
          `Frame times jump from ${before.time} s to ${frame.time} s, too far to fill at ${this.#fps} frames a second: ` +
            `check that they are in seconds, or leave out the option ${option("fps")}.`,
        );
      }
      for (; this.#made < due; this.#made++) {
        const time = this.#start + this.#made / this.#fps;
        out.push({ time, poses: between(before, frame, time, this.#driverOf) });
      }
      this.#before = frame;
    }
    return out;
  }
}
