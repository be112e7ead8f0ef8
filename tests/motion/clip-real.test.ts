// Other people's animations, played by three.js on their own skeletons and by us on the mannequin.
import assert from "node:assert/strict";
import * as THREE from "three";
import * as quat from "../../src/math/quat.ts";
import * as vec3 from "../../src/math/vec3.ts";
import { loadClips } from "../../src/motion/clips/load.ts";
import { sampleClip } from "../../src/motion/clips/clip.ts";
import { readRig } from "../../src/rig/load.ts";
import { TPose } from "../../src/rig/t-pose.ts";
import { besideRigify, inThree, readShared, RIGIFY } from "../retarget/clip-support.ts";
import { needs } from "../support/needs.ts";
import { degrees, LIMBS, play } from "./clip-support.ts";

const FILES = [
  ["rigs/kaykit_mage.glb", 76],
  [RIGIFY, 46],
  ["clips/test.vrma", 1],
  ["clips/idle_loop.vrma", 1],
  ["clips/cmu_01_01.bvh", 1],
];

for (const [name, count] of FILES) {
  Deno.test(`${name} moves the mannequin's limbs within 1° of three.js's mixer`, needs("shared"), async () => {
    const bytes = readShared(name), resolve = besideRigify, rig = readRig(bytes, { name });
    const clips = loadClips(bytes, { name, resolve }), { legLength } = new TPose(rig);
    const { scene, animations, objectOf } = await inThree(bytes, rig, resolve);
    const place = (bone) => objectOf(bone).getWorldPosition(new THREE.Vector3()).toArray();
    assert.equal(clips.length, count);
    clips.forEach((clip, i) => {
      assert.ok(Math.abs(clip.duration - animations[i].duration) < 1e-4, clip.name);
      const mixer = new THREE.AnimationMixer(scene), samples = count > 1 ? 25 : 400;
      mixer.clipAction(animations[i]).play();
      let start;
      const axes = {};
      for (let sample = 0; sample < samples; sample++) {
        const time = clip.duration * (sample * 0.618034 % 1), { at, turn } = play(clip, time);
        mixer.setTime(time);
        for (const [from, to] of LIMBS) {
          const off = degrees(vec3.angle(vec3.sub(at[to], at[from]), vec3.sub(place(to), place(from))));
          assert.ok(off < 1, `${clip.name} at ${time} s: ${from} is ${off}° off`);
        }
        // Directions say nothing of roll. A bone that turns as the original does keeps one offset from it.
        for (const bone of ["hips", "head", "leftHand", "rightHand", "leftFoot", "rightFoot"]) {
          const theirs = objectOf(bone).getWorldQuaternion(new THREE.Quaternion()).toArray();
          const offset = quat.multiply(quat.invert(turn[bone]), theirs);
          const off = degrees(quat.angle(offset, axes[bone] ??= offset));
          assert.ok(off < 1, `${clip.name} at ${time} s: ${bone} is turned ${off}° off`);
        }
        const root = vec3.scale(vec3.add(place("leftUpperLeg"), place("rightUpperLeg")), 0.5 / legLength);
        const gap = vec3.sub(root, sampleClip(clip, time).root ?? vec3.ZERO);
        assert.ok(vec3.distance(gap, start ??= gap) < 0.004, `${clip.name} at ${time} s: the root strays`);
      }
      mixer.stopAllAction();
    });
  });
}

Deno.test("clips in metres, centimetres and BVH units all stand on the floor", needs("shared"), () => {
  for (const [name, only] of [["clips/idle_loop.vrma"], ["rigs/kaykit_mage.glb", "Idle"], ["clips/cmu_01_01.bvh"]]) {
    const { at } = play(loadClips(readShared(name), { name, only })[0], 0.3);
    const ankle = Math.min(at.leftFoot[1], at.rightFoot[1]);
    assert.ok(Math.abs(ankle - 0.08) < 0.04, `${name}: the lower ankle is at ${ankle} m`);
    assert.ok(Math.hypot(at.hips[0], at.hips[2]) < 0.25, `${name}: the hips are at ${at.hips}`);
  }
});

Deno.test("a VRMA's expressions become values, and its unkeyed bones stay free", needs("shared"), () => {
  const [clip] = loadClips(readShared("clips/test.vrma"), { name: "clips/test.vrma" });
  assert.equal(clip.name, "test");
  assert.deepEqual([...clip.values.keys()], ["happy"]);
  assert.deepEqual([Math.min(...clip.values.get("happy")), Math.max(...clip.values.get("happy"))], [0, 1]);
  assert.deepEqual(Object.keys(sampleClip(clip, 0).rotations), ["rightUpperArm"]);
});
