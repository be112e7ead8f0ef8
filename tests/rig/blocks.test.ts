// Characters made of rigid boxes, with no skin and a bone to a limb. The proportions are a blocky game figure's.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { BoxGeometry } from "three";
import { readRig } from "../../src/rig/load.ts";
import { anonymous, encode } from "./support/rigs.ts";

/** Each part's joint, and its box's centre and size. */
// deno-fmt-ignore
const PARTS = {
  body: [[0, 24, 0], [0, 18, 0], [8, 12, 4]], head: [[0, 24, 0], [0, 28, 0], [8, 8, 8]],
  leftArm: [[5, 22, 0], [6, 18, 0], [4, 12, 4]], rightArm: [[-5, 22, 0], [-6, 18, 0], [4, 12, 4]],
  leftLeg: [[2, 12, 0], [2, 6, 0], [4, 12, 4]], rightLeg: [[-2, 12, 0], [-2, 6, 0], [4, 12, 4]],
};

/** With `isGrouped`, each box is the child of an empty at its joint. */
function blocks(
  { parentOf = (_name) => "root", isGrouped = false, isCentred = false, isNamed = true, waist = 0 },
) {
  const json = { asset: { version: "2.0" }, nodes: [], meshes: [], buffers: [], bufferViews: [], accessors: [] };
  const accessor = ({ buffer, byteLength, length }, type, componentType) => {
    const uri = `data:application/octet-stream;base64,${Buffer.from(buffer).toString("base64")}`;
    const bufferView = json.bufferViews.push({ buffer: json.buffers.push({ byteLength, uri }) - 1, byteLength }) - 1;
    return json.accessors.push({ bufferView, type, componentType, count: length / (type === "VEC3" ? 3 : 1) }) - 1;
  };
  const places = { root: [0, waist, 0] }, minus = (a, b) => a.map((value, axis) => value - b[axis]);
  const add = (parent, node) => json.nodes.find(({ name }) => name === parent).children.push(json.nodes.push(node) - 1);
  json.nodes.push({ name: "root", translation: places.root, children: [] });
  for (const [name, [joint, centre, size]] of Object.entries(PARTS)) {
    const place = places[name] = isCentred ? minus(centre, [0, -0.1, 0]) : joint,
      parent = name === "body" ? "root" : parentOf(name);
    const box = new BoxGeometry(...size).translate(...minus(centre, place));
    const attributes = { POSITION: accessor(box.attributes.position.array, "VEC3", 5126) };
    const mesh =
      json.meshes.push({ primitives: [{ attributes, indices: accessor(box.index.array, "SCALAR", 5123) }] }) - 1;
    add(parent, { name, translation: minus(place, places[parent]), children: [], ...!isGrouped && { mesh } });
    if (isGrouped) add(name, { name: "cube", mesh });
  }
  const rig = readRig(encode({ ...json, nodes: isNamed ? json.nodes : anonymous(json.nodes) }), {
    name: "blocks",
  });
  const bones = rig.report.bones.map(({ bone, index }) => [bone, json.nodes[index].name]);
  return { rig, names: Object.fromEntries(bones) };
}

const LIMBS = {
  leftUpperArm: "leftArm",
  rightUpperArm: "rightArm",
  leftUpperLeg: "leftLeg",
  rightUpperLeg: "rightLeg",
};

for (const [shape, parentOf] of [["side by side", () => "root"], ["on the body", () => "body"]]) {
  for (const isGrouped of [false, true]) {
    Deno.test(`boxes map whose ${isGrouped ? "groups" : "meshes"} hang ${shape}`, () => {
      for (const [waist, isNamed] of [[0, true], [12, true], [0, false], [12, false]]) {
        const { rig, names } = blocks({ parentOf, isGrouped, waist, isNamed });
        const label = `waist ${waist}, ${isNamed ? "named" : "nameless"}: ${JSON.stringify(names)}`;
        for (const [bone, name] of Object.entries({ ...LIMBS, head: "head" })) assert.equal(names[bone], name, label);
        assert.match(names.hips, waist ? /root/ : /root|body/, label);
        assert.deepEqual(rig.warningCodes.filter((code) => code.startsWith("skin")), [], label);
      }
    });
  }
}

Deno.test("boxes whose origins are at their middles, not at their joints, are reported", () => {
  assert.match(
    blocks({ isCentred: true }).rig.warnings.join(),
    /leftUpperArm.* would turn about the middle of its mesh/,
  );
});
