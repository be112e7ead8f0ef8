import { BODY_SLOTS } from "../../capture/frame.ts";
import { sensorOf } from "../../capture/sensors/sensors.ts";
import { BODY_STRIDE } from "../../kernels/body-layout.ts";
import type { TrackedFrame } from "../body-tracker.ts";
import type { PersonInView } from "../people.ts";
import { MEMORY_SECONDS } from "../person-tracker.ts";
import { changesBetween, type PersonState, type RoomEvent } from "./document.ts";
import { type LocatedPerson, personStatesOf, type RoomFrame } from "./frame.ts";
import { lookAheadOf, MAX_HISTORY, Occupant } from "./occupant.ts";
import type { RoomSettings } from "./options.ts";
import { RoomSpace } from "./space.ts";

/** Seconds out of view after which someone has left. It is no multiple of a usual frame interval. */
const LEAVE_SECONDS = 0.71;
/** The same for a body that has not yet entered, and may be a false one. */
const UNENTERED_SECONDS = 0.1;

interface WaitingFrame extends Omit<RoomFrame, "people"> {
  readonly people: readonly (() => LocatedPerson)[];
}

/** Tracked frames in; people in metres, and what they do, out. */
export class Room {
  /** All but `live` may be changed between frames. */
  settings: RoomSettings;
  /** In order of slot. */
  #occupants: Occupant[] = [];
  #states: readonly PersonState[] = [];
  #space: RoomSpace | undefined;
  readonly #waiting: WaitingFrame[] = [];

  constructor(settings: RoomSettings) {
    this.settings = settings;
  }

  /** Returns the frames that are finished. With `live`, that is this one. */
  push({ time, chunk, plane, everyone }: TrackedFrame, seen: readonly PersonInView[] = everyone): RoomFrame[] {
    const { settings } = this, sensor = sensorOf(chunk), jumps: RoomEvent[] = [];
    const isSameSpace = this.#space?.plane === plane && this.#space.sensorPose === settings.sensor;
    const space = this.#space = isSameSpace ? this.#space! : new RoomSpace(plane, settings.sensor);
    const isInView = (occupant: Occupant): boolean => seen.some(({ id }) => id === occupant.id);
    const dismiss = (occupant: Occupant): void => {
      this.#occupants = this.#occupants.filter((other) => other !== occupant);
    };
    for (const occupant of this.#occupants) {
      // A gap in the frames themselves does not say that anyone was away, unless it is too long to know them by.
      const patience = isInView(occupant) ? MEMORY_SECONDS : occupant.hasEntered ? LEAVE_SECONDS : UNENTERED_SECONDS;
      if (time - occupant.lastSeen > patience || occupant.sensor !== sensor) dismiss(occupant);
    }
    for (const { id, body } of seen) {
      let occupant = this.#occupants.find((each) => each.id === id);
      if (!occupant) {
        // In a full room, someone who is out of view has been replaced.
        const lost = this.#occupants.filter((each) => !isInView(each)).sort((a, b) => a.lastSeen - b.lastSeen);
        if (this.#occupants.length >= BODY_SLOTS && lost.length > 0) dismiss(lost[0]);
        const free = this.#occupants.findIndex(({ slot }, i) => slot !== i);
        const slot = free < 0 ? this.#occupants.length : free;
        this.#occupants.splice(slot, 0, occupant = new Occupant(id, slot, sensor));
      }
      const hasJumped = occupant.see(chunk.bodies.subarray(BODY_STRIDE * body), time, space, settings);
      if (hasJumped) jumps.push({ type: "jump", time, id, slot: occupant.slot });
    }
    const people = this.#occupants.map((occupant) => occupant.snapshot(isInView(occupant), space, settings));
    this.#waiting.push({ time, people, events: [...this.#changes(time), ...jumps] });
    return this.#finishUntil(time - lookAheadOf(settings));
  }

  /** Returns the frames that were held back for look-ahead. */
  finish(): RoomFrame[] {
    return this.#finishUntil(Infinity);
  }

  /** Everyone leaves, as when frames have stopped. Undefined if nobody was there. */
  empty(time: number): RoomFrame | undefined {
    return this.#occupants.splice(0).length > 0 ? { time, people: [], events: this.#changes(time) } : undefined;
  }

  #changes(time: number): RoomEvent[] {
    const before = this.#states;
    return changesBetween(before, this.#states = personStatesOf(this.#occupants), time);
  }

  #finishUntil(until: number): RoomFrame[] {
    const waiting = this.#waiting, unfinished = waiting.findIndex(({ time }) => time > until);
    const count = unfinished < 0 ? waiting.length : Math.max(unfinished, waiting.length - MAX_HISTORY / 2);
    return waiting.splice(0, count).map((frame) => ({ ...frame, people: frame.people.map((locate) => locate()) }));
  }
}
