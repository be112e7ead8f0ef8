// Twin: src/kernels/twins/clearance.ts. The lanes are four probes: the left arm's, the right arm's, and the same again.
import * as A from "../src/kernels/arms-layout";
import * as T from "../src/kernels/arms-tuning";
import * as L from "../src/kernels/layout";
import { armsOf, END_ROTATION, MEETING, PROBES, RESTING } from "./arm-probes";
import { SOURCE_PROBES, swapped, WEIGHTS } from "./arm-probes";
import { proportions, shape } from "./buffers";
import { add, clamp, div, firstPair, legs, less, max, min, mul, mulAdd, neg, oneMinus, only, otherSide } from "./lanes";
import { read, saturate, secondPair, splat, sqrt, sub } from "./lanes";
import { bendAxes, LIMB_ROOT, LOWER, LOWER_ROTATION, UPPER, UPPER_ROTATION } from "./limbs";
import { Quat, TINY, Vec } from "./registers";
import { addAlong, CENTRE, distanceTo, entryIn, localize, placedOf, SOURCE_CENTRE, withSigns } from "./volumes";
import { placeSourceVolumes, volumesNear } from "./volumes";

/** For the four probes at hand: the way out, of any length, and in w their depths. */
const PRESSED = L.LOCAL + memory.data(64, 16);
/** Summed over probes: the turn of the shoulder, and in w the bend of the elbow. */
const STEP = L.LOCAL + memory.data(64, 16);

function eased(depth: v128, isFirst: bool): v128 {
  if (!isFirst) return max(sub(depth, splat(T.CLEARANCE_SLACK)), splat(0));
  const within = clamp(add(depth, splat(T.CLEARANCE_MARGIN)), splat(0), splat(2 * T.CLEARANCE_MARGIN));
  return mulAdd(
    mul(within, within),
    splat(0.25 / T.CLEARANCE_MARGIN),
    max(sub(depth, splat(T.CLEARANCE_MARGIN)), splat(0)),
  );
}

function press(depth: v128, normal: Vec): void {
  const pressed = Quat.at(PRESSED);
  pressed.w = max(pressed.w, depth);
  pressed.xyz.addScaled(normal, mul(depth, depth));
}

/** `four` is 0 for the elbows and mid-forearms, and 1 for the wrists and palms. */
function pressByBody(four: i32, isFirst: bool): void {
  const local = Vec.at(L.LOCAL + memory.data(48, 16)), normal = Vec.at(L.LOCAL + memory.data(48, 16));
  const squeeze = four == 0 ? mul(read(WEIGHTS, MEETING), splat(T.SQUEEZE)) : splat(0);
  const thickness = mul(read(shape, A.SHAPE_PROBES + 4 * four), oneMinus(squeeze));
  const clear = add(thickness, isFirst ? splat(T.CLEARANCE_MARGIN) : splat(-T.CLEARANCE_SLACK));
  for (let left = volumesNear(Vec.at(PROBES, 12 * four), clear); left != 0; left &= left - 1) {
    const volume = ctz(left), placed = placedOf(volume);
    const distance = distanceTo(
      entryIn(shape, volume),
      localize(local, Vec.at(PROBES, 12 * four), placed, CENTRE),
      normal,
    );
    if (!v128.any_true(less(distance, clear))) continue;
    const depth = eased(sub(thickness, distance), isFirst);
    withSigns(normal, local);
    placeSourceVolumes();
    localize(local, Vec.at(SOURCE_PROBES, 12 * four), placed, SOURCE_CENTRE);
    if (volume != A.HEAD_VOLUME) local.y = mul(local.y, splat(T.AXIAL_SHARE));
    normal.addScaled(local.normalize(), depth).normalize();
    press(depth, addAlong(local.fill(0, 0, 0), placed, normal));
  }
}

function forearmsOf(out: Vec, probes: usize): Vec {
  return armsOf(out, out.sub(Vec.at(probes, 12), Vec.at(probes)));
}

/** How far along each forearm it is nearest to the other. */
function nearestShare(): v128 {
  const own = forearmsOf(Vec.at(L.LOCAL + memory.data(48, 16)), PROBES);
  const other = swapped(Vec.at(L.LOCAL + memory.data(48, 16)), own), between = Vec.at(L.LOCAL + memory.data(48, 16));
  armsOf(between, between.sub(Vec.at(PROBES), swapped(between, Vec.at(PROBES))));
  const a = add(own.dot(own), splat(TINY)), e = otherSide(a), ae = mul(a, e);
  const b = own.dot(other), c = own.dot(between), f = other.dot(between);
  const onLine = div(
    mulAdd(ae, splat(T.PARALLEL / 2), sub(mul(b, f), mul(c, e))),
    sub(mul(ae, splat(1 + T.PARALLEL)), mul(b, b)),
  );
  return saturate(div(sub(mul(b, saturate(div(mulAdd(b, saturate(onLine), f), e))), c), a));
}

