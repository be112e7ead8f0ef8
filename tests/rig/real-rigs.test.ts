import assert from "node:assert/strict";
import { Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { GltfFile, openGltf } from "../../src/gltf/file.ts";
import { readRig } from "../../src/rig/load.ts";
import { worldTransforms } from "../../src/rig/rig.ts";
import { needs } from "../support/needs.ts";
import { gltfJson, readData, readRealRig, REAL_RIGS, realUnityChan } from "./support/real-rigs.ts";
import { anonymous, assertKeepsContract, encode, loadNodes, namesOf } from "./support/rigs.ts";

const load = (bytes) => readRig(bytes, { name: "real" });
const loaded = new Map();
const loadData = (path) => loaded.get(path) ?? loaded.set(path, load(readData(path))).get(path);
const indicesOf = ({ report }) => Object.fromEntries(report.bones.map(({ bone, index }) => [bone, index]));

const CENTRE = ["hips", "spine", "chest", "upperChest", "neck", "head"];
const SIDED = ["Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes"];

/** The nodes for `CENTRE` and for `SIDED`, with - for none and # for each of the two side marks. */
// deno-fmt-ignore
const RIGHT_MAPS = {
  [REAL_RIGS.unreal]: ["pelvis spine_01 spine_02 spine_03 neck_01 head", "clavicle_# upperarm_# lowerarm_# hand_# thigh_# calf_# foot_# ball_#", "l", "r"],
  [REAL_RIGS.kaykit]: ["hips spine chest - - head", "- upperarm.# lowerarm.# wrist.# upperleg.# lowerleg.# foot.# toes.#", "l", "r"],
  [REAL_RIGS.rigify]: [
    "DEF-hips DEF-spine.001 DEF-spine.002 DEF-spine.003 DEF-neck DEF-head",
    "DEF-shoulder.# DEF-upper_arm.# DEF-forearm.# DEF-hand.# DEF-thigh.# DEF-shin.# DEF-foot.# DEF-toe.#", "L", "R",
  ],
  "clips/cmu_01_01.bvh": ["Hips LowerBack Spine Spine1 Neck Head", "#Shoulder #Arm #ForeArm #Hand #UpLeg #Leg #Foot #ToeBase", "Left", "Right"],
};

for (const [path, [centre, sided, left, right]] of Object.entries(RIGHT_MAPS)) {
  Deno.test(`${path} maps by name`, needs("shared"), () => {
    const rig = readRealRig(path), names = namesOf(rig.report);
    const row = (bones) => bones.map((bone) => names[bone] ?? "-").join(" ");
    assert.equal(row(CENTRE), centre);
    assert.equal(row(SIDED.map((part) => `left${part}`)), sided.replaceAll("#", left));
    assert.equal(row(SIDED.map((part) => `right${part}`)), sided.replaceAll("#", right));
    assert.deepEqual(rig.warnings, []);
    assertKeepsContract(rig);
  });
}

/** The nodes for the hips, the head and the left limbs, with - for none. Model-labelled from each file's mesh. */
// deno-fmt-ignore
const AWKWARD_MAPS = {
  "kenney_mini.glb": "torso head arm-left - - leg-left - -",
  "quaternius_businessman.glb": "Body Head UpperArm.L LowerArm.L Wrist.L UpperLeg.L LowerLeg.L Foot.L",
  "rigged_figure.glb": "torso_joint_1 neck_joint_2 arm_joint_L_1 arm_joint_L_2 arm_joint_L_3 leg_joint_L_1 leg_joint_L_2 leg_joint_L_3",
  "robot_expressive.glb": "Body Head UpperArm.L LowerArm.L - UpperLeg.L LowerLeg.L Foot.L",
  "valid_meshopt.glb": "Hips Head LeftArm LeftForeArm LeftHand LeftUpLeg LeftLeg LeftFoot",
};

for (const [file, right] of Object.entries(AWKWARD_MAPS)) {
  Deno.test(`${file} maps unaided, and by its mesh alone with no names`, needs("shared"), () => {
    const path = `rigs/awkward/${file}`, rig = readRealRig(path), names = namesOf(rig.report);
    const bones = ["hips", "head", ...SIDED.slice(1, -1).map((part) => `left${part}`)];
    assert.equal(bones.map((bone) => names[bone] ?? "-").join(" "), right);
    assert.deepEqual(rig.warningCodes.filter((code) => !code.startsWith("bones-")), []);

    const { json, binary } = openGltf(readData(path), "invalid-rig");
    const nameless = indicesOf(load(new GltfFile({ ...json, nodes: anonymous(json.nodes) }, binary)));
    assert.deepEqual(bones.map((bone) => nameless[bone]), bones.map((bone) => indicesOf(rig)[bone]));
  });
}

Deno.test("the VRM files map as their authors say, with the 0.x thumb renamed", needs("shared"), () => {
  const old = loadData(REAL_RIGS.vrm0), names = namesOf(old.report);
  assert.equal(old.format, "vrm0");
  assert.deepEqual(
    [names.leftThumbMetacarpal, names.leftThumbProximal, names.leftThumbDistal],
    [1, 2, 3].map((n) => `mixamorig:LeftHandThumb${n}`),
  );
  for (const path of [REAL_RIGS.vrm1, REAL_RIGS.vrm1beta]) {
    const rig = loadData(path), { humanBones } = gltfJson(path).extensions.VRMC_vrm.humanoid;
    const written = Object.entries(humanBones).filter(([bone]) => !/Eye/.test(bone)).map((
      [bone, { node }],
    ) => [bone, node]);
    assert.equal(rig.format, "vrm1");
    assert.deepEqual(indicesOf(rig), Object.fromEntries(written));
    assert.ok(rig.report.bones.every(({ foundBy }) => foundBy === "file"));
  }
});

for (const path of Object.values(REAL_RIGS)) {
  Deno.test(`${path} maps alike with no names and no VRM map`, needs("shared"), () => {
    const json = gltfJson(path), rig = load(encode({ ...json, extensions: {}, nodes: anonymous(json.nodes) }));
    const found = indicesOf(rig);
    // This one has toe bones that its VRM map leaves out.
    if (path === REAL_RIGS.vrm0) { for (const bone of ["leftToes", "rightToes"]) delete found[bone]; }
    assert.deepEqual(found, indicesOf(loadData(path)));
    assertKeepsContract(rig);
  });

  Deno.test(`${path} rests where three.js puts it`, needs("shared"), async () => {
    const { asset, scenes, nodes } = gltfJson(path), rig = loadData(path);
    const bare = nodes.map(({ mesh: _mesh, skin: _skin, camera: _camera, extensions: _extensions, ...node }) => node);
    const { parser } = await new GLTFLoader().parseAsync(JSON.stringify({ asset, scenes, nodes: bare }), "");
    const objects = await parser.getDependencies("node");
    worldTransforms(rig.nodes).forEach(({ position }, i) => {
      const theirs = objects[rig.nodes[i].node].getWorldPosition(new Vector3());
      assert.ok(theirs.distanceTo(new Vector3(...position)) < 1e-5, rig.nodes[i].name);
    });
  });
}

Deno.test("the CMU skeleton maps alike with no names, its one-bone thumbs aside", needs("shared"), () => {
  const bytes = readData("clips/cmu_01_01.bvh");
  let count = 0;
  const text = new TextDecoder().decode(bytes).replace(
    /(ROOT|JOINT) .*/g,
    (_, keyword) => `${keyword} joint_${count++}`,
  );
  const { leftThumbProximal: _left, rightThumbProximal: _right, ...named } = load(bytes).bones;
  assert.deepEqual(load(encode(text)).bones, named);
});

Deno.test("the real Unity-chan maps among her hair, sleeves and skirt, with names or without", needs("shared"), () => {
  const { nodes, humanBones } = realUnityChan(), named = loadNodes(nodes), names = namesOf(named.report);
  for (const part of SIDED) assert.equal(names[`left${part}`], humanBones[`Left${part}`]);
  assert.equal(names.rightRingDistal, humanBones["Right Ring Distal"]);
  assert.deepEqual(loadNodes(anonymous(nodes)).bones, named.bones);
});
