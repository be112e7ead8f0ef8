// Twin: src/kernels/twins/reach.ts. The lanes are the four limbs.
import * as L from "../src/kernels/layout";
import * as T from "../src/kernels/tuning";
import { boneAt, goals, poses, proportions, reference } from "./buffers";
import { add, address, div, flipIfNegative, less, max, min, mul, mulAdd, neg, oneMinus, only, pick } from "./lanes";
import { read, readSplat, saturate, splat, sub } from "./lanes";
import {
  END,
  GOAL,
  greatest,
  legs,
  LIMB_ROOT,
  locateLimbs,
  longestSpan,
  LOWER,
  LOWER_ROTATION,
  overreach,
  ownHinges,
} from "./limbs";
import { raiseLimbs, rootOf, solveTwoBone, storeLimbs, UPPER, UPPER_ROTATION } from "./limbs";
import { Quat, Vec } from "./registers";

/** One of the goals' vectors, with the left and right foot in the legs' lanes. */
function termOf(goal: usize, term: i32): Vec {
  const at = address(goal, term), out = Vec.at(L.LOCAL + memory.data(48, 16));
  return out.set(v128.load64_splat(at), v128.load64_splat(at, 8), v128.load64_splat(at, 16));
}

/** Here the lanes are the two feet and then their toes, which follow each other in a pose. */
function steadyFeet(pose: usize, goal: usize): void {
  const q = Quat.at(L.LOCAL + memory.data(64, 16)), feet = Quat.at(L.LOCAL + memory.data(64, 16));
  const axis = termOf(goal, L.GOAL_ROTATION).rotate(q.loadSplat(boneAt(pose, L.HIPS_BONE)));
  const bones = boneAt(pose, L.TOES_BONE - 2);
  feet.multiply(q.set(axis.x, axis.y, axis.z, splat(1)).normalize(), feet.load(bones)).store(bones);
}

/** Returns how far the pelvis has to sink, in every lane. */
function findAnkleGoals(pose: usize, goal: usize, body: usize, contact: v128): v128 {
  const ankle = Vec.at(GOAL), a = Vec.at(L.LOCAL + memory.data(48, 16)), q = Quat.at(L.LOCAL + memory.data(64, 16));
  const ahead = readSplat(body, L.SIZE_BALL_AHEAD), below = readSplat(body, L.SIZE_BALL_BELOW);
  locateLimbs(pose, body);
  ankle.copy(termOf(goal, L.GOAL_BASE)).addScaled(
    termOf(goal, L.GOAL_PER_HIP_WIDTH),
    readSplat(body, L.SIZE_HIP_WIDTH),
  );
  ankle.addScaled(termOf(goal, L.GOAL_PER_BALL_AHEAD), ahead).addScaled(termOf(goal, L.GOAL_PER_BALL_BELOW), below);
  ankle.rotate(q.loadSplat(boneAt(pose, L.HIPS_BONE)));

  const ball = a.set(splat(0), neg(below), ahead).rotate(q.load(boneAt(pose, 4 * L.END)));
  const heelLift = max(neg(add(ball.y, below)), splat(0));
  rootOf(a, pose);
  a.y = add(a.y, heelLift);
  ankle.addScaled(a, contact).addScaled(Vec.at(END), oneMinus(contact));
  return min(greatest(overreach(body, T.GOAL_SLACK)), splat(T.MAX_PELVIS_DROP));
}

function keepWithinReach(): void {
  const goal = Vec.at(GOAL), limbRoot = Vec.at(LIMB_ROOT);
  const distance = Vec.at(L.LOCAL + memory.data(48, 16)).sub(goal, limbRoot).length();
  const longest = longestSpan(proportions, T.GOAL_SLACK);
  goal.lerp(limbRoot, oneMinus(div(longest, max(distance, longest))));
}

function bendAxes(): Vec {
  const own = ownHinges(), axis = Vec.at(L.LOCAL + memory.data(48, 16)).cross(Vec.at(UPPER), Vec.at(LOWER));
  const bend = axis.dot(own), slight = less(f32x4.abs(bend), splat(T.CLEAR_BEND));
  return axis.addScaled(own, only(slight, sub(splat(T.CLEAR_BEND), bend))).normalize();
}

/** Takes `solved` back toward the bones at `bones`, keeping `weight` of it. */
function keepShare(solved: Quat, bones: usize, weight: v128): void {
  const was = Quat.at(L.LOCAL + memory.data(64, 16)).load(bones);
  const k = flipIfNegative(weight, solved.dot(was)), rest = oneMinus(weight);
  solved.w = mulAdd(solved.w, k, mul(was.w, rest));
  solved.xyz.scale(k).addScaled(was.xyz, rest);
  solved.normalize();
}

export function reachGoals(first: i32, count: i32, keepHands: bool): void {
  const target = Vec.at(GOAL), wrists = Vec.at(L.LOCAL + memory.data(48, 16));
  for (let row = first; row < first + count; row++) {
    const pose = address(poses, row * L.POSE_STRIDE), goal = address(goals, row * L.GOAL_STRIDE);
    const contact = read(pose, L.POSE_CONTACTS);
    const weight = pick(legs(), saturate(mul(contact, splat(1 / T.FULL_IK_CONTACT))), keepHands ? splat(1) : splat(0));
    if (!v128.any_true(weight)) continue;
    steadyFeet(pose, goal);
    if (keepHands) {
      const drop = findAnkleGoals(pose, goal, reference, contact);
      wrists.copy(Vec.at(END));
      wrists.y = sub(wrists.y, drop);
      wrists.scale(div(splat(1), readSplat(proportions, L.SIZE_SCALE)));
    }
    const drop = findAnkleGoals(pose, goal, proportions, contact);
    raiseLimbs(pose, neg(drop));
    target.y = sub(target.y, mul(drop, oneMinus(contact)));
    keepWithinReach();
    if (keepHands) target.take(v128.not(legs()), wrists);

    solveTwoBone(bendAxes(), less(splat(0), weight));
    if (v128.any_true(only(less(splat(0), weight), less(weight, splat(1))))) {
      keepShare(Quat.at(UPPER_ROTATION), boneAt(pose, 4 * L.UPPER), weight);
      keepShare(Quat.at(LOWER_ROTATION), boneAt(pose, 4 * L.LOWER), weight);
    }
    storeLimbs(pose);
  }
}
