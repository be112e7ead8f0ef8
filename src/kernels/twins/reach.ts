// Brings a body's feet to the goals that came with a clip: ankle goals, then the pelvis, then the legs. It keeps no
// state, so any frame can be made on its own.
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import * as T from "../tuning.ts";
import { max, min, premultiply, TINY } from "./arithmetic.ts";
import { LIMB_END, LIMB_GOAL, LIMB_HINGE, LIMB_LOWER, LIMB_ROOT, LIMB_STRIDE, LIMB_UPPER } from "./limbs.ts";
import { locateLimbs, longestSpan, overreach, raiseLimbs, solveTwoBone } from "./limbs.ts";
import { boneAt } from "./segments.ts";

const { END, GOAL_BASE, GOAL_PER_BALL_AHEAD, GOAL_PER_BALL_BELOW, GOAL_PER_HIP_WIDTH, GOAL_ROTATION } = L;
const { GOAL_STRIDE, HIPS_BONE, LOWER, POSE_CONTACTS, POSE_ROOT, POSE_STRIDE, SIZE_BALL_AHEAD, SIZE_BALL_BELOW } = L;
const { SIZE_HIP_WIDTH, SIZE_SCALE, TRUNK, UPPER } = L;
const { CLEAR_BEND, FULL_IK_CONTACT, GOAL_SLACK, MAX_PELVIS_DROP } = T;

/** One number of a footprint on `body`. `at` is that number's place in the goals' base. */
const footprint = (goals: Float32Array, at: number, body: Float32Array): number =>
  goals[at + GOAL_BASE] + goals[at + GOAL_PER_HIP_WIDTH] * body[SIZE_HIP_WIDTH] +
  goals[at + GOAL_PER_BALL_AHEAD] * body[SIZE_BALL_AHEAD] +
  goals[at + GOAL_PER_BALL_BELOW] * body[SIZE_BALL_BELOW];

/** Gives a foot and its toes their goal's rotation. */
function steadyFoot({ poses, goals }: Buffers, row: number, side: number): void {
  const pose = row * POSE_STRIDE, hips = boneAt(pose, TRUNK, HIPS_BONE), at = row * GOAL_STRIDE + GOAL_ROTATION + side;
  const x = poses[hips], y = poses[hips + 1], z = poses[hips + 2], w = poses[hips + 3];
  const vx = goals[at], vy = goals[at + 2], vz = goals[at + 4], k = 1 / Math.sqrt(1 + vx * vx + vy * vy + vz * vz);
  const tx = 2 * (y * vz - z * vy), ty = 2 * (z * vx - x * vz), tz = 2 * (x * vy - y * vx);
  const sx = k * (vx + w * tx + y * tz - z * ty),
    sy = k * (vy + w * ty + z * tx - x * tz),
    sz = k * (vz + w * tz + x * ty - y * tx);
  // The toes are two bones after the feet.
  for (let foot = boneAt(pose, END, 2 + side), bone = foot; bone <= foot + 8; bone += 8) {
    premultiply(poses, bone, sx, sy, sz, k);
  }
}

/** Locates the limbs of `body` and sets its legs' goals. Returns how far the pelvis has to sink for them. */
function findAnkleGoals({ poses, goals }: Buffers, row: number, body: Float32Array, limbs: Float64Array): number {
  const pose = row * POSE_STRIDE, root = pose + POSE_ROOT, hips = boneAt(pose, TRUNK, HIPS_BONE);
  const x = poses[hips], y = poses[hips + 1], z = poses[hips + 2], w = poses[hips + 3];
  locateLimbs(poses, pose, body, limbs);
  let drop = 0;
  for (let lane = 2; lane < 4; lane++) {
    const at = row * GOAL_STRIDE + lane - 2,
      end = lane * LIMB_STRIDE + LIMB_END,
      goal = lane * LIMB_STRIDE + LIMB_GOAL;
    const vx = footprint(goals, at, body), vy = footprint(goals, at + 2, body), vz = footprint(goals, at + 4, body);
    const tx = 2 * (y * vz - z * vy), ty = 2 * (z * vx - x * vz), tz = 2 * (x * vy - y * vx);

    // A foot that points down stands on its ball, which lifts the ankle by an amount that depends on its size.
    const foot = boneAt(pose, END, lane);
    const fx = poses[foot], fy = poses[foot + 1], fz = poses[foot + 2], fw = poses[foot + 3];
    const pitched = 2 * (fw * fx - fy * fz), tilted = 2 * (fx * fx + fz * fz);
    const heelLift = max(body[SIZE_BALL_AHEAD] * pitched - body[SIZE_BALL_BELOW] * tilted, 0);

    const contact = poses[pose + POSE_CONTACTS + lane], free = 1 - contact;
    limbs[goal] = vx + w * tx + y * tz - z * ty + contact * poses[root] + free * limbs[end];
    limbs[goal + 1] = vy + w * ty + z * tx - x * tz + contact * (poses[root + 1] + heelLift) + free * limbs[end + 1];
    limbs[goal + 2] = vz + w * tz + x * ty - y * tx + contact * poses[root + 2] + free * limbs[end + 2];
    drop = max(drop, overreach(body, lane, limbs, GOAL_SLACK));
  }
  return min(drop, MAX_PELVIS_DROP);
}

