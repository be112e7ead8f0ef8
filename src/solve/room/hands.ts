// What a hand is doing: open or closed, and up or down.
import { HandState, Joint } from "../../capture/joints.ts";
import { INFERRED_WEIGHT } from "../../kernels/tuning.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { Side } from "../../pose/humanoid.ts";
import { HOLD_SECONDS } from "../grip.ts";
import type { HandName } from "./document.ts";
import { JointState } from "./frame.ts";
import type { JointSample } from "./joint-gate.ts";

const NAMES: Readonly<Record<number, HandName>> = {
  [HandState.open]: "open",
  [HandState.closed]: "closed",
  [HandState.lasso]: "lasso",
};
/** Seconds for which the sensor must give a new state: two of its frames. */
const NEW_STATE_SECONDS = 0.05;

/** Heights over the top of the spine, in spines: a hand is up beyond the chin, and down again below the shoulder. */
const UP = 0.2;
const DOWN = -0.12;
/** Seconds for which it must be so. An inferred hand takes longer, and one that is out of sight comes down by itself. */
const DWELL = 0.12;
const LOST_SECONDS = 1.5;
/** What a second counts for, by the hand's `JointState`. */
const EVIDENCE = [0, 0, INFERRED_WEIGHT, 1];

export class Hand {
  state: HandName = "unknown";
  isRaised = false;
  readonly #hand: number;
  readonly #wrist: number;
  #sensed: HandName = "unknown";
  #sensedSeconds = 0;
  /** How long it has been the other way than `isRaised` says, and how long out of sight. */
  #contrarySeconds = 0;
  #lostSeconds = 0;

  constructor(readonly side: Side) {
    this.#hand = side === "left" ? Joint.handLeft : Joint.handRight;
    this.#wrist = side === "left" ? Joint.wristLeft : Joint.wristRight;
  }

  /** Takes the sensor's state for it. */
  grip(sensed: number, dt: number): void {
    const name = NAMES[sensed] ?? "unknown";
    this.#sensedSeconds = (name === this.#sensed ? this.#sensedSeconds : 0) + dt;
    this.#sensed = name;
    const needed = name === "unknown" ? HOLD_SECONDS : this.state === "unknown" ? 0 : NEW_STATE_SECONDS;
    if (this.#sensedSeconds >= needed) this.state = name;
  }

  watch({ joints, states }: JointSample, up: Vec3, dt: number): void {
    const [base, top] = [Joint.spineBase, Joint.spineShoulder].map((joint) => vec3.read(joints, 4 * joint));
    const spine = vec3.distance(base, top);
    // Someone who bends right over, or lies down, has their hips to pass too.
    const height = vec3.dot(up, vec3.read(joints, 4 * this.#hand)) -
      Math.max(vec3.dot(up, top), vec3.dot(up, base) + spine / 2);
    const state = spine > 0 ? Math.max(states[this.#hand], states[this.#wrist]) : JointState.lost;
    const isContrary = this.isRaised ? height < DOWN * spine : height > UP * spine;
    this.#contrarySeconds = isContrary ? this.#contrarySeconds + dt * EVIDENCE[state] : 0;
    this.#lostSeconds = state === JointState.lost ? this.#lostSeconds + dt : 0;
    if (this.#contrarySeconds < DWELL && !(this.isRaised && this.#lostSeconds > LOST_SECONDS)) return;
    this.isRaised = !this.isRaised;
    this.#contrarySeconds = 0;
  }
}
