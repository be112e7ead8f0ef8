import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Euler, Line3, MathUtils, Matrix4, PerspectiveCamera, Quaternion, Vector3 } from "three";
import { cameraSchema, cameraView, OrbitCamera } from "../../src/motion/orbit-camera.ts";

const SEEDED = { seed: 4, numRuns: 200 };
const between = (min, max) => fc.integer({ min: min * 1000, max: max * 1000 }).map((value) => value / 1000);
const point = (reach) => fc.tuple(between(-reach, reach), between(0, reach), between(-reach, reach));
const viewOf = (state, obstacles) => cameraView(cameraSchema.parse(state), obstacles);
const gap = (a, b) => new Vector3(...a).distanceTo(new Vector3(...b));
const degreesApart = (a, b) => MathUtils.radToDeg(new Quaternion(...a).angleTo(new Quaternion(...b)));
const near = (actual, expected, within) => assert.ok(Math.abs(actual - expected) <= within, `${actual} ≠ ${expected}`);

function threeCamera(view) {
  const camera = new PerspectiveCamera(view.fieldOfView, 1, 0.01, 1000);
  camera.position.set(...view.position);
  camera.quaternion.set(...view.rotation);
  camera.updateMatrixWorld();
  return camera;
}

function play(camera, seconds, rate, stepAt = () => ({})) {
  let view;
  for (let i = 1; i <= Math.round(seconds * rate); i++) view = camera.advance(1 / rate, stepAt(i / rate));
  return view;
}

Deno.test("cameraView() stands at target · Ry(yaw) · Rx(pitch) · (0, 0, −distance) in Unity's terms", async () => {
  const angles = fc.tuple(between(-3, 3), between(-3, 3), between(-3, 3));
  const orbit = fc.record({ yaw: between(-360, 360), pitch: between(-90, 90), distance: between(1, 20) });
  const check = ([x, y, z], turn, { yaw, pitch, distance }) => {
    const q = new Quaternion().setFromEuler(new Euler(...turn));
    const unity = new Vector3(0, 0, -distance).applyMatrix4(
      new Matrix4().compose(new Vector3(x, y + 30, z), q, new Vector3(1, 1, 1))
        .multiply(new Matrix4().makeRotationY(MathUtils.degToRad(yaw)))
        .multiply(new Matrix4().makeRotationX(MathUtils.degToRad(pitch))),
    );
    const target = [-x, y + 30, z];
    const view = viewOf({ target, targetRotation: [q.x, -q.y, -q.z, q.w], yaw, pitch, distance, height: 0 });
    near(gap(view.position, [-unity.x, unity.y, unity.z]), 0, 1e-9);
    const seen = new Vector3(...target).applyMatrix4(threeCamera(view).matrixWorldInverse);
    near(gap(seen.toArray(), [0, 0, -distance]), 0, 1e-9);
  };
  await fc.assert(fc.property(point(5), angles, orbit, check), SEEDED);
});

Deno.test("the default camera faces a character's front, upright as three.js's lookAt() has it", () => {
  const view = viewOf({ height: 1.2 }), reference = threeCamera(view);
  reference.lookAt(0, 1.2, 0);
  assert.ok(view.position[2] > 3);
  near(degreesApart(view.rotation, reference.quaternion.toArray()), 0, 1e-4);
  assert.ok(viewOf({ yaw: 90 }).position[0] > 3, "90° is at the character's left, +X");
});

Deno.test("focal length gives the field of view of three.js's full-frame camera", () => {
  const reference = new PerspectiveCamera(50, 36 / 24);
  reference.filmGauge = 36;
  for (const focalLength of [8, 35, 85, 400]) {
    reference.setFocalLength(focalLength);
    near(viewOf({ focalLength }).fieldOfView, reference.fov, 1e-9);
  }
});

Deno.test("pan() slides the picture by the given share of its height", () => {
  const camera = new OrbitCamera({ yaw: 37, pitch: 20, height: 1, focalLength: 50 }, { halfLife: 0 });
  camera.pan(0.25, 0.1);
  const seen = new Vector3(0, 1, 0).project(threeCamera(camera.advance(0)));
  near(seen.x, -0.5, 1e-9);
  near(seen.y, -0.2, 1e-9);
});

Deno.test("held keys orbit at 60° a second and halve the distance in a second", () => {
  const camera = new OrbitCamera({ yaw: 330, pitch: 0, distance: 4 });
  play(camera, 1, 60, () => ({ held: { yaw: 1, pitch: 1, zoom: -1 } }));
  near(camera.state.yaw, 30, 1e-9);
  near(camera.state.pitch, 60, 1e-6);
  near(camera.state.distance, 2, 1e-9);
});

Deno.test("damping gives the same picture at 10, 30 and 240 frames a second", () => {
  const [slow, ...others] = [10, 30, 240].map((rate) => {
    const camera = new OrbitCamera({ follow: { bone: "hips" } }, { halfLife: 0.2 });
    camera.set({ yaw: 100, focalLength: 80, pan: [1, 0] });
    return play(camera, 0.5, rate, (time) => ({
      held: { yaw: 1, zoom: 1 },
      followed: { position: [time, 0, -2 * time], rotation: [0, 0, 0, 1] },
    }));
  });
  for (const view of others) {
    near(gap(view.position, slow.position), 0, 1e-9);
    near(view.fieldOfView, slow.fieldOfView, 1e-9);
  }
});

