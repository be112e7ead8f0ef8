// Twin: src/kernels/twins/contacts.ts. The lanes are the four limbs, of which only the legs can stand. What belongs to
// the whole body is the same in all four.
import * as F from "../src/kernels/feet-layout";
import * as T from "../src/kernels/feet-tuning";
import * as L from "../src/kernels/layout";
import { DRIFT_REACH, LOST_GONE, LOST_RETURN, MIN_WEIGHT } from "../src/kernels/tuning";
import { groupAt, isFresh, poses, samples, smoothed, stance } from "./buffers";
import { add, address, clamp, div, legs, less, max, min, mix, mul, mulAdd, oneMinus, only, otherSide } from "./lanes";
import { pick, read, readSplat, saturate, share, splat, sqrt, sub, write } from "./lanes";
import { Quat, Vec } from "./registers";

function across(x: v128, z: v128): v128 {
  return sqrt(mulAdd(x, x, mul(z, z)));
}

function followBody(points: usize, dt: v128): void {
  const height = readSplat(points, 4), below = sub(splat(T.CROUCH_BELOW), height);
  const crouch = mix(read(stance, F.STANCE_CROUCH), max(below, splat(0)), share(dt, splat(T.CROUCH_LAG)));
  const speed = div(sub(height, readSplat(stance, F.STANCE_LAST + 4)), dt);
  const fast = less(mulAdd(splat(T.CROUCH_SPEED), crouch, splat(T.LAUNCH_SPEED)), speed);
  const launches = only(less(splat(T.LAUNCH_HEIGHT), height), fast);
  const flight = only(launches, min(mul(speed, splat(2 / T.GRAVITY)), splat(T.MAX_FLIGHT)));
  const depth = max(crouch, mulAdd(splat(-T.CROUCH_LEAD), speed, below));
  write(stance, F.STANCE_SLACK, min(mul(splat(T.CROUCH_SLACK), depth), splat(T.MAX_CROUCH_SLACK)));
  write(stance, F.STANCE_CROUCH, crouch);
  write(stance, F.STANCE_FLIGHT, max(sub(read(stance, F.STANCE_FLIGHT), dt), flight));
}

/** Returns how long each foot has been down. */
function judgeFeet(points: usize, weight: v128, dt: v128, fresh: bool): v128 {
  const ankles = Quat.at(points), print = Vec.at(stance, F.STANCE_PRINT), last = Vec.at(stance, F.STANCE_LAST);
  const zero = splat(0), known = i32x4.splat(fresh ? 0 : -1), flying = less(zero, read(stance, F.STANCE_FLIGHT));
  const lower = min(min(ankles.y, otherSide(ankles.y)), sub(readSplat(points, 4), splat(T.SEATED_HEIGHT)));
  const height = sub(ankles.y, only(v128.andnot(known, flying), clamp(lower, zero, splat(T.MAX_MISREAD))));
  const age = read(stance, F.STANCE_AGE), wasUp = f32x4.eq(age, zero), bears = only(known, otherSide(wasUp));
  const isLost = v128.or(less(weight, splat(1.01 * MIN_WEIGHT)), less(splat(T.LOST_HEIGHT), height));
  const rate = pick(isLost, splat(1), splat(-LOST_RETURN));
  const unseen = mulAdd(dt, rate, read(stance, F.STANCE_UNSEEN)), hidden = less(splat(T.UNSEEN_SECONDS), unseen);
  const stride = mul(dt, pick(bears, splat(T.BEARING_SPEED), splat(T.MOVING_SPEED)));
  const moving = only(known, less(stride, across(sub(ankles.x, last.x), sub(ankles.z, last.z))));

  const low = less(height, pick(flying, splat(T.FLIGHT_HEIGHT), splat(T.LOCK_HEIGHT)));
  const steady = v128.or(v128.or(v128.not(known), bears), less(ankles.w, splat(T.LOCK_DRIFT)));
  const lands = only(low, v128.andnot(steady, moving));

  const behind = across(sub(readSplat(points, 0), print.x), sub(readSplat(points, 8), print.z));
  const waits = v128.andnot(less(behind, splat(T.UNSEEN_REACH)), flying);

  const above = max(height, zero), lowest = min(print.y, above);
  const travel = add(across(sub(ankles.x, print.x), sub(ankles.z, print.z)), sub(above, lowest));
  const doubt = mulAdd(splat(T.DOUBT_SLACK), oneMinus(weight), only(bears, splat(T.BEARING_SLACK)));
  const slack = add(read(stance, F.STANCE_SLACK), doubt);
  const far = less(add(splat(T.RELEASE_TRAVEL), slack), travel);
  const drifts = v128.or(less(splat(T.RELEASE_DRIFT), ankles.w), f32x4.ge(dt, splat(DRIFT_REACH)));
  const steps = only(only(moving, far), drifts);
  const ceiling = pick(flying, splat(T.FLIGHT_HEIGHT), mulAdd(slack, splat(0.5), splat(T.RELEASE_HEIGHT)));
  const stays = v128.andnot(less(height, ceiling), steps);

  print.y = pick(wasUp, above, pick(hidden, print.y, lowest));
  print.x = pick(wasUp, ankles.x, print.x);
  print.z = pick(wasUp, ankles.z, print.z);
  last.copy(ankles.xyz);
  write(stance, F.STANCE_UNSEEN, clamp(unseen, zero, splat(LOST_GONE)));
  const down = only(legs(), pick(wasUp, lands, pick(hidden, waits, stays)));
  return only(down, fresh ? splat(T.STANDING_FROM + T.STANDING_SECONDS) : add(v128.andnot(age, flying), dt));
}

export function findContacts(first: i32, count: i32): void {
  for (let row = first; row < first + count; row++) {
    const sample = address(smoothed, row * L.SAMPLE_STRIDE), pose = address(poses, row * L.POSE_STRIDE);
    const points = groupAt(sample, L.POINTS), dt = readSplat(sample, L.ROW_CLOCK), fresh = isFresh(sample);
    if (fresh) memory.fill(stance, 0, 4 * F.STANCE_LENGTH);
    else followBody(points, dt);
    const weight = read(groupAt(address(samples, row * L.SAMPLE_STRIDE), L.POINTS), L.GROUP_WEIGHT);
    const age = judgeFeet(points, weight, dt, fresh);
    write(stance, F.STANCE_AGE, age);

    const rate = pick(less(splat(0), age), splat(1 / T.LOCK_SECONDS), splat(-1 / T.RELEASE_SECONDS));
    const contact = saturate(mulAdd(fresh ? splat(1) : dt, rate, read(stance, F.STANCE_CONTACT)));
    write(stance, F.STANCE_CONTACT, contact);
    write(pose, L.POSE_CONTACTS, contact);
    const standing = mul(sub(max(age, otherSide(age)), splat(T.STANDING_FROM)), splat(1 / T.STANDING_SECONDS));
    v128.store32_lane(address(pose, F.POSE_STANDING), saturate(standing), 2);
  }
}
