// Tells a body's travel from its sway. The root follows the smoothed hips, but only while the feet take the body
// somewhere: under someone who stands, kicks, squats or twists, it does not move at all. Lengths are in legs.
import { END, POSE_ROOT, POSE_ROTATIONS, POSE_STRIDE, ROW_CLOCK } from "../kernels/layout.ts";
import { LIMB_END, LIMB_STRIDE, locateLimbs } from "../kernels/twins/limbs.ts";
import { boneAt } from "../kernels/twins/segments.ts";
import { DEGREE, smoothstep, wrapAngle } from "../math/scalar.ts";
import type { PoseChunk, PoseRows } from "../pose/chunk.ts";
import { headingOf, ORIGIN, type Placement } from "../pose/placement.ts";
import type { Proportions } from "../rig/proportions.ts";

/** Seconds that smoothing reaches either way. The window is nearly two strides long, so little of a gait's sway passes. */
const TRAVEL_REACH = 1;
/** Poses that it reaches at most, however closely they follow each other. */
const MAX_REACH = 256;
/** Feet rest while both are slower than this, in legs a second, over this long. */
const RESTING_SPEED = 0.2, SPEED_SECONDS = 0.06;
/** A rest stops the root if it outlasts a slow walk's double support: from not at all to fully. It takes this long to. */
const PAUSE = [0.35, 0.55] as const, STOPPING_SECONDS = 0.15;
/** How far beyond a pose its root may depend on, in seconds or in poses, whichever is less. */
export const TRAVEL_AHEAD = TRAVEL_REACH + PAUSE[1] + 0.05, TRAVEL_AHEAD_POSES = 2 * MAX_REACH;
/** A foot that pivots stirs as a point this far from its ankle does. */
const FOOT_LENGTH = 0.2;
/** The body travels, or turns, once the hips and each foot go this far within the reach: from not at all to fully. */
const TRAVELS = [0.2, 0.45] as const, TURNS = [20 * DEGREE, 50 * DEGREE] as const;
/** The root also follows once small steps have left it this far behind. */
const LEFT_BEHIND = [0.2, 0.4] as const, TURNED_FROM = [30 * DEGREE, 60 * DEGREE] as const;
/** How far from the root a standing foot usually is. */
const HALF_STANCE = 0.15;
/** Seconds in which a root that follows makes up what it lags by. */
const CATCH_UP_LAG = 0.3;
/** The lags with which it starts following and, short of a pause, stops. A walker who turns back hardly travels meanwhile. */
const FOLLOW_LAG = 0.12, LET_GO_LAG = 1.5;

/** Headings count whole turns. */
interface Sample {
  readonly time: number;
  readonly hips: Placement;
  readonly left: Placement;
  readonly right: Placement;
  /** The body may have jumped here from the last sample. */
  readonly isCut: boolean;
  /** The seconds between which both feet rest, as far as is known yet, if they do now. */
  readonly rest: { readonly from: number; to: number } | undefined;
  /** From 0 in a pause to 1 outside one, once that is needed. */
  astir?: number;
}

const apart = (a: Placement, b: Placement): number => Math.sqrt((a.x - b.x) ** 2 + (a.z - b.z) ** 2);
const turned = (a: Placement, b: Placement): number => Math.abs(a.heading - b.heading);
const biweight = (u: number): number => Math.max(1 - u * u, 0) ** 2;

const between = ({ left, right }: Sample): Placement => (
  { x: (left.x + right.x) / 2, z: (left.z + right.z) / 2, heading: (left.heading + right.heading) / 2 }
);

/** The heading of the bone at `at` that is nearest to `last`. An upturned bone has none, and keeps that. */
function headingAfter(last: number, rows: Float32Array, at: number): number {
  const upright = rows[at + 1] ** 2 + rows[at + 3] ** 2;
  return last + wrapAngle(headingOf(rows, at) - last) * smoothstep(0.05, 0.25, upright);
}

