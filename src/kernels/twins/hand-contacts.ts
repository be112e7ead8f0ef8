// Which hands touch what, read from the pose on the reference body, and where that is on the character.
import { clamp, smoothstep } from "../../math/scalar.ts";
import * as A from "../arms-layout.ts";
import * as T from "../arms-tuning.ts";
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import { dot, max, min, TINY } from "./arithmetic.ts";
import {
  APART,
  type ArmWork,
  lengthAt,
  MEETING,
  normalizeAt,
  PALM,
  PROBES,
  RESTING,
  RESTS,
  SOURCE_PROBES,
  U,
  V,
  W,
} from "./arm-work.ts";
import { LIMB_END, LIMB_GOAL, LIMB_LOWER, LIMB_STRIDE, LIMB_UPPER } from "./limbs.ts";
import { keepWithinReach, reach } from "./reach.ts";
import { boneAt } from "./segments.ts";
import { distanceTo, localize, rotateAt, volumeBone, volumeEntry, volumesIn } from "./volumes.ts";

const { HEAD_VOLUME, SHAPE_HAND, SHAPE_PROBES, VOLUME_CORE, VOLUME_RADIUS } = A;
const { CHEST_BONE, END, TRUNK } = L;
const { AXIAL_SHARE, FULL_IK_WEIGHT, HANGING_BEND, KNEE_FROM, KNEE_TO, MEET_BIAS, MEET_FAR, MEET_NEAR } = T;
const { CENTRE_SHARE, NORMAL_SHARE, RESTING_BEND, RESTING_ROUNDS, TOUCH_FAR, TOUCH_NEAR } = T;
const { PASSING_INWARD, RESTING_INWARD } = T;

const RESTED_ON = volumesIn(A.RESTED_ON);

/**
 * From the source's palm at U and its way from the core at V, to the matching place at U on the character's volume:
 * the same share of each half extent, `gap` off the surface.
 */
function matchPlace({ shape, referenceShape }: Buffers, volume: number, values: Float64Array, gap: number): void {
  const entry = volumeEntry(volume), was = referenceShape[entry + VOLUME_RADIUS], radius = shape[entry + VOLUME_RADIUS];
  for (let c = 0; c < 3; c++) values[V + c] += CENTRE_SHARE * values[U + c] * (c === 1 ? AXIAL_SHARE : 1);
  normalizeAt(values, V);
  for (let c = 0; c < 3; c++) {
    const from = referenceShape[entry + VOLUME_CORE + 4 * c], core = shape[entry + VOLUME_CORE + 4 * c];
    const place = (clamp(values[U + c], -from, from) + was * values[V + c]) * (core + radius) / (from + was);
    values[U + c] = clamp(place, -core, core);
    values[V + c] = place - values[U + c] + NORMAL_SHARE * radius * values[V + c];
  }
  normalizeAt(values, V);
  for (let c = 0; c < 3; c++) values[U + c] += (radius + gap) * values[V + c];
}

function findRest(buffers: Buffers, pose: number, side: number, work: ArmWork): void {
  const { poses, shape, referenceShape } = buffers, { limbs, values, centres, sourceCentres } = work;
  const upper = side * LIMB_STRIDE + LIMB_UPPER, lower = side * LIMB_STRIDE + LIMB_LOWER, palm = PALM + 3 * side;
  const straight = dot(
    limbs[upper],
    limbs[upper + 1],
    limbs[upper + 2],
    limbs[lower],
    limbs[lower + 1],
    limbs[lower + 2],
  );
  const bent = smoothstep(HANGING_BEND, RESTING_BEND, straight), rest = RESTS + 3 * side;
  values[U] = limbs[lower], values[U + 1] = limbs[lower + 1], values[U + 2] = limbs[lower + 2];
  rotateAt(poses, boneAt(pose, TRUNK, CHEST_BONE), -1, values, U);
  const across = bent * smoothstep(PASSING_INWARD, RESTING_INWARD, (2 * side - 1) * values[U]);
  let total = TINY, most = 0;
  values.fill(0, rest, rest + 3);
  for (const volume of RESTED_ON) {
    localize(poses, pose, sourceCentres, volume, values, SOURCE_PROBES + palm, U);
    const distance = distanceTo(referenceShape, volume, values, U, V), entry = volumeEntry(volume);
    const down = -values[U + 1] / (referenceShape[entry + VOLUME_CORE + 4] + referenceShape[entry + VOLUME_RADIUS]);
    const gate = volume < 4 ? across : volume === HEAD_VOLUME ? bent : smoothstep(KNEE_FROM, KNEE_TO, down);
    const weight = gate * smoothstep(TOUCH_FAR, TOUCH_NEAR, distance) ** 2;
    if (weight === 0) continue;
    matchPlace(buffers, volume, values, shape[SHAPE_PROBES + 6 + side] + max(distance - TOUCH_NEAR, 0));
    rotateAt(poses, volumeBone(pose, volume), 1, values, U);
    // The nearest volume has most of the say.
    const share = weight * (TOUCH_FAR - distance) ** 4;
    for (let c = 0; c < 3; c++) values[rest + c] += share * (centres[3 * volume + c] + values[U + c]);
    total += share;
    most = max(most, weight);
  }
  for (let c = 0; c < 3; c++) {
    values[rest + c] = most * values[rest + c] / total + (1 - most) * values[PROBES + palm + c];
  }
  values[RESTING + side] = most;
}

