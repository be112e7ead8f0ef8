// One foot of a clip's source over time, in neutral space and in legs: what its contacts are found from.
import { KEY_ROOT } from "../../kernels/blend-layout.ts";
import * as N from "../../kernels/normalize-layout.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { FootMeasures } from "../../rig/proportions.ts";
import { type Clip, keyStride } from "./clip.ts";

const { FOOTING_ANKLE, FOOTING_HIPS, FOOTING_ROTATION, FOOTING_SIDE, FOOTING_STRIDE } = N;

/** A loop's ends agree within this: in legs, and in half an angle's radians. */
const SEAM = 0.03;

/** Whether the hips and this foot end as they start, wherever the root has gone meanwhile. */
function isLoop({ keys, keyCount, boneCount }: Clip, footings: Float32Array, side: number): boolean {
  const last = (keyCount - 1) * FOOTING_STRIDE, foot = side * FOOTING_SIDE;
  const travel = vec3.sub(vec3.read(keys, (keyCount - 1) * keyStride(boneCount) + KEY_ROOT), vec3.read(keys, KEY_ROOT));
  const moved = vec3.sub(vec3.read(footings, last + foot + FOOTING_ANKLE), vec3.read(footings, foot + FOOTING_ANKLE));
  const turnsBack = (at: number): boolean =>
    quat.angle(quat.read(footings, at), quat.read(footings, last + at)) < 2 * SEAM;
  return keyCount > 2 && vec3.distance(moved, [travel[0], 0, travel[2]]) < SEAM &&
    turnsBack(FOOTING_HIPS) && turnsBack(foot + FOOTING_ROTATION);
}

/** A loop is laid out three times over, so that a contact across its seam is one contact. */
export class FootCurves {
  readonly count: number;
  /** Where the clip's own first key is among these `count`. */
  readonly start: number;
  /** x, y, z for each key: the ankle, and the hips' axis toward this foot with its y dropped. */
  readonly ankle: Float32Array;
  readonly outward: Float32Array;
  /** A quaternion for each key. */
  readonly rotation: Float32Array;
  /** These follow from the rotation. The foot's axes, and the height of its footprint: the ankle's, less any heel lift. */
  readonly forward: Float32Array;
  readonly up: Float32Array;
  readonly clearance: Float32Array;

  /** `side` is 0 for the left foot. `footings` are the source's, one for each key. */
  constructor(clip: Clip, footings: Float32Array, side: number, readonly measures: FootMeasures) {
    const { keyCount } = clip, period = keyCount - 1, loops = isLoop(clip, footings, side);
    const count = this.count = loops ? 3 * period + 1 : keyCount, start = this.start = loops ? period : 0;
    const ankle = this.ankle = new Float32Array(3 * count), outward = this.outward = new Float32Array(3 * count);
    const rotation = this.rotation = new Float32Array(4 * count), sign = 1 - 2 * side;
    this.forward = new Float32Array(3 * count);
    this.up = new Float32Array(3 * count);
    this.clearance = new Float32Array(count);
    const first = side * FOOTING_SIDE + FOOTING_ANKLE, last = first + period * FOOTING_STRIDE;
    const travelX = footings[last] - footings[first], travelZ = footings[last + 2] - footings[first + 2];
    for (let key = 0; key < count; key++) {
      const lap = key < start ? -1 : key > start + period ? 1 : 0, row = (key - start - lap * period) * FOOTING_STRIDE;
      const foot = row + side * FOOTING_SIDE, hips = row + FOOTING_HIPS;
      ankle[3 * key] = footings[foot + FOOTING_ANKLE] + lap * travelX;
      ankle[3 * key + 1] = footings[foot + FOOTING_ANKLE + 1];
      ankle[3 * key + 2] = footings[foot + FOOTING_ANKLE + 2] + lap * travelZ;
      for (let c = 0; c < 4; c++) rotation[4 * key + c] = footings[foot + FOOTING_ROTATION + c];
      const x = footings[hips], y = footings[hips + 1], z = footings[hips + 2], w = footings[hips + 3];
      outward[3 * key] = sign * (1 - 2 * (y * y + z * z));
      outward[3 * key + 2] = sign * 2 * (x * z - w * y);
    }
    this.rotate(new Float32Array(3 * count));
  }

