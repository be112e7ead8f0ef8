// Characters with meshes, and where three.js has their vertices in the GLB, to hold FBX and MD3 against.
import { Vector3 } from "three";
import { readModel } from "../../../src/gltf/model.ts";
import { readRig } from "../../../src/rig/load.ts";
import { verticesIn } from "../../fbx/support/played.ts";
import { blockFigure, BODY, glbOf, PROPS } from "../../rig/support/block-figure.ts";
import { addCoat, addTwistBones, characterWith, detachLimbs } from "../../rig/support/characters.ts";
import { posedFigure } from "../../rig/support/posed-figure.ts";
import { REAL_RIGS } from "../../rig/support/real-rigs.ts";
import { frames } from "../../server/support.ts";
import { characterAt, exportOf, truthOf } from "./exports.ts";
import { loadGltf, play } from "./peers.ts";

const MODELS = [
  ...Object.values(REAL_RIGS),
  "rigs/bunny.glb",
  ...["robot_expressive", "quaternius_businessman", "rigged_figure", "kenney_mini", "valid_meshopt"]
    .map((name) => `rigs/awkward/${name}.glb`),
  ...["kenney_binary", "rocketbox_female"].map((name) => `rigs/fbx/${name}.fbx`),
];

/** Every real rig that has a mesh, or those whose paths match. */
export const modelCharacters = (pattern = /./) => MODELS.filter((path) => pattern.test(path)).map(characterAt);

export const characterOf = (bytes, name = "figure") => ({ rig: readRig(bytes, { name }), model: readModel(bytes) });

/** The block figure, once `change` has had its JSON and its bytes. */
export async function figureWith(
  change = (_json, _figure) => {},
  name = "figure",
  meshes = undefined,
  build = undefined,
) {
  const figure = await blockFigure(meshes, build);
  // The second buffer is for meshopt alone.
  figure.json.buffers.pop();
  change(figure.json, figure);
  return characterOf(glbOf(figure), name);
}

const withNodesAbove = (...added) => ({ nodes }) =>
  added.reduce((child, node) => nodes.push({ ...node, children: [child] }) - 1, 0);
const WITH_PROPS = [{ shapes: BODY }, { shapes: PROPS.slice(0, 2), on: "head" }, {
  shapes: PROPS.slice(4),
  on: "rightHand",
}];
const stretchProps = ({ nodes }) => [nodes.at(-1).scale, nodes.at(-2).scale] = [[-1, 2, 0.5], [1.2, 1, 1]];
const named = (name, { rig, model }) => ({ rig: { ...rig, name }, model });

/** The hips are right above it, where Blender would join the two. */
function addRootBone(json, figure) {
  const inverseBinds = json.accessors[json.skins[0].inverseBindMatrices];
  const identity = new Uint8Array(Float32Array.from({ length: 16 }, (_, i) => +(i % 5 === 0)).buffer);
  figure.binary = Uint8Array.from([...figure.binary, ...identity]);
  json.bufferViews[inverseBinds.bufferView].byteLength += 64;
  json.buffers[0].byteLength += 64;
  inverseBinds.count++;
  json.skins[0].joints.push(withNodesAbove({ name: "Root" })(json));
}

const MADE_UP = {
  "small": (name) => figureWith(undefined, name, WITH_PROPS, { size: 0.5, armsDown: 0.7 }),
  "stretched props": (name) => figureWith(stretchProps, name, WITH_PROPS),
  "scaled twice": (name) => figureWith(withNodesAbove({ scale: [0.01, 0.01, 0.01] }, { scale: [100, 100, 100] }), name),
  "facing back": (name) => figureWith(withNodesAbove({ rotation: [0, 1, 0, 0] }), name),
  "quantized": (name) => figureWith(undefined, name, undefined, { storage: "quantized" }),
  "root bone": (name) => figureWith(addRootBone, name),
  async draco(name) {
    const [plain, draco] = await Promise.all(
      ["plain", "draco"].map((storage) => figureWith(undefined, name, undefined, { storage })),
    );
    // three.js decodes Draco only in a browser.
    return { ...draco, twin: { rig: draco.rig, model: plain.model } };
  },
  "mid-pose": (name) => characterOf(glbOf(posedFigure()), name),
  "loose": (name) => named(name, characterWith(detachLimbs, addTwistBones("beside"))),
  "coat": (name) => named(name, characterWith(addCoat)),
};
const madeUp = {};

