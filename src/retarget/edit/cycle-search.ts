// Finds the two moments of a take that make the best loop: alike in pose, speed and contacts, for how much happens
// between them. Standing still matches itself perfectly, so likeness alone would choose the dullest part.
import { HIPS_BONE, POSE_ROTATIONS, SIZE_UPPER } from "../../kernels/layout.ts";
import { LIMB_END, LIMB_ROOT, LIMB_STRIDE, LIMB_UPPER, locateLimbs } from "../../kernels/twins/limbs.ts";
import * as quat from "../../math/quat.ts";
import { DEGREE, wrapAngle } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { BODY_BONES } from "../../pose/humanoid.ts";
import { headingOf, invert, placePoint } from "../../pose/placement.ts";
import type { Proportions } from "../../rig/proportions.ts";
import { floorDistance, STANDING_SPEED, SWINGING_SPEED } from "./feet.ts";
import { type Key, rootOf, rotationIn, toLocal } from "./key.ts";

/** Seconds: from a sprinter's stride to two bars of a slow dance. */
export const MIN_CYCLE = 0.5;
const MAX_CYCLE = 8;
/** With root motion, a cycle that turns by more than this is meant to. Any other is straightened. */
export const MIN_INTENDED_TURN = 25 * DEGREE;
/** Moments closer than this are not both tried. */
const SEARCH_STEP = 0.024;
/** A velocity counts as the distance that it covers in this long. It is measured over half as long. */
const SPEED_SECONDS = 0.1;
/** In legs, as all mismatches are. No two poses count as matching better. */
const NOISE = 0.015;
/** The mismatch that a radian of turn adds, and a foot that stands at one end and swings at the other. */
const PER_TURN = 0.1, WRONG_CONTACT = 0.1;
/** Each second adds this share to a cycle's score, so that of one stride and two alike, it is one. */
const PER_SECOND = 0.15;
/** And this share is added for an end at which a foot lands or lifts, where speeds change too quickly to match. */
const PER_FOOTFALL = 0.15;
/** A cycle repeats if its ends differ by less than this share of how far it moves. */
const REPEATS = 0.8;
/** A stride is a cycle by nature, and seen from the side a sensor's is a rough one: its gap counts by this share. */
const STRIDE_SHARE = 0.4;
/** In legs: how far a stride goes at least. */
const MIN_STRIDE = 0.5;
const HEAD = BODY_BONES.indexOf("head"), ANKLES = [0, 1];

interface Cycle {
  /** Indices of keys. */
  readonly first: number;
  readonly last: number;
  /** The root mean square by which joints differ between the two, in legs. */
  readonly mismatch: number;
  readonly repeats: boolean;
  /** Less is better. */
  readonly score: number;
}

interface Moment {
  readonly key: number;
  readonly time: number;
  readonly heading: number;
  readonly root: Vec3;
  /** The points' places from under the root, and then their speeds, both along the hips' heading. */
  readonly features: Float32Array;
  /** Per foot: 1 if it stands, −1 if it swings, or 0 in between. */
  readonly contacts: readonly number[];
}

/** The ankles, knees, wrists, elbows and shoulders, the root, and a point that shows where the head looks. */
function pointsOf(row: Float32Array, body: Proportions, limbs: Float64Array): Vec3[] {
  locateLimbs(row, 0, body.floats, limbs);
  const at = (lane: number, part: number): Vec3 => vec3.read(limbs, lane * LIMB_STRIDE + part);
  const middle = (lane: number): Vec3 =>
    vec3.add(at(lane, LIMB_ROOT), vec3.scale(at(lane, LIMB_UPPER), body.floats[SIZE_UPPER + lane]));
  const face = vec3.add(at(0, LIMB_ROOT), quat.rotate(rotationIn(row, HEAD), [0, 0.2, 0.2]));
  const ends = [2, 3, 0, 1].map((lane) => at(lane, LIMB_END));
  return [...ends, ...[0, 1, 2, 3].map(middle), at(0, LIMB_ROOT), at(1, LIMB_ROOT), rootOf(row), face];
}

