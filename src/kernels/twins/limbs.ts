// What `plant` and `reachGoals` share: forward kinematics of the four limbs on one body, and the one two-bone IK.
// Lanes are left arm, right arm, left leg, right leg. Lengths are in the body's legs, in neutral space.
import { clamp } from "../../math/scalar.ts";
import * as L from "../layout.ts";
import { max, swing, TINY } from "./arithmetic.ts";
import { boneAt } from "./segments.ts";

const { GIRDLE, LOWER, POSE_ROOT, SIZE_LIMB_ROOTS, SIZE_LOWER, SIZE_UPPER, TRUNK, UPPER } = L;

// One limb's working values, each x, y, z.
/** The shoulder or hip joint. */
export const LIMB_ROOT = 0;
/** The two bones' unit directions. */
export const LIMB_UPPER = 3;
export const LIMB_LOWER = 6;
/** The wrist or ankle as the pose has it, and where IK is to put it. */
export const LIMB_END = 9;
export const LIMB_GOAL = 12;
/** The unit axis that the elbow or knee bends about. */
export const LIMB_HINGE = 15;
export const LIMB_STRIDE = 18;

/** Where a limb's bone points: an arm's rests along ±X, and a leg's along −Y. */
function writeDirection(poses: Float32Array, bone: number, lane: number, limbs: Float64Array, at: number): void {
  const x = poses[bone], y = poses[bone + 1], z = poses[bone + 2], w = poses[bone + 3];
  if (lane < 2) {
    const outward = 1 - 2 * lane;
    limbs[at] = outward * (1 - 2 * (y * y + z * z));
    limbs[at + 1] = outward * 2 * (x * y + w * z);
    limbs[at + 2] = outward * 2 * (x * z - w * y);
  } else {
    limbs[at] = 2 * (w * z - x * y);
    limbs[at + 1] = 2 * (x * x + z * z) - 1;
    limbs[at + 2] = -2 * (y * z + w * x);
  }
}

/** The axis that the upper bone's roll gives the joint: +X for a knee, and ∓Y for an elbow. */
function writeHinge(poses: Float32Array, bone: number, lane: number, limbs: Float64Array, at: number): void {
  const x = poses[bone], y = poses[bone + 1], z = poses[bone + 2], w = poses[bone + 3];
  if (lane < 2) {
    const up = 2 * lane - 1;
    limbs[at] = up * 2 * (x * y - w * z);
    limbs[at + 1] = up * (1 - 2 * (x * x + z * z));
    limbs[at + 2] = up * 2 * (y * z + w * x);
  } else {
    limbs[at] = 1 - 2 * (y * y + z * z);
    limbs[at + 1] = 2 * (x * y + w * z);
    limbs[at + 2] = 2 * (x * z - w * y);
  }
}

/** Fills in all but the goals. `body` is a body's proportions. */
export function locateLimbs(poses: Float32Array, pose: number, body: Float32Array, limbs: Float64Array): void {
  for (let lane = 0; lane < 4; lane++) {
    const limb = lane * LIMB_STRIDE, root = pose + POSE_ROOT;
    let px = poses[root], py = poses[root + 1], pz = poses[root + 2];
    for (let part = 0; part < 5; part++) {
      const at = SIZE_LIMB_ROOTS + 12 * part + lane, vx = body[at], vy = body[at + 4], vz = body[at + 8];
      if (vx === 0 && vy === 0 && vz === 0) continue;
      const bone = part < 4 ? boneAt(pose, TRUNK, part) : boneAt(pose, GIRDLE, lane);
      const x = poses[bone], y = poses[bone + 1], z = poses[bone + 2], w = poses[bone + 3];
      const tx = 2 * (y * vz - z * vy), ty = 2 * (z * vx - x * vz), tz = 2 * (x * vy - y * vx);
      px += vx + w * tx + y * tz - z * ty;
      py += vy + w * ty + z * tx - x * tz;
      pz += vz + w * tz + x * ty - y * tx;
    }
    limbs[limb + LIMB_ROOT] = px;
    limbs[limb + LIMB_ROOT + 1] = py;
    limbs[limb + LIMB_ROOT + 2] = pz;
    writeDirection(poses, boneAt(pose, UPPER, lane), lane, limbs, limb + LIMB_UPPER);
    writeDirection(poses, boneAt(pose, LOWER, lane), lane, limbs, limb + LIMB_LOWER);
    writeHinge(poses, boneAt(pose, UPPER, lane), lane, limbs, limb + LIMB_HINGE);
    const upper = body[SIZE_UPPER + lane], lower = body[SIZE_LOWER + lane];
    for (let at = limb; at < limb + 3; at++) {
      limbs[at + LIMB_END] = limbs[at + LIMB_ROOT] + upper * limbs[at + LIMB_UPPER] + lower * limbs[at + LIMB_LOWER];
    }
  }
}

