// The ways in which real rigs stray from a tidy hierarchy, done to a `Figure`, and a skin to show which joints count.
import { Buffer } from "node:buffer";
import { Matrix4, Quaternion, Vector3 } from "three";
import { BONE_PARENTS } from "../../../src/pose/humanoid.ts";
import { encode, toGltf } from "./rigs.ts";

const SIDES = ["left", "right"];

/** The joint and all that hang from it, depth first. */
export function below(joint, found = []) {
  found.push(joint);
  for (const child of joint.children) below(child, found);
  return found;
}

export function hang(joint, parent) {
  joint.parent.children.splice(joint.parent.children.indexOf(joint), 1);
  (joint.parent = parent).children.push(joint);
}

/** Gives each joint that is no end marker a tube of mesh: to its next joint, or a stub if it has none. */
export function addFlesh(figure) {
  for (const joint of below(figure.bones.hips).filter((joint) => joint.bone || joint.children.length > 0)) {
    const { bone = "", position, parent } = joint, onward = position.clone().sub(parent.position).setLength(1);
    const next = joint.children.find((child) => below(child).some((it) => BONE_PARENTS[it.bone] === bone)) ??
      joint.children[0];
    const to = bone === "head"
      ? position.clone().add(new Vector3(0, 0.2, 0))
      : /Hand$/.test(bone) || !next
      ? position.clone().addScaledVector(onward, /Hand$/.test(bone) ? 0.13 : 0.03)
      : next.position.clone();
    const radius = /hips|spine|hest|head/.test(bone) ? 0.11 : /Arm|Hand$|Leg|Foot/.test(bone) ? 0.04 : 0.008;
    if (to.distanceTo(position) > 0) joint.flesh = [{ from: position.clone(), to, radius }];
  }
}

/** Each changes a figure that has its flesh. Afterwards `figure.bones` is still the right map. */
export const FAULTS = {
  "feet hang from the root or from a control"(figure, roll) {
    const [hasControls, hasEnds] = [0.5, 0.5].map(roll.chance);
    for (const side of SIDES) {
      const foot = figure.bones[`${side}Foot`];
      if (!foot) continue;
      if (hasEnds) figure.add(foot.parent, foot.position);
      hang(foot, hasControls ? figure.add(figure.root, foot.position) : figure.root);
    }
  },
  "hands hang from the root"(figure) {
    for (const side of SIDES) if (figure.bones[`${side}Hand`]) hang(figure.bones[`${side}Hand`], figure.root);
  },
  "legs hang beside the hips"(figure) {
    for (const side of SIDES) hang(figure.bones[`${side}UpperLeg`], figure.root);
  },
  "arms have no parent"({ bones, root }) {
    for (const side of SIDES) hang(bones[`${side}Shoulder`] ?? bones[`${side}UpperArm`], root);
  },
  "bones are dropped"(figure, roll) {
    const parts = roll.pick([["Hand"], ["Foot"], ["Hand", "Foot"], ["Hand", "LowerArm", "Foot", "LowerLeg"], ["neck"]]);
    for (const bone of parts.flatMap((part) => part === "neck" ? part : SIDES.map((side) => side + part))) {
      const joint = figure.bones[bone];
      if (!joint) continue;
      const gone = bone === "neck" ? [joint] : below(joint), heir = figure.bones[BONE_PARENTS[bone]] ?? joint.parent;
      heir.flesh = [heir, ...gone].flatMap(({ flesh = [] }) => flesh);
      if (bone === "neck") { for (const child of [...joint.children]) hang(child, joint.parent); }
      joint.parent.children.splice(joint.parent.children.indexOf(joint), 1);
      for (const each of gone) delete figure.bones[each.bone];
    }
  },
  "helpers sit at the pelvis's centre"(figure) {
    for (const side of SIDES) {
      const thigh = figure.bones[`${side}UpperLeg`], helper = figure.add(thigh.parent, figure.bones.hips.position);
      helper.name = `${side}HipJoint`;
      thigh.name = `${side}Hip`;
      hang(thigh, helper);
    }
  },
  "an unweighted copy has the best names"(figure) {
    const copy = (joint, parent) => {
      const twin = Object.assign(figure.add(parent, joint.position), { name: joint.bone });
      if (joint.bone) joint.name = `skin_${Object.keys(figure.bones).indexOf(joint.bone)}`;
      for (const child of joint.children) copy(child, twin);
    };
    for (const top of [...figure.root.children]) copy(top, figure.root);
  },
  "names mislead"({ bones }, roll) {
    const words = roll.pick([
      { UpperArm: "Shoulder", LowerArm: "Arm", UpperLeg: "Leg", LowerLeg: "Knee", Shoulder: "Bone" },
      { Shoulder: "Arm", UpperArm: "Arm1", LowerArm: "Arm2", Hand: "Arm3", UpperLeg: "Leg1", LowerLeg: "Leg2" },
      { LowerArm: "Hand", Hand: "Palm", LowerLeg: "Foot", Foot: "Shoe" },
    ]);
    for (const side of SIDES) {
      for (const [part, word] of Object.entries(words)) if (bones[side + part]) bones[side + part].name = side + word;
    }
    if (bones.neck && roll.chance(0.5)) [bones.neck.name, bones.head.name] = ["Neck", roll.pick(["Neck1", "head_Top"])];
  },
};

