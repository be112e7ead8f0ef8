// Clips as three.js plays them, on their own skeletons and on ours, and what is measured between the two.
import { readFileSync } from "node:fs";
import { AnimationMixer, LoopOnce, Object3D, Vector3 } from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { glbChunks, isGlb } from "../../src/gltf/glb.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { readRig } from "../../src/rig/load.ts";
import { glbOf } from "../motion/clip-support.ts";
import { sharedPath } from "../support/needs.ts";

export const RIGIFY = "rigs/rigify_quaternius/AnimationLibrary_Godot_Standard.gltf";
export const readShared = (path) => new Uint8Array(readFileSync(sharedPath(`data/${path}`)));
export const besideRigify = (uri) => readShared(`rigs/rigify_quaternius/${uri}`);

export const SKINNED_RIGS = [
  "rigs/kaykit_mage.glb",
  "rigs/bunny.glb",
  "rigs/unreal_names_male.glb",
  "rigs/vrm0_cool_loops.vrm",
  "rigs/vrm1beta_human_male.vrm",
  RIGIFY,
];

/** The file's skeleton and animations in three.js, without the meshes, whose textures need a browser. */
export async function inThree(bytes, rig = readRig(bytes, { name: "source" }), resolve = besideRigify) {
  if (rig.format === "bvh") {
    const { skeleton, clip } = new BVHLoader().parse(new TextDecoder().decode(bytes));
    const objectOf = (bone) => skeleton.getBoneByName(rig.nodes[rig.bones[bone]]?.name);
    return { scene: skeleton.bones[0], animations: [clip], objectOf };
  }
  const json = JSON.parse(new TextDecoder().decode(isGlb(bytes) ? glbChunks(bytes).json : bytes));
  const binary = isGlb(bytes) ? glbChunks(bytes).binary : resolve(json.buffers[0].uri);
  json.nodes = json.nodes.map(({ mesh: _mesh, skin: _skin, ...node }) => node);
  const bare = glbOf({ ...json, skins: [], buffers: [{ byteLength: binary.length }] }, binary);
  const { scene, animations, parser } = await new GLTFLoader().parseAsync(bare.buffer, "");
  const objects = await parser.getDependencies("node");
  return { scene, animations, objectOf: (bone) => objects[rig.nodes[rig.bones[bone]]?.node] };
}

const JOINTS = ["left", "right"].flatMap((side) =>
  ["UpperLeg", "LowerLeg", "Foot", "Toes", "UpperArm", "LowerArm", "Hand"].map((part) => side + part)
);
const jointsOf = (objectOf) =>
  Object.fromEntries(JOINTS.map((bone) => [bone, objectOf(bone)?.getWorldPosition(new Vector3())]));

/** The limbs' joints at each time. */
export function played({ scene, objectOf }, animation, times) {
  const mixer = new AnimationMixer(scene), action = mixer.clipAction(animation).setLoop(LoopOnce).play();
  action.clampWhenFinished = true;
  const frames = times.map((time) => {
    mixer.setTime(Math.min(time, animation.duration - 1e-6));
    return jointsOf(objectOf);
  });
  mixer.stopAllAction();
  return frames;
}

/** The same for a pose document's first pose. */
export function jointsIn(document) {
  const { rig } = document.frames[0].poses[0], { skeleton, animated } = rig ? document.rigs[rig] : document;
  const model = new Object3D(), nodes = skeleton.map(() => new Object3D());
  skeleton.forEach(({ parent, rotation }, entry) => {
    nodes[entry].quaternion.fromArray(rotation);
    (nodes[parent] ?? model).add(nodes[entry]);
  });
  const bones = Object.fromEntries(skeleton.map(({ humanoid }, entry) => [humanoid, nodes[entry]]));
  return document.frames.map(({ poses: [{ root, hips, rotations, translations, scales }] }) => {
    model.position.fromArray(root?.position ?? [0, 0, 0]);
    model.quaternion.fromArray(root?.rotation ?? [0, 0, 0, 1]);
    skeleton.forEach(({ translation, scale }, entry) => {
      nodes[entry].position.fromArray(translations?.[entry] ?? translation);
      nodes[entry].scale.fromArray(scales?.[entry] ?? scale);
    });
    animated.forEach((entry, slot) => nodes[entry].quaternion.fromArray(rotations, 4 * slot));
    bones.hips.position.fromArray(hips);
    return jointsOf((bone) => bones[bone]);
  });
}

export const legOf = ({ leftUpperLeg, leftLowerLeg, leftFoot }) =>
  leftUpperLeg.distanceTo(leftLowerLeg) + leftLowerLeg.distanceTo(leftFoot);
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/**
 * The speeds along the floor of the target's `part`, "Foot" or "Toes", for each step in which the source's is slower
 * than `still` and near its lowest. All are in centimetres a second on a body with legs of 80 cm.
 */
export function slides(source, target, fps, part, still = 5) {
  const [from, to] = [source, target].map(([first]) => 80 * fps / legOf(first));
  return ["left", "right"].map((side) => side + part).filter((bone) => source[0][bone] && target[0][bone]).flatMap(
    (bone) => {
      const floor = source.map((joints) => joints[bone].y).sort((a, b) => a - b)[Math.floor(source.length / 10)];
      return source.slice(1).flatMap((joints, i) => {
        const isDown = (joints[bone].y - floor) * from / fps < 6,
          step = target[i + 1][bone].clone().sub(target[i][bone]);
        return isDown && joints[bone].distanceTo(source[i][bone]) * from < still ? to * Math.hypot(step.x, step.z) : [];
      });
    },
  );
}

/** Degrees between the source's and the target's bones, in each frame. A rig that `facesAway` is turned round. */
export function anglesOff(source, target, [near, far], facesAway = false) {
  const along = (joints, side) => joints[side + far].clone().sub(joints[side + near]);
  const turn = new Vector3(facesAway ? -1 : 1, 1, facesAway ? -1 : 1);
  return source.flatMap((joints, i) =>
    ["left", "right"].map((side) => along(joints, side).angleTo(along(target[i], side).multiply(turn)) * 180 / Math.PI)
  );
}

/** Rig JSON of the mannequin with hips three times as wide, legs 0.6 as long and large feet, standing on the floor. */
export function stockyRig() {
  const { nodes, bones } = builtInRig("mannequin"), scales = new Map();
  for (const side of ["left", "right"]) {
    scales.set(bones[`${side}UpperLeg`], [3, 1, 1]).set(bones[`${side}LowerLeg`], [1, 0.7, 1]);
    scales.set(bones[`${side}Foot`], [1, 0.5, 1]).set(bones[`${side}Toes`], [1, 1, 1.3]);
  }
  scales.set(bones.hips, [1, 1 - 0.4 * 0.84 / nodes[bones.hips].translation[1], 1]);
  const skeleton = nodes.map((node, i) => (
    { ...node, translation: node.translation.map((value, axis) => value * (scales.get(i)?.[axis] ?? 1)) }
  ));
  return JSON.stringify({ version: 1, skeleton });
}
