// Every model's FBX, MD3, GLB and BVH in other people's readers. They share a file, so that each export is made once.
import assert from "node:assert/strict";
import { Vector3 } from "three";
import { simulatedId } from "../../src/capture/simulator/sensor.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { assertNear, assertSameCloud, converted } from "../fbx/support/played.ts";
import { readData, REAL_RIGS } from "../rig/support/real-rigs.ts";
import { frames } from "../server/support.ts";
import { needs } from "../support/needs.ts";
import { readPoses, startBlender } from "./support/blender.ts";
import {
  assertMotion,
  bvhName,
  documentOf,
  exportOf,
  MANNEQUIN,
  realCharacter,
  routine,
  worldOf,
} from "./support/exports.ts";
import { inAssimp, INCH } from "./support/md3.ts";
import { glbVerticesAt, madeUpCharacters, modelCharacters, turnOf, visit, worstJoint } from "./support/models.ts";
import { inThree, reading } from "./support/three-fbx.ts";

/** Frames a second, and the frame at which vertices are compared. */
const RATE = 3, LOOK = 9;
const ROUTINE = routine(), SHORT = ROUTINE.slice(10, 25);
const BUILT_IN = ["mannequin", "unity-chan"].map((name) => ({ rig: builtInRig(name) }));

function memoized(make) {
  const made = new Map();
  return (key) => (made.has(key) ? made : made.set(key, make(key))).get(key);
}

/** A recording on a character: its files, and the pose document and the GLB's vertices to hold them against. */
function subjectOf(recording, character, { reduce, mesh, ...given } = {}) {
  const options = { fps: RATE, ...given }, glb = memoized(() => glbVerticesAt(recording, options, character));
  return {
    character,
    rate: options.fps,
    document: memoized(() => documentOf(recording, options, character)),
    file: memoized((format) => exportOf(recording, { ...options, format, reduce, mesh }, character)),
    vertices: memoized(async (frame) => (await glb())(frame / options.fps)),
  };
}

const jumpOf = memoized((character) => subjectOf(readData("recordings/kinect2_jump.json"), character));
const shortOf = memoized((character) => subjectOf(SHORT, character));

/** In three.js, and in our own reader. */
async function assertFbxPlays({ character, document, file, vertices }) {
  const { bytes, warnings } = await file("fbx");
  assert.deepEqual(warnings.filter((text) => /bind pose, so|shear/.test(text)), []);
  for (const [reader, model] of [["three.js", inThree(bytes)], ["ours", await converted(bytes)]]) {
    const label = `${character.rig.name} in ${reader}`;
    assertMotion(await document(), reading(model), { turn: turnOf(character), ownAxes: true, label });
    model.seek(2);
    assertSameCloud(model.vertices(), await vertices(2 * RATE), 1, label);
  }
}

Deno.test("three.js and our reader play the FBX of each real model as its pose document", needs("shared"), async () => {
  for (const character of modelCharacters()) await assertFbxPlays(jumpOf(character));
});

Deno.test("they do so for rigs that are scaled, turned, compressed, loose or saved mid-pose", async () => {
  for (const character of [MANNEQUIN, ...await madeUpCharacters()]) await assertFbxPlays(shortOf(character));
});

Deno.test("an FBX's root motion is on a root bone, and still faces +Z", async () => {
  const walk = frames(90, { action: "walk" });
  for (const character of [MANNEQUIN, ...await madeUpCharacters(/twice|back|root|loose/)]) {
    await assertFbxPlays(subjectOf(walk, character, { root: "motion" }));
    const { file, document } = subjectOf(walk, character, { root: "motion", fps: undefined });
    const { seek, root: scene } = inThree((await file("fbx")).bytes);
    const { time, poses: [{ root }] } = (await document()).frames.at(-1);
    const wanted = new Vector3(...root.position).applyAxisAngle(new Vector3(0, 1, 0), turnOf(character));
    seek(time);
    assert.ok(wanted.length() > 0.2, `${character.rig.name}: ${[...wanted]}`);
    assertNear(worldOf(scene.getObjectByProperty("isBone", true)).position, [...wanted], 1, character.rig.name);
  }
});

async function assertMd3Frame({ character, file, vertices }, frame) {
  // assimp stands it on Y, where it faces +X.
  const found = (await inAssimp((await file("md3")).bytes, frame)).vertices()
    .map(({ x, y, z }) => new Vector3(-z, y, x).multiplyScalar(INCH));
  assertSameCloud(found, await vertices(frame), 0.5, `${character.rig.name}, ${frame}`);
}

Deno.test(
  "assimp has each real model's MD3 vertices where three.js skins them",
  needs("shared", "assimp"),
  async () => {
    for (const character of modelCharacters()) await assertMd3Frame(jumpOf(character), LOOK);
  },
);

Deno.test("it does so from the first frame to the last, and for awkward rigs", needs("assimp"), async () => {
  for (const frame of [0, 7, 14]) await assertMd3Frame(shortOf(MANNEQUIN), frame);
  for (const character of await madeUpCharacters()) await assertMd3Frame(shortOf(character), 7);
});

