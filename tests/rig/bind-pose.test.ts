import assert from "node:assert/strict";
import { Matrix4, Quaternion, Vector3 } from "three";
import { convert, loadRig, retarget, simulate } from "../../src/mod.ts";
import { BODY_BONES } from "../../src/pose/humanoid.ts";
import { inBindPose } from "../../src/rig/bind-pose/rest.ts";
import { readRig } from "../../src/rig/load.ts";
import { readRigSource } from "../../src/rig/read/read.ts";
import { worldTransforms } from "../../src/rig/rig.ts";
import { joinBytes } from "../../src/text/bytes.ts";
import { loadGltf, play } from "../export/support/peers.ts";
import {
  anglesOff,
  besideRigify,
  inThree,
  jointsIn,
  played,
  readShared,
  RIGIFY,
  SKINNED_RIGS,
} from "../retarget/clip-support.ts";
import { needs } from "../support/needs.ts";
import { glbOf } from "./support/block-figure.ts";
import { matrixOf, MID_STRIDE, posedFigure } from "./support/posed-figure.ts";

const DEGREES = 180 / Math.PI;
const sourceOf = (figure) => inBindPose(readRigSource(glbOf(figure)));
const Z_UP_CM = { turn: [-90, 0, 0], scale: 0.01 }, QUANTIZED = { at: [0, 0.9, 0.05], scale: 0.9 / 32767 };
const ZEROS = new Matrix4().multiplyScalar(0), BODY = new RegExp(`^(${BODY_BONES.join("|")})$`);

/** Within 0.05° and 0.5 mm of the bind pose. Without `inPlace`, it may have moved along the floor. */
function assertRests(figure, { inPlace = true, warns, bones = BODY_BONES } = {}) {
  const { nodes, warnings } = sourceOf(figure), world = worldTransforms(nodes), slide = new Vector3();
  for (const bone of bones) {
    const { position, rotation } = world[nodes.findIndex(({ name }) => name === bone)];
    const at = new Vector3(), turn = new Quaternion();
    figure.rest[bone].decompose(at, turn, new Vector3());
    if (bone === "hips" && !inPlace) slide.fromArray(position).sub(at).setY(0);
    const [metres, degrees] = [
      at.add(slide).distanceTo(new Vector3(...position)),
      turn.angleTo(new Quaternion(...rotation)) * DEGREES,
    ];
    assert.ok(metres < 5e-4 && degrees < 0.05, `${bone} is ${metres} m and ${degrees}° off`);
  }
  const asSaved = nodes.map(({ saved, ...node }) => ({ ...node, ...saved }));
  assert.deepEqual(asSaved, readRigSource(glbOf(figure)).nodes);
  assert.match(warnings.map(({ message }) => message).join(), warns ?? /^$/);
}

function assertUntouched(figure, warns = /^$/) {
  const { nodes, warnings } = { warnings: [], ...sourceOf(figure) };
  assert.deepEqual(nodes, readRigSource(glbOf(figure)).nodes);
  assert.match(warnings.map(({ message }) => message).join(), warns);
}

const unweighted = (pattern, spoil) => [{
  weights: new RegExp(`^(?!Root|${pattern})`),
  spoil: (name, matrix) => new RegExp(`^(${pattern})`).test(name) ? spoil(matrix) : matrix,
}];

