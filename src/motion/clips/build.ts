// Turns motion that is a function of time into a clip, at the lowest rate that keeps it.
import { PosewireError, quote } from "../../errors.ts";
import * as quat from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import { BODY_BONES, HUMAN_BONES } from "../../pose/humanoid.ts";
import {
  type Clip,
  type ClipPose,
  KEY_ROOT,
  KEY_ROTATIONS,
  keyStride,
  MAX_CLIP_SECONDS,
  MAX_KEYS,
  MAX_VALUES,
  sampleClip,
} from "./clip.ts";

export interface Motion extends Pick<Clip, "name" | "duration" | "speed" | "proportions"> {
  /** Keys the same things at every time. */
  at(time: number): ClipPose;
  /** Seconds at which the source has keys of its own, where its corners are. */
  readonly times?: readonly number[];
  /** Whether it runs straight from each of `times` to the next. Then its small steps need no probes. */
  readonly linear?: boolean;
  /** Keys a second, for motion that is only known at that rate and so has nothing to lose between keys. */
  readonly rate?: number;
  /** What one call of `at` costs, where that is more than a usual skeleton's 1. */
  readonly cost?: number;
}

export type Warn = (message: string) => void;

/** Keys a second. The rate doubles until the motion is kept, or would pass the most. */
const MIN_RATE = 30;
const MAX_RATE = 960;
/** What a probe may be off by: radians, legs and a value's own unit. Between probes it can be somewhat more. */
const ROTATION_SLACK = 0.3 * DEGREE;
const ROOT_SLACK = 0.001;
const VALUE_SLACK = 0.01;
/** In a quaternion's components: about 3°, over which turns that are folded together bend by hundredths of a degree. */
const SMALL_STEP = 0.025;

export const invalidClip = (message: string): PosewireError => new PosewireError("invalid-clip", message);

/** The number of equal steps, at `MIN_RATE` or more, that lands on the source's own keys if they lie on a grid. */
function firstSteps(duration: number, times: readonly number[]): number {
  const least = Math.max(1, Math.ceil(duration * MIN_RATE - 0.01));
  const gap = times.reduce((gap, time, i) => i > 0 ? Math.min(gap, time - times[i - 1]) : gap, duration);
  const fits = (steps: number): boolean =>
    steps <= duration * MAX_RATE &&
    times.every((time) => Math.abs(time / duration * steps - Math.round(time / duration * steps)) < 0.02);
  const usual = [30, 24, 25, 60, 100, 120].map((rate) => Math.max(1, Math.round(duration * rate)));
  const grid = [Math.round(duration / gap), times.length - 1, ...usual].find((steps) => steps > 0 && fits(steps));
  return grid ? grid * Math.ceil(least / grid) : least;
}

function record({ name, duration, speed, proportions, at }: Motion, steps: number): Clip {
  const first = at(0), keyCount = steps + 1;
  const keyedBones = Uint8Array.from(HUMAN_BONES, (bone) => first.rotations[bone] ? 1 : 0);
  const boneCount = keyedBones.includes(1, BODY_BONES.length) ? HUMAN_BONES.length : BODY_BONES.length;
  const names = [...first.values?.keys() ?? []];
  if (names.length > MAX_VALUES) {
    throw invalidClip(`Clip ${quote(name)} keys ${names.length} values: keep it to ${MAX_VALUES}.`);
  }
  const stride = keyStride(boneCount), keys = new Float32Array(keyCount * stride);
  const values = new Map(names.map((value) => [value, new Float32Array(keyCount)]));
  for (let key = 0; key < keyCount; key++) {
    const time = duration * key / (steps || 1), pose = key === 0 ? first : at(time);
    keys.set(pose.root ?? vec3.ZERO, key * stride + KEY_ROOT);
    for (let bone = 0; bone < boneCount; bone++) {
      const place = key * stride + KEY_ROTATIONS + 4 * bone, q = pose.rotations[HUMAN_BONES[bone]] ?? quat.IDENTITY;
      const sign = quat.dot(q, key > 0 ? quat.read(keys, place - stride) : quat.IDENTITY) < 0 ? -1 : 1;
      for (let i = 0; i < 4; i++) keys[place + i] = sign * q[i];
    }
    for (const [value, row] of values) row[key] = pose.values!.get(value)!;
    if (!keys.subarray(key * stride, (key + 1) * stride).every(Number.isFinite)) {
      throw invalidClip(`Clip ${quote(name)} has numbers too large to use at ${+time.toFixed(3)} s: export it again.`);
    }
  }
  const extras = { ...speed === undefined ? {} : { speed }, ...proportions ? { proportions } : {} };
  return { name, duration, keyCount, boneCount, keys, keyedBones, keysRoot: !!first.root, values, ...extras };
}

