// Hands that touch and arms that stay outside. Poses are made by triangle geometry on the mannequin, and measured with
// three.js on bodies of other builds.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Line3, Quaternion, Vector3 } from "three";
import { bakeScene, retarget, simulate } from "../../src/mod.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { planFor } from "../../src/rig/plan.ts";
import { Scene } from "../../src/stage/scene/scene.ts";
import { assertNear, assign, frameAt, place, posed, solo } from "../stage/scene-support.ts";

const mannequin = builtInRig("mannequin"), rest = posed(solo({}), 0);

/** The mannequin with some bones further from their parents. */
function built(name, scales) {
  const scaleOf = (node) =>
    Object.entries(scales).find(([part]) =>
      Object.entries(mannequin.bones).some(([bone, at]) => at === node && bone.endsWith(part))
    )?.[1] ?? 1;
  const nodes = mannequin.nodes.map((node, i) => ({
    ...node,
    translation: node.translation.map((v) => v * scaleOf(i)),
  }));
  return { ...mannequin, name, nodes, volumes: undefined };
}

const BUILDS = [
  built("broad", { UpperArm: 1.6 }),
  built("long-armed", { LowerArm: 1.3, Hand: 1.3 }),
  built("narrow", { UpperArm: 0.6, LowerArm: 0.9 }),
];

/** Local rotations that put the mannequin's wrist at `wrist`, with the elbow toward `pole`. */
function reaching(side, wrist, pole) {
  const [shoulder, elbow, hand] = ["UpperArm", "LowerArm", "Hand"].map((part) => place(rest[side + part]));
  const a = shoulder.distanceTo(elbow), b = elbow.distanceTo(hand), goal = new Vector3(...wrist);
  const axis = goal.clone().sub(shoulder), span = axis.length(), along = (a * a - b * b + span * span) / (2 * span);
  const out = new Vector3(...pole).projectOnPlane(axis.normalize()).setLength(Math.sqrt(a * a - along * along));
  const upper = out.addScaledVector(axis, along), lower = goal.sub(shoulder).sub(upper).normalize();
  const x = new Vector3(side === "left" ? 1 : -1, 0, 0),
    first = new Quaternion().setFromUnitVectors(x, upper.normalize());
  const second = new Quaternion().setFromUnitVectors(x, lower.applyQuaternion(first.clone().invert()));
  return { [`${side}UpperArm`]: first.toArray(), [`${side}LowerArm`]: second.toArray() };
}

const both = ([x, y, z], [px, py, pz]) => ({
  ...reaching("left", [x, y, z], [px, py, pz]),
  ...reaching("right", [-x, y, z], [-px, py, pz]),
});

function bonesOn(rig, bones, contacts = true) {
  const scene = solo({ clips: { pose: { bones } }, tracks: [{ clip: "pose" }] }, { rig });
  return assign(scene.header, frameAt(scene, 0, { contacts }).poses[0]);
}

const volumesOf = (rig) => planFor(rig, "gltf").volumes.parts;
const palmOf = (rig, bones, side) =>
  bones[`${side}Hand`].localToWorld(new Vector3(...volumesOf(rig)[`${side}Hand`].centre));

/** From a point to the nearest of these bones' rounded boxes, in metres: negative inside. */
function distanceTo(rig, bones, names, point) {
  return Math.min(...names.map((name) => {
    const { centre, half, radius } = volumesOf(rig)[name], local = bones[name].worldToLocal(point.clone()).toArray();
    const beyond = local.map((value, axis) => Math.abs(value - centre[axis]) - half[axis] + radius);
    return Math.hypot(...beyond.map((value) => Math.max(value, 0))) + Math.min(Math.max(...beyond), 0) - radius;
  }));
}

const TRUNK = ["hips", "spine", "chest", "upperChest"], BODY = [...TRUNK, "head", "leftUpperLeg", "rightUpperLeg"];

function deepest(rig, bones) {
  return -Math.min(...["left", "right"].flatMap((side) => {
    const elbow = place(bones[`${side}LowerArm`]), wrist = place(bones[`${side}Hand`]);
    return [elbow, elbow.clone().lerp(wrist, 0.5), wrist, palmOf(rig, bones, side)].map((point) =>
      distanceTo(rig, bones, BODY, point)
    );
  }));
}

Deno.test("hands that meet on the mannequin meet on any build, each on its own side", () => {
  const clap = both([0.07, 1.2, 0.3], [1, -1, -0.5]);
  for (const rig of BUILDS) {
    const [kept, copied] = [true, false].map((contacts) => bonesOn(rig, clap, contacts))
      .map((bones) => palmOf(rig, bones, "left").sub(palmOf(rig, bones, "right")));
    const [long, thin] = volumesOf(rig).leftHand.half;
    assert.ok(kept.x > 1.9 * thin && kept.length() < long, `${rig.name}: ${kept.toArray()}`);
    assert.ok(copied.x < 0 || copied.length() > long, `${rig.name} needs no contacts`);
  }
});