/** Moves the body up, leaving the goals where they are. */
export function raiseLimbs(poses: Float32Array, pose: number, limbs: Float64Array, raise: number): void {
  poses[pose + POSE_ROOT + 1] += raise;
  for (let limb = 0; limb < 4 * LIMB_STRIDE; limb += LIMB_STRIDE) {
    limbs[limb + LIMB_ROOT + 1] += raise;
    limbs[limb + LIMB_END + 1] += raise;
  }
}

/**
 * The furthest that IK may put an ankle from its hip. The last `slack` of the leg's length is used only if the pose
 * itself uses it: there a millimetre is a degree of bend, and that is where knees pop.
 */
export function longestSpan(body: Float32Array, lane: number, limbs: Float64Array, slack: number): number {
  const hip = lane * LIMB_STRIDE + LIMB_ROOT, end = lane * LIMB_STRIDE + LIMB_END;
  const x = limbs[end] - limbs[hip], y = limbs[end + 1] - limbs[hip + 1], z = limbs[end + 2] - limbs[hip + 2];
  return max(Math.sqrt(x * x + y * y + z * z), body[SIZE_UPPER + lane] + body[SIZE_LOWER + lane] - slack);
}

/** How much too far below its hip a leg's goal is, for that span. */
export function overreach(body: Float32Array, lane: number, limbs: Float64Array, slack: number): number {
  const hip = lane * LIMB_STRIDE + LIMB_ROOT, goal = lane * LIMB_STRIDE + LIMB_GOAL, hy = limbs[hip + 1];
  const square = longestSpan(body, lane, limbs, slack) ** 2,
    gx = limbs[goal] - limbs[hip],
    gz = limbs[goal + 2] - limbs[hip + 2];
  return max(hy - limbs[goal + 1] - Math.sqrt(max(square - gx * gx - gz * gz, 0.25 * square)), 0);
}

/**
 * Two-bone IK. The joint keeps its sideways offset and bends further about its hinge. Out of reach, the limb points at
 * the goal. The hand or foot keeps its rotation in neutral space.
 */
export function solveTwoBone(
  poses: Float32Array,
  pose: number,
  body: Float32Array,
  lane: number,
  limbs: Float64Array,
): void {
  const limb = lane * LIMB_STRIDE, root = limb + LIMB_ROOT, goal = limb + LIMB_GOAL, end = limb + LIMB_END;
  const first = body[SIZE_UPPER + lane], second = body[SIZE_LOWER + lane];
  let ax = limbs[goal] - limbs[root], ay = limbs[goal + 1] - limbs[root + 1], az = limbs[goal + 2] - limbs[root + 2];
  const distance = Math.sqrt(ax * ax + ay * ay + az * az + TINY);
  const span = clamp(distance, Math.abs(first - second) + 0.01, first + second);
  ax /= distance, ay /= distance, az /= distance;

  // 1 − cos of the upper bone's angle from the axis, from the slack left in the limb: 1 − cos² would lose its digits.
  const sag = (first + second - span) * (second - first + span) / (2 * first * span), sin2 = sag * (2 - sag);
  let hx = limbs[limb + LIMB_HINGE], hy = limbs[limb + LIMB_HINGE + 1], hz = limbs[limb + LIMB_HINGE + 2];
  const ex = limbs[end] - limbs[root], ey = limbs[end + 1] - limbs[root + 1], ez = limbs[end + 2] - limbs[root + 2];
  const sideways = (ex * hx + ey * hy + ez * hz) / Math.sqrt(ex * ex + ey * ey + ez * ez + TINY);
  const widest = 0.8 * Math.sqrt(max(sin2, 0)), offset = clamp(-sideways, -widest, widest);

  const along = hx * ax + hy * ay + hz * az;
  hx -= along * ax, hy -= along * ay, hz -= along * az;
  const perHinge = 1 / Math.sqrt(hx * hx + hy * hy + hz * hz + TINY);
  const forward = perHinge * Math.sqrt(max(sin2 - offset * offset, 0)), side = perHinge * offset;
  let ux = (ay * hz - az * hy) * forward + hx * side + ax * (1 - sag);
  let uy = (az * hx - ax * hz) * forward + hy * side + ay * (1 - sag);
  let uz = (ax * hy - ay * hx) * forward + hz * side + az * (1 - sag);
  const perUpper = 1 / Math.sqrt(ux * ux + uy * uy + uz * uz + TINY);
  ux *= perUpper, uy *= perUpper, uz *= perUpper;

  // The lower bone turns with the upper one, then closes the triangle.
  const lower = boneAt(pose, LOWER, lane), was = limb + LIMB_UPPER, now = limb + LIMB_LOWER;
  for (let bone = boneAt(pose, UPPER, lane); bone <= lower; bone += 16) {
    swing(poses, bone, limbs[was], limbs[was + 1], limbs[was + 2], ux, uy, uz, 0);
  }
  writeDirection(poses, lower, lane, limbs, now);
  const lx = ax * span - ux * first, ly = ay * span - uy * first, lz = az * span - uz * first;
  const perLower = 1 / Math.sqrt(lx * lx + ly * ly + lz * lz + TINY);
  swing(poses, lower, limbs[now], limbs[now + 1], limbs[now + 2], lx * perLower, ly * perLower, lz * perLower, 0);
}
