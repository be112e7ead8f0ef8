// The faults of a real sensor, sized after real recordings: shake, bones that change length, bursts of inferred
// joints with spikes, and wrists that flip.
import * as quat from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { SIDES } from "../../pose/humanoid.ts";
import { Joint, JOINT_NAMES, JOINT_PARENTS } from "../joints.ts";
import { jointOn } from "./pose.ts";

/** A seeded generator (mulberry32). */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x9e3779b1);
  }

  /** From 0 up to 1. */
  uniform(): number {
    let bits = this.#state = this.#state + 0x6d2b79f5 | 0;
    bits = Math.imul(bits ^ bits >>> 15, bits | 1);
    bits ^= bits + Math.imul(bits ^ bits >>> 7, bits | 61);
    return ((bits ^ bits >>> 14) >>> 0) / 2 ** 32;
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  vector(deviation: number): Vec3 {
    return [this.normal() * deviation, this.normal() * deviation, this.normal() * deviation];
  }
}

/**
 * Unit normal noise with a correlation time of `timeConstant` seconds at any frame rate: an Ornstein-Uhlenbeck process.
 */
class CorrelatedNoise {
  #value: number;

  constructor(readonly random: Random, readonly timeConstant: number) {
    this.#value = random.normal();
  }

  next(seconds: number): number {
    const keep = Math.exp(-seconds / this.timeConstant);
    return this.#value = keep * this.#value + Math.sqrt(1 - keep * keep) * this.random.normal();
  }
}

/** Three independent draws of such noise. */
class CorrelatedVector {
  readonly #axes: readonly CorrelatedNoise[];

  constructor(random: Random, timeConstant: number) {
    this.#axes = [0, 1, 2].map(() => new CorrelatedNoise(random, timeConstant));
  }

  next(seconds: number, deviation: number): Vec3 {
    const axes = this.#axes;
    return [deviation * axes[0].next(seconds), deviation * axes[1].next(seconds), deviation * axes[2].next(seconds)];
  }
}

/** Bursts that last `length` seconds on average and fill `share` of the time. */
class Bursts {
  /** Drawn from 0 up to 1 as a burst begins; undefined between bursts. */
  #draw: number | undefined;

  constructor(readonly random: Random, readonly share: number, readonly length: number) {}

  next(seconds: number): number | undefined {
    const mixed = 1 - Math.exp(-seconds / (this.length * (1 - this.share)));
    const chance = this.random.uniform();
    if (this.#draw === undefined) this.#draw = chance < mixed * this.share ? this.random.uniform() : undefined;
    else if (chance < mixed * (1 - this.share)) this.#draw = undefined;
    return this.#draw;
  }
}

/** Each limb's joints in the order in which the sensor loses them, with the share of its bursts that reach each. */
const LIMBS = SIDES.flatMap((side) =>
  [{ handTip: 1, thumb: 1, hand: 0.85, wrist: 0.6, elbow: 0.3 }, { foot: 1, ankle: 0.6, knee: 0.3 }].map((limb) =>
    Object.entries(limb).map(([name, reach]) => ({ joint: Joint[jointOn(side, name)], reach }))
  )
);
const ARMS = SIDES.map((side) => ["wrist", "hand", "thumb"].map((name) => Joint[jointOn(side, name)]));

/** How much each joint errs, against an elbow or knee. */
const ERROR_SCALES = JOINT_NAMES.map((name) =>
  /^(handTip|thumb|foot)/.test(name) ? 1.5 : /^(elbow|wrist|hand|knee|ankle)/.test(name) ? 1 : 0.3
);

// Standard deviations in metres, at a noise level of 1.
const SHAKE = 0.003;
const DRIFT = 0.006;
const STRETCH = 0.013;
const INFERRED_DRIFT = 0.025;
const SPIKE = 0.1;

const INFERRED_SHARE = 0.25;
const SPIKE_CHANCE = 0.05;
const ROLL_DRIFT = 8 * DEGREE;
const WRIST_ROLL_DRIFT = 14 * DEGREE;
const WRIST_FLIP_SHARE = 0.15;
const SIGN_FLIP_CHANCE = 0.04;

/** One frame's joints as the sensor believes them to be. */
export interface MeasuredJoints {
  /** Metres, in glTF space. */
  readonly positions: readonly Vec3[];
  /** 0 not tracked, 1 inferred, 2 tracked. */
  readonly states: readonly number[];
  /** Radians by which each joint's quaternion is turned about its bone, where positions do not settle that. */
  readonly rolls: readonly number[];
  /** 1 or −1 for each quaternion. */
  readonly signs: readonly number[];
}

const perJoint = (value: number): number[] => JOINT_NAMES.map(() => value);
const EXACT = { states: perJoint(2), rolls: perJoint(0), signs: perJoint(1) };

/** What a sensor with no noise and nothing in its way measures. */
export const measureExactly = (truth: Vec3[]): MeasuredJoints => ({ positions: truth, ...EXACT });

/** The errors on one body over time. */
export class BodyNoise {
  readonly #random: Random;
  readonly #level: number;
  readonly #joints: {
    drift: CorrelatedVector;
    /** Added while the joint is inferred. */
    guess: CorrelatedVector;
    stretch: CorrelatedNoise;
    roll: CorrelatedNoise;
  }[];
  readonly #inferred: Bursts[];
  readonly #hidden: Bursts[];
  readonly #flips: Bursts[];
  readonly #signs = perJoint(1);