/** What, if anything, the clip gets wrong at `time`. */
function faultAt(clip: Clip, motion: Motion, time: number): string | undefined {
  const kept = sampleClip(clip, time), { root, rotations, values = new Map<string, number>() } = motion.at(time);
  if (root && vec3.distance(root, kept.root!) > ROOT_SLACK) return "the root";
  const nearest = Math.cos(ROTATION_SLACK / 2);
  const bone = HUMAN_BONES.find((bone) =>
    rotations[bone] && Math.abs(quat.dot(rotations[bone], kept.rotations[bone]!)) < nearest
  );
  return bone ?? [...values].find(([name, value]) => Math.abs(value - kept.values!.get(name)!) > VALUE_SLACK)?.[0];
}

function isSmallStep({ keys, boneCount }: Clip, key: number): boolean {
  const stride = keyStride(boneCount);
  for (let at = key * stride; at < (key + 1) * stride; at++) {
    if (Math.abs(keys[at + stride] - keys[at]) > SMALL_STEP) return false;
  }
  return true;
}

/** Probes the source's own keys that fall between ours, and the thirds of every step: the middle of an S is exact. */
function firstFault(clip: Clip, motion: Motion, times: readonly number[]): string | undefined {
  const step = clip.duration / (clip.keyCount - 1);
  const probes = times.filter((time) => Math.abs(time / step - Math.round(time / step)) > 0.02);
  for (let key = 0; key < clip.keyCount - 1; key++) {
    if (!(motion.linear && isSmallStep(clip, key))) probes.push((key + 1 / 3) * step, (key + 2 / 3) * step);
  }
  for (const time of probes) {
    const fault = faultAt(clip, motion, time);
    if (fault) return `${fault} at ${+time.toFixed(2)} s`;
  }
}

/** Builds the clips of one file, which share `MAX_KEYS`: a small file cannot ask for unbounded time or memory. */
export function buildClips(motions: readonly Motion[], warn: Warn = () => {}): Clip[] {
  const plans = motions.map((motion) => {
    const { name, duration, cost = 1 } = motion;
    if (!(duration <= MAX_CLIP_SECONDS)) {
      throw invalidClip(
        `Clip ${quote(name)} lasts ${quote(duration)} s, and the most is ${MAX_CLIP_SECONDS} s: ` +
          "give times in seconds, or cut it into shorter clips.",
      );
    }
    const times = [...new Set(motion.times)].sort((a, b) => a - b);
    const steps = motion.rate ? Math.round(duration * motion.rate) : duration > 0 ? firstSteps(duration, times) : 0;
    return { motion, times, cost, steps };
  });
  let spare = plans.reduce((left, { steps, cost }) => left - (steps + 1) * cost, MAX_KEYS);
  if (spare < 0) {
    throw invalidClip(
      `The file needs ${Math.ceil(MAX_KEYS - spare)} keys, and the most is ${MAX_KEYS}: ` +
        "export fewer or shorter clips, or at a lower rate.",
    );
  }
  return plans.map(({ motion, times, cost, steps }) => {
    for (;; steps *= 2) {
      const clip = record(motion, steps), fault = steps > 0 && !motion.rate && firstFault(clip, motion, times);
      if (!fault) return clip;
      const rate = steps / motion.duration;
      if (2 * rate > 1.001 * MAX_RATE || steps * cost > spare) {
        const over = `${+(1000 / rate).toPrecision(2)} ms`;
        warn(
          `In clip ${quote(motion.name)}, ${fault} changes too suddenly to keep exactly, and is spread over ${over}.`,
        );
        return clip;
      }
      spare -= steps * cost;
    }
  });
}
