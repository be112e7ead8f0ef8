// Twin: src/kernels/twins/hand-contacts.ts. The lanes are the left hand, the right hand, and the same again.
import * as A from "../src/kernels/arms-layout";
import * as T from "../src/kernels/arms-tuning";
import * as L from "../src/kernels/layout";
import { END_ROTATION, MEETING, palmsOf, PROBES, RESTING } from "./arm-probes";
import { SOURCE_PROBES, swapped, WEIGHTS } from "./arm-probes";
import { referenceShape, shape } from "./buffers";
import { add, clamp, div, firstPair, legs, less, max, min, mul, neg, oneMinus, only, otherSide, read } from "./lanes";
import { readSplat, secondPair, smoothstep, splat, sqrt, sub, write } from "./lanes";
import { bendAxes, END, GOAL, keepWithinReach, LOWER, solveTwoBoneBy, UPPER } from "./limbs";
import { LIMB_ROOT } from "./limbs";
import { Quat, TINY, Vec } from "./registers";
import {
  addAlong,
  CENTRE,
  distanceTo,
  entryIn,
  localize,
  placedOf,
  SOURCE_CENTRE,
  splatOf,
  withSigns,
} from "./volumes";
import { AXIS_X, placeSourceVolumes } from "./volumes";

/** Where on the body each hand is to rest, and the way to it from the other hand where they meet. */
const RESTS = memory.data(48, 16);
const APART = memory.data(48, 16);

function squared(a: v128): v128 {
  return mul(a, a);
}

function clampToCore(out: Vec, a: Vec, core: Vec): Vec {
  return out.set(clamp(a.x, neg(core.x), core.x), clamp(a.y, neg(core.y), core.y), clamp(a.z, neg(core.z), core.z));
}

function matchPlace(volume: i32, local: Vec, normal: Vec, gap: v128): void {
  const source = entryIn(referenceShape, volume), entry = entryIn(shape, volume);
  const was = readSplat(source, A.VOLUME_RADIUS), radius = readSplat(entry, A.VOLUME_RADIUS);
  const from = splatOf(Vec.at(L.LOCAL + memory.data(48, 16)), source, A.VOLUME_CORE);
  const core = splatOf(Vec.at(L.LOCAL + memory.data(48, 16)), entry, A.VOLUME_CORE);
  const place = Vec.at(L.LOCAL + memory.data(48, 16)).set(local.x, mul(local.y, splat(T.AXIAL_SHARE)), local.z);
  normal.addScaled(place, splat(T.CENTRE_SHARE)).normalize();
  clampToCore(place, local, from).addScaled(normal, was).set(
    div(mul(place.x, add(core.x, radius)), add(from.x, was)),
    div(mul(place.y, add(core.y, radius)), add(from.y, was)),
    div(mul(place.z, add(core.z, radius)), add(from.z, was)),
  );
  clampToCore(local, place, core);
  normal.scale(mul(radius, splat(T.NORMAL_SHARE))).addScaled(place.sub(place, local), splat(1)).normalize();
  local.addScaled(normal, add(radius, gap));
}

/** How far each elbow is bent enough for its hand to rest on the trunk or the head. */
function bentElbows(): v128 {
  return smoothstep(T.HANGING_BEND, T.RESTING_BEND, firstPair(Vec.at(UPPER).dot(Vec.at(LOWER))));
}

/** Whether a palm is far enough down a thigh to rest on its knee. The limbs are located on the reference body. */
export function nearKnees(): bool {
  const palm = Vec.at(SOURCE_PROBES, 12), a = Vec.at(L.LOCAL + memory.data(48, 16)), thigh = entryIn(referenceShape, 4);
  const half = add(read(thigh, A.VOLUME_CORE + 4), read(thigh, A.VOLUME_RADIUS));
  const from = sub(mul(half, splat(T.KNEE_FROM)), read(thigh, A.VOLUME_CENTRE + 4));
  const own = a.sub(palm, Vec.at(LIMB_ROOT)).dot(Vec.at(UPPER));
  return v128.any_true(
    only(legs(), less(from, max(own, a.sub(swapped(a, palm), Vec.at(LIMB_ROOT)).dot(Vec.at(UPPER))))),
  );
}

