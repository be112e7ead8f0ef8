// The mannequin's skeleton with a speck of mesh on each joint, bound at rest and saved in a pose, as exporters write it.
import { Euler, Matrix4, Object3D, Quaternion, Vector3 } from "three";
import { builtInRig } from "../../../src/rig/built-in.ts";
import { joinBytes } from "../../../src/text/bytes.ts";

const { nodes: NODES, bones: BONES } = builtInRig("mannequin");
const ABOVE_FLOOR = new Vector3(-Infinity, 0, -Infinity);
const boneAt = (i) => Object.keys(BONES).find((bone) => BONES[bone] === i) ?? NODES[i].name;

/** Degrees about X, Y and Z. */
export const rotationOf = (degrees) =>
  new Quaternion().setFromEuler(new Euler(...degrees.map((d) => d * Math.PI / 180)));
export const matrixOf = ({ at = [0, 0, 0], turn = [0, 0, 0], scale = 1 }) =>
  new Matrix4().compose(
    new Vector3(...at),
    rotationOf(turn),
    new Vector3(...scale.length ? scale : [scale, scale, scale]),
  );

/** By bone: a `turn` and a `shift` in the world, made from the root down. */
export const MID_STRIDE = {
  hips: { turn: [8, 25, -4], shift: [0.2, -0.06, 0.3] },
  spine: { turn: [20, 0, 5] },
  chest: { turn: [15, -10, 0] },
  neck: { turn: [-10, 0, 10] },
  head: { turn: [0, 45, 0] },
  leftShoulder: { turn: [0, 0, 15] },
  leftUpperArm: { turn: [30, 0, -70] },
  leftLowerArm: { turn: [-60, 0, 0] },
  rightUpperArm: { turn: [0, 40, 50] },
  rightHand: { turn: [50, 0, 0] },
  leftUpperLeg: { turn: [-50, 0, 0] },
  leftLowerLeg: { turn: [70, 0, 0] },
  rightFoot: { turn: [-15, 0, 0] },
};

/** By name, parents first. Each joint has axes of its own. */
function skeleton({ armature = {}, root = false, looseFeet = false }, pose) {
  const top = new Object3D(), objects = { Armature: top }, places = [];
  top.applyMatrix4(matrixOf(armature));
  const add = (name, parent, at, turn) => {
    const object = objects[name] = new Object3D();
    object.applyMatrix4(matrixOf({ at: at.toArray(), turn, scale: armature.scale }));
    parent.attach(object);
  };
  if (root) add("Root", top, new Vector3(), [-90, 0, 0]);
  NODES.forEach(({ parent, translation }, i) => {
    places[i] = new Vector3(...translation).add(places[parent] ?? new Vector3());
    add(boneAt(i), parent < 0 ? objects.Root ?? top : objects[boneAt(parent)], places[i], [37 * i, 11 * i, 90]);
  });
  for (const [name, object] of Object.entries(objects).filter(([name]) => name in pose)) {
    const { parent } = object, { turn = [0, 0, 0], shift = [0, 0, 0], stretch = 1 } = pose[name];
    object.position.multiplyScalar(stretch);
    new Object3D().attach(object);
    object.quaternion.premultiply(rotationOf(turn));
    object.position.add(new Vector3(...shift));
    parent.attach(object);
  }
  if (looseFeet) { for (const foot of [objects.leftFoot, objects.rightFoot]) objects.Root.attach(foot); }
  top.updateMatrixWorld(true);
  return objects;
}

/**
 * Each of `skins` has the joints that it `lists`, of which it `weights` some. Its vertices are in `space`, as `boundIn` a
 * pose. `spoil` may replace a joint's matrix. `rest` has each node's world matrix at rest, by name.
 */
export function posedFigure({ pose = MID_STRIDE, skins = [{}], ...build } = {}) {
  const saved = skeleton(build, pose), names = Object.keys(saved), pieces = [];
  const json = {
    asset: { version: "2.0" },
    meshes: [],
    skins: [],
    accessors: [],
    bufferViews: [],
    scenes: [{ nodes: [0] }],
  };
  json.nodes = Object.values(saved).map(({ position, quaternion, children }, i, all) => ({
    name: names[i],
    translation: position.toArray(),
    rotation: quaternion.toArray(),
    ...i === 0 && { scale: all[0].scale.toArray() },
    children: children.map((child) => all.indexOf(child)),
  }));
  const add = (array, type, width, componentType = 5126) => {
    const byteOffset = pieces.reduce((sum, { length }) => sum + length, 0);
    const bufferView = json.bufferViews.push({ buffer: 0, byteOffset, byteLength: array.byteLength }) - 1;
    pieces.push(new Uint8Array(array.buffer));
    return json.accessors.push({ bufferView, type, componentType, count: array.length / width }) - 1;
  };
  for (const { lists = /./, weights = /^(?!Root)/, space = {}, meshNode = {}, boundIn = {}, spoil } of skins) {
    const bound = skeleton(build, boundIn), toWorld = matrixOf(space), toMesh = toWorld.clone().invert();
    const joints = names.slice(1).filter((name) => lists.test(name));
    const corners = joints.filter((name) => weights.test(name)).flatMap((name) =>
      [[0.02, 0, 0], [0, 0, 0.02], [0, -0.02, 0]].map((corner) => ({
        at: bound[name].getWorldPosition(new Vector3()).add(new Vector3(...corner)).max(ABOVE_FLOOR).applyMatrix4(
          toMesh,
        ),
        joint: joints.indexOf(name),
      }))
    );
    const attributes = {
      POSITION: add(new Float32Array(corners.flatMap(({ at }) => at.toArray())), "VEC3", 3),
      JOINTS_0: add(new Uint16Array(corners.flatMap(({ joint }) => [joint, 0, 0, 0])), "VEC4", 4, 5123),
      WEIGHTS_0: add(new Float32Array(corners.flatMap(() => [1, 0, 0, 0])), "VEC4", 4),
    };
    const binds = joints.flatMap((name) => {
      const matrix = bound[name].matrixWorld.clone().invert().multiply(toWorld);
      return (spoil?.(name, matrix) ?? matrix).elements;
    });
    const inverseBindMatrices = add(new Float32Array(binds), "MAT4", 16);
    const skin = json.skins.push({ joints: joints.map((name) => names.indexOf(name)), inverseBindMatrices }) - 1;
    const mesh = json.meshes.push({ primitives: [{ attributes }] }) - 1;
    json.scenes[0].nodes.push(json.nodes.push({ mesh, skin, matrix: matrixOf(meshNode).elements }) - 1);
  }
  const binary = joinBytes(pieces);
  json.buffers = [{ byteLength: binary.length }];
  const rest = Object.fromEntries(Object.entries(skeleton(build, {})).map(([name, each]) => [name, each.matrixWorld]));
  return { json, binary, rest };
}
