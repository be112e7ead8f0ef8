// The stable solver. A bone's direction is its segment's. Its roll is given by a side axis, which is parallel
// transported from row to row and steered, at a bounded speed, toward the best evidence: the hip and shoulder lines, or
// a limb's bend plane. The thumb gives a forearm's twist. Every vector here is in neutral space.
//
// A bone's "frame" is its lane of the filter state: a unit direction, and a unit side axis at right angles to it.
import { clamp, smoothstep } from "../../math/scalar.ts";
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import * as T from "../tuning.ts";
import {
  copyQuat,
  dot,
  inverseLength,
  lerp,
  max,
  min,
  storeFromAxes,
  storeLane,
  swing,
  TINY,
  twist,
} from "./arithmetic.ts";
import { toesFollowFeet } from "./orientations.ts";
import { boneAt, fadeOf, raiseHead, segmentAt, startPose, swingGroup } from "./segments.ts";

const { CHEST_BONE, END, GIRDLE, HIPS_BONE, LOWER, POSE_ROTATIONS, POSE_STRIDE, ROW_CLOCK, SAMPLE_STRIDE } = L;
const { SEGMENT_LIMIT, SEGMENT_STRIDE, STATE_LIMBS, STATE_PALM_UP, STATE_ROLL, STATE_TRUNK, THUMBS, TRUNK, UPPER } = L;
const {
  ELBOW_BENT,
  ELBOW_STRAIGHT,
  ELBOW_SURELY_BENT,
  FOREARM_SPEED,
  HINGE_LAG,
  KNEE_BENT,
  KNEE_OVERSTRETCH,
  KNEE_STRAIGHT,
} = T;
const { MIN_PALM_UP, PALM_UP_LAG, RELAX_HASTE, RELAX_LAG, ROLL_SPEED } = T;

/** From a frame's direction to its side axis, in floats. */
const SIDE = 12;
/** Less than any cosine. */
const ANY_ANGLE = -2;
/** Per trunk bone: how much of the shoulder line is in its side axis, and how far it tilts with that axis. */
const SHOULDER_SHARE = [0, 1 / 3, 2 / 3, 1], TILT = [1, 0, 0, 0.5];
/** Per limb: +1 for the left arm, −1 for the right, 0 for legs. */
const OUTWARD = [1, -1, 0, 0];
const RELAX_SPEEDS = [T.ELBOW_RELAX_SPEED, T.ELBOW_RELAX_SPEED, T.KNEE_RELAX_SPEED, T.KNEE_RELAX_SPEED];
const HINGE_RANGES = [T.ELBOW_HINGE_RANGE, T.ELBOW_HINGE_RANGE, T.KNEE_HINGE_RANGE, T.KNEE_HINGE_RANGE];

/** Parallel transport from the unit vector a to the unit vector b adds this multiple of a + b to a vector v. */
const transportShare = (vDotB: number, aDotB: number): number => -vDotB / max(1 + aDotB, 1e-3);

/** Points a frame along the unit vector (x, y, z) by the shortest rotation, which takes its side axis with it. */
function transport(state: Float32Array, frame: number, x: number, y: number, z: number): void {
  const lastX = state[frame], lastY = state[frame + 4], lastZ = state[frame + 8], side = frame + SIDE;
  let sx = state[side], sy = state[side + 4], sz = state[side + 8];
  const share = transportShare(dot(sx, sy, sz, x, y, z), dot(lastX, lastY, lastZ, x, y, z));
  sx += share * (lastX + x), sy += share * (lastY + y), sz += share * (lastZ + z);
  const along = dot(sx, sy, sz, x, y, z);
  sx -= along * x, sy -= along * y, sz -= along * z;
  const k = inverseLength(sx, sy, sz);
  storeLane(state, frame, x, y, z);
  storeLane(state, side, sx * k, sy * k, sz * k);
}

/** Rolls a frame about its direction by the angle with this cosine, in whichever sense leads toward (x, y, z). */
function rollToward(state: Float32Array, frame: number, x: number, y: number, z: number, cos: number): void {
  const ax = state[frame], ay = state[frame + 4], az = state[frame + 8], side = frame + SIDE;
  const sx = state[side], sy = state[side + 4], sz = state[side + 8];
  const cx = ay * sz - az * sy, cy = az * sx - ax * sz, cz = ax * sy - ay * sx;
  const sin = (dot(x, y, z, cx, cy, cz) < 0 ? -1 : 1) * Math.sqrt(1 - cos * cos);
  storeLane(state, side, cos * sx + sin * cx, cos * sy + sin * cy, cos * sz + sin * cz);
}

