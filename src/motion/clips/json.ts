// What the keyframe files of clips and of items share.
import * as z from "zod";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Keys } from "./channel.ts";
import { MAX_CLIP_SECONDS } from "./clip.ts";
import { EASE_NAMES, type EaseName } from "../ease.ts";

const MAX_KEYFRAMES = 10_000;

export const nameSchema = z.string().min(1).max(64);
export const amountSchema = z.number().min(-10_000).max(10_000);
export const vectorSchema = z.tuple([amountSchema, amountSchema, amountSchema]);

export const rotationSchema = z.array(amountSchema)
  .refine(({ length }) => length === 3 || length === 4, "give degrees [x, y, z] or a quaternion [x, y, z, w]")
  .refine(
    (q) => q.length !== 4 || Math.abs(Math.hypot(...q) - 1) < 0.05,
    "four numbers are a quaternion, whose length must be 1; for degrees give three",
  );

/** Degrees turn about Z, then X, then Y, as in Unity's inspector, though about glTF's axes. */
export function toRotation(numbers: readonly number[]): Quat {
  if (numbers.length === 4) return quat.normalize(quat.read(numbers));
  const [x, y, z] = [vec3.X, vec3.Y, vec3.Z].map((axis, i) => quat.fromAxisAngle(axis, numbers[i] * DEGREE));
  return quat.multiply(y, x, z);
}

const easeSchema = z.enum(["step", ...EASE_NAMES], {
  error: 'expected "linear", "step", or in, out or inOut and a family such as Sine, Quad or Back: "inOutSine"',
});
const secondsSchema = z.number().min(0).max(MAX_CLIP_SECONDS);

/** The fields of every key, and of every list of keys. */
export const keyFields = {
  time: secondsSchema.describe("Seconds from the start."),
  ease: easeSchema.optional().describe("How what this key sets moves on to its next key."),
};
export const timelineFields = {
  duration: secondsSchema.optional().describe("Seconds. Without it, the last key's time."),
  ease: easeSchema.default("linear").describe("For keys that name none."),
};
export const keyList = <T extends z.ZodType>(key: T): z.ZodDefault<z.ZodArray<T>> =>
  z.array(key).max(MAX_KEYFRAMES).default([]);

interface Timeline<Key> {
  readonly duration?: number;
  readonly ease: EaseName | "step";
  readonly keys: readonly (Key & { readonly time: number; readonly ease?: EaseName | "step" })[];
}

/** For `superRefine`: times rise, and none is past the duration. */
export function checkTimes({ duration, keys }: Timeline<unknown>, context: z.RefinementCtx): void {
  keys.forEach(({ time }, i) => {
    const message = i > 0 && time <= keys[i - 1].time
      ? `expected a time after the key before, at ${keys[i - 1].time} s; sort the keys and merge those at one time`
      : duration !== undefined && time > duration
      ? `expected a time within the duration of ${duration} s`
      : undefined;
    if (message) context.addIssue({ code: "custom", path: ["keys", i, "time"], input: time, message });
  });
}

export const durationOf = ({ duration, keys }: Timeline<unknown>): number => duration ?? keys.at(-1)?.time ?? 0;

/** The keys of each thing that `entries` finds in the timeline's keys. A thing moves between the keys that name it. */
export function gatherKeys<Key, Name>(
  timeline: Timeline<Key>,
  entries: (key: Key) => (readonly [Name, readonly number[]])[],
): Map<Name, Keys> {
  const found = new Map<Name, Keys & { times: number[]; values: number[]; eases: (EaseName | "step")[] }>();
  for (const key of timeline.keys) {
    const ease = key.ease ?? timeline.ease;
    for (const [name, value] of entries(key)) {
      if (!found.has(name)) {
        found.set(name, { times: [], values: [], eases: [], size: value.length, interpolation: "LINEAR" });
      }
      const { times, values, eases } = found.get(name)!;
      times.push(key.time);
      values.push(...value);
      eases.push(ease);
    }
  }
  return found;
}
