// Turns motion that is a function of time into a clip, at the lowest rate that keeps it.
import { quote, type Warn } from "../../errors.ts";
import { KEY_CONTACTS, KEY_GROUPS, KEY_ROOT } from "../../kernels/blend-layout.ts";
import { DEGREE } from "../../math/scalar.ts";
import { HUMAN_BONES } from "../../pose/humanoid.ts";
import { boneCountOf, type Clip, keyStride, MAX_CLIP_SECONDS, MAX_KEYS, MAX_VALUES, rotationAt } from "./clip.ts";
import { findFootContacts } from "./contacts.ts";
import { invalidClip, type Motion, type Samples } from "./motion.ts";

/** Keys a second. The rate doubles until the motion is kept, or would pass the most. */
const MIN_RATE = 30;
const MAX_RATE = 960;
/** Keys that are further apart than this are not frames, but corners with motion between them. */
const MIN_FRAME_RATE = 9.9;
/** What a probe may be off by: radians, legs and a value's own unit. Between probes it can be somewhat more. */
const ROTATION_SLACK = 0.3 * DEGREE;
const ROOT_SLACK = 0.001;
const VALUE_SLACK = 0.01;
/** In a quaternion's components: about 3°, over which folded rotations bend by hundredths of a degree. */
const SMALL_STEP = 0.025;
/** Probes are taken this many at a time, so that a rate that is too low is soon given up. */
const PROBE_BATCH = 256;

/** The number of equal steps that lands on the source's own keys, if they lie on a grid. */
function gridSteps({ duration, times = [] }: Motion): number | undefined {
  let gap = duration;
  for (let i = 1; i < times.length; i++) gap = Math.min(gap, times[i] - times[i - 1]);
  const fits = (steps: number): boolean => {
    for (let i = 0; i < times.length; i++) {
      const place = times[i] / duration * steps;
      if (Math.abs(place - Math.round(place)) >= 0.02) return false;
    }
    return steps > 0 && steps <= duration * MAX_RATE;
  };
  const usual = [30, 24, 25, 60, 100, 120].map((rate) => Math.max(1, Math.round(duration * rate)));
  return [Math.round(duration / gap), times.length - 1, ...usual].find(fits);
}

/** At `MIN_RATE` or more, and on the source's own grid if it has one. */
function firstSteps(motion: Motion): number {
  const fewest = Math.max(1, Math.ceil(motion.duration * MIN_RATE - 0.01)), grid = gridSteps(motion);
  return grid ? grid * Math.ceil(fewest / grid) : fewest;
}

/** The motion with a key for each of its source's frames, and no more. */
export function atOwnRate(motion: Motion): Motion {
  const { duration } = motion;
  if (motion.rate || !(duration > 0 && duration <= MAX_CLIP_SECONDS)) return motion;
  const grid = gridSteps(motion) ?? 0;
  return { ...motion, rate: (grid >= MIN_FRAME_RATE * duration ? grid : firstSteps(motion)) / duration };
}

function sampleEvenly({ name, duration, sample }: Motion, steps: number): Samples {
  const times = new Float64Array(steps + 1);
  for (let key = 1; key <= steps; key++) times[key] = duration * key / steps;
  const samples = sample(times), { size } = samples.values;
  if (size > MAX_VALUES) throw invalidClip(`Clip ${quote(name)} keys ${size} values: keep it to ${MAX_VALUES}.`);
  return samples;
}