const LAYOUTS = {
  "in the world's space": [{}],
  "in a Z-up armature in centimetres": [{ armature: Z_UP_CM, skins: [{ meshNode: Z_UP_CM }] }],
  "in its armature's space": [{ armature: Z_UP_CM, skins: [{ space: Z_UP_CM }] }],
  "in its mesh node's space": [{
    skins: [{ space: { ...Z_UP_CM, at: [0, 1, 0] }, meshNode: { ...Z_UP_CM, at: [0, 1, 0] } }],
  }],
  "quantized": [{ skins: [{ space: QUANTIZED }] }, { inPlace: false }],
  "quantized and Z-up": [{ armature: Z_UP_CM, skins: [{ space: { ...QUANTIZED, turn: [-90, 0, 0] } }] }, {
    inPlace: false,
  }],
  "with a bind shape that only shifts it": [{ skins: [{ space: { at: [0, 0.9, 0] } }] }, { inPlace: false }],
  "with any bind shape, under a root": [{
    root: true,
    skins: [{ space: { at: [1, 2, 3], turn: [20, 30, 40], scale: [1, 2, 3] } }],
  }],
  "with feet that hang from the root": [{ root: true, looseFeet: true }],
  "in skins of their own spaces": [{
    skins: [{ weights: /Leg|Foot|Toes|hips/, space: QUANTIZED }, { weights: /^(?!.*(Leg|Foot|Toes))/ }],
  }],
  "in skins that list only their own joints": [{
    skins: [{ lists: /^(?!head|.*Toes)/ }, { lists: /Foot|Toes/, space: QUANTIZED }, { lists: /head/ }],
  }],
  "limb by limb, with shoulders that slide": [{
    slide: 0.03,
    skins: [{ weights: /left.*(Arm|Hand)/ }, { lists: /right.*(Arm|Hand)/, space: Z_UP_CM, meshNode: Z_UP_CM }, {
      weights: /hips|spine/,
    }],
  }],
  "with a pelvis in no skin": [{ skins: [{ lists: /^(?!hips)/ }] }],
  "with a chest in no skin": [{ skins: [{ lists: /^(?!upperChest)/ }] }],
  "with the identity for unused joints": [{ root: true, skins: unweighted("hips|upperChest", () => new Matrix4()) }],
  "with zeros for unused joints": [{ skins: unweighted("upperChest|leftToes", () => ZEROS) }],
  "with unused joints in another space": [{
    skins: unweighted("upperChest|.*Index", (m) => m.multiply(matrixOf(Z_UP_CM))),
  }],
  "with an unused joint that is turned wrongly": [{
    skins: unweighted("upperChest", (matrix) => matrix.premultiply(matrixOf({ turn: [70, 20, 0] }))),
  }],
  "with few joints that move vertices": [{ skins: [{ weights: /Hand|Toes/ }] }],
};

for (const [layout, [{ slide = 0, ...build }, expected]] of Object.entries(LAYOUTS)) {
  Deno.test(`a model bound ${layout} rests in its bind pose, and is untouched if it was saved so`, () => {
    const slid = (bone) => ({ [bone]: { ...MID_STRIDE[bone], shift: [0, slide, 0] } });
    assertRests(
      posedFigure({ ...build, pose: { ...MID_STRIDE, ...slid("leftUpperArm"), ...slid("rightUpperArm") } }),
      expected,
    );
    assertUntouched(posedFigure({ ...build, pose: {} }));
  });
}

Deno.test("a model saved lying down or in the air is stood on the floor", () => {
  for (const hips of [{ turn: [90, 0, 0], shift: [0, -0.6, 0] }, { shift: [0, 1, 0] }]) {
    const pose = { ...MID_STRIDE, hips }, warns = hips.turn && /which way was up/;
    assertRests(posedFigure({ pose, armature: Z_UP_CM, skins: [{ space: Z_UP_CM }] }));
    assertRests(posedFigure({ pose, skins: [{ space: QUANTIZED }] }), { inPlace: false, warns });
  }
});

Deno.test("of skins bound in different poses the largest is believed, with a warning", () => {
  const sleeves = { weights: /Shoulder|Arm/, boundIn: { leftUpperArm: { turn: [0, 0, -45] } } };
  assertRests(posedFigure({ skins: [sleeves, {}] }), { warns: /skins bind "leftUpperArm".*different poses/ });
  assertUntouched(posedFigure({ skins: [sleeves, {}], pose: {} }));
});

