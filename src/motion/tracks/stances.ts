// A gait clip's feet, read from its goals: where a foot is on one body, and for which parts of the cycle it stands.
import * as B from "../../kernels/blend-layout.ts";
import * as L from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { FootMeasures } from "../../rig/proportions.ts";
import { type Clip, keyStride, nlerp, readRotation, STANDING_ROOT } from "../clips/clip.ts";
import { spansOf } from "../clips/spans.ts";

/** One foot at one moment, in the terms that the mixer blends. The goal is as a key has it, for one body. */
export interface KeyedFoot {
  readonly root: Vec3;
  /** The local rotations of the hips, the thigh, the shin and the foot. */
  readonly chain: readonly Quat[];
  readonly contact: number;
  readonly goal: Vec3;
}

/** Cycles. It may start in the cycle before, or end in the one after. */
export type StancePhase = readonly [down: number, up: number];

/** A standing foot is within this many legs of its lowest, and goes backward at this share of the clip's speed or more. */
const DOWN_HEIGHT = 0.02, DOWN_SPEED = 0.3;
const NO_BODY: FootMeasures = { hipWidth: 0, ballAhead: 0, ballBelow: 0 };

function keyedFoot({ keys, boneCount }: Clip, index: number, side: number, body: FootMeasures): KeyedFoot {
  const key = index * keyStride(boneCount);
  const term = (at: number, measure: number): Vec3 => {
    const from = key + B.KEY_GOALS + at + side;
    return [measure * keys[from], measure * keys[from + 2], measure * keys[from + 4]];
  };
  return {
    root: vec3.read(keys, key + B.KEY_ROOT),
    chain: [L.HIPS_BONE, ...[L.UPPER, L.LOWER, L.END].map((group) => 4 * group + 2 + side)].map((bone) =>
      readRotation(keys, key, bone)
    ),
    contact: keys[key + B.KEY_CONTACTS + 2 + side],
    goal: [
      term(L.GOAL_PER_HIP_WIDTH, body.hipWidth),
      term(L.GOAL_PER_BALL_AHEAD, body.ballAhead),
      term(L.GOAL_PER_BALL_BELOW, body.ballBelow),
    ].reduce(vec3.add, term(L.GOAL_BASE, 1)),
  };
}

export const mixFeet = (a: KeyedFoot, b: KeyedFoot, t: number, mix = quat.slerp): KeyedFoot => ({
  root: vec3.lerp(a.root, b.root, t),
  chain: a.chain.map((rotation, i) => mix(rotation, b.chain[i], t)),
  contact: a.contact + (b.contact - a.contact) * t,
  goal: vec3.lerp(a.goal, b.goal, t),
});

/** `side` is 0 for the left foot. The clip loops. */
export function footAt(clip: Clip, cycles: number, side: number, body: FootMeasures): KeyedFoot {
  const last = clip.keyCount - 1, place = (cycles - Math.floor(cycles)) * last, key = Math.floor(place);
  return mixFeet(
    keyedFoot(clip, key, side, body),
    keyedFoot(clip, Math.min(key + 1, last), side, body),
    place - key,
    nlerp,
  );
}

/** The foot's goal in neutral space. It means nothing for a foot with no contact. */
export function goalOf({ root, chain: [hips], contact, goal }: KeyedFoot): Vec3 {
  return vec3.add(vec3.add(root, STANDING_ROOT), quat.rotate(hips, vec3.scale(goal, 1 / (contact || 1))));
}

/**
 * The level way that the foot faces, and how far along the floor a lifted heel has taken its ankle from where that would
 * be if it lay flat on its ball.
 */
export function headingAndRoll(
  { chain }: KeyedFoot,
  { ballAhead, ballBelow }: FootMeasures,
): { heading: Quat; roll: Vec3 } {
  const rotation = quat.multiply(...chain), [x, , z] = quat.rotate(rotation, vec3.X);
  const heading = quat.fromAxisAngle(vec3.Y, Math.atan2(-z, x)),
    ball = quat.rotate(rotation, [0, -ballBelow, ballAhead]);
  const isLifted = quat.rotate(rotation, vec3.Z)[1] < 0;
  return {
    heading,
    roll: isLifted ? vec3.sub(quat.rotate(heading, [0, 0, ballAhead]), [ball[0], 0, ball[2]]) : vec3.ZERO,
  };
}

/** In order, with their middles within one cycle. None for a clip whose foot never goes back along the floor. */
export function stancesOf(clip: Clip, side: number): StancePhase[] {
  const period = clip.keyCount - 1, slowest = DOWN_SPEED * clip.speed! * clip.duration / period;
  const prints = Array.from({ length: period }, (_, key): Vec3 => {
    const foot = keyedFoot(clip, key, side, NO_BODY);
    return foot.contact > 0.99 ? goalOf(foot) : [0, Infinity, 0];
  });
  const highest = prints.reduce((lowest, [, y]) => Math.min(lowest, y), Infinity) + DOWN_HEIGHT;
  // Three laps, so that a stance across the seam is whole.
  const marked = Uint8Array.from({ length: 3 * period + 1 }, (_, step) => {
    const from = prints[(step + period - 1) % period], to = prints[step % period];
    return +(Math.max(from[1], to[1]) < highest && from[2] - to[2] > slowest);
  });
  return spansOf(marked, Math.floor(period / 10)).map((
    [first, last],
  ): StancePhase => [first / period - 1, last / period - 1])
    .filter(([down, up]) => up - down < 1 && Math.floor((down + up) / 2) === 0);
}
