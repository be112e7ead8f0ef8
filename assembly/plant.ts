// Twin: src/kernels/twins/plant.ts. The lanes are the four limbs.
import * as F from "../src/kernels/feet-layout";
import * as T from "../src/kernels/feet-tuning";
import * as L from "../src/kernels/layout";
import { boneAt, isFresh, locks, poseAt, proportions, toesFollowFeet } from "./buffers";
import { add, div, flipIfNegative, legs, less, max, min, mul, mulAdd, neg, oneMinus, only, otherSide } from "./lanes";
import { pick, read, readSplat, share, splat, sqrt, sub, write } from "./lanes";
import { END, GOAL, greatest, LIMB_ROOT, loadLimbs, locateLimbs, LOWER, overreach, UPPER } from "./limbs";
import { aimTwoBone, ownHinges, raiseLimbs, storeLimbs, swingLimbs } from "./limbs";
import { Quat, TINY, Vec } from "./registers";
import { BATCH_ROWS, batchEnd, handedOn } from "./passes";

/** Where the passes hand on the limbs' lane vectors, the IK's, the way that each foot faces, and two sets of lanes. */
const AT_ROOT = 0, AT_UPPER = 12, AT_LOWER = 24, AT_END = 36, AT_GOAL = 48;
const AT_HINGE = 60, AT_BENT = 72, AT_LINE = 84, AT_HEADING = 96, AT_CONTACT = 108, AT_HEEL_LIFT = 112;

function betweenLegs(lanes: v128): v128 {
  return mul(add(v128.shuffle<f32>(lanes, lanes, 2, 2, 2, 2), v128.shuffle<f32>(lanes, lanes, 3, 3, 3, 3)), splat(0.5));
}

function settle(contact: v128, standing: v128, dt: v128, fresh: bool): v128 {
  const last = fresh ? splat(0) : read(locks, F.LOCK_PELVIS),
    hover = betweenLegs(mul(add(Vec.at(END).y, last), contact));
  const raise = sub(last, mul(mul(oneMinus(standing), hover), share(dt, splat(T.SETTLE_LAG))));
  write(locks, F.LOCK_PELVIS, raise);
  return raise;
}

function sink(contact: v128, standing: v128, dt: v128, fresh: bool): v128 {
  const short = overreach(proportions, T.SLACK_KEPT), reach = sub(Vec.at(END).y, Vec.at(LIMB_ROOT).y);
  const near = add(short, oneMinus(contact)), far = mul(short, contact);
  const unheld = sub(mul(sub(short, max(sub(reach, otherSide(reach)), splat(0))), contact), splat(T.HEEL_PLAY));
  const least = min(min(near, otherSide(near)), max(far, otherSide(far)));
  const wanted = min(max(max(unheld, otherSide(unheld)), least), add(least, splat(T.MAX_SINK_FOR_FAR_FOOT)));
  const needed = mul(standing, min(v128.shuffle<f32>(wanted, wanted, 2, 2, 2, 2), splat(T.MAX_MISREAD)));
  const last = fresh ? needed : read(locks, F.LOCK_SINK);
  const lag = pick(less(last, needed), splat(T.SINK_LAG), splat(T.RISE_LAG));
  const depth = max(mulAdd(sub(needed, last), share(dt, lag), last), sub(needed, splat(T.HEEL_PLAY)));
  write(locks, F.LOCK_SINK, depth);
  return depth;
}

