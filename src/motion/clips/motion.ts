// Motion that can be sampled at any time, before it is resampled into a clip.
import { PosewireError, quote } from "../../errors.ts";
import { KEY_ROOT } from "../../kernels/blend-layout.ts";
import * as N from "../../kernels/normalize-layout.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import { BODY_BONES, HUMAN_BONES, SIDES } from "../../pose/humanoid.ts";
import type { FootMeasures } from "../../rig/proportions.ts";
import { boneCountOf, type Clip, type ClipPose, keyStride, STANDING_ROOT, writeRotation } from "./clip.ts";

export interface Samples {
  /** As a clip's, but without contacts. */
  readonly keys: Float32Array;
  readonly values: ReadonlyMap<string, Float32Array>;
  /** Where the source's own feet are, as kernels/normalize-layout.ts says. Without them a clip has no contacts. */
  readonly feet?: { readonly footings: Float32Array; readonly measures: FootMeasures };
}

export interface Motion extends Omit<Clip, "keyCount" | "boneCount" | "keys" | "values"> {
  sample(times: Float64Array): Samples;
  /** Seconds at which the source has keys of its own, where its corners are. They rise. */
  readonly times?: ArrayLike<number>;
  /** Whether it runs straight from each of `times` to the next. Then its small steps need no probes. */
  readonly linear?: boolean;
  /** Keys a second, for motion that is only wanted at that rate and so has nothing to lose between keys. */
  readonly rate?: number;
  /** What one sample costs, where that is more than a usual skeleton's 1. */
  readonly cost?: number;
}

/** Motion that is written on the neutral humanoid. */
export interface PoseFunction
  extends Pick<Motion, "name" | "duration" | "speed" | "meeting" | "proportions" | "times"> {
  /** Keys the same things at every time. */
  at(time: number): ClipPose;
}

export const invalidClip = (message: string): PosewireError => new PosewireError("invalid-clip", message);

export const tooLarge = (name: string, time: number): PosewireError =>
  invalidClip(`Clip ${quote(name)} has numbers too large to use at ${+time.toFixed(3)} s: export it again.`);

/** Such motion has no body of its own. It is taken to be made for the mannequin's, whose thigh and shin are equal. */
const NEUTRAL_FEET: FootMeasures = { hipWidth: 0.09 / 0.84, ballAhead: 0.13 / 0.84, ballBelow: 0.06 / 0.84 };
const HALF_LEG: vec3.Vec3 = [0, -0.5, 0];

function writeFooting({ root = vec3.ZERO, rotations }: ClipPose, footings: Float32Array, at: number): void {
  const { hips = quat.IDENTITY } = rotations;
  footings.set(hips, at + N.FOOTING_HIPS);
  SIDES.forEach((side, i) => {
    const thigh = quat.multiply(hips, rotations[`${side}UpperLeg`] ?? quat.IDENTITY);
    const shin = quat.multiply(thigh, rotations[`${side}LowerLeg`] ?? quat.IDENTITY);
    const hip = quat.rotate(hips, [(1 - 2 * i) * NEUTRAL_FEET.hipWidth, 0, 0]);
    const ankle = [STANDING_ROOT, hip, quat.rotate(thigh, HALF_LEG), quat.rotate(shin, HALF_LEG)].reduce(
      vec3.add,
      root,
    );
    const foot = quat.multiply(shin, rotations[`${side}Foot`] ?? quat.IDENTITY);
    footings.set(ankle, at + i * N.FOOTING_SIDE + N.FOOTING_ANKLE);
    footings.set(foot, at + i * N.FOOTING_SIDE + N.FOOTING_ROTATION);
  });
}

export function motionOf({ at, ...facts }: PoseFunction): Motion {
  const first = at(0), keyedBones = Uint8Array.from(HUMAN_BONES, (bone) => first.rotations[bone] ? 1 : 0);
  const stride = keyStride(boneCountOf(keyedBones)), bones = 4 * Math.ceil(boneCountOf(keyedBones) / 4);
  const keysLegs = BODY_BONES.some((bone) => bone.endsWith("Leg") && first.rotations[bone]);
  const sample = (times: Float64Array): Samples => {
    const keys = new Float32Array(times.length * stride);
    const footings = new Float32Array(keysLegs ? times.length * N.FOOTING_STRIDE : 0);
    const values = new Map([...first.values?.keys() ?? []].map((name) => [name, new Float32Array(times.length)]));
    times.forEach((time, key) => {
      const pose = at(time);
      keys.set(pose.root ?? vec3.ZERO, key * stride + KEY_ROOT);
      for (let bone = 0; bone < bones; bone++) {
        writeRotation(keys, key * stride, stride, bone, pose.rotations[HUMAN_BONES[bone]] ?? quat.IDENTITY);
      }
      for (const [name, row] of values) row[key] = pose.values!.get(name)!;
      if (keysLegs) writeFooting(pose, footings, key * N.FOOTING_STRIDE);
      if (!keys.subarray(key * stride, (key + 1) * stride).every(Number.isFinite)) throw tooLarge(facts.name, time);
    });
    return { keys, values, feet: keysLegs ? { footings, measures: NEUTRAL_FEET } : undefined };
  };
  return { ...facts, keyedBones, keysRoot: !!first.root, sample };
}
