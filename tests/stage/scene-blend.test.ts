import assert from "node:assert/strict";
import * as fc from "fast-check";
import { wasmMachine } from "../../src/kernels/wasm.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { Scene } from "../../src/stage/scene/scene.ts";
import { assertNear, example, frameAt, place, posed, solo, turn, yawOf } from "./scene-support.ts";

const head = (degrees, values) => ({ bones: { head: [0, degrees, 0] }, values });
const headYaw = (scene, time = 0) => yawOf(posed(scene, time).head);

for (const backend of ["wasm", "js"]) {
  const test = (name, body) => Deno.test(`${name} (${backend})`, () => body((spec) => solo(spec, { backend })));

  test("q and −q blend to q, and +170° and −170° to 180°", (make) => {
    const half = (low, high) => make({ clips: { low, high }, tracks: [{ clip: "low" }, { clip: "high", alpha: 0.5 }] });
    const q = [0, 0.6, 0, 0.8], opposite = half({ bones: { head: q } }, { bones: { head: q.map((c) => -c) } });
    assertNear(posed(opposite, 0).head.quaternion, q, 1e-5);
    assertNear(Math.abs(headYaw(half(head(170), head(-170)))), 180, 0.01);
  });

  test("a half blend is continuous until its inputs are 180° apart, and then takes the other way round", (make) => {
    const sweep = [0, 1, 2, 3].map((time) => ({ time, ...head(90 * time) }));
    const scene = make({ clips: { sweep }, tracks: [{ clip: "sweep", alpha: 0.5 }] });
    for (let time = 0; time < 1.99; time += 0.03) assertNear(headYaw(scene, time), 45 * time, 0.05);
    assertNear(headYaw(scene, 2.1), (189 - 360) / 2, 0.05);
  });

  test("an additive turn is local to what is below it, and never piles up", (make) => {
    const clips = { base: { bones: { head: [90, 0, 0] } }, more: head(90) };
    const at = (alpha) => make({ clips, tracks: [{ clip: "base" }, { clip: "more", blend: "additive", alpha }] });
    assertNear(posed(at(0), 0).head.quaternion, [Math.SQRT1_2, 0, 0, Math.SQRT1_2], 1e-5);
    assertNear(posed(at(1), 0).head.quaternion, [0.5, 0.5, 0.5, 0.5], 1e-5);
    const alone = make({ clips, tracks: [{ clip: "more", blend: "additive", alpha: 0.5 }] });
    for (let frame = 0; frame < 5; frame++) assertNear(headYaw(alone, frame), 45, 1e-3);
  });

  test("alpha is not clamped, for bones, the root and values alike", (make) => {
    for (const alpha of [-1, 0.25, 2, 3.5]) {
      const clips = { key: { ...head(40, { aa: 0.2 }), root: [0.5, 0, 0] } };
      const scene = make({ clips, tracks: [{ clip: "key", alpha }] }), [pose] = frameAt(scene, 0).poses;
      assertNear([headYaw(scene), pose.values.aa, pose.hips[0]], [40 * alpha, 0.2 * alpha, 0.42 * alpha], 1e-3);
    }
  });

  test("a crossfade has Spine 4.3's weights, and is finite where they divide by zero", (make) => {
    for (const [before, after, m] of [[1, 1, 0.5], [0.8, 0.6, 0.3], [1, 2, 0.25], [1, 2, 0.5]]) {
      const scene = make({
        clips: { low: head(10), old: { bones: { head: [0, 50, 0], neck: [0, 20, 0] } }, next: head(-30) },
        tracks: [{ clip: "low" }, { clip: "old", alpha: before }],
        commands: [{ at: 1, do: "play", track: 1, clip: "next", alpha: after, fade: 1 }],
      });
      const near = m - 1e-9, held = 10 + before * (1 - near) / (1 - near * after) * (50 - 10);
      assertNear(headYaw(scene, 1 + m), held + near * after * (-30 - held), 1e-3);
      assertNear(yawOf(posed(scene, 1 + m).neck), 20 * before * (1 - m), 1e-3);
    }
  });

  test("a mask leaves the rest of the body to the tracks below", (make) => {
    const both = { bones: { head: [0, 40, 0], spine: [0, 40, 0], leftUpperLeg: [0, 40, 0] }, root: [0, -0.5, 0] };
    const yaws = (mask) => {
      const bones = posed(make({ clips: { both }, tracks: [{ clip: "both", mask }] }), 0);
      return [...[bones.head, bones.spine, bones.leftUpperLeg].map(yawOf), bones.hips.position.y];
    };
    assertNear(yaws("upperBody"), [40, 40, 0, 0.95], 1e-3);
    assertNear(yaws("lowerBody"), [0, 0, 40, 0.53], 1e-3);
    assertNear(yaws({ hips: 1, root: 0, neck: 0.5 }), [20, 40, 40, 0.95], 1e-3);
  });

  test("a clip keeps its first and last keys, holds at its end and wraps if it loops", (make) => {
    const ramp = Array.from({ length: 31 }, (_, key) => ({ time: key / 30, ...head(key) }));
    const [once, looping] = [false, true].map((loop) => make({ clips: { ramp }, tracks: [{ clip: "ramp", loop }] }));
    assertNear([0, 0.5, 1, 7].map((time) => headYaw(once, time)), [0, 15, 30, 30], 1e-3);
    assertNear(headYaw(looping, 1000.25), 7.5, 1e-3);
    assert.equal([...once.frames()].length, 31);
  });
}