/** Sinking the pelvis does not help a leg that is stretched out sideways, so there the goal gives. */
export function keepWithinReach(body: Float32Array, lane: number, limbs: Float64Array): void {
  const hip = lane * LIMB_STRIDE + LIMB_ROOT, goal = lane * LIMB_STRIDE + LIMB_GOAL;
  const x = limbs[hip] - limbs[goal], y = limbs[hip + 1] - limbs[goal + 1], z = limbs[hip + 2] - limbs[goal + 2];
  const longest = longestSpan(body, lane, limbs, GOAL_SLACK),
    back = 1 - longest / max(Math.sqrt(x * x + y * y + z * z), longest);
  limbs[goal] += back * x, limbs[goal + 1] += back * y, limbs[goal + 2] += back * z;
}

/**
 * A clip's joint need not bend about the axis that its upper bone's roll gives it. So the hinge becomes the normal of
 * the two bones' plane, and IK leaves a limb that is at its goal as it is. A nearly straight limb has no clear plane.
 */
export function useBendPlane(limbs: Float64Array, limb: number): void {
  const upper = limb + LIMB_UPPER, lower = limb + LIMB_LOWER, hinge = limb + LIMB_HINGE;
  let x = limbs[upper + 1] * limbs[lower + 2] - limbs[upper + 2] * limbs[lower + 1];
  let y = limbs[upper + 2] * limbs[lower] - limbs[upper] * limbs[lower + 2];
  let z = limbs[upper] * limbs[lower + 1] - limbs[upper + 1] * limbs[lower];
  const bend = x * limbs[hinge] + y * limbs[hinge + 1] + z * limbs[hinge + 2];
  const own = Math.abs(bend) < CLEAR_BEND ? CLEAR_BEND - bend : 0;
  x += own * limbs[hinge], y += own * limbs[hinge + 1], z += own * limbs[hinge + 2];
  const k = 1 / Math.sqrt(x * x + y * y + z * z + TINY);
  limbs[hinge] = x * k, limbs[hinge + 1] = y * k, limbs[hinge + 2] = z * k;
}

/** Takes the bone at `bone` back toward the rotation at `at` in `was`, keeping `weight` of it. */
function keepShare(poses: Float32Array, bone: number, was: Float32Array, at: number, weight: number): void {
  let dot = 0, size = TINY;
  for (let c = 0; c < 4; c++) dot += poses[bone + c] * was[at + c];
  for (let c = 0; c < 4; c++) {
    size += (poses[bone + c] = poses[bone + c] * (dot < 0 ? -weight : weight) + was[at + c] * (1 - weight)) ** 2;
  }
  for (let c = 0; c < 4; c++) poses[bone + c] /= Math.sqrt(size);
}

export function reach(
  { poses, proportions }: Buffers,
  pose: number,
  lane: number,
  limbs: Float64Array,
  weight: number,
): void {
  const upper = boneAt(pose, UPPER, lane), lower = boneAt(pose, LOWER, lane);
  const was = weight < 1 ? poses.slice(upper, lower + 4) : undefined;
  useBendPlane(limbs, lane * LIMB_STRIDE);
  solveTwoBone(poses, pose, proportions, lane, limbs);
  if (!was) return;
  keepShare(poses, upper, was, 0, weight);
  keepShare(poses, lower, was, lower - upper, weight);
}

export function reachGoals(buffers: Buffers, first: number, count: number, keepHands: boolean): void {
  const { poses, proportions, reference } = buffers, limbs = new Float64Array(4 * LIMB_STRIDE);
  for (let row = first; row < first + count; row++) {
    const pose = row * POSE_STRIDE, contacts = pose + POSE_CONTACTS;
    if (!keepHands && poses[contacts + 2] === 0 && poses[contacts + 3] === 0) continue;
    for (let side = 0; side < 2; side++) steadyFoot(buffers, row, side);
    if (keepHands) {
      const drop = findAnkleGoals(buffers, row, reference, limbs), k = 1 / proportions[SIZE_SCALE];
      for (let limb = 0; limb < 2 * LIMB_STRIDE; limb += LIMB_STRIDE) {
        for (let c = 0; c < 3; c++) {
          limbs[limb + LIMB_GOAL + c] = k * (limbs[limb + LIMB_END + c] - (c === 1 ? drop : 0));
        }
      }
    }
    const drop = findAnkleGoals(buffers, row, proportions, limbs);
    raiseLimbs(poses, pose, limbs, -drop);

    for (let lane = 0; keepHands && lane < 2; lane++) reach(buffers, pose, lane, limbs, 1);
    for (let lane = 2; lane < 4; lane++) {
      const contact = poses[contacts + lane];
      limbs[lane * LIMB_STRIDE + LIMB_GOAL + 1] -= drop * (1 - contact);
      keepWithinReach(proportions, lane, limbs);
      if (contact > 0) reach(buffers, pose, lane, limbs, min(contact / FULL_IK_CONTACT, 1));
    }
  }
}
