// Other people's clips onto other people's rigs. three.js plays the source, and our output too.
import assert from "node:assert/strict";
import { Quaternion } from "three";
import { convert, loadRig, retarget } from "../../src/mod.ts";
import { errorsIn, loadGltf } from "../export/support/peers.ts";
import { assign, turn } from "../stage/scene-support.ts";
import { needs } from "../support/needs.ts";
import { anglesOff, besideRigify, inThree, jointsIn, legOf, mean, played, readShared } from "./clip-support.ts";
import { RIGIFY, SKINNED_RIGS, slides } from "./clip-support.ts";

const LEG_JOINTS = ["left", "right"].flatMap((side) => ["UpperLeg", "LowerLeg", "Foot"].map((part) => side + part));
const rigs = {};
const rigAt = (path) => rigs[path] ??= loadRig(readShared(path), { readFile: besideRigify });

for (const path of ["clips/cmu_01_01.bvh", "rigs/awkward/cmu_jumping_jacks.bvh", "clips/idle_loop.vrma"]) {
  Deno.test(`${path}: standing feet slide under 1 cm/s, and forearms keep within 5°`, needs("shared"), async () => {
    const bytes = readShared(path), clip = await inThree(bytes);
    let source;
    for (const rigPath of SKINNED_RIGS) {
      const document = await retarget(bytes, { rig: rigAt(rigPath), contacts: false, fps: 30 }),
        target = jointsIn(document);
      source ??= played(clip, clip.animations[0], document.frames.map(({ time }) => time));
      const speeds = ["Foot", "Toes"].flatMap((part) => slides(source, target, 30, part, 10));
      assert.ok(speeds.length > 10 && mean(speeds) < 1, `${rigPath}: ${mean(speeds)} cm/s`);
      const off = Math.max(...anglesOff(source, target, ["LowerArm", "Hand"], rigPath.includes("vrm0")));
      assert.ok(off < 5, `${rigPath}: ${off}°`);
    }
  });
}

for (
  const [from, to, count] of [["rigs/kaykit_mage.glb", "rigs/unreal_names_male.glb", 76], [
    RIGIFY,
    "rigs/kaykit_mage.glb",
    46,
  ]]
) {
  Deno.test(
    `the ${count} clips of ${from} go onto another body, planted and with their names`,
    needs("shared"),
    async () => {
      const bytes = readShared(from), pack = await inThree(bytes);
      const { files: [file] } = await convert(bytes, {
        rig: rigAt(to),
        contacts: false,
        format: "glb",
        readFile: besideRigify,
      });
      const errors = await errorsIn(file.bytes), known = errors.length > 0 ? await errorsIn(readShared(to)) : [];
      assert.deepEqual(errors.filter((error) => !known.includes(error)), []);
      const made = await inThree(file.bytes), added = made.animations.slice(-count), speeds = [];
      assert.deepEqual(added.map(({ name }) => name), pack.animations.map(({ name }) => name));
      pack.animations.forEach((animation, i) => {
        assert.ok(Math.abs(added[i].duration - animation.duration) < 1e-4, animation.name);
        const times = [...added[i].tracks.reduce((a, b) => b.times.length > a.times.length ? b : a).times];
        const source = played(pack, animation, times), target = played(made, added[i], times);
        assert.ok(Math.max(...anglesOff(source, target, ["LowerArm", "Hand"])) < 5, animation.name);
        if (times.length > 2) {
          speeds.push(...["Foot", "Toes"].flatMap((part) => slides(source, target, 1 / times[1], part)));
        }
        // A clip that loops still does.
        const seam = (frames) =>
          Math.max(...LEG_JOINTS.map((bone) => frames[0][bone].distanceTo(frames.at(-1)[bone]))) / legOf(frames[0]);
        if (/Idle|Walk|Running/.test(animation.name) && seam(source) < 0.001) {
          assert.ok(seam(target) < 0.01, `${animation.name}'s seam`);
        }
      });
      assert.ok(speeds.length > 1000 && mean(speeds) < 1, `${mean(speeds)} cm/s`);
    },
  );
}

Deno.test(
  "fingers and the head turn on another hand and neck as they do on the source's",
  needs("shared"),
  async () => {
    const bytes = readShared(RIGIFY), pack = await inThree(bytes), animation = "Pistol_Reload";
    const document = await retarget(bytes, {
      rig: rigAt("rigs/unreal_names_male.glb"),
      animation,
      readFile: besideRigify,
    });
    const clip = pack.animations.find(({ name }) => name === animation),
      bones = ["head", "leftHand", "leftIndexDistal"];
    const motionOf = (rotations) =>
      rotations.map((rotation) => rotation.clone().multiply(rotations[0].clone().invert()));
    const frames = document.frames.filter((_, i) => i % 5 === 0);
    for (const bone of bones) {
      const theirs = [];
      played(
        { ...pack, objectOf: (name) => void (name === "leftHand" && theirs.push(turn(pack.objectOf(bone)))) },
        clip,
        frames.map(({ time }) => time),
      );
      const ours = motionOf(frames.map(({ poses }) => turn(assign(document, poses[0])[bone]).normalize()));
      assert.ok(ours.some((rotation) => rotation.angleTo(new Quaternion()) > 0.05), `${bone} moves`);
      motionOf(theirs).forEach((rotation, i) =>
        assert.ok(rotation.normalize().angleTo(ours[i]) < 0.02, `${bone} at ${frames[i].time} s`)
      );
    }
  },
);

Deno.test("a VRMA's expressions reach the VRMA that is made of it", needs("shared"), async () => {
  const bytes = readShared("clips/test.vrma"), { files: [file] } = await convert(bytes, { format: "vrma" });
  const [theirs, ours] = await Promise.all([bytes, file.bytes].map(async (each) => {
    const [{ expressionTracks }] = (await loadGltf(each)).userData.vrmAnimations;
    return expressionTracks.preset.get("happy").createInterpolant();
  }));
  const weights = [0.2, 1.25, 1.5, 1.8].map((time) => [theirs.evaluate(time)[0], ours.evaluate(time)[0]]);
  assert.ok(weights.some(([weight]) => weight > 0.4));
  for (const [was, is] of weights) assert.ok(Math.abs(was - is) < 0.01);
});