/** Awkward figures, or those whose names match. A test file makes each once, so its tests must not change it. */
export const madeUpCharacters = (pattern = /./) =>
  Promise.all(
    Object.keys(MADE_UP).filter((name) => pattern.test(name)).map((name) => madeUp[name] ??= MADE_UP[name](name)),
  );

/** Radians by which a format that faces +Z turns the character. */
export const turnOf = ({ rig }) => rig.format === "vrm0" || rig.name === "facing back" ? Math.PI : 0;

/** Gives a function from a time to the vertices then, facing +Z. */
export async function glbVerticesAt(recording, options, character) {
  const { bytes } = await exportOf(recording, { ...options, format: "glb" }, character.twin ?? character);
  const { scene, animations } = await loadGltf(bytes), seek = play(scene, animations.at(-1));
  const up = new Vector3(0, 1, 0);
  return (time) => (seek(time), verticesIn(scene).map((at) => at.applyAxisAngle(up, turnOf(character))));
}

/** Millimetres. `read` is as for `assertMotion`. */
export function worstJoint(document, read) {
  return 1000 * Math.max(...document.frames.map(({ time, poses: [pose] }, frame) => {
    const find = read(time - document.frames[0].time, frame);
    return Math.max(...truthOf(document, pose).map((truth) => find(truth).position.distanceTo(truth.position)));
  }));
}

/** The second of two people comes at frame 10, goes at frame 20 and is back from frame 25. */
export function visit() {
  const list = frames(31, { people: 2 });
  for (const [i, { bodies }] of list.entries()) {
    if (i < 10 || (i >= 20 && i < 25)) bodies[1] = { bodyIndex: 1, tracked: false };
  }
  return list;
}

/**
 * A trunk with `png` for its texture, moved by a transform, whose coordinates are its X and Y. It is red in its vertex
 * colours, and half way to a shape 10 cm ahead. The limbs are of glass, with a normal map that is missing.
 */
export function paintedFigure(png) {
  const paint = (json, figure) => {
    const addView = (array) => {
      const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength), byteOffset = figure.binary.length;
      figure.binary = Uint8Array.from([...figure.binary, ...bytes]);
      json.buffers[0].byteLength = figure.binary.length;
      return json.bufferViews.push({ buffer: 0, byteOffset, byteLength: bytes.length }) - 1;
    };
    const [[trunk], [limbs]] = json.meshes.map(({ primitives }) => primitives), { position } = BODY[0][1].attributes;
    const add = (type, valueOf) => {
      const values = Array.from({ length: position.count }, (_, i) => valueOf(position.getX(i), position.getY(i)));
      const bufferView = addView(Float32Array.from(values.flat()));
      return json.accessors.push({ bufferView, type, componentType: 5126, count: position.count }) - 1;
    };
    Object.assign(trunk.attributes, {
      TEXCOORD_1: add("VEC2", (x, y) => [x, y]),
      COLOR_0: add("VEC3", () => [1, 0, 0]),
    });
    trunk.targets = [{ POSITION: add("VEC3", () => [0, 0, 0.1]) }];
    Object.assign(json.meshes[0], { weights: [0.5], extras: { targetNames: ["Breathe"] } });
    [trunk.material, limbs.material] = [0, 1];
    const extensions = { KHR_texture_transform: { offset: [0.5, 0], scale: [2, 2] } };
    json.materials = [
      {
        name: "Cloth",
        alphaMode: "MASK",
        pbrMetallicRoughness: { baseColorTexture: { index: 0, texCoord: 1, extensions } },
      },
      {
        name: "Glass",
        alphaMode: "BLEND",
        pbrMetallicRoughness: { baseColorFactor: [1, 0.5, 0, 0.25] },
        normalTexture: { index: 1 },
      },
    ];
    json.textures = [{ source: 0 }, { source: 1 }];
    json.images = [{ name: "../up/skin.png", mimeType: "image/png", bufferView: addView(png) }, { uri: "lost.png" }];
  };
  return figureWith(paint, "painted", [{ shapes: BODY.slice(0, 1) }, { shapes: BODY.slice(1) }]);
}
