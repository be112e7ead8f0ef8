// Keeps a walking character's feet where it puts them down, however its path turns, starts and stops. Each step has one
// footprint in the world: where the gait has that foot in the middle of its stance. The gait's phase says which step it
// is, so a frame needs no earlier one.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { DEGREE, smoothstep } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { Clip } from "../../motion/clips/clip.ts";
import { RootState } from "../../motion/mover.ts";
import type { Gait } from "../../motion/tracks/gait.ts";
import { footAt, goalOf, headingAndRoll, mixFeet, type StancePhase, stancesOf } from "../../motion/tracks/stances.ts";
import { alphaAt, type AlphaKey } from "../../motion/tracks/track.ts";
import type { HeightCorrection } from "./height.ts";
import type { Instance } from "./instances.ts";
import type { Walker } from "./walker.ts";

/** From where the gait's clips have a foot to where it belongs: in neutral space, and in legs. */
export interface FootCorrection {
  readonly shift: Vec3;
  readonly rotation: Quat;
}

/** The character at one moment, with its gait's foot as the clips have it. */
interface Moment {
  /** Its root in the world, and its leg's length in metres. */
  readonly position: Vec3;
  readonly rotation: Quat;
  readonly leg: number;
  /** In neutral space: the footprint on the floor, the way it faces, and how far a lifted heel has taken the ankle from it. */
  readonly print: Vec3;
  readonly heading: Quat;
  readonly roll: Vec3;
}

interface Step {
  readonly stance: StancePhase;
  /** In the world, with the way that it faces. */
  readonly footprint: Vec3;
  readonly rotation: Quat;
  readonly landing: FootCorrection;
  readonly leaving: FootCorrection;
}

/** A root that leaps or spins round leaves its footprints behind: a lock fades out between these. */
const FAR = 0.9, TOO_FAR = 1.3, TWISTED = 95 * DEGREE, TOO_TWISTED = 150 * DEGREE;
/** A step that the clips do not lift is lifted by this share of its length, and at most this many legs. */
const LIFT_SHARE = 0.6, MAX_LIFT = 0.07;
/** A frame needs the steps just before and after it. */
const KEPT_STEPS = 6;

const stances = new WeakMap<Clip, StancePhase[][]>();
const middleOf = ([down, up]: StancePhase): number => (down + up) / 2;

function knownStances(clip: Clip, side: number): StancePhase[] {
  if (!stances.has(clip)) stances.set(clip, [0, 1].map((each) => stancesOf(clip, each)));
  return stances.get(clip)![side];
}

/** The clip's stance that is nearest to `phase`, in whichever cycle. */
function stanceNear(clip: Clip, side: number, phase: number): StancePhase | undefined {
  return knownStances(clip, side).map((stance): StancePhase => {
    const cycle = Math.round(phase - middleOf(stance));
    return [stance[0] + cycle, stance[1] + cycle];
  }).sort((a, b) => Math.abs(middleOf(a) - phase) - Math.abs(middleOf(b) - phase))[0];
}

function lockTo({ footprint, rotation }: Pick<Step, "footprint" | "rotation">, now: Moment): FootCorrection {
  const toRoot = quat.invert(now.rotation), twist = quat.multiply(toRoot, rotation, quat.invert(now.heading));
  const print = quat.rotate(toRoot, vec3.scale(vec3.sub(footprint, now.position), 1 / now.leg));
  const shift = vec3.sub(vec3.add(print, quat.rotate(twist, now.roll)), vec3.add(now.print, now.roll));
  const hold = smoothstep(TOO_FAR, FAR, vec3.length(shift)) *
    smoothstep(TOO_TWISTED, TWISTED, quat.angle(quat.IDENTITY, twist));
  return { shift: vec3.scale(shift, hold), rotation: hold < 1 ? quat.slerp(quat.IDENTITY, twist, hold) : twist };
}

/** One foot of one character. */
export class Footsteps {
  readonly #side: number;
  readonly #gait: Gait;
  readonly #walker: Walker;
  readonly #instance: Instance;
  readonly #height: HeightCorrection;
  readonly #root = new RootState();
  /** Steps by their number, as they are under `#heights`. */
  readonly #steps = new Map<number, Step>();
  #heights: readonly AlphaKey[] = [];

