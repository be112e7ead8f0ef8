// Twin: src/kernels/twins/plant.ts. The lanes are the four limbs.
import * as L from "../src/kernels/layout";
import * as T from "../src/kernels/tuning";
import { boneAt, entryOf, isFresh, plan, poses, state, toesFollowFeet } from "./buffers";
import {
  add,
  address,
  clamp,
  div,
  flipIfNegative,
  less,
  max,
  min,
  mul,
  mulAdd,
  neg,
  oneMinus,
  only,
  pick,
} from "./lanes";
import { read, readSplat, share, splat, sqrt, sub, write, zipLow } from "./lanes";
import { Quat, TINY, Vec } from "./registers";

const LIMB_ROOT = L.LOCAL + memory.data(48, 16),
  UPPER = L.LOCAL + memory.data(48, 16),
  LOWER = L.LOCAL + memory.data(48, 16);
const FREE = L.LOCAL + memory.data(48, 16),
  GOAL = L.LOCAL + memory.data(48, 16),
  A = L.LOCAL + memory.data(48, 16),
  B = L.LOCAL + memory.data(48, 16);
const UPPER_TURN = L.LOCAL + memory.data(64, 16),
  LOWER_TURN = L.LOCAL + memory.data(64, 16),
  TURN = L.LOCAL + memory.data(64, 16);

function legs(): v128 {
  return i32x4(0, 0, -1, -1);
}