/** The cosine of the furthest roll in `dt` seconds. Half the angle stands in for its own tangent. */
function minRollCos(dt: number): number {
  const tan = ROLL_SPEED * dt / 2;
  return (1 - tan * tan) / (1 + tan * tan);
}

/** Rolls a frame until its side axis is nearest to (x, y, z), by an angle of at most acos(`minCos`). */
function steer(state: Float32Array, frame: number, x: number, y: number, z: number, minCos: number): void {
  const ax = state[frame], ay = state[frame + 4], az = state[frame + 8], side = frame + SIDE;
  const along = dot(x, y, z, ax, ay, az);
  x -= along * ax, y -= along * ay, z -= along * az;
  const k = inverseLength(x, y, z), cos = k * dot(x, y, z, state[side], state[side + 4], state[side + 8]);
  if (cos < minCos) rollToward(state, frame, x, y, z, minCos);
  else storeLane(state, side, x * k, y * k, z * k);
}

/** Updates a trunk bone's frame: along the spine, with its side axis between the hip line and the shoulder line. */
function followTrunk(state: Float32Array, rows: Float32Array, sample: number, lane: number): void {
  const dt = rows[sample + ROW_CLOCK], fresh = rows[sample + ROW_CLOCK + 1] > 0;
  const frame = STATE_TRUNK + lane, side = frame + SIDE;
  const spine = segmentAt(sample, TRUNK, lane >> 1), hips = segmentAt(sample, TRUNK, 2), shoulders = hips + 1;
  if (fresh) storeLane(state, side, 1, 0, 0);

  // The wanted side axis. If both lines are lost, it is the last one.
  const share = SHOULDER_SHARE[lane];
  let sx = lerp(rows[hips], rows[shoulders], share);
  let sy = lerp(rows[hips + 4], rows[shoulders + 4], share);
  let sz = lerp(rows[hips + 8], rows[shoulders + 8], share);
  const fade = fadeOf(sx, sy, sz);
  sx += fade * state[side], sy += fade * state[side + 4], sz += fade * state[side + 8];

  // The direction, tilted toward a right angle with that axis. A lost spine stands upright.
  let x = rows[spine], y = rows[spine + 4], z = rows[spine + 8];
  y += fadeOf(x, y, z);
  const tilt = TILT[lane] * dot(x, y, z, sx, sy, sz) / (dot(sx, sy, sz, sx, sy, sz) + TINY);
  x -= tilt * sx, y -= tilt * sy, z -= tilt * sz;
  const k = inverseLength(x, y, z);
  x *= k, y *= k, z *= k;

  if (fresh) storeLane(state, frame, x, y, z);
  else transport(state, frame, x, y, z);
  steer(state, frame, sx, sy, sz, fresh ? ANY_ANGLE : minRollCos(dt));
}

/** One limb in one row, as unit vectors. Each call of `solve` has its own. */
// deno-fmt-ignore
class Limb {
  /** The directions of its two bones. They start as NaN so that V8 makes the fields doubles at once. */
  upperX = NaN; upperY = NaN; upperZ = NaN;
  lowerX = NaN; lowerY = NaN; lowerZ = NaN;
  /** Its natural hinge axis: the T-pose's, parallel transported to where the upper bone points. */
  naturalX = NaN; naturalY = NaN; naturalZ = NaN;
}

