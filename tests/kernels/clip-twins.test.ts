// The kernels that only clips use, each against its twin.
import assert from "node:assert/strict";
import { kernelsFor } from "../../src/kernels/backend.ts";
import { ALL_GROUPS } from "../../src/kernels/blend-layout.ts";
import { PoseMixer } from "../../src/kernels/pose-mixer.ts";
import { builtInClip } from "../../src/motion/clips/built-in.ts";
import { ClipSource } from "../../src/motion/clips/nodes.ts";
import { ClipSlots } from "../../src/motion/tracks/clip-slots.ts";
import { Layers } from "../../src/motion/tracks/layers.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { planFor } from "../../src/rig/plan.ts";
import { proportionsOf } from "../../src/rig/proportions.ts";
import { assertNear } from "../stage/scene-support.ts";

const SIZES = [1, 3, 4, 5, 31, 128];
const [wasm, js] = [kernelsFor("wasm"), kernelsFor("js")];

Deno.test("normalizePoses agrees with its twin, with every node turning, moving and scaling", () => {
  const rig = builtInRig("unity-chan"), times = Float32Array.of(0, 1, 2);
  const channels = rig.nodes.flatMap((rest, node) =>
    ["translation", "rotation", "scale"].map((path) => {
      const wobble = { translation: 0.01, rotation: 0.4, scale: 0.05 }[path];
      const values = Float32Array.from(
        [0, 1, 2].flatMap((key) => rest[path].map((value, c) => value + wobble * Math.sin(node + 2 * key + 5 * c))),
      );
      return { node, path, size: rest[path].length, times, values, interpolation: "LINEAR" };
    })
  );
  for (const count of [...SIZES, 130]) {
    const [ours, twin] = ["wasm", "js"].map((backend) => {
      const source = new ClipSource(rig, backend);
      return source.motion("a", channels, source.restSpace()).sample(
        Float64Array.from({ length: count }, (_, i) => 2 * i / count),
      );
    });
    assertNear(ours.keys, twin.keys, 1e-5, `keys of ${count}`);
    assertNear(ours.feet.footings, twin.feet.footings, 1e-5, `footings of ${count}`);
  }
});

/** A walk fading into a run, under fingers and an additive wave, at a different moment in each row. */
function mix(backend, count) {
  const mixer = new PoseMixer(backend, "scene"), slots = new ClipSlots(mixer), layers = new Layers();
  const [walk, run, fingers, wave] = ["walk", "run", "costume-long", "wave"].map((name) =>
    slots.clip(builtInClip(name))
  );
  for (let row = 0, first = 0; row < count; row++, first += layers.count) {
    const playing = (alpha, additive) => ({ cue: { additive }, alpha, share: 1 }), share = row % 5 / 4;
    layers.count = 0;
    layers.openTrack();
    layers.add(walk, playing(row % 7 ? 1 : 0.1), 1 - share, row / 23, true);
    layers.add(run, playing(row % 3 ? 1 : 1.2), share, row / 23, true);
    for (const slot of [fingers, wave]) {
      layers.openTrack();
      layers.add(slot, playing(0.6, slot === wave), 1, row / 9, true);
    }
    layers.write(mixer.buffers, row, first);
  }
  mixer.blend(count, ALL_GROUPS, true);
  return mixer.kernels.buffers();
}

Deno.test("blend, reachGoals and fitFingers agree with their twins", () => {
  const plan = planFor(builtInRig("unity-chan"), "gltf");
  const stretched = proportionsOf(plan.tPose, (bone) => bone === "hips" ? 2 : /UpperLeg/.test(bone) ? 0.7 : 0.9);
  for (const count of SIZES) {
    const [ours, twin] = ["wasm", "js"].map((backend) => mix(backend, count));
    for (const name of ["poses", "goals"]) assertNear(ours[name], twin[name], 1e-5, `${name} of ${count}`);
    const given = {
      ...twin,
      plan: plan.floats,
      hands: plan.hands,
      proportions: stretched.floats,
      reference: plan.proportions.floats,
    };
    const both = (run, output, tolerance) => {
      const [actual, expected] = [wasm, js].map((kernels) => {
        for (const [name, values] of Object.entries(given)) kernels.buffers()[name].set(values);
        run(kernels);
        return kernels.buffers()[output];
      });
      assert.notDeepEqual(expected, given[output]);
      assertNear(actual, expected, tolerance, `${output} of ${count}`);
    };
    // As for `plant`: a nearly straight limb magnifies float32 rounding.
    for (const keepHands of [false, true]) both((kernels) => kernels.reachGoals(0, count, keepHands), "poses", 5e-4);
    both((kernels) => (kernels.fit(0, count, true), kernels.fitFingers(0, count)), "fitted", 1e-5);
  }
});
