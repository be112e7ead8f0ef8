// Making exports, and the truth to hold them against.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Object3D, Quaternion, Vector3 } from "three";
import { simulateFrames } from "../../../src/capture/simulator/simulator.ts";
import { readModelFiles } from "../../../src/cli/model-files.ts";
import { exportPoses } from "../../../src/export/export.ts";
import { extrasFor } from "../../../src/export/formats.ts";
import { solvedPose } from "./solved.ts";
import { builtInRig } from "../../../src/rig/built-in.ts";
import { readRig } from "../../../src/rig/load.ts";
import { exportInput } from "../../../src/export/convert.ts";
import { readData, REAL_RIGS } from "../../rig/support/real-rigs.ts";
import { sharedPath } from "../../support/needs.ts";

export const MANNEQUIN = { rig: builtInRig("mannequin") };

export function realCharacter(name) {
  const bytes = readData(REAL_RIGS[name]), model = readModelFiles(sharedPath(`data/${REAL_RIGS[name]}`), bytes);
  return { rig: readRig(bytes, { name }), model };
}

/** 24 s of waving, walking, squatting and jumping, at a rate that keeps the tests quick. */
export const routine = (options = {}) => [...simulateFrames({ rate: 3, noise: 1, ...options })];

async function collect(exported) {
  const files = [];
  for (const { person, bytes } of exported.files) {
    const whole = new Uint8Array(Buffer.concat(await Array.fromAsync(bytes)));
    files.push({ person, bytes: whole, text: new TextDecoder().decode(whole) });
  }
  return { ...files[0], files, warnings: exported.warnings };
}

/** The first file's `bytes` and `text`, all the `files`, and the `warnings`. */
export async function exportOf(recording, options = {}, character = MANNEQUIN, stash = undefined) {
  const bytes = recording instanceof Uint8Array ? recording : new TextEncoder().encode(JSON.stringify(recording));
  return collect(await exportInput([bytes], character, options, stash));
}

export const documentOf = async (recording, options, character) =>
  JSON.parse((await exportOf(recording, options, character)).text);

/** Exports a pose document that a test has written or changed, as a scene's would be. */
export async function exportDocument({ frames, floor, warnings, ...header }, format, characters) {
  const { normalization } = extrasFor(format),
    solved = frames.map((frame) => ({
      ...frame,
      poses: frame.poses.map((pose) => solvedPose(pose, characters[pose.rig ?? header.rig]?.rig, normalization)),
    }));
  const request = { format, characters: new Map(Object.entries(characters)) };
  return collect(await exportPoses({ header, summary: { floor, warnings } }, [{ batches: [solved] }], request));
}

export const worldOf = (object) => ({
  position: object.getWorldPosition(new Vector3()),
  rotation: object.getWorldQuaternion(new Quaternion()).normalize(),
});

/** What a client that assigns the pose sees: each animated bone in the world, after `turn` radians about Y. */
export function truthOf(document, pose, turn = 0) {
  const { skeleton, animated } = document.rigs?.[pose.rig] ?? document, world = new Object3D(), root = new Object3D();
  world.add(root).rotateY(turn);
  if (pose.root) {
    root.position.fromArray(pose.root.position);
    root.quaternion.fromArray(pose.root.rotation);
  }
  const nodes = skeleton.map(() => new Object3D());
  skeleton.forEach(({ parent, translation, rotation, scale }, i) => {
    (nodes[parent] ?? root).add(nodes[i]);
    nodes[i].position.fromArray(pose.translations?.[i] ?? translation);
    nodes[i].quaternion.fromArray(rotation);
    nodes[i].scale.fromArray(scale);
  });
  nodes[Math.max(skeleton.findIndex(({ humanoid }) => humanoid === "hips"), 0)].position.fromArray(pose.hips);
  animated.forEach((entry, i) => nodes[entry].quaternion.fromArray(pose.rotations, 4 * i).normalize());
  return animated.map((entry) => ({ ...skeleton[entry], ...worldOf(nodes[entry]) }));
}

export const bvhName = ({ name, humanoid }, names) =>
  [name.replace(/[:.]/g, "_"), humanoid].find((candidate) => names.includes(candidate));

/**
 * Holds a reader's bones within 1 mm and 0.1° of the document's at each frame. `read(time, frame)` gives a function from
 * a skeleton entry to its world transform. Where the reader has bone axes of its own, `ownAxes` compares how far each
 * bone has turned since the first frame; the positions pin down the rest.
 */
export function assertMotion(document, read, { id, turn = 0, ownAxes = false, label = "" } = {}) {
  const axes = [];
  let compared = 0;
  document.frames.forEach(({ time, poses }, frame) => {
    const pose = poses.find((pose) => id === undefined || pose.id === id);
    if (!pose) return;
    const find = read(time - document.frames[0].time, frame);
    truthOf(document, pose, turn).forEach((truth, i) => {
      const { position, rotation } = find(truth), place = `${label} ${truth.name} at ${time} s`;
      axes[i] ??= ownAxes ? rotation.clone().invert().multiply(truth.rotation) : new Quaternion();
      const millimetres = 1000 * position.distanceTo(truth.position);
      const degrees = rotation.clone().multiply(axes[i]).angleTo(truth.rotation) * 180 / Math.PI;
      assert.ok(millimetres < 1 && degrees < 0.1, `${place} is ${millimetres} mm and ${degrees}° off`);
      compared++;
    });
  });
  assert.ok(compared > 0);
}