/** Fills `limb` from the sample and from the rotation of the chest or hips. */
function measureLimb(limb: Limb, poses: Float32Array, rows: Float32Array, row: number, lane: number): void {
  const sample = row * SAMPLE_STRIDE, leg = lane >= 2, outward = OUTWARD[lane];
  const parent = boneAt(row * POSE_STRIDE, TRUNK, leg ? HIPS_BONE : CHEST_BONE);
  const qx = poses[parent], qy = poses[parent + 1], qz = poses[parent + 2], qw = poses[parent + 3];
  const leftX = 1 - 2 * (qy * qy + qz * qz), leftY = 2 * (qx * qy + qw * qz), leftZ = 2 * (qx * qz - qw * qy);
  const downX = 2 * (qw * qz - qx * qy), downY = 2 * (qx * qx + qz * qz) - 1, downZ = -2 * (qy * qz + qw * qx);

  // A lost upper bone hangs, an arm's a little away from the body.
  const upper = segmentAt(sample, UPPER, lane);
  let x = rows[upper], y = rows[upper + 4], z = rows[upper + 8];
  const hang = fadeOf(x, y, z), spread = 0.2 * outward * hang;
  x += hang * downX + spread * leftX, y += hang * downY + spread * leftY, z += hang * downZ + spread * leftZ;
  let k = inverseLength(x, y, z);
  x *= k, y *= k, z *= k;
  limb.upperX = x, limb.upperY = y, limb.upperZ = z;

  // A lost lower bone continues the upper.
  const lower = segmentAt(sample, LOWER, lane);
  let lx = rows[lower], ly = rows[lower + 4], lz = rows[lower + 8];
  const fade = fadeOf(lx, ly, lz);
  lx += fade * x, ly += fade * y, lz += fade * z;
  k = inverseLength(lx, ly, lz);
  limb.lowerX = lx * k, limb.lowerY = ly * k, limb.lowerZ = lz * k;

  // In the T-pose a leg points down and hinges about the left-right axis. For an arm the two change places.
  let restX = downX, restY = downY, restZ = downZ, nx = leftX, ny = leftY, nz = leftZ;
  if (!leg) {
    restX = outward * leftX, restY = outward * leftY, restZ = outward * leftZ;
    nx = outward * downX, ny = outward * downY, nz = outward * downZ;
  }
  const share = transportShare(dot(nx, ny, nz, x, y, z), dot(restX, restY, restZ, x, y, z));
  nx += share * (restX + x), ny += share * (restY + y), nz += share * (restZ + z);
  const along = dot(nx, ny, nz, x, y, z);
  nx -= along * x, ny -= along * y, nz -= along * z;
  k = inverseLength(nx, ny, nz);
  limb.naturalX = nx * k, limb.naturalY = ny * k, limb.naturalZ = nz * k;
}

/**
 * A forearm alone cannot turn the palm of a straight arm up, so the natural hinge rolls outward, by up to a right angle,
 * as the thumb goes over the top to the back. Only a raised arm does: the sensor often has a hanging hand back to front.
 */
function rollPalmUp(state: Float32Array, limb: Limb, rows: Float32Array, sample: number, lane: number): void {
  const { upperX, upperY, upperZ, lowerX, lowerY, lowerZ, naturalX, naturalY, naturalZ } = limb;
  const thumb = segmentAt(sample, THUMBS, lane), tx = rows[thumb], ty = rows[thumb + 4], tz = rows[thumb + 8];
  const foldX = naturalY * upperZ - naturalZ * upperY;
  const foldY = naturalZ * upperX - naturalX * upperZ;
  const foldZ = naturalX * upperY - naturalY * upperX;
  // In the T-pose the fold is ahead, and the natural hinge is down for the left arm and up for the right.
  const outward = OUTWARD[lane], back = -dot(tx, ty, tz, foldX, foldY, foldZ);
  const up = -outward * dot(tx, ty, tz, naturalX, naturalY, naturalZ);
  const straight = smoothstep(0.5, 0.1, 1 - dot(upperX, upperY, upperZ, lowerX, lowerY, lowerZ));
  const wanted = smoothstep(0, 0.8, back + 0.35 * up) * straight * smoothstep(-0.8, -0.55, upperY);

  const dt = rows[sample + ROW_CLOCK], gain = rows[sample + ROW_CLOCK + 1] > 0 ? 1 : dt / (dt + PALM_UP_LAG);
  const share = lerp(state[STATE_PALM_UP + lane], wanted, gain);
  state[STATE_PALM_UP + lane] = share > MIN_PALM_UP ? share : 0;
  if (share <= MIN_PALM_UP) return;
  const k = inverseLength(1 - share, share, 0), cos = k * (1 - share), sin = k * share * outward;
  limb.naturalX = cos * naturalX + sin * foldX;
  limb.naturalY = cos * naturalY + sin * foldY;
  limb.naturalZ = cos * naturalZ + sin * foldZ;
}

