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

/** What someone did. */
export type Happening =
  | { readonly type: "enter" | "leave" | "jump" }
  | { readonly type: "hand-up" | "hand-down"; readonly side: "left" | "right" }
  | { readonly type: "zone-enter" | "zone-leave"; readonly zone: string };

export type RoomEvent = Happening & { readonly time: number; readonly id: string; readonly slot: number };

type Standing = Pick<RoomPerson, "id" | "slot" | "raised" | "zones">;

export const eventOf = ({ type, ...rest }: Happening, time: number, { id, slot }: Pick<Standing, "id" | "slot">) =>
  ({ type, time, id, slot, ...rest }) as RoomEvent;

/** The events that lead from an empty room to this person as they are. */
export function arrivalOf(person: Standing, time: number): RoomEvent[] {
  const zones = person.zones.map((zone): Happening => ({ type: "zone-enter", zone }));
  const hands = person.raised.map((side): Happening => ({ type: "hand-up", side }));
  return [{ type: "enter" } as const, ...zones, ...hands].map((each) => eventOf(each, time, person));
}

/** And those that lead back, so that whatever an event has turned on is turned off. */
export function departureOf(person: Standing, time: number): RoomEvent[] {
  const hands = person.raised.map((side): Happening => ({ type: "hand-down", side }));
  const zones = person.zones.map((zone): Happening => ({ type: "zone-leave", zone }));
  return [...hands, ...zones, { type: "leave" } as const].map((each) => eventOf(each, time, person));
}
