// Rigs built in code, and the files that hold them.
import assert from "node:assert/strict";
import { BONE_PARENTS, CORE_BONES } from "../../../src/pose/humanoid.ts";
import { readRig } from "../../../src/rig/load.ts";
import { worldTransforms } from "../../../src/rig/rig.ts";

export const encode = (value) => new TextEncoder().encode(typeof value === "string" ? value : JSON.stringify(value));

/** Nodes as rig JSON, loaded. */
export const loadNodes = (nodes, boneMap?) =>
  readRig(encode({ version: 1, skeleton: nodes }), { name: "test", boneMap });

export const anonymous = (nodes) => nodes.map((node, i) => ({ ...node, name: `joint_${i}` }));

/** Bone to node name. */
export const namesOf = (report) => Object.fromEntries(report.bones.map(({ bone, node }) => [bone, node]));

/** The error that `action` throws. */
export function refusal(action) {
  try {
    action();
  } catch (error) {
    assert.equal(error.name, "PosewireError", error.stack);
    return error;
  }
  assert.fail("nothing was refused");
}

export function toGltf(nodes) {
  const children = Map.groupBy(nodes.keys(), (i) => nodes[i].parent);
  return {
    asset: { version: "2.0" },
    scenes: [{ nodes: [...nodes.keys()].filter((i) => nodes[i].parent < 0) }],
    nodes: nodes.map(({ name, translation, rotation, scale }, i) => (
      { name, translation, rotation, scale, children: children.get(i) ?? [] }
    )),
  };
}

export function toGlb(gltf) {
  const json = encode(gltf), padded = Math.ceil(json.length / 4) * 4, bytes = new Uint8Array(20 + padded).fill(32);
  bytes.set(new Uint8Array(Uint32Array.of(0x46546c67, 2, bytes.length, padded, 0x4e4f534a).buffer));
  bytes.set(json, 20);
  return bytes;
}

/** Where each joint of a plain body rests, on the left side. */
// deno-fmt-ignore
const PLACES = {
  root: [0, 0, 0], hips: [0, 0.95, 0], spine: [0, 1.05, 0], chest: [0, 1.18, 0], upperChest: [0, 1.31, 0],
  neck: [0, 1.48, 0], head: [0, 1.58, 0], Shoulder: [0.03, 1.43, 0], UpperArm: [0.18, 1.43, 0],
  LowerArm: [0.46, 1.43, 0], Hand: [0.72, 1.43, 0], UpperLeg: [0.09, 0.92, 0], LowerLeg: [0.09, 0.5, 0],
  Foot: [0.09, 0.08, 0], Toes: [0.09, 0.02, 0.13],
  ThumbMetacarpal: [0.74, 1.42, 0.02], ThumbProximal: [0.77, 1.42, 0.05], ThumbDistal: [0.79, 1.42, 0.07],
  IndexProximal: [0.81, 1.43, 0.03], IndexIntermediate: [0.85, 1.43, 0.03], IndexDistal: [0.88, 1.43, 0.03],
  LittleProximal: [0.8, 1.43, -0.04], LittleIntermediate: [0.83, 1.43, -0.04], LittleDistal: [0.85, 1.43, -0.04],
};

/**
 * Builds nodes from lines such as `Hips > #Thigh=UpperLeg > #Twist > #Shin=LowerLeg`, each a chain that hangs from its
 * first node. `#` stands for each of `sides`. `=Bone` is the expected mapping, and places the node as on a plain body;
 * `@Bone` only places it. A node with neither lies halfway to the next, or just past its parent.
 */
export function sketch(lines, sides = ["Left", "Right"]) {
  const nodes = [], positions = [], expected = {};
  for (const [i, side] of ["left", "right"].entries()) {
    for (const line of lines) {
      const steps = line.replaceAll("#", sides[i]).split(" > ").map((step) => step.split(/([=@])/));
      const at = (place) => PLACES[place].map((value, axis) => axis === 0 && i === 1 ? -value : value);
      let parent = -1;
      steps.forEach(([name, sign, place], k) => {
        if (!nodes.some((node) => node.name === name)) {
          const from = positions[parent] ?? [0, 0, 0], next = steps[k + 1]?.[2];
          const position = place
            ? at(place)
            : from.map((value, axis) => next ? (value + at(next)[axis]) / 2 : value * 1.02);
          positions.push(position);
          const translation = position.map((value, axis) => value - from[axis]);
          nodes.push({ name, parent, translation, rotation: [0, 0, 0, 1], scale: [1, 1, 1] });
          if (sign === "=") expected[/^[A-Z]/.test(place) ? side + place : place] = name;
        }
        parent = nodes.findIndex((node) => node.name === name);
      });
    }
  }
  return { nodes, expected };
}

/** What the rest of Posewire relies on in any rig. */
export function assertKeepsContract({ nodes, bones, impliedJoints = {} }) {
  const world = worldTransforms(nodes), jointOf = (bone) => world[bones[bone]]?.position ?? impliedJoints[bone];
  nodes.forEach((node, i) => assert.ok(node.parent < i));
  for (const bone of CORE_BONES) {
    assert.ok(jointOf(bone)?.every(Number.isFinite), `${bone} has no joint`);
    assert.ok(bone in bones || !/hips|Upper/.test(bone), `${bone} has no node`);
    if (/Arm|Leg/.test(BONE_PARENTS[bone])) assert.notDeepEqual(jointOf(bone), jointOf(BONE_PARENTS[bone]));
  }
  assert.equal(new Set(Object.values(bones)).size, Object.keys(bones).length);
  for (const [bone, node] of Object.entries(bones)) {
    for (let parent = BONE_PARENTS[bone]; parent; parent = BONE_PARENTS[parent]) {
      for (let above = bones[parent] ?? -1; above >= 0; above = nodes[above].parent) {
        assert.notEqual(above, node, `${parent} is below ${bone}`);
      }
    }
  }
}