Deno.test("the gap halves in a half-life, the short way round", () => {
  const camera = new OrbitCamera({ yaw: 350 }, { halfLife: 0.25 });
  camera.set({ yaw: 30 });
  near(gap(camera.advance(0.25).position, viewOf({ yaw: 10 }).position), 0, 1e-9);
});

Deno.test("limits hold against input and against a restored state", () => {
  const camera = new OrbitCamera({ yaw: 350 }, { yaw: [-45, 45], pitch: [0, 60], distance: [1, 5] });
  const limited = () => [camera.state.yaw, camera.state.pitch, camera.state.distance];
  assert.deepEqual(limited(), [350, 8, 4]);
  camera.orbit(300, 500);
  camera.zoom(1e9);
  assert.deepEqual(limited(), [45, 60, 5]);
  camera.set({ yaw: 270, pitch: -80, distance: 0.1 });
  assert.deepEqual(limited(), [315, 0, 1]);
});

Deno.test("following a bone centres it, turns with it only if asked, and holds when it is gone", () => {
  const followed = { position: [2, 1.5, -1], rotation: [0, Math.SQRT1_2, 0, Math.SQRT1_2] };
  for (const [turn, expected] of [[false, [2, 1.5, 3]], [true, [6, 1.5, -1]]]) {
    const camera = new OrbitCamera({ pitch: 0, height: 0, follow: { bone: "head", turn } });
    near(gap(play(camera, 5, 30, () => ({ followed })).position, expected), 0, 1e-4);
    near(gap(play(camera, 1, 30).position, expected), 0, 1e-4);
  }
  assert.deepEqual(new OrbitCamera().advance(1, { followed }).lookAt, [0, 0.9, 0]);
});

Deno.test("the camera is never under the floor or inside a character, and still looks at its target", async () => {
  const capsule = fc.record({ from: point(1), to: point(2), radius: between(0, 1) });
  const state = fc.record({
    yaw: between(0, 360),
    pitch: fc.oneof(between(-90, 90), fc.constant(-90)),
    distance: between(0.01, 3),
    height: between(-1, 2),
    pan: fc.tuple(between(-1, 1), between(-1, 1)),
  });
  const check = (state, obstacles) => {
    const view = viewOf(state, obstacles), eye = new Vector3(...view.position);
    assert.ok(eye.y > 0.05);
    for (const { from, to, radius } of obstacles) {
      const axis = new Line3(new Vector3(...from), new Vector3(...to).addScalar(1e-9));
      assert.ok(axis.closestPointToPoint(eye, true, new Vector3()).distanceTo(eye) > radius + 0.05);
    }
    const seen = new Vector3(...view.lookAt).applyMatrix4(threeCamera(view).matrixWorldInverse);
    near(Math.hypot(seen.x, seen.y), 0, 1e-6);
  };
  await fc.assert(fc.property(state, fc.array(capsule, { maxLength: 6 }), check), SEEDED);
});

Deno.test("after being held by the floor or a character, the camera answers the first move away", () => {
  const obstacles = [{ from: [0, 0, 0], to: [0, 1.7, 0], radius: 0.5 }];
  const camera = new OrbitCamera({}, { halfLife: 0 });
  camera.orbit(0, -90);
  const low = camera.advance(0).position;
  camera.orbit(0, 2);
  assert.ok(camera.advance(0).position[1] > low[1] + 0.1);

  camera.zoom(0.001);
  const close = camera.advance(0, { obstacles });
  near(Math.hypot(close.position[0], close.position[2]), 0.58, 0.002);
  camera.zoom(1.1);
  assert.ok(gap(camera.advance(0, { obstacles }).position, close.position) > 0.05);
});

Deno.test("looking straight down, saving, restoring, zooming and orbiting neither flips nor sticks", () => {
  const first = new OrbitCamera({ yaw: 140 });
  let previous = first.advance(0);
  for (let i = 0; i < 240; i++) {
    const view = first.advance(1 / 60, { held: { pitch: 1 } });
    assert.ok(degreesApart(view.rotation, previous.rotation) < 1.001);
    previous = view;
  }
  near(threeCamera(previous).getWorldDirection(new Vector3()).y, -1, 1e-9);

  const restored = new OrbitCamera(JSON.parse(JSON.stringify(first.state)));
  restored.zoom(0.5);
  const zoomed = play(restored, 2, 60);
  near(degreesApart(zoomed.rotation, previous.rotation), 0, 1e-3);
  near(zoomed.position[1], 2.9, 1e-6);
  assert.ok(threeCamera(zoomed).matrixWorldInverse.elements.every(Number.isFinite));
  restored.orbit(30, 0);
  near(degreesApart(play(restored, 2, 60).rotation, zoomed.rotation), 30, 1e-3);
  restored.orbit(0, -90);
  near(play(restored, 2, 60).position[1], 0.9, 1e-6);
});

Deno.test("bad numbers from a device are ignored, and a bad state is refused by name", () => {
  const camera = new OrbitCamera(), before = camera.advance(0);
  camera.orbit(NaN, 0);
  camera.zoom(NaN);
  camera.zoom(0);
  camera.pan(Infinity, 0);
  assert.deepEqual(camera.advance(NaN), before);
  assert.throws(() => camera.set({ pitch: 120 }), { code: "invalid-camera", message: /"pitch" is 120/ });
  assert.throws(() => camera.set({ targetRotation: [0, 0, 0, 0] }), /unit quaternion/);
  assert.throws(() => new OrbitCamera({}, { distance: [5, 1] }), /"distance" is \[5,1\]/);
});
