// Twin: src/kernels/twins/plant.ts. The lanes are the four limbs.
import * as F from "../src/kernels/feet-layout";
import * as T from "../src/kernels/feet-tuning";
import * as L from "../src/kernels/layout";
import { boneAt, isFresh, locks, poses, proportions, toesFollowFeet } from "./buffers";
import { add, address, div, flipIfNegative, less, max, min, mul, mulAdd, neg, oneMinus, only, pick } from "./lanes";
import { otherSide, read, readSplat, share, splat, sqrt, sub, write } from "./lanes";
import { END, GOAL, greatest, legs, LIMB_ROOT, locateLimbs, LOWER_ROTATION, overreach, UPPER } from "./limbs";
import { ownHinges, raiseLimbs, solveTwoBone, storeLimbs } from "./limbs";
import { Quat, TINY, Vec } from "./registers";

const A = L.LOCAL + memory.data(48, 16), B = L.LOCAL + memory.data(48, 16);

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

function layFeet(pose: usize, contact: v128, lift: v128, dt: v128, fresh: bool): void {
  const heading = Vec.at(locks, F.LOCK_HEADING), trend = Vec.at(locks, F.LOCK_TREND), loose = oneMinus(contact);
  const foot = Quat.at(L.LOCAL + memory.data(64, 16)).load(boneAt(pose, 4 * L.END)),
    leg = facing(Vec.at(A), Quat.at(LOWER_ROTATION));
  if (fresh) heading.copy(trend.copy(leg));
  trend.lerp(facing(Vec.at(B), foot), share(dt, mul(contact, splat(T.TREND_LAG))));
  leash(heading, trend, T.PIVOT_SLACK, loose);
  leash(heading, leg, T.MAX_PIVOT, splat(0));

  const flat = Quat.at(L.LOCAL + memory.data(64, 16)).fromTo(Vec.at(A).fill(0, 0, 1), heading.normalize()),
    cos = flat.dot(foot);
  const tilt = mul(splat(2.2), sqrt(add(max(oneMinus(mul(cos, cos)), splat(0)), splat(TINY))));
  const t = mul(loose, min(div(sub(Vec.at(GOAL).y, lift), mul(read(proportions, L.SIZE_FOOT), tilt)), splat(1)));
  const k = flipIfNegative(t, cos), rest = oneMinus(t);
  flat.set(mul(foot.x, k), mulAdd(flat.y, rest, mul(foot.y, k)), mul(foot.z, k), mulAdd(flat.w, rest, mul(foot.w, k)));
  const pitch = mul(contact, min(div(lift, mul(splat(2), read(proportions, L.SIZE_FOOT))), splat(T.MAX_TIPTOE)));
  flat.multiply(flat, Quat.at(L.LOCAL + memory.data(64, 16)).set(pitch, splat(0), splat(0), splat(1)));
  foot.take(legs(), flat.normalize()).store(boneAt(pose, 4 * L.END));
}

export function plant(first: i32, count: i32): void {
  const goal = Vec.at(GOAL);
  for (let row = first; row < first + count; row++) {
    const pose = address(poses, row * L.POSE_STRIDE), dt = readSplat(pose, L.ROW_CLOCK), fresh = isFresh(pose);
    locateLimbs(pose, proportions);

    const sensed = only(legs(), read(pose, L.POSE_CONTACTS)), standing = readSplat(pose, F.POSE_STANDING);
    raiseLimbs(pose, settle(sensed, standing, dt, fresh));
    const contact = lockAnkles(pose, sensed, dt, fresh);
    const middle = min(mul(Vec.at(UPPER).y, read(proportions, L.SIZE_UPPER)), splat(0));
    raiseLimbs(pose, max(neg(sink(sensed, standing, dt, fresh)), greatest(neg(add(Vec.at(LIMB_ROOT).y, middle)))));
    goal.y = add(goal.y, only(legs(), mul(max(Vec.at(END).y, splat(0)), oneMinus(contact))));

    const heelLift = overreach(proportions, T.SLACK_KEPT);
    goal.y = add(goal.y, heelLift);
    solveTwoBone(ownHinges(), v128.or(legs(), less(Vec.at(END).y, goal.y)));
    storeLimbs(pose);
    layFeet(pose, contact, heelLift, dt, fresh);
    toesFollowFeet(pose);
  }
}
