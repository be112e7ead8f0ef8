import type { ChunkBuilder } from "../chunk-builder.ts";
import { type SensedBody, SLOT_ID_PREFIX, type Stamp } from "../frame.ts";
import { Joint } from "../joints.ts";
import { jointDistance } from "./anatomy.ts";

/** Recorders stamp each body as it arrives, so the bodies of one frame can be a tick or two apart. */
const SAME_FRAME_SECONDS = 0.003;
/** The same where the unit is not known yet, as a share of the step between frames. */
const SAME_FRAME_SHARE = 0.1;
/** A step that is this many times the last is a pause or a leap, and says nothing of the rate. */
const MAX_STEP_GROWTH = 1e4;

/** A body that comes on its own, as a row of a table or an item of a list. */
export interface UnframedBody {
  /** Undefined where the record says that nobody is there. */
  readonly body: SensedBody | undefined;
  readonly stamp: Stamp | undefined;
  /** The source's own count of frames and its slot, if it gives them. */
  readonly frameNumber?: number;
  readonly slot?: number;
  readonly floor?: readonly number[];
}

/** Whether a body came with no id, and so has one made from its slot. */
export const isNameless = ({ id }: SensedBody): boolean => id.startsWith(SLOT_ID_PREFIX);

/** Whether two bodies are further apart than the lower spine is long, and so cannot be one person in one frame. */
export const standApart = (a: SensedBody, b: SensedBody): boolean =>
  jointDistance(a.row, Joint.spineMid, b.row, Joint.spineMid) >
    jointDistance(a.row, Joint.spineMid, a.row, Joint.spineBase);

/** Puts unframed bodies of the same moment into one frame. */
export class FrameAssembler {
  readonly #builder: ChunkBuilder;
  #first: UnframedBody | undefined;
  #bodies: SensedBody[] = [];
  /** Between the last two frames, in the stamps' own unit. */
  #step = 0;

  constructor(builder: ChunkBuilder) {
    this.#builder = builder;
  }

  /** The index of the next frame to begin. */
  get frame(): number {
    return this.#builder.frames + (this.#first ? 1 : 0);
  }

  add(unframed: UnframedBody): void {
    if (!this.#belongs(unframed)) {
      const step = unframed.stamp && this.#first?.stamp ? unframed.stamp.value - this.#first.stamp.value : this.#step;
      if (this.#step <= 0 || Math.abs(step) < MAX_STEP_GROWTH * this.#step) this.#step = step;
      this.flush();
    }
    this.#first ??= unframed;
    const { body } = unframed, slot = this.#bodies.length;
    if (!body) return;
    const isAnonymous = unframed.slot === undefined && isNameless(body);
    this.#bodies.push(isAnonymous ? { ...body, slot, id: SLOT_ID_PREFIX + slot } : body);
  }

  /** Bodies that are known to be a whole frame, with no time. */
  addFrame(bodies: readonly SensedBody[], floor: readonly number[] | undefined): void {
    this.flush();
    this.#builder.add({ stamp: undefined, floor, bodies });
  }

  flush(): void {
    if (this.#first) this.#builder.add({ stamp: this.#first.stamp, floor: this.#first.floor, bodies: this.#bodies });
    this.#first = undefined;
    this.#bodies = [];
  }

  /** Whether a body is of the frame that is being gathered. */
  #belongs({ body, stamp, frameNumber, slot }: UnframedBody): boolean {
    const first = this.#first, others = this.#bodies;
    if (!first) return false;
    const isAnonymous = slot === undefined && (!body || isNameless(body));
    const isRepeat = (other: SensedBody): boolean =>
      isAnonymous ? !standApart(other, body!) : other.id === body!.id && other.slot === body!.slot;
    if (body && others.some(isRepeat)) return false;
    if (stamp && first.stamp) {
      const tolerance = stamp.perSecond ? SAME_FRAME_SECONDS * stamp.perSecond : SAME_FRAME_SHARE * this.#step;
      if (Math.abs(stamp.value - first.stamp.value) <= (isAnonymous ? 0 : Math.max(tolerance, 0))) return true;
      if (frameNumber === undefined) return false;
    }
    if (frameNumber !== undefined) return frameNumber === first.frameNumber;
    // Without times, only the order tells: the sensor lists a frame's bodies by slot.
    if (slot !== undefined) return slot > first.slot! && others.every((other) => other.slot < slot);
    return !isAnonymous && others.length > 0;
  }
}
