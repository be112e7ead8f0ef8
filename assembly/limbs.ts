// Twin: src/kernels/twins/limbs.ts. The lanes are the four limbs, which stay in the scratch vectors below.
import * as L from "../src/kernels/layout";
import * as T from "../src/kernels/tuning";
import { boneAt, proportions } from "./buffers";
import { add, address, clamp, div, flipIfNegative, legs, less, max, mul, mulAdd, neg, oneMinus, only } from "./lanes";
import { read, readSplat, splat, sqrt, sub, write } from "./lanes";
import { Quat, Vec } from "./registers";

export const LIMB_ROOT = L.LOCAL + memory.data(48, 16);
export const UPPER = L.LOCAL + memory.data(48, 16);
export const LOWER = L.LOCAL + memory.data(48, 16);
export const END = L.LOCAL + memory.data(48, 16);
export const GOAL = L.LOCAL + memory.data(48, 16);
export const UPPER_ROTATION = L.LOCAL + memory.data(64, 16);
export const LOWER_ROTATION = L.LOCAL + memory.data(64, 16);

/** The greatest of the four lanes, in all of them. */
export function greatest(lanes: v128): v128 {
  const halves = max(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return max(halves, v128.shuffle<f32>(halves, halves, 1, 0, 3, 2));
}

export function rootOf(out: Vec, pose: usize): Vec {
  return out.set(readSplat(pose, L.POSE_ROOT), readSplat(pose, L.POSE_ROOT + 1), readSplat(pose, L.POSE_ROOT + 2));
}

export function locateLimbs(pose: usize, body: usize): void {
  const limbRoot = rootOf(Vec.at(LIMB_ROOT), pose), a = Vec.at(L.LOCAL + memory.data(48, 16));
  const rotation = Quat.at(L.LOCAL + memory.data(64, 16));
  for (let part = 0; part < 5; part++) {
    if (part < 4) rotation.loadSplat(boneAt(pose, part));
    else rotation.load(boneAt(pose, 4 * L.GIRDLE));
    limbRoot.addScaled(a.copy(Vec.at(body, L.SIZE_LIMB_ROOTS + 12 * part)).rotate(rotation), splat(1));
  }
  loadLimbs(pose);
  followRotations();
  placeEnds(body);
}

export function loadLimbs(pose: usize): void {
  Quat.at(UPPER_ROTATION).load(boneAt(pose, 4 * L.UPPER));
  Quat.at(LOWER_ROTATION).load(boneAt(pose, 4 * L.LOWER));
}

/** The bones' directions, from their rotations. */
export function followRotations(): void {
  const rest = Vec.at(L.LOCAL + memory.data(48, 16)).set(f32x4(1, -1, 0, 0), f32x4(0, 0, -1, -1), splat(0));
  Vec.at(UPPER).copy(rest).rotate(Quat.at(UPPER_ROTATION));
  Vec.at(LOWER).copy(rest).rotate(Quat.at(LOWER_ROTATION));
}

export function placeEnds(body: usize): void {
  Vec.at(END).copy(Vec.at(LIMB_ROOT)).addScaled(Vec.at(UPPER), read(body, L.SIZE_UPPER)).addScaled(
    Vec.at(LOWER),
    read(body, L.SIZE_LOWER),
  );
}

export function raiseLimbs(pose: usize, raise: v128): void {
  const root = address(pose, L.POSE_ROOT), limbRoot = Vec.at(LIMB_ROOT), end = Vec.at(END);
  write(root, 0, mulAdd(raise, f32x4(0, 1, 0, 0), read(root, 0)));
  limbRoot.y = add(limbRoot.y, raise);
  end.y = add(end.y, raise);
}

export function longestSpan(body: usize, slack: f64): v128 {
  const length = add(read(body, L.SIZE_UPPER), read(body, L.SIZE_LOWER));
  return max(
    Vec.at(L.LOCAL + memory.data(48, 16)).sub(Vec.at(END), Vec.at(LIMB_ROOT)).length(),
    sub(length, splat(slack)),
  );
}

/** 0 for the arms. */
export function overreach(body: usize, slack: f64): v128 {
  const limbRoot = Vec.at(LIMB_ROOT), a = Vec.at(L.LOCAL + memory.data(48, 16));
  const longest = longestSpan(body, slack), square = mul(longest, longest);
  a.sub(limbRoot, Vec.at(GOAL));
  const height = sqrt(max(sub(square, mulAdd(a.x, a.x, mul(a.z, a.z))), mul(splat(0.25), square)));
  return only(legs(), max(sub(a.y, height), splat(0)));
}

export function ownHinges(): Vec {
  const hinge = Vec.at(L.LOCAL + memory.data(48, 16));
  return hinge.set(f32x4(0, 0, 1, 1), f32x4(-1, 1, 0, 0), splat(0)).rotate(Quat.at(UPPER_ROTATION));
}

/** Two-bone IK: writes the unit directions in which the upper and lower bones reach the goal. */
export function aimTwoBone(hinge: Vec, bent: Vec, line: Vec): void {
  const zero = splat(0), axis = Vec.at(L.LOCAL + memory.data(48, 16));
  const first = read(proportions, L.SIZE_UPPER), second = read(proportions, L.SIZE_LOWER), whole = add(first, second);
  const shortest = add(f32x4.abs(sub(first, second)), splat(0.01));
  const span = clamp(axis.sub(Vec.at(GOAL), Vec.at(LIMB_ROOT)).length(), shortest, whole);
  axis.normalize();

  const sag = div(mul(sub(whole, span), add(sub(second, first), span)), mul(add(first, first), span));
  const sin2 = mul(sag, sub(splat(2), sag)), widest = mul(splat(0.8), sqrt(max(sin2, zero)));
  const sideways = line.copy(Vec.at(UPPER)).scale(first).addScaled(Vec.at(LOWER), second).normalize().dot(hinge);
  const offset = clamp(neg(sideways), neg(widest), widest);
  bent.cross(axis, hinge.orthonormalize(axis)).scale(sqrt(max(sub(sin2, mul(offset, offset)), zero)));
  bent.addScaled(hinge, offset).addScaled(axis, oneMinus(sag)).normalize();
  line.copy(axis).scale(span).addScaled(bent, neg(first)).normalize();
}

/** Swings the two rotations of the limbs in the mask onto those directions. */
export function swingLimbs(bent: Vec, line: Vec, mask: v128): void {
  const swing = Quat.at(L.LOCAL + memory.data(64, 16)).fromTo(Vec.at(UPPER), bent),
    rotation = Quat.at(L.LOCAL + memory.data(64, 16));
  Quat.at(UPPER_ROTATION).take(mask, rotation.multiply(swing, Quat.at(UPPER_ROTATION)));
  rotation.multiply(swing, Quat.at(LOWER_ROTATION));
  Quat.at(LOWER_ROTATION).take(mask, rotation.multiply(swing.fromTo(Vec.at(LOWER).rotate(swing), line), rotation));
}

export function keepWithinReach(): void {
  const goal = Vec.at(GOAL), limbRoot = Vec.at(LIMB_ROOT);
  const distance = Vec.at(L.LOCAL + memory.data(48, 16)).sub(goal, limbRoot).length();
  const longest = longestSpan(proportions, T.GOAL_SLACK);
  goal.lerp(limbRoot, oneMinus(div(longest, max(distance, longest))));
}

export function bendAxes(): Vec {
  const own = ownHinges(), axis = Vec.at(L.LOCAL + memory.data(48, 16)).cross(Vec.at(UPPER), Vec.at(LOWER));
  const bend = axis.dot(own), slight = less(f32x4.abs(bend), splat(T.CLEAR_BEND));
  return axis.addScaled(own, only(slight, sub(splat(T.CLEAR_BEND), bend))).normalize();
}

/** Takes `solved` back toward `was`, keeping `weight` of it. */
function keepShare(solved: Quat, was: Quat, weight: v128): void {
  const k = flipIfNegative(weight, solved.dot(was)), rest = oneMinus(weight);
  solved.w = mulAdd(solved.w, k, mul(was.w, rest));
  solved.xyz.scale(k).addScaled(was.xyz, rest);
  solved.normalize();
}

/** Both steps of the IK, of which each limb keeps its `weight`. */
export function solveTwoBoneBy(hinge: Vec, weight: v128): void {
  const upper = Quat.at(L.LOCAL + memory.data(64, 16)).copy(Quat.at(UPPER_ROTATION));
  const lower = Quat.at(L.LOCAL + memory.data(64, 16)).copy(Quat.at(LOWER_ROTATION));
  const bent = Vec.at(L.LOCAL + memory.data(48, 16)), line = Vec.at(L.LOCAL + memory.data(48, 16));
  aimTwoBone(hinge, bent, line);
  swingLimbs(bent, line, less(splat(0), weight));
  if (!v128.any_true(only(less(splat(0), weight), less(weight, splat(1))))) return;
  keepShare(Quat.at(UPPER_ROTATION), upper, weight);
  keepShare(Quat.at(LOWER_ROTATION), lower, weight);
}

export function storeLimbs(pose: usize): void {
  Quat.at(UPPER_ROTATION).store(boneAt(pose, 4 * L.UPPER));
  Quat.at(LOWER_ROTATION).store(boneAt(pose, 4 * L.LOWER));
}