/** From the middle of a hand to its surface, along the unit vector at V. */
function handReach({ poses, shape }: Buffers, pose: number, side: number, values: Float64Array): number {
  values.copyWithin(W, V, V + 3);
  rotateAt(poses, boneAt(pose, END, side), -1, values, W);
  let square = TINY;
  for (let c = 0; c < 3; c++) square += (values[W + c] / shape[SHAPE_HAND + 4 * c + side]) ** 2;
  return 1 / Math.sqrt(square);
}

function findMeeting(buffers: Buffers, pose: number, { values }: ArmWork): void {
  const left = SOURCE_PROBES + PALM;
  for (let c = 0; c < 3; c++) values[U + c] = values[left + c] - values[left + 3 + c];
  const distance = lengthAt(values, U);
  const weight = values[MEETING] = smoothstep(MEET_FAR, MEET_NEAR, distance) ** 2;
  if (weight === 0) return;
  values[V] = MEET_BIAS, values[V + 1] = values[V + 2] = 0;
  rotateAt(buffers.poses, boneAt(pose, TRUNK, CHEST_BONE), 1, values, V);
  for (let c = 0; c < 3; c++) values[V + c] += values[U + c];
  // Hands that pass through each other have no side, and for that moment are let in.
  const sure = min(lengthAt(values, V) / MEET_BIAS, 1);
  normalizeAt(values, V);
  const touching = handReach(buffers, pose, 0, values) + handReach(buffers, pose, 1, values);
  const length = sure * (touching + max(distance - MEET_NEAR, 0));
  for (let c = 0; c < 3; c++) {
    values[APART + c] = weight * length * values[V + c] + (1 - weight) * (values[RESTS + c] - values[RESTS + 3 + c]);
  }
}

/** Says whether any hand has a contact. */
export function findHandContacts(buffers: Buffers, pose: number, work: ArmWork): boolean {
  const { values } = work;
  for (let side = 0; side < 2; side++) findRest(buffers, pose, side, work);
  findMeeting(buffers, pose, work);
  return values[RESTING] + values[RESTING + 1] + values[MEETING] > 0;
}

/**
 * The first round goes all the way. Later ones undo what clearance did, as far as each contact holds; but a place on the
 * body may be one that the forearm cannot get to, so that gives way after `RESTING_ROUNDS`.
 */
export function pullHands(buffers: Buffers, pose: number, { limbs, values }: ArmWork, round: number): void {
  const left = PROBES + PALM, meeting = values[MEETING], isFirst = round === 0, rests = +(round < RESTING_ROUNDS);
  for (let c = 0; c < 3; c++) {
    const toLeft = (isFirst ? 1 : rests * values[RESTING] ** 2) * (values[RESTS + c] - values[left + c]);
    const toRight = (isFirst ? 1 : rests * values[RESTING + 1] ** 2) * (values[RESTS + 3 + c] - values[left + 3 + c]);
    const apart = values[left + c] + toLeft - values[left + 3 + c] - toRight;
    const each = meeting > 0 ? (isFirst ? 1 : meeting ** 2) * (values[APART + c] - apart) / 2 : 0;
    limbs[LIMB_GOAL + c] = limbs[LIMB_END + c] + toLeft + each;
    limbs[LIMB_STRIDE + LIMB_GOAL + c] = limbs[LIMB_STRIDE + LIMB_END + c] + toRight - each;
  }
  for (let side = 0; side < 2; side++) {
    const weight = min(max(rests * values[RESTING + side], meeting) / FULL_IK_WEIGHT, 1);
    keepWithinReach(buffers.proportions, side, limbs);
    if (weight > 0) reach(buffers, pose, side, limbs, weight);
  }
}
