import assert from "node:assert/strict";
import { Quaternion, Vector3 } from "three";
import { convert, loadRig, retarget, simulate } from "../../src/mod.ts";
import { sampleClip } from "../../src/motion/clips/clip.ts";
import { loadClips } from "../../src/motion/clips/load.ts";
import { BONE_PARENTS } from "../../src/pose/humanoid.ts";
import { parseBvhHierarchy } from "../../src/rig/bvh.ts";
import { readRig } from "../../src/rig/load.ts";
import { worldTransforms } from "../../src/rig/rig.ts";
import { loadGltf, play } from "../export/support/peers.ts";
import { anglesOff, inThree, jointsIn, played, readShared } from "../retarget/clip-support.ts";
import { needs } from "../support/needs.ts";
import { JOINT_FRAMES, reframeBvh } from "./support/reframe-bvh.ts";
import { encode, refusal } from "./support/rigs.ts";

const DEGREES = 180 / Math.PI, RATE = 32, Z_UP = new Vector3(0, 0, 1);
const LIMBS = [["UpperArm", "LowerArm"], ["LowerArm", "Hand"], ["UpperLeg", "LowerLeg"], ["LowerLeg", "Foot"]];
const { "as they are": UNCHANGED, "along X": ALONG_X, "lying along Z": _, ...OTHER_FRAMES } = JOINT_FRAMES;
const FOLDED = Deno.readTextFileSync(new URL("cases/offsets_along_bone_axis.bvh", import.meta.url));

const decode = (bytes) => new TextDecoder().decode(bytes);
const range = (from, count, step = 1) => Array.from({ length: count }, (_, i) => from + i * step);
const rigOf = (text) => readRig(encode(text), { name: "rig" });
const walk = decode((await convert([...simulate({ action: "walk", duration: 3 })], { format: "bvh" })).files[0].bytes);
const STEPS = range(10, 64), CALIBRATED = ["rest", ...STEPS];
const PLAIN = reframeBvh(walk, UNCHANGED, STEPS), PLAIN_CALIBRATED = reframeBvh(walk, UNCHANGED, CALIBRATED);

/** Many tests compare with the same plain file, which is read once. */
function byText(read) {
  const known = new Map();
  return (text) => known.get(text) ?? known.set(text, read(text)).get(text);
}

const clipOf = byText((text) => {
  const warnings = [];
  const [clip] = loadClips(encode(text), { name: "clip", onWarning: (_code, message) => warnings.push(message) });
  return { clip, warnings: warnings.join() };
});

const jointsInThree = byText(async (text) => {
  const theirs = await inThree(encode(text));
  return played(theirs, theirs.animations[0], range(0, STEPS.length, 1 / RATE));
});

const worldRotation = (pose, bone) =>
  bone
    ? worldRotation(pose, BONE_PARENTS[bone]).multiply(new Quaternion(...pose.rotations[bone] ?? []))
    : new Quaternion();

/** Each of `bones` turns within `degrees` of how it does in `expected`, and the root is within a hundredth of a leg. */
function assertSameMotion(actual, expected, bones, degrees) {
  for (const frame of [1, 20, 41, 63]) {
    const [a, b] = [actual, expected].map((clip) => sampleClip(clip, frame / RATE));
    assert.ok(new Vector3(...a.root).distanceTo(new Vector3(...b.root)) < 0.01, `root in frame ${frame}`);
    for (const bone of bones) {
      const off = worldRotation(a, bone).angleTo(worldRotation(b, bone)) * DEGREES;
      assert.ok(off < degrees, `${bone} is ${off}° off in frame ${frame}`);
    }
  }
}

/** On the mannequin, the limbs point within 0.1° of where three.js has them in `plain`. */
async function assertSameLimbs(text, plain) {
  const ours = jointsIn(await retarget(encode(text), { raw: true })), expected = await jointsInThree(plain);
  assert.equal(ours.length, expected.length);
  for (const limb of LIMBS) assert.ok(Math.max(...anglesOff(expected, ours, limb)) < 0.1, limb[0]);
}

const TRUNK = ["hips", "chest", "upperChest", "head"], ENDS = ["leftFoot", "rightToes", "rightHand", "leftUpperArm"];
const STYLES = [
  ...Object.entries(OTHER_FRAMES).map(([name, frameOf]) => [name, frameOf]),
  ["along X", ALONG_X],
  ["along X, in a Z-up file", ALONG_X, { up: Z_UP }],
  ["along X, with no names", ALONG_X, { named: false }],
  ["along X, with lengths only in position channels", ALONG_X, { positions: "only" }],
];

