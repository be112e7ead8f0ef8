// A crowd on routes, each member with two tracks: a walk in step with the ground, and an additive wave over it. Every
// contender finds each root on its route, samples and blends the same two clips, and ends with the local transforms of
// the mannequin's 22 body bones. three.js is given the clips already fitted to that rig.
import {
  AdditiveAnimationBlendMode,
  AnimationClip,
  AnimationMixer,
  Bone,
  Object3D,
  QuaternionKeyframeTrack,
  VectorKeyframeTrack,
} from "three";
import { FITTED_ROTATIONS } from "../kernels/layout.ts";
import { builtInClip } from "../motion/clips/built-in.ts";
import type { Clip } from "../motion/clips/clip.ts";
import { RootState } from "../motion/mover.ts";
import { HUMAN_BONES } from "../pose/humanoid.ts";
import type { SceneInput } from "../stage/scene/schema.ts";
import { ROOT_STRIDE } from "../stage/scene/character-batch.ts";
import { Scene } from "../stage/scene/scene.ts";
import type { BenchCase, BenchEntry } from "./case.ts";

const WAVE_ALPHA = 0.5;
const STEP = 1 / 60;
/** Frames before the clock goes back, which keeps it within the routes. */
const FRAMES = 1200;
const KERNEL_TOLERANCE = 1e-5;
/** three.js goes from key to key by slerp where the kernels use a normalised lerp. */
const THREE_TOLERANCE = 2e-3;

/** Each has a route of its own: 24 s of an arc at a walking pace, in nine rows. */
function crowdScene(members: number): SceneInput {
  const csv = ["id,time,x,y,z,yaw,pitch,roll"];
  for (let id = 0; id < members; id++) {
    const speed = 1 + 0.5 * (id * 0.381966 % 1);
    for (let row = 0, x = 2 * (id % 100), z = 2 * Math.floor(id / 100); row < 9; row++) {
      const yaw = id % 6 - 3 + 0.03 * row;
      csv.push([id, 3 * row, x, 0, z, yaw, 0, 0].join());
      x += 3 * speed * Math.sin(yaw);
      z += 3 * speed * Math.cos(yaw);
    }
  }
  const tracks = [{ clip: "gait" }, { clip: "wave", loop: true, blend: "additive" as const, alpha: WAVE_ALPHA }];
  return { version: 1, crowds: [{ id: "crowd", routes: { csv }, tracks }] };
}

/** Quaternions with one sign, so that contenders compare. */
function canonical(poses: Float32Array, stride: number): Float32Array {
  return poses.map((value, i) => i % stride < FITTED_ROTATIONS || poses[i | 3] >= 0 ? value : -value);
}

function kernelEntry(scene: Scene, tolerance: number): BenchEntry {
  const [batch] = scene.batches, { fitter, character } = batch, poses = fitter.allocate(character.instances.length);
  let frame = 0;
  return {
    run(): void {
      batch.prepare(1 + frame++ % FRAMES * STEP);
      batch.pose(poses);
    },
    result: () => [...canonical(poses.values, fitter.stride), ...batch.roots],
    tolerance,
  };
}

/** The clip's own keys on the crowd's rig, with a track for each thing that it keys. */
function threeClip(clip: Clip): AnimationClip {
  const crowd = {
    id: "one",
    routes: { rows: [[0, 0, 0, 0]], after: "hold" },
    gait: false,
    tracks: [{ clip: clip.name }],
  };
  const scene = Scene.from({ version: 1, crowds: [crowd] }, { backend: "js" }), { plan } = scene.batches[0].fitter;
  const times = Array.from({ length: clip.keyCount }, (_, key) => clip.duration * key / (clip.keyCount - 1));
  const keys = times.map((time) => scene.frame(time).poses[0].values);
  const column = (at: number, size: number): number[] => keys.flatMap((key) => [...key.subarray(at, at + size)]);
  const tracks = plan.animated.flatMap((entry, slot) => {
    const { name, humanoid } = plan.skeleton[entry];
    const rotations = new QuaternionKeyframeTrack(`${name}.quaternion`, times, column(FITTED_ROTATIONS + 4 * slot, 4));
    const moves = humanoid === "hips" && clip.keysRoot
      ? [new VectorKeyframeTrack(`${name}.position`, times, column(0, 3))]
      : [];
    return [...moves, ...clip.keyedBones[HUMAN_BONES.indexOf(humanoid!)] ? [rotations] : []];
  });
  return new AnimationClip(clip.name, clip.duration, tracks);
}

function threeEntry(scene: Scene): BenchEntry {
  const { fitter: { plan, stride }, character: { instances: members } } = scene.batches[0], root = new RootState();
  const walk = builtInClip("walk")!, walkClip = threeClip(walk), waveClip = threeClip(builtInClip("wave")!);
  const cycleMetres = walk.speed! * walk.duration * plan.tPose.legLength;
  const characters = members.map(({ course, stagger }) => {
    const model = new Object3D(), bones: Bone[] = [];
    for (const { name, parent, translation } of plan.skeleton) {
      const bone = Object.assign(new Bone(), { name });
      bone.position.fromArray(translation);
      (bones[parent] ?? model).add(bone);
      bones.push(bone);
    }
    const mixer = new AnimationMixer(model), walking = mixer.clipAction(walkClip).play();
    const waving = mixer.clipAction(waveClip, undefined, AdditiveAnimationBlendMode).setEffectiveWeight(WAVE_ALPHA)
      .play();
    return { mover: course.mover, stagger, model, bones, mixer, walking, waving };
  });
  let frame = 0;
  return {
    run(): void {
      const time = 1 + frame++ % FRAMES * STEP;
      for (const { mover, stagger, model, mixer, walking, waving } of characters) {
        const { position, rotation, distance } = mover.at(time, root);
        model.position.fromArray(position);
        model.quaternion.fromArray(rotation);
        walking.time = (distance / cycleMetres + stagger) % 1 * walkClip.duration;
        waving.time = (time + stagger * waveClip.duration) % waveClip.duration;
        mixer.update(0);
      }
    },
    result(): number[] {
      const poses = new Float32Array(members.length * stride), roots = new Float64Array(members.length * ROOT_STRIDE);
      characters.forEach(({ model, bones }, i) => {
        const rotations = plan.animated.flatMap((entry) => bones[entry].quaternion.toArray());
        poses.set([...bones[plan.animated[0]].position, 0, ...rotations], i * stride);
        roots.set([...model.position, ...model.quaternion], i * ROOT_STRIDE);
      });
      return [...canonical(poses, stride), ...roots];
    },
    tolerance: THREE_TOLERANCE,
  };
}

export const crowdCase: BenchCase = {
  name: "crowd",
  about:
    "A walker follows a route, with two tracks sampled, blended and fitted. three.js is given clips already fitted.",
  sizes: [5000],
  prepare(items) {
    const json = crowdScene(items), twin = Scene.from(json, { backend: "js" });
    return { wasm: kernelEntry(Scene.from(json), KERNEL_TOLERANCE), js: kernelEntry(twin, 0), three: threeEntry(twin) };
  },
};
