import * as B from "../../kernels/blend-layout.ts";
import { GOAL_ROTATION, GOAL_STRIDE } from "../../kernels/layout.ts";
import { HUMAN_BONES, type HumanBone } from "../../pose/humanoid.ts";
import { type Clip, keyStride, rotationAt } from "./clip.ts";

const mirroredName = (name: string): string =>
  name.replace(
    /^left|^right|Left$|Right$/,
    (side) => ({ left: "right", right: "left", Left: "Right", Right: "Left" })[side]!,
  );

const OPPOSITES = HUMAN_BONES.map((bone) => HUMAN_BONES.indexOf(mirroredName(bone) as HumanBone));

/** Reflects a clip in the plane x = 0: travel and rotations reverse, and the sides change places, `blinkLeft` too. */
export function mirrorClip(clip: Clip): Clip {
  const { keys: from, boneCount } = clip, keys = from.slice();
  for (let key = 0; key < keys.length; key += keyStride(boneCount)) {
    keys[key + B.KEY_ROOT] = -from[key + B.KEY_ROOT];
    for (let i = 0; i < 4; i++) keys[key + B.KEY_CONTACTS + i] = from[key + B.KEY_CONTACTS + (i ^ 1)];
    for (let i = 0; i < GOAL_STRIDE; i++) {
      // A position's x changes sign, and an axis's y and z.
      const isX = i % 6 < 2, isPosition = i < GOAL_ROTATION;
      keys[key + B.KEY_GOALS + i] = (isX === isPosition ? -1 : 1) * from[key + B.KEY_GOALS + (i ^ 1)];
    }
    for (let bone = 0; bone < boneCount; bone++) {
      const to = key + rotationAt(bone), at = key + rotationAt(OPPOSITES[bone]);
      keys[to] = from[at], keys[to + 4] = -from[at + 4], keys[to + 8] = -from[at + 8], keys[to + 12] = from[at + 12];
    }
  }
  const values = new Map(
    [...clip.values].map(([name, row]) => [/^(blink|look)/.test(name) ? mirroredName(name) : name, row]),
  );
  return { ...clip, keys, keyedBones: Uint8Array.from(OPPOSITES, (bone) => clip.keyedBones[bone]), values };
}
