// A simulated character and a simulated clip, laid out as Mixamo's downloads are: centimetres, `mixamorig:` names, a
// pre-rotation on each joint, two meshes on one skeleton, and an empty "Take 001" beside "mixamo.com".
import assert from "node:assert/strict";
import { encode as encodePng } from "fast-png";
import { Euler, Matrix4, Object3D, Quaternion, Vector3 } from "three";
import { builtInRig } from "../../../src/rig/built-in.ts";
import { assertValid } from "../../export/support/peers.ts";
import { assertNear, assertSameCloud, playGlb } from "./played.ts";
import { doubles, FbxScene, layerElement } from "./scene.ts";

const DEGREE = Math.PI / 180;
const MANNEQUIN = builtInRig("mannequin");
const WORDS = Object.entries({
  UpperChest: "Spine2",
  Chest: "Spine1",
  UpperArm: "Arm",
  LowerArm: "ForeArm",
  UpperLeg: "UpLeg",
  LowerLeg: "Leg",
  ToesTip: "Toe_End",
  Toes: "ToeBase",
  HeadTop: "HeadTop_End",
});
const JOINTS = MANNEQUIN.nodes.map((node, i) => ({ ...node, i })).filter(({ name }) =>
  !/Thumb|Index|Middle|Ring|Little/.test(name)
);

/** From the mannequin's name for a node. */
const mixamoName = (name) => `mixamorig:${WORDS.reduce((name, [from, to]) => name.replace(from, to), name)}`;

export const SECONDS = 1;
const FRAME_TIMES = Array.from({ length: 30 * SECONDS + 1 }, (_, frame) => frame / 30);
export const RED_PNG = encodePng({ width: 1, height: 1, channels: 3, data: Uint8Array.of(255, 0, 0) });

const turn = (...degrees) => new Quaternion().setFromEuler(new Euler(...degrees.map((part) => part * DEGREE), "ZYX"));
const anglesOf = (rotation) =>
  [...new Euler().setFromQuaternion(rotation, "ZYX")].slice(0, 3).map((part) => part / DEGREE);
/** Each joint has axes of its own. */
const axesOf = (i) => i < 0 ? new Quaternion() : turn(37 * i % 90, 23 * i % 50, 61 * i % 170);

/** Degrees about the T-pose's axes at the clip's end: a turn, a bow and a wave, down on bent knees. */
const END_POSE = {
  Hips: [0, 40, 0],
  Chest: [30, 0, 0],
  Head: [0, -35, 0],
  LeftUpperArm: [0, 0, 60],
  LeftLowerArm: [0, -50, 0],
  LeftHand: [40, 0, 0],
  RightUpperArm: [0, 20, 70],
  LeftUpperLeg: [-45, 0, 0],
  RightUpperLeg: [-45, 0, 0],
  LeftLowerLeg: [90, 0, 0],
  RightLowerLeg: [90, 0, 0],
  LeftFoot: [-45, 0, 0],
  RightFoot: [-45, 0, 0],
};
const rotationAt = (name, time) => turn(...(END_POSE[name] ?? [0, 0, 0]).map((part) => part * time / SECONDS));
/** Metres that the hips have sunk, with the ankles on the floor. */
const sinkAt = (time) => 0.84 * (1 - Math.cos(45 * DEGREE * time / SECONDS));

/** The clip on the mannequin: by that one's names, objects in metres whose rest rotations are the identity. */
function truthAt(time) {
  const objects = [];
  for (const { name, parent, translation, i } of JOINTS) {
    objects[i] = new Object3D().translateOnAxis(new Vector3(...translation), 1).applyQuaternion(rotationAt(name, time));
    if (parent >= 0) objects[parent].add(objects[i]);
    else objects[i].position.y -= sinkAt(time);
  }
  return Object.fromEntries(JOINTS.map(({ name, i }) => [name, objects[i]]));
}

/** `orients` is false for a file that has the joints' axes in "Lcl Rotation", as Blender writes it. */
function addSkeleton(scene, { size = 1, savedAt = 0, orients = true }) {
  const rest = truthAt(0), joints = [];
  for (const { name, parent, translation, i } of JOINTS) {
    const [own, fromParent] = [axesOf(i), axesOf(parent).invert()], orient = fromParent.clone().multiply(own);
    const localAt = (time) => ({
      "Lcl Translation": new Vector3(...translation).setY(translation[1] - (parent < 0 ? sinkAt(time) : 0))
        .multiplyScalar(100 * size).applyQuaternion(fromParent).toArray(),
      "Lcl Rotation": anglesOf(
        (orients ? own.clone().invert() : fromParent.clone()).multiply(rotationAt(name, time)).multiply(own),
      ),
    });
    const values = { ...localAt(savedAt), ...orients && { PreRotation: anglesOf(orient) } };
    const position = rest[name].getWorldPosition(new Vector3()).multiplyScalar(100 * size);
    joints[i] = {
      id: scene.node(mixamoName(name), values, joints[parent]?.id, "LimbNode"),
      world: new Matrix4().compose(position, own, new Vector3(1, 1, 1)),
      position,
      parent: joints[parent],
      localAt,
    };
  }
  return joints.filter(Boolean);
}

