// One node with each kind of curve, and under each kind of layer.
import {
  AUTO,
  BROKEN,
  CLAMPED,
  CUBIC,
  FbxScene,
  LINEAR,
  PROGRESSIVE,
  STEP,
  TCB,
  TIME_INDEPENDENT,
  USER,
  WEIGHTED,
} from "./scene.ts";

const KEYS = [[0, 0], [0.5, 30], [1.5, 100], [1.8, 100], [2.3, 20], [3, -50]];

/** What follows a key's time and value. The keys take turns through the list. */
export const CURVES = {
  linear: [[LINEAR]],
  step: [[STEP]],
  "step to the next": [[STEP | 0x100]],
  flat: [[CUBIC, 50, 50]],
  "given slopes": [[CUBIC | USER | BROKEN, 50, -20]],
  weighted: [[CUBIC | USER | BROKEN | WEIGHTED, 50, -20, 0.6, 0.1]],
  automatic: [[CUBIC | AUTO]],
  leaning: [[CUBIC | AUTO, 50, -30]],
  spline: [[CUBIC | AUTO | TIME_INDEPENDENT]],
  clamped: [[CUBIC | AUTO | TIME_INDEPENDENT | CLAMPED]],
  "no overshoot": [[CUBIC | AUTO | PROGRESSIVE]],
  TCB: [[CUBIC | TCB, 0.3, 0.2, -0.4]],
  "automatic and linear": [[CUBIC | AUTO], [LINEAR]],
  "given, automatic and TCB": [[CUBIC | USER, 50, -20], [CUBIC | AUTO | PROGRESSIVE], [CUBIC | TCB, 0.3, 0.2, -0.4]],
};

export function curveScene(kinds) {
  const scene = new FbxScene(), X = KEYS.map((key, i) => [...key, ...kinds[i % kinds.length]]);
  scene.animate(scene.layer(scene.take("slide", 3)), scene.node("box"), "Lcl Translation", { X, Y: 0, Z: 0 });
  return scene;
}

export const samplesOf = (model) =>
  [0.2, 1.2, 1.6, 2, 2.8].map((time) => {
    model.seek(time);
    return 100 * model.position("box").x;
  });

const BY_CHANNEL = { RotationAccumulationMode: 1, ScaleAccumulationMode: 1 };

/** The settings of the base layer and of one above it. */
export const LAYERS = {
  additive: [{}, { Weight: 40 }],
  "additive, by channel": [{}, { Weight: 40, ...BY_CHANNEL }],
  override: [{}, { BlendMode: 1, Weight: 40 }],
  "override, by channel": [{}, { BlendMode: 1, Weight: 40, ...BY_CHANNEL }],
  passthrough: [{}, { BlendMode: 2, Weight: 40 }],
  "passthrough, by channel": [{}, { BlendMode: 2, Weight: 40, ...BY_CHANNEL }],
  "a base with a weight": [{ Weight: 50 }, {}],
  muted: [{}, { Mute: true }],
  "a muted base": [{ Mute: true }, {}],
};

export function layerScene(layers) {
  const scene = new FbxScene(), take = scene.take("blend", 1);
  const node = scene.node("box", { "Lcl Translation": [7, 0, 0], "Lcl Rotation": [7, 8, 9], "Lcl Scaling": [2, 2, 2] });
  const ramps = (...ends) => Object.fromEntries(ends.map((end, axis) => ["XYZ"[axis], [[0, 1], [1, end]]]));
  layers.forEach((settings, i) => {
    const layer = scene.layer(take, settings);
    scene.animate(layer, node, "Lcl Translation", i ? ramps(200, 0, 0) : ramps(20, 0, 0));
    scene.animate(layer, node, "Lcl Rotation", i ? ramps(-50, 80, 30) : ramps(60, 20, -70));
    scene.animate(layer, node, "Lcl Scaling", i ? ramps(4, 4, 4) : ramps(2, 2, 2));
  });
  return scene;
}

export function transformOf(model) {
  model.seek(0.5);
  const { position, rotation: { x, y, z }, scale } = model.node("box");
  return [100 * position.x, ...[x, y, z].map((angle) => angle * 180 / Math.PI), 100 * scale.x];
}
