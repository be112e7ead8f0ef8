// The room as the pipeline hands it to encoders.
import { JOINT_NAMES } from "../../capture/joints.ts";
import { rounded } from "../../math/scalar.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { PeopleFrame, PersonState, RoomEvent, RoomPerson } from "./document.ts";

/** Where a cleaned joint's position comes from. `filled` is carried along by its parent, for a moment before it is `lost`. */
export const JointState = { lost: 0, filled: 1, inferred: 2, measured: 3 } as const;

export interface LocatedPerson extends Omit<RoomPerson, "position" | "joints"> {
  /** False for their first few frames. */
  readonly hasEntered: boolean;
  /** False while they are lost for a moment, and are kept where they were. */
  readonly isInView: boolean;
  /** Per joint: x, y, z in room space, and a confidence. */
  readonly joints: Float32Array;
  /** The same as the sensor gave them, swapped sides and all. A joint that it did not track has no confidence. */
  readonly raw: Float32Array;
  /** A `JointState` per joint. */
  readonly states: Uint8Array;
}

export interface RoomFrame {
  readonly time: number;
  readonly people: readonly LocatedPerson[];
  readonly events: readonly RoomEvent[];
}

/** Of those who have entered. */
export const personStatesOf = (people: readonly (PersonState & { readonly hasEntered: boolean })[]): PersonState[] =>
  people.filter(({ hasEntered }) => hasEntered).map(({ id, slot, raised, zones }) => ({ id, slot, raised, zones }));

/** A tenth of a millimetre is far below a sensor's noise. */
export const roundMetres = (value: number): number => rounded(value, 1e4);
export const roundSeconds = (value: number): number => rounded(value, 1e6);

const roundedVector = (xyz: ArrayLike<number>): Vec3 => [roundMetres(xyz[0]), roundMetres(xyz[1]), roundMetres(xyz[2])];

function toRoomPerson({ id, slot, velocity, hands, raised, zones, joints: row }: LocatedPerson): RoomPerson {
  const joints = {} as Record<keyof RoomPerson["joints"], [number, number, number, number]>;
  JOINT_NAMES.forEach((name, joint) => {
    const at = 4 * joint;
    joints[name] = [roundMetres(row[at]), roundMetres(row[at + 1]), roundMetres(row[at + 2]), roundMetres(row[at + 3])];
  });
  return { id, slot, position: roundedVector(row), velocity: roundedVector(velocity), hands, raised, zones, joints };
}

export const toPeopleFrame = ({ time, people }: RoomFrame): PeopleFrame => ({
  time: roundSeconds(time),
  people: people.map(toRoomPerson),
});

export const toEvents = ({ time, events }: RoomFrame): RoomEvent[] =>
  events.map((event) => ({ ...event, time: roundSeconds(time) }));
