// Finds the root under each key: as a take streams by, or for a cycle, whose root has to loop as well.
import { wrapAngle } from "../../math/scalar.ts";
import { Travel, TRAVEL_AHEAD, TRAVEL_AHEAD_POSES } from "../../motion/travel.ts";
import { compose, headingOf, invert, ORIGIN, partOf, type Placement, placePose } from "../../pose/placement.ts";
import type { Proportions } from "../../rig/proportions.ts";
import { type BodyOf, type Key, type KeyFrame, type KeyFrames, rootOf, rotationIn } from "./key.ts";

/** Seconds for which someone who is away keeps their root. */
const FORGET_SECONDS = 60;
/** Seconds of earlier cycles after which a root has forgotten how it started. */
const WARM_UP = 3;
/** In legs and radians: a cycle's root is steady if the hips stay this near to that. */
const STEADY_REACH = 0.25, STEADY_TURN = 0.7;

/** Sets each key's `root`. Looking ahead, frames wait for those that their roots depend on. */
export async function* withRoots(batches: KeyFrames, bodyOf: BodyOf, looksAhead: boolean): KeyFrames {
  const people = new Map<string, { travel: Travel; seen: number }>(), waiting: KeyFrame[] = [];
  const release = (count: number): KeyFrame[] => {
    const frames = waiting.splice(0, count);
    for (const { keys } of frames) for (const key of keys) key.root = people.get(key.id)!.travel.next();
    for (const [id, { seen }] of people) if (seen < (frames.at(-1)?.time ?? 0) - FORGET_SECONDS) people.delete(id);
    return frames;
  };
  for await (const frames of batches) {
    for (const frame of frames) {
      waiting.push(frame);
      for (const { id, time, row } of frame.keys) {
        const travel = people.get(id)?.travel ?? new Travel(looksAhead);
        people.set(id, { travel, seen: time });
        travel.see(time, row, 0, bodyOf(id));
      }
    }
    const unsure = waiting.findIndex(({ time }) => time > waiting.at(-1)!.time - TRAVEL_AHEAD);
    yield release(looksAhead ? Math.max(unsure, waiting.length - TRAVEL_AHEAD_POSES) : waiting.length);
  }
  yield release(waiting.length);
}

/** The roots that a take would have if the cycle went on for ever. */
function repeatedRoots(keys: readonly Key[], stride: Placement, body: Proportions): Placement[] {
  const duration = keys.at(-1)!.time - keys[0].time, laps = Math.min(Math.ceil(WARM_UP / duration), 20);
  const travel = new Travel(true), cycle = keys.slice(0, -1);
  let move = ORIGIN;
  for (let lap = 0; lap < laps; lap++) move = compose(invert(stride), move);
  for (let lap = -laps; lap <= laps; lap++, move = compose(stride, move)) {
    for (const { time, row } of cycle) {
      const moved = row.slice();
      placePose(move, moved);
      travel.see(time + lap * duration, moved, 0, body);
    }
  }
  return Array.from({ length: laps * cycle.length + keys.length }, () => travel.next()).slice(-keys.length);
}

/** At one speed and rate of turn, as near to the hips as that can be. Undefined if it strays from them. */
function steadyRoots(keys: readonly Key[], stride: Placement): Placement[] | undefined {
  const start = keys[0].time,
    moves = keys.map(({ time }) => partOf(stride, (time - start) / (keys.at(-1)!.time - start)));
  const hips = keys.slice(0, -1).map(({ row }, i) => {
    const [x, , z] = rootOf(row);
    return compose(invert(moves[i]), { x, z, heading: headingOf(rotationIn(row, 0)) });
  });
  const mean = (of: (at: Placement) => number): number => hips.reduce((sum, at) => sum + of(at), 0) / hips.length;
  const heading = Math.atan2(mean((at) => Math.sin(at.heading)), mean((at) => Math.cos(at.heading)));
  const first = { x: mean(({ x }) => x), z: mean(({ z }) => z), heading };
  const isNear = hips.every(({ x, z, heading }) =>
    Math.hypot(x - first.x, z - first.z) < STEADY_REACH && Math.abs(wrapAngle(heading - first.heading)) < STEADY_TURN
  );
  return isNear ? moves.map((move) => compose(move, first)) : undefined;
}

/** Sets each key's `root`, so that the last is the first moved by `stride`. A gait's is steady, as games expect. */
export function findCycleRoots(keys: readonly Key[], stride: Placement, body: Proportions): void {
  const roots = repeatedRoots(keys, stride, body), done = [0];
  const steps = roots.slice(1).map(({ x, z, heading }, i) =>
    Math.hypot(x - roots[i].x, z - roots[i].z) + Math.abs(heading - roots[i].heading)
  );
  for (const step of steps) done.push(done.at(-1)! + step + 1e-12);
  const pauses = steps.includes(0) && steps.some((step) => step > 0);
  const steady = pauses && stride !== ORIGIN ? undefined : steadyRoots(keys, stride);
  // What the root misses its place by is made up while it moves.
  const wanted = compose(stride, roots[0]), last = roots.at(-1)!;
  keys.forEach((key, i) => {
    const { x, z, heading } = roots[i], share = done[i] / done.at(-1)!;
    key.root = steady?.[i] ?? {
      x: x + share * (wanted.x - last.x),
      z: z + share * (wanted.z - last.z),
      heading: heading + share * wrapAngle(wanted.heading - last.heading),
    };
  });
}