/** Two rings of six vertices. The second is weighted to the flesh's `endsOn`, if it has one. */
function tube({ from, to, radius }) {
  const along = new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), to.clone().sub(from).normalize());
  const ring = (centre) =>
    [0, 1, 2, 3, 4, 5].map((i) =>
      new Vector3(Math.cos(i * Math.PI / 3), 0, Math.sin(i * Math.PI / 3)).applyQuaternion(along)
        .multiplyScalar(radius).add(centre)
    );
  const indices = [0, 1, 2, 3, 4, 5].flatMap((i) => [i, i + 6, (i + 1) % 6, (i + 1) % 6, i + 6, (i + 1) % 6 + 6]);
  return { points: [...ring(from), ...ring(to)], indices };
}

/** The figure as a skinned .gltf. With `isNamed`, bones that have no other name get their humanoid one. */
export function toSkinned(figure, roll, { isNamed = false, world = new Quaternion(), unit = 1 } = {}) {
  const made = figure.toNodes(roll, { world, unit }), joints = below(figure.root);
  const nodes = made.nodes.map((node) => ({ ...node })), positions = [], influences = [], indices = [];
  for (const joint of joints) {
    if (isNamed) nodes[joint.node].name = joint.name ?? joint.bone ?? nodes[joint.node].name;
    for (const flesh of joint.flesh ?? []) {
      const { points, indices: corners } = tube(flesh);
      indices.push(...corners.map((i) => i + positions.length / 3));
      points.forEach((point, i) => {
        positions.push(...point.applyQuaternion(world).multiplyScalar(unit));
        influences.push(joints.indexOf(i >= 6 && flesh.endsOn || joint), 0, 0, 0);
      });
    }
  }
  const arrays = [
    [new Float32Array(positions), "VEC3", 3, 5126],
    [new Uint16Array(influences), "VEC4", 4, 5123],
    [new Float32Array(influences.map((_, i) => +(i % 4 === 0))), "VEC4", 4, 5126],
    [new Uint32Array(indices), "SCALAR", 1, 5125],
    [new Float32Array(joints.flatMap(({ matrix }) => new Matrix4().copy(matrix).invert().elements)), "MAT4", 16, 5126],
  ];
  const gltf = toGltf([...nodes, { name: "mesh", parent: -1 }]);
  Object.assign(gltf.nodes.at(-1), { mesh: 0, skin: 0 });
  const json = {
    ...gltf,
    meshes: [{ primitives: [{ attributes: { POSITION: 0, JOINTS_0: 1, WEIGHTS_0: 2 }, indices: 3 }] }],
    skins: [{ joints: joints.map(({ node }) => node), inverseBindMatrices: 4 }],
    buffers: arrays.map(([{ buffer, byteLength }]) => (
      { byteLength, uri: `data:application/octet-stream;base64,${Buffer.from(buffer).toString("base64")}` }
    )),
    bufferViews: arrays.map(([{ byteLength }], buffer) => ({ buffer, byteLength })),
    accessors: arrays.map(([{ length }, type, width, componentType], bufferView) => (
      { bufferView, type, componentType, count: length / width }
    )),
  };
  return { ...made, nodes, json, bytes: encode(json) };
}
