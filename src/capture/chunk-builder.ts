import { PosewireError, quote } from "../errors.ts";
import { BODY_ORIENTATIONS, BODY_POSITIONS, BODY_STRIDE } from "../kernels/body-layout.ts";
import type { FrameChunk } from "./chunk.ts";
import { Clock, FRAMES_TO_LEARN_UNIT } from "./clock.ts";
import { BODY_SLOTS, type SensedBody, type SensedFrame, type Warn } from "./frame.ts";
import { Joint, JOINT_PARENTS } from "./joints.ts";

/** What a frame said about where it came from. */
export interface FrameOrigin {
  /** False where the frame had no usable time of its own, and was put 1/30 s after the one before. */
  readonly timed: boolean;
  readonly sequence: number | undefined;
  readonly source: string | undefined;
}

/** A chunk as the readers give it. */
export interface ReadChunk extends FrameChunk {
  /** One per frame. */
  readonly origins: readonly FrameOrigin[];
}

// deno-fmt-ignore
const LIMB_ENDS = [
  Joint.elbowLeft, Joint.wristLeft, Joint.elbowRight, Joint.wristRight,
  Joint.kneeLeft, Joint.ankleLeft, Joint.kneeRight, Joint.ankleRight,
];
/** 30°. The sensor's own quaternions agree with its positions to 0.01°. */
const AGREEING_COSINE = 0.866;

/** Whether half the limbs' quaternions fail to take +Y along their bones, as happens when w is written first. */
function orientationsDisagree(row: Float32Array): boolean {
  let disagreeing = 0;
  for (const joint of LIMB_ENDS) {
    const end = BODY_POSITIONS + 4 * joint, start = BODY_POSITIONS + 4 * JOINT_PARENTS[joint];
    const q = BODY_ORIENTATIONS + 4 * joint, x = row[q], y = row[q + 1], z = row[q + 2], w = row[q + 3];
    if (row[start + 3] === 0 || (x === 0 && y === 0 && z === 0 && w === 0)) continue;
    const dx = row[end] - row[start], dy = row[end + 1] - row[start + 1], dz = row[end + 2] - row[start + 2];
    const along = 2 * (x * y - w * z) * dx + (1 - 2 * (x * x + z * z)) * dy + 2 * (y * z + w * x) * dz;
    if (along < AGREEING_COSINE * Math.sqrt(dx * dx + dy * dy + dz * dz)) disagreeing++;
  }
  return disagreeing >= LIMB_ENDS.length / 2;
}

/** Gathers frames of any layout into chunks, and sees to what a chunk promises: rising times and distinct ids. */
export class ChunkBuilder {
  readonly #clock: Clock;
  readonly #warn: Warn;
  readonly #waiting: SensedFrame[] = [];
  #taken = 0;
  /** The last frame's ids. Handing out the same string again makes comparing ids a pointer check downstream. */
  #lastIds: string[] = [];

  constructor(keepClock: boolean, warn: Warn) {
    this.#clock = new Clock(keepClock, warn);
    this.#warn = warn;
  }

  /** How many frames have been added. */
  get frames(): number {
    return this.#taken + this.#waiting.length;
  }

  /** How many of them have not been taken. */
  get waiting(): number {
    return this.#waiting.length;
  }

  add(frame: SensedFrame): void {
    if (frame.bodies.length > BODY_SLOTS) {
      throw new PosewireError(
        "invalid-frame",
        `In frame ${this.frames}, there are ${frame.bodies.length} tracked bodies, and the sensor tracks ` +
          `${BODY_SLOTS} at most. Give each moment a frame of its own.`,
      );
    }
    if (frame.bodies.some((body) => orientationsDisagree(body.row))) {
      this.#warn(
        "orientations",
        `In frame ${this.frames}, the joint quaternions disagree with the joint positions. ` +
          "Check that they are x, y, z, w in camera space; the stable solver relies on them least.",
      );
    }
    this.#waiting.push(frame);
  }

  /** Up to `most` frames. Until the input has `ended`, a few may be held back to learn the unit of their times. */
  take(most: number, ended: boolean): ReadChunk {
    const times: number[] = [], origins: FrameOrigin[] = [], ids: string[] = [];
    for (const { stamp, sequence, source } of this.#waiting) {
      const i = times.length;
      if (i === most) break;
      if (this.#clock.mustLearn(stamp)) {
        const sample = this.#waiting.slice(i, i + FRAMES_TO_LEARN_UNIT);
        if (sample.length < FRAMES_TO_LEARN_UNIT && !ended) break;
        this.#clock.learn(sample.map((frame) => frame.stamp));
      }
      origins.push({ timed: this.#clock.understands(stamp), sequence, source });
      times.push(this.#clock.next(stamp, this.#taken + i));
    }

    const frames = this.#waiting.splice(0, times.length);
    const floors = new Float32Array(4 * frames.length), firstBody = new Uint32Array(frames.length + 1);
    const bodies = new Float32Array(BODY_STRIDE * frames.reduce((sum, frame) => sum + frame.bodies.length, 0));
    frames.forEach((frame, i) => {
      if (frame.floor) floors.set(frame.floor, 4 * i);
      frame.bodies.forEach((body, b) => bodies.set(body.row, BODY_STRIDE * (ids.length + b)));
      firstBody[i + 1] = ids.push(...this.#distinctIds(frame.bodies, this.#taken + i));
    });
    this.#taken += frames.length;
    return { times: Float64Array.from(times), floors, firstBody, ids, bodies, origins };
  }

  #distinctIds(bodies: readonly SensedBody[], frame: number): string[] {
    const ids: string[] = [];
    for (const body of bodies) {
      let id = body.id;
      while (ids.includes(id)) id = `${id}-${body.slot}`;
      if (id !== body.id) {
        const message = `In frame ${frame}, two bodies have the id ${quote(body.id)}. The second became ${quote(id)}.`;
        this.#warn("shared-id", message);
      }
      ids.push(this.#lastIds.find((last) => last === id) ?? id);
    }
    return this.#lastIds = ids;
  }
}
