// Plays a clip on a rig by plain forward kinematics, sharing nothing with the kernels.
import * as quat from "../../src/math/quat.ts";
import * as vec3 from "../../src/math/vec3.ts";
import { sampleClip, worldRotations } from "../../src/motion/clips/clip.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { BODY_BONES, HUMAN_BONES } from "../../src/pose/humanoid.ts";
import { TPose } from "../../src/rig/t-pose.ts";

export const MANNEQUIN = new TPose(builtInRig("mannequin"));
export const degrees = (radians) => radians * 180 / Math.PI;
export const bytesOf = (value) => new TextEncoder().encode(typeof value === "string" ? value : JSON.stringify(value));

/** Each bone's joint and rotation in neutral space, in the rig's units. `stretch` scales each body bone's length. */
export function play(clip, time, rest = MANNEQUIN, stretch = BODY_BONES.map(() => 1)) {
  const pose = sampleClip(clip, time), turn = worldRotations(pose), at = {};
  const scaleOf = (bone) => stretch[BODY_BONES.indexOf(bone)] ?? 1;
  for (const bone of HUMAN_BONES.filter((bone) => rest.has(bone))) {
    const carrier = rest.humanoidParent(bone);
    at[bone] = carrier
      ? vec3.add(at[carrier], quat.rotate(turn[carrier], vec3.scale(rest.offset(bone), scaleOf(carrier))))
      : vec3.ZERO;
  }
  const root = vec3.scale(vec3.add(pose.root ?? vec3.ZERO, vec3.Y), rest.legLength * scaleOf("leftUpperLeg"));
  const shift = vec3.sub(vec3.add(root, [0, rest.ankleHeight, 0]), vec3.lerp(at.leftUpperLeg, at.rightUpperLeg, 0.5));
  for (const bone in at) at[bone] = vec3.add(at[bone], shift);
  return { at, turn, point: (bone, offset) => vec3.add(at[bone], quat.rotate(turn[bone], offset)) };
}

/** The long bones, each as its two joints. */
export const LIMBS = ["left", "right"].flatMap((side) =>
  [["UpperArm", "LowerArm"], ["LowerArm", "Hand"], ["UpperLeg", "LowerLeg"], ["LowerLeg", "Foot"]]
    .map((joints) => joints.map((joint) => side + joint))
);

export function glbOf(json, binary) {
  const text = bytesOf(json), [first, second] = [text, binary].map(({ length }) => Math.ceil(length / 4) * 4);
  const file = new Uint8Array(28 + first + second), words = new Uint32Array(file.buffer);
  words.set([0x46546c67, 2, file.length, first, 0x4e4f534a]);
  file.fill(32, 20, 20 + first).set(text, 20);
  words.set([second, 0x004e4942], 5 + first / 4);
  file.set(binary, 28 + first);
  return file;
}
