// Twin: src/kernels/twins/reach.ts. The lanes are the four limbs.
import * as L from "../src/kernels/layout";
import * as T from "../src/kernels/tuning";
import { boneAt, goals, poses, proportions, reference } from "./buffers";
import { add, address, div, legs, max, min, mul, neg, oneMinus, pick, read, readSplat, saturate, splat } from "./lanes";
import { sub } from "./lanes";
import { bendAxes, END, GOAL, greatest, keepWithinReach, locateLimbs, overreach, raiseLimbs } from "./limbs";
import { rootOf, solveTwoBoneBy, storeLimbs } from "./limbs";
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

    solveTwoBoneBy(bendAxes(), weight);
    storeLimbs(pose);
  }
}