for (
  const [name, pose, parts] of [
    ["hip", reaching("left", [0.21, 1.06, -0.02], [1, 0, -0.6]), ["hips", "spine", "leftUpperLeg"]],
    ["chest", { ...reaching("left", [0.11, 1.3, 0.14], [1, -1, 0.6]), leftHand: [0, -35, 0] }, TRUNK.slice(2)],
    ["head", reaching("left", [0.16, 1.68, 0], [1, -0.3, 0.3]), ["head"]],
    ["knee", { leftUpperLeg: [-100, 0, 0], ...reaching("left", [0.12, 1.11, 0.26], [1, -1, 0]) }, ["leftUpperLeg"]],
  ]
) {
  Deno.test(`a hand that rests on the ${name} does so on any build`, () => {
    const gapOn = (rig, contacts) => {
      const bones = bonesOn(rig, pose, contacts);
      return distanceTo(rig, bones, parts, palmOf(rig, bones, "left"));
    };
    assert.ok(Math.abs(gapOn(mannequin, false)) < 0.05, `the pose itself is ${gapOn(mannequin, false)} m off`);
    for (const rig of BUILDS) assertNear(gapOn(rig, true), 0.025, 0.02, rig.name);
    assert.ok(BUILDS.some((rig) => Math.abs(gapOn(rig, false) - 0.025) > 0.03));
  });
}

Deno.test("an arm that is clear of the body is not touched", () => {
  for (const rig of BUILDS) {
    const [kept, copied] = [true, false].map((contacts) => bonesOn(rig, both([0.45, 1.2, 0.3], [1, -1, 0]), contacts));
    for (const bone of Object.keys(kept)) assertNear(kept[bone].quaternion, copied[bone].quaternion, 1e-6, bone);
  }
});

Deno.test("an arm that swings in across a deep belly stays in front of it, and never jumps", () => {
  const parts = volumesOf(mannequin),
    deep = ({ centre, half, radius }) => ({ centre, radius, half: [1.3 * half[0], half[1], 2 * half[2]] });
  const rig = {
    ...mannequin,
    name: "stout",
    volumes: {
      source: "mesh",
      parts: { ...parts, ...Object.fromEntries(TRUNK.map((bone) => [bone, deep(parts[bone])])) },
    },
  };
  let before, widest = 0, copied = 0;
  for (let x = 0.4; x > -0.05; x -= 0.004) {
    const pose = reaching("left", [x, 1.08, 0.2], [1, -1, -0.3]),
      bones = bonesOn(rig, pose),
      wrist = place(bones.leftHand);
    assert.ok(
      deepest(rig, bones) < 0.002 && wrist.z > 0.15,
      `at ${x}: ${deepest(rig, bones)} m in, and ${wrist.z} m ahead`,
    );
    copied = Math.max(copied, deepest(rig, bonesOn(rig, pose, false)));
    widest = Math.max(widest, wrist.distanceTo(before ?? wrist));
    before = wrist;
  }
  assert.ok(copied > 0.04 && widest < 0.015, `${copied} m in as copied; a step of ${widest} m`);
});

Deno.test("forearms that cross are kept apart, the upper one above", () => {
  const pose = {
    ...reaching("left", [-0.06, 1.27, 0.3], [1, -0.4, 0]),
    ...reaching("right", [0.06, 1.25, 0.3], [-1, -0.5, 0]),
  };
  const [kept, copied] = [true, false].map((contacts) => {
    const bones = bonesOn(mannequin, pose, contacts), [a, b] = [new Vector3(), new Vector3()];
    const [left, right] = ["left", "right"].map((side) =>
      new Line3(place(bones[`${side}LowerArm`]), place(bones[`${side}Hand`]))
    );
    left.distanceSqToLine3(right, a, b);
    return a.sub(b);
  });
  assert.ok(copied.length() < 0.025 && kept.length() > 0.04 && kept.y > 0, `${copied.toArray()} to ${kept.toArray()}`);
});

Deno.test("the kernel and its twin agree on arms anywhere, at any height", () => {
  const angle = fc.integer({ min: -120, max: 120 }), rotation = fc.tuple(angle, angle, angle);
  const bones = fc.record(
    Object.fromEntries(
      ["UpperArm", "LowerArm", "Hand", "UpperLeg"].flatMap((part) =>
        ["left", "right"].map((side) => [side + part, rotation])
      ),
    ),
  );
  let moved = 0;
  fc.assert(
    fc.property(bones, fc.constantFrom(mannequin, ...BUILDS), fc.constantFrom(0, -1), (bones, rig, height) => {
      const clips = { pose: { inline: { version: 1, keys: [{ time: 0, bones }] } } };
      const json = { version: 1, clips, characters: [{ id: "a", height, hands: "own", tracks: [{ clip: "pose" }] }] };
      const [simd, twin] = ["wasm", "js"].map((backend) => Scene.from(json, { rig, backend }));
      const { rotations } = frameAt(twin, 0).poses[0];
      assertNear(frameAt(simd, 0).poses[0].rotations, rotations, 5e-4);
      if (String(rotations) !== String(frameAt(twin, 0, { contacts: false }).poses[0].rotations)) moved++;
    }),
    { seed: 13, numRuns: 200 },
  );
  assert.ok(moved > 50, `${moved} poses were changed`);
});

Deno.test("contacts are on by default, and off with `contacts: false` or `raw`, for recordings and scenes", async () => {
  const frames = [...simulate({ duration: 2 })], rig = "unity-chan", arms = ({ frames }) => JSON.stringify(frames);
  const [usual, on, off, raw, rawOff] = await Promise.all(
    [{}, { contacts: true }, { contacts: false }, { raw: true }, { raw: true, contacts: false }].map(async (options) =>
      arms(await retarget(frames, { rig, ...options }))
    ),
  );
  assert.deepEqual([usual === on, usual === off, raw === rawOff], [true, false, true]);
  const clips = { pose: { inline: { version: 1, keys: [{ time: 0, bones: both([0.07, 1.2, 0.3], [1, -1, 0]) }] } } };
  const scene = { version: 1, clips, characters: [{ id: "a", tracks: [{ clip: "pose" }] }] };
  assert.notEqual(arms(bakeScene(scene, { rig })), arms(bakeScene(scene, { rig, contacts: false })));
});
