// Chooses which of the people in view are posed.
import type { FrameChunk } from "../capture/chunk.ts";
import { option, quote, type Warning } from "../errors.ts";
import { type Person, PersonTracker } from "./person-tracker.ts";

interface PeopleChoice {
  /** `all`, `nearest`, `first` or a person's id. */
  readonly follow: string;
  /** Metres on the floor, along the levelled sensor's axes. */
  readonly zone?: readonly [minX: number, maxX: number, minZ: number, maxZ: number];
}

export interface PersonInView {
  readonly id: string;
  /** The person's row in the chunk. */
  readonly body: number;
}

/** Metres that someone inside the zone may stray beyond it. */
const ZONE_MARGIN = 0.15;
/** To take over as the nearest, someone must be this many metres nearer for this long. */
const NEARER_BY = 0.25;
const NEARER_SECONDS = 0.4;
/** A body that has never moved in this long does not inherit the place of a person who leaves. */
const FURNITURE_SECONDS = 2;

/** The square of a person's distance from the sensor along the floor. */
function rangeSquared({ x, y, z }: Person, plane: Float64Array): number {
  const up = plane[0] * x + plane[1] * y + plane[2] * z;
  return Math.max(0, x * x + y * y + z * z - up * up);
}

/** Says so if `follow` names someone who is not among those in view. */
export function absenceWarnings(follow: string, inView: readonly string[]): Warning[] {
  if (["all", "nearest", "first", ...inView].includes(follow)) return [];
  const others = inView.length > 0 ? `In view: ${inView.map(quote).join(", ")}` : "Nobody else is in view";
  const message =
    `The person who is followed, ${quote(follow)}, has gone, and a sensor gives a new id at each return. ` +
    `${others}. Set ${option("follow")} to another id, or to nearest or first.`;
  return [{ code: "followed-person-gone", message }];
}

/** Keeps people's identities and picks those to pose. The same frames give the same answers, however chunked. */
export class People {
  #choice: PeopleChoice;
  readonly #tracker = new PersonTracker();
  readonly #inView: Person[] = [];
  readonly #chosen: Person[] = [];
  #followed: Person | undefined;
  /** When a person who had moved was last followed. */
  #lastFollowedMover = -Infinity;
  #challenger: Person | undefined;
  #challengerSince = 0;
  /** What look-ahead has shown, until `observe` has caught up with it. */
  #ahead: { tracker: PersonTracker; movers: Set<string>; until: number } | undefined;

  constructor(choice: PeopleChoice) {
    this.#choice = choice;
  }

  /** Changes the choice from the next frame on. Identities are kept. */
  choose(choice: PeopleChoice): void {
    const { follow, zone } = this.#choice;
    if (choice.follow !== follow) {
      this.#followed = this.#challenger = undefined;
      this.#lastFollowedMover = -Infinity;
    }
    if (String(choice.zone) !== String(zone)) this.#tracker.people.forEach((person) => person.isInZone = false);
    this.#choice = choice;
  }

  /** Looks at a frame ahead of `observe`, so that furniture is not followed while waiting for a person to move. */
  preview(chunk: FrameChunk, frame: number): void {
    const ahead = this.#ahead ??= { tracker: new PersonTracker(), movers: new Set<string>(), until: 0 };
    ahead.tracker.update(chunk, frame);
    ahead.until = chunk.times[frame];
    for (const person of ahead.tracker.people) if (person.movement.hasMoved) ahead.movers.add(person.id);
  }

  /** The people to pose in this frame, in order of arrival. The array and its entries change at the next call. */
  observe(chunk: FrameChunk, frame: number, plane: Float64Array): readonly PersonInView[] {
    const time = chunk.times[frame], { people } = this.#tracker, { follow } = this.#choice, chosen = this.#chosen;
    this.#tracker.update(chunk, frame);
    if (this.#ahead) this.#applyLookAhead(this.#ahead, time);
    let seen = 0;
    for (let i = 0; i < people.length; i++) {
      if (people[i].body >= 0) this.#placeInZone(this.#inView[seen++] = people[i], plane);
    }
    if (this.#inView.length !== seen) this.#inView.length = seen;

    const picksOne = follow === "nearest" || follow === "first";
    if (picksOne) this.#pick(time, plane, follow === "nearest");
    let count = 0;
    for (let i = 0; i < people.length; i++) {
      const person = people[i];
      if (person.body < 0 || !person.isInZone) continue;
      const isWanted = picksOne
        ? person === this.#followed
        : follow === "all" || follow === person.id || follow === person.sensorId;
      if (isWanted) chosen[count++] = person;
    }
    if (chosen.length !== count) chosen.length = count;
    return chosen;
  }

  /** All who were in the last frame, chosen or not. It changes as `observe`'s array does. */
  get inView(): readonly PersonInView[] {
    return this.#inView;
  }

  #applyLookAhead({ movers, until }: { movers: Set<string>; until: number }, time: number): void {
    for (const person of this.#tracker.people) person.movement.hasMoved ||= movers.has(person.id);
    if (time >= until) this.#ahead = undefined;
  }

  #placeInZone(person: Person, plane: Float64Array): void {
    const { zone } = this.#choice;
    if (!zone) {
      person.isInZone = true;
      return;
    }
    // The shortest rotation of the floor's normal onto +Y, applied to the person's position.
    const lean = (plane[0] * person.x + (plane[1] + 1) * person.y + plane[2] * person.z) / (1 + plane[1]);
    const x = person.x - plane[0] * lean, z = person.z - plane[2] * lean, margin = person.isInZone ? ZONE_MARGIN : 0;
    person.isInZone = x >= zone[0] - margin && x <= zone[1] + margin && z >= zone[2] - margin && z <= zone[3] + margin;
  }

  #pick(time: number, plane: Float64Array, byDistance: boolean): void {
    const best = this.#bestCandidate(plane, byDistance);
    let followed = this.#followed, challenger: Person | undefined;
    // Someone who is lost for a moment keeps the place, until the tracker forgets them.
    if (followed && !(followed.isInZone && this.#tracker.people.includes(followed))) followed = undefined;

    if (best && best !== followed && (!followed || best.movement.hasMoved)) {
      if (!followed?.movement.hasMoved) followed = best;
      else if (
        byDistance && Math.sqrt(rangeSquared(best, plane)) < Math.sqrt(rangeSquared(followed, plane)) - NEARER_BY
      ) {
        challenger = best;
        if (challenger !== this.#challenger) this.#challengerSince = time;
        if (time - this.#challengerSince >= NEARER_SECONDS) followed = challenger;
      }
    }
    this.#challenger = challenger;
    this.#followed = followed;
    if (followed?.movement.hasMoved) this.#lastFollowedMover = time;
  }

  /** Those who have moved come before those who have not; then the nearest, or the first to arrive. */
  #bestCandidate(plane: Float64Array, byDistance: boolean): Person | undefined {
    const { people } = this.#tracker;
    let best: Person | undefined;
    for (let i = 0; i < people.length; i++) {
      const person = people[i], { hasMoved } = person.movement;
      if (person.body < 0 || !person.isInZone) continue;
      if (!hasMoved && this.#lastFollowedMover - person.firstSeen > FURNITURE_SECONDS) continue;
      if (!best || (hasMoved && !best.movement.hasMoved)) best = person;
      else if (byDistance && hasMoved === best.movement.hasMoved) {
        if (rangeSquared(person, plane) < rangeSquared(best, plane)) best = person;
      }
    }
    return best;
  }
}