function findRests(isNearKnees: bool): void {
  const palm = palmsOf(Vec.at(L.LOCAL + memory.data(48, 16)), SOURCE_PROBES), zero = splat(0), bent = bentElbows();
  const local = Vec.at(L.LOCAL + memory.data(48, 16)), normal = Vec.at(L.LOCAL + memory.data(48, 16));
  const rest = Vec.at(L.LOCAL + memory.data(48, 16)).fill(0, 0, 0);
  const inward = mul(
    f32x4(-1, 1, -1, 1),
    firstPair(Vec.at(LOWER).dot(splatOf(normal, placedOf(L.CHEST_BONE), AXIS_X))),
  );
  const across = mul(bent, smoothstep(T.PASSING_INWARD, T.RESTING_INWARD, inward));
  let total = splat(TINY), most = zero;
  for (
    let left = v128.any_true(less(zero, bent)) ? A.RESTED_ON : isNearKnees ? A.THIGHS : 0;
    left != 0;
    left &= left - 1
  ) {
    placeSourceVolumes();
    const volume = ctz(left), entry = entryIn(referenceShape, volume), placed = placedOf(volume);
    const distance = distanceTo(entry, localize(local, palm, placed, SOURCE_CENTRE), normal);
    if (!v128.any_true(less(distance, splat(T.TOUCH_FAR)))) continue;
    const down = div(neg(local.y), add(readSplat(entry, A.VOLUME_CORE + 4), readSplat(entry, A.VOLUME_RADIUS)));
    const gate = volume < 4 ? across : volume == A.HEAD_VOLUME ? bent : smoothstep(T.KNEE_FROM, T.KNEE_TO, down);
    const weight = mul(gate, squared(smoothstep(T.TOUCH_FAR, T.TOUCH_NEAR, distance)));
    if (!v128.any_true(less(zero, weight))) continue;
    const gap = add(secondPair(read(shape, A.SHAPE_PROBES + 4)), max(sub(distance, splat(T.TOUCH_NEAR)), zero));
    matchPlace(volume, local, withSigns(normal, local), gap);
    const share = mul(weight, squared(squared(sub(splat(T.TOUCH_FAR), distance))));
    rest.addScaled(addAlong(splatOf(normal, placed, CENTRE), placed, local), share);
    total = add(total, share);
    most = max(most, weight);
  }
  Vec.at(RESTS).copy(rest.scale(div(most, total)).addScaled(palmsOf(palm, PROBES), oneMinus(most)));
  write(WEIGHTS, RESTING, most);
}

function findMeeting(): void {
  const apart = palmsOf(Vec.at(L.LOCAL + memory.data(48, 16)), SOURCE_PROBES),
    a = Vec.at(L.LOCAL + memory.data(48, 16));
  const distance = apart.sub(apart, swapped(a, apart)).length(),
    weight = squared(smoothstep(T.MEET_FAR, T.MEET_NEAR, distance));
  write(WEIGHTS, MEETING, weight);
  Vec.at(APART).fill(0, 0, 0);
  if (!v128.any_true(less(splat(0), weight))) return;
  addAlong(apart, placedOf(L.CHEST_BONE), a.set(mul(f32x4(1, -1, 1, -1), splat(T.MEET_BIAS)), splat(0), splat(0)));
  const sure = min(div(apart.length(), splat(T.MEET_BIAS)), splat(1));
  const hand = Quat.at(END_ROTATION), half = Vec.at(shape, A.SHAPE_HAND);
  a.copy(apart.normalize()).rotate(Quat.at(L.LOCAL + memory.data(64, 16)).set(hand.x, hand.y, hand.z, neg(hand.w)));
  a.set(div(a.x, half.x), div(a.y, half.y), div(a.z, half.z));
  const reach = firstPair(div(splat(1), sqrt(add(a.dot(a), splat(TINY)))));
  const length = mul(sure, add(add(reach, otherSide(reach)), max(sub(distance, splat(T.MEET_NEAR)), splat(0))));
  a.sub(Vec.at(RESTS), swapped(a, Vec.at(RESTS)));
  Vec.at(APART).copy(apart.scale(mul(weight, length)).addScaled(a, oneMinus(weight)));
}

export function findHandContacts(isNearKnees: bool): bool {
  findRests(isNearKnees);
  findMeeting();
  return v128.any_true(less(splat(0), add(read(WEIGHTS, RESTING), read(WEIGHTS, MEETING))));
}

export function pullHands(round: i32): void {
  const meeting = read(WEIGHTS, MEETING), resting = round < T.RESTING_ROUNDS ? read(WEIGHTS, RESTING) : splat(0);
  const palm = palmsOf(Vec.at(L.LOCAL + memory.data(48, 16)), PROBES), move = Vec.at(L.LOCAL + memory.data(48, 16));
  const other = Vec.at(L.LOCAL + memory.data(48, 16));
  palm.addScaled(move.sub(Vec.at(RESTS), palm).scale(round == 0 ? splat(1) : squared(resting)), splat(1));
  other.sub(Vec.at(APART), palm.sub(palm, swapped(other, palm)));
  move.addScaled(other, only(less(splat(0), meeting), mul(round == 0 ? splat(1) : squared(meeting), splat(0.5))));
  Vec.at(GOAL).copy(Vec.at(END)).addScaled(move, splat(1));
  keepWithinReach();
  const weight = min(div(max(resting, meeting), splat(T.FULL_IK_WEIGHT)), splat(1));
  solveTwoBoneBy(bendAxes(), only(i32x4(-1, -1, 0, 0), weight));
}
