import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Matrix4, Quaternion, Vector3 } from "three";
import * as vec3 from "../../src/math/vec3.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { formatRigReport, readRig, rigReport } from "../../src/rig/load.ts";
import { describeRig } from "../../src/rig/skeleton.ts";
import { worldTransforms } from "../../src/rig/rig.ts";
import { anonymous, assertKeepsContract, encode, loadNodes, namesOf, refusal, toGlb, toGltf } from "./support/rigs.ts";

const { nodes: NODES, bones: BONES } = builtInRig("mannequin");
const load = (file, boneMap?) => readRig(file instanceof Uint8Array ? file : encode(file), { name: "test", boneMap });

/** The mannequin as glTF, after `change`. */
function gltf(change = (_) => {}) {
  const file = toGltf(NODES);
  change(file);
  return file;
}

function assertRefused(action, code, message) {
  const error = refusal(action);
  assert.match(error.message, message);
  assert.equal(error.code, code);
}

Deno.test("GLB, glTF and rig JSON are told apart by content, in UTF-8 or UTF-16", () => {
  const text = JSON.stringify(gltf());
  const utf16 = (from) => new Uint8Array(Uint16Array.from(from, (letter) => letter.charCodeAt(0)).buffer);
  const offset = Uint8Array.of(0, ...toGlb(gltf())).subarray(1);
  for (const file of [toGlb(gltf()), offset, text, `\ufeff\r\n${text}`, utf16(`\ufeff${text}`), utf16(text)]) {
    const { report, format } = load(file);
    assert.deepEqual(namesOf(report), namesOf(rigReport(builtInRig("mannequin"))));
    assert.equal(format, "gltf");
  }
  assert.equal(loadNodes(NODES).format, "json");
});

Deno.test("nodes come out parents first, and keep their index in the file", () => {
  const last = NODES.length - 1, file = gltf();
  file.nodes = file.nodes.map((node) => ({ ...node, children: node.children.map((i) => last - i) })).reverse();
  const rig = load(file);
  assertKeepsContract(rig);
  for (const node of rig.nodes) assert.equal(file.nodes[node.node].name, node.name);
  assert.equal(load(file, { head: last - BONES.neck }).report.bones.find(({ bone }) => bone === "head").node, "Neck");
});

Deno.test("a node's matrix gives the same rest as its parts", () => {
  const { nodes } = builtInRig("unity-chan"), file = toGltf(nodes);
  file.nodes = file.nodes.map(({ name, children, translation, rotation }, i) => {
    const scale = new Vector3().setScalar(i === 0 ? 0.01 : 1);
    return {
      name,
      children,
      matrix: new Matrix4().compose(new Vector3(...translation), new Quaternion(...rotation), scale).elements,
    };
  });
  const rig = load(file), expected = worldTransforms(nodes);
  worldTransforms(rig.nodes).forEach(({ position }, i) => {
    assert.ok(vec3.distance(vec3.scale(position, 100), expected[rig.nodes[i].node].position) < 1e-9);
  });
});

Deno.test("broken meshes, buffers and images do not matter, and attachments are left out of the skeleton", () => {
  const rig = load(gltf((file) => {
    Object.assign(file, {
      buffers: [{ uri: "absent.bin" }],
      images: 7,
      meshes: [null],
      extensionsRequired: ["KHR_draco_mesh_compression"],
    });
    file.nodes[BONES.leftFoot].children.push(file.nodes.push({ name: "Boot", mesh: 9, scale: [0, 0, 0] }) - 1);
  }));
  assert.equal(rig.nodes.length, NODES.length);
  assert.ok(rig.report.nodes.some(({ name }) => name === "Boot"));
});