Deno.test("a skin that shares no joint and no space with the others is put at rest in itself, with a warning", () => {
  const skins = [{ lists: /^(?!left(UpperArm|LowerArm|Hand|Thumb|Index|Middle|Ring|Little))/ }, {
    lists: /left.*(Arm|Hand)/,
    space: QUANTIZED,
  }];
  const bones = BODY_BONES.filter((bone) => !/left.*(Arm|Hand)/.test(bone));
  assertRests(posedFigure({ skins }), { bones, warns: /do not fit the skeleton at "leftUpperArm"/ });
  assertRests(posedFigure({ skins, pose: { ...MID_STRIDE, leftUpperArm: {} } }), { warns: /leftUpperArm/ });
});

Deno.test("a joint whose matrix says nothing keeps its place on its parent, with a warning if it has vertices", () => {
  for (const matrix of [ZEROS, new Matrix4(), matrixOf({ at: [3, 0, 0], turn: [0, 50, 0] })]) {
    const skins = [{
      spoil: (name) => name === "leftHand" ? matrix : undefined,
      lists: BODY,
    }];
    assertRests(posedFigure({ skins }), { warns: /do not fit the skeleton at "leftHand"/ });
    assertUntouched(posedFigure({ skins, pose: {} }));
  }
});

Deno.test("the nodes are the rest pose where the matrices are absent, damaged or no skeleton's", () => {
  const absent = posedFigure(), short = posedFigure(), unread = posedFigure();
  delete absent.json.skins[0].inverseBindMatrices;
  short.json.accessors[short.json.skins[0].inverseBindMatrices].count = 3;
  unread.json.buffers[0].uri = "elsewhere.bin";
  const blank = posedFigure({ skins: [{ spoil: () => new Matrix4() }] });
  for (const figure of [absent, short, unread, blank]) assertUntouched(figure);
  const spoil = (name) => matrixOf({ at: [0.001 * name.length, 0, 0], turn: [0, 9 * name.length, 0] });
  assertUntouched(
    posedFigure({ skins: [{ spoil, lists: BODY }] }),
    /do not fit the skeleton/,
  );
});

Deno.test("the nodes are the rest pose of a VRM, and of a mesh that was bound mid-stride", () => {
  const vrm = posedFigure();
  vrm.json.extensions = { VRMC_vrm: {} };
  assertUntouched(vrm);
  assertUntouched(posedFigure({ pose: {}, skins: [{ boundIn: MID_STRIDE }] }));
});

Deno.test("bones that were all given other lengths keep them", () => {
  const lengths = Object.fromEntries(BODY_BONES.slice(1).map((bone) => [bone, { stretch: 1.2 }]));
  const pose = Object.fromEntries(BODY_BONES.map((bone) => [bone, { ...MID_STRIDE[bone], ...lengths[bone] }]));
  const build = (pose) => posedFigure({ pose, skins: [{ lists: BODY }] });
  assertUntouched(build(lengths));
  const [{ nodes }, expected] = [pose, lengths].map((each) => sourceOf(build(each)));
  nodes.forEach(({ name, translation, rotation }, i) => {
    assert.ok(new Quaternion(...rotation).angleTo(new Quaternion(...expected.nodes[i].rotation)) < 1e-3, name);
    const off = new Vector3(...translation).distanceTo(new Vector3(...expected.nodes[i].translation));
    assert.ok(name === "hips" || off < 1e-4, name);
  });
  const toes = worldTransforms(nodes)[nodes.findIndex(({ name }) => name === "leftToes")];
  assert.ok(Math.abs(toes.position[1] - 0.02) < 1e-4);
});

Deno.test("a skeleton with no mesh that was saved bent forward is straightened", () => {
  const bytes = Deno.readFileSync(new URL("cases/saved_mid_pose_with_bind_matrices.gltf", import.meta.url));
  const { nodes, warnings } = readRig(bytes, { name: "bent" });
  assert.deepEqual(nodes.filter(({ saved }) => saved).map(({ name }) => name), ["Spine", "Chest", "Head"]);
  for (const { rotation } of nodes) assert.ok(Math.abs(rotation[3]) > 1 - 1e-9);
  assert.deepEqual(warnings, []);
});

const take = [...simulate({ action: "wave", duration: 1 })];