/** Updates an upper bone's frame, whose side axis is the hinge of the elbow or knee. */
function followHinge(
  state: Float32Array,
  limb: Limb,
  rows: Float32Array,
  sample: number,
  lane: number,
  raw: boolean,
): void {
  const { upperX, upperY, upperZ, lowerX, lowerY, lowerZ, naturalX, naturalY, naturalZ } = limb;
  const dt = rows[sample + ROW_CLOCK], fresh = rows[sample + ROW_CLOCK + 1] > 0;
  const frame = STATE_LIMBS + lane, side = frame + SIDE;
  if (fresh) {
    storeLane(state, frame, upperX, upperY, upperZ);
    storeLane(state, side, naturalX, naturalY, naturalZ);
  } else transport(state, frame, upperX, upperY, upperZ);

  // The bend plane's normal is trusted less the straighter the joint is, and not at all if a knee folds forward.
  let nx = upperY * lowerZ - upperZ * lowerY;
  let ny = upperZ * lowerX - upperX * lowerZ;
  let nz = upperX * lowerY - upperY * lowerX;
  const k = inverseLength(nx, ny, nz), bend = 1 - dot(upperX, upperY, upperZ, lowerX, lowerY, lowerZ);
  nx *= k, ny *= k, nz *= k;
  const agreement = dot(nx, ny, nz, naturalX, naturalY, naturalZ);
  let trust = lane >= 2
    ? smoothstep(KNEE_STRAIGHT, KNEE_BENT, bend) * smoothstep(-0.3, 0.2, agreement)
    : smoothstep(ELBOW_STRAIGHT, ELBOW_BENT, bend);
  if (lane < 2 && !raw) {
    trust *= max(smoothstep(-0.6, -0.1, agreement), smoothstep(ELBOW_BENT, ELBOW_SURELY_BENT, bend));
  }

  // The hinge relaxes toward the natural one, then follows the normal as far as that is trusted.
  const dx = naturalX - state[side], dy = naturalY - state[side + 4], dz = naturalZ - state[side + 8];
  const off = Math.sqrt(dot(dx, dy, dz, dx, dy, dz));
  const step = dt * (RELAX_SPEEDS[lane] + RELAX_HASTE * max(off - HINGE_RANGES[lane], 0));
  const relax = raw ? dt / (dt + RELAX_LAG) : step / (step + off);
  const seconds = trust * (fresh ? HINGE_LAG : dt);
  const follow = seconds / (seconds + (1 - trust) * HINGE_LAG);
  const x = lerp(lerp(state[side], naturalX, relax), nx, follow);
  const y = lerp(lerp(state[side + 4], naturalY, relax), ny, follow);
  const z = lerp(lerp(state[side + 8], naturalZ, relax), nz, follow);
  steer(state, frame, x, y, z, fresh ? ANY_ANGLE : minRollCos(dt));
}

/** Writes an upper bone's rotation from its frame. In the T-pose an arm lies along ±X, and a leg along −Y. */
function orientUpper({ poses, state }: Buffers, pose: number, lane: number): void {
  const at = boneAt(pose, UPPER, lane), frame = STATE_LIMBS + lane, outward = OUTWARD[lane];
  if (lane < 2) storeFromAxes(poses, at, state, frame, outward, frame + SIDE, -outward);
  else storeFromAxes(poses, at, state, frame + SIDE, 1, frame, -1);
}

/** Writes a lower bone's rotation: the upper's, swung at the elbow or knee. Unless `raw`, the joint has limits. */
function bendJoint({ poses, segments, state }: Buffers, limb: Limb, pose: number, lane: number, raw: boolean): void {
  const { upperX, upperY, upperZ } = limb, at = boneAt(pose, LOWER, lane);
  let { lowerX: x, lowerY: y, lowerZ: z } = limb;
  if (lane >= 2 && !raw) {
    // A shin that points too far in front of its thigh is moved back.
    const side = STATE_LIMBS + SIDE + lane, sx = state[side], sy = state[side + 4], sz = state[side + 8];
    const frontX = upperY * sz - upperZ * sy, frontY = upperZ * sx - upperX * sz, frontZ = upperX * sy - upperY * sx;
    const excess = dot(x, y, z, frontX, frontY, frontZ) - KNEE_OVERSTRETCH;
    if (excess > 0) {
      x += excess * (upperX - frontX), y += excess * (upperY - frontY), z += excess * (upperZ - frontZ);
      const k = inverseLength(x, y, z);
      x *= k, y *= k, z *= k;
    }
  }
  const minW = raw ? 0 : segments[LOWER * SEGMENT_STRIDE + SEGMENT_LIMIT + lane];
  copyQuat(poses, boneAt(pose, UPPER, lane), at);
  swing(poses, at, upperX, upperY, upperZ, x, y, z, minW);
}

