// Foot planting on the target rig's proportions: the pelvis's height, goals for the ankles, two-bone IK, then the feet.
// A contact weight acts as a brake on a foot, so locking and releasing need no separate blend.
import { clamp } from "../../math/scalar.ts";
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import * as T from "../tuning.ts";
import { toesFollowFeet } from "./orientations.ts";
import { Quat, TINY, Vec } from "./registers.ts";
import { boneAt } from "./segments.ts";

class Limb {
  /** The shoulder or hip joint, the two bones' directions, and the wrist or ankle before and after planting. */
  readonly limbRoot = new Vec();
  readonly upper = new Vec();
  readonly lower = new Vec();
  readonly free = new Vec();
  readonly goal = new Vec();
  contact = 0.5;
}

const limbs = [new Limb(), new Limb(), new Limb(), new Limb()];
const a = new Vec(), b = new Vec(), axis = new Vec(), hinge = new Vec(), heading = new Vec(), trend = new Vec();
const turn = new Quat(), swing = new Quat();

/** Forward kinematics on the rig's measures. */
function locate({ poses, plan, segments }: Buffers, pose: number, lane: number): void {
  const { limbRoot, upper, lower, free } = limbs[lane], root = pose + L.POSE_ROOT;
  limbRoot.set(poses[root], poses[root + 1] + plan[L.PLAN_COUNTS + 2], poses[root + 2]);
  for (let carrier = 0; carrier < 5; carrier++) {
    if (a.load(plan, L.PLAN_LIMB_ROOTS + 12 * carrier + lane).dot(a) === 0) continue;
    turn.load(poses, carrier < 4 ? boneAt(pose, L.TRUNK, carrier) : boneAt(pose, L.GIRDLE, lane));
    limbRoot.addScaled(a.rotate(turn), 1);
  }
  a.load(segments, L.UPPER * L.SEGMENT_STRIDE + L.SEGMENT_REST + lane);
  upper.copy(a).rotate(turn.load(poses, boneAt(pose, L.UPPER, lane)));
  lower.copy(a).rotate(turn.load(poses, boneAt(pose, L.LOWER, lane)));
  free.copy(limbRoot).addScaled(upper, plan[L.PLAN_UPPER + lane]).addScaled(lower, plan[L.PLAN_LOWER + lane]);
  limbs[lane].contact = poses[pose + L.POSE_CONTACTS + lane];
}

/** The root is between the hip joints, so a pelvis that tilts does so about them, wherever the rig has its hips bone. */
function centreHips(poses: Float32Array, pose: number): void {
  const root = pose + L.POSE_ROOT;
  a.set(poses[root], poses[root + 1], poses[root + 2]).addScaled(limbs[2].limbRoot, -0.5).addScaled(
    limbs[3].limbRoot,
    -0.5,
  );
  poses[root] += a.x;
  poses[root + 1] += a.y;
  poses[root + 2] += a.z;
  for (const { limbRoot, free } of limbs) {
    limbRoot.addScaled(a, 1);
    free.addScaled(a, 1);
  }
}

/**
 * How far to raise the pelvis from its sensed height. The sensor's legs stretch and shrink, so that height and the knee
 * angles disagree. The height is the truer of the two: only its long-run offset is taken out.
 */
function settle(state: Float32Array, dt: number, fresh: boolean): number {
  const left = limbs[2], right = limbs[3], last = fresh ? 0 : state[L.STATE_PELVIS];
  const hover = (left.free.y + last) * left.contact + (right.free.y + last) * right.contact;
  return state[L.STATE_PELVIS] = last - hover * dt / (2 * (dt + T.SETTLE_LAG));
}

function placeFoot({ plan, state }: Buffers, lane: number, raise: number, dt: number, fresh: boolean): void {
  const limb = limbs[lane], { free, goal } = limb, shift = b;
  let stepping = 0;
  if (fresh) shift.set(0, 0, 0);
  else {
    const strain = shift.load(state, L.STATE_SHIFT + lane).length();
    stepping = Math.max(state[L.STATE_STEP + lane] - dt, 0);
    if (stepping === 0 && strain > plan[L.PLAN_STRAIN + lane]) stepping = T.STEP_SECONDS;
    shift.addScaled(a.sub(a.load(state, L.STATE_FREE + lane), free), limb.contact);
  }
  // A corrective step lets go and takes hold again along a parabola.
  const phase = stepping / T.STEP_SECONDS, arch = 4 * phase * (1 - phase);
  limb.contact *= 1 - arch * 0.5;
  shift.scale(1 - (1 - limb.contact) * dt / (dt + T.CATCH_UP_LAG)).y = 0;
  shift.store(state, L.STATE_SHIFT + lane);
  free.store(state, L.STATE_FREE + lane);
  state[L.STATE_STEP + lane] = stepping;
  goal.copy(free).addScaled(shift, 1).y = Math.max(free.y + raise, 0) * (1 - limb.contact) + arch * T.STEP_HEIGHT;
}

/**
 * How far a planted heel must rise for the leg to reach it. The last degrees of a knee are left as the performer has
 * them: there a millimetre of height is a degree of bend, and that is where knees pop.
 */
function heelLift(plan: Float32Array, lane: number): number {
  const { limbRoot, free, goal } = limbs[lane], length = plan[L.PLAN_UPPER + lane] + plan[L.PLAN_LOWER + lane];
  const most = Math.max(a.sub(free, limbRoot).length(), length - T.SLACK_KEPT);
  a.sub(limbRoot, goal);
  return Math.max(a.y - Math.sqrt(Math.max(most * most - a.x * a.x - a.z * a.z, 0.25 * most * most)), 0);
}