Deno.test("faulty glTF is refused with the node and the fault", () => {
  for (
    const [change, message] of [
      [(file) => file.nodes[BONES.head].children.push(0), /node \d is its own ancestor/],
      [(file) => file.nodes[0].children.push(2), /node 2 is a child of both node 0 and node 1/],
      [(file) => file.nodes[3].children.push(999), /node 3 has child 999/],
      [(file) => file.nodes[3].children.push(-1), /"nodes.3.children.\d" is -1/],
      [(file) => file.skins = [{ joints: [999] }], /skin 0 refers to node 999/],
      [(file) => file.nodes[1].translation = [0, NaN, 0], /"nodes.1.translation.1" is null/],
      [(file) => file.nodes[1].rotation = [0, 0, 0, 0], /rotation of "Spine" \(node 1\) is \[0,0,0,0\]/],
      [(file) => file.nodes[0].scale = [0, 0, 0], /scale of "Hips" \(node 0\) is \[0,0,0\]/],
      [(file) => file.nodes[1].matrix = Array(16).fill(0), /scale of "Spine"/],
      [(file) => file.nodes[0].scale = [-1, 1, 1], /"Hips".*mirrors.*apply the scale/],
      [(file) => file.nodes[0].matrix = new Matrix4().makeScale(1, 1, -1).elements, /"Hips".*mirrors/],
      [(file) => file.nodes[0].scale = [1e200, 1e200, 1e200], /"Hips".*natural size/],
      [(file) => file.asset.version = "1.0", /glTF 2.0/],
      [(file) => file.nodes = [], /no nodes/],
      [(file) => file.nodes = Array(10_001).fill({}), /10001 nodes, and the most allowed is 10000/],
    ]
  ) assertRefused(() => load(gltf(change)), "invalid-rig", message);
});

Deno.test("files that are not rigs, or not whole, are refused for what they are", () => {
  const glb = toGlb(gltf());
  for (
    const [file, message] of [
      ["", /empty/],
      [glb.subarray(0, 10), /cut off after 10 bytes/],
      [glb.subarray(0, 500), /cut off after 500 bytes/],
      [JSON.stringify(gltf()).slice(0, 500), /damaged or cut off/],
      ["#usda 1.0", /a USD file.*Import it into Blender/],
      ["version https://git-lfs.github.com/spec/v1", /Git LFS pointer/],
      [{ limbs: [] }, /neither.*only \["limbs"\]/],
      ["[1, 2]", /starts with "\[1, 2\]"/],
    ]
  ) assertRefused(() => load(file), "invalid-rig", message);
});

