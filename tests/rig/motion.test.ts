// Whatever the rig, the same performance must give the same motion in the world.
import assert from "node:assert/strict";
import { Object3D, Quaternion, Vector3 } from "three";
import { score } from "../../scripts/quality/score.ts";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { Retargeter } from "../../src/retarget/retargeter.ts";
import { toPoseFrame } from "../../src/retarget/solved.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { CORE_BONES } from "../../src/pose/humanoid.ts";
import { readRig } from "../../src/rig/load.ts";
import { needs } from "../support/needs.ts";
import { addFlesh, FAULTS, toSkinned } from "./support/awkward.ts";
import { readData, REAL_RIGS } from "./support/real-rigs.ts";
import { dice, randomFigure, randomRest, turn } from "./support/reroll.ts";
import { encode, loadNodes, toGltf } from "./support/rigs.ts";

const DEGREE = Math.PI / 180;
const X = new Vector3(1, 0, 0), Y = new Vector3(0, 1, 0);
const LIMBS = ["left", "right"].flatMap((side) =>
  [["UpperArm", "LowerArm"], ["LowerArm", "Hand"], ["UpperLeg", "LowerLeg"], ["LowerLeg", "Foot"]]
    .map((ends) => ends.map((end) => side + end))
);

function retarget(frames, rig, options = {}) {
  const retargeter = new Retargeter(rig, { raw: true, ...options });
  const solved = [...retargeter.push(chunkFromFrames(frames)), ...retargeter.finish()];
  return { ...retargeter.header, frames: solved.map(toPoseFrame) };
}

/** Per frame, each bone's world position and rotation, with the poses assigned by name to `nodes` in three.js. */
function play({ skeleton, animated, frames }, nodes = skeleton) {
  const objects = nodes.map(({ name, translation, rotation, scale }) => {
    const object = Object.assign(new Object3D(), { name });
    object.position.fromArray(translation);
    object.quaternion.fromArray(rotation);
    object.scale.fromArray(scale);
    return object;
  });
  nodes.forEach(({ parent }, i) => objects[parent]?.add(objects[i]));
  const objectOf = (i) => nodes === skeleton ? objects[i] : objects.find(({ name }) => name === skeleton[i].name);
  const bones = animated.map((i) => [skeleton[i].humanoid, objectOf(i)]);
  const roots = objects.filter(({ parent }) => !parent), scale = new Vector3();
  return frames.map(({ poses: [pose] }) => {
    bones.forEach(([bone, object], slot) => {
      object.quaternion.fromArray(pose.rotations, 4 * slot).normalize();
      if (bone === "hips") object.position.fromArray(pose.hips);
    });
    for (const entry in pose.translations) objectOf(entry).position.fromArray(pose.translations[entry]);
    for (const root of roots) root.updateMatrixWorld();
    const frame = {};
    for (const [bone, { matrixWorld }] of bones) {
      if (!bone) continue;
      const { position, rotation } = frame[bone] = { position: new Vector3(), rotation: new Quaternion() };
      matrixWorld.decompose(position, rotation, scale);
      rotation.normalize();
    }
    return frame;
  });
}

const aim = (frame, [from, to]) => frame[to].position.clone().sub(frame[from].position);

function assertSameAim(actual, expected, degrees, limbs = LIMBS) {
  assert.ok(actual.length > 0 && actual.length === expected.length);
  actual.forEach((frame, i) => {
    for (const limb of limbs) {
      const off = aim(frame, limb).angleTo(aim(expected[i], limb)) / DEGREE;
      if (!(off <= degrees)) assert.fail(`${limb[0]} is ${off.toFixed(2)}° off in frame ${i}`);
    }
  });
}

let danceFile;
function danceFrames() {
  danceFile ??= JSON.parse(new TextDecoder().decode(readData("recordings/kinect2_dance.json")));
  return danceFile.bodyFrame ?? danceFile.frames ?? danceFile;
}

for (const path of Object.values(REAL_RIGS)) {
  Deno.test(`${path} aims its limbs within 1° of a real dancer's`, needs("shared"), () => {
    const dance = danceFrames(), rig = readRig(readData(path), { name: "real" });
    const { covered, armDeg95, legDeg95, hingeDeg } = score(dance, retarget(dance, rig));
    assert.equal(covered, 1);
    assert.ok(armDeg95 <= 1 && legDeg95 <= 1 && hingeDeg <= 10, JSON.stringify({ armDeg95, legDeg95, hingeDeg }));
  });
}

