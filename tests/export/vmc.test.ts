import assert from "node:assert/strict";
import { Euler, Matrix4, Object3D, Quaternion, Vector3 } from "three";
import { VMC_MODES } from "../../src/export/vmc/modes.ts";
import { VmcEncoder } from "../../src/export/vmc/vmc.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { describeRig } from "../../src/rig/skeleton.ts";
import { decodeVmc, receivedBones, worldPosition } from "../support/vmc-receiver.ts";
import { solvedPose } from "./support/solved.ts";

const mannequin = builtInRig("mannequin");
const turn = (x, y, z) => new Quaternion().setFromEuler(new Euler(x, y, z));
const arbitraryTurn = (n) => turn(Math.sin(n), Math.sin(2.3 * n + 1), Math.sin(3.7 * n + 2));
const unityName = (bone) =>
  bone.replace(/Thumb(Metacarpal|Proximal)/, (_, part) => part === "Proximal" ? "ThumbIntermediate" : "ThumbProximal")
    .replace(/^./, (letter) => letter.toUpperCase());

function objectsOf(nodes) {
  const objects = [];
  for (const { parent, translation, rotation, scale } of nodes) {
    const object = new Object3D();
    object.position.fromArray(translation);
    object.quaternion.fromArray(rotation);
    object.scale.fromArray(scale);
    objects[parent]?.add(object);
    objects.push(object);
  }
  for (const object of objects) object.updateWorldMatrix(true, false);
  return objects;
}

/**
 * The mannequin as another file might hold it. `awkward` gives every node arbitrary axes, works in centimetres under a
 * scaled node, and puts a node that is not a humanoid bone above each bone.
 */
function variant(format, { facesAway = false, awkward = false, armsDown = false }) {
  const model = objectsOf(mannequin.nodes);
  if (armsDown) {
    model[mannequin.bones.leftUpperArm].rotateZ(-Math.PI / 4);
    model[mannequin.bones.rightUpperArm].rotateZ(Math.PI / 4);
  }
  const nodes = [], worlds = [], moved = [];
  const add = (name, parent, position) => {
    const axes = awkward ? arbitraryTurn(nodes.length) : new Quaternion();
    const world = new Matrix4().compose(position, axes, new Vector3().setScalar(awkward ? 0.01 : 1));
    const parts = [new Vector3(), new Quaternion(), new Vector3()];
    (worlds[parent]?.clone().invert() ?? new Matrix4()).multiply(world).decompose(...parts);
    const [translation, rotation, scale] = parts.map((part) => part.toArray());
    worlds.push(world);
    return nodes.push({ name, parent, translation, rotation, scale }) - 1;
  };
  mannequin.nodes.forEach(({ name, parent }, i) => {
    const position = worldPosition(model[i]).applyQuaternion(turn(0, facesAway ? Math.PI : 0, 0));
    const above = moved[parent] ?? -1;
    moved[i] = add(name, awkward ? add("between", above, position.clone().addScalar(0.02)) : above, position);
  });
  const bones = Object.fromEntries(Object.entries(mannequin.bones).map(([bone, node]) => [bone, moved[node]]));
  return { rig: { name: format, format, nodes, bones, warnings: [] }, facesAway };
}

/** The model's bones by their Unity names, after `move` has had each, and the pose that says so. */
function posed(rig, move = () => {}) {
  const { skeleton, animated } = describeRig(rig, "gltf"), objects = objectsOf(skeleton);
  const bones = new Map(animated.map((entry) => [unityName(skeleton[entry].humanoid), objects[entry]]));
  [...bones].forEach(([name, bone], i) => move(bone, name, i));
  const rotations = animated.flatMap((entry) => objects[entry].quaternion.toArray());
  return { bones, pose: solvedPose({ hips: bones.get("Hips").position.toArray(), rotations }, rig, "vmc") };
}

function contort(bone, name, i) {
  bone.quaternion.multiply(arbitraryTurn(i + 0.5));
  if (name === "Hips") bone.position.add(new Vector3(0.3, -0.2, 0.7));
}

