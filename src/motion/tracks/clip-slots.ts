// What the blend kernel samples: clips, copied into its library once, and the weights and live poses of one frame.
import * as B from "../../kernels/blend-layout.ts";
import { LOWER, POSE_STRIDE, UPPER } from "../../kernels/layout.ts";
import type { PoseMixer } from "../../kernels/pose-mixer.ts";
import type { PoseRows } from "../../pose/chunk.ts";
import { HUMAN_BONES } from "../../pose/humanoid.ts";
import type { FingerRange } from "../../rig/fingers.ts";
import type { Steps } from "../../steps.ts";
import { writeCapturedKey } from "../clips/capture.ts";
import { type Clip, keyStride } from "../clips/clip.ts";
import type { Mask } from "./mask.ts";

/** A clip or a live pose in the library, with the weights that one cue plays it with. */
export interface ClipSlot {
  readonly clip: Clip | undefined;
  /** Where the first key and the weights are in the library, and the floats from one key to the next. */
  readonly keys: number;
  readonly weights: number;
  readonly stride: number;
  readonly lastKey: number;
  readonly duration: number;
  /** How far it moves any part of the left leg, and of the right. */
  readonly legs: readonly [left: number, right: number];
}

const FULL_KEY = keyStride(HUMAN_BONES.length);
const FLOATS_PER_STEP = 1 << 16;
const EVERY_BONE = new Uint8Array(HUMAN_BONES.length).fill(1);

export class ClipSlots {
  /** A slot whose weights are all 0. */
  readonly empty: ClipSlot;
  readonly #mixer: PoseMixer;
  readonly #clips = new Map<Clip, number>();
  /** Room that each frame uses afresh, each for one slot's weights and one key. */
  readonly #scratch: number[] = [];
  #scratchUsed = 0;

  constructor(mixer: PoseMixer) {
    this.#mixer = mixer;
    const at = mixer.reserve(FULL_KEY);
    this.empty = this.#slot(undefined, at, 0, at);
  }

  /** Copies clips into the library now, which would otherwise happen in the frame that first plays each. */
  *preload(clips: readonly Clip[]): Steps<void> {
    let at = this.#mixer.reserve(clips.reduce((sum, { keys }) => sum + keys.length, 0));
    for (const clip of clips) {
      for (let from = 0; from < clip.keys.length; from += FLOATS_PER_STEP) {
        this.#mixer.buffers.library.set(clip.keys.subarray(from, from + FLOATS_PER_STEP), at + from);
        yield;
      }
      this.#clips.set(clip, at);
      at += clip.keys.length;
    }
  }

  /** Gives up the slots made so far. Their clips stay in the library. */
  clear(): void {
    this.#scratchUsed = 0;
  }

  clip(clip: Clip, mask?: Mask): ClipSlot {
    const keys = this.#clips.get(clip) ?? this.#copy(clip);
    return this.#slot(clip, keys, keyStride(clip.boneCount), this.#weigh(clip.keysRoot, clip.keyedBones, mask));
  }

  /** One pose of live capture, already planted, as one key. `fingers` are those of the rig that plays it. */
  live({ rows, first }: PoseRows, fingers: readonly FingerRange[], mask: Mask | undefined): ClipSlot {
    const weights = this.#weigh(true, EVERY_BONE, mask), key = weights + B.WEIGHTS_LENGTH, row = first * POSE_STRIDE;
    writeCapturedKey([rows, row, row, 0], fingers, this.#mixer.buffers.library.subarray(key), 0, FULL_KEY);
    return this.#slot(undefined, key, 0, weights);
  }

  #slot(clip: Clip | undefined, keys: number, stride: number, weights: number): ClipSlot {
    const { library } = this.#mixer.buffers, legs = weights + B.WEIGHTS_ANY_OF_LEG;
    const lastKey = clip ? clip.keyCount - 1 : 0, duration = clip?.duration ?? 0;
    return { clip, keys, weights, stride, lastKey, duration, legs: [library[legs], library[legs + 1]] };
  }

  #weigh(keysRoot: boolean, keyed: Uint8Array, mask: Mask | undefined): number {
    const at = this.#scratch[this.#scratchUsed++] ??= this.#mixer.reserve(B.WEIGHTS_LENGTH + FULL_KEY);
    const { library } = this.#mixer.buffers, bones = at + B.WEIGHTS_GROUPS;
    for (let bone = 0; bone < HUMAN_BONES.length; bone++) {
      library[bones + bone] = keyed[bone] * (mask?.bones[bone] ?? 1);
    }
    for (let lane = 0; lane < 4; lane++) {
      const leg = 2 + (lane & 1), thigh = library[bones + 4 * UPPER + leg], shin = library[bones + 4 * LOWER + leg];
      library[at + B.WEIGHTS_ROOT + lane] = keysRoot ? mask?.root ?? 1 : 0;
      library[at + B.WEIGHTS_ANY_OF_LEG + lane] = Math.max(thigh, shin);
      library[at + B.WEIGHTS_ALL_OF_LEG + lane] = Math.min(thigh, shin);
    }
    return at;
  }

  #copy(clip: Clip): number {
    const start = this.#mixer.reserve(clip.keys.length);
    this.#mixer.buffers.library.set(clip.keys, start);
    this.#clips.set(clip, start);
    return start;
  }
}
