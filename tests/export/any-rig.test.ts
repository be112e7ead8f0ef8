// Real rigs, however awkward, as three.js plays their exported GLB.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { Vector3 } from "three";
import { BONE_PARENTS, CORE_BONES, SIDES } from "../../src/pose/humanoid.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { characterAt, exportOf, MANNEQUIN, routine } from "./support/exports.ts";
import { loadGltf, play } from "./support/peers.ts";

const DEGREE = Math.PI / 180;
const PERFORMANCE = routine({ rate: 2 });
const LIMBS = SIDES.flatMap((side) =>
  [["UpperArm", "LowerArm", "Hand"], ["UpperLeg", "LowerLeg", "Foot"]].map((limb) => limb.map((part) => side + part))
);

const rigsIn = (folder) =>
  existsSync(sharedPath(`data/${folder}`))
    ? readdirSync(sharedPath(`data/${folder}`), { recursive: true }).map((name) => `${folder}/${name}`)
      .filter((path) => /\.(glb|gltf|vrm|bvh|fbx)$/.test(path))
    : [];

/** The core joints at rest and in each frame, with the character facing +Z. An implied joint rides on its bone. */
async function jointsOf(character) {
  const { rig } = character, { bytes } = await exportOf(PERFORMANCE, { format: "glb", raw: true }, character);
  const gltf = await loadGltf(bytes), objects = await gltf.parser.getDependencies("node");
  const objectOf = ({ node, name }) => objects[node] ?? objects.find((each) => each.userData.name === name);
  const ownerOf = (bone) => bone in rig.bones ? objectOf(rig.nodes[rig.bones[bone]]) : ownerOf(BONE_PARENTS[bone]);
  const placeSaved = (transformOf) => {
    for (const node of rig.nodes.filter(({ saved }) => saved)) {
      const { translation, rotation, scale } = transformOf(node), object = objectOf(node);
      object.position.fromArray(translation);
      object.quaternion.fromArray(rotation);
      object.scale.fromArray(scale);
    }
  };
  placeSaved((node) => node);
  gltf.scene.updateMatrixWorld(true);
  const locals = CORE_BONES.map((bone) =>
    bone in rig.bones ? new Vector3() : ownerOf(bone).worldToLocal(new Vector3(...rig.impliedJoints[bone]))
  );
  const read = () =>
    Object.fromEntries(CORE_BONES.map((bone, i) => [bone, ownerOf(bone).localToWorld(locals[i].clone())]));
  const rest = read(), clip = gltf.animations.at(-1);
  if (rest.leftUpperLeg.x < rest.rightUpperLeg.x && rest.head.y > rest.hips.y) gltf.scene.rotateY(Math.PI);
  placeSaved(({ saved }) => saved);
  const seek = play(gltf.scene, clip), times = PERFORMANCE.map((_, frame) => frame / 2);
  return { rest, frames: times.map((time) => (seek(time), read())) };
}

let mannequin;

for (const path of [...rigsIn("rigs"), ...rigsIn("cases")]) {
  Deno.test(
    `${path} aims its limbs within 2° of the mannequin's, and keeps their lengths`,
    needs("shared"),
    async () => {
      const character = characterAt(path), { rest, frames } = await jointsOf(character);
      const expected = (mannequin ??= await jointsOf(MANNEQUIN)).frames;
      const spans = LIMBS.flatMap(([root, middle, end]) =>
        middle in character.rig.bones ? [[root, middle], [middle, end]] : [[root, end]]
      );
      frames.forEach((joints, frame) => {
        for (const [from, to] of spans) {
          const span = (of) => of[to].clone().sub(of[from]);
          const off = span(joints).angleTo(span(expected[frame])) / DEGREE;
          const stretch = span(joints).length() / span(rest).length();
          if (!(off < 2)) assert.fail(`${from} is ${off}° off in frame ${frame}`);
          if (!(Math.abs(stretch - 1) < 1e-3)) assert.fail(`${from} is ${stretch} times as long in frame ${frame}`);
        }
      });
    },
  );
}