/** Returns the contact weights, eased by any corrective step. */
function lockAnkles(pose: usize, contact: v128, dt: v128, fresh: bool): v128 {
  const free = Vec.at(END),
    shift = Vec.at(locks, F.LOCK_SHIFT),
    before = Vec.at(locks, F.LOCK_FREE),
    zero = splat(0);
  let stepping = zero, astray = zero;
  if (fresh) shift.fill(0, 0, 0);
  else {
    stepping = max(sub(read(locks, F.LOCK_STEP), dt), zero);
    const depth = max(sub(splat(T.CROUCH_BELOW), readSplat(pose, L.POSE_ROOT + 1)), zero);
    const strain = shift.length(), limit = add(read(proportions, L.SIZE_STRAIN), depth);
    astray = only(less(mul(limit, splat(T.ASTRAY_SHARE)), strain), add(read(locks, F.LOCK_ASTRAY), dt));
    const patience = f32x4(0, 0, f32(T.ASTRAY_SECONDS), f32(T.ASTRAY_SECONDS + T.STEP_SECONDS));
    const strained = v128.or(less(limit, strain), less(patience, astray));
    stepping = pick(only(f32x4.eq(stepping, zero), strained), splat(T.STEP_SECONDS), stepping);
    shift.addScaled(before.sub(before, free), contact);
  }
  const phase = mul(stepping, splat(1 / T.STEP_SECONDS)), arch = mul(mul(splat(4), phase), oneMinus(phase));
  contact = mul(contact, oneMinus(mul(arch, splat(0.5))));
  shift.scale(oneMinus(mul(oneMinus(contact), share(dt, splat(T.CATCH_UP_LAG))))).y = zero;
  before.copy(free);
  write(locks, F.LOCK_STEP, stepping);
  write(locks, F.LOCK_ASTRAY, astray);
  const height = mul(arch, splat(T.STEP_HEIGHT));
  Vec.at(GOAL).set(add(free.x, shift.x), pick(legs(), height, read(proportions, L.SIZE_FLOOR)), add(free.z, shift.z));
  return contact;
}

function leash(heading: Vec, to: Vec, slack: f64, least: v128): void {
  const gap = add(Vec.at(L.LOCAL + memory.data(48, 16)).sub(to, heading).length(), splat(1e-9));
  heading.lerp(to, max(oneMinus(div(splat(slack), gap)), least));
}

function facing(out: Vec, q: Quat): Vec {
  out.axisX(q);
  return out.set(neg(out.z), splat(0), out.x).normalize();
}

/** Copies one of the limbs' scratch vectors to a later pass, or from an earlier one. */
function handOn(handed: usize, at: i32, scratch: usize): void {
  Vec.at(handed, at).copy(Vec.at(scratch));
}

function takeUp(handed: usize, at: i32, scratch: usize): void {
  Vec.at(scratch).copy(Vec.at(handed, at));
}

function locate(pose: usize, handed: usize): void {
  locateLimbs(pose, proportions);
  handOn(handed, AT_ROOT, LIMB_ROOT), handOn(handed, AT_END, END);
  handOn(handed, AT_UPPER, UPPER), handOn(handed, AT_LOWER, LOWER);
  Vec.at(handed, AT_HINGE).copy(ownHinges());
}

function lockFeet(pose: usize, handed: usize): void {
  const dt = readSplat(pose, L.ROW_CLOCK), fresh = isFresh(pose), sensed = only(legs(), read(pose, L.POSE_CONTACTS));
  takeUp(handed, AT_ROOT, LIMB_ROOT), takeUp(handed, AT_END, END);
  raiseLimbs(pose, settle(sensed, readSplat(pose, F.POSE_STANDING), dt, fresh));
  write(handed, AT_CONTACT, lockAnkles(pose, sensed, dt, fresh));
  handOn(handed, AT_ROOT, LIMB_ROOT), handOn(handed, AT_END, END), handOn(handed, AT_GOAL, GOAL);
}

function sinkPelvis(pose: usize, handed: usize): void {
  const goal = Vec.at(GOAL), sensed = only(legs(), read(pose, L.POSE_CONTACTS));
  takeUp(handed, AT_ROOT, LIMB_ROOT), takeUp(handed, AT_END, END), takeUp(handed, AT_GOAL, GOAL);
  const depth = sink(sensed, readSplat(pose, F.POSE_STANDING), readSplat(pose, L.ROW_CLOCK), isFresh(pose));
  const middle = min(mul(Vec.at(handed, AT_UPPER).y, read(proportions, L.SIZE_UPPER)), splat(0));
  raiseLimbs(pose, max(neg(depth), greatest(neg(add(Vec.at(LIMB_ROOT).y, middle)))));
  goal.y = add(goal.y, only(legs(), mul(max(Vec.at(END).y, splat(0)), oneMinus(read(handed, AT_CONTACT)))));

  const heelLift = overreach(proportions, T.SLACK_KEPT);
  write(handed, AT_HEEL_LIFT, heelLift);
  goal.y = add(goal.y, heelLift);
  handOn(handed, AT_ROOT, LIMB_ROOT), handOn(handed, AT_END, END), handOn(handed, AT_GOAL, GOAL);
}