Deno.test(
  "unity-chan's rotations, assigned by name in Unity's space, aim the real model within 4°",
  needs("shared"),
  () => {
    const { nodes } = JSON.parse(new TextDecoder().decode(readData("rigs/unitychan_skeleton.json")));
    const real = nodes.map((node) => ({
      ...node,
      translation: node.position,
      parent: nodes.findIndex(({ name }) => name === node.parent),
    }));
    const dance = danceFrames(), rig = builtInRig("unity-chan");
    const hers = play(retarget(dance, rig, { space: "unity", solver: "orientation" }), real);
    for (const frame of hers) for (const { position } of Object.values(frame)) position.x *= -1;
    assertSameAim(hers, play(retarget(dance, rig, { solver: "orientation" })), 4);
  },
);

/** A simulated performer who walks, waves, squats and jumps. */
const PERFORMANCE = [...simulateFrames({ rate: 3 })];

/** How each bone lies in the world, with the rig's own axes and unit taken out. */
function motionOf({ nodes, bones, axes }, { unit = 1, facing = new Quaternion(), file = undefined } = {}) {
  const humanoid = new Map(Object.entries(bones).map(([bone, node]) => [node, bone]));
  const rig = file
    ? readRig(encode(file), { name: "test" })
    : loadNodes(nodes.map((node, i) => ({ ...node, humanoid: humanoid.get(i) })));
  return motionOfRig(rig, axes, unit, facing);
}

function motionOfRig(rig, axes, unit = 1, facing = new Quaternion()) {
  const frames = play(retarget(PERFORMANCE, rig));
  for (const frame of frames) {
    for (const bone in frame) {
      frame[bone].position.divideScalar(unit).applyQuaternion(facing);
      frame[bone].rotation.multiply(axes[bone]).premultiply(facing);
    }
  }
  return frames;
}

function assertSameMotion(actual, expected, label = "") {
  assertSameAim(actual, expected, 0.1, LIMBS.filter((limb) => limb.every((bone) => bone in expected[0])));
  actual.forEach((frame, i) => {
    for (const [bone, { position, rotation }] of Object.entries(frame)) {
      const degrees = rotation.angleTo(expected[i][bone].rotation) / DEGREE,
        metres = position.distanceTo(expected[i][bone].position);
      if (degrees < 0.5 && metres < 0.005) continue;
      assert.fail(`${label} ${bone} is ${degrees.toFixed(2)}° and ${metres.toFixed(3)} m off in frame ${i}`);
    }
  });
}

/** Lowers a figure whose bent legs have lifted its feet, as a modeller would. */
function stand(figure, ankleHeight) {
  const drop = figure.bones.leftFoot.position.y - ankleHeight;
  for (const waiting = [...figure.root.children]; waiting.length > 0;) {
    const joint = waiting.pop();
    joint.position.y -= drop;
    waiting.push(...joint.children);
  }
}

Deno.test("re-rolling a rig's axes, rest pose, unit, up axis, parents, helpers and names leaves the motion the same", () => {
  for (let seed = 0; seed < 25; seed++) {
    const roll = dice(seed), figure = randomFigure(roll), ankleHeight = figure.bones.leftFoot.position.y;
    const expected = motionOf(figure.toNodes(roll));
    figure.addTwists(roll);
    figure.restIn(randomRest(roll));
    stand(figure, ankleHeight);
    const unit = roll.pick([1, 100, 0.01, 39.37]), world = turn(X, roll.pick([0, 0, 90]));
    const actual = motionOf(figure.toNodes(roll, { unit, world }), { unit });
    // A rig that lies on its back is stood on its lowest node, for want of a floor.
    const lift = expected[0].hips.position.y - actual[0].hips.position.y;
    assert.ok(Math.abs(lift) < 0.02, `seed ${seed} stands ${lift} m off`);
    for (const frame of actual) for (const { position } of Object.values(frame)) position.y += lift;
    assertSameMotion(actual, expected, `seed ${seed}:`);
  }
});

/** The file's rig, if its core bones are found unaided. */
function foundRig({ bytes, bones }) {
  try {
    const rig = readRig(bytes, { name: "test" });
    return CORE_BONES.every((bone) => rig.nodes[rig.bones[bone]]?.node === bones[bone]) ? rig : undefined;
  } catch (error) {
    assert.equal(error.code, "missing-bones", error.stack);
  }
}

