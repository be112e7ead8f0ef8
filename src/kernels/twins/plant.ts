// Foot locking for sensed poses, on one body's proportions: the pelvis's height, goals for the ankles, two-bone IK, then
// the feet. A sensor says when a foot stands but not reliably where, so a lock remembers where it was put down. The
// contact weight acts as a brake on the foot, so locking and releasing need no separate blend.
import * as F from "../feet-layout.ts";
import * as T from "../feet-tuning.ts";
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import { max, min, TINY } from "./arithmetic.ts";
import { LIMB_END, LIMB_GOAL, LIMB_ROOT, LIMB_STRIDE, LIMB_UPPER } from "./limbs.ts";
import { locateLimbs, overreach, raiseLimbs, solveTwoBone } from "./limbs.ts";
import { toesFollowFeet } from "./orientations.ts";
import { boneAt } from "./segments.ts";

const { LOCK_ASTRAY, LOCK_FREE, LOCK_HEADING, LOCK_PELVIS, LOCK_SHIFT, LOCK_SINK, LOCK_STEP, LOCK_TREND } = F;
const { POSE_STANDING } = F;
const { END, LOWER, POSE_CONTACTS, POSE_ROOT, POSE_ROTATIONS, POSE_STRIDE, ROW_CLOCK, SIZE_FLOOR, SIZE_FOOT } = L;
const { SIZE_STRAIN, SIZE_UPPER } = L;
const { ASTRAY_SECONDS, ASTRAY_SHARE, CATCH_UP_LAG, HEEL_PLAY, MAX_MISREAD, MAX_PIVOT, MAX_SINK_FOR_FAR_FOOT } = T;
const { MAX_TIPTOE, PIVOT_SLACK, RISE_LAG, SETTLE_LAG, SINK_LAG, SLACK_KEPT, STEP_HEIGHT, STEP_SECONDS } = T;
const { CROUCH_BELOW, TREND_LAG } = T;

const isFresh = (poses: Float32Array, pose: number): boolean => poses[pose + ROW_CLOCK + 1] > 0;

/**
 * How far to raise the pelvis from its sensed height. The sensor's legs stretch and shrink, so that height and the knee
 * angles disagree. The height is the truer of the two: only its long-run offset is taken out, and not while someone
 * stands, when it would show as drift.
 */
function settle({ poses, locks }: Buffers, pose: number, limbs: Float64Array): number {
  const dt = poses[pose + ROW_CLOCK], last = isFresh(poses, pose) ? 0 : locks[LOCK_PELVIS];
  let hover = 0;
  for (let lane = 2; lane < 4; lane++) {
    hover += (limbs[lane * LIMB_STRIDE + LIMB_END + 1] + last) * poses[pose + POSE_CONTACTS + lane] / 2;
  }
  return locks[LOCK_PELVIS] = last - (1 - poses[pose + POSE_STANDING]) * hover * dt / (dt + SETTLE_LAG);
}

/**
 * How far to lower the pelvis of someone who stands, for the legs to reach their goals: the sensor's hips rise with the
 * arms, and after a squat. The nearer foot always counts. The further one counts unless its own leg is holding it up.
 */
function sink({ poses, locks, proportions }: Buffers, pose: number, limbs: Float64Array): number {
  const left = 2 * LIMB_STRIDE + 1, right = 3 * LIMB_STRIDE + 1, dt = poses[pose + ROW_CLOCK];
  const leftHigher = limbs[left + LIMB_END] - limbs[left + LIMB_ROOT] - limbs[right + LIMB_END] +
    limbs[right + LIMB_ROOT];
  let nearest = 1, furthest = 0, unheld = 0;
  for (let lane = 2; lane < 4; lane++) {
    const contact = poses[pose + POSE_CONTACTS + lane], short = overreach(proportions, lane, limbs, SLACK_KEPT);
    nearest = min(nearest, short + 1 - contact);
    furthest = max(furthest, short * contact);
    unheld = max(unheld, (short - max(lane === 2 ? leftHigher : -leftHigher, 0)) * contact - HEEL_PLAY);
  }
  const least = min(nearest, furthest), wanted = min(max(unheld, least), least + MAX_SINK_FOR_FAR_FOOT);
  const needed = poses[pose + POSE_STANDING] * min(wanted, MAX_MISREAD);
  const last = isFresh(poses, pose) ? needed : locks[LOCK_SINK], lag = needed > last ? SINK_LAG : RISE_LAG;
  return locks[LOCK_SINK] = max(last + (needed - last) * dt / (dt + lag), needed - HEEL_PLAY);
}

