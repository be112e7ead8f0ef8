// Names, models without meshes, and several inputs in one model, all as three.js loads them.
import assert from "node:assert/strict";
import { Vector3 } from "three";
import { convert, loadRig, simulate } from "../../src/mod.ts";
import { workspace } from "../cli/support.ts";
import { readData } from "../rig/support/real-rigs.ts";
import { assertProblem, inProcess } from "../server/support.ts";
import { needs } from "../support/needs.ts";
import { assertValid, glbParts, loadGltf, play } from "./support/peers.ts";

const take = (action, options) => JSON.stringify([...simulate({ action, duration: 2, rate: 10, ...options })]);
const [WAVE, SQUAT] = [take("wave"), take("squat")];
const bytesOf = async (input, options) => (await convert(input, { format: "glb", ...options })).files[0].bytes;
const namesIn = (bytes) => glbParts(bytes).json.animations.map(({ name }) => name);

/** Where a model's bones are a second into a clip, which may be from another file. */
function posed({ scene }, clip) {
  const places = [];
  play(scene, clip)(1);
  scene.traverse((node) => node.isBone && places.push(node.getWorldPosition(new Vector3())));
  assert.ok(places.length > 15);
  return places;
}

async function assertPlaysAs(model, clip, whole) {
  const wanted = await loadGltf(whole), found = posed(await loadGltf(model), clip);
  posed(wanted, wanted.animations.at(-1)).forEach((place, i) => assert.ok(place.distanceTo(found[i]) < 1e-5));
}

Deno.test("a clip is called Posewire, or what the option says", async () => {
  assert.deepEqual(namesIn(await bytesOf(WAVE)), ["Posewire"]);
  for (const format of ["glb", "vrma"]) {
    assert.deepEqual(namesIn(await bytesOf(WAVE, { format, name: '手を振る "1"' })), ['手を振る "1"']);
  }
  assert.deepEqual((await convert(WAVE, { format: "bvh", name: "Wave" })).warningCodes, ["unused-option"]);
  await assert.rejects(bytesOf(WAVE, { name: "two\nlines" }), /"name" is "two\\nlines": expected one line/);
});

const MODELS = ["kaykit_mage.glb", "vrm0_cool_loops.vrm", "awkward/quaternius_businessman.glb"];

for (const path of [undefined, ...MODELS]) {
  Deno.test(
    `a clip without its mesh moves ${path ?? "the mannequin"} as the whole file does`,
    path ? needs("shared") : {},
    async () => {
      const rig = path && loadRig(readData(`rigs/${path}`));
      const whole = await bytesOf(SQUAT, { rig }), bare = await bytesOf(SQUAT, { rig, mesh: false });
      await assertValid(bare);
      const { json } = glbParts(bare), jointsIn = ({ skins, nodes }) => skins[0].joints.map((node) => nodes[node].name);
      assert.deepEqual([json.meshes, json.images, json.extensions, json.animations.length], [
        undefined,
        undefined,
        undefined,
        1,
      ]);
      assert.deepEqual(jointsIn(json), jointsIn(glbParts(whole).json));
      assert.ok(bare.length < whole.length / 2);
      await assertPlaysAs(whole, (await loadGltf(bare)).animations[0], whole);
    },
  );
}

Deno.test("several files become one model with a clip each, named after them", async () => {
  const bvh = await bytesOf(SQUAT, { format: "bvh" });
  const files = [[WAVE, "wave.json"], [SQUAT, "low.squat.json"], [bvh, "wave.bvh"]];
  const pack = await bytesOf(files.map(([content, name]) => new File([content], name)));
  await assertValid(pack);
  assert.deepEqual(namesIn(pack), ["wave", "low.squat", "wave 2"]);
  assert.equal(glbParts(pack).json.meshes.length, 1);
  const { animations } = await loadGltf(pack);
  for (const [i, [content]] of files.entries()) await assertPlaysAs(pack, animations[i], await bytesOf(content));
});

Deno.test("in a pack each of several people gets a clip, and faults name their file", async () => {
  const wave = new File([WAVE], "wave.json"), pair = new File([take("wave", { people: 2 })], "pair.json");
  const { files: [{ bytes }], warningCodes } = await convert([pair, wave], { format: "glb" });
  assert.match(namesIn(bytes).join(), /^pair \(\d+\),pair \(\d+\),wave$/);
  assert.deepEqual(warningCodes, ["clip-per-person"]);
  await assert.rejects(bytesOf([wave, new File(["a,b\n1,2\n"], "notes.csv")]), /Error: notes\.csv: /);
  await assert.rejects(bytesOf([wave, pair], { name: "One" }), /"name" is "One", but there are 2 clips/);
  await assert.rejects(bytesOf([wave, pair], { format: "bvh" }), /BVH cannot hold several.*"format" to glb/);
});

Deno.test("the command line and a form over HTTP give the library's pack", async () => {
  const files = [new File([SQUAT], "squat.json"), new File([WAVE], "wave.json")];
  const wanted = await bytesOf(files, { mesh: false, reduce: true });
  await using folder = await workspace();
  await Deno.mkdir(folder.at("takes"));
  for (const file of files) await Deno.writeFile(folder.at(`takes/${file.name}`), await file.bytes());
  for (const inputs of ["takes/squat.json takes/wave.json", "takes"]) {
    const { code, stderr } = await folder.run(`retarget --reduce ${inputs} --no-mesh -o all.glb`);
    assert.deepEqual([code, stderr], [0, ""]);
    assert.deepEqual(await Deno.readFile(folder.at("all.glb")), wanted);
  }

  await using api = await inProcess();
  const form = new FormData();
  for (const file of files) form.append("clip", file);
  const post = async () => {
    const encoded = new Response(form), headers = Object.fromEntries(encoded.headers);
    return api.send("POST", "/v1/retarget?format=glb&mesh=false&reduce=true", await encoded.bytes(), headers);
  };
  assert.deepEqual(await (await post()).bytes(), wanted);
  form.append("rig", "unity-chan");
  await assertProblem(post(), 400, "not-a-recording", /"rig" is not a file.*options in the query/);
});
