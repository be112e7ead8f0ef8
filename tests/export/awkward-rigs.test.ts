// Loose bones, absent bones, followers and twist bones, in each output.
import assert from "node:assert/strict";
import { Quaternion, Vector3 } from "three";
import { VMC_MODES } from "../../src/export/vmc/modes.ts";
import { VmcEncoder } from "../../src/export/vmc/vmc.ts";
import { readModel } from "../../src/gltf/model.ts";
import { posesFromBinary } from "../../src/mod.ts";
import { CORE_BONES } from "../../src/pose/humanoid.ts";
import { Scene } from "../../src/stage/scene/scene.ts";
import { addCoat, addTwistBones, characterWith, detachLimbs, stiffenLimbs } from "../rig/support/characters.ts";
import { dice } from "../rig/support/reroll.ts";
import { encode } from "../rig/support/rigs.ts";
import { assertNear, assign, frameAt, place, posed, solo, turn } from "../stage/scene-support.ts";
import { decodeVmc, receivedBones, worldPosition } from "../support/vmc-receiver.ts";
import { assertMotion, documentOf, exportOf, routine } from "./support/exports.ts";
import { assertValid, glbParts, readBvh, readGlb } from "./support/peers.ts";

const DEGREE = Math.PI / 180;
const RECORDING = routine({ rate: 1 });
const PLAIN = characterWith(), LOOSE = characterWith(detachLimbs), STIFF = characterWith(stiffenLimbs, detachLimbs);
const DRESSED = characterWith(addCoat), TWISTED = characterWith(addTwistBones("in line"));
const WALKER = { position: [3, 0, -2], yaw: 70, height: -1, tracks: [{ clip: "high-five" }] };

const framesOf = (document) => document.frames.map(({ poses: [pose] }) => assign(document, pose));

function assertSamePlaces(actual, expected, tolerance = 1e-3) {
  for (const bone of CORE_BONES) assertNear(place(actual[bone]), place(expected[bone]), tolerance, bone);
}

Deno.test("only a rig that needs them has translations, and binary poses hold them too", async () => {
  assert.deepEqual(Object.keys((await documentOf(RECORDING, {}, PLAIN)).frames[0].poses[0]), [
    "id",
    "hips",
    "rotations",
  ]);
  for (const character of [LOOSE, STIFF, DRESSED]) {
    const { bytes } = await exportOf(RECORDING, { format: "pwp" }, character);
    const document = await documentOf(RECORDING, {}, character);
    assert.ok(Object.keys(document.frames[0].poses[0].translations).length > 0);
    assert.deepEqual(posesFromBinary(bytes), document);
  }
});

Deno.test("loose bones move as attached ones do, in each space and between a sensor's frames", async () => {
  const recording = routine({ rate: 6 });
  for (const options of [{ space: "unity" }, { space: "univrm", root: "in-place" }, { fps: 4.3 }]) {
    const [actual, expected] = await Promise.all(
      [LOOSE, PLAIN].map(async (character) =>
        framesOf(await documentOf(recording, { ...options, raw: true }, character))
      ),
    );
    // A loose bone's rotation is blended against another parent, so only the limbs' lengths are exact between frames.
    const length = (bones) => place(bones.leftFoot).distanceTo(place(bones.leftLowerLeg));
    actual.forEach((bones, i) => {
      assertNear(length(bones), length(expected[i]), 1e-4);
      if (!options.fps) assertSamePlaces(bones, expected[i]);
    });
  }
});

Deno.test("hips that hang from the spine move as those that carry it do", async () => {
  const { nodes, bones } = characterWith(({ root, bones: { hips, spine } }) => {
    root.children.splice(root.children.indexOf(hips), 1, spine);
    hips.children.splice(hips.children.indexOf(spine), 1);
    spine.children.push(hips);
  }).figure.toNodes(dice(4));
  const rig = { name: "test", format: "json", nodes, bones, warnings: [], warningCodes: [] };
  const [actual, expected] = await Promise.all(
    [{ rig }, PLAIN].map(async (character) => framesOf(await documentOf(RECORDING, { raw: true }, character))),
  );
  const legs = CORE_BONES.filter((bone) => /hips|spine|Leg|Foot/.test(bone));
  actual.forEach((posed, i) =>
    legs.forEach((bone) => assertNear(place(posed[bone]), place(expected[i][bone]), 1e-3, bone))
  );
});

Deno.test("legs that cannot fold stay above the floor in a squat", async () => {
  const { rig, figure } = STIFF, frames = framesOf(await documentOf(routine({ action: "squat" }), {}, STIFF));
  const ankle = new Vector3(...rig.impliedJoints.leftFoot);
  const onLeg = ankle.clone().applyMatrix4(figure.bones.leftUpperLeg.matrix.clone().invert());
  for (const { leftUpperLeg } of frames) assertNear(leftUpperLeg.localToWorld(onLeg.clone()).y, ankle.y, 0.02);
});

Deno.test("a GLB is valid, and plays as the pose document", async () => {
  for (const character of [LOOSE, STIFF, DRESSED, TWISTED]) {
    const { bytes } = await exportOf(RECORDING, { format: "glb" }, character);
    assertMotion(await documentOf(RECORDING, {}, character), await readGlb(bytes));
  }
  await assertValid((await exportOf(RECORDING, { format: "glb" }, { rig: LOOSE.rig })).bytes);
});

