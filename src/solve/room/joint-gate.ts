// Outlier rejection for joint positions, after the kernels' for directions. A sample that is far from every prediction
// is held out, and its joint is carried along by its parent. Rejected samples that agree with each other win in the end.
// It works in camera space, so that a better idea of the floor is not taken for motion.
import { JOINT_NAMES, JOINT_PARENTS } from "../../capture/joints.ts";
import { INFERRED, JOINT_COUNT, TRACKED } from "../../kernels/body-layout.ts";
import { FRAME_SECONDS, INFERRED_CONFIRM, LOST_HOLD } from "../../kernels/tuning.ts";
import { JointState } from "./frame.ts";

/** The residual that is accepted at once: metres, and metres a second more. Toes and fingers hop about the most. */
const GATE = 0.03;
const GATE_RATES = JOINT_NAMES.map((name) =>
  /^(foot|thumb|handTip)/.test(name) ? 1 : /^(elbow|wrist|hand)/.test(name) ? 3.5 : 2.5
);
/** Seconds for which tracked but rejected samples must agree with each other to be believed. */
const CONFIRM = 0.09;

const depthOf = (joint: number): number => joint < 0 ? 0 : 1 + depthOf(JOINT_PARENTS[joint]);
const PARENTS_FIRST = JOINT_NAMES.map((_, joint) => joint).sort((a, b) => depthOf(a) - depthOf(b));

/** One person's joints at one time, in camera space. Nobody writes to it. */
export interface JointSample {
  readonly time: number;
  /** Per joint: x, y, z and a confidence. */
  readonly joints: Float32Array;
  /** A `JointState` per joint. */
  readonly states: Uint8Array;
}

export class JointGate {
  #last = new Float32Array(4 * JOINT_COUNT);
  /** Per joint, laid out as joints are: its velocity as of its last sample, and its last rejected sample. */
  readonly #velocities = new Float32Array(4 * JOINT_COUNT);
  readonly #rivals = new Float32Array(4 * JOINT_COUNT);
  /** Per joint: the seconds for which rejected samples have agreed, and those since one was accepted. */
  readonly #support = new Float64Array(JOINT_COUNT);
  readonly #doubt = new Float64Array(JOINT_COUNT).fill(Infinity);

  /** `row` has at least one joint. */
  next(row: Float32Array, time: number, elapsed: number): JointSample {
    const joints = new Float32Array(4 * JOINT_COUNT), states = new Uint8Array(JOINT_COUNT), last = this.#last;
    const dt = Math.max(elapsed, FRAME_SECONDS), velocities = this.#velocities, doubt = this.#doubt;
    // The root has no parent, so while it is lost, the nearest joint that is not carries it.
    const anchor = 4 * PARENTS_FIRST.find((joint) => row[4 * joint + 3] > 0)!;
    for (const joint of PARENTS_FIRST) {
      const at = 4 * joint, parent = 4 * JOINT_PARENTS[joint], confidence = row[at + 3];
      const isNew = doubt[joint] === Infinity, isCarried = parent >= 0 || confidence === 0;
      for (let k = 0; k < 3; k++) {
        const parentNow = parent >= 0 ? joints[parent + k] : row[anchor + k];
        const parentBefore = last[(parent >= 0 ? parent : anchor) + k];
        joints[at + k] = isNew ? parentNow : last[at + k] + (isCarried ? parentNow - parentBefore : 0);
      }
      const isAccepted = confidence > 0 && (doubt[joint] > LOST_HOLD || this.#accepts(row, joints, joint, dt));
      for (let k = at; k < at + 3 && isAccepted; k++) {
        velocities[k] = doubt[joint] === 0 ? (row[k] - last[k]) / dt : 0;
        joints[k] = row[k];
      }
      doubt[joint] = isAccepted ? 0 : doubt[joint] + dt;
      joints[at + 3] = isAccepted ? confidence : Math.min(confidence, INFERRED);
      if (isAccepted) states[joint] = confidence < TRACKED ? JointState.inferred : JointState.measured;
      else states[joint] = doubt[joint] > LOST_HOLD && confidence === 0 ? JointState.lost : JointState.filled;
    }
    this.#last = joints;
    return { time, joints, states };
  }

  /** The predictions are that the joint stood still, went on as it was going, or went with its parent to `carried`. */
  #accepts(row: Float32Array, carried: Float32Array, joint: number, dt: number): boolean {
    const at = 4 * joint, confidence = row[at + 3], last = this.#last, rivals = this.#rivals;
    let still = 0, moving = 0, along = 0, fromRival = 0;
    for (let k = at; k < at + 3; k++) {
      const step = row[k] - last[k];
      still += step ** 2, moving += (step - this.#velocities[k] * dt) ** 2, along += (row[k] - carried[k]) ** 2;
      fromRival += (row[k] - rivals[k]) ** 2;
      rivals[k] = row[k];
    }
    const gate = GATE + GATE_RATES[joint] * dt,
      widened = Math.sqrt(confidence) * (gate + GATE_RATES[joint] * this.#doubt[joint] / 2);
    const agrees = this.#support[joint] > 0 && fromRival < (2 * gate) ** 2;
    const support = agrees ? this.#support[joint] + dt : FRAME_SECONDS;
    const isAccepted = Math.min(still, moving, along) < widened ** 2 ||
      support > (confidence < TRACKED ? INFERRED_CONFIRM : CONFIRM);
    this.#support[joint] = isAccepted ? 0 : support;
    return isAccepted;
  }
}