/** Twists a forearm about its +X until its +Z is on the thumb side, and starts the hand from there. */
function twistForearm({ poses, state }: Buffers, limb: Limb, rows: Float32Array, row: number, lane: number): void {
  const sample = row * SAMPLE_STRIDE, pose = row * POSE_STRIDE;
  const { upperX, upperY, upperZ, lowerX, lowerY, lowerZ, naturalX, naturalY, naturalZ } = limb;
  const forearm = boneAt(pose, LOWER, lane), thumb = segmentAt(sample, THUMBS, lane);
  const qx = poses[forearm], qy = poses[forearm + 1], qz = poses[forearm + 2], qw = poses[forearm + 3];
  const tx = rows[thumb], ty = rows[thumb + 4], tz = rows[thumb + 8];
  // The thumb side, along the forearm's +Y and +Z.
  const y = dot(tx, ty, tz, 2 * (qx * qy - qw * qz), 1 - 2 * (qx * qx + qz * qz), 2 * (qy * qz + qw * qx));
  const z = dot(tx, ty, tz, 2 * (qx * qz + qw * qy), 2 * (qy * qz - qw * qx), 1 - 2 * (qx * qx + qy * qy));
  const size = Math.sqrt(y * y + z * z + TINY);

  // No forearm twists much past 110°. Beyond that the sensor has the hand back to front, and is trusted less and less.
  // Likewise for a straight arm, whose hinge may be anywhere, if the thumb points away from its natural fold.
  const foldX = naturalY * upperZ - naturalZ * upperY;
  const foldY = naturalZ * upperX - naturalX * upperZ;
  const foldZ = naturalX * upperY - naturalY * upperX;
  const straight = smoothstep(0.5, 0.1, 1 - dot(upperX, upperY, upperZ, lowerX, lowerY, lowerZ));
  const backward = smoothstep(-0.25, -0.8, dot(tx, ty, tz, foldX, foldY, foldZ) / size);
  const trust = smoothstep(-1, -0.35, z / size) * min(size / 0.4, 1) * (1 - straight * backward);

  // The sine and cosine of half the twist.
  const wanted = trust * -y / Math.sqrt(2 * size * max(size + z, 0) + 1e-9);
  const last = state[STATE_ROLL + lane], maxStep = FOREARM_SPEED * rows[sample + ROW_CLOCK];
  const sin = rows[sample + ROW_CLOCK + 1] > 0 ? wanted : clamp(wanted, last - maxStep, last + maxStep);
  const cos = Math.sqrt(1 - sin * sin), k = 1 / Math.sqrt(2 + 2 * cos);
  state[STATE_ROLL + lane] = sin;
  // The hand takes the whole twist and the forearm half, which spares the skin at both elbow and wrist.
  twist(poses, forearm, boneAt(pose, END, lane), sin, cos);
  twist(poses, forearm, forearm, k * sin, k * (1 + cos));
}

export function solve(buffers: Buffers, first: number, count: number, raw: boolean): void {
  const { poses, state } = buffers, rows = raw ? buffers.samples : buffers.smoothed, limb = new Limb();
  for (let row = first; row < first + count; row++) {
    const sample = row * SAMPLE_STRIDE, pose = row * POSE_STRIDE, chest = boneAt(pose, TRUNK, CHEST_BONE);
    startPose(rows, sample, poses, pose);
    for (let lane = 0; lane < 4; lane++) followTrunk(state, rows, sample, lane);
    for (let lane = 0, frame = STATE_TRUNK; lane < 4; lane++, frame++) {
      storeFromAxes(poses, boneAt(pose, TRUNK, lane), state, frame + SIDE, 1, frame, 1);
    }
    for (let lane = 0; lane < 4; lane++) copyQuat(poses, chest, boneAt(pose, GIRDLE, lane));
    swingGroup(buffers, rows, row, GIRDLE, !raw);
    if (!raw) raiseHead(poses, pose);

    for (let lane = 0; lane < 4; lane++) {
      measureLimb(limb, poses, rows, row, lane);
      if (lane < 2 && !raw) rollPalmUp(state, limb, rows, sample, lane);
      followHinge(state, limb, rows, sample, lane, raw);
      orientUpper(buffers, pose, lane);
      bendJoint(buffers, limb, pose, lane, raw);
      // A hand starts from its twisted forearm, and a foot from its shin.
      if (lane < 2) twistForearm(buffers, limb, rows, row, lane);
      else copyQuat(poses, boneAt(pose, LOWER, lane), boneAt(pose, END, lane));
    }
    swingGroup(buffers, rows, row, END, !raw);
    toesFollowFeet(poses, pose + POSE_ROTATIONS);
  }
}
