// Scenes as a client sees them: poses assigned to three.js nodes, which do their own forward kinematics.
import assert from "node:assert/strict";
import { Quaternion, Vector3 } from "three";
import { toPoseFrame } from "../../src/retarget/solved.ts";
import { Scene } from "../../src/stage/scene/scene.ts";
import { threeNode } from "../support/three-node.ts";

export const example = (name) =>
  JSON.parse(Deno.readTextFileSync(new URL(`../../examples/scenes/${name}.json`, import.meta.url)));

/** A scene of one character, "a". Its `clips` are lists of keys, or one key, and its `commands` are all for it. */
export function solo({ clips = {}, commands = [], items, sources, ...character }, options) {
  const inline = (keys) => ({ inline: { version: 1, keys: Array.isArray(keys) ? keys : [{ time: 0, ...keys }] } });
  return Scene.from({
    version: 1,
    clips: Object.fromEntries(Object.entries(clips).map(([name, keys]) => [name, inline(keys)])),
    items: sources,
    characters: [{ id: "a", items, ...character }],
    commands: commands.map((command) => ({ id: "a", ...command })),
  }, options);
}

export const frameAt = (scene, time, options) => toPoseFrame(scene.frame(time, options));

/** The pose's nodes by humanoid bone, or by name where they have none. */
export function assign(header, pose) {
  const { skeleton, animated } = pose.rig ? header.rigs[pose.rig] : header, model = threeNode(), nodes = [];
  if (pose.root) {
    model.position.fromArray(pose.root.position);
    model.quaternion.fromArray(pose.root.rotation);
  }
  skeleton.forEach(({ parent, translation, rotation, scale }, entry) => {
    const node = threeNode();
    node.position.fromArray(pose.translations?.[entry] ?? translation);
    node.quaternion.fromArray(rotation);
    node.scale.fromArray(pose.scales?.[entry] ?? scale);
    (nodes[parent] ?? model).add(node);
    nodes.push(node);
  });
  animated.forEach((entry, slot) => nodes[entry].quaternion.fromArray(pose.rotations, 4 * slot));
  nodes[Math.max(skeleton.findIndex(({ humanoid }) => humanoid === "hips"), 0)].position.fromArray(pose.hips);
  model.updateMatrixWorld(true);
  return Object.fromEntries(skeleton.map(({ humanoid, name }, entry) => [humanoid ?? name, nodes[entry]]));
}

export const posed = (scene, time, index = 0) => assign(scene.header, frameAt(scene, time).poses[index]);
export const place = (node) => node.getWorldPosition(new Vector3());
export const turn = (node) => node.getWorldQuaternion(new Quaternion());

/** A mannequin bone's local turn about Y, in degrees. */
export function yawOf({ quaternion: { y, w } }) {
  return 2 * Math.atan2(w < 0 ? -y : y, Math.abs(w)) * 180 / Math.PI;
}

export function assertNear(actual, expected, tolerance, what = "") {
  const found = typeof actual === "number" ? [actual] : [...actual];
  const wanted = typeof expected === "number" ? [expected] : [...expected];
  assert.equal(found.length, wanted.length);
  found.forEach((value, i) =>
    assert.ok(
      Math.abs(value - wanted[i]) <= tolerance,
      `${what} [${i}]: ${value} is not within ${tolerance} of ${wanted[i]}`,
    )
  );
}
