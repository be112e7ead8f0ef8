// The room as OSC. Arguments are only numbers, and names are in the addresses, so that a patch needs no parsing. A slot
// is written `person0`, since Pure Data's `route` takes a bare 0 for a number and the address for a symbol.
import { toBuffer } from "osc-min";
import { BODY_SLOTS } from "../capture/frame.ts";
import { JOINT_NAMES } from "../capture/joints.ts";
import { SIDES } from "../pose/humanoid.ts";
import type { HandName, RoomEvent } from "../solve/room/document.ts";
import type { LocatedPerson, RoomFrame } from "../solve/room/frame.ts";
import { bytesOf } from "../text/bytes.ts";
import { percentEncoded } from "../text/percent.ts";

/** A datagram stays within an Ethernet frame, over IPv6 too. */
const MAX_BUNDLE_BYTES = 1400;
const BUNDLE_HEAD_BYTES = 16;
const HANDS: readonly HandName[] = ["unknown", "open", "closed", "lasso"];

interface Message {
  readonly address: string;
  readonly args: { type: "float" | "integer"; value: number }[];
}

const message = (path: string, type: "float" | "integer", values: Iterable<number>): Message => ({
  address: `/posewire/${path}`,
  args: Array.from(values, (value) => ({ type, value })),
});
const integer = (path: string, value: number | boolean): Message => message(path, "integer", [Number(value)]);

/** An address is ASCII, and a slash, a space and most punctuation all mean something in it. */
const pathOf = (zone: string): string => percentEncoded(zone.replaceAll(" ", "_"));

function eventPath(event: RoomEvent): string {
  const detail = "side" in event ? `/${event.side}` : "zone" in event ? `/${pathOf(event.zone)}` : "";
  return `person${event.slot}/${event.type}${detail}`;
}

function personMessages({ slot, joints, velocity, hands, raised }: LocatedPerson): Message[] {
  return [
    message(`person${slot}/position`, "float", joints.subarray(0, 3)),
    message(`person${slot}/velocity`, "float", velocity),
    ...SIDES.map((side) => integer(`person${slot}/hands/${side}`, HANDS.indexOf(hands[side]))),
    ...SIDES.map((side) => integer(`person${slot}/raised/${side}`, raised.includes(side))),
    ...JOINT_NAMES.map((name, j) =>
      message(`person${slot}/joints/${name}`, "float", joints.subarray(4 * j, 4 * j + 4))
    ),
  ];
}

/** A message's bytes in a bundle: its length, its address and tags with their padding, and its arguments. */
const sizeOf = ({ address, args }: Message): number =>
  4 + 4 * ((address.length >> 2) + 1) + 4 * ((args.length + 1 >> 2) + 1) + 4 * args.length;

function bundlesOf(messages: readonly Message[]): Uint8Array[] {
  const groups: Message[][] = [];
  let room = 0;
  for (const each of messages) {
    if (sizeOf(each) > room) {
      groups.push([]);
      room = MAX_BUNDLE_BYTES - BUNDLE_HEAD_BYTES;
    }
    groups.at(-1)!.push(each);
    room -= sizeOf(each);
  }
  // The time tag 1 means "immediately".
  return groups.map((elements) => toBuffer({ timetag: [0, 1], elements }))
    .map(bytesOf);
}

export class RoomOscEncoder {
  /** An event's argument is the next of these, since a receiver that watches values misses one that is repeated. */
  #events = 0;
  #slots: number = BODY_SLOTS;
  /** Those of the last frame, so that one which has been removed is not left with someone in it. */
  #zones: readonly string[] = [];

  /** Each frame says all that there is to know, so a lost datagram is made up for by the next. */
  encode(frame: Pick<RoomFrame, "people" | "events">, zones: readonly string[]): Uint8Array[] {
    const people = frame.people.filter(({ hasEntered }) => hasEntered);
    const counts = new Map([...zones, ...this.#zones].map((zone) => [pathOf(zone), 0]));
    for (const path of people.flatMap((person) => person.zones.map(pathOf))) {
      counts.set(path, (counts.get(path) ?? 0) + 1);
    }
    this.#zones = zones;
    this.#slots = Math.max(this.#slots, ...people.map(({ slot }) => slot + 1));
    const slots = Array.from({ length: this.#slots }, (_, slot) => people.find((person) => person.slot === slot));
    return bundlesOf([
      ...people.flatMap(personMessages),
      ...slots.flatMap((person, slot) => [
        integer(`person${slot}/present`, person !== undefined),
        ...person ? [] : SIDES.map((side) => integer(`person${slot}/raised/${side}`, false)),
      ]),
      ...Array.from(counts, ([path, count]) => integer(`zones/${path}`, count)),
      // Last, so that whatever an event sets off finds the frame that it belongs to.
      ...frame.events.map((event) => integer(eventPath(event), ++this.#events)),
      integer("count", people.length),
    ]);
  }
}