/** The greatest of the four lanes, in all of them. */
function greatest(lanes: v128): v128 {
  const halves = max(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return max(halves, v128.shuffle<f32>(halves, halves, 1, 0, 3, 2));
}

function locate(pose: usize): void {
  const limbRoot = Vec.at(LIMB_ROOT),
    a = Vec.at(A),
    turn = Quat.at(TURN),
    one = splat(1),
    root = address(pose, L.POSE_ROOT);
  limbRoot.set(readSplat(root, 0), add(readSplat(root, 1), readSplat(plan, L.PLAN_COUNTS + 2)), readSplat(root, 2));
  for (let carrier = 0; carrier < 5; carrier++) {
    if (carrier < 4) turn.loadSplat(boneAt(pose, carrier));
    else turn.load(boneAt(pose, 4 * L.GIRDLE));
    limbRoot.addScaled(a.copy(Vec.at(plan, L.PLAN_LIMB_ROOTS + 12 * carrier)).rotate(turn), one);
  }
  const rest = Vec.at(entryOf(L.UPPER), L.SEGMENT_REST);
  const upper = Vec.at(UPPER).copy(rest).rotate(Quat.at(UPPER_TURN).load(boneAt(pose, 4 * L.UPPER)));
  const lower = Vec.at(LOWER).copy(rest).rotate(Quat.at(LOWER_TURN).load(boneAt(pose, 4 * L.LOWER)));
  Vec.at(FREE).copy(limbRoot).addScaled(upper, read(plan, L.PLAN_UPPER)).addScaled(lower, read(plan, L.PLAN_LOWER));
}

function betweenLegs(lanes: v128): v128 {
  return mul(add(v128.shuffle<f32>(lanes, lanes, 2, 2, 2, 2), v128.shuffle<f32>(lanes, lanes, 3, 3, 3, 3)), splat(0.5));
}

function centreHips(pose: usize): void {
  const limbRoot = Vec.at(LIMB_ROOT), a = Vec.at(A), root = address(pose, L.POSE_ROOT);
  a.set(readSplat(root, 0), readSplat(root, 1), readSplat(root, 2));
  a.sub(a, Vec.at(B).set(betweenLegs(limbRoot.x), betweenLegs(limbRoot.y), betweenLegs(limbRoot.z)));
  write(root, 0, add(read(root, 0), zipLow(zipLow(a.x, a.z), zipLow(a.y, splat(0)))));
  limbRoot.addScaled(a, splat(1));
  Vec.at(FREE).addScaled(a, splat(1));
}

function settle(contact: v128, dt: v128, fresh: bool): v128 {
  const last = fresh ? splat(0) : read(state, L.STATE_PELVIS);
  const raise = sub(last, mul(betweenLegs(mul(add(Vec.at(FREE).y, last), contact)), share(dt, splat(T.SETTLE_LAG))));
  write(state, L.STATE_PELVIS, raise);
  return raise;
}

/** Returns the contact weights, eased by any corrective step. */
function placeFeet(contact: v128, raise: v128, dt: v128, fresh: bool): v128 {
  const free = Vec.at(FREE),
    shift = Vec.at(state, L.STATE_SHIFT),
    before = Vec.at(state, L.STATE_FREE),
    zero = splat(0);
  let stepping = zero;
  if (fresh) shift.fill(0, 0, 0);
  else {
    stepping = max(sub(read(state, L.STATE_STEP), dt), zero);
    const strained = only(f32x4.eq(stepping, zero), less(read(plan, L.PLAN_STRAIN), shift.length()));
    stepping = pick(strained, splat(T.STEP_SECONDS), stepping);
    shift.addScaled(before.sub(before, free), contact);
  }
  const phase = mul(stepping, splat(1 / T.STEP_SECONDS)), arch = mul(mul(splat(4), phase), oneMinus(phase));
  contact = mul(contact, oneMinus(mul(arch, splat(0.5))));
  shift.scale(oneMinus(mul(oneMinus(contact), share(dt, splat(T.CATCH_UP_LAG))))).y = zero;
  before.copy(free);
  write(state, L.STATE_STEP, stepping);
  const height = mulAdd(max(add(free.y, raise), zero), oneMinus(contact), mul(arch, splat(T.STEP_HEIGHT)));
  Vec.at(GOAL).set(add(free.x, shift.x), pick(legs(), height, read(plan, L.PLAN_FLOOR)), add(free.z, shift.z));
  return contact;
}

function heelLift(): v128 {
  const limbRoot = Vec.at(LIMB_ROOT), a = Vec.at(A), length = add(read(plan, L.PLAN_UPPER), read(plan, L.PLAN_LOWER));
  const most = max(a.sub(Vec.at(FREE), limbRoot).length(), sub(length, splat(T.SLACK_KEPT))), most2 = mul(most, most);
  a.sub(limbRoot, Vec.at(GOAL));
  const height = sqrt(max(sub(most2, mulAdd(a.x, a.x, mul(a.z, a.z))), mul(splat(0.25), most2)));
  return only(legs(), max(sub(a.y, height), splat(0)));
}

/** Changes only the limbs in the mask. */
function reach(pose: usize, mask: v128): void {
  const upper = Vec.at(UPPER), lower = Vec.at(LOWER), a = Vec.at(A), b = Vec.at(B), zero = splat(0);
  const upperTurn = Quat.at(UPPER_TURN), lowerTurn = Quat.at(LOWER_TURN), turn = Quat.at(TURN);
  const axis = Vec.at(L.LOCAL + memory.data(48, 16)),
    hinge = Vec.at(L.LOCAL + memory.data(48, 16)),
    swing = Quat.at(L.LOCAL + memory.data(64, 16));
  const first = read(plan, L.PLAN_UPPER), second = read(plan, L.PLAN_LOWER), whole = add(first, second);
  const span = clamp(
    axis.sub(Vec.at(GOAL), Vec.at(LIMB_ROOT)).length(),
    add(f32x4.abs(sub(first, second)), splat(0.01)),
    whole,
  );
  axis.normalize();
  hinge.set(f32x4(0, 0, 1, 1), f32x4(-1, 1, 0, 0), zero).rotate(upperTurn);

  const sag = div(mul(sub(whole, span), add(sub(second, first), span)), mul(add(first, first), span));
  const sin2 = mul(sag, sub(splat(2), sag)), widest = mul(splat(0.8), sqrt(max(sin2, zero)));
  const offset = clamp(
    neg(b.copy(upper).scale(first).addScaled(lower, second).normalize().dot(hinge)),
    neg(widest),
    widest,
  );
  a.cross(axis, hinge.orthonormalize(axis)).scale(sqrt(max(sub(sin2, mul(offset, offset)), zero)));
  a.addScaled(hinge, offset).addScaled(axis, oneMinus(sag)).normalize();
  upperTurn.take(mask, turn.multiply(swing.fromTo(upper, a), upperTurn)).store(boneAt(pose, 4 * L.UPPER));

  turn.multiply(swing, lowerTurn);
  b.copy(axis).scale(span).addScaled(a, neg(first)).normalize();
  lowerTurn.take(mask, turn.multiply(swing.fromTo(lower.rotate(swing), b), turn)).store(boneAt(pose, 4 * L.LOWER));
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
  const heading = Vec.at(state, L.STATE_HEADING), trend = Vec.at(state, L.STATE_TREND), loose = oneMinus(contact);
  const turn = Quat.at(TURN).load(boneAt(pose, 4 * L.END)), leg = facing(Vec.at(A), Quat.at(LOWER_TURN));
  if (fresh) heading.copy(trend.copy(leg));
  trend.lerp(facing(Vec.at(B), turn), share(dt, mul(contact, splat(T.TREND_LAG))));
  leash(heading, trend, T.PIVOT_SLACK, loose);
  leash(heading, leg, T.MAX_PIVOT, splat(0));

  const flat = Quat.at(L.LOCAL + memory.data(64, 16)).fromTo(Vec.at(A).fill(0, 0, 1), heading.normalize()),
    cos = flat.dot(turn);
  const tilt = mul(splat(2.2), sqrt(add(max(oneMinus(mul(cos, cos)), splat(0)), splat(TINY))));
  const t = mul(loose, min(div(sub(Vec.at(GOAL).y, lift), mul(read(plan, L.PLAN_FOOT), tilt)), splat(1)));
  const k = flipIfNegative(t, cos), rest = oneMinus(t);
  flat.set(mul(turn.x, k), mulAdd(flat.y, rest, mul(turn.y, k)), mul(turn.z, k), mulAdd(flat.w, rest, mul(turn.w, k)));
  const pitch = mul(contact, min(div(lift, mul(splat(2), read(plan, L.PLAN_FOOT))), splat(T.MAX_TIPTOE)));
  flat.multiply(flat, Quat.at(L.LOCAL + memory.data(64, 16)).set(pitch, splat(0), splat(0), splat(1)));
  turn.take(legs(), flat.normalize()).store(boneAt(pose, 4 * L.END));
}

export function plant(first: i32, count: i32): void {
  const limbRoot = Vec.at(LIMB_ROOT), free = Vec.at(FREE), goal = Vec.at(GOAL);
  for (let row = first; row < first + count; row++) {
    const pose = address(poses, row * L.POSE_STRIDE), dt = readSplat(pose, L.ROW_CLOCK), fresh = isFresh(pose);
    locate(pose);

    centreHips(pose);
    const under = neg(add(limbRoot.y, min(mul(Vec.at(UPPER).y, read(plan, L.PLAN_UPPER)), splat(0))));
    const raise = max(settle(read(pose, L.POSE_CONTACTS), dt, fresh), greatest(under));
    write(pose, L.POSE_ROOT, mulAdd(raise, f32x4(0, 1, 0, 0), read(pose, L.POSE_ROOT)));
    const contact = placeFeet(read(pose, L.POSE_CONTACTS), raise, dt, fresh);
    limbRoot.y = add(limbRoot.y, raise);
    free.y = add(free.y, raise);

    const lift = heelLift();
    goal.y = add(goal.y, lift);
    reach(pose, v128.or(legs(), less(free.y, goal.y)));
    layFeet(pose, contact, lift, dt, fresh);
    toesFollowFeet(pose);
  }
}