/** Every skinned vertex of the exported GLB, as three.js plays it. */
async function exportedVertices(figure) {
  const { files: [{ bytes }] } = await convert(take, { rig: loadRig(glbOf(figure)), format: "glb", contacts: false });
  const { scene, animations } = await loadGltf(bytes), mesh = scene.getObjectByProperty("isSkinnedMesh", true);
  play(scene, animations.at(-1))(0.7);
  const { count } = mesh.geometry.attributes.position;
  return Array.from({ length: count }, (_, i) => mesh.localToWorld(mesh.getVertexPosition(i, new Vector3())));
}

Deno.test("the exported GLB's skin is within 1 mm of where it is for the model saved at rest", async () => {
  const pose = { ...MID_STRIDE, leftIndexProximal: { turn: [0, 0, -60] } };
  for (const build of [{ armature: Z_UP_CM }, { root: true, looseFeet: true }]) {
    const posed = await exportedVertices(posedFigure({ ...build, pose }));
    const rested = await exportedVertices(posedFigure({ ...build, pose: {} }));
    posed.forEach((vertex, i) => assert.ok(vertex.distanceTo(rested[i]) < 1e-3, `vertex ${i}`));
  }
});

Deno.test("a clip plays what it does not key as its file was saved", async () => {
  const { json, binary } = posedFigure(), node = json.nodes.findIndex(({ name }) => name === "rightLowerArm");
  const keys = Float32Array.of(0, 1, 0, 0, 0, 1, 0.6, 0, 0, 0.8);
  const bufferView = json.bufferViews.push({ buffer: 0, byteOffset: binary.length, byteLength: keys.byteLength }) - 1;
  const [input, output] = [["SCALAR", 0], ["VEC4", 8]].map(([type, byteOffset]) =>
    json.accessors.push({ bufferView, byteOffset, type, componentType: 5126, count: 2 }) - 1
  );
  json.animations = [{ samplers: [{ input, output }], channels: [{ sampler: 0, target: { node, path: "rotation" } }] }];
  json.buffers[0].byteLength += keys.byteLength;
  const bytes = glbOf({ json, binary: joinBytes([binary, new Uint8Array(keys.buffer)]) });
  const theirs = await inThree(bytes), ours = jointsIn(await retarget(bytes, { raw: true, fps: 2 }));
  const expected = played(theirs, theirs.animations[0], [0, 0.5, 1]);
  for (const limb of [["UpperArm", "LowerArm"], ["LowerArm", "Hand"], ["UpperLeg", "LowerLeg"], ["LowerLeg", "Foot"]]) {
    assert.ok(Math.max(...anglesOff(expected, ours, limb)) < 0.1, limb[0]);
  }
});

Deno.test(
  "real rigs that were saved at rest are untouched, and the others stand alike on both sides",
  needs("shared"),
  () => {
    const awkward = (name) => `rigs/awkward/${name}.glb`;
    for (const path of [...SKINNED_RIGS, ...["kenney_mini", "rigged_figure", "valid_meshopt"].map(awkward)]) {
      const source = readRigSource(readShared(path), path === RIGIFY ? besideRigify : undefined);
      assert.equal(inBindPose(source).nodes, source.nodes, path);
    }
    for (const path of ["quaternius_businessman", "robot_expressive"].map(awkward)) {
      const { nodes, bones, warningCodes } = readRig(readShared(path), { name: path }), world = worldTransforms(nodes);
      const height = world[bones.head].position[1];
      for (const part of ["LowerArm", "LowerLeg", "Foot"]) {
        const [left, right] = ["left", "right"].map((side) => new Vector3(...world[bones[side + part]].position));
        assert.ok(left.distanceTo(right.setX(-right.x)) < 0.01 * height, `${path}: ${part}`);
      }
      assert.ok(Math.abs(world[bones.leftFoot].position[1]) < 0.02 * height, path);
      assert.ok(!warningCodes.includes("rest-pose-guessed"), path);
    }
  },
);
