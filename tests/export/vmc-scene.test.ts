import assert from "node:assert/strict";
import { Quaternion } from "three";
import { VMC_MODES } from "../../src/export/vmc/modes.ts";
import { VmcEncoder } from "../../src/export/vmc/vmc.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { readRig } from "../../src/rig/load.ts";
import { readData, REAL_RIGS } from "../rig/support/real-rigs.ts";
import { assertNear, place, posed, solo, turn } from "../stage/scene-support.ts";
import { needs } from "../support/needs.ts";
import { decodeVmc, receivedBones, worldPosition } from "../support/vmc-receiver.ts";

function assertArrives(rig) {
  const character = { position: [3, 0, -2], yaw: 70, height: -1, tracks: [{ clip: "high-five" }] };
  const bones = posed(solo(character, { rig }), 0.9);
  for (const space of ["gltf", "unity", "univrm"]) {
    for (const mode of VMC_MODES) {
      const [pose] = solo(character, { rig, space }).frame(0.9, { normalization: "vmc" }).poses;
      const received = receivedBones(decodeVmc(new VmcEncoder(rig, { mode, space }).encode(pose, 0)));
      for (const [sent, bone] of [["RightHand", "rightHand"], ["LeftFoot", "leftFoot"], ["Head", "head"]]) {
        const { x, y, z } = place(bones[bone]);
        assertNear(worldPosition(received.get(sent)), [-x, y, z], 1e-3, `${rig.name} ${space} ${mode} ${bone}`);
      }
    }
  }
}

Deno.test("a scene's root and height reach a VMC receiver", () => assertArrives(builtInRig("unity-chan")));

Deno.test("they do for a VRM 0.x model too, which rests facing away", needs("shared"), () => {
  assertArrives(readRig(readData(REAL_RIGS.vrm0), { name: "vrm0" }));
});

Deno.test("values go out under VRM 0.x names, then Apply, and return to 0 when their track stops", () => {
  const scene = solo({
    clips: { face: { values: { aa: 0.5, happy: 2, blinkLeft: 1, Custom: 0.25 } } },
    tracks: [{ clip: "face" }],
    commands: [{ at: 1, do: "stop", track: 0 }],
  });
  const encoder = new VmcEncoder(builtInRig("mannequin"));
  const sent = (time) => {
    const messages = decodeVmc(encoder.encode(scene.frame(time).poses[0], time));
    assert.equal(messages.at(-1).address, "/VMC/Ext/Blend/Apply");
    const values = messages.filter(({ address, tags }) => address === "/VMC/Ext/Blend/Val" && tags === "sf");
    return Object.fromEntries(values.map(({ values }) => values));
  };
  assert.deepEqual(sent(0), { A: 0.5, Joy: 1, Blink_L: 1, Custom: 0.25 });
  assert.deepEqual(sent(2), { A: 0, Joy: 0, Blink_L: 0, Custom: 0 });
});

Deno.test("a value whose name OSC cannot carry is left out, and the rest are sent", () => {
  const [pose] = solo({}).frame(0).poses, values = { ["n".repeat(2000)]: 1, "a\0bcdef": 1, aa: 0.5 };
  const messages = decodeVmc(new VmcEncoder(builtInRig("mannequin")).encode({ ...pose, scene: { values } }, 0));
  const sent = messages.filter(({ address }) => address === "/VMC/Ext/Blend/Val").map(({ values }) => values);
  assert.deepEqual(sent, [["A", 0.5]]);
});

/** Godot's tracker reads bones alone, and takes each to have the world's axes in the T-pose. */
function assertGodotFollows(rig, space) {
  const character = { path: { points: [[3, 0, -2], [6, 0, 0], [7, 0, 4]] } };
  const bones = posed(solo(character, { rig }), 2), rest = posed(solo({}, { rig }), 0);
  const [pose] = solo(character, { rig, space }).frame(2, { normalization: "vmc" }).poses;
  const messages = decodeVmc(new VmcEncoder(rig, { mode: "godot", space }).encode(pose, 0));
  const received = receivedBones(messages.filter(({ address }) => address === "/VMC/Ext/Bone/Pos"));
  for (const [sent, bone] of [["Hips", "hips"], ["RightHand", "rightHand"], ["LeftFoot", "leftFoot"]]) {
    const { x, y, z } = place(bones[bone]);
    assertNear(worldPosition(received.get(sent)), [-x, y, z], 1e-3, `${rig.name} ${space} ${bone}`);
  }
  const { x, y, z, w } = turn(bones.hips).multiply(turn(rest.hips).invert());
  assertNear(turn(received.get("Hips")).normalize().angleTo(new Quaternion(x, -y, -z, w).normalize()), 0, 1e-3);
}

Deno.test("in the mode godot, a scene's travel and heading arrive without the root", () => {
  for (const space of ["gltf", "unity", "univrm"]) assertGodotFollows(builtInRig("unity-chan"), space);
});

Deno.test("they do for real VRM models too", needs("shared"), () => {
  for (const name of ["vrm0", "vrm1"]) assertGodotFollows(readRig(readData(REAL_RIGS[name]), { name }), "gltf");
});

Deno.test("in the mode godot, values go out under ARKit's names, and the larger of two for one shape wins", () => {
  const values = { aa: 0.5, blinkLeft: 1, blink: 0.25, tongueOut: 0.75 };
  const [pose] =
    solo({ clips: { face: { values } }, tracks: [{ clip: "face" }] }).frame(0, { normalization: "vmc" }).poses;
  const messages = decodeVmc(new VmcEncoder(builtInRig("mannequin"), { mode: "godot" }).encode(pose, 0));
  assert.deepEqual(
    Object.fromEntries(messages.filter(({ address }) => address === "/VMC/Ext/Blend/Val").map(({ values }) => values)),
    { JawOpen: 0.5, EyeBlinkLeft: 1, EyeBlinkRight: 0.25, TongueOut: 0.75 },
  );
});
