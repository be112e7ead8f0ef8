// The option `loop`: reads the whole range, and gives back its best cycle, closed.
import { option, PosewireError, quote, type Warn } from "../../errors.ts";
import { groupBy } from "../../math/group.ts";
import { DEGREE } from "../../math/scalar.ts";
import { SAME_SECONDS } from "../../math/time.ts";
import type { Placement } from "../../pose/placement.ts";
import type { Proportions } from "../../rig/proportions.ts";
import { closeCycle, strideOf } from "./cycle-close.ts";
import { findCycle, isClosed, MIN_CYCLE, MIN_INTENDED_TURN, SAME_ANGLE } from "./cycle-search.ts";
import { type BodyOf, type Key, type KeyFrames } from "./key.ts";

/** The range is held in memory, at about 1 kB a pose. */
const MAX_LOOP_SECONDS = 300, MAX_LOOP_POSES = 40_000;
/** A cycle does not span a longer absence. */
const MAX_GAP = 0.5;
/** In legs. A cycle in which a foot ends this near to where it began goes nowhere. */
const MIN_TRAVEL = 0.1;
/** In legs. A clip that was made as a loop travels if it moves further than this. Less is a rounding error. */
const ROUNDING = 0.03;
/** Squaring the hips by more than this is worth a mention. */
const REPORTED_DEGREES = 10;

/** One person's keys, of which the last is the first moved by `stride`. */
export interface Loop {
  readonly keys: readonly Key[];
  /** Undefined for a clip that is too short to close. */
  readonly stride: Placement | undefined;
}

interface LoopRequest {
  readonly bodyOf: BodyOf;
  /** Only root motion can carry a turn from one cycle to the next. */
  readonly mayTurn: boolean;
  /** The input is a recording, and not raw. */
  readonly isPlanted: boolean;
  readonly isClip: boolean;
  readonly name: string | undefined;
  readonly warn: Warn;
}

const seconds = (time: number): string => `${+time.toFixed(3)} s`;

async function readKeys(batches: KeyFrames): Promise<Key[]> {
  const all: Key[] = [];
  for await (const frames of batches) {
    for (const { keys } of frames) all.push(...keys);
    if (all.length > MAX_LOOP_POSES || (all.at(-1)?.time ?? 0) - all[0]?.time > MAX_LOOP_SECONDS + SAME_SECONDS) {
      const limit = `The option ${option("loop")} searches at most ${MAX_LOOP_SECONDS} s and ${MAX_LOOP_POSES} poses`;
      const remedy = `choose a part with ${option("from")} and ${option("to")}`;
      throw new PosewireError(
        "loop-too-long",
        `${limit}, and there are more from ${seconds(all[0].time)} on: ${remedy}.`,
      );
    }
  }
  return all;
}

/** One person's keys, cut where they were away, and without repeats of a moment. */
function runsOf(keys: readonly Key[]): Key[][] {
  const runs: Key[][] = [];
  for (const key of keys) {
    const gap = key.time - (runs.at(-1)?.at(-1)?.time ?? -Infinity);
    if (gap > MAX_GAP) runs.push([key]);
    else if (gap > SAME_SECONDS) runs.at(-1)!.push(key);
  }
  return runs;
}

/** The keys as a loop, if they are one already. */
export function asMade(keys: readonly Key[], body: Proportions): Loop | undefined {
  return isClosed(keys) ? { keys, stride: strideOf(keys, body, SAME_ANGLE, ROUNDING) } : undefined;
}

/** Undefined if there is nobody to loop. */
export async function loopOf(
  batches: KeyFrames,
  { bodyOf, mayTurn, isPlanted, isClip, name, warn }: LoopRequest,
): Promise<Loop | undefined> {
  const people = groupBy(await readKeys(batches), ({ id }) => id), runs = [...people.values()].flatMap(runsOf);
  if (runs.length === 0) return undefined;
  const subject = name === undefined ? "The loop" : `The loop of ${quote(name)}`;
  const tell = (keys: readonly Key[], remark = ""): void =>
    warn("loop-chosen", `${subject} is from ${seconds(keys[0].time)} to ${seconds(keys.at(-1)!.time)}${remark}.`);
  const [whole] = runs, made = isClip ? asMade(whole, bodyOf(whole[0].id)) : undefined;
  if (made && (mayTurn || made.stride!.heading === 0)) {
    closeCycle(whole, made.stride!, bodyOf(whole[0].id), "made");
    tell(whole, ", which ended as it began already");
    return made;
  }

  const [best] = runs.flatMap((run) => {
    const cycle = findCycle(run, bodyOf(run[0].id), mayTurn);
    return cycle ? { ...cycle, keys: run.slice(cycle.first, cycle.last + 1) } : [];
  }).sort((a, b) => a.score - b.score);
  if (!best) {
    const fault = `${subject} needs ${MIN_CYCLE} s and four frames of one person, unbroken`;
    const remedy = `give more with ${option("from")} and ${option("to")}, or leave out ${option("loop")}`;
    // One pose in a pack of clips is no reason to refuse them all.
    if (!isClip) throw new PosewireError("loop-too-short", `${fault}: ${remedy}.`);
    warn("no-cycle", `${fault}, so the clip is left open: ${remedy}.`);
    return { keys: whole, stride: undefined };
  }
  const { keys, repeats, mismatch } = best, body = bodyOf(keys[0].id);
  const stride = strideOf(keys, body, mayTurn ? MIN_INTENDED_TURN : Infinity, MIN_TRAVEL);
  const degrees = Math.round(Math.abs(closeCycle(keys, stride, body, isPlanted ? "sensed" : "clip")) / DEGREE);
  tell(
    keys,
    degrees > REPORTED_DEGREES ? `, with the hips turned ${degrees}° to square them with the way that it goes` : "",
  );
  if (!repeats) {
    const where = name === undefined ? "" : ` in ${quote(name)}`;
    warn(
      "no-cycle",
      `Nothing repeats${where}. The loop joins the two moments that are most ` +
        `alike, whose joints differ by ${Math.round(100 * mismatch)}% of a leg: look at it, or choose a part that ` +
        `repeats with ${option("from")} and ${option("to")}.`,
    );
  }
  if (people.size > 1) {
    const fault = `A loop holds one person, and of ${people.size} it has ${quote(keys[0].id)}, whose cycle is the best`;
    warn("loop-of-one", `${fault}. Choose with ${option("follow")}.`);
  }
  return { keys, stride };
}
