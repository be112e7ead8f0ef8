// A jump is told on the way up, once the hips are higher than standing on tiptoe would take them. The feet alone will not
// do: a Kinect lifts the ankles of someone who rises from a squat by as much as a small jump does. Where that cannot be
// told, as of someone who has not yet stood still or whose legs are out of view, it is told by the free fall at its top.
// Heights are compared only with those of a moment ago, so it needs no true floor, and works on a platform.
import { Joint } from "../../capture/joints.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { JointState } from "./frame.ts";
import type { JointSample } from "./joint-gate.ts";

/** From the bottom of a crouch to leaving the floor. */
const TAKE_OFF_SECONDS = 0.4;
/** From the bottom of a crouch to just past the top, which is all the history that is needed. */
export const JUMP_SECONDS = 0.6;
/** Metres. Other lengths are in spines. */
const ADULT_SPINE = 0.53;
/** Both ends of the spine rise this far, and the ankles this far. */
const TRUNK_RISE = 0.22;
const ANKLE_RISE = 0.07;
/** Standing on tiptoe raises the hips by no more. */
const TIPTOE = 0.17;
/** Metres a second at which the hips rise in a take-off. Any faster, and the sensor is at fault. */
const MIN_SPEED = 0.6;
const MAX_SPEED = 5;
/** Seconds. The hips must rise so over two spans of this length in a row. */
const SPAN = 0.06;
/** Free fall is judged over about this many seconds on either side of the top. */
const FALL_SECONDS = 0.13;
/** The downward accelerations, in m/s², that count as free fall. Feet that are seen to be up lower the bar. */
const FALL_WITH_FEET = 5.5;
const FALL_WITHOUT_FEET = 7.5;
const MAX_FALL = 18;
/** Someone stands still if their hips stay within this for a take-off's time, and their leg is this share of straight. */
const STILL = 0.06;
const STRAIGHT = 0.95;
/** Seconds over which a lower stance replaces a higher one. */
const STANCE_MEMORY = 10;
/** The next jump needs the hips to have come down this far, or this many seconds to have passed. */
const DESCENT = 0.1;
const FLIGHT_SECONDS = 1;

const BASE = Joint.spineBase, TRUNK = [BASE, Joint.spineShoulder], ANKLES = [Joint.ankleLeft, Joint.ankleRight];

const isSeen = ({ states }: JointSample, joint: number): boolean => states[joint] >= JointState.inferred;
const gap = ({ joints }: JointSample, a: number, b: number): number =>
  vec3.distance(vec3.read(joints, 4 * a), vec3.read(joints, 4 * b));

/** The sample nearest to `FALL_SECONDS` before `later`, if one is near. */
function fallBefore(samples: readonly JointSample[], later: JointSample): JointSample | undefined {
  const error = ({ time }: JointSample): number => Math.abs(later.time - FALL_SECONDS - time);
  const nearest = samples.reduce((a, b) => error(b) < error(a) ? b : a);
  return error(nearest) < FALL_SECONDS / 2 ? nearest : undefined;
}

export class JumpDetector {
  /** The floor's normal, and the length of the spine in metres. */
  #up: Vec3 = vec3.Y;
  #spine = 0;
  /** Metres from the lower ankle up to the hips, when standing. */
  #stance = NaN;
  /** The last jump: when it was told, the highest that the hips have been since, and whether they have come down. */
  #last: { readonly time: number; peak: JointSample; isOver: boolean } | undefined;