  /** For each step, the foot's rotation in it as the axis times half the angle. */
  rotationSteps(): Float32Array {
    const { rotation, count } = this, steps = new Float32Array(3 * count);
    for (let step = 1, at = 4; step < count; step++, at += 4) {
      const x = rotation[at], y = rotation[at + 1], z = rotation[at + 2], w = rotation[at + 3];
      const bx = rotation[at - 4], by = rotation[at - 3], bz = rotation[at - 2], bw = rotation[at - 1];
      const sign = x * bx + y * by + z * bz + w * bw < 0 ? -1 : 1;
      steps[3 * step] = sign * (x * bw - w * bx - y * bz + z * by);
      steps[3 * step + 1] = sign * (y * bw - w * by - z * bx + x * bz);
      steps[3 * step + 2] = sign * (z * bw - w * bz - x * by + y * bx);
    }
    return steps;
  }

  /** Sets the axes and the clearance to those of the foot turned further by `by`, given as GOAL_ROTATION is. */
  rotate(by: Float32Array): void {
    const { count, ankle, rotation, forward, up, clearance, measures: { ballAhead, ballBelow } } = this;
    for (let key = 0, at = 0; key < count; key++, at += 3) {
      const qx = rotation[4 * key], qy = rotation[4 * key + 1], qz = rotation[4 * key + 2], qw = rotation[4 * key + 3];
      const vx = by[at], vy = by[at + 1], vz = by[at + 2], k = 2 / (1 + vx * vx + vy * vy + vz * vz);
      const x = qx + vx * qw + vy * qz - vz * qy, y = qy + vy * qw + vz * qx - vx * qz;
      const z = qz + vz * qw + vx * qy - vy * qx, w = qw - vx * qx - vy * qy - vz * qz;
      const pitched = k * (w * x - y * z),
        tilted = k * (x * x + z * z),
        heelLift = ballAhead * pitched - ballBelow * tilted;
      forward[at] = k * (x * z + w * y), forward[at + 1] = -pitched, forward[at + 2] = 1 - k * (x * x + y * y);
      up[at] = k * (x * y - w * z), up[at + 1] = 1 - tilted, up[at + 2] = k * (y * z + w * x);
      clearance[key] = ankle[at + 1] - (heelLift > 0 ? heelLift : 0);
    }
  }

  /** For each step, in legs a second: the ankle's speed and the ball's, taken over `reach` more keys either way. */
  speeds(rate: number, reach: number): { ankle: Float32Array; ball: Float32Array } {
    const { count, ankle, forward, up, measures: { ballAhead, ballBelow } } = this;
    const speeds = { ankle: new Float32Array(count), ball: new Float32Array(count) };
    for (let step = 1; step < count; step++) {
      const from = 3 * (step > reach ? step - 1 - reach : 0),
        to = 3 * (step + reach < count ? step + reach : count - 1);
      let ankleSquare = 0, ballSquare = 0;
      for (let c = 0; c < 3; c++) {
        const moved = ankle[to + c] - ankle[from + c];
        const ball = moved + ballAhead * (forward[to + c] - forward[from + c]) -
          ballBelow * (up[to + c] - up[from + c]);
        ankleSquare += moved * moved, ballSquare += ball * ball;
      }
      const perSecond = 3 * rate / (to - from);
      speeds.ankle[step] = Math.sqrt(ankleSquare) * perSecond;
      speeds.ball[step] = Math.sqrt(ballSquare) * perSecond;
    }
    return speeds;
  }
}
