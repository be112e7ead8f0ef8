// Joints and skinned vertices, at rest and animated, against two other readers.
import assert from "node:assert/strict";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Vector3 } from "three";
import { tempFolder } from "../server/support.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { mixamoCharacter } from "./support/mixamo.ts";
import { assertNear, assertSameCloud, converted, playGlb } from "./support/played.ts";

const SCRIPT = fileURLToPath(new URL("support/blender.py", import.meta.url));
const TIMES = [0, 0.5, 1], MILLIMETRES = 0.1;
/** assimp leaves a file in its own unit. */
const CENTIMETRE = 0.01;
const [KENNEY, ROCKETBOX, CMU] = [
  "rigs/fbx/kenney_binary",
  "rigs/fbx/rocketbox_female",
  "clips/cmu_91_48",
].map((name) => sharedPath(`data/${name}.fbx`));

async function run(command, args) {
  const { success, stderr } = await new Deno.Command(command, { args }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
}

/** `snapshots` has the other reader's `joints` by name and its `vertices`, for each of the times. */
async function assertAgrees(path, snapshots) {
  const model = await converted(await Deno.readFile(path));
  snapshots.forEach(({ joints, vertices }, i) => {
    const place = `${path} at ${TIMES[i]} s`;
    model.seek?.(TIMES[i]);
    assert.ok(Object.keys(joints).length >= 25, place);
    for (const [name, position] of Object.entries(joints)) {
      assertNear(model.position(name), position, MILLIMETRES, `${name} of ${place}`);
    }
    if (vertices.length === 0) assert.deepEqual(model.vertices(), []);
    else assertSameCloud(model.vertices(), vertices.map((vertex) => new Vector3(...vertex)), MILLIMETRES, place);
  });
}

Deno.test("Blender agrees on binary FBX, and on what it writes itself", needs("shared", "blender"), async () => {
  await using temp = await tempFolder();
  const [made, rewritten, jobs, answer] = ["made.fbx", "rewritten.fbx", "jobs.json", "answer.json"].map((name) =>
    join(temp.path, name)
  );
  await Deno.writeFile(made, mixamoCharacter({ moves: true, savedAt: 0.3 }).binary());
  const list = [{ path: made, export: rewritten }, ...[rewritten, KENNEY, ROCKETBOX, CMU].map((path) => ({ path }))];
  await Deno.writeTextFile(jobs, JSON.stringify(list.map((job) => ({ ...job, times: TIMES }))));
  await run("blender", [
    "--background",
    "--factory-startup",
    "--python-exit-code",
    "1",
    "--python",
    SCRIPT,
    "--",
    jobs,
    answer,
  ]);
  for (const [i, snapshots] of JSON.parse(await Deno.readTextFile(answer)).entries()) {
    await assertAgrees(list[i].path, snapshots);
  }
});

Deno.test("assimp agrees on ASCII and binary FBX", needs("shared", "assimp"), async () => {
  await using temp = await tempFolder();
  const made = join(temp.path, "made.fbx");
  // assimp 5.2 misplaces an animated joint that has a pre-rotation.
  await Deno.writeFile(made, mixamoCharacter({ moves: true, savedAt: 0.3, orients: false }).ascii());
  // It ignores a file's axes and the ways to inherit scale, and so misreads the other two real files.
  for (const path of [made, KENNEY, CMU]) {
    const glb = join(temp.path, "assimp.glb");
    await run("assimp", ["export", path, glb, "-fglb2"]);
    const model = await playGlb(await Deno.readFile(glb));
    const names = model.json.nodes.flatMap(({ name, mesh }) =>
      mesh !== undefined || name.includes("$Assimp") ? [] : name
    );
    await assertAgrees(
      path,
      TIMES.map((time) => {
        model.seek?.(time);
        return {
          joints: Object.fromEntries(names.map((name) => [name, model.position(name).multiplyScalar(CENTIMETRE)])),
          vertices: model.vertices().map((vertex) => vertex.multiplyScalar(CENTIMETRE)),
        };
      }),
    );
  }
});

Deno.test(
  "a real ASCII FBX whose joints compensate for scale stands where the SDK has it",
  needs("shared"),
  async () => {
    const model = await converted(await Deno.readFile(sharedPath("data/rigs/fbx/human_ik_ascii.fbx")));
    // From Autodesk's FBX SDK, through FBX2glTF 0.9.7.
    const expected = {
      Hips: [0, 1, 0],
      Head: [0, 1.65, 0],
      LeftHandIndex3: [0.87407, 1.46788, 0.03711],
      RightToeBase: [-0.08911, 0.01888, 0.12955],
    };
    for (const [name, position] of Object.entries(expected)) {
      assertNear(
        model.position(`Character1_${name}`),
        position,
        MILLIMETRES,
        name,
      );
    }
  },
);