/** The hips at `now`, by a weighted straight line through the window. Unlike a mean, that has no lag at its ends. */
function smoothedHips(window: readonly Sample[], now: Sample): Placement {
  let sum = 0, first = 0, second = 0, x = 0, z = 0, heading = 0;
  // A pause hardly counts, so that a jump's travel is not spread over the crouch before it.
  for (const { time, astir } of window) {
    const u = (time - now.time) / TRAVEL_REACH, weight = biweight(u) * (astir! + 0.01);
    sum += weight, first += weight * u, second += weight * u * u;
  }
  second += 1e-9;
  for (const { time, hips, astir } of window) {
    const u = (time - now.time) / TRAVEL_REACH;
    const share = biweight(u) * (astir! + 0.01) * (second - first * u) / (sum * second - first * first);
    x += share * hips.x, z += share * hips.z, heading += share * hips.heading;
  }
  return { x, z, heading };
}

/** The furthest that a part gets from where it is `now`. */
function range(window: readonly Sample[], now: Sample, part: "hips" | "left" | "right", measure: typeof apart): number {
  let furthest = 0;
  for (const sample of window) furthest = Math.max(furthest, measure(sample[part], now[part]));
  return furthest;
}

function isResting(from: Sample, time: number, feet: readonly Placement[]): boolean {
  return [from.left, from.right].every((was, side) =>
    Math.max(apart(was, feet[side]), FOOT_LENGTH * turned(was, feet[side])) <= RESTING_SPEED * (time - from.time)
  );
}

/** One person's root. Show it poses with `see`, and take a root for each with `next`. */
export class Travel {
  /** The last that `next` gave. */
  root: Placement = ORIGIN;
  readonly #looksAhead: boolean;
  readonly #samples: Sample[] = [];
  readonly #limbs = new Float64Array(4 * LIMB_STRIDE);
  #cursor = 0;
  #goal: Placement | undefined;
  #travels = 0;
  #turns = 0;

  /** One that `looksAhead` has to have seen `TRAVEL_AHEAD` beyond a pose, where there is that much, to give its root. */
  constructor(looksAhead: boolean) {
    this.#looksAhead = looksAhead;
  }

  see(time: number, rows: Float32Array, pose: number, body: Proportions, isCut = false): void {
    const limbs = this.#limbs, last = this.#samples.at(-1);
    locateLimbs(rows, pose, body.floats, limbs);
    const heading = headingAfter(last?.hips.heading ?? 0, rows, pose + POSE_ROTATIONS);
    const foot = (lane: number): Placement => ({
      x: limbs[lane * LIMB_STRIDE + LIMB_END],
      z: limbs[lane * LIMB_STRIDE + LIMB_END + 2],
      heading: headingAfter(heading, rows, boneAt(pose, END, lane)),
    });
    const hips = { x: rows[pose + POSE_ROOT], z: rows[pose + POSE_ROOT + 2], heading };
    isCut ||= !last || time - last.time > TRAVEL_REACH;
    const left = foot(2), right = foot(3), samples = this.#samples;
    let before = samples.length - 1;
    while (before > 0 && !samples[before].isCut && time - samples[before].time < SPEED_SECONDS) before--;
    const rests = !isCut && isResting(samples[before], time, [left, right]);
    const rest = rests ? last!.rest ?? { from: samples[before].time, to: time } : undefined;
    if (rest) rest.to = time;
    samples.push({ time, hips, left, right, isCut, rest });
  }