  /** Whether the last of these samples shows a new jump. */
  watch(history: readonly JointSample[], up: Vec3, dt: number): boolean {
    const now = history.at(-1)!, last = this.#last;
    if (!TRUNK.every((joint) => isSeen(now, joint))) return false;
    this.#up = up;
    this.#spine = gap(now, BASE, Joint.spineShoulder);
    if (last && !last.isOver) {
      if (this.#height(now) > this.#height(last.peak)) last.peak = now;
      const descent = this.#height(last.peak) - this.#height(now);
      last.isOver = descent > DESCENT * this.#spine || now.time - last.time > FLIGHT_SECONDS;
      return false;
    }
    const since = Math.max(now.time - JUMP_SECONDS, last?.peak.time ?? -Infinity);
    const samples = history.filter((sample) => sample.time > since && isSeen(sample, BASE));
    const recent = samples.filter(({ time }) => now.time - time < TAKE_OFF_SECONDS);
    if (recent.length < 3) return false;
    this.#learnStance(recent, dt);
    const peak = this.#isTakingOff(recent) ? now : this.#topOfFall(samples);
    if (peak) this.#last = { time: now.time, peak, isOver: false };
    return peak !== undefined;
  }

  #height({ joints }: JointSample, joint: number = BASE): number {
    return vec3.dot(this.#up, vec3.read(joints, 4 * joint));
  }

  #learnStance(recent: readonly JointSample[], dt: number): void {
    const now = recent.at(-1)!, heights = recent.map((sample) => this.#height(sample));
    if (now.time - recent[0].time < TAKE_OFF_SECONDS / 2) return;
    if (Math.max(...heights) - Math.min(...heights) > STILL * this.#spine) return;
    const ankle = this.#height(now, ANKLES[0]) < this.#height(now, ANKLES[1]) ? ANKLES[0] : ANKLES[1];
    const knee = ankle - 1, hip = ankle - 2, stance = this.#height(now) - this.#height(now, ankle);
    if (now.states[ankle] !== JointState.measured) return;
    if (stance < STRAIGHT * (gap(now, hip, knee) + gap(now, knee, ankle))) return;
    const lag = stance > this.#stance ? TAKE_OFF_SECONDS / 2 : STANCE_MEMORY;
    this.#stance = Number.isNaN(this.#stance) ? stance : this.#stance + (stance - this.#stance) * dt / (dt + lag);
  }

  #isTakingOff(recent: readonly JointSample[]): boolean {
    const now = recent.at(-1)!, middle = recent.findLast(({ time }) => now.time - time > SPAN);
    const first = middle && recent.findLast(({ time }) => middle.time - time > SPAN);
    if (!first || !this.#isRising(first, middle) || !this.#isRising(middle, now)) return false;
    const feet = this.#feetAt(now, recent);
    return feet !== undefined && feet.areUp && this.#hasTrunkRisen(now, recent) &&
      this.#height(now) - feet.ground > this.#stance + TIPTOE * this.#spine;
  }

  /** The top of a free fall that the last of the samples is past, if there was one. */
  #topOfFall(samples: readonly JointSample[]): JointSample | undefined {
    const now = samples.at(-1)!, top = fallBefore(samples, now);
    if (!top || -this.#speed(top, now) < MIN_SPEED / 2) return undefined;
    let rise = top, before = fallBefore(samples, top);
    // Slow frames may have the top between two of them.
    if (before && samples.at(-3) === before && this.#speed(before, top) < MIN_SPEED / 2) {
      rise = before, before = fallBefore(samples, before);
    }
    if (!before || this.#speed(before, rise) < MIN_SPEED / 2) return undefined;
    const earlier = samples.filter(({ time }) => time <= top.time), feet = this.#feetAt(top, earlier);
    const seconds = (now.time + top.time - rise.time - before.time) / 2;
    const fall = (this.#speed(before, rise) - this.#speed(top, now)) / seconds;
    const isFree = fall < MAX_FALL && (feet ? feet.areUp && fall > FALL_WITH_FEET : fall > FALL_WITHOUT_FEET);
    // A body that the sensor has put too high for a moment did not rise before it.
    const start = samples.findLast(({ time }) => before.time - time > SPAN);
    return isFree && start && this.#isRising(start, before) && this.#hasTrunkRisen(top, earlier) ? top : undefined;
  }

  #speed(from: JointSample, to: JointSample): number {
    return (this.#height(to) - this.#height(from)) / (to.time - from.time);
  }

  #isRising(from: JointSample, to: JointSample): boolean {
    // A smaller body's jump of the same shape is slower, as the root of its size.
    const speed = this.#speed(from, to);
    return speed > MIN_SPEED * Math.sqrt(Math.min(this.#spine / ADULT_SPINE, 1)) && speed < MAX_SPEED;
  }

  #hasTrunkRisen(to: JointSample, earlier: readonly JointSample[]): boolean {
    return TRUNK.every((joint) =>
      earlier.some((from) => this.#height(to, joint) - this.#height(from, joint) > TRUNK_RISE * this.#spine)
    );
  }

  /** The ground is where the lower ankle has been, but for its lowest samples. Undefined with no ankle in sight. */
  #feetAt(sample: JointSample, earlier: readonly JointSample[]): { ground: number; areUp: boolean } | undefined {
    const ankles = ANKLES.filter((ankle) => isSeen(sample, ankle));
    if (ankles.length === 0) return undefined;
    const lower = (each: JointSample): number => Math.min(...ankles.map((ankle) => this.#height(each, ankle)));
    const ground = earlier.map(lower).sort((a, b) => a - b)[earlier.length >> 2];
    return { ground, areUp: lower(sample) - ground > ANKLE_RISE * this.#spine };
  }
}