/** Places the third four probes, and writes the way to each from the nearest point of the other forearm. */
function fromOtherForearm(out: Vec, probes: usize, along: v128): Vec {
  const elbow = Vec.at(L.LOCAL + memory.data(48, 16)),
    forearm = forearmsOf(Vec.at(L.LOCAL + memory.data(48, 16)), probes);
  out.copy(armsOf(elbow, Vec.at(probes))).addScaled(forearm, along).take(legs(), Vec.at(probes, 12));
  Vec.at(probes, 24).copy(out);
  out.sub(out, swapped(elbow, elbow));
  swapped(forearm, forearm);
  return out.addScaled(forearm, neg(saturate(div(out.dot(forearm), add(forearm.dot(forearm), splat(TINY))))));
}

function pressByOtherArm(isFirst: bool): void {
  const along = nearestShare(), normal = fromOtherForearm(Vec.at(L.LOCAL + memory.data(48, 16)), PROBES, along);
  const thickness = add(read(shape, A.SHAPE_PROBES + 8), otherSide(firstPair(read(shape, A.SHAPE_PROBES))));
  const depth = mul(eased(sub(thickness, normal.length()), isFirst), mul(oneMinus(read(WEIGHTS, MEETING)), splat(0.5)));
  if (!v128.any_true(less(splat(0), depth))) return;
  normal.addScaled(fromOtherForearm(Vec.at(L.LOCAL + memory.data(48, 16)), SOURCE_PROBES, along), splat(1));
  const sure = min(div(normal.length(), thickness), splat(1));
  press(mul(sure, depth), normal.normalize());
}

/** Adds the four probes' steps to `STEP`, and returns their say. */
function addSteps(four: i32, hinge: Vec): v128 {
  const depth = Quat.at(PRESSED).w, normal = Quat.at(PRESSED).xyz, probe = Vec.at(PROBES, 12 * four);
  const lever = Vec.at(L.LOCAL + memory.data(48, 16)), step = Quat.at(STEP);
  normal.scale(div(splat(1), add(max(normal.length(), mul(depth, depth)), splat(TINY))));
  const flex = mul(
    splat(T.ELBOW_SHARE),
    hinge.dot(lever.cross(lever.sub(probe, armsOf(lever, Vec.at(PROBES))), normal)),
  );
  lever.cross(lever.sub(probe, armsOf(lever, Vec.at(LIMB_ROOT))), normal);
  const least = mul(
    firstPair(add(read(proportions, L.SIZE_UPPER), read(proportions, L.SIZE_LOWER))),
    splat(T.MIN_LEVER),
  );
  const size = div(depth, add(mulAdd(flex, flex, lever.dot(lever)), mul(least, least)));
  const say = mul(depth, size), k = mul(say, size);
  step.xyz.addScaled(lever, k);
  step.w = mulAdd(mul(k, flex), splat(T.ELBOW_SHARE), step.w);
  return say;
}

/** Each arm's two lanes together in its own, and 0 in the legs'. */
function perArm(a: v128): v128 {
  return only(i32x4(-1, -1, 0, 0), add(a, secondPair(a)));
}

function nudge(bone: Quat, turn: Vec): void {
  const k = div(splat(1), sqrt(add(turn.dot(turn), splat(4))));
  const small = Quat.at(L.LOCAL + memory.data(64, 16)).set(mul(k, turn.x), mul(k, turn.y), mul(k, turn.z), add(k, k));
  bone.multiply(small, bone);
}

function takeStep(hinge: Vec, say: v128, most: v128): void {
  const step = Quat.at(STEP), turn = Vec.at(L.LOCAL + memory.data(48, 16));
  step.set(perArm(step.x), perArm(step.y), perArm(step.z), perArm(step.w));
  const k = div(splat(1), max(add(perArm(say), splat(TINY)), div(sqrt(step.dot(step)), most)));
  const straight = Vec.at(UPPER).dot(Vec.at(LOWER)), zero = splat(0);
  const bend = clamp(
    mul(step.w, k),
    min(sub(straight, splat(1)), zero),
    max(sub(straight, splat(T.FOLDED_BEND)), zero),
  );
  step.xyz.scale(k);
  nudge(Quat.at(LOWER_ROTATION), turn.copy(hinge).scale(bend));
  nudge(Quat.at(LOWER_ROTATION), step.xyz);
  nudge(Quat.at(UPPER_ROTATION), step.xyz);
  const free = oneMinus(max(read(WEIGHTS, RESTING), read(WEIGHTS, MEETING)));
  nudge(Quat.at(END_ROTATION), turn.addScaled(step.xyz, splat(1)).scale(free));
}

/** `most` is the largest step, in radians. Returns the depths that it pushed by. */
export function pushArms(isFirst: bool, most: v128): v128 {
  const hinge = Vec.at(L.LOCAL + memory.data(48, 16)), zero = splat(0);
  let say = zero, deepest = zero, isInside = false;
  Quat.at(STEP).set(zero, zero, zero, zero);
  for (let four = 0; four < 3; four++) {
    Quat.at(PRESSED).set(zero, zero, zero, zero);
    if (four < 2) pressByBody(four, isFirst);
    else pressByOtherArm(isFirst);
    if (!v128.any_true(less(zero, Quat.at(PRESSED).w))) continue;
    if (!isInside) armsOf(hinge, bendAxes());
    isInside = true;
    deepest = max(deepest, Quat.at(PRESSED).w);
    say = add(say, addSteps(four, hinge));
  }
  if (isInside) takeStep(hinge, say, most);
  return deepest;
}