  next(): Placement {
    const samples = this.#samples, now = samples[this.#cursor], last = samples[this.#cursor - 1];
    const [first, end] = this.#window(), window = samples.slice(first, end);
    for (const sample of window) sample.astir ??= this.#astir(sample);
    const goal = smoothedHips(window, now);
    const { x, z, heading } = this.root, was = this.#goal;
    if (!was) this.root = goal;
    else if (now.isCut) {
      const from = between(last), to = between(now);
      this.root = { x: x + to.x - from.x, z: z + to.z - from.z, heading: heading + to.heading - from.heading };
    } else {
      const wanted = this.#following(window, now, goal);
      const dt = now.time - last.time,
        follow = (was: number, wanted: number): number => {
          const lag = wanted > was || now.astir! < 0.5 ? FOLLOW_LAG : LET_GO_LAG;
          return last.isCut ? wanted : wanted + (was - wanted) * Math.exp(-dt / lag);
        };
      const travels = now.astir! * (this.#travels = follow(this.#travels, wanted[0]));
      const turns = now.astir! * (this.#turns = follow(this.#turns, wanted[1]));
      const kept = Math.exp(-dt / CATCH_UP_LAG);
      this.root = {
        x: x + travels * (goal.x + kept * (x - was.x) - x),
        z: z + travels * (goal.z + kept * (z - was.z) - z),
        heading: heading + turns * (goal.heading + kept * (heading - was.heading) - heading),
      };
    }
    this.#goal = goal;
    // Only once half are spent, since a whole take may have been seen at once.
    this.#cursor += 1 - (2 * first > samples.length ? samples.splice(0, first).length : 0);
    return this.root;
  }

  /** Takes the travel out of poses as they come, by their own clocks. They must be planted first, against that travel. */
  takeOut({ rows, first, count }: PoseRows, body: Proportions): void {
    for (let pose = first * POSE_STRIDE; pose < (first + count) * POSE_STRIDE; pose += POSE_STRIDE) {
      const time = (this.#samples.at(-1)?.time ?? 0) + rows[pose + ROW_CLOCK];
      this.see(time, rows, pose, body, rows[pose + ROW_CLOCK + 1] > 0);
      shiftBack(this.next(), rows, pose);
    }
  }

  #astir({ time, rest }: Sample): number {
    if (!rest) return 1;
    const isOver = this.#looksAhead && this.#samples.at(-1)!.rest !== rest;
    const length = (this.#looksAhead ? rest.to : time) - rest.from;
    const inside = Math.min(time - rest.from, isOver ? rest.to - time : Infinity);
    return 1 - smoothstep(...PAUSE, length) * smoothstep(0, STOPPING_SECONDS, inside);
  }

  #window(): [first: number, end: number] {
    const samples = this.#samples, cursor = this.#cursor, { time } = samples[cursor];
    const reaches = (i: number): boolean =>
      i < samples.length && Math.abs(i - cursor) <= MAX_REACH && Math.abs(samples[i].time - time) < TRAVEL_REACH;
    let first = cursor, end = cursor + 1;
    while (first > 0 && !samples[first].isCut && reaches(first - 1)) first--;
    while (this.#looksAhead && reaches(end) && !samples[end].isCut) end++;
    return [first, end];
  }

  /** How fully the root follows the hips' place and their heading, each from 0 to 1. */
  #following(window: readonly Sample[], now: Sample, goal: Placement): [number, number] {
    const { root } = this, feet = between(now);
    const least = (measure: typeof apart): number =>
      Math.min(
        range(window, now, "hips", measure),
        range(window, now, "left", measure),
        range(window, now, "right", measure),
      );
    // A foot that stays by the root makes a lunge of a step. Live, there is no waiting to see whether it will.
    const nearestFoot = this.#looksAhead ? Math.min(apart(now.left, root), apart(now.right, root)) : Infinity;
    const behind = Math.min(apart(goal, root), apart(feet, root), nearestFoot + HALF_STANCE / 2);
    const travels = Math.max(smoothstep(...TRAVELS, least(apart)), smoothstep(...LEFT_BEHIND, behind));
    const turns = Math.max(
      smoothstep(...TURNS, least(turned)),
      smoothstep(...TURNED_FROM, Math.min(turned(goal, root), turned(feet, root))),
    );
    return [travels, Math.max(travels, turns)];
  }
}

function shiftBack({ x, z }: Placement, rows: Float32Array, pose: number): void {
  rows[pose + POSE_ROOT] -= x;
  rows[pose + POSE_ROOT + 2] -= z;
}

/** Takes the travel out of a whole take. */
export function takeOutTravel({ rows, first, count, times }: PoseChunk, body: Proportions): void {
  const travel = new Travel(true);
  for (let row = 0, seen = 0; row < count; row++) {
    for (; seen < count && seen <= row + TRAVEL_AHEAD_POSES; seen++) {
      travel.see(times[seen], rows, (first + seen) * POSE_STRIDE, body);
    }
    shiftBack(travel.next(), rows, (first + row) * POSE_STRIDE);
  }
}
