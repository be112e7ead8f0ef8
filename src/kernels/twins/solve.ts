// The stable solver. A bone's direction is its segment's. Its roll is a side axis that is carried along from frame to
// frame and steered, at a bounded speed, toward the best evidence: the hip and shoulder lines, the bend plane, the thumb.
import { clamp, smoothstep } from "../../math/scalar.ts";
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import * as T from "../tuning.ts";
import { toesFollowFeet } from "./orientations.ts";
import { Quat, TINY, Vec } from "./registers.ts";
import { boneAt, complete, segmentAt, startPose, swingAlong } from "./segments.ts";

/** Per trunk bone: how much of the shoulder line is in its side axis, and how far it tilts with that axis. */
const SHOULDER_SHARE = [0, 1 / 3, 2 / 3, 1], TILT = [1, 0, 0, 0.5];
/** Per limb: +1 for the left arm, −1 for the right, 0 for legs. */
const OUTWARD = [1, -1, 0, 0];
const UP = new Vec().set(0, 1, 0);

const along = new Vec(), side = new Vec(), target = new Vec(), before = new Vec(), other = new Vec();
const lower = new Vec(), natural = new Vec(), a = new Vec(), b = new Vec();
const parent = new Quat(), turn = new Quat(), swing = new Quat(), end = new Quat();

/** Turns `axis`, square to the unit vector `from`, with the shortest rotation from `from` to `to`. */
function parallelTransport(axis: Vec, from: Vec, to: Vec): Vec {
  const k = -axis.dot(to) / Math.max(1 + from.dot(to), 1e-3);
  return axis.addScaled(from, k).addScaled(to, k).orthonormalize(to);
}

/** Rolls `side` about `along` toward `target`, by at most the angle whose half has the tangent `most`. */
function steer(most: number): void {
  const minCos = (1 - most * most) / (1 + most * most);
  if (side.dot(target) >= minCos) side.copy(target);
  else {
    const sin = 2 * most / (1 + most * most);
    side.scale(minCos).addScaled(other, other.dot(target) < 0 ? -sin : sin);
  }
}

function solveTrunk({ poses, state }: Buffers, rows: Float32Array, sample: number, pose: number, lane: number): void {
  const dt = rows[sample + L.ROW_CLOCK], fresh = rows[sample + L.ROW_CLOCK + 1] > 0, kept = L.STATE_TRUNK + lane;
  if (fresh) side.set(1, 0, 0);
  else side.load(state, kept + 12);
  target.load(rows, segmentAt(sample, L.TRUNK, 2));
  complete(target.lerp(other.load(rows, segmentAt(sample, L.TRUNK, 3)), SHOULDER_SHARE[lane]), side);
  complete(along.load(rows, segmentAt(sample, L.TRUNK, lane >> 1)), UP);
  along.addScaled(target, -TILT[lane] * along.dot(target)).normalize();
  target.orthonormalize(along);

  if (fresh) side.copy(target);
  else {
    other.cross(along, parallelTransport(side, before.load(state, kept), along));
    steer(T.ROLL_SPEED * dt / 2);
  }
  along.store(state, kept);
  side.store(state, kept + 12);
  turn.fromAxes(side, along).store(poses, boneAt(pose, L.TRUNK, lane));
}

/** Finds a limb's hinge axis, in `side`, from its directions in `along` and `lower`. */
function findHinge(state: Float32Array, lane: number, dt: number, fresh: boolean): void {
  const leg = lane >= 2, kept = L.STATE_LIMBS + lane;
  if (fresh) side.copy(natural);
  else parallelTransport(side.load(state, kept + 12), before.load(state, kept), along);

  // The straighter the joint, the less its bend plane means. A knee that folds forward means nothing.
  const bend = 1 - along.dot(lower);
  other.cross(along, lower).normalize();
  const trust = leg
    ? smoothstep(T.KNEE_STRAIGHT, T.KNEE_BENT, bend) * smoothstep(-0.3, 0.2, other.dot(natural))
    : smoothstep(T.ELBOW_STRAIGHT, T.ELBOW_BENT, bend);
  const step = fresh ? T.HINGE_LAG : dt;
  target.copy(side).lerp(natural, dt / (dt + T.RELAX_LAG));
  target.lerp(other, trust * step / (trust * step + (1 - trust) * T.HINGE_LAG)).orthonormalize(along);

  if (fresh) side.copy(target);
  else {
    other.cross(along, side);
    steer(T.ROLL_SPEED * dt / 2);
  }
  along.store(state, kept);
  side.store(state, kept + 12);
}

