// Poses go in through the virtual sensor and come out through three.js's scene graph, which shares no code with ours.
import assert from "node:assert/strict";
import { Object3D, Quaternion, Vector3 } from "three";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { placeLeg, rotationZ, tPose } from "../../src/capture/simulator/pose.ts";
import { Retargeter } from "../../src/retarget/retargeter.ts";
import { toPoseFrame } from "../../src/retarget/solved.ts";
import { builtInRig } from "../../src/rig/built-in.ts";

export { film } from "../capture/support.ts";

export const mannequin = builtInRig("mannequin");
export const [X, Y, Z] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
const DEGREE = Math.PI / 180;

export function retarget(frames, options = {}, rig = mannequin) {
  const retargeter = new Retargeter(rig, options);
  const solved = [...retargeter.push(chunkFromFrames(frames)), ...retargeter.finish()];
  return { ...retargeter.header, frames: solved.map(toPoseFrame), ...retargeter.summary };
}

/** Per frame and bone: its world position `at`, its world `rotation`, and its `turn` from rest. Null with nobody. */
export function play({ skeleton, animated, frames }, person = 0) {
  const objects = skeleton.map(({ translation, rotation, scale }) => {
    const object = new Object3D();
    object.position.fromArray(translation);
    object.quaternion.fromArray(rotation);
    object.scale.fromArray(scale);
    return object;
  });
  skeleton.forEach(({ parent }, i) => objects[parent]?.add(objects[i]));
  const roots = objects.filter(({ parent }) => !parent), scale = new Vector3();
  const inWorld = () => {
    for (const root of roots) root.updateMatrixWorld();
    return animated.map((i) => {
      const at = new Vector3(), rotation = new Quaternion();
      objects[i].matrixWorld.decompose(at, rotation, scale);
      return { at, rotation: rotation.normalize() };
    });
  };
  const rest = inWorld().map(({ at, rotation }) => ({ at, undo: rotation.invert() }));
  return frames.map(({ poses: { [person]: pose } }) => {
    if (!pose) return null;
    animated.forEach((i, slot) => {
      objects[i].quaternion.fromArray(pose.rotations, 4 * slot).normalize();
      if (skeleton[i].humanoid === "hips") objects[i].position.fromArray(pose.hips);
    });
    const bones = {};
    inWorld().forEach(({ at, rotation }, slot) => {
      const turn = rotation.clone().multiply(rest[slot].undo);
      bones[skeleton[animated[slot]].humanoid] = { at, rest: rest[slot].at, rotation, turn };
    });
    return bones;
  });
}

export const perform = (frames, options, rig) => play(retarget(frames, options, rig));

export const line = (bones, from, to) => bones[to].at.clone().sub(bones[from].at);
/** Where a bone has taken the direction that was `axis` at rest. */
export const carried = (bone, axis) => new Vector3(...axis).applyQuaternion(bone.turn);
export const degrees = (a, b) => new Vector3(...a).angleTo(new Vector3(...b)) / DEGREE;
export const degreesApart = (a, b) => a.angleTo(b) / DEGREE;

export const most = (list, measure) => Math.max(...list.map(measure));
export const spread = (list, measure) => most(list, measure) + most(list, (item, i) => -measure(item, i));
/** The greatest `measure(frame, previous frame)`. */
export const largestStep = (list, measure) => most(list.slice(1), (item, i) => measure(item, list[i]));

export function assertBelow(value, limit, what) {
  if (!(value < limit)) assert.fail(`${what}: ${value.toPrecision(3)} is not below ${limit}`);
}

export function assertNear(value, expected, tolerance, what) {
  if (Math.abs(value - expected) <= tolerance) return;
  assert.fail(`${what}: ${value.toPrecision(4)} is not ${expected} ± ${tolerance}`);
}

/** Standing with the arms hanging, but for the given world rotations. */
export const atEase = (turned = {}, rest = {}) =>
  tPose({ leftUpperArm: rotationZ(-80), rightUpperArm: rotationZ(80), ...turned }, rest);

/** Hips at `hips`, feet flat at their standing places unless given. */
export function onFeet(hips, left = [0.07, 0.1, 0.035], right = [-0.07, 0.1, 0.035], turned = {}) {
  return placeLeg(placeLeg(atEase(turned, { hips }), "left", left), "right", right);
}

/** The mannequin at another size, optionally in other units under a scaling node. */
export function resized(size, unit = 1) {
  const nodes = mannequin.nodes.map((node) => ({
    ...node,
    parent: node.parent + 1,
    translation: node.translation.map((value) => value * size / unit),
  }));
  const root = { name: "Units", parent: -1, translation: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [unit, unit, unit] };
  const bones = Object.fromEntries(Object.entries(mannequin.bones).map(([bone, node]) => [bone, node + 1]));
  return { ...mannequin, nodes: [root, ...nodes], bones };
}

export const jointsOf = (frame) => frame.bodies.find((body) => body.tracked).joints;
