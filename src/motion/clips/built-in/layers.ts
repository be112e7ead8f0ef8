// Clips for the tracks around the main motion. Each keys only what the main motions leave alone.
import { rotationY, rotationZ } from "../../../capture/simulator/pose.ts";
import { keyed } from "../../../capture/simulator/stance.ts";
import * as quat from "../../../math/quat.ts";
import type { Quat } from "../../../math/quat.ts";
import { BODY_BONES, fingerBones, FINGERS, type HumanBone, SIDES } from "../../../pose/humanoid.ts";
import type { PoseFunction } from "../motion.ts";
import { swell } from "./body.ts";
import type { ClipPose } from "../clip.ts";

/** Short people differ most in the legs and least in the head, hands and feet. */
// deno-fmt-ignore
const STATURE: Readonly<Record<string, number>> = {
  hips: 0.2, spine: 0.23, chest: 0.23, upperChest: 0.21, neck: 0.25,
  Shoulder: 0.18, UpperArm: 0.2, LowerArm: 0.2, Hand: 0.1, UpperLeg: 0.24, LowerLeg: 0.24,
};

export const height: PoseFunction = {
  name: "height",
  duration: 0,
  proportions: Float32Array.from(BODY_BONES, (bone) => STATURE[bone.replace(/^(left|right)/, "")] ?? 0),
  at: () => ({ rotations: {} }),
};

/** Degrees at each joint of a relaxed finger, from the hand outward. */
const RELAXED = [14, 22, 12];

/** Relaxed fingers that stir, and blinks at uneven times. */
export const costumeLong: PoseFunction = {
  name: "costume-long",
  duration: 8,
  at(time: number): ClipPose {
    const rotations: Partial<Record<HumanBone, Quat>> = {};
    SIDES.forEach((side, hand) =>
      FINGERS.forEach((finger, digit) => {
        const curl = (hand ? 1 : -1) * (0.6 + 0.18 * digit) * (1 + 0.25 * swell(time / 8, 0.4 * hand - 0.04 * digit));
        fingerBones(side, finger).forEach((bone, joint) => {
          const degrees = curl * RELAXED[joint];
          rotations[bone] = finger === "Thumb"
            ? quat.multiply(rotationY(-degrees), rotationZ(degrees))
            : rotationZ(degrees);
        });
      })
    );
    const blinks = [1.4, 4.6, 7.1].map((at) => Math.min((time - at) / 0.1, (at + 0.3 - time) / 0.2));
    return { rotations, values: new Map([["blink", Math.max(0, ...blinks)]]) };
  },
};

/** One breath, in the collarbones. */
export const costumeShort: PoseFunction = {
  name: "costume-short",
  duration: 3,
  at(time: number): ClipPose {
    const lift = 1.1 * (1 - swell(time / 3));
    return { rotations: { leftShoulder: rotationZ(lift), rightShoulder: rotationZ(-lift) } };
  },
};

const VOWELS = ["aa", "ih", "ou", "ee", "oh"] as const;
type Syllable = readonly [vowel: typeof VOWELS[number], opening: number, thirtieths: number];

/** Babble that starts and ends with the lips closed. All three key the same values, so one replaces another cleanly. */
function mouth(name: string, happy: number, sad: number, syllables: readonly Syllable[]): PoseFunction {
  const ends = syllables.map((_, i) => syllables.slice(0, i + 1).reduce((sum, [, , length]) => sum + length, 0) / 30);
  return {
    name,
    duration: ends.at(-1)!,
    at(time: number): ClipPose {
      const values = new Map<string, number>(VOWELS.map((vowel) => [vowel, 0]));
      syllables.forEach(([vowel, opening], i) => {
        // A syllable runs on into the next, as the jaw does not shut between them.
        const start = ends[i - 1] ?? 0, end = ends[i], tail = i + 1 < ends.length ? end + 0.06 : end;
        const open = keyed(time, [[start, 0], [start + 0.45 * (end - start), opening], [tail, 0]]);
        values.set(vowel, values.get(vowel)! + open);
      });
      return { rotations: {}, values: values.set("happy", happy).set("sad", sad) };
    },
  };
}

// deno-fmt-ignore
export const mouths: readonly PoseFunction[] = [
  mouth("mouth-positive", 0.4, 0, [["aa", 1, 6], ["ee", 0.7, 5], ["aa", 0.8, 5], ["ih", 0.6, 4], ["oh", 0.7, 5], ["aa", 0.95, 8]]),
  mouth("mouth-normal", 0, 0, [["aa", 0.7, 7], ["ih", 0.45, 5], ["oh", 0.6, 7], ["ee", 0.5, 5], ["ou", 0.45, 6], ["aa", 0.55, 9]]),
  mouth("mouth-negative", 0, 0.5, [["oh", 0.45, 10], ["ou", 0.35, 8], ["aa", 0.3, 9], ["ih", 0.2, 7], ["ou", 0.4, 14]]),
];