/** Each of `subjects` in one format, with what Blender found in it. */
async function importAll(blender, format, subjects) {
  const files = [];
  for (const subject of subjects) {
    const { character, rate } = subject, document = await subject.document(), { bytes } = await subject.file(format);
    const label = `${character.rig.name}.${format}`, turn = format === "glb" ? 0 : turnOf(character);
    const look = format === "fbx" ? LOOK : undefined;
    files.push({ subject, document, label, turn, bytes, format, rate, frames: document.frames.length, look });
  }
  return (await blender.read(files)).map((found, i) => ({ ...files[i], ...found }));
}

async function assertPlays({ subject, document, label, turn, format, poses, vertices, armatures, rate }) {
  const names = Object.keys(poses[0]);
  const nameOf = (entry) =>
    format === "bvh" ? bvhName(entry, names) : format === "glb" ? entry.name.replace(/^node_/, "Node_") : entry.name;
  assertMotion(document, readPoses(poses, nameOf), { turn, ownAxes: true, label });
  if (format !== "fbx") return;
  assert.deepEqual([armatures, rate], [1, RATE], label);
  const wanted = await subject.vertices(LOOK);
  if (wanted.length > 0) assertSameCloud(vertices.map((vertex) => new Vector3(...vertex)), wanted, 1, label);
}

Deno.test("Blender", needs("blender"), async (t) => {
  await using blender = await startBlender();
  const withData = (name, fn) => t.step({ name, fn, ...needs("shared") });

  await withData("reads GLB, FBX and BVH back as the pose document, for every rig", async () => {
    const characters = [...BUILT_IN, ...modelCharacters()];
    // Blender 3.4's glTF importer has neither meshopt nor WebP.
    const isPlain = ({ model }) => !model?.json.extensionsRequired?.includes("EXT_meshopt_compression");
    const files = [
      ...await importAll(blender, "fbx", characters.map(jumpOf)),
      ...await importAll(blender, "glb", characters.filter(isPlain).map(jumpOf)),
      ...await importAll(blender, "bvh", [...BUILT_IN, ...Object.keys(REAL_RIGS).map(realCharacter)].map(jumpOf)),
    ];
    for (const file of files) await assertPlays(file);
    const { images, shapes } = files.find(({ label }) => label === "vrm0_cool_loops.vrm.fbx");
    assert.ok(images.length === 1 && images[0][0] >= 256, `${images}`);
    assert.equal(shapes.length, 16);
  });

  await t.step("plays the FBX of rigs that are scaled, turned, compressed or saved mid-pose", async () => {
    const recording = ROUTINE.slice(10, 40), travelling = [MANNEQUIN, ...await madeUpCharacters(/twice|back/)];
    const files = await importAll(blender, "fbx", [
      ...(await madeUpCharacters()).map((character) => subjectOf(recording, character)),
      ...travelling.map((character) => subjectOf(recording, character, { root: "motion" })),
    ]);
    for (const file of files) await assertPlays(file);
  });

  await withData("has root motion on the one top bone, the model's own or an added one", async () => {
    const recording = readData("recordings/kinect2_walker.json");
    const subjects = [MANNEQUIN, ...modelCharacters(/unreal_names|rocketbox/)]
      .map((character) => subjectOf(recording, character, { root: "motion", from: 4 }));
    for (const format of ["glb", "fbx"]) {
      for (const { document, poses, label, turn, armatures } of await importAll(blender, format, subjects)) {
        assertMotion(document, readPoses(poses, ({ name }) => name), { turn, ownAxes: true, label });
        if (format === "fbx") assert.equal(armatures, 1, label);
        document.frames.forEach(({ poses: [{ root }] }, frame) => {
          assertNear(new Vector3(...poses[frame].Root ?? poses[frame].root), root.position, 1, `${label}, ${frame}`);
        });
      }
    }
  });

  await withData("plays a reduced FBX within 5 mm at every frame", async () => {
    const recording = readData("recordings/kinect2_jump.json");
    const subjects = [MANNEQUIN, ...modelCharacters(/businessman|rocketbox/)]
      .map((character) => subjectOf(recording, character, { fps: 30, reduce: true, mesh: false }));
    for (const { document, poses, label } of await importAll(blender, "fbx", subjects)) {
      const millimetres = worstJoint(document, readPoses(poses, ({ name }) => name));
      assert.ok(millimetres > 2 && millimetres < 5, `${label} is ${millimetres} mm off`);
    }
  });

  await t.step("has an armature for each of several people, with no size while they are away", async () => {
    const [{ document, poses, armatures }] = await importAll(blender, "fbx", [
      subjectOf(visit(), MANNEQUIN, { fps: 30 }),
    ]);
    assert.equal(armatures, 2);
    for (const [person, suffix] of ["", "_2"].entries()) {
      const id = simulatedId(person), read = readPoses(poses, ({ name }) => name + suffix);
      assertMotion(document, read, { id });
      const head = document.skeleton.find(({ humanoid }) => humanoid === "head");
      document.frames.forEach(({ poses }, frame) =>
        assert.equal(read(0, frame)(head).position.length() > 1e-3, poses.some((pose) => pose.id === id))
      );
    }
  });
});