const receive = (rig, pose, options) => receivedBones(decodeVmc(new VmcEncoder(rig, options).encode(pose, 0)));
const near = (actual, expected, name) => assert(actual.distanceTo(expected) < 1e-5, `${name}: ${actual.toArray()}`);
const alike = (actual, expected, name) => assert(actual.clone().normalize().angleTo(expected) < 1e-4, name);

/** The receiver must show every bone where the model has it: in Unity's axes, in metres, the character facing +Z. */
function assertSamePlaces(received, model, facesAway) {
  const intoUnity = facesAway ? new Vector3(1, 1, -1) : new Vector3(-1, 1, 1);
  for (const [name, bone] of model) {
    near(worldPosition(received.get(name)), worldPosition(bone).multiply(intoUnity), name);
  }
}

const MODELS = {
  "the mannequin": { rig: mannequin },
  "unity-chan": { rig: builtInRig("unity-chan") },
  "a VRM 0.x": variant("vrm0", { facesAway: true }),
  "a VRM 1.0": variant("vrm1", {}),
  "an awkward glTF with its arms down": variant("gltf", { awkward: true, armsDown: true }),
  "an awkward glTF that faces away": variant("gltf", { awkward: true, facesAway: true }),
};

Deno.test("VMC's normalized bones rebuild the pose of an awkward VRM, with the nodes in between folded away", () => {
  const { rig } = variant("vrm1", { awkward: true }), { bones, pose } = posed(rig, contort);
  assertSamePlaces(receive(rig, pose, { mode: "normalized" }), bones, false);
});

for (const mode of VMC_MODES) {
  for (const [title, { rig, facesAway }] of Object.entries(MODELS)) {
    Deno.test(`VMC's ${mode} bones rebuild the pose of ${title} within 0.01 mm`, () => {
      const { bones, pose } = posed(rig, contort);
      assertSamePlaces(receive(rig, pose, { mode }), bones, facesAway);
    });
  }

  Deno.test(`VMC's ${mode} packets are the same for a pose made in Unity's space`, () => {
    for (const [{ rig }, axis] of [[MODELS["unity-chan"], 0], [MODELS["a VRM 0.x"], 2]]) {
      const { pose } = posed(rig, contort);
      const values = pose.values.map((value, i) => (i < 4) === (i % 4 === axis) && i % 4 < 3 ? -value : value);
      assert.deepEqual(
        new VmcEncoder(rig, { mode, space: "unity" }).encode({ ...pose, values }, 1),
        new VmcEncoder(rig, { mode }).encode(pose, 1),
      );
    }
  });
}

Deno.test("VMC's original bones of a VRM are its nodes' own, for a receiver that has the nodes in between", () => {
  const { rig } = variant("vrm1", { awkward: true }), { bones, pose } = posed(rig, contort);
  const received = receive(rig, pose, {});
  const imported = objectsOf(rig.nodes.map(({ translation: [a, b, c], rotation: [x, y, z, w], ...node }) => (
    { ...node, translation: [-a, b, c], rotation: [x, -y, -z, w] }
  )));
  const avatar = new Map(Object.entries(rig.bones).map(([bone, node]) => [unityName(bone), imported[node]]));
  for (const [name, bone] of avatar) {
    bone.position.copy(received.get(name).position);
    bone.quaternion.copy(received.get(name).quaternion);
  }
  alike(received.get("root").quaternion, new Quaternion(), "root");
  assertSamePlaces(avatar, bones, false);
});

Deno.test("VMC's original bones keep the model's own axes where nodes are folded away", () => {
  const { rig } = MODELS["an awkward glTF with its arms down"], { bones, pose } = posed(rig, contort);
  const received = receive(rig, pose, {});
  for (const [name, bone] of bones) {
    const { x, y, z, w } = bone.getWorldQuaternion(new Quaternion());
    alike(received.get(name).getWorldQuaternion(new Quaternion()), new Quaternion(x, -y, -z, w).normalize(), name);
  }
});