function addTakes(scene, joints, times) {
  scene.layer(scene.take("Take 001", 3));
  const layer = scene.layer(scene.take("mixamo.com", times.length > 2 ? SECONDS : 1 / 30));
  for (const { id, parent, localAt } of joints) {
    const locals = times.map(localAt);
    for (const property of parent ? ["Lcl Rotation"] : ["Lcl Translation", "Lcl Rotation"]) {
      const keys = (axis) => locals.map((local, frame) => [frame / 30, local[property][axis]]);
      scene.animate(layer, id, property, { X: keys(0), Y: keys(1), Z: keys(2) });
    }
  }
}

const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].map((i) => new Vector3(i & 1, i >> 1 & 1, i >> 2).subScalar(0.5));
const KNOB = new Vector3(8, 4, 8);
const FACES = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];

/** A box is `[joint, centre, size]`, and follows that joint. */
function addBoxes(scene, name, boxes) {
  const points = boxes.flatMap(([, centre, size]) =>
    CORNERS.map((corner) => corner.clone().multiply(size).add(centre).toArray())
  );
  const polygons = boxes.flatMap((_, i) => FACES.map((face) => face.map((corner) => 8 * i + corner)));
  const uvs = layerElement("UV", "ByVertice", [doubles("UV", points.flatMap(() => [0.5, 0.5]))]);
  const node = scene.node(name, {}, 0n, "Mesh");
  scene.skin(
    scene.geometry(node, points, polygons, [uvs]),
    [...Map.groupBy(points.keys(), (point) => boxes[point >> 3][0])].map(([{ id, world }, points]) => (
      { bone: id, points, weights: points.map(() => 1), boneWorld: world, meshToBone: world.clone().invert() }
    )),
  );
  return node;
}

/** Its body has a red texture, which is embedded unless `embeds` is false. If it `moves`, its take is the clip. */
export function mixamoCharacter({ embeds = true, moves = false, ...options } = {}) {
  const scene = new FbxScene(), joints = addSkeleton(scene, options);
  const limbs = joints.filter(({ parent }) => parent).map(({ parent, position }) => {
    const span = position.clone().sub(parent.position);
    return [
      parent,
      position.clone().lerp(parent.position, 0.5),
      new Vector3(...[...span].map((part) => Math.abs(part) + 6)),
    ];
  });
  const body = scene.material(addBoxes(scene, "Surface", limbs), "skin");
  scene.texture(body, "DiffuseColor", "..\\..\\home\\app\\skins.fbm\\skin.png", embeds ? RED_PNG : undefined);
  const knobs = joints.map((joint) => [joint, joint.position, KNOB]);
  scene.material(addBoxes(scene, "Joints", knobs), "joints", { DiffuseColor: [0.1, 0.1, 0.1] });
  addTakes(scene, joints, moves ? FRAME_TIMES : [0, 0]);
  return scene;
}

/** Without a skin. `savedAt` is the time in the take at which the nodes were saved. */
export function mixamoClip({ hasBindPose = false, ...options } = {}) {
  const scene = new FbxScene(), joints = addSkeleton(scene, options);
  if (hasBindPose) scene.bindPose(joints.map(({ id, world }) => [id, world]));
  addTakes(scene, joints, FRAME_TIMES);
  return scene;
}

/** Holds a GLB of the character to the clip: its joints and the boxes on them within 2 mm, and its texture in it. */
export async function assertPlaysClip(glb) {
  await assertValid(glb);
  const model = await playGlb(glb);
  assert.deepEqual([model.animations.map(({ name }) => name), model.json.images.length], [["mixamo.com"], 1]);
  for (const time of [0, SECONDS / 2, SECONDS]) {
    model.seek(time);
    const corners = Object.entries(truthAt(time)).flatMap(([name, joint]) => {
      assertNear(model.position(mixamoName(name)), joint.getWorldPosition(new Vector3()), 2, `${name} at ${time} s`);
      return CORNERS.map((corner) => joint.localToWorld(corner.clone().multiply(KNOB).divideScalar(100)));
    });
    assertSameCloud(model.vertices("Joints"), corners, 2, `the mesh at ${time} s`);
  }
}