/** The sine of half the roll about +X that takes `turn`'s +Z to the thumb side in `other`. */
function findRoll(state: Float32Array, lane: number, dt: number, fresh: boolean): number {
  const y = a.axisY(turn).dot(other), z = b.axisZ(turn).dot(other), size = Math.sqrt(y * y + z * z + TINY);
  // No forearm rolls much past 110°. Beyond that the sensor has the hand back to front, and is heeded less and less.
  // So too for a straight arm, whose hinge may be anywhere, with the thumb opposite to its natural way of folding.
  const straight = smoothstep(0.5, 0.1, 1 - along.dot(lower));
  const backward = smoothstep(-0.25, -0.8, a.cross(natural, along).dot(other) / size);
  const heed = smoothstep(-1, -0.35, z / size) * Math.min(size / 0.4, 1) * (1 - straight * backward);
  const wanted = heed * -y / Math.sqrt(2 * size * Math.max(size + z, 0) + 1e-9);
  const last = state[L.STATE_ROLL + lane], most = T.FOREARM_SPEED * dt;
  return state[L.STATE_ROLL + lane] = fresh ? wanted : clamp(wanted, last - most, last + most);
}

function solveLimb(
  buffers: Buffers,
  rows: Float32Array,
  sample: number,
  pose: number,
  lane: number,
  raw: boolean,
): void {
  const { poses, segments, state } = buffers;
  const dt = rows[sample + L.ROW_CLOCK], fresh = rows[sample + L.ROW_CLOCK + 1] > 0;
  const outward = OUTWARD[lane], leg = lane >= 2;
  parent.load(poses, boneAt(pose, L.TRUNK, leg ? L.HIPS_BONE : L.CHEST_BONE));
  a.axisX(parent);
  b.axisY(parent);
  // At ease a limb hangs. Its natural hinge is the T-pose's, carried to where the limb points.
  complete(along.load(rows, segmentAt(sample, L.UPPER, lane)), other.copy(b).scale(-1).addScaled(a, 0.2 * outward));
  complete(lower.load(rows, segmentAt(sample, L.LOWER, lane)), along);
  if (leg) parallelTransport(natural.copy(a), b.scale(-1), along);
  else parallelTransport(natural.copy(b).scale(-outward), a.scale(outward), along);
  findHinge(state, lane, dt, fresh);

  if (leg) turn.fromAxes(side, b.copy(along).scale(-1));
  else turn.fromAxes(a.copy(along).scale(outward), b.copy(side).scale(-outward));
  turn.store(poses, boneAt(pose, L.UPPER, lane));

  if (leg && !raw) {
    const overstretch = Math.max(other.cross(along, side).dot(lower) - T.KNEE_OVERSTRETCH, 0);
    lower.addScaled(other, -overstretch).addScaled(along, overstretch).normalize();
  }
  swing.fromTo(along, lower);
  if (!raw) swing.limit(segments[L.LOWER * L.SEGMENT_STRIDE + L.SEGMENT_LIMIT + lane]);
  turn.multiply(swing, turn);

  // The hand takes the whole roll and the forearm half, which spares the skin at both elbow and wrist.
  other.load(rows, segmentAt(sample, L.THUMBS, lane));
  const sin = leg ? 0 : findRoll(state, lane, dt, fresh), cos = Math.sqrt(1 - sin * sin);
  end.multiply(turn, swing.set(sin, 0, 0, cos));
  swingAlong(end, rows, segmentAt(sample, L.END, lane), segments, L.END * L.SEGMENT_STRIDE + lane, !raw);
  end.store(poses, boneAt(pose, L.END, lane));
  turn.multiply(turn, swing.set(sin, 0, 0, 1 + cos).normalize()).store(poses, boneAt(pose, L.LOWER, lane));
}

export function solve(buffers: Buffers, first: number, count: number, raw: boolean): void {
  const { poses, segments } = buffers, rows = raw ? buffers.samples : buffers.smoothed;
  for (let row = first; row < first + count; row++) {
    const sample = row * L.SAMPLE_STRIDE, pose = row * L.POSE_STRIDE;
    startPose(rows, sample, poses, pose);
    for (let lane = 0; lane < 4; lane++) solveTrunk(buffers, rows, sample, pose, lane);
    for (let lane = 0; lane < 4; lane++) {
      turn.load(poses, boneAt(pose, L.TRUNK, L.CHEST_BONE));
      swingAlong(turn, rows, segmentAt(sample, L.GIRDLE, lane), segments, L.GIRDLE * L.SEGMENT_STRIDE + lane, !raw);
      turn.store(poses, boneAt(pose, L.GIRDLE, lane));
      solveLimb(buffers, rows, sample, pose, lane, raw);
    }
    toesFollowFeet(poses, pose + L.POSE_ROTATIONS);
  }
}