Deno.test("switching between crouching and standing 100 times leaves the hips where they were", () => {
  const scene = solo({
    clips: { crouch: { root: [0, -0.4, 0] }, stand: { root: [0, 0, 0] } },
    tracks: [{ clip: "stand" }],
    commands: Array.from({ length: 100 }, (_, i) => (
      { at: 1 + i / 5, do: "play", track: 0, clip: i % 2 ? "stand" : "crouch", fade: 0.3 }
    )),
  });
  const heights = [...scene.frames(30, 22)].map(({ poses }) => poses[0].values[1]);
  assert.ok(Math.min(...heights) < 0.8);
  assertNear(heights.at(-1), heights[0], 1e-6);
});

Deno.test("a clip bends the same fingers the same way on rigs with other bone axes", () => {
  for (const name of ["mannequin", "unity-chan"]) {
    const clips = { point: { bones: { leftIndexProximal: [0, 0, -90], leftThumbMetacarpal: [0, 30, 0] } } };
    const [rest, bent] = [[], [{ clip: "point" }]].map((tracks) =>
      posed(solo({ clips, tracks }, { rig: builtInRig(name) }), 0)
    );
    const along = (bones, finger) =>
      place(bones[`left${finger}Intermediate`]).sub(place(bones[`left${finger}Proximal`])).normalize();
    assert.ok(along(rest, "Index").x > 0.95 && along(bent, "Index").y < -0.95, name);
    assertNear(along(bent, "Ring"), along(rest, "Ring"), 1e-5);
    assertNear(turn(bent.leftThumbMetacarpal).angleTo(turn(rest.leftThumbMetacarpal)), Math.PI / 6, 1e-3);
  }
});

Deno.test("the SIMD kernels agree with their twins within 1e-5", async () => {
  const amount = (min, max) => fc.integer({ min: 100 * min, max: 100 * max }).map((n) => n / 100);
  const cue = fc.record({
    clip: fc.constantFrom("walk", "run", "wave", "high-five", "costume-long", "gait"),
    alpha: fc.oneof(fc.constant(1), amount(-1, 2)),
    blend: fc.constantFrom("replace", "additive"),
    mask: fc.constantFrom(undefined, "upperBody", { hips: 0.3, leftHand: 1 }),
    loop: fc.boolean(),
  });
  const commands = fc.array(fc.tuple(cue, fc.nat(2), amount(0, 2), amount(0, 2)), { minLength: 2, maxLength: 8 });
  await fc.assert(
    fc.property(commands, fc.constantFrom(1, 3, 4, 5, 131), fc.boolean(), (commands, copies, fingers) => {
      const routes = { rows: [[0, 0, 0, 0], [3, 0, 0, 6]], before: "hold" };
      const json = {
        version: 1,
        rig: "unity-chan",
        crowds: [{ id: "a", routes, copies, every: 0.02, fingers }],
        commands: commands.map(([cue, track, at, fade]) => ({ do: "play", id: "a", ...cue, track, at, fade })),
      };
      const [simd, twin] = ["wasm", "js"].map((backend) => Scene.from(json, { backend }));
      assert.equal(simd.header.backend, "wasm-simd");
      for (const time of [0.4, 1.3, 2.1]) {
        assertNear(simd.frame(time).poses[0].values, twin.frame(time).poses[0].values, 1e-5);
      }
    }),
    { seed: 5, numRuns: 30 },
  );
});

Deno.test("a scene's clips survive other scenes, other jobs and the growth of its own memory", () => {
  const scene = Scene.from(example("swim-ring")), other = Scene.from(example("path-walk")), first = frameAt(scene, 0.5);
  other.frame(3);
  wasmMachine().layOut({ large: 1 << 22 }).large.fill(NaN);
  scene.frame(4.2);
  assert.deepEqual(frameAt(scene, 0.5), first);
});