  /** `side` is 0 for the left foot. */
  constructor(side: number, gait: Gait, walker: Walker, instance: Instance, height: HeightCorrection) {
    this.#side = side;
    this.#gait = gait;
    this.#walker = walker;
    this.#instance = instance;
    this.#height = height;
  }

  /** `heights` are all the character's changes of height. Undefined if the gait's first moving clip has no stance. */
  at(time: number, heights: readonly AlphaKey[]): FootCorrection | undefined {
    const gait = this.#gait, each = knownStances(gait.clips[1], this.#side);
    if (each.length === 0) return undefined;
    if (heights !== this.#heights || this.#steps.size > KEPT_STEPS) this.#steps.clear();
    this.#heights = heights;

    const phase = this.#walker.cycles(time, heights), cycle = Math.floor(phase);
    // The last step whose middle has passed, unless the next has already landed.
    let number = cycle * each.length + each.findLastIndex((stance) => cycle + middleOf(stance) <= phase);
    if (phase >= this.#step(number + 1).stance[0]) number++;
    else if (phase < this.#step(number).stance[0]) number--;
    const step = this.#step(number);
    if (phase <= step.stance[1]) return lockTo(step, this.#moment(time, phase));

    const next = this.#step(number + 1),
      swung = Math.min((phase - step.stance[1]) / (next.stance[0] - step.stance[1]), 1);
    const share = smoothstep(0, 1, swung), { legLength } = this.#height.at(alphaAt(heights, time)).proportions;
    gait.choose(this.#walker.speed(time));
    const lift = Math.min(LIFT_SHARE * vec3.distance(step.footprint, next.footprint) / legLength, MAX_LIFT) *
      (gait.faster === 1 ? 1 - gait.share : 0) * Math.sin(Math.PI * swung);
    return {
      shift: vec3.add(vec3.lerp(step.leaving.shift, next.landing.shift, share), [0, lift, 0]),
      rotation: quat.slerp(step.leaving.rotation, next.landing.rotation, share),
    };
  }

  /** The slowest moving clip numbers the steps. Those that play at the time say when the foot lands and leaves. */
  #step(number: number): Step {
    const known = this.#steps.get(number);
    if (known) return known;
    const gait = this.#gait, side = this.#side, each = knownStances(gait.clips[1], side);
    const cycle = Math.floor(number / each.length), phase = cycle + middleOf(each[number - cycle * each.length]);
    const timeAt = (cycles: number): number => this.#walker.timeAt(cycles, this.#heights);
    gait.choose(this.#walker.speed(timeAt(phase)));
    const [slower, faster] = [Math.max(gait.faster - 1, 1), gait.faster]
      .map((i) => stanceNear(gait.clips[i], side, phase) ?? stanceNear(gait.clips[1], side, phase)!);
    const stance: StancePhase = [
      slower[0] + (faster[0] - slower[0]) * gait.share,
      slower[1] + (faster[1] - slower[1]) * gait.share,
    ];

    const [down, middle, up] = [stance[0], middleOf(stance), stance[1]].map((at) => this.#moment(timeAt(at), at));
    const { position, rotation, print, heading, leg } = middle;
    const placed = {
      footprint: vec3.add(position, quat.rotate(rotation, vec3.scale(print, leg))),
      rotation: quat.multiply(rotation, heading),
    };
    const step = { stance, ...placed, landing: lockTo(placed, down), leaving: lockTo(placed, up) };
    this.#steps.set(number, step);
    return step;
  }

  #moment(time: number, phase: number): Moment {
    const gait = this.#gait, { course, delay } = this.#instance;
    const { proportions } = this.#height.at(alphaAt(this.#heights, time));
    gait.choose(this.#walker.speed(time));
    const [slower, faster] = [gait.faster - 1, gait.faster].map((i) => {
      const clip = gait.clips[i];
      return footAt(clip, i > 0 ? phase : time / (clip.duration || 1), this.#side, proportions);
    });
    const foot = mixFeet(slower, faster, gait.share),
      { heading, roll } = headingAndRoll(foot, proportions),
      print = vec3.sub(goalOf(foot), roll);
    const root = course.mover.at(time - delay, this.#root);
    return {
      position: vec3.read(root.position),
      rotation: quat.read(root.rotation),
      leg: proportions.legLength,
      print: [print[0], 0, print[2]],
      heading,
      roll,
    };
  }
}
