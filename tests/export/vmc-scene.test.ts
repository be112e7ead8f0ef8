import assert from "node:assert/strict";
import { VMC_MODES, VmcEncoder } from "../../src/export/vmc/vmc.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { readRig } from "../../src/rig/load.ts";
import { readData, REAL_RIGS } from "../rig/support/real-rigs.ts";
import { assertNear, place, posed, solo } from "../stage/scene-support.ts";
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