function aimLimbs(handed: usize): void {
  const bent = Vec.at(L.LOCAL + memory.data(48, 16)), line = Vec.at(L.LOCAL + memory.data(48, 16));
  takeUp(handed, AT_ROOT, LIMB_ROOT), takeUp(handed, AT_GOAL, GOAL);
  takeUp(handed, AT_UPPER, UPPER), takeUp(handed, AT_LOWER, LOWER);
  aimTwoBone(Vec.at(L.LOCAL + memory.data(48, 16)).copy(Vec.at(handed, AT_HINGE)), bent, line);
  Vec.at(handed, AT_BENT).copy(bent);
  Vec.at(handed, AT_LINE).copy(line);
}

/** Moves the legs, and any arm whose wrist is under the floor. */
function moveLimbs(pose: usize, handed: usize): void {
  const isLow = less(Vec.at(handed, AT_END).y, Vec.at(handed, AT_GOAL).y);
  takeUp(handed, AT_UPPER, UPPER), takeUp(handed, AT_LOWER, LOWER);
  loadLimbs(pose);
  swingLimbs(Vec.at(handed, AT_BENT), Vec.at(handed, AT_LINE), v128.or(legs(), isLow));
  storeLimbs(pose);
}

function turnFeet(pose: usize, handed: usize): void {
  const heading = Vec.at(L.LOCAL + memory.data(48, 16)),
    trend = Vec.at(locks, F.LOCK_TREND),
    kept = Vec.at(locks, F.LOCK_HEADING),
    q = Quat.at(L.LOCAL + memory.data(64, 16));
  const contact = read(handed, AT_CONTACT),
    leg = facing(Vec.at(L.LOCAL + memory.data(48, 16)), q.load(boneAt(pose, 4 * L.LOWER)));
  if (isFresh(pose)) kept.copy(trend.copy(leg));
  const foot = facing(Vec.at(L.LOCAL + memory.data(48, 16)), q.load(boneAt(pose, 4 * L.END)));
  trend.lerp(foot, share(readSplat(pose, L.ROW_CLOCK), mul(contact, splat(T.TREND_LAG))));
  leash(heading.copy(kept), trend, T.PIVOT_SLACK, oneMinus(contact));
  leash(heading, leg, T.MAX_PIVOT, splat(0));
  Vec.at(handed, AT_HEADING).copy(kept.copy(heading.normalize()));
}

function layFeet(pose: usize, handed: usize): void {
  const contact = read(handed, AT_CONTACT), lift = read(handed, AT_HEEL_LIFT), size = read(proportions, L.SIZE_FOOT);
  const foot = Quat.at(L.LOCAL + memory.data(64, 16)).load(boneAt(pose, 4 * L.END));
  const flat = Quat.at(L.LOCAL + memory.data(64, 16)).fromTo(
      Vec.at(L.LOCAL + memory.data(48, 16)).fill(0, 0, 1),
      Vec.at(handed, AT_HEADING),
    ),
    cos = flat.dot(foot);
  const tilt = mul(splat(2.2), sqrt(add(max(oneMinus(mul(cos, cos)), splat(0)), splat(TINY))));
  const t = mul(oneMinus(contact), min(div(sub(Vec.at(handed, AT_GOAL).y, lift), mul(size, tilt)), splat(1)));
  const k = flipIfNegative(t, cos), rest = oneMinus(t);
  flat.set(mul(foot.x, k), mulAdd(flat.y, rest, mul(foot.y, k)), mul(foot.z, k), mulAdd(flat.w, rest, mul(foot.w, k)));
  flat.twist(mul(contact, min(div(lift, add(size, size)), splat(T.MAX_TIPTOE))), splat(1));
  foot.take(legs(), flat.normalize()).store(boneAt(pose, 4 * L.END));
  toesFollowFeet(pose);
}

export function plant(first: i32, count: i32): void {
  for (let from = first; from < first + count; from += BATCH_ROWS) {
    const end = batchEnd(from, first + count);
    for (let row = from; row < end; row++) locate(poseAt(row), handedOn(row));
    for (let row = from; row < end; row++) lockFeet(poseAt(row), handedOn(row));
    for (let row = from; row < end; row++) sinkPelvis(poseAt(row), handedOn(row));
    for (let row = from; row < end; row++) aimLimbs(handedOn(row));
    for (let row = from; row < end; row++) moveLimbs(poseAt(row), handedOn(row));
    for (let row = from; row < end; row++) turnFeet(poseAt(row), handedOn(row));
    for (let row = from; row < end; row++) layFeet(poseAt(row), handedOn(row));
  }
}