/** The height of the lowest shoulder, hip, elbow or knee. None may go under the floor. */
function lowestJoint(proportions: Float32Array, limbs: Float64Array): number {
  let lowest = Infinity;
  for (let lane = 0, limb = 0; lane < 4; lane++, limb += LIMB_STRIDE) {
    const middle = min(limbs[limb + LIMB_UPPER + 1] * proportions[SIZE_UPPER + lane], 0);
    lowest = min(lowest, limbs[limb + LIMB_ROOT + 1] + middle);
  }
  return lowest;
}

/** Sets a leg's goal, on the floor but for any corrective step. Returns its contact weight, eased by that step. */
function lockAnkle({ poses, locks, proportions }: Buffers, pose: number, lane: number, limbs: Float64Array): number {
  const end = lane * LIMB_STRIDE + LIMB_END, goal = lane * LIMB_STRIDE + LIMB_GOAL, dt = poses[pose + ROW_CLOCK];
  const x = limbs[end], z = limbs[end + 2], free = LOCK_FREE + lane, shift = LOCK_SHIFT + lane;
  let contact = poses[pose + POSE_CONTACTS + lane], shiftX = 0, shiftZ = 0, stepping = 0, astray = 0;
  if (!isFresh(poses, pose)) {
    shiftX = locks[shift], shiftZ = locks[shift + 8];
    stepping = max(locks[LOCK_STEP + lane] - dt, 0);
    // The deeper the crouch, the less the sensed legs say about where the feet are.
    const limit = proportions[SIZE_STRAIN + lane] + max(CROUCH_BELOW - poses[pose + POSE_ROOT + 1], 0);
    const strain = Math.sqrt(shiftX * shiftX + shiftZ * shiftZ) / limit;
    if (strain > ASTRAY_SHARE) astray = locks[LOCK_ASTRAY + lane] + dt;
    // The right foot waits a step longer, so that the two do not hop together.
    const patience = ASTRAY_SECONDS + (lane - 2) * STEP_SECONDS;
    if (stepping === 0 && (strain > 1 || astray > patience)) stepping = STEP_SECONDS;
    shiftX += (locks[free] - x) * contact, shiftZ += (locks[free + 8] - z) * contact;
  }
  // A corrective step lets go and takes hold again along a parabola.
  const phase = stepping / STEP_SECONDS, arch = 4 * phase * (1 - phase);
  contact *= 1 - arch * 0.5;
  const kept = 1 - (1 - contact) * dt / (dt + CATCH_UP_LAG);
  locks[shift] = shiftX *= kept, locks[shift + 8] = shiftZ *= kept;
  locks[free] = x, locks[free + 8] = z;
  locks[LOCK_STEP + lane] = stepping, locks[LOCK_ASTRAY + lane] = astray;
  limbs[goal] = x + shiftX;
  limbs[goal + 1] = arch * STEP_HEIGHT;
  limbs[goal + 2] = z + shiftZ;
  return contact;
}

/** The share of the way to a target `dx`, `dz` away that leaves no more than `slack` of it. */
const leash = (dx: number, dz: number, slack: number): number => 1 - slack / (Math.sqrt(dx * dx + dz * dz) + 1e-9);

/** Updates the level direction that a foot is held in. A bone's own is taken from its +X, which pitching leaves alone. */
function lockHeading({ poses, locks }: Buffers, pose: number, lane: number, contact: number): void {
  const shin = boneAt(pose, LOWER, lane), foot = boneAt(pose, END, lane), dt = poses[pose + ROW_CLOCK];
  let legX = 2 * (poses[shin + 3] * poses[shin + 1] - poses[shin] * poses[shin + 2]);
  let legZ = 1 - 2 * (poses[shin + 1] * poses[shin + 1] + poses[shin + 2] * poses[shin + 2]);
  const footX = 2 * (poses[foot + 3] * poses[foot + 1] - poses[foot] * poses[foot + 2]);
  const footZ = 1 - 2 * (poses[foot + 1] * poses[foot + 1] + poses[foot + 2] * poses[foot + 2]);
  const perLeg = 1 / Math.sqrt(legX * legX + legZ * legZ + TINY);
  const perFoot = 1 / Math.sqrt(footX * footX + footZ * footZ + TINY);
  legX *= perLeg, legZ *= perLeg;

  const heading = LOCK_HEADING + lane, trend = LOCK_TREND + lane, fresh = isFresh(poses, pose);
  let x = fresh ? legX : locks[heading], z = fresh ? legZ : locks[heading + 8];
  let trendX = fresh ? legX : locks[trend], trendZ = fresh ? legZ : locks[trend + 8];
  const follow = dt / (dt + contact * TREND_LAG);
  locks[trend] = trendX += (footX * perFoot - trendX) * follow;
  locks[trend + 8] = trendZ += (footZ * perFoot - trendZ) * follow;
  const toTrend = max(leash(trendX - x, trendZ - z, PIVOT_SLACK), 1 - contact);
  x += (trendX - x) * toTrend, z += (trendZ - z) * toTrend;
  const toLeg = max(leash(legX - x, legZ - z, MAX_PIVOT), 0);
  x += (legX - x) * toLeg, z += (legZ - z) * toLeg;
  const k = 1 / Math.sqrt(x * x + z * z + TINY);
  locks[heading] = x * k, locks[heading + 8] = z * k;
}

