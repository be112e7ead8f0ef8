// The room as programs get it. Room space is in metres from the floor under the sensor, with +X to its left, +Y up and
// +Z ahead, unless the sensor has been placed in a room of the user's own.
import type { JointName } from "../../capture/joints.ts";

export type HandName = "open" | "closed" | "lasso" | "unknown";

export interface RoomPerson {
  /** The same as their pose's. */
  readonly id: string;
  /** The least number that was free when they came. They keep it until they leave. */
  readonly slot: number;
  /** The base of the spine. */
  readonly position: readonly [x: number, y: number, z: number];
  /** Metres a second. */
  readonly velocity: readonly [x: number, y: number, z: number];
  readonly hands: { readonly left: HandName; readonly right: HandName };
  /** The hands that are up. */
  readonly raised: readonly ("left" | "right")[];
  readonly zones: readonly string[];
  /** The Kinect v2's 25, for any sensor. A confidence of 0 is a joint that is out of sight, and only carried along. */
  readonly joints: Readonly<Record<JointName, readonly [x: number, y: number, z: number, confidence: number]>>;
}

export interface PeopleFrame {
  readonly time: number;
  /** In order of slot. */
  readonly people: readonly RoomPerson[];
}

type Happening =
  | { readonly type: "enter" | "leave" | "jump" }
  | { readonly type: "hand-up" | "hand-down"; readonly side: "left" | "right" }
  | { readonly type: "zone-enter" | "zone-leave"; readonly zone: string };

export type RoomEvent = Happening & { readonly time: number; readonly id: string; readonly slot: number };

/** All that events say of someone who has entered. */
export type PersonState = Pick<RoomPerson, "id" | "slot" | "raised" | "zones">;

/** What a person has in `from` and not in `to`, as the events that begin or end it. */
function differences(
  from: readonly PersonState[],
  to: readonly PersonState[],
  time: number,
  begin: boolean,
): RoomEvent[] {
  return from.flatMap(({ id, slot, raised, zones }) => {
    const other = to.find((each) => each.id === id && each.slot === slot), who = { time, id, slot };
    const events: RoomEvent[] = other ? [] : [{ type: begin ? "enter" : "leave", ...who }];
    for (const zone of zones) {
      if (!other?.zones.includes(zone)) events.push({ type: begin ? "zone-enter" : "zone-leave", ...who, zone });
    }
    for (const side of raised) {
      if (!other?.raised.includes(side)) events.push({ type: begin ? "hand-up" : "hand-down", ...who, side });
    }
    return begin ? events : events.reverse();
  });
}

/** The events that lead from one state of the room to the next. Whatever one of them turns on, another turns off. */
export function changesBetween(
  before: readonly PersonState[],
  after: readonly PersonState[],
  time: number,
): RoomEvent[] {
  return [...differences(before, after, time, false), ...differences(after, before, time, true)];
}