Deno.test("VRMA and BVH have the humanoid's hierarchy and all its core bones, and move as the rig does", async () => {
  for (const character of [LOOSE, STIFF]) {
    const document = await documentOf(RECORDING, {}, character);
    const { bytes } = await exportOf(RECORDING, { format: "vrma" }, character);
    const { humanBones } = glbParts(bytes).json.extensions.VRMC_vrm_animation.humanoid;
    await assertValid(bytes);
    assert.ok(CORE_BONES.every((bone) => humanBones[bone]));
    assertMotion(document, await readGlb(bytes, ({ humanoid }, nodes) => nodes[humanBones[humanoid].node]), {
      ownAxes: true,
    });
    assertMotion(document, readBvh((await exportOf(RECORDING, { format: "bvh" }, character)).text), { ownAxes: true });
  }
});

Deno.test("a VMC receiver, which has the humanoid bones alone, shows each where the rig has it", () => {
  for (const { rig } of [LOOSE, STIFF, DRESSED, TWISTED]) {
    const bones = posed(solo(WALKER, { rig }), 0.9);
    for (const [mode, space] of VMC_MODES.flatMap((mode) => [[mode, "gltf"], [mode, "unity"]])) {
      const [pose] = solo(WALKER, { rig, space }).frame(0.9, { normalization: "vmc" }).poses;
      const received = receivedBones(decodeVmc(new VmcEncoder(rig, { mode, space }).encode(pose, 0)));
      for (const bone of CORE_BONES.filter((bone) => bones[bone])) {
        const { x, y, z } = place(bones[bone]), sent = received.get(bone[0].toUpperCase() + bone.slice(1));
        assertNear(worldPosition(sent), [-x, y, z], 1e-3, `${mode} ${space} ${bone}`);
      }
    }
  }
});

Deno.test("loose bones and a second skeleton take a character's height, and go with a crowd", () => {
  const crowd = { version: 1, crowds: [{ id: "c", routes: { csv: "id,time,x,y,z\np,0,0,0,0\np,2,0,0,2" } }] };
  for (const sceneOf of [(rig) => solo(WALKER, { rig }), (rig) => Scene.from(crowd, { rig })]) {
    const at = ({ rig }) => posed(sceneOf(rig), 0.9), dressed = at(DRESSED);
    assertSamePlaces(at(LOOSE), at(PLAIN));
    for (const bone of ["hips", "spine", "rightUpperArm", "leftLowerArm"]) {
      assertNear(place(dressed[`coat_${bone}`]), place(dressed[bone]), 1e-4, bone);
    }
  }
});

Deno.test("a second skeleton turns as the first does", async () => {
  const frames = framesOf(await documentOf(RECORDING, {}, DRESSED));
  for (const bone of ["hips", "spine", "rightUpperArm", "rightLowerArm"]) {
    const between = (bones) => turn(bones[bone]).invert().multiply(turn(bones[`coat_${bone}`])).normalize();
    for (const bones of frames) assert.ok(between(bones).angleTo(between(frames[0])) < 0.05 * DEGREE, bone);
  }
});

Deno.test("an item is held by a loose hand, and at the end of an arm that has none", () => {
  const holder = { ...WALKER, height: 0, items: [{ item: "swim-ring", bone: "rightHand" }] };
  for (const { rig, figure } of [LOOSE, STIFF]) {
    const scene = solo(holder, { rig }), { rightHand, rightUpperArm } = posed(scene, 0.9);
    const wrist = rightHand ? place(rightHand) : new Vector3(...rig.impliedJoints.rightHand)
      .applyMatrix4(figure.bones.rightUpperArm.matrix.clone().invert()).applyMatrix4(rightUpperArm.matrixWorld);
    assertNear(frameAt(scene, 0.9).poses[1].root.position, wrist, 1e-4);
  }
});

Deno.test("a clip on such a rig's own skeleton moves the mannequin as the recording does", async () => {
  const direct = framesOf(await documentOf(RECORDING, { raw: true }));
  const whole = [["leftUpperArm", "leftHand"], ["rightUpperArm", "rightHand"], ["rightUpperLeg", "rightFoot"]];
  const parts = [["rightUpperArm", "rightLowerArm"], ["rightLowerArm", "rightHand"], ["leftLowerLeg", "leftFoot"]];
  for (const [character, spans] of [[LOOSE, parts], [TWISTED, parts], [STIFF, whole]]) {
    const { bytes } = await exportOf(RECORDING, { format: "glb", raw: true }, character);
    const frames = framesOf(await documentOf(bytes, { raw: true, fps: 1 }));
    assert.equal(frames.length, direct.length);
    frames.forEach((bones, i) => {
      for (const [from, to] of spans) {
        const [actual, expected] = [bones, direct[i]].map((of) => place(of[to]).sub(place(of[from])));
        assert.ok(
          actual.angleTo(expected) < 2 * DEGREE,
          `${from} is ${actual.angleTo(expected) / DEGREE}° off at ${i}`,
        );
      }
    });
  }
});

Deno.test("nodes that the file has away from rest are put right, whether they are bones or not", async () => {
  const { rig, json } = characterWith((figure) => figure.insertAbove(figure.bones.head, 0.5));
  const { hips, head, leftLowerArm } = rig.bones,
    moved = [rig.nodes[hips].parent, rig.nodes[head].parent, leftLowerArm];
  const nodes = rig.nodes.map((node, i) => {
    if (!moved.includes(i)) return node;
    const saved = {
      translation: node.translation.map((value) => 1.5 * value),
      rotation: new Quaternion(0.3, 0.1, 0, 1).normalize().multiply(new Quaternion(...node.rotation)).toArray(),
      scale: node.scale.map((value) => 1.2 * value),
    };
    Object.assign(json.nodes[node.node], saved);
    return { ...node, saved };
  });
  const posedFile = { rig: { ...rig, nodes }, model: readModel(encode(json)) };
  const { bytes } = await exportOf(RECORDING, { format: "glb" }, posedFile);
  assertMotion(await documentOf(RECORDING, {}, { rig }), await readGlb(bytes));
});