for (const [style, frameOf, options] of STYLES) {
  Deno.test(`a BVH with joint axes ${style} plays as the plain one does`, async () => {
    const exact = clipOf(reframeBvh(walk, frameOf, CALIBRATED, options));
    assertSameMotion(exact.clip, clipOf(PLAIN_CALIBRATED).clip, [...TRUNK, ...ENDS], 0.1);
    assert.doesNotMatch(exact.warnings, /offsets/);

    const text = reframeBvh(walk, frameOf, STEPS, options);
    await assertSameLimbs(text, PLAIN);
    assertSameMotion(clipOf(text).clip, clipOf(PLAIN).clip, [...TRUNK, "leftFoot"], 6);
    assert.match(clipOf(text).warnings, /offsets are not a standing pose.*estimated from its motion/);
  });
}

Deno.test("a BVH with standing offsets plays alike in any space, and with any kind of position channels", () => {
  const { clip: expected } = clipOf(PLAIN), lying = JOINT_FRAMES["lying along Z"];
  for (
    const [frameOf, options] of [
      [lying],
      [lying, { up: Z_UP }],
      [UNCHANGED, { up: Z_UP }],
      ...["whole", "only", "added"].map((positions) => [UNCHANGED, { positions }]),
    ]
  ) {
    const { clip, warnings } = clipOf(reframeBvh(walk, frameOf, STEPS, options));
    assertSameMotion(clip, expected, [...TRUNK, ...ENDS], 0.1);
    assert.doesNotMatch(warnings, /offsets/);
  }
  assert.deepEqual(rigOf(walk).nodes, parseBvhHierarchy(walk).nodes);
});

Deno.test("a root above the hips may carry the travel, or have no channels", async () => {
  const [head, rows] = reframeBvh(walk, ALONG_X, STEPS).split(/(?<=Frame Time.*\n)/);
  const under = (lines) => head.replace("ROOT", `ROOT Reference\n{\n${lines}\nJOINT`).replace("MOTION", "}\nMOTION");
  const travelling = under("OFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition") +
    rows.replace(/^(\S+) (\S+) (\S+)/gm, "$1 0 $3 0 $2 0");
  for (const text of [travelling, under("OFFSET 5 0 5\nCHANNELS 0") + rows]) {
    await assertSameLimbs(text, PLAIN);
    assertSameMotion(clipOf(text).clip, clipOf(PLAIN).clip, TRUNK, 6);
  }
});

const THROUGH_BLENDER = `
import bpy, sys
from io_anim_bvh import import_bvh
# The importer opens files in a mode that Python 3.11 removed.
import_bvh.open = lambda name, mode: open(name, mode.replace("U", ""))
bpy.ops.import_anim.bvh(filepath=sys.argv[-1], update_scene_fps=True, update_scene_duration=True)
bpy.ops.object.transform_apply()
bpy.ops.export_anim.bvh(filepath=sys.argv[-1], frame_start=1, frame_end=${STEPS.length})`;

Deno.test("Blender's Z-up copy of a BVH plays as the original does", needs("blender"), async () => {
  const path = await Deno.makeTempFile({ suffix: ".bvh" });
  try {
    await Deno.writeTextFile(path, PLAIN);
    const args = ["-b", "--factory-startup", "--python-exit-code", "1", "--python-expr", THROUGH_BLENDER, "--", path];
    const { success, stderr } = await new Deno.Command("blender", { args }).output();
    assert.ok(success, decode(stderr));
    const text = await Deno.readTextFile(path);
    assert.notEqual(text, PLAIN);
    await assertSameLimbs(text, PLAIN);
    assertSameMotion(clipOf(text).clip, clipOf(PLAIN).clip, [...TRUNK, ...ENDS], 0.1);
  } finally {
    await Deno.remove(path);
  }
});

