// Making exports, and the truth to hold them against.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Matrix4, Quaternion, Vector3 } from "three";
import { simulateFrames } from "../../../src/capture/simulator/simulator.ts";
import { readModelFiles } from "../../../src/cli/model-files.ts";
import { exportPoses } from "../../../src/export/export.ts";
import { extrasFor } from "../../../src/export/formats.ts";
import { solvedPose } from "./solved.ts";
import { builtInRig } from "../../../src/rig/built-in.ts";
import { hasModel } from "../../../src/rig/rig.ts";
import { exportInput } from "../../../src/export/convert.ts";
import { readData, readRealRig, REAL_RIGS } from "../../rig/support/real-rigs.ts";
import { sharedPath } from "../../support/needs.ts";

export const MANNEQUIN = { rig: builtInRig("mannequin") };

const characters = new Map();

/** A real model by its path in the shared data. A test file reads each once, so its tests must not change it. */
export function characterAt(path) {
  if (!characters.has(path)) {
    const rig = readRealRig(path);
    const model = hasModel(rig) ? readModelFiles(sharedPath(`data/${path}`), readData(path)) : undefined;
    characters.set(path, { rig, model });
  }
  return characters.get(path);
}

export const realCharacter = (name) => characterAt(REAL_RIGS[name]);

/** 24 s of waving, walking, squatting and jumping, at a rate that keeps the tests quick. */
export const routine = (options = {}) => [...simulateFrames({ rate: 3, noise: 1, ...options })];

/** Decoded when it is asked for, since most files are large and binary. */
const withText = (file) => Object.defineProperty(file, "text", { get: () => new TextDecoder().decode(file.bytes) });

async function collect(exported) {
  const files = [];
  for (const { person, bytes } of exported.files) {
    files.push(withText({ person, bytes: new Uint8Array(Buffer.concat(await Array.fromAsync(bytes))) }));
  }
  return withText({ ...files[0], files, warnings: exported.warnings });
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

function partsOf(matrix) {
  const position = new Vector3(), rotation = new Quaternion();
  matrix.decompose(position, rotation, new Vector3());
  return { position, rotation: rotation.normalize() };
}

export function worldOf(object) {
  object.updateWorldMatrix(true, false);
  return partsOf(object.matrixWorld);
}

/** What a client that assigns the pose sees: each animated bone in the world, after `turn` radians about Y. */
export function truthOf(document, pose, turn = 0) {
  const { skeleton, animated } = document.rigs?.[pose.rig] ?? document, world = [];
  const [position, rotation, scale] = [new Vector3(), new Quaternion(), new Vector3(1, 1, 1)];
  if (pose.root) position.fromArray(pose.root.position), rotation.fromArray(pose.root.rotation);
  const root = new Matrix4().makeRotationY(turn).multiply(new Matrix4().compose(position, rotation, scale));
  const hips = Math.max(skeleton.findIndex(({ humanoid }) => humanoid === "hips"), 0);
  skeleton.forEach((node, entry) => {
    const slot = animated.indexOf(entry);
    position.fromArray(entry === hips ? pose.hips : pose.translations?.[entry] ?? node.translation);
    if (slot < 0) rotation.fromArray(node.rotation);
    else rotation.fromArray(pose.rotations, 4 * slot).normalize();
    const local = new Matrix4().compose(position, rotation, scale.fromArray(node.scale));
    world.push(local.premultiply(world[node.parent] ?? root));
  });
  return animated.map((entry) => Object.assign({}, skeleton[entry], partsOf(world[entry])));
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
      const { position, rotation } = find(truth);
      axes[i] ??= ownAxes ? rotation.clone().invert().multiply(truth.rotation) : new Quaternion();
      const millimetres = 1000 * position.distanceTo(truth.position);
      const degrees = rotation.clone().multiply(axes[i]).angleTo(truth.rotation) * 180 / Math.PI;
      if (!(millimetres < 1 && degrees < 0.1)) {
        assert.fail(`${label} ${truth.name} at ${time} s is ${millimetres} mm and ${degrees}° off`);
      }
      compared++;
    });
  });
  assert.ok(compared > 0);
}