function momentsOf(keys: readonly Key[], body: Proportions): Moment[] {
  const limbs = new Float64Array(4 * LIMB_STRIDE), moments: Moment[] = [];
  keys.forEach(({ time, row }, key) => {
    if (time - (moments.at(-1)?.time ?? -Infinity) < SEARCH_STEP) return;
    let before = key, after = key;
    while (before > 0 && time - keys[before].time < SPEED_SECONDS / 4) before--;
    while (after < keys.length - 1 && keys[after].time - time < SPEED_SECONDS / 4) after++;
    const [from, points, to] = [before, key, after].map((i) => pointsOf(keys[i].row, body, limbs));
    const [x, , z] = rootOf(row), heading = headingOf(row, POSE_ROTATIONS + 4 * HIPS_BONE);
    const back = invert({ x, z, heading }), turn = { ...back, x: 0, z: 0 };
    const speeds = to.map((end, i) => vec3.scale(vec3.sub(end, from[i]), 1 / (keys[after].time - keys[before].time)));
    const features = Float32Array.from([
      ...points.flatMap((point) => placePoint(back, point)),
      ...speeds.flatMap((speed) => placePoint(turn, vec3.scale(speed, SPEED_SECONDS))),
    ]);
    const contacts = ANKLES.map((i) => Math.hypot(speeds[i][0], speeds[i][2]))
      .map((speed) => speed < STANDING_SPEED ? 1 : speed > SWINGING_SPEED ? -1 : 0);
    moments.push({ key, time, heading, root: rootOf(row), features, contacts });
  });
  return moments;
}

/** Of one person's unbroken keys. Undefined if they are too few. With `mayTurn`, a cycle need not end facing as it began. */
export function findCycle(keys: readonly Key[], body: Proportions, mayTurn: boolean): Cycle | undefined {
  const moments = momentsOf(keys, body), places = (moments[0]?.features.length ?? 0) / 2, points = places / 3;
  const sums = new Float64Array(places);
  const footfalls = moments.map(({ contacts }, i) =>
    +moments.slice(Math.max(i - 2, 0), i + 3).some((near) =>
      ANKLES.some((foot) => near.contacts[foot] !== contacts[foot])
    )
  );
  let best: Cycle | undefined;
  moments.forEach((a, first) => {
    let squares = 0, leftSteps = false, rightSteps = false;
    sums.fill(0);
    for (let last = first + 1; last < moments.length && moments[last].time - a.time <= MAX_CYCLE; last++) {
      const b = moments[last], count = last - first, duration = b.time - a.time;
      let inPlace = 0, inSpeed = 0, mean = 0;
      for (let i = 0; i < places; i++) {
        const difference = b.features[i] - a.features[i];
        inPlace += difference * difference;
        mean += (sums[i] += difference) ** 2;
        inSpeed += (b.features[places + i] - a.features[places + i]) ** 2;
      }
      squares += inPlace;
      leftSteps ||= b.contacts[0] < 0 && b.contacts[1] > 0;
      rightSteps ||= b.contacts[1] < 0 && b.contacts[0] > 0;
      if (duration < MIN_CYCLE - 1e-6 || count < 3) continue;
      // How far the points stray from their means in the cycle.
      const spread = Math.sqrt(Math.max(squares / count - mean / count ** 2, 0) / points) + 1e-6;
      const turn = Math.min(Math.abs(wrapAngle(b.heading - a.heading)), mayTurn ? 2 * MIN_INTENDED_TURN : Infinity);
      const wrong = +(a.contacts[0] * b.contacts[0] < 0) + +(a.contacts[1] * b.contacts[1] < 0);
      const isStride = leftSteps && rightSteps && floorDistance(a.root, b.root) > MIN_STRIDE;
      const gap = (isStride ? STRIDE_SHARE : 1) * Math.sqrt((inPlace + inSpeed) / points + (PER_TURN * turn) ** 2) +
        WRONG_CONTACT * wrong;
      const score = (gap + NOISE) / spread *
        (1 + PER_SECOND * duration + PER_FOOTFALL * (footfalls[first] + footfalls[last]));
      if (best && score >= best.score) continue;
      const mismatch = Math.sqrt(inPlace / points);
      best = { first: a.key, last: b.key, mismatch, repeats: gap < REPEATS * spread, score };
    }
  });
  return best;
}

/** Radians, and legs, within which a clip's ends are the same pose. */
export const SAME_ANGLE = 5 * DEGREE;
const SAME_HEIGHT = 0.04;

/** Whether a clip was made as a loop: it ends in its first pose, though perhaps elsewhere on the floor. */
export function isClosed(keys: readonly Key[]): boolean {
  if (keys.length < 3) return false;
  const [a, b] = [keys[0], keys.at(-1)!].map(({ row }) => {
    const pose = toLocal(row), [hips] = pose.rotations;
    pose.rotations[HIPS_BONE] = quat.multiply(quat.fromAxisAngle(vec3.Y, -headingOf(hips)), hips);
    return pose;
  });
  return Math.abs(a.root[1] - b.root[1]) < SAME_HEIGHT &&
    a.rotations.every((rotation, bone) => quat.angle(rotation, b.rotations[bone]) < SAME_ANGLE);
}
