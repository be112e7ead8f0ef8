// Poses assigned to a model as an importer left it in Unity: each node of the file with one axis negated.
import assert from "node:assert/strict";
import { Vector3 } from "three";
import { convert, loadRig, posesFromBinary, retarget, simulate } from "../../src/mod.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { readRig } from "../../src/rig/load.ts";
import { assertNear, assign, frameAt, place, solo } from "../stage/scene-support.ts";
import { needs } from "../support/needs.ts";
import { readData, REAL_RIGS } from "./support/real-rigs.ts";

const X = 0, Z = 2;
const frames = [...simulate({ action: "wave", duration: 1 })];
const negated = (position, axis) => [...position].map((value, i) => i === axis ? -value : value);

function imported({ skeleton, animated }, axis) {
  const nodes = skeleton.map((node) => ({
    ...node,
    translation: negated(node.translation, axis),
    rotation: node.rotation.map((value, i) => i === axis || i === 3 ? value : -value),
  }));
  return { skeleton: nodes, animated };
}

function assertMirrored(found, expected, axis, what) {
  for (const name in expected) {
    assertNear(place(found[name]), negated(place(expected[name]), axis), 1e-4, `${what}, ${name}`);
  }
}

async function assertRecordingFits(rig, space, axis) {
  const [file, unity] = await Promise.all(["gltf", space].map((space) => retarget(frames, { rig, space })));
  const [expected, pose] = [file, unity].map(({ frames }) => frames.at(-1).poses[0]);
  assertMirrored(assign(imported(file, axis), pose), assign(file, expected), axis, space);
}

/** A scene's world has X negated, whatever the importer did to the character and to what it holds. */
function assertSceneFits(rig, space, axis, itemAxis) {
  const character = {
    position: [3, 0, -2],
    yaw: 70,
    height: -1,
    tracks: [{ clip: "high-five" }],
    items: [{ item: "swim-ring" }],
  };
  const [file, unity] = ["gltf", space].map((space) => solo(character, { rig, space }));
  const expected = frameAt(file, 0.9).poses, ring = expected[1].rig;
  const models = { ...imported(file.header, axis), rigs: { [ring]: imported(file.header.rigs[ring], itemAxis) } };
  frameAt(unity, 0.9).poses.forEach((pose, i) => {
    const found = assign(models, pose), wanted = assign(file.header, expected[i]), corner = [0.1, 0.2, 0.3];
    assertMirrored(found, wanted, X, space);
    // A point of the mesh, since a node's own place does not show which way it faces.
    const onMesh = (nodes, point) => Object.values(nodes).at(-1).localToWorld(new Vector3(...point));
    assertNear(onMesh(found, negated(corner, i ? itemAxis : axis)), negated(onMesh(wanted, corner), X), 1e-4);
  });
}

Deno.test("univrm poses a model that had Z negated, and unity one that had X", async () => {
  for (const [space, axis] of [["univrm", Z], ["unity", X]]) {
    await assertRecordingFits("unity-chan", space, axis);
    assertSceneFits(builtInRig("unity-chan"), space, axis, axis);
  }
});

Deno.test("they differ for a real GLB, and agree for each version of VRM", needs("shared"), async () => {
  for (const [key, unity, univrm] of [["unreal", X, Z], ["kaykit", X, Z], ["vrm0", Z, Z], ["vrm1", X, X]]) {
    const bytes = readData(REAL_RIGS[key]), loaded = loadRig(bytes), rig = readRig(bytes, { name: key });
    for (const [space, axis, itemAxis] of [["unity", unity, X], ["univrm", univrm, Z]]) {
      await assertRecordingFits(loaded, space, axis);
      assertSceneFits(rig, space, axis, itemAxis);
    }
  }
});

Deno.test("binary poses keep their space", async () => {
  const { files } = await convert(frames, { format: "pwp", space: "univrm" });
  assert.equal(posesFromBinary(files[0].bytes).space, "univrm");
});
