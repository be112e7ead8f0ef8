import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as vec3 from "../../src/math/vec3.ts";
import { builtInClip } from "../../src/motion/clips/built-in.ts";
import { loadClips } from "../../src/motion/clips/load.ts";
import { builtInItem } from "../../src/motion/items/built-in.ts";
import { loadItem } from "../../src/motion/items/load.ts";
import { poseNodes } from "./pose-nodes.ts";
import { HUMANOID_CUTOUT } from "../../src/motion/parts-humanoid.ts";
import { splitParts } from "../../src/motion/parts.ts";
import { worldTransforms } from "../../src/rig/rig.ts";
import { bytesOf, glbOf } from "./clip-support.ts";

const sampleItem = (item, clip, time) => poseNodes(item.nodes, item.clips.get(clip)?.channels ?? [], time);
const FLAG = {
  version: 1,
  bone: "rightHand",
  nodes: [{ name: "pole" }, { name: "cloth", parent: "pole", translation: [0, 1, 0] }],
  slots: [{ name: "pole", shape: { kind: "capsule", to: [0, 1, 0], radius: 0.01 } }],
  clips: {
    wave: {
      keys: [
        { time: 0, nodes: { pole: { rotation: [0, 0, 0], scale: [1, 1, 1] } } },
        { time: 2, nodes: { pole: { rotation: [0, 0, 180], scale: [3, 3, 3] } } },
      ],
    },
  },
};
const load = (json) => loadItem(bytesOf(json), { name: "flag.json" });

Deno.test("an item's clip moves its nodes, holds at its end, and a clip that it lacks does nothing", () => {
  const flag = load(FLAG), cloth = (clip, time) => worldTransforms(sampleItem(flag, clip, time))[1].position;
  assert.ok(vec3.distance(cloth("wave", 9), [0, -3, 0]) < 1e-9);
  assert.ok(vec3.distance(cloth("wave", 1), [-2, 0, 0]) < 1e-9);
  assert.deepEqual(cloth("walk", 1), [0, 1, 0]);
  assert.deepEqual([flag.name, flag.bone, flag.slots[0].bone], ["flag", "rightHand", "pole"]);
});

Deno.test("a GLB item keeps its file's node indices and plays STEP exactly", () => {
  const json = {
    asset: { version: "2.0" },
    nodes: [{ name: "lid" }, { name: "box", children: [0] }],
    buffers: [{}],
    bufferViews: [{ buffer: 0, byteLength: 32 }],
    accessors: [
      { bufferView: 0, componentType: 5126, count: 2, type: "SCALAR" },
      { bufferView: 0, byteOffset: 8, componentType: 5126, count: 2, type: "VEC3" },
    ],
    animations: [{
      name: "open",
      channels: [{ sampler: 0, target: { node: 0, path: "translation" } }],
      samplers: [{ input: 0, output: 1, interpolation: "STEP" }],
    }],
  };
  const item = loadItem(glbOf(json, new Uint8Array(Float32Array.of(0, 1, 0, 0, 0, 0, 2, 0).buffer)), { name: "box" });
  assert.deepEqual(item.nodes.map(({ node }) => node), [1, 0]);
  assert.deepEqual([0.9999, 1].map((time) => sampleItem(item, "open", time)[1].translation[1]), [0, 2]);
});

Deno.test("a broken item is refused with its path", () => {
  const refuses = (change, message) =>
    assert.throws(() => load({ ...FLAG, ...change }), { code: "invalid-item", message });
  refuses({ nodes: FLAG.nodes.toReversed() }, /"flag.json".*"nodes.0.parent" is "pole": name an earlier node/);
  refuses({ separators: ["split_have"] }, /"separators.0" is "split_have"/);
  refuses({ slots: [{ name: "a", bone: "b" }] }, /"slots.0.bone" is "b"/);
  refuses({ slots: [{ name: "a" }, { name: "a" }] }, /"slots.1.name"/);
  refuses({ clips: { walk: { keys: [{ time: 0, nodes: { mast: {} } }] } } }, /"clips.walk.keys.0.nodes" is "mast"/);
});

Deno.test("a separator starts the next part, and an empty part still uses up its order", () => {
  const slots = ["a", "b", "c"].map((name) => ({ name, bone: "hips" }));
  assert.deepEqual(splitParts({ slots, separators: ["c", "a"], baseOrder: 2 }), [
    { order: 2, slots: [] },
    { order: 7, slots: ["a", "b"] },
    { order: 12, slots: ["c"] },
  ]);
  assert.throws(() => splitParts({ slots, separators: ["d"], baseOrder: 0 }), { code: "invalid-separator" });
});

Deno.test("the body goes through the swim ring, and the arms lie over it", () => {
  const ring = builtInItem("swim-ring"), orders = (cutout) => splitParts(cutout).map(({ order }) => order);
  assert.deepEqual([orders(HUMANOID_CUTOUT), orders(ring)], [[0, 5, 10], [1, 6, 11]]);
  const wanted = ["back_hair", "back_1", "belly", "front_1", "left_hand"];
  const drawn = [HUMANOID_CUTOUT, ring].flatMap((cutout) => splitParts(cutout)).sort((a, b) => a.order - b.order)
    .flatMap(({ slots }) => slots);
  assert.deepEqual(drawn.filter((name) => wanted.includes(name)), wanted);
  for (const { name, shape } of ring.slots.filter(({ shape }) => shape)) {
    assert.equal(Math.cos((shape.from + shape.to) / 2 * Math.PI / 180) > 0, name.startsWith("front"));
  }
});

Deno.test("the swim ring's loops are as long as its holder's, move, and close", () => {
  const ring = builtInItem("swim-ring");
  for (const name of ["idle", "walk", "run"]) {
    const { duration } = builtInClip(name), at = (phase) => sampleItem(ring, name, phase * duration)[1].translation;
    assert.equal(ring.clips.get(name).duration, duration);
    assert.ok(vec3.distance(at(0), at(1)) < 1e-9 && vec3.distance(at(0), at(0.25)) > 0.005, name);
  }
});

Deno.test("the manual's examples load", () => {
  const manual = readFileSync(new URL("../../docs/clips.md", import.meta.url), "utf8");
  const [clip, item] = [...manual.matchAll(/```json\n([^`]+)```/g)].map(([, json]) => bytesOf(json));
  assert.equal(loadClips(clip, { name: "example" })[0].name, "nod");
  assert.equal(loadItem(item, { name: "example" }).clips.get("wave").duration, 1.2);
});