/** What, if anything, the keys get wrong at `place`, counted in keys, against sample `probe` of `truth`. */
function faultAt(motion: Motion, kept: Samples, place: number, truth: Samples, probe: number): string | undefined {
  const { keyedBones } = motion, boneCount = boneCountOf(keyedBones), stride = keyStride(boneCount);
  const last = kept.keys.length / stride - 1, key = Math.min(Math.floor(place), last - 1), t = Math.min(place - key, 1);
  const between = (row: Float32Array, at: number, step: number): number => row[at] + (row[at + step] - row[at]) * t;
  const error = (at: number): number => between(kept.keys, key * stride + at, stride) - truth.keys[probe * stride + at];
  if (motion.keysRoot && Math.hypot(error(KEY_ROOT), error(KEY_ROOT + 1), error(KEY_ROOT + 2)) > ROOT_SLACK) {
    return "the root";
  }
  for (let bone = 0; bone < boneCount; bone++) {
    if (!keyedBones[bone]) continue;
    let dot = 0, square = 0, trueSquare = 0;
    for (let at = rotationAt(bone), c = 0; c < 4; c++, at += 4) {
      const value = between(kept.keys, key * stride + at, stride), wanted = truth.keys[probe * stride + at];
      dot += value * wanted, square += value * value, trueSquare += wanted * wanted;
    }
    if (Math.abs(dot) < Math.cos(ROTATION_SLACK / 2) * Math.sqrt(square * trueSquare)) return HUMAN_BONES[bone];
  }
  for (const [name, row] of kept.values) {
    if (Math.abs(between(row, key, 1) - truth.values.get(name)![probe]) > VALUE_SLACK) return name;
  }
}

/** Whether the root and the rotations hardly change from `key` to the next. */
function isSmallStep(keys: Float32Array, key: number, stride: number): boolean {
  const isSmall = (from: number, to: number): boolean => {
    for (let at = key * stride + from; at < key * stride + to; at++) {
      if (Math.abs(keys[at + stride] - keys[at]) > SMALL_STEP) return false;
    }
    return true;
  };
  return isSmall(KEY_ROOT, KEY_CONTACTS) && isSmall(KEY_GROUPS, stride);
}

/** Probes the source's own keys that fall between ours, and the thirds of every step: the middle of an S is exact. */
function firstFault(motion: Motion, kept: Samples, steps: number): string | undefined {
  const step = motion.duration / steps, stride = keyStride(boneCountOf(motion.keyedBones));
  const probes = Array.from(motion.times ?? []).filter((time) =>
    Math.abs(time / step - Math.round(time / step)) > 0.02
  );
  for (let key = 0; key < steps; key++) {
    if (!(motion.linear && isSmallStep(kept.keys, key, stride))) {
      probes.push((key + 1 / 3) * step, (key + 2 / 3) * step);
    }
  }
  for (let from = 0; from < probes.length; from += PROBE_BATCH) {
    const times = Float64Array.from(probes.slice(from, from + PROBE_BATCH)), truth = motion.sample(times);
    for (let probe = 0; probe < times.length; probe++) {
      const fault = faultAt(motion, kept, times[probe] / step, truth, probe);
      if (fault) return `${fault} at ${+times[probe].toFixed(2)} s`;
    }
  }
}

function clipOf(motion: Motion, { keys, values, feet }: Samples, steps: number): Clip {
  const { sample: _sample, times: _times, linear: _linear, rate: _rate, cost: _cost, ...facts } = motion;
  const clip = { ...facts, keyCount: steps + 1, boneCount: boneCountOf(motion.keyedBones), keys, values };
  if (feet) findFootContacts(clip, feet.footings, feet.measures);
  return clip;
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
    const steps = motion.rate ? Math.round(duration * motion.rate) : duration > 0 ? firstSteps(motion) : 0;
    return { motion, cost, steps };
  });
  let spare = plans.reduce((left, { steps, cost }) => left - (steps + 1) * cost, MAX_KEYS);
  if (spare < 0) {
    throw invalidClip(
      `The file needs ${Math.ceil(MAX_KEYS - spare)} keys, and the most is ${MAX_KEYS}: ` +
        "export fewer or shorter clips, or at a lower rate.",
    );
  }
  return plans.map(({ motion, cost, steps }) => {
    for (;; steps *= 2) {
      const samples = sampleEvenly(motion, steps);
      const fault = steps > 0 && !motion.rate && firstFault(motion, samples, steps);
      if (!fault) return clipOf(motion, samples, steps);
      const rate = steps / motion.duration;
      if (2 * rate > 1.001 * MAX_RATE || steps * cost > spare) {
        const over = `${+(1000 / rate).toPrecision(2)} ms`;
        warn(
          "clip-approximated",
          `In clip ${quote(motion.name)}, ${fault} changes too suddenly to keep exactly, and is spread over ${over}.`,
        );
        return clipOf(motion, samples, steps);
      }
      spare -= steps * cost;
    }
  });
}
