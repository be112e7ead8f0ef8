// The expected values are those that Autodesk's FBX SDK gives for the same files, through FBX2glTF 0.9.7.
import assert from "node:assert/strict";
import { converted } from "./support/played.ts";
import { CURVES, curveScene, LAYERS, layerScene, samplesOf, transformOf } from "./support/takes.ts";
import { FbxScene, STEP } from "./support/scene.ts";

function assertAll(actual, expected, label) {
  assert.equal(actual.length, expected.length);
  assert.ok(actual.every((value, i) => Math.abs(value - expected[i]) < 0.01), `${label}: ${actual} is not ${expected}`);
}

/** Centimetres, within each span. */
const SAMPLES = {
  linear: [12, 79, 100, 68, -30],
  step: [0, 30, 100, 100, 20],
  "step to the next": [30, 100, 100, 20, -50],
  flat: [10.56, 84.88, 100, 71.84, -36.122],
  "given slopes": [15.12, 90.97, 102.667, 76.4, -32.041],
  weighted: [11.304, 78.081, 103.566, 93.688, -9.986],
  automatic: [11.76, 83.83, 103.333, 72.32, -31.224],
  leaning: [11.688, 85.531, 103.089, 69.008, -30.612],
  spline: [11.68, 81.165, 104.615, 70.64, -31.02],
  clamped: [11.68, 89.08, 100, 77.84, -31.02],
  "no overshoot": [7.36, 89.08, 100, 77.84, -41.224],
  TCB: [11.487, 85.833, 102.875, 71.437, -35.94],
  "automatic and linear": [11.76, 79, 103.333, 68, -31.224],
  "given, automatic and TCB": [10.96, 87.351, 99.673, 81.44, -37.796],
};

for (const name of Object.keys(CURVES)) {
  Deno.test(`FBX curves play as in the SDK: ${name}`, async () => {
    const scene = curveScene(CURVES[name]);
    for (const bytes of [scene.ascii(), scene.binary()]) {
      assertAll(samplesOf(await converted(bytes)), SAMPLES[name], name);
    }
  });
}

/** Translation along X in centimetres, three angles in degrees, and the scale along X in percent. */
const BLENDS = {
  additive: [50.7, 28.305, 9.326, -25.443, 216.405],
  "additive, by channel": [50.7, 31.419, 11.683, -36.56, 250],
  override: [40.2, -38.861, 27.3, 34.452, 144.27],
  "override, by channel": [40.2, -11.871, 14.769, 9.142, 100],
  passthrough: [46.5, 10.225, 14.954, -14.387, 184.005],
  "passthrough, by channel": [46.5, 14.592, 19.233, -18.679, 190],
  "a base with a weight": [111, 17.065, 35.232, -6.796, 375],
  muted: [10.5, 30.909, -9.095, -34.851, 150],
  "a muted base": [100.5, -38.861, 27.3, 34.452, 250],
};

for (const name of Object.keys(LAYERS)) {
  Deno.test(`FBX layers blend as in the SDK: ${name}`, async () => {
    assertAll(transformOf(await converted(layerScene(LAYERS[name]).binary())), BLENDS[name], name);
  });
}

Deno.test("an FBX rotation of over half a turn between two keys goes the long way", async () => {
  const scene = new FbxScene();
  scene.animate(scene.layer(scene.take("spin", 1)), scene.node("top"), "Lcl Rotation", { X: [[0, 0], [1, 360]] });
  const model = await converted(scene.binary());
  model.seek(0.25);
  assertAll([model.node("top").rotation.x], [Math.PI / 2], "the angle");
});

Deno.test("each FBX take with keys becomes an animation of its own span, from 0", async () => {
  const scene = new FbxScene(), node = scene.node("box"), keys = { X: [[0, 0], [4, 400]] };
  scene.animate(scene.layer(scene.take("middle", 3, 1)), node, "Lcl Translation", keys);
  scene.animate(scene.layer(scene.take("no span", 0)), node, "Lcl Translation", keys);
  scene.animate(scene.layer(scene.take("pose", 1)), node, "Lcl Translation", { X: [[0, 5, STEP], [1, 5]] });
  scene.animate(scene.layer(scene.take("Take 001", 1)), node, "Lcl Translation", { X: [[0, 5], [1, 5]] });
  scene.layer(scene.take("empty", 1));
  const model = await converted(scene.ascii());
  assert.deepEqual(model.animations.map(({ name, duration }) => [name, duration]), [["middle", 2], ["no span", 4], [
    "pose",
    1,
  ]]);
  model.seek(0);
  assertAll([model.position("box").x], [1], "the start");
});