Deno.test("VMC's normalized rotations are the same for one motion, whatever the file's axes and facing", () => {
  for (const options of [{ facesAway: true }, { awkward: true }, { awkward: true, facesAway: true }]) {
    const { rig } = variant(options.awkward ? "vrm1" : "vrm0", options);
    // From the T-pose, the right arm swings forward.
    const { pose } = posed(rig, (bone, name) => {
      if (name !== "RightUpperArm") return;
      const parent = bone.parent.getWorldQuaternion(new Quaternion());
      bone.quaternion.premultiply(parent).premultiply(turn(0, Math.PI / 2, 0)).premultiply(parent.invert());
    });
    const received = receive(rig, pose, { mode: "normalized" });
    for (const [name, bone] of received) {
      alike(bone.quaternion, turn(0, name === "RightUpperArm" ? -Math.PI / 2 : 0, 0), name);
    }
    const hand = worldPosition(received.get("RightHand"));
    assert(hand.x > 0.1 && hand.z > 0.4, `the right hand is at ${hand.toArray()}`);
  }
});

Deno.test("VMC's normalized rotations count from the T-pose, not from a rest pose with the arms down", () => {
  const { rig } = MODELS["an awkward glTF with its arms down"];
  const received = receive(rig, posed(rig).pose, { mode: "normalized" });
  alike(received.get("LeftUpperArm").quaternion, turn(0, 0, Math.PI / 4), "left");
  alike(received.get("RightUpperArm").quaternion, turn(0, 0, -Math.PI / 4), "right");
});

Deno.test("a VMC frame is the root, each bone once, OK and the time, in as few bundles as hold them", () => {
  const isBody = ([bone]) => !/Thumb|Index|Middle|Ring|Little/.test(bone);
  const fingerless = { ...mannequin, bones: Object.fromEntries(Object.entries(mannequin.bones).filter(isBody)) };
  for (const [rig, boneCount, packetCount] of [[mannequin, 52, 3], [fingerless, 22, 2]]) {
    const packets = new VmcEncoder(rig).encode(posed(rig).pose, 2), messages = decodeVmc(packets);
    assert.equal(packets.length, packetCount);
    assert(packets.reduce((sum, packet) => sum + packet.length - 16, 16) > 1500 * (packetCount - 1));
    assert.equal(messages.length, boneCount + 3);
    assert.equal(receivedBones(messages).size, boneCount + 1);
    assert.deepEqual(messages.filter(({ address }) => address !== "/VMC/Ext/Bone/Pos"), [
      { address: "/VMC/Ext/Root/Pos", tags: "sfffffff", values: ["root", 0, 0, 0, 0, 0, 0, 1] },
      { address: "/VMC/Ext/OK", tags: "i", values: [1] },
      { address: "/VMC/Ext/T", tags: "f", values: [2] },
    ]);
  }
});

Deno.test("with nobody in view, VMC gets OK and the time alone", () => {
  assert.deepEqual(decodeVmc(new VmcEncoder(mannequin).encode(undefined, 1.5)), [
    { address: "/VMC/Ext/OK", tags: "i", values: [1] },
    { address: "/VMC/Ext/T", tags: "f", values: [1.5] },
  ]);
});

Deno.test("a VMC frame's packets are untouched by the next frame", () => {
  const encoder = new VmcEncoder(mannequin), first = encoder.encode(posed(mannequin).pose, 0);
  const copy = structuredClone(first);
  encoder.encode(posed(mannequin, contort).pose, 1);
  assert.deepEqual(first, copy);
});

Deno.test("VMC takes the fewest bundles whichever optional bones a rig lacks", () => {
  const optional = [/upperChest/, /[cC]hest/, /neck/, /Shoulder/, /Toes/, /Thumb/, /Little/, /Middle|Ring/, /Index/];
  for (let choice = 0; choice < 2 ** optional.length; choice += 7) {
    const isKept = ([bone]) => !optional.some((lacking, i) => choice >> i & 1 && lacking.test(bone));
    const rig = { ...mannequin, bones: Object.fromEntries(Object.entries(mannequin.bones).filter(isKept)) };
    const packets = new VmcEncoder(rig).encode(posed(rig).pose, 0);
    const payload = packets.reduce((sum, packet) => sum + packet.length - 16, 0);
    assert.equal(packets.length, Math.ceil(payload / 1484), `${packets.map(({ length }) => length)}`);
  }
});
