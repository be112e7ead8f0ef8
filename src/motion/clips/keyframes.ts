// Clips written by hand: a few keys on the neutral humanoid, as JSON.
import * as z from "zod";
import { parseOrRefuse, type Warn } from "../../errors.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import { BODY_BONES, HUMAN_BONES } from "../../pose/humanoid.ts";
import { buildClips } from "./build.ts";
import { sampleKeys, sampleValues } from "./channel.ts";
import {
  amountSchema,
  checkTimes,
  durationOf,
  gatherKeys,
  keyFields,
  keyList,
  nameSchema,
  rotationSchema,
  timelineFields,
  toRotation,
  vectorSchema,
} from "./json.ts";
import type { Clip, ClipPose } from "./clip.ts";
import { invalidClip, type Motion, motionOf } from "./motion.ts";

const KEYFRAME_VERSION = 1;

/** An object with any of `names`, so that a misspelt one is refused by name. */
function some<Name extends string, T extends z.ZodType>(
  names: readonly Name[],
  value: T,
): z.ZodObject<Record<Name, z.ZodOptional<T>>, z.core.$strict> {
  const shape = Object.fromEntries(names.map((name) => [name, value.optional()]));
  return z.strictObject(shape as Record<Name, z.ZodOptional<T>>);
}

const keyframeClipSchema = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(KEYFRAME_VERSION),
  name: nameSchema.optional(),
  ...timelineFields,
  speed: z.number().min(0).max(100).optional().describe("For locomotion in place: the ground speed in legs a second."),
  keys: keyList(z.strictObject({
    ...keyFields,
    root: vectorSchema.optional().describe("The hips' offset from standing, in legs (thigh plus shin)."),
    bones: some(HUMAN_BONES, rotationSchema).optional().describe("Local rotations from the T-pose."),
    values: z.record(nameSchema, amountSchema).optional().describe("Named values, such as VRM expressions."),
  })),
  proportions: some(BODY_BONES, z.number().min(-0.9).max(0.9)).optional().describe(
    "For height correction: the share of its length that each bone gains at alpha 1.",
  ),
}).superRefine((clip, context) => {
  checkTimes(clip, context);
  if (clip.proportions && durationOf(clip) > 0) {
    const message = "a clip with proportions is one frame; put the motion in a clip of its own";
    context.addIssue({ code: "custom", path: ["proportions"], input: clip.proportions, message });
  }
});

/** `json` is parsed, and unchecked. `name` is used if it has none of its own. Refuses with `invalid-clip`. */
export function keyframeMotion(json: unknown, name: string): Motion {
  const file = parseOrRefuse(keyframeClipSchema, json, "invalid-clip", "clip field"), { proportions } = file;
  const root = gatherKeys(file, (key) => key.root ? [["root", key.root]] : []).get("root");
  const bones = gatherKeys(
    file,
    (key) => HUMAN_BONES.flatMap((bone) => key.bones?.[bone] ? [[bone, toRotation(key.bones[bone])] as const] : []),
  );
  const values = gatherKeys(file, (key) => Object.entries(key.values ?? {}).map(([name, value]) => [name, [value]]));
  if (!root && !proportions && bones.size + values.size === 0) {
    throw invalidClip('The clip keys nothing: give "keys" with "bones", "root" or "values", or give "proportions".');
  }
  return motionOf({
    name: file.name ?? name,
    duration: durationOf(file),
    times: file.keys.map(({ time }) => time),
    speed: file.speed,
    proportions: proportions && Float32Array.from(BODY_BONES, (bone) => proportions[bone] ?? 0),
    at: (time): ClipPose => ({
      root: root && vec3.read(sampleKeys(root, time)),
      rotations: Object.fromEntries([...bones].map(([bone, keys]) => [bone, quat.read(sampleKeys(keys, time))])),
      values: sampleValues(values, time),
    }),
  });
}

export const clipFromKeyframes = (json: unknown, name: string, warn?: Warn): Clip =>
  buildClips([keyframeMotion(json, name)], warn)[0];