Deno.test("someone who lies on a Y-up floor stays lying, and a floor that says nothing is a warning", () => {
  const [head, row] = reframeBvh(walk, UNCHANGED, ["rest"]).split(/(?<=Frame Time.*\n)/);
  const lyingAt = (...position) => clipOf(head + [...position, 0, 90, 0, ...row.split(" ").slice(6)].join(" "));
  const leg = new Vector3(...row.split(" ").slice(0, 3).map(Number)).y;
  const lean = ({ clip }) => worldRotation(sampleClip(clip, 0), "hips").angleTo(new Quaternion()) * DEGREES;
  for (
    const [[y, z], degrees, warning] of [[[0.1, 0], 90, /^$/], [[3, 1], 0, /^$/], [[3, 3], 90, /along \+Z.*lying down/]]
  ) {
    const result = lyingAt(0, y * leg, z * leg);
    assert.ok(Math.abs(lean(result) - degrees) < 0.1, `${lean(result)}° at ${y}, ${z}`);
    assert.match(result.warnings, warning);
  }
});

Deno.test("a BVH with its offsets along X stands in the T-pose of its first frame, as a rig and as a clip", () => {
  const { nodes, bones, warnings } = rigOf(FOLDED), world = worldTransforms(nodes);
  for (const [bone, at] of Object.entries({ head: [0, 158, 0], leftHand: [71, 143, 0], rightToes: [-9, 2, 13] })) {
    const fromHips = new Vector3(...world[bones[bone]].position).sub(new Vector3(...world[bones.hips].position));
    assert.ok(fromHips.distanceTo(new Vector3(...at).sub(new Vector3(0, 95, 0))) < 0.01, bone);
  }
  assert.deepEqual(warnings, []);
  assert.deepEqual(nodes.map(({ saved, ...node }) => ({ ...node, ...saved })), parseBvhHierarchy(FOLDED).nodes);
  const { rotations } = sampleClip(clipOf(FOLDED).clip, 0);
  for (const [bone, rotation] of Object.entries(rotations)) assert.ok(Math.abs(rotation[3]) > 1 - 1e-6, bone);
});

Deno.test("as a rig, a BVH with any joint axes moves as the plain one does in the exported GLB", async () => {
  const take = [...simulate({ action: "wave", duration: 1 })];
  const jointsOf = async (text) => {
    const { files: [{ bytes }] } = await convert(take, { rig: loadRig(text), format: "glb", raw: true });
    const { scene, animations } = await loadGltf(bytes);
    play(scene, animations[0])(0.7);
    return ["Head", "LeftHand", "RightHand", "LeftToes"].map((name) =>
      scene.getObjectByName(name).getWorldPosition(new Vector3())
    );
  };
  const frames = ["rest", 0], expected = await jointsOf(reframeBvh(walk, UNCHANGED, frames));
  for (const frameOf of Object.values(JOINT_FRAMES)) {
    const joints = await jointsOf(reframeBvh(walk, frameOf, frames));
    joints.forEach((joint, i) => assert.ok(joint.distanceTo(expected[i]) < 0.001 * expected[0].y, `joint ${i}`));
  }
});

Deno.test("folded offsets with no frames to unfold them are refused, and a damaged later frame does no harm", () => {
  for (const frameOf of [ALONG_X, ...Object.values(OTHER_FRAMES)]) {
    const text = reframeBvh(walk, frameOf, []);
    for (const each of [text, text.split("MOTION")[0]]) {
      assert.match(refusal(() => rigOf(each)).message, /offsets are not a standing pose.*T-pose as the first frame/);
    }
  }
  assert.deepEqual(rigOf(FOLDED.trimEnd().slice(0, -20)).nodes, rigOf(FOLDED).nodes);
});

Deno.test(
  "real motion with its joint axes along X keeps its limbs, and its posture within 15°",
  needs("shared"),
  async () => {
    for (const [path, step] of [["clips/cmu_01_01.bvh", 40], ["rigs/awkward/cmu_jumping_jacks.bvh", 1]]) {
      const real = decode(readShared(path)), frames = range(1, 64, step);
      assert.deepEqual(rigOf(real).nodes, parseBvhHierarchy(real).nodes);
      const [text, plain] = [ALONG_X, UNCHANGED].map((frameOf) => reframeBvh(real, frameOf, frames));
      await assertSameLimbs(text, plain);
      assertSameMotion(clipOf(text).clip, clipOf(plain).clip, [...TRUNK, "leftFoot", "rightFoot"], 15);
      // Only the other has a T-pose as its first frame.
      if (step === 1) continue;
      const [exact, expected] = [ALONG_X, UNCHANGED].map((frameOf) =>
        clipOf(reframeBvh(real, frameOf, [0, ...frames]))
      );
      assertSameMotion(exact.clip, expected.clip, [...TRUNK, "leftUpperArm", "rightHand"], 0.1);
      assert.equal(exact.warnings, "");
    }
  },
);
