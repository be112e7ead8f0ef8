import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import { simulatedId } from "../../src/capture/simulator/sensor.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { exportOf } from "../export/support/exports.ts";
import { assertValid, glbParts } from "../export/support/peers.ts";
import { assertProblem, inProcess } from "./support.ts";

const PAIR = [...simulateFrames({ action: "walk", people: 2, duration: 6 })], [A, B] = [0, 1].map(simulatedId);
const RIG = "unity-chan", mixed = (rig = RIG) => `rigByPerson=${encodeURIComponent(JSON.stringify({ [B]: rig }))}`;

const PAIR_JSON = JSON.stringify(PAIR);
const post = (api, query, body = PAIR_JSON) => api.send("POST", `/v1/retarget?${query}`, body);
const numbersOf = ({ frames }, person) =>
  frames.flatMap(({ poses }) => poses.filter(({ id }) => id === person))
    .flatMap(({ hips, rotations, root }) => [...hips, ...rotations, ...root?.position ?? []]);

Deno.test("with rigByPerson, each person moves as if all wore their rig, whatever the edits", async () => {
  await using api = await inProcess();
  const edits = ["", "root=in-place", "root=motion&from=1", "bridge=2-2.4&offset=head=-10:0:0", `loop&follow=${B}`];
  for (const edit of edits) {
    const [both, first, second] = await Promise.all(
      [mixed(), "", `rig=${RIG}`].map(async (rigs) => (await post(api, `${rigs}&${edit}`)).json()),
    );
    assert.deepEqual(both.rigs[RIG].skeleton, second.skeleton);
    assert.equal(both.frames[0].poses.find(({ id }) => id === B).rig, RIG);
    assert.deepEqual(numbersOf(both, A), numbersOf(first, A), edit);
    const [found, alone] = [both, second].map((document) => numbersOf(document, B));
    assert.ok(found.length > 0 && found.length === alone.length, edit);
    const at = found.findIndex((value, i) => !(Math.abs(value - alone[i]) < 0.01));
    assert.equal(at, -1, `${edit}: ${found[at]} is not ${alone[at]}`);
  }
});

Deno.test("recentring keeps people of different sizes as far apart as they stood", async () => {
  await using api = await inProcess();
  const [placed, moved] = await Promise.all(["", "&recenter"].map(async (edit) => {
    const { frames: [{ poses: [a, b] }] } = await (await post(api, `${mixed()}&root=sensor${edit}`)).json();
    return Math.hypot(a.hips[0] - b.hips[0], a.hips[2] - b.hips[2]);
  }));
  assert.ok(placed > 0.5 && Math.abs(placed - moved) < 0.02, `${placed} m became ${moved} m`);
});

Deno.test("exports hold each person's own model, and root motion for each", async () => {
  await using api = await inProcess({ pool: { workers: 1 } });
  const { bytes: model } = await exportOf(PAIR.slice(0, 2), { format: "glb", follow: A });
  const { json, binary } = glbParts(model), uri = `data:application/octet-stream;base64,${binary.toBase64()}`;
  const nodes = json.nodes.map((node) => ({ ...node, name: `guest:${node.name}` }));
  await api.json("PUT", "/v1/rigs/guest", { ...json, nodes, buffers: [{ uri, byteLength: binary.length }] });

  const glb = await (await post(api, `${mixed("guest")}&format=glb&root=motion`)).bytes(), made = glbParts(glb).json;
  await assertValid(glb);
  const moving = made.animations.at(-1).channels.filter(({ target }) => target.path === "translation")
    .map(({ target }) => made.nodes[target.node].name.replace(/_\d+$/, ""));
  assert.deepEqual(moving.sort(), ["Hips", "Root", "Root", "guest:Hips"]);
  assert.equal(made.meshes.length, 2 * json.meshes.length);

  const files = Object.values(unzipSync(await (await post(api, `${mixed()}&format=bvh`)).bytes()));
  assert.deepEqual(files.map((file) => new TextDecoder().decode(file).includes("Character1_")), [false, true]);
});

Deno.test("a faulty rigByPerson is refused, and so is one for a clip", async () => {
  await using api = await inProcess();
  await assertProblem(post(api, "rigByPerson=7"), 400, "invalid-option", /rigByPerson/);
  await assertProblem(post(api, "rigByPerson=7:a"), 400, "invalid-option", /JSON such as/);
  await assertProblem(post(api, mixed("nobody")), 400, "unknown-rig", /"nobody"/);
  const { bytes } = await exportOf(PAIR.slice(0, 9), { format: "bvh", follow: A });
  await assertProblem(post(api, mixed(), new TextDecoder().decode(bytes)), 400, "invalid-option", /is a clip/);
});