Deno.test("any damage to a file ends in a rig that keeps the contract, or in a refusal", async () => {
  const whole = toGlb(gltf()), digit = fc.constantFrom(...encode('0019-e.,"[] '));
  const edits = fc.array(fc.tuple(fc.nat(whole.length - 1), digit), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.property(edits, (changes) => {
      const bytes = whole.slice();
      for (const [at, byte] of changes) bytes[at] = byte;
      try {
        assertKeepsContract(load(bytes));
      } catch (error) {
        assert.equal(error.name, "PosewireError", error.stack);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("non-uniform scale above a bone is a warning", () => {
  assert.match(
    load(gltf((file) => file.nodes[1].scale = [1, 1.5, 1])).warnings[0],
    /"Spine" \(node 1\) has the non-uniform scale \[1,1.5,1\]/,
  );
  assert.deepEqual(load(gltf((file) => file.nodes[1].scale = [1, 1.00001, 1])).warnings, []);
});

Deno.test("a rig under 9,900 nested nodes loads, with or without names", () => {
  const above = Array.from({ length: 9_900 }, (_, i) => ({ name: "group", children: [i + 1] }));
  for (const nodes of [NODES, anonymous(NODES)]) {
    const body = toGltf(nodes).nodes.map((node) => ({ ...node, children: node.children.map((i) => i + above.length) }));
    const rig = load({ asset: { version: "2.0" }, nodes: [...above, ...body] });
    assert.equal(rig.nodes[rig.bones.leftHand].node, above.length + BONES.leftHand);
  }
});

const vrm1 = (bones) => ({
  ...toGltf(anonymous(NODES)),
  extensions: {
    VRMC_vrm: {
      humanoid: { humanBones: Object.fromEntries(Object.entries(bones).map(([bone, node]) => [bone, { node }])) },
    },
  },
});

Deno.test("a VRM map is followed, also where it leaves a bone out or uses the old thumb names", () => {
  const { leftToes: _, ...toeless } = BONES;
  const oldThumbs = Object.entries(toeless).map((
    [bone, node],
  ) => [bone.replace("ThumbProximal", "ThumbIntermediate").replace("Metacarpal", "Proximal"), node]);
  const vrm0 = {
    ...vrm1({}),
    extensions: {
      VRM: { humanoid: { humanBones: [...oldThumbs, ["leftToes", -1]].map(([bone, node]) => ({ bone, node })) } },
    },
  };
  for (const file of [vrm1(toeless), vrm1(Object.fromEntries(oldThumbs)), vrm0]) {
    assert.deepEqual(Object.fromEntries(load(file).report.bones.map(({ bone, index }) => [bone, index])), toeless);
  }
});

Deno.test("faults in a VRM map are reported, and the bones are found another way", () => {
  const { report, warnings } = load(vrm1({ ...BONES, head: 999, leftHand: BONES.rightFoot }));
  assert.deepEqual(Object.fromEntries(report.bones.map(({ bone, index }) => [bone, index])), BONES);
  assert.match(
    warnings.join("\n"),
    /gives head to node 999[^]*is leftHand in the file's own map, but it is below rightUpperLeg/,
  );
});

Deno.test("the user's map overrides by name or index, and null unmaps", () => {
  const boneMap = { spine: "Chest", leftToes: null, rightHand: BONES.rightMiddleProximal, neck: `${BONES.neck}` };
  for (const [file, spine] of [[gltf(), "Chest"], [vrm1(BONES), `joint_${BONES.chest}`]]) {
    const rig = load(file, { ...boneMap, spine }),
      by = Object.fromEntries(rig.report.bones.map((it) => [it.bone, [it.index, it.foundBy]]));
    assert.deepEqual(
      [by.spine, by.rightHand, by.neck],
      [BONES.chest, BONES.rightMiddleProximal, BONES.neck].map((i) => [i, "user"]),
    );
    assert.ok(rig.report.unmapped.includes("leftToes"));
    assertKeepsContract(rig);
  }
});

Deno.test("a faulty user's map is refused with a way out", () => {
  for (
    const [boneMap, message] of [
      [{ LeftUpperarm: "Hips" }, /"LeftUpperarm".*Did you mean "leftUpperArm"/],
      [{ hips: "hipz" }, /gives hips to "hipz", but no node has that name. Did you mean "Hips"/],
      [{ hips: 999 }, /index from 0 to 64/],
      [{ hips: true }, /a node's name, its index, or null/],
      [{ chest: "Spine", spine: "Spine" }, /is already chest/],
      [{ leftHand: "LeftUpperArm", leftLowerArm: "LeftLowerArm" }, /is below leftHand/],
      [JSON.parse('{"__proto__": 1}'), /"__proto__"/],
      [[], /give an object/],
    ]
  ) assertRefused(() => load(gltf(), boneMap), "invalid-bone-map", message);
  assertRefused(
    () => load(gltf((file) => file.nodes[1].name = "Hips"), { hips: "Hips" }),
    "invalid-bone-map",
    /indices 0, 1/,
  );
  assertRefused(() => load(gltf(), { hips: null }), "missing-bones", /for hips\./);
});

Deno.test("a pose document's head is rig JSON, in any space", () => {
  const rig = builtInRig("unity-chan"), { skeleton } = describeRig(rig, "gltf");
  for (const space of ["gltf", "unity", "univrm"]) {
    const again = load({ version: 1, space, ...describeRig(rig, space), frames: [] });
    assert.deepEqual(describeRig(again, "gltf").skeleton, skeleton);
  }
});

Deno.test("faulty rig JSON is refused with the field", () => {
  const root = { name: "a", parent: null };
  for (
    const [file, message] of [
      [{ version: 2, skeleton: [root] }, /"version" is 2/],
      [{ version: 1, skeleton: [{ ...root, position: [0, 1, 0] }] }, /Unknown rig field "skeleton.0.position"/],
      [{ version: 1, skeleton: [{ name: "b", parent: "a" }, root] }, /parent of "b" \(node 0\) is "a".*parents first/],
      [{ version: 1, skeleton: [{ ...root, humanoid: "Hips" }] }, /"skeleton.0.humanoid" is "Hips"/],
      [{ version: 1, skeleton: [{ ...root, humanoid: "hips" }, { ...root, humanoid: "hips" }] }, /marked as hips/],
    ]
  ) assertRefused(() => load(file), "invalid-rig", message);
});

Deno.test("the report is plain JSON, and prints as a table without control characters", () => {
  const { report } = load(gltf((file) => file.nodes[0].name = "\x1b[2J:Hips"), { leftToes: null });
  assert.deepEqual(JSON.parse(JSON.stringify(report)), report);
  const text = formatRigReport(report);
  assert.match(text, /^test: glTF, 65 nodes, 51 of 52 bones mapped\n/);
  assert.match(text, /\nleftHand +LeftHand +\d+ +name\n[^]*Unmapped optional bones: leftToes\n/);
  assert.ok(!text.includes("\x1b"));
});
