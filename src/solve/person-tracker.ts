// Tracks people's identities from frame to frame, across dropouts and changes of the sensor's ids.
import { BODY_POSITIONS, BODY_STRIDE, JOINT_COUNT } from "../kernels/body-layout.ts";
import type { FrameChunk } from "../capture/chunk.ts";
import { BODY_SLOTS, SLOT_ID_PREFIX } from "../capture/frame.ts";
import { freeName } from "../text/free-name.ts";
import { MovementDetector } from "./movement.ts";

/** How long someone may be out of view and still be the same person. */
export const MEMORY_SECONDS = 1.2;
/** A new id is an old person if it turns up within this many metres of them, plus a slow walk for the time lost. */
const MATCH_RADIUS = 0.4;
const WALKING_SPEED = 0.6;
/** Bounds the search when a source invents ids faster than they are forgotten. */
const MAX_REMEMBERED = 3 * BODY_SLOTS;

export class Person {
  /** The id that they were first seen under. */
  readonly id: string;
  /** The id that the sensor has for them now. */
  sensorId: string;
  /** Their row in the current chunk, or −1 while they are out of view. */
  body = -1;
  /** Where their trunk was last seen: camera space, metres. */
  x = NaN;
  y = NaN;
  z = NaN;
  readonly firstSeen: number;
  lastSeen: number;
  readonly movement = new MovementDetector();
  /** Kept here for `People`, so that it is forgotten with them. */
  isInZone = false;

  constructor(id: string, sensorId: string, time: number) {
    this.id = id;
    this.sensorId = sensorId;
    this.firstSeen = this.lastSeen = time;
  }
}

/** The offset of the body's first joint that has a position (nearly always spineBase), or −1. */
function anchorOf(bodies: Float32Array, body: number): number {
  const row = BODY_STRIDE * body + BODY_POSITIONS;
  for (let at = row; at < row + 4 * JOINT_COUNT; at += 4) if (bodies[at + 3] > 0) return at;
  return -1;
}

function distanceSquared(person: Person, bodies: Float32Array, at: number): number {
  const x = bodies[at] - person.x, y = bodies[at + 1] - person.y, z = bodies[at + 2] - person.z;
  return x * x + y * y + z * z;
}

export class PersonTracker {
  /** Everyone in view or lately lost, in order of arrival. */
  readonly people: Person[] = [];

  update(chunk: FrameChunk, frame: number): void {
    const { people } = this, time = chunk.times[frame];
    for (let i = 0; i < people.length; i++) people[i].body = -1;
    let unmatched: number[] | undefined;
    for (let body = chunk.firstBody[frame], end = chunk.firstBody[frame + 1]; body < end; body++) {
      const at = anchorOf(chunk.bodies, body);
      if (at < 0) continue;
      const id = chunk.ids[body], person = this.#withSensorId(id);
      // An id made from a slot says nothing once the body in that slot is somewhere else.
      const isKnown = person !== undefined &&
        (distanceSquared(person, chunk.bodies, at) < MATCH_RADIUS ** 2 || !id.startsWith(SLOT_ID_PREFIX));
      if (isKnown) this.#updatePerson(person, chunk, body, at, time);
      else (unmatched ??= []).push(body);
    }
    for (let i = people.length - 1; i >= 0; i--) {
      if (time - people[i].lastSeen > MEMORY_SECONDS) people.splice(i, 1);
    }
    if (unmatched) this.#reidentify(unmatched, chunk, time);
  }

  #withSensorId(id: string): Person | undefined {
    const { people } = this;
    for (let i = 0; i < people.length; i++) if (people[i].sensorId === id && people[i].body < 0) return people[i];
    return undefined;
  }

  #updatePerson(person: Person, { bodies, ids }: FrameChunk, body: number, at: number, time: number): void {
    person.sensorId = ids[body];
    person.body = body;
    person.x = bodies[at];
    person.y = bodies[at + 1];
    person.z = bodies[at + 2];
    person.lastSeen = time;
    person.movement.watch(bodies, BODY_STRIDE * body, time);
  }

  /** Gives bodies with unknown ids to the lost people nearest them, closest pair first. The rest are newcomers. */
  #reidentify(unmatched: readonly number[], chunk: FrameChunk, time: number): void {
    const { people } = this, left = new Set(unmatched);
    const pairs = unmatched.flatMap((body) => {
      const at = anchorOf(chunk.bodies, body);
      return people.map((person) => ({ body, at, person, gap: Math.sqrt(distanceSquared(person, chunk.bodies, at)) }));
    });
    for (const { body, at, person, gap } of pairs.sort((a, b) => a.gap - b.gap)) {
      const reach = MATCH_RADIUS + WALKING_SPEED * (time - person.lastSeen);
      if (person.body < 0 && gap <= reach && left.delete(body)) this.#updatePerson(person, chunk, body, at, time);
    }
    for (const body of left) {
      const sensorId = chunk.ids[body];
      const person = this.#withSensorId(sensorId) ?? this.#addPerson(sensorId, time);
      this.#updatePerson(person, chunk, body, anchorOf(chunk.bodies, body), time);
    }
  }

  #addPerson(sensorId: string, time: number): Person {
    const { people } = this;
    const id = freeName(sensorId, (name) => people.some((person) => person.id === name), "-");
    const lost = people.findIndex((person) => person.body < 0);
    if (people.length >= MAX_REMEMBERED && lost >= 0) people.splice(lost, 1);
    const person = new Person(id, sensorId, time);
    people.push(person);
    return person;
  }
}
