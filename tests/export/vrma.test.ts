import assert from "node:assert/strict";
import { createVRMAnimationClip, VRMLookAtQuaternionProxy } from "@pixiv/three-vrm-animation";
import { Vector3 } from "three";
import { CORE_BONES } from "../../src/pose/humanoid.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { readData, REAL_RIGS } from "../rig/support/real-rigs.ts";
import { needs } from "../support/needs.ts";
import { assertMotion, documentOf, exportOf, MANNEQUIN, realCharacter, routine, worldOf } from "./support/exports.ts";
import { assertValid, glbParts, loadGltf, play, readGlb } from "./support/peers.ts";

const VRMA = { format: "vrma" };

async function check(character, turn = 0) {
  const { bytes, warnings } = await exportOf(routine(), VRMA, character), { json } = glbParts(bytes);
  const { specVersion, humanoid: { humanBones } } = json.extensions.VRMC_vrm_animation, label = character.rig.name;
  await assertValid(bytes);
  assert.deepEqual([specVersion, warnings], ["1.0", character.rig.warnings]);
  assert.ok(CORE_BONES.every((bone) => humanBones[bone]));
  const moved = json.animations[0].channels.map(({ target }) => target).filter(({ path }) => path !== "rotation");
  assert.deepEqual(moved, [{ node: humanBones.hips.node, path: "translation" }]);

  const read = await readGlb(bytes, ({ humanoid }, nodes) => nodes[humanBones[humanoid].node]);
  const at = (bone) => worldOf(read.nodes[humanBones[bone].node]).position;
  for (
    const [from, to, along] of [["leftUpperArm", "leftHand", [1, 0, 0]], ["rightUpperLeg", "rightFoot", [0, -1, 0]]]
  ) {
    assert.ok(at(to).sub(at(from)).angleTo(new Vector3(...along)) < 0.2, `${label} does not rest in a T-pose`);
  }
  assert.ok(at("leftFoot").y > 0 && at("leftFoot").y < 0.45 * at("hips").y, `${label} does not stand on the floor`);
  assertMotion(await documentOf(routine(), {}, character), read, { turn, ownAxes: true, label });
}

Deno.test("a built-in rig's VRMA rests in the T-pose and moves as the pose document does", async () => {
  for (const name of ["mannequin", "unity-chan"]) await check({ rig: builtInRig(name) });
});

Deno.test("so does a real rig's, always facing +Z", needs("shared"), async () => {
  for (const name of Object.keys(REAL_RIGS)) await check(realCharacter(name), name === "vrm0" ? Math.PI : 0);
});

Deno.test("three-vrm-animation reads the mannequin's rotations as the document has them", async () => {
  const document = await documentOf(routine()), { bytes } = await exportOf(routine(), VRMA, MANNEQUIN);
  const [{ humanoidTracks, restHipsPosition }] = (await loadGltf(bytes)).userData.vrmAnimations;
  assert.ok(Math.abs(restHipsPosition.y - 0.95) < 1e-6);
  document.animated.forEach((entry, i) => {
    const curve = humanoidTracks.rotation.get(document.skeleton[entry].humanoid).createInterpolant();
    for (const { time, poses: [{ rotations }] } of document.frames) {
      const dot = curve.evaluate(time).reduce((sum, part, c) => sum + part * rotations[4 * i + c], 0);
      assert.ok(Math.abs(dot) > Math.cos(0.1 * Math.PI / 360) - 1e-6);
    }
  });
});

Deno.test("three-vrm plays a VRM's own VRMA on it as the pose document has it", needs("shared"), async () => {
  for (const name of ["vrm0", "vrm1", "vrm1beta"]) {
    const character = realCharacter(name), gltf = await loadGltf(readData(REAL_RIGS[name]), { vrm: true });
    const { vrm } = gltf.userData, nodes = await gltf.parser.getDependencies("node");
    const [animation] = (await loadGltf((await exportOf(routine(), VRMA, character)).bytes)).userData.vrmAnimations;
    if (vrm.lookAt) vrm.scene.add(Object.assign(new VRMLookAtQuaternionProxy(vrm.lookAt), { name: "gaze" }));
    // three-vrm binds tracks by name, and one of the models has none.
    for (const [bone, { node }] of Object.entries(vrm.humanoid.normalizedHumanBones)) node.name = `normal_${bone}`;
    const seek = play(vrm.scene, createVRMAnimationClip(animation, vrm));
    assertMotion(await documentOf(routine(), {}, character), (time) => {
      seek(time);
      vrm.humanoid.update();
      return ({ node }) => worldOf(nodes[node]);
    }, { label: name });
  }
});
