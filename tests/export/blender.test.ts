import assert from "node:assert/strict";
import { Vector3 } from "three";
import { simulatedId } from "../../src/capture/simulator/sensor.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { assertSameCloud } from "../fbx/support/played.ts";
import { readData, REAL_RIGS } from "../rig/support/real-rigs.ts";
import { needs } from "../support/needs.ts";
import { inBlender, readPoses } from "./support/blender.ts";
import { assertMotion, bvhName, documentOf, exportOf, MANNEQUIN, realCharacter, routine } from "./support/exports.ts";
import { glbVertices, madeUpCharacters, modelCharacters, turnOf, visit, worstJoint } from "./support/models.ts";

const RATE = 3, LOOK = 9;
const BUILT_IN = ["mannequin", "unity-chan"].map((name) => ({ rig: builtInRig(name) }));
const cloudOf = (vertices) => vertices.map((vertex) => new Vector3(...vertex));

/** Each case is `[character, format, options]`. */
async function importAll(recording, cases) {
  const files = [];
  for (const [character, format, { fps = RATE, reduce, mesh, ...options } = {}] of cases) {
    const document = await documentOf(recording, { fps, ...options }, character);
    const { bytes } = await exportOf(recording, { fps, format, reduce, mesh, ...options }, character);
    const label = `${character.rig.name}.${format}`, turn = format === "glb" ? 0 : turnOf(character);
    const look = format === "fbx" ? LOOK : undefined;
    const job = { bytes, format, rate: fps, frames: document.frames.length, look };
    files.push({ character, document, options, label, turn, ...job });
  }
  return (await inBlender(files)).map((found, i) => ({ ...files[i], ...found }));
}

async function assertPlays(recording, file) {
  const { character, document, options, label, turn, format, poses, vertices, armatures, rate } = file;
  const names = Object.keys(poses[0]);
  const nameOf = (entry) =>
    format === "bvh" ? bvhName(entry, names) : format === "glb" ? entry.name.replace(/^node_/, "Node_") : entry.name;
  assertMotion(document, readPoses(poses, nameOf), { turn, ownAxes: true, label });
  if (format !== "fbx") return;
  assert.deepEqual([armatures, rate], [1, RATE], label);
  const [wanted] = await glbVertices(recording, { fps: RATE, ...options }, character, [LOOK / RATE]);
  if (wanted.length > 0) assertSameCloud(cloudOf(vertices), wanted, 1, label);
}

Deno.test(
  "Blender reads GLB, FBX and BVH back as the pose document, for every rig",
  needs("shared", "blender"),
  async () => {
    const recording = readData("recordings/kinect2_jump.json"), models = modelCharacters();
    // Blender 3.4's glTF importer has neither meshopt nor WebP.
    const isPlain = ({ model }) => !model?.json.extensionsRequired?.includes("EXT_meshopt_compression");
    const files = await importAll(recording, [
      ...[...BUILT_IN, ...models].map((character) => [character, "fbx"]),
      ...[...BUILT_IN, ...models].filter(isPlain).map((character) => [character, "glb"]),
      ...[...BUILT_IN, ...Object.keys(REAL_RIGS).map(realCharacter)].map((character) => [character, "bvh"]),
    ]);
    for (const file of files) await assertPlays(recording, file);
    const { images, shapes } = files.find(({ label }) => label === "vrm0_cool_loops.vrm.fbx");
    assert.ok(images.length === 1 && images[0][0] >= 256, `${images}`);
    assert.equal(shapes.length, 16);
  },
);

Deno.test(
  "Blender plays the FBX of rigs that are scaled, turned, compressed or saved mid-pose",
  needs("blender"),
  async () => {
    const recording = routine().slice(10, 40), characters = await madeUpCharacters();
    const files = await importAll(recording, [
      ...characters.map((character) => [character, "fbx"]),
      ...[MANNEQUIN, ...characters.slice(2, 4)].map((character) => [character, "fbx", { root: "motion" }]),
    ]);
    for (const file of files) await assertPlays(recording, file);
  },
);

Deno.test(
  "Blender has root motion on the one top bone, the model's own or an added one",
  needs("shared", "blender"),
  async () => {
    const characters = [MANNEQUIN, ...modelCharacters(/unreal_names|rocketbox/)], options = { root: "motion", from: 4 };
    const cases = characters.flatMap((character) => ["glb", "fbx"].map((format) => [character, format, options]));
    for (
      const { document, poses, label, turn, armatures } of await importAll(
        readData("recordings/kinect2_walker.json"),
        cases,
      )
    ) {
      assertMotion(document, readPoses(poses, ({ name }) => name), { turn, ownAxes: true, label });
      if (label.endsWith(".fbx")) assert.equal(armatures, 1, label);
      document.frames.forEach(({ poses: [{ root }] }, frame) => {
        const bone = poses[frame].Root ?? poses[frame].root;
        assert.ok(new Vector3(...bone).distanceTo(new Vector3(...root.position)) < 1e-3, `${label} in frame ${frame}`);
      });
    }
  },
);

Deno.test("Blender plays a reduced FBX within 5 mm at every frame", needs("shared", "blender"), async () => {
  const characters = [MANNEQUIN, ...modelCharacters(/businessman|rocketbox/)];
  const cases = characters.map((character) => [character, "fbx", { fps: 30, reduce: true, mesh: false }]);
  for (const file of await importAll(readData("recordings/kinect2_jump.json"), cases)) {
    const millimetres = worstJoint(file.document, readPoses(file.poses, ({ name }) => name));
    assert.ok(millimetres > 2 && millimetres < 5, `${file.label} is ${millimetres} mm off`);
  }
});

Deno.test(
  "Blender has an armature for each of several people, with no size while they are away",
  needs("blender"),
  async () => {
    const [{ document, poses, armatures }] = await importAll(visit(), [[MANNEQUIN, "fbx", { fps: 30 }]]);
    assert.equal(armatures, 2);
    for (const [person, suffix] of ["", "_2"].entries()) {
      const id = simulatedId(person), read = readPoses(poses, ({ name }) => name + suffix);
      assertMotion(document, read, { id });
      const head = document.skeleton.find(({ humanoid }) => humanoid === "head");
      document.frames.forEach(({ poses }, frame) =>
        assert.equal(read(0, frame)(head).position.length() > 1e-3, poses.some((pose) => pose.id === id))
      );
    }
  },
);