/** Two-bone IK. The joint keeps its sideways offset and bends further about its own hinge. */
function reach({ poses, plan }: Buffers, pose: number, lane: number): void {
  const { limbRoot, upper, lower, goal } = limbs[lane];
  const first = plan[L.PLAN_UPPER + lane], second = plan[L.PLAN_LOWER + lane];
  const span = clamp(axis.sub(goal, limbRoot).length(), Math.abs(first - second) + 0.01, first + second);
  axis.normalize();
  turn.load(poses, boneAt(pose, L.UPPER, lane));
  if (lane >= 2) hinge.axisX(turn);
  else hinge.axisY(turn).scale(lane === 0 ? -1 : 1);

  // Written with the slack left in the limb, because 1 − cos² loses its digits as the limb straightens.
  const sag = (first + second - span) * (second - first + span) / (2 * first * span), sin2 = sag * (2 - sag);
  const widest = 0.8 * Math.sqrt(Math.max(sin2, 0));
  const sideways = clamp(b.copy(upper).scale(first).addScaled(lower, second).normalize().dot(hinge), -1, 1);
  const offset = clamp(-sideways, -widest, widest);
  hinge.orthonormalize(axis);
  a.cross(axis, hinge).scale(Math.sqrt(Math.max(sin2 - offset * offset, 0)));
  a.addScaled(hinge, offset).addScaled(axis, 1 - sag).normalize();
  turn.multiply(swing.fromTo(upper, a), turn).store(poses, boneAt(pose, L.UPPER, lane));

  // The lower bone turns with the upper one, then closes the triangle.
  turn.multiply(swing, turn.load(poses, boneAt(pose, L.LOWER, lane)));
  b.copy(axis).scale(span).addScaled(a, -first).normalize();
  turn.multiply(swing.fromTo(lower.rotate(swing), b), turn).store(poses, boneAt(pose, L.LOWER, lane));
}

/** Pulls `heading` at least the share `least` of the way to `to`, and to within `slack` of it. */
function leash(to: Vec, slack: number, least: number): void {
  heading.lerp(to, Math.max(1 - slack / (a.sub(to, heading).length() + 1e-9), least));
}

/** The level direction that a bone faces, from its +X, which pitching leaves alone. */
function facing(out: Vec, q: Quat): Vec {
  out.axisX(q);
  return out.set(-out.z, 0, out.x).normalize();
}

/** Lays a planted foot flat and holds its heading. A foot just above the floor tilts only as far as it has room to. */
function layFoot(
  { poses, plan, state }: Buffers,
  pose: number,
  lane: number,
  lift: number,
  dt: number,
  fresh: boolean,
): void {
  const { contact, goal } = limbs[lane], leg = facing(axis, swing.load(poses, boneAt(pose, L.LOWER, lane)));
  facing(b, turn.load(poses, boneAt(pose, L.END, lane)));
  if (fresh) heading.copy(trend.copy(leg));
  else {
    trend.load(state, L.STATE_TREND + lane);
    heading.load(state, L.STATE_HEADING + lane);
  }
  trend.lerp(b, dt / (dt + contact * T.TREND_LAG)).store(state, L.STATE_TREND + lane);
  leash(trend, T.PIVOT_SLACK, 1 - contact);
  leash(leg, T.MAX_PIVOT, 0);
  heading.normalize().store(state, L.STATE_HEADING + lane);

  const flat = swing.fromTo(a.set(0, 0, 1), heading), cos = flat.dot(turn);
  const tilt = 2.2 * Math.sqrt(Math.max(1 - cos * cos, 0) + TINY);
  const t = (1 - contact) * Math.min((goal.y - lift) / (plan[L.PLAN_FOOT + lane] * tilt), 1), k = cos < 0 ? -t : t;
  turn.set(turn.x * k, flat.y * (1 - t) + turn.y * k, turn.z * k, flat.w * (1 - t) + turn.w * k);
  // A lifted heel leaves the toes where they were.
  const pitch = contact * Math.min(lift / (2 * plan[L.PLAN_FOOT + lane]), T.MAX_TIPTOE);
  turn.multiply(turn, swing.set(pitch, 0, 0, 1)).normalize().store(poses, boneAt(pose, L.END, lane));
}

export function plant(buffers: Buffers, first: number, count: number): void {
  const { poses, plan, state } = buffers;
  for (let row = first; row < first + count; row++) {
    const pose = row * L.POSE_STRIDE, dt = poses[pose + L.ROW_CLOCK], fresh = poses[pose + L.ROW_CLOCK + 1] > 0;
    for (let lane = 0; lane < 4; lane++) locate(buffers, pose, lane);

    centreHips(poses, pose);
    let raise = settle(state, dt, fresh);
    // No shoulder, hip, elbow or knee may go under the floor.
    for (let lane = 0; lane < 4; lane++) {
      const { limbRoot, upper } = limbs[lane];
      raise = Math.max(raise, -limbRoot.y - Math.min(upper.y * plan[L.PLAN_UPPER + lane], 0));
    }
    poses[pose + L.POSE_ROOT + 1] += raise;

    for (let lane = 0; lane < 4; lane++) {
      const { limbRoot, free, goal } = limbs[lane];
      if (lane >= 2) placeFoot(buffers, lane, raise, dt, fresh);
      else goal.set(free.x, plan[L.PLAN_FLOOR + lane], free.z);
      limbRoot.y += raise;
      free.y += raise;
      if (lane >= 2) {
        const lift = heelLift(plan, lane);
        goal.y += lift;
        reach(buffers, pose, lane);
        layFoot(buffers, pose, lane, lift, dt, fresh);
      } else if (free.y < goal.y) reach(buffers, pose, lane);
    }
    toesFollowFeet(poses, pose + L.POSE_ROTATIONS);
  }
}