/** Lays a planted foot flat along its heading. A foot `height` above the floor tilts only as far as it has room to. */
function layFoot(
  buffers: Buffers,
  pose: number,
  lane: number,
  contact: number,
  height: number,
  heelLift: number,
): void {
  const { poses, locks, proportions } = buffers, foot = boneAt(pose, END, lane);
  const length = proportions[SIZE_FOOT + lane];
  // The rotation about Y from +Z to the heading. The nudge settles a heading of exactly −Z.
  let flatY = locks[LOCK_HEADING + lane] + 1e-7, flatW = max(1 + locks[LOCK_HEADING + lane + 8], 0);
  const perFlat = 1 / Math.sqrt(flatY * flatY + flatW * flatW + TINY);
  flatY *= perFlat, flatW *= perFlat;

  const cos = flatY * poses[foot + 1] + flatW * poses[foot + 3];
  const tilt = 2.2 * Math.sqrt(max(1 - cos * cos, 0) + TINY);
  const t = (1 - contact) * min(height / (length * tilt), 1), own = cos < 0 ? -t : t;
  const x = poses[foot] * own, y = flatY * (1 - t) + poses[foot + 1] * own;
  const z = poses[foot + 2] * own, w = flatW * (1 - t) + poses[foot + 3] * own;
  // A lifted heel leaves the toes where they were. `pitch` is the tangent of half the angle, about the foot's own X.
  const pitch = contact * min(heelLift / (2 * length), MAX_TIPTOE);
  const k = 1 / Math.sqrt((x * x + y * y + z * z + w * w) * (1 + pitch * pitch) + TINY);
  poses[foot] = (x + w * pitch) * k;
  poses[foot + 1] = (y + z * pitch) * k;
  poses[foot + 2] = (z - y * pitch) * k;
  poses[foot + 3] = (w - x * pitch) * k;
}

export function plant(buffers: Buffers, first: number, count: number): void {
  const { poses, proportions } = buffers, limbs = new Float64Array(4 * LIMB_STRIDE);
  for (let row = first; row < first + count; row++) {
    const pose = row * POSE_STRIDE;
    locateLimbs(poses, pose, proportions, limbs);
    raiseLimbs(poses, pose, limbs, settle(buffers, pose, limbs));
    const left = lockAnkle(buffers, pose, 2, limbs), right = lockAnkle(buffers, pose, 3, limbs);
    raiseLimbs(poses, pose, limbs, -min(sink(buffers, pose, limbs), lowestJoint(proportions, limbs)));

    for (let lane = 0; lane < 2; lane++) {
      const end = lane * LIMB_STRIDE + LIMB_END, goal = lane * LIMB_STRIDE + LIMB_GOAL;
      if (limbs[end + 1] >= proportions[SIZE_FLOOR + lane]) continue;
      limbs[goal] = limbs[end], limbs[goal + 1] = proportions[SIZE_FLOOR + lane], limbs[goal + 2] = limbs[end + 2];
      solveTwoBone(poses, pose, proportions, lane, limbs);
    }
    for (let lane = 2; lane < 4; lane++) {
      const contact = lane === 2 ? left : right, goal = lane * LIMB_STRIDE + LIMB_GOAL;
      const height = limbs[goal + 1] += max(limbs[lane * LIMB_STRIDE + LIMB_END + 1], 0) * (1 - contact);
      const heelLift = overreach(proportions, lane, limbs, SLACK_KEPT);
      limbs[goal + 1] += heelLift;
      solveTwoBone(poses, pose, proportions, lane, limbs);
      lockHeading(buffers, pose, lane, contact);
      layFoot(buffers, pose, lane, contact, height, heelLift);
    }
    toesFollowFeet(poses, pose + POSE_ROTATIONS);
  }
}