Deno.test("so does detaching limbs, feet and hands, and adding helpers, unweighted copies and misleading names", () => {
  const { "bones are dropped": drop, ...faults } = FAULTS;
  const mannequin = play(retarget(PERFORMANCE, builtInRig("mannequin")));
  let found = 0;
  for (let seed = 0; seed < 25; seed++) {
    const roll = dice(seed), figure = randomFigure(roll), ankleHeight = figure.bones.leftFoot.position.y;
    figure.restIn(randomRest(roll));
    stand(figure, ankleHeight);
    addFlesh(figure);
    const whole = { ...figure.bones };
    if (seed % 2) drop(figure, roll);
    const motionOfFile = ({ nodes, bones, axes }, unit) => {
      const implied = CORE_BONES.filter((bone) => !(bone in bones))
        .map((bone) => [bone, whole[bone].position.clone().multiplyScalar(unit).toArray()]);
      const rig = { name: "test", format: "json", nodes, bones, impliedJoints: Object.fromEntries(implied) };
      return motionOfRig({ ...rig, warnings: [], warningCodes: [] }, axes, unit);
    };
    const expected = motionOfFile(figure.toNodes(roll), 1);
    for (const fault of Object.values(faults)) if (roll.chance(0.4)) fault(figure, roll);
    const unit = roll.pick([1, 100]), file = toSkinned(figure, roll, { unit, isNamed: true });
    assertSameMotion(motionOfFile(file, unit), expected, `seed ${seed}:`);

    const rig = foundRig(file), limbs = LIMBS.filter((limb) => limb.every((bone) => bone in figure.bones));
    if (rig) assertSameAim(play(retarget(PERFORMANCE, rig)), mannequin, 0.1, limbs);
    found += rig ? 1 : 0;
  }
  assert.ok(found >= 18, `only ${found} were mapped unaided`);
});

Deno.test("a rig that rests with its arms 45° down moves as its T-posed twin does", () => {
  const roll = dice(1), figure = randomFigure(roll), expected = motionOf(figure.toNodes(roll));
  figure.restIn({ drop: 45, elbow: 0, spread: 0, knee: 0 });
  const actual = motionOf(figure.toNodes(roll));
  assertSameMotion(actual, expected);
  assertSameAim(actual, play(retarget(PERFORMANCE, builtInRig("mannequin"))), 0.1);
});

Deno.test("rigs whose thigh rest rotations differ by 90° put their legs in the same places", () => {
  const mannequin = builtInRig("mannequin"), thighs = [mannequin.bones.leftUpperLeg, mannequin.bones.rightUpperLeg];
  const quarter = turn(X, 90), back = quarter.clone().invert();
  const nodes = mannequin.nodes.map((node, i) => {
    if (thighs.includes(i)) return { ...node, rotation: quarter.toArray() };
    if (!thighs.includes(node.parent)) return node;
    return {
      ...node,
      rotation: back.toArray(),
      translation: new Vector3(...node.translation).applyQuaternion(back).toArray(),
    };
  });
  assertSameAim(play(retarget(PERFORMANCE, loadNodes(nodes))), play(retarget(PERFORMANCE, mannequin)), 0.1);
});

Deno.test("an avatar moves alike as VRM 0.x and as 1.0, once its viewer has turned it round", () => {
  const roll = dice(3), figure = randomFigure(roll), halfTurn = turn(Y, 180);
  const current = figure.toNodes(roll), old = figure.toNodes(roll, { world: halfTurn });
  const humanBones = Object.fromEntries(Object.entries(current.bones).map(([bone, node]) => [bone, { node }]));
  const oldBones = Object.entries(old.bones).map(([bone, node]) => (
    { bone: bone.replace("ThumbProximal", "ThumbIntermediate").replace("Metacarpal", "Proximal"), node }
  ));
  assert.ok(humanBones.leftThumbProximal);
  assertSameMotion(
    motionOf(old, {
      facing: halfTurn,
      file: { ...toGltf(old.nodes), extensions: { VRM: { humanoid: { humanBones: oldBones } } } },
    }),
    motionOf(current, { file: { ...toGltf(current.nodes), extensions: { VRMC_vrm: { humanoid: { humanBones } } } } }),
  );
});

Deno.test("a rig with only the core bones aims its limbs as a full one does", () => {
  const mannequin = builtInRig("mannequin");
  const unmap = Object.keys(mannequin.bones).filter((bone) => !CORE_BONES.includes(bone)).map((
    bone,
  ) => [bone, null]);
  const bare = retarget(PERFORMANCE, loadNodes(mannequin.nodes, Object.fromEntries(unmap)));
  assert.equal(bare.animated.length, 15);
  assertSameAim(play(bare), play(retarget(PERFORMANCE, mannequin)), 0.1);
});
