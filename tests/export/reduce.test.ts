// Reduced clips against whole ones, both as three.js plays them.
import assert from "node:assert/strict";
import { Vector3 } from "three";
import { convert, loadRig } from "../../src/mod.ts";
import { readData } from "../rig/support/real-rigs.ts";
import { needs } from "../support/needs.ts";
import { routine } from "./support/exports.ts";
import { loadGltf, play } from "./support/peers.ts";

const ROUTINE = routine();

/** Every node's place in each frame, for the nodes that are animated. */
async function played(input, options, times?) {
  const { files: [{ bytes }] } = await convert(input, { format: "glb", ...options });
  const gltf = await loadGltf(bytes), clip = gltf.animations.at(-1), seek = play(gltf.scene, clip);
  const nodes = [...new Set(clip.tracks.map(({ name }) => name.split(".")[0]))].map((name) =>
    gltf.scene.getObjectByName(name)
  );
  times ??= [...clip.tracks[0].times];
  const frames = times.map((
    time,
  ) => (seek(time), nodes.map((node) => new Vector3().setFromMatrixPosition(node.matrixWorld))));
  return {
    frames,
    times,
    nodes,
    duration: clip.duration,
    keys: clip.tracks.reduce((sum, track) => sum + track.times.length, 0),
  };
}

async function compare(input, options) {
  const whole = await played(input, { ...options, reduce: false }), reduced = await played(input, options, whole.times);
  assert.equal(reduced.duration, whole.duration);
  const errors = whole.frames.map((frame, i) =>
    Math.max(...frame.map((at, node) => at.distanceTo(reduced.frames[i][node])))
  );
  const speed = ({ frames, times }, i, node) =>
    frames[i][node].clone().sub(frames[i - 1][node]).setY(0).length() / (times[i] - times[i - 1]);
  const slides = whole.nodes.flatMap(({ name }, node) =>
    /foot/i.test(name)
      ? whole.times.flatMap((_, i) => i > 0 && speed(whole, i, node) < 0.001 ? speed(reduced, i, node) : [])
      : []
  );
  return {
    share: reduced.keys / whole.keys,
    millimetres: 1000 * Math.max(...errors),
    planted: slides.length,
    slide: slides.reduce((sum, each) => sum + each, 0) / slides.length,
  };
}

for (const format of ["glb", "vrma"]) {
  for (const [reduce, limit] of [[true, 5], [1, 1], [20, 20]]) {
    Deno.test(`${format} reduced by ${reduce} keeps every joint within ${limit} mm, and uses that room`, async () => {
      const { share, millimetres } = await compare(ROUTINE, { format, reduce });
      assert.ok(millimetres <= limit && millimetres > limit / 2, `${millimetres} mm`);
      assert.ok(share < 0.7, `${share}`);
    });
  }
}

const REAL = [
  ...["dance", "jump", "walker"].map((name) => [`recordings/kinect2_${name}.json`]),
  ["recordings/kinectron_demo.json"],
  ["recordings/mslaban_chickenwing.csv", "rigs/unreal_names_male.glb"],
  ["recordings/kinect2_dance.json", "rigs/awkward/quaternius_businessman.glb"],
  ["recordings/kinect2_walker.json", "rigs/vrm0_cool_loops.vrm"],
  ["clips/cmu_91_48.fbx"],
];

for (const [path, model] of REAL) {
  Deno.test(
    `${path} on ${model ?? "the mannequin"} keeps at most 40% of its keys, and its feet planted`,
    needs("shared"),
    async () => {
      const rig = model && await loadRig(readData(model)),
        found = await compare(readData(path), { rig, reduce: true, follow: "first" });
      assert.ok(
        found.share <= 0.4 && found.millimetres <= 5 && found.planted > 0 && found.slide < 0.01,
        JSON.stringify(found),
      );
    },
  );
}

Deno.test("a format with every bone in every frame refuses to be reduced", async () => {
  await assert.rejects(convert(ROUTINE, { format: "bvh", reduce: true }), /"reduce" drops keys, but BVH.*write glb/);
  await assert.rejects(convert(ROUTINE, { format: "glb", reduce: -1 }), /reduce.*-1|-1.*reduce/s);
});
