// What the blend kernel samples: clips, copied in once, and the weights and live poses of the job at hand.
import * as B from "../../kernels/blend-layout.ts";
import type { PoseMixer } from "../../kernels/pose-mixer.ts";
import * as L from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { BODY_BONES, BONE_PARENTS, HUMAN_BONES } from "../../pose/humanoid.ts";
import { type Clip, KEY_ROOT, KEY_ROTATIONS, keyStride, nlerp, STANDING_ROOT } from "../clips/clip.ts";
import type { Hands } from "./hands.ts";
import type { Mask } from "./mask.ts";

/** Keys and their weights, as a layer names them. */
export interface ClipSlot {
  readonly clip: Clip | undefined;
  /** Where the first key and the weights are in the library, and the floats from one key to the next. */
  readonly keys: number;
  readonly weights: number;
  readonly stride: number;
  readonly lastKey: number;
  readonly duration: number;
  /** The weights of its root, and of the leg that it has more of. */
  readonly root: number;
  readonly legs: number;
}

const keyLength = (groups: number): number => B.KEY_GROUPS + groups * B.QUATS_STRIDE;
const laneOf = (bone: number): number => B.KEY_GROUPS + (bone >> 2) * B.QUATS_STRIDE + (bone & 3);
const PARENTS = BODY_BONES.map((bone) => HUMAN_BONES.indexOf(BONE_PARENTS[bone]!));
const EVERY_BONE = new Uint8Array(HUMAN_BONES.length).fill(1);

export class ClipSlots {
  /** It weighs nothing anywhere. */
  readonly nothing: ClipSlot;
  readonly #mixer: PoseMixer;
  readonly #clips = new Map<Clip, number>();
  /** Room that each job uses afresh: for one key and its weights apiece. */
  readonly #desks: number[] = [];
  #desksUsed = 0;

  constructor(mixer: PoseMixer) {
    this.#mixer = mixer;
    const at = mixer.reserve(keyLength(B.ALL_GROUPS));
    this.nothing = this.#slot(undefined, at, 0, at);
  }

  /** Gives up the slots made so far. Their clips stay. */
  clear(): void {
    this.#desksUsed = 0;
  }

  clip(clip: Clip, mask: Mask | undefined): ClipSlot {
    const groups = Math.ceil(clip.boneCount / 4), keys = this.#clips.get(clip) ?? this.#copy(clip, groups);
    return this.#slot(clip, keys, keyLength(groups), this.#weigh(clip.keysRoot, clip.keyedBones, mask));
  }

  /** A pose row of live capture, as one key. Its curls close the fingers as they would on this rig outside a scene. */
  live(row: Float32Array, { curls }: Hands, mask: Mask | undefined): ClipSlot {
    const weights = this.#weigh(true, EVERY_BONE, mask), key = weights + B.WEIGHTS_LENGTH;
    const { library } = this.#mixer.buffers;
    const put = (bone: number, q: Quat): void => q.forEach((value, c) => library[key + laneOf(bone) + 4 * c] = value);
    const turn = (bone: number): Quat => bone < 0 ? quat.IDENTITY : quat.read(row, L.POSE_ROTATIONS + 4 * bone);
    STANDING_ROOT.forEach((value, c) => library[key + B.KEY_ROOT + c] = row[L.POSE_ROOT + c] - value);
    library.set(row.subarray(L.POSE_CONTACTS, L.POSE_CONTACTS + 4), key + B.KEY_CONTACTS);
    PARENTS.forEach((parent, bone) => put(bone, quat.multiply(quat.invert(turn(parent)), turn(bone))));
    for (let bone = L.BONE_COUNT; bone < HUMAN_BONES.length; bone++) put(bone, quat.IDENTITY);
    for (const { bone, curl, open, closed } of curls) put(bone, nlerp(open, closed, row[L.ROW_CURLS + curl]));
    return this.#slot(undefined, key, 0, weights);
  }

  #slot(clip: Clip | undefined, keys: number, stride: number, weights: number): ClipSlot {
    const { library } = this.#mixer.buffers, legs = weights + B.WEIGHTS_CONTACTS + 2;
    return {
      clip,
      keys,
      weights,
      stride,
      lastKey: clip ? clip.keyCount - 1 : 0,
      duration: clip?.duration ?? 0,
      root: library[weights + B.WEIGHTS_ROOT],
      legs: Math.max(library[legs], library[legs + 1]),
    };
  }

  #weigh(keysRoot: boolean, keyed: Uint8Array, mask: Mask | undefined): number {
    const at = this.#desks[this.#desksUsed++] ??= this.#mixer.reserve(B.WEIGHTS_LENGTH + keyLength(B.ALL_GROUPS));
    const { library } = this.#mixer.buffers;
    library.fill(keysRoot ? mask?.root ?? 1 : 0, at + B.WEIGHTS_ROOT, at + B.WEIGHTS_GROUPS);
    for (let bone = 0; bone < HUMAN_BONES.length; bone++) {
      library[at + B.WEIGHTS_GROUPS + bone] = keyed[bone] * (mask?.bones[bone] ?? 1);
    }
    return at;
  }

  /** Turns each group's quaternions into lanes on the way, so that sampling needs no shuffles. */
  #copy(clip: Clip, groups: number): number {
    const { keys, keyCount, boneCount } = clip, stride = keyLength(groups);
    const start = this.#mixer.reserve(keyCount * stride), { library } = this.#mixer.buffers;
    for (let key = 0; key < keyCount; key++) {
      const from = key * keyStride(boneCount), to = start + key * stride;
      for (let c = 0; c < 3; c++) library[to + B.KEY_ROOT + c] = keys[from + KEY_ROOT + c];
      for (let bone = 0; bone < 4 * groups; bone++) {
        for (let c = 0; c < 4; c++) {
          const value = bone < boneCount ? keys[from + KEY_ROTATIONS + 4 * bone + c] : quat.IDENTITY[c];
          library[to + laneOf(bone) + 4 * c] = value;
        }
      }
    }
    this.#clips.set(clip, start);
    return start;
  }
}
