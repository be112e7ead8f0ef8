import { BODY_SLOTS, SLOT_ID_PREFIX } from "../frame.ts";
import { type FrameAssembler, isNameless, standApart, type UnframedBody } from "./frame-assembler.ts";

function isSamePerson(a: UnframedBody, b: UnframedBody): boolean {
  if (a.slot !== undefined) return a.slot === b.slot;
  if (!a.body || !b.body) return false;
  return isNameless(a.body) ? !standApart(a.body, b.body) : a.body.id === b.body.id;
}

/**
 * The items of a JSON list of bodies. The SDK's `Body[]` is one frame, with a slot for each person whom the sensor could
 * track. A list that is longer, has times, or has someone twice is a run of frames.
 */
export class SlotList {
  readonly #assembler: FrameAssembler;
  #slots: UnframedBody[] = [];
  #isRun = false;
  #hasBeenFrame = false;
  /** Lists with no items before any was a frame. Alone, `[]` is a recording with no frames. */
  #emptyLists = 0;

  constructor(assembler: FrameAssembler) {
    this.#assembler = assembler;
  }

  /** Whether an item now would be a slot of a frame that has begun. */
  get isOpen(): boolean {
    return this.#slots.length > 0;
  }

  add(item: UnframedBody): void {
    const isSlot = !this.#isRun && !item.stamp && item.frameNumber === undefined && this.#slots.length < BODY_SLOTS &&
      !this.#slots.some((other) => isSamePerson(item, other));
    if (isSlot) return void this.#slots.push(item);
    this.endAsRun();
    this.#assembler.add(item);
  }

  /** The list has turned out to hold frames. */
  endAsRun(): void {
    this.#isRun = true;
    if (this.isOpen) { for (const item of this.#slots.splice(0)) this.#assembler.add(item); }
  }

  /** The input has ended inside the list. Part of a frame is dropped, and part of a run is kept. */
  cutOff(): void {
    if (!this.#hasBeenFrame && this.#slots.every(({ body }) => body)) this.endAsRun();
  }

  /** The list has closed. */
  end(): void {
    const slots = this.#slots.splice(0), wasRun = this.#isRun;
    this.#isRun = false;
    if (wasRun) return;
    if (slots.length === 0 && !this.#hasBeenFrame) return void this.#emptyLists++;
    this.#hasBeenFrame = true;
    for (; this.#emptyLists > 0; this.#emptyLists--) this.#assembler.addFrame([], undefined);
    const bodies = slots.flatMap(({ body, slot }, index) => {
      if (!body || slot !== undefined) return body ?? [];
      return { ...body, slot: index, id: isNameless(body) ? SLOT_ID_PREFIX + index : body.id };
    });
    this.#assembler.addFrame(bodies, slots.find(({ floor }) => floor)?.floor);
  }
}