  /** `level` 1 is like real recordings. `occlusion` is the share of time for which each limb is not tracked at all. */
  constructor(random: Random, level: number, occlusion: number) {
    this.#random = random;
    this.#level = level;
    this.#joints = JOINT_NAMES.map(() => ({
      drift: new CorrelatedVector(random, 0.4),
      guess: new CorrelatedVector(random, 0.12),
      stretch: new CorrelatedNoise(random, 0.8),
      roll: new CorrelatedNoise(random, 0.15),
    }));
    this.#inferred = LIMBS.map(() => new Bursts(random, Math.min(0.8, INFERRED_SHARE * level), 0.35));
    this.#hidden = LIMBS.map(() => new Bursts(random, occlusion, 0.8));
    this.#flips = ARMS.map(() => new Bursts(random, Math.min(0.5, WRIST_FLIP_SHARE * level), 0.07));
  }

  /** `seconds` have passed since the last call. */
  measure(truth: readonly Vec3[], seconds: number): MeasuredJoints {
    const random = this.#random, level = this.#level, states = this.#trackingStates(seconds);
    const positions = truth.map((position, j) => {
      const { drift, guess, stretch } = this.#joints[j];
      const along = vec3.normalize(vec3.sub(position, truth[JOINT_PARENTS[j]] ?? position));
      let error = vec3.add(random.vector(SHAKE), drift.next(seconds, DRIFT));
      error = vec3.scale(vec3.add(error, vec3.scale(along, STRETCH * stretch.next(seconds))), ERROR_SCALES[j]);
      if (states[j] === 1) {
        error = vec3.add(error, guess.next(seconds, INFERRED_DRIFT));
        if (random.uniform() < SPIKE_CHANCE) error = vec3.add(error, random.vector(SPIKE));
      }
      return vec3.add(position, vec3.scale(error, level));
    });

    const rolls = this.#joints.map(({ roll }, j) => level * ROLL_DRIFT * ERROR_SCALES[j] * roll.next(seconds));
    ARMS.forEach(([wrist, hand, thumb], side) => {
      const draw = this.#flips[side].next(seconds);
      // From 80° to 180°, either way.
      const flip = draw === undefined ? 0 : (80 + 200 * draw) * DEGREE;
      rolls[hand] = rolls[wrist] = rolls[wrist] * WRIST_ROLL_DRIFT / ROLL_DRIFT + flip;
      // The roll comes loosely from the thumb: the worst flips are a thumb found on the wrong side of the hand.
      if (Math.cos(flip) > -0.5) return;
      const rotation = quat.fromAxisAngle(vec3.normalize(vec3.sub(truth[hand], truth[wrist])), flip);
      positions[thumb] = vec3.add(positions[hand], quat.rotate(rotation, vec3.sub(positions[thumb], positions[hand])));
    });
    this.#signs.forEach((sign, j) => this.#signs[j] = random.uniform() < SIGN_FLIP_CHANCE * level ? -sign : sign);
    return { positions, states, rolls, signs: [...this.#signs] };
  }

  #trackingStates(seconds: number): number[] {
    const states = perJoint(2);
    LIMBS.forEach((limb, i) => {
      const depth = this.#inferred[i].next(seconds) ?? Infinity, isHidden = this.#hidden[i].next(seconds) !== undefined;
      for (const { joint, reach } of limb) states[joint] = isHidden ? 0 : depth < reach ? 1 : 2;
    });
    return states;
  }
}
