// Clips onto one rig: the mixer samples each into neutral poses, and the fitter does the rest.
import { kernelsFor } from "../kernels/backend.ts";
import { ALL_GROUPS, BODY_GROUPS } from "../kernels/blend-layout.ts";
import { BLOCK_ROWS, POSE_STRIDE } from "../kernels/layout.ts";
import { PoseMixer } from "../kernels/pose-mixer.ts";
import { clamp } from "../math/scalar.ts";
import { SAME_SECONDS } from "../math/time.ts";
import { type Clip, keyStride } from "../motion/clips/clip.ts";
import { mirrorClip } from "../motion/clips/mirror.ts";
import { ClipSlots } from "../motion/tracks/clip-slots.ts";
import { Layers } from "../motion/tracks/layers.ts";
import { fadeOut, type Playing } from "../motion/tracks/track.ts";
import type { PoseRows } from "../pose/chunk.ts";
import { BODY_BONES } from "../pose/humanoid.ts";
import { planFor } from "../rig/plan.ts";
import type { Rig } from "../rig/rig.ts";
import { sourceOfPose } from "../solve/source-tap.ts";
import { Fitter } from "./fitter.ts";
import { copyNeutral } from "./neutral.ts";
import { keepsContacts, type RetargetSettings } from "./options.ts";
import type { PoseExtras, SolvedFrame } from "./solved.ts";

/** The most keys that a block of frames may span, which bounds the scratch space. */
const MAX_BLOCK_KEYS = 512;
const AT_FULL_WEIGHT: Playing = { cue: fadeOut(0), time: 0, speed: 1, alpha: 1, share: 1 };

/** One for each of its keys, or as many as `fps` gives. */
export const frameCountOf = ({ keyCount, duration }: Clip, fps: number | undefined): number =>
  fps ? Math.floor((duration + SAME_SECONDS) * fps) + 1 : keyCount;

/** The keys from `first` to `last`, a second apart. With no track below, what is not keyed rests as in the source. */
function excerpt(clip: Clip, first: number, last: number): Clip {
  const stride = keyStride(clip.boneCount);
  return {
    ...clip,
    duration: last - first,
    keyCount: last - first + 1,
    keys: clip.keys.subarray(first * stride, (last + 1) * stride),
    values: new Map([...clip.values].map(([name, row]) => [name, row.subarray(first, last + 1)])),
    keysRoot: true,
    keyedBones: clip.keyedBones.slice().fill(1, 0, BODY_BONES.length),
  };
}

export class ClipRetargeter {
  readonly fitter: Fitter;
  readonly #settings: RetargetSettings;
  readonly #extras: PoseExtras;

  constructor(rig: Rig, settings: RetargetSettings, extras: PoseExtras = {}) {
    this.#settings = settings;
    this.#extras = extras;
    this.fitter = new Fitter(kernelsFor(settings.backend), planFor(rig, settings.space));
  }

  /** The clip's frames, a block at a time, each with one pose that has this `id`. */
  *frames(given: Clip, id: string): Generator<SolvedFrame[]> {
    const { fps, mirror } = this.#settings, { duration } = given, total = frameCountOf(given, fps);
    // Joint angles are the source's own, so they are not mirrored.
    const clip = mirror && !this.#extras.withSource ? mirrorClip(given) : given, lastKey = clip.keyCount - 1;
    const keysPerFrame = fps && duration > 0 ? lastKey / (duration * fps) : 1;
    const block = clamp(Math.floor(MAX_BLOCK_KEYS / keysPerFrame), 1, BLOCK_ROWS);
    for (let first = 0; first < total; first += block) {
      const times: number[] = [], places: number[] = [];
      for (let frame = first; frame < Math.min(first + block, total); frame++) {
        times.push(fps ? frame / fps : duration * frame / (lastKey || 1));
        places.push(Math.min(frame * keysPerFrame, lastKey));
      }
      yield this.#block(clip, id, times, places);
    }
  }

  /** `places` are the frames' moments, counted in keys. */
  #block(clip: Clip, id: string, times: readonly number[], places: readonly number[]): SolvedFrame[] {
    const { fitter } = this, { raw, backend } = this.#settings;
    const { withSource, normalization, withNeutral } = this.#extras;
    const mixer = new PoseMixer(backend, "job"), layers = new Layers(), firstKey = Math.floor(places[0]);
    const slot = new ClipSlots(mixer).clip(excerpt(clip, firstKey, Math.ceil(places.at(-1)!)));
    const count = times.length, fitted = fitter.allocate(count, normalization), bones = fitter.plan.animated.length;
    const { values } = fitted, normalized = fitted.normalized?.values, frames: SolvedFrame[] = [];
    const { stride } = fitter, { buffers: mix } = mixer, hasValues = clip.values.size > 0;
    layers.add(slot, AT_FULL_WEIGHT, 1, 0, false);
    for (let row = 0; row < count; row++) {
      layers.at(0).time = places[row] - firstKey;
      layers.write(mix, row, row);
      const scene = hasValues ? { values: layers.values() } : undefined;
      frames.push({
        time: times[row],
        poses: [{ id, rig: undefined, values, at: row * stride, bones, normalized, scene }],
      });
    }

    mixer.blend(count, fitter.plan.fingers.length > 0 ? ALL_GROUPS : BODY_GROUPS, !raw);
    const buffers = mixer.kernels.buffers();
    if (withSource) {
      frames.forEach(({ poses }, row) => Object.assign(poses[0], { source: sourceOfPose(buffers, row * POSE_STRIDE) }));
    }
    const contacts = raw ? "none" : "goals";
    const poses: PoseRows = { rows: buffers.poses, first: 0, count, contacts, fingers: "rotations" };
    fitter.fit(poses, { keepsContacts: keepsContacts(this.#settings) }, fitted, 0);
    if (withNeutral) {
      copyNeutral(poses, buffers, fitter.plan.fingers)
        .forEach((neutral, row) => Object.assign(frames[row].poses[0], { neutral }));
    }
    const driver = fitter.plan.translationDriver;
    if (driver) {
      for (const { poses: [pose] } of frames) {
        Object.assign(pose, { scene: { ...pose.scene, ...driver.place(values, pose.at) } });
      }
    }
    return frames;
  }
}
