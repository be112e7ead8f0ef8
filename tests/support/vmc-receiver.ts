// What a VMC application does with packets, built on osc-min and three.js and on nothing of ours.
import assert from "node:assert/strict";
import { fromBuffer } from "osc-min";
import { Object3D, Vector3 } from "three";

const FINGERS = ["Thumb", "Index", "Middle", "Ring", "Little"];
const PHALANGES = ["Proximal", "Intermediate", "Distal"];
const CHAINS = [
  ["root", "Hips", "Spine", "Chest", "UpperChest", "Neck", "Head"],
  ...["Left", "Right"].flatMap((side) => [
    ["UpperChest", ...["Shoulder", "UpperArm", "LowerArm", "Hand"].map((part) => side + part)],
    ["Hips", ...["UpperLeg", "LowerLeg", "Foot", "Toes"].map((part) => side + part)],
    ...FINGERS.map((finger) => [`${side}Hand`, ...PHALANGES.map((part) => side + finger + part)]),
  ]),
];
/** Unity's `HumanBodyBones`, each to its parent. */
const PARENTS = new Map(CHAINS.flatMap((chain) => chain.slice(1).map((bone, i) => [bone, chain[i]])));

/** Every message in the packets, as `{address, tags, values}`. */
export function decodeVmc(packets) {
  return packets.flatMap((packet) => {
    assert(packet.length <= 1500, `a packet of ${packet.length} bytes`);
    const { oscType, timetag, elements } = fromBuffer(packet);
    assert.deepEqual([oscType, timetag], ["bundle", [0, 1]]);
    return elements.map(({ address, args }) => ({
      address,
      tags: args.map(({ type }) => type[0]).join(""),
      values: args.map(({ value }) => value),
    }));
  });
}

/** The root and the bones that the messages name, as a hierarchy in Unity's space. */
export function receivedBones(messages) {
  const bones = new Map();
  for (const { address, tags, values: [name, ...floats] } of messages) {
    if (!address.endsWith("/Pos")) continue;
    assert.equal(tags, "sfffffff");
    assert(address === "/VMC/Ext/Root/Pos" ? name === "root" : PARENTS.has(name), `${address} ${name}`);
    const bone = new Object3D();
    bone.position.fromArray(floats);
    bone.quaternion.fromArray(floats, 3);
    bones.set(name, bone);
  }
  for (const [name, bone] of bones) {
    let parent = PARENTS.get(name);
    while (parent && !bones.has(parent)) parent = PARENTS.get(parent);
    bones.get(parent)?.add(bone);
  }
  return bones;
}

export const worldPosition = (object) => object.getWorldPosition(new Vector3());
